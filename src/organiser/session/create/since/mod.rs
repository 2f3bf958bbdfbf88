//! Carrying over what an earlier review settled, so that only what changed is read again.

mod earlier;
mod fingerprint;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use anyhow::Result;
use earlier::Seat;
pub use earlier::{Earlier, Origin};
use fingerprint::Fingerprint;
use itertools::Itertools;

use super::Plan;
use crate::base::check::{Names, Searchable};
use crate::base::words::count;
use crate::organiser::blinding::Blinder;
use crate::organiser::key::PairRef;
use crate::organiser::study::{Arm, BlindCase, ByArm, PairNumber, Scrubbed, Warning};
use crate::reviewer::{Bundle, Role};

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Code {
    OneSideNew,
    NotCarried,
}

/// Why a pair that has not changed must be read again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum Obstacle {
    #[strum(to_string = "the attached files are not those of the earlier review")]
    OtherAttachments,
    #[strum(to_string = "the text that was reviewed has a term that --hide now takes out")]
    NewlyHiddenTerm,
    #[strum(to_string = "a verdict has fewer flaws than --min-flaws now asks for")]
    TooFewFlaws,
    #[strum(to_string = "its tie-breaker is now a reviewer")]
    TieBreakerReviews,
    #[strum(to_string = "it was only skipped, by someone who no longer reviews")]
    SkippedByOthers,
}

/// Recognises the earlier session's pairs among new cases as they stream past.
pub struct Carrier<'a> {
    earlier: &'a Earlier,
    plan: &'a Plan,
    /// The reviewed pairs that no new pair has claimed yet, by their task and outputs.
    unclaimed: HashMap<[Fingerprint; 3], VecDeque<PairNumber>>,
    reviewed_outputs: HashSet<Fingerprint>,
    has_same_attachments: bool,
    newly_hidden: Names,
    familiar_pairs: usize,
    obstacles: BTreeMap<Obstacle, usize>,
}

impl<'a> Carrier<'a> {
    /// `None` where the plan has no earlier session.
    pub fn for_plan(plan: &'a Plan, blinder: &Blinder) -> Result<Option<Self>> {
        let Some(earlier) = &plan.earlier else {
            return Ok(None);
        };
        let attachments = blinder.scrub_shared(&plan.attachments);
        let hidden = plan.blinding.hide.iter();
        let mut carrier = Self {
            earlier,
            plan,
            unclaimed: HashMap::new(),
            reviewed_outputs: HashSet::new(),
            // Flaws may cite them, so they are compared as reviewers see them.
            has_same_attachments: Fingerprint::of_shown(&attachments)
                == Fingerprint::of_shown(&earlier.files(Bundle::ATTACHMENTS)?),
            newly_hidden: Names::new(hidden.filter(|term| !earlier.hidden().contains(term)))?,
            familiar_pairs: 0,
            obstacles: BTreeMap::new(),
        };
        for (_, pairs) in &earlier.reviewed_pairs().chunk_by(|pair| pair.case) {
            carrier.learn_case(&pairs.collect_vec())?;
        }
        Ok(Some(carrier))
    }

    /// `pairs` are all of one case, so that its task is read once.
    fn learn_case(&mut self, pairs: &[PairRef]) -> Result<()> {
        let task = Fingerprint::of_originals(&self.earlier.task(pairs[0])?);
        for &pair in pairs {
            let ByArm { treatment, baseline } =
                self.earlier.outputs(pair)?.map(|files| Fingerprint::of_originals(&files));
            self.reviewed_outputs.extend([treatment, baseline]);
            self.unclaimed.entry([task, treatment, baseline]).or_default().push_back(pair.number);
        }
        Ok(())
    }

    /// Gives the origin of each of the case's pairs. A carried pair gets back the text that was
    /// reviewed, with its cuts and its vetting, since its flaws cite that text.
    pub fn carry_over(&mut self, case: &mut BlindCase) -> Result<Vec<Origin>> {
        let task = Fingerprint::of_originals(&case.task);
        let mut origins = Vec::new();
        for runs in case.pairs.clone() {
            let ByArm { treatment, baseline } =
                runs.map(|run| Fingerprint::of_originals(&case.runs[run].files));
            let unchanged = self.unclaimed.get_mut(&[task, treatment, baseline]);
            if let Some(number) = unchanged.and_then(VecDeque::pop_front)
                && let Some(seats) = self.carry(self.earlier.pair(number), case, runs)?
            {
                origins.push(Origin::Carried(seats));
            } else if [treatment, baseline].iter().any(|it| self.reviewed_outputs.contains(it)) {
                self.familiar_pairs += 1;
                origins.push(Origin::Familiar);
            } else {
                origins.push(Origin::New);
            }
        }
        Ok(origins)
    }

    /// Returns `None`, and leaves the case as it is, if the pair must be read again.
    fn carry(
        &mut self,
        pair: PairRef,
        case: &mut BlindCase,
        runs: ByArm<usize>,
    ) -> Result<Option<Vec<Seat>>> {
        let (task, mut outputs) = (self.earlier.task(pair)?, self.earlier.outputs(pair)?);
        let seats = self.earlier.seats(pair);
        let files = task.iter().chain(&outputs.treatment).chain(&outputs.baseline);
        if let Some(obstacle) = self.obstacle(seats, files) {
            *self.obstacles.entry(obstacle).or_default() += 1;
            return Ok(None);
        }
        case.task = task;
        for arm in Arm::BOTH {
            case.runs[runs[arm]].files = std::mem::take(&mut outputs[arm]);
        }
        Ok(Some(seats.to_vec()))
    }

    fn obstacle<'f>(
        &self,
        seats: &[Seat],
        mut files: impl Iterator<Item = &'f Scrubbed>,
    ) -> Option<Obstacle> {
        let reviews_now = |seat: &Seat| self.plan.reviewers.contains(&seat.reviewer.name);
        let breaks_ties = |seat: &&Seat| seat.reviewer.role == Role::TieBreaker;
        let decisions = seats.iter().flat_map(|seat| &seat.decisions);
        let verdicts = decisions.filter_map(|it| it.decision.verdict()).collect_vec();
        if !self.has_same_attachments {
            Some(Obstacle::OtherAttachments)
        } else if files.any(|file| self.has_newly_hidden_term(file)) {
            Some(Obstacle::NewlyHiddenTerm)
        } else if verdicts.iter().any(|it| self.plan.min_flaws.check(it.flaws()).is_err()) {
            Some(Obstacle::TooFewFlaws)
        } else if seats.iter().filter(breaks_ties).any(reviews_now) {
            Some(Obstacle::TieBreakerReviews)
        } else if verdicts.is_empty() && !seats.iter().all(reviews_now) {
            Some(Obstacle::SkippedByOthers)
        } else {
            None
        }
    }

    fn has_newly_hidden_term(&self, file: &Scrubbed) -> bool {
        let hits = file.shown.search(&self.newly_hidden);
        hits.in_path.iter().chain(&hits.in_text).any(|hit| hit.starts_word)
    }

    /// They give counts alone. Which side is the new one would be the arm.
    pub fn warnings(&self) -> Vec<Warning> {
        let session = self.earlier.name();
        let not_carried = self.obstacles.iter().map(|(obstacle, &pairs)| {
            let pairs = count(pairs, "pair");
            let message =
                format!("{pairs} of {session} must be read again, though unchanged: {obstacle}.");
            Warning::new(Code::NotCarried, message)
        });
        let mut warnings = not_carried.collect_vec();
        if self.familiar_pairs > 0 && !self.earlier.returning(&self.plan.reviewers).is_empty() {
            let message = format!(
                "In {} an output was also in {session}, so a returning reviewer may recognise it \
                 and know which side is new. The report measures their guesses there. To avoid \
                 it, run both arms again, or name other --reviewers.",
                count(self.familiar_pairs, "pair")
            );
            warnings.push(Warning::new(Code::OneSideNew, message));
        }
        warnings
    }
}
