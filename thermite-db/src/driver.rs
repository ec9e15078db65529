//! Runs the queries of many items in parallel, and gathers their certificates into a report.

pub(crate) mod assemble;
pub(crate) mod digest;
pub(crate) mod enforcement;
mod ledger;
mod scope;
pub(crate) mod stream;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use rustc_hash::FxHashMap;
use serde::Serialize;
use thermite_ladder::ir::Name;

use self::{enforcement::enforce, ledger::Ledger};
use crate::{
    base::{
        error::Error,
        graph,
        report::{Level, Report, Status},
        settings::Settings,
        shard::Shard,
        spelling,
        workers::Pool,
    },
    certificate::certificate,
    queries::{
        db::{Database, Db, Def, File, Inputs, file_named},
        items,
        lean::{self, Aim},
        packages, parts,
    },
    store::{Key, Store, solver::lock},
    workspace::package::Dependencies,
};

pub(crate) type OnProgress<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

/// Checks the items in `names` and what they depend on, or all items if it is empty.
pub(crate) fn check(db: &Database, settings: &Settings, names: &[&str], progress: OnProgress) -> Result<Report, Error> {
    check_some(db, settings, names, None, progress)
}

pub(crate) fn check_some(
    db: &Database,
    settings: &Settings,
    names: &[&str],
    shard: Option<Shard>,
    progress: OnProgress,
) -> Result<Report, Error> {
    settings.validate()?;
    lean::require(db, settings)?;
    let services = db.services();
    let store = services.store.as_ref().filter(|store| store.wants_reports());
    let entry = store.map(|store| (store, report_key(db, names, shard)));
    let mut report = if let Some(report) = entry.and_then(|(store, key)| store.get_report(key)) {
        services.meter.count_hit();
        report
    } else {
        let report = compute(db, settings, (names, shard), store.map(|it| &**it), progress)?;
        if let Some((store, key)) = entry.filter(|_| !services.backend.ever_stopped()) {
            store.put_report(key, &report);
        }
        report
    };
    report.stats = services.meter.stats();
    for item in &mut report.items {
        item.solver_time_ms = services.meter.solver_time(&item.item).as_millis().try_into().unwrap_or(u64::MAX);
    }
    enforce(db, &mut report);
    Ok(report)
}

/// Checks these items and what they depend on, even if they are none.
pub(crate) fn check_exactly(
    db: &Database,
    settings: &Settings,
    names: &[&Name],
    progress: OnProgress,
) -> Result<Report, Error> {
    match names.iter().map(|name| name.as_str()).collect::<Vec<_>>() {
        names if names.is_empty() => Ok(assemble::report(db, &Ledger::default(), &[], None)),
        names => check(db, settings, &names, progress),
    }
}

/// The hash of all that [`compute`] reads.
fn report_key(db: &dyn Db, names: &[&str], shard: Option<Shard>) -> Key {
    key(db, "report", &(digests(db, Inputs::get(db).files(db)), names, shard))
}

fn digests<'db>(db: &'db dyn Db, files: &[File]) -> impl Serialize + use<'db> {
    let digest = |text: &str| *blake3::hash(text.as_bytes()).as_bytes();
    Vec::from_iter(files.iter().map(|file| (file.path(db), file.package(db), digest(file.text(db)))))
}

/// Of `own`, and of all that a check reads besides the package's own sources.
fn key(db: &dyn Db, purpose: &str, own: &impl Serialize) -> Key {
    let inputs = Inputs::get(db);
    let files = digests(db, inputs.dependency_files(db));
    let faults: Vec<_> = inputs.all_files(db).flat_map(|file| file.fault(db)).chain(inputs.faults(db)).collect();
    let faults = (faults, inputs.about(db).is_broken, &inputs.dependencies(db).changed);
    let faults = serde_json::to_string(&faults).expect("findings serialize");
    let policy = (inputs.battery(db).then(|| inputs.policy(db).floor()), inputs.policy(db).min_level);
    let foreign =
        (inputs.rust(db).hashes(), &inputs.rust(db).dependencies, format!("{:?}", inputs.about(db).package.resources));
    let (backend, aim) = (&db.services().backend, inputs.aim(db));
    let lean = (aim, (aim != Aim::Nothing).then(|| lean::stamp(db)));
    let Dependencies { uses, all, .. } = inputs.dependencies(db);
    let dependencies = Vec::from_iter(all.iter().map(|(name, it)| (name, &it.uses, &it.digest, it.about.package.seed)));
    backend.identity.key(purpose, &(own, files, uses, dependencies, faults, foreign, inputs.proving(db), lean, policy))
}

fn compute(
    db: &Database,
    settings: &Settings,
    (names, shard): (&[&str], Option<Shard>),
    store: Option<&Store>,
    progress: OnProgress,
) -> Result<Report, Error> {
    let store = store.filter(|_| names.is_empty() && shard.is_none());
    let files = Inputs::get(db).files(db);
    if store.is_some() && files.len() > 1 {
        let paths = Vec::from_iter(files.iter().map(|file| file.path(db)));
        let split = |db: &Database, path: &&String| _ = file_named(db, path).map(|file| items::defined_in(db, file));
        Pool::new(settings.threads().min(paths.len()))?.for_each(db, &paths, split)?;
    }
    let store = store.map(|store| (store, key(db, "ledger", &ledger::outline(db))));
    let ledger = store.map(|(store, key)| Ledger::open(db, store, key)).unwrap_or_default();
    let roots = names.iter().map(|name| known(db, name)).collect::<Result<Vec<_>, _>>()?;
    let mut chosen = packages::chosen(db, roots, |name| ledger.named(db, name));
    chosen.retain(|name| shard.is_none_or(|shard| shard.holds(name)));
    let (recalled, due): (Vec<&Name>, Vec<&Name>) = chosen.iter().partition(|name| ledger.recalls(name));
    recalled.iter().for_each(|_| db.services().meter.count_hit());
    let (done, progress) = (AtomicUsize::new(0), Mutex::new(progress));
    Pool::new(settings.threads().min(due.len()))?.for_each(db, &due, |db, name| {
        db.checkpoint();
        let certificate = certificate(db, Def::of(db, name));
        let (status, level) = certificate.map_or((Status::Error, Level::L0), |it| (it.status, it.level()));
        let finding = certificate.and_then(|it| it.remarks.first()).filter(|_| status != Status::Certified);
        let (mut progress, message) = (lock(&progress), finding.map(|remark| remark.message.as_str()));
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { item: name, status, level, message, done, total: due.len() });
    })?;
    let report = assemble::report(db, &ledger, &chosen, shard);
    if let Some((store, key)) = store.filter(|_| !db.services().backend.ever_stopped()) {
        ledger.save(db, store, key, &chosen);
    }
    Ok(report)
}

pub(crate) fn known(db: &dyn Db, name: &str) -> Result<Name, Error> {
    if packages::is_defined(db, &Name::new(name)) {
        return Ok(name.into());
    }
    let suggestion = spelling::closest(name, items::package_names(db).iter().map(Name::as_str));
    Err(Error::UnknownItem { name: name.into(), suggestion: suggestion.map(String::from) })
}

/// These items, and all that depend on them in any of some versions of a package.
pub(crate) fn with_dependents(versions: &[&Database], roots: impl IntoIterator<Item = Name>) -> Vec<Name> {
    let mut dependents = FxHashMap::<Name, Vec<Name>>::default();
    for &db in versions {
        for name in packages::counted(db) {
            for dependency in parts::dependencies(db, Def::of(db, &name)) {
                dependents.entry(dependency).or_default().push(name.clone());
            }
        }
    }
    let reached = graph::components(roots, |name| dependents.get(name).cloned().unwrap_or_default());
    reached.into_iter().flat_map(|component| component.members).collect()
}

/// How far a check has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The item that just got its verdict.
    pub item: &'a str,
    /// That verdict, before the package's policy has its say.
    pub status: Status,
    /// Its level.
    pub level: Level,
    /// What its first finding says, unless it is certified.
    pub message: Option<&'a str>,
    /// How many have one.
    pub done: usize,
    /// How many will.
    pub total: usize,
}

/// Tells what a host is working on. It may be asked from any thread, and holds up no change.
#[derive(Clone)]
pub struct Activity(pub(crate) Arc<Mutex<Vec<Name>>>);

impl Activity {
    /// The items whose proof, witnesses or battery are being worked on just now.
    pub fn items(&self) -> Vec<String> {
        lock(&self.0).iter().map(Name::to_string).collect()
    }
}
