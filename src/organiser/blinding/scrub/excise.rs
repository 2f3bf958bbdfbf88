//! The smallest cut that takes a mention out and leaves whole sentences behind:
//! an aside or a phrase, else a clause, else the sentence, else the line.

use std::ops::Range;

use super::page::Page;
use super::{Edit, Leak};
use crate::organiser::blinding::pattern::pattern;

/// Words that credit what follows them.
pub const CREDIT: &str = r"(?:according to|as per|per|following|based on|drawing on|in (?:line|accordance|keeping) with|thanks to|guided by|using|via|
    as (?:\w+ed|set out|laid out|shown|given|written) (?:in|by)|(?:generated|produced|created|written|powered|enforced) (?:by|with|using))";
/// What a mention may go on with: "the skill's rules".
const CONTENTS: &str = r"(?:['’]s)?(?: (?:[\w-]+ ){0,2}?(?:rules?|guid(?:e|ance|elines?)|patterns?|framework|instructions?|checklists?|
    templates?|conventions?|method(?:ology)?|approach|process|workflow|structure|format|knowledge|recommendations?|advice|
    doc(?:s|umentation)|files?|sections?|steps|practices|protocol|tool|scripts?|references?|tables?|loaded|available|active)\b)*";

/// `None` in bare code, where no words can be cut.
pub fn excise(page: &Page, mention: Range<usize>, leak: Leak) -> Option<Edit> {
    let passage = page.passage(mention.start)?;
    let mention = mention.start.max(passage.start)..mention.end.min(passage.end);
    if mention.is_empty() {
        return None;
    }
    let sentence = sentence(page, &passage, &mention);
    let aside = aside(page, &sentence, &mention);
    let scope = aside.as_ref().map_or(sentence.clone(), |aside| aside.start + 1..aside.end - 1);
    let cut = phrase(page, &scope, &mention)
        .or_else(|| title_part(page, &scope, &mention))
        .unwrap_or_else(|| clause(page, &scope, &mention));
    let is_all = |whole: &Range<usize>, cut: &Range<usize>| {
        let rest = [whole.start..cut.start.max(whole.start), cut.end.min(whole.end)..whole.end];
        !rest.into_iter().any(|rest| page.text[rest].contains(char::is_alphanumeric))
    };
    let cut = match aside {
        Some(aside) if is_all(&scope, &cut) => with_space_before(page, &passage, aside),
        _ => cut,
    };
    pattern!(FIELD_NAME = r"^[*_]*[\w\x20]{1,24}[*_]*:[*_]*\s*$|^[*_]*[\w\x20]{1,24}[*_]*$");
    let leaves_only_a_name = page.lower[cut.start..].starts_with(':')
        && FIELD_NAME.is_match(&page.lower[passage.start..cut.start.max(passage.start)]);
    if is_all(&passage, &cut) || leaves_only_a_name && is_all(&(cut.start..passage.end), &cut) {
        return Some(Edit::remove(whole_passage(page, passage), leak));
    }
    if is_all(&sentence, &cut) {
        let next = page.trim(sentence.end..passage.end).start;
        let range = if next < passage.end {
            sentence.start..next
        } else {
            with_space_before(page, &passage, sentence)
        };
        return Some(balanced(page, range, String::new(), leak));
    }
    // A sentence that has lost its opening starts again with a capital.
    let lead =
        page.text[sentence.start..cut.start.max(sentence.start)].trim_end_matches([' ', '*']);
    let had_capital = page.text[cut.clone()].starts_with(char::is_uppercase)
        && (lead.ends_with(':') || !lead.contains(char::is_alphanumeric));
    match page.text[cut.end..].chars().next().filter(|next| had_capital && next.is_lowercase()) {
        Some(next) => Some(balanced(
            page,
            cut.start..cut.end + next.len_utf8(),
            next.to_uppercase().collect(),
            leak,
        )),
        None => Some(balanced(page, cut, String::new(), leak)),
    }
}

/// Keeps one half of a pair of bold markers if the other half stays.
fn balanced(page: &Page, range: Range<usize>, replacement: String, leak: Leak) -> Edit {
    let marker = if page.text[range.clone()].matches("**").count() % 2 == 1 { "**" } else { "" };
    Edit::replace(range, format!("{marker}{replacement}"), leak)
}

fn with_space_before(page: &Page, passage: &Range<usize>, range: Range<usize>) -> Range<usize> {
    match page.text[passage.start..range.start].trim_end().len() {
        0 => range.start..page.trim(range.end..passage.end).start,
        kept => passage.start + kept..range.end,
    }
}

/// With its markers and its lines, where nothing else stands on them.
fn whole_passage(page: &Page, passage: Range<usize>) -> Range<usize> {
    pattern!(LEAD = r"^\s*(?:(?:[-*+•>]|\#+|\d+[.)]|\[[\x20x]\]|//+!?|--|;;|\|)\s*)*$");
    pattern!(CLOSED_COMMENT = r"^\s*(?:/\*+|<!--)\s*\x00\s*(?:\*/|-->)\s*$");
    pattern!(TRAILING_COMMENT = r"\s+(?://+|\#+|--)\s*$");
    let (before, after) = page.round(&passage);
    let is_alone = LEAD.is_match(before) && (after.trim().is_empty() || before.contains('|'));
    if is_alone || CLOSED_COMMENT.is_match(&format!("{before}\0{after}")) {
        return page.whole_lines(passage);
    }
    let opening = TRAILING_COMMENT.find(before).filter(|_| after.trim().is_empty());
    passage.start - opening.map_or(0, |it| it.len())..passage.end
}

fn sentence(page: &Page, passage: &Range<usize>, mention: &Range<usize>) -> Range<usize> {
    pattern!(END = r#"[.!?][*_"'”’)]*(?:\s+|$)|[。！？]\s*"#);
    pattern!(SHORT_FORM = r"\b(?:e\.g|i\.e|vs|etc|cf|no|s)$");
    let mut sentence = passage.clone();
    for end in END.find_iter(&page.lower[passage.clone()]) {
        let (from, to) = (passage.start + end.start(), passage.start + end.end());
        if SHORT_FORM.is_match(&page.lower[page.line(from).start..from])
            && !page.lower[..from].ends_with("'s")
        {
            continue;
        } else if to <= mention.start {
            sentence.start = to;
        } else if to >= mention.end {
            sentence.end = to;
            break;
        }
    }
    page.trim(sentence)
}

/// The brackets round a mention, if it has any.
fn aside(page: &Page, sentence: &Range<usize>, mention: &Range<usize>) -> Option<Range<usize>> {
    let before = &page.text[sentence.start..mention.start];
    let open = before.rfind(['(', '[']).filter(|&open| !before[open..].contains([')', ']']))?;
    let end = mention.end + page.text[mention.end..sentence.end].find([')', ']'])? + 1;
    // A link's text or target cannot go alone.
    let is_link = before[..open].ends_with(']') || page.text[end..].starts_with('(');
    (!is_link).then_some(sentence.start + open..end)
}

/// Words that only credit the skill, and that the sentence stands without.
fn phrase(page: &Page, scope: &Range<usize>, mention: &Range<usize>) -> Option<Range<usize>> {
    pattern!(
        LEAD = r"(?:,?\s+|^|\b)(?:(?:and )?",
        CREDIT,
        r"|with(?:out)?(?: (?:using|access to|the help of))?|from|in|by|under|(?:since|as|because|although) (?:there (?:was|is)|i (?:have|had)))\s+$"
    );
    pattern!(REST = "^", CONTENTS);
    pattern!(
        SAYS = r"^ (?:\w+ly |also )?(?:says|said|states|stated|notes|noted|explains|warns|recommends|requires|suggests|specifies|indicates|confirms|advises)
            (?: that |(?: in the \w+)?:\s*|,\s+)|^ (?:says|said|states|notes|warns|tells me) (?:to )?"
    );
    pattern!(
        ITS = r"\bits (?:checklist|guid|rule|pattern|template|instruction|step|advice|recommend|script|method)"
    );
    pattern!(
        FIRST_DEED = r"^i(?:['’]ve| have)? ((?:first )?(?:read|loaded|checked|consulted|reviewed|used|followed) )$"
    );
    let end =
        mention.end + REST.find(&page.lower[mention.end..scope.end]).map_or(0, |rest| rest.len());
    let (before, after) = (&page.lower[scope.start..mention.start], &page.lower[end..scope.end]);
    let opens = |at: usize| {
        !page.text[scope.start..at].contains(char::is_alphanumeric)
            || page.text[..at].ends_with(['*', ':'])
    };
    if ITS.is_match(after) {
        return None;
    }
    if let Some(lead) = LEAD.find(before) {
        let start = scope.start + lead.start();
        let pause = after.len() - after.trim_start_matches([',', ':', ' ', '\n']).len();
        if opens(start) {
            return after.starts_with([',', ':']).then(|| page.trim(start..end).start..end + pause);
        }
        let is_set_off = lead.as_str().starts_with(',') && after.starts_with(',');
        let kept = &before[..lead.start()];
        let leaves_a_dash = kept.ends_with(['-', '–', '—', '|']) && after.is_empty();
        let is_needed =
            after.starts_with(['\'', '’', '-']) || kept.ends_with(" is") || leaves_a_dash;
        return (!is_needed).then_some(start..end + usize::from(is_set_off));
    }
    if let (true, Some(says)) = (opens(mention.start), SAYS.find(after)) {
        return Some(mention.start..end + says.len());
    }
    if let (Some(deed), true) = (FIRST_DEED.captures(before), after.starts_with(" and ")) {
        return Some(mention.start - deed[1].len()..end + " and ".len());
    }
    // "The skill's `tool` is…" keeps its article.
    let owned =
        ["'s `", "’s `"].iter().find(|owner| page.lower[mention.end..].starts_with(**owner))?;
    let article =
        page.lower[mention.clone()].starts_with("the ").then_some(mention.start + "the ".len())?;
    Some(article..mention.end + owned.len() - 1)
}

/// A heading is no sentence, so it can lose a few words and stand.
fn title_part(page: &Page, scope: &Range<usize>, mention: &Range<usize>) -> Option<Range<usize>> {
    pattern!(BREAK = r"\s[-–—|]\s|:\s");
    let is_whole = scope.start == page.passage(mention.start)?.start;
    let is_plain_title =
        is_whole && page.is_heading(mention.start) && !BREAK.is_match(&page.lower[scope.clone()]);
    let has_verb = page.lower[scope.clone()].split_whitespace().count()
        > page.lower[mention.clone()].split_whitespace().count() + 4;
    (is_plain_title && !has_verb && !page.text[scope.clone()].ends_with(":**"))
        .then(|| with_space_before(page, scope, mention.clone()))
}

/// The clause with the break before it or, for the first, the break after it.
fn clause(page: &Page, scope: &Range<usize>, mention: &Range<usize>) -> Range<usize> {
    pattern!(
        BREAK = r"\s+[-–—|]\s+|—|;\s+|[*_]*:[*_]*\s+|, (?:and|but|so|as|which|though|although) |,? (?:because|since) "
    );
    let breaks = BREAK
        .find_iter(&page.lower[scope.clone()])
        .map(|it| scope.start + it.start()..scope.start + it.end());
    let (before, after): (Vec<_>, Vec<_>) = breaks
        .filter(|it| it.end <= mention.start || it.start >= mention.end)
        .partition(|it| it.end <= mention.start);
    let closing = scope.start
        + page.text[scope.clone()].trim_end_matches(['.', '!', '?', ':', '。', '*', '_']).len();
    // What follows a colon belongs to the words before it.
    let next = after
        .iter()
        .find(|it| !page.text[(*it).clone()].contains(':') || page.is_heading(it.start));
    match (before.last(), next) {
        (Some(last), next) => {
            let start =
                last.start + page.text[last.clone()].find(|c| !matches!(c, '*' | '_')).unwrap_or(0);
            start..next.map_or(closing.max(mention.end), |next| next.start)
        }
        (None, Some(next)) => scope.start..next.end,
        (None, None) => scope.clone(),
    }
}
