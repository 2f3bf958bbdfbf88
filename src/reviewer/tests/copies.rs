//! The ways in which copies of one reviewer's work meet, one at a time.

use super::*;

fn judge(files: &Files, name: &str, flaws: &[usize], choice: Choice) {
    let mut window = files.window(name);
    cite(&mut window, flaws);
    assert_eq!(window.confirm(choice).unwrap(), Decided::Counts);
}

/// Two packets of a session whose first pair has a verdict with flaws 1, 2 and 3.
fn two_packets_of_a_verdict() -> Files {
    let files = Files::new();
    judge(&files, SESSION, &[1, 2, 3], Choice::Tie);
    files.pack("a");
    files.pack("b");
    files
}

#[test]
fn reading_a_packet_does_not_erase_a_flaw_cited_in_the_session() {
    let files = Files::new();
    files.pack("packet");
    let mut reading = files.window("packet");
    for _ in 0..5 {
        reading.draft.seconds += 2.0;
        reading.save().unwrap();
    }
    cite(&mut files.window(SESSION), &[1]);
    files.collect("packet");
    assert_eq!(numbers(files.window(SESSION).flaws()), [1]);
}

#[test]
fn a_flaw_deleted_from_one_copy_of_a_draft_stays_deleted() {
    let files = Files::new();
    cite(&mut files.window(SESSION), &[1, 2]);
    files.pack("packet");
    files.copy("packet", "older");
    let mut window = files.window("packet");
    window.flaws_mut().remove(0);
    cite(&mut window, &[3]);
    cite(&mut files.window(SESSION), &[4]);
    files.collect("packet");
    files.collect("older");
    assert_eq!(numbers(files.window(SESSION).flaws()), [2, 3, 4]);
}

#[test]
fn equal_verdicts_merge_with_each_copy_s_additions_and_deletions() {
    let files = two_packets_of_a_verdict();
    let (mut a, mut b) = (files.window("a"), files.window("b"));
    a.flaws_mut().remove(0);
    a.remarks_mut().leak = true;
    b.flaws_mut()[1].serious = true;
    b.remarks_mut().comment = "Both are weak".to_owned();
    cite(&mut b, &[4]);
    for (mut window, name) in [(a, "a"), (b, "b")] {
        window.stand().unwrap();
        assert_eq!(files.collect(name).stored, 1);
    }
    let window = files.window(SESSION);
    let verdict = window.verdict().unwrap();
    assert_eq!(numbers(verdict.flaws()), [2, 3, 4]);
    assert_eq!(verdict.flaws().iter().filter(|flaw| flaw.serious).count(), 1);
    assert!(verdict.remarks().leak && verdict.remarks().comment == "Both are weak");
    assert!(!window.has_unconfirmed_work());
}

#[test]
fn a_conflict_goes_back_with_every_flaw_and_stays_settled() {
    let files = two_packets_of_a_verdict();
    judge(&files, "a", &[4], Choice::Left);
    judge(&files, "b", &[5], Choice::Right);
    assert_eq!([files.collect("a").reopened, files.collect("b").reopened], [0, 1]);
    files.pack("again");
    let mut window = files.window("again");
    assert_eq!((window.state(), window.conflict().len()), (State::Remaining, 2));
    assert_eq!(numbers(window.flaws()), [1, 2, 3, 4, 5]);
    window.confirm(Choice::Right).unwrap();
    for name in ["again", "a", "b"] {
        files.collect(name);
    }
    assert_eq!(files.window(SESSION).verdict().unwrap().choice(), Choice::Right);
}

#[test]
fn deletions_that_together_leave_too_few_flaws_go_back_to_the_reviewer() {
    let files = two_packets_of_a_verdict();
    for (index, name) in ["a", "b"].into_iter().enumerate() {
        let mut window = files.window(name);
        window.flaws_mut().remove(index);
        window.stand().unwrap();
        files.collect(name);
    }
    let window = files.window(SESSION);
    assert_eq!((window.state(), numbers(window.flaws())), (State::Remaining, vec![3]));
}

#[test]
fn two_windows_keep_a_half_typed_note_each() {
    let files = Files::new();
    let (mut one, mut other) = (files.window(SESSION), files.window(SESSION));
    start_note(&mut one, 1);
    start_note(&mut other, 2);
    one.save().unwrap();
    assert_eq!(one.draft.typing.unwrap().note, "Wrong at 1");

    let mut later = files.window(SESSION);
    assert_eq!(later.draft.typing.take().unwrap().note, "Wrong at 2");
    assert!(later.resume_waiting_note());
    assert_eq!(later.draft.typing.take().unwrap().note, "Wrong at 1");
    later.save().unwrap();
    assert!(!files.window(SESSION).has_unconfirmed_work());
}

#[test]
fn a_forgotten_window_catches_up_before_it_skips() {
    let files = Files::new();
    let mut forgotten = files.window(SESSION);
    judge(&files, SESSION, &[1, 2], Choice::Left);
    forgotten.draft.skip_reason = "Not my".to_owned();
    forgotten.save().unwrap();
    assert_eq!(skip(&mut forgotten), Decided::CaughtUp);
    assert_eq!(files.window(SESSION).state(), State::Done);
    assert_eq!(skip(&mut forgotten), Decided::Counts);
    assert_eq!(numbers(forgotten.flaws()), [1, 2]);
}

#[test]
fn an_edit_to_a_finished_pair_is_named_until_it_is_confirmed_or_dropped() {
    let files = Files::new();
    judge(&files, SESSION, &[1, 2], Choice::Left);
    let mut window = files.window(SESSION);
    cite(&mut window, &[3]);
    window.turn_to(1).unwrap();
    assert_eq!(window.unconfirmed_positions().unwrap(), [0]);
    assert_eq!(window.store().uncounted().unwrap()[0].flaws[0].note, "Wrong at 3");

    window.turn_to(0).unwrap();
    window.drop_unconfirmed().unwrap();
    assert_eq!(numbers(window.flaws()), [1, 2]);
    cite(&mut window, &[4]);
    window.stand().unwrap();
    assert_eq!(numbers(window.verdict().unwrap().flaws()), [1, 2, 4]);
    assert_eq!(window.store().uncounted().unwrap(), []);
}

#[test]
fn an_edited_flaw_keeps_its_place_in_the_list() {
    let files = two_packets_of_a_verdict();
    let mut window = files.window(SESSION);
    window.flaws_mut()[0].serious = true;
    window.save().unwrap();
    assert!(window.flaws()[0].serious && files.window(SESSION).flaws()[0].serious);
}

#[test]
fn a_skip_carries_the_mark_for_a_leak() {
    let files = Files::new();
    let mut window = files.window(SESSION);
    window.remarks_mut().leak = true;
    skip(&mut window);
    assert!(files.window(SESSION).decision().unwrap().leak() && !window.has_unconfirmed_work());
}
