use super::*;

/// Messages that alternate, from the user's.
fn chat(texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    roles.zip(texts).map(|(role, text)| json!({"role": role, "content": text})).collect()
}

/// Turns as a reviewer reads them, on one line.
fn flat(text: &str) -> String {
    text.replace("**", "").split_whitespace().join(" ")
}

fn of_outputs(new: &Value, baseline: &Value) -> Study {
    let row = |arm, output| json!({"case": "c", "arm": arm, "output": output});
    Study::of_rows(&[row("new", new), row("baseline", baseline)])
}

#[test]
fn the_earlier_turns_of_a_prompt_are_in_the_task_with_their_roles() {
    let study = Study::sample(&["chat-prompt.jsonl"]);
    let case = &study.cases[0];
    assert_eq!(
        flat(&case.facts.prompt),
        "User: Name a city for a weekend trip. Assistant: Lisbon. User: Now describe that city in one line."
    );
    assert_eq!(case.texts(), ["A hilly city of trams.", "A flat city of canals."]);
    assert_eq!(case.context.as_deref(), Some("**System prompt:** Be brief."));

    assert_eq!(
        flat(Study::sample(&["inspect/turns"]).prompts()[0]),
        "User: Name two cities. Assistant: Oslo and Lima. User: Tell me about the second."
    );
}

#[test]
fn each_side_has_its_own_turns_from_where_they_part() {
    let study = Study::sample(&["chat-output.jsonl"]);
    assert_eq!(flat(study.prompts()[0]), "User: Name a city for a weekend trip.");
    assert_eq!(
        flat(&study.cases[0].run(Baseline).text()),
        "Assistant: Lisbon. User: Now describe that city in one line. Assistant: A flat city of canals and bicycles."
    );
    assert!(flat(&study.cases[0].run(Treatment).text()).starts_with("Assistant: Amsterdam. User:"));
}

#[test]
fn with_no_case_or_prompt_the_shared_turns_name_the_case() {
    let row = |reply: &str| json!({"new": chat(&["Pick one.", reply, "Why?", "Ripe."]), "baseline": chat(&["Pick one.", reply, "Why?", "Cheap."])});
    let study = Study::of_rows(&[row("Plum."), row("Pear.")]);
    assert_eq!(study.cases.len(), 2);
    assert_eq!(flat(&study.cases[1].facts.id), "Pick one. Pear. Why?");
    assert_eq!(flat(study.prompts()[1]), "User: Pick one. Assistant: Pear. User: Why?");
    assert_eq!(study.cases[1].texts(), ["Ripe.", "Cheap."]);
}

#[test]
fn tool_calls_reasoning_and_one_arms_instructions_are_withheld() {
    let new = json!([
        {"role": "system", "content": "WITHHELD"},
        {"role": "user", "content": "WITHHELD\n\nPick one."},
        {"role": "assistant", "content": [{"type": "text", "text": "WITHHELD"}, {"type": "tool_use", "name": "WITHHELD"}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "WITHHELD"}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "WITHHELD"}, {"type": "text", "text": "Plum."}]},
        {"role": "user", "content": "Why?"},
        {"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "WITHHELD"}}]},
        {"role": "tool", "content": "WITHHELD"},
        {"role": "assistant", "content": "Ripe."},
    ]);
    let study = of_outputs(&new, &chat(&["Pick one.", "Pear.", "Why?", "Cheap."]));
    let case = &study.cases[0];
    assert_eq!((&*flat(&case.facts.prompt), &case.context), ("User: Pick one.", &None));
    assert_eq!(flat(&case.run(Treatment).text()), "Assistant: Plum. User: Why? Assistant: Ripe.");
}

#[test]
fn conversations_that_open_differently_keep_their_later_turns_and_show_one_opening() {
    let new = chat(&["By the guide, choose a fruit.", "Plum.", "Why?", "Ripe."]);
    let study = of_outputs(&new, &chat(&["Pick one.", "Pear.", "Why?", "Cheap."]));
    let case = &study.cases[0];
    assert_eq!(flat(&case.facts.prompt), "User: Pick one.");
    assert_eq!(flat(&case.run(Treatment).text()), "Assistant: Plum. User: Why? Assistant: Ripe.");
    assert!(case.prompts_differ);
}

#[test]
fn turns_that_only_the_treatment_was_given_are_never_shown() {
    let row = |arm, prompt: &[&str]| json!({"case": "c", "arm": arm, "prompt": chat(prompt), "output": arm});
    for given in [
        &["An example.", "Its answer.", "Pick one.", "Plum.", "Why?"][..],
        &["Pick one.", "Plum.", "Why? Follow the guide."],
    ] {
        let study =
            Study::of_rows(&[row("new", given), row("baseline", &["Pick one.", "Plum.", "Why?"])]);
        assert_eq!(flat(study.prompts()[0]), "User: Pick one. Assistant: Plum. User: Why?");
        assert_eq!(study.cases[0].texts(), ["new", "baseline"]);
        assert!(study.cases[0].prompts_differ);
    }
}

#[test]
fn a_conversation_that_ends_before_its_answer_has_failed() {
    let study = of_outputs(&chat(&["Pick one.", "Plum.", "Why?"]), &chat(&["Pick one.", "Pear."]));
    assert_eq!(study.cases[0].texts(), ["failed", "Pear."]);
}

#[test]
fn replies_are_put_between_the_questions_of_the_cases_file() {
    let answers =
        |turns: [&str; 2]| json!({"question_id": 1, "choices": [{"turns": turns}]}).to_string();
    let folder = folder(&[
        ("question.jsonl", r#"{"question_id": 1, "turns": ["Pick one.", "Why?"]}"#),
        ("answers/new.jsonl", &answers(["Plum.", "Ripe."])),
        ("answers/baseline.jsonl", &answers(["Pear.", "Cheap."])),
    ]);
    let columns = ["case=question_id", "output=choices.0.turns"];
    let study = Study::read(&with_columns(request(&folder, &["answers"]), &columns));
    assert_eq!(flat(study.prompts()[0]), "User: Pick one.");
    assert_eq!(
        flat(&study.cases[0].run(Baseline).text()),
        "Assistant: Pear. User: Why? Assistant: Cheap."
    );
}

#[test]
fn a_reply_that_met_a_length_limit_is_cut_off_in_each_providers_form() {
    let message = json!({"role": "assistant", "content": "It is"});
    let parts = json!({"role": "model", "parts": [{"text": "It is"}]});
    let langchain =
        json!({"type": "ai", "content": "It is", "response_metadata": {"finish_reason": "length"}});
    for mut row in [
        json!({"output": {"choices": [{"message": message, "finish_reason": "length"}]}}),
        json!({"output": {"role": "assistant", "content": "It is", "stop_reason": "max_tokens"}}),
        json!({"output": {"candidates": [{"content": parts, "finishReason": "MAX_TOKENS"}]}}),
        json!({"output": [langchain]}),
        json!({"output": "It is", "finish_reason": "length"}),
    ] {
        (row["case"], row["arm"]) = (json!("c"), json!("new"));
        let study = Study::of_rows(&[
            row.clone(),
            json!({"case": "c", "arm": "baseline", "output": "No."}),
        ]);
        assert_eq!(study.cases[0].texts(), ["It is", "No."], "{row}");
        assert_eq!(
            Arm::BOTH.map(|arm| study.cases[0].run(arm).trace.cut_off),
            [true, false],
            "{row}"
        );
    }
}

#[test]
fn messages_as_python_prints_them_are_warned_of_in_any_table() {
    let study = of_outputs(&json!("[{'role': 'system', 'content': 'Be brief.'}]"), &json!("No."));
    assert!(study.warning("printed_messages").contains("json.dumps"));
}

#[test]
fn a_sentence_that_citations_split_is_one_sentence() {
    let study = Study::sample(&["anthropic-citations"]);
    let sentence = "The page says that grass is green and the sky is blue.";
    assert_eq!(study.cases[0].run(Treatment).text(), sentence);
}
