//! A split, reopened for ana, with ben's verdict beside hers.

use super::*;
use crate::reviewer::{Side, State};

/// On both pairs ana chooses the 5% answer, which is on her left, and ben the other.
fn discussion() -> (TempDir, Review) {
    let (folder, store) = store(&side("5% on", "a.json"), &side("3% on", "a.json"));
    let ben = Reviewer { name: "ben".parse().unwrap(), role: Role::Reviewer };
    store.assign(&ben, &assignments([3, 5])).unwrap();
    let state = ReviewState::open(reopened(&folder), ben.name).unwrap();
    let his = "\t↓↓fIt has been 3% since March\n!G↑fThe code has the old rate too\n1cThe left one is current\n\n0";
    script(&mut Review::new(state, String::new(), String::new()), SIZES[1])
        .press("\n")
        .press(&his.repeat(2));
    let hers = "↓↓fThe deadline is 14 days\n\t↓↓fThe rate is wrong\n1\n0";
    script(&mut open(reopened(&folder)), SIZES[1]).press("\n").press(&hers.repeat(2));
    store.open_discussion().unwrap();
    (folder, open(store))
}

#[test]
fn every_view_at_both_sizes() {
    for (name, keys) in
        [("opening", ""), ("reading", "\n"), ("flaws", "\ne"), ("others", "\nc"), ("change", "\n2")]
    {
        let frames = SIZES.map(|size| script(&mut discussion().1, size).press(keys).text());
        insta::assert_snapshot!(name, frames.join("\n\n"));
    }
}

#[test]
fn the_other_s_flaws_are_on_the_reader_s_own_sides_and_cannot_be_changed() {
    let (_folder, mut review) = discussion();
    script(&mut review, SIZES[0])
        .press("\n")
        .shows("You chose left. The other reviewer chose right.")
        .shows("3A1 The rate")
        .press("ex!e")
        .shows("Their flaw A: It has been")
        .shows("The rate is 5%");
    assert_eq!(review.reader.side(), Side::Left);
    assert_eq!(review.others_flaws().map(|flaw| flaw.against).collect_vec(), [Against::Left; 2]);
    assert!(review.state.flaws().len() == 2 && !review.state.has_unconfirmed_work());
}

#[test]
fn standing_and_changing_are_answers_and_leave_the_first_verdicts_alone() {
    let (_folder, mut review) = discussion();
    script(&mut review, SIZES[0])
        .press("\ns")
        .shows("you stand")
        .press("\n")
        .shows("split 2 of 2")
        .press("fA title alone says nothing\ne2")
        .shows("a change")
        .press("\n")
        .shows("You answered 2 splits");
    let state = &review.state;
    assert!(state.queue().iter().all(|(_, state)| *state == State::Done));
    let verdicts_in = |pass| {
        let verdict = |(pair, _): &(_, _)| {
            let current = state.store().current(state.reviewer(), pair, pass).unwrap().unwrap();
            let verdict = current.decision.verdict().unwrap();
            (verdict.choice(), verdict.flaws().len())
        };
        state.queue().iter().map(verdict).collect_vec()
    };
    assert_eq!(verdicts_in(Pass::Verdicts), [(Choice::Left, 2); 2]);
    assert_eq!(verdicts_in(Pass::Discussion), [(Choice::Left, 2), (Choice::Right, 3)]);
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn no_keys_or_resizes_panic(events in random_events("[ -VX-vx-~]|[esctx]|[fmb]A note [a-z]{3}\n|[120s]\n")) {
        script(&mut discussion().1, SIZES[0]).endure(&events);
    }
}
