//! A page as one file that needs no network, with the pairs and their cited places.

use anyhow::{Context as _, Result};
use itertools::Itertools;
use minijinja::Environment;
use serde::Serialize;

use crate::base::document::Document;
use crate::organiser::key::PairRef;
use crate::organiser::report::page::Page;
use crate::organiser::results::{Flaw, Outcome, Results};
use crate::organiser::study::Arm;
use crate::terminal::text::visible;

/// What keeps the page of a large session quick to open.
const MOST_PAIRS: usize = 150;
const MOST_BYTES: usize = 3_000_000;
const LONGEST_FILE: usize = 100_000;

#[derive(Serialize)]
struct Context<'a> {
    page: &'a Page,
    session: String,
    pairs: Vec<Pair>,
    pairs_left_out: usize,
    /// The numbers of the flaws that have a place on this page to link to.
    flaws_shown: Vec<usize>,
}

#[derive(Serialize)]
struct Pair {
    case: String,
    votes: String,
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
    number: usize,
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

#[derive(Serialize)]
struct File {
    path: String,
    pieces: Vec<Piece>,
    bytes_left_out: usize,
}

#[derive(Serialize)]
struct Piece {
    text: String,
    is_cited: bool,
    /// The flaws whose quotes start here.
    starts: Vec<usize>,
}

/// Of several sessions, the pairs of the last are shown.
pub fn html(page: &Page, sessions: &[Results]) -> Result<String> {
    let results = sessions.last().context("there is no session to show")?;
    // Those that went against the treatment, or had a serious flaw, are the ones to read.
    let sample = results.sample();
    let order = results.index.pairs().sorted_by_cached_key(|&pair| {
        let score = sample.0[pair.number.0]
            .score(Arm::Treatment)
            .map_or(u32::MAX, |score| (score * 100.0) as u32);
        (score, !flaws_of(results, pair).any(|(_, flaw)| flaw.serious))
    });
    let (mut pairs, mut bytes) = (Vec::new(), 0);
    for pair in order.take(MOST_PAIRS) {
        let pair = Pair::new(results, pair)?;
        let files = pair.outputs.iter().flat_map(|output| &output.files).chain(&pair.task);
        bytes += files.flat_map(|file| &file.pieces).map(|piece| piece.text.len()).sum::<usize>();
        if bytes > MOST_BYTES {
            break;
        }
        pairs.push(pair);
    }
    let reviews = pairs.iter().flat_map(|pair| &pair.reviews);
    let flaws_shown = reviews.flat_map(|review| &review.flaws).map(|flaw| flaw.number).collect();
    let context = Context {
        page,
        session: shown(&results.location.name()),
        flaws_shown,
        pairs_left_out: results.index.pairs().len() - pairs.len(),
        pairs,
    };
    // The name's ending is what turns escaping on.
    let template = include_str!("report.html");
    Ok(Environment::new().render_named_str(
        "report.html",
        template,
        minijinja::value::Serde(context),
    )?)
}

/// Each with a number that is its own in the whole page.
fn flaws_of<'a>(
    results: &'a Results,
    pair: PairRef,
) -> impl Iterator<Item = (usize, &'a Flaw)> + use<'a> {
    let verdicts = results.reviews(pair.number).iter().filter_map(|review| review.verdict());
    verdicts
        .flat_map(|verdict| verdict.flaws.clone())
        .map(|index| (index + 1, &results.flaws[index]))
}

impl Pair {
    fn new(results: &Results, pair: PairRef) -> Result<Self> {
        let files = |within: Option<Arm>| -> Result<Vec<File>> {
            let cited = |path: &str| {
                let here =
                    |(_, flaw): &(_, &Flaw)| flaw.within == within && flaw.quote.path() == path;
                flaws_of(results, pair).filter(here).collect_vec()
            };
            let documents = pair.bundles_of(within).map(|bundle| results.store.files(bundle));
            let documents: Vec<_> = documents.flatten_ok().try_collect()?;
            // Of a task's files, only the prompt and what was quoted.
            let shown = documents.iter().enumerate().filter(|(index, it)| {
                within.is_some() || *index == 0 || !cited(&it.path).is_empty()
            });
            Ok(shown.map(|(_, document)| File::new(document, &cited(&document.path))).collect())
        };
        let review = |review: &crate::organiser::results::Review| {
            let name = results.name(review.reviewer);
            let own = flaws_of(results, pair).filter(|(_, flaw)| flaw.reviewer == review.reviewer);
            let (said, comment) = match &review.outcome {
                Outcome::Verdict(verdict) => {
                    (results.name_vote(verdict.vote), verdict.comment.as_str())
                }
                Outcome::Skip(skip) => ("skipped", skip.reason()),
            };
            let refused = Arm::BOTH
                .into_iter()
                .filter(|&arm| review.verdict().is_some_and(|it| it.unacceptable[arm]));
            let refused: String =
                refused.map(|arm| format!("; {} is unacceptable", results.arms()[arm])).collect();
            Review {
                said: shown(&format!("{name}: {said}{refused}")),
                comment: shown(comment),
                flaws: own.map(|(number, flaw)| Citation::new(results, number, flaw)).collect(),
            }
        };
        let output = |arm| {
            anyhow::Ok(Output {
                arm: shown(&format!(
                    "{} ({arm}), run {}",
                    results.arms()[arm],
                    pair.run(arm).facts.label
                )),
                files: files(Some(arm))?,
            })
        };
        let votes = results
            .reviews(pair.number)
            .iter()
            .map(|it| it.verdict().map_or("skipped", |it| results.name_vote(it.vote)));
        Ok(Self {
            case: shown(pair.case().id()),
            votes: shown(&votes.format(", ").to_string()),
            task: files(None)?,
            reviews: results.reviews(pair.number).iter().map(review).collect(),
            outputs: Arm::BOTH.into_iter().map(output).try_collect()?,
        })
    }
}

impl Citation {
    fn new(results: &Results, number: usize, flaw: &Flaw) -> Self {
        Self {
            number,
            against: shown(results.name_fault(flaw)),
            note: shown(flaw.note.as_str()),
            quote: shown(&crate::base::words::clip(flaw.quote.text(), 200)),
            serious: flaw.serious,
            touches_cut: flaw.touches_cut,
        }
    }
}

impl File {
    fn new(document: &Document, cited: &[(usize, &Flaw)]) -> Self {
        let whole = document.readable();
        let text = &whole[..whole.floor_char_boundary(LONGEST_FILE)];
        let ranges = cited.iter().map(|(number, flaw)| (*number, flaw.quote.range())).collect_vec();
        let edges =
            ranges.iter().flat_map(|(_, range)| [range.start, range.end]).chain([0, text.len()]);
        let edges = edges.filter(|&edge| text.is_char_boundary(edge)).sorted().dedup();
        let pieces = edges.tuple_windows().map(|(start, end)| Piece {
            text: shown(&text[start..end]),
            is_cited: ranges.iter().any(|(_, range)| range.contains(&start)),
            starts: ranges
                .iter()
                .filter(|(_, range)| range.start == start)
                .map(|(number, _)| *number)
                .collect(),
        });
        Self {
            path: shown(&document.path),
            pieces: pieces.collect(),
            bytes_left_out: whole.len() - text.len(),
        }
    }
}

/// A browser obeys direction marks just as a terminal does.
fn shown(text: &str) -> String {
    visible(&text.replace("\r\n", "\n").replace('\t', "    ")).into_owned()
}
