//! Patterns for text in ASCII lower case, which has the same offsets as the original.

use regex::Regex;

#[rustfmt::skip]
pub const QUOTES: [(char, char); 8] =
    [('"', '"'), ('“', '”'), ('„', '“'), ('‘', '’'), ('«', '»'), ('「', '」'), ('『', '』'), ('《', '》')];

/// Declares a pattern that is compiled when it is first needed.
///
/// A space stands for any run of white space, so that a phrase is found across a
/// wrapped line. A line break and its indent are ignored. Classes and `\b` are ASCII:
/// they compile and run far faster, and "skill" is a word in "skill을" too.
macro_rules! pattern {
    ($name:ident = $($part:expr),+ $(,)?) => {
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            $crate::organiser::blinding::pattern::compile(&[$($part),+].concat())
        });
    };
}
pub(super) use pattern;

#[expect(clippy::expect_used, reason = "the patterns are constants, and tested")]
pub fn compile(source: &str) -> Regex {
    let source: String = source.lines().map(str::trim_start).collect();
    let source = source
        .replace(' ', r"(?:\s+)")
        .replace(r"\s", r"[ \t\r\n]")
        .replace(r"\w", "[0-9a-z_]")
        .replace(r"\d", "[0-9]")
        .replace(r"\b", r"(?-u:\b)");
    Regex::new(&source).expect("a valid pattern")
}

/// The runs of letters and digits in a text.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric());
    pieces.filter(|word| !word.is_empty())
}

/// Whether a character is a letter of a script that has capitals, and so has spaces too.
pub fn has_case(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// The start of a path, as far as the account's name, if it leads through a home folder.
pub fn home_folder(path: &str) -> Option<&str> {
    pattern!(HOME = r"^(?:/mnt/[a-z])?(?:/users/|/home/|[a-z]:[/\\]+users[/\\]+)[^/\\]+");
    HOME.find(&path.to_ascii_lowercase()).map(|home| &path[home.range()])
}

/// A phrase starts a word. One of a few letters must end a word too, or "mir" would be in "mirror".
pub fn has_phrase(sentence: &str, phrase: &str) -> bool {
    const LONGEST_WHOLE: usize = 7;
    if !phrase.contains(has_case) {
        return sentence.contains(phrase);
    }
    let may_go_on = phrase.chars().count() > LONGEST_WHOLE;
    sentence.match_indices(phrase).any(|(start, _)| {
        let goes_on = sentence[start + phrase.len()..].starts_with(has_case);
        !sentence[..start].ends_with(has_case) && (may_go_on || !goes_on)
    })
}
