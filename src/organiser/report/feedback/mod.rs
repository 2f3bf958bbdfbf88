//! The hand-off to whoever edits the skill, be that a person or an agent.
//!
//! It quotes the outputs as the runs wrote them, since that is the text which the editor has.

mod json;
mod markdown;

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::preference::Tally;
use super::remarks::Comment;
use super::standings::Scoreboard;
use crate::organiser::assertions::{self, Board};
use crate::organiser::key::PairRef;
use crate::organiser::results::{self, Flaw, Results};
use crate::organiser::stats::BlindState;
use crate::organiser::study::{Arm, ByArm};

pub struct Feedback {
    session: String,
    pub notice: Option<String>,
    arms: ByArm<String>,
    headline: String,
    blind: BlindState,
    /// When the review was closed. Verdicts have no times of their own.
    timestamp: String,
    /// The treatment's worst case comes first. A case that nobody reviewed is not here.
    cases: Vec<CaseFeedback>,
    dismissed_flaws: usize,
}

struct CaseFeedback {
    id: String,
    skill: Option<String>,
    prompt: String,
    /// The treatment's share of the wins.
    score: Option<f64>,
    verdicts: Tally,
    runs: Vec<RunFeedback>,
}

/// What was said of one run of the treatment, and of the baseline's run beside it.
struct RunFeedback {
    /// The name by which skill-creator knows the run.
    id: String,
    label: String,
    verdicts: Tally,
    unacceptable: bool,
    cited: Vec<CitedFlaw>,
    comments: Vec<Comment>,
}

/// A flaw, as the skill's editor needs it.
struct CitedFlaw {
    kind: Kind,
    note: String,
    serious: bool,
    quote: String,
    /// Whose file holds the quote, and on which line.
    source: String,
    touches_cut: bool,
    reviewer: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
enum Kind {
    #[strum(to_string = "What the treatment got wrong")]
    TreatmentWrong,
    /// The quote is the baseline's, and shows what the treatment lacks.
    #[strum(to_string = "What the baseline did better")]
    BaselineBetter,
    #[strum(to_string = "What both missed")]
    BothMissed,
    #[strum(to_string = "What only the baseline got wrong, so keep it right")]
    BaselineWrong,
}

impl Kind {
    const TO_MEND: [Self; 3] = [Self::TreatmentWrong, Self::BaselineBetter, Self::BothMissed];
}

impl Feedback {
    pub fn new(results: &Results) -> Result<Self> {
        let board = Board::load(results)?;
        let mut findings = HashMap::new();
        for (number, finding) in board.findings().iter().enumerate() {
            if finding.outcome != Some(assertions::Outcome::Dismissed) {
                findings.extend(finding.flaws.iter().map(|&flaw| (flaw, number)));
            }
        }
        let sample = results.sample();
        let scoreboard = Scoreboard::new(results, &sample)?;
        let reviewed = results.index.pairs().filter(|&pair| was_read(results, pair));
        let pairs = reviewed.into_group_map_by(|pair| pair.case);
        let mut cases = Vec::new();
        for result in &scoreboard.last_blind().by_case {
            let Some(pairs) = pairs.get(&result.number) else { continue };
            let runs = pairs.iter().map(|&pair| RunFeedback::new(results, pair, &findings));
            cases.push(CaseFeedback {
                id: result.case.clone(),
                skill: result.skill.clone(),
                prompt: results.index.case(result.number).facts.prompt.clone(),
                score: result.score,
                verdicts: result.verdicts,
                runs: results.store.reading(|| runs.try_collect())?,
            });
        }
        // The second sort is stable, so the faults decide between cases with one score.
        cases.sort_by_cached_key(|case| Reverse(case.faults()));
        let rank = |case: &CaseFeedback| case.score.unwrap_or(f64::INFINITY);
        cases.sort_by(|one, other| rank(one).total_cmp(&rank(other)));
        Ok(Self {
            session: results.location.name(),
            notice: results.index.study.notice.clone(),
            arms: results.arms().clone(),
            headline: scoreboard.headline(),
            blind: sample.blind(|_| true).state,
            timestamp: results.key.last_logged_at()?,
            cases,
            dismissed_flaws: results.flaws.len() - findings.len(),
        })
    }
}

impl CaseFeedback {
    /// How many serious faults the treatment has, and how many in all.
    fn faults(&self) -> (usize, usize) {
        let faults = Kind::TO_MEND.map(|kind| MergedFlaw::among(&self.runs, kind));
        let faults = faults.iter().flatten();
        (faults.clone().filter(|fault| fault.serious).count(), faults.count())
    }
}

/// Empty feedback means "no complaint", which cannot be said of a run that nobody judged.
fn was_read(results: &Results, pair: PairRef) -> bool {
    results.reviews(pair.number).iter().any(|review| match &review.outcome {
        results::Outcome::Verdict(_) => true,
        results::Outcome::Skip(skip) => skip.is_no_flaws_found(),
    })
}

impl RunFeedback {
    /// `findings` gives the finding of every flaw that has not been dismissed, by their indices.
    fn new(results: &Results, pair: PairRef, findings: &HashMap<usize, usize>) -> Result<Self> {
        let verdicts = || results.last_blind_verdicts(pair.number);
        let flaws = results
            .verdicts_and_answers(pair.number)
            .flat_map(|(_, verdict)| verdict.flaws.clone())
            .filter_map(|index| Some((&results.flaws[index], *findings.get(&index)?)))
            .collect_vec();
        let cited = flaws.iter().map(|&(flaw, finding)| {
            // A reviewer may cite one fault twice, once against each side.
            let alike = || flaws.iter().filter(|(_, other)| *other == finding);
            let against = ByArm::from_fn(|arm| alike().any(|(flaw, _)| flaw.against[arm]));
            CitedFlaw::new(results, flaw, against)
        });
        let run = pair.run(Arm::Treatment);
        Ok(Self {
            id: json::run_id(run.case().id(), &results.arms().treatment, &run.facts),
            label: run.facts.label.clone(),
            verdicts: verdicts().map(|verdict| verdict.vote).collect(),
            unacceptable: verdicts().any(|verdict| verdict.unacceptable.treatment),
            cited: cited.try_collect()?,
            comments: Comment::on(results, pair),
        })
    }
}

impl CitedFlaw {
    fn new(results: &Results, flaw: &Flaw, against: ByArm<bool>) -> Result<Self> {
        let kind = if !against.treatment {
            Kind::BaselineWrong
        } else if against.baseline {
            Kind::BothMissed
        } else if flaw.within == Some(Arm::Baseline) {
            Kind::BaselineBetter
        } else {
            Kind::TreatmentWrong
        };
        let quoted = results.quoted(flaw)?;
        let text = quoted.file.text().unwrap_or_default();
        let mut source = match flaw.within {
            Some(arm) => format!("the {arm}'s {}", quoted.file.path),
            None => format!("the task ({})", quoted.file.path),
        };
        if let Some(page) = flaw.quote.page() {
            source += &format!(", page or slide {page}");
        }
        // The lines of extracted text are ours, and mean nothing in the file itself.
        if !quoted.file.is_extracted()
            && !quoted.range.is_empty()
            && let Some(before) = text.get(..quoted.range.start)
        {
            source += &format!(", line {}", before.matches('\n').count() + 1);
        }
        Ok(Self {
            kind,
            note: flaw.note.as_str().to_owned(),
            serious: flaw.serious,
            quote: text.get(quoted.range).unwrap_or_default().to_owned(),
            source,
            touches_cut: flaw.touches_cut,
            reviewer: results.name(flaw.reviewer),
        })
    }
}

/// Flaws with the same note and quote, which are said once.
struct MergedFlaw<'a> {
    first: &'a CitedFlaw,
    serious: bool,
    /// The labels of the runs, that of `first` first.
    runs: Vec<&'a str>,
    reviewers: Vec<&'a str>,
}

impl<'a> MergedFlaw<'a> {
    /// The runs' flaws of one kind, the serious ones first.
    fn among(runs: &'a [RunFeedback], kind: Kind) -> Vec<Self> {
        let cited = runs.iter().flat_map(|run| run.cited.iter().map(move |flaw| (run, flaw)));
        let cited = cited.filter(|(_, flaw)| flaw.kind == kind).collect_vec();
        let words = |flaw: &'a CitedFlaw| (&flaw.note, &flaw.quote);
        let repeats = cited.iter().into_group_map_by(|(_, flaw)| words(flaw));
        let firsts = cited.iter().map(|&(_, flaw)| flaw).unique_by(|flaw| words(flaw));
        let merged = firsts.map(|first| {
            let alike = &repeats[&words(first)];
            Self {
                first,
                serious: alike.iter().any(|(_, flaw)| flaw.serious),
                runs: alike.iter().map(|(run, _)| run.label.as_str()).unique().collect(),
                reviewers: alike.iter().map(|(_, it)| it.reviewer.as_str()).unique().collect(),
            }
        });
        merged.sorted_by_key(|flaw| !flaw.serious).collect()
    }
}

const AT_A_CUT: &str = "Blinding changed the text here, so the reviewer may have seen a flaw that \
    the output does not have.";
