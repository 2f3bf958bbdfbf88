//! Users' files, as they really save them, turned into text, JSON, tables and documents.

mod cell;
mod delimited;
mod documents;
pub mod json;
mod limits;
mod table;
mod text;
mod workbook;

pub use cell::{cell_text, fold, parse_flag};
pub use documents::read_documents;
pub use limits::Limit;
pub use table::{Column, Row, Table};
pub use text::{name_of, read_text};
