//! The frame that turns a complaint, in any language, into a statement that passes or fails.

use itertools::Itertools;

use crate::base::words::clip;

const MOST_QUOTED_CHARACTERS: usize = 160;

/// What a flaw's quote is to its note.
#[derive(Debug, Clone, Copy)]
pub enum QuoteRole {
    /// It is in the output at fault.
    Fault,
    /// It is in the other output, which has what the one at fault lacks.
    BetterOutput,
    /// It is the part of the task that the output fell short of.
    Task,
}

/// The note is never reworded. The quote follows it, because a note such as "Out of date" means
/// nothing without one, and is framed as an example so that a grader does not look for its words.
pub fn frame(note: &str, quote: &str, role: QuoteRole) -> String {
    let note = note.split_whitespace().join(" ");
    // A note often cites that output's own figures, which no later one will repeat, so the check is
    // for its kind. A note on what is missing may only name the thing, as in "A rollback plan".
    let check = match role {
        QuoteRole::Fault => format!("The output has no fault of this kind: \"{note}\""),
        QuoteRole::BetterOutput | QuoteRole::Task => {
            format!("The output has no omission of this kind: \"{note}\"")
        }
    };
    let quote = clip(quote, MOST_QUOTED_CHARACTERS);
    if !quote.contains(char::is_alphanumeric) {
        return check;
    }
    let context = match role {
        QuoteRole::Fault => "noted of an earlier output, at",
        QuoteRole::BetterOutput => "an earlier output without it had, for example,",
        QuoteRole::Task => "noted of an earlier output, where the task says",
    };
    format!("{check} ({context} \"{quote}\")")
}
