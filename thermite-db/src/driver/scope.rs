//! What each certificate leans on, over the whole call graph.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use thermite_ladder::ir::Name;

use super::ledger::Ledger;
use crate::{
    base::{
        graph,
        report::{Level, Scope},
    },
    queries::db::Db,
};

/// Listing every name would make the report of a long chain quadratic in size.
const MAX_VIA: usize = 100;

#[derive(Clone)]
pub(super) struct Reliance {
    pub(super) scope: Scope,
    /// The least of the names that give this scope. One more than is shown tells that there are more.
    causes: BTreeSet<Name>,
}

impl Reliance {
    const NONE: Reliance = Reliance { scope: Scope::EndToEnd, causes: BTreeSet::new() };

    /// What it means to lean on this one item.
    fn on(db: &dyn Db, ledger: &Ledger, name: &Name) -> Reliance {
        let scope = match ledger.certificate(db, name).map_or(Level::L0, |certificate| certificate.level()) {
            Level::L0 => Scope::Conditional,
            Level::L1 | Level::L2 => Scope::ToBoundary,
            Level::L3 | Level::L4 => return Reliance::NONE,
        };
        Reliance { scope, causes: [name.clone()].into() }
    }

    fn add(&mut self, other: &Reliance) {
        if other.scope > self.scope {
            *self = other.clone();
        } else if other.scope == self.scope {
            self.causes.extend(other.causes.iter().cloned());
            while self.causes.len() > MAX_VIA + 1 {
                self.causes.pop_last();
            }
        }
    }

    pub(super) fn via(&self) -> Vec<String> {
        self.causes.iter().take(MAX_VIA).map(Name::to_string).collect()
    }

    pub(super) fn is_truncated(&self) -> bool {
        self.causes.len() > MAX_VIA
    }
}

/// Of these items and all that they call, but for those that reach one whose verdict is not `known` yet. A fn below L3
/// leans on its own contract, so it is among its own causes.
pub(super) fn reliances(
    db: &dyn Db,
    ledger: &Ledger,
    names: &[Name],
    known: impl Fn(&Name) -> bool,
) -> FxHashMap<Name, Reliance> {
    let mut by_component: Vec<Option<Reliance>> = Vec::new();
    let mut by_name = FxHashMap::default();
    let callees = |name: &Name| if known(name) { ledger.callees(db, name) } else { Vec::new() };
    for component in graph::components(names.iter().cloned(), callees) {
        let of_all = || {
            let mut reliance = Reliance::NONE;
            for &successor in &component.successors {
                reliance.add(by_component[successor].as_ref()?);
            }
            component.members.iter().for_each(|member| reliance.add(&Reliance::on(db, ledger, member)));
            Some(reliance)
        };
        let reliance = component.members.iter().all(&known).then(of_all).flatten();
        by_name.extend(component.members.into_iter().filter_map(|member| Some((member, reliance.clone()?))));
        by_component.push(reliance);
    }
    by_name
}
