//! What the arms are called, and which of them is the baseline.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::listing::{Listing, Part, PartContent, UNNAMED};
use super::request::Request;
use super::task::Task;
use super::warning::Code;
use crate::base::input::fold;
use crate::base::words::{count, list};
use crate::organiser::study::{ByArm, Warning};

const MOST_NAMED: usize = 20;
const MOST_SUGGESTED: usize = 6;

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
    // Otherwise the paths are parts of one study, each with cases or arms of its own.
    let are_rivals = listings.len() > 1
        && (names.iter().all(|name| iteration_number(name).is_some())
            || !listings.iter().flat_map(runs).all_unique());
    let names_inner_arm =
        request.named_arms().any(|name| name.contains('/') && !Path::new(name).exists());
    let mut all = Listing::default();
    for ((path, listing), name) in listings.iter_mut().zip(names) {
        let mut arms = listing.arms();
        // Two iterations compare what was under test in each.
        if are_rivals
            && !names_inner_arm
            && let Some(tested) = only(&arms, |arm| !is_baseline(arm))
        {
            listing.parts.retain(|part| part.arm.as_ref().is_none_or(|arm| *arm == tested));
            arms = vec![tested];
        }
        for arm in arms.iter().filter(|arm| are_rivals || *arm == UNNAMED) {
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
        if let [only] = &listing.arms()[..] {
            listing.file_names.insert(only.clone(), name);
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
    let named =
        |flag: &Option<String>| flag.as_deref().map(|name| find(name, &arms, listing)).transpose();
    let (treatment, baseline) = (named(&request.treatment)?, named(&request.baseline)?);
    if let Some(known) = &request.known_arms
        && baseline.is_none()
        && let Some(chosen) = as_before(known, &arms, treatment.as_ref())
    {
        return Ok(chosen);
    }
    let other_than = |arm: &String| only(&arms, |other| other != arm);
    let usual_baseline = || {
        only(&arms, |arm| is_baseline(arm) && Some(arm) != treatment.as_ref())
            .or_else(|| {
                only(&arms, |arm| listing.file_names.get(arm).is_some_and(|it| is_baseline(it)))
            })
            .or_else(|| earlier_iteration(&arms))
            .or_else(|| only(&arms, |arm| !listing.arms_with_skill.contains(arm)))
    };
    let baseline = baseline.or_else(|| other_than(treatment.as_ref()?)).or_else(usual_baseline);
    let treatment = treatment.or_else(|| other_than(baseline.as_ref()?));
    match (treatment, baseline, &arms[..]) {
        (Some(treatment), Some(baseline), _) if treatment != baseline => {
            Ok(ByArm { treatment, baseline })
        }
        (.., [only]) => bail!(
            "found only one arm, {only}, and a review needs two. Add the other arm's results:\n  \
             {} OTHER",
            request.with_flags(&[])
        ),
        (treatment, baseline, _) => {
            let baseline = baseline.filter(|baseline| Some(baseline) != treatment.as_ref());
            let couples = likely_couples(&arms, treatment.as_ref(), baseline.as_ref());
            let commands = couples.iter().map(|[treatment, baseline]| {
                request.with_flags(&[("--treatment", treatment), ("--baseline", baseline)])
            });
            bail!(
                "found {}: {}. Say which is under test and which to compare it with:\n  {}",
                count(arms.len(), "arm"),
                list(arms.iter().take(MOST_NAMED)),
                commands.format("\n  ")
            )
        }
    }
}

/// The one arm that passes a test, if there is just one.
fn only(arms: &[String], test: impl Fn(&String) -> bool) -> Option<String> {
    arms.iter().filter(|arm| test(arm)).exactly_one().ok().cloned()
}

/// For a later run of a study, in which the baseline may be missing.
fn as_before(
    known: &ByArm<String>,
    arms: &[String],
    named: Option<&String>,
) -> Option<ByArm<String>> {
    let treatment = match (named, arms) {
        (Some(named), _) => named,
        (None, _) if arms.contains(&known.treatment) => &known.treatment,
        (None, [only]) if *only != known.baseline => only,
        (None, _) => return None,
    };
    let baseline = if *treatment == known.baseline { UNNAMED } else { &known.baseline };
    Some(ByArm { treatment: treatment.clone(), baseline: baseline.to_owned() })
}

/// Treatments, each with a baseline. Where some arms are named as baselines, only those are one.
pub fn likely_couples(
    arms: &[String],
    treatment: Option<&String>,
    baseline: Option<&String>,
) -> Vec<[String; 2]> {
    let (mut baselines, mut treatments): (Vec<_>, Vec<_>) =
        arms.iter().partition(|arm| is_baseline(arm));
    if baselines.is_empty() || treatments.is_empty() {
        (baselines, treatments) = (arms.iter().collect(), arms.iter().collect());
    }
    let treatments = treatment.map_or(treatments, |named| vec![named]);
    let baselines = baseline.map_or(baselines, |named| vec![named]);
    let couples = treatments.into_iter().cartesian_product(baselines).filter(|(a, b)| a != b);
    couples.take(MOST_SUGGESTED).map(|(a, b)| [a.clone(), b.clone()]).collect()
}

/// Takes the runs of any other arm out of the listing, and counts them.
pub fn leave_out_others(listing: &mut Listing, arms: &ByArm<String>) -> Option<Warning> {
    let is_other = |part: &mut Part| {
        part.arm.as_ref().is_some_and(|arm| *arm != arms.treatment && *arm != arms.baseline)
    };
    let others = listing.parts.extract_if(.., is_other).collect_vec();
    let runs = others.par_iter().map(|part| match &part.content {
        PartContent::Run(_) => 1,
        PartContent::Unread(read) => read(&mut Task::default()).map_or(1, |runs| runs.len()),
    });
    let runs = count(runs.sum(), "run");
    let names = list(others.iter().filter_map(|part| part.arm.as_ref()).unique().take(MOST_NAMED));
    let detail = format!("{runs} of {names}, since a review compares two arms");
    (!others.is_empty()).then(|| Code::IgnoredArm.warn(detail))
}

fn find(name: &str, arms: &[String], listing: &Listing) -> Result<String> {
    let wanted = fold(name.trim_end_matches('/'));
    let aliases = |arm: &&String| {
        listing.aliases.get(*arm).into_iter().flatten().chain(listing.file_names.get(*arm))
    };
    let by_alias =
        arms.iter().filter(|arm| aliases(arm).any(|it| fold(it.trim_end_matches('/')) == wanted));
    match arms.iter().find(|arm| fold(arm) == wanted).or(by_alias.exactly_one().ok()) {
        Some(arm) => Ok(arm.clone()),
        None => {
            bail!("there is no arm {name}; the results have {}", list(arms.iter().take(MOST_NAMED)))
        }
    }
}

fn iteration_number(name: &str) -> Option<u32> {
    fold(name).strip_prefix("iteration_")?.parse().ok()
}

fn earlier_iteration(arms: &[String]) -> Option<String> {
    let [one, other] = arms else { return None };
    Some(if iteration_number(one)? < iteration_number(other)? { one } else { other }.clone())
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
