//! How both stores open, version and write an SQLite file.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::limits::Limit;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How long a write waits for another to finish.
const PATIENCE: Duration = Duration::from_secs(10);
/// Far above any value that we store, and a bound on what a foreign file can make us hold.
const LONGEST_VALUE: i32 = 128 << 20;
const RESTORE: &str = "Nothing was changed; use a whole copy of it";

pub struct Format {
    /// What messages call a file of this format.
    pub name: &'static str,
    pub application_id: i32,
    /// Append only: a file's version is the number of these that it has had.
    pub migrations: &'static [&'static str],
}

pub struct Database(Connection);

impl Format {
    /// A file that is thrown away unless it is finished, so it needs no journal.
    pub fn create(&self, path: &Path) -> Result<Database> {
        let db = Database(Connection::open(path)?);
        db.0.execute_batch(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA foreign_keys = OFF; BEGIN",
        )?;
        db.0.pragma_update(None, "application_id", self.application_id)?;
        self.migrate(&db, 0..self.migrations.len())?;
        Ok(db)
    }

    pub fn open(&self, path: &Path) -> Result<Database> {
        self.try_open(path).with_context(|| format!("cannot open {}", path.display()))
    }

    fn try_open(&self, path: &Path) -> Result<Database> {
        let size = path.metadata()?.len();
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Database(Connection::open_with_flags(path, flags)?);
        db.wait_at_most(PATIENCE)?;
        db.0.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        db.0.set_prepared_statement_cache_capacity(32);
        db.0.execute_batch(
            "PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON",
        )?;
        ensure!(
            db.value::<i32>("PRAGMA application_id", [])? == self.application_id,
            "it is not a blindpair {}; check the path",
            self.name
        );
        let version = db.value("PRAGMA user_version", [])?;
        ensure!(
            version <= self.migrations.len(),
            "a newer blindpair wrote it (format {version}); upgrade blindpair to open it"
        );
        ensure!(
            size.is_multiple_of(db.value("PRAGMA page_size", [])?),
            "it has been cut off. {RESTORE}"
        );
        ensure!(
            version > 0 && db.schema()? == self.schema_at(version)?,
            "its tables have been altered. {RESTORE}"
        );
        if version < self.migrations.len() {
            db.atomically(|| {
                let version = db.value("PRAGMA user_version", [])?;
                self.migrate(&db, version..self.migrations.len())
            })?;
        }
        Ok(db)
    }

    fn migrate(&self, db: &Database, steps: std::ops::Range<usize>) -> Result<()> {
        for step in steps {
            // A checkout with CRLF must write the same schema.
            db.0.execute_batch(&self.migrations[step].replace('\r', ""))?;
            db.0.pragma_update(None, "user_version", step + 1)?;
        }
        Ok(())
    }

    fn schema_at(&self, version: usize) -> Result<Vec<String>> {
        let model = Database(Connection::open_in_memory()?);
        self.migrate(&model, 0..version)?;
        model.schema()
    }
}

impl Database {
    /// Ends what [`Format::create`] began.
    pub fn finish(self) -> Result<()> {
        self.0.execute_batch("COMMIT")?;
        Ok(self.0.close().map_err(|(_, error)| error)?)
    }

    pub fn wait_at_most(&self, patience: Duration) -> Result<()> {
        Ok(self.0.busy_timeout(patience)?)
    }

    /// All of `work` is committed, or none. Inside another such call it joins that one.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Immediate, work)
    }

    /// Many reads of one state of the file, which is locked once for them all.
    pub fn reading<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !self.0.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.0, behavior)?;
        let done = work()?;
        transaction.commit()?;
        Ok(done)
    }

    /// The number of rows changed.
    pub fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(parameters)?)
    }

    pub fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_row(parameters, |row| row.get(0))?)
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        statement.query_and_then(parameters, read)?.collect()
    }

    pub fn tuples<T>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>>
    where
        T: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error>,
    {
        self.rows(sql, parameters, |row| Ok(row.try_into()?))
    }

    pub fn column<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| Ok(row.get(0)?))
    }

    /// Reads every page, so it is for files that have travelled.
    pub fn check_whole(&self) -> Result<()> {
        let verdict: String = self.value("PRAGMA quick_check(1)", [])?;
        ensure!(verdict == "ok", "it is damaged. {RESTORE}");
        Ok(())
    }

    /// Without indexes and statistics, which people who query the file may add.
    fn schema(&self) -> Result<Vec<String>> {
        self.column(
            "SELECT sql FROM sqlite_schema
             WHERE type IN ('table', 'trigger') AND name NOT LIKE 'sqlite%' ORDER BY name",
            [],
        )
    }
}

/// An error and its causes on one line, with what to do in place of SQLite's own words.
pub fn explain(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        let code = cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
        let advice = match code {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                "the database is locked by another program; close that and try again"
            }
            Some(ErrorCode::DiskFull) => "the disk is full; free some space and try again",
            Some(ErrorCode::SystemIoFailure) => {
                "the disk refused the write and may be full; free some space and try again"
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                "the file or its folder is read-only; make it writable and try again"
            }
            Some(ErrorCode::NotADatabase) => "it is not a blindpair database; check the path",
            Some(ErrorCode::DatabaseCorrupt) => {
                "the file is damaged or cut off. Nothing was changed; use a whole copy of it"
            }
            _ => {
                parts.push(cause.to_string());
                continue;
            }
        };
        parts.push(advice.to_owned());
        break;
    }
    parts.join(": ")
}

/// A column that holds a list or a record.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        text.map(Into::into).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let parsed = serde_json::from_str(value.as_str()?);
        parsed.map(Self).map_err(FromSqlError::other)
    }
}

pub fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(row.get::<_, Json<T>>(column)?.0)
}

/// Stores these types as the text that they print as and parse from.
macro_rules! stored_as_text {
    ($($name:ty),+) => {$(
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(self.to_string().into())
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(
                value: rusqlite::types::ValueRef<'_>,
            ) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(rusqlite::types::FromSqlError::other)
            }
        }
    )+};
}
pub(crate) use stored_as_text;

#[cfg(test)]
mod tests {
    use super::*;

    const STEPS: &[&str] = &["CREATE TABLE t (a)", "ALTER TABLE t ADD b DEFAULT 2"];

    fn format(version: usize) -> Format {
        Format { name: "test file", application_id: 7, migrations: &STEPS[..version] }
    }

    #[test]
    fn an_older_file_is_migrated_whole_and_a_newer_one_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file.db");
        let db = format(1).create(&path).unwrap();
        db.run("INSERT INTO t VALUES (1)", []).unwrap();
        db.finish().unwrap();

        let db = format(2).open(&path).unwrap();
        assert_eq!(db.tuples::<(u8, u8)>("SELECT * FROM t", []).unwrap(), [(1, 2)]);
        let refusal = explain(&format(1).open(&path).err().unwrap());
        assert!(refusal.contains("upgrade blindpair"), "{refusal}");
    }
}
