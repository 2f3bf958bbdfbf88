//! JSON as Python, JavaScript, models and people write it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::{name_of, read_text};

/// A value and the line on which it starts.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    pub line: usize,
    pub value: Value,
}

/// The one value that a file holds.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse(&read_text(path)?).with_context(|| name_of(path))
}

/// The values of JSON Lines, of an array, or of laid-out objects one after another.
pub fn read_values(path: &Path) -> Result<Vec<Located>> {
    parse_values(&read_text(path)?).with_context(|| name_of(path))
}

/// Whether the text opens as JSON objects do. A table's header may open with `[` too.
pub fn looks_like(text: &str) -> bool {
    let lines = text.lines().map(str::trim_start);
    let lines = lines.skip_while(|line| line.is_empty() || line.starts_with(['/', '`']));
    let mut marks = lines.flat_map(str::chars).filter(|c| !c.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('{'), _) | (Some('['), None | Some('{' | '[' | ']' | '"' | '/'))
    )
}

/// The list or object that a string spells out, or else the value as it is.
pub fn parse_embedded(value: &Value) -> Cow<'_, Value> {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    let parsed = text.and_then(|text| serde_json::from_str(text).ok());
    parsed.map_or(Cow::Borrowed(value), Cow::Owned)
}

/// What lies at a dotted path such as `choices.0.text`. It leads through JSON held as text too.
pub(super) fn at_path(value: &Value, path: &str) -> Option<Value> {
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let value = parse_embedded(value);
    let next = match &*value {
        Value::Array(items) => {
            let index: isize = step.parse().ok()?;
            items.get(usize::try_from(index).ok().or(items.len().checked_add_signed(index))?)?
        }
        other => other.get(step)?,
    };
    match rest {
        Some(rest) => at_path(next, rest),
        None => Some(next.clone()),
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&repair(text)))
        .map_err(|error| explain(&error, 1))
}

pub fn parse_values(text: &str) -> Result<Vec<Located>> {
    strict_values(text).or_else(|_| strict_values(&repair(text)))
}

fn strict_values(text: &str) -> Result<Vec<Located>> {
    let (mut line, mut counted) = (1, 0);
    let mut values = Vec::new();
    for raw in Deserializer::from_str(text).into_iter::<&RawValue>() {
        let raw = raw.map_err(|error| explain(&error, 1))?;
        let items =
            if raw.get().starts_with('[') { serde_json::from_str(raw.get())? } else { vec![raw] };
        for item in items {
            let start = item.get().as_ptr().addr() - text.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
            counted = start;
            let value = serde_json::from_str(item.get()).map_err(|error| explain(&error, line))?;
            values.push(Located { line, value });
        }
    }
    Ok(values)
}

/// `first_line` is where the parsed text starts in its file.
fn explain(error: &serde_json::Error, first_line: usize) -> anyhow::Error {
    let line = first_line + error.line().saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    if error.is_eof() {
        anyhow!("line {line}: the JSON ends too soon; the file may have been cut off")
    } else if error.is_data() {
        anyhow!("line {line}: {cause}")
    } else if cause.starts_with("recursion") {
        anyhow!("line {line}: past the limit of 128 levels of nested JSON")
    } else if cause.starts_with("control character") {
        anyhow!("line {line}: a quote is not closed, or a line break in it is not written as \\n")
    } else {
        anyhow!("line {line}: not valid JSON ({cause})")
    }
}

/// Mends what has one meaning and is not JSON: `NaN` and `Infinity` become null and half an
/// emoji U+FFFD; comments, code fences and trailing commas go. Every line keeps its number.
fn repair(text: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|-?Infinity|NaN|(?://|```)[^\r\n]*|,\s*[\]}]"#).ok()
    });
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let (high, low) = (r"\\u[dD][89abAB]..", r"\\u[dD][c-fC-F]..");
        Regex::new(&format!(r"{high}{low}|({high}|{low})|\\.")).ok()
    });
    let (Some(token), Some(escape)) = (&*TOKEN, &*ESCAPE) else {
        return text.into();
    };
    let mend_escape = |found: &Captures| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    token.replace_all(text, |found: &Captures| match found[0].split_at(1) {
        ("\"", rest) if rest.contains(r"\u") => escape.replace_all(&found[0], mend_escape).into(),
        ("\"", _) => found[0].to_owned(),
        (",", rest) => rest.to_owned(),
        ("/" | "`", _) => String::new(),
        _ => "null".to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_other_languages_write_is_mended_outside_strings_only() {
        let text = r#"// a note
            {"a": NaN, "b": [-Infinity, 1,], "c": "NaN, ] // \\ud83d \ud83d \ud83d\ude00 \ude00",}"#;
        let text_kept = "NaN, ] // \\ud83d \u{fffd} 😀 \u{fffd}";
        let expected = json!({"a": null, "b": [null, 1], "c": text_kept});
        assert_eq!(parse::<Value>(text).unwrap(), expected);
    }

    #[test]
    fn values_know_their_lines_in_every_form() {
        let lines = |text| -> Vec<_> {
            let values = parse_values(text).unwrap();
            values.iter().map(|located| located.line).collect()
        };
        assert_eq!(lines("{}\r\n\r\n{\"a\": NaN}\r\n"), [1, 3]);
        assert_eq!(lines("[\n{},\n\n{\n}\n]"), [2, 4]);
        assert_eq!(lines("{\n\"a\": 1\n}\n{\n}"), [1, 4]);
    }

    #[test]
    fn broken_json_is_named_with_its_line_and_cause() {
        let refusal = |text: &str| parse_values(text).unwrap_err().to_string();
        assert!(refusal("{}\n{\"a\": oops}").starts_with("line 2: not valid JSON"));
        assert!(refusal("{}\n{\"a\": [1").contains("cut off"));
        let deep = format!("{{}}\n{}1{}", "{\"a\":".repeat(200), "}".repeat(200));
        assert!(refusal(&deep).starts_with("line 2: past the limit of 128"));
    }
}
