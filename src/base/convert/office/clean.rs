//! An Office file without its properties, authors and times, and with nothing that runs or calls out.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use roxmltree::{Attribute, Document, Node};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::drawing::is_file_name;
use super::inspect;
use super::package::{Package, Relation};
use super::xml::{Element, is_reference};
use crate::base::convert::{Cleaned, Strings, picture};

const CONTENT_TYPES: &str = "[Content_Types].xml";
/// The ends of the content types of files that hold no macros, and that open as what they are.
const PLAIN_TYPES: [&str; 3] = ["document.main+xml", "sheet.main+xml", "presentation.main+xml"];
/// Kinds of relation whose parts only describe the file or the machine that made it.
const DROPPED: [&str; 7] = [
    "core-properties",
    "extended-properties",
    "custom-properties",
    "thumbnail",
    "printerSettings",
    "people",
    "classificationlabels",
];
/// Kinds of relation to programs, and to data from elsewhere.
const REFUSED: [&str; 8] = [
    "vbaProject",
    "control",
    "oleObject",
    "aFChunk",
    "externalLink",
    "connections",
    "xlMacrosheet",
    "webextension",
];
const AUTHOR: &str = "Author";
const TIME: &str = "2000-01-01T00:00:00Z";
/// A chart holds its own workbook, which holds no further file.
const DEEPEST_NESTING: usize = 1;

pub fn clean(package: &Package) -> Result<Cleaned> {
    clean_nested(package, 0)
}

fn clean_nested(package: &Package, depth: usize) -> Result<Cleaned> {
    ensure!(depth <= DEEPEST_NESTING, "files are nested too deep");
    let types = package.xml(CONTENT_TYPES)?;
    let mut types = types.root_element().elements().filter_map(|it| it.get("ContentType"));
    ensure!(types.any(|it| PLAIN_TYPES.iter().any(|end| it.ends_with(end))), "it may hold macros");

    let dropped = dropped_parts(package)?;
    let mut strings = Strings::default();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default());
    for (name, bytes) in package.parts.iter().filter(|(name, _)| !dropped.contains(*name)) {
        let bytes = bytes.as_deref().context("a part is damaged")?;
        let cleaned = if let Ok(xml) = package.xml(name) {
            let cleaned = apply(xml.input_text(), edits(package, name, &xml, &dropped));
            inspect::part(&Document::parse(&cleaned)?, &mut strings)?;
            cleaned.into_bytes()
        } else if let Some(picture) = picture::clean(bytes)? {
            picture
        } else if bytes.starts_with(b"PK") {
            let nested = clean_nested(&Package::open(bytes)?, depth + 1)?;
            strings.absorb(nested.strings);
            nested.bytes
        } else {
            ensure!(!name.ends_with(".xml") && !name.ends_with(".rels"), "a part is damaged");
            strings.add_printable(bytes);
            bytes.to_vec()
        };
        inspect::part_name(name, &mut strings);
        archive.start_file(name.as_str(), options)?;
        archive.write_all(&cleaned)?;
    }
    Ok(Cleaned { bytes: archive.finish()?.into_inner(), strings })
}

/// Goes through every relation, and refuses the file if one is not safe.
fn dropped_parts(package: &Package) -> Result<HashSet<String>> {
    let properties = package.parts.keys().filter(|name| name.starts_with("docProps/"));
    let mut dropped: HashSet<_> = properties.cloned().collect();
    for owner in package.parts.keys().map(String::as_str).chain([""]) {
        ensure!(!owner.ends_with("vbaProject.bin"), "it holds macros");
        for relation in package.relations(owner).0 {
            let kind = relation.kind.as_str();
            ensure!(!REFUSED.contains(&kind), "it holds a program, or data from elsewhere");
            ensure!(!relation.is_external || kind == "hyperlink", "it fetches from elsewhere");
            if DROPPED.contains(&kind) {
                dropped.insert(relation.target);
            }
        }
    }
    Ok(dropped)
}

/// Each range of a part that is to go, with what takes its place.
fn edits(
    package: &Package,
    name: &str,
    xml: &Document,
    dropped: &HashSet<String>,
) -> Vec<(Range<usize>, String)> {
    let mut relations = package.relations(name);
    relations.0.retain(|relation| dropped.contains(&relation.target));
    let owner_folder = name.rsplit_once("_rels/").map_or("", |(folder, _)| folder);
    let points_to_dropped = |node: Node| {
        let part = match node.name() {
            "Override" => node.get("PartName").map(|it| it.trim_start_matches('/').to_owned()),
            "Relationship" => Relation::read(node, owner_folder).map(|it| it.target),
            _ => None,
        };
        part.is_some_and(|part| dropped.contains(&part))
    };
    let mut edits = Vec::new();
    for node in xml.descendants() {
        let is_record = matches!(node.name(), "docVars" | "rsids" | "fileVersion" | "fileSharing");
        if node.is_comment() || is_record || points_to_dropped(node) {
            edits.push((node.range(), String::new()));
        } else if node.is_text() && node.parent().is_some_and(|it| it.name() == "author") {
            edits.push((node.range(), AUTHOR.to_owned()));
        }
        for attribute in node.attributes() {
            if is_reference(&attribute) && relations.target(Some(attribute.value())).is_some() {
                edits.push((attribute.range(), String::new()));
            } else if let Some(neutral) = neutral_value(node, &attribute) {
                edits.push((attribute.range_value(), neutral.to_owned()));
            }
        }
    }
    edits
}

fn neutral_value(element: Node, attribute: &Attribute) -> Option<&'static str> {
    match (element.name(), attribute.name()) {
        (_, "author" | "userId" | "userName") => Some(AUTHOR),
        ("cmAuthor" | "author", "name") | ("person", "displayName") => Some(AUTHOR),
        (_, "initials") => Some("A"),
        (_, "providerId") => Some("None"),
        ("cm" | "reply" | "threadedComment", "dt" | "dT" | "created") => Some(TIME),
        (_, "date" | "dateUtc") => Some(TIME),
        ("docPr" | "cNvPr", "name") => Some("Object"),
        ("docPr" | "cNvPr", "descr" | "title") if is_file_name(attribute.value()) => Some(""),
        ("imagedata", "title") | ("absPath", "url") => Some(""),
        _ => None,
    }
}

/// An edit that lies inside an earlier one is left out.
fn apply(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        if let Some(kept) = text.get(copied..range.start) {
            edited.push_str(kept);
            edited.push_str(&replacement);
            copied = range.end;
        }
    }
    edited + text.get(copied..).unwrap_or_default()
}
