use proptest::prelude::*;
use ratatui::style::Modifier;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::base::input::json::Located;
use crate::base::testing::seeded;
use crate::organiser::key::{Judge, JudgeAnswer};
use crate::organiser::session::{Session, Unfinished, demo};
use crate::organiser::stats::{Answer, Vote};
use crate::organiser::study::Arm;
use crate::reviewer::{Side, submission};
use crate::terminal::Screen;
use crate::terminal::testing::{SIZES, Script, check_key_table, random_events};

/// The demo, where the second reviewer prefers the baseline only in `unique-names`. The first
/// prefers it in `explain-floats`, which makes a split.
fn results() -> (TempDir, Results) {
    let folder = TempDir::new().unwrap();
    let location = demo::create_in(folder.path(), 1).unwrap();
    let session = Session::open(location.clone()).unwrap();
    let pair_of = |case| session.index.pairs().find(|pair| pair.case().id() == case).unwrap();
    let (pair, user) = (pair_of("explain-floats"), demo::USER.parse().unwrap());
    let assignments = session.store.assignments(&user).unwrap();
    let left = pair.arm_of(assignments.iter().find(|it| it.pair == pair.id).unwrap().left);
    let treated = if left == Arm::Treatment { Side::Left } else { Side::Right };
    let value = json!({
        "pair": pair.id, "choice": treated.other(), "comment": "Both *would* do.",
        "flaws": [
            {"side": treated, "quote": "never be kept in a float", "note": "Never is too strong"},
            {"side": treated, "path": "answer.md", "quote": "Money", "note": "Money was not asked about"},
        ],
    });
    submission::submit(&session.store, &user, vec![Located { line: 1, value }]).unwrap();
    judge_all_for_the_treatment(&session);
    session.unblind(Unfinished::Freeze).unwrap();
    (folder, Results::load(location).unwrap())
}

fn judge_all_for_the_treatment(session: &Session) {
    let judge = Judge { name: "terse".to_owned(), command: None, instructions: None };
    for pair in session.index.pairs() {
        let answer = Answer::Vote(Vote::For(Arm::Treatment));
        let answer = JudgeAnswer { pair: pair.id.clone(), shown_first: None, answer };
        session.key.save_answer(&judge, &answer, "It logs its steps.").unwrap();
    }
}

fn script<'a, 'b>(screen: &'a mut Browse<'b>, size: (u16, u16)) -> Script<'a, Browse<'b>> {
    Script::new(screen, size, Browse::finish)
}

fn cases_after<'a>(results: &'a Results, keys: &str) -> Vec<&'a str> {
    let mut screen = Browse::new(results).unwrap();
    script(&mut screen, SIZES[0]).press(keys);
    assert_eq!(screen.listed[screen.position()], screen.open.number);
    screen.listed.iter().map(|&pair| results.index.pair(pair).case().id()).collect()
}

#[test]
fn every_view_at_both_sizes() {
    let (_folder, results) = results();
    for (name, keys) in [("split", "s"), ("cut", "seG"), ("details", "si"), ("pairs", "p")] {
        let frames =
            SIZES.map(|size| script(&mut Browse::new(&results).unwrap(), size).press(keys).text());
        insta::assert_snapshot!(name, frames.join("\n\n"));
    }
}

#[test]
fn the_filters_keep_a_case_a_winner_the_splits_or_what_a_judge_disputes() {
    let (_folder, results) = results();
    assert_eq!(cases_after(&results, "s"), ["explain-floats"]);
    assert_eq!(cases_after(&results, "w").len(), 7);
    assert_eq!(cases_after(&results, "ww"), ["unique-names"]);
    assert_eq!(cases_after(&results, "www"), ["explain-floats"]);
    assert_eq!(cases_after(&results, "cG\n"), ["unique-names"]);
    for keys in ["wwww", "ss", "swx", "cG\ncg\n"] {
        assert_eq!(cases_after(&results, keys).len(), 9, "{keys}");
    }
}

#[test]
fn a_filter_that_leaves_nothing_is_refused() {
    let (_folder, results) = results();
    let mut screen = Browse::new(&results).unwrap();
    script(&mut screen, SIZES[1]).press("ws").shows("No pair is like that").shows("of 7");
}

#[test]
fn a_judge_disputes_only_a_pair_on_which_the_reviewers_have_a_majority() {
    let folder = TempDir::new().unwrap();
    let location = demo::create_in(folder.path(), 1).unwrap();
    let session = Session::open(location.clone()).unwrap();
    judge_all_for_the_treatment(&session);
    session.unblind(Unfinished::Freeze).unwrap();
    let alone = Results::load(location).unwrap();
    assert_eq!(cases_after(&alone, "J"), ["unique-names"]);
    script(&mut Browse::new(&alone).unwrap(), SIZES[1])
        .press("J")
        .shows("terse: with_skill, unlike the reviewers")
        .press("i")
        .shows("It logs its steps.");

    // With two reviewers, one verdict is no majority.
    let (_folder, results) = results();
    assert_eq!(cases_after(&results, "J").len(), 9);
}

#[test]
fn cuts_are_struck_out_and_a_flaw_is_underlined_where_the_run_wrote_it() {
    let (_folder, results) = results();
    let mut screen = Browse::new(&results).unwrap();
    let frame = script(&mut screen, SIZES[1]).press("s").frame();
    let text_with = |modifier| {
        let cells = frame.content.iter().filter(|cell| cell.modifier.contains(modifier));
        cells.map(|cell| cell.symbol()).collect::<String>()
    };
    assert!(text_with(Modifier::CROSSED_OUT).contains("According to the skill"));
    assert!(!text_with(Modifier::CROSSED_OUT).contains("float"));
    assert!(text_with(Modifier::UNDERLINED).contains("never be kept in a float"));
}

#[test]
fn every_flaw_opens_its_pair_with_the_cursor_on_its_line() {
    let (_folder, results) = results();
    for flaw in &results.flaws {
        let mut screen = Browse::at_flaw(&results, flaw).unwrap();
        script(&mut screen, SIZES[1]).shows(flaw.note.as_str());
        let quoted = results.quoted(flaw).unwrap();
        assert_eq!(open_pair::arm_in(screen.open.reader.focus()), flaw.within);
        assert!(screen.open.reader.pane().citable().contains(&quoted.range.start), "{flaw:?}");
    }
}

#[test]
fn the_docs_have_the_key_table() {
    check_key_table("docs/browsing.md", &Browse::help());
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_keys_or_resizes_panic(events in random_events("[ -~]|[<>eipcwsJxtozd]")) {
        let (_folder, results) = results();
        script(&mut Browse::new(&results).unwrap(), SIZES[0]).endure(&events);
    }
}
