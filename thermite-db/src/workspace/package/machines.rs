//! The `[machines]` and `[systems]` of `forge.toml`. What their names mean is found out only when they are explored.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    document::{Checked, Table, Value},
    manifest::is_word,
};
use crate::base::report::Location;

const FAULTS: [&str; 3] = ["lost", "duplicated", "reordered"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declared {
    pub(crate) machines: BTreeMap<String, Machine>,
    pub(crate) systems: BTreeMap<String, System>,
}

/// A string with its place, which is no part of a declaration's digest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub(crate) struct Written {
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Machine {
    pub(crate) initial: Written,
    pub(crate) step: Written,
    pub(crate) properties: Vec<Written>,
    pub(crate) events: Option<Vec<Written>>,
    /// The variants of actions and of events that must be wired.
    pub(crate) sends: Vec<Port>,
    pub(crate) receives: Vec<Port>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Port {
    pub(crate) variant: Written,
    /// A protocol, and the end of it that the machine plays.
    pub(crate) end: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct System {
    pub(crate) machines: Vec<Written>,
    pub(crate) properties: Vec<Written>,
    /// The row that must cover each step's.
    pub(crate) fx: Option<Written>,
    pub(crate) allows_cycles: bool,
    pub(crate) wires: Vec<Wire>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Wire {
    /// Each is `machine.Variant`.
    pub(crate) from: Written,
    pub(crate) to: Written,
    /// Whether a message may be lost, duplicated and reordered.
    pub(crate) faults: [bool; 3],
    pub(crate) capacity: Option<u32>,
}

impl Wire {
    pub(crate) fn delivery(&self) -> Vec<String> {
        FAULTS.into_iter().zip(self.faults).filter(|(_, may)| *may).map(|(fault, _)| fault.into()).collect()
    }
}

pub(super) fn read(top: &Table) -> Checked<Declared> {
    fn each<T>(table: Option<Value>, read: fn(&Table) -> Checked<T>) -> Checked<BTreeMap<String, T>> {
        let named = |value: Value| match is_word(value.key, &['_'])
            && value.key.starts_with(|it: char| it.is_ascii_lowercase())
        {
            true => Ok((value.key.to_owned(), read(&value.table()?)?)),
            false => Err(value.fault(format!("`{}` must be a name such as `stop_and_wait`", value.key)).into()),
        };
        table.map_or(Ok(BTreeMap::new()), |table| table.table()?.values().map(named).collect())
    }
    let declared =
        Declared { machines: each(top.get("machines"), machine)?, systems: each(top.get("systems"), system)? };
    let systems = top.get("systems").map(|systems| systems.table()).transpose()?;
    match systems.iter().flat_map(Table::values).find(|system| declared.machines.contains_key(system.key)) {
        Some(system) => Err(system.fault(format!("`{}` names both a machine and a system", system.key)).into()),
        None => Ok(declared),
    }
}

fn written(value: &Value) -> Checked<Written> {
    Ok(Written { text: value.string()?.into(), location: value.location() })
}

fn list(table: &Table, key: &'static str) -> Checked<Option<Vec<Written>>> {
    let read = |value: Value| value.strings().and_then(|_| value.elements()?.iter().map(written).collect());
    table.get(key).map(read).transpose()
}

fn machine(table: &Table) -> Checked<Machine> {
    table.allow_only(&["initial", "step", "properties", "events", "sends", "receives"])?;
    Ok(Machine {
        initial: written(&table.required("initial")?)?,
        step: written(&table.required("step")?)?,
        properties: list(table, "properties")?.unwrap_or_default(),
        events: list(table, "events")?,
        sends: ports(table, "sends")?,
        receives: ports(table, "receives")?,
    })
}

fn ports(table: &Table, key: &'static str) -> Checked<Vec<Port>> {
    let Some(Ok(ends)) = table.get(key).map(|value| value.table()) else {
        return Ok(list(table, key)?.into_iter().flatten().map(|variant| Port { variant, end: None }).collect());
    };
    let port = |value: Value| {
        let end = value.string()?.split_once('.').filter(|(protocol, end)| !protocol.is_empty() && !end.is_empty());
        let (protocol, end) =
            end.ok_or_else(|| value.must_be("a protocol and an end of it, as in \"transfer.client\""))?;
        let variant = Written { text: value.key.into(), location: value.location() };
        Ok(Port { variant, end: Some((protocol.into(), end.into())) })
    };
    ends.values().map(port).collect()
}

fn system(table: &Table) -> Checked<System> {
    table.allow_only(&["machines", "properties", "fx", "allow-cycles", "wires"])?;
    let machines = list(table, "machines")?.filter(|machines| !machines.is_empty());
    let wires = table.get("wires").map(|wires| wires.elements()).transpose()?.unwrap_or_default();
    Ok(System {
        machines: machines.map_or_else(|| Err(table.required("machines")?.must_be("one or more names")), Ok)?,
        properties: list(table, "properties")?.unwrap_or_default(),
        fx: table.get("fx").map(|value| written(&value)).transpose()?,
        allows_cycles: table.get("allow-cycles").map_or(Ok(false), |value| value.flag())?,
        wires: wires.iter().map(|value| wire(&value.table()?)).collect::<Checked<_>>()?,
    })
}

fn wire(table: &Table) -> Checked<Wire> {
    table.allow_only(&["from", "to", "delivery", "capacity"])?;
    let delivery = list(table, "delivery")?.unwrap_or_default();
    if delivery.iter().any(|fault| !FAULTS.contains(&&*fault.text)) {
        return Err(table.required("delivery")?.must_be(&format!("a list of any of {FAULTS:?}")));
    }
    let capacity =
        |value: Value| value.number().ok().filter(|it| *it > 0).ok_or_else(|| value.must_be("a number from 1 up"));
    Ok(Wire {
        from: written(&table.required("from")?)?,
        to: written(&table.required("to")?)?,
        faults: FAULTS.map(|fault| delivery.iter().any(|it| it.text == fault)),
        capacity: table.get("capacity").map(capacity).transpose()?,
    })
}
