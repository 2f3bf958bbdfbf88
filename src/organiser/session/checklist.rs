//! The second blind pass, in which reviewers mark assertions.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{Session, Unfinished};
use crate::organiser::blinding::{Blinder, Options};
use crate::organiser::key::{CaseRef, Checklist};
use crate::organiser::sources::About;
use crate::organiser::study::{Arm, ByArm, CaseNumber};
use crate::reviewer::Phase;

impl Session {
    /// Freezes the verdicts. `planted` is the organiser's own list, by case number.
    pub fn open_checklist(
        &self,
        planted: Option<BTreeMap<CaseNumber, Vec<String>>>,
        unfinished: Unfinished,
    ) -> Result<Checklist> {
        self.store.atomically(|| {
            match self.store.phase()? {
                Phase::Discussion if self.store.has_checklist()? => {
                    bail!("the checklist pass has been held, and the discussion froze it")
                }
                Phase::Verdicts | Phase::Discussion => self.check_finished(unfinished)?,
                Phase::Checklist => bail!("the checklist pass is open already"),
                Phase::Unblinded => bail!("the session is unblinded, so no pass can be blind now"),
            };
            let blinder = self.blinder()?;
            let list = self.blind_list(&blinder, planted);
            ensure!(
                !list.items.is_empty(),
                "no pair has an assertion that reviewers may see ({} left out); \
                 give a list of your own with --from",
                list.left_out
            );
            // The key comes first: without the phase, a list in it is only overwritten.
            self.key.save_checklist(&list)?;
            let tasks = list.items.iter().filter_map(|(&case, items)| {
                let items = items.iter().map(|text| blinder.check(text.clone()));
                Some((self.index.case(case).task?, items.collect_vec()))
            });
            let tasks = tasks.collect_vec();
            self.store.open_checklist(tasks.iter().map(|(task, items)| (*task, &items[..])))?;
            Ok(list)
        })
    }

    /// Knows the names that the key has kept.
    pub fn blinder(&self) -> Result<Blinder> {
        let study = &self.index.study;
        let about = About {
            arms: study.arms.clone(),
            skills: study.skills.clone(),
            aliases: study.aliases.clone(),
            ..About::default()
        };
        let options = Options { hide: study.hidden.clone(), ..Options::default() };
        Blinder::new(&about, &options)
    }

    fn blind_list(
        &self,
        blinder: &Blinder,
        planted: Option<BTreeMap<CaseNumber, Vec<String>>>,
    ) -> Checklist {
        let mut list = Checklist { planted: planted.is_some(), ..Checklist::default() };
        for case in self.index.reviewed_cases() {
            let (mut items, one_sided) = match &planted {
                Some(planted) => (planted.get(&case.number).cloned().unwrap_or_default(), 0),
                None => self.shared_assertions(case),
            };
            let telling = items.extract_if(.., |text| blinder.tells(&case.facts, text));
            list.left_out += one_sided + telling.count();
            if !items.is_empty() {
                list.items.insert(case.number, items);
            }
        }
        list
    }

    /// The assertions that both arms have, and the number that only one has.
    fn shared_assertions(&self, case: CaseRef) -> (Vec<String>, usize) {
        let graded = ByArm::from_fn(|arm| {
            let runs = case.runs().map(|run| &run.record().facts);
            let grades = runs.filter(|run| run.arm == arm).flat_map(|run| &run.grades);
            grades.map(|grade| &grade.text).collect_vec()
        });
        let all = Arm::BOTH.iter().flat_map(|&arm| &graded[arm]).copied().unique().collect_vec();
        if all.is_empty() {
            return (case.facts.assertions.clone(), 0);
        }
        // An arm that was never graded is no sign that the assertion is not its own.
        let is_in = |arm: Arm, text| graded[arm].is_empty() || graded[arm].contains(text);
        let shared = all.iter().filter(|text| Arm::BOTH.iter().all(|&arm| is_in(arm, *text)));
        let shared = shared.map(|&text| text.clone()).collect_vec();
        let one_sided = all.len() - shared.len();
        (shared, one_sided)
    }
}
