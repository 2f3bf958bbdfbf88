//! What the parts of a copy say, for blinding to search.
//!
//! The format's own words are left out. A skill called "slides" or an arm called "v2" would
//! otherwise be found in every file.

use anyhow::{Result, ensure};
use roxmltree::{Attribute, Document, Node};

use super::xml::Element;
use crate::base::convert::Strings;

/// Fields and functions that fetch or start something.
const CALLS_OUT: [&str; 6] =
    ["DDE ", "DDEAUTO", "INCLUDETEXT", "INCLUDEPICTURE", "WEBSERVICE(", "IMAGE("];
/// The folders and parts that Office and the libraries write, without their numbers and extensions.
const STANDARD_NAMES: &str = "\
    _rels word ppt xl document presentation workbook slides slide slideLayouts slideLayout \
    slideMasters slideMaster notesSlides notesSlide notesMasters notesMaster worksheets sheet \
    chartsheets charts chart drawings drawing diagrams tables table theme styles style colors \
    settings numbering comments footnotes endnotes header footer media image embeddings \
    Microsoft_Excel_Sheet Microsoft_Excel_Worksheet";
const STANDARD_EXTENSIONS: &str = "xml rels vml png jpg jpeg gif svg emf xlsx";
const STANDARD_ADDRESSES: [&str; 4] = [
    "http://schemas.openxmlformats.org/",
    "http://schemas.microsoft.com/",
    "http://purl.oclc.org/ooxml/",
    "urn:schemas-microsoft-com:",
];

pub fn part_name(name: &str, strings: &mut Strings) {
    let is_among = |word: &str, words: &str| words.split(' ').any(|known| known == word);
    for step in name.split('/') {
        let mut pieces = step.split('.');
        let stem = pieces.next().unwrap_or_default().trim_end_matches(char::is_numeric);
        if !is_among(stem, STANDARD_NAMES) || !pieces.all(|it| is_among(it, STANDARD_EXTENSIONS)) {
            strings.add(step);
        }
    }
}

/// Gathers a part's strings, with the runs of each paragraph joined, and refuses what calls out.
pub fn part(xml: &Document, strings: &mut Strings) -> Result<()> {
    let is_paragraph = |node: Node| matches!(node.name(), "p" | "si" | "is" | "comment");
    let is_run = |node: &Node| matches!(node.name(), "t" | "delText");
    for instruction in xml.descendants().filter_map(|node| node.pi()) {
        strings.add(instruction.target);
        strings.add(instruction.value.unwrap_or_default());
    }
    for node in xml.descendants().filter(Node::is_element) {
        ensure!(!calls_out(node), "it calls out");
        if is_paragraph(node) {
            strings.add(&node.descendants().filter(is_run).map(Node::own_text).collect::<String>());
        }
        if !is_run(&node) || !node.ancestors().any(is_paragraph) {
            node.children().filter(Node::is_text).for_each(|text| strings.add(text.own_text()));
        }
        let namespace = node.tag_name().namespace().unwrap_or_default();
        if !is_standard_address(namespace) {
            strings.add(namespace);
            strings.add(node.name());
            node.attributes().for_each(|attribute| strings.add(attribute.name()));
        }
        for attribute in node.attributes().filter(|it| !is_vocabulary(node, it)) {
            if names_part(node, &attribute) {
                part_name(attribute.value(), strings);
            } else {
                strings.add(attribute.value());
            }
        }
    }
    Ok(())
}

fn calls_out(element: Node) -> bool {
    let instruction = match element.name() {
        "p" => element.all("instrText").map(Node::own_text).collect(),
        "f" => element.own_text().to_owned(),
        _ => element.get("instr").unwrap_or_default().to_owned(),
    };
    let instruction = instruction.to_uppercase();
    CALLS_OUT.iter().any(|call| instruction.contains(call))
}

fn names_part(element: Node, attribute: &Attribute) -> bool {
    matches!(attribute.name(), "PartName" | "Target") && element.get("TargetMode").is_none()
}

/// Cell addresses, types, and values such as "baseline".
fn is_vocabulary(element: Node, attribute: &Attribute) -> bool {
    matches!(attribute.name(), "r" | "ContentType" | "Extension" | "Ignorable" | "Requires")
        || matches!(element.name(), "vertAlign" | "textAlignment")
        || is_standard_address(attribute.value())
}

fn is_standard_address(text: &str) -> bool {
    STANDARD_ADDRESSES.iter().any(|start| text.starts_with(start))
}
