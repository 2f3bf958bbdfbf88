use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::force::Force;
use crate::base::input::Table;
use crate::base::words::count;
use crate::organiser::key::Index;
use crate::organiser::session::Session;
use crate::organiser::study::CaseNumber;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// A list of your own, such as planted defects: rows of `case` and `text`
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<()> {
    let session = Session::open(args.session.find()?)?;
    let planted = args.from.map(|path| read_list(&path, &session.index)).transpose()?;
    let list = session.open_checklist(planted, args.force.into())?;
    let items = list.items.values().map(Vec::len).sum();
    let name = session.location.argument();
    console::print(format_args!(
        "The verdicts are frozen. The checklist has {} in {}.\n\
         Left out, because only one arm has them or they mention the skill: {}.\n\
         Next: each reviewer runs `blindpair review {name} --as NAME` again,\n\
         or gets a new packet from `blindpair pack {name}`.",
        count(items, "assertion"),
        count(list.items.len(), "case"),
        list.left_out
    ))
}

fn read_list(path: &Path, index: &Index) -> Result<BTreeMap<CaseNumber, Vec<String>>> {
    let table = Table::read(path, &["case", "text"])?;
    let (case, text) = (table.require("case")?, table.require("text")?);
    let finder = index.case_finder();
    let mut list = BTreeMap::<_, Vec<_>>::new();
    for row in table.rows() {
        let found = finder.find(&row.required(case)?).map_err(|cause| row.error(case, cause))?;
        let (items, text) = (list.entry(found.number).or_default(), row.required(text)?);
        if !items.contains(&text) {
            items.push(text);
        }
    }
    Ok(list)
}
