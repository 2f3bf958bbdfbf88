use super::*;
use crate::base::document::Document;

/// The pattern for a flaw in an answer that shows `code`, where other answers show `others`.
fn pattern_for(code: &str, quote: &str, note: &str, others: &[&str]) -> Option<Pattern> {
    let answer = format!("Run this:\n\n```\n{code}\n```\n");
    let start = answer.find(quote).unwrap();
    let excerpt = Excerpt::new("answer.md", &answer, start..start + quote.len())?;
    Ban::called_for(note, &excerpt)?.pattern(others)
}

fn passes(pattern: &Pattern, answer: &str) -> bool {
    pattern.passes(&[Document::new("answer.md", answer)]).unwrap()
}

#[test]
fn the_wording_keeps_the_note_as_it_was_typed_in_any_language() {
    assert_eq!(
        wording::frame("The lock is never released", "lock.acquire()", QuoteRole::Fault),
        "The output has no fault of this kind: \"The lock is never released\" \
         (noted of an earlier output, at \"lock.acquire()\")"
    );
    for note in ["锁没有释放。", "Doesn't mention the lender's consent; risky", "¿Y el plazo?"]
    {
        for role in [QuoteRole::Fault, QuoteRole::BetterOutput, QuoteRole::Task] {
            assert!(wording::frame(note, "x = 1", role).contains(&format!("\"{note}\"")));
        }
    }
    let wording = wording::frame("Too\nshort", "---", QuoteRole::Fault);
    assert_eq!(wording, "The output has no fault of this kind: \"Too short\"");
}

#[test]
fn a_quote_that_only_shows_where_the_fault_is_is_never_banned() {
    for (line, note) in [
        ("lock.acquire()", "The lock is never released"),
        ("lock.acquire()", "`lock.acquire()` is never followed by a release"),
        ("lock.acquire()", "A bare acquire, with no try"),
        ("requests.get(url)", "With no timeout, it hangs"),
        ("value = cache[key]", "Crashes if the key does not exist"),
        ("open('config.json')", "config.json does not exist"),
        ("tool pools list --zone a", "--zone does not exist for this command"),
        ("tool pools list", "This command does not exist in version 2"),
        ("git stash --all-things", "No such command"),
        ("connect(host)", "Hard-coded further up"),
        ("from os import path", "Not a wildcard import, but unused"),
        ("sleep(30)", "Far too long"),
        ("lock.acquire()", "锁没有释放"),
    ] {
        assert_eq!(pattern_for(line, line, note, &[]), None, "{note}");
    }
}

#[test]
fn prose_and_passages_get_wording_alone() {
    let claim = "Call df.sort() to order it.";
    let excerpt = Excerpt::new("answer.md", claim, 0..claim.len()).unwrap();
    assert_eq!(Ban::called_for("df.sort does not exist", &excerpt), None);
    let passage = "try:\nexcept:";
    assert_eq!(pattern_for(passage, passage, "Bare except", &[]), None);
}

#[test]
fn a_name_that_is_not_real_is_banned_but_not_a_longer_one_or_a_mention() {
    let pattern =
        pattern_for("df.sort('a')", "df.sort", "`df.sort()` does not exist.", &[]).unwrap();
    assert!(!passes(&pattern, "x = df.sort('b')"));
    assert!(passes(&pattern, "df.sort_values('a')"));
    assert!(passes(&pattern, "There is no `df.sort()` any more."));

    let note = "The --dry flag is invented, so the call fails";
    let pattern = pattern_for("tool --dry", "tool --dry", note, &[]).unwrap();
    assert!(!passes(&pattern, "tool run --dry\n") && passes(&pattern, "tool --dry-run"));
}

#[test]
fn a_command_that_is_not_real_is_banned_without_its_arguments() {
    let line = "$ tool pools bump blue --now \\";
    let others = ["tool pools bump POOL", "tool pools bump <name>", "tool pools list"];
    let pattern = pattern_for(line, line, "There is no such command", &others).unwrap();
    assert!(!passes(&pattern, "Run:\n  tool pools bump red\n"));
    assert!(passes(&pattern, "tool pools list\ntool pools bump-all"));
    assert!(passes(&pattern, "Note that `tool pools bump` does not exist."));
}

#[test]
fn a_line_that_the_note_calls_by_its_fault_is_banned_as_a_line() {
    let pattern = pattern_for("    except:", "except:", "A bare except hides errors", &[]).unwrap();
    assert!(!passes(&pattern, "try:\r\n    f()\r\nexcept:\r\n    pass"));
    assert!(passes(&pattern, "except OSError:  # never a bare except:\nAvoid `except:`."));
    for (line, note) in
        [("from os import *", "Wildcard import"), ("token = \"abc123\"", "Hard-coded secret")]
    {
        assert!(!passes(&pattern_for(line, line, note, &[]).unwrap(), line));
    }
}
