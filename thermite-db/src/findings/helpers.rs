//! Which fns are helpers: the private ones, or in a package that marks nothing, those that only gated fns call.
//! All that a helper leaves open shows in its callers' outcomes, and their contracts face the gate.

use crate::{
    queries::{
        cycles::callers,
        db::{Db, Def},
        packages, parts,
        unit::unit,
    },
    semantics::lower::Trust,
};

#[salsa::tracked(returns(copy))]
pub(crate) fn is_helper<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let (name, Some(unit)) = (def.name(db), unit(db, def)) else { return false };
    let package = packages::key_of(db, name);
    if packages::marks(db, package) {
        return name != "main" && !packages::is_public(db, def);
    }
    let is_called_from_outside =
        unit.cycle.iter().chain([name]).flat_map(|it| callers(db, it)).any(|caller| !unit.cycle.contains(&caller));
    name != "main"
        && is_called_from_outside
        && callers(db, name).iter().all(|caller| faces_the_gate(db, Def::of(db, caller)))
}

fn faces_the_gate<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let Some((contract, implementation)) = parts::contract(db, def).zip(parts::implementation(db, def)) else {
        return false;
    };
    contract.value.has_an_outcome()
        && implementation.value.trust == Trust::Proved
        && implementation.value.loose.is_none()
}
