//! Talk of the skill: that it was used or was not, its name, its files.

use std::ops::Range;

use super::excise::{CREDIT, excise};
use super::page::Page;
use super::{Edit, Leak};
use crate::organiser::blinding::pattern::pattern;

pub fn mentions(page: &Page) -> Vec<Edit> {
    if !page.has_telling_words() {
        return Vec::new();
    }
    let mut edits: Vec<_> = sections(page).chain(files(page)).collect();
    if edits.is_empty() {
        pattern!(WORD = r"\bskills?\b");
        let said = page.find("skill", &WORD).filter_map(|word| phrase_round(page, word));
        let mentions =
            said.chain(by_name(page)).chain(reference_files(page)).chain(in_other_languages(page));
        edits.extend(mentions.filter_map(|mention| excise(page, mention, Leak::SkillTalk)));
        edits.extend(commands(page));
    }
    edits
}

/// A field or a short section that is only there to name the skill.
fn sections<'p>(page: &'p Page) -> impl Iterator<Item = Edit> + 'p {
    pattern!(
        HEADING =
            r"(?m)^\#+ skills? (?:used|loaded|applied|invoked|usage|references?|consulted)\W*$"
    );
    pattern!(
        FIELD = r"(?m)^\W*(?:skills? (?:used|loaded|applied|invoked)[*_]*:[^\n]*|
            skill[*_]*:[*_]*\s*(?:`?\w+(?:[-:]\w+)+`?|none|n/a|no|yes)\W*$)"
    );
    let sections = page.find("skill", &HEADING).map(|heading| {
        let rest = &page.text[heading.end..];
        let body = rest.find("\n#").unwrap_or(rest.len());
        let is_short = rest[..body].trim().lines().count() <= 5;
        heading.start..heading.end + if is_short { rest[..body].trim_end().len() } else { 0 }
    });
    let fields = page
        .find("skill", &FIELD)
        .filter(|field| !page.is_code(field.start))
        .map(|field| page.trim(field));
    sections.chain(fields).map(|range| Edit::remove(page.whole_lines(range), Leak::SkillTalk))
}

fn files<'p>(page: &'p Page) -> impl Iterator<Item = Edit> + 'p {
    pattern!(
        OWN = r#"(?:\b(?:the|my|its) )?`?[^\s`"'(\[=]*(?:\bskill\.md|\$?\{+(?:claude_)?skill_(?:dir|root|path)\}+|\$(?:claude_)?skill_dir|
            (?:\.\w+|/mnt)[/\\]skills[/\\])(?:[^\s`"')\],]*[\w/])?`?"#
    );
    pattern!(ANY = r#"`?[^\s`"'(\[=]*[/\\][^\s`"')\],]*[\w/]`?"#);
    pattern!(REFERENCE = r"^(?:\./)?references/[\w/.-]+\.md$");
    let is_asked_for = page.topic.task.as_ref().is_some_and(|task| task.contains("skill"));
    let own = page.find("skill", &OWN).filter(move |_| !is_asked_for);
    let is_of_skill = move |range: &Range<usize>| {
        let path = page.lower[range.clone()].trim_matches('`');
        let in_folder = |name: &String| {
            [format!("skills/{name}"), format!("{name}/scripts/"), format!("{name}/references/")]
                .iter()
                .any(|it| path.contains(it))
        };
        let is_listed = page.names.skill_files.iter().any(|file| path.ends_with(file))
            || REFERENCE.is_match(path);
        let was_written = || {
            page.topic
                .outputs
                .treatment
                .iter()
                .chain(&page.topic.outputs.baseline)
                .any(|file| file.path.eq_ignore_ascii_case(path))
        };
        !path.contains("://")
            && (page.names.spellings.iter().any(in_folder)
                || is_listed && !page.topic.is_subject(path) && !was_written())
    };
    own.chain(page.find("/", &ANY).filter(is_of_skill)).filter_map(|range| cut_file(page, range))
}

fn cut_file(page: &Page, path: Range<usize>) -> Option<Edit> {
    pattern!(
        COMMAND = r"^\W*(?:(?:bash|sh|python3?|node|uv run|cat|less|source|cd|ls|cp|read)\W+(?:-\S+ )*)?$"
    );
    let (before, after) = page.round(&path);
    let fence = page.fence(path.start);
    if let Some(fence) = fence.filter(|_| {
        COMMAND.is_match(before) && !before.contains(['#', '/', '"']) && !after.ends_with('\\')
    }) {
        // Running the skill's script is no part of an answer that the user could follow.
        let is_only_line = page.text[fence.inside.clone()].trim().lines().count() == 1;
        let lines = page.whole_lines(if is_only_line { fence.whole.clone() } else { path });
        return Some(Edit::remove(lines, Leak::SkillFile));
    }
    let is_string = page.is_code(path.start) && before.ends_with(['"', '\'']);
    let in_prose = (!is_string).then(|| excise(page, path.clone(), Leak::SkillFile)).flatten();
    in_prose.or_else(|| {
        let name = page.text[path.clone()].trim_matches(['`', '/']).rsplit(['/', '\\']).next()?;
        let name = if name.to_ascii_lowercase().contains("skill") { "notes.md" } else { name };
        Some(Edit::replace(path, name, Leak::SkillFile))
    })
}

/// The words that make up a mention, if this "skill" is the one under test and no human one.
fn phrase_round(page: &Page, word: Range<usize>) -> Option<Range<usize>> {
    pattern!(
        HUMAN_AFTER = r"^(?:[_(=]|\.\w|[\s-](?:levels?|sets?|gaps?|trees?|development|building|acquisition|points?|checks?|
            assessments?|matrix|shortages?|based|of|and care|(?:is )?(?:required|needed) to|you|takes|issue)\b|\s(?:required|needed)\b)"
    );
    pattern!(
        HUMAN_BEFORE = r"(?:[\w/][_./]|\b(?:practi[cs]|master|develop|learn|teach|improv|hon|acquir|build|lack|requir)\w* )$"
    );
    pattern!(
        STATE = r"^(?: (?:was|were|is|are|has been))?(?: not|n['’]t)? (?:loaded|invoked|installed|triggered|activated|enabled)\b|
            ^ (?:file|tool|guidance|instructions|directory|folder|execution|invocation|triggers|asks|offers|confirms|presents)\b|
            ^-(?:guided|assisted|enhanced|informed|provided)\b|^-based\)"
    );
    pattern!(
        DENIAL = r"\b(?:without|no|have|had|use|used|using|load|invoke)(?: (?:access to|using))? $"
    );
    pattern!(CREDITED = r"\b(?:per|according to|without|use|using|following|invoke) $");
    let (start, kind, article) = qualifiers(page, word.start);
    let (before, after) = (page.round(&(start..start)).0, page.round(&word).1);
    let is_plural = page.lower[word.clone()].ends_with('s');
    let is_label = page.lower[..word.start].ends_with(['_', '-']) && kind != Qualifier::Name;
    let is_human = HUMAN_AFTER.is_match(after) && !after.starts_with("-based)")
        || HUMAN_BEFORE.is_match(before);
    if is_label || kind != Qualifier::Name && is_human {
        return None;
    }
    let is_definite = matches!(article, "the" | "this" | "my" | "our");
    let is_mention = if kind == Qualifier::Name || STATE.is_match(after) {
        true
    } else if is_plural {
        (article == "no"
            || article == "any" && DENIAL.is_match(before)
            || before.ends_with("without "))
            && kind == Qualifier::None
            && !page.topic.is_asked_about("skill")
    } else if page.topic.is_asked_about("skill") {
        is_definite && CREDITED.is_match(before)
    } else {
        is_definite
            || article == "no"
            || kind == Qualifier::Coined && article != "a"
            || DENIAL.is_match(before)
    };
    is_mention.then_some(start..word.end)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Qualifier {
    None,
    Coined,
    Name,
}

/// Walks back from "skill" over its name and adjectives to its article.
fn qualifiers<'p>(page: &'p Page, word: usize) -> (usize, Qualifier, &'p str) {
    pattern!(PREVIOUS = r#"(?:^|[\s(\[])([*`"'“‘/]*\w[\w:.-]*[*`"'”’]*)(?:\s+>?\s*|-)$"#);
    const ADJECTIVES: &str = "loaded provided attached dedicated available installed custom \
        relevant given \
                              specialized specialised specific old new original updated agent \
                              claude";
    let (mut start, mut kind) = (word, Qualifier::None);
    for _ in 0..6 {
        let low = page.lower.floor_char_boundary(start.saturating_sub(80));
        let behind =
            page.lower[low..start].trim_end_matches([' ', '\n', '-', '`', '*', '"', '”', '\'']);
        if let Some(name) = page
            .names
            .spellings
            .iter()
            .find(|name| behind.ends_with(*name) && kind != Qualifier::Name)
        {
            let before = behind[..behind.len() - name.len()]
                .trim_end_matches(['`', '*', '"', '“', '\'', '/']);
            if !before.ends_with(char::is_alphanumeric) {
                (start, kind) = (low + before.len(), Qualifier::Name);
                continue;
            }
        }
        let Some(found) = PREVIOUS.captures(&page.lower[low..start]).and_then(|it| it.get(1))
        else {
            break;
        };
        let (previous, at) = (found.as_str(), low + found.start());
        let bare = previous.trim_start_matches(['*', '"', '“']);
        if ["the", "this", "my", "our", "a", "any", "no"].contains(&bare) {
            return (at + previous.len() - bare.len(), kind, bare);
        }
        let is_name = page.text[at..].starts_with(char::is_uppercase)
            && page.text[word..].starts_with('s')
            && page.lower[..at].ends_with(' ');
        if previous.ends_with(['.', ':']) {
            break;
        } else if previous.contains(['-', '`', '"', '“']) {
            kind = kind.max(Qualifier::Coined);
        } else if !(is_name || ADJECTIVES.split(' ').any(|it| it == previous)) {
            break;
        }
        start = at;
    }
    (start, kind, "")
}

/// The skill's name without the word "skill", where it is not the subject.
fn by_name<'p>(page: &'p Page) -> impl Iterator<Item = Range<usize>> + 'p {
    pattern!(OPENING = r#"(?:\b(?:the|this|my) )?[*`"“']*$"#);
    pattern!(CREDITED = r"\b", CREDIT, " $");
    pattern!(
        KIND = r#"^[*`"”']*(?: (?:plugin|framework|tool|toolkit|script|guidance|methodology|playbook)\b)"#
    );
    pattern!(AGENT = r"(?:advis[oe]r|helper|assistant|toolkit|expert|coach|tracker|prescreen)$");
    let found = page
        .names
        .spellings
        .iter()
        .flat_map(|name| page.find_words(name).map(move |range| (name, range)));
    found.filter_map(|(name, range)| {
        let (before, after) = page.round(&range);
        let is_joined = |rest: &str| {
            rest.starts_with(['-', '_', '/', '('])
                || rest.starts_with('.') && rest[1..].starts_with(char::is_alphanumeric)
        };
        if before.ends_with(['-', '_', '/', '.']) || is_joined(after) {
            return None;
        }
        let start = range.start - OPENING.find(before).map_or(0, |it| it.len());
        let marks = page.text[start..range.start].matches(['*', '`', '"', '“', '\'']).count();
        let closing: usize = after
            .chars()
            .take(marks)
            .take_while(|c| "*`\"”'".contains(*c))
            .map(char::len_utf8)
            .sum();
        let kind = KIND.find(after).map(|it| it.len());
        let is_credited = CREDITED.is_match(page.round(&(start..start)).0);
        let ends_phrase = !after[closing..].trim_start().starts_with(char::is_alphanumeric);
        let is_agent = AGENT.is_match(name);
        let is_exact = name.contains(['-', '_']) && !page.is_code(range.start);
        let is_titled =
            page.text[range.clone()].split(' ').all(|word| word.starts_with(char::is_uppercase));
        let is_mention = kind.is_some() && (is_credited || is_agent || is_exact)
            || is_credited && ends_phrase && is_agent
            || (is_exact || is_credited && ends_phrase || is_agent && is_titled)
                && !page.topic.is_subject(name);
        is_mention.then(|| start..range.end + kind.unwrap_or(closing))
    })
}

/// "The lender's reference file", which the user does not have.
fn reference_files<'p>(page: &'p Page) -> impl Iterator<Item = Range<usize>> + 'p {
    pattern!(FILES = r"\b(?:the|my) (?:[\w'’-]+ ){0,3}?reference files?\b");
    let is_own = |range: &Range<usize>| {
        !page.is_code(range.start)
            && !page.topic.is_asked_about("reference")
            && !page.topic.is_subject("reference file")
    };
    page.find("reference file", &FILES).filter(is_own)
}

/// `/plugin:skill`. A task keeps its words without it; an answer can only be about it.
fn commands<'p>(page: &'p Page) -> impl Iterator<Item = Edit> + 'p {
    pattern!(COMMAND = r"(?:^|[\s(])(`?/([\w-]+)(?::([\w-]+))?`?)(?:\s+|[.,)]|$)");
    page.windows_with("/").flat_map(move |(start, window)| {
        COMMAND.captures_iter(window).filter_map(move |found| {
            let mut names = found.iter().skip(2).flatten();
            let command = found.get(1).filter(|_| {
                names.any(|name| page.names.spellings.iter().any(|it| it == name.as_str()))
            })?;
            let range = start + command.start()..start + command.end();
            match page.topic.task {
                None => Some(Edit::remove(
                    range.start..page.trim(range.end..page.line(range.end).end).start,
                    Leak::SkillTalk,
                )),
                Some(_) if page.is_code(range.start) => None,
                Some(_) => excise(page, range, Leak::SkillTalk),
            }
        })
    })
}

fn in_other_languages<'p>(page: &'p Page) -> impl Iterator<Item = Range<usize>> + 'p {
    pattern!(
        TALK = r"(?:스킬|skill)\s*(?:없이|없음|미사용|미적용|[을를] (?:사용|적용|참고|참조|따라|읽)|에 따[라르]|의 (?:지침|가이드|규칙)|가이드|사용|적용)|
            スキル(?:なし|無し|を使|を読|に従|の指示|未使用|あり)|(?:没有|未|不)使用技能|(?:根据|按照)该?技能|
            \b(?:sin|sans|sem|senza|ohne|zonder) (?:(?:l[ae]|el|a|den) )?skill\b"
    );
    let words = ["스킬", "skill", "スキル", "技能"]
        .into_iter()
        .filter(|word| !page.topic.is_asked_about(word));
    words.flat_map(|word| page.find(word, &TALK))
}
