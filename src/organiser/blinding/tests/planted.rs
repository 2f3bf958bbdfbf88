//! Seeded property tests that plant the study's names, in any spelling, in random prose and code.

use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::base::check::Names;
use crate::base::testing::{awkward_text, seeded};

const PLANTED: [&str; 6] =
    ["with_skill", "without_skill", "lease-advisor", "SKILL.md", "Acme", "Project Über"];

/// One of the study's names, in one of the ways in which it can be written.
fn planted_name() -> impl Strategy<Value = String> {
    let joints = prop::sample::select(
        &["_", "-", "\\_", " ", "  ", "\u{a0}", "%5F", "&#95;", "\\u005f", "_\u{200b}", "＿"][..],
    );
    let wrappers = [
        ("", ""),
        ("**", "**"),
        ("`", "`"),
        ("(", ")"),
        ("（", "）"),
        ("\u{1b}[1m", "\u{1b}[0m"),
        ("x\\n", "\\n"),
        ("a%2F", "%2Fb"),
        ("ws/", "/a.md"),
        ("<b>", "</b>"),
    ];
    let parts =
        (prop::sample::select(&PLANTED[..]), joints, 0..5, prop::sample::select(wrappers.to_vec()));
    parts.prop_map(|(name, joint, form, (open, close))| {
        let name = match form {
            0 => name.to_uppercase(),
            1 => name.to_lowercase(),
            2 => name.nfd().collect(),
            3 => name.replace('s', "ｓ").replace('e', "ｅ"),
            _ => name.to_owned(),
        };
        format!("{open}{}{close}", name.replace(['_', '-', ' '], joint))
    })
}

/// Sentences or lines of code, each with a number of its own, and some with a name between two words.
fn planted_lines() -> impl Strategy<Value = Vec<(String, Option<String>)>> {
    let word =
        prop::sample::select(&["rate", "the", "per", "über", "税率", "and", "read", "with"][..]);
    let line = (prop::collection::vec(word, 1..6), prop::option::of((planted_name(), 0..7usize)));
    prop::collection::vec(line, 1..8).prop_map(|lines| {
        let lines = lines.into_iter().enumerate().map(|(number, (words, planted))| {
            let mut words = words.into_iter().map(str::to_owned).collect_vec();
            if let Some((name, position)) = &planted {
                words.insert((*position).min(words.len()), name.clone());
            }
            (
                format!("Item{number} {} end{number}.", words.join(" ")),
                planted.map(|(name, _)| name),
            )
        });
        lines.collect()
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn every_planted_name_is_gone_or_a_suspect_and_nothing_else_changes(
        lines in planted_lines(),
        (path, open, gap, close) in prop::sample::select(&[
            ("a.md", "", " ", ""), ("a.md", "", "\n\n", "\n"), ("a.md", "- ", "\r\n- ", ""), ("a.md", "# ", "\n## ", ""),
            ("a.md", "~~~\n", "\n", "\n~~~"), ("a.py", "", "\n", ""), ("a.py", "# ", "\n# ", ""),
        ][..]),
        arm in prop::sample::select(&Arm::BOTH[..]),
    ) {
        static STUDY: std::sync::LazyLock<Study> = std::sync::LazyLock::new(Study::of_a_skill);
        let original = format!("{open}{}{close}", lines.iter().map(|(line, _)| line).join(gap));
        let file = STUDY.output(arm, TASK, &[Document::new(path, original)]).remove(0);
        let mut rest = text(&file);
        for (number, (line, name)) in lines.iter().enumerate() {
            let (start, end) = (rest.find(&format!("Item{number}")).unwrap(), rest.find(&format!("end{number}.")).unwrap() + 5);
            let (shown, at) = (&rest[start..end], text(&file).len() - rest.len() + start);
            rest = &rest[end..];
            let Some(name) = name else {
                prop_assert_eq!(shown, line);
                continue;
            };
            // The words round the name are untouched, whatever became of the name itself.
            let (before, after) = line.split_once(name).unwrap();
            let middle = shown.strip_prefix(before.trim_end()).and_then(|it| it.strip_suffix(after.trim_start()));
            prop_assert!(middle.is_some(), "{line:?} became {shown:?}");
            let middle = middle.unwrap().trim();
            if middle == name {
                let is_suspect = file.suspects.iter().any(|it| it.range().start < at + shown.len() && at + before.len() < it.range().end);
                prop_assert!(is_suspect, "{line:?} is not a suspect");
                prop_assert!(Names::new(&PLANTED[4..]).unwrap().find(name).is_empty(), "{name:?} is not hidden");
            } else {
                let is_cut_whole = middle.is_empty() && name.starts_with(['(', '（']);
                let is_path_shortened = middle == "a.md";
                let is_renamed = ["variant", "option", "juniper", "larch"].iter().any(|word| middle.to_lowercase().contains(word));
                prop_assert!(is_cut_whole || is_path_shortened || is_renamed, "{line:?} became {shown:?}");
                prop_assert!(Names::new(PLANTED).unwrap().find(middle).is_empty(), "{shown:?}");
            }
        }
    }

    #[test]
    fn any_text_survives_blinding_and_vetting(
        pieces in prop::collection::vec(prop_oneof![
            2 => planted_name(),
            1 => awkward_text().prop_map(|text| text.chars().take(12).collect()),
            6 => prop::sample::select(&[
                "According to the skill, ", "I read the skill. ", "skill", "(", ")", "**", "*", "`", "```\n", "\n", "\n\n", "\r\n", " ",
                ". ", ", ", ": ", " — ", "|", "# ", "- ", "/", "\\", "\"", "<think>", "</think>", "<tool_use>", "</tool_use>",
                "<|end|>", "/Users/k/", "eval-1/", "outputs/", "Tokens: 5", "// ", "baseline", "。", "é", "---\n",
            ][..]).prop_map(str::to_owned),
        ], 0..16),
        path in prop::sample::select(&["a.md", "a.md", "a.py"][..]),
        named in 0..16usize,
    ) {
        static STUDY: std::sync::LazyLock<Study> = std::sync::LazyLock::new(Study::of_a_skill);
        let named_file = pieces.first().map_or("b".to_owned(), |piece| format!("b {piece}.txt"));
        let originals = [Document::new(path, pieces.concat()), Document::new(named_file, "text")];
        let files = STUDY.output(Arm::Treatment, TASK, &originals);
        let (files, _) = STUDY.0.vetter().delete(files, pieces.get(named..).unwrap_or_default());
        files.iter().for_each(assert_suspects_stand);
        for file in STUDY.cut_all(files) {
            assert_suspects_stand(&file);
            prop_assert!(originals.contains(&file.original()));
        }
    }
}
