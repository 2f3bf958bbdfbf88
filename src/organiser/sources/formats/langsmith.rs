//! LangSmith's `to_pandas()`, saved as CSV or JSON Lines. Each file holds one arm.

use anyhow::Result;

use super::{columns_under, object, scores};
use crate::base::input::Table;
use crate::organiser::sources::Output;
use crate::organiser::sources::arms::UNNAMED;
use crate::organiser::sources::fields::{self, entries};
use crate::organiser::sources::listing::{Attempt, Listing, Task};

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    let [plural, singular, outputs, reference, feedback] =
        ["inputs.", "input.", "outputs.", "reference.", "feedback."]
            .map(|prefix| columns_under(table, prefix));
    let inputs = [plural, singular].concat();
    if inputs.is_empty() || outputs.is_empty() {
        return Ok(None);
    }
    let (example, error, time) =
        (table.column("example_id")?, table.column("error")?, table.column("execution_time")?);
    let mut listing = Listing::default();
    for row in table.rows() {
        let output = row
            .text(error)
            .map_or_else(|| fields::returned(&object(row, &outputs)), Output::Failed);
        let mut attempt = Attempt::new(row.origin(), output);
        attempt.scores = scores(entries(&object(row, &feedback)));
        attempt.cost.seconds = row.number(time)?;
        let task = Task {
            source_id: row.text(example),
            expected: fields::prompt(&object(row, &reference)),
            ..Task::of_prompt(fields::prompt(&object(row, &inputs)))
        };
        listing.push(UNNAMED, row.text(example), task, attempt);
    }
    Ok(Some(listing))
}
