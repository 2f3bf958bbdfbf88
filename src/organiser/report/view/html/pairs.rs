//! The pairs on the page: each with its task, what the reviewers said, and both outputs.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::files::{File, Pictures, shown};
use crate::base::words::clip;
use crate::organiser::key::PairRef;
use crate::organiser::results::{self, Flaw, Outcome, Results};
use crate::organiser::study::Arm;

/// These keep the page of a large session quick to open.
const MOST_PAIRS: usize = 150;
const MOST_TEXT_BYTES: usize = 3_000_000;

#[derive(Serialize)]
pub struct Pair {
    case: String,
    votes: String,
    is_marked_as_leak: bool,
    task: Vec<File>,
    reviews: Vec<Review>,
    outputs: Vec<Output>,
}

#[derive(Serialize)]
struct Review {
    said: String,
    comment: String,
    flaws: Vec<Citation>,
}

#[derive(Serialize)]
struct Citation {
    /// The flaw's index, which is its own in the whole page.
    index: usize,
    against: String,
    note: String,
    quote: String,
    serious: bool,
    touches_cut: bool,
}

#[derive(Serialize)]
struct Output {
    arm: String,
    files: Vec<File>,
}

impl Pair {
    /// As many as fit. Those that went against the treatment, or had a serious flaw, come first.
    pub fn most_telling(results: &Results, pictures: &mut Pictures) -> Result<Vec<Self>> {
        let sample = results.sample();
        let ranked = results.index.pairs().zip(&sample.0).map(|(pair, verdicts)| {
            let score = verdicts.score(Arm::Treatment).unwrap_or(f64::INFINITY);
            (pair, score, flaws_of(results, pair).any(|(_, flaw)| flaw.serious))
        });
        let ranked = ranked.sorted_by(|(_, score, serious), (_, other_score, other_serious)| {
            score.total_cmp(other_score).then(other_serious.cmp(serious))
        });
        let (mut pairs, mut bytes) = (Vec::new(), 0);
        for (pair, ..) in ranked.take(MOST_PAIRS) {
            let pair = Self::new(results, pair, pictures)?;
            let files = pair.outputs.iter().flat_map(|output| &output.files).chain(&pair.task);
            bytes += files.map(File::text_bytes).sum::<usize>();
            if bytes > MOST_TEXT_BYTES {
                break;
            }
            pairs.push(pair);
        }
        Ok(pairs)
    }

    fn new(results: &Results, pair: PairRef, pictures: &mut Pictures) -> Result<Self> {
        let mut outputs = Vec::new();
        for arm in Arm::BOTH {
            let (name, label) = (&results.arms()[arm], &pair.run(arm).record().facts.label);
            outputs.push(Output {
                arm: shown(&format!("{name} ({arm}), run {label}")),
                files: files(results, pair, Some(arm), pictures)?,
            });
        }
        let reviews = results.reviews(pair.number);
        let occasion = if results.is_discussion_blind(pair.number) {
            ", after the discussion"
        } else {
            ", after a discussion that was not blind"
        };
        let independent = reviews.iter().map(|review| Review::new(results, review, ""));
        let answers = results.discussion(pair.number).iter();
        let answers = answers.map(|answer| Review::new(results, answer, occasion));
        Ok(Self {
            is_marked_as_leak: results.is_marked_as_leak(pair.number),
            case: shown(pair.case().id()),
            votes: shown(&reviews.iter().map(|review| choice(results, review)).join(", ")),
            task: files(results, pair, None, pictures)?,
            reviews: independent.chain(answers).collect(),
            outputs,
        })
    }

    pub fn flaws(&self) -> impl Iterator<Item = usize> {
        self.reviews.iter().flat_map(|review| &review.flaws).map(|flaw| flaw.index)
    }
}

/// With the index of each in [`Results::flaws`].
fn flaws_of<'a>(
    results: &'a Results,
    pair: PairRef,
) -> impl Iterator<Item = (usize, &'a Flaw)> + use<'a> {
    let verdicts = results.verdicts_and_answers(pair.number);
    let indices = verdicts.flat_map(|(_, verdict)| verdict.flaws.clone());
    indices.map(|index| (index, &results.flaws[index]))
}

/// Every file of an arm's output. With no arm, the task's prompt and those files that are cited.
fn files(
    results: &Results,
    pair: PairRef,
    output: Option<Arm>,
    pictures: &mut Pictures,
) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for bundle in pair.bundles_of(output) {
        for document in results.store.files(bundle)? {
            let cited = flaws_of(results, pair)
                .filter(|(_, flaw)| flaw.within == output && flaw.quote.path() == document.path)
                .map(|(index, flaw)| (index, flaw.quote.range()))
                .collect_vec();
            let is_prompt = files.is_empty();
            if output.is_some() || is_prompt || !cited.is_empty() {
                files.push(File::new(&document, &cited, pictures));
            }
        }
    }
    Ok(files)
}

fn choice<'a>(results: &'a Results, review: &results::Review) -> &'a str {
    review.verdict().map_or("skipped", |verdict| results.name_vote(verdict.vote))
}

impl Review {
    /// `occasion` follows the reviewer's name.
    fn new(results: &Results, review: &results::Review, occasion: &str) -> Self {
        let name = results.name(review.reviewer);
        let mut said = format!("{name}{occasion}: {}", choice(results, review));
        let verdict = match &review.outcome {
            Outcome::Verdict(verdict) => verdict,
            Outcome::Skip(skip) => {
                return Self {
                    said: shown(&said),
                    comment: shown(skip.reason()),
                    flaws: Vec::new(),
                };
            }
        };
        for arm in Arm::BOTH.into_iter().filter(|&arm| verdict.unacceptable[arm]) {
            said += &format!("; {} is unacceptable", results.arms()[arm]);
        }
        Self {
            said: shown(&said),
            comment: shown(&verdict.comment),
            flaws: verdict.flaws.clone().map(|index| Citation::new(results, index)).collect(),
        }
    }
}

impl Citation {
    fn new(results: &Results, index: usize) -> Self {
        let flaw = &results.flaws[index];
        Self {
            index,
            against: shown(results.name_fault(flaw)),
            note: shown(flaw.note.as_str()),
            quote: shown(&clip(flaw.quote.text(), 200)),
            serious: flaw.serious,
            touches_cut: flaw.touches_cut,
        }
    }
}
