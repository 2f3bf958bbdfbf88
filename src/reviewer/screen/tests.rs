mod copies;
mod discussion;
mod documents;
mod input_files;
mod scripts;

use crossterm::event::Event;
use itertools::Itertools;
use proptest::prelude::*;
use ratatui::style::Modifier;
use tempfile::TempDir;

use super::*;
use crate::base::check::Checked;
use crate::base::document::Document;
use crate::base::testing::{awkward_text, seeded};
use crate::reviewer::{
    Against, Assignment, Bundle, MinFlaws, Reviewer, Role, Setup, Store, Within, Writer,
};
use crate::terminal::Screen;
use crate::terminal::testing::{SIZES, Script, random_events};
use crate::terminal::text::visible;

const LEFT: &str = "# Stamp duty\n\nThe **rate** is 5% on the part above the threshold, and the return is due within 30 days of completion.\n\n\
    | Band | Rate | Note |\n|---|---|---|\n| Up to 125,000 | 0% | Nothing to pay |\n| Above | 5% | 세율이 높습니다 |\n\n\
    ## Steps\n\n1. File the return\n2. Pay `HMRC`\n\n> Check the date.\n\n```ts\nconst due = price * 0.05;\n```\n";

fn side(rate: &str, code: &str) -> Vec<Document> {
    vec![
        Document::new("answer.md", LEFT.replace("5% on", rate)),
        Document::new(code, "{\"bands\":[0,5],\"days\":30}"),
    ]
}

/// Two pairs with the same sides.
fn store(left: &[Document], right: &[Document]) -> (TempDir, Store) {
    store_with_task(
        &[Document::new("task.md", "What is due on a house, and by when?")],
        left,
        right,
    )
}

fn store_with_task(task: &[Document], left: &[Document], right: &[Document]) -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("review.db");
    let writer = Writer::create(&path).unwrap();
    for (bundle, files) in (1..).zip([task, left, right, left, right]) {
        writer
            .fill(Bundle(bundle), &files.iter().cloned().map(Checked::for_test).collect_vec())
            .unwrap();
    }
    let assignments = assignments([2, 4]);
    for Assignment { pair, left } in &assignments {
        writer.add_pair(pair, Bundle(1), [*left, Bundle(left.0 + 1)]).unwrap();
    }
    writer
        .assign(&Reviewer { name: "ana".parse().unwrap(), role: Role::Reviewer }, &assignments)
        .unwrap();
    let brief = Checked::for_test("The law is as it stood in *March*.");
    let setup = Setup {
        id: String::new(),
        commitment: String::new(),
        min_flaws: MinFlaws::LOWEST,
        asks_guess: true,
        brief,
        packet_for: None,
    };
    writer.finish(&setup).unwrap();
    (folder, Store::open(&path).unwrap())
}

/// The two pairs, with these bundles on the left.
fn assignments(lefts: [u32; 2]) -> [Assignment; 2] {
    [("p1", lefts[0]), ("p2", lefts[1])]
        .map(|(id, left)| Assignment { pair: id.parse().unwrap(), left: Bundle(left) })
}

fn open(store: Store) -> Review {
    Review::new(
        ReviewState::open(store, "ana".parse().unwrap()).unwrap(),
        "tax".to_owned(),
        "Tell the organiser.".to_owned(),
    )
}

fn reopened(folder: &TempDir) -> Store {
    Store::open(&folder.path().join("review.db")).unwrap()
}

fn review() -> (TempDir, Review) {
    let (folder, store) = store(&side("5% on", "src/bands.json"), &side("3% on", "src_bands.json"));
    (folder, open(store))
}

fn script(review: &mut Review, size: (u16, u16)) -> Script<'_, Review> {
    Script::new(review, size, |review| review.reader.finish())
}

fn quotes(review: &Review) -> Vec<&str> {
    review.state.flaws().iter().map(|flaw| flaw.quote.text()).collect()
}

const TWO_FLAWS: &str = "\n↓↓fThe deadline is 14 days\n\t↓↓fThe rate is wrong\n";

#[test]
fn every_view_at_both_sizes() {
    let views = [
        ("opening", String::new()),
        ("reading", TWO_FLAWS.to_owned()),
        ("raw", "\nr".to_owned()),
        ("diff", "\nd]".to_owned()),
        ("json", "\n.".to_owned()),
        ("zoom", "\n\tz".to_owned()),
        ("task", "\nt".to_owned()),
        ("search", "\n/rate".to_owned()),
        ("note", "\ntmNo date is given".to_owned()),
        ("earlier_notes", format!("{TWO_FLAWS}↑↑f↑")),
        ("flaws", format!("{TWO_FLAWS}e↑!")),
        ("verdict", format!("{TWO_FLAWS}1rcBoth are thin\n")),
        ("guess", format!("{TWO_FLAWS}1\n")),
        ("skip", "\ns\t".to_owned()),
        ("files", "\no".to_owned()),
        ("pairs", "\ns\t\np".to_owned()),
        ("closing", "\ns\t\ns\t\n".to_owned()),
        ("help", "\n?".to_owned()),
    ];
    for (name, keys) in views {
        let frames = SIZES.map(|size| script(&mut review().1, size).press(&keys).text());
        insta::assert_snapshot!(name, frames.join("\n\n"));
    }
}

#[test]
fn the_checklist_takes_one_key_for_each_side_and_assertion() {
    let frames = SIZES.map(|size| {
        let (_folder, store) = store(&side("5% on", "a.json"), &side("3% on", "a.json"));
        store
            .open_checklist([(
                Bundle(1),
                &["Gives the rate", "Gives the date"].map(Checked::for_test)[..],
            )])
            .unwrap();
        let mut review = open(store);
        let frame = script(&mut review, size).press("\ny").text();
        script(&mut review, size).press("xuy").shows("pair 2 of 2").press("<");
        assert_eq!(
            review.state.marks().iter().map(|mark| mark.passed).collect_vec(),
            [Some(true), Some(false), None, Some(true)]
        );
        frame
    });
    insta::assert_snapshot!("checklist", frames.join("\n\n"));
}

#[test]
fn a_quote_is_the_source_behind_words_lines_or_a_drag() {
    let (_folder, mut review) = review();
    let mut script = script(&mut review, (160, 45));
    script.press("\n↓↓v→→→");
    let frame = script.frame();
    let selected = frame.content.iter().filter(|cell| {
        cell.modifier.contains(Modifier::REVERSED) && !cell.modifier.contains(Modifier::BOLD)
            || cell.modifier == Modifier::REVERSED | Modifier::BOLD
                && cell.fg == ratatui::style::Color::Reset
    });
    assert!(selected.map(|cell| cell.symbol()).join("").contains("The rate is"));
    script
        .press("fBy words, one\ngv↓↓fBy lines, two\n")
        .drag((14, 3), (17, 3))
        .press("fBy mouse, three\n");
    assert_eq!(quotes(&review), ["The **rate** is", &LEFT[..LEFT.find("\n\n|").unwrap()], "duty"]);
}

#[test]
fn enter_and_n_go_to_the_only_side_that_matches() {
    for size in SIZES {
        let (_folder, mut review) = review();
        script(&mut review, size).press("\n/3% on\nfThe rate is wrong\n");
        assert_eq!(review.state.flaws()[0].against, Against::Right);
        assert!(quotes(&review)[0].contains("3% on"));
        script(&mut review, size).press("\t");
        assert_eq!(review.reader.focus(), Within::Left);
        script(&mut review, size).press("n");
        assert_eq!(review.reader.focus(), Within::Right);
        script(&mut review, size).press("/rate\nn/nowhere\nn");
        assert_eq!(review.reader.focus(), Within::Right);
    }
}

#[test]
fn a_repeat_names_its_cause() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[1])
        .press("\nfThe title is vague\nfThe title is short\n")
        .shows("same place as 1: counts once; select words with v")
        .press("↓↓fThe title is vague\n")
        .shows("same note as 1: counts once");
}

#[test]
fn something_missing_counts_against_the_side_that_lacks_it() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[0])
        .press("\nmRight has no title\n\ttmNo date on the right\n\tbBoth are terse\n");
    let flaws = review.state.flaws().iter().map(|flaw| (flaw.against, flaw.quote.within()));
    assert_eq!(
        flaws.collect_vec(),
        [
            (Against::Right, Within::Left),
            (Against::Right, Within::Task),
            (Against::Both, Within::Right)
        ]
    );
}

#[test]
fn esc_leaves_the_list_of_flaws_for_where_the_reviewer_was() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[1]).press("\ntmNo date is given\n⎋↓↓fThe rate is wrong\n\tG");
    let before = review.reader.position();
    assert!(!script(&mut review, SIZES[1]).press("ex⎋").text().contains("Esc close"));
    assert_eq!(review.reader.position(), before);
    script(&mut review, SIZES[1]).press("e\n");
    assert_eq!(review.reader.focus(), Within::Task);
}

#[test]
fn a_deleted_flaw_and_an_abandoned_note_come_back() {
    let (_folder, mut review) = review();
    let mut script = script(&mut review, SIZES[0]);
    script.press(TWO_FLAWS).press("ex").shows("1 more needed").press("u").shows("2 cited");
    script.press("gfNearly lost⎋u").shows("Nearly lost").press("\n").shows("3 cited");
}

#[test]
fn a_window_left_open_does_not_undo_the_work_of_a_newer_one() {
    let (folder, mut older) = review();
    let reopen = || open(reopened(&folder));
    script(&mut older, SIZES[0]).press("\nfFrom the older window\n");
    script(&mut reopen(), SIZES[0]).press("↓↓fFrom the newer window\n");
    script(&mut older, SIZES[0]).press("\t");
    older.close().unwrap();
    script(&mut reopen(), SIZES[0]).shows("From the older window").shows("From the newer window");
}

#[test]
fn edits_count_only_when_the_verdict_is_confirmed_again() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[0])
        .press(TWO_FLAWS)
        .press("1\n0<ee by far\n")
        .shows("confirm the verdict again");
    assert_eq!(review.state.verdict().unwrap().flaws()[1].note.as_str(), "The rate is wrong");
    script(&mut review, SIZES[0]).press("2\n<");
    assert_eq!(
        review.state.verdict().unwrap().flaws()[1].note.as_str(),
        "The rate is wrong by far"
    );
}

#[test]
fn a_verdict_mentions_unopened_files_and_a_winner_with_all_the_flaws() {
    let (_folder, mut review) = review();
    let mut script = script(&mut review, SIZES[1]);
    script
        .press("\nfOne on the left\n↓↓fTwo on the left\n1")
        .shows("Every flaw is against left")
        .shows("left src/bands.json, right src_bands.json");
    assert!(!script.press("⎋.2").text().contains("Never opened"));
}

#[test]
fn the_place_outlasts_a_resize_a_change_of_view_and_a_sitting() {
    let long =
        (1..=400).map(|line| format!("Line {line} {}\n", "word ".repeat(line % 30))).join("");
    let (folder, store) = store(
        &[Document::new("a.md", &long)],
        &[Document::new("a.md", long.replace('7', "seven"))],
    );
    let mut review = open(store);
    let mut first = script(&mut review, SIZES[1]);
    first
        .press("\n/Line 250\n⎋")
        .resize(SIZES[0])
        .shows(">250")
        .press("r")
        .shows(">250")
        .press("d")
        .shows(">250");
    first.resize((30, 8)).shows("too small").resize(SIZES[1]).shows(">250");
    review.close().unwrap();
    script(&mut open(reopened(&folder)), SIZES[0]).shows(">250");
}

#[test]
fn the_sides_scroll_together_only_when_asked() {
    let long = [Document::new("a.txt", (1..=400).map(|line| format!("Line {line}\n")).join(""))];
    let (_folder, store) = store(&long, &long);
    let mut review = open(store);
    let mut script = script(&mut review, SIZES[1]);
    assert_eq!(script.press("\n⇟").text().matches("Line 60 ").count(), 1);
    assert_eq!(script.press("g=⇟").text().matches("Line 60 ").count(), 2);
}

#[test]
fn a_paste_is_text_in_a_note_and_nothing_elsewhere() {
    let (_folder, mut review) = review();
    let mut script = script(&mut review, SIZES[0]);
    script.press("\n").app.handle(Event::Paste("s\t\r".to_owned()));
    script.press("f").app.handle(Event::Paste("one\r\ntwo \u{1b}[2J".to_owned()));
    script.press("\n");
    assert_eq!(review.state.flaws()[0].note.as_str(), "one\ntwo \\u{1b}[2J");
}

#[test]
fn lines_pasted_without_bracketing_stay_in_the_note() {
    let (_folder, mut review) = review();
    let paste = "The first line\nsecond, which would skip\nthird";
    script(&mut review, SIZES[0]).press("\nf").burst(paste).press("\n").shows("pair 1 of 2");
    assert_eq!(review.state.flaws()[0].note.as_str(), paste);
    assert!(review.state.decision().is_none());
}

#[test]
fn a_pair_can_be_reviewed_on_a_cyrillic_layout_with_full_width_digits() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[0]).press("\nаНеверная ставка\n\tаНеверный срок\n１\n");
    let verdict = review.state.verdict().unwrap();
    assert_eq!(verdict.choice(), Choice::Left);
    assert_eq!(verdict.flaws()[0].note.as_str(), "Неверная ставка");
}

#[test]
fn the_mark_for_a_pair_that_gives_itself_away_goes_with_a_verdict_or_a_skip() {
    let (_folder, mut review) = review();
    let mut script = script(&mut review, SIZES[0]);
    script.press(TWO_FLAWS).press("1a").shows("gives away").press("\n0");
    assert!(!script.text().contains("gives away"));
    assert!(!script.press("aa").text().contains("gives away"));
    script.press("as\t\n⎋");
    for _ in 0..2 {
        script.press(">").shows("gives away");
        assert!(script.app.screen.state.decision().unwrap().leak());
    }
}

#[test]
fn a_pair_is_saved_as_files_that_stay_in_their_folder() {
    let (folder, store) =
        store(&[Document::new("../../up.md", "left")], &[Document::new("src/a.ts", "right")]);
    let saved = plain_files::save(open(store).state.pair(), folder.path()).unwrap();
    assert_eq!(
        ["left/_/_/up.md", "right/src/a.ts"]
            .map(|name| std::fs::read_to_string(saved.join(name)).unwrap()),
        ["left", "right"]
    );
}

#[test]
fn the_docs_have_the_key_table() {
    crate::terminal::testing::check_key_table("docs/reviewing.md", &Review::help());
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_text_size_and_keys_give_a_clean_frame_and_true_quotes(
        left in awkward_text(),
        extra in awkward_text(),
        keys in "[↑↓←→⇞⇟⎋\t\tvvrdzt=gGnN,.\\[\\]]{0,30}",
        sizes in [(0u16..200, 0u16..60), (60u16..200, 16u16..60)],
        drag in prop::option::of([(0u16..200, 0u16..20), (0u16..200, 0u16..20)]),
    ) {
        let files = |text: &str| [Document::new("a.md", text), Document::new(format!("{extra}.rs"), text)];
        let (_folder, store) = store(&files(&left), &files(&format!("{left}{extra}")));
        let mut review = open(store);
        let mut script = script(&mut review, sizes[1]);
        script.press("\n/a\n");
        for (turn, key) in keys.chars().enumerate() {
            let frame = script.press(&key.to_string()).resize(sizes[usize::from(turn % 7 != 6)]).frame();
            prop_assert!(frame.content.iter().all(|cell| visible(cell.symbol()) == cell.symbol() && cell.symbol() != "\n"));
            script.resize(sizes[1]);
        }
        drag.into_iter().for_each(|[from, to]| _ = script.drag(from, to));
        let pane = script.app.screen.reader.pane();
        let selected = pane.styled().text[pane.citable()].to_owned();
        script.press("f");
        match &review.state.draft.typing {
            Some(typing) => prop_assert_eq!(typing.quote.text(), selected),
            None => prop_assert!(!selected.contains(char::is_alphanumeric)),
        }
    }

}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_keys_or_resizes_panic(
        events in random_events("[ -VX-vx-~]|[tozd]|[fmb]A note [a-z]{3}\n|[120]\n"),
    ) {
        let (_folder, mut review) = review();
        script(&mut review, SIZES[0]).endure(&events);
    }

    #[test]
    fn no_keys_or_resizes_panic_in_the_checklist(events in random_events("[ -VX-vx-~]|[yxu+<>-]")) {
        let (_folder, store) = store(&side("5% on", "a.json"), &side("3% on", "a.json"));
        let statements = ["Gives the rate", "Gives the date"].map(Checked::for_test);
        store.open_checklist([(Bundle(1), &statements[..])]).unwrap();
        script(&mut open(store), SIZES[0]).endure(&events);
    }

    #[test]
    fn whatever_is_pressed_the_work_on_the_screen_is_what_reopens(
        keys in prop::collection::vec("[ -VX-vx-~↑↓←→⇞⇟⎋⌫
	]|[fmb]A note [a-z]{3}
|[120]
|[⎋
↓ex]", 0..80),
        size in (60u16..170, 16u16..50),
    ) {
        let (folder, mut review) = review();
        let mut script = script(&mut review, size);
        keys.iter().for_each(|key| _ = script.press(key).frame());
        review.close().unwrap();
        let mut state = open(reopened(&folder)).state;
        state.turn_to(review.state.position()).unwrap();
        prop_assert_eq!((state.flaws(), &state.draft.typing), (review.state.flaws(), &review.state.draft.typing));
    }
}
