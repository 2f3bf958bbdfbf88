//! A line as rows of a given width. Drawing, the cursor, the mouse and citations all use these.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

use super::{Ink, LineKind, Role, Sheet, visible};

const TAB_STOP: usize = 4;

#[derive(Debug, Clone)]
pub struct Glyph<'a> {
    pub symbol: Cow<'a, str>,
    pub width: usize,
    /// Empty for padding and rules.
    pub source: Range<usize>,
    pub ink: Ink,
}

impl Glyph<'_> {
    pub(super) fn decoration(symbol: &'static str) -> Self {
        Self { symbol: symbol.into(), width: 1, source: 0..0, ink: Role::Faint.into() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Row<'a>(pub Vec<Glyph<'a>>);

impl<'a> Row<'a> {
    pub(super) fn of(symbol: &'static str, width: usize) -> Self {
        Self(vec![Glyph::decoration(symbol); width])
    }

    pub(super) fn padded(mut self, width: usize) -> Self {
        self.0.extend(Self::of(" ", width.saturating_sub(self.width())).0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|glyph| glyph.width).sum()
    }

    /// The glyphs that stand for source bytes, each with its column.
    pub fn placed(&self) -> impl Iterator<Item = (usize, &Glyph<'a>)> {
        let columns =
            self.0.iter().scan(0, |next, glyph| Some(std::mem::replace(next, *next + glyph.width)));
        columns.zip(&self.0).filter(|(_, glyph)| !glyph.source.is_empty())
    }

    /// The bytes behind the glyph at this column, or else behind the nearest one.
    pub fn source_at(&self, column: usize) -> Option<Range<usize>> {
        let before = self.placed().take_while(|(start, _)| *start <= column).last();
        before.or(self.placed().next()).map(|(_, glyph)| glyph.source.clone())
    }
}

impl Sheet {
    /// At least one, and none wider than `width`.
    pub fn rows(&self, line: usize, width: usize) -> Vec<Row<'_>> {
        let (line, width) = (&self.lines[line], width.max(1));
        let as_table = match line.kind {
            LineKind::Rule => return vec![Row::of("─", width)],
            LineKind::TableRow(table) => self.tables[table].row(self, &line.range, width),
            LineKind::TableRule(table) => Some(self.tables[table].rule(width)),
            _ => None,
        };
        let indent =
            if let LineKind::Nested(depth) = line.kind { usize::from(depth) * 2 } else { 0 };
        as_table.unwrap_or_else(|| self.wrap(line.range.clone(), indent, width))
    }

    pub(super) fn wrap(&self, range: Range<usize>, indent: usize, width: usize) -> Vec<Row<'_>> {
        let mut glyphs = self.glyphs(range.clone());
        glyphs.splice(..0, Row::of(" ", indent.min(width / 2)).0);
        let leads = |glyph: &&Glyph| {
            glyph.symbol == " "
                || matches!(glyph.ink.role, Role::Bullet | Role::Marker | Role::QuoteBar)
        };
        let margin = |glyph: &Glyph| {
            Glyph::decoration(if glyph.ink.role == Role::QuoteBar { "│" } else { " " })
        };
        let hang = glyphs.iter().take_while(leads).take(width / 2).map(margin).collect_vec();
        let mut breaks = self.breaks(range).peekable();
        let (mut rows, mut row) = (Vec::new(), Row::default());
        let (mut used, mut last_break) = (0, None);
        for mut glyph in glyphs {
            let may_break = breaks.peeking_take_while(|&at| at <= glyph.source.start).count() > 0;
            if may_break && row.0.len() > hang.len() {
                last_break = Some(row.0.len());
            }
            if glyph.width > width - hang.len() {
                (glyph.symbol, glyph.width) = ("…".into(), 1);
            }
            if used + glyph.width > width && glyph.symbol == " " {
                continue;
            }
            while used + glyph.width > width {
                let carried = row.0.split_off(last_break.take().unwrap_or(row.0.len()));
                rows.push(std::mem::replace(&mut row, Row([hang.clone(), carried].concat())));
                used = row.width();
            }
            used += glyph.width;
            row.0.push(glyph);
        }
        rows.push(row);
        rows
    }

    /// Where a row may end. Korean is written with spaces, so its words stay whole.
    fn breaks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let text = &self.text[range.clone()];
        let is_hangul = |c| matches!(c, '가'..='힣');
        let splits_word = move |at: usize| {
            text[at..].starts_with(is_hangul) && text[..at].ends_with(|c: char| !c.is_whitespace())
        };
        let breaks = unicode_linebreak::linebreaks(text).map(|(at, _)| at);
        breaks.filter(move |&at| !splits_word(at)).map(move |at| range.start + at)
    }

    /// What the word cursor stops at in a line: no spaces, and no markup at either end.
    pub fn words(&self, line: usize) -> Vec<Range<usize>> {
        let line = &self.lines[line];
        if matches!(line.kind, LineKind::Rule | LineKind::TableRule(_)) {
            return Vec::new();
        }
        let is_bar =
            |glyph: &Glyph| matches!(line.kind, LineKind::TableRow(_)) && glyph.symbol == "|";
        let mut breaks = self.breaks(line.range.clone()).peekable();
        let (mut words, mut is_open) = (Vec::<Range<usize>>::new(), false);
        for glyph in self.glyphs(line.range.clone()) {
            is_open &= breaks.peeking_take_while(|&at| at <= glyph.source.start).count() == 0;
            let is_word = !glyph.symbol.trim().is_empty() && !is_bar(&glyph);
            match words.last_mut() {
                Some(word) if is_word && is_open => word.end = glyph.source.end,
                _ => words.extend(is_word.then_some(glyph.source)),
            }
            is_open = is_word;
        }
        words
    }

    pub(super) fn glyphs(&self, range: Range<usize>) -> Vec<Glyph<'_>> {
        let mut glyphs = Vec::with_capacity(range.len());
        for (offset, grapheme) in self.text[range.clone()].grapheme_indices(true) {
            let source = range.start + offset..range.start + offset + grapheme.len();
            let ink = self.ink(source.start);
            let glyph = |symbol, width, ink| Glyph { symbol, width, source: source.clone(), ink };
            match (grapheme, ink.role) {
                (_, Role::Hidden) if grapheme.len() == 1 => {}
                ("-" | "*" | "+", Role::Bullet) => glyphs.push(glyph("•".into(), 1, ink)),
                (">", Role::QuoteBar) => glyphs.push(glyph("│".into(), 1, ink)),
                ("\t", _) => glyphs
                    .extend(vec![glyph(" ".into(), 1, ink); TAB_STOP - glyphs.len() % TAB_STOP]),
                _ => match drawable(grapheme) {
                    Some(symbol) => {
                        glyphs.push(glyph(symbol.clone(), symbol.cell_width().into(), ink))
                    }
                    None => {
                        let spelt = grapheme.escape_default();
                        glyphs.extend(
                            spelt.map(|c| glyph(c.to_string().into(), 1, Role::Escape.into())),
                        );
                    }
                },
            }
        }
        glyphs
    }
}

/// `None` for what a terminal would obey or not show.
fn drawable(grapheme: &str) -> Option<Cow<'_, str>> {
    // Terminals disagree on the width of an emoji that this selector follows.
    const AS_EMOJI: char = '\u{fe0f}';
    if let [b' '..=b'~'] = grapheme.as_bytes() {
        return Some(grapheme.into());
    }
    if grapheme == "\n" || matches!(visible(grapheme), Cow::Owned(_)) {
        return None;
    }
    let symbol: Cow<str> = if grapheme.contains(AS_EMOJI) {
        grapheme.replace(AS_EMOJI, "").into()
    } else {
        grapheme.into()
    };
    (symbol.cell_width() > 0).then_some(symbol)
}
