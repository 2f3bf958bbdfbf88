//! Adding an assertion without the findings screen.

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::backtest::{BackTest, Rulings, Tested};
use super::board::Board;
use super::draft::draft;
use super::graders::Graders;
use crate::organiser::grading::{Assertion, Cases, Rule, Saved};
use crate::organiser::results::Results;

/// How many present assertions an error lists.
const MOST_LISTED: usize = 20;

/// An assertion as the user gives it. What is left out comes from the finding's draft.
pub struct NewAssertion {
    /// The finding that ends as this assertion, counting from 1.
    pub finding: Option<usize>,
    pub wording: Option<String>,
    pub rule: Option<Rule>,
    /// The cases by any name that tells them.
    pub cases: Vec<String>,
    /// Enough of a present assertion's wording to tell which.
    pub replaces: Option<String>,
}

/// The back-test comes first, so that an assertion which has to be stopped is never saved.
pub fn add(results: &Results, new: NewAssertion, graders: &Graders) -> Result<Tested> {
    let mut finding = new.finding.map(|number| open_finding(results, number)).transpose()?;
    let drafted = match &finding {
        Some((board, index)) => draft(results, &board.findings()[*index])?,
        None => Assertion::default(),
    };
    let assertion = new.complete(results, drafted)?;
    let mut save = |assertion: Assertion| {
        let id = match &mut finding {
            Some((board, index)) => board.assert(results, *index, assertion.clone())?,
            None => {
                let same =
                    results.key.assertions()?.into_iter().find(|it| it.assertion == assertion);
                results.key.save_assertion(same.map(|saved| saved.id), &assertion)?
            }
        };
        anyhow::Ok(Saved { id, assertion })
    };
    if let Rule::Script(_) = assertion.rule {
        let rulings = Rulings::of(results, &assertion, graders)?;
        return rulings.save(results, save(assertion)?);
    }
    let test = BackTest::of_patterns(results, assertion.rule.pattern().as_slice())?.pop();
    Ok(Tested::new(results, save(assertion)?, &test.unwrap_or_default()))
}

fn open_finding(results: &Results, number: usize) -> Result<(Board, usize)> {
    let board = Board::load(results)?;
    if !(1..=board.findings().len()).contains(&number) {
        let session = results.location.argument();
        bail!("there is no finding {number}; `blindpair findings {session} --json` lists them");
    }
    Ok((board, number - 1))
}

impl NewAssertion {
    fn complete(self, results: &Results, draft: Assertion) -> Result<Assertion> {
        let finder = results.index.case_finder();
        let id_of = |name: &String| finder.find(name).map(|case| case.id().to_owned());
        let cases = if self.cases.is_empty() {
            draft.cases
        } else {
            self.cases.iter().map(id_of).try_collect()?
        };
        let replaces = self.replaces.map(|text| present_assertion(results, &cases, text.trim()));
        Ok(Assertion {
            wording: self.wording.unwrap_or(draft.wording).trim().to_owned(),
            rule: self.rule.unwrap_or(draft.rule),
            replaces: replaces.transpose()?,
            origin: draft.origin,
            cases,
        })
    }
}

/// The assertion of these cases that is `text`, or else the only one that holds it.
fn present_assertion(results: &Results, cases: &Cases, text: &str) -> Result<String> {
    let own_cases = results.index.cases().filter(|case| cases.include(case.id()));
    let present = own_cases.flat_map(|case| &case.record().facts.assertions).unique().collect_vec();
    if present.iter().any(|wording| *wording == text) {
        return Ok(text.to_owned());
    }
    let listed = |wordings: &[&String]| wordings.iter().take(MOST_LISTED).join("\n  ");
    let holds_text = |wording: &&String| wording.to_lowercase().contains(&text.to_lowercase());
    let alike = present.iter().copied().filter(holds_text).collect_vec();
    if alike.len() > 1 {
        bail!("--replaces could mean any of these:\n  {}", listed(&alike));
    }
    alike.first().copied().cloned().with_context(|| {
        format!("no assertion of these cases says {text:?}; they have:\n  {}", listed(&present))
    })
}
