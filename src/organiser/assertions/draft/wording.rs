//! A statement that passes or fails, in place of a complaint.

use std::sync::LazyLock;

use regex::Regex;

use super::pieces::{Piece, Sort, built_in};
use super::{Evidence, Fault};
use crate::base::words::clip;

/// The wording that says what a pattern for this piece checks.
pub fn of_piece(piece: Piece, fault: Fault) -> String {
    let text = piece.text;
    match (fault, piece.sort) {
        (Fault::Present, Sort::Code) => format!("Does not use `{text}`"),
        (Fault::Present, Sort::Figure) => format!("Does not give the figure {text}"),
        (Fault::Present, Sort::Name) => format!("Does not mention {text}"),
        (Fault::Missing, Sort::Code) => format!("Uses `{text}`"),
        (Fault::Missing, Sort::Figure) => format!("Gives the figure {text}"),
        (Fault::Missing, Sort::Name) => format!("Mentions {text}"),
    }
}

/// The wording where no pattern will do.
pub fn of_evidence(evidence: &Evidence) -> String {
    if let Some(omitted) = evidence.omitted() {
        return format!("Mentions: {}", plain(omitted));
    }
    let Some(cited) = evidence.cited.first() else {
        return String::new();
    };
    let lead = match (evidence.fault, cited.excerpt.is_code()) {
        (Fault::Missing, _) if cited.in_task => "Addresses",
        (Fault::Missing, false) => "Mentions",
        (Fault::Missing, true) => "Includes",
        (Fault::Present, false) => "Does not claim",
        (Fault::Present, true) => "Does not include",
    };
    format!("{lead}: {}", plain(cited.excerpt.text()))
}

/// What a note such as "Never mentions the deadline; that matters" says is left out.
pub fn omission(note: &str) -> Option<&str> {
    static OMISSION: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^(?:(?:it|this|the\ \w+|left|right)\ )?
              (?: (?:does\ ?n[o'’]t|did\ ?n[o'’]t|never|fails\ to|should|must)
                  \ (?:mention|say|state|note|warn|explain|give|flag|cite|cover|include|name)s?
                  (?:\ about|\ of)?
                | no\ (?:mention|warning|word)\ (?:of|about|on) | says\ nothing\ (?:about|of|on)
                | (?:is\ )?missing | misses | omits | lacks | leaves\ out
              ) :?\ (?<what>.+?) (?:[.!]?$ | [.;:]\  | \ [-–—]\ | ,\ (?:so|which|but)\ | \n)",
        )
    });
    Some(OMISSION.captures(note)?.name("what")?.as_str())
}

/// One line, without Markdown's marks.
fn plain(text: &str) -> String {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?m)^\s*(?:(?:[-*+>]|#+|[0-9]+\.|\[[ x]\])\s+)+|^\s*\||\|\s*$|\*\*")
    });
    clip(&MARKS.replace_all(text, ""), 240)
}
