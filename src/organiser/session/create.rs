//! Making a session: cases are read and blinded in parallel, and stream into the two stores.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use serde::Serialize;

use super::KEY_FILE;
use crate::base::disk;
use crate::base::document::Document;
use crate::base::input::Limit;
use crate::base::progress::Progress;
use crate::base::words::{count, list};
use crate::organiser::blinding::{Blinder, LeftOut, Options, Preflight, assign};
use crate::organiser::key::{self, Study};
use crate::organiser::sources::Source;
use crate::organiser::study::{Arm, BlindCase, ByArm, Scrubbed, Warning};
use crate::reviewer::{
    self, Bundle, MinFlaws, PairId, REVIEW_FILE, Reviewer, ReviewerName, Role, Setup,
};

/// How many cases are in memory at each stage.
const BATCH: usize = 128;
const UNFINISHED: &str = ".unfinished-";

pub struct Plan {
    pub reviewers: Vec<ReviewerName>,
    pub blinding: Options,
    pub brief: String,
    pub attachments: Vec<Document>,
    /// How many cases to draw.
    pub sample: Option<usize>,
    pub seed: u64,
    pub min_flaws: MinFlaws,
    pub asks_guess: bool,
    pub notice: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub arms: ByArm<String>,
    pub pairs: usize,
    pub cases: usize,
    pub left_out: Vec<LeftOutRun>,
    pub warnings: Vec<Warning>,
    pub withheld_files: usize,
    pub cuts: usize,
    /// For one reviewer to read every pair.
    pub reading_minutes: usize,
}

#[derive(Debug, Serialize)]
pub struct LeftOutRun {
    pub case: String,
    pub run: String,
    pub reason: String,
}

/// Does all that [`create`] does but write, and shows `look` each case.
pub fn preview(
    source: Source,
    plan: &Plan,
    progress: &dyn Progress,
    look: impl FnMut(&BlindCase) -> Result<()>,
) -> Result<Summary> {
    let blinder = Blinder::new(&source.about, &plan.blinding)?;
    stream(source, &blinder, plan, progress, look)
}

/// Makes `folder` whole or not at all.
pub fn create(
    folder: &Path,
    source: Source,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Summary> {
    ensure!(
        !folder.exists(),
        "{} exists already, and is never overwritten; choose another --name",
        folder.display()
    );
    let blinder = Blinder::new(&source.about, &plan.blinding)?;
    let parent = disk::folder_of(folder);
    let cannot_write = || format!("cannot write in {}", parent.display());
    let (scratch, lock) = scratch_folder(parent).with_context(cannot_write)?;
    let about = source.about.clone();
    let study = Study {
        arms: about.arms,
        skills: blinder.skill_names(),
        aliases: about.aliases,
        hidden: plan.blinding.hide.clone(),
        sources: about.roots.iter().map(|root| root.display().to_string()).collect(),
        cases_file: about.cases_file,
        notice: plan.notice.clone(),
    };
    let mut stores = Stores::create(scratch.path(), plan.seed).with_context(cannot_write)?;
    stores.attach(&blinder.scrub_shared(&plan.attachments))?;
    let summary = stream(source, &blinder, plan, progress, |case| {
        stores.add(case).with_context(cannot_write)
    })?;
    let brief = blinder.scrub_shared(&[Document::new("brief.md", &plan.brief)]);
    let brief = brief.iter().filter_map(|file| file.shown.text()).collect();
    let finish = || {
        stores.finish(plan, &study, brief, &summary.warnings)?;
        for file in [REVIEW_FILE, KEY_FILE] {
            disk::sync_file(&scratch.path().join(file))?;
        }
        drop(lock);
        fs::remove_file(scratch.path().join("lock"))?;
        disk::sync_folder(scratch.path())?;
        fs::rename(scratch.path(), folder)?;
        disk::sync_folder(parent)
    };
    finish().with_context(cannot_write)?;
    Ok(summary)
}

/// A hidden folder that stays locked while we live. Those of killed runs are cleared away.
fn scratch_folder(parent: &Path) -> Result<(tempfile::TempDir, File)> {
    fs::create_dir_all(parent)?;
    for entry in fs::read_dir(parent)?.flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(UNFINISHED);
        let is_free = |lock: File| lock.try_lock().is_ok();
        if is_ours && File::open(entry.path().join("lock")).is_ok_and(is_free) {
            // What cannot be cleared does no harm.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    let scratch = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(parent)?;
    let lock = File::create(scratch.path().join("lock"))?;
    // Some network drives have no locks, and there nothing is cleared either.
    let _ = lock.try_lock();
    Ok((scratch, lock))
}

/// Hands each blinded case to `keep`, in an order that depends on the seed alone.
fn stream(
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
    }
    let mut summary = Summary { arms: about.arms, ..Summary::default() };
    let mut preflight = Preflight::default();
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(1);
        scope.spawn(move || {
            for batch in &cases.into_iter().chunks(BATCH) {
                let blinded = batch.collect_vec().into_par_iter().map(|read| {
                    let mut case = read()?;
                    let warnings = std::mem::take(&mut case.warnings);
                    anyhow::Ok((blinder.blind(case), warnings))
                });
                if sender.send(blinded.collect::<Vec<_>>()).is_err() {
                    break;
                }
            }
        });
        for blinded in batches.into_iter().flatten() {
            let ((mut case, signals), noticed) = blinded?;
            if plan.sample.is_some_and(|wanted| summary.cases == wanted) {
                leave_out(&mut case);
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

fn leave_out(case: &mut BlindCase) {
    for pair in case.pairs.drain(..) {
        for arm in Arm::BOTH {
            case.runs[pair[arm]].left_out = Some(LeftOut::NotSampled.to_string());
        }
    }
}

impl Summary {
    fn add(&mut self, case: &BlindCase) {
        self.pairs += case.pairs.len();
        self.cases += usize::from(!case.pairs.is_empty());
        for run in &case.runs {
            match &run.left_out {
                Some(reason) => self.left_out.push(LeftOutRun {
                    case: case.facts.id.clone(),
                    run: run.facts.label.clone(),
                    reason: reason.clone(),
                }),
                None => {
                    self.withheld_files += run.withheld.len();
                    self.cuts += run.files.iter().map(|file| file.cuts.0.len()).sum::<usize>();
                }
            }
        }
    }

    /// "3 runs (no partner in the other arm) and 2 runs (identical to its partner)".
    pub fn left_out_reasons(&self) -> String {
        let reasons = BTreeMap::from_iter(self.left_out.iter().counts_by(|run| &run.reason));
        list(reasons.iter().map(|(reason, &runs)| format!("{} ({reason})", count(runs, "run"))))
    }

    fn why_empty(&self) -> String {
        let ByArm { treatment, baseline } = &self.arms;
        match self.left_out.is_empty() {
            true => format!("{treatment} and {baseline} have no runs"),
            false => format!("{treatment} and {baseline} have {}", self.left_out_reasons()),
        }
    }
}

struct Stores {
    review: reviewer::Writer,
    key: key::Writer,
    random: ChaCha8Rng,
    ids: HashSet<PairId>,
    pairs: Vec<key::Pair>,
}

impl Stores {
    fn create(folder: &Path, seed: u64) -> Result<Self> {
        Ok(Self {
            review: reviewer::Writer::create(&folder.join(REVIEW_FILE))?,
            key: key::Writer::create(&folder.join(KEY_FILE))?,
            random: ChaCha8Rng::seed_from_u64(seed),
            ids: HashSet::new(),
            pairs: Vec::new(),
        })
    }

    fn attach(&mut self, files: &[Scrubbed]) -> Result<()> {
        self.review.fill(Bundle::ATTACHMENTS, shown(files))?;
        self.key.add_changes(Bundle::ATTACHMENTS, files)
    }

    fn add(&mut self, case: &BlindCase) -> Result<()> {
        let mut task = None;
        if !case.pairs.is_empty() {
            let bundle = *task.insert(self.review.add(shown(&case.task))?);
            self.key.add_changes(bundle, &case.task)?;
        }
        let number = self.key.add_case(&case.facts, task)?;
        let mut bundles = vec![None; case.runs.len()];
        for pair in &case.pairs {
            // A coin decides which output is stored first.
            let first = assign::any_arm(&mut self.random);
            for run in [pair[first], pair[first.other()]] {
                bundles[run] = Some(self.review.add(shown(&case.runs[run].files))?);
            }
        }
        let runs = case.runs.iter().zip(&bundles);
        let runs: Vec<_> =
            runs.map(|(run, &bundle)| self.key.add_run(number, run, bundle)).try_collect()?;
        for (pair, task) in case.pairs.iter().cartesian_product(task) {
            let bundles =
                ByArm::try_from_fn(|arm| bundles[pair[arm]].context("a run is unstored"))?;
            let id = self.new_id();
            self.review.add_pair(&id, task, [bundles.treatment, bundles.baseline])?;
            self.pairs.push(key::Pair {
                id,
                case: number,
                runs: pair.map(|run| runs[run]),
                bundles,
            });
        }
        Ok(())
    }

    fn new_id(&mut self) -> PairId {
        // No vowels, so no words, and a letter first, so no spreadsheet reads a number.
        const MARKS: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
        loop {
            let choices = [&MARKS[..19], MARKS, &MARKS[19..], MARKS, MARKS, MARKS];
            let marks = choices.iter().filter_map(|marks| marks.choose(&mut self.random));
            let id = PairId(marks.map(|&mark| char::from(mark)).collect());
            if self.ids.insert(id.clone()) {
                return id;
            }
        }
    }

    fn finish(
        mut self,
        plan: &Plan,
        study: &Study,
        brief: String,
        warnings: &[Warning],
    ) -> Result<()> {
        let shares = assign::assign(self.pairs.len(), plan.reviewers.len(), &mut self.random);
        for (name, share) in plan.reviewers.iter().zip(shares) {
            let reviewer = Reviewer { name: name.clone(), role: Role::Reviewer };
            let seats = share.into_iter().map(|(pair, left)| self.pairs[pair].seat(left));
            self.review.seat(&reviewer, &seats.collect_vec())?;
        }
        let id = hex::encode(rand::random::<[u8; 16]>());
        let commitment = self.key.finish(&id, plan.seed, study, &self.pairs, warnings)?;
        self.review.finish(&Setup {
            id,
            commitment,
            min_flaws: plan.min_flaws,
            asks_guess: plan.asks_guess,
            brief,
            packet_for: None,
        })
    }
}

fn shown(files: &[Scrubbed]) -> impl Iterator<Item = &Document> {
    files.iter().map(|file| &file.shown)
}
