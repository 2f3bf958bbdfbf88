//! A kind of file and its versions: making one, and checking one before it is used.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags};

use super::{Database, Older, USE_A_WHOLE_COPY};

/// How long a write waits for another to finish.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// Far above any value that we store, and a bound on what a foreign file can make us hold.
const LONGEST_VALUE: i32 = 128 << 20;
const CACHED_STATEMENTS: usize = 64;

#[derive(Clone, Copy)]
pub struct Format {
    /// What messages call a file of this format.
    pub name: &'static str,
    pub application_id: i32,
    /// Append only: a file's version is the number of these that it has had.
    pub migrations: &'static [&'static str],
}

impl Format {
    /// Begins a file that is thrown away unless it is finished, so it needs no journal.
    pub fn create(&self, path: &Path) -> Result<Database> {
        self.create_at(path, self.newest())
    }

    /// Like [`Format::create`], in the first format for as long as that can hold what is written.
    pub fn create_oldest(&self, path: &Path) -> Result<Database> {
        let mut db = self.create_at(path, 1)?;
        db.keep_format();
        Ok(db)
    }

    fn create_at(&self, path: &Path, version: usize) -> Result<Database> {
        let connection = Connection::open(path)?;
        connection.execute_batch(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA foreign_keys = OFF; BEGIN",
        )?;
        connection.pragma_update(None, "application_id", self.application_id)?;
        self.apply(&connection, 0..version)?;
        self.database(connection, version)
    }

    /// Changes nothing in the file, except to undo the half-made write of a crash.
    pub fn open(&self, path: &Path) -> Result<Database> {
        self.try_open(path).with_context(|| format!("cannot open {}", path.display()))
    }

    fn try_open(&self, path: &Path) -> Result<Database> {
        ensure!(!path.metadata()?.is_dir(), "it is a folder, not a blindpair {}", self.name);
        // Rolling back a crash's journal is a write, even for a command that only reads.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        connection.execute_batch(
            "PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON",
        )?;
        // One transaction, so that no other program migrates the file between these checks.
        let reading = connection.unchecked_transaction()?;
        ensure!(
            pragma::<i32>(&connection, "application_id")? == self.application_id,
            "it is not a blindpair {}; check the path",
            self.name
        );
        let version = self.version(&connection)?;
        ensure!(
            path.metadata()?.len().is_multiple_of(pragma(&connection, "page_size")?),
            "it has been cut off. {USE_A_WHOLE_COPY}"
        );
        ensure!(
            version > 0 && schema(&connection)? == schema(&self.empty(version)?)?,
            "its tables have been altered. {USE_A_WHOLE_COPY}"
        );
        reading.commit()?;
        self.database(connection, version)
    }

    fn database(&self, connection: Connection, version: usize) -> Result<Database> {
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Without this, SQLite plans a cached statement again each time that it gets other values.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        if version == self.newest() {
            return Ok(Database { connection, older: None });
        }
        let db = Database { connection, older: Some(Older::new(*self)?) };
        if let Some(older) = &db.older {
            db.reading(|| older.fit_views(&db.connection))?;
        }
        Ok(db)
    }

    pub(super) fn newest(&self) -> usize {
        self.migrations.len()
    }

    /// The version of an open file, unless it is newer than this release.
    pub(super) fn version(&self, file: &Connection) -> Result<usize> {
        let version = pragma(file, "main.user_version")?;
        ensure!(
            version <= self.newest(),
            "a newer blindpair wrote it (format {version}); upgrade blindpair to open it"
        );
        Ok(version)
    }

    pub(super) fn apply(&self, file: &Connection, migrations: Range<usize>) -> Result<()> {
        for index in migrations {
            // A checkout with CRLF must write the same schema.
            file.execute_batch(&self.migrations[index].replace('\r', ""))?;
            file.pragma_update(None, "user_version", index + 1)?;
        }
        Ok(())
    }

    /// The tables of a version, in memory and with no rows.
    pub(super) fn empty(&self, version: usize) -> Result<Connection> {
        let empty = Connection::open_in_memory()?;
        empty.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        self.apply(&empty, 0..version)?;
        Ok(empty)
    }
}

pub(super) fn pragma<T: FromSql>(connection: &Connection, name: &str) -> Result<T> {
    let mut statement = connection.prepare_cached(&format!("PRAGMA {name}"))?;
    Ok(statement.query_row([], |row| row.get(0))?)
}

/// Leaves out indexes, views and SQLite's statistics, which people who query the file may add.
fn schema(connection: &Connection) -> Result<Vec<String>> {
    let mut statement = connection.prepare(
        "SELECT sql FROM sqlite_schema
         WHERE type = 'trigger' OR (type = 'table' AND name NOT GLOB 'sqlite_*') ORDER BY name",
    )?;
    Ok(statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
