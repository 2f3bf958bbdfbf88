use super::*;

#[test]
fn an_arm_is_named_by_its_prompts_file_and_never_guessed_from_its_text() {
    let request = request(samples(), &["promptfoo-file-prompts/results.json"]);
    assert!(refusal(&request).starts_with("found 2 arms: prompts/v1.txt and prompts/v2.txt."));
    let study = Study::read(&with_baseline(request, "prompts/v1.txt"));
    assert_eq!(study.about.arms.treatment, "prompts/v2.txt");
    assert_eq!(study.prompts(), ["What is DNS?", "What is TLS?"]);
}

#[test]
fn json_lines_and_csv_give_the_same_answers_and_verdicts() {
    for (form, tokens) in [("jsonl", "Some(1050)"), ("csv", "None")] {
        let study = Study::sample(&[&format!("promptfoo-forms/results.{form}")]);
        assert_eq!(study.prompts(), ["What is DNS?"]);
        let expected = [
            format!(r#"treatment "It maps names." Some(1.0) {tokens}"#),
            format!(r#"baseline "No idea." Some(0.0) {tokens}"#),
        ];
        assert_eq!(study.lines(), expected);
    }
}

#[test]
fn an_index_that_pandas_wrote_with_a_point_still_tells_the_arms_apart() {
    let rows = fs::read_to_string(samples().join("promptfoo-forms/results.jsonl")).unwrap();
    let pointed = rows.replace(r#""promptIdx":1"#, r#""promptIdx":1.0"#);
    assert_ne!(pointed, rows);
    let study = Study::at(folder(&[("results.jsonl", &pointed)]), &[""]);
    assert_eq!(study.cases[0].texts(), ["It maps names.", "No idea."]);
}

#[test]
fn a_grade_is_promptfoos_own_verdict() {
    let study = Study::sample(&["promptfoo-vars/results.json"]);
    let verdicts = |case: &str| {
        study.case(case).run(Treatment).facts.grades.iter().map(|it| it.passed).collect_vec()
    };
    assert_eq!(verdicts("Threshold"), [Some(true)]);
    assert_eq!(verdicts("Either"), [Some(true)]);
    assert_eq!(verdicts("Grader down"), [None]);
    assert_eq!(study.case("Grader down").run(Treatment).facts.score, None);
    assert_eq!(study.case("Ordinary").run(Treatment).facts.pass_rate(), Some(1.0));
}

#[test]
fn variables_that_no_prompt_uses_are_not_the_task() {
    let request = request(samples(), &["promptfoo-vars/results.json"]);
    let study = Study::read(&request);
    let case = &study.cases[0];
    assert_eq!((&*case.facts.prompt, &case.context), ("How long do refunds take?", &None));
    assert_eq!(case.expected.as_deref(), Some("Thirty days"));
    assert!(study.warning("unshown_fields").contains("expected_answer and policy"));

    let study = Study::read(&Request { context: vec!["policy".to_owned()], ..request });
    let policy = fs::read_to_string(samples().join("promptfoo-vars/policy.txt")).unwrap();
    assert_eq!(study.cases[0].context, Some(format!("**policy:** {policy}")));
}

#[test]
fn a_file_that_the_prompts_use_is_attached_or_said_to_be_missing() {
    let mut results = sample_json("promptfoo-vars/results.json");
    for prompt in results["results"]["prompts"].as_array_mut().unwrap() {
        prompt["raw"] = json!("{{q}} {{policy}}");
    }
    let folder = folder(&[("results.json", &results.to_string())]);
    assert!(Study::at(&folder, &["results.json"]).warning("missing_input").contains("--attach"));

    write(&folder, "policy.txt", "Thirty days.");
    let study = Study::at(&folder, &["results.json"]);
    assert_eq!(study.cases[0].inputs[0].text(), Some("Thirty days."));
    assert!(!study.cases[0].facts.prompt.contains('/'), "{:?}", study.prompts());
}

#[test]
fn reasoning_is_taken_off_only_where_a_signature_marks_its_end() {
    let study = Study::sample(&["promptfoo-writeback/results.json"]);
    assert!(study.case("thinking").run(Treatment).text().starts_with("Thinking: The house guide"));
    assert!(study.warning("reasoning_in_output").contains("showThinking: false"));

    let results = sample_json("promptfoo-writeback/results.json").to_string();
    let signed = results.replace("keep it short.", r"keep it short.\nSignature: abc123");
    let study = Study::at(folder(&[("results.json", &signed)]), &[""]);
    assert_eq!(study.case("thinking").texts(), ["Brief.", "Long."]);
    assert_eq!(study.warning("reasoning_in_output"), "");
}

#[test]
fn results_of_version_two_are_named_for_what_they_are() {
    let old = json!({"results": {"version": 2, "results": [{"prompt": {}}], "table": {"head": {"prompts": []}}}});
    let folder = folder(&[("results.json", &old.to_string())]);
    assert!(
        refusal(&request(&folder, &["results.json"])).contains("promptfoo results of version 2")
    );
}

#[test]
fn a_csv_whose_columns_were_moved_is_refused_for_that() {
    let moved =
        "q,[old] {{q}},[new] {{q}},Status,Score,Status,Score\nWhy?,No.,Yes.,FAIL,0,PASS,1\n";
    let folder = folder(&[("results.csv", moved)]);
    assert!(refusal(&request(&folder, &["results.csv"])).contains("columns have been moved"));
}
