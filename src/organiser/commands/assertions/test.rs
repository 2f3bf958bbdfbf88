use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::organiser::assertions::{BackTest, StoredRuns, Tested};
use crate::organiser::commands::call_limits::CallLimits;
use crate::organiser::grading::FITTED;
use crate::organiser::judge::{self, ModelCommand, Question};
use crate::organiser::key::Marker;
use crate::organiser::results::Results;
use crate::organiser::study::RunNumber;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// claude:MODEL, llm:MODEL, ollama:MODEL, or a shell command that reads a prompt and prints a reply
    #[arg(long, value_name = "CMD")]
    command: ModelCommand,
    #[command(flatten)]
    limits: CallLimits,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let (key, index) = (&results.key, &results.index);
    let worded = key
        .assertions()?
        .into_iter()
        .filter(|saved| saved.assertion.pattern.is_none())
        .collect_vec();
    ensure!(
        !worded.is_empty(),
        "there is no assertion without a pattern; `assertions list` tests the others"
    );
    let (stored, runner) = (StoredRuns::load(&results)?, args.limits.runner(args.command));
    let case_of = |run| &index.run(run).case().record().facts;
    for saved in worded {
        let runs = stored
            .readable()
            .filter(|&run| saved.assertion.cases.include(&case_of(run).id))
            .collect_vec();
        let question = |&run: &RunNumber| Question {
            assertion: &saved.assertion.wording,
            task: &case_of(run).prompt,
            files: stored.files(run),
        };
        let questions = runs.iter().map(question).collect_vec();
        let grades = judge::grade(key, &runner, &questions, &console::progress("Grading"))?;
        let graded: BTreeMap<_, _> =
            runs.iter().zip(grades).filter_map(|(&run, grade)| Some((run, grade?))).collect();
        key.save_marks(saved.id, Marker::Grader, &graded)?;

        let own = key.marks(saved.id, Marker::User)?;
        let differing =
            own.iter().filter(|(run, mark)| graded.get(run).is_some_and(|grade| grade != *mark));
        let mut remarks = differing
            .map(|(&run, &passed)| {
                let (yours, its) = if passed { ("pass", "fail") } else { ("fail", "pass") };
                let facts = &index.run(run).record().facts;
                let name = format!(
                    "{}, {} run {}",
                    case_of(run).id,
                    results.arms()[facts.arm],
                    facts.label
                );
                format!("\n     differs from your mark on {name}: you said {yours}, it said {its}")
            })
            .join("");
        if graded.len() < runs.len() {
            remarks += &format!(
                "\n     {} of its replies could not be read, and are in no count",
                runs.len() - graded.len()
            );
        }
        let tested = Tested::new(&results, saved, &BackTest(graded));
        console::print(super::list::describe(&tested) + &remarks)?;
    }
    console::print(FITTED)
}
