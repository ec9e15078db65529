//! The changes to `[machines]` and `[systems]` after which a certificate may say less.

use thermite_ladder::ir::Name;

use super::{Setback, SetbackKind};
use crate::{
    db::{Database, Def, Inputs},
    digest, graph,
    lower::DefKind,
    package::machines::{Machine, System, Wire, Written},
    queries::{items::kind_of, parts},
};

pub(super) fn setbacks(old: &Database, new: &Database) -> Vec<Setback> {
    let [before, after] = [old, new].map(|db| &Inputs::get(db).about(db).declared);
    let is_same = |was: &Written, is: &Written| meaning(old, was) == meaning(new, is);
    let machines = before
        .machines
        .iter()
        .map(|(name, was)| (name, after.machines.get(name).map(|is| of_machine(was, is, &is_same))));
    let systems = before.systems.iter().map(|(name, was)| (name, after.systems.get(name).map(|is| of_system(was, is))));
    let each = machines.chain(systems).flat_map(|(name, messages)| {
        let messages = messages.unwrap_or_else(|| vec!["it is no longer declared".into()]);
        messages.into_iter().map(move |message| Setback { item: name.clone(), kind: SetbackKind::Machine, message })
    });
    each.collect()
}

/// An expression's words, and the digests of the consts and fns that give it its value.
fn meaning(db: &Database, expression: &Written) -> Vec<String> {
    let tokens = thermite_syntax::tokens(&expression.text).filter(|(kind, _)| !kind.is_trivia());
    let words: Vec<Name> = tokens.map(|(_, range)| Name::new(&expression.text[range])).collect();
    let has_a_value =
        |name: &Name| kind_of(db, Def::of(db, name)).is_some_and(|it| matches!(it, DefKind::Const | DefKind::Fn));
    let reached = |name: &Name| parts::dependencies(db, Def::of(db, name)).into_iter().filter(has_a_value).collect();
    let items = graph::components(words.iter().filter(|word| has_a_value(word)).cloned(), reached);
    let digests = items.iter().flat_map(|it| &it.members).map(|name| digest::of_item(db, name));
    words.iter().map(Name::to_string).chain(digests).collect()
}

fn dropped(old: &[Written], new: &[Written], what: &str) -> Vec<String> {
    let gone = old.iter().filter(|it| new.iter().all(|other| other.text != it.text));
    gone.map(|it| format!("it no longer has the {what} `{}`", it.text)).collect()
}

fn of_machine(old: &Machine, new: &Machine, is_same: &dyn Fn(&Written, &Written) -> bool) -> Vec<String> {
    let mut messages = dropped(&old.properties, &new.properties, "property");
    messages.extend(
        (old.step.text != new.step.text)
            .then(|| format!("its step was `{}`, and is `{}`", old.step.text, new.step.text)),
    );
    messages.extend((!is_same(&old.initial, &new.initial)).then(|| "its initial state may have changed".into()));
    match (&old.events, &new.events) {
        (None, Some(_)) => messages.push("its events are newly limited to a list".into()),
        (Some(old), Some(new)) => {
            let gone = old.iter().filter(|it| !new.iter().any(|other| is_same(it, other)));
            messages.extend(gone.map(|it| format!("the event `{}` is gone, or may have another value", it.text)));
        }
        (_, None) => {}
    }
    messages
}

fn of_system(old: &System, new: &System) -> Vec<String> {
    let mut messages =
        [dropped(&old.properties, &new.properties, "property"), dropped(&old.machines, &new.machines, "machine")]
            .concat();
    let joins_as = |one: &Wire, other: &Wire| (&one.from.text, &one.to.text) == (&other.from.text, &other.to.text);
    let is_kinder = |old: &Wire, new: &Wire| {
        old.faults.iter().zip(new.faults).any(|(may, still)| *may && !still)
            || new.capacity.unwrap_or(u32::MAX) < old.capacity.unwrap_or(u32::MAX)
    };
    for wire in &old.wires {
        let change = match new.wires.iter().find(|other| joins_as(wire, other)) {
            Some(now) if !is_kinder(wire, now) => continue,
            Some(_) => "is taken to have fewer faults, or less in flight",
            None => "is gone",
        };
        messages.push(format!("the wire from `{}` to `{}` {change}", wire.from.text, wire.to.text));
    }
    let was_a_member = |wire: &&Wire| old.machines.iter().any(|it| wire.to.text.split('.').next() == Some(&it.text));
    let added = new
        .wires
        .iter()
        .filter(was_a_member)
        .filter(|wire| old.wires.iter().all(|other| other.to.text != wire.to.text));
    messages.extend(added.map(|wire| format!("`{}` no longer comes from outside", wire.to.text)));
    messages
}
