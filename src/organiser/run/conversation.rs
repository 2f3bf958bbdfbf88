//! The turns of one run: the agent's, and between them the simulated user's.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::agent::{Session, Start};
use super::cases::{Case, Fact};
use super::plan::Plan;
use super::record::{Interview, Spent};
use super::scratch::RunFolder;
use super::user::{self, Asked, SimulatedUser};
use crate::base::process::{self, Ending, Finished};
use crate::organiser::sources::Output;
use crate::organiser::sources::conversation::{Role, Turn, render};
use crate::organiser::sources::transcript::{self, ToolCall, Transcript};

/// Why a run has no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    RateLimit,
    Login,
    Other,
}

impl Failure {
    pub fn other(message: impl ToString) -> Self {
        Self { cause: Cause::Other, message: message.to_string() }
    }

    /// A subscription's limit and a missing login come with no status, only in words.
    fn of_provider(status: Option<u16>, message: String) -> Self {
        let words = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let cause = match status {
            Some(429 | 529) => Cause::RateLimit,
            Some(401 | 403) => Cause::Login,
            _ if says(&["rate limit", "usage limit", "too many requests"]) => Cause::RateLimit,
            _ if says(&["not logged in", "unauthorized", "invalid api key"]) => Cause::Login,
            _ => Cause::Other,
        };
        Self { cause, message }
    }
}

/// Where a conversation takes place.
pub struct Setting<'a> {
    pub plan: &'a Plan,
    pub case: &'a Case,
    pub folder: &'a RunFolder,
    pub skill_copy: Option<&'a Path>,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Default)]
pub struct Conversation {
    /// After the prompt: the agent's first message, the user's answer, and so on.
    pub turns: Vec<Turn>,
    pub interview: Option<Interview>,
    /// All that the agent printed.
    pub printed: String,
    /// `None` unless it printed a stream of events.
    pub tool_calls: Option<Vec<ToolCall>>,
    /// Empty unless its stream lists them.
    pub skills_offered: Vec<String>,
    pub spent: Spent,
    /// In the agent's turns.
    pub time: Duration,
    session: Option<String>,
}

impl Conversation {
    /// What was printed and spent is kept even if it fails.
    pub fn hold(&mut self, setting: &Setting, prompt: &str) -> Result<(), Failure> {
        let dossier = &setting.case.dossier;
        match &setting.plan.settings.user {
            Some(user) if !dossier.is_empty() => self.interview(setting, prompt, user, dossier),
            _ => self.take_turn(setting, prompt, Session::OneTurn).map(drop),
        }
    }

    fn interview(
        &mut self,
        setting: &Setting,
        prompt: &str,
        user: &SimulatedUser,
        dossier: &[Fact],
    ) -> Result<(), Failure> {
        let mut interview = Interview::default();
        let mut message = self.take_turn(setting, prompt, Session::Starts)?;
        while !message.trim().is_empty() {
            let asked = user
                .read(&message, dossier, setting.plan.limits(), setting.is_stopped)
                .map_err(|failed| Failure::other(format!("the simulated user failed: {failed}")))?
                .ok_or_else(|| {
                    Failure::other("the simulated user gave no `topics` and no `done`")
                })?;
            let Asked::Topics(topics) = asked else { break };
            if self.answers().count() >= user.max_turns as usize {
                interview.was_cut_short = true;
                break;
            }
            let answer = user::answer(&topics, dossier);
            self.turns.push(Turn::new(Role::User, &answer));
            interview.topics = interview.topics.into_iter().chain(topics).unique().collect();
            message = self.take_later_turn(setting, prompt, &answer)?;
        }
        self.interview = Some(Interview { said: self.answers().cloned().collect(), ..interview });
        Ok(())
    }

    fn take_later_turn(
        &mut self,
        setting: &Setting,
        prompt: &str,
        answer: &str,
    ) -> Result<String, Failure> {
        if !setting.plan.agent.has_sessions() {
            let so_far =
                render([&Turn::new(Role::User, prompt)].into_iter().chain(&self.turns)) + "\n";
            return self.take_turn(setting, &so_far, Session::Starts);
        }
        let session = self.session.clone();
        let session = session.ok_or_else(|| Failure::other("it named no session to resume"))?;
        self.take_turn(setting, answer, Session::Resumes(&session))
    }

    /// The agent's own messages.
    pub fn answers(&self) -> impl Iterator<Item = &String> {
        self.turns.iter().filter(|turn| turn.role == Role::Assistant).map(|turn| &turn.text)
    }

    fn take_turn(
        &mut self,
        setting: &Setting,
        input: &str,
        session: Session,
    ) -> Result<String, Failure> {
        let Setting { plan, folder, skill_copy, is_stopped, .. } = *setting;
        let start = Start { folder, skill: skill_copy, secrets: &plan.secrets, session };
        let command = plan.agent.invocation(&start).command_in(&folder.work());
        let started = Instant::now();
        let finished = command
            .and_then(|command| process::run(command, input.into(), plan.limits(), is_stopped))
            .map_err(|error| Failure::other(format!("it could not be run: {error}")))?;
        self.time += started.elapsed();

        let printed = String::from_utf8_lossy(&finished.output);
        self.printed += &printed;
        let has_sessions = plan.agent.has_sessions();
        let stream = transcript::of_agent_text(&printed);
        if let Some(stream) = &stream {
            self.take_note_of(stream, has_sessions);
        }
        let message = match (fault_in_ending(&finished, plan), stream) {
            (fault, Some(stream)) => answer_in(stream, &finished, fault)?,
            (Some(fault), None) => return Err(Failure::other(quoting(fault, &finished))),
            (None, None) if has_sessions => {
                let fault = "it printed no stream of events".to_owned();
                return Err(Failure::other(quoting(fault, &finished)));
            }
            (None, None) => printed.into_owned(),
        };
        self.turns.push(Turn::new(Role::Assistant, &message));
        Ok(message)
    }

    fn take_note_of(&mut self, stream: &Transcript, is_cost_a_running_total: bool) {
        let Spent { tokens, usd } = self.spent;
        let told = Spent { tokens: stream.cost.tokens, usd: stream.cost.usd };
        self.spent = if is_cost_a_running_total {
            Spent { tokens: told.tokens.or(tokens), usd: told.usd.or(usd) }
        } else {
            self.spent + told
        };
        self.session = stream.session_id.clone().or(self.session.take());
        self.skills_offered.extend(stream.skills_listed.iter().flatten().cloned());
        // A lone result, as from `--output-format json`, says nothing of the calls that were made.
        if self.printed.trim().contains('\n') {
            self.tool_calls.get_or_insert_default().extend(stream.tool_calls.iter().cloned());
        }
    }
}

fn fault_in_ending(finished: &Finished, plan: &Plan) -> Option<String> {
    let limits = plan.limits();
    Some(match finished.ending {
        Ending::Exited(status) if status.success() => return None,
        Ending::Exited(status) => format!("it ended with {status}"),
        Ending::TooSlow => {
            format!(
                "it was still running after {} s; --timeout sets the limit",
                limits.time.as_secs()
            )
        }
        Ending::TooLong => format!("it printed over {} MiB", limits.output >> 20),
        Ending::Stopped => "it was interrupted".to_owned(),
    })
}

/// A CLI that exits by itself says best what went wrong, in its stream.
fn answer_in(
    stream: Transcript,
    finished: &Finished,
    fault: Option<String>,
) -> Result<String, Failure> {
    let answer = stream.answer().unwrap_or_default().to_owned();
    match (stream.output, fault) {
        (Output::Failed(why), _) if matches!(finished.ending, Ending::Exited(_)) => {
            Err(Failure::of_provider(stream.http_status, why))
        }
        (_, Some(fault)) => Err(Failure::other(fault)),
        (_, None) => Ok(answer),
    }
}

fn quoting(fault: String, finished: &Finished) -> String {
    match finished.last_words().as_str() {
        "" => fault,
        words => format!("{fault}: {words}"),
    }
}
