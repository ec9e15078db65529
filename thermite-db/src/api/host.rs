//! The owner of a package's files, which takes changes.

use std::{
    fmt, mem,
    path::Path,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use thermite_ladder::{ir::Name, solver::Solver};

use super::{
    editing::{self, Edited},
    snapshot::Snapshot,
};
use crate::{
    base::{
        cancel::Cancel,
        error::Error,
        report::{FindingKind, Level},
        settings::Settings,
        workers,
    },
    ide::edit::{Edit, Saving},
    queries::{
        db::{Database, Handle, Inputs, Observer, file_named},
        image::{self, Image, KnownFiles},
        lean::Aim,
        lease::{Lease, View},
    },
    store::{
        Storage, Store,
        isolation::Isolation,
        solver::{self, Backend, Services, lock},
    },
    workspace::{
        package::{self, About, Contents, Loaded, Package, Tree},
        policy::Policy,
    },
};

/// How long a change waits for cancelled work. That may never end: its callback may be what is making the change.
const PATIENCE: Duration = Duration::from_secs(1);

/// Holds the files of one package, and all that has been computed from them.
///
/// A change cancels the work of every [`Snapshot`] that was taken before it.
pub struct Host {
    pub(crate) db: Handle,
    /// That of the snapshots since the last change.
    lease: Mutex<Weak<Lease>>,
    pub(super) settings: Settings,
    /// As the manifest has it.
    policy: Policy,
    known_files: KnownFiles,
    revision: u64,
}

impl Host {
    /// A host with no files, which solves in this process. It fails if no Z3 of the right version is found.
    pub fn new(settings: Settings) -> Result<Host, Error> {
        let z3 = solver::z3()?;
        let version = z3.version().to_owned();
        Ok(Host::with_backend(settings, Backend::new(Box::new(z3), &version, None), None))
    }

    /// A host with no files, which runs all but short queries in other processes. One that explodes in time or memory
    /// then costs only its own obligation, and a change ends it at once. cvc5 is used too, if it is on `PATH`.
    pub fn isolated(settings: Settings, isolation: Isolation) -> Result<Host, Error> {
        Ok(Host::with_backend(settings, isolation.backend()?, None))
    }

    /// A host with no files, which sends every query to `solver`, and loads no Z3.
    ///
    /// A certificate then rests on that solver. `name` stands for it in audits and in the keys of stored results, so
    /// give it a new one whenever its answers may change.
    pub fn with_solver(settings: Settings, name: &str, solver: impl Solver + Send + 'static) -> Host {
        Host::with_backend(settings, Backend::new(Box::new(solver), &format!("{name} (the caller's own)"), None), None)
    }

    pub(crate) fn with_backend(settings: Settings, backend: Backend, observer: Option<Observer>) -> Host {
        let proving = thermite_ladder::Settings { has_cvc5: backend.cvc5.is_some(), ..Default::default() };
        let db = Handle::new(Database::new(Services::new(backend), proving, observer));
        let (lease, policy, known_files) = Default::default();
        let mut host = Host { db, lease, settings: settings.clone(), policy, known_files, revision: 0 };
        host.set_settings(settings);
        Host { revision: 0, ..host }
    }

    /// The current state, to be asked questions, on any thread.
    pub fn snapshot(&self) -> Snapshot {
        let mut lent = lock(&self.lease);
        let lease = lent.upgrade().unwrap_or_else(|| Lease::new(&self.db));
        *lent = Arc::downgrade(&lease);
        Snapshot::new(View { lease, services: self.db.services.clone() }, self.settings.clone())
    }

    /// Grows with each change that makes a difference. Loading the same files again makes none.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Makes one move of the goal loop, and checks the package before and after it.
    ///
    /// It fails, with nothing changed, if the address is unknown, the code does not fit there, or the item has not
    /// the expected hash. A move that leaves the item wrong is no failure: the goal says what is wrong.
    ///
    /// ```
    /// use thermite_db::{Change, Edit, Host, Saving, Settings, Status};
    ///
    /// let mut host = Host::new(Settings::default())?;
    /// host.set_file("next.th", "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { ?0 }");
    /// assert_eq!(host.snapshot().goal("next")?.holes[0].want[0].text, "result == x + 1");
    ///
    /// let edited = host.edit(&Edit::new("next.?0", Change::Fill("x + 1".into())), Saving::InMemory)?;
    /// assert_eq!(edited.goal.unwrap().verdict.status, Status::Certified);
    /// # Ok::<(), thermite_db::Error>(())
    /// ```
    pub fn edit(&mut self, edit: &Edit, saving: Saving) -> Result<Edited, Error> {
        editing::apply(self, edit, saving, None)
    }

    /// The same, until `cancel` is set. That ends only the checks, so the move may have been made all the same.
    pub fn edit_until(&mut self, edit: &Edit, saving: Saving, cancel: &Cancel) -> Result<Edited, Error> {
        editing::apply(self, edit, saving, Some(cancel))
    }

    /// Ends the work of every snapshot, as a change does.
    pub fn cancel(&mut self) {
        let Some(lease) = mem::take(&mut *lock(&self.lease)).upgrade() else { return };
        let (image, services) = (Image::of(&self.db), self.db.services.clone());
        lease.end(image.clone());
        self.db.claim(PATIENCE, || {
            let db;
            (db, self.known_files) = image.open(services);
            db
        });
    }

    /// Replaces the settings.
    pub fn set_settings(&mut self, settings: Settings) {
        let Settings { cache_dir, cache_bytes, .. } = &settings;
        let kept = self.db.services.store.take().filter(|store| store.suits(cache_dir.as_deref(), *cache_bytes));
        self.db.services.store = kept.or_else(|| Some(Arc::new(Store::new(cache_dir.as_deref()?, *cache_bytes))));
        self.db.services.threads = settings.threads();
        self.settings = settings;
        self.adopt(Image::of(&self.db));
    }

    /// Keeps the results of later snapshots in `storage`, and not under [`Settings::cache_dir`].
    pub fn set_storage(&mut self, storage: Arc<dyn Storage>) {
        self.db.services.store = Some(Arc::new(Store::over(storage)));
    }

    /// Adds a source file or replaces its contents, in memory. Bytes that are not text become a finding.
    ///
    /// The path is only a name: it orders the files, and findings give it back.
    pub fn set_file(&mut self, path: &str, contents: impl AsRef<[u8]>) {
        let mut of_dependencies = Inputs::get(&*self.db).dependency_files(&*self.db).iter();
        let is_taken = of_dependencies.any(|file| file.path(&*self.db) == path);
        let contents = own_contents(path, contents.as_ref(), is_taken);
        if file_named(&*self.db, path).is_some_and(|file| image::contents(&self.db, file) == contents) {
            return;
        }
        self.change(|db, known| {
            let file = known.store(db, (Name::default(), path.into(), contents));
            let mut files = Inputs::get(db).files(db).clone();
            if let Err(index) = files.binary_search_by(|other| other.path(db).as_str().cmp(path)) {
                files.insert(index, file);
                image::set_files(db, files);
            }
        });
    }

    /// Takes a source file out of the package, if it is in it.
    pub fn remove_file(&mut self, path: &str) {
        if file_named(&*self.db, path).is_some() {
            self.change(|db, _| {
                let kept = Inputs::get(db).files(db).iter().copied().filter(|file| file.path(db) != path).collect();
                image::set_files(db, kept);
            });
        }
    }

    /// Replaces all files with those of a `.th` file or a package's folder. Loading again costs only
    /// what has changed.
    ///
    /// It fails if `path` is neither. A broken manifest or an unreadable file in a package is a finding.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Package, Error> {
        self.load_with(path, &[])
    }

    /// Loads a package with those of its own sources that an editor has not saved, each after its path as a finding gives it.
    /// Under a broken manifest its sources then answer an editor's questions, though none is checked.
    pub fn load_with(&mut self, path: impl AsRef<Path>, unsaved: &[(&str, &str)]) -> Result<Package, Error> {
        let mut loaded = package::read(path.as_ref(), self.settings.cache_dir.as_deref())?;
        let is_broken = !unsaved.is_empty() && loaded.read_despite_faults();
        let reviews_file = Some(package::reviews_file(path.as_ref(), &loaded.package));
        let about = About { reviews_file, is_broken, ..loaded.about() };
        for &(path, text) in unsaved {
            let is_taken = loaded.dependency_files.iter().any(|(_, other, _)| other == path);
            loaded.files.insert(path.into(), own_contents(path, text.as_bytes(), is_taken));
        }
        Ok(self.adopt_package(loaded, about))
    }

    /// Loads the package in `folder` from a workspace that is given as paths with their contents: manifests, locks,
    /// sources and dependencies by `path`. Nothing of it is read from disk or written there.
    ///
    /// ```
    /// # use thermite_db::{Host, Settings};
    /// let mut host = Host::new(Settings::default())?;
    /// host.load_from_memory("app", [
    ///     ("app/forge.toml", "format = 1\n[package]\nname = 'app'\n[dependencies]\nunits = { path = '../units' }"),
    ///     ("app/src/day.th", "const DAY: u32 = 24 * units::HOUR;"),
    ///     ("units/forge.toml", "format = 1\n[package]\nname = 'units'"),
    ///     ("units/src/time.th", "pub const HOUR: u32 = 3600;"),
    /// ])?;
    /// assert!(host.snapshot().check()?.is_proved());
    /// # Ok::<(), thermite_db::Error>(())
    /// ```
    pub fn load_from_memory(
        &mut self,
        folder: impl AsRef<Path>,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<Package, Error> {
        let loaded = package::read_from_memory(&Tree::in_memory(files)?, folder.as_ref())?;
        let about = About { is_in_memory: true, ..loaded.about() };
        Ok(self.adopt_package(loaded, about))
    }

    fn adopt_package(&mut self, loaded: Loaded, about: About) -> Package {
        let Loaded { package, policy, files, faults, rust, dependencies, dependency_files, .. } = loaded;
        let files = files.into_iter().map(|(path, contents)| (Name::default(), path, contents)).collect();
        let mut image = Image { files, dependency_files, faults, about, rust, dependencies, ..Image::of(&self.db) };
        image.proving.seed = package.seed;
        self.policy = policy;
        self.adopt(image);
        package
    }

    /// Makes these the inputs, under the settings.
    fn adopt(&mut self, mut image: Image) {
        let settings = &self.settings;
        image.proving.budget = settings.work_units();
        image.proving.aims_at_bounded = settings.level == Level::L2;
        image.battery = settings.battery;
        image.policy = self.policy.under(settings);
        image.aim = Aim::of(settings, image.policy);
        if image != Image::of(&self.db) {
            self.change(|db, known| image.write(db, known));
        }
    }

    /// A new revision frees results that the last one replaced.
    fn change(&mut self, change: impl FnOnce(&mut Database, &mut KnownFiles) + Send) {
        self.cancel();
        let (db, known) = (&mut *self.db, &mut self.known_files);
        workers::run_to_completion(|| change(db, known));
        self.revision += 1;
    }
}

/// Under the path of a dependency's file, the text would join this package and leave the dependency as it was.
fn own_contents(path: &str, bytes: &[u8], is_of_a_dependency: bool) -> Contents {
    if !is_of_a_dependency {
        return package::decode(path, bytes);
    }
    let fault = package::file_fault(FindingKind::Package, path, "this file belongs to a dependency");
    Err(fault.suggesting("save it, or give the whole workspace to `load_from_memory`").into())
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").field("settings", &self.settings).finish_non_exhaustive()
    }
}
