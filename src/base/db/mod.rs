//! How both stores open, version and write an SQLite file.

mod attach;
mod columns;
mod explain;
mod format;
mod older;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::{Result, ensure};
pub(crate) use columns::stored_as_text;
pub use columns::{Code, Json, json};
use explain::USE_A_WHOLE_COPY;
pub use explain::explain;
pub use format::Format;
use itertools::Itertools;
use older::Older;
use rusqlite::types::{FromSql, ToSql, ToSqlOutput, Value, ValueRef};
use rusqlite::{
    CachedStatement, Connection, Params, Row, Transaction, TransactionBehavior, ffi,
    params_from_iter,
};

/// An open file. Queries are written for the newest format, whatever the file's own.
pub struct Database {
    connection: Connection,
    /// Present if the file was in an older format when it was opened.
    older: Option<Older>,
}

impl Database {
    /// Ends what [`Format::create`] began.
    pub fn finish(self) -> Result<()> {
        self.connection.execute_batch("COMMIT")?;
        Ok(self.connection.close().map_err(|(_, error)| error)?)
    }

    /// Sets how long a statement waits for another program's lock.
    pub fn wait_at_most(&self, timeout: Duration) -> Result<()> {
        Ok(self.connection.busy_timeout(timeout)?)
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
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
        if let Some(older) = &self.older {
            // Another program may have migrated the file since the last transaction.
            older.fit_views(&self.connection)?;
        }
        let done = work()?;
        transaction.commit()?;
        Ok(done)
    }

    /// Lets an older file keep its format for as long as that can hold what is written.
    pub fn keep_format(&mut self) {
        if let Some(older) = &mut self.older {
            older.keeps_format = true;
        }
    }

    /// Whether the file is still in an older format.
    pub fn is_older(&self) -> Result<bool> {
        self.older.as_ref().map_or(Ok(false), |older| older.has_views(&self.connection))
    }

    /// Brings an older file to the newest format, in one transaction. Writes do this by themselves,
    /// so call it only for a value that older tables would take and an older release would misread.
    pub fn migrate(&self) -> Result<()> {
        match &self.older {
            Some(older) => self.atomically(|| older.migrate(&self.connection)),
            None => Ok(()),
        }
    }

    /// Prepares a statement, and first migrates the file if the statement needs that.
    fn prepare(&self, sql: &str) -> Result<CachedStatement<'_>> {
        if let Some(older) = &self.older
            && older.must_migrate_for(sql, &self.connection)?
        {
            self.migrate()?;
        }
        Ok(self.connection.prepare_cached(sql)?)
    }

    /// Returns the number of rows changed.
    pub fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.prepare(sql)?.execute(parameters)?)
    }

    /// Adds a row. A null is left to the column's default, so a row that makes no use of a newer
    /// column still fits a file that keeps an older format.
    pub fn insert(&self, table: &str, row: &[(&str, &dyn ToSql)]) -> Result<()> {
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (column, value) in row {
            match value.to_sql()? {
                ToSqlOutput::Owned(Value::Null) | ToSqlOutput::Borrowed(ValueRef::Null) => {}
                value => {
                    columns.push(*column);
                    values.push(value);
                }
            }
        }
        let marks = columns.iter().map(|_| "?").join(",");
        // An older file has views that would take the bare name.
        let schema = if self.older.is_some() { "main." } else { "" };
        let sql = format!("INSERT INTO {schema}{table} ({}) VALUES ({marks})", columns.join(","));
        let insert = || self.run(&sql, params_from_iter(&values)).map(drop);
        match insert() {
            // The newest format may allow a value that this one does not.
            Err(error) if breaks_a_constraint(&error) && self.is_older()? => {
                self.atomically(|| self.migrate().and_then(|()| insert()))
            }
            inserted => inserted,
        }
    }

    pub fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self.prepare(sql)?.query_row(parameters, |row| row.get(0))?)
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare(sql)?.query_and_then(parameters, read)?.collect()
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
        ensure!(verdict == "ok", "it is damaged. {USE_A_WHOLE_COPY}");
        Ok(())
    }
}

fn breaks_a_constraint(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
    cause.is_some_and(|cause| cause.code == ffi::ErrorCode::ConstraintViolation)
}
