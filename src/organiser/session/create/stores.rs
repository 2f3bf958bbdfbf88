//! Splitting each blinded case between `review.db` and `key.db`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::Plan;
use super::since::{Earlier, Origin};
use crate::base::check::Checked;
use crate::base::document::Document;
use crate::organiser::blinding::assign;
use crate::organiser::key::{self, Study};
use crate::organiser::session::KEY_FILE;
use crate::organiser::study::{Arm, BlindCase, ByArm, Scrubbed, Warning};
use crate::reviewer::{
    self, Assignment, Bundle, Copies, PairId, REVIEW_FILE, Reviewer, Role, Setup, Store,
};

pub struct Stores {
    review_path: PathBuf,
    review: reviewer::Writer,
    key: key::Writer,
    random: ChaCha8Rng,
    ids: HashSet<PairId>,
    pairs: Vec<key::Pair>,
    /// One for each of `pairs`.
    origins: Vec<Origin>,
}

impl Stores {
    pub fn create(folder: &Path, plan: &Plan) -> Result<Self> {
        let review_path = folder.join(REVIEW_FILE);
        let random = match &plan.earlier {
            Some(earlier) => ChaCha8Rng::from_seed(earlier.vary(plan.seed)),
            None => ChaCha8Rng::seed_from_u64(plan.seed),
        };
        Ok(Self {
            review: reviewer::Writer::create(&review_path)?,
            review_path,
            key: key::Writer::create(&folder.join(KEY_FILE))?,
            random,
            ids: HashSet::new(),
            pairs: Vec::new(),
            origins: Vec::new(),
        })
    }

    pub fn attach(&mut self, files: &[Scrubbed]) -> Result<()> {
        self.review.fill(Bundle::ATTACHMENTS, shown(files))?;
        self.key.add_changes(Bundle::ATTACHMENTS, files)
    }

    pub fn add(&mut self, case: &BlindCase, origins: Vec<Origin>) -> Result<()> {
        self.origins.extend(origins);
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
        for (reviewer, assignments) in self.deal(plan) {
            self.review.assign(&reviewer, &assignments)?;
        }
        if let Some(earlier) = &plan.earlier {
            self.key.add_since(&self.since(earlier, plan))?;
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
        })?;
        match &plan.earlier {
            Some(earlier) => {
                let store = Store::open(&self.review_path)?;
                let pairs = self.pairs.iter().map(|pair| &pair.id).zip(&self.origins);
                earlier.carry_into(&store, pairs, &plan.reviewers)
            }
            None => Ok(()),
        }
    }

    /// Each reviewer's share: the carried pairs that were theirs, and then a draw of the others.
    fn deal(&mut self, plan: &Plan) -> Vec<(Reviewer, Vec<Assignment>)> {
        let names = plan.reviewers.iter().cloned();
        let members = names.map(|name| Reviewer { name, role: Role::Reviewer });
        let mut team = members.map(|reviewer| (reviewer, Vec::new())).collect_vec();
        let mut unread = Vec::new();
        for (pair, origin) in self.pairs.iter().zip(&self.origins) {
            let Origin::Carried(seats) = origin else {
                unread.push(pair);
                continue;
            };
            for seat in seats {
                let assignment = pair.assignment(seat.left);
                match team.iter_mut().find(|(reviewer, _)| *reviewer == seat.reviewer) {
                    Some((_, share)) => share.push(assignment),
                    None => team.push((seat.reviewer.clone(), vec![assignment])),
                }
            }
        }
        let drawn = assign::assign(unread.len(), plan.reviewers.len(), &mut self.random);
        for ((_, share), drawn) in team.iter_mut().zip(drawn) {
            share.extend(drawn.into_iter().map(|(pair, left)| unread[pair].assignment(left)));
        }
        team
    }

    fn since(&self, earlier: &Earlier, plan: &Plan) -> key::Since {
        let pairs = self.pairs.iter().zip(&self.origins);
        let familiar = pairs.filter(|(_, origin)| matches!(origin, Origin::Familiar));
        key::Since {
            session: earlier.name(),
            findings: earlier.findings.clone(),
            dismissed_notes: earlier.dismissed_notes.clone(),
            returning: earlier.returning(&plan.reviewers).iter().map(ToString::to_string).collect(),
            familiar_pairs: familiar.map(|(pair, _)| pair.id.to_string()).collect(),
        }
    }
}

fn shown(files: &[Scrubbed]) -> impl Iterator<Item = &Checked<Document>> {
    files.iter().map(|file| &file.shown)
}
