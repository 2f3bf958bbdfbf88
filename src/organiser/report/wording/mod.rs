//! The report in words, conclusion first.

mod judges;
mod reviewers;
mod source;

use super::figures::{MISSING, maybe, p_value, percent, rate};

use super::page::{Bar, Entry, Extent, Line, Page, Row, Section};
use super::preference::CaseResult;
use super::{Labels, Report};
use crate::base::words::{clip, count, list};
use crate::organiser::stats::Lean;

impl Report {
    pub fn page(&self, extent: Extent) -> Page {
        let mut sections = vec![
            self.opening(extent),
            self.quality(extent),
            self.costs(extent),
            self.cases(extent),
            self.reviewers(extent),
            self.checks(extent),
        ];
        sections.extend(
            self.judges.iter().map(|judge| judge.section(extent, Some(&self.arms), self.threshold)),
        );
        sections.extend([
            self.checklist(extent),
            self.graded(extent),
            self.findings(extent),
            self.added(extent),
            self.left_out(extent),
        ]);
        sections.retain(|section| !section.blocks.is_empty());
        Page {
            title: Line::new(format_args!(
                "{}: {} (treatment) against {} (baseline), {} in {}",
                self.session,
                self.arms.treatment,
                self.arms.baseline,
                count(self.pairs, "pair"),
                count(self.cases, "case")
            )),
            conclusion: Line::new(self.conclusion()),
            sections,
        }
    }

    pub(super) fn conclusion(&self) -> String {
        let (preference, arms) = (&self.preference, &self.arms);
        let verdicts = preference.verdicts;
        let tally = format!(
            "{} went to {}, {} to {} and {} tied",
            count(verdicts.treatment, "verdict"),
            arms.treatment,
            verdicts.baseline,
            arms.baseline,
            verdicts.tie
        );
        match &preference.winner {
            _ if verdicts.total() == 0 => {
                "There are no verdicts, so nothing can be said about the arms.".to_owned()
            }
            Some(winner) if *winner == arms.treatment => {
                format!(
                    "Reviewers prefer {winner}, by more than chance explains: {tally}. On \
                     quality, keep it."
                )
            }
            Some(winner) => format!(
                "Reviewers prefer the baseline, {winner}, by more than chance explains: {tally}. \
                 Do not adopt {} as it is.",
                arms.treatment
            ),
            None if preference.decided_cases < Lean::FEWEST_CASES => format!(
                "No clear winner: {tally}, but naming one takes at least {} cases that lean one \
                 way, \
                 and this review has {}. Add cases before you decide.",
                Lean::FEWEST_CASES,
                preference.decided_cases
            ),
            None => format!(
                "No clear winner: {tally}, which chance could explain. \
                 That does not show the arms to be equal; more cases would tell."
            ),
        }
    }

    fn opening(&self, extent: Extent) -> Section {
        let mut section = extent.opening();
        if let Some(notice) = &self.notice {
            section.warn(notice);
        }
        let preference = &self.preference;
        if let Some((win_rate, p)) = preference.win_rate.zip(preference.p_value) {
            let pairs = preference.pairs;
            let headline = match win_rate.has_enough_cases() {
                true => format!(
                    "Win rate of {}: {}, {}, over",
                    self.arms.treatment,
                    rate(win_rate),
                    p_value(p)
                ),
                false => "Too few cases for a win rate:".to_owned(),
            };
            section.say(format_args!(
                "{headline} {}. Pairs: {} to the treatment, {} split or tied, {} to the baseline.",
                count(win_rate.cases, "case"),
                pairs.treatment,
                pairs.tie,
                pairs.baseline
            ));
        }
        let worse: Vec<_> =
            self.by_case.iter().filter(|case| case.worse).map(|case| case.case.as_str()).collect();
        if !worse.is_empty() {
            let more = (worse.len() > 5).then_some("more");
            section.say(format_args!(
                "{} got worse: {}.",
                count(worse.len(), "case"),
                list(worse.iter().copied().take(5).chain(more))
            ));
        }
        if self.skips.no_flaws_found > 0 {
            let skips = count(self.skips.no_flaws_found, "review");
            section.say(format_args!(
                "{skips} found no flaws and gave no verdict; those pairs are not a random sample."
            ));
        }
        if self.position.flagged {
            section.warn(
                "Reviewers favoured one side of the screen, so their verdicts say less \
                about the outputs.",
            );
        }
        if self.left_out.reviews_not_made > 0 {
            section.warn(format_args!(
                "Unblinded with {} not made.",
                count(self.left_out.reviews_not_made, "review")
            ));
        }
        section.plot(&["Rate, with its 95% interval", ""], self.intervals());
        section
    }

    fn intervals(&self) -> Vec<Row> {
        let own = [
            (format!("Win rate of {}", self.arms.treatment), self.preference.win_rate, Some(0.5)),
            ("Reviewers agree".to_owned(), self.agreement.percent, None),
            ("Left side wins".to_owned(), self.position.left_rate, Some(0.5)),
        ];
        let judges = self.judges.iter().map(|judge| {
            (
                format!("Judge {} matches reviewers", judge.name),
                judge.matching.rate,
                Some(self.threshold.get()),
            )
        });
        let rows = own.into_iter().chain(judges).filter_map(|(name, figure, mark)| {
            let figure = figure.filter(|figure| figure.has_enough_cases())?;
            Some(Row::new(name, [rate(figure)]).with_bar(Some(Bar::interval(figure, mark))))
        });
        rows.collect()
    }

    fn cases(&self, extent: Extent) -> Section {
        let mut section = extent.section("Cases, the treatment's worst first");
        let row = |case: &CaseResult| {
            let verdicts = case.verdicts;
            let passes =
                [case.pass_rate.treatment, case.pass_rate.baseline].map(|it| maybe(it, percent));
            let figures = [
                format!("{}-{}-{}", verdicts.treatment, verdicts.tie, verdicts.baseline),
                maybe(case.score, percent),
                if passes.iter().all(|it| it == MISSING) {
                    MISSING.to_owned()
                } else {
                    passes.join(" / ")
                },
            ];
            Row::new(&case.case, figures).with_bar(case.score.map(Bar::lean))
        };
        // Skills stand in the order of their worst case.
        let mut groups: Vec<(&Option<String>, Vec<&CaseResult>)> = Vec::new();
        for case in &self.by_case {
            match groups.iter_mut().find(|(skill, _)| **skill == case.skill) {
                Some((_, cases)) => cases.push(case),
                None => groups.push((&case.skill, vec![case])),
            }
        }
        let heading = |skill: &Option<String>| {
            Row::heading(format_args!("Skill: {}", skill.as_deref().unwrap_or("none named")))
        };
        let rows = groups.iter().flat_map(|(skill, cases)| {
            (groups.len() > 1)
                .then(|| heading(skill))
                .into_iter()
                .chain(cases.iter().map(|case| row(case)))
        });
        let head = ["Case", "Won-tied-lost", "Score", "Passes, T / B"];
        section.table(&head, 30, rows.collect::<Vec<_>>().into_iter());
        section
    }

    fn findings(&self, extent: Extent) -> Section {
        let mut section = extent.section("Findings, the most important first");
        let rows = self.findings.iter().map(|finding| {
            let mark = if finding.serious { "Serious: " } else { "" };
            let cut = if finding.touches_cut { " (at a cut)" } else { "" };
            let outcome =
                finding.outcome.map(|outcome| format!(" [{outcome}]")).unwrap_or_default();
            let name = format!("{mark}{}{cut}{outcome}", clip(&finding.note, 160));
            Row::new(name, [finding.runs.treatment, finding.runs.baseline])
        });
        section.table(&["Runs that it was cited against", "Treatment", "Baseline"], 8, rows);
        section
    }

    fn added(&self, extent: Extent) -> Section {
        let mut section = extent.section("New assertions");
        let entries = self.assertions.iter().map(|tested| {
            Entry::new(
                format_args!("{}: {}", tested.saved.id, tested.saved.assertion.wording),
                tested.details(),
            )
        });
        section.list(20, entries);
        if !self.assertions.is_empty() {
            section.say(crate::organiser::grading::FITTED);
        }
        section
    }
}

impl Labels {
    pub fn page(&self) -> Page {
        let extent = Extent::All;
        let mut raters = extent.section("Raters");
        reviewers::agreement(&mut raters, &self.agreement, "item");
        let kappas = self.agreement.kappa.iter().map(|kappa| {
            Row::new(
                list(&kappa.raters),
                [maybe(kappa.value, |it| format!("{it:.3}")), kappa.items.to_string()],
            )
        });
        raters.table(&["Couple", "Cohen's kappa", "Items"], 0, kappas);
        let judges = self.judges.iter().map(|judge| judge.section(extent, None, self.threshold));
        let gates = self.judges.iter().map(|judge| format!("{}: {}.", judge.name, judge.gate));
        let agree =
            self.agreement.percent.map(|it| format!("Raters agree on {} of items.", rate(it)));
        let alone = if self.items == self.cases {
            ": each row counts as a case, unless --case groups them"
        } else {
            ""
        };
        Page {
            title: Line::new(format_args!(
                "{} in {}{alone}.",
                count(self.items, "item"),
                count(self.cases, "case")
            )),
            conclusion: Line::new(agree.into_iter().chain(gates).collect::<Vec<_>>().join(" ")),
            sections: std::iter::once(raters).chain(judges).collect(),
        }
    }
}
