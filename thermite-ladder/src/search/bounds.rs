//! What it means for a value to lie within the [`Bounds`] of a bounded check.

use serde::{Deserialize, Serialize};

use crate::{
    ir::{Int, Ty},
    verify::{
        encode::Encoder,
        term::{Interval, Term},
    },
};

pub(super) fn lies_within(encoder: &mut Encoder, value: Term, ty: &Ty, bounds: Bounds) -> Term {
    let (ty, most) = (ty.peeled(), encoder.terms.int(bounds.length));
    let mut conditions = Vec::new();
    if let (Ty::Int(_), Some(most)) = (ty, bounds.magnitude) {
        conditions.push(encoder.terms.lies_in(value, &Interval::new(-Int::from(most), most)));
    } else if let Some(element_ty) = ty.element() {
        let view = encoder.terms.view(value);
        conditions.extend((!matches!(ty, Ty::Array(..))).then(|| encoder.terms.le(view.to, most)));
        conditions.push(
            encoder.for_all_elements(view, |encoder, _, element| lies_within(encoder, element, element_ty, bounds)),
        );
    } else if let Ty::Map(key_ty, value_ty, _) = ty {
        let (sort, size) = (encoder.sort(key_ty), encoder.terms.size(value));
        let key = encoder.terms.variable(sort);
        let (is_key, found) = (encoder.terms.has_key(value, key), encoder.terms.get(value, key));
        let found = encoder.terms.select(found, 1, 0);
        let entry = [lies_within(encoder, key, key_ty, bounds), lies_within(encoder, found, value_ty, bounds)];
        let entry = encoder.terms.all(entry);
        conditions.extend([encoder.terms.le(size, most), encoder.terms.forall(key, is_key, entry)]);
    }
    let Some(depth) = bounds.depth.checked_sub(encoder.definitions.is_recursive(ty).into()) else {
        return Term::FALSE;
    };
    for (variant, types) in (0..).zip(encoder.definitions.variants(ty)) {
        let (is_variant, fields) = encoder.terms.destructure(value, variant);
        for (field, ty) in fields.into_iter().zip(types) {
            let is_within = if encoder.is_too_large() {
                Term::TRUE
            } else {
                lies_within(encoder, field, &ty, Bounds { depth, ..bounds })
            };
            conditions.push(encoder.terms.implies(is_variant, is_within));
        }
    }
    encoder.terms.all(conditions)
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
