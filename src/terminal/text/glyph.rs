//! What is drawn in the terminal's cells, and the source bytes behind each.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

use super::sanitize::{has_right_to_left, is_direction_mark, visible};
use super::{Role, StyledText, TextStyle};

const TAB_STOP: usize = 4;

/// One character as a reader sees it, in one or two cells.
#[derive(Debug, Clone)]
pub struct Glyph<'a> {
    pub symbol: Cow<'a, str>,
    pub width: usize,
    /// It is empty for padding and rules.
    pub source: Range<usize>,
    pub style: TextStyle,
}

impl Glyph<'_> {
    pub(super) fn decoration(symbol: &'static str) -> Self {
        Self { symbol: symbol.into(), width: 1, source: 0..0, style: Role::Faint.into() }
    }
}

/// One row of the screen. A line that wraps has several.
#[derive(Debug, Clone, Default)]
pub struct Row<'a>(pub Vec<Glyph<'a>>);

impl<'a> Row<'a> {
    pub(super) fn filled(symbol: &'static str, width: usize) -> Self {
        Self(vec![Glyph::decoration(symbol); width])
    }

    pub(super) fn padded(mut self, width: usize) -> Self {
        self.0.extend(Self::filled(" ", width.saturating_sub(self.width())).0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|glyph| glyph.width).sum()
    }

    /// The glyphs that stand for source bytes, each with its column.
    pub fn source_glyphs(&self) -> impl Iterator<Item = (usize, &Glyph<'a>)> {
        let with_columns = self.0.iter().scan(0, |next_column, glyph| {
            let column = *next_column;
            *next_column += glyph.width;
            Some((column, glyph))
        });
        with_columns.filter(|(_, glyph)| !glyph.source.is_empty())
    }

    /// The bytes behind the glyph at this column, or else behind the nearest one.
    pub fn source_at(&self, column: usize) -> Option<Range<usize>> {
        let before = self.source_glyphs().take_while(|(start, _)| *start <= column).last();
        before.or(self.source_glyphs().next()).map(|(_, glyph)| glyph.source.clone())
    }
}

impl StyledText {
    pub(super) fn glyphs(&self, range: Range<usize>) -> Vec<Glyph<'_>> {
        let text = &self.text[range.clone()];
        let expects_direction_marks = has_right_to_left(text);
        let mut glyphs = Vec::with_capacity(range.len());
        for (offset, grapheme) in text.grapheme_indices(true) {
            if expects_direction_marks && grapheme.chars().all(is_direction_mark) {
                continue;
            }
            let source = range.start + offset..range.start + offset + grapheme.len();
            let style = self.style(source.start);
            let glyph =
                |symbol, width, style| Glyph { symbol, width, source: source.clone(), style };
            match (grapheme, style.role) {
                (_, Role::Hidden) if grapheme.len() == 1 => {}
                ("-" | "*" | "+", Role::Bullet) => glyphs.push(glyph("•".into(), 1, style)),
                (">", Role::QuoteBar) => glyphs.push(glyph("│".into(), 1, style)),
                ("\t", _) => {
                    let spaces = TAB_STOP - glyphs.len() % TAB_STOP;
                    glyphs.extend(vec![glyph(" ".into(), 1, style); spaces]);
                }
                _ if let Some(symbol) = drawable(grapheme) => {
                    let width = symbol.cell_width().into();
                    glyphs.push(glyph(symbol, width, style));
                }
                _ => {
                    for character in grapheme.escape_default() {
                        glyphs.push(glyph(character.to_string().into(), 1, Role::Escape.into()));
                    }
                }
            }
        }
        glyphs
    }
}

/// Returns `None` for what a terminal would obey or not show.
fn drawable(grapheme: &str) -> Option<Cow<'_, str>> {
    // Terminals disagree on the width of an emoji that this selector follows.
    const EMOJI_SELECTOR: char = '\u{fe0f}';
    if let [b' '..=b'~'] = grapheme.as_bytes() {
        return Some(grapheme.into());
    }
    if grapheme == "\n" || visible(grapheme) != grapheme {
        return None;
    }
    let symbol: Cow<str> = if grapheme.contains(EMOJI_SELECTOR) {
        grapheme.replace(EMOJI_SELECTOR, "").into()
    } else {
        grapheme.into()
    };
    (symbol.cell_width() > 0).then_some(symbol)
}
