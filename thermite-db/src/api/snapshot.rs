//! One state of a package, which answers questions.

use std::{fmt, path::PathBuf, sync::Arc};

#[cfg(feature = "repair")]
use crate::tools::repair::{self, Event, Orders, Proposer, Repair};
use crate::{
    base::{
        cancel::Cancel,
        error::Error,
        report::{Finding, ItemReport, Report},
        settings::Settings,
        shard::Shard,
    },
    build::{
        Emitted,
        review::{self, Opinion, Review},
        smt,
    },
    driver::{
        self, Activity, Progress,
        stream::{self, Wanted},
    },
    ide::{
        Editor, Symbol,
        contract::{self, Contract},
        doc::{self, Doc},
        edit,
        formatting::{self, Formatting},
        goal::{self, Goal},
        symbols,
    },
    queries::{
        db::{Database, Inputs},
        image::Source,
        lease::View,
    },
    tools::{
        diff::{self, Diff},
        machines::{self, Certificate, Composition, Exploration, Limits},
    },
    workspace::package::{self, Pinned, Pinning},
};

/// One state of a [`crate::Host`]. It is cheap, and may be sent to another thread.
///
/// Once the host takes a change, work in progress and later questions end with [`Error::Cancelled`]. The snapshot then
/// still gives its files, and serves as the older side of [`Snapshot::diff`] and [`Snapshot::check_changes`].
pub struct Snapshot {
    db: View,
    settings: Settings,
}

impl Snapshot {
    pub(crate) fn new(db: View, settings: Settings) -> Snapshot {
        Snapshot { db, settings }
    }

    /// Makes its work end with [`Error::Cancelled`] once `cancel` is set or its deadline has come. A query that
    /// is running is interrupted. Other snapshots go on.
    pub fn until(mut self, cancel: &Cancel) -> Snapshot {
        let cancel = cancel.clone();
        self.db.services = self.db.services.until(move || cancel.is_cancelled());
        self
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
        self.ask(|db| driver::check(db, settings, names, &mut on_progress))
    }

    /// For naming a slow item while a check runs.
    pub fn activity(&self) -> Activity {
        Activity(self.db.services.busy_items.clone())
    }

    /// Checks one shard of the items. Once the caches of all shards are copied together, a whole check needs no solver.
    pub fn check_shard(&self, shard: Shard, mut on_progress: impl FnMut(Progress<'_>) + Send) -> Result<Report, Error> {
        let settings = &self.settings;
        self.ask(|db| driver::check_some(db, settings, &[], Some(shard), &mut on_progress))
    }

    /// Gives what is wrong outside the items of one file, and then each item's verdict, without a scope, as soon as it
    /// is known. Errors, and the item at the offset `first`, are taken up before the rest.
    ///
    /// The callbacks are called from other threads, one at a time.
    pub fn check_file(
        &self,
        path: &str,
        first: Option<usize>,
        mut on_fault: impl FnMut(Finding) + Send,
        mut on_verdict: impl FnMut(ItemReport) + Send,
    ) -> Result<(), Error> {
        let (settings, wanted) = (&self.settings, Wanted { first: &[path], offset: first, whole: false });
        self.ask(|db| stream::check(db, settings, wanted, &mut on_fault, &mut on_verdict))
    }

    /// The same for some files in turn, with `first` in the first of them, and then for the items of all other files.
    /// While a slow item keeps that going, the verdicts of the named files are given again, each once it has a scope.
    pub fn check_starting_with(
        &self,
        paths: &[&str],
        first: Option<usize>,
        mut on_fault: impl FnMut(Finding) + Send,
        mut on_verdict: impl FnMut(ItemReport) + Send,
    ) -> Result<(), Error> {
        let (settings, wanted) = (&self.settings, Wanted { first: paths, offset: first, whole: true });
        self.ask(|db| stream::check(db, settings, wanted, &mut on_fault, &mut on_verdict))
    }

    /// What is left to do in an item: what is given and wanted at each hole, and the state of every obligation.
    pub fn goal(&self, item: &str) -> Result<Goal, Error> {
        let settings = &self.settings;
        self.ask(|db| {
            let name = edit::find_item(db, item)?;
            Ok(goal::goal(db, &name, &driver::check(db, settings, &[&name], &mut |_| {})?))
        })
    }

    /// An item's signature and clauses, as data. Nothing is checked.
    pub fn contract(&self, item: &str) -> Result<Contract, Error> {
        self.ask(|db| contract::contract(db, &edit::find_item(db, item)?))
    }

    /// Each source file's path and text, in order.
    pub fn files(&self) -> Vec<(String, Arc<str>)> {
        texts(self.db.image().files)
    }

    /// The same of its dependencies, whose paths count from its own folder.
    pub fn dependency_files(&self) -> Vec<(String, Arc<str>)> {
        texts(self.db.image().dependency_files)
    }

    /// Writes `forge.lock` so that it pins each dependency as it now is. Load the package again afterwards.
    pub fn lock(&self) -> Result<Vec<Pinned>, Error> {
        self.ask(|db| {
            let inputs = Inputs::get(db);
            let (about, dependencies) = (inputs.about(db), inputs.dependencies(db));
            if !inputs.faults(db).is_empty() {
                inputs.require_readable(db)?;
            } else if about.settings_files.is_empty() {
                return Err(Error::Invalid("only a package with a forge.toml has a lock".into()));
            }
            package::pin(about, dependencies, db.services.backend.version(), Pinning::All)?;
            let pinned = dependencies.all.iter().map(|(name, it)| Pinned {
                package: name.to_string(),
                digest: it.digest.clone(),
                changed: dependencies.unpinned.contains_key(name),
            });
            Ok(pinned.collect())
        })
    }

    /// The public items of a dependency, or of this package, with their comments and no bodies. Nothing is checked.
    pub fn doc(&self, package: Option<&str>, item: Option<&str>) -> Result<Doc, Error> {
        self.ask(|db| doc::doc(db, package, item))
    }

    /// Fails with the reason if the manifest or a source file could not be read.
    pub fn require_readable(&self) -> Result<(), Error> {
        self.ask(|db| Inputs::get(db).require_readable(db))
    }

    /// The text that each file has in the one layout. Nothing is changed or written.
    pub fn format(&self) -> Result<Formatting, Error> {
        self.ask(|db| Ok(formatting::format(db)))
    }

    /// Looks for proofs of the items below L3, on a copy of the package. Nothing is changed or written.
    ///
    /// With no proposer the cascade runs alone. The battery always runs, and the aim is always a proof.
    #[cfg(feature = "repair")]
    pub fn repair(
        &self,
        orders: &Orders,
        proposer: Option<&dyn Proposer>,
        mut on_event: impl FnMut(&Event) + Send,
    ) -> Result<Repair, Error> {
        let settings = &self.settings;
        self.ask(|db| repair::run(db, settings, orders, proposer, &mut on_event))
    }

    /// The contracts of the named fns, or of all, with their scores and what reviewers have said.
    pub fn review(&self, names: &[&str]) -> Result<Review, Error> {
        let settings = &self.settings;
        self.ask(|db| review::review(db, settings, names))
    }

    /// Writes answers to the package's file of reviews, in the place of the same reviewers' earlier ones.
    pub fn record_opinions(&self, opinions: &[Opinion]) -> Result<(), Error> {
        self.ask(|db| review::record(db, opinions))
    }

    /// Proves or searches the named machines and systems of `forge.toml`, or all.
    pub fn explore(&self, names: &[&str], limits: &Limits) -> Result<Vec<Exploration>, Error> {
        let settings = &self.settings;
        self.ask(|db| machines::explore_all(db, settings, names, limits))
    }

    /// Each reason why a machine's certificate is void; none if it stands, and has been found again.
    pub fn recheck_machine(&self, certificate: &Certificate, limits: &Limits) -> Result<Vec<String>, Error> {
        let settings = &self.settings;
        self.ask(|db| machines::recheck(db, settings, certificate, limits))
    }

    /// Checks the wiring of a system, or of the only one, and searches it. `file` is for its wires' fns, by default
    /// `src/SYSTEM_wires.th`. Nothing is written.
    pub fn compose(&self, system: Option<&str>, file: Option<&str>, limits: &Limits) -> Result<Composition, Error> {
        let settings = &self.settings;
        self.ask(|db| machines::compose(db, settings, system, file, limits))
    }

    /// What has become of the contracts of an older version, and of its trust, rows and levels.
    pub fn diff(&self, older: &Snapshot) -> Result<Diff, Error> {
        let (settings, old) = (&self.settings, older.db.revisit(&self.db));
        self.ask(move |db| diff::diff(&old, db, settings))
    }

    /// Reports only on the items that differ from those of an older version, on all that depend on them, and on what
    /// those rest on if it is not certified.
    pub fn check_changes(
        &self,
        older: &Snapshot,
        mut on_progress: impl FnMut(Progress<'_>) + Send,
    ) -> Result<Report, Error> {
        let (settings, old) = (&self.settings, older.db.revisit(&self.db));
        self.ask(move |db| diff::check_changes(&old, db, settings, &mut on_progress))
    }

    /// The files and folders that the package and its dependencies are read from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let image = self.db.image();
        if image.about.is_in_memory {
            return Vec::new();
        } else if image.about.settings_files.is_empty() {
            return image.files.into_iter().map(|(_, path, _)| path.into()).collect();
        }
        let packages = [&image.about].into_iter().chain(image.dependencies.all.values().map(|it| &it.about));
        let of_one = |about: &package::About| {
            let names = about.settings_files.keys().map(String::as_str).chain(["src"]);
            Vec::from_iter(names.map(|name| about.package.root.join(name)))
        };
        packages.flat_map(of_one).collect()
    }

    /// Each query that the proofs ask of the solver, as one SMT-LIB script.
    pub fn emit_smt(&self) -> Result<Emitted, Error> {
        let settings = &self.settings;
        self.ask(|db| smt::emit(db, settings))
    }

    /// The theorems that Lean accepts, as one file that it checks with nothing else. It fails if there is no Lean.
    #[cfg(feature = "lean")]
    pub fn emit_lean(&self) -> Result<Emitted, Error> {
        let settings = &self.settings;
        self.ask(|db| crate::build::theorems::emit(db, settings))
    }

    /// Answers on a deep stack, with a meter of its own.
    pub(crate) fn ask<T: Send>(&self, question: impl FnOnce(&Database) -> Result<T, Error> + Send) -> Result<T, Error> {
        self.db.ask(question)
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }
}

fn texts(files: Vec<Source>) -> Vec<(String, Arc<str>)> {
    files.into_iter().map(|(_, path, contents)| (path, contents.unwrap_or_default())).collect()
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Snapshot {
    /// For questions about places in one file.
    pub fn editor<'a>(&'a self, path: &'a str) -> Editor<'a> {
        Editor::new(&self.db, path)
    }

    /// Every item of the package, in source order.
    pub fn symbols(&self) -> Result<Vec<Symbol>, Error> {
        self.ask(|db| Ok(Inputs::get(db).files(db).iter().flat_map(|file| symbols(db, *file)).collect()))
    }
}
