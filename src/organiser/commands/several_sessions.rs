//! How a command line names one session or several.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::base::exit::Usage;
use crate::reviewer::Location;

/// A session that is named twice, or by its copy, would count twice.
pub fn find_all(names: &[PathBuf]) -> Result<Vec<Location>> {
    let locations: Vec<_> = names.iter().map(|name| Location::find(name)).try_collect()?;
    if let [_, _, ..] = locations[..] {
        let mut ids = Vec::new();
        for location in &locations {
            let id = location.session_store()?.setup().id.clone();
            let name = location.name();
            ensure!(!ids.contains(&id), Usage(format!("the session {name} is named twice")));
            ids.push(id);
        }
    }
    Ok(locations)
}
