//! The rows of [`Builtin`], in short for the skill and in full for the reference.

use thermite_ladder::ir::builtin::{Builtin, Needs, Owner, Row, Shape, Usage};

/// The built-ins that are taught, by heading, in the order of the table.
fn groups() -> Vec<(&'static str, Vec<&'static Row>)> {
    let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
    for row in Builtin::ALL.iter().map(|builtin| builtin.row()).filter(|row| row.owner != Owner::Nobody) {
        match groups.iter_mut().find(|(known, _)| *known == heading(row.owner)) {
            Some((_, rows)) => rows.push(row),
            None => groups.push((heading(row.owner), vec![row])),
        }
    }
    groups
}

fn heading(owner: Owner) -> &'static str {
    match owner {
        Owner::Integer => "Integers",
        Owner::U64 => "u64",
        Owner::Any => "Any value",
        Owner::Sequence => "Slice, array, Vec",
        Owner::Vec => "Vec",
        Owner::Map | Owner::Keyed => "Map",
        Owner::Set => "Set",
        Owner::String => "String",
        Owner::Path(owner) => owner,
        Owner::Free | Owner::Nobody => "Functions",
    }
}

fn usage(row: &Row) -> &'static str {
    match row.usage {
        Usage::Body | Usage::Mutating => "body",
        Usage::Spec => "spec",
        Usage::Both => "both",
    }
}

fn effect(row: &Row) -> &'static str {
    match row.needs {
        Needs::Nothing => "",
        Needs::Alloc => "alloc",
        Needs::AllocForHeap => "alloc for a heap value",
        Needs::Panic => "panic",
    }
}

/// Gives only the results that a reader would not guess.
fn short_call(row: &Row) -> String {
    let owner = if let Owner::Path(_) = row.owner { row.owner.prefix() } else { String::new() };
    let params: Vec<&str> = row.params.iter().map(|(name, _)| *name).collect();
    let is_evident = matches!(row.owner, Owner::Path(_) | Owner::Any)
        || row.usage == Usage::Spec
        || matches!(row.returns, Shape::Unit | Shape::Bool | Shape::Receiver);
    let returns = if is_evident { String::new() } else { format!("->{}", row.returns.name()) };
    format!("{owner}{}({}){returns}", row.name, params.join(","))
}

pub(super) fn list() -> Vec<String> {
    let line = |(heading, mut rows): (&str, Vec<&Row>)| {
        let class = |row: &Row| (usage(row), effect(row));
        rows.sort_by_key(|row| class(row));
        let part = |rows: &[&Row]| {
            let calls: Vec<String> = rows.iter().map(|row| short_call(row)).collect();
            let (usage, effect) = class(rows[0]);
            format!("`{}` ({usage}{}{effect})", calls.join(" "), if effect.is_empty() { "" } else { ", " })
        };
        let parts: Vec<String> = rows.chunk_by(|a, b| class(a) == class(b)).map(part).collect();
        format!("- {heading}: {}", parts.join("; "))
    };
    groups().into_iter().map(line).collect()
}

pub(super) fn tables() -> Vec<String> {
    let mut lines = Vec::new();
    for (heading, rows) in groups() {
        lines.push(format!("### {heading}\n\n| call | in | `fx` | contract |\n|---|---|---|---|"));
        for row in rows {
            let call = row.signature();
            lines.push(format!(
                "| `{call}` | {} | {} | {} |",
                usage(row),
                effect(row),
                row.contract.replace('|', "\\|")
            ));
        }
        lines.push(String::new());
    }
    lines.pop();
    lines
}
