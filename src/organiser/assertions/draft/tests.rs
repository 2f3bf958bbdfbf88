use super::*;

/// Drafts from flaws of (the output that holds the quote, the quote, the note).
fn drafted(fault: Fault, flaws: &[(&str, &str, &str)], rest: &[&str]) -> (String, String) {
    let run = |text: &str| vec![Document::new("answer.md", text)];
    let quoted = flaws.iter().map(|flaw| run(flaw.0)).collect_vec();
    let rest = rest.iter().map(|text| run(text)).collect_vec();
    let (at_fault, peers) = match fault {
        Fault::Present => (&quoted, &rest),
        Fault::Missing => (&rest, &quoted),
    };
    let cited = flaws.iter().map(|&(file, quote, note)| {
        let start = file.find(quote).unwrap();
        let excerpt = Excerpt { path: "answer.md", file, range: start..start + quote.len() };
        Cited { excerpt, in_task: false, note }
    });
    let draft = Evidence {
        fault,
        cited: cited.collect(),
        at_fault: at_fault.iter().map(Vec::as_slice).collect(),
        peers: peers.iter().map(Vec::as_slice).collect(),
        others: peers.iter().map(Vec::as_slice).collect(),
    }
    .draft();
    let pattern = draft.pattern.map(|pattern| pattern.to_string());
    (draft.wording, pattern.unwrap_or_default())
}

fn fenced(code: &str) -> String {
    format!("Run this:\n\n```\n{code}\n```\n")
}

#[test]
fn a_line_of_code_becomes_a_pattern_and_a_statement() {
    let bad = fenced("let total = 0;\neval(input);");
    let flaws = [(&*bad, "let total = 0;\neval(input);", "Runs the user's text")];
    let (wording, pattern) = drafted(Fault::Present, &flaws, &[&fenced("let total = 0;")]);
    assert_eq!(wording, "Does not use `eval(input);`");
    assert_eq!(pattern, "not-contains `eval(input);`");
}

#[test]
fn differing_quotes_give_what_they_share_and_the_others_lack() {
    let (first, second) = ("from os import *", "from json import *");
    let (one, two) = (fenced(first), fenced(second));
    let flaws = [(&*one, first, "Wildcard"), (&*two, second, "Wildcard")];
    let (_, pattern) = drafted(Fault::Present, &flaws, &[&fenced("from os import path")]);
    assert_eq!(pattern, "not-contains `import *`");
}

#[test]
fn a_vague_selection_takes_the_rest_of_its_line() {
    let bad = fenced("sleep(30);");
    let (_, pattern) = drafted(Fault::Present, &[(&bad, "30", "Far too long")], &["30 s"]);
    assert_eq!(pattern, "not-contains `sleep(30);`");
}

#[test]
fn a_command_loses_the_arguments_that_vary_unless_the_note_names_one() {
    let bad = fenced("tool pools bump blue \\\n  --now");
    let rest = ["bump red", "bump green", "list", "list", "list"];
    let rest = rest.map(|end| fenced(&format!("tool pools {end}")));
    let rest = rest.iter().map(String::as_str).collect_vec();
    let pattern =
        |note| drafted(Fault::Present, &[(&bad, "tool pools bump blue \\", note)], &rest).1;
    assert_eq!(pattern("No such command"), "not-contains `tool pools bump`");
    assert_eq!(pattern("blue is in production"), "not-contains `tool pools bump blue`");
}

#[test]
fn prose_gets_wording_alone_even_with_a_figure_in_passing() {
    let claim = "- **You may** ignore the notice for 28 days without any risk to the sale";
    let (wording, pattern) = drafted(Fault::Present, &[(claim, claim, "Unsafe advice")], &["No."]);
    assert_eq!(
        wording,
        "Does not claim: You may ignore the notice for 28 days without any risk to the sale"
    );
    assert_eq!(pattern, "");
}

#[test]
fn a_wrong_figure_is_a_pattern_that_other_figures_do_not_trip() {
    let flaws = [("The surcharge is 3%.", "The surcharge is 3%.", "Out of date")];
    let (wording, pattern) = drafted(Fault::Present, &flaws, &["It is 5%."]);
    assert_eq!(wording, "Does not give the figure 3%");
    assert_eq!(pattern, "not-contains `3%`");
    let (_, pattern) = drafted(Fault::Present, &flaws, &["It is 5%, or 1.3% in all."]);
    assert_eq!(pattern, "not-regex `(?<![0-9])(?<![0-9][.,])3%`");
    assert_eq!(drafted(Fault::Present, &flaws, &["It was 3%."]).1, "");
}

#[test]
fn a_figure_in_a_note_corrects_only_one_of_its_own_kind() {
    let claim = "After owning the flat for two years you may extend the lease by 90 years.";
    let pattern = |note| drafted(Fault::Present, &[(claim, claim, note)], &["No."]).1;
    assert_eq!(pattern("That rule ended on 31 January 2025"), "");
    assert_eq!(pattern("It will be 990 years"), "not-contains `90`");
}

#[test]
fn something_missing_is_asked_for() {
    let good = "Relief ends above £500,000, so budget for the standard rates as well.";
    let flaws = [(good, good, "Never mentions the £500,000 cap")];
    let (wording, pattern) = drafted(Fault::Missing, &flaws, &["You get relief."]);
    assert_eq!(wording, "Gives the figure £500,000");
    assert_eq!(pattern, "contains `£500,000`");
}

#[test]
fn a_note_about_an_omission_becomes_the_statement() {
    let wording = |note| drafted(Fault::Present, &[("Sign it.", "Sign it.", note)], &[""]).0;
    let expected = "Mentions: the lender's consent";
    assert_eq!(wording("Doesn't mention the lender's consent."), expected);
    assert_eq!(wording("Omits the lender's consent; risky"), expected);
    assert_eq!(wording("Rude and curt"), "Does not claim: Sign it.");
}
