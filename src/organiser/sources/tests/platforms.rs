use super::*;

const DNS: [&str; 2] =
    ["DNS maps \"names\" to addresses.\nIt is cached.", "It maps names.\nThat is all."];

/// Checks the first case of a sample about DNS, which only the treatment passes.
#[track_caller]
fn assert_dns(study: &Study, cost: &str) {
    let case = &study.cases[0];
    assert_eq!(case.facts.prompt, "What is DNS?");
    assert_eq!(case.texts(), DNS);
    assert_eq!(Arm::BOTH.map(|arm| case.run(arm).facts.pass_rate()), [Some(1.0), Some(0.0)]);
    assert_eq!(case.run(Treatment).cost(), cost);
}

/// A sample's two logs, with the treatment's changed.
fn edited(sample: &str, edit: impl FnOnce(&mut Value)) -> Study {
    let [mut new, baseline] =
        ["new", "baseline"].map(|it| sample_json(&format!("{sample}/{it}.json")));
    edit(&mut new);
    let logs = [("new.json", &*new.to_string()), ("baseline.json", &*baseline.to_string())];
    Study::at(folder(&logs), &[""])
}

#[test]
fn langsmiths_web_export_needs_no_flags() {
    let study = Study::sample(&["langsmith-web/new.csv", "langsmith-web/baseline.csv"]);
    assert_dns(&study, "70 1.5 0.002");
    assert_eq!(study.about.arms.treatment, "new-1a2b");
    assert_eq!(study.case("example-0").expected.as_deref(), Some("A name service"));
    assert_eq!(study.case("example-2").texts(), ["NTP sets clocks.", "failed"]);
}

#[test]
fn an_export_that_has_been_through_a_spreadsheet_gives_the_same_runs() {
    let sheet = |answer: &str, score: u8| {
        let answer = answer.replace('"', "\"\"");
        format!(
            "Dataset.Question;Output.Output;Duration;Feedback Scores.Right;Feedback Scores.Right Reason\r\n\
             What is DNS?;\"{answer}\";1500,0;{score};Why\r\n;;3000;7;\r\n"
        )
    };
    let sheets = [("new.csv", &*sheet(DNS[0], 1)), ("baseline.csv", &*sheet(DNS[1], 0))];
    let study = Study::at(folder(&sheets), &[""]);
    assert_dns(&study, "- 1.5 -");
    assert_eq!((study.cases.len(), study.warning("ignored_field")), (1, String::new()));
    assert!(study.warning("ignored_rows").contains("1 row with neither"));
}

#[test]
fn an_arm_that_has_a_file_of_its_own_is_also_known_by_that_file() {
    let folder = folder(&[]);
    for (sample, name, experiment) in
        [("new", "after", "calm-owl"), ("baseline", "baseline", "red-fox")]
    {
        let text =
            fs::read_to_string(samples().join(format!("langsmith-web/{sample}.csv"))).unwrap();
        write(&folder, &format!("{name}.csv"), text.replace(&format!("{sample}-1a2b"), experiment));
    }
    let request = request(&folder, &["after.csv", "baseline.csv"]);
    assert_eq!(Study::read(&request).about.arms.baseline, "red-fox");
    assert_eq!(Study::read(&with_baseline(request, "after")).about.arms.baseline, "calm-owl");
}

#[test]
fn langchain_messages_as_python_prints_them_are_refused_with_the_way_to_save_them() {
    for form in ["csv", "jsonl"] {
        let [new, baseline] =
            ["new", "baseline"].map(|arm| format!("langsmith-messages/{arm}.{form}"));
        assert!(refusal(&request(samples(), &[&new, &baseline])).contains("df.to_json("));
    }
}

#[test]
fn langchain_messages_that_were_saved_whole_give_the_last_reply() {
    let row = |system: &str, answer: &str| {
        let messages = json!([
            {"type": "system", "content": system},
            {"type": "human", "content": "What is DNS?"},
            {"type": "ai", "content": answer, "response_metadata": {"model_name": system}, "tool_calls": []},
        ]);
        let row = json!({"inputs.question": "What is DNS?", "outputs.messages": messages,
            "feedback.correct": answer == DNS[0], "execution_time": 2, "example_id": "e"});
        row.to_string()
    };
    let rows = [
        ("new.jsonl", &*row("Use the guide.", DNS[0])),
        ("baseline.jsonl", &*row("Help.", DNS[1])),
    ];
    let study = Study::at(folder(&rows), &[""]);
    assert_dns(&study, "- 2 -");
    assert_eq!(study.cases[0].context, None);
}

#[test]
fn braintrusts_exports_give_scores_and_the_runs_own_cost() {
    for source in ["braintrust-web", "braintrust-web/csv", "braintrust-fetch"] {
        assert_dns(&Study::sample(&[source]), "70 1.5 0.002");
    }
    let fetched = Study::sample(&["braintrust-fetch"]);
    let cut_off = fetched.cases.iter().map(|case| case.run(Treatment).trace.cut_off);
    assert_eq!(cut_off.collect_vec(), [false, true]);
}

#[test]
fn a_call_that_a_braintrust_scorer_makes_is_not_the_runs() {
    let study = edited("braintrust-fetch", |page| {
        let call = json!({"id": "x", "experiment_id": "new", "root_span_id": "r0", "span_id": "x",
            "span_parents": ["0exact"], "span_attributes": {"type": "llm"}, "metrics": {"tokens": 900}});
        page["events"].as_array_mut().unwrap().push(call);
    });
    assert_dns(&study, "70 1.5 0.002");
}

#[test]
fn opiks_task_is_the_fields_on_which_the_arms_agree() {
    let study = Study::sample(&["opik-web"]);
    assert_dns(&study, "70 1.5 -");
    assert!(study.warning("ignored_field").contains("model_name"));
}

#[test]
fn a_score_that_measures_a_fault_is_turned_round_unless_a_flag_says_not() {
    let request = request(samples(), &["opik-hallucination"]);
    let study = Study::read(&request);
    assert_dns(&study, "70 1.5 -");
    assert!(study.warning("score_turned").contains("hallucination_metric"));

    let upright = Request { higher_is_better: vec!["hallucination_metric".to_owned()], ..request };
    let study = Study::read(&upright);
    assert_eq!(study.cases[0].run(Treatment).grades(), [("hallucination_metric", Some(false))]);
    assert_eq!(study.warning("score_turned"), "");
}

#[test]
fn opiks_comparison_and_its_command_lines_export_are_read() {
    let compared = json!([{"id": "i", "dataset.question": "What is DNS?",
        "guide v1.2.output.output": DNS[0], "guide v1.2.feedback_scores.right": 1, "guide v1.2.duration": 500,
        "baseline.output.output": DNS[1], "baseline.feedback_scores.right": 0, "baseline.duration": "-"}]);
    let study = Study::at(folder(&[("compare-2.json", &compared.to_string())]), &[""]);
    assert_dns(&study, "- 0.5 -");
    assert_eq!(study.about.arms.treatment, "guide v1.2");

    let export = |name: &str, answer: &str| {
        let item = json!({"dataset_item_id": "i", "dataset_item_data": {"id": "i", "question": "What is DNS?"},
            "evaluation_task_output": {"output": answer}, "feedback_scores": [{"name": "right", "value": u8::from(name == "new")}]});
        json!({"experiment": {"name": name}, "items": [item]}).to_string()
    };
    let exports = [("a.json", &*export("new", DNS[0])), ("b.json", &*export("baseline", DNS[1]))];
    assert_dns(&Study::at(folder(&exports), &[""]), "- - -");
}

#[test]
fn a_langfuse_failure_is_neither_an_answer_nor_an_arm() {
    for source in ["langfuse-traces/traces.json", "langfuse-traces/csv/traces.csv"] {
        let study = Study::sample(&[source]);
        assert_dns(&study, "- - -");
        assert_eq!(study.case("item-2").texts(), ["NTP sets clocks.", "failed"]);
    }
    let study = Study::sample(&["langfuse-traces/bare-error/traces.json"]);
    assert_eq!(study.case("item-2").runs.len(), 1);
    assert!(study.warning("ignored_rows").contains("1 trace with no experiment"));
}

#[test]
fn langfuses_older_exports_keep_their_scores_and_letters() {
    let mut traces = sample_json("langfuse-traces/traces.json");
    for trace in traces.as_array_mut().unwrap() {
        trace.as_object_mut().unwrap().shift_remove("comments");
    }
    assert_dns(&Study::at(folder(&[("traces.json", &traces.to_string())]), &[""]), "- - -");

    let study = Study::sample(&["langfuse-encoded-twice.csv"]);
    assert_eq!(study.prompts(), ["他说了什么？"]);
    assert_eq!(study.cases[0].run(Treatment).text(), "他说\"后天见\"。\n再会");
}

#[test]
fn langfuses_experiment_items_are_read_from_their_page() {
    let item = |arm: &str, answer: &str| {
        json!({"experimentName": arm, "experimentItemId": "i", "level": "DEFAULT", "input": "What is DNS?",
            "output": answer, "scores": [{"name": "right", "value": u8::from(arm == "new")}]})
    };
    let page = json!({"data": [item("new", DNS[0]), item("baseline", DNS[1])], "meta": {}});
    assert_dns(&Study::of_rows(&[page]), "- - -");
}

#[test]
fn an_inspect_graders_tokens_are_not_the_runs() {
    let study = Study::sample(&["inspect/grader"]);
    let run = study.cases[0].run(Treatment);
    assert_eq!(run.facts.cost.tokens, Some(100));
    assert_eq!(run.grades(), [("model_graded_qa", Some(true))]);
}

#[test]
fn an_inspect_archive_gives_each_epoch() {
    let study = Study::sample(&["inspect/archives"]);
    assert_eq!(study.prompts(), ["What is DNS?"]);
    let [new, baseline] = [
        r#"treatment "It maps names." Some(1.0) Some(1050)"#,
        r#"baseline "No idea." Some(0.0) Some(1050)"#,
    ];
    assert_eq!(study.lines(), [new, new, baseline, baseline]);
}

#[test]
fn inspects_choices_are_lettered_and_each_key_of_a_score_stands_alone() {
    let prompt = "Which of these is a fruit?\n\nA) Leek\n\nB) Plum\n\nC) Kale";
    assert_eq!(Study::sample(&["inspect/choices"]).prompts(), [prompt]);

    let study = Study::sample(&["inspect/metrics"]);
    let run = study.cases[0].run(Baseline);
    assert_eq!((run.grades(), run.facts.score), (vec![("two.correct", Some(true))], Some(5.0)));
}

#[test]
fn an_inspect_sample_that_met_a_limit_is_no_answer() {
    let stopped =
        edited("inspect/metrics", |log| log["samples"][0]["limit"] = json!({"type": "token"}));
    let run = stopped.cases[0].run(Treatment);
    assert_eq!(
        (&run.output, run.grades()),
        (&Output::Failed("stopped at its token limit".into()), vec![])
    );

    let cut = edited("inspect/metrics", |log| {
        log["samples"][0]["output"]["choices"][0]["stop_reason"] = json!("max_tokens");
    });
    assert_eq!(Arm::BOTH.map(|arm| cut.cases[0].run(arm).trace.cut_off), [true, false]);
}

#[test]
fn a_plugin_eval_gives_the_answers_that_its_llm_graders_kept() {
    let study = Study::sample(&["plugin-eval"]);
    let case = study.case("plain");
    assert_eq!(case.facts.prompt, "How should I call a web API?");
    assert_eq!(case.texts(), ["Set a timeout.", "Just call it."]);
    assert_eq!(case.facts.assertions, ["The answer says to set a timeout."]);
    assert_eq!(case.run(Treatment).cost(), "- 13 0.012");
    assert_eq!(Arm::BOTH.map(|arm| study.case("long").run(arm).trace.cut_off), [true, false]);
}

#[test]
fn a_file_that_was_never_written_is_a_fail_and_a_graders_own_error_is_not() {
    let mut result = sample_json("plugin-eval/aggregate-result.json");
    let grader = &mut result["cases"][0]["arms"]["without"][0]["graders"][0];
    grader["explanation"] = json!("grader threw: 429 Too Many Requests");
    let study = Study::at(folder(&[("aggregate-result.json", &result.to_string())]), &[""]);
    let missing = study.case("missing-file").run(Baseline);
    assert_eq!(missing.grades()[1], ("fetch.py matches /timeout/", Some(false)));
    let ungraded = &study.case("plain").run(Baseline).facts;
    assert_eq!((ungraded.pass_rate(), ungraded.score), (None, None));
}

#[test]
fn a_plugins_cases_are_where_its_suite_says_and_not_above_any_folder_named_results() {
    let (plugin, elsewhere) = (folder(&[("evals/plain/prompt.md", "How?")]), folder(&[]));
    let mut result = sample_json("plugin-eval/aggregate-result.json");
    write(&elsewhere, "results/may/aggregate-result.json", result.to_string());
    assert_eq!(Study::at(&elsewhere, &["results/may"]).about.cases_file, None);

    result["suite"]["root"] = json!(plugin.path());
    write(&elsewhere, "results/may/aggregate-result.json", result.to_string());
    let cases = plugin.path().join("evals").canonicalize().ok();
    assert_eq!(Study::at(&elsewhere, &["results/may"]).about.cases_file, cases);
}
