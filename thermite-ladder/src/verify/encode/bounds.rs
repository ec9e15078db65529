//! What it means for a value to lie within the [`Bounds`] of a bounded check.

use serde::{Deserialize, Serialize};

use super::Encoder;
use crate::{
    ir::{Int, Ty},
    verify::term::{Interval, Term},
};

impl Encoder<'_> {
    pub(crate) fn lies_within(&mut self, value: Term, ty: &Ty, bounds: Bounds) -> Term {
        let (ty, most) = (ty.peeled(), self.terms.int(bounds.length));
        let mut conditions = Vec::new();
        if let (Ty::Int(_), Some(most)) = (ty, bounds.magnitude) {
            conditions.push(self.terms.lies_in(value, &Interval::new(-Int::from(most), most)));
        } else if let Some(element_ty) = ty.element() {
            let view = self.terms.view(value);
            conditions.extend((!matches!(ty, Ty::Array(..))).then(|| self.terms.le(view.to, most)));
            conditions.push(
                self.for_all_elements(view, |encoder, _, element| encoder.lies_within(element, element_ty, bounds)),
            );
        } else if let Ty::Map(key_ty, value_ty) = ty {
            let (sort, size) = (self.sort(key_ty), self.terms.size(value));
            let key = self.terms.variable(sort);
            let (is_key, found) = (self.terms.has_key(value, key), self.terms.get(value, key));
            let found = self.terms.select(found, 1, 0);
            let entry = [self.lies_within(key, key_ty, bounds), self.lies_within(found, value_ty, bounds)];
            let entry = self.terms.all(entry);
            conditions.extend([self.terms.le(size, most), self.terms.forall(key, is_key, entry)]);
        }
        let Some(depth) = bounds.depth.checked_sub(self.definitions.is_recursive(ty).into()) else {
            return Term::FALSE;
        };
        for (variant, types) in (0..).zip(self.definitions.variants(ty)) {
            let (is_variant, fields) = self.terms.destructure(value, variant);
            for (field, ty) in fields.into_iter().zip(types) {
                let is_within = if self.is_too_large() {
                    Term::TRUE
                } else {
                    self.lies_within(field, &ty, Bounds { depth, ..bounds })
                };
                conditions.push(self.terms.implies(is_variant, is_within));
            }
        }
        self.terms.all(conditions)
    }
}

/// The inputs for which a fn was checked. Every run on them was followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bounds {
    /// The most elements of a slice, `Vec`, `String` or `Map`, at any depth of an argument.
    pub length: u32,
    /// The most values of recursive types that lie one inside another in an argument.
    pub depth: u32,
    /// The greatest magnitude of an integer in an argument; `None` is the full range of its type.
    pub magnitude: Option<u64>,
}
