//! The obligations of each kind of subject, and of its laws.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Activation, Generator, Goals, Mode, Paths, State, Unrolling};
use crate::{
    interp::Entry,
    ir::{
        Body, CallableKind, CompareOp, Contract, Expr, ExprKind, Law, NodeId, Obligation, ObligationKind, SpecFn,
        Subject, Unit, laws::Circuit,
    },
    verify::{
        encode::{Encoder, Scope, Side, Strength},
        term::Term,
    },
};

/// Checking `ens` at each way out keeps every goal simple, but copies the clauses. Past this many nodes in all,
/// neighbouring ways are joined first.
const MAX_COPIED_NODES: usize = 1_000_000;

/// `None` if the obligations are too large to build.
pub(crate) fn generate<'a>(encoder: &mut Encoder<'a>, unit: &'a Unit, mode: Mode<'a>) -> Option<Goals> {
    run(Generator::new(encoder, unit, mode))
}

/// Every obligation of a unit, and whether it waits for a hole.
pub(crate) fn all_obligations(unit: &Unit) -> BTreeMap<Obligation, bool> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    if let Subject::SpecFn(_) = unit.subject {
        encoder = encoder.withholding(&unit.cycle);
    }
    let mut generator = Generator::new(&mut encoder, unit, Mode::Prove(None));
    generator.out.all_obligations = Some(BTreeMap::new());
    run(generator).and_then(|goals| goals.all_obligations).unwrap_or_default()
}

fn run(mut generator: Generator) -> Option<Goals> {
    let unit = generator.unit;
    match &unit.subject {
        Subject::Callable { contract, body, .. } => generator.callable(contract, body),
        Subject::Trusted { .. } => {}
        Subject::SpecFn(function) => generator.termination(function),
        Subject::Const(body) => {
            let start = generator.begin(Entry::Subject, Strength::Valid);
            generator.ways_out(start, 0, body);
        }
    }
    if let Some((contract, claims)) = unit.subject.contract().zip(unit.subject.claims()) {
        claims.laws.iter().for_each(|&(site, law)| generator.law(contract, site, law));
    }
    generator.finish()
}

impl<'a, 'e> Generator<'a, 'e> {
    pub(super) fn new(encoder: &'e mut Encoder<'a>, unit: &'a Unit, mode: Mode<'a>) -> Generator<'a, 'e> {
        let (goals, cut_short, inputs, choices, mentions_hole, panics) = Default::default();
        let (out, active) = (
            Goals {
                paths: Paths::new(),
                goals,
                all_obligations: None,
                cut_short,
                watched_value: None,
                inputs,
                choices,
            },
            Activation::new(&[], &[], Vec::new()),
        );
        Generator { encoder, unit, mode, out, active, depth: 0, mentions_hole, watched: None, panics, calls: None }
    }

    pub(super) fn finish(self) -> Option<Goals> {
        (!self.encoder.is_too_large()).then_some(self.out)
    }

    /// A new way in, on unknown arguments.
    pub(super) fn begin(&mut self, entry: Entry, strength: Strength) -> State {
        let inputs: Vec<_> = entry.params(self.unit).into_iter().map(|(_, ty)| (self.encoder.fresh(&ty), ty)).collect();
        let mut path = Paths::ROOT;
        for (value, ty) in &inputs {
            path = self.out.paths.assume(path, self.encoder.typed(*value, ty, strength));
            if let Mode::Unroll(Unrolling { bounds: Some(bounds), .. }) = self.mode {
                path = self.out.paths.assume(path, self.encoder.lies_within(*value, ty, bounds));
            }
        }
        self.active = Activation::new(
            self.unit.subject.params(),
            self.unit.subject.locals(),
            inputs.iter().map(|(value, _)| *value).collect(),
        );
        self.out.inputs.push((entry, inputs));
        self.active.start(path)
    }

    fn callable(&mut self, contract: &Contract, body: &'a Body) {
        let mut state = self.begin(Entry::Subject, Strength::Valid);
        let args = self.active.entry.clone();
        self.active.is_lemma = contract.kind == CallableKind::Lemma;
        self.active.measure = if self.unit.cycle.is_empty() { None } else { self.measure(contract, &args) };
        let requirement = self.requirement(contract, &args);
        self.assume(&mut state, requirement);
        if let Mode::Prove(Some(measure)) = self.mode {
            let hypothesis = self.induction_hypothesis(contract, measure);
            self.assume(&mut state, hypothesis);
        }
        if !self.active.is_lemma {
            find_tails(&body.expr, &mut self.active.tails);
        }
        let mut ways = self.ways_out(state, args.len(), body);
        let mut size = 0;
        contract.ensures.iter().for_each(|clause| clause.expr.walk(&mut |_| size += 1));
        let together = (ways.len() * size).div_ceil(MAX_COPIED_NODES);
        if together > 1 {
            ways = ways.chunks(together).filter_map(|neighbours| self.join(neighbours.iter().cloned())).collect();
        }
        for (mut state, result) in ways {
            state.values[contract.result().index()] = Some(result);
            self.oblige_clauses(&mut state, ObligationKind::Ensures, &contract.ensures);
        }
    }

    /// The encoder withholds the cycle's own definitions.
    fn termination(&mut self, function: &SpecFn) {
        if self.unit.cycle.is_empty() {
            return;
        }
        let state = self.begin(Entry::Subject, Strength::Fits);
        let args = self.active.entry.clone();
        let before = self.spec_fn_measure(function, &args);
        for root in function.measure.iter().chain([&function.body]) {
            let mut values = self.encoder.enter(function, &args);
            for (reached, side) in self.encoder.sides(&mut Scope::new(&mut values, &[]), root) {
                let Side::Call { site, callee, args } = side else { continue };
                if self.unit.cycle.contains(&callee) {
                    let callee = &self.encoder.definitions.spec_fns[&callee];
                    let falls = match (before, self.spec_fn_measure(callee, &args), &callee.measure) {
                        (Some(before), Some(after), Some(measure)) => self.encoder.falls(&measure.ty, before, after),
                        _ => Term::FALSE,
                    };
                    let claim = self.encoder.terms.implies(reached, falls);
                    self.oblige(&state, site, ObligationKind::Decreases, claim);
                }
            }
        }
    }

    fn spec_fn_measure(&mut self, function: &SpecFn, args: &[Term]) -> Option<Term> {
        let mut values: Vec<Option<Term>> = args.iter().copied().map(Some).collect();
        values.resize(function.locals.len(), None);
        function.measure.as_ref().map(|measure| self.encoder.spec(&mut Scope::new(&mut values, &[]), measure))
    }

    fn law(&mut self, contract: &Contract, site: NodeId, law: Law) {
        let circuit = Circuit::of(law, contract);
        let mut state = self.begin(Entry::Law(site, law), Strength::Valid);
        let mut values = std::mem::take(&mut self.active.entry);
        for &(low, high) in &circuit.ordered {
            let is_ordered = self.encoder.terms.compare(CompareOp::Le, values[low], values[high]);
            self.assume(&mut state, is_ordered);
        }
        let is_direct = |body: &Body| {
            self.unit.cycle.is_empty()
                && !body.expr.any(|expr| matches!(expr.kind, ExprKind::Loop(_) | ExprKind::Hole(_)))
        };
        let body = match &self.unit.subject {
            Subject::Callable { body, .. } if is_direct(body) || matches!(self.mode, Mode::Unroll(_)) => Some(body),
            _ => None,
        };
        for application in &circuit.applications {
            let args: Vec<Term> = application.iter().map(|&arg| values[arg]).collect();
            let requirement = self.requirement(contract, &args);
            self.assume(&mut state, requirement);
            let outcome = match body {
                Some(body) => self.inline(&mut state, contract, body, args, true),
                None => Some(self.by_contract(&mut state, contract, &args)),
            };
            let Some(outcome) = outcome else { return };
            values.push(outcome[0]);
        }
        let (left, op, right) = circuit.claim;
        let claim = self.encoder.terms.compare(op, values[left], values[right]);
        self.oblige(&state, site, ObligationKind::Law, claim);
    }
}

/// The leaves of the `if`s and `match`es that a body ends with.
pub(crate) fn find_tails(expr: &Expr, tails: &mut FxHashSet<NodeId>) {
    match &expr.kind {
        ExprKind::Block(_, Some(tail)) => find_tails(tail, tails),
        ExprKind::If(_, then, Some(otherwise)) => {
            [then, otherwise].into_iter().for_each(|branch| find_tails(branch, tails))
        }
        ExprKind::Match(_, arms) => arms.iter().for_each(|arm| find_tails(&arm.body, tails)),
        _ => drop(tails.insert(expr.id)),
    }
}
