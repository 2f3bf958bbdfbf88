//! Jupyter notebooks: each cell, and what it printed.

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use serde_json::Value;

use super::outline::{Block, to_text};
use super::{Conversion, Format, Reader, html, picture};
use crate::base::document::{Document, Gap};

pub const FORMAT: Format = Format {
    media_type: "application/x-ipynb+json",
    extensions: &["ipynb"],
    reader: Reader::Source(read),
};

/// The first so many pictures become files of their own. The rest are only counted.
const MAX_PICTURES: usize = 50;

fn read(source: &str) -> Result<Conversion> {
    let notebook: Value = serde_json::from_str(source)?;
    let mut blocks = Vec::new();
    let (mut listed, mut unshown) = (0, 0);
    for (number, cell) in (1..).zip(notebook["cells"].as_array().context("it has no cells")?) {
        let source = text_of(&cell["source"]);
        if cell["cell_type"] == "code" {
            blocks.push(Block::labelled(&format!("Cell {number}, code"), ""));
            blocks.push(fenced(&source));
        } else {
            blocks.push(Block::labelled(&format!("Cell {number}, text"), ""));
            blocks.push(Block::Paragraph(source));
        }
        unshown += cell["attachments"].as_object().map_or(0, |attached| attached.len());
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let mut types = output["data"].as_object().into_iter().flat_map(|data| data.keys());
            let picture = if listed < MAX_PICTURES && picture_in(output).is_some() {
                listed += 1;
                format!("picture {listed}")
            } else if types.any(|media_type| media_type.starts_with("image/")) {
                unshown += 1;
                "a picture".to_owned()
            } else {
                String::new()
            };
            blocks.push(Block::labelled("Output", &picture));
            blocks.push(output_block(output));
        }
    }
    Ok(Conversion::of_text(to_text(&blocks), [Gap::Layout, Gap::Pictures(unshown)]))
}

/// The pictures that its cells drew, under the numbers that its text gives them.
pub fn pictures(file: &Document) -> Vec<Document> {
    let notebook: Value = serde_json::from_str(file.text().unwrap_or_default()).unwrap_or_default();
    let cells = notebook["cells"].as_array().into_iter().flatten();
    let outputs = cells.filter_map(|cell| cell["outputs"].as_array()).flatten();
    let document = |(number, (format, encoded)): (usize, (Format, &Value))| {
        let encoded: String = text_of(encoded).split_whitespace().collect();
        let picture = format.convert(BASE64_STANDARD.decode(encoded).unwrap_or_default());
        Document { path: format!("{} (picture {number})", file.path), content: picture.into() }
    };
    (1..=MAX_PICTURES).zip(outputs.filter_map(picture_in)).map(document).collect()
}

fn picture_in(output: &Value) -> Option<(Format, &Value)> {
    [picture::PNG, picture::JPEG].into_iter().find_map(|format| {
        let encoded = output["data"].get(format.media_type)?;
        Some((format, encoded))
    })
}

fn output_block(output: &Value) -> Block {
    let data = &output["data"];
    // Beside Markdown or HTML, the plain form is often only the name of a Python class.
    if !data["text/markdown"].is_null() {
        return Block::Paragraph(text_of(&data["text/markdown"]));
    }
    let page = html::text_of(&text_of(&data["text/html"]));
    if !page.is_empty() {
        return Block::Paragraph(page);
    }
    let printed = match output["output_type"].as_str() {
        Some("stream") => text_of(&output["text"]),
        Some("error") => {
            let summary = format!("{}: {}", text_of(&output["ename"]), text_of(&output["evalue"]));
            let traceback = output["traceback"].as_array().into_iter().flatten().map(text_of);
            [summary].into_iter().chain(traceback).join("\n")
        }
        _ => text_of(&data["text/plain"]),
    };
    fenced(&without_colours(&printed))
}

/// A notebook keeps a text as one string, or as a list of its lines.
fn text_of(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        value => value.as_str().unwrap_or_default().to_owned(),
    }
}

fn fenced(code: &str) -> Block {
    let longest_run = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    Block::Paragraph(format!("{fence}\n{}\n{fence}", code.trim_end()))
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let rest = pieces.map(|piece| {
        let after_numbers = piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
        after_numbers.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(piece)
    });
    first.into_iter().chain(rest).collect()
}
