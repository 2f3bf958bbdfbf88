//! Using a file of an older format without changing it.
//!
//! SQLite looks a name up among a connection's temporary objects first. So a temporary view stands
//! in for each table that the file lacks, as an empty one, and for each that lacks columns, with
//! their defaults. The rows are the file's own: a value that a migration would rewrite is read as
//! it was stored.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;

use super::Format;
use super::format::pragma;

pub struct Older {
    format: Format,
    /// The newest tables, empty, to compare the file's with.
    newest: Connection,
    /// Whether a write that the file's own tables can take leaves it in its format.
    pub keeps_format: bool,
}

struct Column {
    name: String,
    /// An SQL expression.
    default: String,
}

impl Older {
    pub fn new(format: Format) -> Result<Self> {
        Ok(Self { format, newest: format.empty(format.newest())?, keeps_format: false })
    }

    pub fn has_views(&self, file: &Connection) -> Result<bool> {
        Ok(version_of_views(file)? < self.format.newest())
    }

    pub fn must_migrate_for(&self, sql: &str, file: &Connection) -> Result<bool> {
        if !self.has_views(file)? || self.newest.prepare_cached(sql)?.readonly() {
            return Ok(false);
        }
        // A write to a view, or to a table or column that is not there, cannot be prepared.
        let fits = self.keeps_format && file.prepare_cached(sql).is_ok();
        Ok(!fits)
    }

    /// Must run in a transaction, which also takes the views back if it fails.
    pub fn migrate(&self, file: &Connection) -> Result<()> {
        drop_views(file)?;
        self.format.apply(file, self.format.version(file)?..self.format.newest())?;
        self.fit_views(file)
    }

    /// Makes the views that the file's version needs, unless they are there.
    pub fn fit_views(&self, file: &Connection) -> Result<()> {
        let version = self.format.version(file)?;
        if version == version_of_views(file)? {
            return Ok(());
        }
        drop_views(file)?;
        let sql =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
        for table in names(&self.newest, sql)? {
            if let Some(query) = self.stand_in(file, &table)? {
                file.execute_batch(&format!("CREATE TEMP VIEW \"{table}\" AS {query}"))?;
            }
        }
        Ok(file.execute_batch(&format!("PRAGMA temp.user_version = {version}"))?)
    }

    /// The query that shows a table as the newest format has it, unless the file has it so.
    fn stand_in(&self, file: &Connection, table: &str) -> Result<Option<String>> {
        let (wanted, present) = (columns(&self.newest, table)?, columns(file, table)?);
        let is_present = |column: &Column| present.iter().any(|other| other.name == column.name);
        if wanted.iter().all(is_present) {
            return Ok(None);
        }
        let select = |column: &Column| {
            let Column { name, default } = column;
            if is_present(column) {
                format!("\"{name}\"")
            } else {
                format!("{default} AS \"{name}\"")
            }
        };
        let list = wanted.iter().map(select).join(", ");
        if present.is_empty() {
            return Ok(Some(format!("SELECT {list}, NULL AS rowid WHERE false")));
        }
        // Queries order by `rowid`, which a view has only if it is given one.
        let sql = "SELECT NOT wr FROM pragma_table_list(?) WHERE schema = 'main'";
        let has_rowid: bool = file.query_row(sql, [table], |row| row.get(0))?;
        let rowid = if has_rowid { ", rowid AS rowid" } else { "" };
        Ok(Some(format!("SELECT {list}{rowid} FROM main.\"{table}\"")))
    }
}

/// It is kept in the temporary database, so that a rollback restores it along with the views.
fn version_of_views(file: &Connection) -> Result<usize> {
    pragma(file, "temp.user_version")
}

fn drop_views(file: &Connection) -> Result<()> {
    for view in names(file, "SELECT name FROM temp.sqlite_schema WHERE type = 'view'")? {
        file.execute_batch(&format!("DROP VIEW temp.\"{view}\""))?;
    }
    Ok(file.execute_batch("PRAGMA temp.user_version = 0")?)
}

fn names(connection: &Connection, sql: &str) -> Result<Vec<String>> {
    Ok(connection.prepare(sql)?.query_map([], |row| row.get(0))?.try_collect()?)
}

fn columns(connection: &Connection, table: &str) -> Result<Vec<Column>> {
    let sql = "SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?, 'main')";
    let mut statement = connection.prepare_cached(sql)?;
    let read = |row: &rusqlite::Row| Ok(Column { name: row.get(0)?, default: row.get(1)? });
    Ok(statement.query_map([table], read)?.try_collect()?)
}
