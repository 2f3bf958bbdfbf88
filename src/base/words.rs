//! Small pieces of English that messages share.

use std::fmt::Display;

use itertools::Itertools;

/// "1 pair", "3 pairs". For nouns whose plural adds an s.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The list of the first few items, ending in how many more there are: "a, b and 3 more".
pub fn list_first(most: usize, items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let mut named = items.by_ref().take(most).map(|item| item.to_string()).collect_vec();
    let more = items.count();
    if more > 0 {
        named.push(format!("{more} more"));
    }
    list(named)
}

/// "40 min", "2 h 10 min".
pub fn duration(minutes: usize) -> String {
    match (minutes / 60, minutes % 60) {
        (0, minutes) => format!("{} min", minutes.max(1)),
        (hours, 0..10) | (hours @ 10.., _) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {} min", minutes / 10 * 10),
    }
}

/// On one line, and ending in "…" if it had more characters than `most`.
pub fn clip(text: &str, most: usize) -> String {
    let line = text.split_whitespace().take(most).join(" ");
    match line.char_indices().nth(most.saturating_sub(1)) {
        Some((end, _)) if line[end..].chars().nth(1).is_some() => {
            format!("{}…", line[..end].trim_end())
        }
        _ => line,
    }
}

/// One argument of a suggested command, quoted so that it can be pasted into a shell.
pub fn shell_word(word: impl Display) -> String {
    let word = word.to_string();
    if cfg!(windows) {
        return windows_word(&word);
    }
    match shlex::try_quote(&word) {
        Ok(quoted) => quoted.into_owned(),
        Err(_) => format!("{word:?}"),
    }
}

/// Double quotes serve both cmd and PowerShell, and a backslash escapes nothing in either.
fn windows_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:._-".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    if word.contains(['$', '`', '%', '"', '“', '”', '„']) {
        // These would act inside double quotes. Only PowerShell has quotes in which nothing does.
        let times = |c| if "'‘’‚‛".contains(c) { 2 } else { 1 };
        let doubled: String = word.chars().flat_map(|c| std::iter::repeat_n(c, times(c))).collect();
        return format!("'{doubled}'");
    }
    // A program would take a backslash before the closing quote as escaping it.
    format!("\"{}\"", word.trim_end_matches('\\'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_as_english() {
        assert_eq!(count(1, "pair"), "1 pair");
        assert_eq!(count(0, "pair"), "0 pairs");
        assert_eq!(list(["a"]), "a");
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
        assert_eq!(list_first(2, 1..=5), "1, 2 and 3 more");
        assert_eq!(list_first(2, 1..=2), "1 and 2");
        assert_eq!(clip("één\n twee", 8), "één twee");
        assert_eq!(clip("één twee", 5), "één…");
    }

    #[test]
    fn a_suggested_argument_on_windows_keeps_its_backslashes() {
        assert_eq!(windows_word(r"Z:\work\s"), r"Z:\work\s");
        assert_eq!(windows_word(r"Z:\my work\"), r#""Z:\my work""#);
        assert_eq!(windows_word("O’Brien"), "\"O’Brien\"");
        assert_eq!(windows_word("$(it's)"), "'$(it''s)'");
    }

    #[test]
    fn a_suggested_argument_cannot_run_anything() {
        assert_eq!(shell_word("sessions/audit-2"), "sessions/audit-2");
        assert_eq!(shell_word("$(rm x)"), "'$(rm x)'");
    }
}
