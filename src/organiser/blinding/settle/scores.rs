//! What a run reports of its own grades and its own cost.

use std::ops::Range;

use crate::organiser::blinding::find::Subject;
use crate::organiser::blinding::page::Page;
use crate::organiser::blinding::pattern::pattern;
use crate::organiser::study::{CutKind, Edit};

pub fn find(page: &Page, subject: &Subject) -> Vec<Edit> {
    if !page.is_prose() {
        return Vec::new();
    }
    let mut edits = own_grades(page, subject);
    edits.extend(cost_footer(page, subject));
    edits
}

/// A run that was shown its assertions may grade itself. A pass rate with no such table may be
/// that of the user's own tests, so it stays.
fn own_grades(page: &Page, subject: &Subject) -> Vec<Edit> {
    pattern!(
        TABLE = r"(?mi)^\|(?:[^|\n]{0,6}\|)?[\x20*]*(?:assertion|expectation)s?[\x20*]*\|[^\n]*(?:\n\|[^\n]*)+"
    );
    pattern!(GRADE = r"\|[\x20*✅❌]*(?:PASS|FAIL|Pass|Fail)");
    pattern!(
        TOTAL = r"(?mi)^[\x20*_\#>-]*(?:overall |final )?(?:pass rate|assertions passed|expectations (?:passed|met))
            [\x20*_:]+(?:[\d.]+%[\x20*(]*)?\d+\s*(?:/|of)\s*\d+[^\n]{0,24}$"
    );
    // Compiling the patterns takes longer than making a small session does.
    if !["ssertion", "xpectation", "SSERTION"].iter().any(|word| page.text.contains(word)) {
        return Vec::new();
    }
    let tables = TABLE.find_iter(page.text).filter(|table| GRADE.is_match(table.as_str()));
    let mut blocks: Vec<_> =
        tables.map(|table| table.range()).filter(|table| !page.is_code(table.start)).collect();
    if blocks.is_empty()
        || ["assert", "expectation", "test"].iter().any(|word| subject.mentions(word))
    {
        return Vec::new();
    }
    blocks.extend(
        TOTAL.find_iter(page.text).map(|total| total.range()).filter(|it| !page.is_code(it.start)),
    );
    blocks.sort_by_key(|block| block.start);
    blocks.dedup_by(|later, kept| {
        let are_one =
            page.text.get(kept.end..later.start).is_none_or(|gap| gap.trim_start().is_empty());
        if are_one {
            kept.end = kept.end.max(later.end);
        }
        are_one
    });
    let blocks = blocks.into_iter().map(|block| with_emptied_heading(page, page.trimmed(block)));
    blocks.map(|block| page.remove_block(block, CutKind::Score)).collect()
}

/// With the heading above, if nothing else stands under it.
fn with_emptied_heading(page: &Page, block: Range<usize>) -> Range<usize> {
    let above = page.line(page.text[..block.start].trim_end().len());
    let below = page.text[block.end..].trim_start();
    let is_last = below.is_empty() || below.starts_with('#') || below.starts_with("---");
    if is_last && above.start > 0 && page.text[above.clone()].starts_with('#') {
        above.start..block.end
    } else {
        block
    }
}

/// Last lines that hold nothing but counts of tokens, time, calls and cost.
fn cost_footer(page: &Page, subject: &Subject) -> Option<Edit> {
    const MOST_LINES: usize = 8;
    const NAME: &str = r"(?:(?:total|input|output|prompt|completion)[\x20_])?(?:tokens?(?: us(?:ed|age))?|duration(?:_ms)?|elapsed|time(?: taken)?|latency|cost|tool[\x20_](?:calls?|uses?)|turns)";
    const FIGURE: &str = r"[~$]?\d[\d,.]*\s*(?:k|ms|s|sec(?:ond)?s?|m|min(?:ute)?s?)?(?:\s\d+s)?";
    const MARKS: &str = r"[\x20*_|,.;·•<>/()-]*";
    pattern!(
        COUNTS = "^",
        MARKS,
        r"(?:usage>\s*)?(?:(?:",
        NAME,
        r"[*_]*\s*[:=][*_\x20]*",
        FIGURE,
        "|(?:(?:completed|generated|done) in )?",
        FIGURE,
        r"\s*(?:",
        NAME,
        ")?)",
        MARKS,
        ")+(?:usage>)?$"
    );
    let text = page.text.trim_end();
    let tail_start = text.ceil_char_boundary(text.len().saturating_sub(240));
    let tail = text[tail_start..].to_ascii_lowercase();
    let is_own_cost = |text: &str| {
        ["token", "tool"].iter().any(|word| text.contains(word) && !subject.mentions(word))
    };
    if !is_own_cost(&tail) {
        return None;
    }
    // The first piece may be the end of a longer line, or the whole answer.
    let (_, whole_lines) = tail.split_once('\n')?;
    let lines = whole_lines
        .rsplit('\n')
        .take(MOST_LINES)
        .take_while(|line| COUNTS.is_match(line.trim_end()));
    let length = lines.map(|line| line.len() + 1).sum::<usize>().checked_sub(1)?;
    let footer = text.len() - length..text.len();
    let is_footer = is_own_cost(&tail[tail.len() - length..]) && !page.is_code(footer.start);
    is_footer.then(|| page.remove_block(footer, CutKind::Telemetry))
}
