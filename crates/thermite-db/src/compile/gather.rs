//! The core form of a whole package: the very units that were proved.

use rustc_hash::FxHashSet;
use thermite_ladder::{
    ir::{CallableKind, ExprKind, Name, Subject},
    rust::{self, Code, Function, Package},
};

use super::wording::Source;
use crate::{
    db::{Db, Def, Inputs, is_prelude},
    foreign,
    lower::{DefKind, Trust},
    queries::{
        items::{kind_of, package_names},
        parts,
        unit::{self, unit},
    },
};

/// An item that is not valid is left out.
pub(super) fn package(db: &dyn Db, names: impl Iterator<Item = Name>, proved: &FxHashSet<&str>) -> Package {
    let shims = Inputs::get(db).rust(db).sources.shims.keys().cloned().collect();
    let mut package = Package { resources: foreign::resources(db), shims, ..Package::default() };
    for name in names {
        let def = Def::of(db, &name);
        let Some(definitions) = unit::definitions(db, def).filter(|_| !parts::has_hole(db, def)) else { continue };
        unit::merge(&mut package.definitions, definitions.clone());
        match unit(db, def).map(|unit| &unit.subject) {
            Some(Subject::Const(_)) => {
                package.consts.extend(parts::const_value(db, def).map(|value| (name, value.clone())))
            }
            Some(Subject::Callable { contract, .. } | Subject::Trusted { contract, .. })
                if contract.kind == CallableKind::Fn =>
            {
                let implementation = &parts::implementation(db, def).expect("a fn with a unit has lowered").value;
                let code = match (&implementation.trust, implementation.body.clone()) {
                    (Trust::Boundary { path }, _) => Code::Foreign(path.clone()),
                    (_, Some(body)) if proved.contains(name.as_str()) => Code::Proved(body),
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
        Some((name.clone(), unit(db, Def::of(db, name))?.cycle.clone())).filter(|(_, cycle)| !cycle.is_empty())
    };
    package.cycles = package.definitions.spec_fns.keys().filter_map(cycle).collect();
    package
}

/// See [`crate::testing::harness`].
pub(crate) fn harness(db: &dyn Db, checks: bool) -> (Vec<(String, String)>, Vec<String>) {
    let names = package_names(db);
    let proved = names.iter().map(Name::as_str).filter(|_| !checks).collect();
    let mut package = package(db, names.iter().cloned(), &proved);
    let cannot_run = |package: &Package, function: &Function| {
        match &function.code {
        Code::Foreign(path) => !package.shims.iter().any(|shim| path.split("::").next() == Some(shim)),
        Code::Proved(body) | Code::Unproved(body) => body.expr.any(|expr| {
            matches!(&expr.kind, ExprKind::Call(callee, _) if !is_prelude(callee) && !package.functions.contains_key(callee))
        }),
    }
    };
    while let Some(position) = package.functions.values().position(|function| cannot_run(&package, function)) {
        package.functions.shift_remove_index(position);
    }
    let generated = rust::generate(&package, &Source::new(db), &rust::Target::Harness);
    (generated.root.files(), package.functions.keys().map(Name::to_string).collect())
}
