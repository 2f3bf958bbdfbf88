//! `--map CASE=ID`: the user's word on what a case of the session is called elsewhere.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::Result;

use crate::organiser::key::Index;
use crate::organiser::study::CaseNumber;

#[derive(Debug, Clone)]
pub struct Mapping {
    case: String,
    id: String,
}

impl FromStr for Mapping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (case, id) = text.rsplit_once('=').ok_or("write it as CASE=ID")?;
        Ok(Self { case: case.trim().to_owned(), id: id.trim().to_owned() })
    }
}

/// The id elsewhere of each case that is mapped.
pub fn resolve<'a>(index: &Index, map: &'a [Mapping]) -> Result<BTreeMap<CaseNumber, &'a str>> {
    if map.is_empty() {
        return Ok(BTreeMap::new());
    }
    let finder = index.case_finder();
    map.iter().map(|mapping| Ok((finder.find(&mapping.case)?.number, &*mapping.id))).collect()
}
