//! What the report says of small and uneven studies.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::checkout;
use crate::support::{Project, for_the_treatment, side_with, study, verdict};

pub const COMMENT: &str = "It would deadlock";

/// A workspace whose treatment takes a lock and never gives it back. The graders favour it.
pub fn write_workspace(project: &Project, runs_by_case: &[(&str, usize)]) {
    for &(case, runs) in runs_by_case {
        let about = json!({"prompt": format!("Write {case}.")});
        project.write(&format!("ws/{case}/eval_metadata.json"), about.to_string());
        for (run, arm) in (1..=runs).cartesian_product(["with_skill", "without_skill"]) {
            let is_treated = arm == "with_skill";
            let body = if is_treated {
                "lock.acquire()\n    print(error)"
            } else {
                "with lock:\n    pass"
            };
            let grades = json!({"expectations": [
                {"text": "Takes a lock", "passed": true},
                {"text": "Logs errors", "passed": is_treated},
            ]});
            let folder = format!("ws/{case}/{arm}/run-{run}");
            let code = format!("def {case}():  # take {run}\n    {body}\n");
            project.write(&format!("{folder}/outputs/main.py"), code);
            project.write(&format!("{folder}/grading.json"), grades.to_string());
        }
    }
}

/// The side of the treatment in a pair of [`write_workspace`], and that of the baseline.
pub fn sides(pair: &Value) -> (&'static str, &'static str) {
    (side_with("acquire", pair), side_with("with lock", pair))
}

/// Cites the slight fault before the serious one, and guesses the arm rightly.
pub fn against_the_treatment(pair: &Value) -> Value {
    let (treatment, baseline) = sides(pair);
    json!({"pair": pair["pair"], "choice": baseline, "guess": treatment, "comment": COMMENT, "flaws": [
        {"side": treatment, "quote": "print(error)", "note": "The caller never hears of errors"},
        {"side": treatment, "quote": "lock.acquire()", "note": "The lock is never released", "serious": true},
    ]})
}

fn three_lost_cases() -> Project {
    let project = Project::new();
    write_workspace(&project, &[("load", 1), ("save", 1), ("sync", 1)]);
    project.ok("new ws --name s --reviewers solo");
    project.review("s", "solo", against_the_treatment);
    project.ok("unblind s");
    project
}

/// Ben always chooses the treatment, and Ana only in the last run of `parse`.
fn four_splits() -> Project {
    let project = Project::new();
    write_workspace(&project, &[("fetch", 3), ("parse", 2)]);
    project.ok("new ws --name s --reviewers ana,ben");
    project.review("s", "ben", |pair| verdict(pair, sides(pair).0));
    project.review("s", "ana", |pair| {
        if pair["left"].to_string().contains("parse():  # take 2") {
            verdict(pair, sides(pair).0)
        } else {
            against_the_treatment(pair)
        }
    });
    project
}

/// What a command prints, without the wrapping and the padding.
pub fn words(project: &Project, line: &str) -> String {
    project.ok(line).split_whitespace().join(" ")
}

#[track_caller]
pub fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
}

#[test]
fn three_lost_cases_get_an_answer_and_their_serious_fault_on_the_first_screen() {
    let project = three_lost_cases();
    let text = project.ok("report s");
    assert!(text.starts_with("You preferred the baseline in all 3 cases."));
    assert!(text.lines().count() <= 60, "{text}");
    let top = text.lines().take(25).join("\n");
    assert_says(&top, "Serious: The lock is never released\n    “lock.acquire()”");
    insta::assert_snapshot!(text + &project.ok("report s --format markdown"));

    let page = project.ok("report s --format html");
    let order = ["<h1>You preferred the baseline", "never released", "never hears", "How far"];
    assert!(order.map(|phrase| page.find(phrase).unwrap()).is_sorted());
}

#[test]
fn all_and_the_json_keep_what_rests_on_too_little() {
    let project = three_lost_cases();
    let (brief, all) = (words(&project, "report s"), words(&project, "report s --all"));
    for phrase in ["Pass-rate lift", "Length:", "Win rate", "Takes a lock"] {
        assert!(all.contains(phrase) && !brief.contains(phrase), "{phrase}");
    }
    let report = project.json("report s --format json");
    assert_eq!(report["preference"]["win_rate"]["value"], 0.0);
    assert_eq!(report["treatment_faults"][0]["quote"], "lock.acquire()");
    for field in ["settled", "without_leaks", "since"] {
        assert_eq!(report.get(field), Some(&Value::Null), "{field}");
    }
}

#[test]
fn a_judge_cannot_fail_on_three_cases() {
    let project = three_lost_cases();
    let graders = &project.json("report s --format json")["judges"][0];
    assert_eq!(json!([graders["matches"], graders["gate"]]), json!([0, "not_enough_data"]));
    assert!(!project.ok("report s --all").contains("FAIL"));
    assert_eq!(project.run("report s --gate graders").code, Some(3));
}

#[test]
fn a_judges_table_counts_the_pairs_of_its_match_rate() {
    let project = Project::with_session(8);
    project.review("s", "ana", for_the_treatment);
    project.write_lines("one.jsonl", &[for_the_treatment(&project.lines("pairs s --as ben")[0])]);
    project.ok("submit s --as ben one.jsonl");
    project.ok("unblind s --force");
    let graders = &project.json("report s --format json")["judges"][0];
    let table: [[u64; 3]; 3] = serde_json::from_value(graders["table"].clone()).unwrap();
    assert_eq!(
        json!([graders["eligible"], table.as_flattened().iter().sum::<u64>()]),
        json!([1, 1])
    );
    assert_eq!(graders["gate"], "not_enough_data");
}

#[test]
fn guesses_that_are_all_right_are_said_to_be() {
    let text = words(&three_lost_cases(), "report s");
    assert_says(&text, "every guess at the arm was right, 3 of 3");
    assert!(!text.contains("no evidence that it broke"));
}

#[test]
fn a_comment_is_in_every_format() {
    let project = three_lost_cases();
    for format in ["text", "markdown", "html", "json"] {
        assert_says(&project.ok(&format!("report s --format {format}")), COMMENT);
    }
}

#[test]
fn the_page_lets_right_to_left_text_run_its_own_way() {
    let mut rows = study(1);
    rows[0]["output"] = "שלום עולם\nA sound answer.".into();
    let project = Project::with_rows(&rows);
    project.review_and_unblind(for_the_treatment);
    let page = project.ok("report s --format html");
    assert_says(&page, r#"dir="auto">שלום עולם</code>"#);
    assert_says(&page, r#"<pre dir="auto">"#);
}

#[test]
fn a_cost_that_only_some_runs_have_gives_a_row_that_adds_up() {
    let mut rows = study(2);
    for (row, tokens) in rows.iter_mut().zip([Some(2000), Some(1000), Some(100), None]) {
        row["tokens"] = tokens.into();
    }
    let project = Project::with_rows(&rows);
    project.review_and_unblind(for_the_treatment);
    let text = words(&project, "report s");
    assert_says(&text, "Tokens 2,000 1,000 2.00x");
    assert_says(&text, "the means are 1,050 and 1,000");
}

#[test]
fn a_rate_that_differs_from_its_counts_names_its_weighting() {
    let project = four_splits();
    project.ok("unblind s");
    let text = words(&project, "report s");
    assert_says(&text, "ana 1-0-4 25%");
    assert_says(&text, "the rates weigh each case equally");
}

#[test]
fn splits_that_a_tie_breaker_settled_tell_one_story() {
    let project = four_splits();
    project.ok("invite s cy --splits");
    project.review("s", "cy", against_the_treatment);
    project.ok("unblind s");
    let text = words(&project, "report s");
    assert!(
        text.starts_with("With the splits settled, reviewers preferred the baseline in 1 of 2")
    );
    assert_says(
        &text,
        "a tie-breaker settled 4. Before that, each on their own, they preferred the treatment",
    );
    assert_says(&text, "The baseline did better in 1 case: fetch.");
    assert_says(&text, "fetch 0-0-6 0%");
    let report = project.json("report s --format json");
    let share = |result: &str| &report[result]["win_rate"]["value"];
    assert_eq!([share("preference"), share("settled")], [0.625, 0.25]);
    assert_eq!(report["settled"]["by_reviewer"], report["preference"]["by_reviewer"]);
}

#[test]
fn an_assertion_that_both_arms_fail_is_listed_apart_as_work_to_do() {
    let mut rows = study(3);
    for row in &mut rows {
        row["grades"].as_array_mut().unwrap().push(json!({"text": "Cites", "passed": false}));
    }
    let project = Project::with_rows(&rows);
    project.review_and_unblind(for_the_treatment);
    let text = words(&project, "report s");
    assert_says(&text, "no help in telling the arms apart: 1 of 3 assertions");
    assert_says(&text, "so they are work to do: - Cites");
}

#[test]
fn six_pairs_name_a_winner_on_these_cases_and_none_on_new_ones() {
    for (runs, winner, p_value) in [(2, Value::Null, 0.0625), (3, "without_skill".into(), 0.03125)]
    {
        let project = Project::new();
        write_workspace(&project, &[("fetch", 3), ("parse", runs)]);
        project.ok("new ws --name s --reviewers ana,ben");
        project.review_and_unblind(against_the_treatment);
        let report = project.json("report s --format json");
        assert_eq!(report["on_these_cases"]["p_value"], p_value);
        assert_eq!(report["on_these_cases"]["winner"], winner);
        assert_eq!(report["preference"]["winner"], Value::Null);
        let text = words(&project, "report s");
        assert_eq!(text.contains("On these cases, without_skill wins"), !winner.is_null());
    }
}

#[test]
fn each_skill_of_a_workspace_gets_its_own_result() {
    let project = Project::new();
    write_workspace(&project, &[("load", 1), ("save", 1), ("sync", 1)]);
    let cases = [("load", "reading"), ("save", "writing"), ("sync", "writing")].map(
        |(case, skill)| json!({"id": case, "prompt": format!("Write {case}."), "skill": skill}),
    );
    project.write("evals.json", json!({"evals": cases}).to_string());
    project.ok("new ws --cases evals.json --name s --reviewers ana,ben");
    project.review_and_unblind(|pair| {
        let (treatment, baseline) = sides(pair);
        verdict(pair, if pair["left"].to_string().contains("load") { treatment } else { baseline })
    });
    let report = project.json("report s --format json");
    let skills = report["by_skill"].as_array().unwrap().iter();
    let skills = skills.map(|it| json!([it["skill"], it["pairs"], it["preference"]["treatment"]]));
    assert_eq!(skills.collect_vec(), [json!(["reading", 1, 2]), json!(["writing", 2, 0])]);
    assert_says(&words(&project, "report s"), "writing: the baseline in both cases.");
}

#[test]
fn agree_gives_a_judges_rate_over_all_items_too() {
    let project = Project::new();
    let rows = ["a,a\n".repeat(4), "b,b\n".repeat(2), "tie,a\n".repeat(4)].concat();
    project.write("labels.csv", format!("human,judge\n{rows}"));
    let text = words(&project, "agree labels.csv --humans human --judges judge");
    assert_says(&text, "It matches 6 of the 6 items");
    assert_says(&text, "Over all items, ties included, it matches 6 of 10: 60%");
}

#[test]
fn agree_suggests_a_case_column_only_where_none_was_named() {
    let project = Project::new();
    project.write("labels.csv", "case,h1,h2\nx,a,a\ny,b,a\n");
    let agree = "agree labels.csv --humans h1,h2";
    assert_says(&words(&project, agree), "unless --case groups them");
    assert!(!project.ok(&format!("{agree} --case case")).contains("--case"));
}

#[test]
fn the_agreement_of_three_raters_is_said_to_be_of_couples() {
    let project = Project::new();
    let rows = ["a,a,a\n".repeat(3), "b,b,b\n".repeat(2), "a,a,b\n".repeat(5)].concat();
    project.write("labels.csv", format!("h1,h2,h3\n{rows}"));
    let text = words(&project, "agree labels.csv --humans h1,h2,h3");
    assert!(text.starts_with("Raters agree in 67% of couples"), "{text}");
    assert_says(&text, "All gave the same label on 5 of 10 items");

    project.copy(checkout("examples/labels.csv"), "two.csv");
    assert!(!project.ok("agree two.csv --humans first,second").contains("of couples"));
}

#[test]
fn a_csv_for_excel_is_the_same_rows_after_a_byte_order_mark() {
    let mut rows = study(1);
    rows[1]["output"] = "세율이 틀렸습니다".into();
    let project = Project::with_rows(&rows);
    project.review_and_unblind(for_the_treatment);
    let plain = project.ok("export s flaws");
    assert!(plain.starts_with("case,") && plain.contains("세율이"));
    assert_eq!(project.ok("export s flaws --excel"), format!("\u{feff}{plain}"));
    project.ok("export s flaws --excel --out flaws.csv");
    assert_eq!(project.read("flaws.csv"), [b"\xef\xbb\xbf", plain.as_bytes()].concat());
    assert_eq!(project.run("export s flaws --excel --format jsonl").code, Some(2));
}

/// Ana comes round to the treatment in every split, and cites one more flaw as she does.
fn discuss(project: &Project) {
    project.ok("discuss s");
    project.review("s", "ben", |pair| json!({"pair": pair["pair"], "stand": true}));
    project.review("s", "ana", |pair| {
        let (mut line, (treatment, baseline)) = (against_the_treatment(pair), sides(pair));
        line["choice"] = treatment.into();
        let flaw = json!({"side": baseline, "quote": "pass", "note": "It does none of the work"});
        line["flaws"].as_array_mut().unwrap().push(flaw);
        line
    });
}

#[test]
fn a_blind_discussion_leads_the_report_and_its_flaws_are_handed_on() {
    let project = four_splits();
    discuss(&project);
    project.ok("unblind s");
    let text = words(&project, "report s");
    assert!(text.starts_with("With the splits settled, reviewers preferred the treatment in both"));
    assert_says(&text, "they settled 4 in a blind discussion. Before that, each on their own");
    assert_says(&project.ok("feedback s"), "It does none of the work");
    assert!(!project.ok("feedback s --format json").contains("was preferred to this one"));
    let page = project.ok("report s --format html");
    assert_says(&page, "ana, after the discussion: with_skill");
    assert_says(&page, "<mark>pass</mark>");
}

#[test]
fn the_answers_of_a_discussion_are_exported_apart_from_the_verdicts() {
    let project = four_splits();
    discuss(&project);
    project.ok("unblind s");
    let winners_for_ana = |rows: &str| -> Vec<Value> {
        let lines = project.ok(&format!("export s {rows} --format jsonl"));
        let rows = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        rows.filter(|row| row["reviewer"] == "ana").map(|row| row["winner"].clone()).collect()
    };
    assert_eq!(winners_for_ana("discussion"), ["with_skill"; 4]);
    assert_eq!(winners_for_ana("verdicts")[..4], ["without_skill"; 4]);
}

#[test]
fn a_discussion_after_unblinding_is_marked_and_does_not_lead() {
    let project = four_splits();
    project.ok("unblind s");
    discuss(&project);
    let text = words(&project, "report s");
    assert!(text.starts_with("Reviewers preferred the treatment in 1 of 2 cases"), "{text}");
    assert_says(&text, "Not blind: they discussed 4 splits after unblinding.");
    assert_says(&project.ok("report s --format html"), "after a discussion that was not blind");
    let report = project.json("report s --format json");
    assert_eq!(
        json!([report["settled"]["baseline"], report["splits"]["not_blind"]]),
        json!([0, 4])
    );
}

#[test]
fn the_result_is_given_again_without_marked_leaks_and_unsettled_suspects() {
    let mut rows = study(4);
    rows[2]["output"] =
        "A sound answer. It is what the skill I was given suggests, so sort first.\n".into();
    let project = Project::with_rows(&rows);
    project.review_and_unblind(|pair| match pair["task"].as_str().unwrap() {
        "Answer question 0." => {
            let mut line = for_the_treatment(pair);
            line["leak"] = true.into();
            line
        }
        "Answer question 1." => for_the_treatment(pair),
        _ => verdict(pair, side_with("shaky", pair)),
    });
    let report = project.json("report s --format json");
    assert_eq!(report["leaks"], json!({"marked": 1, "with_suspects": 1, "pairs": 2}));
    assert_eq!(report["preference"]["cases"], json!({"treatment": 2, "baseline": 2, "tie": 0}));
    assert_eq!(report["without_leaks"]["cases"], json!({"treatment": 0, "baseline": 2, "tie": 0}));
    assert_says(
        &words(&project, "report s"),
        "Without them, the preference is for the baseline in both cases.",
    );
}
