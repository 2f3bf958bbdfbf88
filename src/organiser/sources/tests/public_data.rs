//! Files that other people's runs of the tools left.

use super::*;
use crate::base::testing::shared;

#[test]
#[ignore = "needs ../shared"]
fn each_platforms_samples_give_their_values() {
    const GOOD: &str = "You can get a refund within 30 days.";
    for (paths, count, failed, first) in [
        (&["promptfoo/results.json"][..], 20, 4, "Some(1.0) Some(110)"),
        (&["promptfoo/results.jsonl"], 20, 4, "Some(1.0) Some(110)"),
        (&["promptfoo/results.csv"], 20, 4, "Some(1.0) None"),
        (&["inspect/with_guide.eval", "inspect/baseline.eval"], 8, 2, "Some(1.0) Some(350)"),
        (&["inspect/with_guide.json", "inspect/baseline.json"], 8, 2, "Some(1.0) Some(350)"),
        (&["braintrust"], 8, 2, "Some(1.0) Some(40)"),
        (
            &["langsmith/with-guide.to_pandas.csv", "langsmith/baseline.to_pandas.csv"],
            8,
            2,
            "Some(1.0) None",
        ),
        (
            &["langsmith/with-guide.to_pandas.jsonl", "langsmith/baseline.to_pandas.jsonl"],
            8,
            2,
            "Some(1.0) None",
        ),
        (&["langfuse/experiment-items.constructed.json"], 4, 1, "Some(1.0) None"),
        (&["langfuse/traces-export.constructed.csv"], 4, 0, "Some(1.0) None"),
        (&["langfuse/traces-export.constructed.jsonl"], 4, 0, "Some(1.0) None"),
        (&["opik/compare-2.constructed.csv"], 4, 0, "Some(1.0) None"),
        (&["opik/compare-2.constructed.json"], 4, 0, "Some(1.0) None"),
    ] {
        let runs = Study::at(shared("platforms"), paths).lines();
        assert_eq!(
            (runs.len(), runs.iter().filter(|run| run.contains("\"failed\"")).count()),
            (count, failed),
            "{paths:?}"
        );
        let good = runs.iter().find(|run| run.contains(&GOOD[1..])).unwrap();
        assert!(good.starts_with("treatment") && good.ends_with(first), "{paths:?}: {good}");
        assert!(
            runs.iter().any(|run| run.starts_with("baseline") && run.contains("60 days")),
            "{paths:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_sample_of_one_arm_gives_its_final_answer_and_asks_for_the_other() {
    for (name, answer, tokens) in ONE_ARM {
        let folder = folder(&[]);
        let copies =
            ["new", "baseline"].map(|arm| format!("{arm}.{}", name.rsplit('.').next().unwrap()));
        copies.iter().for_each(|copy| {
            _ = fs::copy(shared("platforms").join(name), folder.path().join(copy)).unwrap()
        });
        let run = Study::at(&folder, &[&copies[0], &copies[1]]).lines().remove(0);
        assert!(
            run.starts_with(&format!("treatment \"{answer}"))
                && run.ends_with(&format!("{tokens:?}")),
            "{name}: {run}"
        );
        assert!(refusal(&request(shared("platforms"), &[name])).contains("only one arm"));
    }
}

const ONE_ARM: [(&str, &str, Option<u64>); 20] = [
    ("chat-messages/anthropic.parallel-tools.json", "Based on the retrieved", Some(848)),
    ("chat-messages/anthropic.redacted-thinking.json", "That message appeared", Some(400)),
    ("chat-messages/anthropic.thinking-and-tool.json", "Based on the information", Some(692)),
    ("chat-messages/openai-chat.answer-in-tool-call.json", "{", Some(125)),
    ("chat-messages/openai-chat.tool-calls.json", "The temperature", Some(90)),
    ("chat-messages/openai-responses.tool-call.json", "The capital", Some(78)),
    ("claude-code/result.json", "The README", Some(148597)),
    ("claude-code/result.older.json", "Here are the files", Some(60737)),
    ("claude-code/session.compact-command.jsonl", "3 + 3 = 6", Some(36186)),
    ("claude-code/session.context-usage.jsonl", "failed", None),
    ("claude-code/session.edit-permission-dialog.jsonl", "failed", Some(73473)),
    ("claude-code/stream-json.interrupt.jsonl", "failed", None),
    ("claude-code/stream-json.permission-denied.jsonl", "I don't have", Some(95744)),
    ("claude-code/stream-json.tool-use.jsonl", "The README", Some(148597)),
    ("codex/exec.handwritten-all-items.jsonl", "failed", Some(2572)),
    ("codex/exec.real-2.jsonl", "Files here", Some(6169)),
    ("codex/exec.real-4.jsonl", "`test.js` simply", Some(6291)),
    ("codex/exec.real-5.jsonl", "Found 1 text", Some(6309)),
    ("inspect/older-deflate.eval", "1 + 1 = 2", Some(620)),
    ("opik/cli-export.constructed.json", "As an AI", None),
];

#[test]
#[ignore = "needs ../shared"]
fn what_each_agent_printed_gives_its_answer_tokens_and_errors() {
    for (agent, cost) in [("gemini", "2100 0.887 -"), ("opencode", "2100 - 0.0063")] {
        let folder = folder(&[]);
        for (stream, arm) in [("with-skill", "new"), ("rate-limit", "baseline")] {
            let stream = fs::read(shared(&format!("agents/{agent}-{stream}.jsonl"))).unwrap();
            write(&folder, &format!("{arm}/c.jsonl"), stream);
        }
        let study = Study::at(&folder, &[""]);
        assert_eq!(study.cases[0].texts(), ["MOCK ANSWER", "failed"], "{agent}");
        assert_eq!(study.cases[0].run(Treatment).cost(), cost, "{agent}");
    }
}
