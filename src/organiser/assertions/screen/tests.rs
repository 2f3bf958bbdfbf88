use std::time::Duration;

use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::base::document::Document;
use crate::organiser::grading::Cases;
use crate::organiser::session::{Session, Unfinished, demo};
use crate::terminal::Screen;
use crate::terminal::testing::{SIZES, Script, check_key_table, random_events};

fn results() -> (TempDir, Results) {
    let folder = TempDir::new().unwrap();
    let location = demo::create_in(folder.path(), 1).unwrap();
    Session::open(location.clone()).unwrap().unblind(Unfinished::Freeze).unwrap();
    (folder, Results::load(location).unwrap())
}

fn script<'a, 'b>(screen: &'a mut Findings<'b>, size: (u16, u16)) -> Script<'a, Findings<'b>> {
    Script::new(screen, size, |screen| {
        if let Mode::Editing(editor) = &mut screen.mode {
            editor.wait_for_test(Duration::from_secs(60));
        }
        screen.pane().into_iter().for_each(Pane::finish);
    })
}

/// As a later sitting would find them.
fn sizes(results: &Results) -> Vec<usize> {
    Board::load(results)
        .unwrap()
        .findings()
        .iter()
        .map(|finding| finding.flaws.len())
        .sorted()
        .rev()
        .take(2)
        .collect()
}

#[test]
fn every_view_at_both_sizes() {
    let (_folder, results) = results();
    for (name, keys) in [
        ("list", "↓"),
        ("assertions", "↓\t"),
        ("replacing", "↓r"),
        ("editor", "↓a"),
        ("cases", "↓ac"),
    ] {
        let frames = SIZES.map(|size| {
            script(&mut Findings::new(&results, None).unwrap(), size).press(keys).text()
        });
        insta::assert_snapshot!(name, frames.join("\n\n"));
    }
}

#[test]
fn a_finding_opens_its_pair_and_quitting_that_comes_back() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let mut script = script(&mut screen, SIZES[1]);
    let list = script.press("↓").text();
    let flaw = script.app.screen.flaw();
    script.press("b").shows(results.pair_of(flaw).case().id()).shows("Press q to go back");
    script
        .shows(flaw.note.as_str())
        .press("?")
        .shows("Filters")
        .press("⎋⎋/q")
        .shows("Find on both");
    assert_eq!(script.press("⎋q").text(), list);
}

#[test]
fn merging_splitting_and_undoing_are_saved() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let mut script = script(&mut screen, SIZES[0]);
    for (keys, largest) in [("↓   m", [4, 3]), ("s", [4, 2]), ("u", [4, 3]), ("u", [4, 1])] {
        script.press(keys);
        assert_eq!(sizes(&results), largest, "{keys}");
    }
}

#[test]
fn the_back_test_follows_each_key_and_a_bad_pattern_is_not_saved() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let mut script = script(&mut screen, SIZES[1]);
    script
        .press("a")
        .shows("treatment 4/4, baseline 0/4: separates the arms")
        .shows("it fails 4 of 4");
    script.press("p(").shows("unclosed group").press("\n\n").shows("Not done");
    script.press(&format!("p{}except", "⌫".repeat(40)));
    script.shows("treatment 1/4, baseline 0/4: leans to the treatment");
    script.press(":\na\n").shows("Saved as assertion 1");
    assert_eq!(results.key.assertions().unwrap()[0].assertion.cases, Cases::All);
}

#[test]
fn wording_alone_is_marked_by_hand_and_can_replace_an_assertion() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let mut script = script(&mut screen, SIZES[1]);
    script
        .press("↓r↓\n")
        .shows("wording alone")
        .press("xy")
        .shows("treatment 0/1, baseline 1/1: too few runs");
    script.press("\nw").shows("-        \"Returns a list\"").press("y").shows("Wrote");
    let cases = std::fs::read_to_string(results.index.study.cases_file.as_ref().unwrap()).unwrap();
    assert!(cases.contains("sorted(set(names))") && !cases.contains("Returns a list"));
    assert_eq!(
        results.key.marks(crate::organiser::grading::AssertionId(1), Marker::User).unwrap().len(),
        2
    );
}

#[test]
fn n_walks_through_every_similar_finding() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    screen.similar = vec![2, 4];
    for offered in [2, 4, 2] {
        script(&mut screen, SIZES[1]).press("n");
        assert_eq!((screen.chosen, &screen.picked), (offered, &BTreeSet::from([0, offered])));
    }
}

#[test]
fn a_quote_in_a_short_file_is_shown_with_what_is_above_it() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let quoted = results.quoted(screen.flaw()).unwrap();
    let above = quoted.file.text().unwrap()[..quoted.range.start].trim_end();
    script(&mut screen, SIZES[1]).shows(above.lines().next_back().unwrap().trim());
}

#[test]
fn keys_are_answered_while_a_slow_pattern_is_tested() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let files = vec![Document::new("long.txt", "word ".repeat(200_000))];
    let number = results.index.runs().next().unwrap().number;
    screen.runs = Some(Arc::new([StoredRun { number, files }]));
    let mut script = Script::new(&mut screen, SIZES[1], |_| ());
    script.press("ap").press(&"⌫".repeat(80)).press("(?s)(?=.*timeout)(?=.*retry)\n");
    script.shows("Back-testing").press("\n").shows("still running").press("⎋").shows("Findings");
}

#[test]
fn an_assertion_that_could_not_be_committed_is_not_shown_as_saved() {
    let (_folder, results) = results();
    let mut screen = Findings::new(&results, None).unwrap();
    let reader = rusqlite::Connection::open(results.location.0.join("key.db")).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    reader.query_row("SELECT count(*) FROM study", [], |_| Ok(())).unwrap();
    script(&mut screen, SIZES[1]).press("a\n").shows("Not done").shows("0 assertions");
    drop(reader);
    script(&mut screen, SIZES[1]).press("\n").shows("Saved as assertion 1");
}

#[test]
fn the_docs_have_the_key_table() {
    check_key_table("docs/assertions.md", &Findings::help());
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(12))]

    #[test]
    fn no_keys_or_resizes_panic(events in random_events("[ -vx-~]|[abpqt]")) {
        let (_folder, results) = results();
        script(&mut Findings::new(&results, None).unwrap(), SIZES[0]).endure(&events);
    }

    #[test]
    fn whatever_is_pressed_each_flaw_stays_in_one_finding(
        keys in "[ a-z↑↓↓←→⇞⇟⎋⎋⌫\n\n\t(*]{0,150}",
        size in (60u16..170, 16u16..50),
    ) {
        let (_folder, results) = results();
        let mut screen = Findings::new(&results, None).unwrap();
        let mut script = script(&mut screen, size);
        keys.chars().for_each(|key| _ = script.press(&key.to_string()).frame());
        let groups = |board: &Board| board.findings().iter().map(|it| it.flaws.clone()).sorted().collect_vec();
        prop_assert_eq!(groups(&Board::load(&results).unwrap()), groups(&screen.board));
        prop_assert!(groups(&screen.board).concat().into_iter().sorted().eq(0..results.flaws.len()));
    }
}
