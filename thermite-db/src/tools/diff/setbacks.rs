//! What is worse besides the contracts: trust, rows, levels, laws and the policy.

use std::{collections::BTreeSet, path::Path};

use rustc_hash::FxHashMap;
use thermite_ladder::ir::{Law, Name};

use super::{Setback, SetbackKind, Side, contracts, machines};
use crate::{
    base::{
        graph,
        report::{Finding, FindingKind, ItemKind, ItemReport, Level, Report, Scope},
    },
    certificate::certificate,
    queries::{
        cycles,
        db::{Database, Def, Inputs},
        packages, parts, unit,
    },
    semantics::{checks, lower::Trust},
    workspace::{package::Binding, policy::Policy},
};

pub(super) fn all((old, before): Side, (new, after): Side) -> Vec<Setback> {
    let earlier: FxHashMap<&str, &ItemReport> = before.items.iter().map(|item| (&*item.item, item)).collect();
    let of_items = after.items.iter().flat_map(|item| {
        [of_declaration, of_standing].map(|of| of(old, new, earlier.get(&*item.item).copied(), item)).concat()
    });
    let [asked, asks] = [old, new].map(|db| Inputs::get(db).policy(db));
    let others = [of_faults(before, after), of_resources((old, before), new), machines::setbacks(old, new)];
    let mut all: Vec<Setback> = of_items.chain(others.concat()).chain(of_policy(asked, asks)).collect();
    all.dedup();
    all
}

/// In what an item says of itself.
pub(super) fn of_declaration(
    old: &Database,
    new: &Database,
    before: Option<&ItemReport>,
    after: &ItemReport,
) -> Vec<Setback> {
    let (name, mut found) = (Name::new(&after.item), Vec::new());
    let marks = |item: &ItemReport| [item.slag, item.loose, item.boundary];
    let kinds = [SetbackKind::Slag, SetbackKind::Loose, SetbackKind::Boundary].into_iter().zip(marks(after));
    for ((kind, has), had) in kinds.zip(before.map_or([false; 3], marks)) {
        found.extend((has && !had).then(|| (kind, format!("it is newly `#[{kind}]`"))));
    }
    let path = |db| match &parts::implementation(db, Def::of(db, &name))?.value.trust {
        Trust::Boundary { path } => Some(path),
        Trust::Proved | Trust::Slag { .. } => None,
    };
    let moved = path(old).zip(path(new)).filter(|(was, is)| was != is);
    found.extend(moved.map(|(was, is)| (SetbackKind::Boundary, format!("it called `{was}`, and calls `{is}`"))));
    let origin = |db, path: &String| {
        let mut dependencies = Inputs::get(db).rust(db).dependencies.iter();
        let (_, dependency) = dependencies.find(|(key, _)| path.split("::").next() == Some(&key.replace('-', "_")))?;
        Some((dependency.package.clone(), dependency.path.clone()))
    };
    let swapped = path(new).filter(|&it| path(old) == Some(it) && origin(old, it) != origin(new, it));
    found.extend(swapped.map(|it| (SetbackKind::Boundary, format!("`{it}` now lies in another crate"))));
    let guards = |db| {
        let ty = unit::definitions(db, Def::of(db, &name))?.types.get(&name)?;
        Some([("sealed", ty.sealed.is_some(), ty.sealed.clone()), ("opaque", ty.opaque, None)])
    };
    let dropped = guards(old).zip(guards(new)).into_iter().flat_map(|(had, has)| had.into_iter().zip(has));
    let dropped = dropped.filter(|(had, has)| had.1 && had != has);
    found.extend(
        dropped.map(|((guard, ..), _)| (SetbackKind::Guard, format!("it is no longer `#[{guard}]` as it was"))),
    );
    let [was_public, is_public] = [old, new].map(|db| packages::is_public(db, Def::of(db, &name)));
    let is_withdrawn = before.is_some() && was_public && !is_public && packages::is_own(&name);
    found.extend(is_withdrawn.then(|| (SetbackKind::Guard, "it is no longer public".into())));
    let is_weaker =
        before.is_some_and(|it| it.kind == ItemKind::Struct) && !contracts::keeps_invariant(old, new, &name);
    found.extend(is_weaker.then(|| (SetbackKind::Guard, "its `inv` is not proved to say all that it did".into())));
    let is_freer = before.is_some() && !contracts::keeps_same(old, new, &name);
    found.extend(is_freer.then(|| (SetbackKind::Loose, "its `same` may leave more freedom than it did".into())));
    let [row, wider] =
        [old, new].map(|db| parts::signature(db, Def::of(db, &name)).map(|signature| &signature.effects));
    let beyond = row.zip(wider).map(|(row, wider)| checks::uncovered(row, wider)).filter(|beyond| !beyond.is_empty());
    found.extend(beyond.map(|beyond| (SetbackKind::Effects, format!("its row has gained `{}`", beyond.join("`, `")))));
    let laws = |db| {
        Some(
            parts::implementation(db, Def::of(db, &name))?
                .value
                .claims
                .laws
                .iter()
                .map(|(_, law)| *law)
                .collect::<Vec<Law>>(),
        )
    };
    if let Some((declared, declares)) = laws(old).zip(laws(new)) {
        let dropped = declared.into_iter().filter(|law| !declares.contains(law));
        found.extend(dropped.map(|law| (SetbackKind::Law, format!("it is no longer declared {}", law.name()))));
    }
    found.into_iter().map(|(kind, message)| Setback { item: after.item.clone(), kind, message }).collect()
}

/// In its verdict.
fn of_standing(old: &Database, new: &Database, before: Option<&ItemReport>, after: &ItemReport) -> Vec<Setback> {
    let (name, mut found) = (Name::new(&after.item), Vec::new());
    if let Some(before) = before.filter(|it| it.level > Level::L0 && after.level > Level::L0) {
        let (had, has) = (supports(old, before), supports(new, after));
        let gained: Vec<&str> = has.difference(&had).map(Name::as_str).filter(|it| *it != name).collect();
        let message = || format!("it newly leans on `{}`", gained.join("`, `"));
        found.extend((!gained.is_empty()).then(|| (SetbackKind::Scope, message())));
    }
    let state = if after.level == Level::L0 { format!("L0 ({})", after.status) } else { after.level.to_string() };
    found.extend(match before {
        Some(before) => (after.level < before.level)
            .then(|| (SetbackKind::Level, format!("it was {}, and is {state}", before.level))),
        None if after.level == Level::L1 && (after.slag || after.boundary) => None,
        None => (after.level < Level::L3).then(|| (SetbackKind::Level, format!("it is new, and {state}"))),
    });
    found.into_iter().map(|(kind, message)| Setback { item: after.item.clone(), kind, message }).collect()
}

/// The items below L3 that one leans on. `via` has only the first of many, and only those of the worst scope.
fn supports(db: &Database, item: &ItemReport) -> BTreeSet<Name> {
    if !item.via_truncated && item.scope.is_some_and(|scope| scope != Scope::Conditional) {
        return item.via.iter().map(Name::new).collect();
    }
    let reached = graph::components([Name::new(&item.item)], |name| cycles::package_callees(db, name));
    let is_unproved = |name: &Name| certificate(db, Def::of(db, name)).is_none_or(|it| it.level() < Level::L3);
    reached.into_iter().flat_map(|component| component.members).filter(is_unproved).collect()
}

/// A name that is bound to more than it was. One that was unbound granted nothing.
fn of_resources((old, before): Side, new: &Database) -> Vec<Setback> {
    let [bound, binds] = [old, new].map(|db| &Inputs::get(db).about(db).package.resources);
    let is_wider = |(name, binding): &(&String, &Binding)| match (bound.get(*name), binding) {
        (Some(Binding::Path(old)), Binding::Path(new)) if !new.contains("..") => !Path::new(new).starts_with(old),
        (Some(old), new) => old != *new,
        (None, _) => before.items.iter().flat_map(|item| &item.effects).any(|it| it.ends_with(&format!("({name})"))),
    };
    let setback = |(name, Binding::Path(it) | Binding::Host(it)): (&String, &Binding)| Setback {
        item: name.clone(),
        kind: SetbackKind::Effects,
        message: format!("this resource now stands for `{it}`"),
    };
    binds.iter().filter(is_wider).map(setback).collect()
}

/// What is wrong outside any item, and may hide one.
fn of_faults(before: &Report, after: &Report) -> Vec<Setback> {
    let is_new =
        |it: &&Finding| it.kind != FindingKind::Policy && before.findings.iter().all(|old| old.message != it.message);
    let setback = |fault: &Finding| Setback {
        item: fault.location.as_ref().map(|place| place.file.clone()).unwrap_or_default(),
        kind: SetbackKind::Level,
        message: format!("it has a new error: {}", fault.message),
    };
    after.findings.iter().filter(is_new).map(setback).collect()
}

fn of_policy(before: Policy, after: Policy) -> impl Iterator<Item = Setback> {
    let is_raised =
        |cap: fn(&Policy) -> Option<u32>| cap(&after).unwrap_or(u32::MAX) > cap(&before).unwrap_or(u32::MAX);
    // With no `min-level`, a slag fn passes at L1 and any other must reach L3.
    let lets_more_pass = [Level::L1, Level::L3].into_iter().any(|unset| {
        let least = |policy: &Policy| policy.min_level.unwrap_or(unset).max(Level::L1);
        least(&after) < least(&before)
    });
    let keys = [
        ("min-level", lets_more_pass),
        ("mutation-floor", after.floor() < before.floor()),
        ("max-slag", is_raised(|policy| policy.max_slag)),
        ("max-loose", is_raised(|policy| policy.max_loose)),
        ("require-sign-off", before.requires_sign_off && !after.requires_sign_off),
        ("require-sandbox", after.requires_less_sandbox_than(before)),
    ];
    let setback =
        |key: &str| Setback { item: key.into(), kind: SetbackKind::Policy, message: "it asks less than it did".into() };
    keys.into_iter().filter(|(_, asks_less)| *asks_less).map(move |(key, _)| setback(key))
}
