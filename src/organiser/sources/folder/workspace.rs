//! skill-creator's and agentskills.io's workspaces: `CASE/ARM/[run-K/]outputs`.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::arm;
use super::entries::{folders, linked_folders, naturally};
use super::run::{self, Folder};
use crate::base::input::{Entry, Tree};
use crate::organiser::sources::arms;
use crate::organiser::sources::listing::Listing;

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
    if arms::is_usual(&folder.name) {
        run::holds_run(&entries) || !arm::holds_cases(tree, &entries)
    } else {
        run::holds_run(&entries) && !folders(&entries).any(|entry| arms::is_usual(&entry.name))
    }
}

pub fn list(tree: &Arc<Tree>, mut entries: Vec<Entry>) -> Result<Option<Listing>> {
    if !looks_like(tree, &entries) {
        return Ok(None);
    }
    entries.sort_by(|one, other| naturally(&one.name, &other.name));
    let cases: Vec<_> = folders(&entries).collect();
    let listed = cases.par_iter().map(|case| tree.list(&case.path));
    let listed = listed.collect::<Result<Vec<_>>>()?;

    let mut listing = Listing::default();
    listing.warnings.extend(linked_folders(entries.iter().chain(listed.iter().flatten())));
    // A name that is an arm in one case is an arm in all.
    let mut arm_names = HashSet::new();
    for (case, entries) in cases.into_iter().zip(listed) {
        let parts_before = listing.parts.len();
        for arm in folders(&entries) {
            if arm_names.contains(&arm.name) || is_arm(tree, arm) {
                arm_names.insert(arm.name.clone());
                let folder = Folder::new(tree, &arm.path, format!("{}/{}", case.name, arm.name));
                listing.parts.push(folder.into_runs(&case.name, &arm.name));
            }
        }
        if listing.parts.len() > parts_before {
            let folder = Folder::new(tree, &case.path, case.name.clone());
            listing.parts.push(folder.into_task(&case.name, entries));
        }
    }
    Ok(Some(listing))
}
