//! A file made ready to read without making a key wait: plain at once, and the rest as it comes.

use std::sync::Arc;
use std::sync::mpsc::{SendError, Sender};

use itertools::Itertools;

use super::highlight::{Code, Colours};
use super::worker::{MAX_FOREGROUND_BYTES, is_too_long_to_parse};
use super::{Job, StyledText, extracted, json, markdown};
use crate::base::convert;
use crate::base::file_kind::FileKind;

const LINES_IN_A_BATCH: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ViewMode {
    #[default]
    Rendered,
    Raw,
}

enum Update {
    Layout(StyledText),
    Colours(Colours),
}

pub struct Rendering {
    pub styled: StyledText,
    /// Dropping it ends the worker.
    job: Option<Job<Update>>,
    arrived: Vec<Update>,
}

impl Rendering {
    pub fn new(path: &str, text: Arc<str>, view_mode: ViewMode) -> Self {
        if view_mode == ViewMode::Raw || is_too_long_to_parse(&text) {
            return Self::finished(StyledText::plain(text));
        }
        if text.len() > MAX_FOREGROUND_BYTES {
            let path = path.to_owned();
            return Self::with_worker(StyledText::plain(Arc::clone(&text)), move |sender| {
                let (styled, code) = render(&path, &text);
                sender.send(Update::Layout(styled))?;
                send_colours(&text, &code, sender)
            });
        }
        let (styled, code) = render(path, &text);
        if code.is_empty() {
            return Self::finished(styled);
        }
        Self::with_worker(styled, move |sender| send_colours(&text, &code, sender))
    }

    fn finished(styled: StyledText) -> Self {
        Self { styled, job: None, arrived: Vec::new() }
    }

    /// With no thread to be had, the text stays as it is.
    fn with_worker(
        styled: StyledText,
        work: impl FnOnce(&Sender<Update>) -> Result<(), SendError<Update>> + Send + 'static,
    ) -> Self {
        // Sending fails only when the file has been closed, and nobody wants the rest.
        let job = Job::start(styled.text.len(), move |sender| drop(work(sender)));
        Self { styled, job, arrived: Vec::new() }
    }

    /// Collects what the worker has done, and returns whether there is anything to apply.
    pub fn receive(&mut self) -> bool {
        self.arrived.extend(self.job.iter().flat_map(|job| job.results.try_iter()));
        !self.arrived.is_empty()
    }

    /// Whether [`Rendering::apply`] would move any text. Colours alone move nothing.
    pub fn has_new_layout(&self) -> bool {
        matches!(self.arrived.first(), Some(Update::Layout(_)))
    }

    pub fn apply(&mut self) {
        for update in self.arrived.drain(..) {
            match update {
                Update::Layout(styled) => self.styled = styled,
                Update::Colours(colours) => {
                    for (range, role) in colours {
                        self.styled.paint(range, role);
                    }
                }
            }
        }
    }

    /// Waits for the worker, and applies all that it did.
    #[cfg(any(test, fuzzing))]
    pub fn finish(&mut self) {
        self.arrived.extend(self.job.take().iter().flat_map(|job| &job.results));
        self.apply();
    }
}

/// Returns the text as it is to be shown, and the stretches of it that are code to colour.
fn render(path: &str, text: &Arc<str>) -> (StyledText, Vec<Code>) {
    let language = path.rsplit(['/', '.']).next().unwrap_or_default().to_lowercase();
    match language.as_str() {
        _ if FileKind::of(path) == FileKind::Markdown => markdown::render(Arc::clone(text)),
        // The cells of a notebook are written in Markdown.
        "ipynb (text)" => markdown::render(Arc::clone(text)),
        _ if convert::names_extracted_text(path) => (extracted::render(text), Vec::new()),
        "json" if let Some(styled) = json::lay_out(text) => (styled, Vec::new()),
        _ => {
            let code = Code { range: 0..text.len(), language };
            (StyledText::plain(Arc::clone(text)), vec![code])
        }
    }
}

fn send_colours(
    text: &str,
    code: &[Code],
    sender: &Sender<Update>,
) -> Result<(), SendError<Update>> {
    let lines = code.iter().flat_map(|code| code.colours(text));
    for batch in &lines.chunks(LINES_IN_A_BATCH) {
        sender.send(Update::Colours(batch.concat()))?;
    }
    Ok(())
}
