//! JSON laid out a member a line, by breaking its own text.

use std::ops::Range;
use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{LineKind, Role, StyledText};

/// Returns `None` where the text is not JSON.
pub fn lay_out(text: &Arc<str>) -> Option<StyledText> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let mut lines = Lines {
        styled: StyledText::without_lines(Arc::clone(text)),
        open: None,
        number: 1,
        depth: 0,
    };
    let mut start = 0;
    while start < text.len() {
        let token = start..token_end(text.as_bytes(), start);
        start = token.end;
        match text.as_bytes()[token.clone()] {
            [b'\n'] => {
                lines.end_line();
                lines.number += 1;
            }
            [b' ' | b'\t' | b'\r'] => {}
            [b'{' | b'['] => {
                lines.add(token);
                lines.end_line();
                lines.depth += 1;
            }
            [b'}' | b']'] => {
                lines.end_line();
                lines.depth = lines.depth.saturating_sub(1);
                lines.add(token);
            }
            [b','] => {
                lines.add(token);
                lines.end_line();
            }
            [b'"', ..] if text[token.end..].trim_start().starts_with(':') => {
                lines.styled.paint(token.clone(), Role::Name);
                lines.add(token);
            }
            _ => lines.add(token),
        }
    }
    lines.end_line();
    Some(lines.styled)
}

/// The lines laid out so far.
struct Lines {
    styled: StyledText,
    /// The bytes of the line that has not ended yet.
    open: Option<Range<usize>>,
    /// The number of the source's line that is being read.
    number: usize,
    depth: usize,
}

impl Lines {
    fn add(&mut self, token: Range<usize>) {
        self.open.get_or_insert(token.clone()).end = token.end;
    }

    fn end_line(&mut self) {
        if let Some(range) = self.open.take() {
            let kind = LineKind::Nested(u8::try_from(self.depth).unwrap_or(u8::MAX));
            self.styled.push_line(range, self.number, kind);
        }
    }
}

/// A string and an empty list or object are one token each; anything else is a byte.
fn token_end(bytes: &[u8], start: usize) -> usize {
    match bytes[start..] {
        [b'{', b'}', ..] | [b'[', b']', ..] => start + 2,
        [b'"', ..] => {
            let mut at = start + 1;
            while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            bytes.len().min(at + 1)
        }
        _ => start + 1,
    }
}
