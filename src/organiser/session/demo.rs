//! A session of the built-in study, with the second reviewer's verdicts already in it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use serde_json::Value;

use super::{Plan, Scope, Session, create};
use crate::base::disk;
use crate::base::input::json::{Located, parse_values};
use crate::base::progress::Unwatched;
use crate::organiser::sources::{self, Request};
use crate::reviewer::{Location, MinFlaws, ReviewerName, Side, submission};

pub const USER: &str = "you";
const MODEL: &str = "model-labelled";
pub const NOTICE: &str = "This is an example: the study is model-written, and the second \
    reviewer's verdicts are model-labelled.";

static STUDY: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/demo");

/// Makes `demo` in `folder` and, beside it, a copy of the study for assertions to be written into.
pub fn create_in(folder: &Path, seed: u64) -> Result<Location> {
    let session = disk::free_path(folder, "demo");
    let study = disk::free_path(
        folder,
        &format!("{}-study", session.file_name().unwrap_or_default().display()),
    );
    let copied = fs::create_dir_all(&study).and_then(|()| STUDY.extract(&study));
    copied.with_context(|| format!("cannot write {}", study.display()))?;
    let request = Request {
        paths: vec![study.join("careful-code-workspace/iteration-1")],
        ..Request::default()
    };
    let plan = Plan {
        reviewers: vec![USER.parse()?, MODEL.parse()?],
        blinding: Default::default(),
        brief: format!(
            "{NOTICE}\n\nReview two pairs, or as many as you like. Then press `q` to go on."
        ),
        attachments: Vec::new(),
        scope: Scope::default(),
        earlier: None,
        seed,
        min_flaws: MinFlaws::LOWEST,
        asks_guess: true,
        notice: Some(NOTICE.to_owned()),
    };
    create(&session, sources::read(&request)?, &plan, &Unwatched)?;
    let session = Session::open(Location(session))?;
    let model = MODEL.parse()?;
    let verdicts = STUDY.get_file("verdicts.jsonl").and_then(|file| file.contents_utf8());
    let verdicts = parse_values(verdicts.context("the demo has no verdicts")?)?;
    let lines =
        verdicts.into_iter().map(|verdict| as_seen_by(&model, &session, verdict)).try_collect()?;
    submission::submit(&session.store, &model, lines)?;
    Ok(session.location)
}

/// The file names cases and arms, since pairs and sides are drawn anew each time.
fn as_seen_by(reviewer: &ReviewerName, session: &Session, mut verdict: Located) -> Result<Located> {
    let name = verdict.value.as_object_mut().and_then(|fields| fields.remove("case"));
    let case = session
        .index
        .case_finder()
        .find(name.as_ref().and_then(Value::as_str).unwrap_or_default())?;
    let pair = session
        .index
        .pairs()
        .find(|pair| pair.case == case.number)
        .context("a demo case has no pair")?;
    let assignment = session
        .store
        .assignments(reviewer)?
        .into_iter()
        .find(|assignment| assignment.pair == pair.id);
    let left = pair.arm_of(assignment.context("a demo pair has no reviewer")?.left).to_string();
    let arm_to_side = |arm: &mut Value| {
        let side = if *arm == *left { Side::Left } else { Side::Right };
        *arm = side.to_string().into();
    };
    arm_to_side(&mut verdict.value["choice"]);
    for flaw in verdict.value["flaws"].as_array_mut().into_iter().flatten() {
        arm_to_side(&mut flaw["side"]);
    }
    verdict.value["pair"] = pair.id.to_string().into();
    Ok(verdict)
}
