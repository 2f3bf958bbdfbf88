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

/// One argument of a suggested command, quoted so that it can be pasted into a shell.
pub fn shell_word(word: impl Display) -> String {
    let word = word.to_string();
    match shlex::try_quote(&word) {
        Ok(quoted) => quoted.into_owned(),
        Err(_) => format!("{word:?}"),
    }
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
    }

    #[test]
    fn a_suggested_argument_cannot_run_anything() {
        assert_eq!(shell_word("sessions/audit-2"), "sessions/audit-2");
        assert_eq!(shell_word("$(rm x)"), "'$(rm x)'");
    }
}
