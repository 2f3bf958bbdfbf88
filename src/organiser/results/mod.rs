//! The two halves of an unblinded session, joined: sides become arms.

mod originals;
mod restored;
mod set_aside;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
pub use restored::Restored;
use serde::{Deserialize, Serialize};
pub use set_aside::{SetAside, SetAsideFlaw};

use crate::organiser::key::{Changes, Checklist, Index, Key, PairRef, RunRef};
use crate::organiser::session::Session;
use crate::organiser::stats::{self, Judgement, Vote};
use crate::organiser::study::{Arm, ByArm, PairNumber, RunNumber};
use crate::reviewer::{
    self, Bundle, Decision, Guess, Location, Pass, Phase, Reviewer, Revision, Role, Side, Skip,
    Store, WhyUncounted,
};

pub struct Results {
    pub location: Location,
    pub store: Store,
    pub key: Key,
    pub index: Index,
    pub reviewers: Vec<Reviewer>,
    /// For each pair of the index, the decisions that count.
    reviews: Vec<Vec<Review>>,
    /// For each split that was reopened and answered, the last word of each who answered.
    answers: HashMap<PairNumber, Vec<Review>>,
    discussed_unblinded: HashSet<reviewer::PairId>,
    marked_as_leak: HashSet<PairNumber>,
    /// The flaws of every verdict that counts, then those that a discussion added.
    pub flaws: Vec<Flaw>,
    flaw_indexes: HashMap<FlawId, usize>,
    pub marks: Vec<Mark>,
    pub checklist: Option<Checklist>,
    /// Late and diverged decisions, which enter no figure.
    pub set_aside: Vec<SetAside>,
    /// Drafts, which enter none either.
    pub unconfirmed: Vec<SetAside>,
    /// Earlier decisions that say something which the one that counts does not.
    pub superseded: Vec<SetAside>,
    /// Reviews that were assigned and never made.
    pub unreviewed: usize,
    changes: HashMap<Bundle, Vec<Changes>>,
}

#[derive(Debug, Clone)]
pub struct Review {
    pub reviewer: usize,
    pub left: Arm,
    pub outcome: Outcome,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Verdict(Verdict),
    Skip(Skip),
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub vote: Vote<Arm>,
    /// The arm taken for the treatment. A tie is "unsure".
    pub guess: Option<Vote<Arm>>,
    pub comment: String,
    pub unacceptable: ByArm<bool>,
    /// Indices into [`Results::flaws`]. An answer in a discussion has only the flaws that it added.
    pub flaws: Range<usize>,
}

impl Review {
    pub fn verdict(&self) -> Option<&Verdict> {
        match &self.outcome {
            Outcome::Verdict(verdict) => Some(verdict),
            Outcome::Skip(_) => None,
        }
    }
}

/// The number of a flaw's revision, and the flaw's position in that revision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FlawId(u32, usize);

#[derive(Debug, Clone)]
pub struct Flaw {
    pub id: FlawId,
    pub pair: PairNumber,
    pub reviewer: usize,
    /// Whether it was cited for the independent verdict or in the discussion.
    pub pass: Pass,
    pub against: ByArm<bool>,
    /// Whose output holds the quote. `None` is the task.
    pub within: Option<Arm>,
    pub quote: reviewer::Quote,
    pub note: reviewer::Note,
    pub serious: bool,
    /// Scrubbing changed the text here, so the flaw may be ours.
    pub touches_cut: bool,
}

impl Flaw {
    pub fn arms(&self) -> impl Iterator<Item = Arm> + Clone + use<> {
        let against = self.against;
        Arm::BOTH.into_iter().filter(move |&arm| against[arm])
    }

    /// Whether the quote shows what the output at fault lacks.
    pub fn is_missing(&self) -> bool {
        self.within.is_none_or(|arm| !self.against[arm])
    }
}

/// One reviewer's answer on one checklist item for one run.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub pair: PairNumber,
    pub run: RunNumber,
    pub item: usize,
    pub reviewer: usize,
    pub passed: Option<bool>,
}

impl Results {
    pub fn load(location: Location) -> Result<Self> {
        let store = location.session_store()?;
        ensure!(
            store.phase()? == Phase::Unblinded,
            "this session is still blind; when the reviews are in, run `blindpair unblind {}`",
            location.argument()
        );
        // The halves are separate files, so they are read side by side.
        let (session, revisions) =
            rayon::join(|| Session::open(location), move || store.current_revisions());
        let Session { location, store, key, index } = session?;
        let pairs = index.pairs().len();
        let mut results = Self {
            reviewers: store.reviewers()?,
            reviews: vec![Vec::new(); pairs],
            answers: HashMap::new(),
            discussed_unblinded: store.discussed_unblinded()?,
            marked_as_leak: HashSet::new(),
            flaws: Vec::new(),
            flaw_indexes: HashMap::new(),
            marks: Vec::new(),
            checklist: key.checklist()?,
            set_aside: Vec::new(),
            unconfirmed: Vec::new(),
            superseded: Vec::new(),
            unreviewed: 0,
            changes: key.changes()?,
            location,
            store,
            key,
            index,
        };
        results.join(revisions?)?;
        Ok(results)
    }

    fn join(&mut self, revisions: Vec<Revision>) -> Result<()> {
        const ALTERED: &str = "review.db has work on a pair that was never assigned";
        let numbers: HashMap<_, _> =
            self.index.pairs().map(|pair| (pair.id.clone(), pair.number)).collect();
        let mut assigned = HashMap::new();
        for (reviewer, Reviewer { name, .. }) in self.reviewers.iter().enumerate() {
            for (position, assignment) in self.store.assignments(name)?.into_iter().enumerate() {
                let &pair = numbers.get(&assignment.pair).context(ALTERED)?;
                let left = self.index.pair(pair).arm_of(assignment.left);
                assigned.insert((reviewer, pair), (position, left));
            }
        }
        let mut in_order = BTreeMap::new();
        for revision in revisions {
            let reviewer = self.reviewers.iter().position(|one| one.name == revision.reviewer);
            let (reviewer, &pair) = reviewer.zip(numbers.get(&revision.pair)).context(ALTERED)?;
            let &(position, left) = assigned.get(&(reviewer, pair)).context(ALTERED)?;
            // The order in which work was stored must not decide which note leads a finding.
            in_order.insert((revision.pass, reviewer, position), (revision, pair, left));
        }
        for ((_, reviewer, _), (revision, pair, left)) in in_order {
            self.add(revision, pair, reviewer, left);
        }
        self.flaw_indexes = self.flaws.iter().map(|flaw| flaw.id).zip(0..).collect();
        for work in self.store.uncounted()? {
            let &pair = numbers.get(&work.pair).context(ALTERED)?;
            let work = SetAside::new(self, self.index.pair(pair), work);
            match work.standing {
                WhyUncounted::Late | WhyUncounted::Diverged => self.set_aside.push(work),
                WhyUncounted::Unconfirmed => self.unconfirmed.push(work),
                WhyUncounted::Superseded => self.superseded.push(work),
            }
        }
        self.unreviewed = assigned.len() - self.reviews.iter().map(Vec::len).sum::<usize>();
        Ok(())
    }

    fn add(&mut self, revision: Revision, pair: PairNumber, reviewer: usize, left: Arm) {
        let side_of = |arm| if arm == left { Side::Left } else { Side::Right };
        let (pass, is_blind) =
            (revision.pass, revision.pass != Pass::Discussion || self.is_discussion_blind(pair));
        if is_blind && revision.decision.leak() {
            self.marked_as_leak.insert(pair);
        }
        let outcome = match revision.decision {
            Decision::Marks(marks) => {
                let runs = self.index.pair(pair).runs;
                return self.marks.extend(marks.iter().map(|mark| Mark {
                    pair,
                    run: runs[left.on(mark.side)],
                    item: mark.assertion.saturating_sub(1),
                    reviewer,
                    passed: mark.passed,
                }));
            }
            Decision::Skip(skip) => Outcome::Skip(skip),
            Decision::Verdict(verdict) => {
                let (choice, flaws, remarks) = verdict.into_parts();
                let first = self.flaws.len();
                for (position, flaw) in flaws.into_iter().enumerate() {
                    let within = flaw.quote.within().side().map(|side| left.on(side));
                    let against = ByArm::from_fn(|arm| flaw.against.includes(side_of(arm)));
                    if pass == Pass::Discussion && self.was_cited(pair, reviewer, against, &flaw) {
                        continue;
                    }
                    let changes = self.changes_to(self.index.pair(pair), within, flaw.quote.path());
                    self.flaws.push(Flaw {
                        id: FlawId(revision.number, position),
                        pair,
                        reviewer,
                        pass,
                        against,
                        within,
                        touches_cut: changes.is_some_and(|it| it.cuts.touch(&flaw.quote.range())),
                        quote: flaw.quote,
                        note: flaw.note,
                        serious: flaw.serious,
                    });
                }
                Outcome::Verdict(Verdict {
                    vote: choice.winner().map(|side| left.on(side)).into(),
                    guess: revision.guess.map(|guess| match guess {
                        Guess::Left => Vote::For(left),
                        Guess::Right => Vote::For(left.other()),
                        Guess::Unsure => Vote::Tie,
                    }),
                    comment: remarks.comment,
                    unacceptable: ByArm::from_fn(|arm| remarks.unacceptable[side_of(arm)]),
                    flaws: first..self.flaws.len(),
                })
            }
        };
        let review = Review { reviewer, left, outcome };
        match pass {
            Pass::Discussion => self.answers.entry(pair).or_default().push(review),
            Pass::Verdicts | Pass::Checklist => self.reviews[pair.0].push(review),
        }
    }

    /// Whether a reviewer's independent verdict has this flaw already.
    fn was_cited(
        &self,
        pair: PairNumber,
        reviewer: usize,
        against: ByArm<bool>,
        flaw: &reviewer::Flaw,
    ) -> bool {
        let own = self.verdicts(pair).filter(|(review, _)| review.reviewer == reviewer);
        let mut cited = own.flat_map(|(_, verdict)| &self.flaws[verdict.flaws.clone()]);
        cited.any(|old| (old.against, &old.quote, &old.note) == (against, &flaw.quote, &flaw.note))
    }

    /// The answers to a split that was reopened: for one who stood, their verdict again.
    pub fn discussion(&self, pair: PairNumber) -> &[Review] {
        self.answers.get(&pair).map_or(&[], Vec::as_slice)
    }

    /// The independent verdicts on a pair, and then the answers in its discussion.
    pub fn verdicts_and_answers(
        &self,
        pair: PairNumber,
    ) -> impl Iterator<Item = (&Review, &Verdict)> {
        let all = self.reviews(pair).iter().chain(self.discussion(pair));
        all.filter_map(|review| Some((review, review.verdict()?)))
    }

    /// For each reviewer with a verdict on a pair, the last that they gave while blind.
    pub fn last_blind_verdicts(&self, pair: PairNumber) -> impl Iterator<Item = &Verdict> {
        let answers = if self.is_discussion_blind(pair) { self.discussion(pair) } else { &[] };
        self.verdicts(pair).map(move |(review, verdict)| {
            let answer = answers.iter().find(|answer| answer.reviewer == review.reviewer);
            answer.and_then(Review::verdict).unwrap_or(verdict)
        })
    }

    /// False only for a split that was reopened after unblinding.
    pub fn is_discussion_blind(&self, pair: PairNumber) -> bool {
        !self.discussed_unblinded.contains(&self.index.pair(pair).id)
    }

    /// Whether a reviewer said, while still blind, that the pair gave its arm away.
    pub fn is_marked_as_leak(&self, pair: PairNumber) -> bool {
        self.marked_as_leak.contains(&pair)
    }

    /// All the work that enters no figure.
    pub fn uncounted(&self) -> impl Iterator<Item = &SetAside> {
        self.unconfirmed.iter().chain(&self.set_aside).chain(&self.superseded)
    }

    pub fn arms(&self) -> &ByArm<String> {
        &self.index.study.arms
    }

    /// The decisions on a pair that count: verdicts and skips.
    pub fn reviews(&self, pair: PairNumber) -> &[Review] {
        &self.reviews[pair.0]
    }

    pub fn verdicts(&self, pair: PairNumber) -> impl Iterator<Item = (&Review, &Verdict)> + Clone {
        self.reviews(pair).iter().filter_map(|review| Some((review, review.verdict()?)))
    }

    /// Where a flaw stands in [`Results::flaws`], unless its verdict has since been superseded.
    pub fn flaw_index(&self, id: FlawId) -> Option<usize> {
        self.flaw_indexes.get(&id).copied()
    }

    pub fn pair_of(&self, flaw: &Flaw) -> PairRef<'_> {
        self.index.pair(flaw.pair)
    }

    /// The runs that a flaw is against.
    pub fn runs_at_fault<'a>(&'a self, flaw: &Flaw) -> impl Iterator<Item = RunRef<'a>> + use<'a> {
        let pair = self.pair_of(flaw);
        flaw.arms().map(move |arm| pair.run(arm))
    }

    pub fn name(&self, reviewer: usize) -> String {
        self.reviewers[reviewer].name.to_string()
    }

    pub fn name_vote(&self, vote: Vote<Arm>) -> &str {
        vote.winner().map_or("tie", |arm| &self.arms()[arm])
    }

    /// The name of the arm that a flaw is against.
    pub fn name_fault(&self, flaw: &Flaw) -> &str {
        flaw.arms().exactly_one().map_or("both", |arm| &self.arms()[arm])
    }

    /// The verdicts as the statistics take them, pair for pair.
    pub fn sample(&self) -> stats::Sample {
        let pairs = self.index.pairs().map(|keyed| {
            let length = |arm| keyed.run(arm).characters;
            let mut pair = stats::Pair {
                case: keyed.case.0,
                longer: Arm::BOTH.into_iter().find(|&arm| length(arm) > length(arm.other())),
                discussion: self.discussion_votes(keyed.number),
                ..stats::Pair::default()
            };
            for (review, verdict) in self.verdicts(keyed.number) {
                match self.reviewers[review.reviewer].role {
                    Role::TieBreaker => pair.tie_breaks.push(verdict.vote),
                    Role::Reviewer => pair.reviews.push(stats::Review {
                        rater: review.reviewer,
                        left: review.left,
                        vote: verdict.vote,
                        guess: verdict.guess,
                    }),
                }
            }
            pair
        });
        stats::Sample(pairs.collect())
    }

    fn discussion_votes(&self, pair: PairNumber) -> stats::Discussion {
        let vote = |answer: &Review| Some((answer.reviewer, answer.verdict()?.vote));
        stats::Discussion {
            votes: self.discussion(pair).iter().filter_map(vote).collect(),
            after_unblinding: !self.is_discussion_blind(pair),
        }
    }

    /// The source's own graders prefer the run with the higher pass rate, or else score.
    pub fn graders_vote(&self, pair: PairNumber) -> Option<Vote<Arm>> {
        let [treatment, baseline] =
            Arm::BOTH.map(|arm| &self.index.pair(pair).run(arm).record().facts);
        let rates = treatment.pass_rate().zip(baseline.pass_rate());
        let (treatment, baseline) = rates.or(treatment.score.zip(baseline.score))?;
        Some(match treatment.total_cmp(&baseline) {
            std::cmp::Ordering::Greater => Vote::For(Arm::Treatment),
            std::cmp::Ordering::Less => Vote::For(Arm::Baseline),
            std::cmp::Ordering::Equal => Vote::Tie,
        })
    }

    /// A judge's view of each pair. A pair seen in one order of two is not judged yet.
    pub fn judgements(&self, judge: &str) -> Result<Vec<Option<Judgement>>> {
        let answers = self.key.answers(judge)?;
        let answers: HashMap<_, _> =
            answers.iter().map(|one| ((&one.pair, one.shown_first), one.answer)).collect();
        let judgement = |pair: PairRef| {
            let answer = |first| answers.get(&(&pair.id, first)).copied();
            let orders = ByArm::try_from_fn(|arm| answer(Some(arm)).ok_or(())).ok();
            orders.map(Judgement::BothOrders).or(answer(None).map(Judgement::Once))
        };
        Ok(self.index.pairs().map(judgement).collect())
    }
}
