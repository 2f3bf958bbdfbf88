//! What a grader of `claude plugin eval` is to read. It reads one thing, and a back-test reads all.

use std::collections::BTreeSet;
use std::slice;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::target::{Addition, Notes};
use crate::base::document::Document;
use crate::base::words::list_first;
use crate::organiser::sources::Output;

pub enum Subject {
    LastMessage,
    File(String),
}

/// The one file that the case's runs matched, or else that the flaws quote, or else that there is.
pub fn choose(addition: &Addition, notes: &mut Notes) -> Result<Subject> {
    let (rule, outputs) = (&addition.assertion.rule, addition.outputs()?);
    let read = outputs.iter().flatten().filter(|file| file.source_path().is_none());
    let read = read.filter(|file| rule.includes(&file.path)).collect_vec();
    let paths_where = |passes: &dyn Fn(&Document) -> bool| {
        BTreeSet::from_iter(read.iter().filter(|file| passes(file)).map(|file| file.path.as_str()))
    };
    let matched = paths_where(&|file| {
        rule.pattern().is_some_and(|pattern| {
            pattern.passes(slice::from_ref(file)) == Ok(pattern.kind().passes(true))
        })
    });
    let quoted = addition.reviewed.quoted_files.get(&addition.id);
    let quoted = paths_where(&|file| quoted.is_some_and(|paths| paths.contains(&file.path)));
    let all = paths_where(&|_| true);
    let candidates = [&matched, &quoted].into_iter().find(|it| !it.is_empty()).unwrap_or(&all);

    let path = match (candidates.first().copied(), rule.files()) {
        _ if candidates.len() > 1 && !candidates.iter().all(|path| Output::is_answer(path)) => {
            bail!(
                "a grader reads one file, and this assertion could be about {}. Give it a file filter, \
             with --files or with f in `findings`",
                list_first(6, candidates)
            )
        }
        (Some(path), _) => path,
        (None, Some(glob)) if glob.contains(['*', '?', '[', '{']) => {
            bail!("a grader reads one named file, and no run of this case has one like `{glob}`")
        }
        (None, Some(path)) => path,
        (None, None) => return Ok(Subject::LastMessage),
    };
    if Output::is_answer(path) {
        if all.iter().any(|path| !Output::is_answer(path)) {
            addition.note(notes, "will read only the last message");
        }
        return Ok(Subject::LastMessage);
    }
    if all.len() > 1 {
        addition.note(notes, format_args!("will read only {path}"));
    }
    let is_passed_without = rule.pattern().is_none_or(|pattern| pattern.kind().is_negated());
    let lacks_it = |files: &Vec<Document>| files.iter().all(|file| file.path != path);
    if is_passed_without && outputs.iter().any(lacks_it) {
        addition.note(
            notes,
            format_args!("will fail every run that does not write {path}, unlike its back-test"),
        );
    }
    Ok(Subject::File(path.to_owned()))
}
