//! Text that was extracted from a document. No character of it is hidden, since a star or a
//! backtick in a Word file is really there.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::markdown::lay_out_table;
use super::{LineKind, Role, StyledText};

/// The start of something in brackets that the converter has named, such as `[deleted:`.
static LABEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\[(deleted|inserted|hidden|struck out|stored|[A-Z][A-Za-z0-9 ]{3,30}):").ok()
});
static PAGE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^\[(Page|Slide) \d+\]$").ok());

pub fn render(text: &Arc<str>) -> StyledText {
    let mut styled = StyledText::plain(Arc::clone(text));
    for label in LABEL.iter().flat_map(|label| label.find_iter(text)) {
        styled.paint(label.range(), Role::Keyword);
    }
    // A line that has been laid out already belongs to the table above.
    let is_row = |styled: &StyledText, index: usize| {
        styled.lines[index].kind == LineKind::Text && styled.text_of(index).starts_with('|')
    };
    for index in 0..styled.lines.len() {
        let range = styled.lines[index].range();
        let line = &text[range.clone()];
        let title = line.trim_start_matches('#');
        if PAGE.as_ref().is_some_and(|page| page.is_match(line)) {
            styled.lines[index].kind = LineKind::Heading;
            styled.paint(range, Role::Title);
        } else if title.len() < line.len() && title.starts_with(' ') {
            styled.lines[index].kind = LineKind::Heading;
            styled.paint(range.clone(), Role::Heading);
            styled.paint(range.start..range.end - title.len(), Role::Faint);
        } else if is_table_rule(line) && index > 0 && is_row(&styled, index - 1) {
            let rows = (index..styled.lines.len()).take_while(|&row| is_row(&styled, row));
            let end = styled.lines[rows.last().unwrap_or(index)].range().end;
            let start = styled.lines[index - 1].range().start;
            lay_out_table(&mut styled, &(start..end));
        }
    }
    styled
}

fn is_table_rule(line: &str) -> bool {
    line.starts_with("|---|") && line.bytes().all(|byte| matches!(byte, b'|' | b'-'))
}
