//! Whole lines that a harness or an agent put round an answer.

use std::ops::Range;

use super::page::Page;
use super::{Edit, Leak};
use crate::organiser::blinding::pattern::pattern;

pub fn tool_markup(page: &Page) -> Vec<Edit> {
    const TAGS: &str = "tool_use|tool_calls?|tool_results?|tool_response|function_calls|function_results?|invoke|thinking|think|system-reminder";
    pattern!(OPENING = r"<(?:\w+:)?(?:", TAGS, r")(?:\s[^<>]*)?>");
    pattern!(CLOSING = r"</(?:\w+:)?(?:", TAGS, ")>");
    let mut edits: Vec<Edit> = Vec::new();
    for opening in page.find("<", &OPENING) {
        let tag = page.lower[opening.start + 1..opening.end - 1]
            .split_whitespace()
            .next()
            .unwrap_or_default();
        let is_quoted =
            page.is_code(opening.start) || page.round(&opening).0.matches('`').count() % 2 == 1;
        let is_inside_last = edits.last().is_some_and(|last| last.range.end > opening.start);
        if is_inside_last || is_quoted || page.topic.is_asked_about(&format!("<{tag}")) {
            continue;
        }
        // Models that make up tool calls also close them with the wrong tag.
        let rest = &page.lower[opening.end..];
        let again = rest.find(&format!("<{tag}")).unwrap_or(rest.len());
        let own = format!("</{tag}>");
        let closing = rest[..again]
            .find(&own)
            .map(|at| at + own.len())
            .or_else(|| CLOSING.find(rest).map(|it| it.end()));
        let block = opening.start..opening.end + closing.unwrap_or(0);
        let (before, after) = page.round(&block);
        let is_alone = before.trim().is_empty() && after.trim().is_empty();
        edits.push(Edit::remove(
            if is_alone { page.whole_lines(block) } else { block },
            Leak::ToolMarkup,
        ));
    }
    // Blocks that follow one another go in turn, so that the blank lines round them close up.
    edits.dedup_by(|later, kept| later.range.start <= kept.range.end);
    edits
}

/// A run that was shown its assertions may grade itself.
pub fn scores(page: &Page) -> Vec<Edit> {
    pattern!(
        SCORE = r"(?m)^[^\w\n]*(?:overall |final )?(?:pass rate|assertions passed|expectations (?:passed|met))
            [^\w\n]+(?:[\d.]+%[^\w\n]*)?\d+\s*(?:/|of)\s*\d+[^\n]{0,24}$"
    );
    pattern!(TABLE = r"(?m)^\|(?:[^|\n]{0,6}\|)?[\s*]*(?:assertion|expectation)s?[\s*]*\|[^\n]*");
    pattern!(VERDICT = r"\|\W*(?:pass|fail|partial)|[✅❌✓✗]");
    let totals = ["pass rate", "assertion", "expectation"]
        .into_iter()
        .flat_map(|word| page.find(word, &SCORE));
    let tables = page.find("|", &TABLE).filter_map(|header| {
        let rows =
            page.text[header.start..].split_inclusive('\n').take_while(|row| row.starts_with('|'));
        let table = page.trim(header.start..header.start + rows.map(str::len).sum::<usize>());
        VERDICT.is_match(&page.lower[table.clone()]).then_some(table)
    });
    let is_own = |range: &Range<usize>| {
        !page.is_code(range.start)
            && !["pass rate", "assertion"].iter().any(|it| page.topic.is_asked_about(it))
    };
    let blocks = totals.chain(tables).filter(is_own).take(1);
    blocks
        .map(|block| {
            Edit::remove(
                page.whole_lines(with_emptied_heading(page, page.trim(block))),
                Leak::Score,
            )
        })
        .collect()
}

/// With the heading above, if nothing else stands under it.
fn with_emptied_heading(page: &Page, block: Range<usize>) -> Range<usize> {
    let above = page.line(page.text[..block.start].trim_end().len());
    let below = page.text[block.end..].trim_start();
    let is_last = below.is_empty() || below.starts_with('#') || below.starts_with("---");
    let is_emptied = above.end < block.start
        && is_last
        && page.is_heading(above.start)
        && !page.is_title(above.start);
    if is_emptied { above.start..block.end } else { block }
}

/// Last lines that hold nothing but counts of tokens, time, calls and cost.
pub fn footer(page: &Page) -> Vec<Edit> {
    const NAME: &str = r"(?:(?:total|input|output|prompt|completion)[\s_])?(?:tokens?(?: us(?:ed|age))?|duration(?:_ms)?|elapsed|time(?: taken)?|latency|cost|tool[\s_](?:calls?|uses?)|turns)";
    const FIGURE: &str = r"[~$]?\d[\d,.]*\s*(?:k|ms|s|sec(?:ond)?s?|m|min(?:ute)?s?)?(?:\s\d+s)?";
    pattern!(
        COUNTS = r"^[^\w\n]*(?:usage>\s*)?(?:(?:",
        NAME,
        r"[*_]*\s*[:=][*_\s]*",
        FIGURE,
        "|(?:(?:completed|generated|done) in )?",
        FIGURE,
        r"\s*(?:",
        NAME,
        r")?)[^\w\n]*)+(?:usage>)?$"
    );
    let end = page.text.trim_end().len();
    let tail = &page.lower[page.text.ceil_char_boundary(end.saturating_sub(240))..end];
    if !(tail.contains("tokens") || tail.contains("tool") || tail.contains("duration"))
        || page.is_code(end.saturating_sub(1))
    {
        return Vec::new();
    }
    let lines = page.lower[..end]
        .rsplit('\n')
        .take(8)
        .take_while(|line| line.len() < 200 && COUNTS.is_match(line.trim_end()));
    let start = (end + 1).saturating_sub(lines.map(|line| line.len() + 1).sum()).min(end);
    let counts = &page.lower[start..end];
    let kinds = ["token", "tool"]
        .into_iter()
        .filter(|word| counts.contains(word) && !page.topic.is_asked_about(&format!("{word}s")));
    let has_time = ["duration", "elapsed", "time"].iter().any(|word| counts.contains(word));
    if start == 0 || kinds.count() == 0 && !(has_time && counts.contains("token")) {
        return Vec::new();
    }
    let kept = page.text[..start].trim_end();
    let kept = kept.strip_suffix("\n---").unwrap_or(kept).trim_end();
    vec![Edit::remove(kept.len()..end, Leak::Telemetry)]
}
