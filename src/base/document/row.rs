//! A document as both stores keep it.

use anyhow::{Context, Result};
use rusqlite::{Row, ToSql};

use super::{Content, Converted, Document, View};
use crate::base::db::{self, Database, Json};

impl Document {
    /// From the columns `path, media_type, size, text, gaps, copy`. Only a converted file has gaps.
    pub fn from_row(row: &Row) -> Result<Self> {
        let (path, text): (String, Option<String>) = (row.get(0)?, row.get(3)?);
        let Some(media_type) = row.get(1)? else {
            let text = text.with_context(|| format!("{path} has neither text nor a type"))?;
            return Ok(Self::new(path, text));
        };
        let size = row.get(2)?;
        if row.get_ref(4)?.as_str_or_null()?.is_none() {
            return Ok(Self { path, content: Content::Binary { media_type, size } });
        }
        let gaps = db::json(row, 4)?;
        let copy = row.get_ref(5)?.as_blob_or_null()?.map(Into::into);
        let view = match (text, &copy) {
            (Some(text), _) => View::Text(text),
            (None, Some(_)) => View::Picture,
            (None, None) => View::Nothing,
        };
        let converted = Converted { media_type, size, view, gaps, copy, strings: String::new() };
        Ok(Self { path, content: converted.into() })
    }

    /// `owner` is the column that says whose file it is, with its value.
    pub fn insert(&self, db: &Database, table: &str, owner: (&str, &dyn ToSql)) -> Result<()> {
        let (media_type, size) = self.binary_type().unzip();
        db.insert(
            table,
            &[
                owner,
                ("path", &self.path),
                ("media_type", &media_type),
                ("size", &size),
                ("text", &self.text()),
                ("gaps", &self.converted().map(|file| Json(&file.gaps))),
                ("copy", &self.copy()),
            ],
        )
    }
}
