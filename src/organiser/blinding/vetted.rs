//! Carrying out what a person or a model has decided about an output.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::find::{Finder, Subject, Terms};
use super::page::Page;
use super::pattern::has_case;
use super::settle::names::{edited_path, move_files, split_extension, unique_paths};
use super::settle::neutral::{self, Unused};
use super::suspects;
use super::working_file::WorkingFile;
use crate::base::check::Names;
use crate::organiser::study::{CutKind, Edit, Scrubbed, Suspect, Unit};

/// A model may delete one part in this many of an output.
const MODEL_SHARE: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// A sentence or a comment is cut whole. In code and file names, the terms are renamed.
    Cut,
    Keep,
    LeaveOutPair,
}

/// What is to be done with a suspect.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ruling {
    /// Stretches of its sentence to cut.
    pub parts: Vec<Range<usize>>,
    /// For the rest of it. With none, it stays a suspect if any of its terms is left.
    pub choice: Option<Choice>,
}

/// What became of the text that a model named.
#[derive(Debug, Default)]
pub struct Deletions {
    /// Each with the path of its file.
    pub cut: Vec<(String, String)>,
    /// It was in code, or there was too much of it, so it is now a suspect.
    pub refused: Vec<(String, String)>,
    /// It does not stand in the output.
    pub not_found: Vec<String>,
}

pub struct Vetter<'a> {
    terms: &'a Terms,
}

impl<'a> Vetter<'a> {
    pub(super) fn new(terms: &'a Terms) -> Self {
        Self { terms }
    }

    /// Gives the files of one output as the rulings leave them, with the suspects that remain.
    pub fn apply<'r>(
        &self,
        files: Vec<Scrubbed>,
        ruling_on: impl Fn(&Suspect) -> Option<&'r Ruling>,
    ) -> Vec<Scrubbed> {
        let names = &self.terms.names;
        let files = files.into_iter().map(|file| WorkingFile::resume(file, names)).collect_vec();
        let choice = |suspect: &Suspect| ruling_on(suspect).and_then(|ruling| ruling.choice);
        let renames = Renames::new(&files, |suspect| choice(suspect) == Some(Choice::Cut));
        let paths =
            unique_paths(&files, files.iter().map(|file| renames.path(file.path())).collect());
        let files = files.into_iter().map(|mut file| {
            let page = file.page();
            let (mut edits, mut sentences) = (Vec::new(), Vec::new());
            for suspect in &file.file.suspects {
                let Some(ruling) = ruling_on(suspect) else { continue };
                match (ruling.choice, suspect.unit) {
                    (Some(Choice::Cut), Unit::Sentence) => sentences.push(suspect.range()),
                    (Some(Choice::Cut), Unit::LineOfCode) => {
                        edits.extend(renames.settle_line(&page, suspect))
                    }
                    (_, Unit::Sentence) => {
                        let parts = ruling
                            .parts
                            .iter()
                            .map(|part| suspect.start + part.start..suspect.start + part.end);
                        edits.extend(deletions(&page, parts.collect(), CutKind::Vetted));
                    }
                    (_, Unit::LineOfCode | Unit::FileName) => {}
                }
            }
            edits.extend(page.remove_sentences(sentences, CutKind::Vetted));
            edits.extend(renames.in_code(&page));
            drop(page);
            file.file.suspects.retain(|suspect| choice(suspect).is_none());
            file.edited(edits, names)
        });
        self.checked(move_files(files.collect(), paths, names, CutKind::Vetted))
    }

    /// Deletes the exact text that a model named, wherever it stands in the output.
    pub fn delete(&self, files: Vec<Scrubbed>, named: &[String]) -> (Vec<Scrubbed>, Deletions) {
        let names = &self.terms.names;
        let files = files.into_iter().map(|file| WorkingFile::resume(file, names)).collect_vec();
        let named = named
            .iter()
            .map(|text| text.trim())
            .filter(|text| !text.is_empty())
            .unique()
            .collect_vec();
        let found = files.iter().map(|file| occurrences(file.text(), &named)).collect_vec();
        let is_within_limit = is_within_limit(&files, &found);
        let is_missing = |text: &&str| !files.iter().any(|file| file.text().contains(text));
        let not_found = named.iter().copied().filter(is_missing).map(str::to_owned).collect();
        let mut outcome = Deletions { not_found, ..Deletions::default() };
        let files = files.into_iter().zip(found).map(|(mut file, found)| {
            let page = file.page();
            let is_cuttable =
                |range: &Range<usize>| is_within_limit && can_be_deleted(&page, range);
            let (cut, refused): (Vec<_>, Vec<_>) = found.into_iter().partition(is_cuttable);
            let quote = |range: &Range<usize>| {
                (file.path().to_owned(), page.text[range.clone()].to_owned())
            };
            outcome.cut.extend(cut.iter().map(quote));
            outcome.refused.extend(refused.iter().map(quote));
            let suspects = with_more_terms(&page, &file.file.suspects, refused);
            let edits = deletions(&page, cut, CutKind::VettedByModel);
            drop(page);
            file.file.suspects = suspects;
            file.edited(edits, names)
        });
        (self.checked(files.collect()), outcome)
    }

    /// The last check. Every other hit has been judged, so what is new is a name that a cut has
    /// made by joining the text on either side of it.
    fn checked(&self, files: Vec<WorkingFile>) -> Vec<Scrubbed> {
        let subject = Subject::default();
        let finder = Finder::new(self.terms, &subject);
        let files = files.into_iter().map(|mut file| {
            let cuts = &file.file.cuts.0;
            let spans_a_cut = |range: &Range<usize>| {
                let next = cuts.get(cuts.partition_point(|cut| cut.shown.start <= range.start));
                next.is_some_and(|cut| cut.shown.end < range.end)
            };
            let tells = finder.tells(file.text(), &file.hits().in_text).into_iter();
            let joined = tells.map(|tell| tell.range).filter(spans_a_cut).collect();
            let suspects = with_more_terms(&file.page(), &file.file.suspects, joined);
            file.file.suspects = suspects;
            file.file
        });
        files.collect()
    }
}

/// In order, and joined where they overlap.
fn occurrences(text: &str, named: &[&str]) -> Vec<Range<usize>> {
    let found = named.iter().flat_map(|part| text.match_indices(part));
    joined(found.map(|(start, part)| start..start + part.len()).collect())
}

fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let join = |first: Range<usize>, next: Range<usize>| {
        if next.start <= first.end {
            Ok(first.start..first.end.max(next.end))
        } else {
            Err((first, next))
        }
    };
    ranges.into_iter().coalesce(join).collect()
}

/// What models have deleted before counts too, so that asking again cannot wear an output away.
fn is_within_limit(files: &[WorkingFile], found: &[Vec<Range<usize>>]) -> bool {
    let length = |text: &str| text.chars().count();
    let cuts = files.iter().flat_map(|file| &file.file.cuts.0);
    let by_model = CutKind::VettedByModel.to_string();
    let earlier: usize =
        cuts.filter(|cut| cut.kind == by_model).map(|cut| length(&cut.original)).sum();
    let named = files
        .iter()
        .zip(found)
        .flat_map(|(file, found)| found.iter().map(|range| &file.text()[range.clone()]));
    let whole = earlier + files.iter().map(|file| length(file.text())).sum::<usize>();
    (earlier + named.map(length).sum::<usize>()) * MODEL_SHARE <= whole
}

/// Nothing is deleted from code but a comment, and no word is cut in two.
fn can_be_deleted(page: &Page, range: &Range<usize>) -> bool {
    let splits_word = |at: usize| {
        let is_letter = has_case;
        page.text[..at].ends_with(is_letter) && page.text[at..].starts_with(is_letter)
    };
    if splits_word(range.start) || splits_word(range.end) {
        return false;
    }
    if page.is_code(range.start) {
        return page.comment(range.start).is_some_and(|comment| {
            range.end <= comment.end && leaves_comment_sound(page, &comment, range)
        });
    }
    !page.text[range.clone()].match_indices('\n').any(|(at, _)| page.is_code(range.start + at + 1))
}

/// Whether a stretch is all of a comment's words, or else leaves its markers alone.
fn leaves_comment_sound(page: &Page, comment: &Range<usize>, range: &Range<usize>) -> bool {
    is_all_words_of(page, comment, range)
        || page.text[range.clone()].starts_with(char::is_alphanumeric)
            && !page.text[range.clone()].contains(['*', '>'])
}

fn is_all_words_of(page: &Page, unit: &Range<usize>, range: &Range<usize>) -> bool {
    let rest = [unit.start..range.start, range.end..unit.end];
    !rest
        .into_iter()
        .any(|side| page.text.get(side).is_some_and(|text| text.contains(char::is_alphanumeric)))
}

/// A stretch that has all the words of its sentence or comment takes the rest of that too.
fn deletions(page: &Page, ranges: Vec<Range<usize>>, kind: CutKind) -> Vec<Edit> {
    let (mut edits, mut sentences) = (Vec::new(), Vec::new());
    for range in joined(ranges) {
        if page.is_code(range.start) {
            let whole =
                page.comment(range.start).filter(|comment| is_all_words_of(page, comment, &range));
            edits.push(
                whole.map_or(Edit::remove(range, kind), |comment| {
                    page.remove_comment(comment, kind)
                }),
            );
            continue;
        }
        let (_, sentence) = page.unit(&range);
        if is_all_words_of(page, &sentence, &range) {
            sentences.push(sentence);
        } else {
            edits.push(page.remove_words(range, kind));
        }
    }
    edits.extend(page.remove_sentences(sentences, kind));
    edits
}

fn with_more_terms(page: &Page, suspects: &[Suspect], terms: Vec<Range<usize>>) -> Vec<Suspect> {
    if terms.is_empty() {
        return suspects.to_vec();
    }
    let (paths, in_text): (Vec<_>, Vec<_>) =
        suspects.iter().cloned().partition(|it| it.unit == Unit::FileName);
    let terms = in_text.iter().flat_map(Suspect::term_ranges).chain(terms).collect();
    [paths, suspects::round(page, joined(terms))].concat()
}

/// The neutral word for each term that is renamed throughout an output's code and file names.
struct Renames {
    names: Option<Names>,
    /// In the order of `names`.
    words: Vec<String>,
    by_term: HashMap<String, usize>,
}

impl Renames {
    fn new(files: &[WorkingFile], is_cut: impl Fn(&Suspect) -> bool) -> Self {
        let mut terms = Vec::new();
        for file in files {
            let page = file.page();
            let is_renamed = |suspect: &&Suspect| match suspect.unit {
                Unit::Sentence => false,
                Unit::LineOfCode => is_cut(suspect) && comment_of(&page, suspect).is_none(),
                Unit::FileName => is_cut(suspect),
            };
            let suspects = file.file.suspects.iter().filter(is_renamed);
            terms.extend(
                suspects
                    .flat_map(Suspect::term_texts)
                    .map(|term| without_extension(term).to_lowercase()),
            );
        }
        let terms = terms.into_iter().unique().collect_vec();
        if terms.is_empty() {
            return Self { names: None, words: Vec::new(), by_term: HashMap::new() };
        }
        let mut unused = Unused::in_output(files);
        let words = terms.iter().map(|_| unused.take(&neutral::FOR_NAMES)).collect();
        Self {
            names: Names::new(&terms).ok(),
            words,
            by_term: terms.into_iter().zip(0..).collect(),
        }
    }

    /// Cuts the line's comment if every term is in that, and else renames the terms.
    fn settle_line(&self, page: &Page, suspect: &Suspect) -> Vec<Edit> {
        if let Some(comment) = comment_of(page, suspect) {
            return vec![page.remove_comment(comment, CutKind::Vetted)];
        }
        let renamed = suspect.term_ranges().filter_map(|term| {
            let stem = without_extension(&page.text[term.clone()]);
            let word = &self.words[*self.by_term.get(&stem.to_lowercase())?];
            Some(neutral::rename(
                page.text,
                term.start..term.start + stem.len(),
                word,
                CutKind::Vetted,
            ))
        });
        renamed.collect()
    }

    fn in_code(&self, page: &Page) -> Vec<Edit> {
        let mut edits = self.everywhere_in(page.text);
        edits.retain(|edit| page.is_verbatim(edit.range.start));
        edits
    }

    fn path(&self, path: &str) -> String {
        edited_path(path, self.everywhere_in(path))
    }

    fn everywhere_in(&self, text: &str) -> Vec<Edit> {
        let hits = self
            .names
            .iter()
            .flat_map(|names| names.find(text))
            .filter(|hit| hit.starts_word && hit.ends_word);
        hits.map(|hit| neutral::rename(text, hit.range, &self.words[hit.name], CutKind::Vetted))
            .collect()
    }
}

/// The comment that holds every term of a line of code.
fn comment_of(page: &Page, suspect: &Suspect) -> Option<Range<usize>> {
    page.comment(suspect.term_ranges().next()?.start)
        .filter(|comment| suspect.range().end <= comment.end)
}

/// `find_crop.py` is renamed to another Python file, and `gpt-4.1` has no extension.
fn without_extension(term: &str) -> &str {
    let (stem, extension) = split_extension(term);
    let is_extension = extension.len() <= 5
        && extension.chars().skip(1).all(|letter| letter.is_ascii_alphabetic());
    if is_extension { stem } else { term }
}
