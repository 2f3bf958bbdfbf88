//! A text as it reads once its escapes, colour codes and inline tags have done their work.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

#[expect(clippy::expect_used, reason = "the pattern is a constant, and tested")]
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        (?<unseen> (?:\x1b | \\(?:u001[bB]|x1[bB]|033|e)) \[ [0-9;]* [A-Za-z]
                 | </?(?:b|i|u|em|strong|code|span|mark|wbr) (?:\x20[\x20-;=?-~]{0,200})? /?> )
        | (?<utf16> (?:\\u[0-9a-fA-F]{4}){1,2} )
        | (?<bytes> %[0-7][0-9a-fA-F] | %[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3} )
        | \\x(?<latin>[0-9a-fA-F]{2})
        | \\(?<letter>[nrt\\])
        | &\#[xX](?<hex>[0-9a-fA-F]{1,6});
        | &\#(?<decimal>[0-9]{1,7});
        | &(?<entity>[A-Za-z]{2,8});";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Unescaped {
    pub text: String,
    /// Where each escape stands here and in the original, in order.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

impl Unescaped {
    /// `None` if the text has no escape.
    pub fn new(original: &str) -> Option<Self> {
        let bytes = original.as_bytes();
        memchr::memchr3(b'\\', b'%', b'&', bytes).or_else(|| memchr::memchr2(b'<', 0x1b, bytes))?;
        let (mut text, mut escapes, mut copied) = (String::new(), Vec::new(), 0);
        for escape in ESCAPE.captures_iter(original) {
            let Some(meaning) = meaning(&escape) else { continue };
            let written = escape.get_match().range();
            text.push_str(&original[copied..written.start]);
            copied = written.end;
            escapes.push((text.len()..text.len() + meaning.len(), written));
            text.push_str(&meaning);
        }
        if escapes.is_empty() {
            return None;
        }
        text.push_str(&original[copied..]);
        Some(Self { text, escapes })
    }

    /// Where a stretch of this text stands in the original, with each escape whole.
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let before_start = self.escapes.partition_point(|(here, _)| here.start <= range.start);
        let start = match self.escapes[..before_start].last() {
            Some((here, written)) if range.start < here.end => written.start,
            Some((here, written)) => written.end + (range.start - here.end),
            None => range.start,
        };
        let before_end = self.escapes.partition_point(|(here, _)| here.start < range.end);
        let end = match self.escapes[..before_end].last() {
            Some((here, written)) => written.end + range.end.saturating_sub(here.end),
            None => range.end,
        };
        start..end
    }
}

fn meaning(escape: &Captures) -> Option<String> {
    let part = |name: &str| escape.name(name).map(|found| found.as_str());
    let character = |digits: &str, radix: u32| {
        char::from_u32(u32::from_str_radix(digits, radix).ok()?).map(String::from)
    };
    if let Some(units) = part("utf16") {
        let units = units.split("\\u").filter_map(|unit| u16::from_str_radix(unit, 16).ok());
        char::decode_utf16(units).collect::<Result<_, _>>().ok()
    } else if let Some(bytes) = part("bytes") {
        String::from_utf8(hex::decode(bytes.replace('%', "")).ok()?).ok()
    } else if let Some(digits) = part("latin").or(part("hex")) {
        character(digits, 16)
    } else if let Some(digits) = part("decimal") {
        character(digits, 10)
    } else if let Some(letter) = part("letter") {
        Some(if letter == "\\" { "\\" } else { " " }.to_owned())
    } else if part("entity").is_some() {
        // The Markdown parser knows every named entity.
        pulldown_cmark::Parser::new(escape.get_match().as_str()).find_map(|event| match event {
            pulldown_cmark::Event::Text(text) => Some(text.into_string()),
            _ => None,
        })
    } else {
        Some(String::new())
    }
}
