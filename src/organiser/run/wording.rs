//! Small pieces of what `run` says.

use std::path::Path;

use itertools::Itertools;

use super::record::Spent;
use crate::base::words::{list, shell_word};
use crate::organiser::report::figures::amount;

const MOST_NAMED: usize = 8;

/// "51,200 tokens and $1.20".
pub fn spending(spent: Spent) -> Option<String> {
    let tokens = spent.tokens.map(|tokens| format!("{} tokens", amount(tokens as f64)));
    let usd = spent.usd.map(|usd| format!("${}", amount(usd)));
    tokens.into_iter().chain(usd).reduce(|tokens, usd| format!("{tokens} and {usd}"))
}

/// "a, b and c", or the first few and how many more.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().map(str::to_owned).collect_vec();
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    list(names)
}

/// A path to type from here: relative if it is below this folder or beside it.
pub fn path_to_type(path: &Path) -> String {
    let here = dunce::canonicalize(".").unwrap_or_default();
    let path = dunce::simplified(path);
    let beside = || Some(Path::new("..").join(path.strip_prefix(here.parent()?).ok()?));
    match path.strip_prefix(&here) {
        Ok(below) if below.as_os_str().is_empty() => ".".to_owned(),
        Ok(below) => shell_word(below.display()),
        Err(_) => shell_word(beside().as_deref().unwrap_or(path).display()),
    }
}
