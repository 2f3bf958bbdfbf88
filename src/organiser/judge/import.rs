//! A judge's verdicts that were made elsewhere.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use crate::base::input::{Table, fold};
use crate::organiser::key::{Judge, JudgeAnswer, RunRef};
use crate::organiser::session::Session;
use crate::organiser::stats::{Answer, Vote};
use crate::organiser::study::Arm;

pub struct Imported {
    pub stored: usize,
    /// Rows about runs that are in no pair.
    pub unpaired: usize,
}

/// Stores every row or none. A pair that is given again is replaced.
pub fn import(session: &Session, name: &str, path: &Path) -> Result<Imported> {
    let Session { key, index, .. } = session;
    let is_run_here = |known: &Judge| known.name == name && known.command.is_some();
    ensure!(
        !key.judges()?.iter().any(is_run_here),
        "{name} is a judge that was run here; choose another --name"
    );
    let table = Table::read(path, &["case", "run", "winner"])?;
    let (case, run, winner) =
        (table.require("case")?, table.column("run")?, table.require("winner")?);
    let (finder, arms) = (index.case_finder(), &index.study.arms);
    let by_case = index.pairs().into_group_map_by(|pair| pair.case);
    let (mut answers, mut lines, mut unpaired) = (Vec::new(), HashMap::new(), 0);
    for row in table.rows() {
        let found = finder.find(&row.required(case)?).map_err(|cause| row.error(case, cause))?;
        let said = fold(&row.required(winner)?);
        let arm = Arm::BOTH.into_iter().find(|&arm| fold(&arms[arm]) == said).or(said.parse().ok());
        if arm.is_none() && said != "tie" {
            return Err(row.error(
                winner,
                format_args!("{said:?} is not {}, {} or tie", arms.treatment, arms.baseline),
            ));
        }
        let label =
            row.ordinal(run).map(|label| fold(&label).trim_start_matches("run_").to_owned());
        let has_label =
            |run: RunRef| label.as_ref().is_none_or(|label| fold(&run.facts.label) == *label);
        let pairs = by_case.get(&found.number).into_iter().flatten();
        let pair = match pairs.filter(|pair| has_label(pair.run(Arm::Treatment))).at_most_one() {
            Ok(Some(pair)) => pair,
            Ok(None) if found.runs().any(has_label) => {
                unpaired += 1;
                continue;
            }
            Ok(None) => {
                bail!("{}: this case has no run {}", row.origin(), label.unwrap_or_default())
            }
            Err(_) => bail!("{}: this case has several pairs, so give its run", row.origin()),
        };
        if let Some(first) = lines.insert(&pair.id, row.line()) {
            bail!("{}: this case and run are repeated from line {first}; delete one", row.origin());
        }
        answers.push(JudgeAnswer {
            pair: pair.id.clone(),
            shown_first: None,
            answer: Answer::Vote(Vote::from(arm)),
        });
    }
    ensure!(!answers.is_empty(), "{} has no verdict on any pair of this session", table.name);
    let judge = Judge { name: name.to_owned(), command: None, instructions: None };
    key.atomically(|| answers.iter().try_for_each(|answer| key.save_answer(&judge, answer, "")))?;
    Ok(Imported { stored: answers.len(), unpaired })
}
