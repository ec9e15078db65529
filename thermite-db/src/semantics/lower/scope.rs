//! The locals of an item, and which of them each name means at the point being lowered.

use rowan::TextRange;
use rustc_hash::FxHashMap;
use thermite_ladder::ir::{LocalId, Name};

use super::table::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Parameter,
    MutParameter,
    Variable,
    MutVariable,
    /// Exists in specs only: `result`, a `spec let`, or anything bound inside a spec.
    Ghost,
}

pub(super) struct Variable {
    pub(super) name: Name,
    pub(super) ty: Type,
    pub(super) role: Role,
    pub(super) range: TextRange,
    /// Whether it takes its type from a value, as the names in a pattern or a closure do.
    pub(super) is_inferred: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    /// By [`LocalId`].
    pub(super) variables: Vec<Variable>,
    meanings: FxHashMap<Name, Vec<LocalId>>,
    revealed: Vec<LocalId>,
}

/// A state of the scope to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Scope {
    /// Adds a local that no name means yet.
    pub(super) fn declare(&mut self, name: Name, ty: Type, role: Role, range: TextRange) -> LocalId {
        self.variables.push(Variable { name, ty, role, range, is_inferred: false });
        LocalId(self.variables.len() as u32 - 1)
    }

    pub(super) fn declare_inferred(&mut self, name: Name, ty: Type, role: Role, range: TextRange) -> LocalId {
        let local = self.declare(name, ty, role, range);
        self.variables[local.index()].is_inferred = true;
        local
    }

    pub(super) fn reveal(&mut self, local: LocalId) {
        let name = self.variables[local.index()].name.clone();
        if name != "_" {
            self.meanings.entry(name).or_default().push(local);
            self.revealed.push(local);
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.revealed.len())
    }

    pub(super) fn restore(&mut self, mark: Mark) {
        for local in self.revealed.drain(mark.0..) {
            self.meanings.get_mut(&self.variables[local.index()].name).and_then(Vec::pop);
        }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<LocalId> {
        self.meanings.get(name)?.last().copied()
    }

    /// Finds a parameter even where a later binding hides it.
    pub(super) fn parameter(&self, name: &str) -> Option<LocalId> {
        let is_parameter = |local: &LocalId| matches!(self.get(*local).role, Role::Parameter | Role::MutParameter);
        self.meanings.get(name)?.iter().copied().find(is_parameter)
    }

    pub(super) fn get(&self, local: LocalId) -> &Variable {
        &self.variables[local.index()]
    }

    pub(super) fn set_type(&mut self, local: LocalId, ty: Type) {
        self.variables[local.index()].ty = ty;
    }

    /// For suggestions.
    pub(super) fn latest_names(&self) -> impl Iterator<Item = Name> {
        self.revealed.iter().rev().take(100).map(|local| self.get(*local).name.clone())
    }
}
