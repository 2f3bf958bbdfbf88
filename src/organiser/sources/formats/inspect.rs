//! An Inspect log, as `.eval` or `.json`. Each holds one arm.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::rows::Scores;
use crate::base::input::{Limit, cell_text, decode, json, open_archive};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::conversation::Role;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Listing, UNNAMED};
use crate::organiser::sources::model::Output;
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript::chat;
use crate::organiser::sources::warning::Code;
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
        listing.alias_model(UNNAMED, model);
    }
    if header["status"] != "success" {
        listing.warnings.push(Code::PartialResults.warn(&header["status"]));
    }
    listing
}

fn add(listing: &mut Listing, path: &Path, sample: &Value) {
    let choice = &sample["output"]["choices"][0];
    let answer = fields::prose(&sample["output"]["completion"])
        .or_else(|| chat::text_of(&choice["message"]["content"], Role::Assistant));
    let mut answer = answer.unwrap_or_default();
    resolve(&mut answer, sample);
    let origin = format!("{}, sample {} epoch {}", path.display(), sample["id"], sample["epoch"]);
    let mut attempt = Attempt {
        label: cell_text(&sample["epoch"]),
        scores: scores(&sample["scores"]),
        cost: cost(sample),
        ..Attempt::new(origin, Output::of_text(&answer))
    };
    attempt.trace.cut_off = fields::is_early_stop(&choice["stop_reason"]);
    let limit =
        cell_text(&sample["limit"]["type"]).map(|kind| format!("stopped at its {kind} limit"));
    let error = cell_text(&sample["error"]["message"]).or(cell_text(&sample["output"]["error"]));
    let id = cell_text(&sample["id"]);
    listing.push(UNNAMED, id, task(sample), attempt.or_failed(error.or(limit)));
}

/// Long texts are stored once, and referred to by their hash.
fn resolve(text: &mut String, sample: &Value) {
    let hash = text.strip_prefix("attachment://");
    if let Some(attached) = hash.and_then(|hash| sample["attachments"][hash].as_str()) {
        attached.clone_into(text);
    }
}

/// From the sample's input, since its messages hold what each arm's solver added.
fn task(sample: &Value) -> Task {
    let mut task = Task {
        source_id: cell_text(&sample["id"]),
        expected: fields::prose(&sample["target"]),
        ..Task::of_input(&sample["input"])
    };
    let mut texts =
        task.turns.iter_mut().map(|turn| &mut turn.text).chain(&mut task.prompt).collect_vec();
    texts.iter_mut().for_each(|text| resolve(text, sample));
    let choices = ('A'..='Z').zip(items(&sample["choices"]).iter().filter_map(cell_text));
    if let Some(question) = texts.last_mut() {
        question.extend(choices.map(|(letter, choice)| format!("\n\n{letter}) {choice}")));
    }
    task
}

/// A scorer whose value is an object gives a score for each key.
fn scores(by_scorer: &Value) -> Scores {
    let mut scores = Vec::new();
    for (scorer, score) in entries(by_scorer) {
        let value = &score["value"];
        if value.is_object() {
            scores.extend(entries(value).map(|(key, it)| (format!("{scorer}.{key}"), number(it))));
        } else {
            scores.push((scorer.to_owned(), number(value)));
        }
    }
    scores
}

/// Correct, incorrect, partial and no answer are letters.
fn number(value: &Value) -> Option<f64> {
    match value.as_str() {
        Some("C") => Some(1.0),
        Some("P") => Some(0.5),
        Some("I" | "N") => Some(0.0),
        _ => fields::number(value),
    }
}

/// A sample's own totals include its graders', so the share of those is taken off.
fn cost(sample: &Value) -> Cost {
    let events = items(&sample["events"]);
    let scoring = scoring_events(events);
    let own = |field: &str| {
        let figure = |usage: &Value| fields::number(&usage[field]);
        let total: f64 = entries(&sample["model_usage"]).filter_map(|it| figure(it.1)).sum();
        // A call that the cache answered is in no total.
        let calls = scoring.iter().filter(|it| it["event"] == "model" && it["cache"] != "read");
        let graders = calls.filter_map(|call| figure(&call["output"]["usage"])).sum1();
        let own = total - graders.or(figure(&sample["role_usage"]["grader"])).unwrap_or(0.0);
        (own > 0.0).then_some(own)
    };
    let last_phase = scoring.iter().find(|event| event["type"] == "scorers");
    let scoring_time = last_phase
        .zip(scoring.last())
        .and_then(|(start, end)| fields::seconds_between(&start["timestamp"], &end["timestamp"]));
    let seconds =
        fields::number(&sample["total_time"]).map(|total| total - scoring_time.unwrap_or(0.0));
    Cost {
        tokens: own("total_tokens").map(|tokens| tokens as u64),
        seconds: seconds.filter(|seconds| *seconds > 0.0),
        usd: own("total_cost"),
    }
}

/// The events inside a scorer's span. Older logs have steps in place of spans.
fn scoring_events(events: &[Value]) -> Vec<&Value> {
    let (mut spans, mut in_step, mut found) = (HashSet::new(), false, Vec::new());
    for event in events {
        let is_scorer = event["type"] == "scorer" || event["type"] == "scorers";
        match event["event"].as_str() {
            Some("span_begin") if is_scorer || spans.contains(&event["parent_id"]) => {
                spans.insert(&event["id"]);
            }
            Some("step") if is_scorer => in_step = event["action"] == "begin",
            _ => {}
        }
        if in_step || spans.contains(&event["span_id"]) || spans.contains(&event["id"]) {
            found.push(event);
        }
    }
    found
}
