//! Files that a reviewer need not start on, because they cannot tell the sides apart or nobody wrote them.

use std::collections::HashMap;

use serde::Serialize;

use super::{Pair, Within};
use crate::base::document::Document;
use crate::base::generated::is_generated;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    #[strum(to_string = "the same on both sides")]
    Same,
    #[strum(to_string = "generated")]
    Generated,
}

impl Pair {
    /// For each file, why it is folded away. The task's files never are, nor is all of a side.
    pub fn folds(&self, within: Within) -> Vec<Option<Fold>> {
        let files = self.files(within);
        let Some(side) = within.side() else {
            return vec![None; files.len()];
        };
        let others: HashMap<_, _> =
            self.sides[side.other()].iter().map(|it| (&it.path, it)).collect();
        let fold = |file: &Document| {
            if is_generated(file) {
                Some(Fold::Generated)
            } else {
                others
                    .get(&file.path)
                    .is_some_and(|other| is_same(file, other))
                    .then_some(Fold::Same)
            }
        };
        let mut folds: Vec<_> = files.iter().map(fold).collect();
        // Whatever is all that a side has, is what there is to review.
        for reason in [Fold::Generated, Fold::Same] {
            let is_shown =
                |(file, fold): (&Document, &Option<Fold>)| fold.is_none() && file.is_reviewable();
            if !files.iter().zip(&folds).any(is_shown) {
                folds.iter_mut().for_each(|fold| _ = fold.take_if(|fold| *fold == reason));
            }
        }
        folds
    }
}

/// The file to start on: the first that is not folded, and a page's text before its source.
pub fn first_file(files: &[Document], folds: &[Option<Fold>]) -> usize {
    let first =
        files.iter().zip(folds).position(|(file, fold)| fold.is_none() && file.is_reviewable());
    let first = first.unwrap_or(0);
    files.iter().position(|file| file.source_path() == Some(&files[first].path)).unwrap_or(first)
}

/// Of a file that is only listed, too little is known to call it the same.
fn is_same(one: &Document, other: &Document) -> bool {
    let is_known = if one.is_extracted() { one.copy().is_some() } else { one.text().is_some() };
    (is_known || one.picture().is_some())
        && one.text() == other.text()
        && one.copy() == other.copy()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds(left: &[(&str, &str)], right: &[(&str, &str)]) -> Vec<Option<Fold>> {
        let files = |files: &[(&str, &str)]| {
            files.iter().map(|&(path, text)| Document::new(path, text)).collect()
        };
        let mut pair = Pair::of("task", "", "");
        (pair.sides.left, pair.sides.right) = (files(left), files(right));
        pair.folds(Within::Left)
    }

    #[test]
    fn shared_and_generated_files_are_folded() {
        let minified = "f();".repeat(999);
        let left = [
            ("Cargo.lock", "a"),
            ("LICENSE", "MIT"),
            ("app.js", minified.as_str()),
            ("dist/main.css", "a"),
            ("src/main.rs", "a"),
        ];
        let (same, generated) = (Some(Fold::Same), Some(Fold::Generated));
        let found = folds(&left, &[("LICENSE", "MIT"), ("src/main.rs", "b")]);
        assert_eq!(found, [generated, same, generated, generated, None]);
    }

    #[test]
    fn a_side_is_never_folded_away_whole() {
        let left = [("LICENSE", "MIT"), ("dist/main.css", "a")];
        assert_eq!(folds(&left, &[("LICENSE", "MIT")]), [Some(Fold::Same), None]);
    }
}
