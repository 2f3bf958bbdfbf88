//! An Inspect log, as `.eval` or `.json`. Each holds one arm.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::base::input::{Limit, cell_text, decode, json, open_archive};
use crate::organiser::sources::arms::UNNAMED;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::sources::{Code, Output, transcript};
use crate::organiser::stats::mean;
use crate::organiser::study::Cost;

pub fn document(path: &Path, log: &Value) -> Result<Option<Listing>> {
    if log["eval"].get("task").is_none() {
        return Ok(None);
    }
    let mut listing = start(log);
    for sample in items(&log["samples"]) {
        add(&mut listing, path, sample);
    }
    ensure!(!listing.parts.is_empty(), NO_SAMPLES);
    Ok(Some(listing))
}

const NO_SAMPLES: &str = "this Inspect log has no samples; run the eval without --no-log-samples";

pub fn archive(path: &Path, bytes: &[u8]) -> Result<Option<Listing>> {
    let mut archive = open_archive(bytes)?;
    let mut members = BTreeMap::new();
    for index in 0..archive.len() {
        // A sample that was retried is there twice, and the last one stands.
        members.insert(archive.by_index_raw(index)?.name()?.to_string(), index);
    }
    let mut read = |name: &str, index| {
        let mut read = || {
            let mut member = archive.by_index(index)?;
            Limit::FileBytes.check(member.size())?;
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes)?;
            json::parse::<Value>(&decode(&bytes)?)
        };
        read().with_context(|| name.to_owned())
    };
    let header =
        ["header.json", "_journal/start.json"].iter().find_map(|name| members.get_key_value(*name));
    let Some((name, &index)) = header else {
        return Ok(None);
    };
    let mut listing = start(&read(name, index)?);
    for (name, &index) in &members {
        if name.starts_with("samples/") && name.ends_with(".json") {
            add(&mut listing, path, &read(name, index)?);
        }
    }
    ensure!(!listing.parts.is_empty(), NO_SAMPLES);
    Ok(Some(listing))
}

fn start(header: &Value) -> Listing {
    let mut listing = Listing::default();
    if let Some(model) = header["eval"]["model"].as_str() {
        listing.alias(UNNAMED, model);
        listing.alias(UNNAMED, model.rsplit('/').next().unwrap_or(model));
    }
    if header["status"] != "success" {
        listing.warnings.push(Code::PartialResults.warn(&header["status"]));
    }
    listing
}

fn add(listing: &mut Listing, path: &Path, sample: &Value) {
    let resolve = |text: String| {
        let attached = text
            .strip_prefix("attachment://")
            .and_then(|hash| sample["attachments"][hash].as_str());
        attached.map(str::to_owned).unwrap_or(text)
    };
    let choice = &sample["output"]["choices"][0];
    let answer = fields::prose(&sample["output"]["completion"])
        .or_else(|| transcript::chat::text_of(&choice["message"]["content"]));
    let output = match cell_text(&sample["error"]["message"]) {
        Some(error) => Output::Failed(error),
        None => fields::text_output(&answer.map(resolve).unwrap_or_default()),
    };
    let total = |usage: &Value, field| {
        entries(usage).filter_map(|(_, usage)| usage[field].as_f64()).reduce(|a, b| a + b)
    };
    // The usage of a sample includes its grader's.
    let own = |field| {
        let grader = sample["role_usage"]["grader"][field].as_f64().unwrap_or(0.0);
        total(&sample["model_usage"], field).map(|all| all - grader).filter(|own| *own > 0.0)
    };
    let scores = entries(&sample["scores"])
        .filter_map(|(name, score)| Some((name.to_owned(), value_of(&score["value"])?)));
    let id = cell_text(&sample["id"]);
    let mut attempt = Attempt {
        label: cell_text(&sample["epoch"]),
        scores: scores.collect(),
        cost: Cost {
            tokens: own("total_tokens").map(|tokens| tokens as u64),
            seconds: sample["total_time"].as_f64(),
            usd: own("total_cost"),
        },
        ..Attempt::new(
            format!("{}, sample {} epoch {}", path.display(), sample["id"], sample["epoch"]),
            output,
        )
    };
    attempt.trace.cut_off = fields::is_length_stop(&choice["stop_reason"]);
    let task = Task {
        source_id: id.clone(),
        expected: fields::prose(&sample["target"]),
        ..Task::of_prompt(fields::prompt(&sample["input"]).map(resolve))
    };
    listing.push(UNNAMED, id, task, attempt);
}

/// Correct, incorrect, partial and no answer are letters.
fn value_of(score: &Value) -> Option<f64> {
    match score.as_str() {
        Some("C") => Some(1.0),
        Some("P") => Some(0.5),
        Some("I" | "N") => Some(0.0),
        _ => fields::number(score)
            .or_else(|| mean(entries(score).filter_map(|(_, part)| value_of(part)))),
    }
}
