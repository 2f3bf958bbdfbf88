//! Eval results, in whatever form the harness left them, as cases and runs.

mod model;

pub use model::*;

/// Works out what the paths hold and finds the two arms and the cases.
pub fn read(_request: &Request) -> anyhow::Result<Source> {
    anyhow::bail!("no format is readable yet")
}
