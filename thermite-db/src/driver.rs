//! Runs the queries of many items in parallel, and gathers their certificates into a report.

pub(crate) mod assemble;
pub(crate) mod digest;
pub(crate) mod enforcement;
mod scope;
pub(crate) mod stream;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use rustc_hash::FxHashMap;
use thermite_ladder::{ir::Name, lean::Lean};

use self::enforcement::enforce;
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
        db::{Database, Db, Def, Inputs},
        items,
        lean::{self, Aim},
        packages, parts,
    },
    store::{Key, solver::lock},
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
        let report = compute(db, settings, names, shard, progress)?;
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
        names if names.is_empty() => Ok(assemble::report(db, &[], None)),
        names => check(db, settings, &names, progress),
    }
}

/// The hash of all that [`compute`] reads.
fn report_key(db: &dyn Db, names: &[&str], shard: Option<Shard>) -> Key {
    let inputs = Inputs::get(db);
    let digest = |text: &str| *blake3::hash(text.as_bytes()).as_bytes();
    let files: Vec<_> =
        inputs.all_files(db).map(|file| (file.path(db), file.package(db), digest(file.text(db)))).collect();
    let faults: Vec<_> = inputs.all_files(db).flat_map(|file| file.fault(db)).chain(inputs.faults(db)).collect();
    let faults = (faults, &inputs.dependencies(db).changed);
    let faults = serde_json::to_string(&faults).expect("findings serialize");
    let policy = (inputs.battery(db).then(|| inputs.policy(db).floor()), inputs.policy(db).min_level);
    let foreign =
        (inputs.rust(db).hashes(), &inputs.rust(db).dependencies, format!("{:?}", inputs.about(db).package.resources));
    let (backend, aim) = (&db.services().backend, inputs.aim(db));
    let lean = (aim, (aim != Aim::Nothing).then(|| backend.lean().map(Lean::stamp)));
    let Dependencies { uses, all, .. } = inputs.dependencies(db);
    let dependencies = Vec::from_iter(all.iter().map(|(name, it)| (name, &it.uses, &it.digest, it.about.package.seed)));
    backend
        .identity
        .key("report", &(files, uses, dependencies, faults, foreign, inputs.proving(db), lean, policy, names, shard))
}

fn compute(
    db: &Database,
    settings: &Settings,
    names: &[&str],
    shard: Option<Shard>,
    progress: OnProgress,
) -> Result<Report, Error> {
    let roots = names.iter().map(|name| known(db, name)).collect::<Result<Vec<_>, _>>()?;
    let mut chosen = if roots.is_empty() { packages::counted(db) } else { packages::with_all_named(db, roots) };
    chosen.retain(|name| shard.is_none_or(|shard| shard.holds(name)));
    let pool = Pool::new(settings.threads().min(chosen.len()))?;
    let (done, progress) = (AtomicUsize::new(0), Mutex::new(progress));
    pool.for_each(db, &chosen, |db, name| {
        let certificate = certificate(db, Def::of(db, name));
        let (status, level) = certificate.map_or((Status::Error, Level::L0), |it| (it.status, it.level()));
        let finding = certificate.and_then(|it| it.remarks.first()).filter(|_| status != Status::Certified);
        let (mut progress, message) = (lock(&progress), finding.map(|remark| remark.message.as_str()));
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { item: name, status, level, message, done, total: chosen.len() });
    })?;
    Ok(assemble::report(db, &chosen, shard))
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
