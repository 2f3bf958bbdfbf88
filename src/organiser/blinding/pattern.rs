//! Patterns for text in ASCII lower case, which has the same offsets as the original.

use regex::Regex;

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
