//! The text of one paragraph. Neighbouring runs are joined, so a word that two of them share stays whole.

use itertools::Itertools;

use crate::base::convert::outline::script;

/// What changes the meaning of a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Marks {
    pub change: Option<Change>,
    pub is_hidden: bool,
    pub is_struck_out: bool,
    /// `^` for a superscript, `_` for a subscript.
    pub script: Option<char>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Inserted,
    Deleted,
}

#[derive(Default)]
pub struct Runs(Vec<(Marks, String)>);

impl Runs {
    pub fn push(&mut self, marks: Marks, text: &str) {
        match self.0.last_mut() {
            Some((last, joined)) if *last == marks => joined.push_str(text),
            _ => self.0.push((marks, text.to_owned())),
        }
    }

    /// Adds a link's address after its words, unless they are the address.
    pub fn push_address(&mut self, marks: Marks, address: &str) {
        let shown = address.strip_prefix("mailto:").unwrap_or(address).trim_end_matches('/');
        let words = self.0.last().map_or("", |(_, words)| words.trim_end_matches('/'));
        if !words.ends_with(shown) {
            self.push(marks, &format!(" ({address})"));
        }
    }

    /// The number of bytes so far, without marks.
    pub fn length(&self) -> usize {
        self.0.iter().map(|(_, text)| text.len()).sum()
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(marks, text)| marks.apply(text)).join("")
    }
}

impl Marks {
    fn apply(self, text: &str) -> String {
        if text.trim().is_empty() && self.change.is_none() {
            return text.to_owned();
        }
        let text = self.script.map_or_else(|| text.to_owned(), |sign| script(sign, text));
        let labels = [
            self.is_struck_out.then_some("struck out"),
            self.is_hidden.then_some("hidden"),
            self.change.map(<&str>::from),
        ];
        labels.into_iter().flatten().fold(text, |text, label| format!("[{label}: {text}]"))
    }
}
