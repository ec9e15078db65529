//! The changes to `[machines]` and `[systems]` after which a certificate may say less.

use thermite_ladder::{
    analyses::{machines::Shape, refinement::Refinement},
    ir::Name,
};

use super::{Setback, SetbackKind, contracts, is_unchanged};
use crate::{
    base::graph,
    queries::{
        db::{Database, Def, Inputs},
        items::kind_of,
        parts,
    },
    semantics::{checks, lower::DefKind},
    tools::machines::{allowed_row, machine_of},
    workspace::package::machines::{Declared, Machine, Port, System, Wire, Written},
};

/// The old one, and the new.
type Versions<'a> = [&'a Database; 2];

pub(super) fn setbacks(old: &Database, new: &Database) -> Vec<Setback> {
    let (dbs, before, after) = ([old, new], declared(old), declared(new));
    let machines =
        before.machines.iter().map(|(name, was)| (name, after.machines.get(name).map(|is| of_machine(dbs, was, is))));
    let systems =
        before.systems.iter().map(|(name, was)| (name, after.systems.get(name).map(|is| of_system(dbs, was, is))));
    let each = machines.chain(systems).flat_map(|(name, messages)| {
        let messages = messages.unwrap_or_else(|| vec!["it is no longer declared".into()]);
        messages.into_iter().map(move |message| Setback { item: name.clone(), kind: SetbackKind::Machine, message })
    });
    each.collect()
}

fn declared(db: &Database) -> &Declared {
    &Inputs::get(db).about(db).declared
}

/// Whether two expressions have the same words, and the same consts and fns to give them their value.
fn is_same(dbs @ [old, new]: Versions, was: &Written, is: &Written) -> bool {
    let words = |Written { text, .. }: &Written| -> Vec<Name> {
        let tokens = thermite_syntax::tokens(text).filter(|(kind, _)| !kind.is_trivia());
        tokens.map(|(_, range)| Name::new(&text[range])).collect()
    };
    let has_a_value = |name: &Name| {
        dbs.into_iter().any(|db| matches!(kind_of(db, Def::of(db, name)), Some(DefKind::Const | DefKind::Fn)))
    };
    let reached = |name: &Name| parts::dependencies(old, Def::of(old, name)).into_iter().filter(has_a_value).collect();
    let items = || graph::components(words(was).into_iter().filter(has_a_value), reached);
    words(was) == words(is) && items().iter().flat_map(|it| &it.members).all(|name| is_unchanged(old, new, name))
}

fn dropped(old: &[Written], new: &[Written], what: &str) -> Vec<String> {
    let gone = old.iter().filter(|it| new.iter().all(|other| other.text != it.text));
    gone.map(|it| format!("it no longer has the {what} `{}`", it.text)).collect()
}

fn of_machine(dbs: Versions, old: &Machine, new: &Machine) -> Vec<String> {
    let mut messages = dropped(&old.properties, &new.properties, "property");
    messages.extend(of_step(dbs, &old.step.text, &new.step.text));
    messages.extend((!is_same(dbs, &old.initial, &new.initial)).then(|| "its initial state may have changed".into()));
    match (&old.events, &new.events) {
        (None, Some(_)) => messages.push("its events are newly limited to a list".into()),
        (Some(old), Some(new)) => {
            let gone = old.iter().filter(|it| !new.iter().any(|other| is_same(dbs, it, other)));
            messages.extend(gone.map(|it| format!("the event `{}` is gone, or may have another value", it.text)));
        }
        (_, None) => {}
    }
    [messages, of_ports("sends", &old.sends, &new.sends), of_ports("receives", &old.receives, &new.receives)].concat()
}

/// A weaker `req` makes a better fn, but what a step requires of the state is a property of its machine.
fn of_step([old, new]: Versions, was: &str, is: &str) -> Option<String> {
    if was != is {
        return Some(format!("its step was `{was}`, and is `{is}`"));
    }
    let how = match contracts::keeps_state_requirement(old, new, &Name::new(is))? {
        Refinement::Proved => return None,
        Refinement::Refuses(_) | Refinement::Allows(_) => "no longer says",
        Refinement::Undecided => "is not proved to say",
    };
    Some(format!("the `req` of `{is}` {how} all that it did of the state, which is a property of the machine"))
}

fn of_ports(key: &str, old: &[Port], new: &[Port]) -> Vec<String> {
    let change = |Port { variant, end }: &Port| match (new.iter().find(|it| it.variant.text == variant.text), end) {
        (None, _) => Some(format!("`{key}` no longer lists `{}`", variant.text)),
        (Some(now), Some((protocol, role))) if now.end != *end => {
            Some(format!("`{}` is no longer `{protocol}.{role}`", variant.text))
        }
        (Some(_), _) => None,
    };
    old.iter().filter_map(change).collect()
}

fn of_system(dbs: Versions, old: &System, new: &System) -> Vec<String> {
    let mut messages =
        [dropped(&old.properties, &new.properties, "property"), dropped(&old.machines, &new.machines, "machine")]
            .concat();
    let kept = old.properties.iter().filter(|it| new.properties.iter().any(|other| other.text == it.text));
    messages.extend(kept.filter_map(|Written { text, .. }| {
        let (were, are) = (subjects(dbs[0], old, text)?, subjects(dbs[1], new, text));
        (are.as_ref() != Some(&were)).then(|| format!("`{text}` is no longer said of `{}`", were.join("`, `")))
    }));
    let [row, wider] = [(dbs[0], old), (dbs[1], new)].map(|(db, system)| allowed_row(db, system));
    let beyond = row.zip(wider).map(|(row, wider)| checks::uncovered(&row, &wider)).filter(|it| !it.is_empty());
    messages.extend(beyond.map(|beyond| format!("its `fx` has gained `{}`", beyond.join("`, `"))));
    messages.extend((new.allows_cycles && !old.allows_cycles).then(|| "it newly allows cycles".into()));
    [messages, of_wires(old, new)].concat()
}

/// The machine that each parameter of a property stands for, unless the system is refused for it.
fn subjects<'a>(db: &Database, system: &'a System, property: &str) -> Option<Vec<&'a str>> {
    let state = |member: &'a Written| {
        let step = Def::of(db, &Name::new(&declared(db).machines.get(&member.text)?.step.text));
        Some((&*member.text, Shape::of(&parts::contract(db, step)?.value)?.state))
    };
    let states: Vec<_> = system.machines.iter().filter_map(state).collect();
    let params = &parts::spec_fn(db, Def::of(db, &Name::new(property)))?.value.params;
    params.iter().map(|param| Some(states[machine_of(&param.name, param.ty.peeled(), &states).ok()?].0)).collect()
}

fn of_wires(old: &System, new: &System) -> Vec<String> {
    let joins_as = |one: &Wire, other: &Wire| (&one.from.text, &one.to.text) == (&other.from.text, &other.to.text);
    let is_kinder = |old: &Wire, new: &Wire| {
        old.faults.iter().zip(new.faults).any(|(may, still)| *may && !still)
            || new.capacity.unwrap_or(u32::MAX) < old.capacity.unwrap_or(u32::MAX)
    };
    let mut messages = Vec::new();
    for wire in &old.wires {
        let change = match new.wires.iter().find(|other| joins_as(wire, other)) {
            Some(now) if !is_kinder(wire, now) => continue,
            Some(_) => "is taken to have fewer faults, or less in flight",
            None => "is gone",
        };
        messages.push(format!("the wire from `{}` to `{}` {change}", wire.from.text, wire.to.text));
    }
    let was_a_member = |end: &Written| old.machines.iter().any(|it| end.text.split('.').next() == Some(&it.text));
    for Wire { from, to, faults: [loses, ..], capacity } in
        new.wires.iter().filter(|wire| !old.wires.iter().any(|other| joins_as(wire, other)))
    {
        if was_a_member(to) && old.wires.iter().all(|other| other.to.text != to.text) {
            messages.push(format!("`{}` no longer comes from outside", to.text));
        }
        // A step that waits is not searched, and the wire may stay full for ever.
        if was_a_member(from) && capacity.is_some() && !loses {
            messages.push(format!("`{}` newly waits for room on the wire to `{}`", from.text, to.text));
        }
    }
    messages
}
