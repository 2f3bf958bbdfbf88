//! Pictures without their metadata. The pixels are copied as they are, never encoded again.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Cleaned, Conversion, Format, Reader};
use crate::base::document::{Failure, View};

pub const PNG: Format = format("image/png", &["png"]);
pub const JPEG: Format = format("image/jpeg", &["jpg", "jpeg"]);
pub const GIF: Format = format("image/gif", &["gif"]);
pub const WEBP: Format = format("image/webp", &["webp"]);

const CUT_OFF: &str = "the picture is cut off";

const fn format(media_type: &'static str, extensions: &'static [&'static str]) -> Format {
    Format { media_type, extensions, reader: Reader::Bytes(read) }
}

fn read(bytes: &[u8]) -> Result<Conversion> {
    let bytes = clean(bytes)?.context("it is no picture")?;
    match image::load_from_memory(&bytes) {
        Ok(_) => {}
        Err(ImageError::Limits(_)) => bail!(Failure::TooLarge),
        Err(error) => bail!(error),
    }
    let copy = Some(Cleaned { bytes, ..Cleaned::default() });
    Ok(Conversion { view: View::Picture, gaps: Vec::new(), copy })
}

/// `None` for bytes that are no picture in a format known here.
pub fn clean(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let cleaned = match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => clean_png(bytes),
        Ok(ImageFormat::Jpeg) => clean_jpeg(bytes),
        Ok(ImageFormat::Gif) => clean_gif(bytes),
        Ok(ImageFormat::WebP) => clean_webp(bytes),
        _ => return Ok(None),
    };
    cleaned.context(CUT_OFF).map(Some)
}

/// Keeps the chunks that affect the picture. A colour profile goes, since it holds free text.
fn clean_png(bytes: &[u8]) -> Option<Vec<u8>> {
    const KEPT: [&[u8]; 13] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"sBIT", b"pHYs",
        b"acTL", b"fcTL", b"fdAT",
    ];
    let mut rest = bytes;
    let mut cleaned = rest.split_off(..8)?.to_vec();
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let chunk = rest.split_off(..length.checked_add(12)?)?;
        let kind = &chunk[4..8];
        if KEPT.contains(&kind) {
            cleaned.extend_from_slice(chunk);
        }
        if kind == b"IEND" {
            return Some(cleaned);
        }
    }
}

/// Drops comments, application segments and whatever follows the picture's end.
fn clean_jpeg(bytes: &[u8]) -> Option<Vec<u8>> {
    const END: u8 = 0xd9;
    const SCAN: u8 = 0xda;
    let mut rest = bytes;
    let mut cleaned = rest.split_off(..2)?.to_vec();
    cleaned.extend(rotation_segment(bytes).unwrap_or_default());
    loop {
        while rest.starts_with(&[0xff, 0xff]) {
            rest = &rest[1..];
        }
        let marker = *rest.get(1)?;
        if marker == END {
            cleaned.extend([0xff, END]);
            return Some(cleaned);
        }
        let length = u16::from_be_bytes([*rest.get(2)?, *rest.get(3)?]);
        let segment = rest.split_off(..usize::from(length) + 2)?;
        // These two, at their usual lengths, give the colour space and hold no text.
        let is_plain_header = matches!((marker, length), (0xe0, 16) | (0xee, 14));
        if is_plain_header || !matches!(marker, 0xe0..=0xef | 0xfe) {
            cleaned.extend_from_slice(segment);
        }
        if marker == SCAN {
            let is_marker = |two: &[u8]| two[0] == 0xff && !matches!(two[1], 0 | 0xd0..=0xd7);
            let end = rest.windows(2).position(is_marker)?;
            cleaned.extend_from_slice(rest.split_off(..end)?);
        }
    }
}

/// An EXIF segment that holds only which way is up, for a picture that is stored turned.
fn rotation_segment(jpeg: &[u8]) -> Option<Vec<u8>> {
    let reader = ImageReader::with_format(Cursor::new(jpeg), ImageFormat::Jpeg);
    let orientation = reader.into_decoder().ok()?.orientation().ok()?;
    if orientation == Orientation::NoTransforms {
        return None;
    }
    let mut segment =
        b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0".to_vec();
    segment.extend([orientation.to_exif(), 0, 0, 0, 0, 0, 0]);
    Some(segment)
}

/// Drops every extension but the timing of frames and the order to loop.
fn clean_gif(bytes: &[u8]) -> Option<Vec<u8>> {
    let palette_length = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let mut rest = bytes;
    let mut cleaned = rest.split_off(..13 + palette_length(*bytes.get(10)?))?.to_vec();
    loop {
        let (mut length, is_kept) = match rest {
            [0x2c, ..] => (11 + palette_length(*rest.get(9)?), true),
            [0x21, 0xf9, ..] => (2, true),
            [0x21, _, data @ ..] => (2, data.starts_with(b"\x0bNETSCAPE2.0")),
            [0x3b, ..] | [] => break,
            _ => return None,
        };
        // The data comes in pieces, each after its length, up to an empty one.
        while let piece @ 1.. = *rest.get(length)? {
            length += usize::from(piece) + 1;
        }
        let block = rest.split_off(..=length)?;
        if is_kept {
            cleaned.extend_from_slice(block);
        }
    }
    cleaned.push(0x3b);
    Some(cleaned)
}

fn clean_webp(bytes: &[u8]) -> Option<Vec<u8>> {
    const KEPT: [&[u8]; 6] = [b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF"];
    /// The flags of the extended header that promise a profile, EXIF and XMP.
    const METADATA_FLAGS: u8 = 0b0010_1100;
    let length_in =
        |chunk: &[u8]| Some(u32::from_le_bytes(*chunk.get(4..)?.first_chunk()?) as usize);
    let mut rest = bytes.get(12..length_in(bytes)?.checked_add(8)?)?;
    let mut body = b"WEBP".to_vec();
    while !rest.is_empty() {
        let length = length_in(rest)?.checked_next_multiple_of(2)?;
        let mut chunk = rest.split_off(..length.checked_add(8)?)?.to_vec();
        if chunk.starts_with(b"VP8X") {
            *chunk.get_mut(8)? &= !METADATA_FLAGS;
        }
        if KEPT.contains(&&chunk[..4]) {
            body.extend(chunk);
        }
    }
    Some([b"RIFF", &u32::try_from(body.len()).ok()?.to_le_bytes(), &body[..]].concat())
}
