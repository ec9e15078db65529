//! Calls of fns, lemmas and built-ins.

use super::{Activation, Generator, Mode, State, Unrolling, places::Place};
use crate::{
    ir::{Body, Contract, Expr, ExprKind, Name, NodeId, ObligationKind, builtin::Builtin, places::Writes},
    verify::{
        encode::{Applied, Scope, Strength},
        term::{Func, Op, Replacements, Sort, Term},
    },
};

/// A call's result, and then the final value of each `&mut` argument.
pub(super) type Outcome = Vec<Term>;

/// The place of each `&mut` argument, with the node that borrows it.
type Borrowed = Vec<(NodeId, Place)>;

/// A call deeper than this is not unrolled.
const MAX_INLINING: u32 = 5;

impl<'a> Generator<'a, '_> {
    /// Evaluates arguments in order. A `&mut` one is read last, when the callee gets it, and its place comes back.
    fn arguments(&mut self, state: &mut State, args: &'a [Expr]) -> Option<(Vec<Term>, Borrowed)> {
        let mut values = Vec::new();
        let mut borrowed = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            if let ExprKind::BorrowMut(place) = &arg.kind {
                borrowed.push((position, self.locate(state, place)?));
                values.push(Term::FALSE);
            } else {
                values.push(self.eval(state, arg)?);
            }
        }
        for (position, place) in &borrowed {
            values[*position] = self.read(state, place, &args[*position].ty);
        }
        Some((values, borrowed.into_iter().map(|(position, place)| (args[position].id, place)).collect()))
    }

    pub(super) fn builtin(
        &mut self,
        state: &mut State,
        call: &Expr,
        builtin: Builtin,
        args: &'a [Expr],
    ) -> Option<Term> {
        if builtin == Builtin::Panic {
            self.panics.extend((!self.active.is_inlined).then_some(state.path));
            return None;
        }
        let (values, places) = self.arguments(state, args)?;
        let Applied { needs, result, receiver } = self.encoder.builtin(builtin, call, args, &values);
        if let Some((kind, claim)) = needs {
            self.require(state, call.id, kind, claim);
        }
        if let (Some(receiver), Some((site, place))) = (receiver, places.first()) {
            if self.encoder.terms.func(receiver) == Some(Func::Update) {
                // The sequence halfway through a swap.
                self.assume_typed(state, self.encoder.terms.arg(receiver, 0), &args[0].ty);
            }
            self.assume_typed(state, receiver, &args[0].ty);
            self.write(state, *site, place, receiver);
        }
        let is_derived =
            call.ty.element().is_some() || matches!(builtin, Builtin::ByteAt | Builtin::Last | Builtin::MapNew);
        Some(if is_derived { self.assume_typed(state, result, &call.ty) } else { result })
    }

    pub(super) fn call(&mut self, state: &mut State, call: &Expr, callee: &Name, args: &'a [Expr]) -> Option<Term> {
        let contract = &*self.encoder.definitions.contracts[callee];
        let (values, places) = self.arguments(state, args)?;
        let is_admitted = self.requirement(contract, &values);
        self.require(state, call.id, ObligationKind::Requires, is_admitted);
        self.oblige_decrease(state, call.id, contract, &values);
        let is_own = self.unit.subject.contract().is_some_and(|own| own.name == *callee);
        let outcome = match self.mode {
            Mode::Unroll(Unrolling { rounds, bodies, .. })
                if is_own && bodies.contains_key(callee) && self.depth > rounds =>
            {
                self.cut_short(state, call.id);
                return None;
            }
            Mode::Unroll(Unrolling { bodies, .. })
                if bodies.contains_key(callee) && (is_own || self.depth < MAX_INLINING) =>
            {
                self.inline(state, contract, &bodies[callee], values, self.active.is_inlined || !is_own)?
            }
            _ => {
                let outcome = self.by_contract(state, contract, &values);
                self.agree_with_earlier_calls(state, call.id, contract, &values, &outcome);
                let types = contract.outcome_types();
                if !self.active.is_inlined || self.calls.is_some() {
                    let site = if self.active.is_inlined { super::comparison::of_original(call.id) } else { call.id };
                    self.out.choices.push((site, outcome.iter().copied().zip(types.cloned()).collect()));
                }
                self.solved(state, outcome)
            }
        };
        places.iter().zip(&outcome[1..]).for_each(|((site, place), &value)| self.write(state, *site, place, value));
        Some(outcome[0])
    }

    pub(super) fn call_lemma(&mut self, state: &mut State, call: &Expr, lemma: &Name, args: &[Expr]) -> Term {
        let contract = &*self.encoder.definitions.contracts[lemma];
        let values: Vec<Term> = args.iter().map(|arg| self.spec(state, arg)).collect();
        let is_admitted = self.admits(contract, &values);
        self.oblige(state, call.id, ObligationKind::Requires, is_admitted);
        if let Mode::Prove(_) = self.mode {
            self.assume(state, is_admitted);
        }
        self.oblige_decrease(state, call.id, contract, &values);
        if let Mode::Prove(_) = self.mode {
            self.by_contract(state, contract, &values);
        }
        self.encoder.terms.unit()
    }

    /// That spec values belong to the parameters' types and satisfy `req`.
    pub(super) fn admits(&mut self, contract: &Contract, args: &[Term]) -> Term {
        let params = args.iter().zip(&contract.params);
        let mut conditions: Vec<Term> =
            params.map(|(&arg, p)| self.encoder.typed(arg, &p.ty, Strength::Valid)).collect();
        conditions.push(self.requirement(contract, args));
        self.encoder.terms.all(conditions)
    }

    /// Encodes specs of a contract, for use only where the arguments fit.
    pub(super) fn in_contract<T>(
        &mut self,
        contract: &Contract,
        args: &[Term],
        outcome: &[Term],
        encode: impl FnOnce(&mut crate::verify::encode::Encoder<'a>, &mut Scope) -> T,
    ) -> T {
        let mut values: Vec<Option<Term>> = args.iter().copied().map(Some).collect();
        values.resize(contract.locals.len(), None);
        let written = (0..args.len()).filter(|&param| contract.params[param].mutable);
        [contract.result().index()]
            .into_iter()
            .chain(written)
            .zip(outcome)
            .for_each(|(local, &value)| values[local] = Some(value));
        encode(self.encoder, &mut Scope::new(&mut values, args).trusting(&contract.params))
    }

    pub(super) fn requirement(&mut self, contract: &Contract, args: &[Term]) -> Term {
        self.in_contract(contract, args, &[], |encoder, scope| {
            let clauses: Vec<Term> = contract.requires.iter().map(|clause| encoder.spec(scope, clause)).collect();
            encoder.terms.all(clauses)
        })
    }

    pub(super) fn promise(&mut self, contract: &Contract, args: &[Term], outcome: &[Term]) -> Term {
        self.in_contract(contract, args, outcome, |encoder, scope| {
            let clauses: Vec<Term> = contract.ensures.iter().map(|clause| encoder.clause(scope, clause).0).collect();
            encoder.terms.all(clauses)
        })
    }

    pub(super) fn measure(&mut self, contract: &Contract, args: &[Term]) -> Option<Term> {
        contract
            .measure
            .as_ref()
            .map(|measure| self.in_contract(contract, args, &[], |encoder, scope| encoder.spec(scope, measure)))
    }

    fn oblige_decrease(&mut self, state: &mut State, site: NodeId, callee: &Contract, args: &[Term]) {
        let may_diverge = self.unit.subject.contract().is_some_and(|own| own.effects.has(&crate::ir::Effect::Diverge));
        if !self.unit.cycle.contains(&callee.name) || may_diverge || self.active.is_inlined {
            return;
        }
        let falls = match (self.active.measure, self.measure(callee, args), &callee.measure) {
            (Some(before), Some(after), Some(measure)) => self.encoder.falls(&measure.ty, before, after),
            _ => Term::FALSE,
        };
        self.oblige(state, site, ObligationKind::Decreases, falls);
    }

    /// Any outcome that the contract allows.
    pub(super) fn by_contract(&mut self, state: &mut State, contract: &Contract, args: &[Term]) -> Outcome {
        let mut outcome = vec![self.unknown(state, &contract.returns)];
        for (param, &old) in contract.params.iter().zip(args).filter(|(param, _)| param.mutable) {
            let new = self.overwritten(state, old, &param.ty, &Writes::through(&param.ty));
            let is_valid = self.encoder.typed(new, &param.ty, Strength::Valid);
            self.assume(state, is_valid);
            outcome.push(new);
        }
        let promise = self.promise(contract, args, &outcome);
        self.assume(state, promise);
        outcome
    }

    /// The same outcome, with each unknown part of a tuple, struct or enum that the last assumption determines put
    /// in its place. Much of what is then said about it simplifies away.
    fn solved(&mut self, state: &State, outcome: Outcome) -> Outcome {
        let terms = &mut self.encoder.terms;
        let compound: Vec<Term> = outcome.iter().copied().filter(|&value| !terms.args(value).is_empty()).collect();
        let mut unknowns = terms.subterms(compound);
        unknowns.retain(|&part| {
            matches!(terms.op(part), Op::Const(_)) && matches!(terms.sort(part), Sort::INT | Sort::BOOL)
        });
        let Some(&first) = unknowns.iter().min() else { return outcome };
        let mut solutions = Replacements::default();
        for conjunct in terms.conjuncts(self.out.paths.last_fact(state.path)) {
            let args = terms.args(conjunct);
            let equations = match terms.op(conjunct) {
                Op::Eq => vec![(args[0], args[1]), (args[1], args[0])],
                Op::Not => vec![(args[0], Term::FALSE)],
                _ => vec![(conjunct, Term::TRUE)],
            };
            let is_older = |value| {
                terms.subterms([value]).iter().all(|&part| part < first || !matches!(terms.op(part), Op::Const(_)))
            };
            solutions.extend(
                equations.into_iter().filter(|&(unknown, value)| unknowns.contains(&unknown) && is_older(value)),
            );
        }
        outcome.into_iter().map(|value| terms.rewrite(value, &mut solutions, &mut |_, part| part)).collect()
    }

    /// The outcome of running a body, on the paths where it does not trap. Unless `is_inlined`, its
    /// obligations count as the subject's.
    pub(super) fn inline(
        &mut self,
        state: &mut State,
        contract: &Contract,
        body: &'a Body,
        args: Vec<Term>,
        is_inlined: bool,
    ) -> Option<Outcome> {
        let measure = if is_inlined { None } else { self.measure(contract, &args) };
        let callee = Activation { is_inlined, measure, ..Activation::new(&[], &body.locals, args) };
        let start = callee.start(state.path);
        let caller = std::mem::replace(&mut self.active, callee);
        self.depth += 1;
        let ways_out = self.ways_out(start, contract.params.len(), body);
        let joined = self.join(ways_out.into_iter());
        self.depth -= 1;
        self.active = caller;
        let (end, result) = joined?;
        state.path = end.path;
        let finals =
            contract.params.iter().zip(end.values).filter(|(param, _)| param.mutable).filter_map(|(_, value)| value);
        Some([result].into_iter().chain(finals).collect())
    }

    /// Runs the active body to each of its ends, where the `&mut` parameters must be whole.
    pub(super) fn ways_out(&mut self, mut state: State, params: usize, body: &'a Body) -> Vec<(State, Term)> {
        let last = self.eval(&mut state, &body.expr).map(|value| (state, value));
        let mut ways: Vec<_> = std::mem::take(&mut self.active.returns).into_iter().chain(last).collect();
        for (state, _) in &mut ways {
            self.check_pending_invariants(state, |path| path.root.index() < params);
            state.broken.clear();
            state.values[params..].fill(None);
        }
        ways
    }
}
