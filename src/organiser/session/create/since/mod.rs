//! Carrying over what an earlier review settled, so that only what changed is read again.

mod earlier;
mod fingerprint;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use anyhow::Result;
use earlier::Seat;
pub use earlier::{Earlier, Origin};
use fingerprint::Fingerprint;
use itertools::Itertools;

use super::Plan;
use crate::base::check::{Names, Searchable};
use crate::base::words::{count, list_first};
use crate::organiser::blinding::Blinder;
use crate::organiser::key::PairRef;
use crate::organiser::study::{Arm, BlindCase, ByArm, PairNumber, Scrubbed, Warning};
use crate::reviewer::{Bundle, Role};

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Code {
    OneSideNew,
    NotCarried,
    CasesMissing,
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
    /// The ids of the reviewed cases that have not come past, under that id or as an unchanged pair.
    missing_cases: BTreeSet<&'a str>,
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
            missing_cases: earlier.reviewed_pairs().map(|pair| pair.case().id()).collect(),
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
        self.missing_cases.remove(case.facts.id.as_str());
        let mut origins = Vec::new();
        for runs in case.pairs.clone() {
            let ByArm { treatment, baseline } =
                runs.map(|run| Fingerprint::of_originals(&case.runs[run].files));
            let unchanged = self.unclaimed.get_mut(&[task, treatment, baseline]);
            let unchanged = unchanged.and_then(VecDeque::pop_front).map(|it| self.earlier.pair(it));
            if let Some(pair) = unchanged {
                self.missing_cases.remove(pair.case().id());
            }
            if let Some(pair) = unchanged
                && let Some(seats) = self.carry(pair, case, runs)?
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

    /// They count pairs and never name them. Which side is the new one would be the arm.
    pub fn warnings(&self) -> Vec<Warning> {
        let session = self.earlier.name();
        let not_carried = self.obstacles.iter().map(|(obstacle, &pairs)| {
            let pairs = count(pairs, "pair");
            let message =
                format!("{pairs} of {session} must be read again, though unchanged: {obstacle}.");
            Warning::new(Code::NotCarried, message)
        });
        let mut warnings = not_carried.collect_vec();
        if !self.missing_cases.is_empty() {
            let message = format!(
                "These results lack {} that {session} reviewed, so this round cannot show what \
                 became of the faults there: {}.",
                count(self.missing_cases.len(), "case"),
                list_first(5, &self.missing_cases)
            );
            warnings.push(Warning::new(Code::CasesMissing, message));
        }
        if self.familiar_pairs > 0 && !self.earlier.returning(&self.plan.reviewers).is_empty() {
            let message = format!(
                "In {} an output was also in {session}, so a returning reviewer may recognise it \
                 and know which side is new. The report measures their guesses there. To avoid \
                 it, name other --reviewers. Running an arm again helps only if it then writes \
                 something else.",
                count(self.familiar_pairs, "pair")
            );
            warnings.push(Warning::new(Code::OneSideNew, message));
        }
        warnings
    }
}
