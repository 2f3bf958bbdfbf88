//! Whether what Markdown takes for markup is a sign in a formula, a pattern or an expression.
//!
//! Showing real markup costs a little neatness, and hiding a real sign puts a flaw into the
//! output. So every doubt is settled by showing it.

use std::ops::Range;

/// Whether the marks round this stretch are emphasis beyond doubt. There are one or two at each end.
pub fn is_emphasis(text: &str, range: &Range<usize>, marks: usize) -> bool {
    let source = &text[range.clone()];
    let inner = source.get(marks..source.len().saturating_sub(marks)).unwrap_or_default();
    let before = text[..range.start].chars().next_back().unwrap_or(' ');
    let after = text[range.end..].chars().next().unwrap_or(' ');
    // `__init__` is a name, `2*3*4` a product, and `**/tests/**` a pattern.
    let is_name = source.starts_with('_') && !source.contains(' ');
    if is_name || after.is_ascii_alphanumeric() || inner.ends_with(['/', '^', '\\']) {
        return false;
    }
    let starts_word = before.is_whitespace() || "([\"'“‘«—–|>*_".contains(before);
    if marks == 2 {
        // Chinese and Japanese put no space before a bold word.
        return starts_word || ":-~".contains(before) || before >= '\u{2e80}';
    }
    // `COUNT(*) and SUM(*)`, `'*' or '*'` and `*.py, lib*` hold no emphasis.
    let starts_as_prose =
        !inner.starts_with([')', ']', '.', ',', '/', '\'', '=', '+', '?', before]);
    starts_word && starts_as_prose && !inner.ends_with(['(', '[']) && after != '('
}

/// Whether the markers of this list may be plus, minus or times.
pub fn is_sum(text: &str, list: &Range<usize>) -> bool {
    let lines = text[list.clone()].lines().map(str::trim_start);
    let mut items = lines.filter_map(|line| line.strip_prefix(['-', '*'])?.strip_prefix(' '));
    // A sum that is broken over lines starts in the line above, or goes on in the line below.
    let above = text[..list.start].trim_end_matches(' ').strip_suffix('\n').unwrap_or_default();
    let above = above.rsplit('\n').next().unwrap_or_default().trim();
    let below = text[list.end..].trim_start();
    let follows_formula = above.contains('=') || above.starts_with("+ ") || is_term(above);
    follows_formula || below.starts_with("+ ") || items.any(is_term)
}

/// Whether it starts as a term of a sum does: `7`, `£200`, `.5`, `\frac`, `x^2` or `y`.
pub fn is_term(text: &str) -> bool {
    let mut characters =
        text.trim_start().trim_start_matches(['$', '£', '€', '¥', '.', '(']).chars();
    match (characters.next(), characters.next()) {
        (Some(first), _) if first.is_numeric() || "\\=√".contains(first) => true,
        (Some(letter), next) => {
            letter.is_alphabetic() && next.is_none_or(|it| "^_*/+=()".contains(it))
        }
        (None, _) => false,
    }
}

/// The stretches from a line that starts with `$$`, `\[` or `\begin` to the end of that formula.
pub fn displayed_formulas(text: &str) -> Vec<Range<usize>> {
    const DELIMITERS: [(&str, &str); 3] = [("$$", "$$"), ("\\[", "\\]"), ("\\begin{", "\\end{")];
    let mut formulas = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let mut rest = line.trim_start();
        if open.is_none()
            && let Some((first, last)) =
                DELIMITERS.iter().find(|(first, _)| rest.starts_with(first))
        {
            open = Some((start, last));
            rest = &rest[first.len()..];
        }
        start += line.len();
        if let Some((from, _)) = open.take_if(|(_, last)| rest.contains(*last)) {
            formulas.push(from..start);
        }
    }
    formulas
}
