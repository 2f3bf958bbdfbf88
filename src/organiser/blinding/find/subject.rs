//! What a case is about, as its task shows. A word that is the subject is no suspect.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::neighbours::Neighbours;
use super::{Kind, Terms};
use crate::base::check::Hit;
use crate::organiser::blinding::pattern::words;
use crate::organiser::blinding::working_file::WorkingFile;

#[derive(Default)]
pub struct Subject<'a> {
    files: &'a [WorkingFile],
    terms: HashSet<usize>,
    /// The forms in which it has the word "skill", such as "skills" and "the skill".
    forms: HashSet<String>,
    /// Most cases never need these two.
    lower_case: OnceCell<String>,
    words: OnceCell<HashSet<String>>,
}

impl<'a> Subject<'a> {
    pub fn of(task: &'a [WorkingFile], terms: &Terms) -> Self {
        let mut subject = Self { files: task, ..Self::default() };
        for (text, hit) in task.iter().flat_map(WorkingFile::all_hits) {
            if terms[hit.name].kind == Kind::SkillWord {
                let word = Neighbours::of(text, &hit.range).whole_word();
                subject.forms.extend([text[word].to_lowercase(), form_of(text, hit)]);
            } else if hit.starts_word && hit.ends_word {
                subject.terms.insert(hit.name);
            }
        }
        subject
    }

    pub fn has_term(&self, name: usize) -> bool {
        self.terms.contains(&name)
    }

    /// Whether it has the word "skill" in the form that this hit has.
    pub fn has_form(&self, text: &str, hit: &Hit) -> bool {
        self.forms.contains(&form_of(text, hit))
    }

    /// Whether it has the word "skill" in any form, so that code for it may have a `with_skill`.
    pub fn has_skill_word(&self) -> bool {
        !self.forms.is_empty()
    }

    /// Whether it speaks of one skill, as a task that is about an agent's skill does.
    pub fn speaks_of_a_skill(&self) -> bool {
        self.forms.contains("skill")
    }

    /// Whether it holds this text, which is in lower case.
    pub fn mentions(&self, text: &str) -> bool {
        self.lower_case().contains(text)
    }

    /// Whether it has each word of a phrase, in any order and in the singular or the plural.
    pub fn has_words_of(&self, phrase: &str) -> bool {
        let singular = |word: &str| word.trim_end_matches('s').to_owned();
        let own = self.words.get_or_init(|| words(self.lower_case()).map(singular).collect());
        words(&phrase.to_lowercase()).all(|word| own.contains(&singular(word)))
    }

    fn lower_case(&self) -> &str {
        self.lower_case.get_or_init(|| {
            let parts = self.files.iter().flat_map(|file| [file.path(), "\n", file.text(), "\n"]);
            parts.collect::<String>().to_lowercase()
        })
    }
}

/// The whole word in lower case. "The skill" is a form of its own, since it is how an agent
/// speaks of the one that it was given.
fn form_of(text: &str, hit: &Hit) -> String {
    let neighbours = Neighbours::of(text, &hit.range);
    let word = text[neighbours.whole_word()].to_lowercase();
    if word == "skill" && neighbours.follows(1, &["the"]) { "the skill".to_owned() } else { word }
}
