//! What separates the arms but cannot be cut: a heading, a file name, a language, a length.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::Code;
use crate::base::words::count;
use crate::organiser::blinding::page::Page;
use crate::organiser::blinding::pattern::words;
use crate::organiser::study::{Arm, BlindCase, BlindRun, ByArm, Warning};

/// A tell that is worth a warning shows in a sample of this many cases.
const SAMPLE: usize = 200;
const MOST_HEADINGS: usize = 100;

/// The cases whose ids hash lowest, which are the same in whatever order they come.
#[derive(Debug, Default)]
pub struct Tells(BTreeMap<u64, Traits>);

#[derive(Debug)]
struct Traits {
    case: String,
    headings: ByArm<BTreeSet<String>>,
    file_names: ByArm<BTreeSet<String>>,
    languages: Vec<ByArm<Option<&'static str>>>,
    lengths: Vec<ByArm<usize>>,
}

impl Tells {
    pub fn observe(&mut self, case: &BlindCase, lengths: &[usize]) {
        let mut hasher = DefaultHasher::new();
        case.facts.id.hash(&mut hasher);
        let rank = hasher.finish();
        if self.0.len() == SAMPLE {
            match self.0.last_entry() {
                Some(last) if *last.key() > rank => drop(last.remove()),
                _ => return,
            }
        }
        let pairs = || case.pairs.iter();
        let runs = |arm| pairs().map(move |pair| &case.runs[pair[arm]]);
        let traits = Traits {
            case: case.facts.id.clone(),
            headings: ByArm::from_fn(|arm| runs(arm).flat_map(headings).collect()),
            file_names: ByArm::from_fn(|arm| runs(arm).flat_map(file_names).collect()),
            languages: pairs().map(|pair| pair.map(|run| language(&case.runs[run]))).collect(),
            lengths: pairs().map(|pair| pair.map(|run| lengths[run])).collect(),
        };
        self.0.insert(rank, traits);
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let headings = self.one_sided(Code::TellHeading, "heading", |case| &case.headings);
        let names = self.one_sided(Code::TellFileName, "file name", |case| &case.file_names);
        [headings, names, self.language(), self.length()].into_iter().flatten()
    }

    /// What one arm has in three cases and a quarter of all, and the other hardly ever.
    fn one_sided(
        &self,
        code: Code,
        noun: &str,
        of: impl Fn(&Traits) -> &ByArm<BTreeSet<String>>,
    ) -> Option<Warning> {
        let cases = self.0.len();
        let seen = ByArm::from_fn(|arm| self.0.values().flat_map(|case| &of(case)[arm]).counts());
        let mut details = Vec::new();
        for arm in Arm::BOTH {
            for (feature, &own) in &seen[arm] {
                let other = seen[arm.other()].get(feature).copied().unwrap_or(0);
                if own >= 3 && own * 4 >= cases && other * 10 <= own {
                    details.push(format!(
                        "\"{feature}\": {arm} in {own} of {cases} cases, {} in {other}",
                        arm.other()
                    ));
                }
            }
        }
        details.sort();
        let message =
            format!("Only one arm uses {}, case after case. {ADVICE}", count(details.len(), noun));
        (!details.is_empty()).then(|| Warning::new(code, message).with_details(details))
    }

    fn language(&self) -> Option<Warning> {
        let pairs = self.0.values();
        let pairs = pairs.flat_map(|case| case.languages.iter().map(move |pair| (case, pair)));
        let all = pairs.clone().count();
        let details = pairs.filter_map(|(case, pair)| {
            let (treatment, baseline) = (pair.treatment?, pair.baseline?);
            (treatment != baseline)
                .then(|| format!("{}: treatment in {treatment}, baseline in {baseline}", case.case))
        });
        let details = details.sorted().collect_vec();
        let message = format!(
            "The two sides are in different languages in {} of {} checked. \
             Name the language in the prompts and run them again, or find reviewers who read both.",
            details.len(),
            count(all, "pair")
        );
        let is_tell = !details.is_empty() && details.len() * 10 >= all;
        is_tell.then(|| Warning::new(Code::TellLanguage, message).with_details(details))
    }

    /// One arm is nearly always the longer, and mostly by enough to see.
    fn length(&self) -> Option<Warning> {
        let pairs = self.0.values().flat_map(|case| &case.lengths).collect_vec();
        let longer = |arm: Arm, percent: usize| {
            let is_longer = |pair: &&&ByArm<usize>| pair[arm] * 100 > pair[arm.other()] * percent;
            pairs.iter().filter(is_longer).count()
        };
        let all = pairs.len();
        let arm = Arm::BOTH.into_iter().find(|&arm| {
            all >= 6 && longer(arm, 100) * 10 >= all * 9 && longer(arm, 125) * 2 > all
        })?;
        let message = format!(
            "The same arm is the longer in {} of {all} pairs checked. {ADVICE}",
            longer(arm, 100)
        );
        let details = vec![format!("the {arm} is the longer")];
        Some(Warning::new(Code::TellLength, message).with_details(details))
    }
}

const ADVICE: &str = "Reviewers may learn to tell the arms apart: choose some who do not know \
                      the skill, and read the report's check of the blind.";

/// Without their numbers and marks, so that "## 2. Risks" is "## Risks".
fn headings(run: &BlindRun) -> impl Iterator<Item = String> {
    let prose = run.files.iter().filter(|file| file.shown.path.ends_with(".md"));
    let lines = prose.filter_map(|file| file.shown.text()).flat_map(|text| {
        let outside_code = text.split("```").step_by(2);
        outside_code.flat_map(str::lines)
    });
    let headings = lines.filter(|line| line.starts_with('#') && line.len() < 120);
    let plain = headings.map(|line| {
        let mut words = words(line).filter(|word| !word.starts_with(char::is_numeric));
        words.join(" ").to_lowercase()
    });
    plain.filter(|heading| !heading.is_empty()).take(MOST_HEADINGS)
}

fn file_names(run: &BlindRun) -> impl Iterator<Item = String> {
    let names = run.files.iter().filter_map(|file| file.shown.path.rsplit('/').next());
    names.map(str::to_lowercase)
}

/// By its script or, for the Latin one, its commonest words. Code has none.
fn language(run: &BlindRun) -> Option<&'static str> {
    const COMMON: [(&str, [&str; 6]); 6] = [
        ("English", ["the", "and", "of", "to", "is", "with"]),
        ("Spanish", ["el", "los", "las", "del", "y", "una"]),
        ("French", ["le", "les", "et", "est", "une", "pour"]),
        ("German", ["der", "die", "das", "und", "ist", "nicht"]),
        ("Portuguese", ["não", "uma", "são", "da", "em", "você"]),
        ("Italian", ["il", "di", "che", "è", "della", "sono"]),
    ];
    let prose = run.files.iter().map(|file| Page::of(&file.shown)).filter(Page::is_prose);
    let text = prose.map(|page| page.text).max_by_key(|text| text.len())?;
    let text = &text.split("```").step_by(2).flat_map(str::chars).take(2000).collect::<String>();
    let words = words(text).collect_vec();
    let scripts = words.iter().filter_map(|word| word.chars().rev().find_map(script));
    let scripts = scripts.counts().into_iter();
    if let Some((script, used)) = scripts.max_by_key(|&(script, used)| (used, script))
        && used * 5 >= words.len()
    {
        return Some(script);
    }
    let used = COMMON
        .map(|(name, common)| (words.iter().filter(|word| common.contains(word)).count(), name));
    let (used, name) = used.into_iter().max()?;
    (used >= 3 || name == "English" && used > 0).then_some(name)
}

fn script(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\u{400}'..='\u{52f}' => "Cyrillic",
        '\u{590}'..='\u{5ff}' => "Hebrew",
        '\u{600}'..='\u{6ff}' => "Arabic",
        '\u{900}'..='\u{dff}' => "an Indic script",
        '\u{e00}'..='\u{e7f}' => "Thai",
        '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' => "Chinese or Japanese",
        '\u{ac00}'..='\u{d7af}' => "Korean",
        _ => return None,
    })
}
