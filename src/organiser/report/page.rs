//! A report in words, before any markup. It is worded once, and each view only lays it out.

use std::fmt::Display;

use itertools::Itertools;
use serde::Serialize;

use crate::base::words::clip;
use crate::organiser::stats::Rate;
use crate::terminal::text::visible;

/// How many rows of a table or list a page that scrolls can take and stay quick.
const LONG_ROWS: usize = 200;

/// How much of a report is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// For a terminal: the first rows of long tables, and no figure that rests on too little.
    Brief,
    /// For a page that scrolls: more rows, but the same figures.
    Long,
    All,
}

#[derive(Debug, Serialize)]
pub struct Page {
    pub title: Line,
    pub conclusion: Line,
    /// The first has no heading and goes with the conclusion.
    pub sections: Vec<Section>,
}

/// Text on one line, with nothing in it that a terminal would obey.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Line(String);

impl Line {
    pub fn new(text: impl Display) -> Self {
        let text = text.to_string();
        Self(visible(&text.split_whitespace().join(" ")).into_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Serialize)]
pub struct Section {
    pub heading: Option<Line>,
    /// Stands beside its neighbour where there is room.
    pub narrow: bool,
    pub blocks: Vec<Block>,
    #[serde(skip)]
    extent: Extent,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Block {
    Text(Line),
    Warning(Line),
    List(Vec<Entry>),
    Table(Table),
    /// Draws figures that the text also gives, so views that cannot draw leave it out.
    Plot(Table),
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub text: Line,
    /// Whether it is to catch the eye.
    pub strong: bool,
    pub details: Vec<Detail>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Detail {
    Text(Line),
    Quote(Quote),
    /// A command to paste, which is therefore never wrapped.
    Command(String),
}

/// Words of an output or a task.
#[derive(Debug, Serialize)]
pub struct Quote {
    pub text: Line,
    pub source: Line,
    /// The index of the flaw that cites it, for a view that can show it in its place.
    pub flaw: usize,
}

impl Entry {
    pub fn new(text: impl Display) -> Self {
        Self { text: Line::new(text), strong: false, details: Vec::new() }
    }

    pub fn with_lines(mut self, lines: impl IntoIterator<Item: Display>) -> Self {
        self.details.extend(lines.into_iter().map(|line| Detail::Text(Line::new(line))));
        self
    }

    pub fn with_quote(mut self, quote: Quote) -> Self {
        self.details.push(Detail::Quote(quote));
        self
    }

    pub fn with_command(mut self, command: impl Display) -> Self {
        self.details.push(Detail::Command(visible(&command.to_string()).into_owned()));
        self
    }
}

/// The first column names a row and may be long. The others are short figures.
#[derive(Debug, Serialize)]
pub struct Table {
    pub head: Vec<Line>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub cells: Vec<Line>,
    pub bar: Option<Bar>,
}

impl Row {
    pub fn new(name: impl Display, figures: impl IntoIterator<Item: Display>) -> Self {
        let figures = figures.into_iter().map(Line::new);
        Self { cells: [Line::new(name)].into_iter().chain(figures).collect(), bar: None }
    }

    /// A row that stands over those that follow it.
    pub fn heading(name: impl Display) -> Self {
        Self::new(name, [""; 0])
    }

    pub fn with_bar(self, bar: Option<Bar>) -> Self {
        Self { bar, ..self }
    }
}

/// A dot, a stretch round it and a line to compare them with, each from 0 to 1.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Bar {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub mark: Option<f64>,
}

impl Bar {
    pub fn interval(rate: Rate, mark: Option<f64>) -> Self {
        Self { value: rate.value, low: rate.low, high: rate.high, mark }
    }

    /// From the middle out to a score.
    pub fn lean(score: f64) -> Self {
        Self { value: score, low: score.min(0.5), high: score.max(0.5), mark: Some(0.5) }
    }
}

impl Extent {
    pub fn section(self, heading: impl Display) -> Section {
        Section { heading: Some(Line::new(heading)), ..self.opening() }
    }

    pub fn opening(self) -> Section {
        Section { heading: None, narrow: false, blocks: Vec::new(), extent: self }
    }

    /// How many rows to show of something whose brief form has `brief`.
    pub fn rows(self, brief: usize) -> usize {
        match self {
            Self::Brief => brief,
            Self::Long => LONG_ROWS,
            Self::All => usize::MAX,
        }
    }

    /// Whether a rate is worth its lines. One on too few cases has no interval, and misleads.
    pub fn shows(self, rate: Rate) -> bool {
        self == Self::All || rate.has_enough_cases()
    }

    /// Text that a person or a model wrote, shortened unless all was asked for.
    pub fn clip(self, text: &str, most: usize) -> String {
        if self == Self::All { text.to_owned() } else { clip(text, most) }
    }
}

impl Page {
    /// Sections that have nothing to say are dropped.
    pub fn new(title: impl Display, conclusion: impl Display, mut sections: Vec<Section>) -> Self {
        sections.retain(|section| !section.blocks.is_empty());
        Self { title: Line::new(title), conclusion: Line::new(conclusion), sections }
    }

    pub fn quotes(&self) -> impl Iterator<Item = &Quote> {
        let blocks = self.sections.iter().flat_map(|section| &section.blocks);
        let entries = blocks.flat_map(|block| match block {
            Block::List(entries) => entries.as_slice(),
            _ => &[],
        });
        entries.flat_map(|entry| &entry.details).filter_map(|detail| match detail {
            Detail::Quote(quote) => Some(quote),
            _ => None,
        })
    }
}

impl Section {
    pub fn say(&mut self, text: impl Display) {
        self.blocks.push(Block::Text(Line::new(text)));
    }

    pub fn warn(&mut self, text: impl Display) {
        self.blocks.push(Block::Warning(Line::new(text)));
    }

    pub fn list(&mut self, brief: usize, entries: impl ExactSizeIterator<Item = Entry>) {
        self.shortened(brief, entries, Block::List);
    }

    pub fn table(&mut self, head: &[&str], brief: usize, rows: impl ExactSizeIterator<Item = Row>) {
        self.shortened(brief, rows, |rows| Block::Table(Table::new(head, rows)));
    }

    pub fn plot(&mut self, head: &[&str], rows: Vec<Row>) {
        if !rows.is_empty() {
            self.blocks.push(Block::Plot(Table::new(head, rows)));
        }
    }

    fn shortened<T>(
        &mut self,
        brief: usize,
        items: impl ExactSizeIterator<Item = T>,
        block: impl FnOnce(Vec<T>) -> Block,
    ) {
        let (all, shown) = (items.len(), self.extent.rows(brief));
        if all > 0 {
            self.blocks.push(block(items.take(shown).collect()));
        }
        if all > shown {
            self.say(format_args!("And {} more, which --all shows.", all - shown));
        }
    }
}

impl Table {
    fn new(head: &[&str], rows: Vec<Row>) -> Self {
        Self { head: head.iter().map(Line::new).collect(), rows }
    }
}
