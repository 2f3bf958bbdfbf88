//! Splits the conversations of a case into the task and each run's own part.

use itertools::Itertools;

use super::attempt::Attempt;
use super::conversation::{self, Role, Turn};
use super::model::Output;
use super::task::{Task, is_same_text, labelled};
use crate::base::document::Document;

const FILE_NAME: &str = "conversation.md";

/// Makes the turns that all runs share the task, and puts the later ones before each answer.
/// The runs of the baseline come first. Gives the system prompt, if every run had the same.
pub fn split(task: &mut Task, attempts: &mut [&mut Attempt]) -> Option<String> {
    interleave_questions(task, attempts);
    let answered = attempts.iter_mut().filter(|attempt| !attempt.output.is_failed());
    let mut answered = answered.collect_vec();
    let system = shared_system_prompt(&answered);
    answered.iter_mut().for_each(|it| it.turns.retain(|turn| turn.role != Role::System));
    answered.retain(|attempt| !attempt.turns.is_empty());
    let Some(first) = answered.first() else {
        return system;
    };
    let (turns, given) = (first.turns.clone(), first.given_turns);
    let lengths = answered.iter().map(|attempt| common_length(&turns, &attempt.turns));
    let shared = lengths.min().unwrap_or(0);

    // What one arm alone was given is its treatment, so the baseline's opening stands for all.
    let is_apart = shared == 0 || answered.iter().any(|attempt| attempt.given_turns > shared);
    let in_task = if is_apart { given.max(1) } else { shared };
    let has_own_turns = if is_apart {
        turns.len() > in_task
    } else {
        answered.iter().any(|attempt| attempt.turns.len() > shared)
    };
    if is_apart
        && (task.prompt.is_none() || task.prompt.as_deref() == conversation::opening(&turns))
    {
        task.run_with_other_prompt = answered.last().map(|attempt| attempt.origin.clone());
        task.prompt = conversation::opening(&turns).map(str::to_owned);
    }
    if has_own_turns {
        for attempt in answered {
            let start = if is_apart { attempt.given_turns.max(1) } else { shared };
            show_own_turns(attempt, start);
        }
    }
    if has_own_turns || in_task > 1 {
        task.prompt = Some(with_turns(task.prompt.take(), &turns[..in_task.min(turns.len())]));
    }
    system
}

/// Some benchmarks keep the questions in one file, and the replies to them in another.
fn interleave_questions(task: &mut Task, attempts: &mut [&mut Attempt]) {
    for attempt in attempts {
        let replies = &attempt.turns;
        if replies.is_empty() || replies.iter().any(|turn| turn.role != Role::Assistant) {
            continue;
        }
        let has_questions = task.questions.len() == replies.len() + 1;
        if has_questions {
            let questions = task.questions.iter().map(|text| Turn::new(Role::User, text));
            attempt.turns = questions.interleave(replies.clone()).collect();
            task.prompt = task.questions.first().cloned();
        } else {
            show_own_turns(attempt, 0);
        }
    }
}

fn shared_system_prompt(attempts: &[&mut &mut Attempt]) -> Option<String> {
    let prompts = attempts.iter().map(|attempt| {
        let turns = attempt.turns.iter().filter(|turn| turn.role == Role::System);
        turns.map(|turn| &turn.text).join("\n\n")
    });
    let prompt = prompts.into_iter().all_equal_value().ok()?;
    (attempts.len() > 1 && !prompt.is_empty()).then(|| labelled("System prompt", &prompt))
}

/// How many turns the other conversation has in common with the baseline's.
fn common_length(baseline: &[Turn], other: &[Turn]) -> usize {
    let is_shared = |(index, (one, other)): &(usize, (&Turn, &Turn))| {
        // A skill may be given in the opening message, before or after the task.
        let (task, given) = (one.text.trim(), other.text.trim());
        let holds_task = *index == 0 && (given.starts_with(task) || given.ends_with(task));
        one.role == other.role && (holds_task || is_same_text(task, given))
    };
    baseline.iter().zip(other).enumerate().take_while(is_shared).count()
}

fn show_own_turns(attempt: &mut Attempt, shared: usize) {
    let mut own = std::mem::take(&mut attempt.turns).into_iter().skip(shared).collect_vec();
    let answer = attempt.output.answer().map(|text| Turn::new(Role::Assistant, text));
    let Output::Files(files) = &mut attempt.output else { return };
    if let Some(answer) = answer {
        own.push(answer);
        files.clear();
    }
    if !own.is_empty() && files.iter().all(|file| file.path != FILE_NAME) {
        files.push(Document::new(FILE_NAME, conversation::render(&own)));
    }
}

/// A prompt that the case states apart from its conversation stays, above the turns.
fn with_turns(prompt: Option<String>, turns: &[Turn]) -> String {
    let rendered = conversation::render(turns);
    match prompt {
        Some(prompt) if prompt.starts_with(&rendered) => rendered,
        Some(prompt) if !turns.iter().any(|turn| is_same_text(&turn.text, &prompt)) => {
            format!("{prompt}\n\n{rendered}")
        }
        _ => rendered,
    }
}
