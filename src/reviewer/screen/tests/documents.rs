//! Files that are not plain text, and files that are folded away.

use std::fs;

use ratatui::style::Color;

use super::*;

const WIDE: (u16, u16) = (120, 30);

/// One case of the study of documents, with the arms as its sides.
fn review_of_documents(case: &str) -> (TempDir, Review) {
    let read = |arm: &str| {
        let root = env!("CARGO_MANIFEST_DIR");
        let folder = format!("{root}/tests/data/documents/eval-{case}/{arm}/outputs");
        crate::base::input::read_documents(folder.as_ref()).unwrap()
    };
    let (folder, store) = store(&read("with_skill"), &read("without_skill"));
    (folder, open(store))
}

#[test]
fn extracted_text_says_so_and_a_slide_can_be_cited_twice() {
    let (_folder, mut review) = review_of_documents("slides");
    let mut script = script(&mut review, WIDE);
    script.press("\n").shows("Extracted text. Not shown: styles. O opens a copy.");
    script.shows("[Speaker notes:").press("fThe title is too small\nfThe colours clash\n");
    script.shows("talk.pptx, page 1").shows("Flaws: 2 cited");
}

#[test]
fn pictures_stand_side_by_side_and_carry_a_verdict() {
    let (_folder, mut review) = review_of_documents("chart");
    let mut script = script(&mut review, WIDE);
    script.press("\n").shows("Text inside a picture has not been blinded.");
    let frame = script.frame();
    for column in [10, 70] {
        assert!(matches!(frame[(column, 10)].bg, Color::Rgb(..)), "{}", script.text());
    }
    script.press("fThe axes have no labels\nfthe axes have no labels\n").shows("counts once");
    script.press("fThere is no legend\n1\n");
    let pair = "p1".parse().unwrap();
    let stored = review.state.store().current(review.state.reviewer(), &pair, Pass::Verdicts);
    assert!(stored.unwrap().is_some());
}

#[test]
fn a_page_opens_on_its_text_with_its_source_beside_it() {
    let (_folder, mut review) = review_of_documents("page");
    let mut script = script(&mut review, WIDE);
    script.press("\n").shows("[Picture: The beds]").press(".").shows("<!doctype html>");
    script.shows("This is the source. O opens the page.");
}

#[test]
fn saving_gives_copies_their_names_and_pages_only_in_the_wrapper() {
    let saved = |case, name| {
        let (folder, review) = review_of_documents(case);
        let saved = plain_files::save(review.state.pair(), folder.path()).unwrap();
        String::from_utf8_lossy(&fs::read(saved.join("left").join(name)).unwrap()).into_owned()
    };
    assert!(saved("budget", "budget.xlsx").starts_with("PK"));
    assert!(saved("budget", "budget.xlsx.txt").contains("=SUM(B2:B3)"));
    assert!(saved("page", "index.html").contains("<iframe sandbox"));
    assert!(saved("page", "index.html.txt").contains("<script>"));
}

#[test]
fn the_reviewer_starts_on_the_file_that_matters() {
    let files = |code| {
        [("Cargo.lock", code), ("LICENSE", "MIT"), ("src/main.rs", code)]
            .map(|(path, text)| Document::new(path, text))
    };
    let (_folder, store) = store(&files("fn one() {}"), &files("fn other() {}"));
    let mut review = open(store);
    let mut script = script(&mut review, WIDE);
    script.press("\n.").shows(" main.rs ").shows("2 files folded");
    assert!(!script.text().contains("LICENSE"));
    script.press("o").shows("LICENSE  the same on both sides").shows("Cargo.lock  generated");
}
