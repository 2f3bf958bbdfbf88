//! Which case of a target a case of the session is. Ids get reused, so an id alone is never enough.

use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::base::words::{clip, shell_word};
use crate::organiser::study::CaseFacts;

/// A case as the target lists it.
pub struct Listed {
    /// Its ids and names.
    pub names: Vec<String>,
    pub prompt: String,
}

pub struct Matcher {
    listed: Vec<Listed>,
    by_prompt: HashMap<String, Vec<usize>>,
}

impl Matcher {
    const CANDIDATES: usize = 12;

    pub fn new(mut listed: Vec<Listed>) -> Self {
        // A place in the file names a case that has no id, or shares one.
        for (number, case) in (1..).zip(&mut listed) {
            case.names.push(format!("#{number}"));
        }
        let prompts = listed.iter().map(|case| words(&case.prompt));
        let by_prompt = prompts.zip(0..).into_group_map();
        Self { listed, by_prompt }
    }

    pub fn find(&self, case: &CaseFacts, mapped: Option<&str>) -> Result<usize> {
        let has_name =
            |place: usize, name: &str| self.listed[place].names.iter().any(|it| it == name);
        let all = 0..self.listed.len();
        if let Some(id) = mapped {
            return match all.clone().filter(|&place| has_name(place, id)).exactly_one() {
                Ok(place) => Ok(place),
                Err(_) => bail!(
                    "{id:?} is not the id of exactly one case. The cases are:\n{}",
                    self.list(all)
                ),
            };
        }
        let is_named =
            |&place: &usize| case.source_id.iter().chain([&case.id]).any(|id| has_name(place, id));
        let alike = self.by_prompt.get(&words(&case.prompt)).map_or(&[][..], Vec::as_slice);
        let unique =
            alike.iter().copied().exactly_one().ok().filter(|_| !case.prompt.trim().is_empty());
        if let Some(place) = alike.iter().copied().filter(is_named).exactly_one().ok().or(unique) {
            return Ok(place);
        }
        let (cause, candidates) = match alike {
            [] => (
                "no case here has its prompt",
                all.sorted_by_key(|place| !is_named(place)).collect(),
            ),
            _ => ("its prompt does not tell the cases here apart", alike.to_vec()),
        };
        bail!(
            "cannot place the case {:?}: {cause}. Add --map {}=ID, with one of:\n{}",
            case.id,
            shell_word(&case.id),
            self.list(candidates.into_iter())
        )
    }

    fn list(&self, places: impl ExactSizeIterator<Item = usize>) -> String {
        let more = places
            .len()
            .checked_sub(Self::CANDIDATES + 1)
            .map(|more| format!("  and {} more", more + 1));
        let line = |place: usize| {
            let Listed { names, prompt } = &self.listed[place];
            format!("  {}  {}", names.join(" or "), clip(&words(prompt), 60))
        };
        places.take(Self::CANDIDATES).map(line).chain(more).join("\n")
    }
}

fn words(prompt: &str) -> String {
    prompt.split_whitespace().join(" ")
}
