//! Cases are read and blinded in parallel, a batch at a time, so no study is ever held whole.

use std::sync::mpsc;
use std::thread;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Plan, Summary};
use crate::base::input::Limit;
use crate::base::progress::Progress;
use crate::organiser::blinding::{Blinder, Preflight};
use crate::organiser::sources::Source;
use crate::organiser::study::{Arm, BlindCase, LeftOut, Warning};

/// How many cases are in memory at each stage.
const BATCH: usize = 128;

/// Hands each blinded case to `keep`, in an order that depends on the seed alone.
pub fn blind_each(
    source: Source,
    blinder: &Blinder,
    plan: &Plan,
    progress: &dyn Progress,
    mut keep: impl FnMut(&BlindCase) -> Result<()>,
) -> Result<Summary> {
    progress.begin(source.cases.len());
    let Source { about, mut cases, mut warnings } = source;
    if plan.sample.is_some() {
        cases.shuffle(&mut ChaCha8Rng::seed_from_u64(!plan.seed));
    } else {
        Limit::Pairs.check(cases.iter().map(|case| case.pairs).sum::<usize>())?;
    }
    let mut summary = Summary { arms: about.arms, ..Summary::default() };
    let mut preflight = Preflight::default();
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
            if plan.sample.is_some_and(|wanted| summary.cases == wanted) {
                leave_out_of_sample(&mut case);
            }
            warnings.extend(noticed);
            preflight.observe(&case, signals);
            summary.add(&case);
            Limit::Pairs.check(summary.pairs)?;
            keep(&case)?;
            progress.step();
        }
        anyhow::Ok(())
    })?;
    ensure!(summary.pairs > 0, "found no pair to review: {}", summary.why_empty());
    summary.reading_minutes = preflight.reading_minutes();
    summary.warnings = preflight.warnings();
    summary.warnings.extend(Warning::merge(warnings));
    Ok(summary)
}

fn leave_out_of_sample(case: &mut BlindCase) {
    for pair in case.pairs.drain(..) {
        for arm in Arm::BOTH {
            case.runs[pair[arm]].left_out = Some(LeftOut::NotSampled);
        }
    }
}
