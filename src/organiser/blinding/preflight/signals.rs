//! What is amiss in one case, noticed while its transcripts are still at hand.

use memchr::memmem;

use super::Code;
use crate::base::document::Document;
use crate::organiser::blinding::delivery::SortedRun;
use crate::organiser::blinding::outputs::Notes;
use crate::organiser::blinding::pattern::pattern;
use crate::organiser::blinding::skill::Skill;
use crate::organiser::sources::transcript::ToolCall;
use crate::organiser::study::{Arm, BlindCase, BlindRun, ByArm, CutKind, Scrubbed};

/// An output that shares so many words in a row with the skill has copied it.
const LONG_COPY: usize = 25;

#[derive(Debug, Default)]
pub struct Signals {
    /// For each run, its problems and the evidence for each.
    pub(super) runs: Vec<Vec<(Code, String)>>,
    /// For each run, the characters shown.
    pub(super) lengths: Vec<usize>,
    pub(super) task_repeats_skill: bool,
}

impl Signals {
    pub(in crate::organiser::blinding) fn new(
        case: &BlindCase,
        sorted: &[SortedRun],
        notes: &[Notes],
        skill: &Skill,
        arms: &ByArm<String>,
    ) -> Self {
        let problems = itertools::izip!(&case.runs, sorted, notes).map(|(run, sorted, notes)| {
            let evidence = Evidence::new(case, run, sorted, notes);
            let skill_use = match run.facts.arm {
                Arm::Treatment => (Code::TreatmentMissedSkill, evidence.missed_skill()),
                Arm::Baseline => (Code::BaselineReadSkill, evidence.read_skill(&arms.baseline)),
            };
            let account = sorted.shows_account.then(|| "a side file is shown".to_owned());
            let found = [
                skill_use,
                (Code::FailedRuns, sorted.error.as_deref().map(excerpt)),
                (Code::SawAssertions, evidence.saw_assertions()),
                (Code::CutOff, evidence.cut_off()),
                (Code::CopiesSkill, evidence.copies(skill)),
                (Code::HeavilyScrubbed, evidence.heavily_scrubbed()),
                (Code::SideFileShown, account),
            ];
            let found = found.into_iter();
            found.filter_map(|(code, why)| Some((code, why?))).collect()
        });
        let task = case.task.first().and_then(|task| task.shown.text());
        Self {
            runs: problems.collect(),
            lengths: case.runs.iter().map(BlindRun::characters).collect(),
            task_repeats_skill: skill.has_wording()
                && task.is_some_and(|task| skill.is_repeated_by(task)),
        }
    }
}

struct Evidence<'a> {
    case: &'a BlindCase,
    run: &'a BlindRun,
    sorted: &'a SortedRun,
    notes: &'a Notes,
    /// In lower case, all in which the run speaks of itself: its logs, its
    /// side files, and the outputs that have a cut or a suspect.
    accounts: Vec<String>,
}

impl<'a> Evidence<'a> {
    fn new(
        case: &'a BlindCase,
        run: &'a BlindRun,
        sorted: &'a SortedRun,
        notes: &'a Notes,
    ) -> Self {
        let speaks_of_itself =
            |file: &Scrubbed| !file.cuts.0.is_empty() || !file.suspects.is_empty();
        let mut accounts: Vec<&Document> = sorted.trace.logs.iter().collect();
        accounts.extend(sorted.delivery.withheld.iter().map(|(file, _)| file));
        accounts.retain(|file| !is_graders(file));
        if sorted.shows_account || run.files.iter().any(speaks_of_itself) {
            accounts.extend(&sorted.delivery.shown);
        }
        let accounts = accounts.into_iter().filter_map(Document::text).map(str::to_ascii_lowercase);
        Self { case, run, sorted, notes, accounts: accounts.collect() }
    }

    fn lines_with(&self, word: &'static str) -> impl Iterator<Item = &str> {
        let accounts = self.accounts.iter();
        let accounts = accounts.filter(move |text| text.contains(word));
        accounts.flat_map(move |text| text.lines().filter(move |line| line.contains(word)))
    }

    fn handed(&self, is_it: impl Fn(&str) -> bool) -> Option<String> {
        let mut handed = self.sorted.trace.handed.iter();
        let file = handed.find(|file| is_it(&file.to_ascii_lowercase()))?;
        Some(format!("was handed {file}"))
    }

    /// Whether any call for a skill succeeded, where an agent's record has such calls with their
    /// results. That outranks the words of the record, in which a failed call looks the same.
    fn got_a_skill(&self) -> Option<bool> {
        let is_for_a_skill = |call: &&ToolCall| {
            call.name.to_ascii_lowercase().ends_with("skill")
                || call.input.to_string().contains("SKILL.md")
        };
        let calls = self.sorted.trace.tool_calls.iter().filter(is_for_a_skill);
        let results: Vec<_> = calls.map(|call| call.succeeded).collect::<Option<_>>()?;
        (!results.is_empty()).then(|| results.contains(&true))
    }

    fn read_skill(&self, baseline: &str) -> Option<String> {
        pattern!(
            USE = r#"\b(?:read|reading|opened|loaded|viewed|consulted|followed|cat)\b.{0,200}\bskill\.md
                |\b(?:read|loaded|invoked|consulted|followed|used) the (?:\S+ )?skill(?:[.,:]| (?:to|and|file)\b|\s*$)
                |launching skill|base directory for this skill|\bskill\(["\w]|"name":\s*"skill""#
        );
        // An older skill or another iteration is a baseline that is meant to have one.
        let baseline = baseline.to_ascii_lowercase();
        let is_bare =
            ["without", "no", "baseline", "control"].iter().any(|bare| baseline.contains(bare));
        let task = &self.case.facts.prompt;
        if !is_bare || task.contains("SKILL.md") || self.got_a_skill() == Some(false) {
            return None;
        }
        let line = self.lines_with("skill").find(|line| affirms(&USE, line));
        let handed = || self.handed(|file| file.ends_with("skill.md"));
        // Only a run that has read the skill can say what that holds.
        pattern!(
            QUOTES = r"\bskill(?:['’]s\b| (?:says|states|notes|requires|mandates|specifies|recommends|defines|lists)\b)|\b(?:per|according to|following) the\b.{0,80}\bskill\b"
        );
        let cited = || {
            self.notes
                .citations
                .iter()
                .find(|sentence| affirms(&QUOTES, &sentence.to_ascii_lowercase()))
        };
        line.or_else(|| cited().map(String::as_str)).map(excerpt).or_else(handed)
    }

    fn missed_skill(&self) -> Option<String> {
        pattern!(
            MISS = r"(?:(?:could|can|was|am)\s*(?:not|n?['’]t)(?: able to)?|unable to|failed to|denied (?:permission|access) to)
                (?: \w+)?? (?:read|access|load|find|open|locate|invoke)\b[^.]{0,40}?(?:\S*skill\.md|\bskill\b)
                |\bskill(?:\.md)?\W{0,3}(?: (?:file|tool|directory|folder))?(?: (?:is|was))?
                \s*(?:(?:not|n['’]t) (?:found|available|accessible|readable|installed|loaded)|unavailable|inaccessible|denied|could not be)
                |(?:permission denied|no such file)[^\n]{0,200}skill\.md|skill\.md\W{1,4}(?:permission denied|no such file)
                |unknown skill|\bno skill (?:was |is )?(?:loaded|available|found)"
        );
        match self.got_a_skill() {
            Some(true) => None,
            Some(false) => Some("every call for the skill failed".to_owned()),
            None => self.lines_with("skill").find(|line| MISS.is_match(line)).map(excerpt),
        }
    }

    fn saw_assertions(&self) -> Option<String> {
        const CASE_FILES: [&str; 2] = ["evals.json", "eval_metadata.json"];
        pattern!(
            READ =
                r"\b(?:read|reading|opened|loaded|viewed|cat)\b.{0,200}eval(?:s|_metadata)\.json"
        );
        let handed = self.handed(|file| {
            CASE_FILES.iter().any(|name| file.ends_with(name)) || file.contains("graders/")
        });
        let read = || {
            let mut lines = CASE_FILES.iter().flat_map(|name| self.lines_with(name));
            lines.find(|line| affirms(&READ, line)).map(excerpt)
        };
        let quoted = || {
            let facts = &self.case.facts;
            let quoted = facts.assertions.iter().filter(|assertion| {
                let is_in = |text: &String| text.contains(&assertion.to_ascii_lowercase());
                assertion.len() >= 30
                    && self.accounts.iter().any(is_in)
                    && !facts.prompt.contains(*assertion)
            });
            let quoted = quoted.count();
            (quoted > 1).then(|| format!("quotes {quoted} of its assertions"))
        };
        handed.or_else(read).or_else(quoted)
    }

    fn cut_off(&self) -> Option<String> {
        if self.sorted.trace.cut_off {
            return Some("reached the length limit".to_owned());
        }
        if self.notes.ends_in_reasoning {
            return Some("ends inside its reasoning".to_owned());
        }
        let mut files = self.sorted.delivery.shown.iter();
        let open = files
            .find(|file| file.path.ends_with(".md") && file.text().is_some_and(ends_inside_code))?;
        Some(format!("{} ends inside a code block", open.path))
    }

    fn copies(&self, skill: &Skill) -> Option<String> {
        let longest = self.run.texts().map(|text| skill.longest_copy(text)).max()?;
        (longest >= LONG_COPY).then(|| format!("copies {longest} words in a row"))
    }

    fn heavily_scrubbed(&self) -> Option<String> {
        let cuts = self.run.files.iter().flat_map(|file| &file.cuts.0);
        // Reasoning is often longer than its answer, and was never a part of it.
        let cuts = cuts.filter(|cut| cut.kind != CutKind::Reasoning.to_string());
        let lost: usize = cuts.map(|cut| cut.original.len().saturating_sub(cut.shown.len())).sum();
        let whole = lost + self.run.texts().map(str::len).sum::<usize>();
        (lost * 4 > whole).then(|| format!("lost {}%", lost * 100 / whole))
    }
}

/// What a grader was given or wrote quotes the assertions, and is not the run's own account.
fn is_graders(file: &Document) -> bool {
    let name = file.path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    ["assertion", "criteria", "expectation", "grad", "judge", "rubric", "eval_metadata"]
        .iter()
        .any(|word| name.contains(word))
}

/// Whether a line says that something was done, rather than that it was not or might be.
fn affirms(deed: &regex::Regex, line: &str) -> bool {
    pattern!(DOUBT = r"\b(?:not|never|no|without|unable|cannot|failed|would|if)\b|n['’]t\b");
    deed.find(line).is_some_and(|found| {
        let from = line.floor_char_boundary(found.start().saturating_sub(30));
        let lead = &line[from..found.start()];
        !DOUBT.is_match(lead.rsplit(['.', ',', ':']).next().unwrap_or(lead))
    })
}

/// Whether the last code block was opened with a language and never closed.
fn ends_inside_code(text: &str) -> bool {
    let fences = memmem::find_iter(text.as_bytes(), "\n```");
    let (count, last) = fences.fold((0, 0), |(count, _), at| (count + 1, at));
    let count = count + usize::from(text.starts_with("```"));
    let mut after = text[last..].trim_start().trim_start_matches('`').chars();
    count % 2 == 1
        && after.next().is_some_and(char::is_alphabetic)
        && !text.trim_end().ends_with("```")
}

fn excerpt(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    line[..line.floor_char_boundary(160)].to_owned()
}
