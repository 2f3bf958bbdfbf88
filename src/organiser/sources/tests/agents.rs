use super::*;

/// The run of an agent that printed these events, among lines of standard error.
fn run_of(events: &[Value]) -> Run {
    let stream = format!("Loaded the login.\n{}\n", events.iter().join("\n"));
    let folder = folder(&[("new/c.jsonl", &stream), ("baseline/c.md", "Other.")]);
    Study::at(&folder, &[""]).cases[0].run(Treatment).clone()
}

fn failed(why: &str) -> Output {
    Output::Failed(why.to_owned())
}

#[test]
fn gemini_gives_what_it_said_after_its_last_tool() {
    let piece =
        |text| json!({"type": "message", "role": "assistant", "content": text, "delta": true});
    let mut events = vec![
        json!({"type": "init", "session_id": "s", "model": "m"}),
        json!({"type": "message", "role": "user", "content": "Which city?\n"}),
        piece("I will look."),
        json!({"type": "tool_use", "tool_name": "activate_skill", "tool_id": "t", "parameters": {}}),
        json!({"type": "tool_result", "tool_id": "t", "status": "success", "output": "Loaded."}),
        piece("It is Li"),
        piece("ma."),
    ];
    assert_eq!(run_of(&events).output, failed("the stream ends before its result"));

    events.push(json!({"type": "result", "status": "success", "stats": {"total_tokens": 90, "duration_ms": 500}}));
    let run = run_of(&events);
    assert_eq!([run.text(), run.cost()], ["It is Lima.", "90 0.5 -"]);

    events[7] = json!({"type": "result", "status": "error", "error": {"message": "Over quota"}});
    assert_eq!(run_of(&events).output, failed("Over quota"));

    let whole = json!({"response": "Lima.", "stats": {"models": {"a": {"tokens": {"total": 7}}}}});
    let run = run_of(&[whole]);
    assert_eq!([run.text(), run.cost()], ["Lima.", "7 - -"]);
}

#[test]
fn opencode_gives_the_text_of_its_last_step_and_the_cost_of_all() {
    let event = |kind, part| json!({"type": kind, "sessionID": "s", "part": part});
    let finish = |reason| {
        let tokens = json!({"input": 30, "output": 5, "cache": {"read": 10}});
        event("step_finish", json!({"reason": reason, "tokens": tokens, "cost": 0.25}))
    };
    let mut events = vec![
        event("step_start", json!({})),
        event("text", json!({"text": "I will look."})),
        event("tool_use", json!({"tool": "skill", "state": {"status": "completed"}})),
        finish("tool-calls"),
    ];
    assert_eq!(run_of(&events).text(), "failed");

    events.extend([
        event("step_start", json!({})),
        event("text", json!({"text": "Lima."})),
        finish("length"),
    ]);
    let run = run_of(&events);
    assert_eq!([run.text(), run.cost()], ["Lima.", "90 - 0.5"]);
    assert!(run.trace.cut_off);

    events.push(
        json!({"type": "error", "sessionID": "s", "error": {"data": {"message": "Over quota"}}}),
    );
    assert_eq!(run_of(&events).output, failed("Over quota"));
}

#[test]
fn claude_codes_error_is_no_answer_though_its_subtype_is_success() {
    let usage =
        json!({"a": {"inputTokens": 30, "outputTokens": 5}, "b": {"cacheReadInputTokens": 10}});
    let mut result = json!({"type": "result", "subtype": "success", "result": "Lima.",
        "modelUsage": usage, "duration_ms": 1500, "total_cost_usd": 0.25});
    let run = run_of(&[result.clone()]);
    assert_eq!([run.text(), run.cost()], ["Lima.", "45 1.5 0.25"]);

    (result["is_error"], result["result"]) = (json!(true), json!("API Error: 429"));
    assert_eq!(run_of(&[result]).output, failed("API Error: 429"));
}

#[test]
fn a_session_file_gives_its_prompt_and_keeps_no_tool_that_was_only_offered() {
    let study = Study::sample(&["claude-session"]);
    assert_eq!(study.prompts(), ["How do I call an API?"]);
    let run = study.cases[0].run(Baseline);
    assert_eq!([run.text(), run.cost()], ["Just call it.", "1100 - 0.006"]);
    assert!(!run.trace.logs[0].readable().contains("Skill"));
}

#[test]
fn a_stream_that_was_kept_as_plain_text_is_still_a_stream() {
    let result = json!({"type": "result", "subtype": "success", "result": "Lima."}).to_string();
    let event = r#"{"type": "click"}"#;
    let study = Study::at(folder(&[("new/c.txt", &result), ("baseline/c.txt", event)]), &[""]);
    assert_eq!(study.cases[0].texts(), ["Lima.", event]);
}

#[test]
fn codex_gives_its_last_message() {
    let message =
        |text| json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
    let usage = json!({"input_tokens": 30, "cached_input_tokens": 10, "output_tokens": 5});
    let mut events = [
        json!({"type": "turn.started"}),
        message("I will look."),
        message("Lima."),
        json!({"type": "turn.completed", "usage": usage}),
    ];
    let run = run_of(&events);
    assert_eq!([run.text(), run.cost()], ["Lima.", "35 - -"]);

    events[3] = json!({"type": "turn.failed", "error": {"message": "Over quota"}});
    assert_eq!(run_of(&events).output, failed("Over quota"));
}

#[test]
fn harbor_jobs_give_the_answer_and_files_and_the_agents_own_cost() {
    for paths in [&["harbor/jobs"][..], &["harbor/jobs/tuesday", "harbor/jobs/monday"]] {
        let study = Study::sample(paths);
        assert_eq!(study.about.arms.treatment, "monday");
        assert_eq!(study.about.skills, ["ledger-style"]);
        let case = study.case("sum-column");
        assert_eq!(case.facts.prompt, "Sum the column.");
        assert_eq!(case.texts(), ["It is 12.+12\n", "It is 21.+21\n"]);
        let run = case.run(Treatment);
        assert_eq!(run.paths(), ["answer.md", "app/total.txt"]);
        assert_eq!((run.grades(), &*run.cost()), (vec![("reward", Some(true))], "1050 12 0.25"));
    }
}

#[test]
fn a_harbor_trial_may_have_only_a_raw_stream_or_several_steps() {
    let study = Study::sample(&["harbor"]);
    let raw = study.case("raw-stream");
    assert_eq!(raw.facts.prompt, "Name Peru's capital.");
    assert_eq!(raw.texts(), ["Lima.", "Cusco."]);

    let steps = study.case("two-steps");
    assert!(steps.facts.prompt.ends_with("Plum.\n\n**User:**\n\nDescribe it."));
    assert_eq!(steps.texts(), ["Sweet.", "Round."]);
    assert_eq!(steps.run(Baseline).cost(), "2100 - 0.5");
}

#[test]
fn an_error_of_harbors_verifier_leaves_the_run_whole_and_ungraded() {
    let study = Study::sample(&["harbor/jobs"]);
    let case = study.case("timeout");
    assert_eq!(case.texts(), ["Done.", "failed"]);
    assert_eq!(case.run(Treatment).grades(), [("reward", None)]);
}

#[test]
fn the_jobs_in_an_arms_folder_are_all_runs_of_that_arm() {
    let folder = folder(&[]);
    for job in ["with-skills/may", "with-skills/june", "without-skills/may"] {
        let stream = json!({"type": "result", "subtype": "success", "result": job});
        write(&folder, &format!("{job}/t__1/result.json"), r#"{"task_name": "t"}"#);
        write(&folder, &format!("{job}/t__1/agent/claude-code.txt"), stream.to_string());
    }
    let study = Study::at(&folder, &[""]);
    assert_eq!(study.case("t").texts(), ["with-skills/june", "without-skills/may"]);
    assert_eq!(study.case("t").runs.len(), 3);
}

#[test]
fn a_trajectory_stands_wherever_an_output_does() {
    let run =
        run_of(&[sample_json("harbor/jobs/monday/sum-column__mmmmmmm/agent/trajectory.json")]);
    assert_eq!([run.text(), run.cost()], ["It is 12.", "1050 - -"]);
}
