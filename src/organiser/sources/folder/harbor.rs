//! Harbor's and BenchFlow's jobs: a folder for each trial, and usually a job for each arm.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::entries::{folders, linked_folders};
use crate::base::document::Document;
use crate::base::input::{Entry, Kind, Tree, cell_text, json, read_text};
use crate::organiser::sources::arms;
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::conversation::{self, Role, Turn};
use crate::organiser::sources::fields::{self, entries, first, items};
use crate::organiser::sources::listing::{Listing, Part, UNNAMED};
use crate::organiser::sources::model::Output;
use crate::organiser::sources::request::Request;
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript::{self, Transcript};
use crate::organiser::sources::warning::Code;
use crate::organiser::study::Cost;

const RESULT: &str = "result.json";
/// How many folders are looked into to tell whether this is a job.
const MOST_TRIED: usize = 12;

/// A job, or a folder of jobs.
pub fn list(
    tree: &Arc<Tree>,
    root: &Path,
    entries: &[Entry],
    request: &Request,
) -> Result<Option<Listing>> {
    if is_job(entries) {
        return list_job(tree, root, entries).map(Some);
    }
    if !holds_jobs(tree, entries) {
        return Ok(None);
    }
    Ok(Some(arms::combine(list_jobs(tree, entries)?, request)))
}

/// An arm's folder that holds jobs, as Harbor's `--jobs-dir` makes it. All are runs of that arm.
pub fn list_arm(tree: &Arc<Tree>, arm: &str, folder: &Path) -> Result<Option<Listing>> {
    let entries = tree.list(folder)?;
    if !holds_jobs(tree, &entries) {
        return Ok(None);
    }
    let mut listing = Listing::default();
    for (_, mut job) in list_jobs(tree, &entries)? {
        for setting in job.arms() {
            let name = if setting == UNNAMED { arm.to_owned() } else { format!("{arm}/{setting}") };
            job.rename(&setting, &name);
        }
        listing.absorb(job);
    }
    Ok(Some(listing))
}

fn list_jobs(tree: &Arc<Tree>, entries: &[Entry]) -> Result<Vec<(PathBuf, Listing)>> {
    let mut jobs = Vec::new();
    for folder in folders(entries) {
        let entries = tree.list(&folder.path)?;
        if is_job(&entries) {
            jobs.push((folder.path.clone(), list_job(tree, &folder.path, &entries)?));
        }
    }
    Ok(jobs)
}

pub fn holds_jobs(tree: &Tree, entries: &[Entry]) -> bool {
    let mut tried = folders(entries).take(MOST_TRIED);
    tried.any(|folder| is_job(&tree.list(&folder.path).unwrap_or_default()))
}

fn is_job(entries: &[Entry]) -> bool {
    let mut tried = folders(entries).take(MOST_TRIED);
    tried.any(|folder| read_result(&folder.path).is_ok_and(|it| it["task_name"].is_string()))
}

fn read_result(trial: &Path) -> Result<Value> {
    json::read(&trial.join(RESULT))
}

fn list_job(tree: &Arc<Tree>, job: &Path, entries: &[Entry]) -> Result<Listing> {
    let mut listing = Listing::default();
    listing.warnings.extend(linked_folders(entries.iter()));
    listing.folders.extend(job.canonicalize());
    let job_name = job.file_name().unwrap_or_default().to_string_lossy();
    let mut trials = Vec::new();
    for folder in folders(entries) {
        let origin = format!("{job_name}/{}", folder.name);
        match read_result(&folder.path) {
            Ok(result) if result["task_name"].is_string() => {
                let (tree, path) = (Arc::clone(tree), folder.path.clone());
                trials.push(Trial { tree, path, origin, result });
            }
            _ if folder.path.join("config.json").is_file() => {
                listing.warnings.push(Code::PartialResults.warn(origin));
            }
            _ => {}
        }
    }
    trials
        .sort_by_cached_key(|it| (it.task_name().to_owned(), cell_text(&it.result["started_at"])));
    let is_one_arm = trials.iter().map(Trial::setting).all_equal();
    for trial in trials {
        let arm = if is_one_arm { UNNAMED.to_owned() } else { trial.setting() };
        trial.names(&arm, &mut listing);
        listing.scorers.note(&trial.facts());
        let case = trial.task_name().to_owned();
        let read = Box::new(move |task: &mut Task| Ok(vec![trial.read(task)?]));
        listing.parts.push(Part::unread(&case, Some(&arm), read));
    }
    Ok(listing)
}

struct Trial {
    tree: Arc<Tree>,
    path: PathBuf,
    origin: String,
    result: Value,
}

impl Trial {
    fn task_name(&self) -> &str {
        self.result["task_name"].as_str().unwrap_or_default()
    }

    fn agent(&self) -> Option<String> {
        cell_text(&self.result["agent_info"]["name"]).or(cell_text(&self.result["agent"]))
    }

    fn model(&self) -> Option<String> {
        cell_text(&self.result["config"]["agent"]["model_name"])
            .or(cell_text(&self.result["agent_info"]["model_info"]["name"]))
            .or(cell_text(&self.result["model"]))
    }

    fn skills(&self) -> Vec<String> {
        let paths =
            items(&self.result["config"]["agent"]["skills"]).iter().filter_map(Value::as_str);
        let name =
            |path: &str| Some(path.trim_end_matches('/').rsplit(['/', '\\']).next()?.to_owned());
        paths.filter_map(name).collect()
    }

    /// What tells the arms of one job apart.
    fn setting(&self) -> String {
        let with_skills = (!self.skills().is_empty()).then(|| "with skills".to_owned());
        [self.agent(), self.model(), with_skills].into_iter().flatten().join(" ")
    }

    /// Notes what the trial's arm is also known by.
    fn names(&self, arm: &str, listing: &mut Listing) {
        listing.alias(arm, self.agent().unwrap_or_default());
        listing.alias_model(arm, &self.model().unwrap_or_default());
        for skill in self.skills() {
            listing.arms_with_skill.insert(arm.to_owned());
            // A folder of skills does not name one.
            if skill != "skills" && !listing.skills.contains(&skill) {
                listing.skills.push(skill);
            }
        }
    }

    /// All that `result.json` says of the run.
    fn facts(&self) -> Attempt {
        let result = &self.result;
        let rewards = result["verifier_result"].get("rewards").unwrap_or(&result["rewards"]);
        let steps = items(&result["step_results"]);
        let phases = if steps.is_empty() { std::slice::from_ref(result) } else { steps };
        let tokens = |phase: &Value| {
            fields::tokens(&phase["agent_result"], &["n_input_tokens", "n_output_tokens"])
        };
        let usd = |phase: &Value| fields::positive(&phase["agent_result"]["cost_usd"]);
        // The trial's own time includes building its container and verifying.
        let seconds = |phase: &Value| {
            let agent = &phase["agent_execution"];
            fields::seconds_between(&agent["started_at"], &agent["finished_at"])
        };
        // Harbor may keep a reward that an error has made void.
        let is_void = result["reward_valid"] == false;
        let reward = |value| if is_void { None } else { fields::number(value) };
        let attempt = Attempt {
            scores: entries(rewards).map(|(name, it)| (name.to_owned(), reward(it))).collect(),
            cost: Cost {
                tokens: phases.iter().filter_map(tokens).reduce(u64::saturating_add),
                seconds: phases.iter().filter_map(seconds).sum1(),
                usd: phases.iter().filter_map(usd).sum1(),
            },
            ..Attempt::new(&self.origin, Output::NOTHING)
        };
        attempt.or_failed([result].into_iter().chain(steps).find_map(error_of_run))
    }

    fn read(&self, task: &mut Task) -> Result<Attempt> {
        let mut attempt = self.facts();
        let (mut files, mut cost, mut last) = (Vec::new(), Vec::new(), None);
        let mut earlier = Vec::<Turn>::new();
        for (prefix, folder) in self.steps()? {
            files.extend(self.artifacts(&folder, &prefix)?);
            let Some((log, transcript)) = self.transcript(&folder)? else { continue };
            attempt.trace.logs.push(log);
            cost.push(transcript.cost);
            if let Some(before) = last.replace(transcript) {
                let answer = before.answer().map(|text| Turn::new(Role::Assistant, text));
                earlier.extend(before.turns.into_iter().chain(answer));
            }
        }
        let has_failed = attempt.output.is_failed();
        if let Some(mut transcript) = last {
            transcript.turns.splice(..0, earlier);
            // One step's figures are not the run's.
            transcript.cost = cost.into_iter().exactly_one().unwrap_or_default();
            let has_no_answer = transcript.output == Output::Failed(transcript::NO_ANSWER.into());
            if has_no_answer && !files.is_empty() {
                transcript.output = Output::NOTHING;
            }
            if !has_failed {
                attempt.add_transcript(transcript);
            }
        }
        if let Output::Files(delivered) = &mut attempt.output {
            let is_taken = |file: &Document| files.iter().any(|it| it.path == file.path);
            for answer in delivered.iter_mut().filter(|answer| is_taken(answer)) {
                answer.path.insert_str(0, "final-");
            }
            delivered.append(&mut files);
        }
        let prompt =
            self.instruction().or(conversation::opening(&attempt.turns).map(str::to_owned));
        task.fill(Task { source_id: Some(self.task_name().to_owned()), ..Task::of_prompt(prompt) });
        Ok(attempt)
    }

    /// The folders that hold an agent's logs, each with the start of its files' names.
    fn steps(&self) -> Result<Vec<(String, PathBuf)>> {
        let folder = self.path.join("steps");
        let names = items(&self.result["step_results"]).iter().map(|step| &step["step_name"]);
        if !folder.is_dir() || names.len() == 0 {
            return Ok(vec![(String::new(), self.path.clone())]);
        }
        let listed = self.tree.list(&folder)?;
        let steps = names.filter_map(|name| folders(&listed).find(|entry| *name == entry.name));
        Ok(steps.map(|entry| (format!("{}/", entry.name), entry.path.clone())).collect())
    }

    /// The files below one of a trial's folders, which it may lack.
    fn files_in(&self, parent: &Path, name: &str) -> Result<Vec<Entry>> {
        let listed = self.tree.list(parent)?;
        let found = folders(&listed).find(|entry| entry.name == name);
        found.map_or(Ok(Vec::new()), |folder| self.tree.files(&folder.path))
    }

    fn artifacts(&self, step: &Path, prefix: &str) -> Result<Vec<Document>> {
        let mut entries = self.files_in(step, "artifacts")?;
        entries.retain(|entry| entry.name != "manifest.json");
        let mut files = self.tree.read(&entries)?;
        files.iter_mut().for_each(|file| file.path.insert_str(0, prefix));
        Ok(files)
    }

    /// The trajectory or, with none, the agent's own stream or session file.
    fn transcript(&self, step: &Path) -> Result<Option<(Document, Transcript)>> {
        let mut entries = [self.files_in(step, "agent")?, self.files_in(step, "trainer")?].concat();
        entries.retain(|entry| {
            let is_log = [".json", ".jsonl", ".txt"].iter().any(|end| entry.name.ends_with(end));
            entry.kind == Kind::File && is_log && !entry.name.contains("subagents/")
        });
        let is_trajectory = |name: &str| name == "trajectory.json" || name == "atif.json";
        entries.sort_by_key(|entry| (!is_trajectory(&entry.name), entry.name.contains('/')));
        let mut found = entries.iter().filter_map(|entry| {
            let text = read_text(&entry.path).ok()?;
            let transcript = transcript::of_agent_text(&text)?;
            Some((Document::new(&entry.name, text), transcript))
        });
        let Some((log, mut best)) = found.next() else { return Ok(None) };
        // A stream has no prompt, and a trajectory shows an error of the API as a message.
        for (_, other) in found {
            if best.turns.is_empty() {
                best.turns = other.turns;
            }
            if other.http_status.is_some() {
                best.output = other.output;
            }
        }
        Ok(Some((log, best)))
    }

    /// From the task's own folder, if that is still there, or from BenchFlow's copy.
    fn instruction(&self) -> Option<String> {
        let saved = json::read::<Value>(&self.path.join("prompts.json")).ok();
        saved.and_then(|prompts| fields::prose(&prompts[0])).or_else(|| {
            let folder = self.result["config"]["task"]["path"].as_str()?;
            // The path is relative to where Harbor was run, which is above its jobs.
            let trial = self.path.canonicalize().ok()?;
            let paths = trial.ancestors().map(|above| above.join(folder).join("instruction.md"));
            let text = read_text(&paths.into_iter().find(|path| path.is_file())?).ok()?;
            Some(text.trim().to_owned())
        })
    }
}

/// An error in verifying leaves the run whole, and only its reward missing.
fn error_of_run(result: &Value) -> Option<String> {
    let exception = first(result, &["exception_info", "error"]);
    let Some(kind) = exception["exception_type"].as_str() else {
        return cell_text(exception);
    };
    let is_in_verifier = ["Verifier", "Reward", "AddTests"].iter().any(|word| kind.contains(word));
    let message = exception["exception_message"].as_str().unwrap_or_default();
    (!is_in_verifier).then(|| format!("{kind}: {message}"))
}
