//! Which of a search's hits may give the arm away.

use std::collections::HashSet;
use std::ops::Range;

use super::neighbours::Neighbours;
use super::vocabulary::{EVERYDAY_ENDINGS, EVERYDAY_PREFIXES};
use super::{Kind, Subject, Terms, guidance};
use crate::base::check::Hit;
use crate::organiser::blinding::pattern::{has_case, pattern};
use crate::organiser::blinding::working_file::WorkingFile;
use crate::organiser::study::Arm;

/// A name of this many letters is not part of a longer word by chance.
const LONG_NAME: usize = 7;

/// A hit that nothing excuses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tell {
    pub name: usize,
    pub kind: Kind,
    pub range: Range<usize>,
    /// The task has it too, so it may be the subject: it can be a suspect, but is not cut.
    pub is_in_task: bool,
}

/// Which terms and paths an output has.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    terms: HashSet<usize>,
    terms_in_paths: HashSet<usize>,
    paths: HashSet<String>,
}

impl Usage {
    pub fn of(files: &[WorkingFile]) -> Self {
        let is_word = |hit: &&Hit| hit.starts_word && hit.ends_word;
        let hits = files.iter().flat_map(WorkingFile::all_hits).map(|(_, hit)| hit);
        let in_paths = files.iter().flat_map(|file| &file.hits().in_path);
        Self {
            terms: hits.filter(is_word).map(|hit| hit.name).collect(),
            terms_in_paths: in_paths.filter(is_word).map(|hit| hit.name).collect(),
            paths: files.iter().map(|file| file.path().to_owned()).collect(),
        }
    }
}

/// Judges the hits in one output.
pub struct Finder<'a> {
    pub terms: &'a Terms,
    pub subject: &'a Subject<'a>,
    /// `None` for text that is not one arm's output.
    pub arm: Option<Arm>,
    pub own: Usage,
    /// Of the other output of the pair.
    pub partner: Usage,
}

impl<'a> Finder<'a> {
    /// For text that is not a side of a pair.
    pub fn new(terms: &'a Terms, subject: &'a Subject<'a>) -> Self {
        Self { terms, subject, arm: None, own: Usage::default(), partner: Usage::default() }
    }

    /// Whether the task or the other output uses a term.
    pub fn is_subject(&self, name: usize) -> bool {
        self.subject.has_term(name) || self.partner.terms.contains(&name)
    }

    /// A path that both sides have cannot tell them apart.
    pub fn is_partners_path(&self, path: &str) -> bool {
        self.partner.paths.contains(path)
    }

    /// In order, and not overlapping.
    pub fn tells(&self, text: &str, hits: &[Hit]) -> Vec<Tell> {
        let uses = self.uses(text, hits);
        let is_skill_phrase = |left: &Hit, right: &Hit| {
            let kinds = [left, right].map(|hit| self.terms[hit.name].kind);
            let is_word = |kind: Kind| matches!(kind, Kind::SkillWord | Kind::MainFile);
            let has_both = kinds.contains(&Kind::SkillName) && kinds.into_iter().any(is_word);
            has_both && are_adjacent(&text[left.range.end..right.range.start])
        };
        let mut tells: Vec<Tell> = Vec::new();
        for (index, hit) in uses.iter().enumerate() {
            // "The pdf skill" and "skills/pdf" are the skill under test, whatever the subject.
            let names_the_skill =
                uses[..index].last().is_some_and(|last| is_skill_phrase(last, hit))
                    || uses.get(index + 1).is_some_and(|next| is_skill_phrase(hit, next));
            if names_the_skill || self.counts(text, hit) {
                let tell = self.tell(text, hit);
                match tells.last_mut() {
                    Some(last) if tell.range.start < last.range.end => {
                        last.range.end = last.range.end.max(tell.range.end)
                    }
                    _ => tells.push(tell),
                }
            }
        }
        tells
    }

    /// The hits that are their term and not a chance part of something else, the longest of any
    /// that overlap.
    fn uses<'h>(&self, text: &str, hits: &'h [Hit]) -> Vec<&'h Hit> {
        let mut uses: Vec<&Hit> = Vec::new();
        for hit in hits {
            let is_free = uses.last().is_none_or(|last| last.range.end <= hit.range.start);
            if is_free && self.is_use(text, hit) {
                uses.push(hit);
            }
        }
        uses
    }

    pub fn is_use(&self, text: &str, hit: &Hit) -> bool {
        let (term, written) = (&self.terms[hit.name], &text[hit.range.clone()]);
        let neighbours = Neighbours::of(text, &hit.range);
        let is_word = hit.starts_word && hit.ends_word;
        let is_spaced = written.contains(char::is_whitespace);
        let is_long = !is_spaced && written.chars().count() >= LONG_NAME;
        match term.kind {
            Kind::Hidden => is_hidden_term(written, hit, &neighbours),
            Kind::SkillLabel if is_spaced => is_word && self.is_label_when_spaced(hit.name),
            Kind::SkillLabel => hit.starts_word || written.contains('_'),
            // Korean has spaces but no case, so the search also joins the ends of two words.
            Kind::SkillWord | Kind::Guidance if is_spaced_unlike(written, &term.text) => false,
            Kind::SkillWord if term.text == "skill" => !is_everyday_word(hit, &neighbours),
            // The other languages' stems end many longer words, as "abilità" does "probabilità".
            Kind::SkillWord => hit.starts_word,
            Kind::Label | Kind::SkillName => is_word || is_long,
            // In lower case, "meta" is a tag and "llama" an animal.
            Kind::Model | Kind::AnyModel => {
                is_word
                    && (is_long
                        || written.contains(char::is_uppercase)
                        || !written.contains(has_case))
            }
            Kind::References => {
                pattern!(PAGE = r"^[\w./-]+\.md\b");
                hit.starts_word && PAGE.is_match(&neighbours.after.to_ascii_lowercase())
            }
            Kind::Workspace | Kind::Home => {
                hit.ends_word
                    && !neighbours.after.starts_with(['-', '_'])
                    && !is_spaced_unlike(written, &term.text)
            }
            Kind::MainFile | Kind::SkillFile => is_word && !is_spaced_unlike(written, &term.text),
            Kind::PlainLabel | Kind::CommonLabel | Kind::Role => is_word,
            Kind::ShortName => {
                is_word
                    && written.starts_with(char::is_uppercase)
                    && neighbours.before.ends_with(" the ")
            }
            Kind::Guidance => guidance::is_the_writers(text, hit, &term.text),
            // These are hints, and must not hide a tell that they overlap.
            Kind::OwnAccount | Kind::Coinage | Kind::Title => false,
        }
    }

    /// "Without skill" is always a label. "A new skill" is none, unless an arm is called so.
    fn is_label_when_spaced(&self, name: usize) -> bool {
        self.terms.is_an_arms_name(name)
            || !matches!(&*self.terms[name].text, "new_skill" | "old_skill")
    }

    fn counts(&self, text: &str, hit: &Hit) -> bool {
        let (term, written) = (&self.terms[hit.name], &text[hit.range.clone()]);
        let neighbours = Neighbours::of(text, &hit.range);
        let is_subject = self.is_subject(hit.name);
        match term.kind {
            Kind::Hidden | Kind::SkillLabel | Kind::Label | Kind::Guidance => true,
            Kind::Role | Kind::ShortName => !is_subject,
            // It is in both arms' paths, and is renamed only for privacy.
            Kind::Home => false,
            Kind::OwnAccount | Kind::Coinage | Kind::Title => false,
            Kind::PlainLabel => !is_subject || neighbours.is_used_as_label(),
            Kind::CommonLabel => {
                // "With output" and "new run" are ordinary English, and "baseline run" is not.
                let is_short = written.is_ascii() && written.len() <= LONG_NAME;
                neighbours.is_used_as_label() && !(is_short && neighbours.after.starts_with(' '))
            }
            Kind::Workspace | Kind::MainFile => !self.subject.has_term(hit.name),
            Kind::SkillFile | Kind::References => {
                // Both outputs may well have a `schema.json`, but not a path into the skill.
                let is_path = term.text.contains('/');
                let is_excused = if is_path { self.subject.has_term(hit.name) } else { is_subject };
                !is_excused && !self.own.terms_in_paths.contains(&hit.name)
            }
            Kind::SkillWord => {
                !self.subject.has_form(text, hit)
                    || neighbours.is_denied()
                    || neighbours.is_pointed_to()
            }
            Kind::SkillName if written.contains(char::is_whitespace) => {
                !is_subject && !self.subject.has_words_of(&term.text)
            }
            Kind::SkillName => {
                let is_cited = neighbours.is_denied() || neighbours.is_pointed_to();
                !is_subject || neighbours.is_slash_command() || written.contains('-') && is_cited
            }
            Kind::Model => !is_subject || neighbours.is_self_naming(),
            Kind::AnyModel => !self.subject.has_term(hit.name) && neighbours.is_self_naming(),
        }
    }

    fn tell(&self, text: &str, hit: &Hit) -> Tell {
        let kind = self.terms[hit.name].kind;
        let is_in_task = if kind == Kind::SkillWord {
            self.subject.speaks_of_a_skill()
        } else {
            self.subject.has_term(hit.name)
        };
        let is_word = hit.starts_word && hit.ends_word;
        let range = match kind {
            Kind::Guidance => guidance::phrase(text, hit),
            _ if is_word => hit.range.clone(),
            _ => Neighbours::of(text, &hit.range).whole_word(),
        };
        Tell { name: hit.name, kind, range, is_in_task }
    }
}

/// Whether nothing but marks, a possessive or a short word stands between two hits.
fn are_adjacent(gap: &str) -> bool {
    pattern!(GAP = r#"^[\x20`*_"'“”‘’«»「」()（）:/\\-]*(?:s|de|の|的)?[\x20`*_"'“”«「(（]*$"#);
    gap.len() < 16 && GAP.is_match(gap)
}

/// A file's name or a path is not written with spaces that it does not have.
fn is_spaced_unlike(written: &str, term: &str) -> bool {
    written.contains(char::is_whitespace) && !term.contains(char::is_whitespace)
}

/// `acme` is hidden in "Acmes" and in `acmecorp.com`, but `art` is not hidden in "start".
fn is_hidden_term(written: &str, hit: &Hit, neighbours: &Neighbours) -> bool {
    let rest = neighbours.after.trim_start_matches(has_case);
    let ending = &neighbours.after[..neighbours.after.len() - rest.len()];
    let letters = written.chars().count();
    let is_in_address = rest.starts_with(['.', '/', '_', '-', '@'])
        && rest[1..].starts_with(char::is_alphanumeric)
        || neighbours.before.trim_end_matches(has_case).ends_with(['/', '_', '@']);
    let is_word = hit.starts_word && (hit.ends_word || letters > 3 && ending == "s");
    is_word || letters >= LONG_NAME || letters > 3 && is_in_address
}

/// "Skillet" and "upskill" are. "Skills", "subskill" and "Skillvorgabe" may mean an agent's.
fn is_everyday_word(hit: &Hit, neighbours: &Neighbours) -> bool {
    let prefix = neighbours.before.rsplit(|letter| !has_case(letter)).next().unwrap_or_default();
    let ending = neighbours.after.to_ascii_lowercase();
    let has_everyday_prefix =
        !hit.starts_word && EVERYDAY_PREFIXES.contains(&prefix.to_lowercase().as_str());
    let has_everyday_ending =
        !hit.ends_word && EVERYDAY_ENDINGS.iter().any(|it| ending.starts_with(it));
    has_everyday_prefix || has_everyday_ending
}
