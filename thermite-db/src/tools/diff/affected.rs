//! The items whose verdict or scope a change can have touched.

use rustc_hash::FxHashSet;
use thermite_ladder::ir::Name;

use super::is_unchanged;
use crate::{
    base::{
        error::Error,
        report::{Level, Report, Status},
        settings::Settings,
    },
    certificate,
    driver::{self, OnProgress},
    queries::{
        db::{Database, Def, Inputs},
        items, packages, parts,
    },
    semantics::lower::Trust,
};

/// Checks what differs from `old` and all that depends on it, and reports besides only on what those rest on and is not
/// certified. The verdict is that of all of them.
pub(crate) fn check_changes(
    old: &Database,
    new: &Database,
    settings: &Settings,
    progress: OnProgress,
) -> Result<Report, Error> {
    let affected = affected(old, new);
    let counted = packages::counted(new);
    let chosen: Vec<&Name> = counted.iter().filter(|name| affected.contains(*name)).collect();
    let mut report = driver::check_exactly(new, settings, &chosen, progress)?;
    report.items.retain(|item| affected.contains(item.item.as_str()) || item.status != Status::Certified);
    report.level = report.items.iter().map(|item| item.level).min().unwrap_or(Level::L0);
    Ok(report)
}

fn affected(old: &Database, new: &Database) -> FxHashSet<Name> {
    let surroundings = |db| (&Inputs::get(db).about(db).settings_files, Inputs::get(db).faults(db).is_empty());
    let names = || packages::counted(new).into_iter().chain(packages::counted(old));
    let under = |db| {
        Vec::from_iter(
            Inputs::get(db).dependencies(db).all.values().map(|it| (&it.about.settings_files, it.rust.hashes())),
        )
    };
    if surroundings(old) != surroundings(new) || under(old) != under(new) {
        return names().collect();
    }
    let rust_has_changed =
        Inputs::get(old).rust(old).hashes() != Inputs::get(new).rust(new).hashes() || share_a_crate(old, new);
    // Its file matters to an opaque struct, and how often it is defined to any item.
    let files = |db: &Database, name: &Name| -> Vec<String> {
        items::places(db, Def::of(db, name)).map(|place| place.file.path(db).clone()).collect()
    };
    let is_foreign = |name: &Name| {
        parts::implementation(new, Def::of(new, name))
            .is_some_and(|it| matches!(it.value.trust, Trust::Boundary { .. }))
    };
    // A new variant or const can make a bare name ambiguous in an item that never named it.
    let errors = |db: &Database, name: &Name| {
        let invalid = Some(Def::of(db, name)).filter(|def| certificate::is_invalid(db, *def));
        invalid
            .and_then(|def| certificate::certificate(db, def))
            .map(|it| Vec::from_iter(it.remarks.iter().map(|remark| remark.message.clone())))
    };
    let has_changed = |name: &Name| {
        !is_unchanged(old, new, name)
            || files(old, name) != files(new, name)
            || packages::is_public(old, Def::of(old, name)) != packages::is_public(new, Def::of(new, name))
            || (rust_has_changed && is_foreign(name))
            || errors(old, name) != errors(new, name)
    };
    driver::with_dependents(&[old, new], names().filter(has_changed)).into_iter().collect()
}

/// Whether both have read one folder outside the package, as through an absolute path. What it held before is unknown.
fn share_a_crate(old: &Database, new: &Database) -> bool {
    let [before, after] = [old, new].map(|db| {
        let (root, rust) = (&Inputs::get(db).about(db).package.root, Inputs::get(db).rust(db));
        let outside =
            rust.dependencies.values().filter_map(|it| it.path.as_ref().filter(|path| path.starts_with("..")));
        outside.filter_map(|path| root.join(path).canonicalize().ok()).collect::<FxHashSet<_>>()
    });
    [old, new].iter().all(|db| !Inputs::get(*db).about(*db).is_in_memory) && !before.is_disjoint(&after)
}
