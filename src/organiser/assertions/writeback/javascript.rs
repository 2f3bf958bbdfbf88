//! A pattern as a JavaScript regular expression that needs no flags and matches the same texts.

use anyhow::{Result, bail, ensure};
use fancy_regex::{Assertion, Expr, LookAround};
use itertools::Itertools;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::organiser::grading::{Boundary, Pattern, spell_out};

/// The result holds no `{{`, `{%` or `{#`, and does not begin with `file:` or `package:`.
pub fn regex(pattern: &Pattern) -> Result<String> {
    if !pattern.kind().is_regex() {
        return Ok(pattern.value().chars().map(literal).collect());
    }
    let tree = Expr::parse_tree(&spell_out(pattern.value(), Boundary::Plain))?;
    translate(&tree.expr, Count::Matters)
}

/// JavaScript sees an emoji as two characters, which is harmless only under `*` or `+`.
#[derive(Clone, Copy, PartialEq)]
enum Count {
    Matters,
    Any,
}

fn translate(expr: &Expr, count: Count) -> Result<String> {
    let inner = |expr| translate(expr, Count::Matters);
    Ok(match expr {
        Expr::Empty => String::new(),
        Expr::Any { newline: true, .. } => class(&class_of("(?s).")?, count)?,
        Expr::Any { crlf: false, .. } => class(&class_of(".")?, count)?,
        Expr::Any { .. } => class(&class_of(r"[^\r\n]")?, count)?,
        Expr::Literal { val, casei: false } => val.chars().map(literal).collect(),
        Expr::Literal { val, casei: true } => {
            let either_case =
                |c: char| class(&class_of(&format!(r"(?i)\x{{{:x}}}", u32::from(c)))?, count);
            val.chars().map(either_case).try_collect()?
        }
        Expr::Delegate { inner, casei } => {
            class(&class_of(&format!("{}{inner}", if *casei { "(?i)" } else { "" }))?, count)?
        }
        Expr::Concat(parts) => {
            let part = |part| {
                Ok(if matches!(part, &Expr::Alt(_)) {
                    format!("(?:{})", inner(part)?)
                } else {
                    inner(part)?
                })
            };
            parts.iter().map(part).collect::<Result<_>>()?
        }
        Expr::Alt(choices) => {
            choices.iter().map(inner).process_results(|mut choices| choices.join("|"))?
        }
        Expr::Group(group) => format!("({})", inner(group)?),
        Expr::LookAround(body, kind) => {
            let mark = match kind {
                LookAround::LookAhead => "=",
                LookAround::LookAheadNeg => "!",
                LookAround::LookBehind => "<=",
                LookAround::LookBehindNeg => "<!",
            };
            format!("(?{mark}{})", inner(body)?)
        }
        Expr::Repeat { child, lo, hi, greedy } => {
            repeat(child, *lo, *hi)? + if *greedy { "" } else { "?" }
        }
        Expr::Assertion(Assertion::StartText) => "^".to_owned(),
        Expr::Assertion(Assertion::EndText) => "$".to_owned(),
        Expr::Assertion(Assertion::StartLine { crlf: false }) => r"(?<![^\n])".to_owned(),
        Expr::Assertion(Assertion::EndLine { crlf: false }) => r"(?![^\n])".to_owned(),
        Expr::Assertion(Assertion::WordBoundary) => r"\b".to_owned(),
        Expr::Assertion(Assertion::NotWordBoundary) => r"\B".to_owned(),
        Expr::Backref { .. } => bail!(
            "JavaScript reads a back-reference to an unmatched group differently; write the \
             pattern without one"
        ),
        _ => bail!("it uses a feature that JavaScript's regular expressions lack"),
    })
}

fn repeat(child: &Expr, least: usize, most: usize) -> Result<String> {
    let (times, count) = match (least, most) {
        (0, usize::MAX) => ("*".to_owned(), Count::Any),
        (1, usize::MAX) => ("+".to_owned(), Count::Any),
        (0, 1) => ("?".to_owned(), Count::Matters),
        (_, usize::MAX) => (format!("{{{least},}}"), Count::Matters),
        _ if least == most => (format!("{{{least}}}"), Count::Matters),
        _ => (format!("{{{least},{most}}}"), Count::Matters),
    };
    let is_one_item = match child {
        Expr::Literal { val, .. } => val.chars().count() == 1,
        other => matches!(other, Expr::Any { .. } | Expr::Delegate { .. } | Expr::Group(_)),
    };
    let body = translate(child, count)?;
    Ok(if is_one_item { body + &times } else { format!("(?:{body}){times}") })
}

fn class_of(source: &str) -> Result<ClassUnicode> {
    let hir = regex_syntax::parse(source)?;
    let only = |bytes: &[u8]| std::str::from_utf8(bytes).ok()?.chars().exactly_one().ok();
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => Ok(class.clone()),
        HirKind::Literal(literal) if let Some(c) = only(&literal.0) => {
            Ok(ClassUnicode::new([ClassUnicodeRange::new(c, c)]))
        }
        _ => bail!("JavaScript has nothing like `{source}`"),
    }
}

fn class(class: &ClassUnicode, count: Count) -> Result<String> {
    const PAIR: &str = r"[\ud800-\udbff][\udc00-\udfff]";
    if let [only] = class.ranges()
        && only.start() == only.end()
    {
        return Ok(literal(only.start()));
    }
    let is_basic =
        |class: &ClassUnicode| class.ranges().last().is_none_or(|last| last.end() <= '\u{ffff}');
    if is_basic(class) {
        let members = members(class)?;
        return Ok(if members.len() == 2 && members.starts_with('\\') {
            members
        } else {
            format!("[{members}]")
        });
    }
    let mut others = class.clone();
    others.negate();
    ensure!(
        is_basic(&others),
        "JavaScript without flags has no Unicode classes; list the characters instead"
    );
    Ok(match (count, members(&others)?) {
        (Count::Any, others) if others.is_empty() => r"[\s\S]".to_owned(),
        (Count::Any, others) => format!("[^{others}]"),
        (Count::Matters, others) => format!(r"(?:[^{others}\ud800-\udfff]|{PAIR})"),
    })
}

/// What stands between the brackets of a class.
fn members(class: &ClassUnicode) -> Result<String> {
    let (mut rest, mut members) = (class.clone(), String::new());
    for shorthand in [r"\w", r"\d", r"\s"] {
        let known = class_of(&spell_out(shorthand, Boundary::Plain))?;
        let mut missing = known.clone();
        missing.difference(&rest);
        if missing.ranges().is_empty() {
            rest.difference(&known);
            members += shorthand;
        }
    }
    let member = |c| if c == '-' { r"\x2d".to_owned() } else { literal(c) };
    for range in rest.ranges() {
        members += &member(range.start());
        if range.len() > 1 {
            members +=
                &format!("{}{}", if range.len() > 2 { "-" } else { "" }, member(range.end()));
        }
    }
    Ok(members)
}

fn literal(character: char) -> String {
    match character {
        '\n' => r"\n".to_owned(),
        // These would start a template, a file reference or a module reference.
        '{' | '}' | ':' => format!(r"\x{:02x}", u32::from(character)),
        _ if r"\^$.|?*+()[]".contains(character) => format!(r"\{character}"),
        '\u{10000}'.. => format!("(?:{character})"),
        ' ' => " ".to_owned(),
        _ if character.is_control()
            || character.is_whitespace()
            || matches!(character, '\u{17f}' | '\u{212a}' | '\u{feff}'..) =>
        {
            format!(r"\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::grading::Kind;

    fn translated(kind: Kind, value: &str) -> Result<String> {
        regex(&Pattern::new(kind, value, None).unwrap())
    }

    #[test]
    fn flags_and_shorthands_are_spelt_so_that_javascript_agrees() {
        for (ours, theirs) in [
            (r"(?i)no\b", r"[Nn][Oo]\b"),
            (r"\d{2,}\s*[\w.-]+?", r"\d{2,}\s*[\w\x2d\.]+?"),
            (r"(?m)^a(?:b|c)$", r"(?<![^\n])a(?:b|c)(?![^\n])"),
            (r"junit(?!5).*(?s:.+)", r"junit(?!5)[^\n]*[\s\S]+"),
            ("(?:ab)?😀+", "(?:ab)?(?:😀)+"),
            ("a.b", r"a(?:[^\n\ud800-\udfff]|[\ud800-\udbff][\udc00-\udfff])b"),
        ] {
            assert_eq!(translated(Kind::Regex, ours).unwrap(), theirs);
        }
    }

    #[test]
    fn a_literal_cannot_become_a_template_or_a_reference() {
        let escaped = translated(Kind::Contains, "file://{{x}}.\n").unwrap();
        assert_eq!(escaped, r"file\x3a//\x7b\x7bx\x7d\x7d\.\n");
    }

    #[test]
    fn what_would_change_its_meaning_is_refused() {
        for (ours, reason) in
            [(r"\p{L}", "Unicode classes"), (r"(a)?\1", "back-reference"), (r"(?>a)b\K", "lack")]
        {
            assert!(translated(Kind::Regex, ours).unwrap_err().to_string().contains(reason));
        }
    }
}
