//! Reading and writing places, and the struct invariants that writes leave to be proved.

use super::{Generator, State};
use crate::{
    ir::{
        Expr, ExprKind, IntTy, LocalId, NodeId, ObligationKind, Ty,
        places::{Path, Step},
    },
    verify::{
        encode::Strength,
        term::{Interval, Op, Term},
    },
};

/// A place with its indices evaluated and proved in bounds.
pub(super) struct Place {
    path: Path<Term>,
    /// The part of the sequence at `path` that is meant, if not all.
    window: Option<(Term, Term)>,
    /// Stands for the root, when that is not a local that can be written.
    temporary: Option<Term>,
}

/// A struct that may have been written to since its invariant was last proved.
#[derive(Clone)]
pub(super) struct Broken {
    pub(super) path: Path<Term>,
    pub(super) ty: Ty,
    pub(super) write: NodeId,
    /// Holds on the ways here that made the write.
    pub(super) when: Term,
}

impl Broken {
    pub(super) fn is_like(&self, other: &Broken) -> bool {
        self.write == other.write && self.path == other.path
    }
}

impl<'a> Generator<'a, '_> {
    /// Evaluates the indices of a place. The value there is read afterwards, as in Rust.
    pub(super) fn locate(&mut self, state: &mut State, expr: &'a Expr) -> Option<Place> {
        let rooted = |root, temporary| Some(Place { path: Path::of(root), window: None, temporary });
        match &expr.kind {
            ExprKind::Local(local) if self.active.locals[local.index()].mutable => rooted(*local, None),
            ExprKind::Local(local) => rooted(*local, Some(state.values[local.index()].expect("a bound local"))),
            ExprKind::Deref(base) => self.locate(state, base),
            ExprKind::Field(base, field) => {
                let mut place = self.locate(state, base)?;
                place.path.steps.push(Step::Field(*field));
                Some(place)
            }
            ExprKind::Index(base, index) => {
                let mut place = self.locate(state, base)?;
                let index = self.eval(state, index)?;
                let (start, length) = self.extent(state, &place);
                let in_bounds = self.encoder.terms.between(Term::ZERO, index, length);
                self.require(state, expr.id, ObligationKind::Bounds, in_bounds);
                place.path.steps.push(Step::Index(self.encoder.terms.add(start, index)));
                Some(Place { window: None, ..place })
            }
            ExprKind::Slice(base, from, to) => {
                let place = self.locate(state, base)?;
                let from = if let Some(from) = from { self.eval(state, from)? } else { Term::ZERO };
                let to = if let Some(to) = to { Some(self.eval(state, to)?) } else { None };
                let (start, length) = self.extent(state, &place);
                let to = to.unwrap_or(length);
                let in_bounds = self.encoder.terms.is_range(from, to, length);
                self.require(state, expr.id, ObligationKind::Bounds, in_bounds);
                let [from, to] = [from, to].map(|end| self.encoder.terms.add(start, end));
                Some(Place { window: Some((from, to)), ..place })
            }
            _ => rooted(LocalId(u32::MAX), Some(self.eval(state, expr)?)),
        }
    }

    /// Where the sequence that a place means starts, and its length.
    fn extent(&mut self, state: &State, place: &Place) -> (Term, Term) {
        match place.window {
            Some((from, to)) => (from, self.encoder.terms.sub(to, from)),
            None => {
                let sequence = self.value_at(state, place);
                (Term::ZERO, self.encoder.terms.len(sequence))
            }
        }
    }

    fn value_at(&mut self, state: &State, place: &Place) -> Term {
        let root = place.temporary.unwrap_or_else(|| state.values[place.path.root.index()].expect("a bound local"));
        place.path.steps.iter().fold(root, |value, step| self.part(value, step))
    }

    fn part(&mut self, value: Term, step: &Step<Term>) -> Term {
        match step {
            Step::Field(field) => self.encoder.terms.select(value, 0, *field),
            Step::Index(index) => self.encoder.terms.element(value, *index),
        }
    }

    pub(super) fn read(&mut self, state: &mut State, place: &Place, ty: &Ty) -> Term {
        if place.temporary.is_none() {
            self.check_pending_invariants(state, |broken| broken.is_exposed_by(&place.path));
        }
        let value = self.value_at(state, place);
        match (place.window, ty.as_int()) {
            (Some((from, to)), _) => self.encoder.terms.window(value, from, to),
            (None, Some(int)) if matches!(self.encoder.terms.op(value), Op::Apply(_) | Op::Select(..)) => {
                self.assume_in_range(state, value, int)
            }
            (None, _) => value,
        }
    }

    /// Tells the solver a range that it would otherwise have to derive.
    pub(super) fn assume_in_range(&mut self, state: &mut State, value: Term, ty: IntTy) -> Term {
        let in_range = self.encoder.terms.lies_in(value, &Interval::of(ty));
        self.assume(state, in_range);
        value
    }

    /// Says of a value that the body has built, and that is whole, what is true of every such value. For a sequence
    /// that has grown this is where its length is bounded: one that does not fit in memory stops the program.
    pub(super) fn assume_typed(&mut self, state: &mut State, value: Term, ty: &Ty) -> Term {
        let is_typed = self.encoder.typed(value, ty, Strength::Fits);
        self.assume(state, is_typed);
        let size = match ty.peeled() {
            Ty::Map(..) => self.encoder.terms.size(value),
            ty if ty.element().is_some() => self.encoder.terms.len(value),
            _ => return value,
        };
        self.assume_in_range(state, size, IntTy::Usize);
        value
    }

    pub(super) fn write(&mut self, state: &mut State, site: NodeId, place: &Place, value: Term) {
        if place.temporary.is_some() {
            return;
        }
        let (path, root_ty) = (&place.path, &self.active.locals[place.path.root.index()].ty);
        self.check_pending_invariants(state, |broken| broken.may_alias(path));
        let root = state.values[path.root.index()].expect("a bound local");
        state.values[path.root.index()] = Some(self.replace(state, root, root_ty, &path.steps, place.window, value));
        let structs = path.enclosing_structs(root_ty, self.encoder.definitions);
        state.broken.retain(|old| !old.path.is_within(path) && structs.iter().all(|(new, _)| *new != old.path));
        state.broken.extend(structs.into_iter().map(|(path, ty)| Broken { path, ty, write: site, when: Term::TRUE }));
    }

    fn replace(
        &mut self,
        state: &mut State,
        whole: Term,
        ty: &Ty,
        steps: &[Step<Term>],
        window: Option<(Term, Term)>,
        value: Term,
    ) -> Term {
        let Some((step, deeper)) = steps.split_first() else {
            let Some((from, to)) = window else { return value };
            let spliced = self.encoder.terms.splice(whole, from, to, value);
            return self.assume_typed(state, spliced, ty);
        };
        let old = self.part(whole, step);
        match step {
            Step::Field(field) => {
                let field_ty = self.encoder.definitions.variants(ty).swap_remove(0).swap_remove(*field as usize);
                let new = self.replace(state, old, &field_ty, deeper, window, value);
                self.encoder.construct(ty, 0, vec![(*field, new)], Some(whole))
            }
            Step::Index(index) => {
                let new = self.replace(state, old, ty.element().expect("a sequence"), deeper, window, value);
                let updated = self.encoder.terms.update(whole, *index, new);
                self.assume_typed(state, updated, ty)
            }
        }
    }

    /// Proves the invariants of the broken structs that `is_due` picks.
    pub(super) fn check_pending_invariants(&mut self, state: &mut State, is_due: impl Fn(&Path<Term>) -> bool) {
        let due: Vec<Broken> = state.broken.extract_if(.., |broken| is_due(&broken.path)).collect();
        for Broken { path, ty, write, when } in due {
            let value = self.value_at(state, &Place { path, window: None, temporary: None });
            self.require_invariant(state, write, when, value, &ty);
        }
    }

    pub(super) fn require_invariant(&mut self, state: &mut State, site: NodeId, when: Term, value: Term, ty: &Ty) {
        let (holds, stays_in_range) = self.encoder.invariant(value, ty);
        let [holds, stays_in_range] = [holds, stays_in_range].map(|claim| self.encoder.terms.implies(when, claim));
        if stays_in_range != Term::TRUE {
            self.oblige(state, site, ObligationKind::Overflow, stays_in_range);
        }
        self.require(state, site, ObligationKind::TypeInvariant, holds);
    }
}
