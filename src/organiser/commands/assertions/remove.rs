use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::base::words::list;
use crate::organiser::grading::AssertionId;
use crate::organiser::session::Session;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Their numbers, from `assertions list`
    #[arg(required = true, value_name = "ID")]
    ids: Vec<AssertionId>,
}

pub fn run(args: Args) -> Result<()> {
    let key = Session::open(args.session.find()?)?.key;
    let ids = args.ids.into_iter().unique().collect_vec();
    key.atomically(|| {
        for &id in &ids {
            ensure!(key.remove_assertion(id)?, "there is no assertion {id}, so none was removed");
        }
        Ok(())
    })?;
    console::print(format_args!("Removed {}. Files that were written to are unchanged.", list(ids)))
}
