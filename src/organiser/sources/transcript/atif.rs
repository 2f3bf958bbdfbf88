//! The Agent Trajectory Interchange Format, in which Harbor and BenchFlow keep a trial.

use itertools::Itertools;
use serde_json::Value;

use super::chat::text_of;
use super::{ToolCall, Transcript};
use crate::base::input::cell_text;
use crate::organiser::sources::conversation::{Dialogue, Role};
use crate::organiser::sources::fields::{self, items};
use crate::organiser::study::Cost;

/// Tools by which an agent says that it is done. The message beside such a call is its answer.
const ENDINGS: [&str; 3] = ["finish", "mark_task_complete", "submit"];

pub fn read(events: &[Value]) -> Option<Transcript> {
    let [trajectory] = events else { return None };
    trajectory["schema_version"].as_str().filter(|version| version.starts_with("ATIF"))?;
    let steps = items(&trajectory["steps"]);
    let (mut dialogue, mut awaits_tool) = (Dialogue::default(), false);
    for step in steps.iter().filter(|step| step["extra"]["is_sidechain"] != true) {
        let text = |role| text_of(&step["message"], role).unwrap_or_default();
        let calls = items(&step["tool_calls"]);
        let ending =
            calls.iter().find(|call| ENDINGS.iter().any(|it| call["function_name"] == *it));
        match step["source"].as_str() {
            // What follows a tool call in the user's name is the harness's, such as a skill's text.
            Some("user") if !awaits_tool => dialogue.say(Role::User, &text(Role::User)),
            Some("agent") => {
                // Only the last of several messages in a row answers; the others are commentary.
                dialogue.call_tool();
                awaits_tool = !calls.is_empty() && ending.is_none();
                let parting = ending.and_then(|call| fields::prose(&call["arguments"]["message"]));
                if !awaits_tool {
                    let said = parting.unwrap_or_else(|| text(Role::Assistant));
                    dialogue.say(Role::Assistant, &said);
                }
            }
            _ => {}
        }
    }
    let call = |call: &Value| ToolCall {
        name: cell_text(&call["function_name"]).unwrap_or_default(),
        input: call["arguments"].clone(),
        succeeded: None,
    };
    Some(Transcript {
        cost: cost(&trajectory["final_metrics"], steps),
        tool_calls: steps.iter().flat_map(|step| items(&step["tool_calls"])).map(call).collect(),
        session_id: cell_text(&trajectory["session_id"]),
        ..Transcript::of_dialogue(dialogue, None)
    })
}

/// The totals, or else the sum of the steps. Cached tokens are part of the prompt's.
fn cost(totals: &Value, steps: &[Value]) -> Cost {
    let metrics = || steps.iter().map(|step| &step["metrics"]);
    let of_step = |metrics| fields::tokens(metrics, &["prompt_tokens", "completion_tokens"]);
    Cost {
        tokens: fields::tokens(totals, &["total_prompt_tokens", "total_completion_tokens"])
            .or_else(|| metrics().filter_map(of_step).reduce(u64::saturating_add)),
        seconds: None,
        usd: fields::positive(&totals["total_cost_usd"])
            .or_else(|| metrics().filter_map(|it| fields::positive(&it["cost_usd"])).sum1()),
    }
}
