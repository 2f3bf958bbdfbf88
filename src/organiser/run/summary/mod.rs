//! What an iteration's runs show: the figures, what may make them mislead, and both in words.

mod figures;
mod text;
mod warnings;

pub use figures::{Runs, Summary};

use super::execute::Executed;

pub fn summarise<'a>(executed: &'a Executed<'a>) -> Summary<'a> {
    let mut summary = Summary::new(executed.plan, &executed.runs, executed.spent);
    summary.warnings = warnings::warnings(&summary);
    if executed.plan.iteration.is_part_of(&executed.lock) {
        summary.warnings.push(warnings::PART_OF_AN_ITERATION.to_owned());
    }
    summary
}
