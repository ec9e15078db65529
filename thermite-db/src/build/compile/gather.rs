//! The core form of a whole package: the very units that were proved.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use thermite_ladder::{
    codegen::{Code, Function, Package},
    ir::{CallableKind, ExprKind, Name, Subject, Ty},
};

use crate::{
    base::report::{Report, Status},
    findings::foreign_effects,
    queries::{
        db::{Db, Def, Inputs, is_prelude},
        items::{kind_of, package_names},
        packages, parts, standard,
        unit::{self, generic_unit},
    },
    semantics::lower::{DefKind, Trust},
};

/// An item that is not valid is left out.
pub(super) fn package(db: &dyn Db, names: impl Iterator<Item = Name>, proved: &FxHashSet<&str>) -> Package {
    let shims = Inputs::get(db).rust(db).sources.shims.keys().cloned().collect();
    let mut package = Package { resources: foreign_effects::resources(db), shims, ..Package::default() };
    for name in names {
        let def = Def::of(db, &name);
        let Some(definitions) = unit::definitions(db, def).filter(|_| !parts::has_hole(db, def)) else { continue };
        unit::merge(&mut package.definitions, definitions.clone());
        match generic_unit(db, def).map(|unit| &unit.subject) {
            Some(Subject::Const(_)) => {
                package.consts.extend(parts::const_value(db, def).map(|value| (name, value.clone())))
            }
            Some(Subject::Callable { contract, .. } | Subject::Trusted { contract, .. })
                if contract.kind == CallableKind::Fn =>
            {
                let implementation = &parts::implementation(db, def).expect("a fn with a unit has lowered").value;
                let code = match (&implementation.trust, implementation.body.clone()) {
                    (Trust::Boundary { path }, _) => Code::Foreign(path.clone()),
                    (_, Some(body)) if proved.contains(name.as_str()) || standard::owns(&name) => Code::Proved(body),
                    (_, body) => Code::Unproved(body.expect("only a boundary fn has no body")),
                };
                package.functions.insert(name, Function { contract: contract.clone(), code });
            }
            _ => {}
        }
    }
    let is_struct = |name: &&Name| kind_of(db, Def::of(db, name)) == Some(DefKind::Struct);
    package.structs = package.definitions.types.keys().filter(is_struct).cloned().collect();
    let cycle = |name: &Name| {
        Some((name.clone(), generic_unit(db, Def::of(db, name))?.cycle.clone())).filter(|(_, cycle)| !cycle.is_empty())
    };
    let is_hidden = |name: &&Name| !packages::is_public(db, Def::of(db, name));
    let values =
        package.functions.keys().chain(package.consts.keys()).filter(|name| is_hidden(name) || !packages::is_own(name));
    package.hidden = package.definitions.types.keys().filter(is_hidden).chain(values).cloned().collect();
    package.errors = errors(db, &package);
    package.cycles = package.definitions.spec_fns.keys().filter_map(cycle).collect();
    package
}

/// The enums that some fn gives as an `Err`. A shim may have written the traits for one itself.
fn errors(db: &dyn Db, package: &Package) -> BTreeSet<Name> {
    let shims = Vec::from_iter(Inputs::get(db).rust(db).shim_files.values().map(|it| String::from_utf8_lossy(it)));
    let has_its_own = |name: &Name| {
        let is_for_it = |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let mut lines = shims.iter().flat_map(|shim| shim.lines());
        lines.any(|line| (line.contains("Display for") || line.contains("Error for")) && is_for_it(line))
    };
    let is_an_error = |name: &&Name| {
        let gives_it =
            |ty: &Ty| matches!(ty, Ty::Result(_, error) if matches!(error.peeled(), Ty::Enum(it, _) if it == *name));
        package.functions.values().any(|function| function.contract.returns.any(&gives_it))
    };
    package.definitions.types.keys().filter(is_an_error).filter(|name| !has_its_own(name)).cloned().collect()
}

/// See [`crate::testing::harness`].
#[cfg(feature = "testing")]
pub(crate) fn harness(db: &dyn Db, checks: bool) -> (Vec<(String, String)>, Vec<String>) {
    use thermite_ladder::codegen;

    let names = packages::counted(db);
    let proved = names.iter().map(Name::as_str).filter(|_| !checks).collect();
    let mut package = package(db, names.iter().cloned(), &proved);
    let is_a_shim = |path: &str| package.shims.iter().any(|shim| path.split("::").next() == Some(shim));
    let outside =
        package.functions.iter().filter(|(_, it)| matches!(&it.code, Code::Foreign(path) if !is_a_shim(path)));
    let outside: Vec<Name> = outside.map(|(name, _)| name.clone()).collect();
    package.functions.retain(|name, _| !outside.contains(name));
    drop_incomplete(&mut package);
    let generated = codegen::generate(&package, &super::wording::SourceWording::new(db), &codegen::Target::Harness);
    (generated.root.files(), package.functions.keys().map(Name::to_string).collect())
}

/// The fns of a report that can run, each with all its checks.
pub(crate) fn runnable(db: &dyn Db, report: &Report) -> Package {
    let usable = report.items.iter().filter(|item| !matches!(item.status, Status::Error | Status::Blocked));
    // A shim is compiled whole, and may name any type or const.
    let is_data =
        |name: &&Name| matches!(kind_of(db, Def::of(db, name)), Some(DefKind::Struct | DefKind::Enum | DefKind::Const));
    let names: IndexSet<Name> =
        usable.map(|item| Name::new(&item.item)).chain(package_names(db).iter().filter(is_data).cloned()).collect();
    let mut package = package(db, names.into_iter(), &FxHashSet::default());
    drop_incomplete(&mut package);
    package
}

/// Drops each fn that calls one which is not there.
fn drop_incomplete(package: &mut Package) {
    loop {
        let is_missing = |expr: &thermite_ladder::ir::Expr| matches!(&expr.kind, ExprKind::Call(callee, _) if !is_prelude(callee) && !package.functions.contains_key(callee));
        let callers =
            package.functions.iter().filter(|(_, it)| it.body().is_some_and(|body| body.expr.any(is_missing)));
        let callers: FxHashSet<Name> = callers.map(|(name, _)| name.clone()).collect();
        if callers.is_empty() {
            return;
        }
        package.functions.retain(|name, _| !callers.contains(name));
    }
}
