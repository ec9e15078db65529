//! Places: a variable, and a path into it.

use std::ops::Range;

use thermite_ladder::ir::{Field, Name, Ty};

/// A local, under its own number, or a temporary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct VarId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) var: VarId,
    pub(super) steps: Vec<Step>,
    pub(super) ty: Ty,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Field {
        variant: u32,
        name: Name,
    },
    /// Any element or range of a sequence.
    Index {
        of_vec: bool,
    },
    /// The elements of an array that a pattern picks.
    Elements(Range<u64>),
    Unbox,
    /// Through a shared reference.
    Follow,
}

impl Place {
    pub(super) fn then(&self, step: Step, ty: Ty) -> Place {
        Place { var: self.var, steps: self.steps.iter().cloned().chain([step]).collect(), ty }
    }

    pub(super) fn field(&self, variant: u32, field: &Field) -> Place {
        self.then(Step::Field { variant, name: field.name.clone() }, field.ty.clone())
    }

    pub(super) fn indexed(&self, ty: Ty) -> Place {
        self.then(Step::Index { of_vec: matches!(self.ty, Ty::Vec(_) | Ty::String | Ty::Map(..)) }, ty)
    }

    /// What this reference or box holds.
    pub(super) fn contents(&self) -> Option<Place> {
        if let Ty::Box(inner) = &self.ty {
            return Some(self.then(Step::Unbox, Ty::clone(inner)));
        }
        let Ty::Ref(inner) = &self.ty else { return None };
        Some(self.then(Step::Follow, Ty::clone(inner)))
    }

    /// The place under all references and boxes.
    pub(super) fn peeled(self) -> Place {
        self.contents().map_or(self, Place::peeled)
    }

    pub(super) fn references_followed(&self) -> u32 {
        self.steps.iter().filter(|step| **step == Step::Follow).count() as u32
    }

    pub(super) fn is_indexed(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index { .. }))
    }

    /// Whether `inner` is certainly this place or a part of it.
    pub(super) fn contains(&self, inner: &Place) -> bool {
        self.var == inner.var && inner.steps.starts_with(&self.steps) && !self.is_indexed()
    }

    /// Whether the two may share a part. Nothing under an index is told apart.
    pub(super) fn overlaps(&self, other: &Place) -> bool {
        let mut pairs = self.steps.iter().zip(&other.steps);
        let parting = pairs.find(|(mine, theirs)| mine != theirs || matches!(mine, Step::Index { .. }));
        self.var == other.var
            && match parting {
                Some((Step::Field { .. }, Step::Field { .. })) => false,
                Some((Step::Elements(mine), Step::Elements(theirs))) => {
                    mine.start < theirs.end && theirs.start < mine.end
                }
                Some(_) | None => true,
            }
    }

    /// The path as a program would write it, after the name of its variable.
    pub(super) fn spell(&self, root: &str) -> String {
        let mut text = root.to_owned();
        for step in &self.steps {
            match step {
                Step::Field { name, .. } => text += &format!(".{name}"),
                Step::Index { .. } | Step::Elements(_) => text += "[..]",
                Step::Unbox | Step::Follow => {}
            }
        }
        let stars = self.steps.iter().rev().take_while(|step| matches!(step, Step::Unbox | Step::Follow)).count();
        "*".repeat(stars) + &text
    }
}
