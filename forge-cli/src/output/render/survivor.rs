//! A mutant that a contract lets through.

use thermite_db::Survivor;

use super::{diff, finding::shortened, terminal::harmless};

pub fn survivor(survivor: &Survivor) -> String {
    let at = &survivor.location;
    let behaviour = match &survivor.difference {
        Some(it) => [("input: ", &it.input), ("body:  ", &it.original), ("mutant:", &it.mutant)]
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(label, values)| {
                let values = values.iter().map(|(name, value)| format!("{} = {}", shortened(name), shortened(value)));
                format!("  {label} {}\n", Vec::from_iter(values).join(", "))
            })
            .collect(),
        None => "  no input was found on which it differs, and none was ruled out\n".to_owned(),
    };
    format!("survivor at {}:{}:{}\n{}{behaviour}\n", harmless(&at.file), at.line, at.column, diff(&survivor.diff))
}
