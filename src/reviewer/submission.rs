//! Verdicts, skips and marks that come as JSON, under the same rules as the screen.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde_json::{Map, Value};
use strum::VariantNames;

use super::{
    Against, BySide, Choice, Decision, Flaw, Guess, Mark, MinFlaws, Note, Pair, Pass, Quote,
    Remarks, ReviewerName, Side, Skip, Standing, Store, Verdict, Within,
};
use crate::base::input::json::Located;
use crate::base::input::{cell_text, fold, parse_flag};
use crate::base::words::{count, list};

/// How many refused lines are named before the rest are only counted.
const MOST_REFUSALS: usize = 20;

/// Stores every line or none, and gives each one's standing.
pub fn submit(
    store: &Store,
    reviewer: &ReviewerName,
    lines: Vec<Located>,
) -> Result<Vec<Standing>> {
    ensure!(!lines.is_empty(), "there is no verdict in it");
    store.atomically(|| {
        let mut standings = Vec::new();
        let mut refusals = Vec::new();
        for Located { line, value } in lines {
            match read(store, reviewer, value) {
                Ok(Submitted { pair, pass, decision, guess }) => {
                    standings.push(store.record(reviewer, &pair, pass, decision, guess)?);
                }
                Err(error) => refusals.push(format!("line {line}: {error:#}")),
            }
        }
        ensure!(
            refusals.is_empty(),
            "{} refused, so nothing was stored\n{}",
            count(refusals.len(), "line"),
            refusals.iter().take(MOST_REFUSALS).join("\n")
        );
        Ok(standings)
    })
}

struct Submitted {
    pair: Pair,
    pass: Pass,
    decision: Decision,
    guess: Option<Guess>,
}

fn read(store: &Store, reviewer: &ReviewerName, line: Value) -> Result<Submitted> {
    let mut fields = Fields::new(line)?;
    let id = fields.take("pair").as_ref().and_then(cell_text);
    let pair = store.pair(reviewer, &id.context("`pair` is missing")?.to_lowercase().parse()?)?;
    let is_split = !store.others(reviewer, &pair)?.is_empty();
    let mut pass = if is_split { Pass::Discussion } else { Pass::Verdicts };
    let mut guess = None;
    let decision = if fields.flag("stand")? == Some(true) {
        ensure!(is_split, "`stand` is for a split that `blindpair discuss` has reopened");
        ensure!(!fields.has("choice"), "give `choice` or `stand`, not both");
        Decision::Verdict(read_stand(store, reviewer, &pair, &mut fields)?)
    } else if let Some(reason) = fields.text("skip")? {
        ensure!(!fields.has("choice"), "give `choice` or `skip`, not both");
        ensure!(!is_split, "a split cannot be skipped; give a verdict, or `\"stand\": true`");
        let skip = Skip::new(&reason).context("a skip needs a reason")?;
        Decision::Skip(skip.with_leak(fields.flag("leak")?.unwrap_or(false)))
    } else if fields.has("marks") {
        pass = Pass::Checklist;
        Decision::Marks(read_marks(store, reviewer, &pair, &mut fields)?)
    } else {
        let other = if is_split { "`\"stand\": true`" } else { "`skip` with a reason" };
        let choice =
            fields.word("choice")?.with_context(|| format!("give `choice`, or {other}"))?;
        guess = fields.word("guess")?;
        Decision::Verdict(read_verdict(choice, store.setup().min_flaws, &pair, &mut fields)?)
    };
    fields.finish()?;
    decision.check(&pair)?;
    Ok(Submitted { pair, pass, decision, guess })
}

fn read_verdict(
    choice: Choice,
    minimum: MinFlaws,
    pair: &Pair,
    fields: &mut Fields,
) -> Result<Verdict> {
    let flaws = fields.each("flaws", |flaw| read_flaw(pair, flaw))?;
    let unacceptable: Vec<Side> = fields.each("unacceptable", |side| word(&side))?;
    let remarks = Remarks {
        comment: fields.text("comment")?.unwrap_or_default(),
        unacceptable: BySide::from_fn(|side| unacceptable.contains(&side)),
        leak: fields.flag("leak")?.unwrap_or(false),
    };
    Ok(Verdict::new(choice, flaws, remarks, minimum)?)
}

/// The reviewer's frozen verdict again, with any remarks that the line adds.
fn read_stand(
    store: &Store,
    reviewer: &ReviewerName,
    pair: &Pair,
    fields: &mut Fields,
) -> Result<Verdict> {
    let frozen = store.current(reviewer, &pair.id, Pass::Verdicts)?;
    let frozen = frozen.as_ref().and_then(|frozen| frozen.decision.verdict());
    let (choice, flaws, remarks) =
        frozen.context("there is no verdict to stand by")?.clone().into_parts();
    let added = Remarks {
        comment: fields.text("comment")?.unwrap_or_default(),
        leak: fields.flag("leak")?.unwrap_or(false),
        ..Remarks::default()
    };
    Ok(Verdict::new(choice, flaws, remarks.merge(added), store.setup().min_flaws)?)
}

/// The marks that are stored, with the line's put in among them.
fn read_marks(
    store: &Store,
    reviewer: &ReviewerName,
    pair: &Pair,
    fields: &mut Fields,
) -> Result<Vec<Mark>> {
    ensure!(
        store.has_checklist()?,
        "marks belong to the checklist pass, which `blindpair checklist` opens"
    );
    let stored = store.current(reviewer, &pair.id, Pass::Checklist)?;
    let mut marks = stored.map(|old| old.decision.marks().to_vec()).unwrap_or_default();
    for mark in fields.each("marks", read_mark)? {
        mark.put_in(&mut marks);
    }
    Ok(marks)
}

fn read_flaw(pair: &Pair, flaw: Value) -> Result<Flaw> {
    let mut fields = Fields::new(flaw)?;
    let against: Against = fields.word("side")?.context("`side` is missing")?;
    let within = fields.word("in")?.or(against.side().map(Within::from));
    let within = within.context("a flaw against both needs `in`: left, right or task")?;
    let flaw = Flaw {
        against,
        quote: read_quote(pair, within, &mut fields)?,
        note: Note::new(&fields.text("note")?.unwrap_or_default())?,
        serious: fields.flag("serious")?.unwrap_or(false),
    };
    fields.finish()?;
    Ok(flaw)
}

fn read_quote(pair: &Pair, within: Within, fields: &mut Fields) -> Result<Quote> {
    let delivered = pair.files(within).iter().filter(|file| file.source_path().is_none());
    let path = match (fields.text("path")?, &delivered.collect_vec()[..]) {
        (Some(path), _) => path,
        (None, [only]) => only.path.clone(),
        (None, [prompt, ..]) if within == Within::Task => prompt.path.clone(),
        (None, files) => bail!("give `path`: {}", list(files.iter().map(|file| &file.path))),
    };
    let page = fields.number("page")?.map(|page| pair.page(within, &path, page)).transpose()?;
    let Some(quote) = fields.text("quote")? else {
        return match page {
            Some(page) => Ok(page),
            None if pair.file(within, &path)?.text().is_none() => {
                Ok(pair.quote(within, &path, 0..0)?)
            }
            None => bail!("`quote` is missing"),
        };
    };
    let (start, from) = (fields.number("start")?, page.map_or(0, |page| page.range().start));
    // A page or a notebook may be quoted from its source or from its extracted text.
    let extracted = pair.extracted_from(within, &path).map(|file| file.path.as_str());
    for path in [path.as_str()].into_iter().chain(extracted) {
        let text = pair.text(within, path)?;
        let found = match start {
            Some(start) => text.get(start..).filter(|rest| rest.starts_with(&quote)).map(|_| start),
            None => text[from..].find(&quote).map(|offset| from + offset),
        };
        if let Some(start) = found {
            return Ok(pair.quote(within, path, start..start + quote.len())?);
        }
    }
    bail!("the quote is not at that place in {path} ({within}); copy it exactly")
}

fn read_mark(mark: Value) -> Result<Mark> {
    let mut fields = Fields::new(mark)?;
    ensure!(fields.0.contains_key("passed"), "`passed` is missing; null means unsure");
    let mark = Mark {
        assertion: fields.number("assertion")?.context("`assertion` is missing")?,
        side: fields.word("side")?.context("`side` is missing")?,
        passed: fields.flag("passed")?,
    };
    fields.finish()?;
    Ok(mark)
}

/// An object whose keys may be in any case. Each is taken once, and none may be left over.
struct Fields(HashMap<String, Value>);

impl Fields {
    fn new(value: Value) -> Result<Self> {
        let object: Map<_, _> = serde_json::from_value(value).context("expected an object")?;
        let size = object.len();
        let fields: HashMap<_, _> = object.into_iter().map(|(k, v)| (fold(&k), v)).collect();
        ensure!(fields.len() == size, "a field is given twice");
        Ok(Self(fields))
    }

    fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| !value.is_null())
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        self.0.remove(name).filter(|value| !value.is_null())
    }

    fn parse<T>(&mut self, name: &str, read: impl Fn(Value) -> Result<T>) -> Result<Option<T>> {
        self.take(name).map(read).transpose().with_context(|| format!("`{name}`"))
    }

    fn text(&mut self, name: &str) -> Result<Option<String>> {
        self.parse(name, |value| Ok(serde_json::from_value(value)?))
    }

    fn word<T: FromStr + VariantNames>(&mut self, name: &str) -> Result<Option<T>> {
        self.parse(name, |value| word(&value))
    }

    fn flag(&mut self, name: &str) -> Result<Option<bool>> {
        self.parse(name, |value| {
            let flag = cell_text(&value).as_deref().and_then(parse_flag);
            flag.with_context(|| format!("{value} is not true or false"))
        })
    }

    fn number(&mut self, name: &str) -> Result<Option<usize>> {
        self.parse(name, |value| {
            let number = cell_text(&value).and_then(|text| text.parse().ok());
            number.with_context(|| format!("{value} is not a whole number"))
        })
    }

    fn each<T>(&mut self, name: &str, read: impl Fn(Value) -> Result<T>) -> Result<Vec<T>> {
        let items = match self.take(name) {
            Some(Value::Array(items)) => items,
            one => Vec::from_iter(one),
        };
        let read = |(item, number)| read(item).with_context(|| format!("`{name}`, item {number}"));
        items.into_iter().zip(1..).map(read).collect()
    }

    /// A misspelt field would otherwise be dropped in silence.
    fn finish(self) -> Result<()> {
        let is_empty =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let unread = self.0.iter().filter(|(_, value)| !is_empty(value));
        match unread.map(|(name, _)| name).min() {
            Some(name) => bail!("`{name}` is not a field of this line"),
            None => Ok(()),
        }
    }
}

fn word<T: FromStr + VariantNames>(value: &Value) -> Result<T> {
    let word = value.as_str().and_then(|word| fold(word).parse().ok());
    word.ok_or_else(|| anyhow!("{value} is not one of {}", T::VARIANTS.join(", ")))
}
