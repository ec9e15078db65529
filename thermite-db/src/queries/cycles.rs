//! Call cycles, and the measures that they need.
//!
//! The call graph takes every body lowered, and after an edit salsa would go over them all again. So the words before
//! each `(` are taken for calls first. That graph has every real edge, is made file by file, and clears most items.

use std::{collections::BTreeSet, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};
use thermite_ladder::ir::{Effect, Name, Ty, path::package_of};
use thermite_syntax::ItemKind;

use super::{
    MAX_DEFINITIONS,
    db::{Db, Def, Inputs, is_prelude},
    items::{calls, file_calls, kind_of, names_in, places},
    mentions::Role,
    packages, parts,
};
use crate::{
    base::graph::{self, Component},
    semantics::lower::DefKind,
};

/// The fns and lemmas that a body calls, or the spec fns that a spec fn does. An item with an error calls nothing.
#[salsa::tracked(returns(deref))]
pub(crate) fn callees<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Name> {
    let calls = match kind_of(db, def) {
        Some(DefKind::Fn | DefKind::Lemma) => parts::implementation(db, def).map(|part| (&part.mentions, Role::Callee)),
        Some(DefKind::SpecFn) => parts::spec_fn(db, def).map(|part| (&part.mentions, Role::SpecFn)),
        Some(DefKind::Struct | DefKind::Enum | DefKind::Const) | None => None,
    };
    calls.into_iter().flat_map(|(mentions, role)| mentions.in_role(role)).map(|(name, _)| name.clone()).collect()
}

/// The same, without the prelude, which calls nothing of the package's.
pub(crate) fn package_callees(db: &dyn Db, name: &Name) -> Vec<Name> {
    callees(db, Def::of(db, name)).iter().filter(|callee| !is_prelude(callee)).cloned().collect()
}

#[derive(Debug, Default, PartialEq, Eq)]
struct CallGraph {
    cycles: FxHashMap<Name, Arc<BTreeSet<Name>>>,
    /// The members of cycles, and the heads of chains of spec fns, that no unit could hold.
    too_large: FxHashSet<Name>,
}

impl CallGraph {
    fn new(db: &dyn Db, components: Vec<Component>) -> CallGraph {
        let is_spec_fn = |name: &Name| kind_of(db, Def::of(db, name)) == Some(DefKind::SpecFn);
        let depths = graph::depths(&components, is_spec_fn);
        let mut graph = CallGraph::default();
        for (Component { members, is_cycle, .. }, depth) in components.into_iter().zip(depths) {
            if depth.max(members.len()) > MAX_DEFINITIONS {
                graph.too_large.extend(members);
            } else if is_cycle {
                let cycle = Arc::new(BTreeSet::from_iter(members));
                graph.cycles.extend(cycle.iter().map(|member| (member.clone(), cycle.clone())));
            }
        }
        graph
    }

    fn recursion(&self, name: &Name) -> Recursion {
        if self.too_large.contains(name) {
            Recursion::TooLarge
        } else {
            self.cycles.get(name).cloned().map_or(Recursion::None, Recursion::Cycle)
        }
    }
}

#[salsa::tracked]
fn call_graph<'db>(db: &'db dyn Db, package: Def<'db>) -> CallGraph {
    CallGraph::new(db, graph::components(names_in(db, package).to_vec(), |name| package_callees(db, name)))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Recursion {
    None,
    /// The members, the item itself included.
    Cycle(Arc<BTreeSet<Name>>),
    TooLarge,
}

/// The items that the text alone does not clear, each with the few others that it may be on a cycle with.
/// `None` stands for many, or for a chain of spec fns that may be too long.
#[salsa::tracked]
fn suspects(db: &dyn Db) -> FxHashMap<Name, Option<Vec<Name>>> {
    let mut written = FxHashMap::<&Name, (bool, Vec<&Name>)>::default();
    for (name, kind, calls) in Inputs::get(db).all_files(db).flat_map(|file| file_calls(db, file)) {
        let (is_spec_fn, all) = written.entry(name).or_default();
        *is_spec_fn |= *kind == ItemKind::SpecFn;
        all.extend(calls.iter());
    }
    let edges =
        |name: &Name| written[name].1.iter().copied().filter(|callee| written.contains_key(callee)).cloned().collect();
    let components = graph::components(written.keys().copied().cloned(), edges);
    let depths = graph::depths(&components, |name| written[name].0);
    let mut suspects = FxHashMap::default();
    for (Component { members, is_cycle, .. }, depth) in components.into_iter().zip(depths) {
        let few = (members.len() <= graph::FEW && depth <= MAX_DEFINITIONS).then(|| members.clone());
        if is_cycle || few.is_none() {
            suspects.extend(members.into_iter().map(|member| (member, few.clone())));
        }
    }
    suspects
}

/// The words of an item that may be calls.
#[salsa::tracked]
fn written_calls<'db>(db: &'db dyn Db, def: Def<'db>) -> Arc<[Name]> {
    places(db, def).next().map(|place| calls(db, place.file.package(db), place.span(db))).unwrap_or_default()
}

#[salsa::tracked]
pub(super) fn recursion<'db>(db: &'db dyn Db, def: Def<'db>) -> Recursion {
    let name = def.name(db);
    let among = |is_kept: &dyn Fn(&Name) -> bool| {
        let edges = |name: &Name| callees(db, Def::of(db, name)).iter().filter(|it| is_kept(it)).cloned().collect();
        CallGraph::new(db, graph::components([name.clone()], edges)).recursion(name)
    };
    if is_prelude(name) || super::standard::owns(name) {
        // Only what this item reaches is lowered, not its whole package.
        return among(&|_| true);
    }
    // A cycle that went unseen would be taken to terminate.
    let is_written = |callee: &Name| written_calls(db, def).binary_search(callee).is_ok();
    assert!(package_callees(db, name).iter().all(is_written), "`{name}` makes a call that its text does not show");
    match suspects(db).get(name) {
        None => Recursion::None,
        Some(Some(members)) => among(&|callee| members.contains(callee)),
        Some(None) => call_graph(db, packages::key_of(db, name)).recursion(name),
    }
}

/// Whether an item's calls can have a part in the unit of another.
pub(crate) fn is_entangled<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    match recursion(db, def) {
        Recursion::None => false,
        Recursion::Cycle(members) => members.len() > 1,
        Recursion::TooLarge => true,
    }
}

/// By the words of their text, so that asking for one item's callers lowers only those.
#[salsa::tracked]
fn written_callers(db: &dyn Db) -> FxHashMap<Name, Vec<Name>> {
    let mut callers = FxHashMap::<Name, Vec<Name>>::default();
    for (name, _, calls) in Inputs::get(db).every_file(db).flat_map(|file| file_calls(db, file)) {
        calls.iter().for_each(|callee| callers.entry(callee.clone()).or_default().push(name.clone()));
    }
    callers
}

/// Those in its own package.
pub(crate) fn callers(db: &dyn Db, name: &Name) -> Vec<Name> {
    let calls_it = |it: &&Name| package_of(it) == package_of(name) && callees(db, Def::of(db, it)).contains(name);
    written_callers(db).get(name).into_iter().flatten().filter(calls_it).cloned().collect()
}

/// What a measure is compared as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Integer,
    Structural,
    Tuple(Vec<Shape>),
}

impl Shape {
    fn of(ty: &Ty) -> Shape {
        match ty.peeled() {
            Ty::Int(_) => Shape::Integer,
            Ty::Tuple(parts) => Shape::Tuple(parts.iter().map(Shape::of).collect()),
            _ => Shape::Structural,
        }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Shape::Integer => f.write_str("integer"),
            Shape::Structural => f.write_str("enum"),
            Shape::Tuple(parts) => write!(f, "({})", parts.iter().map(Shape::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Measure {
    Missing,
    /// Under `fx diverge`.
    Waived,
    Of(Shape),
}

#[salsa::tracked]
fn measure<'db>(db: &'db dyn Db, def: Def<'db>) -> Measure {
    let measure = match parts::contract(db, def) {
        Some(contract) if contract.value.effects.has(&Effect::Diverge) => return Measure::Waived,
        Some(contract) => contract.value.measure.as_ref(),
        None => parts::spec_fn(db, def).and_then(|part| part.value.measure.as_ref()),
    };
    measure.map_or(Measure::Missing, |measure| Measure::Of(Shape::of(&measure.ty)))
}

/// Why the termination of a cycle cannot even be stated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MeasureFault {
    /// This member has no `dec`.
    Missing(Name),
    Differs {
        own: Shape,
        other: Name,
        theirs: Shape,
    },
}

pub(super) fn measure_fault<'db>(db: &'db dyn Db, def: Def<'db>, cycle: &BTreeSet<Name>) -> Option<MeasureFault> {
    let own = match measure(db, def) {
        Measure::Waived => return None,
        Measure::Missing => return Some(MeasureFault::Missing(def.name(db).clone())),
        Measure::Of(shape) => shape,
    };
    cycle.iter().find_map(|other| match measure(db, Def::of(db, other)) {
        Measure::Of(theirs) if theirs == own => None,
        Measure::Of(theirs) => {
            Some(MeasureFault::Differs { own: own.clone(), other: other.clone(), theirs: theirs.clone() })
        }
        Measure::Missing | Measure::Waived => Some(MeasureFault::Missing(other.clone())),
    })
}
