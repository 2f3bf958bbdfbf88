//! Splitting each blinded case between `review.db` and `key.db`.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::Plan;
use crate::base::check::Checked;
use crate::base::document::Document;
use crate::organiser::blinding::assign;
use crate::organiser::key::{self, Study};
use crate::organiser::session::KEY_FILE;
use crate::organiser::study::{Arm, BlindCase, ByArm, Scrubbed, Warning};
use crate::reviewer::{self, Bundle, Copies, PairId, REVIEW_FILE, Reviewer, Role, Setup};

pub struct Stores {
    review: reviewer::Writer,
    key: key::Writer,
    random: ChaCha8Rng,
    ids: HashSet<PairId>,
    pairs: Vec<key::Pair>,
}

impl Stores {
    pub fn create(folder: &Path, seed: u64) -> Result<Self> {
        Ok(Self {
            review: reviewer::Writer::create(&folder.join(REVIEW_FILE))?,
            key: key::Writer::create(&folder.join(KEY_FILE))?,
            random: ChaCha8Rng::seed_from_u64(seed),
            ids: HashSet::new(),
            pairs: Vec::new(),
        })
    }

    pub fn attach(&mut self, files: &[Scrubbed]) -> Result<()> {
        self.review.fill(Bundle::ATTACHMENTS, shown(files))?;
        self.key.add_changes(Bundle::ATTACHMENTS, files)
    }

    pub fn add(&mut self, case: &BlindCase) -> Result<()> {
        let mut task = None;
        if !case.pairs.is_empty() {
            let bundle = self.review.add(shown(&case.task))?;
            self.key.add_changes(bundle, &case.task)?;
            task = Some(bundle);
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
            let outputs = [bundles.treatment, bundles.baseline];
            self.review.add_pair(&id, task, outputs)?;
            let mut files = Arm::BOTH.iter().flat_map(|&arm| &case.runs[pair[arm]].files);
            if files.any(Scrubbed::is_suspect_document) {
                self.review.set_copies(outputs, Copies::Waiting)?;
            }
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
        loop {
            let id = PairId::random(&mut self.random);
            if self.ids.insert(id.clone()) {
                return id;
            }
        }
    }

    pub fn finish(
        mut self,
        plan: &Plan,
        study: &Study,
        brief: Checked<String>,
        warnings: &[Warning],
    ) -> Result<()> {
        let shares = assign::assign(self.pairs.len(), plan.reviewers.len(), &mut self.random);
        for (name, share) in plan.reviewers.iter().zip(shares) {
            let reviewer = Reviewer { name: name.clone(), role: Role::Reviewer };
            let assignments =
                share.into_iter().map(|(pair, left)| self.pairs[pair].assignment(left));
            self.review.assign(&reviewer, &assignments.collect_vec())?;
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

fn shown(files: &[Scrubbed]) -> impl Iterator<Item = &Checked<Document>> {
    files.iter().map(|file| &file.shown)
}
