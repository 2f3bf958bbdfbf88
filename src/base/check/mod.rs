//! The last check: text is searched for a list of names before reviewers can be given it.
//!
//! This module does not know what the names mean. It only makes sure, by a type, that whoever
//! stores a text for reviewers has first been handed every place where one of them stands.

mod escapes;
mod letters;
mod names;

use std::ops::Deref;

pub use names::{Hit, Names};
use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use super::document::Document;

/// A text or a file that has been searched. It cannot be changed without being searched again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked<T>(T);

/// Something of which every part that a reviewer could read can be searched.
pub trait Searchable {
    type Hits;

    fn search(&self, names: &Names) -> Self::Hits;
}

#[derive(Debug, Default)]
pub struct FileHits {
    pub in_path: Vec<Hit>,
    pub in_text: Vec<Hit>,
    /// In the strings of a converted file's cleaned copy.
    pub in_copy: Vec<Hit>,
}

impl<T: Searchable> Checked<T> {
    pub fn new(value: T, names: &Names) -> (Self, T::Hits) {
        let hits = value.search(names);
        (Self(value), hits)
    }

    pub fn into_inner(self) -> T {
        self.0
    }

    /// For tests that fill a store and have nothing to hide.
    #[cfg(test)]
    pub fn for_test(value: impl Into<T>) -> Self {
        Self(value.into())
    }
}

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Searchable for String {
    type Hits = Vec<Hit>;

    fn search(&self, names: &Names) -> Vec<Hit> {
        names.find(self)
    }
}

impl Searchable for Document {
    type Hits = FileHits;

    fn search(&self, names: &Names) -> FileHits {
        let in_text = self.text().map(|text| names.find(text)).unwrap_or_default();
        let in_copy = self.converted().map(|file| names.find(&file.strings)).unwrap_or_default();
        FileHits { in_path: names.find(&self.path), in_text, in_copy }
    }
}

impl Checked<Document> {
    /// A file that is read back from a store was checked on its way in.
    pub fn from_row(row: &rusqlite::Row) -> anyhow::Result<Self> {
        Document::from_row(row).map(Self)
    }
}

/// A text that is read back from a store was checked on its way in.
impl FromSql for Checked<String> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}

impl ToSql for Checked<String> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}
