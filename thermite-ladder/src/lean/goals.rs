//! From procedures to goals: the [`Logic`] of Lean's integers.
//!
//! It starts from the same obligations as the prover, and shares none of its encoding, simplifier or axioms.

mod evidence;
mod exact_bits;
mod operations;
mod specs;

use super::{
    logic::{Node, Op},
    shapes::{Shape, Shapes, Trust},
};
use crate::{
    desugar::{Form, Frame, Intrinsic, Library, Spec, Strength},
    ir::{Obligation, ObligationKind, Ty, Unit},
    obligations::{Assertion, Executor, Logic, Obligations, Procedure},
};

pub(super) struct Goals<'a> {
    pub(super) shapes: Shapes<'a>,
    pub(super) facts: Vec<Fact>,
    pub(super) goals: Vec<Goal>,
    /// The unknown arguments of each way in.
    #[cfg_attr(
        not(feature = "testing"),
        expect(dead_code, reason = "only the comparison with the interpreter reads it")
    )]
    pub(super) inputs: Vec<Vec<Shape>>,
}

/// An obligation on one path.
pub(super) struct Goal {
    pub(super) obligation: Obligation,
    /// The branches taken to get here.
    pub(super) decisions: Vec<Node>,
    /// Which of the facts were learned before it.
    pub(super) facts: std::ops::Range<usize>,
    pub(super) claim: Node,
    pub(super) is_tagged: bool,
}

/// What holds on the paths that take these branches. Paths that have parted never share all their decisions, so the
/// facts of every path can stand in one list.
pub(super) struct Fact {
    pub(super) decisions: Vec<Node>,
    pub(super) holds: Node,
}

#[derive(Clone, Default)]
struct Path {
    decisions: Vec<Node>,
    /// The conjuncts of the decisions and of what was assumed.
    known: Vec<Node>,
}

struct Translator<'a> {
    unit: &'a Unit,
    library: Library<'a>,
    shapes: Shapes<'a>,
    /// What holds where the spec in hand is used.
    known: Vec<Node>,
    facts: Vec<Fact>,
    /// The first fact of the present way in.
    first_fact: usize,
    goals: Vec<Goal>,
    inputs: Vec<Vec<Shape>>,
}

/// `None` if they are too large to build.
pub(super) fn goals_of(obligations: &Obligations) -> Option<Goals<'_>> {
    let (unit, (known, facts, goals, inputs)) = (obligations.unit(), Default::default());
    let (library, shapes) = (Library::new(&unit.definitions), Shapes::new(&unit.definitions));
    let mut translator = Translator { unit, library, shapes, known, facts, first_fact: 0, goals, inputs };
    for procedure in obligations.procedures() {
        Executor::new(&mut translator, procedure).run(&mut (), &procedure.commands);
    }
    let Translator { mut shapes, facts, goals, inputs, .. } = translator;
    (!shapes.is_too_large()).then_some(Goals { shapes, facts, goals, inputs })
}

impl Translator<'_> {
    fn on<T>(&mut self, path: &mut Path, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.known = std::mem::take(&mut path.known);
        let result = translate(self);
        path.known = std::mem::take(&mut self.known);
        result
    }

    /// So that a point where a claim fails can be shown.
    fn name(&mut self, value: &Shape, ty: &Ty, name: String) {
        match (value, ty.peeled()) {
            (Shape::Scalar(node), _) => {
                if let Op::Unknown(symbol) = *self.shapes.logic.op(*node) {
                    self.shapes.logic.symbols[symbol].name = Some(name);
                }
            }
            (Shape::Seq(seq), _) => self.name(&Shape::Scalar(seq.length), &Ty::USIZE, format!("{name}.len()")),
            (Shape::Data(_), Ty::Tuple(types)) => {
                let parts = self.shapes.fields(value).into_iter().zip(types.iter()).enumerate();
                parts.for_each(|(position, (part, ty))| self.name(&part, ty, format!("{name}.{position}")));
            }
            (Shape::Data(_), Ty::Struct(of, _)) => {
                let parts =
                    self.shapes.fields(value).into_iter().zip(&self.shapes.definitions.types[of].variants[0].fields);
                parts.for_each(|(part, field)| self.name(&part, &field.ty, format!("{name}.{}", field.name)));
            }
            _ => {}
        }
    }
}

impl Logic for Translator<'_> {
    type Value = Shape;
    type Path = Path;

    fn is_too_large(&mut self) -> bool {
        self.shapes.is_too_large()
    }

    fn begin(&mut self) -> Path {
        self.first_fact = self.facts.len();
        Path::default()
    }

    fn evaluate(&mut self, frame: &mut Frame<Shape>, path: &mut Path, spec: &Spec) -> Shape {
        let value = self.on(path, |this| this.spec(frame, spec));
        // No route can reason about a map, but what a body takes out of one is still valid.
        let is_lost = matches!(spec.form, Form::Intrinsic(Intrinsic::Computed, _)) && self.shapes.is_beyond(&value);
        if is_lost { self.havoc(path, &spec.ty, Strength::Valid) } else { value }
    }

    fn havoc(&mut self, path: &mut Path, ty: &Ty, strength: Strength) -> Shape {
        let trust = if strength == Strength::Valid { Trust::Valid } else { Trust::Fits };
        let value = self.shapes.fresh(ty, trust, &[]);
        let is_typed = self.on(path, |this| this.typed(&value, ty, trust));
        self.assume(path, Shape::Scalar(is_typed));
        value
    }

    fn assume(&mut self, path: &mut Path, fact: Shape) {
        if fact.node() != Node::TRUE {
            self.facts.push(Fact { decisions: path.decisions.clone(), holds: fact.node() });
            path.known.extend(self.shapes.logic.conjuncts(fact.node()));
        }
    }

    fn assert(&mut self, frame: &mut Frame<Shape>, path: &Path, assertion: &Assertion) {
        let (obligation, is_tagged, mut path) = (assertion.obligation, assertion.is_tagged, path.clone());
        let claim = self.evaluate(frame, &mut path, &assertion.claim).node();
        if claim != Node::TRUE || !matches!(obligation.kind, ObligationKind::Requires | ObligationKind::TypeInvariant) {
            let facts = self.first_fact..self.facts.len();
            self.goals.push(Goal { obligation, decisions: path.decisions, facts, claim, is_tagged });
        }
    }

    fn fork(&mut self, path: Path, condition: Shape) -> [Option<Path>; 2] {
        let condition = condition.node();
        [(condition, path.clone()), (self.shapes.logic.not(condition), path)].map(|(decision, mut path)| {
            path.decisions.extend(Some(decision).filter(|&decision| decision != Node::TRUE));
            path.known.extend(self.shapes.logic.conjuncts(decision));
            (decision != Node::FALSE).then_some(path)
        })
    }

    fn join(&mut self, mut a: Path, b: Path) -> (Path, Shape) {
        let shared = |a: &[Node], b: &[Node]| a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let (parting, logic) = (shared(&a.decisions, &b.decisions), &mut self.shapes.logic);
        let [is_a, is_b] = [&a, &b].map(|path| logic.all(path.decisions[parting..].iter().copied()));
        a.decisions.truncate(parting);
        if is_a != logic.not(is_b) {
            a.decisions.push(logic.any([is_a, is_b]));
        }
        a.known.truncate(shared(&a.known, &b.known));
        (a, Shape::Scalar(is_a))
    }

    fn choose(&mut self, condition: &Shape, then: Shape, otherwise: Shape) -> Shape {
        self.shapes.choose(condition.node(), &then, &otherwise)
    }

    fn entered(&mut self, procedure: &Procedure, inputs: &[Shape]) {
        let named = procedure.entry.params(self.unit).into_iter().zip(inputs);
        named.for_each(|((name, ty), value)| self.name(value, &ty, name));
        self.inputs.push(inputs.to_vec());
    }
}
