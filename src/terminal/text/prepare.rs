//! A file made ready to read without making a key wait: plain at once, and the rest as it comes.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use itertools::Itertools;

use super::highlight::{Code, Colours};
use super::{SMALL, Sheet, in_background, json, markdown};

const LINES_IN_A_BATCH: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Rendered,
    Raw,
}

enum Update {
    Sheet(Sheet),
    Colours(Colours),
}

pub struct Prepared {
    pub sheet: Sheet,
    /// Dropping it ends the worker.
    updates: Option<Receiver<Update>>,
    arrived: Vec<Update>,
}

impl From<Sheet> for Prepared {
    fn from(sheet: Sheet) -> Self {
        Self { sheet, updates: None, arrived: Vec::new() }
    }
}

impl Prepared {
    pub fn new(path: &str, text: Arc<str>, form: Form) -> Self {
        if form == Form::Raw {
            return Sheet::plain(text).into();
        }
        let language = path.rsplit(['/', '.']).next().unwrap_or_default().to_lowercase();
        let (sheet, code) = match text.len() <= SMALL {
            true => match render(&language, &text) {
                (sheet, code) if code.is_empty() => return sheet.into(),
                (sheet, code) => (sheet, Some(code)),
            },
            false => (Sheet::plain(Arc::clone(&text)), None),
        };
        let (sender, updates) = mpsc::channel();
        let work = move || {
            let code = code.unwrap_or_else(|| {
                let (sheet, code) = render(&language, &text);
                sender.send(Update::Sheet(sheet)).map_or(Vec::new(), |()| code)
            });
            let batches = code.iter().flat_map(|code| code.colours(&text)).chunks(LINES_IN_A_BATCH);
            let _ = batches
                .into_iter()
                .try_for_each(|batch| sender.send(Update::Colours(batch.concat())));
        };
        // With no thread to be had, the text stays plain.
        Self {
            updates: in_background(sheet.text.len(), work).then_some(updates),
            sheet,
            arrived: Vec::new(),
        }
    }

    /// Whether the worker has done anything that [`Prepared::catch_up`] would take in.
    pub fn has_news(&mut self) -> bool {
        self.arrived.extend(self.updates.iter().flat_map(Receiver::try_iter));
        !self.arrived.is_empty()
    }

    /// Colours alone move nothing.
    pub fn has_new_layout(&self) -> bool {
        matches!(self.arrived.first(), Some(Update::Sheet(_)))
    }

    pub fn catch_up(&mut self) {
        std::mem::take(&mut self.arrived).into_iter().for_each(|update| self.take(update));
    }

    #[cfg(test)]
    pub fn finish(&mut self) {
        self.arrived.extend(self.updates.take().into_iter().flatten());
        self.catch_up();
    }

    fn take(&mut self, update: Update) {
        match update {
            Update::Sheet(sheet) => self.sheet = sheet,
            Update::Colours(colours) => {
                colours.into_iter().for_each(|(range, role)| self.sheet.paint(range, role))
            }
        }
    }
}

fn render(language: &str, text: &Arc<str>) -> (Sheet, Vec<Code>) {
    match language {
        "md" | "markdown" | "mdx" | "txt" => markdown::render(Arc::clone(text)),
        "json" if let Some(sheet) = json::lay_out(text) => (sheet, Vec::new()),
        _ => (
            Sheet::plain(Arc::clone(text)),
            vec![Code { range: 0..text.len(), language: language.to_owned() }],
        ),
    }
}
