//! Word, PowerPoint and Excel files, which are zip archives of XML.
//!
//! Each reader goes into elements that it does not know, so that text in them is kept.

mod clean;
pub mod docx;
mod drawing;
mod inspect;
mod math;
mod numbering;
mod package;
pub mod pptx;
mod runs;
pub mod xlsx;
mod xml;

use anyhow::Result;
use drawing::Unshown;
use package::Package;

use super::Conversion;
use super::outline::{Block, to_text};

/// `read` is given the package and the name of its main part.
fn convert(
    bytes: &[u8],
    read: impl FnOnce(&Package, &str, &mut Unshown) -> Result<Vec<Block>>,
) -> Result<Conversion> {
    let package = Package::open(bytes)?;
    let mut unshown = Unshown::default();
    let blocks = read(&package, &package.main_part()?, &mut unshown)?;
    let copy = clean::clean(&package).ok();
    Ok(Conversion { copy, ..Conversion::of_text(to_text(&blocks), unshown.gaps()) })
}
