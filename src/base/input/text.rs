//! Bytes into text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Limit;

/// Most files are shorter than this, and are read without asking for their size.
const HEAD_BYTES: u64 = 64 * 1024;

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    decode(&read_bytes(path)?).with_context(|| name_of(path))
}

/// What messages call the file.
pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        if is_standard_input(path) {
            return read_rest(io::stdin().lock(), Vec::new(), Limit::FileBytes);
        }
        match read_head(path)? {
            (head, None) => Ok(head),
            (head, Some((file, size))) => {
                Limit::FileBytes.check(size)?;
                read_rest(file, head, Limit::FileBytes)
            }
        }
    };
    read().with_context(|| format!("cannot read {}", name_of(path)))
}

/// For a file that goes on after its head: the open file and its whole size.
type Rest = Option<(File, u64)>;

pub(super) fn read_head(path: &Path) -> io::Result<(Vec<u8>, Rest)> {
    let file = File::open(path)?;
    let mut head = Vec::with_capacity(8 * 1024);
    if ((&file).take(HEAD_BYTES).read_to_end(&mut head)? as u64) < HEAD_BYTES {
        return Ok((head, None));
    }
    let size = file.metadata()?.len();
    Ok((head, Some((file, size))))
}

pub(super) fn read_rest(reader: impl Read, mut bytes: Vec<u8>, limit: Limit) -> Result<Vec<u8>> {
    reader.take(limit.most() + 1).read_to_end(&mut bytes)?;
    limit.check(bytes.len())?;
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark says. Nothing is guessed.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8 in which every other byte is zero.
    let is_wide = text.bytes().take(4).filter(|&byte| byte == 0).count() > 1;
    if malformed || is_wide {
        let readable = text.split(['\u{fffd}', '\0']).next().unwrap_or_default();
        let line = readable.matches('\n').count() + 1;
        bail!("line {line} has bytes in an unknown encoding; save the file as UTF-8");
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        let wide = |bytes: fn(u16) -> [u8; 2]| "\u{feff}é返".encode_utf16().flat_map(bytes);
        assert_eq!(decode(&wide(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), "é返");
        assert_eq!(decode(&wide(u16::to_be_bytes).collect::<Vec<_>>()).unwrap(), "é返");
        assert_eq!(decode("\u{feff}é返".as_bytes()).unwrap(), "é返");
    }

    #[test]
    fn an_unknown_encoding_is_refused_with_its_line() {
        let refusal = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert!(refusal(b"a\nb\ncaf\xe9\n").starts_with("line 3 "));
        assert!(refusal(b"a\0,\0b\0").starts_with("line 1 "));
    }

    #[test]
    fn a_file_past_the_limit_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(Limit::FileBytes.most() + 1).unwrap();
        let refusal = format!("{:#}", read_text(file.path()).unwrap_err());
        assert!(refusal.contains("512 MiB for a file"), "{refusal}");
    }
}
