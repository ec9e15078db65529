//! Each shape of the desugared form, and what it means to belong to a type.

use super::Translator;
use crate::{
    desugar::{Arm, Domain, Form, Frame, Function, Intrinsic, Op, Spec},
    ir::{IntTy, LocalId, LogicOp, Name, QuantifierKind, Ty},
    lean::{
        logic::{Logic, Node},
        shapes::{MAPS, Shape, Trust},
    },
    verify::{encode::is_recursive, term::Interval},
};

pub(super) type Locals = Frame<Shape>;

const SPEC_FIELDS: &str = "it speaks of a struct with a `spec` field";

impl Translator<'_> {
    pub(super) fn scalar(&mut self, frame: &mut Locals, spec: &Spec) -> Node {
        self.spec(frame, spec).node()
    }

    pub(super) fn specs(&mut self, frame: &mut Locals, specs: &[Spec]) -> Vec<Shape> {
        specs.iter().map(|spec| self.spec(frame, spec)).collect()
    }

    fn apply(&mut self, function: &Function, args: Vec<Shape>) -> Shape {
        self.spec(&mut function.enter(args), &function.body)
    }

    pub(super) fn spec(&mut self, frame: &mut Locals, spec: &Spec) -> Shape {
        match &spec.form {
            _ if self.shapes.is_too_large() => self.shapes.fresh(&spec.ty, Trust::Valid, &[]),
            _ if self.shapes.definitions.holds_spec_field(&spec.ty) => self.shapes.beyond(&spec.ty, SPEC_FIELDS),
            _ if spec.ty.is_wide() => self.shapes.beyond(&spec.ty, "it has integers of 128 bits"),
            Form::Bool(value) => Shape::Scalar(Logic::bool(*value)),
            Form::Int(value) => Shape::Scalar(self.shapes.logic.int(value.clone())),
            Form::Const(_, value) => self.shapes.constant(value, &spec.ty),
            Form::Local(local) => frame.get(*local),
            Form::Old(param) => frame.entry[param.index()].clone(),
            Form::Construct(variant, fields) => {
                let fields = self.specs(frame, fields);
                self.shapes.construct(&spec.ty, *variant, fields)
            }
            Form::Sequence(elements) => {
                let elements = self.specs(frame, elements);
                self.shapes.literal(spec.ty.element().expect("a sequence"), &elements)
            }
            Form::Op(Op::Logic(op), operands) => Shape::Scalar(self.connective(frame, *op, &operands[0], &operands[1])),
            Form::Op(op, operands) => self.operation(frame, spec, *op, operands),
            Form::Call(callee, args) => self.call(frame, callee, args, &spec.ty),
            Form::Quantifier(kind, domain, binder, body) => match domain {
                _ if *kind == QuantifierKind::Count => self.shapes.beyond(&spec.ty, "it counts elements"),
                _ if !kind.is_logical() => self.shapes.beyond(&spec.ty, "it has `filter`, `map` or `first_where`"),
                Domain::Keys(_) => self.shapes.beyond(&spec.ty, MAPS),
                Domain::Range(from, to) => {
                    let range = (self.scalar(frame, from), self.scalar(frame, to));
                    self.quantifier(frame, *kind, range, (*binder, body), |_, index| (Node::TRUE, Shape::Scalar(index)))
                }
                Domain::Elements(sequence, from, below) => {
                    let sequence = self.spec(frame, sequence);
                    let [from, below] = [from, below].map(|bound| {
                        let bound = self.scalar(frame, bound.as_ref()?);
                        Some(self.shapes.logic.add(sequence.seq().start, bound))
                    });
                    let range = self.shapes.extent(sequence.seq());
                    self.quantifier(frame, *kind, range, (*binder, body), |this, index| {
                        let logic = &mut this.shapes.logic;
                        let bounds =
                            [from.map(|from| logic.le(from, index)), below.map(|below| logic.lt(index, below))];
                        (logic.all(bounds.into_iter().flatten()), this.shapes.at(sequence.seq(), index))
                    })
                }
            },
            Form::Fold(_) => self.shapes.beyond(&spec.ty, "it folds a list"),
            Form::Let(local, value, body) => {
                let value = self.spec(frame, value);
                frame.set(*local, value);
                self.spec(frame, body)
            }
            Form::If(condition, then, otherwise) => {
                let condition = self.scalar(frame, condition);
                self.branch(
                    frame,
                    condition,
                    |this, frame| this.spec(frame, then),
                    |this, frame| this.spec(frame, otherwise),
                )
            }
            Form::Match(subject, arms) => {
                let value = self.spec(frame, subject);
                self.select_arm(frame, (&value, &subject.ty), arms)
            }
            Form::Intrinsic(intrinsic, operands) => self.intrinsic(frame, &spec.ty, intrinsic, operands),
            Form::Proof(_) => panic!("a statement was left in a spec"),
        }
    }

    fn connective(&mut self, frame: &mut Locals, op: LogicOp, left: &Spec, right: &Spec) -> Node {
        let left = self.scalar(frame, left);
        let needs_right = if op == LogicOp::Or { self.shapes.logic.not(left) } else { left };
        let otherwise = Logic::bool(op != LogicOp::And);
        if needs_right == Node::FALSE {
            return otherwise;
        }
        let right = self.supposing(needs_right, |this| this.scalar(frame, right));
        self.shapes.logic.ite(needs_right, right, otherwise)
    }

    fn branch(
        &mut self,
        frame: &mut Locals,
        test: Node,
        then: impl FnOnce(&mut Self, &mut Locals) -> Shape,
        otherwise: impl FnOnce(&mut Self, &mut Locals) -> Shape,
    ) -> Shape {
        match self.settled(test) {
            Node::TRUE => then(self, frame),
            Node::FALSE => otherwise(self, frame),
            _ => {
                let (then, fails) = (self.supposing(test, |this| then(this, frame)), self.shapes.logic.not(test));
                let otherwise = self.supposing(fails, |this| otherwise(this, frame));
                self.shapes.choose(test, &then, &otherwise)
            }
        }
    }

    fn select_arm(&mut self, frame: &mut Locals, (subject, ty): (&Shape, &Ty), arms: &[Arm]) -> Shape {
        let (arm, later) = arms.split_first().expect("a match is exhaustive");
        let take = |this: &mut Self, frame: &mut Locals| {
            for (variant, &(field, local)) in arm.variant.iter().cycle().zip(&arm.bindings) {
                let ty = this.shapes.definitions.field(ty, *variant, field);
                frame.set(local, this.payload(subject, *variant, field, &ty));
            }
            this.spec(frame, &arm.body)
        };
        let Some(variant) = arm.variant.filter(|_| !later.is_empty()) else { return take(self, frame) };
        let data = self.shapes.data(subject);
        let test = self.shapes.is(&data, variant);
        self.branch(frame, test, take, |this, frame| this.select_arm(frame, (subject, ty), later))
    }

    fn call(&mut self, frame: &mut Locals, callee: &Name, args: &[Spec], ty: &Ty) -> Shape {
        let definitions = self.shapes.definitions;
        if self.unit.cycle.contains(callee) || is_recursive(callee, definitions) {
            return self.shapes.beyond(ty, "it calls a recursive spec fn");
        }
        let args = self.specs(frame, args);
        let typed = args.iter().zip(&definitions.spec_fns[callee].params);
        let fit: Vec<Node> = typed.map(|(arg, param)| self.typed(arg, &param.ty, Trust::Fits)).collect();
        let (fit, value) = (self.shapes.logic.all(fit), self.apply(&self.library.spec_fn(callee).body, args.clone()));
        self.where_defined(fit, value, &format!("fn {callee}"), ty, &args)
    }

    /// `member` gives, for each index, whether it is meant and what the binder then holds.
    fn quantifier(
        &mut self,
        frame: &mut Locals,
        kind: QuantifierKind,
        (from, to): (Node, Node),
        (binder, body): (LocalId, &Spec),
        member: impl Fn(&mut Self, Node) -> (Node, Shape),
    ) -> Shape {
        let denied = |logic: &mut Logic, it| if kind == QuantifierKind::Exists { logic.not(it) } else { it };
        let holds = self.for_each(from, to, |this, index| {
            let (is_meant, value) = member(this, index);
            frame.set(binder, value);
            let holds = this.supposing(is_meant, |this| this.scalar(frame, body));
            let holds = denied(&mut this.shapes.logic, holds);
            this.shapes.logic.implies(is_meant, holds)
        });
        Shape::Scalar(denied(&mut self.shapes.logic, holds))
    }

    fn for_each(&mut self, from: Node, to: Node, mut body: impl FnMut(&mut Self, Node) -> Node) -> Node {
        let instances = self.shapes.open(from, to);
        let bodies = instances.values().iter().map(|&index| {
            let in_range = self.shapes.logic.between(from, index, to);
            self.supposing(in_range, |this| body(this, index))
        });
        let bodies = bodies.collect();
        self.shapes.close(&instances, from, to, bodies)
    }

    fn intrinsic(&mut self, frame: &mut Locals, ty: &Ty, intrinsic: &Intrinsic, operands: &[Spec]) -> Shape {
        let mut args = self.specs(frame, operands);
        match intrinsic {
            Intrinsic::Inline(function) => self.apply(function, args),
            // Lean has the lemma only for lengths that fit.
            Intrinsic::Valid(ty) | Intrinsic::ValidAtAnyLength(ty) => {
                Shape::Scalar(self.typed(&args[0], ty, Trust::Valid))
            }
            // It is only assumed, and here it follows from how the value was built.
            Intrinsic::Fits(_) => Shape::Scalar(Node::TRUE),
            Intrinsic::MustFit(_) => self.shapes.beyond(ty, SPEC_FIELDS),
            Intrinsic::Computed => args.swap_remove(0),
            Intrinsic::Identical => Shape::Scalar(self.shapes.equal(&args[0], &args[1])),
            Intrinsic::Rank => self.shapes.beyond(ty, "its measure is the structure of a value"),
            Intrinsic::Text(_) | Intrinsic::Arbitrary | Intrinsic::Hole => {
                self.shapes.beyond(ty, "it speaks of a value that is not known")
            }
        }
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
                if let Some(invariant) = self.library.invariant(ty).filter(|_| trust == Trust::Valid) {
                    let fields = self.shapes.fields(value);
                    conditions.push(self.apply(&invariant.holds, fields).node());
                }
                self.shapes.logic.all(conditions)
            }
        }
    }
}
