//! SQLite's errors in words that say what to do.

use rusqlite::{ErrorCode, ffi};

pub(super) const USE_A_WHOLE_COPY: &str = "Nothing was changed; use a whole copy of it";

/// An error and its causes on one line, with what to do in place of SQLite's own words.
pub fn explain(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        let from_sqlite = cause.downcast_ref().and_then(rusqlite::Error::sqlite_error);
        if let Some(advice) = from_sqlite.and_then(advice) {
            parts.push(advice.to_owned());
            break;
        }
        parts.push(cause.to_string());
    }
    parts.join(": ")
}

fn advice(error: &ffi::Error) -> Option<&'static str> {
    if error.extended_code == ffi::SQLITE_READONLY_DBMOVED {
        return Some(
            "the file was moved, renamed or deleted while open; put it back and try again",
        );
    }
    Some(match error.code {
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => {
            "the database is locked by another program; close that and try again"
        }
        ErrorCode::DiskFull => "the disk is full; free some space and try again",
        ErrorCode::SystemIoFailure => {
            "the disk refused the write and may be full; free some space and try again"
        }
        ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied => {
            "the file or its folder is read-only; make it writable and try again"
        }
        ErrorCode::NotADatabase => "it is not a blindpair database; check the path",
        ErrorCode::DatabaseCorrupt => {
            "the file is damaged or cut off. Nothing was changed; use a whole copy of it"
        }
        _ => return None,
    })
}
