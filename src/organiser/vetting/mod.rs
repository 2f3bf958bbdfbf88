//! Settling a session's suspects: on a screen, all by cutting, or with a model.

mod copies;
mod model;
pub mod screen;

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use crate::organiser::blinding::{Blinder, Choice, Ruling};
use crate::organiser::key::{DecidedBy, Decision, Key, PairRef, Suspects};
use crate::organiser::session::Session;
use crate::organiser::study::{Arm, PairNumber, RunNumber, Scrubbed, Suspect, Unit};
use crate::reviewer::{Bundle, Location, Phase};

/// Equal suspects get one ruling, wherever they stand.
pub type Rulings = HashMap<(Unit, String), Ruling>;

/// What one use of `vet` did.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Outcome {
    /// How many are still unsettled.
    pub suspects: usize,
    pub cut: usize,
    pub kept: usize,
    pub pairs_left_out: usize,
    /// Pairs that were not changed, because someone has begun on them.
    pub pairs_left_alone: usize,
    /// With a model: the outputs that it read, and the texts that it named to no effect.
    pub outputs_read: usize,
    pub refused: usize,
    pub not_found: usize,
}

/// For the commands that only mention suspects.
#[derive(Debug, Clone, Copy)]
pub struct Unsettled {
    pub suspects: usize,
    pub can_be_vetted: bool,
}

/// `None` where that cannot be known: in a packet, without the key, or in an older session.
pub fn unsettled(location: &Location) -> Option<Unsettled> {
    let suspects = Key::count_suspects(&Session::key_path(location)).ok()??;
    if suspects == 0 {
        return Some(Unsettled { suspects, can_be_vetted: false });
    }
    let session = Session::open(location.clone()).ok()?;
    let can_be_vetted =
        Vetting::new(&session).and_then(|vetting| vetting.has_open_suspect()).ok()?;
    Some(Unsettled { suspects, can_be_vetted })
}

pub struct Vetting<'a> {
    session: &'a Session,
    blinder: Blinder,
    bundles: HashMap<Bundle, Owner<'a>>,
    outcome: Outcome,
    left_alone: HashSet<PairNumber>,
    left_out: HashSet<PairNumber>,
}

/// Whose files a bundle holds.
#[derive(Default)]
struct Owner<'a> {
    /// `None` for a task.
    run: Option<RunNumber>,
    pairs: Vec<PairRef<'a>>,
}

impl<'a> Vetting<'a> {
    pub fn new(session: &'a Session) -> Result<Self> {
        ensure!(
            session.key.suspects().count()?.is_some(),
            "an earlier blindpair made this session, which keeps its text as it is; \
             to vet the study, make a session of it again with `blindpair new`"
        );
        let mut bundles = HashMap::<Bundle, Owner>::new();
        for pair in session.index.pairs() {
            for arm in Arm::BOTH {
                bundles.insert(
                    pair.bundles[arm],
                    Owner { run: Some(pair.runs[arm]), pairs: vec![pair] },
                );
            }
            if let Some(task) = pair.case().task {
                bundles.entry(task).or_default().pairs.push(pair);
            }
        }
        let (outcome, left_alone, left_out) = Default::default();
        Ok(Self { session, blinder: session.blinder()?, bundles, outcome, left_alone, left_out })
    }

    /// The suspects that can still be settled, in the order of the key.
    pub fn open_suspects(&mut self) -> Result<Vec<Suspect>> {
        let key = self.session.key.suspects();
        let bundles = self.open_among(key.bundles()?, key)?;
        let suspects = bundles.into_iter().map(|bundle| key.of(bundle)).flatten_ok();
        suspects.map_ok(|(_, suspect)| suspect).collect()
    }

    /// Cuts every suspect sentence whole, and renames in code.
    pub fn cut_all(&mut self) -> Result<()> {
        // A cut can join two pieces of text into a name. The bound is for a text built to do so.
        const MOST_ROUNDS: usize = 5;
        let cut = Ruling { choice: Some(Choice::Cut), parts: Vec::new() };
        for _ in 0..MOST_ROUNDS {
            let suspects = self.open_suspects()?.into_iter();
            let rulings: Rulings = suspects.map(|it| ((it.unit, it.text), cut.clone())).collect();
            if rulings.is_empty() {
                break;
            }
            self.apply(&rulings, DecidedBy::CutAll)?;
        }
        Ok(())
    }

    /// Carries out every ruling or none.
    pub fn apply(&mut self, rulings: &Rulings, by: DecidedBy) -> Result<()> {
        let ruling_on = |suspect: &Suspect| rulings.get(&(suspect.unit, suspect.text.clone()));
        let bundles = self.session.key.suspects().bundles()?;
        self.rewrite(bundles, |vetting, key, bundle, files| {
            let mut leaves = false;
            for (file, suspect) in
                files.iter().flat_map(|file| file.suspects.iter().map(move |it| (file, it)))
            {
                let Some(Ruling { parts, choice }) = ruling_on(suspect) else { continue };
                let mut record = |text: &str, decision| {
                    vetting.record(key, bundle, &file.shown.path, text, decision, by)
                };
                for part in parts.iter().filter_map(|part| suspect.text.get(part.clone())) {
                    record(part, Decision::CutPart)?;
                }
                match choice {
                    Some(Choice::Cut) => record(&suspect.text, Decision::Cut)?,
                    Some(Choice::Keep) => record(&suspect.text, Decision::Keep)?,
                    Some(Choice::LeaveOutPair) => record(&suspect.text, Decision::LeaveOut)?,
                    None => {}
                }
                leaves |= *choice == Some(Choice::LeaveOutPair);
            }
            Ok((!leaves).then(|| vetting.blinder.vetter().apply(files, ruling_on)))
        })
    }

    pub fn finish(mut self) -> Result<Outcome> {
        let key = self.session.key.suspects();
        if key.has_removed_text()? {
            self.session.store.erase_deleted()?;
        }
        self.outcome.suspects = key.count()?.unwrap_or_default();
        self.outcome.pairs_left_alone = self.left_alone.len();
        self.outcome.pairs_left_out = self.left_out.len();
        Ok(self.outcome)
    }

    /// The one place where stored text changes. `change` gives a bundle's new files, or `None` to
    /// leave its pairs out. Both stores change together or not at all.
    fn rewrite(
        &mut self,
        bundles: Vec<Bundle>,
        mut change: impl FnMut(
            &mut Self,
            Suspects,
            Bundle,
            Vec<Scrubbed>,
        ) -> Result<Option<Vec<Scrubbed>>>,
    ) -> Result<()> {
        let Session { store, location, .. } = self.session;
        let before = (self.outcome.clone(), self.left_out.clone());
        let written = store.rewrite_with(&Session::key_path(location), |db| {
            let key = Suspects(db);
            // Asked again under the lock, since a reviewer may have begun in the meantime.
            for bundle in self.open_among(bundles, key)? {
                let Some(Owner { run, pairs }) = self.bundles.get(&bundle) else { continue };
                let (run, pairs) = (*run, pairs.clone());
                if pairs.iter().all(|pair| self.left_out.contains(&pair.number)) {
                    continue;
                }
                let files = key.load(bundle, store.checked_files(bundle)?)?;
                let is_reviewable = |files: &Vec<Scrubbed>| {
                    run.is_none() || files.iter().any(|file| file.shown.is_reviewable())
                };
                let documents = copies::texts_behind(&files);
                match change(self, key, bundle, files)?.filter(is_reviewable) {
                    Some(files) => {
                        store.rewrite_files(bundle, files.iter().map(|file| &file.shown))?;
                        key.replace(bundle, run, &files)?;
                        if run.is_some() && !documents.is_empty() {
                            let is_changed = documents != copies::texts_behind(&files);
                            for pair in pairs {
                                copies::settle(store, key, pair, is_changed)?;
                            }
                        }
                    }
                    None => pairs.into_iter().try_for_each(|pair| self.leave_out(pair, key))?,
                }
            }
            Ok(())
        });
        if written.is_err() {
            (self.outcome, self.left_out) = before;
        }
        written
    }

    fn leave_out(&mut self, pair: PairRef, key: Suspects) -> Result<()> {
        if !self.left_out.insert(pair.number) {
            return Ok(());
        }
        let store = &self.session.store;
        for arm in Arm::BOTH {
            let bundle = pair.bundles[arm];
            key.leave_out(pair.runs[arm], &key.load(bundle, store.checked_files(bundle)?)?)?;
            key.forget(bundle)?;
        }
        store.remove_pair(&pair.id)?;
        if let Some(task) = pair.case().task
            && store.checked_files(task)?.is_empty()
        {
            key.forget(task)?;
        }
        Ok(())
    }

    fn record(
        &mut self,
        key: Suspects,
        bundle: Bundle,
        path: &str,
        text: &str,
        decision: Decision,
        by: DecidedBy,
    ) -> Result<()> {
        match decision {
            Decision::Cut | Decision::CutPart => self.outcome.cut += 1,
            Decision::Keep => self.outcome.kept += 1,
            Decision::Read => self.outcome.outputs_read += 1,
            Decision::Refused => self.outcome.refused += 1,
            Decision::NotFound => self.outcome.not_found += 1,
            Decision::LeaveOut => {}
        }
        key.record(bundle, path, text, decision, by)
    }

    /// The bundles that may still be changed. The pairs that bar the others are counted.
    fn open_among(&mut self, bundles: Vec<Bundle>, key: Suspects) -> Result<Vec<Bundle>> {
        let mut open = Vec::new();
        for bundle in bundles {
            let begun = self.begun_pairs(bundle, key)?;
            if begun.is_empty() {
                open.push(bundle);
            }
            self.left_alone.extend(begun);
        }
        Ok(open)
    }

    fn has_open_suspect(&self) -> Result<bool> {
        let key = self.session.key.suspects();
        let mut begun = key.bundles()?.into_iter().map(|bundle| self.begun_pairs(bundle, key));
        begun.by_ref().process_results(|mut begun| begun.any(|pairs| pairs.is_empty()))
    }

    /// Of the pairs that show a bundle, those whose text somebody may be relying on.
    fn begun_pairs(&self, bundle: Bundle, key: Suspects) -> Result<Vec<PairNumber>> {
        let store = &self.session.store;
        let is_frozen = store.phase()? != Phase::Verdicts;
        let mut begun = Vec::new();
        for pair in self.bundles.get(&bundle).into_iter().flat_map(|owner| &owner.pairs) {
            if is_frozen || store.is_begun(&pair.id)? || key.is_judged(&pair.id)? {
                begun.push(pair.number);
            }
        }
        Ok(begun)
    }
}
