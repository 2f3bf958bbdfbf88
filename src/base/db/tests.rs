use std::fs;
use std::path::PathBuf;

use anyhow::bail;
use tempfile::TempDir;

use super::*;

const MIGRATIONS: &[&str] = &[
    "CREATE TABLE t (a); CREATE TABLE small (n CHECK (n < 10))",
    "ALTER TABLE t ADD b DEFAULT 2; CREATE TABLE u (c);
     DROP TABLE small; CREATE TABLE small (n CHECK (n < 100))",
];

fn format(version: usize) -> Format {
    Format { name: "test file", application_id: 7, migrations: &MIGRATIONS[..version] }
}

fn first_version() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.db");
    let db = format(1).create(&path).unwrap();
    db.insert("t", &[("a", &1)]).unwrap();
    db.finish().unwrap();
    (folder, path)
}

fn rows(db: &Database) -> Vec<(u8, u8)> {
    db.tuples("SELECT a, b FROM t ORDER BY rowid", []).unwrap()
}

#[test]
fn a_statement_is_planned_once_whatever_its_values() {
    let (_folder, path) = first_version();
    let db = format(1).open(&path).unwrap();
    db.run("CREATE INDEX by_a ON t (a)", []).unwrap();
    let sql = "SELECT count(*) FROM t WHERE a = ?";
    assert_eq!([1, 2, 3].map(|a| db.value::<u8>(sql, [a]).unwrap()), [1, 0, 0]);
    assert_eq!(db.prepare(sql).unwrap().get_status(rusqlite::StatementStatus::RePrepare), 0);
}

#[test]
fn an_older_file_is_read_as_the_newest_format_and_not_changed() {
    let (_folder, path) = first_version();
    let before = fs::read(&path).unwrap();
    let db = format(2).open(&path).unwrap();
    assert_eq!(rows(&db), [(1, 2)]);
    assert_eq!(db.column::<u8>("SELECT c FROM u ORDER BY rowid", []).unwrap(), [0; 0]);
    db.atomically(|| Ok(rows(&db))).unwrap();
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn the_first_write_migrates_and_an_older_release_then_refuses() {
    let (_folder, path) = first_version();
    let db = format(2).open(&path).unwrap();
    let added: u8 = db.value("INSERT INTO small (n) VALUES (3) RETURNING n", []).unwrap();
    assert_eq!((added, rows(&db)), (3, vec![(1, 2)]));
    let refusal = explain(&format(1).open(&path).err().unwrap());
    assert!(refusal.contains("upgrade blindpair"), "{refusal}");
}

#[test]
fn a_failed_transaction_takes_its_migration_back() {
    let (_folder, path) = first_version();
    let db = format(2).open(&path).unwrap();
    let failed = db.atomically::<()>(|| {
        db.insert("u", &[("c", &1)])?;
        bail!("no")
    });
    assert!(failed.is_err() && format(1).open(&path).is_ok());
    assert_eq!(rows(&db), [(1, 2)]);
    db.insert("u", &[("c", &1)]).unwrap();
    assert!(format(1).open(&path).is_err());
}

#[test]
fn a_file_keeps_its_format_until_a_write_needs_a_newer_table_column_or_value() {
    for (table, column) in [("u", "c"), ("t", "b"), ("small", "n")] {
        let (_folder, path) = first_version();
        let mut db = format(2).open(&path).unwrap();
        db.keep_format();
        db.insert("t", &[("a", &5), ("b", &None::<u8>)]).unwrap();
        assert!(db.insert("small", &[("n", &500)]).is_err());
        assert_eq!(rows(&db), [(1, 2), (5, 2)]);
        assert!(format(1).open(&path).is_ok());
        db.insert(table, &[(column, &50)]).unwrap();
        assert!(format(1).open(&path).is_err() && format(2).open(&path).is_ok());
    }
}

#[test]
fn a_reader_follows_a_migration_that_another_program_makes() {
    let (_folder, path) = first_version();
    let [reader, writer] = [(); 2].map(|()| format(2).open(&path).unwrap());
    assert_eq!(rows(&reader), [(1, 2)]);
    writer.run("UPDATE t SET b = 9", []).unwrap();
    assert_eq!(reader.reading(|| Ok(rows(&reader))).unwrap(), [(1, 9)]);
}

#[test]
fn a_reader_recovers_from_the_journal_of_a_crash() {
    let (folder, path) = first_version();
    let db = format(2).open(&path).unwrap();
    // With so small a cache, the transaction reaches the file before it commits.
    db.connection.execute_batch("PRAGMA cache_size = 1").unwrap();
    let crashed = folder.path().join("crashed.db");
    db.atomically(|| {
        db.run("INSERT INTO t (a) VALUES (zeroblob(1000000))", [])?;
        fs::copy(&path, &crashed)?;
        Ok(fs::copy(path.with_extension("db-journal"), crashed.with_extension("db-journal"))?)
    })
    .unwrap();
    assert!(crashed.metadata().unwrap().len() > 500_000);
    assert_eq!(rows(&format(2).open(&crashed).unwrap()), [(1, 2)]);
    assert!(format(1).open(&crashed).is_ok());
}

#[test]
fn an_added_trigger_is_refused_whatever_its_name() {
    let (_folder, path) = first_version();
    let change = |sql| Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    change("CREATE INDEX mine ON t (a); ANALYZE");
    assert!(format(1).open(&path).is_ok());
    change("CREATE TRIGGER sqlite2 AFTER INSERT ON t BEGIN DELETE FROM t; END");
    assert!(explain(&format(1).open(&path).err().unwrap()).contains("altered"));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_moved_while_open_says_so() {
    let (folder, path) = first_version();
    let db = format(1).open(&path).unwrap();
    fs::rename(&path, folder.path().join("elsewhere")).unwrap();
    assert!(explain(&db.insert("t", &[("a", &2)]).unwrap_err()).contains("moved"));
}
