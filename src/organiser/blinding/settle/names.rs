//! Renaming: the same neutral word throughout an output and its file names, so that code still runs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::neutral::{self, Unused};
use crate::base::check::{Hit, Names};
use crate::organiser::blinding::find::{Finder, Kind};
use crate::organiser::blinding::page::Page;
use crate::organiser::blinding::pattern::{pattern, words};
use crate::organiser::blinding::working_file::WorkingFile;
use crate::organiser::study::{CutKind, Cuts, Edit};

const NAME_GAPS: [char; 6] = ['_', '-', ' ', '.', '(', ')'];
const NEUTRAL_STEM: &str = "answer";

/// Renames the terms of `--hide`, which is all that is done to a task that both arms share.
pub fn hidden(files: Vec<WorkingFile>, finder: &Finder) -> Vec<WorkingFile> {
    let terms = terms_in(&files, finder, Kind::Hidden);
    let words =
        terms.into_iter().map(|name| (name, neutral::for_hidden(name, &finder.terms.names)));
    throughout(files, &words.collect(), finder, CutKind::Hidden, |_, _| true)
}

/// Renames the skill where the output has named its own files after it.
pub fn skill(files: Vec<WorkingFile>, finder: &Finder) -> Vec<WorkingFile> {
    let mut names = terms_in(&files, finder, Kind::SkillName);
    names.retain(|&name| is_own_coinage(&files, name, finder));
    let words = with_unused_words(names, &files, &neutral::FOR_NAMES);
    // Spaced and in lower case, the words are plain English. Hyphens or capitals make them a name.
    throughout(files, &words, finder, CutKind::SkillName, |page, hit| {
        let written = &page.text[hit.range.clone()];
        let is_said_to_be_the_skill =
            words_after(page.text, hit).any(|word| word.eq_ignore_ascii_case("skill"));
        let is_english = written.contains(' ') && !written.contains(char::is_uppercase);
        !is_english && !is_said_to_be_the_skill || page.is_code(hit.range.start)
    })
}

/// Renames `with_skill` and its like in code. In prose a label stays, as a suspect, since the
/// sentence round it would still tell the arm.
pub fn labels(files: Vec<WorkingFile>, finder: &Finder) -> Vec<WorkingFile> {
    let is_in_code = |page: &Page, hit: &Hit| {
        let at = hit.range.start;
        // In a longer name or another spelling the words may be plain English, which a rename spoils.
        let is_in_name = |sign: char| sign.is_alphanumeric() || sign == '_';
        let is_identifier = page.text[hit.range.clone()]
            .eq_ignore_ascii_case(&finder.terms[hit.name].text)
            && !page.text[..at].ends_with(is_in_name)
            && !page.text[hit.range.end..].starts_with(is_in_name);
        is_identifier && page.is_code(at) && page.comment(at).is_none()
    };
    // In a program that sets `with_skill` itself, or has a `skill`, it may mean just what it says.
    let has_own_skill = |file: &WorkingFile| {
        let page = file.page();
        pattern!(IS_SET = r"^\x20*(?::?=[^=]|<-|:\x20*\w+\x20*=[^=])");
        let is_own = |hit: &&Hit| match finder.terms[hit.name].kind {
            Kind::SkillWord => true,
            Kind::SkillLabel => IS_SET.is_match(&page.text[hit.range.end..]),
            _ => false,
        };
        file.hits().in_text.iter().filter(is_own).any(|hit| is_in_code(&page, hit))
    };
    let mut labels = terms_in(&files, finder, Kind::SkillLabel);
    if labels.is_empty() || files.iter().any(has_own_skill) {
        return files;
    }
    labels.retain(|&name| is_surely_an_arm(name, finder));
    let words = with_unused_words(labels, &files, &neutral::FOR_LABELS);
    throughout(files, &words, finder, CutKind::ArmLabel, is_in_code)
}

/// Takes the arm's label out of file names, so that both sides have the same ones.
pub fn labelled_files(files: Vec<WorkingFile>, finder: &Finder) -> Vec<WorkingFile> {
    let mut taken: HashSet<String> = files.iter().map(|file| file.path().to_owned()).collect();
    let mut paths = Vec::new();
    for file in &files {
        let bare = without_labels(file, files.len() == 1, finder);
        // A name that is taken stays as it is, and is then renamed or a suspect.
        let is_free = bare != file.path() && taken.insert(bare.clone());
        paths.push(if is_free { bare } else { file.path().to_owned() });
    }
    move_files(files, paths, &finder.terms.names, CutKind::ArmLabel)
}

/// Gives each file its path, and renames whatever mentions or imports it.
pub fn move_files(
    files: Vec<WorkingFile>,
    paths: Vec<String>,
    names: &Names,
    kind: CutKind,
) -> Vec<WorkingFile> {
    let moved =
        files.iter().zip(&paths).map(|(file, path)| (file_name(file.path()), file_name(path)));
    let moved =
        moved.filter(|(old, new)| old != new).map(|(old, new)| (old.to_owned(), new.to_owned()));
    let moved = moved.unique().collect_vec();
    let files = files.into_iter().zip(paths).map(|(file, path)| {
        let edits = mentions(&file.page(), &moved, kind);
        file.edited(edits, names).renamed(path, names)
    });
    files.collect()
}

/// The wanted paths, numbered where two are alike. A file that keeps its first name has it first.
pub fn unique_paths(files: &[WorkingFile], mut paths: Vec<String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let unchanged_first =
        paths.iter_mut().zip(files).sorted_by_key(|(path, file)| **path != file.file.original_path);
    for (path, _) in unchanged_first {
        let wanted = path.clone();
        let (stem, extension) = split_extension(&wanted);
        let mut number = 1;
        while !taken.insert(path.clone()) {
            number += 1;
            *path = format!("{stem}-{number}{extension}");
        }
    }
    paths
}

/// Code names a module by its stem. Prose is changed only where it has the whole name.
fn mentions(page: &Page, moved: &[(String, String)], kind: CutKind) -> Vec<Edit> {
    let is_in_name = |sign: char| sign.is_ascii_alphanumeric() || sign == '_' || sign == '-';
    let mut edits = Vec::new();
    for (old, new) in moved {
        let (old_stem, new_stem) = (split_extension(old).0, split_extension(new).0);
        for (start, _) in page.text.match_indices(old_stem) {
            let end = start + old_stem.len();
            let is_alone = !page.text[..start].ends_with(is_in_name)
                && !page.text[end..].starts_with(is_in_name);
            let is_module = || words(old_stem).count() > 1 && page.is_verbatim(start);
            if is_alone && (page.text[start..].starts_with(old) || is_module()) {
                edits.push(Edit::replace(start..end, new_stem, kind));
            }
        }
    }
    edits
}

fn without_labels(file: &WorkingFile, is_alone: bool, finder: &Finder) -> String {
    let path = file.path();
    let is_droppable = |hit: &&Hit| {
        let term = &finder.terms[hit.name];
        let is_coined = match term.kind {
            Kind::SkillLabel => is_surely_an_arm(hit.name, finder),
            Kind::Label => term.can_name(finder.arm) && !finder.is_subject(hit.name),
            _ => false,
        };
        is_coined && hit.starts_word && hit.ends_word
    };
    let mut labels =
        file.hits().in_path.iter().filter(is_droppable).map(|hit| hit.range.clone()).collect_vec();
    labels.extend(plain_label_in(file, is_alone, finder));
    labels.sort_by_key(|label| label.start);
    labels.dedup_by(|later, kept| later.start < kept.end);
    let mut bare = path.to_owned();
    for label in labels.into_iter().rev() {
        bare = without(&bare, label);
    }
    bare
}

/// Work on a task about skills may use `with_skill` as a name of its own, which is then a suspect.
fn is_surely_an_arm(label: usize, finder: &Finder) -> bool {
    finder.terms.is_an_arms_name(label) && !finder.subject.has_skill_word()
}

/// The arm's own name at the end of a file's stem, as in `answer_v2.py` and `Plan (Baseline).md`.
fn plain_label_in(file: &WorkingFile, is_alone: bool, finder: &Finder) -> Option<Range<usize>> {
    let (path, arm) = (file.path(), finder.arm?);
    let name = file_name(path);
    let stem = split_extension(name).0.trim_end_matches(')');
    let last = stem.rsplit(NAME_GAPS).next()?;
    let end = path.len() - name.len() + stem.len();
    let range = end - last.len()..end;
    let is_term = |hit: &Hit| {
        hit.range == range
            && finder.terms[hit.name].can_name(Some(arm))
            && !finder.subject.has_term(hit.name)
    };
    let is_label = last.eq_ignore_ascii_case(&finder.terms.known.arms[arm])
        || file.hits().in_path.iter().any(is_term);
    // Other files may import `baseline.py` by a word that has other uses too.
    let can_go = last.len() < stem.len()
        || is_alone
        || file.page().is_prose() && file.file.shown.source_path().is_none();
    let is_shared =
        || finder.is_partners_path(path) || finder.subject.mentions(&name.to_lowercase());
    (is_label && can_go && !is_shared()).then_some(range)
}

/// A path without a label and the signs that attached it. A folder of that name goes with all
/// that leads to it.
fn without(path: &str, label: Range<usize>) -> String {
    let (Some(before), Some(after)) = (path.get(..label.start), path.get(label.end..)) else {
        return path.to_owned();
    };
    let (folders, start) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
    let (end, rest) = match after.find('/') {
        Some(slash) => after.split_at(slash),
        None => after.split_at(after.rfind('.').unwrap_or(after.len())),
    };
    let start = start.trim_end_matches(NAME_GAPS);
    let end = if start.is_empty() {
        end.trim_start_matches(NAME_GAPS)
    } else {
        end.trim_start_matches(')')
    };
    match rest.strip_prefix('/') {
        _ if !start.is_empty() || !end.is_empty() => format!("{folders}{start}{end}{rest}"),
        Some(below) => below.strip_prefix("outputs/").unwrap_or(below).to_owned(),
        None => format!("{folders}{NEUTRAL_STEM}{rest}"),
    }
}

/// Whether a skill's name is one that the output made things of its own from, and not that of a
/// library, a format or a subject, which no other word could stand for.
fn is_own_coinage(files: &[WorkingFile], name: usize, finder: &Finder) -> bool {
    pattern!(
        FROM_OUTSIDE =
            r"\b(?:import|require|install|add|use|include|from)\b[^\n]{0,40}$|://[^\x20\n]*$"
    );
    let is_prefix_in_path = |file: &WorkingFile| {
        let stem = split_extension(file_name(file.path())).0;
        let is_compound = words(stem).count() > 1;
        is_compound
            && file
                .hits()
                .in_path
                .iter()
                .any(|hit| hit.name == name && finder.is_use(file.path(), hit))
    };
    if finder.is_subject(name)
        || !files.iter().any(is_prefix_in_path)
        || finder.terms.is_described_by_name(name)
    {
        return false;
    }
    files.iter().all(|file| {
        let (page, text) = (file.page(), file.text());
        file.hits().in_text.iter().filter(|hit| hit.name == name).all(|hit| {
            let before =
                &text[text.ceil_char_boundary(hit.range.start.saturating_sub(80))..hit.range.start];
            let is_bare =
                !before.ends_with(['-', '_']) && !text[hit.range.end..].starts_with(['-', '_']);
            let is_code = page.is_verbatim(hit.range.start);
            let is_library =
                is_bare && FROM_OUTSIDE.is_match(before) && (is_code || before.contains("://"));
            let is_word =
                is_bare && !is_code && text[hit.range.clone()].chars().all(char::is_lowercase);
            !is_library && !is_word
        })
    })
}

/// The terms of one kind that the files use, in the order in which they first do.
fn terms_in(files: &[WorkingFile], finder: &Finder, kind: Kind) -> Vec<usize> {
    let hits = files.iter().flat_map(WorkingFile::all_hits);
    let uses =
        hits.filter(|(text, hit)| finder.terms[hit.name].kind == kind && finder.is_use(text, hit));
    uses.map(|(_, hit)| hit.name).unique().collect()
}

fn with_unused_words(
    names: Vec<usize>,
    files: &[WorkingFile],
    choices: &[&str],
) -> HashMap<usize, String> {
    if names.is_empty() {
        return HashMap::new();
    }
    let mut unused = Unused::in_output(files);
    names.into_iter().map(|name| (name, unused.take(choices))).collect()
}

/// Puts each term's word in its place, in every path and wherever in a text it `applies`.
fn throughout(
    files: Vec<WorkingFile>,
    words: &HashMap<usize, String>,
    finder: &Finder,
    kind: CutKind,
    applies: impl Fn(&Page, &Hit) -> bool,
) -> Vec<WorkingFile> {
    if words.is_empty() {
        return files;
    }
    let rename = |text: &str, hit: &Hit| {
        let word = words.get(&hit.name).filter(|_| finder.is_use(text, hit))?;
        Some(neutral::rename(text, hit.range.clone(), word, kind))
    };
    let files = files.into_iter().map(|file| {
        let page = file.page();
        let in_text = file
            .hits()
            .in_text
            .iter()
            .filter(|hit| words.contains_key(&hit.name) && applies(&page, hit));
        let in_text = in_text.filter_map(|hit| rename(file.text(), hit)).collect();
        let in_path = file.hits().in_path.iter().filter_map(|hit| rename(file.path(), hit));
        let path = edited_path(file.path(), in_path.collect());
        file.edited(in_text, &finder.terms.names).renamed(path, &finder.terms.names)
    });
    files.collect()
}

/// `edits` are in order. Of those that overlap, the first is made.
pub fn edited_path(path: &str, mut edits: Vec<Edit>) -> String {
    edits.dedup_by(|later, kept| later.range.start < kept.range.end);
    Cuts::default().apply(path, &edits)
}

fn words_after<'a>(text: &'a str, hit: &Hit) -> impl Iterator<Item = &'a str> {
    words(&text[hit.range.end..text.floor_char_boundary(hit.range.end + 12)]).take(1)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The stem, and the extension with its dot.
pub fn split_extension(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|&dot| dot > 0 && !name[dot..].contains('/'));
    name.split_at(dot.unwrap_or(name.len()))
}
