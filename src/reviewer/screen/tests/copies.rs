//! Work that does not count yet, and work in more than one window or file.

use super::*;
use crate::terminal::Flow;

const THIRD_FLAW: &str = "gfThe title says too little\n";

/// The first pair has a verdict, and then a third flaw that the verdict lacks.
fn with_change() -> (TempDir, Review) {
    let (folder, mut review) = review();
    script(&mut review, SIZES[0]).press(TWO_FLAWS).press("1\n0<").press(THIRD_FLAW);
    (folder, review)
}

/// How many flaws the first pair's verdict has, and how many its draft has.
fn flaws_on_disk(folder: &TempDir) -> (usize, usize) {
    let mut state = open(reopened(folder)).state;
    state.turn_to(0).unwrap();
    (state.verdict().unwrap().flaws().len(), state.flaws().len())
}

#[test]
fn leaving_a_changed_pair_asks_to_confirm_or_drop_the_change() {
    for (answer, flaws) in [("\n", (3, 3)), ("x", (2, 2)), ("\t", (2, 3))] {
        let (folder, mut review) = with_change();
        script(&mut review, SIZES[0])
            .press(">")
            .shows("New or edited: The title says too little")
            .press(answer)
            .shows("pair 2 of 2");
        assert_eq!(flaws_on_disk(&folder), flaws);
    }
}

#[test]
fn quitting_asks_too_and_quitting_again_keeps_the_change() {
    let (folder, mut review) = with_change();
    assert_eq!(review.quit(), Flow::Stay);
    script(&mut review, SIZES[0]).shows("You changed this finished pair");
    assert_eq!(review.quit(), Flow::Quit);
    assert_eq!(flaws_on_disk(&folder), (2, 3));
}

#[test]
fn a_postponed_change_is_listed_and_comes_before_the_last_page() {
    let (_folder, mut review) = with_change();
    let mut script = script(&mut review, SIZES[0]);
    script.press(">\tp").shows("1  changed").press("⎋s\t\n").shows("One thing is left");
    script.press("1\n").shows("All done");
}

#[test]
fn a_change_that_leaves_too_few_flaws_cannot_be_confirmed() {
    let (folder, mut review) = review();
    script(&mut review, SIZES[0])
        .press(TWO_FLAWS)
        .press("1\n0<ex⎋>")
        .shows("Deleted: The rate is wrong")
        .press("\n")
        .shows("Not yet")
        .shows("pair 1 of 2");
    assert_eq!(flaws_on_disk(&folder), (2, 1));
}

#[test]
fn half_typed_notes_from_two_windows_are_offered_one_after_the_other() {
    let (folder, mut first) = review();
    let mut second = open(reopened(&folder));
    script(&mut first, SIZES[0]).press("\nfTyped in the first");
    script(&mut second, SIZES[0]).press("\n\tfTyped in the second");
    first.close().unwrap();
    second.close().unwrap();
    script(&mut open(reopened(&folder)), SIZES[1])
        .press("\n")
        .shows("half typed in another window")
        .press("u\n")
        .shows("Typed in the first")
        .shows("Typed in the second")
        .shows("2 cited");
}

#[test]
fn a_forgotten_window_shows_the_verdict_instead_of_skipping_it() {
    let (folder, mut forgotten) = review();
    script(&mut open(reopened(&folder)), SIZES[0]).press(TWO_FLAWS).press("1\n0");
    script(&mut forgotten, SIZES[0])
        .press("\ns\t\n")
        .shows("another window")
        .shows("Verdict: Left is better");
}

#[test]
fn a_conflict_is_explained_until_it_is_decided() {
    let (folder, store) = store(&side("5% on", "a.json"), &side("3% on", "a.json"));
    let path = folder.path().join("packet");
    store.pack(&store.reviewers().unwrap()[0], &path).unwrap();
    script(&mut open(Store::open(&path).unwrap()), SIZES[0])
        .press(TWO_FLAWS)
        .press(THIRD_FLAW)
        .press("2\n0");
    script(&mut open(reopened(&folder)), SIZES[0]).press(TWO_FLAWS).press("1\n0");
    store.collect(&Store::open(&path).unwrap()).unwrap();
    let mut review = open(store);
    review.turn_to(0);
    let mut script = script(&mut review, SIZES[1]);
    script.shows("Copies of your work on this pair differ").shows("3 cited");
    assert!(!script.press("2\n0<").shows("Right is better").text().contains("Copies"));
}
