//! One file of a task or an output on the page, with the places that flaws cite marked in it.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use serde::Serialize;

use crate::base::document::Document;
use crate::terminal::text::visible;

/// Of a longer text, only this many bytes are shown.
const LONGEST_FILE: usize = 100_000;

#[derive(Serialize)]
pub struct File {
    path: String,
    /// What a converted file leaves out.
    notice: Option<String>,
    /// The flaws that cite the file as a whole, or a part of it that is not shown.
    cited_by: Vec<usize>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Body {
    Text { pieces: Vec<Piece>, bytes_left_out: usize },
    Picture { address: String },
    PictureLeftOut,
}

#[derive(Serialize)]
struct Piece {
    text: String,
    is_cited: bool,
    /// The flaws whose quotes start here.
    starts: Vec<usize>,
}

/// The room that the page has left for pictures. Evidence has its own, so that pictures which
/// nobody cited cannot crowd it out.
pub struct Pictures {
    pub cited: ByteBudget,
    others: ByteBudget,
}

pub struct ByteBudget(usize);

impl Default for Pictures {
    fn default() -> Self {
        Self { cited: ByteBudget(40_000_000), others: ByteBudget(8_000_000) }
    }
}

impl ByteBudget {
    /// The address that holds the picture itself. `None` if the file is no picture, or too large.
    /// It needs no escaping, which would make six bytes of every `/` in it.
    pub fn embed(&mut self, file: &Document) -> Option<String> {
        let (media_type, bytes) = file.picture()?;
        if !media_type.chars().all(|c| c.is_ascii_alphanumeric() || c == '/') {
            return None;
        }
        self.0 = self.0.checked_sub(bytes.len())?;
        Some(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}

impl File {
    /// `cited` has the index and the range of each flaw that cites this file.
    pub fn new(
        document: &Document,
        cited: &[(usize, Range<usize>)],
        pictures: &mut Pictures,
    ) -> Self {
        let body = if document.picture().is_some() {
            let budget = if cited.is_empty() { &mut pictures.others } else { &mut pictures.cited };
            budget.embed(document).map_or(Body::PictureLeftOut, |address| Body::Picture { address })
        } else {
            let whole = document.readable();
            let text = &whole[..whole.floor_char_boundary(LONGEST_FILE)];
            Body::Text { pieces: pieces(text, cited), bytes_left_out: whole.len() - text.len() }
        };
        let placed = body.pieces().iter().flat_map(|piece| &piece.starts).collect_vec();
        let flaws = cited.iter().map(|&(flaw, _)| flaw);
        Self {
            path: shown(&document.path),
            notice: document.notice(),
            cited_by: flaws.filter(|flaw| !placed.contains(&flaw)).collect(),
            body,
        }
    }

    /// The length of the text that it puts on the page.
    pub fn text_bytes(&self) -> usize {
        self.body.pieces().iter().map(|piece| piece.text.len()).sum()
    }
}

impl Body {
    fn pieces(&self) -> &[Piece] {
        match self {
            Self::Text { pieces, .. } => pieces,
            Self::Picture { .. } | Self::PictureLeftOut => &[],
        }
    }
}

/// The text, divided wherever a quote starts or ends.
fn pieces(text: &str, cited: &[(usize, Range<usize>)]) -> Vec<Piece> {
    let edges = cited.iter().flat_map(|(_, range)| [range.start, range.end]).chain([0, text.len()]);
    let edges = edges.filter(|&edge| text.is_char_boundary(edge)).sorted().dedup();
    let pieces = edges.tuple_windows().map(|(start, end)| {
        let starting = cited.iter().filter(|(_, range)| !range.is_empty() && range.start == start);
        Piece {
            text: shown(&text[start..end]),
            is_cited: cited.iter().any(|(_, range)| range.contains(&start)),
            starts: starting.map(|&(flaw, _)| flaw).collect(),
        }
    });
    pieces.collect()
}

/// A browser obeys the characters that reorder text just as a terminal does.
pub fn shown(text: &str) -> String {
    visible(&text.replace("\r\n", "\n").replace('\t', "    ")).into_owned()
}
