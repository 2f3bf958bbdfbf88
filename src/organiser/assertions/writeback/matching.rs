//! Which entry of a target a case of the session is. Ids get reused, so an id alone is not enough.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;

use super::target::Listed;
use crate::base::input::fold;
use crate::base::words::clip;
use crate::organiser::study::CaseFacts;

/// Why an entry is taken for a case, from the weakest reason to the surest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has the id, and one of the two has no prompt.
    Id,
    /// It has the id and most of the assertions, or a longer or shorter form of the prompt.
    IdAndLikeness,
    Prompt,
    IdAndPrompt,
    /// The user said so.
    Mapped,
}

pub struct Matcher {
    listed: Vec<Listed>,
    by_name: HashMap<String, Vec<usize>>,
    by_prompt: HashMap<String, Vec<usize>>,
}

impl Matcher {
    pub fn new(mut listed: Vec<Listed>) -> Self {
        // A position in the file names a case that has no id, or shares one.
        for (number, entry) in (1..).zip(&mut listed) {
            entry.names.push(format!("#{number}"));
        }
        let names = listed.iter().enumerate().flat_map(|(index, entry)| {
            entry.names.iter().map(|name| fold(name)).unique().map(move |name| (name, index))
        });
        let prompts = listed.iter().enumerate().flat_map(|(index, entry)| {
            let prompts = entry.other_prompts.iter().chain([&entry.prompt]);
            prompts.map(|prompt| one_line(prompt)).unique().map(move |prompt| (prompt, index))
        });
        let by_prompt = prompts.filter(|(prompt, _)| !prompt.is_empty()).into_group_map();
        Self { by_name: names.into_group_map(), by_prompt, listed }
    }

    pub fn entry(&self, index: usize) -> &Listed {
        &self.listed[index]
    }

    /// The only entry that has this id or name.
    pub fn find_mapped(&self, id: &str) -> Option<(Fit, usize)> {
        Some((Fit::Mapped, *self.by_name.get(&fold(id))?.iter().exactly_one().ok()?))
    }

    pub fn find(&self, case: &CaseFacts) -> Option<(Fit, usize)> {
        let (named, asked) = (self.named_like(case), self.asked_like(case));
        let only_named = |fit: Fit, passes: &dyn Fn(usize) -> bool| {
            Some((fit, named.iter().copied().filter(|&index| passes(index)).exactly_one().ok()?))
        };
        // promptfoo's test has no id, so the session knows it by all of its variables.
        let by_variables = case.source_id.as_deref().map_or(&[][..], |id| self.asking(id));
        let lacks_prompt = |index| is_blank(&case.prompt) || is_blank(&self.entry(index).prompt);
        let only = |indexes: &[usize]| Some((Fit::Prompt, *indexes.iter().exactly_one().ok()?));
        let exact = only_named(Fit::IdAndPrompt, &|index| asked.contains(&index))
            .or_else(|| only(by_variables))
            .or_else(|| only(asked));
        // Where several entries have the very prompt, no other entry can be meant.
        if exact.is_some() || !asked.is_empty() {
            return exact;
        }
        only_named(Fit::IdAndLikeness, &|index| is_like(case, self.entry(index)))
            .or_else(|| only_named(Fit::Id, &lacks_prompt))
    }

    /// The entries that have one of the names by which the case may be listed.
    pub fn named_like(&self, case: &CaseFacts) -> Vec<usize> {
        let by = |name: &str| self.by_name.get(name).cloned();
        let id = fold(&case.id);
        if let Some(exact) = by(&id).or_else(|| by(&fold(case.source_id.as_deref()?))) {
            return exact;
        }
        // A folder may be called `eval-3`, `eval-NAME` or `eval-3-NAME`.
        let bare = id.strip_prefix("eval_").unwrap_or(&id);
        let numbered = bare.split_once('_').filter(|(number, _)| number.parse::<u64>().is_ok());
        let by_parts = || numbered.and_then(|(number, name)| by(name).or_else(|| by(number)));
        by(bare).or_else(by_parts).unwrap_or_default()
    }

    pub fn asked_like(&self, case: &CaseFacts) -> &[usize] {
        self.asking(&case.prompt)
    }

    fn asking(&self, prompt: &str) -> &[usize] {
        self.by_prompt.get(&one_line(prompt)).map_or(&[], Vec::as_slice)
    }

    /// A line for each entry, with those that one of `cases` might be first.
    pub fn describe(&self, cases: &[&CaseFacts]) -> impl ExactSizeIterator<Item = String> {
        let near = |case: &&CaseFacts| [self.asked_like(case), &self.named_like(case)].concat();
        let indexes = cases.iter().flat_map(near).chain(0..self.listed.len()).unique();
        indexes.collect_vec().into_iter().map(|index| {
            let Listed { names, prompt, .. } = self.entry(index);
            format!("  {}  {}", names.iter().unique().join(" or "), clip(prompt, 60))
        })
    }
}

/// A model that copies a case into a workspace often shortens the prompt, or adds to it.
fn is_like(case: &CaseFacts, entry: &Listed) -> bool {
    let (own, listed) = (words(&case.prompt), words(&entry.prompt));
    let is_part = |part: &HashSet<String>, whole| !part.is_empty() && part.is_subset(whole);
    let shared = case.assertions.iter().filter(|text| entry.assertions.contains(text)).count();
    is_part(&own, &listed) || is_part(&listed, &own) || shared * 2 > case.assertions.len()
}

/// Without a last word that dots show to have been cut short.
fn words(prompt: &str) -> HashSet<String> {
    let mut words = prompt.unicode_words();
    if prompt.trim_end().ends_with("...") || prompt.trim_end().ends_with('…') {
        words.next_back();
    }
    words.map(str::to_lowercase).collect()
}

fn is_blank(prompt: &str) -> bool {
    prompt.trim().is_empty()
}

fn one_line(prompt: &str) -> String {
    prompt.split_whitespace().join(" ")
}
