//! Where text may be broken: into rows, and into the words that the cursor stops at.

use std::ops::Range;

use itertools::Itertools;

use super::glyph::Glyph;
use super::{LineKind, Role, Row, StyledText};

impl StyledText {
    pub(super) fn wrap(&self, range: Range<usize>, indent: usize, width: usize) -> Vec<Row<'_>> {
        let mut glyphs = self.glyphs(range.clone());
        glyphs.splice(..0, Row::filled(" ", indent.min(width / 2)).0);
        let margin = hanging_margin(&glyphs, width / 2);
        let mut breaks = self.breaks(range).peekable();
        let (mut rows, mut row) = (Vec::new(), Row::default());
        let (mut used, mut last_break) = (0, None);
        for mut glyph in glyphs {
            let may_break = breaks.peeking_take_while(|&at| at <= glyph.source.start).count() > 0;
            if may_break && row.0.len() > margin.len() {
                last_break = Some(row.0.len());
            }
            // A wide character does not fit in a column of one cell.
            if glyph.width > width - margin.len() {
                (glyph.symbol, glyph.width) = ("…".into(), 1);
            }
            if used + glyph.width > width && glyph.symbol == " " {
                continue;
            }
            while used + glyph.width > width {
                let carried = row.0.split_off(last_break.take().unwrap_or(row.0.len()));
                rows.push(row);
                row = Row([margin.clone(), carried].concat());
                used = row.width();
            }
            used += glyph.width;
            row.0.push(glyph);
        }
        rows.push(row);
        rows
    }

    /// The width of the widest stretch that has no place for a row to end.
    pub(super) fn widest_word(&self, range: Range<usize>) -> usize {
        let mut breaks = self.breaks(range.clone()).peekable();
        let (mut widest, mut used) = (0, 0);
        for glyph in self.glyphs(range) {
            if breaks.peeking_take_while(|&at| at <= glyph.source.start).count() > 0 {
                used = 0;
            }
            used += glyph.width;
            if glyph.symbol != " " {
                widest = used.max(widest);
            }
        }
        widest
    }

    /// The offsets at which a row may end. Korean is written with spaces, so its words stay whole.
    fn breaks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let text = &self.text[range.clone()];
        let is_hangul = |c| matches!(c, '가'..='힣');
        let splits_word = move |at: usize| {
            text[at..].starts_with(is_hangul) && text[..at].ends_with(|c: char| !c.is_whitespace())
        };
        let breaks = unicode_linebreak::linebreaks(text).map(|(at, _)| at);
        breaks.filter(move |&at| !splits_word(at)).map(move |at| range.start + at)
    }

    /// What the word cursor stops at in a line. No word has a space, or markup at either end.
    pub fn words(&self, line: usize) -> Vec<Range<usize>> {
        let line = &self.lines[line];
        if matches!(line.kind, LineKind::Rule | LineKind::TableRule) {
            return Vec::new();
        }
        let mut breaks = self.breaks(line.range()).peekable();
        let mut words = Vec::new();
        let mut word: Option<Range<usize>> = None;
        for glyph in self.glyphs(line.range()) {
            let may_break = breaks.peeking_take_while(|&at| at <= glyph.source.start).count() > 0;
            let is_cell_border = line.kind == LineKind::TableRow && glyph.symbol == "|";
            let is_gap = is_cell_border || glyph.symbol.trim().is_empty();
            if may_break || is_gap {
                words.extend(word.take());
            }
            if !is_gap {
                word.get_or_insert(glyph.source.clone()).end = glyph.source.end;
            }
        }
        words.extend(word);
        words
    }
}

/// What stands before each later row of a line, so that it lines up under a bullet or stays
/// inside a quote.
fn hanging_margin<'a>(glyphs: &[Glyph], max_width: usize) -> Vec<Glyph<'a>> {
    let is_lead = |glyph: &&Glyph| {
        glyph.symbol == " "
            || matches!(glyph.style.role, Role::Bullet | Role::Marker | Role::QuoteBar)
    };
    let below = |glyph: &Glyph| {
        Glyph::decoration(if glyph.style.role == Role::QuoteBar { "│" } else { " " })
    };
    glyphs.iter().take_while(is_lead).take(max_width).map(below).collect()
}
