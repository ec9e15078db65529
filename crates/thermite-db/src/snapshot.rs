//! One state of a package, which answers questions.

use std::{fmt, sync::Arc};

use crate::{
    Error, Formatting, Migration, Report, Settings, check,
    db::{Database, Handle},
    formatting, migration, workers,
};

/// One state of a [`crate::Host`]. It is cheap, and may be sent to another thread.
///
/// Once the host takes a change, work in progress ends with [`Error::Cancelled`]. The change waits for the snapshot to
/// be dropped, so do not keep one.
pub struct Snapshot {
    db: Handle,
    settings: Settings,
}

/// How far a check has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The item that just got its verdict.
    pub item: &'a str,
    /// How many have one.
    pub done: usize,
    /// How many will.
    pub total: usize,
}

impl Snapshot {
    pub(crate) fn new(db: Database, settings: Settings) -> Snapshot {
        Snapshot { db: Handle::new(db), settings }
    }

    /// Checks every item.
    pub fn check(&self) -> Result<Report, Error> {
        self.check_items(&[], |_| {})
    }

    /// Checks the named items and all that they depend on; every item, if none is named.
    ///
    /// `on_progress` is called from other threads, one at a time, and not at all for a report found in the cache.
    pub fn check_items(
        &self,
        names: &[&str],
        mut on_progress: impl FnMut(Progress<'_>) + Send,
    ) -> Result<Report, Error> {
        let settings = &self.settings;
        self.ask(|db| check::check(db, settings, names, &mut on_progress))
    }

    /// The text that each file has in the one layout. Nothing is changed or written.
    pub fn format(&self) -> Result<Formatting, Error> {
        self.ask(|db| Ok(formatting::format(db)))
    }

    /// The text that each file has without the first implementation's spellings. Nothing is changed or written.
    ///
    /// If there is anything to rewrite, the package is checked with and without the rewrites.
    pub fn migrate(&self) -> Result<Migration, Error> {
        let settings = &self.settings;
        self.ask(|db| migration::migrate(db, settings))
    }

    /// Answers on a deep stack, with a meter of its own.
    pub(crate) fn ask<T: Send>(&self, question: impl FnOnce(&Database) -> Result<T, Error> + Send) -> Result<T, Error> {
        let mut db = Database::clone(&self.db);
        db.services.meter = Arc::default();
        workers::run(move || question(&db))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("settings", &self.settings).finish_non_exhaustive()
    }
}
