//! Reading and writing places. A write gives the root a new value, in which only that part differs.
//!
//! A place has one root, and the ownership checker lets nothing else name it meanwhile, so no other local changes.

use super::{Command, Generator};
use crate::{
    desugar::{Form, Intrinsic, Op, Spec},
    ir::{
        ArithOp, CompareOp, Expr, ExprKind, IntTy, NodeId, ObligationKind, Ty,
        places::{Path, Step},
    },
};

/// A place with its indices evaluated and asserted to be in bounds.
pub(super) struct Place {
    /// A variable, or else a name that nobody sees written.
    root: Spec,
    steps: Vec<Step<Spec>>,
    /// The part of the sequence there that is meant, if not all.
    window: Option<(Spec, Spec)>,
}

impl Generator<'_> {
    /// Evaluates the indices of a place. The value there is read afterwards, as in Rust.
    pub(super) fn locate(&mut self, expr: &Expr) -> Option<Place> {
        let rooted = |root| Some(Place { root, steps: Vec::new(), window: None });
        match &expr.kind {
            ExprKind::Local(local) => rooted(self.read(expr.id, *local)),
            ExprKind::Deref(base) => self.locate(base),
            ExprKind::Field(base, field) => {
                let mut place = self.locate(base)?;
                place.steps.push(Step::Field(*field));
                Some(place)
            }
            ExprKind::Index(map, key) if map.ty.has_keys() => {
                let (mut place, key) = (self.locate(map)?, self.eval(key)?);
                let (map, key) = (self.value_at(place.root.clone(), &place.steps), self.name(key));
                self.require(expr.id, ObligationKind::Bounds, map.apply(Op::MapHas, &Ty::Bool, [key.clone()]));
                place.steps.push(Step::Index(key));
                Some(place)
            }
            ExprKind::Index(base, index) => {
                let (mut place, index) = (self.locate(base)?, self.eval(index)?);
                self.require(expr.id, ObligationKind::Bounds, index.is_below(self.length(&place)));
                let index = self.absolute(&place, index);
                place.steps.push(Step::Index(index));
                Some(Place { window: None, ..place })
            }
            ExprKind::Slice(base, from, to) => {
                let place = self.locate(base)?;
                let from = if let Some(from) = from { self.eval(from)? } else { place.root.int(0) };
                let to = if let Some(to) = to { self.eval(to)? } else { self.length(&place) };
                self.require(expr.id, ObligationKind::Bounds, is_range(&from, &to, self.length(&place)));
                let [from, to] = [from, to].map(|end| self.absolute(&place, end));
                Some(Place { window: Some((from, to)), ..place })
            }
            _ => rooted(self.eval(expr)?),
        }
    }

    fn length(&self, place: &Place) -> Spec {
        match place.window.clone() {
            Some((from, to)) => to.arith(ArithOp::Sub, from),
            None => self.value_at(place.root.clone(), &place.steps).len(),
        }
    }

    /// An index into a window, as one into the whole sequence.
    fn absolute(&mut self, place: &Place, index: Spec) -> Spec {
        self.name(place.window.iter().fold(index, |index, (from, _)| from.clone().arith(ArithOp::Add, index)))
    }

    pub(super) fn value_at(&self, root: Spec, steps: &[Step<Spec>]) -> Spec {
        steps.iter().fold(root, |value, step| match step {
            Step::Field(field) => self.desugarer.part(value, 0, *field),
            Step::Index(key) if let Ty::Map(_, held, _) = value.ty.clone() => {
                let found = value.apply(Op::MapGet, &Ty::Option(held.clone()), [key.clone()]);
                found.apply(Op::Payload(1, 0), &held, [])
            }
            Step::Index(index) => value.at(Op::Element, index.clone()),
        })
    }

    /// `None` unless the root is a mutable local.
    fn path(&self, place: &Place) -> Option<Path<Spec>> {
        let Form::Local(root) = place.root.form else { return None };
        self.declared.get(root.index())?.mutable.then(|| Path { root, steps: place.steps.clone() })
    }

    pub(super) fn load(&mut self, place: &Place) -> Spec {
        if let Some(path) = self.path(place) {
            self.before_reading(&path);
        }
        let value = self.value_at(place.root.clone(), &place.steps);
        match place.window.clone() {
            Some((from, to)) => value.then(Op::Window, [from, to]),
            None => self.with_range(value),
        }
    }

    /// Tells the prover the range of an integer that is a part of a body's value. It would otherwise have to derive it.
    pub(super) fn with_range(&mut self, part: Spec) -> Spec {
        let ty = part.ty.clone();
        if ty.as_int().is_some() && !matches!(part.form, Form::Local(_)) { self.built(part, &ty) } else { part }
    }

    /// Says of a value that the body has built, and that is whole, what is true of every such value. For a sequence
    /// that has grown this is where its length is bounded: one that does not fit in memory stops the program.
    pub(super) fn built(&mut self, value: Spec, ty: &Ty) -> Spec {
        let value = self.name(value);
        self.assume(value.clone().intrinsic(Intrinsic::Fits(ty.clone()), &Ty::Bool));
        let size = match ty.peeled() {
            Ty::Map(..) => Op::MapLen,
            ty if ty.element().is_some() => Op::Len,
            _ => return value,
        };
        self.assume(value.clone().apply(size, &Ty::INT, []).lies_in(IntTy::Usize));
        value
    }

    pub(super) fn store(&mut self, site: NodeId, place: &Place, value: Spec) {
        let Some(path) = self.path(place) else { return };
        self.before_writing(&path);
        let whole = self.replaced(place.root.clone(), &place.steps, place.window.as_ref(), value);
        self.emit(Command::Assign(path.root, whole));
        self.after_writing(site, &path);
    }

    fn replaced(&mut self, whole: Spec, steps: &[Step<Spec>], window: Option<&(Spec, Spec)>, value: Spec) -> Spec {
        let ty = whole.ty.clone();
        let Some((step, deeper)) = steps.split_first() else {
            let Some((from, to)) = window else { return value };
            return self.built(spliced(&whole, from, to, value), &ty);
        };
        let new = self.replaced(self.value_at(whole.clone(), &steps[..1]), deeper, window, value);
        match step {
            Step::Field(field) => self.desugarer.construct(whole.node, &ty, 0, vec![(*field, new)], Some(whole)),
            Step::Index(key) if ty.has_keys() => self.built(whole.then(Op::MapWith, [key.clone(), new]), &ty),
            Step::Index(index) => self.built(whole.then(Op::Update, [index.clone(), new]), &ty),
        }
    }
}

/// `0 <= from <= to <= length`.
pub(super) fn is_range(from: &Spec, to: &Spec, length: Spec) -> Spec {
    let at_most = |a: &Spec, b| a.clone().compare(CompareOp::Le, b);
    at_most(&from.int(0), from.clone()).and(at_most(from, to.clone())).and(at_most(to, length))
}

/// `sequence` with `from..to`, which is in bounds, replaced by `middle`.
pub(super) fn spliced(sequence: &Spec, from: &Spec, to: &Spec, middle: Spec) -> Spec {
    let window = |from, to| sequence.clone().then(Op::Window, [from, to]);
    let front = window(from.int(0), from.clone()).then(Op::Concat, [middle]);
    front.then(Op::Concat, [window(to.clone(), sequence.clone().len())])
}
