//! The two ledgers, the source's assertions, and what was left out.

use crate::base::words::{clip, count, list};
use crate::organiser::report::Report;
use crate::organiser::report::figures::{MISSING, amount, change, maybe, p_value, percent, points};
use crate::organiser::report::page::{Entry, Extent, Row, Section};
use crate::organiser::study::{Arm, ByArm};

impl Report {
    pub(super) fn quality(&self, extent: Extent) -> Section {
        let mut section = extent.section("Quality");
        section.narrow = true;
        let row = |name, cell: &dyn Fn(Arm) -> String| Row::new(name, Arm::BOTH.map(cell));
        let wins = self
            .preference
            .win_rate
            .filter(|rate| rate.has_enough_cases())
            .map(|rate| ByArm { treatment: rate.value, baseline: 1.0 - rate.value });
        let mut rows = Vec::from_iter(wins.map(|wins| row("Win rate", &|arm| percent(wins[arm]))));
        rows.extend([
            row("Flaws cited", &|arm| self.faults[arm].flaws.to_string()),
            row("Serious flaws", &|arm| self.faults[arm].serious_flaws.to_string()),
            row("Unacceptable outputs", &|arm| self.faults[arm].unacceptable.to_string()),
        ]);
        let graders = &self.graders;
        rows.extend(
            graders
                .pass_rate
                .map(|rates| row("Graders' pass rate", &|arm| maybe(rates[arm], percent))),
        );
        rows.extend(
            graders.score.map(|scores| row("Graders' score", &|arm| maybe(scores[arm], amount))),
        );
        section.table(&["", "Treatment", "Baseline"], rows.len(), rows.into_iter());
        if let Some((lift, p)) = graders.lift.zip(graders.lift_p_value) {
            section.say(format_args!(
                "Pass-rate lift: {}, {}, over {}.",
                points(lift),
                p_value(p),
                count(lift.cases, "case")
            ));
        }
        if graders.pass_rate.is_some() && graders.ungraded_runs + graders.ungraded_assertions > 0 {
            section.say(format_args!(
                "Ungraded, and in no rate: {} and {}.",
                count(graders.ungraded_runs, "run"),
                count(graders.ungraded_assertions, "assertion")
            ));
        }
        section
    }

    pub(super) fn costs(&self, extent: Extent) -> Section {
        let mut section = extent.section("Cost of a run");
        section.narrow = true;
        let (means, gaps) = (&self.cost.means, &self.cost.differences);
        let measures = [
            ("Tokens", means.tokens, gaps.tokens),
            ("Seconds", means.seconds, gaps.seconds),
            ("Dollars", means.usd, gaps.usd),
        ];
        let rows = measures.iter().filter_map(|&(name, means, gap)| {
            let ratio = gap
                .and_then(|gap| gap.ratio)
                .map_or(MISSING.to_owned(), |ratio| format!("{ratio:.2}x"));
            Some(Row::new(
                name,
                [maybe(means?.treatment, amount), maybe(means?.baseline, amount), ratio],
            ))
        });
        let rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            section.say("The source records no tokens, time or dollars.");
        }
        section.table(&["Mean", "Treatment", "Baseline", "Ratio"], rows.len(), rows.into_iter());
        for (name, gap) in measures.iter().filter_map(|&(name, _, gap)| Some((name, gap?))) {
            let interval = gap
                .interval
                .map(|it| format!(" (roughly {} to {})", change(it.low), change(it.high)));
            section.say(format_args!(
                "{name}: {}{}, median {}, over {}.",
                change(gap.mean),
                interval.unwrap_or_default(),
                change(gap.median),
                count(gap.cases, "case")
            ));
        }
        section
    }

    pub(super) fn graded(&self, extent: Extent) -> Section {
        let mut section = extent.section("The source's assertions, the widest gap first");
        let all = &self.graders.assertions;
        let idle = all.iter().filter(|graded| graded.tells_nothing).count();
        if !all.is_empty() {
            section.say(format_args!(
                "{idle} of {} tell the arms nothing: both pass them equally often (=).",
                all.len()
            ));
        }
        let rows = all.iter().map(|graded| {
            let mark = if graded.tells_nothing { "=" } else { "" };
            let ByArm { treatment, baseline } = graded.score.0;
            Row::new(
                clip(&graded.text, 160),
                [treatment.to_string(), baseline.to_string(), mark.to_owned()],
            )
        });
        section.table(&["Passed by", "Treatment", "Baseline", ""], 8, rows);
        section
    }

    pub(super) fn left_out(&self, extent: Extent) -> Section {
        let mut section = extent.section("Left out, and warnings");
        let left_out = &self.left_out;
        let runs = left_out
            .runs
            .iter()
            .map(|(reason, runs)| Row::new(reason, [runs.treatment, runs.baseline]));
        section.table(&["Runs in no pair", "Treatment", "Baseline"], 10, runs);
        if !left_out.withheld_files.is_empty() {
            let files = left_out.withheld_files.iter().take(extent.rows(8));
            section.say(format_args!(
                "Withheld: {}.",
                list(files.map(|(name, times)| format!("{name} ({times})")))
            ));
        }
        if left_out.cuts > 0 {
            section.say(format_args!(
                "Scrubbing made {}. Flaws that touch one, and so may be its doing: {}.",
                count(left_out.cuts, "cut"),
                left_out.flaws_at_cuts
            ));
        }
        let aside = left_out.set_aside.iter().map(|it| {
            Entry::new(
                format_args!(
                    "Kept, but in no figure ({}): {}'s work on {}, pair {}",
                    it.standing, it.reviewer, it.case, it.pair
                ),
                [""; 0],
            )
        });
        section.list(10, aside);
        let warnings = self
            .warnings
            .iter()
            .map(|it| Entry::new(&it.message, it.details.iter().take(extent.rows(3))));
        section.list(20, warnings);
        section
    }
}
