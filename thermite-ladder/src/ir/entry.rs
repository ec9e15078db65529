//! The ways into a unit.

use super::{Law, NodeId, Ty, Unit, laws::Circuit};

/// A way into a unit, for a run or a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Subject,
    Law(NodeId, Law),
    /// The `inhabit` tuples, which take no arguments.
    Inhabitants,
}

impl Entry {
    /// The names and types of the arguments.
    pub(crate) fn params(self, unit: &Unit) -> Vec<(String, Ty)> {
        let params = unit.subject.params();
        match (self, unit.subject.contract()) {
            (Entry::Law(_, law), Some(contract)) => {
                let variables = Circuit::of(law, contract).variables.into_iter().enumerate();
                variables
                    .map(|(variable, param)| (Circuit::variable_name(variable), params[param].ty.clone()))
                    .collect()
            }
            (Entry::Inhabitants, _) => Vec::new(),
            _ => params.iter().map(|param| (param.name.to_string(), param.ty.clone())).collect(),
        }
    }
}
