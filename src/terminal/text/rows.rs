//! A line as rows of a given width. Drawing, the cursor, the mouse and citations all use these.

use super::{LineKind, Row, StyledText, table};

impl StyledText {
    /// Returns at least one row, and none wider than `width`.
    pub fn rows(&self, line: usize, width: usize) -> Vec<Row<'_>> {
        let (line, width) = (&self.lines[line], width.max(1));
        match line.kind {
            LineKind::Rule => vec![Row::filled("─", width)],
            LineKind::TableRule => vec![table::rule(self, line, width)],
            LineKind::TableRow if let Some(rows) = table::rows(self, line, width) => rows,
            LineKind::Nested(depth) => self.wrap(line.range(), usize::from(depth) * 2, width),
            LineKind::Text
            | LineKind::Heading
            | LineKind::TableRow
            | LineKind::Different
            | LineKind::Filler => self.wrap(line.range(), 0, width),
        }
    }
}
