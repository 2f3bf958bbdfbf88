//! An entry for each of our own parsers, for the targets in `fuzz/`.
//!
//! Each takes any text, and panics if the parser does or if it breaks a promise.

use std::sync::LazyLock;

use serde_json::Value;

use super::assertions::writeback::javascript;
use super::blinding::{Blinder, Options};
use super::grading::{Kind, Pattern};
use super::judge::{Verdict, read_reply};
use super::sources::{About, transcript};
use super::study::ByArm;
use crate::base::document::Document;
use crate::terminal::text::{Diff, Rendering, StyledText, ViewMode, diff, visible};

const SKILL: &str = "garden-planner";

/// Whatever a field holds, so that every path that reads a value is taken.
#[derive(PartialEq)]
struct AnyValue(Value);

impl Verdict for AnyValue {
    const FIELDS: &[&str] = &["choice", "passed", "cut"];

    fn from_field(_field: &str, value: &Value) -> Option<Self> {
        Some(Self(value.clone()))
    }
}

/// The first line is the prompt, and the rest is the reply.
pub fn replies(input: &str) {
    let (prompt, reply) = first_line_and_rest(input);
    read_reply::<AnyValue>(reply, prompt);
}

pub fn agent_streams(input: &str) {
    let readings = [transcript::of_text(input), transcript::of_agent_text(input)];
    for transcript in readings.into_iter().flatten() {
        transcript.answer();
    }
}

/// The text is blinded as prose and as code, with every suspect cut.
pub fn names(input: &str) {
    static BLINDER: LazyLock<anyhow::Result<Blinder>> = LazyLock::new(|| {
        let arms = ByArm { treatment: "with_skill".into(), baseline: "without_skill".into() };
        let about = About { arms, skills: vec![SKILL.into()], ..About::default() };
        Blinder::new(&about, &Options::default())
    });
    assert!(BLINDER.is_ok());
    let Ok(blinder) = &*BLINDER else { return };
    let text = format!("{input} {SKILL} {input}");
    let files = ["a.md", "a.py", "a.json"].map(|path| Document::new(path, text.clone()));
    for file in blinder.blind_alone("Plan a bed.", files.into()) {
        let shown = file.text().unwrap_or_default();
        assert!(!shown.contains(&format!(" {SKILL} ")), "{}: {shown:?}", file.path);
    }
}

pub fn layout(input: &str) {
    for path in ["a.md", "a.json", "a.docx"] {
        let mut rendering = Rendering::new(path, input.into(), ViewMode::Rendered);
        rendering.finish();
        check_rows(&rendering.styled);
    }
    let (_, rest) = first_line_and_rest(input);
    if let Diff::Aligned(sides) = diff([input.into(), rest.into()]) {
        sides.iter().for_each(|side| check_rows(side));
    }
}

/// Each row fits, holds no control character, and maps back to the source.
fn check_rows(styled: &StyledText) {
    for width in [3, 40] {
        for row in (0..styled.lines.len()).flat_map(|line| styled.rows(line, width)) {
            assert!(row.width() <= width);
            for (_, glyph) in row.source_glyphs() {
                assert_eq!(visible(&glyph.symbol), *glyph.symbol);
                assert!(styled.text.get(glyph.source.clone()).is_some());
            }
        }
    }
}

/// The first line is a regular expression, and the rest is an output.
pub fn patterns(input: &str) {
    let (source, output) = first_line_and_rest(input);
    let Ok(pattern) = Pattern::new(Kind::Regex, source, None) else { return };
    pattern.passes(&[Document::new("a.md", output)]).ok();
    if let Ok(translated) = javascript::regex(&pattern) {
        let is_template = ["{{", "{%", "{#"].iter().any(|mark| translated.contains(mark));
        assert!(!is_template, "{translated}");
    }
}

fn first_line_and_rest(input: &str) -> (&str, &str) {
    input.split_once('\n').unwrap_or((input, ""))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{awkward_text, seeded};

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn every_parser_keeps_its_promises_on_awkward_text(text in awkward_text()) {
            for entry in [replies, agent_streams, names, layout, patterns] {
                entry(&text);
            }
        }
    }
}
