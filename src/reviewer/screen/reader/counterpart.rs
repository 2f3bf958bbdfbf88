//! The file on the other side that a file should be read beside.

use std::collections::HashSet;

use itertools::Itertools;

use crate::base::document::Document;

const SAMPLED_LINES: usize = 400;

/// Looks for the same path, then a like name, then like content.
pub fn counterpart(file: &Document, others: &[Document]) -> Option<usize> {
    let by_path = others.iter().position(|other| other.path == file.path);
    let of_its_kind = others.iter().positions(|other| extension(other) == extension(file));
    let is_one_of_few = others.len() == 1 || file.converted().is_some();
    let only = if is_one_of_few { of_its_kind.exactly_one().ok() } else { None };
    by_path.or_else(|| by_name(file, others)).or_else(|| by_content(file, others)).or(only)
}

fn extension(file: &Document) -> Option<&str> {
    file.path.rsplit_once('.').map(|(_, extension)| extension)
}

/// `src/app/page.tsx` may be `src_app_page.tsx` or `page.tsx` there, so paths are compared from the end.
fn by_name(file: &Document, others: &[Document]) -> Option<usize> {
    let parts = |file: &Document| {
        file.path
            .to_lowercase()
            .rsplit(['/', '_', '-'])
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect_vec()
    };
    let own = parts(file);
    let shared = |other: &Document| {
        own.iter().zip(parts(other)).take_while(|(own, other)| *own == other).count()
    };
    let best = others.iter().map(shared).enumerate().max_set_by_key(|(_, shared)| *shared);
    best.into_iter().exactly_one().ok().filter(|(_, shared)| *shared > 0).map(|(index, _)| index)
}

fn by_content(file: &Document, others: &[Document]) -> Option<usize> {
    fn lines(file: &Document) -> HashSet<&str> {
        let lines = file.text().unwrap_or_default().lines().take(SAMPLED_LINES);
        lines.map(str::trim).filter(|line| line.len() > 3).collect()
    }
    let own = lines(file);
    let percent_shared = |other: HashSet<&str>| {
        200 * own.intersection(&other).count() / (own.len() + other.len()).max(1)
    };
    let best = others
        .iter()
        .map(lines)
        .map(percent_shared)
        .enumerate()
        .max_by_key(|(_, percent)| *percent);
    best.filter(|(_, percent)| *percent >= 20).map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_matched_by_path_then_name_then_content() {
        let others = [
            ("lib_page.tsx", ""),
            ("src_app_page.tsx", ""),
            ("Gold.sol", "contract A {\nuint cap;"),
            ("a.md", ""),
        ];
        let others = others.map(|(path, text)| Document::new(path, text));
        let found = |path, text| counterpart(&Document::new(path, text), &others);
        assert_eq!(found("a.md", "uint cap;"), Some(3));
        assert_eq!(found("src/app/page.tsx", ""), Some(1));
        assert_eq!(found("Token.sol", "contract B {\n  uint cap;"), Some(2));
        assert_eq!(found("deploy.ts", "await deploy();"), None);
    }
}
