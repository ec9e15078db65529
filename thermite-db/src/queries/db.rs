//! The salsa database, its inputs and its keys.

use std::{
    collections::BTreeMap,
    mem,
    ops::{Deref, DerefMut},
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use salsa::{Durability, Setter};
use thermite_ladder::STACK_SIZE;
use thermite_ladder::ir::{
    Name,
    builtin::{PRELUDE, PRELUDE_PACKAGE, PRELUDE_PREFIX},
};
use thermite_syntax::ItemSpan;

use super::{lean::Aim, standard};
use crate::{
    base::{error::Error, report::Finding, workers},
    store::solver::Services,
    workspace::{
        foreign::Rust,
        package::{About, Dependencies},
        policy::Policy,
    },
};

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn services(&self) -> &Services;
    fn fork(&self) -> Database;
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    pub(crate) services: Services,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn services(&self) -> &Services {
        &self.services
    }

    fn fork(&self) -> Database {
        self.clone()
    }
}

pub(crate) type Observer = Box<dyn Fn(salsa::Event) + Send + Sync>;

impl Database {
    pub(crate) fn new(services: Services, proving: thermite_ladder::Settings, observer: Option<Observer>) -> Database {
        let db = Database { storage: salsa::Storage::new(observer), services };
        let prelude = File::builder("<prelude>".into(), PRELUDE_PACKAGE.into(), PRELUDE.into(), None, Mutex::default())
            .durability(Durability::HIGH);
        let (files, faults, aim, policy, about, rust, dependencies, dependency_files) = Default::default();
        let prelude = prelude.new(&db);
        let of_std = |&(path, text): &(&str, &str)| {
            let file = File::builder(path.into(), standard::PACKAGE.into(), text.into(), None, Mutex::default());
            file.durability(Durability::HIGH).new(&db)
        };
        let std_files = standard::FILES.iter().map(of_std).collect();
        Inputs::new(
            &db,
            files,
            prelude,
            std_files,
            faults,
            proving,
            true,
            true,
            aim,
            policy,
            about,
            rust,
            dependencies,
            dependency_files,
        );
        db
    }

    /// Unwinds if the work is cancelled.
    pub(crate) fn checkpoint(&self) {
        salsa::Database::unwind_if_revision_cancelled(self);
        self.services.checkpoint(&salsa::Database::cancellation_token(self));
    }

    /// Whether a change waits for this handle.
    pub(crate) fn is_superseded(&self) -> bool {
        salsa::Cancelled::catch(AssertUnwindSafe(|| salsa::Database::unwind_if_revision_cancelled(self))).is_err()
    }

    pub(crate) fn texts(&self) -> BTreeMap<String, Arc<str>> {
        Inputs::get(self).files(self).iter().map(|file| (file.path(self).clone(), file.text(self).clone())).collect()
    }

    /// Makes these the files of a copy.
    pub(crate) fn set_texts(&mut self, texts: &BTreeMap<String, Arc<str>>) {
        let mut files = Vec::new();
        for (path, text) in texts {
            let new =
                |db: &Database| File::new(db, path.clone(), Name::default(), text.clone(), None, Mutex::default());
            let file = file_named(self, path).unwrap_or_else(|| new(self));
            if file.text(self) != text {
                file.set_text(self).to(text.clone());
            }
            files.push(file);
        }
        if *Inputs::get(self).files(self) != files {
            Inputs::get(self).set_files(self).to(files);
        }
    }
}

/// A handle for threads that are not ours. The last handle frees every tree, so each is dropped on a deep stack.
pub(crate) struct Handle(Option<Database>);

impl Handle {
    pub(crate) fn new(db: Database) -> Handle {
        Handle(Some(db))
    }

    /// Cancels the work of all other handles, and waits for them to be dropped. If that takes longer than `patience`,
    /// the database is left to them, and the one from `anew` takes its place.
    pub(crate) fn claim(&mut self, patience: Duration, anew: impl FnOnce() -> Database) {
        let (mut own, (sender, claimed)) = (Handle(self.0.take()), mpsc::channel());
        let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            salsa::Database::trigger_cancellation(&mut *own);
            let _ = sender.send(own);
        });
        *self = claimed.recv_timeout(patience).unwrap_or_else(|_| Handle::new(anew()));
    }

    /// Runs a question on a deep stack, with a meter of its own.
    pub(crate) fn ask<T: Send>(&self, question: impl FnOnce(&Database) -> Result<T, Error> + Send) -> Result<T, Error> {
        let mut db = Database::clone(self);
        db.services.meter = Arc::default();
        match workers::run(move || question(&db)) {
            // To a thread that waits for its query, one that a change has unwound looks as if it had panicked.
            Err(Error::Bug(_)) if self.is_superseded() => Err(Error::Cancelled),
            answer => answer,
        }
    }
}

impl Deref for Handle {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.0.as_ref().expect("it is taken only on drop")
    }
}

impl DerefMut for Handle {
    fn deref_mut(&mut self) -> &mut Database {
        self.0.as_mut().expect("it is taken only on drop")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(db) = self.0.take() {
            workers::run_to_completion(|| mem::drop(db));
        }
    }
}

#[salsa::input(singleton)]
pub(crate) struct Inputs {
    /// Sorted by path.
    pub(crate) files: Vec<File>,
    #[returns(copy)]
    pub(crate) prelude: File,
    pub(crate) std_files: Vec<File>,
    /// What is wrong with the package besides its files.
    pub(crate) faults: Vec<Finding>,
    pub(crate) proving: thermite_ladder::Settings,
    #[returns(copy)]
    pub(crate) battery: bool,
    /// Whether a failure is worth the search for a witness.
    #[returns(copy)]
    pub(crate) explains: bool,
    #[returns(copy)]
    pub(crate) aim: Aim,
    /// The manifest's, under the caller's settings. No query that reaches a solver reads it.
    #[returns(copy)]
    pub(crate) policy: Policy,
    /// Boxed, since a debug build of salsa makes a whole page of this struct on the caller's stack.
    #[returns(deref)]
    pub(crate) about: Box<About>,
    pub(crate) rust: Rust,
    pub(crate) dependencies: Dependencies,
    /// Of all those packages, each after the ones that it depends on.
    pub(crate) dependency_files: Vec<File>,
}

impl Inputs {
    /// Those of the dependencies, and then the package's own.
    pub(crate) fn all_files(self, db: &dyn Db) -> impl Iterator<Item = File> {
        self.dependency_files(db).iter().chain(self.files(db)).copied()
    }

    /// The same after those that come with the toolchain.
    pub(crate) fn every_file(self, db: &dyn Db) -> impl Iterator<Item = File> {
        [self.prelude(db)].into_iter().chain(self.std_files(db).iter().copied()).chain(self.all_files(db))
    }

    /// For an answer that has no place for findings, and would mislead without a part of the package.
    pub(crate) fn require_readable(self, db: &dyn Db) -> Result<(), crate::base::error::Error> {
        let mut faults = self.faults(db).iter().chain(self.all_files(db).flat_map(|file| file.fault(db)));
        faults.next().map_or(Ok(()), |fault| {
            let place =
                fault.location.as_ref().map_or("the package".into(), |it| format!("{}, at line {},", it.file, it.line));
            let help = fault.suggested_move.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            Err(crate::base::error::Error::Invalid(format!("{place} cannot be read: {}{help}", fault.message)))
        })
    }
}

#[salsa::input(debug)]
pub(crate) struct File {
    pub(crate) path: String,
    /// Empty for the package in hand.
    pub(crate) package: Name,
    /// Empty if there is a fault.
    pub(crate) text: Arc<str>,
    /// Why the file has no text.
    pub(crate) fault: Option<Finding>,
    /// Lets the next split reuse the last. It only saves time: the spans are a function of the text.
    pub(crate) last_split: Mutex<Option<Split>>,
}

#[derive(Debug)]
pub(crate) struct Split {
    pub(crate) text: Arc<str>,
    pub(crate) spans: Arc<[ItemSpan]>,
}

/// The text of one item, wherever it stands.
#[salsa::interned(debug)]
pub(crate) struct ItemText<'db> {
    #[returns(deref)]
    pub(crate) text: String,
}

/// A core name, which any number of items may define. It is the key of every query about an item.
#[salsa::interned(debug)]
pub(crate) struct Def<'db> {
    pub(crate) name: Name,
}

impl<'db> Def<'db> {
    pub(crate) fn of(db: &'db dyn Db, name: &Name) -> Def<'db> {
        Def::new(db, name.clone())
    }
}

/// Of the package in hand, or of a dependency.
pub(crate) fn any_file_named(db: &dyn Db, path: &str) -> Option<File> {
    file_named(db, path).or_else(|| Inputs::get(db).dependency_files(db).iter().copied().find(|it| it.path(db) == path))
}

pub(crate) fn file_named(db: &dyn Db, path: &str) -> Option<File> {
    let files = Inputs::get(db).files(db);
    files.binary_search_by(|file| file.path(db).as_str().cmp(path)).ok().map(|index| files[index])
}

pub(crate) fn is_prelude(name: &str) -> bool {
    name.starts_with(PRELUDE_PREFIX)
}
