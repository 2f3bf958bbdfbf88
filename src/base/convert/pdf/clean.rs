//! A PDF without its metadata, its earlier revisions or anything that runs.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use lopdf::{Dictionary, Document, Object, Stream};
use regex::bytes::Regex;

use crate::base::convert::{Cleaned, Strings, picture};

/// Entries that say who made the file, how and when, or that act as soon as it opens.
const DROPPED: [&[u8]; 11] = [
    b"Metadata",
    b"PieceInfo",
    b"LastModified",
    b"CreationDate",
    b"ModDate",
    b"DocChecksum",
    b"SpiderInfo",
    b"PTEX.FileName",
    b"PTEX.InfoDict",
    b"OpenAction",
    b"AA",
];
/// An annotation's author, time and own name.
const DROPPED_FROM_ANNOTATIONS: [&[u8]; 3] = [b"T", b"M", b"NM"];
/// Keys and names of scripts, attached files and actions that reach outside the file.
const REFUSED: [&[u8]; 10] = [
    b"JS",
    b"JavaScript",
    b"XFA",
    b"EF",
    b"Launch",
    b"GoToR",
    b"GoToE",
    b"SubmitForm",
    b"ImportData",
    b"RichMedia",
];

/// The operator that makes text invisible. Such text is not extracted, so it cannot be checked.
static INVISIBLE_TEXT: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"(?-u)\s[37]\s+Tr\s"));

pub fn clean(mut document: Document) -> Result<Cleaned> {
    let root = document.trailer.get(b"Root")?.clone();
    document.trailer = Dictionary::from_iter([("Root", root)]);
    for object in document.objects.values_mut() {
        drop_metadata(object)?;
    }
    // Without this, what the dropped entries pointed to would still be written.
    document.prune_objects();

    let mut cleaned = Cleaned::default();
    for object in document.objects.values() {
        inspect(object, &mut cleaned.strings)?;
    }
    for page in document.page_iter() {
        inspect_drawing(&document.get_page_content(page), &mut cleaned.strings)?;
    }
    document.save_to(&mut cleaned.bytes)?;
    Ok(cleaned)
}

fn drop_metadata(object: &mut Object) -> Result<()> {
    let dictionary = match object {
        Object::Array(items) => return items.iter_mut().try_for_each(drop_metadata),
        Object::Dictionary(dictionary) => dictionary,
        Object::Stream(stream) => {
            clean_photograph(stream)?;
            &mut stream.dict
        }
        _ => return Ok(()),
    };
    // A form field's `T` is its name, which the form needs.
    let is_annotation = dictionary.has(b"Rect") && !has_subtype(dictionary, b"Widget");
    let own: &[&[u8]] = if is_annotation { &DROPPED_FROM_ANNOTATIONS } else { &[] };
    for key in DROPPED.iter().chain(own) {
        dictionary.remove(key);
    }
    dictionary.iter_mut().try_for_each(|(_, value)| drop_metadata(value))
}

/// A JPEG goes into a PDF whole, with its metadata.
fn clean_photograph(stream: &mut Stream) -> Result<()> {
    let filters = stream.filters().unwrap_or_default();
    let Some((&b"DCTDecode", outer)) = filters.split_last() else {
        return Ok(());
    };
    let mut jpeg = stream.content.clone();
    if !outer.is_empty() {
        let outer: Vec<_> = outer.iter().map(|name| Object::Name(name.to_vec())).collect();
        let wrapped = Stream::new(Dictionary::from_iter([("Filter", Object::Array(outer))]), jpeg);
        jpeg = wrapped.decompressed_content()?;
        stream.dict.remove(b"DecodeParms");
    }
    stream.dict.set("Filter", Object::Name(b"DCTDecode".to_vec()));
    stream.set_content(picture::clean(&jpeg)?.context("a picture is damaged")?);
    Ok(())
}

/// Gathers an object's strings, and refuses what is not safe to open.
fn inspect(object: &Object, strings: &mut Strings) -> Result<()> {
    let dictionary = match object {
        Object::Array(items) => return items.iter().try_for_each(|item| inspect(item, strings)),
        Object::Name(name) => return inspect_name(name, strings),
        Object::String(bytes, _) => {
            let text = lopdf::decode_text_string(object);
            strings.add(&text.unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned()));
            return Ok(());
        }
        Object::Dictionary(dictionary) => dictionary,
        Object::Stream(stream) => {
            ensure!(!stream.dict.has(b"F"), "a stream is kept in another file");
            if has_subtype(&stream.dict, b"Form") {
                inspect_drawing(&stream.get_plain_content()?, strings)?;
            }
            &stream.dict
        }
        _ => return Ok(()),
    };
    // Every page lists "PDF" under this key, which would name a skill called "pdf".
    for (key, value) in dictionary.iter().filter(|(key, _)| *key != b"ProcSet") {
        inspect_name(key, strings)?;
        inspect(value, strings)?;
    }
    Ok(())
}

fn inspect_name(name: &[u8], strings: &mut Strings) -> Result<()> {
    ensure!(!REFUSED.contains(&name), "it holds something that runs or reaches out");
    strings.add(&String::from_utf8_lossy(name));
    Ok(())
}

/// The operators that draw a page or a part of one.
fn inspect_drawing(content: &[u8], strings: &mut Strings) -> Result<()> {
    let invisible_text = INVISIBLE_TEXT.as_ref().map_err(Clone::clone)?;
    ensure!(!invisible_text.is_match(content), "it has invisible text");
    let lines = content.split(|byte| matches!(byte, b'\n' | b'\r'));
    for comment in lines.filter(|line| line.trim_ascii_start().starts_with(b"%")) {
        strings.add_printable(comment);
    }
    Ok(())
}

fn has_subtype(dictionary: &Dictionary, subtype: &[u8]) -> bool {
    dictionary.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == subtype)
}
