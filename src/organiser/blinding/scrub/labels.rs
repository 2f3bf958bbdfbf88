//! An arm's own name, and the terms that the organiser asked to hide.

use std::ops::Range;

use regex::Regex;

use super::excise::{CREDIT, excise};
use super::page::Page;
use super::{Edit, Leak};
use crate::organiser::blinding::pattern::pattern;

/// Names that are ordinary words go only where they stand as a label.
pub fn arms(page: &Page) -> Vec<Edit> {
    pattern!(SPELT_OUT = r"\b(?:without vs\.? with|with vs\.? without|with|old|new) skill\b");
    pattern!(EVAL_FIELD = r"(?m)^\W*eval[*_]*:[*_]*\s*`?(?:eval)?[\w-]*[-\d][\w-]*`?\s*$");
    let plain = page.names.plain_labels.iter().flat_map(|label| page.find_words(label));
    let labels =
        plain.chain(page.find(" skill", &SPELT_OUT)).filter_map(|word| as_label(page, word));
    let fields = page.find("eval:", &EVAL_FIELD).filter(|field| !page.is_code(field.start));
    let fields =
        fields.map(|field| Edit::remove(page.whole_lines(page.trim(field)), Leak::ArmLabel));
    labels.chain(fields).collect()
}

fn as_label(page: &Page, word: Range<usize>) -> Option<Edit> {
    pattern!(
        FIELD = r"^\W*(?:arm|variant|condition|configuration|config|mode|group|model|provider|prompt|run(?: type)?)[*_]*\s*[:=|][*_`\s]*$"
    );
    pattern!(
        NOUN =
            r"^(?: (?:run|arm|response|output|answer|version|variant|condition|approach|model)\b)?"
    );
    pattern!(OPENS = r"(?:^[\#*/\s]*|[(\[]\s*|\s[-–—|]\s+|:\s+)$");
    pattern!(CLOSES = r"^[*\s]*(?:$|[)\]:]|[-–—|]\s)");
    pattern!(
        SELF = r"(?:^\W*|[.!?]\s+)((?:i am|i['’]m|as) |(?:this is|as|for|in|i(?: am|['’]m)(?: running as)?) (?:the|a|this) )$"
    );
    pattern!(FILE_ENDING = r"^\.(?:md|txt|json|html|pdf|docx)\b");
    let (before, after) = page.round(&word);
    let noun = NOUN.find(after).map_or(0, |it| it.len());
    let (label, name) = (word.start..word.end + noun, &page.lower[word.clone()]);
    let closes = CLOSES.is_match(&after[noun..]);
    if before.ends_with(['_', '-'])
        && FILE_ENDING.is_match(after)
        && !page.topic.is_subject(&page.lower[word.start - 1..word.end])
    {
        return Some(Edit::remove(word.start - 1..word.end, Leak::ArmLabel));
    }
    if FIELD.is_match(before) && closes && !page.is_code(word.start) {
        return Some(Edit::remove(page.whole_lines(word), Leak::ArmLabel));
    }
    let says_so = SELF.captures(before).and_then(|it| it.get(1));
    let is_self = |lead: &regex::Match| {
        let is_first_person =
            lead.len() > 5 && lead.as_str().starts_with("i") && !lead.as_str().starts_with("in");
        is_first_person
            || (noun > 0) == (lead.len() > 5)
                && !after[noun..].trim_start().starts_with(char::is_alphanumeric)
    };
    if let Some(lead) =
        says_so.filter(is_self).filter(|_| name.len() > 1 && !page.topic.is_asked_about(name))
    {
        let lead = word.start - lead.len();
        return match page.lower[label.end..].starts_with(", ")
            && !page.lower[lead..].starts_with("i")
        {
            true => Some(without_opening(page, lead..label.end + 2)),
            false => excise(page, label, Leak::ArmLabel),
        };
    }
    let is_title = page.is_title(word.start) && page.line(word.start).len() < 120;
    let is_bracketed = before.ends_with(['(', '[']) && !page.is_code(word.start);
    let is_plain = name.len() > 1 && !name.starts_with(char::is_numeric) || noun > 0;
    let stands_as_label = OPENS.is_match(before)
        && closes
        && (name.ends_with(" skill")
            || is_plain
                && (is_title && !page.topic.is_asked_about(name)
                    || is_bracketed
                        && (is_title
                            || page.is_heading(word.start) && !page.topic.is_subject(name))));
    stands_as_label.then(|| strip(page, label, Leak::ArmLabel))
}

fn without_opening(page: &Page, opening: Range<usize>) -> Edit {
    let next = page.text[opening.end..].chars().next().unwrap_or(' ');
    let end = page.text.ceil_char_boundary(opening.end + 1);
    Edit::replace(opening.start..end, next.to_uppercase().collect::<String>(), Leak::ArmLabel)
}

/// Names that can mean nothing else go wherever they stand.
pub fn terms(page: &Page) -> Vec<Edit> {
    let hidden = page.names.hidden.iter().flat_map(|terms| occurrences(terms, page.text));
    let labels = page.names.coined_labels.iter().flat_map(|labels| {
        let windows = page
            .windows_with("")
            .map(|(start, window)| (start, &page.text[start..start + window.len()]));
        windows.flat_map(|(start, window)| {
            occurrences(labels, window).map(move |it| start + it.start..start + it.end)
        })
    });
    // A model that a task asks about is its subject, whichever arm it also is.
    let labels = labels.filter(|range| {
        let label = &page.lower[range.clone()];
        label.contains("skill")
            || page.topic.task.as_ref().is_some_and(|task| !task.contains(label))
    });
    let hidden = hidden.map(|range| strip(page, range, Leak::Hidden));
    hidden.chain(labels.map(|range| strip(page, range, Leak::ArmLabel))).collect()
}

/// Matches that are whole words or, as in `AcmeClient`, whole parts of one.
pub fn occurrences<'t>(terms: &'t Regex, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let joins = |left: Option<char>, right: Option<char>| {
        left.zip(right).is_some_and(|(left, right)| {
            left.is_ascii_alphabetic()
                && right.is_ascii_alphabetic()
                && (left.is_uppercase() || right.is_lowercase())
                || left.is_ascii_digit() && right.is_ascii_digit()
        })
    };
    let is_edge = move |at: usize| {
        let mut after = text[at..].chars();
        let (next, second) = (after.next(), after.next());
        let starts_word =
            next.is_some_and(char::is_uppercase) && second.is_some_and(char::is_lowercase);
        starts_word || !joins(text[..at].chars().next_back(), next)
    };
    terms.find_iter(text).filter_map(move |found| {
        let plural = usize::from(!is_edge(found.end()) && text[found.end()..].starts_with('s'));
        (is_edge(found.start()) && is_edge(found.end() + plural))
            .then(|| found.start()..found.end() + plural)
    })
}

/// Takes out a name with whatever only served to attach it.
fn strip(page: &Page, name: Range<usize>, leak: Leak) -> Edit {
    pattern!(
        SET_OFF = r#"(?:^\W*|[(\[:|]|\s[-–—]|\b(?:i am|i['’]m|this is the|"#,
        CREDIT,
        r#")(?: the)?)[\s*`"]*$"#
    );
    pattern!(
        ENDS = r#"^[*`"]*(?: (?:run|arm|variant|version|model|condition|configuration))?\s*(?:$|[)\].,:|]|[-–—]\s)"#
    );
    pattern!(AS_SELF = r"(?:^|[.!?]\s+)(as (?:the |an? )?)$");
    let (before, after) = page.round(&name);
    let is_joined = |c: char| c.is_alphanumeric() || c == '_';
    let joined_after = after.strip_prefix(['-', '/', '.']).unwrap_or(after).starts_with(is_joined);
    let joined_before = before.strip_suffix(['-', '/', '.']).unwrap_or(before).ends_with(is_joined);
    if before.ends_with(['_', '-', '/']) && joined_before {
        return Edit::remove(name.start - 1..name.end, leak);
    }
    if joined_after || joined_before {
        let is_member =
            page.is_code(name.start) && (after.starts_with('.') || before.ends_with('.'));
        let gap = usize::from(after.starts_with(['_', '-', '/']));
        return if is_member {
            Edit::replace(name, "item", leak)
        } else {
            Edit::remove(name.start..name.end + gap, leak)
        };
    }
    if page.passage(name.start).is_none() {
        return Edit::replace(name, "item", leak);
    }
    if let (Some(lead), true) = (AS_SELF.captures(before), after.starts_with(", ")) {
        return without_opening(page, name.start - lead[1].len()..name.end + 2);
    }
    let ticks = usize::from(before.ends_with('`') && after.starts_with('`'));
    let name = name.start - ticks..name.end + ticks;
    let is_set_off = SET_OFF.is_match(before) && ENDS.is_match(after);
    let is_lead = !before.contains(char::is_alphanumeric) && after.starts_with(": ");
    if is_lead {
        return Edit::remove(name.start..name.end + 2, leak);
    }
    is_set_off.then(|| excise(page, name.clone(), leak)).flatten().unwrap_or_else(|| {
        let end = name.end
            + ["'s", "’s"]
                .iter()
                .find(|it| page.text[name.end..].starts_with(**it))
                .map_or(0, |it| it.len());
        match page.text[end..].starts_with(' ') {
            true => Edit::remove(name.start..end + 1, leak),
            false => Edit::remove(
                name.start - usize::from(page.text[..name.start].ends_with(' '))..end,
                leak,
            ),
        }
    })
}
