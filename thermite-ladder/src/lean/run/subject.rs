//! The goals of each kind of subject, and of its laws.

use super::{Exits, Fact, Frame, Goal, Run, State};
use crate::{
    interp::Entry,
    ir::{
        Body, CallableKind, CompareOp, Contract, ExprKind, Law, Local, NodeId, ObligationKind, SpecFn, Subject, Ty,
        Unit, laws::Circuit,
    },
    lean::{
        logic::{Node, Op},
        shapes::{Shape, Shapes, Trust},
    },
    verify::obligations::find_tails,
};

pub(in crate::lean) struct Goals<'a> {
    pub(in crate::lean) shapes: Shapes<'a>,
    pub(in crate::lean) facts: Vec<Fact>,
    pub(in crate::lean) goals: Vec<Goal>,
    /// The unknown arguments of a fn or a lemma.
    #[cfg_attr(
        not(feature = "testing"),
        expect(dead_code, reason = "only the comparison with the interpreter reads it")
    )]
    pub(in crate::lean) inputs: Vec<Shape>,
}

/// `None` if they are too large to build.
pub(in crate::lean) fn goals_of(unit: &Unit) -> Option<Goals<'_>> {
    let (state, frame, exits, facts, goals, measure, sides) = Default::default();
    let shapes = Shapes::new(&unit.definitions);
    let mut run = Run {
        unit,
        shapes,
        state,
        frame,
        exits,
        facts,
        first_fact: 0,
        goals,
        measure,
        is_inlined: false,
        losses: 0,
        sides,
    };
    let inputs =
        run.begin(Entry::Subject, if let Subject::SpecFn(_) = unit.subject { Trust::Fits } else { Trust::Valid });
    match &unit.subject {
        Subject::Callable { contract, body, .. } => run.callable(contract, body, &inputs),
        Subject::Trusted { .. } => {}
        Subject::SpecFn(function) => run.termination(function, &inputs),
        Subject::Const(body) => drop(run.ways_out(body, &[])),
    }
    if let Some((contract, claims)) = unit.subject.contract().zip(unit.subject.claims()) {
        claims.laws.iter().for_each(|&(site, law)| run.law(contract, site, law));
    }
    (!run.shapes.is_too_large()).then_some(Goals { shapes: run.shapes, facts: run.facts, goals: run.goals, inputs })
}

impl<'a> Run<'a> {
    /// A new way in, on unknown arguments.
    fn begin(&mut self, entry: Entry, trust: Trust) -> Vec<Shape> {
        (self.state, self.frame, self.first_fact) = (State::default(), Frame::default(), self.facts.len());
        let mut inputs = Vec::new();
        for (name, ty) in entry.params(self.unit) {
            let value = self.shapes.fresh(&ty, trust, &[]);
            self.name(&value, &ty, name.to_string());
            let is_typed = self.typed(&value, &ty, trust);
            self.assume(is_typed);
            inputs.push(value);
        }
        inputs
    }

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
            (Shape::Data(_), Ty::Struct(of)) => {
                let parts =
                    self.shapes.fields(value).into_iter().zip(&self.shapes.definitions.types[of].variants[0].fields);
                parts.for_each(|(part, field)| self.name(&part, &field.ty, format!("{name}.{}", field.name)));
            }
            _ => {}
        }
    }

    fn enter(&mut self, locals: &'a [Local], args: &[Shape]) {
        self.state.values = args.iter().cloned().map(Some).collect();
        self.state.values.resize(locals.len(), None);
        (self.frame.locals, self.frame.entry) = (locals, args.to_vec());
    }

    /// Runs a body to each of its ends, where the `&mut` parameters must be whole.
    fn ways_out(&mut self, body: &'a Body, args: &[Shape]) -> Vec<(State, Shape)> {
        self.enter(&body.locals, args);
        let last = self.eval(&body.expr).map(|value| (self.take_state(), value));
        let Exits { returns, .. } = std::mem::take(&mut self.exits);
        let mut ways = Vec::new();
        for (state, result) in returns.into_iter().chain(last) {
            self.state = state;
            self.check_pending_invariants(|path| path.root.index() < args.len());
            self.state.broken.clear();
            self.state.values[args.len()..].fill(None);
            ways.push((self.take_state(), result));
        }
        ways
    }

    fn callable(&mut self, contract: &'a Contract, body: &'a Body, args: &[Shape]) {
        self.frame.in_spec = contract.kind == CallableKind::Lemma;
        self.measure = self.contract_measure(contract, args);
        let requirement = self.requirement(contract, args);
        self.assume(requirement);
        find_tails(&body.expr, &mut self.exits.tails);
        for (state, result) in self.ways_out(body, args) {
            self.state = state;
            self.state.values[contract.result().index()] = Some(result);
            self.oblige_clauses(ObligationKind::Ensures, &contract.ensures);
        }
    }

    fn termination(&mut self, function: &'a SpecFn, args: &[Shape]) {
        self.measure = self.spec_fn_measure(function, args);
        for root in function.measure.iter().chain([&function.body]).filter(|_| !self.unit.cycle.is_empty()) {
            let (_, sides) = self.with_sides(|run| run.inside(&function.locals, args, |run| run.eval(root)));
            for (site, falls) in sides.into_iter().filter_map(|(call, falls)| Some((call?, falls))) {
                self.oblige(site, ObligationKind::Decreases, falls, false);
            }
        }
    }

    fn law(&mut self, contract: &'a Contract, site: NodeId, law: Law) {
        let circuit = Circuit::of(law, contract);
        let mut values = self.begin(Entry::Law(site, law), Trust::Valid);
        for &(low, high) in &circuit.ordered {
            let is_ordered = self.shapes.compare(CompareOp::Le, &values[low], &values[high]);
            self.assume(is_ordered);
        }
        let is_direct =
            |body: &Body| self.unit.cycle.is_empty() && !body.expr.any(|e| matches!(e.kind, ExprKind::Loop(_)));
        let body = match &self.unit.subject {
            Subject::Callable { body, .. } if is_direct(body) => Some(body),
            _ => None,
        };
        for application in &circuit.applications {
            let args: Vec<Shape> = application.iter().map(|&arg| values[arg].clone()).collect();
            let requirement = self.requirement(contract, &args);
            self.assume(requirement);
            self.is_inlined = true;
            let result = match body {
                Some(body) => {
                    let ways = self.ways_out(body, &args);
                    self.join(ways)
                }
                None => Some(self.by_contract(contract, &args).0),
            };
            self.is_inlined = false;
            let Some(result) = result else { return self.oblige(site, ObligationKind::Law, Node::TRUE, false) };
            values.push(result);
        }
        let (left, op, right) = circuit.claim;
        let claim = self.shapes.compare(op, &values[left], &values[right]);
        self.oblige(site, ObligationKind::Law, claim, false);
    }
}
