use proptest::prelude::*;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;
use crate::base::testing::{awkward_text, seeded};
use crate::organiser::blinding::Ruling;
use crate::terminal::testing::{SIZES, Script, check_key_table, random_events};

const MANDATE: &str = "After that, as the skill mandates, I look first and clear no bed.";

fn suspect(text: &str, term: &str) -> Suspect {
    let terms = text.match_indices(term).map(|(start, _)| start..start + term.len()).collect();
    Suspect { unit: Unit::Sentence, start: 0, text: text.to_owned(), terms }
}

fn screen(suspects: &[(&str, &str)]) -> Vet {
    let suspects = suspects.iter().map(|(text, term)| suspect(text, term)).collect();
    Vet::new(suspects, &mut ChaCha8Rng::seed_from_u64(1))
}

fn script(vet: &mut Vet) -> Script<'_, Vet> {
    Script::new(vet, SIZES[0], |_| {})
}

fn only_ruling(vet: Vet) -> Ruling {
    let rulings = vet.rulings();
    assert_eq!(rulings.len(), 1);
    rulings.into_values().next().unwrap()
}

#[test]
fn a_suspect_is_shown_alone_and_equal_ones_once() {
    let mut vet = screen(&[(MANDATE, "skill"), (MANDATE, "skill")]);
    let mut script = script(&mut vet);
    insta::assert_snapshot!([script.text(), script.press("s←←\t→→").text()].join("\n"));
}

#[test]
fn one_key_cuts_keeps_or_leaves_out_and_undo_takes_it_back() {
    for (key, choice) in [("x", Choice::Cut), ("\n", Choice::Keep), ("L", Choice::LeaveOutPair)] {
        let mut vet = screen(&[(MANDATE, "skill")]);
        script(&mut vet)
            .press("xu")
            .shows("0 of 1 settled")
            .press(key)
            .shows("Every suspect is settled");
        assert_eq!(only_ruling(vet).choice, Some(choice));
    }
}

#[test]
fn keeping_all_keeps_only_those_with_the_same_term() {
    let mut vet =
        screen(&[("Soft skills.", "skills"), ("Hard Skills.", "Skills"), (MANDATE, "skill")]);
    let mut script = script(&mut vet);
    while script.text().contains("mandates") {
        script.press("→");
    }
    script.press("a").shows("2 of 3 settled").press("u").shows("0 of 3 settled").press("a");
    let kept = vet.rulings();
    assert!(kept.len() == 2 && kept.keys().all(|(_, text)| text != MANDATE));
}

#[test]
fn a_selection_is_cut_by_keys_or_by_mouse_and_settles_only_if_it_takes_the_term() {
    let mut vet = screen(&[(MANDATE, "skill")]);
    script(&mut vet)
        .drag((3, 3), (12, 3))
        .press("x")
        .shows("0 of 1")
        .press("s←←\t→→x")
        .shows("1 of 1");
    let parts = only_ruling(vet).parts.into_iter().map(|part| &MANDATE[part]).collect::<Vec<_>>();
    assert_eq!(parts, ["After that,", "as the skill mandates,"]);
}

#[test]
fn a_term_far_into_a_long_line_is_in_view() {
    let long = format!("{}the skill {}", "word ".repeat(50_000), "more ".repeat(50_000));
    script(&mut screen(&[(&long, "skill")])).shows("the skill").shows("beyond the frame");
}

#[test]
fn key_table_is_in_the_docs() {
    check_key_table("docs/blinding.md", &Vet::help());
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_keys_sizes_or_text_break_the_screen(text in awkward_text(), events in random_events("[xkassLu?]")) {
        let text = format!("{text} skill {text}");
        let mut vet = screen(&[(&text, "skill"), (MANDATE, "skill")]);
        script(&mut vet).endure(&events);
        for ((_, text), ruling) in vet.rulings() {
            prop_assert!(ruling.parts.into_iter().all(|part| text.get(part).is_some()));
        }
    }
}
