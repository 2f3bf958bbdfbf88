//! What to read and how, and the commands that errors suggest.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::base::words::shell_word;
use crate::organiser::study::ByArm;

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// A results folder or file, or one for each arm.
    pub paths: Vec<PathBuf>,
    pub treatment: Option<String>,
    pub baseline: Option<String>,
    /// Cases files, or folders that hold some. With none, they are looked for.
    pub cases: Vec<PathBuf>,
    pub columns: Vec<Renaming>,
    /// Fields of a case to show beside those that always are.
    pub context: Vec<String>,
    /// The paths of the files that reviewers get with every task.
    pub attached: Vec<String>,
    pub lower_is_better: Vec<String>,
    pub higher_is_better: Vec<String>,
    /// The arms of an earlier study. With these, results of the treatment alone will do.
    pub known_arms: Option<ByArm<String>>,
    /// The command line as it was typed, for suggesting a better one.
    pub typed: Vec<String>,
}

impl Request {
    /// What `--treatment` and `--baseline` name.
    pub(super) fn named_arms(&self) -> impl Iterator<Item = &str> {
        [&self.treatment, &self.baseline].into_iter().flatten().map(String::as_str)
    }

    /// The command as typed, with these flags in place of any of the same name.
    pub(super) fn with_flags(&self, flags: &[(&str, &str)]) -> String {
        let is_replaced =
            |word: &str| word != "--column" && flags.iter().any(|(flag, _)| *flag == word);
        let mut words = self.typed.iter().map(String::as_str);
        let mut kept = vec!["blindpair"];
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((flag, _)) if is_replaced(flag) => {}
                None if is_replaced(word) => {
                    // The flag's value goes with it.
                    words.next();
                }
                _ => kept.push(word),
            }
        }
        kept.extend(flags.iter().flat_map(|&(flag, value)| [flag, value]));
        kept.into_iter().map(shell_word).join(" ")
    }

    /// The command as typed, with another path in place of one.
    pub(super) fn with_path(&self, old: &Path, new: &Path) -> String {
        let word = |word: &String| {
            if Path::new(word) == old { shell_word(new.display()) } else { shell_word(word) }
        };
        format!("blindpair {}", self.typed.iter().map(word).join(" "))
    }
}

/// A field of our own table form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Field {
    Case,
    Run,
    Arm,
    Prompt,
    Output,
    Grades,
    Score,
    Tokens,
    Seconds,
    Usd,
    Error,
    Expected,
    Skill,
}

#[derive(Debug, Clone)]
pub struct Renaming {
    pub field: Field,
    /// A column's name, or a dotted path into one.
    pub column: String,
}

impl FromStr for Renaming {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let renaming = text.split_once('=').and_then(|(field, column)| {
            let (field, column) = (field.trim().parse().ok()?, column.trim().to_owned());
            Some(Self { field, column })
        });
        renaming.ok_or_else(|| {
            format!("give FIELD=NAME, where FIELD is one of {}", Field::VARIANTS.join(", "))
        })
    }
}
