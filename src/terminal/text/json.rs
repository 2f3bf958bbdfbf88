//! JSON laid out a member a line, by breaking its own text.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::sheet::Line;
use super::{LineKind, Role, Sheet};

/// `None` where the text is not JSON.
pub fn lay_out(text: &Arc<str>) -> Option<Sheet> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let mut sheet = Sheet::plain(Arc::clone(text));
    sheet.lines.clear();
    let bytes = text.as_bytes();
    let (mut at, mut number, mut depth) = (0, 1, 0usize);
    let mut open: Option<Line> = None;
    while let Some(&byte) = bytes.get(at) {
        let end = token_end(bytes, at);
        let is_closing = matches!(byte, b'}' | b']');
        if (is_closing || byte == b'\n')
            && let Some(line) = open.take()
        {
            sheet.push(line);
        }
        number += usize::from(byte == b'\n');
        depth = depth.saturating_sub(is_closing.into());
        if !byte.is_ascii_whitespace() {
            let kind = LineKind::Nested(u8::try_from(depth).unwrap_or(u8::MAX));
            open.get_or_insert(Line { range: at..end, number, kind }).range.end = end;
        }
        if byte == b'"' {
            let is_key = text[end..].trim_start().starts_with(':');
            sheet.paint(at..end, if is_key { Role::Name } else { Role::Plain });
        }
        let is_opening = matches!(&bytes[at..end], b"{" | b"[");
        depth += usize::from(is_opening);
        if (is_opening || byte == b',')
            && let Some(line) = open.take()
        {
            sheet.push(line);
        }
        at = end;
    }
    open.into_iter().for_each(|line| sheet.push(line));
    Some(sheet)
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
