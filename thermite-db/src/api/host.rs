//! The owner of a package's files, which takes changes.

use std::{
    collections::BTreeMap,
    fmt,
    path::Path,
    sync::{Arc, Mutex},
};

use salsa::Setter;
use thermite_ladder::ir::Name;

use super::{editing, snapshot::Snapshot};
use crate::{
    base::{error::Error, report::Level, settings::Settings, workers},
    build::audit::{Recheck, Recorded},
    ide::edit::{Edit, Edited, Saving},
    queries::{
        db::{Database, File, Handle, Inputs, Observer},
        lean::Aim,
    },
    store::{
        Store,
        isolation::Isolation,
        solver::{self, Backend, Services},
    },
    workspace::{
        package::{self, About, Contents, Package},
        policy::Policy,
    },
};

/// Holds the files of one package, and all that has been computed from them.
///
/// A change cancels the work of every [`Snapshot`], and waits until all are dropped. So never make one on a thread
/// that still holds a snapshot.
pub struct Host {
    pub(crate) db: Handle,
    settings: Settings,
    /// As the manifest has it.
    policy: Policy,
    /// Salsa never frees an input, so a removed file is emptied and kept for its package and path.
    known_files: BTreeMap<(Name, String), File>,
    revision: u64,
}

impl Host {
    /// A host with no files, which solves in this process. It fails if the solver that was loaded is of the wrong version.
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

    pub(crate) fn with_backend(settings: Settings, backend: Backend, observer: Option<Observer>) -> Host {
        let proving = thermite_ladder::Settings { has_cvc5: backend.cvc5.is_some(), ..Default::default() };
        let db = Handle::new(Database::new(Services::new(backend), proving, observer));
        let mut host = Host { db, settings, policy: Policy::default(), known_files: BTreeMap::new(), revision: 0 };
        host.apply_settings();
        host
    }

    /// The current state, to be asked questions, on any thread.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.db.clone(), self.settings.clone())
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
        editing::apply(self, edit, saving)
    }

    /// Ends the work of every snapshot, as a change does.
    pub fn cancel(&mut self) {
        salsa::Database::trigger_cancellation(&mut *self.db);
    }

    /// Replaces the settings.
    pub fn set_settings(&mut self, settings: Settings) {
        self.settings = settings;
        self.change(Host::apply_settings);
    }

    /// Adds a source file or replaces its contents, in memory. Bytes that are not text become a finding.
    ///
    /// The path is only a name: it orders the files, and findings give it back.
    pub fn set_file(&mut self, path: &str, contents: impl AsRef<[u8]>) {
        let contents = package::decode(path, contents.as_ref());
        self.change(|host| {
            let file = host.store_file("", path, contents);
            let (db, mut files) = (&*host.db, host.files());
            if let Err(index) = files.binary_search_by(|other| other.path(db).as_str().cmp(path)) {
                files.insert(index, file);
                host.set_files(files);
            }
        });
    }

    /// Takes a source file out of the package, if it is in it.
    pub fn remove_file(&mut self, path: &str) {
        self.change(|host| {
            let kept = host.files().into_iter().filter(|file| file.path(&*host.db) != path).collect();
            host.set_files(kept);
        });
    }

    /// Replaces all files with those of a `.th` file or a package's folder. Loading again costs only
    /// what has changed.
    ///
    /// It fails if `path` is neither. A broken manifest or an unreadable file in a package is a finding.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Package, Error> {
        self.load_with(path, &[])
    }

    /// Loads a package with the texts that an editor has not saved, each after its path as a finding gives it.
    pub fn load_with(&mut self, path: impl AsRef<Path>, unsaved: &[(&str, &str)]) -> Result<Package, Error> {
        let loaded = package::read(path.as_ref(), self.settings.cache_dir.as_deref())?;
        let about =
            About { reviews_file: Some(package::reviews_file(path.as_ref(), &loaded.package)), ..loaded.about() };
        let package::Loaded { package, policy, mut files, faults, rust, dependencies, dependency_files, .. } = loaded;
        // Nothing is read under a broken manifest, and these files alone would miss all the others' items.
        let unsaved = if files.is_empty() && !faults.is_empty() { &[] } else { unsaved };
        files.extend(unsaved.iter().map(|(path, text)| (path.to_string(), package::decode(path, text.as_bytes()))));
        self.change(|host| {
            let files = files.into_iter().map(|(path, contents)| host.store_file("", &path, contents)).collect();
            let stored =
                dependency_files.into_iter().map(|(package, path, text)| host.store_file(&package, &path, text));
            let dependency_files: Vec<File> = stored.collect();
            host.set_files(files);
            host.set_proving(|proving| proving.seed = package.seed);
            host.policy = policy;
            host.apply_settings();
            let inputs = Inputs::get(&*host.db);
            if *inputs.faults(&*host.db) != faults {
                inputs.set_faults(&mut *host.db).to(faults);
            }
            if *inputs.dependency_files(&*host.db) != dependency_files {
                inputs.set_dependency_files(&mut *host.db).to(dependency_files);
            }
            if *inputs.dependencies(&*host.db) != dependencies {
                inputs.set_dependencies(&mut *host.db).to(dependencies);
            }
            if *inputs.about(&*host.db) != about {
                inputs.set_about(&mut *host.db).to(about.into());
            }
            if *inputs.rust(&*host.db) != rust {
                inputs.set_rust(&mut *host.db).to(rust);
            }
        });
        Ok(package)
    }

    /// Proves and builds the package again, with no cache, as the manifest of an earlier build says, and names all
    /// that differs. The artifact is looked for beside the manifest, unless it is named.
    pub fn recheck(&mut self, manifest: &Path, artifact: Option<&Path>) -> Result<Recheck, Error> {
        let recorded = Recorded::read(manifest, artifact)?;
        let settings = self.settings.clone();
        self.set_settings(recorded.settings(&settings));
        let rebuilt = self.snapshot().rebuild(recorded.target());
        self.set_settings(settings);
        Ok(recorded.compare(rebuilt?))
    }

    /// A new revision frees results that the last one replaced.
    fn change(&mut self, change: impl FnOnce(&mut Host) + Send) {
        let before = salsa::plumbing::current_revision(&*self.db);
        workers::run_to_completion(|| change(self));
        self.revision += u64::from(salsa::plumbing::current_revision(&*self.db) != before);
    }

    fn files(&self) -> Vec<File> {
        Inputs::get(&*self.db).files(&*self.db).clone()
    }

    fn set_files(&mut self, files: Vec<File>) {
        let old = self.files();
        if files != old {
            let kept: rustc_hash::FxHashSet<File> = files.iter().copied().collect();
            for removed in old.into_iter().filter(|file| !kept.contains(file)) {
                removed.set_text(&mut *self.db).to("".into());
            }
            Inputs::get(&*self.db).set_files(&mut *self.db).to(files);
        }
    }

    fn store_file(&mut self, package: &str, path: &str, contents: Contents) -> File {
        let db = &mut *self.db;
        let (text, fault) = contents.map_or_else(|fault| ("".into(), Some(*fault)), |text| (text, None));
        let key = (package.into(), path.into());
        let Some(&file) = self.known_files.get(&key) else {
            let file = File::new(db, path.into(), package.into(), text, fault, Mutex::default());
            self.known_files.insert(key, file);
            return file;
        };
        if *file.text(db) != text {
            file.set_text(db).to(text);
        }
        if *file.fault(db) != fault {
            file.set_fault(db).to(fault);
        }
        file
    }

    fn apply_settings(&mut self) {
        let settings = self.settings.clone();
        let kept = self.db.services.store.take();
        self.db.services.store = settings.cache_dir.as_deref().map(|folder| {
            let kept = kept.filter(|store| store.is_at(folder, settings.cache_bytes));
            kept.unwrap_or_else(|| Arc::new(Store::new(folder, settings.cache_bytes)))
        });
        self.db.services.threads = settings.threads();
        self.set_proving(|proving| {
            proving.budget = settings.work_units();
            proving.aims_at_bounded = settings.level == Level::L2;
        });
        let (db, policy) = (&mut *self.db, self.policy.under(&settings));
        let inputs = Inputs::get(db);
        if inputs.battery(db) != settings.battery {
            inputs.set_battery(db).to(settings.battery);
        }
        if inputs.aim(db) != Aim::of(&settings, policy) {
            inputs.set_aim(db).to(Aim::of(&settings, policy));
        }
        if inputs.policy(db) != policy {
            inputs.set_policy(db).to(policy);
        }
    }

    fn set_proving(&mut self, change: impl FnOnce(&mut thermite_ladder::Settings)) {
        let db = &mut *self.db;
        let inputs = Inputs::get(db);
        let mut proving = inputs.proving(db).clone();
        change(&mut proving);
        if proving != *inputs.proving(db) {
            inputs.set_proving(db).to(proving);
        }
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").field("settings", &self.settings).finish_non_exhaustive()
    }
}
