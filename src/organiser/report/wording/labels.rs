//! The figures for labels that were collected elsewhere.

use itertools::Itertools;

use super::judges::Subject;
use super::reviewers::agreement;
use crate::base::words::{count, list};
use crate::organiser::report::Labels;
use crate::organiser::report::figures::{maybe, percent, rate, rounded};
use crate::organiser::report::page::{Extent, Page, Row};

impl Labels {
    pub fn page(&self) -> Page {
        let extent = Extent::All;
        let mut raters = extent.section("Raters");
        agreement(&mut raters, &self.agreement, "item");
        let kappas = self.agreement.kappa.iter().map(|kappa| {
            let value = maybe(kappa.value, |value| rounded(value, 3));
            Row::new(list(&kappa.raters), [value, kappa.items.to_string()])
        });
        raters.table(&["Couple", "Cohen's kappa", "Items"], 0, kappas);
        let judges =
            self.judges.iter().map(|judge| judge.section(extent, Subject::Items, self.threshold));

        let mut title = format!("{} in {}", count(self.items, "item"), count(self.cases, "case"));
        if !self.has_case_column {
            title += ": each row counts as a case, unless --case groups them";
        }

        let agree = self.agreement.percent.map(|share| {
            if self.agreement.most_raters > 2 {
                format!("Raters agree in {} of couples.", percent(share.value))
            } else {
                format!("Raters agree on {} of items.", rate(share))
            }
        });
        let gates = self.judges.iter().map(|judge| format!("{}: {}.", judge.name, judge.gate));
        let conclusion = agree.into_iter().chain(gates).join(" ");
        Page::new(title + ".", conclusion, [raters].into_iter().chain(judges).collect())
    }
}
