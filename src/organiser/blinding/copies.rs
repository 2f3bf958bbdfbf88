//! Which converted files may also be opened as themselves.
//!
//! A cleaned copy is not scrubbed, so it is offered only where there was nothing to scrub.

use std::collections::HashSet;

use itertools::Itertools;

use super::find::{Finder, Kind};
use super::working_file::WorkingFile;
use crate::base::check::Names;
use crate::base::document::{Content, TEXT_SUFFIX, View};

/// A task's file keeps its copy unless that holds a hidden term or a home folder.
pub fn of_shared(files: Vec<WorkingFile>, finder: &Finder) -> Vec<WorkingFile> {
    let checked = files.into_iter().map(|file| {
        let is_private = has_use(&file, finder, &[Kind::Hidden, Kind::Home]);
        if is_private || !file.file.cuts.0.is_empty() {
            without_copy(file, &finder.terms.names)
        } else {
            file
        }
    });
    checked.collect()
}

/// An output's file keeps its copy unless its text was changed, or the copy tells more than the
/// text does. What the text tells is a suspect, and the copy then waits for `vet`.
pub fn of_output(file: WorkingFile, finder: &Finder) -> WorkingFile {
    let Some(converted) = file.file.shown.converted().filter(|it| it.copy.is_some()) else {
        return file;
    };
    // Word files are full of styles called "Default" and fonts called "Times New Roman".
    let count_by_term = |text, hits| {
        let tells = finder.tells(text, hits).into_iter();
        tells.filter(|tell| tell.kind != Kind::CommonLabel).counts_by(|tell| tell.name)
    };
    let in_text = count_by_term(file.text(), &file.hits().in_text);
    let in_copy = count_by_term(&converted.strings, &file.hits().in_copy);
    let tells_more = in_copy.iter().any(|(term, count)| count > in_text.get(term).unwrap_or(&0));
    if tells_more || has_use(&file, finder, &[Kind::Home]) || !file.file.cuts.0.is_empty() {
        return without_copy(file, &finder.terms.names);
    }
    file
}

/// That a file cannot be opened would tell its arm, so neither can its like on the other side.
/// Files of one kind are alike, and so are all those whose kind only one side has.
pub fn even_out(sides: [&mut Vec<WorkingFile>; 2], names: &Names) {
    let [one, other] = sides
        .each_ref()
        .map(|files| files.iter().filter_map(document_kind).collect::<HashSet<_>>());
    let group_of = |file: &WorkingFile| {
        let kind = document_kind(file)?;
        Some(if one.contains(&kind) && other.contains(&kind) { kind } else { String::new() })
    };
    let files = sides.iter().flat_map(|files| files.iter());
    let lost: HashSet<_> = files.filter(|file| !has_copy(file)).filter_map(group_of).collect();
    if lost.is_empty() {
        return;
    }
    for files in sides {
        let evened = files.drain(..).map(|file| {
            let is_lost = group_of(&file).is_some_and(|group| lost.contains(&group));
            if is_lost { without_copy(file, names) } else { file }
        });
        *files = evened.collect();
    }
}

/// The media type of a file that has a copy, or would have had one. A picture's copy is all that
/// there is to see, and the text of a page or a notebook never has one.
fn document_kind(file: &WorkingFile) -> Option<String> {
    let converted = file.file.shown.converted()?;
    let is_document = converted.view != View::Picture && !file.path().ends_with(TEXT_SUFFIX);
    is_document.then(|| converted.media_type.clone())
}

fn has_copy(file: &WorkingFile) -> bool {
    file.file.shown.converted().is_some_and(|converted| converted.copy.is_some())
}

fn has_use(file: &WorkingFile, finder: &Finder, kinds: &[Kind]) -> bool {
    let strings = file.file.shown.converted().map_or("", |converted| &converted.strings);
    file.hits()
        .in_copy
        .iter()
        .any(|hit| kinds.contains(&finder.terms[hit.name].kind) && finder.is_use(strings, hit))
}

fn without_copy(file: WorkingFile, names: &Names) -> WorkingFile {
    if !has_copy(&file) {
        return file;
    }
    file.changed(names, |file| {
        if let Content::Converted(converted) = &mut file.content {
            converted.copy = None;
        }
    })
}
