//! How the arms stand: overall, by skill and by case, before and after splits were settled.

use anyhow::Result;
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::leaks::Leaks;
use super::ledgers::means;
use super::pool::identity;
use super::preference::{OnTheseCases, Preference, ReviewerResult, Tally, leaning};
use crate::organiser::results::Results;
use crate::organiser::stats::{Pair, Sample, Settlement, Vote};
use crate::organiser::study::{Arm, ByArm, CaseNumber, RunFacts};

/// The standings on the independent verdicts, and on the settled ones where there are any.
#[derive(Debug, Serialize)]
pub struct Scoreboard {
    #[serde(flatten)]
    pub independent: Standings,
    #[serde(serialize_with = "only_the_preference")]
    pub settled: Option<Standings>,
    pub splits: Splits,
    pub leaks: Leaks,
}

/// Every figure that one set of verdicts gives about the arms.
#[derive(Debug, Serialize)]
pub struct Standings {
    pub preference: Preference,
    pub on_these_cases: OnTheseCases,
    /// `None` unless some pair may have given its arm away.
    pub without_leaks: Option<Preference>,
    /// This is empty unless the cases name several skills.
    pub by_skill: Vec<SkillResult>,
    /// The treatment's worst case comes first.
    pub by_case: Vec<CaseResult>,
}

#[derive(Debug, Default, Serialize)]
pub struct Splits {
    /// How many pairs have independent verdicts that differ.
    pub pairs: usize,
    pub by_tie_breaker: usize,
    pub discussed: usize,
    /// How many of those discussed had an answer given after unblinding.
    pub not_blind: usize,
    /// How many of those discussed still have verdicts that differ.
    pub still_split: usize,
}

#[derive(Debug, Serialize)]
pub struct SkillResult {
    /// `None` stands for the cases that name no skill.
    pub skill: Option<String>,
    pub pairs: usize,
    pub preference: Preference,
}

#[derive(Debug, Serialize)]
pub struct CaseResult {
    #[serde(skip)]
    pub number: CaseNumber,
    /// What the case is known by in other sessions.
    #[serde(skip)]
    pub identity: String,
    pub case: String,
    pub skill: Option<String>,
    /// The treatment's share of the wins.
    pub score: Option<f64>,
    pub worse: bool,
    #[serde(flatten)]
    pub verdicts: Tally,
    pub pass_rate: ByArm<Option<f64>>,
}

impl Scoreboard {
    pub fn new(results: &Results, sample: &Sample) -> Result<Self> {
        let leaks = Leaks::new(results)?;
        let independent = Standings::new(results, sample, &leaks);
        let splits = Splits::new(sample);
        let settled = (splits.settled() > 0).then(|| {
            let mut settled = Standings::new(results, &sample.settled(), &leaks);
            // A tie-breaker decides a pair, but cannot change what a reviewer said.
            settled.preference.by_reviewer =
                ReviewerResult::all(results, &sample.after_discussion());
            settled.preference.tie_breaks = independent.preference.tie_breaks;
            settled
        });
        Ok(Self { independent, settled, splits, leaks })
    }

    /// The settled standings, unless some of the settling was done with the arms in sight.
    pub fn settled_blind(&self) -> Option<&Standings> {
        if self.splits.not_blind == 0 { self.settled.as_ref() } else { None }
    }

    /// The reviewers' last blind word, by which the whole report goes.
    pub fn last_blind(&self) -> &Standings {
        self.settled_blind().unwrap_or(&self.independent)
    }
}

fn only_the_preference<S: Serializer>(
    standings: &Option<Standings>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    standings.as_ref().map(|standings| &standings.preference).serialize(serializer)
}

impl Standings {
    fn new(results: &Results, sample: &Sample, leaks: &Leaks) -> Self {
        Self {
            preference: Preference::new(results, sample),
            on_these_cases: OnTheseCases::new(results, sample),
            without_leaks: leaks.taken_from(sample).map(|rest| Preference::new(results, &rest)),
            by_skill: SkillResult::all(results, sample),
            by_case: CaseResult::all(results, sample),
        }
    }
}

impl Splits {
    fn new(sample: &Sample) -> Self {
        let mut splits = Self::default();
        for (pair, after) in sample.0.iter().zip(sample.after_discussion().0) {
            splits.pairs += usize::from(pair.is_split());
            match pair.settlement() {
                Some(Settlement::TieBreaker(_)) => splits.by_tie_breaker += 1,
                Some(Settlement::Discussion) => {
                    splits.discussed += 1;
                    splits.not_blind += usize::from(pair.discussion.after_unblinding);
                    splits.still_split += usize::from(after.is_split());
                }
                None => {}
            }
        }
        splits
    }

    pub fn settled(&self) -> usize {
        self.by_tie_breaker + self.discussed
    }
}

impl SkillResult {
    fn all(results: &Results, sample: &Sample) -> Vec<Self> {
        let skill_of =
            |pair: &Pair| &results.index.case(CaseNumber(pair.case)).record().facts.skill;
        if sample.0.iter().filter_map(|pair| skill_of(pair).as_ref()).all_equal() {
            return Vec::new();
        }
        let by_skill = sample.0.iter().cloned().into_group_map_by(skill_of);
        let skills = by_skill.into_iter().map(|(skill, pairs)| Self {
            skill: skill.clone(),
            pairs: pairs.len(),
            preference: Preference::new(results, &Sample(pairs)),
        });
        skills.sorted_by_key(|result| (result.skill.is_none(), result.skill.clone())).collect()
    }
}

impl CaseResult {
    fn all(results: &Results, sample: &Sample) -> Vec<Self> {
        let wins = sample.wins();
        let mut tallies = vec![Tally::default(); results.index.cases().len()];
        for pair in &sample.0 {
            for review in &pair.reviews {
                tallies[pair.case].add(review.vote);
            }
        }
        let cases = results.index.reviewed_cases().map(|case| {
            let score = wins.case_mean(case.number.0);
            Self {
                number: case.number,
                identity: identity(case),
                case: case.id().to_owned(),
                skill: case.facts.skill.clone(),
                score,
                worse: score.map(leaning) == Some(Vote::For(Arm::Baseline)),
                verdicts: tallies[case.number.0],
                pass_rate: means(case.runs(), RunFacts::pass_rate),
            }
        });
        let rank = |case: &Self| case.score.unwrap_or(f64::INFINITY);
        cases.sorted_by(|one, other| rank(one).total_cmp(&rank(other))).collect()
    }
}
