//! What the arms are called, and which of them is the baseline.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::Request;
use super::listing::Listing;
use crate::base::input::fold;
use crate::base::words::{count, list};
use crate::organiser::study::ByArm;

/// The arm of a log that holds only one and does not name it.
pub const UNNAMED: &str = "";

pub fn is_baseline(name: &str) -> bool {
    let name = fold(name.rsplit('/').next().unwrap_or(name));
    name == "control"
        || ["old_", "control_", "no_skill"].iter().any(|start| name.starts_with(start))
        || name.split(['_', '.']).any(|word| word == "without" || word == "baseline")
}

/// Whether a folder of this name is an arm rather than a case.
pub fn is_usual(name: &str) -> bool {
    let name = fold(name);
    matches!(&*name, "baseline" | "control" | "treatment" | "with" | "without")
        || ["with_skill", "without_skill", "old_skill", "new_skill", "no_skill"]
            .iter()
            .any(|usual| name.contains(usual))
}

/// One listing of several. Arms that are unnamed, or named alike, take their path's name.
pub fn combine(mut listings: Vec<(PathBuf, Listing)>, request: &Request) -> Listing {
    let names = names_of(&listings.iter().map(|(path, _)| path.as_path()).collect_vec());
    let runs = |(_, listing): &(_, Listing)| -> HashSet<_> {
        let parts = listing.parts.iter();
        parts.filter_map(|part| Some((part.case.clone(), part.arm.clone()?))).collect()
    };
    let overlap = listings.len() > 1 && !listings.iter().flat_map(runs).all_unique();
    let is_by_arm = [&request.treatment, &request.baseline].into_iter().flatten();
    let is_by_arm = is_by_arm.clone().any(|flag| flag.contains('/') && !Path::new(flag).exists());
    let mut all = Listing::default();
    for ((path, listing), name) in listings.iter_mut().zip(names) {
        let mut arms = listing.arms();
        // Two iterations compare what was under test in each.
        let tested = arms.iter().filter(|arm| !is_baseline(arm)).exactly_one().ok().cloned();
        if let Some(tested) = tested.filter(|_| overlap && !is_by_arm) {
            listing.parts.retain(|part| part.arm.as_ref().is_none_or(|arm| *arm == tested));
            arms = vec![tested];
        }
        for arm in arms.iter().filter(|arm| overlap || *arm == UNNAMED) {
            if arms.len() > 1 {
                listing.rename(arm, &format!("{name}/{arm}"));
                continue;
            }
            listing.rename(arm, &name);
            let spellings = [path.file_stem(), path.file_name(), Some(path.as_os_str())];
            for spelling in spellings.into_iter().flatten() {
                listing.alias(&name, spelling.to_string_lossy());
            }
        }
        all.absorb(std::mem::take(listing));
    }
    all
}

/// Each path's stem, without an ending that all share, or else the folder that tells it apart.
fn names_of(paths: &[&Path]) -> Vec<String> {
    let parts = |path: &&Path| {
        let whole = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let bare = if whole.is_dir() { whole } else { whole.with_extension("") };
        bare.iter().rev().map(|part| part.to_string_lossy().into_owned()).collect_vec()
    };
    let parts = paths.iter().map(parts).collect_vec();
    let at = |depth: usize| {
        parts.iter().map(move |parts| parts.get(depth).cloned()).collect::<Option<Vec<_>>>()
    };
    let mut levels = (0..).map_while(at);
    let Some(mut names) = levels.find(|names| names.iter().all_unique()) else {
        return paths.iter().map(|path| path.display().to_string()).collect();
    };
    while names.len() > 1
        && let Ok(Some(ending)) = names.iter().map(|name| ending_of(name)).all_equal_value()
    {
        let length = ending.len() + 1;
        names.iter_mut().for_each(|name| name.truncate(name.len() - length));
    }
    names
}

/// What follows the last dot, unless that is part of a version number.
fn ending_of(name: &str) -> Option<&str> {
    let (stem, ending) = name.rsplit_once('.')?;
    (!stem.is_empty() && ending.starts_with(char::is_alphabetic)).then_some(ending)
}

pub fn choose(listing: &mut Listing, request: &Request) -> Result<ByArm<String>> {
    // Labels typed in another case are the same arm.
    for spellings in listing.arms().into_iter().into_group_map_by(|arm| fold(arm)).values() {
        for other in &spellings[1..] {
            listing.rename(other, &spellings[0]);
        }
    }
    let arms = listing.arms();
    ensure!(
        !arms.is_empty(),
        "found no runs in {}",
        list(request.paths.iter().map(|path| path.display()))
    );
    if let (Some(known), None, None) = (&request.known_arms, &request.treatment, &request.baseline)
    {
        match &arms[..] {
            _ if arms.contains(&known.treatment) => return Ok(known.clone()),
            [only] if *only != known.baseline => {
                return Ok(ByArm { treatment: only.clone(), ..known.clone() });
            }
            _ => {}
        }
    }
    let named =
        |flag: &Option<String>| flag.as_deref().map(|name| find(name, &arms, listing)).transpose();
    let other_than =
        |arm: &String| arms.iter().filter(|other| *other != arm).exactly_one().ok().cloned();
    let usual = || arms.iter().filter(|arm| is_baseline(arm)).exactly_one().ok().cloned();
    let (treatment, baseline) = match (named(&request.treatment)?, named(&request.baseline)?) {
        (Some(treatment), None) => (Some(treatment.clone()), other_than(&treatment).or_else(usual)),
        (None, baseline) => {
            let baseline = baseline.or_else(usual).or_else(|| earlier_iteration(&arms));
            (baseline.as_ref().and_then(other_than), baseline)
        }
        both => both,
    };
    match (treatment, baseline, &arms[..]) {
        (Some(treatment), Some(baseline), _) if treatment != baseline => {
            Ok(ByArm { treatment, baseline })
        }
        (.., [only]) => bail!(
            "found only one arm, {only}, and a review needs two. Add the other arm's results:\n  \
             {} OTHER",
            request.with_flags(&[])
        ),
        (_, baseline, _) => {
            let couples = arms.iter().permutations(2);
            let likely =
                couples.filter(|couple| baseline.as_ref().is_none_or(|arm| couple[1] == arm));
            let commands = likely.take(6).map(|couple| {
                request.with_flags(&[("--treatment", couple[0]), ("--baseline", couple[1])])
            });
            bail!(
                "found {}: {}. Say which is under test and which to compare it with:\n  {}",
                count(arms.len(), "arm"),
                list(arms.iter().take(20)),
                commands.format("\n  ")
            )
        }
    }
}

fn find(name: &str, arms: &[String], listing: &Listing) -> Result<String> {
    let wanted = fold(name.trim_end_matches('/'));
    let aliases = |arm: &&String| listing.aliases.get(*arm).into_iter().flatten();
    let by_alias =
        arms.iter().filter(|arm| aliases(arm).any(|it| fold(it.trim_end_matches('/')) == wanted));
    match arms.iter().find(|arm| fold(arm) == wanted).or(by_alias.exactly_one().ok()) {
        Some(arm) => Ok(arm.clone()),
        None => bail!("there is no arm {name}; the results have {}", list(arms.iter().take(20))),
    }
}

fn earlier_iteration(arms: &[String]) -> Option<String> {
    let number = |arm: &String| fold(arm).strip_prefix("iteration_")?.parse::<u32>().ok();
    let [one, other] = arms else { return None };
    Some(if number(one)? < number(other)? { one } else { other }.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_is_known_by_its_name_and_never_by_its_place_in_the_alphabet() {
        for name in
            ["baseline", "Control", "without", "without-guide", "old_skill", "gemini_without_skill"]
        {
            assert!(is_baseline(name), "{name}");
        }
        for name in ["with_skill", "new_skill", "golden", "controller", "a"] {
            assert!(!is_baseline(name), "{name}");
        }
    }

    #[test]
    fn a_log_is_named_by_what_tells_its_path_from_the_others() {
        let names = |paths: [&str; 2]| names_of(&paths.map(Path::new));
        assert_eq!(names(["a/baseline.spans.jsonl", "a/guide.spans.jsonl"]), ["baseline", "guide"]);
        assert_eq!(names(["gpt-3.5.json", "gpt-4.5.json"]), ["gpt-3.5", "gpt-4.5"]);
        assert_eq!(names(["old/log.eval", "new/log.eval"]), ["old", "new"]);
    }
}
