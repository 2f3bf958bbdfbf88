//! skill-creator's and agentskills.io's workspaces: `CASE/ARM/[run-K/]outputs`.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::run::{self, Folder};
use super::{arm, folders, naturally};
use crate::base::input::{Entry, Tree};
use crate::organiser::sources::arms;
use crate::organiser::sources::listing::{CaseKey, Listing, Part, Task};

/// Whether any of the first few folders here is a case.
pub fn looks_like(tree: &Tree, entries: &[Entry]) -> bool {
    folders(entries).take(12).any(|case| {
        let entries = tree.list(&case.path).unwrap_or_default();
        folders(&entries).take(8).any(|entry| is_arm(tree, entry))
    })
}

/// A case is known by its arms, and an arm by the runs in it.
fn is_arm(tree: &Tree, folder: &Entry) -> bool {
    if run::is_part_of_run(&folder.name) {
        return false;
    }
    let entries = tree.list(&folder.path).unwrap_or_default();
    match arms::is_usual(&folder.name) {
        true => run::holds_run(&entries) || !arm::holds_cases(tree, &entries),
        false => {
            run::holds_run(&entries) && !folders(&entries).any(|entry| arms::is_usual(&entry.name))
        }
    }
}

/// With the first case's task, by which to recognise the cases file.
pub fn list(tree: &Arc<Tree>, mut entries: Vec<Entry>) -> Result<Option<(Listing, Task)>> {
    if !looks_like(tree, &entries) {
        return Ok(None);
    }
    entries.sort_by(|one, other| naturally(&one.name, &other.name));
    let cases: Vec<_> = folders(&entries).collect();
    let listed = cases.par_iter().map(|case| tree.list(&case.path));
    let listed = listed.collect::<Result<Vec<_>>>()?;

    let mut known = HashMap::new();
    let (mut listing, mut first_task) = (Listing::default(), None);
    for (case, entries) in cases.into_iter().zip(listed) {
        let key = CaseKey::Id(case.name.clone());
        let parts_before = listing.parts.len();
        for arm in folders(&entries) {
            // A name that is an arm in one case is an arm in all.
            let is_known = known.entry(arm.name.clone()).or_insert(false);
            *is_known = *is_known || is_arm(tree, arm);
            if !*is_known {
                continue;
            }
            let folder = Folder::new(tree, &arm.path, format!("{}/{}", case.name, arm.name));
            let name = arm.name.clone();
            listing.parts.push(Part {
                case: key.clone(),
                arm: Some(name.clone()),
                read: Box::new(move |task| folder.read_runs(&name, task)),
            });
        }
        if listing.parts.len() > parts_before {
            let folder = Folder::new(tree, &case.path, case.name.clone());
            let own: Vec<_> =
                entries.into_iter().filter(|it| run::is_about_case(&it.name)).collect();
            first_task.get_or_insert_with(|| {
                let mut task = Task::default();
                // Whatever is wrong with it is said when the case is read.
                let _ = folder.read_task(&own, &mut task);
                task
            });
            listing.parts.push(Part {
                case: key,
                arm: None,
                read: Box::new(move |task| folder.read_task(&own, task).map(|()| Vec::new())),
            });
        }
    }
    Ok(Some((listing, first_task.unwrap_or_default())))
}
