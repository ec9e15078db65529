//! The trust statement of a package, and the manifest that ties it to an artifact.

mod behaviour;
mod data;
mod enforcement;
mod recheck;

use thermite_ladder::ir::Name;

pub(crate) use self::recheck::Recorded;
pub use self::{
    behaviour::{Example, Exclusion, Exposed, Output},
    data::{
        Audit, AuditedItem, Built, Crate, Dependency, Enforcement, Gap, Manifest, Score, Statement, Toolchain, Trusted,
        TrustedKind,
    },
    recheck::{Drift, DriftKind, Recheck},
};
use super::compile::{self, Target, wording};
use crate::{
    base::{
        error::Error,
        report::{ItemKind, ItemReport, Level, Report, Scope, Status},
        settings::Settings,
        sha256,
    },
    driver::{self, digest, enforcement::signer},
    findings::foreign_effects,
    queries::{
        cycles,
        db::{Database, Db, Def, Inputs},
        items::{self, is_builtin},
        parts,
    },
    semantics::lower::Trust,
    workspace::package::CRATES_LOCK,
};

pub(crate) fn audit(db: &Database, settings: &Settings, target: &Target) -> Result<Audit, Error> {
    let report = driver::check(db, settings, &[], &mut |_| {})?;
    let target = match target.resolved(&report) {
        Target::Binary { entry: None } => Target::Library,
        Target::Binary { entry } => {
            Target::Binary { entry: Some(compile::require_entry(db, &report, entry.as_deref())?.into()) }
        }
        other => other,
    };
    let statement = statement(db, settings, &report, &target);
    let (purpose, exposed) = (behaviour::purpose(db), behaviour::exposed(db, &report));
    let output = behaviour::output(db, &report, &target);
    let crates = Inputs::get(db).rust(db).lock.as_deref().map(compile::cargo::published).unwrap_or_default();
    let faults =
        report.items.into_iter().filter(|item| item.status != Status::Certified).flat_map(|item| item.findings);
    let findings = report.findings.into_iter().chain(faults).collect();
    let reviews = crate::build::review::opinions(db)?;
    Ok(Audit {
        schema: "thermite/audit/1".into(),
        passed: report.passed,
        statement,
        findings,
        reviews,
        purpose,
        exposed,
        crates,
        output,
    })
}

pub(crate) fn statement(db: &dyn Db, settings: &Settings, report: &Report, target: &Target) -> Statement {
    let inputs = Inputs::get(db);
    let (about, rust, target) = (inputs.about(db), inputs.rust(db), target.resolved(report));
    let mut sources = rust.hashes();
    sources.extend(about.settings_files.clone());
    sources.extend(rust.lock.iter().map(|lock| (CRATES_LOCK.into(), sha256::of_bytes(lock.as_bytes()))));
    sources.extend(
        inputs
            .all_files(db)
            .map(|file| (wording::portable(db, file.path(db)), sha256::of_bytes(file.text(db).as_bytes()))),
    );
    let trusted: Vec<Trusted> = report.items.iter().flat_map(|item| trusted(db, item)).collect();
    let items: Vec<AuditedItem> = report.items.iter().map(|item| audited(db, item)).collect();
    Statement {
        package: about.package.name.clone(),
        version: about.package.version.clone(),
        level: report.level,
        scope: report
            .items
            .iter()
            .map(|item| item.scope.unwrap_or(Scope::Conditional))
            .max()
            .unwrap_or(Scope::Conditional),
        enforcement: enforcement::of(db, &items, &trusted, &target),
        target,
        shadowed_builtins: report
            .items
            .iter()
            .map(|item| item.item.clone())
            .filter(|name| is_builtin(db, name))
            .collect(),
        trusted,
        items,
        toolchain: Toolchain {
            forge: crate::VERSION.into(),
            fingerprint: crate::FINGERPRINT.clone(),
            solvers: db.services().backend.versions(),
            lean: report.items.iter().find_map(|item| item.kernel.as_ref()?.lean.clone()),
            seed: inputs.proving(db).seed,
            budget_seconds: settings.budget.as_secs_f64(),
            aimed_at: settings.level,
            battery: report.battery,
            mutation_floor: inputs.policy(db).floor(),
        },
        sources,
        dependencies: inputs
            .dependencies(db)
            .all
            .iter()
            .map(|(name, it)| Dependency {
                package: name.to_string(),
                version: it.about.package.version.clone(),
                origin: it.origin.clone(),
                digest: it.digest.clone(),
                seed: it.about.package.seed,
                mutation_floor: it.policy.floor(),
            })
            .collect(),
    }
}

fn audited(db: &dyn Db, item: &ItemReport) -> AuditedItem {
    let name = Name::new(&item.item);
    let score = item.contract_quality.as_ref().map(|quality| Score {
        mutants_killed: quality.mutants_killed.clone(),
        equivalent_mutants: quality.equivalent_mutants,
        nothing_to_constrain: quality.nothing_to_constrain,
    });
    let calls = if item.kind == ItemKind::Fn { cycles::package_callees(db, &name) } else { Vec::new() };
    AuditedItem {
        item: item.item.clone(),
        kind: item.kind,
        file: wording::portable(db, &item.file),
        line: item.line,
        status: item.status,
        level: item.level,
        bounds: item.bounds,
        scope: item.scope,
        via: item.via.clone(),
        effects: item.effects.clone(),
        lowered_assurance: item.lowered_assurance,
        timed_out: item.timed_out,
        contract_quality: score,
        kernel: item.kernel.clone().filter(|kernel| kernel.lean.is_some()),
        calls: calls.iter().map(Name::to_string).collect(),
        declaration: items::declaration(db, &name),
    }
}

/// Each way in which an item asks to be believed.
fn trusted(db: &dyn Db, item: &ItemReport) -> Vec<Trusted> {
    let name = Name::new(&item.item);
    let def = Def::of(db, &name);
    let Some(implementation) = parts::implementation(db, def).map(|part| &part.value) else { return Vec::new() };
    let entry = |kind| Trusted::new(&item.item, kind, digest::of_meaning(db, &name));
    let own = match implementation.trust.clone() {
        Trust::Slag { reason, owner, review } => Some(Trusted {
            reason: Some(reason),
            owner: Some(owner),
            review: Some(review),
            signed_off_by: signer(db, "", &name)
                .or_else(|_| signer(db, thermite_ladder::ir::path::package_of(&name), &name))
                .ok()
                .map(String::from),
            ..entry(TrustedKind::Slag)
        }),
        Trust::Boundary { path } => Some(Trusted {
            rust_path: Some(path),
            unresolved_calls: foreign_effects::unresolved(db, def),
            ..entry(TrustedKind::Boundary)
        }),
        Trust::Proved => matches!(item.level, Level::L1 | Level::L2).then(|| entry(TrustedKind::Unproved)),
    };
    let loose =
        implementation.loose.clone().map(|reason| Trusted { reason: Some(reason), ..entry(TrustedKind::Loose) });
    own.into_iter().chain(loose).collect()
}
