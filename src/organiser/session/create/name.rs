//! What a session is called. Reviewers see its name, so that is blinded too.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use itertools::Itertools;

use super::Plan;
use crate::base::disk;
use crate::organiser::blinding::Blinder;
use crate::organiser::sources::About;
use crate::reviewer::SESSIONS_FOLDER;

const NEUTRAL_NAME: &str = "review";

/// The name of a folder under `sessions`.
#[derive(Debug, Clone)]
pub struct SessionName(String);

impl FromStr for SessionName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && disk::contained(name).as_os_str() == name
            && !name.contains('/');
        if !is_plain {
            return Err("use letters, digits, and . _ or -");
        }
        Ok(Self(name.to_owned()))
    }
}

/// The folder of that name or, with none, a free one that is named after the source.
pub fn folder_for(name: Option<SessionName>, about: &About, plan: &Plan) -> Result<PathBuf> {
    let sessions = Path::new(SESSIONS_FOLDER);
    if let Some(SessionName(name)) = name {
        return Ok(sessions.join(name));
    }
    let blinder = Blinder::new(about, &plan.blinding)?;
    let name = match name_of_source(about) {
        Some(SessionName(name))
            if name.starts_with("iteration-") || !blinder.is_telling_name(&name) =>
        {
            name
        }
        _ => NEUTRAL_NAME.to_owned(),
    };
    Ok(disk::free_path(sessions, &name))
}

fn name_of_source(about: &About) -> Option<SessionName> {
    let root = about.roots.iter().exactly_one().ok()?;
    root.file_stem()?.to_str()?.parse().ok()
}
