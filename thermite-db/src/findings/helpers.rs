//! Which fns are helpers: the private ones, or in a package that marks nothing, those that only gated fns call.
//! All that a helper leaves open shows in its callers' outcomes, and their contracts face the gate.

use rustc_hash::FxHashMap;
use thermite_ladder::ir::Name;

use crate::{
    queries::{
        cycles::package_callees,
        db::{Db, Def},
        items::names_in,
        packages, parts,
        unit::unit,
    },
    semantics::lower::Trust,
};

/// This looks at the whole package, so it is asked only for an audit, or when a contract has a second outcome.
#[salsa::tracked]
fn callers<'db>(db: &'db dyn Db, package: Def<'db>) -> FxHashMap<Name, Vec<Name>> {
    let mut callers = FxHashMap::<Name, Vec<Name>>::default();
    for caller in names_in(db, package) {
        package_callees(db, caller)
            .into_iter()
            .for_each(|callee| callers.entry(callee).or_default().push(caller.clone()));
    }
    callers
}

#[salsa::tracked(returns(copy))]
pub(crate) fn is_helper<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let (name, Some(unit)) = (def.name(db), unit(db, def)) else { return false };
    let package = packages::key_of(db, name);
    if packages::marks(db, package) {
        return name != "main" && !packages::is_public(db, def);
    }
    let of = |name: &Name| callers(db, package).get(name).map_or(&[][..], Vec::as_slice);
    let is_called_from_outside =
        unit.cycle.iter().chain([name]).flat_map(of).any(|caller| !unit.cycle.contains(caller));
    name != "main" && is_called_from_outside && of(name).iter().all(|caller| faces_the_gate(db, Def::of(db, caller)))
}

fn faces_the_gate<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let Some((contract, implementation)) = parts::contract(db, def).zip(parts::implementation(db, def)) else {
        return false;
    };
    contract.value.has_an_outcome()
        && implementation.value.trust == Trust::Proved
        && implementation.value.loose.is_none()
}
