//! The order in which files are settled: the largest units first, then names, then the last check.

use super::find::{Finder, Subject, Terms, Usage};
use super::settle::{markup, names, paths, scores, units};
use super::working_file::WorkingFile;
use super::{copies, suspects};
use crate::base::document::Document;
use crate::organiser::study::{Arm, ByArm, Edit};

/// Scrubs the files of one case.
pub struct Scrubber<'a> {
    pub terms: &'a Terms,
    pub subject: &'a Subject<'a>,
}

pub struct Blinded {
    pub files: Vec<WorkingFile>,
    pub notes: Notes,
}

/// What scrubbing learnt of a run, for the warnings.
#[derive(Debug, Clone, Default)]
pub struct Notes {
    pub ends_in_reasoning: bool,
    /// The sentences and lines that name the skill under test as a skill, before any was cut.
    pub citations: Vec<String>,
}

impl Scrubber<'_> {
    /// Files that both arms were given. Only hidden terms and home folders change.
    pub fn shared(&self, files: Vec<Document>) -> Vec<WorkingFile> {
        let finder = Finder::new(self.terms, self.subject);
        let files =
            self.edit_each(self.working_files(files), |file| paths::homes(file, &[], &finder));
        let files = self.with_unique_paths(names::hidden(files, &finder));
        copies::of_shared(files, &finder)
    }

    pub fn alone(&self, files: Vec<Document>, arm: Option<Arm>) -> Blinded {
        let mut output = self.without_blocks(files);
        let homes = self.homes_in(output.files.iter());
        self.settle(&mut output, arm, Usage::default(), &homes);
        self.check(&mut output, arm, Usage::default());
        output
    }

    pub fn pair(&self, outputs: ByArm<Vec<Document>>) -> ByArm<Blinded> {
        let ByArm { mut treatment, mut baseline } = outputs.map(|files| self.without_blocks(files));
        self.name_lone_answers_alike(&mut treatment.files, &mut baseline.files);
        let homes = self.homes_in(treatment.files.iter().chain(&baseline.files));
        // Each side is judged against the other as it was, so the order favours neither arm.
        let written = [&treatment, &baseline].map(|output| Usage::of(&output.files));
        let [of_treatment, of_baseline] = written;
        self.settle(&mut treatment, Some(Arm::Treatment), of_baseline, &homes);
        self.settle(&mut baseline, Some(Arm::Baseline), of_treatment, &homes);
        self.check(&mut treatment, Some(Arm::Treatment), Usage::of(&baseline.files));
        self.check(&mut baseline, Some(Arm::Baseline), Usage::of(&treatment.files));
        copies::even_out([&mut treatment.files, &mut baseline.files], &self.terms.names);
        ByArm { treatment, baseline }
    }

    fn without_blocks(&self, files: Vec<Document>) -> Blinded {
        let mut notes = Notes::default();
        let files = self.edit_each(self.working_files(files), |file| {
            let markup = markup::find(&file.page(), self.subject);
            notes.ends_in_reasoning |= markup.is_cut_off;
            markup.edits
        });
        Blinded {
            files: self.edit_each(files, |file| scores::find(&file.page(), self.subject)),
            notes,
        }
    }

    fn settle(&self, output: &mut Blinded, arm: Option<Arm>, partner: Usage, homes: &[String]) {
        let files = std::mem::take(&mut output.files);
        let finder = Finder {
            arm,
            own: Usage::of(&files),
            partner,
            ..Finder::new(self.terms, self.subject)
        };
        let files = self.edit_each(files, |file| paths::workspace(file, &finder));
        let files = self.edit_each(files, |file| {
            let (page, tells) = (file.page(), finder.tells(file.text(), &file.hits().in_text));
            output.notes.citations.extend(suspects::citations(&page, &tells));
            units::find(&page, &tells, &finder)
        });
        let files = self.edit_each(files, |file| paths::homes(file, homes, &finder));
        let files = names::labelled_files(files, &finder);
        let files = names::labels(names::skill(files, &finder), &finder);
        output.files = self.with_unique_paths(names::hidden(files, &finder));
    }

    /// Every hit of the last search that nothing excuses is a suspect.
    fn check(&self, output: &mut Blinded, arm: Option<Arm>, partner: Usage) {
        let finder = Finder {
            arm,
            own: Usage::of(&output.files),
            partner,
            ..Finder::new(self.terms, self.subject)
        };
        let files = output.files.drain(..).map(|mut file| {
            file.file.suspects = suspects::of(&file, &finder);
            copies::of_output(file, &finder)
        });
        output.files = files.collect();
    }

    /// A home folder that the task has is not one that a run brought in.
    fn homes_in<'d>(&self, files: impl Iterator<Item = &'d WorkingFile>) -> Vec<String> {
        let mut homes = paths::homes_in(files, self.terms);
        homes.retain(|home| !self.subject.mentions(&home.to_lowercase()));
        homes
    }

    /// The name of a lone piece of prose says nothing about the work, and may about the arm.
    fn name_lone_answers_alike(&self, one: &mut Vec<WorkingFile>, other: &mut Vec<WorkingFile>) {
        let is_markdown = |file: &WorkingFile| file.path().ends_with(".md");
        if let ([first], [second]) = (&one[..], &other[..])
            && first.path() != second.path()
            && is_markdown(first)
            && is_markdown(second)
        {
            for files in [one, other] {
                *files = files
                    .drain(..)
                    .map(|file| file.renamed("answer.md".to_owned(), &self.terms.names))
                    .collect();
            }
        }
    }

    fn with_unique_paths(&self, files: Vec<WorkingFile>) -> Vec<WorkingFile> {
        if files.len() < 2 {
            return files;
        }
        let paths =
            names::unique_paths(&files, files.iter().map(|file| file.path().to_owned()).collect());
        files
            .into_iter()
            .zip(paths)
            .map(|(file, path)| file.renamed(path, &self.terms.names))
            .collect()
    }

    fn working_files(&self, files: Vec<Document>) -> Vec<WorkingFile> {
        files.into_iter().map(|file| WorkingFile::new(file, &self.terms.names)).collect()
    }

    fn edit_each(
        &self,
        files: Vec<WorkingFile>,
        mut edits: impl FnMut(&WorkingFile) -> Vec<Edit>,
    ) -> Vec<WorkingFile> {
        let edited = files.into_iter().map(|file| {
            let edits = edits(&file);
            file.edited(edits, &self.terms.names)
        });
        edited.collect()
    }
}
