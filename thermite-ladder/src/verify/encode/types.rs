//! What it means to belong to a type, and unknown values of one.
//!
//! Belonging is both assumed and proved, so it must be exact, but for subslices: see [`Encoder::typed`]. A fresh value
//! is a choice among all variants, over unknown leaves, so it can be any value of its type.

use std::sync::Arc;

use super::{Encoder, Meaning, Scope, Unspecified};
use crate::{
    desugar::Strength,
    ir::{IntTy, Ty, generics::widest},
    verify::term::{Func, Interval, Op, Sort, Term},
};

const MAX_SPLITS: u32 = 10;

impl Encoder<'_> {
    /// An unknown value. It must be assumed [`Strength::Valid`], or at least to fit, before anything mentions it.
    ///
    /// It is built from unknown leaves, so that reading a field or matching a variant simplifies away.
    pub(crate) fn fresh(&mut self, ty: &Ty) -> Term {
        let (ty, sort) = (ty.peeled(), self.sort(ty));
        if let Ty::Int(int) = ty {
            return self.terms.constant_in(Interval::of(*int));
        }
        let variants = self.definitions.variants(ty);
        if variants.is_empty() || self.definitions.is_recursive(ty) || self.is_too_large() {
            let value = self.terms.constant(sort);
            let fits = self.typed(value, ty, Strength::Fits);
            self.granted.insert(fits);
            return value;
        }
        let mut choices: Vec<Term> = Vec::new();
        for (variant, types) in (0..).zip(&variants) {
            let fields: Vec<Term> = types.iter().map(|ty| self.fresh(ty)).collect();
            choices.push(self.terms.construct(sort, variant, &fields));
        }
        self.one_of(&choices)
    }

    fn one_of(&mut self, choices: &[Term]) -> Term {
        if let [only] = choices {
            return *only;
        }
        let (front, back) = choices.split_at(choices.len() / 2);
        let (is_front, front, back) = (self.terms.constant(Sort::BOOL), self.one_of(front), self.one_of(back));
        self.terms.ite(is_front, front, back)
    }

    /// The same value, for use only where it fits the type: arithmetic on its integers can then rely on their ranges.
    pub(crate) fn assuming_fit(&mut self, value: Term, ty: &Ty) -> Term {
        match ty.peeled() {
            Ty::Int(int) => self.terms.within(value, Interval::of(*int)),
            _ => value,
        }
    }

    /// [`Strength::Fits`], less what is granted of fresh values.
    pub(super) fn still_to_fit(&mut self, value: Term, ty: &Ty) -> Term {
        let fits = self.typed(value, ty, Strength::Fits);
        let mut conjuncts = self.terms.conjuncts(fits);
        conjuncts.retain(|conjunct| !self.granted.contains(conjunct));
        self.terms.all(conjuncts)
    }

    /// That a value fits its type, said of the parts of a sequence that is written out. Their ranges often settle it.
    pub(crate) fn fits_by_parts(&mut self, value: Term, ty: &Ty) -> Term {
        self.fits_within(value, ty, MAX_SPLITS)
    }

    fn fits_within(&mut self, value: Term, ty: &Ty, depth: u32) -> Term {
        let args = self.terms.args(value);
        let (parts, of_each) = match (self.terms.op(value), ty.element()) {
            _ if depth == 0 => return self.typed(value, ty, Strength::Fits),
            (Op::Ite, Some(_)) => {
                let [then, otherwise] = [args[1], args[2]].map(|it| self.fits_within(it, ty, depth - 1));
                return self.terms.ite(args[0], then, otherwise);
            }
            (Op::Apply(Func::Concat), Some(_)) => (args, ty),
            (Op::Apply(Func::Literal), Some(element)) => (args, element),
            _ => return self.typed(value, ty, Strength::Fits),
        };
        let parts: Vec<Term> = parts.iter().map(|&part| self.fits_within(part, of_each, depth - 1)).collect();
        self.terms.all(parts)
    }

    /// For a subslice this speaks of all the sequence that it was cut from. That is more, so it may be proved in its
    /// place, and it may be assumed of a body's values, which are cut from a body's values.
    pub(crate) fn typed(&mut self, value: Term, ty: &Ty, strength: Strength) -> Term {
        let (ty, is_any_length) = (ty.peeled(), strength == Strength::AnyLength);
        let strength = if is_any_length { Strength::Valid } else { strength };
        match ty {
            Ty::Param(param) if self.is_parametric => {
                self.unspecified(Unspecified::Fits(param.position), &[value], Sort::BOOL)
            }
            Ty::Bool | Ty::Param(_) => Term::TRUE,
            Ty::Int(int) => self.terms.lies_in(value, &Interval::of(*int)),
            _ if self.is_too_large() => Term::TRUE,
            Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) | Ty::String => {
                let length = self.terms.len(value);
                let shape = match (strength, ty) {
                    (Strength::Fits, _) => Term::TRUE,
                    (_, Ty::Array(_, count)) => {
                        let count = self.terms.int(*count);
                        self.terms.identical(length, count)
                    }
                    _ if is_any_length => Term::TRUE,
                    _ => self.terms.lies_in(length, &Interval::of(IntTy::Usize)),
                };
                let elements = self.over_view(value, &mut |encoder, view| encoder.predicates(view.base, ty, strength));
                self.terms.and(shape, elements)
            }
            Ty::Map(..) => {
                let size = self.terms.size(value);
                let is_bounded = strength == Strength::Valid;
                let shape = if is_bounded { self.terms.lies_in(size, &Interval::of(IntTy::Usize)) } else { Term::TRUE };
                let entries = self.predicates(value, ty, strength);
                self.terms.and(shape, entries)
            }
            _ if self.definitions.is_recursive(ty) => {
                // Generic specs ask for the wider type, which follows, but only by induction.
                let [own, wider] = [ty.clone(), ty.map(widest)].map(|ty| self.predicates(value, &ty, strength));
                self.terms.and(own, wider)
            }
            _ => self.typed_by_variant(value, ty, strength),
        }
    }

    /// The named predicates for the contents of a collection or a recursive value.
    fn predicates(&mut self, value: Term, ty: &Ty, strength: Strength) -> Term {
        let definitions = self.definitions;
        let contents = if let Some(element) = ty.element() { vec![element] } else { vec![ty] };
        let has = |test: &dyn Fn(&Ty) -> bool| contents.iter().any(|ty| definitions.has_part(ty, test));
        let is_parametric = self.is_parametric;
        let fitting = has(&|part| {
            (is_parametric && matches!(part, Ty::Param(_)))
                || part.element().is_some()
                || part.as_int().is_some_and(|int| int != IntTy::Int)
        });
        let more = strength == Strength::Valid
            && has(&|part| {
                part.element().is_some()
                    || (matches!(part, Ty::Map(..)) && !std::ptr::eq(part, ty))
                    || definitions.invariant_of(part).is_some()
            });
        let outline = ty.element().map_or_else(|| ty.clone(), |element| Ty::Slice(Arc::new(element.clone())));
        let wanted = [(fitting, Strength::Fits, loosened(&outline)), (more, Strength::Valid, outline)];
        let mut atoms = Vec::new();
        for (_, strength, ty) in wanted.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
            let predicate = self.func(Meaning::Typed(strength, ty));
            atoms.push(self.terms.apply(predicate, &[value], Sort::BOOL));
        }
        self.terms.all(atoms)
    }

    /// What a named predicate says of a sequence or a map.
    pub(super) fn typed_contents(&mut self, value: Term, ty: &Ty, strength: Strength) -> Term {
        if let Ty::Map(key_ty, value_ty, _) = ty {
            let sort = self.sort(key_ty);
            let key = self.terms.variable(sort);
            let (is_key, found) = (self.terms.has_key(value, key), self.terms.get(value, key));
            let found = self.terms.select(found, 1, 0);
            let entry = [self.typed(key, key_ty, strength), self.typed(found, value_ty, strength)];
            let entry = self.terms.all(entry);
            return self.terms.forall(key, is_key, entry);
        }
        let length = self.terms.len(value);
        let (index, in_range, _) = self.terms.index_variable(Term::ZERO, length);
        let element = self.terms.at(value, index);
        let element = self.typed(element, ty.element().expect("a sequence"), strength);
        self.terms.forall(index, in_range, element)
    }

    pub(crate) fn typed_by_variant(&mut self, value: Term, ty: &Ty, strength: Strength) -> Term {
        let mut cases = Vec::new();
        for (variant, types) in (0..).zip(self.definitions.variants(ty)) {
            if self.terms.is(value, variant) != Term::FALSE {
                let (is_variant, fields) = self.terms.destructure(value, variant);
                let of_field = |(at, field_ty): (u32, &Ty)| {
                    let strength = if self.definitions.is_spec_field(ty, at) { Strength::Fits } else { strength };
                    self.typed(fields[at as usize], field_ty, strength)
                };
                let fields: Vec<Term> = (0..).zip(&types).map(of_field).collect();
                let fields = self.terms.all(fields);
                cases.push(self.terms.implies(is_variant, fields));
            }
        }
        if let Some(invariant) = self.library.invariant(ty).filter(|_| strength == Strength::Valid) {
            let mut fields = invariant.holds.enter(self.terms.fields(value, 0));
            cases.push(self.spec(&mut Scope::new(&mut fields), &invariant.holds.body));
        }
        self.terms.all(cases)
    }
}

/// One name for all the types that the same values fit.
pub(super) fn loosened(ty: &Ty) -> Ty {
    match ty.peeled() {
        Ty::Int(IntTy::Usize) => Ty::U64,
        ty => ty.element().map_or_else(|| ty.map(loosened), |element| Ty::Slice(loosened(element).into())),
    }
}
