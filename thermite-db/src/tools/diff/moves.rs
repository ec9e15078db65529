//! What the change of one item did to the contracts.

use thermite_ladder::ir::Name;

use super::{Diff, Side, contracts, setbacks};
use crate::{
    base::report::ItemKind,
    driver::{self, digest},
    queries::{db::Def, items::kind_of, packages},
};

/// A spec fn may lie under every contract of a package, and each comparison takes the solver.
const MAX_COMPARED: usize = 8;

/// The contracts that have changed or are gone, and how many more may have changed. One that is new, or was or is
/// unusable, is left out.
pub(crate) fn of_a_move(old: Side, new: Side, subject: Option<&Name>) -> (Diff, usize) {
    let (diff, uncompared) = subject.map(|name| of_item(old, new, name)).unwrap_or_default();
    let is_gone = |name: &&Name| packages::is_own(name) && kind_of(new.0, Def::of(new.0, name)).is_none();
    let promised = contracts::promises(old);
    let gone = promised.iter().filter(is_gone).map(|name| contracts::contrast(old.0, new.0, name, [true, false]));
    (Diff::new(diff.contracts.into_iter().chain(gone).collect(), diff.setbacks), uncompared)
}

fn of_item((old, before): Side, (new, after): Side, name: &Name) -> (Diff, usize) {
    let Some(item) = after.item(name) else { return (Diff::default(), 0) };
    let is_callable = |kind| matches!(kind, ItemKind::Fn | ItemKind::Lemma);
    let mut touched = vec![name.clone()];
    if !is_callable(item.kind) && before.item(name).is_some() && !super::is_unchanged(old, new, name) {
        let dependents = rustc_hash::FxHashSet::from_iter(driver::with_dependents(&[new], [name.clone()]));
        let callables = after.items.iter().filter(|it| is_callable(it.kind)).map(|it| Name::new(&it.item));
        touched = callables.filter(|it| dependents.contains(it)).collect();
        touched.retain(|it| digest::reached_by_contract(new, it).contains(name));
    } else if !is_callable(item.kind) {
        touched.clear();
    }
    let is_usable = |name: &Name| [old, new].into_iter().all(|db| contracts::promise(db, name).is_some());
    let mut touched = touched.into_iter().filter(is_usable);
    let compared = touched.by_ref().take(MAX_COMPARED).map(|name| contracts::contrast(old, new, &name, [true; 2]));
    let contracts = Vec::from_iter(compared.filter(|contrast| !contrast.identical));
    let setbacks = setbacks::of_declaration(old, new, before.item(name), item);
    (Diff::new(contracts, setbacks), touched.count())
}
