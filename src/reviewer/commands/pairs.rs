use std::collections::HashMap;
use std::ops::Not;

use anyhow::Result;
use serde::Serialize;

use super::NamedSession;
use crate::base::document::Document;
use crate::reviewer::{
    Against, Choice, Flaw, Fold, History, OtherVerdict, Pair, PairId, Pass, ReviewerName, State,
    Verdict, Within,
};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Whose pairs; a packet has only one reviewer
    #[arg(long = "as", value_name = "NAME")]
    reviewer: Option<ReviewerName>,
}

#[derive(Serialize)]
struct Line<'a> {
    pair: &'a PairId,
    state: State,
    task: &'a str,
    task_files: Vec<File<'a>>,
    left: Vec<File<'a>>,
    right: Vec<File<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    brief: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assertions: Vec<Assertion<'a>>,
    /// In a discussion, the reviewer's own frozen verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    own: Option<Judgement<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Judgement<'a>>,
    /// The reviewer's own verdicts that contradict each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflict: Vec<Judgement<'a>>,
}

#[derive(Serialize)]
struct Judgement<'a> {
    choice: Choice,
    flaws: Vec<CitedFlaw<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    comment: &'a str,
    /// Whether its notes were written with the sides the other way round.
    #[serde(skip_serializing_if = "Not::not")]
    mirrored: bool,
}

impl<'a> From<&'a Verdict> for Judgement<'a> {
    fn from(verdict: &'a Verdict) -> Self {
        Self {
            choice: verdict.choice(),
            flaws: verdict.flaws().iter().map(Into::into).collect(),
            comment: &verdict.remarks().comment,
            mirrored: false,
        }
    }
}

impl<'a> From<&'a OtherVerdict> for Judgement<'a> {
    fn from(other: &'a OtherVerdict) -> Self {
        Self {
            choice: other.choice,
            flaws: other.flaws.iter().map(Into::into).collect(),
            comment: &other.comment,
            mirrored: other.mirrored,
        }
    }
}

/// A flaw in the form that `submit` takes.
#[derive(Serialize)]
struct CitedFlaw<'a> {
    side: Against,
    #[serde(rename = "in")]
    within: Within,
    path: &'a str,
    start: Option<usize>,
    quote: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    note: &'a str,
    serious: bool,
}

impl<'a> From<&'a Flaw> for CitedFlaw<'a> {
    fn from(Flaw { against, quote, note, serious }: &'a Flaw) -> Self {
        let (start, text) = quote.is_text().then(|| (quote.range().start, quote.text())).unzip();
        Self {
            side: *against,
            within: quote.within(),
            path: quote.path(),
            start,
            quote: text,
            page: quote.page(),
            note: note.as_str(),
            serious: *serious,
        }
    }
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    /// For a file that has no text, its type and size in words.
    text: std::borrow::Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    media_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    /// Whether `text` was extracted from a file that is not text.
    #[serde(skip_serializing_if = "Not::not")]
    extracted: bool,
    /// For a page or a notebook, whose `text` is its source.
    #[serde(skip_serializing_if = "Option::is_none")]
    extracted_text: Option<&'a str>,
    /// What the extracted text lacks, or why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    /// Why the screen folds it away.
    #[serde(skip_serializing_if = "Option::is_none")]
    folded: Option<Fold>,
}

#[derive(Serialize)]
struct Assertion<'a> {
    id: usize,
    text: &'a str,
}

fn files<'a>(pair: &'a Pair, within: Within) -> Vec<File<'a>> {
    let documents = pair.files(within);
    let extracted: HashMap<_, _> =
        documents.iter().filter_map(|file| Some((file.source_path()?, file))).collect();
    let file = |(document, folded): (&'a Document, Option<Fold>)| {
        let (media_type, size) = document.binary_type().unzip();
        let extracted = extracted.get(document.path.as_str()).copied();
        File {
            path: &document.path,
            text: document.readable(),
            media_type,
            size,
            extracted: document.is_extracted(),
            extracted_text: extracted.and_then(Document::text),
            notice: extracted.unwrap_or(document).notice(),
            folded,
        }
    };
    let folded = documents.iter().zip(pair.folds(within));
    folded.filter(|(file, _)| file.source_path().is_none()).map(file).collect()
}

pub fn run(args: Args) -> Result<()> {
    let store = args.session.find()?.store()?;
    let reviewer = store.reviewer(args.reviewer.as_ref())?;
    let (pass, diverged) = (store.shown_pass()?, store.diverged_pairs(&reviewer)?);
    for (id, state) in store.queue(&reviewer, pass)? {
        let pair = store.pair(&reviewer, &id)?;
        let (own, others) = match pass {
            Pass::Discussion => {
                (store.current(&reviewer, &id, Pass::Verdicts)?, store.others(&reviewer, &pair)?)
            }
            Pass::Verdicts | Pass::Checklist => (None, Vec::new()),
        };
        let history = if diverged.contains(&id) {
            store.history(&reviewer, &id, pass)?
        } else {
            History::default()
        };
        let conflict = history.conflict().into_iter().filter_map(|rival| rival.decision.verdict());
        console::json(&Line {
            pair: &id,
            state,
            task: pair.prompt(),
            task_files: files(&pair, Within::Task).split_off(1),
            left: files(&pair, Within::Left),
            right: files(&pair, Within::Right),
            brief: &store.setup().brief,
            assertions: (1..)
                .zip(&pair.assertions)
                .map(|(id, text)| Assertion { id, text })
                .collect(),
            own: own.as_ref().and_then(|own| own.decision.verdict()).map(Into::into),
            others: others.iter().map(Into::into).collect(),
            conflict: conflict.map(Into::into).collect(),
        })?;
    }
    Ok(())
}
