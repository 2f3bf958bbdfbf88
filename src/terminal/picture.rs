//! Pictures, drawn by the terminal's graphics protocol or else in half-blocks.
//!
//! The terminal is asked what it can do only once there is a picture to show, since the question
//! takes time and text needs no answer.

use std::io::Cursor;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::sync::{Arc, OnceLock};

use image::{DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage, imageops};
use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::{Rect, Size};
use ratatui::widgets::Widget;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::Protocol;
use ratatui_image::{FilterType, Image, Resize};

use super::text::Job;
use super::theme::FAINT;
use super::widgets::{draw_lines, wrapped};

/// Charts with a clear background are drawn for paper.
const BACKGROUND: Rgba<u8> = Rgba([255; 4]);

static IS_WANTED: AtomicBool = AtomicBool::new(false);
static TERMINAL: OnceLock<Picker> = OnceLock::new();

pub(super) fn needs_query() -> bool {
    IS_WANTED.load(SeqCst) && TERMINAL.get().is_none()
}

/// The answer comes on standard input, so nothing else may be reading that.
pub(super) fn query_terminal() {
    TERMINAL.get_or_init(|| Picker::from_query_stdio().unwrap_or_else(|_| Picker::halfblocks()));
}

/// Whether pictures are drawn in half-blocks, in which their text cannot be read.
pub fn is_coarse() -> bool {
    TERMINAL.get().is_some_and(|picker| picker.protocol_type() == ProtocolType::Halfblocks)
}

/// The number of cells that the terminal fills from pictures.
pub(super) fn covered_cells(buffer: &Buffer) -> usize {
    if TERMINAL.get().is_none() {
        return 0;
    }
    buffer.content.iter().filter(|cell| cell.diff_option == CellDiffOption::Skip).count()
}

pub struct Picture {
    bytes: Arc<[u8]>,
    area: Rect,
    state: State,
}

enum State {
    /// Nothing has been done for this size yet.
    Waiting,
    Encoding(Job<Option<Protocol>>),
    Ready(Protocol),
    Failed,
}

impl Picture {
    pub fn new(bytes: Arc<[u8]>) -> Self {
        IS_WANTED.store(true, SeqCst);
        Self { bytes, area: Rect::ZERO, state: State::Waiting }
    }

    pub fn fit(&mut self, area: Rect) {
        if area.as_size() != self.area.as_size() {
            self.state = State::Waiting;
        }
        self.area = area;
    }

    /// Starts the encoding or takes in its result, and returns whether there is more to draw.
    pub fn catch_up(&mut self) -> bool {
        match (&self.state, TERMINAL.get()) {
            (State::Waiting, Some(picker)) if !self.area.is_empty() => {
                let (bytes, size) = (Arc::clone(&self.bytes), self.area.as_size());
                let job = Job::start(0, move |done| drop(done.send(encode(picker, &bytes, size))));
                self.state = job.map_or(State::Failed, State::Encoding);
                matches!(self.state, State::Failed)
            }
            (State::Encoding(job), _) => {
                self.state = match job.results.try_recv() {
                    Ok(Some(encoded)) => State::Ready(encoded),
                    Ok(None) | Err(mpsc::TryRecvError::Disconnected) => State::Failed,
                    Err(mpsc::TryRecvError::Empty) => return false,
                };
                true
            }
            _ => false,
        }
    }

    /// Encodes it in half-blocks, here and now.
    #[cfg(test)]
    pub fn finish(&mut self) {
        let picker = TERMINAL.get_or_init(Picker::halfblocks);
        if matches!(self.state, State::Waiting) && !self.area.is_empty() {
            let encoded = encode(picker, &self.bytes, self.area.as_size());
            self.state = encoded.map_or(State::Failed, State::Ready);
        }
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        match &self.state {
            State::Ready(encoded) => Image::new(encoded).render(self.area, buffer),
            State::Failed => {
                let lines = wrapped("This picture cannot be drawn here.", FAINT, self.area.width);
                draw_lines(lines, self.area, buffer);
            }
            State::Waiting | State::Encoding(_) => {}
        }
    }
}

fn encode(picker: &Picker, bytes: &[u8], size: Size) -> Option<Protocol> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    let mut decoder = reader.into_decoder().ok()?;
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    let orientation = decoder.orientation().ok()?;
    let mut image = DynamicImage::from_decoder(decoder).ok()?;
    image.apply_orientation(orientation);
    if image.has_alpha() {
        let mut paper = RgbaImage::from_pixel(image.width(), image.height(), BACKGROUND);
        imageops::overlay(&mut paper, &image, 0, 0);
        image = paper.into();
    }
    let mut picker = picker.clone();
    picker.set_background_color(Some(BACKGROUND));
    picker.new_protocol(image, size, Resize::Scale(Some(FilterType::Triangle))).ok()
}
