//! Reading and writing a body's places, and the struct invariants that writes leave to be proved.

use super::Run;
use crate::{
    ir::{
        Expr, ExprKind, LocalId, NodeId, ObligationKind, Ty,
        places::{Path, Step},
    },
    lean::{logic::Node, shapes::Shape},
};

/// A place with its indices evaluated and proved in bounds.
pub(super) struct Place {
    path: Path<Node>,
    /// The part of the sequence at `path` that is meant, if not all.
    window: Option<(Node, Node)>,
    /// Stands for the root, when that is not a local that can be written.
    temporary: Option<Shape>,
}

/// A struct that was written to, where `when` holds, since its invariant was last proved.
#[derive(Clone)]
pub(super) struct Broken {
    pub(super) path: Path<Node>,
    ty: Ty,
    write: NodeId,
    when: Node,
}

impl<'a> Run<'a> {
    pub(super) fn local(&self, local: LocalId) -> Shape {
        self.state.values[local.index()].clone().expect("a local is bound before it is read")
    }

    pub(super) fn locate(&mut self, expr: &'a Expr) -> Option<Place> {
        let rooted = |root, temporary| Some(Place { path: Path::of(root), window: None, temporary });
        match &expr.kind {
            ExprKind::Local(local) => {
                rooted(*local, (!self.frame.locals[local.index()].mutable).then(|| self.local(*local)))
            }
            ExprKind::Deref(base) => self.locate(base),
            ExprKind::Field(base, field) => {
                let mut place = self.locate(base)?;
                place.path.steps.push(Step::Field(*field));
                Some(place)
            }
            ExprKind::Index(base, index) => {
                let (mut place, index) = (self.locate(base)?, self.scalar(index)?);
                let (start, length) = self.reach(&place);
                let in_bounds = self.shapes.logic.between(Node::ZERO, index, length);
                self.require(expr.id, ObligationKind::Bounds, in_bounds);
                place.path.steps.push(Step::Index(self.shapes.logic.add(start, index)));
                Some(Place { window: None, ..place })
            }
            ExprKind::Slice(base, from, to) => {
                let (place, (from, to)) = (self.locate(base)?, self.ends(from.as_deref(), to.as_deref())?);
                let (start, length) = self.reach(&place);
                let to = to.unwrap_or(length);
                let in_bounds = self.shapes.logic.is_range(from, to, length);
                self.require(expr.id, ObligationKind::Bounds, in_bounds);
                let [from, to] = [from, to].map(|end| self.shapes.logic.add(start, end));
                Some(Place { window: Some((from, to)), ..place })
            }
            _ => rooted(LocalId(u32::MAX), Some(self.eval(expr)?)),
        }
    }

    pub(super) fn ends(&mut self, from: Option<&'a Expr>, to: Option<&'a Expr>) -> Option<(Node, Option<Node>)> {
        let from = from.map_or(Some(Node::ZERO), |from| self.scalar(from))?;
        Some((from, if let Some(to) = to { Some(self.scalar(to)?) } else { None }))
    }

    /// Where the sequence that a place means starts, and its length.
    fn reach(&mut self, place: &Place) -> (Node, Node) {
        match place.window {
            Some((from, to)) => (from, self.shapes.logic.sub(to, from)),
            None => (Node::ZERO, self.value_at(place).seq().length),
        }
    }

    fn value_at(&mut self, place: &Place) -> Shape {
        let root = place.temporary.clone().unwrap_or_else(|| self.local(place.path.root));
        place.path.steps.iter().fold(root, |value, step| match step {
            Step::Field(field) => self.shapes.fields(&value).swap_remove(*field as usize),
            Step::Index(index) => self.shapes.element(value.seq(), *index),
        })
    }

    pub(super) fn read(&mut self, place: &Place) -> Shape {
        if place.temporary.is_none() {
            self.check_pending_invariants(|broken| broken.is_exposed_by(&place.path));
        }
        let value = self.value_at(place);
        place.window.map_or_else(|| value.clone(), |(from, to)| self.shapes.window(value.seq(), from, to))
    }

    pub(super) fn write(&mut self, site: NodeId, place: &Place, value: Shape) {
        if place.temporary.is_some() {
            return;
        }
        let path = &place.path;
        self.check_pending_invariants(|broken| broken.may_alias(path));
        let root = self.local(path.root);
        self.state.values[path.root.index()] = Some(self.replace(&root, &path.steps, place.window, value));
        let structs = path.enclosing_structs(&self.frame.locals[path.root.index()].ty, self.shapes.definitions);
        let broken = &mut self.state.broken;
        broken.retain(|old| !old.path.is_within(path) && structs.iter().all(|(new, _)| *new != old.path));
        broken.extend(structs.into_iter().map(|(path, ty)| Broken { path, ty, write: site, when: Node::TRUE }));
    }

    fn replace(&mut self, whole: &Shape, steps: &[Step<Node>], window: Option<(Node, Node)>, value: Shape) -> Shape {
        match (steps.split_first(), window) {
            (None, None) => value,
            // A slice keeps its length.
            (None, Some((from, to))) => self.shapes.tabulate(whole.seq().length, |shapes, index| {
                let (is_inside, inside) = (shapes.logic.between(from, index, to), shapes.logic.sub(index, from));
                let (new, old) = (shapes.element(value.seq(), inside), shapes.element(whole.seq(), index));
                shapes.choose(is_inside, &new, &old)
            }),
            (Some((Step::Field(field), deeper)), _) => {
                let mut fields = self.shapes.fields(whole);
                fields[*field as usize] = self.replace(&fields[*field as usize], deeper, window, value);
                Shape::record(fields)
            }
            (Some((Step::Index(index), deeper)), _) => {
                let old = self.shapes.element(whole.seq(), *index);
                let new = self.replace(&old, deeper, window, value);
                self.shapes.update(whole.seq(), *index, &new)
            }
        }
    }

    /// Proves the invariants of the broken structs that `is_due` picks.
    pub(super) fn check_pending_invariants(&mut self, is_due: impl Fn(&Path<Node>) -> bool) {
        let due: Vec<Broken> = self.state.broken.extract_if(.., |broken| is_due(&broken.path)).collect();
        for Broken { path, ty, write, when } in due {
            let value = self.value_at(&Place { path, window: None, temporary: None });
            self.require_invariant(write, when, &value, &ty);
        }
    }

    pub(super) fn require_invariant(&mut self, site: NodeId, when: Node, value: &Shape, ty: &Ty) {
        let Some(invariant) = self.shapes.definitions.invariant_of(ty) else { return };
        let (holds, stays_in_range) = self.invariant(value, invariant);
        let holds = self.shapes.logic.implies(when, holds);
        if let Some(stays_in_range) = stays_in_range {
            let stays_in_range = self.shapes.logic.implies(when, stays_in_range);
            self.oblige(site, ObligationKind::Overflow, stays_in_range, false);
        }
        self.oblige(site, ObligationKind::TypeInvariant, holds, invariant.clause.tag.is_some());
        self.assume(holds);
    }

    pub(super) fn join_broken(&mut self, is_a: Node, a: &[Broken], b: &[Broken]) -> Vec<Broken> {
        let mut joined: Vec<Broken> = Vec::new();
        for entry in a.iter().chain(b) {
            let is_like = |other: &&Broken| other.write == entry.write && other.path == entry.path;
            if !joined.iter().any(|other| is_like(&other)) {
                let [on_a, on_b] = [a, b].map(|side| side.iter().find(is_like).map_or(Node::FALSE, |like| like.when));
                joined.push(Broken { when: self.shapes.logic.ite(is_a, on_a, on_b), ..entry.clone() });
            }
        }
        joined
    }
}
