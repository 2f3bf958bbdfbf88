//! The summary for the terminal: the two ledgers, and what to type next.

use itertools::Itertools;

use super::figures::{Counts, Figure, SectionResult, Summary, TOO_EASY};
use crate::base::words::{count, list};
use crate::organiser::report::figures::{self, amount, change, maybe, percent, signed_points};
use crate::organiser::report::page::{Extent, Line, Page, Row, Section};
use crate::organiser::run::design::{Comparison, Variant, WITH_SKILL};
use crate::organiser::run::wording::{path_to_type, some_of, spending};
use crate::organiser::stats::{Lean, Rate};
use crate::organiser::study::{Arm, ByArm};

/// Baseline pass rates that tell the arms apart best.
const TELLING: std::ops::RangeInclusive<f64> = 0.4..=0.7;

const COSTS: [(&str, Figure); 3] = [
    ("tokens", |_, record| record.spent.tokens.map(|tokens| tokens as f64)),
    ("seconds", |_, record| Some(record.seconds)),
    ("dollars", |_, record| record.spent.usd),
];

impl Summary<'_> {
    pub fn text(&self) -> String {
        let mut page = Page {
            conclusion: Line::new(self.headline()),
            title: Line::default(),
            sections: vec![],
        };
        if self.runs.done == 0 {
            return page.text();
        }
        page.sections.push(self.quality());
        page.sections.extend(self.sections.as_deref().map(|results| self.by_section(results)));
        page.sections.push(self.costs());
        let has_every_arm = self
            .plan
            .design
            .variants()
            .all(|variant| self.all.of(Some(variant)).done().next().is_some());
        if !has_every_arm {
            return page.text();
        }
        format!("{}\n\n{}", page.text(), self.next_step())
    }

    fn headline(&self) -> String {
        let Counts { done, failed, remaining } = self.runs;
        let others = [(failed, "failed"), (remaining, "remaining")];
        let others = others.iter().filter(|(runs, _)| *runs > 0);
        let others = others.map(|(runs, state)| format!(", {runs} {state}")).join("");
        let folder = path_to_type(&self.plan.iteration.folder);
        format!("{} done{others}, in {folder}.", count(done, "run"))
    }

    /// The arms that have a column.
    fn arms(&self) -> Vec<(Arm, &Variant)> {
        let design = &self.plan.design;
        let arms = ByArm { treatment: design.treatment.as_ref(), baseline: design.only_baseline() };
        Arm::BOTH.into_iter().filter_map(|arm| Some((arm, arms[arm]?))).collect()
    }

    fn head<'a>(&'a self, first: &'a str) -> Vec<&'a str> {
        let names = self.arms().into_iter().map(|(_, variant)| variant.name.as_str());
        [first].into_iter().chain(names).collect()
    }

    fn row_of_rates(&self, name: &str, rates: ByArm<Option<f64>>) -> Row {
        Row::new(name, self.arms().into_iter().map(|(arm, _)| maybe(rates[arm], percent)))
    }

    fn quality(&self) -> Section {
        let mut section = Extent::All.section("Quality");
        if self.pass_rate == ByArm::default() {
            section.say("Nothing was graded.");
        } else {
            let cases = self.cases.iter().map(|case| self.row_of_rates(case.case, case.pass_rate));
            let rows = cases.chain([self.row_of_rates("all runs", self.pass_rate)]).collect_vec();
            section.table(&self.head("Assertions passed"), 0, rows.into_iter());
        }
        let ungraded: usize = self.all.0.iter().map(|run| run.grading.count(None)).sum();
        let remarks = [
            self.lift.map(describe_lift),
            (ungraded > 0)
                .then(|| format!("Ungraded, and in no rate: {}.", count(ungraded, "assertion"))),
            self.too_easy(),
            self.calibration(),
            self.loading(),
            self.dossier(),
        ];
        for remark in remarks.into_iter().flatten() {
            section.say(remark);
        }
        section
    }

    /// Against another version of the skill, a high rate says nothing of the case.
    fn too_easy(&self) -> Option<String> {
        let has_skill = self.plan.design.only_baseline()?.skill.is_some();
        let cases = self.cases.iter().filter(|case| case.too_easy).map(|case| case.case);
        let cases = cases.collect_vec();
        (!has_skill && !cases.is_empty()).then(|| {
            format!("Too easy, with a baseline over {}: {}.", percent(TOO_EASY), list(cases))
        })
    }

    fn calibration(&self) -> Option<String> {
        if self.plan.design.comparison != Comparison::BaselineOnly {
            return None;
        }
        let rates = self.cases.iter().filter_map(|case| case.pass_rate.baseline);
        Some(format!(
            "A baseline of {:.0} to {} tells the arms apart best. Cases in that range: {} of {}.",
            TELLING.start() * 100.0,
            percent(*TELLING.end()),
            rates.filter(|rate| TELLING.contains(rate)).count(),
            self.cases.len()
        ))
    }

    fn loading(&self) -> Option<String> {
        self.all.of(self.plan.design.treatment.as_ref()).done().next()?;
        if self.plan.settings.inline {
            return Some("The skill was in the prompt of every run that had it.".to_owned());
        }
        let Some(treatment) = self.skill_loaded.treatment else {
            return Some(
                "Whether the skill loaded is unknown: the agent prints no tool calls.".to_owned(),
            );
        };
        let baseline = self.plan.design.only_baseline().zip(self.skill_loaded.baseline);
        let baseline = baseline.map(|(variant, loads)| {
            format!(", and in {} of {} of {}", loads.loaded, loads.runs, variant.name)
        });
        Some(format!(
            "The skill loaded in {} of {} of {WITH_SKILL}{}.",
            treatment.loaded,
            count(treatment.runs, "run"),
            baseline.unwrap_or_default()
        ))
    }

    fn dossier(&self) -> Option<String> {
        let drawn = self.arms().into_iter().filter_map(|(arm, variant)| {
            Some(format!("{} by {}", percent(self.dossier_drawn[arm]?), variant.name))
        });
        let drawn = drawn.collect_vec();
        (!drawn.is_empty()).then(|| format!("Of the dossier, a run drew out {}.", list(drawn)))
    }

    fn by_section(&self, results: &[SectionResult]) -> Section {
        let mut section = Extent::All.section("Sections");
        section.say(format_args!(
            "From {} on {}. A section's lift is the whole skill's pass rate less that of the \
             skill without it.",
            count(self.runs.done, "run"),
            count(self.cases.len(), "case")
        ));
        let row = |result: &SectionResult| {
            let lift = result.lift.map(|lift| signed_points(lift.value));
            let interval = result
                .lift
                .map(|lift| format!("{} to {}", signed_points(lift.low), signed_points(lift.high)));
            let cells = [Some(result.words.to_string()), lift, interval];
            Row::new(result.heading, cells.map(|cell| cell.unwrap_or(figures::MISSING.to_owned())))
        };
        section.table(
            &["Section", "words", "lift, points", "95% interval"],
            0,
            results.iter().map(row),
        );
        for result in results.iter().filter(|result| !result.worse.is_empty()) {
            let worse = result.worse.iter().zip(&result.tallies).map(|(text, tallies)| {
                format!("{text:?} ({} to {})", tallies.treatment, tallies.baseline)
            });
            section.say(format_args!("Worse without {:?}: {}.", result.heading, list(worse)));
        }
        section.say(claims(results));
        section
    }

    fn costs(&self) -> Section {
        let mut section = Extent::All.section("Cost");
        let arms = self.all.by_arm(self.plan);
        let has_both = self.arms().len() == 2;
        let row = |(name, figure): (&str, Figure)| {
            let means =
                self.arms().into_iter().map(|(arm, _)| arms[arm].mean(figure)).collect_vec();
            let difference = self.difference(figure).map(|difference| difference.mean);
            let cells = means.iter().map(|mean| maybe(*mean, amount));
            let cells = cells.chain(has_both.then(|| maybe(difference, change)));
            means.iter().any(Option::is_some).then(|| Row::new(name, cells))
        };
        let mut head = self.head("Mean of a run");
        head.extend(has_both.then_some("difference"));
        section.table(&head, 0, COSTS.into_iter().filter_map(row).collect_vec().into_iter());
        match spending(self.cost) {
            Some(spent) => {
                section.say(format_args!("The agent has spent {spent} in this iteration."))
            }
            None => section.say("The agent reports no tokens or dollars."),
        }
        section
    }

    fn next_step(&self) -> String {
        let design = &self.plan.design;
        if design.treatment.is_none() {
            return "When the cases are hard enough, run again without --baseline-only.".to_owned();
        }
        let mut new = format!(
            "blindpair new {} --skill {}",
            path_to_type(&self.plan.iteration.folder),
            path_to_type(&design.skill_folder)
        );
        if !self.plan.iteration.finds_cases(design) {
            new += &format!(" --cases {}", path_to_type(&design.cases.file));
        }
        let lift = |result: &&SectionResult| result.lift.map_or(0.0, |lift| lift.value.abs());
        let results = self.sections.iter().flatten();
        match results.rev().max_by(|one, other| lift(one).total_cmp(&lift(other))) {
            Some(result) if design.only_baseline().is_none() => format!(
                "To review the skill with and without {:?}:\n  {new} --treatment {WITH_SKILL} \
                 --baseline {}",
                result.heading, result.arm
            ),
            _ if self.plan.iteration.follows_another() => format!(
                "To review these runs blind (add --since SESSION to carry over an earlier \
                 review):\n  {new}"
            ),
            _ => format!("To review these runs blind:\n  {new}"),
        }
    }
}

fn describe_lift(lift: Rate) -> String {
    if lift.has_enough_cases() {
        return format!("Lift: {}.", figures::points(lift));
    }
    format!(
        "Lift: {}, on {}: too few for an interval.",
        figures::points(lift),
        count(lift.cases, "case")
    )
}

/// What the runs can carry, and no more.
fn claims(results: &[SectionResult]) -> String {
    let cases = results.iter().filter_map(|result| result.lift).map(|lift| lift.cases).max();
    let Some(cases) = cases else { return "With no grades, nothing is known of them.".to_owned() };
    if cases < Lean::FEWEST_CASES {
        return format!(
            "{} cannot show that a section helps, or that it does not: that takes at least {}. \
             Read these lifts as hints, and the intervals as rough.",
            count(cases, "case"),
            Lean::FEWEST_CASES
        );
    }
    let shown = |helps: bool| {
        let decisive = results.iter().filter(|result| {
            result.lean.is_some_and(|lean| lean.is_decisive() && (lean.rate.value > 0.5) == helps)
        });
        let headings = decisive.map(|result| format!("{:?}", result.heading)).collect_vec();
        (!headings.is_empty()).then(|| some_of(headings.iter().map(String::as_str)))
    };
    let helps =
        shown(true).map(|headings| format!("Earning its place on these assertions: {headings}."));
    let harms = shown(false).map(|headings| format!("Doing harm: {headings}."));
    let chance = (results.len() > 1 && (helps.is_some() || harms.is_some())).then(|| {
        "Each section is tested alone, so one in twenty may stand out by chance.".to_owned()
    });
    let caution = "Where an interval holds 0, the runs show neither that the section helps nor \
                   that it can go.";
    [helps, harms, chance, Some(caution.to_owned())].into_iter().flatten().join(" ")
}
