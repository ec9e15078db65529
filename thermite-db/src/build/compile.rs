//! From a certified package to Rust, and through cargo to a binary or a crate.

mod artifact;
pub(super) mod cargo;
mod configuration;
mod diagnostics;
#[cfg(feature = "exports")]
pub(crate) mod export;
mod gather;
mod project;
mod refusals;
mod rustc;
pub(crate) mod wording;

use serde::{Deserialize, Serialize};
use thermite_ladder::{
    codegen::{self, Package},
    ir::Name,
};

pub use self::artifact::Artifact;
#[cfg(feature = "testing")]
pub(crate) use self::gather::harness;
pub(crate) use self::{
    artifact::{LIBRARY_MANIFEST, MANIFEST_SUFFIX, crate_files},
    gather::runnable,
};
use self::{project::Project, wording::SourceWording};
use super::Emitted;
use super::audit;
use crate::{
    base::{
        error::Error,
        files,
        report::{Determinacy, Finding, FindingKind, ItemKind, ItemReport, Level, Report},
        settings::Settings,
    },
    driver,
    queries::{
        db::{Database, Inputs},
        packages,
    },
    workspace::package::{self, CRATES_LOCK, LOCK, Pinning},
};

/// What to build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// A program that runs in a sandbox.
    Binary {
        /// The fn that it runs. The default is `main`, or else the only fn.
        entry: Option<String>,
    },
    /// A Rust crate that exports every public fn.
    Library,
    /// The same for `no_std`, with no effect that needs an operating system.
    Kernel,
}

/// The outcome of [`crate::Snapshot::build`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Build {
    /// The check, with any finding that kept the package from building.
    pub report: Report,
    /// Present just if the report [is buildable](Report::is_buildable).
    pub artifact: Option<Artifact>,
}

/// Whether a build may write the locks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lock {
    Update,
    Keep,
}

impl Target {
    /// With a binary's entry named, if there is a default for it.
    pub(crate) fn resolved(&self, report: &Report) -> Target {
        let Target::Binary { entry: None } = self else { return self.clone() };
        let fns: Vec<&str> = fns(report).collect();
        let entry = fns.iter().find(|name| **name == "main").or(fns.first().filter(|_| fns.len() == 1));
        Target::Binary { entry: entry.map(|name| name.to_string()) }
    }
}

fn fns(report: &Report) -> impl Iterator<Item = &str> {
    let fns = report.items.iter().filter(|item| item.kind == ItemKind::Fn);
    fns.map(|item| item.item.as_str()).filter(|name| packages::is_own(name))
}

/// Fails unless `entry` names a fn.
pub(crate) fn require_entry(db: &Database, report: &Report, entry: Option<&str>) -> Result<Name, Error> {
    const MAX_LISTED: usize = 8;
    let Some(entry) = entry else {
        let listed: Vec<&str> = fns(report).take(MAX_LISTED).collect();
        let choices = if listed.is_empty() { String::new() } else { format!(" (such as `{}`)", listed.join("`, `")) };
        return Err(Error::Invalid(format!(
            "there is no `fn main`: name an entry{choices} with --entry, or build with --lib"
        )));
    };
    let name = driver::known(db, entry)?;
    fns(report)
        .any(|it| it == entry)
        .then_some(name)
        .ok_or_else(|| Error::Invalid(format!("`{entry}` is not a `fn` of this package, so it cannot be the entry")))
}

/// The check, and the package as Rust if nothing speaks against building it.
fn translate(db: &Database, settings: &Settings, target: &Target) -> Result<(Report, Option<codegen::Crate>), Error> {
    if !settings.battery {
        return Err(Error::Invalid("only a package that passes the battery is built; turn it on".into()));
    }
    let mut report = driver::check(db, settings, &[], &mut |_| {})?;
    if !report.is_buildable() {
        return Ok((report, None));
    }
    let proved = report.items.iter().filter(|item| item.level >= Level::L3).map(|item| item.item.as_str()).collect();
    let mut package: Package = gather::package(db, report.items.iter().map(|item| Name::new(&item.item)), &proved);
    let target = match target.resolved(&report) {
        Target::Binary { entry } => {
            let entry = require_entry(db, &report, entry.as_deref())?;
            package.keep_reached_from(std::slice::from_ref(&entry));
            let requires_sandbox = Inputs::get(db).policy(db).requires_sandbox_for(package.has_foreign_code());
            codegen::Target::Binary { entry, requires_sandbox }
        }
        Target::Library => codegen::Target::Library,
        Target::Kernel => codegen::Target::Kernel,
    };
    report.fail_with(exposed_helpers(&report, &package, &target));
    report.fail_with(refusals::find(db, &package, &target));
    let generated = report.is_buildable().then(|| codegen::generate(&package, &SourceWording::new(db), &target));
    Ok((report, generated))
}

/// A helper's second outcome is only advice, until a target lets outside code call it.
fn exposed_helpers(report: &Report, package: &Package, target: &codegen::Target) -> Vec<Finding> {
    let is_exposed = |item: &&ItemReport| {
        item.contract_quality.as_ref().is_some_and(|it| it.determinacy == Some(Determinacy::Undetermined))
            && match target {
                codegen::Target::Binary { entry, .. } => *entry == item.item,
                _ => !package.hidden.contains(item.item.as_str()),
            }
    };
    let advice = report.items.iter().filter(is_exposed).flat_map(|item| &item.findings);
    let refusal = |it: &Finding| {
        let message = format!("{}; this build lets outside code call it", it.message);
        Finding { kind: FindingKind::WeakContract, message, ..it.clone() }
    };
    advice.filter(|it| it.kind == FindingKind::StrongerContract).map(refusal).collect()
}

pub(crate) fn emit(db: &Database, settings: &Settings, target: &Target) -> Result<Emitted, Error> {
    let (report, generated) = translate(db, settings, target)?;
    Ok(Emitted { report, text: generated.map(|generated| generated.root.in_one_file()) })
}

/// The library as a module, for a crate that includes it.
pub(crate) fn emit_module(db: &Database, settings: &Settings) -> Result<Emitted, Error> {
    if let Some(shim) = Inputs::get(db).rust(db).sources.shims.values().next() {
        return Err(Error::Invalid(format!(
            "`{shim}` needs a crate of its own: build the package with --lib, and depend on that by its path"
        )));
    }
    let (report, generated) = translate(db, settings, &Target::Library)?;
    let name = project::crate_name(&Inputs::get(db).about(db).package.name);
    Ok(Emitted { report, text: generated.map(|generated| generated.root.as_included(&name)) })
}

pub(crate) fn build(db: &Database, settings: &Settings, target: &Target, lock: Lock) -> Result<Build, Error> {
    let (mut report, generated) = translate(db, settings, target)?;
    let Some(generated) = generated else { return Ok(Build { report, artifact: None }) };
    let (about @ package::About { package, .. }, rust) = (Inputs::get(db).about(db), Inputs::get(db).rust(db));
    let project = Project::new(package, rust, &generated, target);
    let compiled = match cargo::compile(&project, cargo::Job { settings, services: &db.services })? {
        Ok(compiled) => compiled,
        Err(failure) => {
            report.fail_with(diagnostics::explain(db, &project, &generated, &failure)?);
            return Ok(Build { report, artifact: None });
        }
    };
    let mut statement = audit::statement(db, settings, &report, target);
    if lock == Lock::Update
        && let Some(text) =
            package::pin(about, Inputs::get(db).dependencies(db), db.services.backend.version(), Pinning::New)?
    {
        statement.sources.insert(LOCK.into(), crate::base::sha256::of_bytes(text.as_bytes()));
    }
    if !compiled.crates.is_empty() {
        statement.sources.insert(CRATES_LOCK.into(), crate::base::sha256::of_bytes(compiled.lock.as_bytes()));
        if lock == Lock::Update && !about.is_in_memory {
            files::replace_file(&package.root.join(CRATES_LOCK), compiled.lock.as_bytes())?;
        }
    }
    Ok(Build { report, artifact: Some(Artifact::new(statement, project, compiled)) })
}

/// A binary that runs any of some fns, or what is wrong with the package's Rust. No lock is written.
pub(crate) fn for_trials(
    db: &Database,
    settings: &Settings,
    mut package: Package,
    entries: Vec<Name>,
) -> Result<Result<Vec<u8>, Vec<crate::base::report::Finding>>, Error> {
    let inputs = Inputs::get(db);
    package.keep_reached_from(&entries);
    let requires_sandbox = inputs.policy(db).requires_sandbox_for(package.has_foreign_code());
    let target = codegen::Target::Trials { entries, requires_sandbox };
    let refusals = refusals::find(db, &package, &target);
    if !refusals.is_empty() {
        return Ok(Err(refusals));
    }
    let generated = codegen::generate(&package, &SourceWording::new(db), &target);
    // No fn has this name, so cargo's output for it is kept apart from that of any build.
    let identity = Target::Binary { entry: Some("all tests".into()) };
    let project = Project::new(&inputs.about(db).package, inputs.rust(db), &generated, &identity);
    match cargo::compile(&project, cargo::Job { settings, services: &db.services })? {
        Ok(compiled) => Ok(Ok(compiled.binary.expect("a binary was built"))),
        Err(failure) => diagnostics::explain(db, &project, &generated, &failure).map(Err),
    }
}
