//! `claude plugin eval`, whose result holds an answer only as the evidence of an `llm` grader.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::base::document::Document;
use crate::base::input::{cell_text, read_text};
use crate::organiser::sources::cases::CasesFile;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::sources::{Code, Output, transcript};
use crate::organiser::study::{Cost, Grade};

pub const FILE_NAME: &str = "aggregate-result.json";

pub fn document(path: &Path, result: &Value) -> Result<Option<Listing>> {
    let cases = items(&result["cases"]);
    if result.get("schemaVersion").is_none() || cases.iter().all(|case| case.get("arms").is_none())
    {
        return Ok(None);
    }
    let plugins = items(&result["suite"]["plugins"]).iter();
    let evals = path
        .canonicalize()?
        .ancestors()
        .find(|it| it.ends_with("results"))
        .and_then(Path::parent)
        .map(CasesFile::target);
    let mut listing = Listing {
        skills: plugins.filter_map(|plugin| cell_text(&plugin["name"])).collect(),
        cases_file: evals.transpose()?,
        ..Listing::default()
    };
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
                has_answers |= matches!(&attempt.output, Output::Files(files) if !files.is_empty());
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

fn attempt(origin: String, case: &Value, run: &Value) -> Attempt {
    let (mut files, mut answer, mut trace) = (Vec::<Document>::new(), None, None);
    for result in items(&run["graders"]) {
        let grader = items(&case["graders"])
            .iter()
            .find(|it| it["name"] == result["name"] && it["type"] == "llm");
        let Some((grader, evidence)) = grader.zip(result["evidence"].as_str()) else {
            continue;
        };
        let focus = &grader["config"]["focus"];
        match (focus.as_str(), focus["path"].as_str()) {
            (_, Some(path)) if files.iter().all(|file| file.path != path) => {
                files.push(Document::new(path, evidence))
            }
            (Some("trace"), _) => trace = Some(evidence.to_owned()),
            (Some("last_message") | None, None) => {
                answer = Some(Document::new("answer.md", evidence))
            }
            _ => {}
        }
    }
    // The result names the path, so it is opened only if it is what a kept trace is called.
    let kept = run["tracePath"]
        .as_str()
        .map(Path::new)
        .filter(|path| path.ends_with("trace.jsonl") && path.is_file());
    let trace = trace.or_else(|| read_text(kept?).ok());
    let told = trace.as_deref().and_then(transcript::of_text);
    match (answer, told.as_ref().map(|told| &told.output)) {
        (Some(answer), _) => files.push(answer),
        (None, Some(Output::Files(answer))) => files.extend(answer.iter().cloned()),
        _ => {}
    }
    let scored = items(&run["graders"]).iter().filter(|result| result["scored"] != false);
    let grade = |result: &Value| {
        let threw =
            result["explanation"].as_str().is_some_and(|why| why.starts_with("grader threw:"));
        Some(Grade {
            text: cell_text(&result["name"])?,
            passed: result["passed"].as_bool().filter(|_| !threw),
        })
    };
    let mut attempt = Attempt {
        grades: scored.filter_map(grade).collect(),
        score: run["score"].as_f64(),
        cost: Cost {
            tokens: told.and_then(|told| told.cost.tokens),
            seconds: run["durationSeconds"].as_f64(),
            usd: run["costUsd"].as_f64(),
        },
        ..Attempt::new(
            origin,
            cell_text(&run["error"]).map_or(Output::Files(files), Output::Failed),
        )
    };
    attempt.trace.logs.extend(trace.map(|trace| Document::new("trace.jsonl", trace)));
    attempt
}
