//! Users' files, as they really save them, turned into text, JSON, tables and documents.

mod cell;
mod delimited;
mod documents;
pub mod json;
mod limits;
mod record;
mod table;
mod text;
mod workbook;

pub use cell::{cell_text, fold, fold_key, parse_flag};
pub use documents::{Entry, Kind, LINK, Tree, UNDECODED, read_documents};
pub use limits::Limit;
pub use table::{Column, Row, Table};
pub use text::{decode, name_of, read_bytes, read_text};
pub use workbook::{is_archive, open_archive};
