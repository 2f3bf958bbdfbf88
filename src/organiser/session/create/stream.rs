//! Cases are read and blinded in parallel, a batch at a time, so no study is ever held whole.

use std::sync::mpsc;
use std::thread;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::scope::Selector;
use super::since::{Carrier, Origin};
use super::workload::Workload;
use super::{Plan, Summary};
use crate::base::input::Limit;
use crate::base::progress::Progress;
use crate::organiser::blinding::{Blinder, Preflight};
use crate::organiser::sources::Source;
use crate::organiser::study::{BlindCase, Warning};

/// How many cases are in memory at each stage.
const BATCH: usize = 128;

/// Hands each blinded case to `keep`, with the origin of each of its pairs. Their order depends on
/// the seed alone.
pub fn blind_each(
    source: Source,
    blinder: &Blinder,
    plan: &Plan,
    progress: &dyn Progress,
    mut keep: impl FnMut(&BlindCase, Vec<Origin>) -> Result<()>,
) -> Result<Summary> {
    progress.begin(source.cases.len());
    let Source { about, mut cases, mut warnings } = source;
    if plan.scope.sample.is_some() {
        cases.shuffle(&mut ChaCha8Rng::seed_from_u64(!plan.seed));
    }
    if plan.scope.is_whole() {
        Limit::Pairs.check(cases.iter().map(|case| case.pairs).sum::<usize>())?;
    }
    let mut summary = Summary { arms: about.arms, ..Summary::default() };
    let mut selector = Selector::new(&plan.scope);
    let mut preflight = Preflight::default();
    let mut workload = Workload::new(plan.reviewers.len());
    let mut carrier = Carrier::for_plan(plan, blinder)?;
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(1);
        scope.spawn(move || {
            for batch in &cases.into_iter().chunks(BATCH) {
                let blinded = batch.collect_vec().into_par_iter().map(|pending| {
                    let mut case = pending.read()?;
                    let warnings = std::mem::take(&mut case.warnings);
                    anyhow::Ok((blinder.blind(case)?, warnings))
                });
                if sender.send(blinded.collect::<Vec<_>>()).is_err() {
                    break;
                }
            }
        });
        for blinded in batches.into_iter().flatten() {
            let ((mut case, signals), noticed) = blinded?;
            selector.select(&mut case);
            warnings.extend(noticed);
            preflight.observe(&case, signals);
            let origins = match &mut carrier {
                Some(carrier) => carrier.carry_over(&mut case)?,
                None => vec![Origin::New; case.pairs.len()],
            };
            workload.add(&case, &origins);
            summary.add(&case, &origins);
            Limit::Pairs.check(summary.pairs)?;
            keep(&case, origins)?;
            progress.step();
        }
        anyhow::Ok(())
    })?;
    selector.ensure_every_name_matched()?;
    ensure!(summary.pairs > 0, "found no pair to review: {}", summary.why_empty());
    summary.reading_minutes = workload.minutes();
    summary.minutes_each = workload.minutes_each();
    summary.warnings = preflight.warnings();
    summary.warnings.extend(Warning::merge(warnings));
    summary.warnings.extend(carrier.iter().flat_map(Carrier::warnings));
    summary.warnings.extend(workload.warning());
    Ok(summary)
}
