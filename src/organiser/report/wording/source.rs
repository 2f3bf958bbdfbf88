//! What the source itself measured: its grades, its costs and its assertions.

use itertools::Itertools;

use crate::base::words::count;
use crate::organiser::report::Report;
use crate::organiser::report::figures::{MISSING, amount, change, maybe, p_value, percent, points};
use crate::organiser::report::ledgers::Graded;
use crate::organiser::report::page::{Entry, Extent, Row, Section};
use crate::organiser::stats::{Difference, Rate};
use crate::organiser::study::{Arm, ByArm};

impl Report {
    pub(super) fn quality(&self, extent: Extent) -> Section {
        let mut section = extent.section("Quality");
        section.narrow = self.has_costs() || extent == Extent::All;
        let mut rows = Vec::new();
        let win_rate = self.scoreboard.last_blind().preference.win_rate;
        if let Some(wins) = win_rate.filter(|&share| extent.shows(share)) {
            rows.push(Row::new("Win rate", [wins.value, 1.0 - wins.value].map(percent)));
        }
        let faults = Arm::BOTH.map(|arm| &self.faults[arm]);
        for (name, counts) in [
            ("Flaws cited", faults.map(|arm| arm.flaws)),
            ("Serious flaws", faults.map(|arm| arm.serious_flaws)),
            ("Unacceptable outputs", faults.map(|arm| arm.unacceptable)),
        ] {
            if counts != [0, 0] || extent == Extent::All {
                rows.push(Row::new(name, counts));
            }
        }
        let graders = &self.graders;
        if let Some(rates) = graders.pass_rate {
            rows.push(Row::new(
                "Graders' pass rate",
                Arm::BOTH.map(|arm| maybe(rates[arm], percent)),
            ));
        }
        if let Some(scores) = graders.score {
            rows.push(Row::new("Graders' score", Arm::BOTH.map(|arm| maybe(scores[arm], amount))));
        }
        section.table(&["", "Treatment", "Baseline"], rows.len(), rows.into_iter());
        if let Some((lift, p)) = graders.lift.zip(graders.lift_p_value)
            && extent.shows(lift)
        {
            section.say(format_args!(
                "Pass-rate lift: {}, {}, over {} weighed equally.",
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

    fn has_costs(&self) -> bool {
        let means = &self.cost.means;
        [means.tokens, means.seconds, means.usd].iter().any(Option::is_some)
    }

    pub(super) fn costs(&self, extent: Extent) -> Section {
        let mut section = extent.section("Cost of a run");
        section.narrow = true;
        if !self.has_costs() && extent == Extent::All {
            section.say("The source records no tokens, time or dollars.");
        }
        let (means, differences) = (&self.cost.means, &self.cost.differences);
        let measures = [
            ("Tokens", means.tokens, differences.tokens),
            ("Seconds", means.seconds, differences.seconds),
            ("Dollars", means.usd, differences.usd),
        ];
        let costs = measures.into_iter().filter_map(|(name, over_all_runs, difference)| {
            Some(Cost { name, over_all_runs: over_all_runs?, difference })
        });
        let costs = costs.collect_vec();
        let head = ["Mean", "Treatment", "Baseline", "Ratio"];
        section.table(&head, costs.len(), costs.iter().map(Cost::row));
        for cost in &costs {
            cost.explain(&mut section, extent);
        }
        section
    }

    pub(super) fn graded(&self, extent: Extent) -> Section {
        let mut section = extent.section("The source's assertions");
        let (failed, others): (Vec<_>, Vec<_>) =
            self.graders.assertions.iter().partition(|graded| graded.both_fail);
        let is_listed = |graded: &&Graded| extent == Extent::All || !graded.is_always_passed();
        let rows = others.iter().copied().filter(is_listed).map(|graded| {
            let ByArm { treatment, baseline } = graded.score.0;
            Row::new(extent.clip(&graded.text, 160), [treatment, baseline])
        });
        let head = ["Passed by, the widest gap first", "Treatment", "Baseline"];
        section.table(&head, 8, rows.collect_vec().into_iter());
        let idle = others.iter().filter(|graded| graded.is_always_passed()).count();
        if idle > 0 {
            section.say(format_args!(
                "Passed by every run, and so no help in telling the arms apart: {idle} of {}.",
                count(self.graders.assertions.len(), "assertion")
            ));
        }
        if !failed.is_empty() {
            section.say("Both arms always fail these, so they are work to do:");
        }
        section.list(8, failed.iter().map(|graded| Entry::new(extent.clip(&graded.text, 160))));
        section
    }
}

/// One measure of cost, such as tokens.
struct Cost {
    name: &'static str,
    over_all_runs: ByArm<Option<f64>>,
    /// `None` where no case has the measure for both arms.
    difference: Option<Difference>,
}

impl Cost {
    /// Like is set beside like: the means of the cases that the ratio is taken over.
    fn means(&self) -> ByArm<String> {
        match self.difference {
            Some(difference) => difference.arms.map(amount),
            None => self.over_all_runs.map(|mean| maybe(mean, amount)),
        }
    }

    fn row(&self) -> Row {
        let ratio = self.difference.and_then(|difference| difference.ratio);
        let ratio = ratio.map_or(MISSING.to_owned(), |ratio| format!("{ratio:.2}x"));
        let ByArm { treatment, baseline } = self.means();
        Row::new(self.name, [treatment, baseline, ratio])
    }

    fn explain(&self, section: &mut Section, extent: Extent) {
        let Some(difference) = self.difference else {
            return;
        };
        let (name, cases) = (self.name, count(difference.cases, "case"));
        if extent == Extent::All || difference.cases >= Rate::FEWEST_CASES {
            let interval = difference.interval.map(|interval| {
                format!(" (roughly {} to {})", change(interval.low), change(interval.high))
            });
            section.say(format_args!(
                "{name}: {}{}, median {}, over {cases}.",
                change(difference.mean),
                interval.unwrap_or_default(),
                change(difference.median)
            ));
        }
        let overall = self.over_all_runs.map(|mean| maybe(mean, amount));
        if overall != self.means() {
            section.say(format_args!(
                "{name}: the row is over the {cases} with a figure for both arms. Over every run \
                 with a figure, the means are {} and {}.",
                overall.treatment, overall.baseline
            ));
        }
    }
}
