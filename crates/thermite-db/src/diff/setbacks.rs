//! What is worse besides the contracts: trust, rows, levels, laws, machines and the policy.

use rustc_hash::FxHashMap;
use thermite_ladder::ir::{Law, Name};

use super::{Setback, SetbackKind, Side};
use crate::{
    ItemReport, Level, checks,
    db::{Database, Def, Inputs},
    package::machines::{Declared, Machine, System, Written},
    policy::Policy,
    queries::parts,
};

pub(super) fn all((old, before): Side, (new, after): Side) -> Vec<Setback> {
    let earlier: FxHashMap<&str, &ItemReport> = before.items.iter().map(|item| (&*item.item, item)).collect();
    let of_items = after.items.iter().flat_map(|item| of_item(old, new, earlier.get(&*item.item).copied(), item));
    let [declared, declares] = [old, new].map(|db| &Inputs::get(db).about(db).declared);
    let [asked, asks] = [old, new].map(|db| Inputs::get(db).policy(db));
    of_items.chain(of_machines(declared, declares)).chain(of_policy(asked, asks)).collect()
}

fn of_item(old: &Database, new: &Database, before: Option<&ItemReport>, after: &ItemReport) -> Vec<Setback> {
    let (name, mut found) = (Name::new(&after.item), Vec::new());
    let marks = |item: &ItemReport| [item.slag, item.loose, item.boundary];
    let kinds = [SetbackKind::Slag, SetbackKind::Loose, SetbackKind::Boundary].into_iter().zip(marks(after));
    for ((kind, has), had) in kinds.zip(before.map_or([false; 3], marks)) {
        found.extend((has && !had).then(|| (kind, format!("it is newly `#[{kind}]`"))));
    }
    let [row, wider] =
        [old, new].map(|db| parts::signature(db, Def::of(db, &name)).map(|signature| &signature.effects));
    let beyond = row.zip(wider).map(|(row, wider)| checks::uncovered(row, wider)).filter(|beyond| !beyond.is_empty());
    found.extend(beyond.map(|beyond| (SetbackKind::Effects, format!("its row has gained `{}`", beyond.join("`, `")))));
    let state = if after.level == Level::L0 { format!("L0 ({})", after.status) } else { after.level.to_string() };
    found.extend(match before {
        Some(before) => (after.level < before.level)
            .then(|| (SetbackKind::Level, format!("it was {}, and is {state}", before.level))),
        None if after.level == Level::L1 && (after.slag || after.boundary) => None,
        None => (after.level < Level::L3).then(|| (SetbackKind::Level, format!("it is new, and {state}"))),
    });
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

fn of_machines(before: &Declared, after: &Declared) -> Vec<Setback> {
    let dropped = |old: &[Written], new: &[Written], what: &str| -> Vec<String> {
        let gone = old.iter().filter(|it| new.iter().all(|other| other.text != it.text));
        gone.map(|it| format!("it no longer has the {what} `{}`", it.text)).collect()
    };
    let of_machine = |old: &Machine, new: &Machine| {
        let events = match (&old.events, &new.events) {
            (None, Some(_)) => vec!["its events are newly limited to a list".into()],
            (Some(old), Some(new)) => dropped(old, new, "event"),
            (_, None) => Vec::new(),
        };
        [dropped(&old.properties, &new.properties, "property"), events].concat()
    };
    let of_system = |old: &System, new: &System| {
        let kinder = old.wires.iter().filter(|old| {
            let now = new.wires.iter().find(|new| new.to.text == old.to.text);
            now.is_some_and(|new| {
                old.faults.iter().zip(new.faults).any(|(may, still)| *may && !still)
                    || new.capacity.unwrap_or(u32::MAX) < old.capacity.unwrap_or(u32::MAX)
            })
        });
        let kinder = kinder
            .map(|wire| format!("the wire to `{}` is taken to have fewer faults, or less in flight", wire.to.text));
        [dropped(&old.properties, &new.properties, "property"), kinder.collect()].concat()
    };
    let machines =
        before.machines.iter().map(|(name, old)| (name, after.machines.get(name).map(|new| of_machine(old, new))));
    let systems =
        before.systems.iter().map(|(name, old)| (name, after.systems.get(name).map(|new| of_system(old, new))));
    let each = machines.chain(systems).flat_map(|(name, messages)| {
        let messages = messages.unwrap_or_else(|| vec!["it is no longer declared".into()]);
        messages.into_iter().map(move |message| Setback { item: name.clone(), kind: SetbackKind::Machine, message })
    });
    each.collect()
}

fn of_policy(before: Policy, after: Policy) -> impl Iterator<Item = Setback> {
    let is_raised =
        |cap: fn(&Policy) -> Option<u32>| cap(&after).unwrap_or(u32::MAX) > cap(&before).unwrap_or(u32::MAX);
    let keys = [
        ("min-level", after.min_level < before.min_level),
        ("mutation-floor", after.floor() < before.floor()),
        ("max-slag", is_raised(|policy| policy.max_slag)),
        ("max-loose", is_raised(|policy| policy.max_loose)),
        ("require-sign-off", before.requires_sign_off && !after.requires_sign_off),
        ("require-sandbox", before.requires_sandbox && !after.requires_sandbox),
    ];
    let setback =
        |key: &str| Setback { item: key.into(), kind: SetbackKind::Policy, message: "it asks less than it did".into() };
    keys.into_iter().filter(|(_, asks_less)| *asks_less).map(move |(key, _)| setback(key))
}
