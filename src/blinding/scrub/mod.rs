//! Takes out of a text whatever names an arm or the skill, and leaves no mark.

mod draft;

use draft::{Draft, Edit};

use super::skill::Skill;
use crate::document::Document;
use crate::sources::About;
use crate::study::{ByArm, Scrubbed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Leak {
    Hidden,
}

#[derive(Clone)]
pub struct Scrubber {
    terms: regex::Regex,
}

#[derive(Default)]
pub struct Topic<'a> {
    task: &'a [Document],
    outputs: ByArm<Vec<&'a Document>>,
}

impl<'a> Topic<'a> {
    pub fn new(task: &'a [Document], outputs: ByArm<Vec<&'a Document>>) -> Self {
        Self { task, outputs }
    }
}

impl Scrubber {
    pub fn new(_: &About, _: &Skill, hide: &[String]) -> anyhow::Result<Self> {
        let mut terms = vec!["with(?:out)?_skill/?".to_owned()];
        terms.extend(hide.iter().map(|term| regex::escape(term)));
        let terms = regex::Regex::new(&format!("(?i){}", terms.join("|")))?;
        Ok(Self { terms })
    }

    pub fn for_skill(&self, _: Option<&str>) -> std::borrow::Cow<'_, Self> {
        std::borrow::Cow::Borrowed(self)
    }

    pub fn task(&self, file: &Document, topic: &Topic) -> Scrubbed {
        self.output(file, topic)
    }

    pub fn output(&self, file: &Document, _: &Topic) -> Scrubbed {
        let mut draft = Draft::new(file.text().unwrap_or_default());
        loop {
            let found = self.terms.find_iter(&draft.text);
            let edits = found.map(|term| Edit::remove(term.range(), Leak::Hidden));
            if !draft.apply(edits.collect()) {
                break;
            }
        }
        let path = self.terms.replace_all(&file.path, "").into_owned();
        Scrubbed {
            shown: match file.text() {
                Some(_) => Document::new(path, draft.text),
                None => Document {
                    path,
                    content: file.content.clone(),
                },
            },
            original_path: file.path.clone(),
            cuts: draft.cuts,
        }
    }
}

pub fn mentions_skill(_: &About, text: &str) -> bool {
    text.to_lowercase().contains("skill")
}
