//! The jobs and their events, in SQLite. Whatever has been acknowledged is on the disk.

use std::{fs::OpenOptions, os::unix::fs::OpenOptionsExt, path::Path};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Result, Row, params};
use serde::Serialize;
use serde_json::Value;

use crate::output::answer::Failure;

const FORMAT: i32 = 1;
/// "THRM".
const APPLICATION: i32 = 0x5448_524d;
/// A job that has been started so often may be what ends the server.
const MAX_STARTS: u32 = 3;

const TABLES: &str = "
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  state TEXT NOT NULL CHECK (state IN ('queued', 'running', 'done', 'cancelled', 'failed')),
  submitted INTEGER NOT NULL DEFAULT (unixepoch()),
  starts INTEGER NOT NULL DEFAULT 0,
  cancel_requested INTEGER NOT NULL DEFAULT 0,
  scripted INTEGER NOT NULL,
  request TEXT NOT NULL,
  files TEXT NOT NULL,
  result TEXT,
  error TEXT
);
CREATE TABLE events (
  job INTEGER NOT NULL REFERENCES jobs,
  seq INTEGER NOT NULL,
  event TEXT NOT NULL,
  PRIMARY KEY (job, seq)
) WITHOUT ROWID;";

const COLUMNS: &str = "id, state, submitted, starts, cancel_requested, scripted, request, error";

pub(super) struct Store(Connection);

#[derive(Serialize)]
pub(super) struct Job {
    pub(super) id: i64,
    pub(super) state: String,
    /// In seconds since 1970.
    submitted: i64,
    pub(super) starts: u32,
    pub(super) cancel_requested: bool,
    pub(super) scripted: bool,
    pub(super) request: Value,
    pub(super) error: Option<String>,
    /// Only when one job is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) result: Option<Value>,
}

impl Job {
    fn of(row: &Row) -> Result<Job> {
        Ok(Job {
            id: row.get(0)?,
            state: row.get(1)?,
            submitted: row.get(2)?,
            starts: row.get(3)?,
            cancel_requested: row.get(4)?,
            scripted: row.get(5)?,
            request: row.get(6)?,
            error: row.get(7)?,
            result: None,
        })
    }

    pub(super) fn is_finished(&self) -> bool {
        !matches!(&*self.state, "queued" | "running")
    }
}

impl Store {
    /// No other process can use the file until this one ends.
    pub(super) fn open(path: &Path) -> Result<Store, Failure> {
        let fault = |why: String| Failure::usage(format!("{} {why}; choose another --database", path.display()));
        let created = OpenOptions::new().append(true).create(true).mode(0o600).open(path);
        created.map_err(|error| fault(format!("cannot be written: {error}")))?;
        let unusable = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => fault("is in use by another server".into()),
            _ => fault(format!("cannot be used: {error}")),
        };
        let connection = Connection::open(path).map_err(unusable)?;
        let lock = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE";
        connection.execute_batch(lock).map_err(unusable)?;
        let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) \
                     FROM pragma_application_id, pragma_user_version";
        let marks: (i32, i32, i64) = connection.query_one(marks, [], |row| row.try_into()).map_err(unusable)?;
        let start = match marks {
            (0, 0, 0) => format!("{TABLES} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"),
            (APPLICATION, FORMAT, _) => String::new(),
            (APPLICATION, format, _) => {
                return Err(fault(format!("has format {format}, and this forge reads {FORMAT}")));
            }
            _ => return Err(fault("is a database of something else".into())),
        };
        let recovery = format!(
            "{start}
             UPDATE jobs SET state = 'cancelled' WHERE state = 'running' AND cancel_requested;
             UPDATE jobs SET state = 'failed', error = 'the server ended {MAX_STARTS} times while it ran'
               WHERE state = 'running' AND starts >= {MAX_STARTS};
             UPDATE jobs SET state = 'queued' WHERE state = 'running';
             COMMIT; PRAGMA journal_mode = WAL"
        );
        connection.execute_batch(&recovery).map_err(unusable)?;
        Ok(Store(connection))
    }

    pub(super) fn submit(&self, request: &Value, files: &Value, scripted: bool) -> Result<i64> {
        let insert = "INSERT INTO jobs (state, request, files, scripted) VALUES ('queued', ?, ?, ?)";
        self.0.execute(insert, params![request, files, scripted]).map(|_| self.0.last_insert_rowid())
    }

    pub(super) fn queued(&self) -> Result<u32> {
        self.0.query_one("SELECT count(*) FROM jobs WHERE state = 'queued'", [], |row| row.get(0))
    }

    /// The newest first.
    pub(super) fn list(&self, before: i64, limit: u32) -> Result<Vec<Job>> {
        let select = format!("SELECT {COLUMNS} FROM jobs WHERE id < ? ORDER BY id DESC LIMIT ?");
        self.0.prepare(&select)?.query_map(params![before, limit], Job::of)?.collect()
    }

    pub(super) fn job(&self, id: i64) -> Result<Option<Job>> {
        let select = format!("SELECT {COLUMNS}, result FROM jobs WHERE id = ?");
        self.0.query_one(&select, [id], |row| Ok(Job { result: row.get(8)?, ..Job::of(row)? })).optional()
    }

    /// Marks the oldest job that waits as running, and gives it with its files.
    pub(super) fn take(&self, scripted: bool) -> Result<Option<(Job, Value)>> {
        let update = format!(
            "UPDATE jobs SET state = 'running', starts = starts + 1, scripted = (scripted AND starts > 0) OR ? \
             WHERE id = (SELECT min(id) FROM jobs WHERE state = 'queued') RETURNING {COLUMNS}, files"
        );
        self.0.query_one(&update, [scripted], |row| Ok((Job::of(row)?, row.get(8)?))).optional()
    }

    pub(super) fn request_cancel(&self, id: i64) -> Result<()> {
        let update = "UPDATE jobs SET cancel_requested = 1, state = iif(state = 'queued', 'cancelled', state) \
                      WHERE id = ? AND state IN ('queued', 'running')";
        self.0.execute(update, [id]).map(drop)
    }

    pub(super) fn finish(&self, id: i64, state: &str, result: Option<Value>, error: Option<&str>) -> Result<()> {
        let update = "UPDATE jobs SET state = ?, result = ?, error = ? WHERE id = ?";
        self.0.execute(update, params![state, result, error, id]).map(drop)
    }

    /// A job's events are numbered from 1, with no gap.
    pub(super) fn append(&self, id: i64, event: &str) -> Result<()> {
        let insert = "INSERT INTO events SELECT ?1, coalesce(max(seq), 0) + 1, ?2 FROM events WHERE job = ?1";
        self.0.execute(insert, params![id, event]).map(drop)
    }

    pub(super) fn events(&self, id: i64, after: i64, limit: u32) -> Result<Vec<(i64, Value)>> {
        let select = "SELECT seq, event FROM events WHERE job = ? AND seq > ? ORDER BY seq LIMIT ?";
        self.0.prepare(select)?.query_map(params![id, after, limit], |row| row.try_into())?.collect()
    }
}
