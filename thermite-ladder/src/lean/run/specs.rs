//! Clauses, spec fns and quantifiers, and what it means to belong to a type.

use super::{Flow, Frame, Run};
use crate::{
    ir::{
        Clause, Domain, Expr, ExprKind, IntTy, Invariant, Local, Name, NodeId, ObligationKind, Quantifier,
        QuantifierKind, SpecFn, Stmt, Ty,
    },
    lean::{
        logic::Node,
        shapes::{Data, Instances, MAPS, Shape, Trust},
    },
    verify::term::Interval,
};

/// What must be proved of the inside of a spec: that nothing wraps against `nowrap`, or that its calls terminate.
pub(super) struct Sides {
    /// How many decisions were made before the spec began.
    floor: usize,
    /// Each with its call, if it is about one.
    claims: Vec<(Option<NodeId>, Node)>,
}

impl<'a> Run<'a> {
    /// Evaluates a spec on the locals in hand.
    pub(super) fn spec(&mut self, expr: &'a Expr) -> Flow {
        let was_in_spec = std::mem::replace(&mut self.frame.in_spec, true);
        let value = self.eval(expr);
        self.frame.in_spec = was_in_spec;
        value
    }

    /// A spec has no value only once the goals have grown too large to be used.
    pub(super) fn formula(&mut self, expr: &'a Expr) -> Node {
        let before = self.state.clone();
        let value = self.spec(expr).map_or(Node::FALSE, |value| value.node());
        self.state = before;
        value
    }

    /// Evaluates the specs of another item, whose first locals are `entry`.
    pub(super) fn inside<T>(&mut self, locals: &'a [Local], entry: &[Shape], code: impl FnOnce(&mut Self) -> T) -> T {
        let mut values: Vec<Option<Shape>> = entry.iter().cloned().map(Some).collect();
        values.resize(locals.len(), None);
        let before = self.state.clone();
        self.state.values = values;
        let frame =
            std::mem::replace(&mut self.frame, Frame { locals, entry: entry.to_vec(), in_spec: true, tag: None });
        let value = code(self);
        (self.state, self.frame) = (before, frame);
        value
    }

    pub(super) fn with_sides<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> (T, Vec<(Option<NodeId>, Node)>) {
        let outer = self.sides.replace(Sides { floor: self.state.decisions.len(), claims: Vec::new() });
        let value = code(self);
        (value, std::mem::replace(&mut self.sides, outer).map_or_else(Vec::new, |sides| sides.claims))
    }

    pub(super) fn note_side(&mut self, call: Option<NodeId>, claim: Node) {
        if let Some(sides) = &mut self.sides {
            let reached = self.shapes.logic.all(self.state.decisions[sides.floor..].iter().copied());
            sides.claims.push((call, self.shapes.logic.implies(reached, claim)));
        }
    }

    /// A clause, and under `nowrap` that nothing in it wraps.
    pub(super) fn clause(&mut self, clause: &'a Clause) -> (Node, Option<Node>) {
        let outer = std::mem::replace(&mut self.frame.tag, clause.tag);
        let (holds, sides) = self.with_sides(|run| run.formula(&clause.expr));
        self.frame.tag = outer;
        let fits: Vec<Node> = sides.into_iter().filter(|(call, _)| call.is_none()).map(|(_, fits)| fits).collect();
        (holds, (!fits.is_empty()).then(|| self.shapes.logic.all(fits)))
    }

    pub(super) fn oblige_clauses(&mut self, kind: ObligationKind, clauses: &'a [Clause]) {
        for clause in clauses {
            let (holds, stays_in_range) = self.clause(clause);
            if let Some(stays_in_range) = stays_in_range {
                self.oblige(clause.expr.id, ObligationKind::Overflow, stays_in_range, false);
            }
            self.oblige(clause.expr.id, kind, holds, clause.tag.is_some());
        }
    }

    pub(super) fn invariant(&mut self, value: &Shape, invariant: &'a Invariant) -> (Node, Option<Node>) {
        let fields = self.shapes.fields(value);
        self.inside(&invariant.locals, &fields, |run| run.clause(&invariant.clause))
    }

    /// The value of a spec that no route can reason about. Nor is anything proved of its inside.
    pub(super) fn give_up(&mut self, expr: &Expr, reason: &'static str) -> Shape {
        let unprovable = self.shapes.beyond(&Ty::Bool, reason).node();
        if self.frame.tag.is_some_and(|tag| tag.nowrap) {
            self.note_side(None, unprovable);
        }
        expr.walk(&mut |part| match &part.kind {
            ExprKind::SpecCall(callee, _) if self.unit.cycle.contains(callee) => {
                self.note_side(Some(part.id), unprovable)
            }
            ExprKind::LemmaCall(..) => self.oblige(part.id, ObligationKind::Requires, unprovable, false),
            ExprKind::Block(statements, _) => {
                for statement in statements {
                    if let Stmt::Assert(claim) = statement {
                        self.oblige(claim.id, ObligationKind::Assert, unprovable, false);
                    }
                }
            }
            _ => {}
        });
        self.shapes.beyond(&expr.ty, reason)
    }

    pub(super) fn where_defined(
        &mut self,
        is_defined: Node,
        value: Shape,
        op: &str,
        ty: &Ty,
        operands: &[Shape],
    ) -> Shape {
        let is_defined = self.unless_evident(is_defined);
        if is_defined == Node::TRUE {
            return value;
        }
        let anything = self.shapes.unspecified(op.to_owned(), ty, operands);
        self.shapes.choose(is_defined, &value, &anything)
    }

    pub(super) fn part_in_spec(&mut self, expr: &'a Expr) -> Flow {
        Some(match &expr.kind {
            ExprKind::Field(base, field) => {
                let base = self.eval(base)?;
                self.shapes.fields(&base).swap_remove(*field as usize)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.eval(base)?, self.scalar(index)?);
                self.index_in_spec(&base, index, &expr.ty)
            }
            ExprKind::Slice(base, from, to) => {
                let (base, (from, to)) = (self.eval(base)?, self.ends(from.as_deref(), to.as_deref())?);
                self.cut_in_spec(&base, from, to.unwrap_or(base.seq().length), &expr.ty)
            }
            ExprKind::Local(local) => self.local(*local),
            _ => unreachable!("not a place"),
        })
    }

    pub(super) fn index_in_spec(&mut self, sequence: &Shape, index: Node, ty: &Ty) -> Shape {
        let in_bounds = self.shapes.logic.between(Node::ZERO, index, sequence.seq().length);
        let element = self.shapes.element(sequence.seq(), index);
        self.where_defined(in_bounds, element, "[]", ty, &[sequence.clone(), Shape::Scalar(index)])
    }

    pub(super) fn cut_in_spec(&mut self, sequence: &Shape, from: Node, to: Node, ty: &Ty) -> Shape {
        let in_bounds = self.shapes.logic.is_range(from, to, sequence.seq().length);
        let window = self.shapes.window(sequence.seq(), from, to);
        self.where_defined(in_bounds, window, "[..]", ty, &[sequence.clone(), Shape::Scalar(from), Shape::Scalar(to)])
    }

    pub(super) fn call_spec_fn(&mut self, call: &Expr, callee: &Name, exprs: &'a [Expr]) -> Flow {
        const RECURSION: &str = "it calls a recursive spec fn";
        let (function, width) = (&*self.shapes.definitions.spec_fns[callee], self.frame.tag.map(|tag| tag.width));
        let values = self.eval_all(exprs)?.into_iter().zip(exprs);
        let args: Vec<Shape> = values.map(|(value, arg)| self.shapes.reduce(&value, &arg.ty, width)).collect();
        if self.unit.cycle.contains(callee) {
            let after = self.spec_fn_measure(function, &args);
            let falls = self.falls(self.measure.clone(), after);
            self.note_side(Some(call.id), falls);
        }
        if self.unit.cycle.contains(callee) || crate::verify::encode::is_recursive(callee, self.shapes.definitions) {
            return Some(self.shapes.beyond(&call.ty, RECURSION));
        }
        let fit: Vec<Node> =
            args.iter().zip(&function.params).map(|(arg, p)| self.typed(arg, &p.ty, Trust::Fits)).collect();
        let fit = self.shapes.logic.all(fit);
        let value = self.inside(&function.locals, &args, |run| run.eval(&function.body))?;
        Some(self.where_defined(fit, value, &format!("fn {callee}"), &call.ty, &args))
    }

    pub(super) fn spec_fn_measure(&mut self, function: &'a SpecFn, args: &[Shape]) -> Flow {
        let (measure, sides) = (function.measure.as_ref()?, self.sides.take());
        // A measure that calls its own cycle would otherwise never be done with.
        let calls_back =
            measure.any(|part| matches!(&part.kind, ExprKind::SpecCall(f, _) if self.unit.cycle.contains(f)));
        let value = if calls_back { None } else { self.inside(&function.locals, args, |run| run.eval(measure)) };
        self.sides = sides;
        value
    }

    /// That a measure has fallen. One that is missing has not.
    pub(super) fn falls(&mut self, before: Flow, after: Flow) -> Node {
        match before.zip(after) {
            Some((Shape::Scalar(before), Shape::Scalar(after))) => self.shapes.logic.between(Node::ZERO, after, before),
            Some((Shape::Data(before), Shape::Data(after))) if self.is_measured_by_parts(&before, &after) => {
                let parts = before.variants[0].iter().flatten().zip(after.variants[0].iter().flatten());
                Vec::from_iter(parts).into_iter().rev().fold(Node::FALSE, |later, (before, after)| {
                    let (falls, stays) =
                        (self.falls(Some(before.clone()), Some(after.clone())), self.shapes.equal(before, after));
                    let falls_later = self.shapes.logic.all([stays, later]);
                    self.shapes.logic.any([falls, falls_later])
                })
            }
            _ => self.shapes.beyond(&Ty::Bool, "its measure is the structure of a value").node(),
        }
    }

    /// A tuple of integers. An enum of one variant looks the same, but its order is as well-founded.
    fn is_measured_by_parts(&self, before: &Data, after: &Data) -> bool {
        let integers = |data: &Data| match &data.variants[..] {
            [Some(parts)] => {
                let is_integer =
                    |part: &Shape| matches!(part, Shape::Scalar(node) if !self.shapes.logic.is_formula(*node));
                parts.iter().all(is_integer).then_some(parts.len())
            }
            _ => None,
        };
        integers(before).is_some() && integers(before) == integers(after)
    }

    pub(super) fn quantifier(&mut self, expr: &Expr, quantifier: &'a Quantifier) -> Flow {
        let (sequence, from, to) = match &quantifier.domain {
            _ if quantifier.kind == QuantifierKind::Count => return Some(self.give_up(expr, "it counts elements")),
            Domain::Keys(_) => return Some(self.give_up(expr, MAPS)),
            Domain::Range(from, to) => (None, self.scalar(from)?, self.scalar(to)?),
            Domain::Indices(over) => (None, Node::ZERO, self.eval(over)?.seq().length),
            Domain::Elements(over) | Domain::Below(over, _) | Domain::From(over, _) => {
                let sequence = self.eval(over)?;
                let (from, to) = self.shapes.extent(sequence.seq());
                (Some(sequence), from, to)
            }
        };
        let cut = match &quantifier.domain {
            Domain::Below(_, bound) | Domain::From(_, bound) => {
                let bound = self.scalar(bound)?;
                Some(self.shapes.logic.add(from, bound))
            }
            _ => None,
        };
        let is_exists = quantifier.kind == QuantifierKind::Exists;
        let holds = self.for_each(from, to, |run, index| {
            let logic = &mut run.shapes.logic;
            let is_wanted = match (cut, &quantifier.domain) {
                (Some(cut), Domain::Below(..)) => logic.lt(index, cut),
                (Some(cut), _) => logic.le(cut, index),
                (None, _) => Node::TRUE,
            };
            run.decide(is_wanted);
            let value = sequence.as_ref().map_or(Shape::Scalar(index), |sequence| run.shapes.at(sequence.seq(), index));
            run.state.values[quantifier.binder.index()] = Some(value);
            let body = run.formula(&quantifier.body);
            let body = if is_exists { run.shapes.logic.not(body) } else { body };
            run.shapes.logic.implies(is_wanted, body)
        });
        Some(Shape::Scalar(if is_exists { self.shapes.logic.not(holds) } else { holds }))
    }

    /// A quantifier whose body evaluates specs, and so may meet sides.
    fn for_each(&mut self, from: Node, to: Node, mut body: impl FnMut(&mut Self, Node) -> Node) -> Node {
        let (instances, noted) =
            (self.shapes.open(from, to), self.sides.as_ref().map_or(0, |sides| sides.claims.len()));
        let mut bodies = Vec::new();
        for &index in instances.values() {
            let (before, in_range) = (self.state.clone(), self.shapes.logic.between(from, index, to));
            self.state.known.extend(self.shapes.logic.conjuncts(in_range));
            bodies.push(body(self, index));
            self.state = before;
        }
        if let (Instances::Variable(variable), Some(sides)) = (&instances, &mut self.sides) {
            let inner = sides.claims[noted..].iter_mut();
            inner.for_each(|(_, claim)| *claim = self.shapes.logic.forall(*variable, from, to, *claim));
        }
        self.shapes.close(&instances, from, to, bodies)
    }

    /// That a value belongs to a type, less what is evident.
    pub(super) fn typed(&mut self, value: &Shape, ty: &Ty, trust: Trust) -> Node {
        let ty = ty.peeled();
        match value {
            _ if self.shapes.is_too_large() => Node::TRUE,
            Shape::Scalar(node) => {
                let fits = ty.as_int().map_or(Node::TRUE, |int| self.shapes.logic.lies_in(*node, &Interval::of(int)));
                self.unless_evident(fits)
            }
            // It came from a valid value, or else it is beyond reasoning about.
            Shape::Numbered(number, _) => match self.shapes.logic.traits(*number).beyond {
                Some(reason) => self.shapes.beyond(&Ty::Bool, reason).node(),
                None => Node::TRUE,
            },
            Shape::Seq(seq) => {
                let lengths = match (trust, ty) {
                    (Trust::Valid, Ty::Array(_, count)) => Interval::new(*count, *count),
                    (Trust::Valid, _) => Interval::of(IntTy::Usize),
                    _ => Interval::ALL,
                };
                let (is_possible, (from, to)) =
                    (self.shapes.logic.lies_in(seq.length, &lengths), self.shapes.extent(seq));
                let elements = self.for_each(from, to, |run, index| {
                    let element = run.shapes.at(seq, index);
                    run.typed(&element, ty.element().expect("a sequence"), trust)
                });
                let is_possible = self.unless_evident(is_possible);
                self.shapes.logic.all([is_possible, elements])
            }
            Shape::Data(data) => {
                let mut conditions = Vec::new();
                for ((variant, fields), types) in (0..).zip(&data.variants).zip(self.shapes.definitions.variants(ty)) {
                    let fields = fields.iter().flatten().zip(&types);
                    let fields: Vec<Node> = fields.map(|(field, ty)| self.typed(field, ty, trust)).collect();
                    let (is_variant, fields) = (self.shapes.is(data, variant), self.shapes.logic.all(fields));
                    conditions.push(self.shapes.logic.implies(is_variant, fields));
                }
                let invariant = self.shapes.definitions.invariant_of(ty).filter(|_| trust == Trust::Valid);
                conditions.extend(invariant.map(|invariant| self.invariant(value, invariant).0));
                self.shapes.logic.all(conditions)
            }
        }
    }

    /// Any value that a body may meet.
    pub(super) fn unknown(&mut self, ty: &Ty) -> Shape {
        let value = self.shapes.fresh(ty, Trust::Valid, &[]);
        self.assume_valid(&value, ty);
        value
    }

    pub(super) fn assume_valid(&mut self, value: &Shape, ty: &Ty) {
        let is_valid = self.typed(value, ty, Trust::Valid);
        self.assume(is_valid);
    }
}
