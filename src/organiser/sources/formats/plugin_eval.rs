//! `claude plugin eval`, whose result holds an answer only as the evidence of an `llm` grader.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::base::convert::with_extracted;
use crate::base::document::Document;
use crate::base::input::{cell_text, read_text};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::Listing;
use crate::organiser::sources::model::Output;
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript;
use crate::organiser::sources::warning::Code;
use crate::organiser::study::{Cost, Grade};

pub const FILE_NAME: &str = "aggregate-result.json";

pub fn document(path: &Path, result: &Value) -> Result<Option<Listing>> {
    let cases = items(&result["cases"]);
    if result.get("schemaVersion").is_none() || cases.iter().all(|case| case.get("arms").is_none())
    {
        return Ok(None);
    }
    let plugins = items(&result["suite"]["plugins"]);
    let mut listing = Listing {
        skills: plugins.iter().filter_map(|plugin| cell_text(&plugin["name"])).collect(),
        cases_path: evals_folder(path, result),
        ..Listing::default()
    };
    let problems = plugins.iter().filter_map(|plugin| cell_text(&plugin["problem"]));
    listing.warnings.extend(problems.map(|problem| Code::PluginProblem.warn(problem)));
    if result["partial"] == true {
        listing.warnings.push(Code::PartialResults.warn(&result["partialReason"]));
    }
    let mut has_answers = false;
    for case in cases {
        let task = Task {
            source_id: cell_text(&case["name"]),
            ..Task::of_prompt(fields::prose(&case["promptMarkdown"]))
        };
        for (arm, runs) in entries(&case["arms"]) {
            for (number, run) in (1..).zip(items(runs)) {
                let origin = format!("{}, {} {arm} {number}", path.display(), case["name"]);
                let attempt = attempt(origin, case, run);
                has_answers |= !attempt.output.files().is_empty();
                listing.push(arm, task.source_id.clone(), task.clone(), attempt);
            }
        }
    }
    ensure!(
        has_answers,
        "it holds no answer text: `claude plugin eval` keeps an answer only as the evidence of an \
         llm grader. \
         Add an llm grader to each case, or run it again with --keep-temp so that the traces stay"
    );
    Ok(Some(listing))
}

/// The folder that holds the cases. A plugin that was copied with its results has its own cases
/// above them; otherwise they are where the eval was run.
fn evals_folder(path: &Path, result: &Value) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let folders = items(&result["cases"]).iter().filter_map(|case| case["dir"].as_str());
    let folders: Vec<_> = folders.map(|folder| PathBuf::from(folder.replace('\\', "/"))).collect();
    let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
    let parents = folders.first()?.ancestors().skip(1).filter(holds_all);
    // Cases may be sorted into folders below `evals`.
    let evals = parents.clone().find(|it| it.ends_with("evals")).or(parents.into_iter().next())?;
    let suite_root = result["suite"]["root"].as_str().map(Path::new);
    let mut roots = path.ancestors().skip(1).take(5).chain(suite_root);
    let root = roots.find(|root| folders.iter().any(|folder| root.join(folder).is_dir()))?;
    root.join(evals).canonicalize().ok()
}

fn attempt(origin: String, case: &Value, run: &Value) -> Attempt {
    let results = items(&run["graders"]).iter().map(|result| {
        let grader = items(&case["graders"]).iter().find(|it| it["name"] == result["name"]);
        (grader.unwrap_or(&Value::Null), result)
    });
    let (mut files, mut answer, mut trace) = (Vec::<Document>::new(), None, None);
    for (grader, result) in results.clone().filter(|(grader, _)| grader["type"] == "llm") {
        let Some(evidence) = result["evidence"].as_str() else { continue };
        let focus = &grader["config"]["focus"];
        match (focus.as_str(), focus["path"].as_str()) {
            (_, Some(path)) if files.iter().all(|file| file.path != path) => {
                files.push(Document::new(path, evidence))
            }
            (Some("trace"), _) => trace = Some(evidence.to_owned()),
            (Some("last_message") | None, None) => answer = Some(evidence),
            _ => {}
        }
    }
    // The result names the path, so it is opened only if it is what a kept trace is called.
    let kept =
        run["tracePath"].as_str().map(Path::new).filter(|path| path.ends_with("trace.jsonl"));
    let trace = kept.filter(|path| path.is_file()).and_then(|path| read_text(path).ok()).or(trace);
    let transcript = trace.as_deref().and_then(transcript::of_text);
    let whole_answer = transcript.as_ref().and_then(|transcript| transcript.answer());
    let answer = answer.filter(|text| !is_elided(text)).or(whole_answer).or(answer);
    files.extend(answer.map(|text| Document::new("answer.md", text)));

    let scored = results.filter(|(_, result)| result["scored"] != false);
    let grades: Vec<_> = scored.filter_map(|(grader, result)| grade(grader, result)).collect();
    let is_graded = grades.iter().all(|grade| grade.passed.is_some());
    let of_trace = transcript.as_ref().map(|it| it.cost).unwrap_or_default();
    let judging = fields::number(&run["judgeCostUsd"]).unwrap_or(0.0);
    let cut_off = files.iter().filter_map(Document::text).any(is_elided)
        || transcript.is_some_and(|transcript| transcript.cut_off);
    let mut attempt = Attempt {
        grades,
        // The score counts a grader's error as a fail.
        score: if is_graded { fields::number(&run["score"]) } else { None },
        cost: Cost {
            tokens: of_trace.tokens,
            seconds: of_trace.seconds.or(fields::number(&run["durationSeconds"])),
            usd: fields::number(&run["costUsd"])
                .map(|total| total - judging)
                .filter(|usd| *usd > 0.0),
        },
        ..Attempt::new(origin, Output::Files(with_extracted(files)))
    };
    attempt.trace.cut_off = cut_off;
    attempt.trace.logs.extend(trace.map(|trace| Document::new("trace.jsonl", trace)));
    attempt.or_failed(cell_text(&run["error"]))
}

/// A judge is given only the head and the tail of a long text.
fn is_elided(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("[…") && line.ends_with(" chars elided…]"))
}

fn grade(grader: &Value, result: &Value) -> Option<Grade> {
    let explanation = result["explanation"].as_str().unwrap_or_default();
    let passed = match explanation.strip_prefix("grader threw:") {
        // A run that never wrote the file has failed. Any other error is the grader's own.
        Some(error) => error.ends_with("does not exist").then_some(false),
        None => result["passed"].as_bool(),
    };
    Some(Grade { text: grader_wording(grader).or(cell_text(&result["name"]))?, passed })
}

/// What a grader asks, since its name may be only `g1`.
pub fn grader_wording(grader: &Value) -> Option<String> {
    let config = &grader["config"];
    if grader["type"] != "regex" {
        return cell_text(&config["criteria"]);
    }
    let subject = config["target"]["path"].as_str().or(config["target"].as_str());
    let subject = subject.filter(|it| *it != "last_message").unwrap_or("The answer");
    let pattern = config["pattern"].as_str()?;
    Some(match config["match"].as_str().unwrap_or("contains") {
        "contains" => format!("{subject} matches /{pattern}/"),
        "not_contains" => format!("{subject} does not match /{pattern}/"),
        count => format!("{subject} matches /{pattern}/ ({count})"),
    })
}
