//! Which converted files may also be opened as themselves.
//!
//! A cleaned copy is not scrubbed, so it is offered only where there was nothing to scrub.

use std::collections::HashSet;

use super::draft::Draft;
use super::find::{Finder, Kind};
use super::settle::names::split_extension;
use crate::base::check::Names;
use crate::base::document::{Content, View};

/// A task's file keeps its copy unless that holds a hidden term or a home folder.
pub fn of_shared(files: Vec<Draft>, finder: &Finder) -> Vec<Draft> {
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
pub fn of_output(file: Draft, finder: &Finder) -> Draft {
    let Some(converted) = file.file.shown.converted().filter(|it| it.copy.is_some()) else {
        return file;
    };
    // Word files are full of styles called "Default" and fonts called "Times New Roman".
    let count = |text, hits| {
        finder.tells(text, hits).iter().filter(|tell| tell.kind != Kind::CommonLabel).count()
    };
    let tells_more =
        count(&converted.strings, &file.hits().in_copy) > count(file.text(), &file.hits().in_text);
    if tells_more || has_use(&file, finder, &[Kind::Home]) || !file.file.cuts.0.is_empty() {
        return without_copy(file, &finder.terms.names);
    }
    file
}

/// That a file cannot be opened would tell its arm, so neither can its like on the other side.
pub fn even_out(sides: [&mut Vec<Draft>; 2], names: &Names) {
    let extension = |file: &Draft| {
        let path = file.file.shown.source_path().unwrap_or(file.path());
        split_extension(path).1.to_lowercase()
    };
    let is_document =
        |file: &&Draft| file.file.shown.converted().is_some_and(|it| it.view != View::Picture);
    let kinds = sides
        .each_ref()
        .map(|files| files.iter().filter(is_document).map(extension).collect::<HashSet<_>>());
    let documents = sides.iter().flat_map(|files| files.iter().filter(is_document));
    let lost: HashSet<_> = documents.filter(|file| !has_copy(file)).map(extension).collect();
    if lost.is_empty() {
        return;
    }
    for (files, own_kinds) in sides.into_iter().zip(kinds) {
        let has_no_like = !lost.is_subset(&own_kinds);
        let evened = files.drain(..).map(|file| {
            let is_lost = is_document(&&file) && (has_no_like || lost.contains(&extension(&file)));
            if is_lost { without_copy(file, names) } else { file }
        });
        *files = evened.collect();
    }
}

fn has_copy(file: &Draft) -> bool {
    file.file.shown.converted().is_some_and(|converted| converted.copy.is_some())
}

fn has_use(file: &Draft, finder: &Finder, kinds: &[Kind]) -> bool {
    let strings = file.file.shown.converted().map_or("", |converted| &converted.strings);
    file.hits()
        .in_copy
        .iter()
        .any(|hit| kinds.contains(&finder.terms[hit.name].kind) && finder.is_use(strings, hit))
}

fn without_copy(file: Draft, names: &Names) -> Draft {
    if !has_copy(&file) {
        return file;
    }
    file.changed(names, |file| {
        if let Content::Converted(converted) = &mut file.content {
            converted.copy = None;
        }
    })
}
