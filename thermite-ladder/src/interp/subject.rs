//! Starting a run: on the subject itself, on one of its laws, or on a spec fn alone.

use std::collections::BTreeSet;

use super::{Eval, Evidence, Frame, Head, Machine, Record, Run, Stop, Trial, World, eval::compare};
use crate::ir::{
    Body, Contract, Entry, Expr, Invariant, Law, Local, LocalId, Name, NodeId, Obligation, ObligationKind, SpecFn,
    Subject, Ty, Unit, Value, laws::Circuit,
};

/// What a contract makes of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Judgement {
    Allowed,
    /// An `ens` is false.
    Refused,
    /// None is false, but one is unspecified.
    Unspecified,
    /// No body could give it: it lies outside its type, or a slice has changed its length.
    Impossible,
    /// It takes too many steps to tell.
    Unknown,
}

pub(crate) fn run<'a>(unit: &'a Unit, world: World<'a>, entry: Entry, trial: &Trial) -> Run<'a> {
    Machine::new(world).run(unit, entry, trial)
}

/// A run that ends at a lemma whose `ens` is not true of its arguments, and at any unspecified value, past which it
/// might miss the call of such a lemma.
pub(crate) fn run_as_assumed<'a>(unit: &'a Unit, world: World<'a>, entry: Entry, trial: &Trial) -> Run<'a> {
    Machine { keeps_to_assumptions: true, ..Machine::new(world) }.run(unit, entry, trial)
}

/// A run that also checks the obligations of some callees.
pub(crate) fn run_checking<'a>(
    unit: &'a Unit,
    world: World<'a>,
    callees: &'a BTreeSet<Name>,
    trial: &Trial,
) -> Run<'a> {
    Machine { checked: Some(callees), ..Machine::new(world) }.run(unit, Entry::Subject, trial)
}

/// A run that also notes which nodes it reaches.
pub(crate) fn trace<'a>(unit: &'a Unit, world: World<'a>, entry: Entry, trial: &Trial) -> Run<'a> {
    let mut machine = Machine::new(world);
    machine.record.reached = Some(Default::default());
    machine.run(unit, entry, trial)
}

/// A run that also notes, of each violation, the way there and the part of the clause that is false.
pub(crate) fn run_blaming<'a>(unit: &'a Unit, world: World<'a>, entry: Entry, trial: &Trial) -> Run<'a> {
    let mut machine = Machine::new(world);
    machine.record.turns = Some(Vec::new());
    machine.run(unit, entry, trial)
}

/// A run that also notes its state at each loop's head.
pub(crate) fn watch_loops<'a>(unit: &'a Unit, world: World<'a>, trial: &Trial) -> Run<'a> {
    let mut machine = Machine::new(world);
    machine.record.heads = Some(Vec::new());
    machine.run(unit, Entry::Subject, trial)
}

impl<'a> World<'a> {
    /// The value of a spec in a state, with one more local bound, unless it has none; and the steps that it took.
    pub(crate) fn evaluate(
        self,
        locals: &'a [Local],
        head: &Head,
        bound: Option<(LocalId, Value)>,
        spec: &'a Expr,
    ) -> (Option<Value>, u64) {
        let (mut machine, mut frame) = (Machine::new(self), Frame::new(locals, head.entry.clone()));
        frame.values.iter_mut().zip(&head.values).for_each(|(slot, value)| *slot = value.clone().map(Ok));
        bound.into_iter().for_each(|(local, value)| frame.values[local.index()] = Some(Ok(value)));
        (machine.eval(&mut frame, spec).ok(), self.steps - machine.steps_left)
    }

    pub(crate) fn admits(self, contract: &'a Contract, args: &[Value]) -> bool {
        matches!(Machine::new(self).admits(contract, args), Ok(Ok(())))
    }

    pub(crate) fn fits(self, value: &Value, ty: &Ty) -> bool {
        Machine::new(self).fits(value, ty)
    }

    pub(crate) fn is_valid(self, value: &Value, ty: &Ty) -> bool {
        matches!(Machine::new(self).is_valid(value, ty), Ok(Ok(())))
    }

    /// Whether it is certain that `req` or an `inv` is false. One that is unspecified or too long to run may be true.
    pub(crate) fn refuses(self, contract: &'a Contract, args: &[Value]) -> bool {
        matches!(Machine::new(self).admits(contract, args), Ok(Err(Evidence { unspecified: None, .. })))
    }

    /// Likewise, of one value's type and `inv`s.
    pub(crate) fn rules_out(self, value: &Value, ty: &Ty) -> bool {
        matches!(Machine::new(self).is_valid(value, ty), Ok(Err(Evidence { unspecified: None, .. })))
    }

    /// What a spec says of values for its first locals.
    pub(crate) fn judge_claim(self, locals: &'a [Local], args: Vec<Value>, claim: &'a Expr) -> Judgement {
        match Machine::new(self).eval(&mut Frame::new(locals, args), claim) {
            Ok(value) if value.is_true() => Judgement::Allowed,
            Ok(_) => Judgement::Refused,
            Err(Stop::Unspecified(_)) => Judgement::Unspecified,
            Err(_) => Judgement::Unknown,
        }
    }

    /// For the result and then each `final` value.
    pub(crate) fn judge_outcome(self, contract: &'a Contract, args: &[Value], outcome: &[Value]) -> Judgement {
        self.judge_outcome_at_a_cost(contract, args, outcome).0
    }

    /// Also gives the steps that it took.
    pub(crate) fn judge_outcome_at_a_cost(
        self,
        contract: &'a Contract,
        args: &[Value],
        outcome: &[Value],
    ) -> (Judgement, u64) {
        let mut machine = Machine::new(self);
        (machine.judge_outcome(contract, args, outcome).unwrap_or(Judgement::Unknown), self.steps - machine.steps_left)
    }

    /// The value of each of a contract's `same` clauses on an outcome.
    pub(crate) fn shared_by(
        self,
        contract: &'a Contract,
        args: &[Value],
        outcome: &[Value],
    ) -> Option<Vec<Option<Value>>> {
        let mut frame = Frame::new(&contract.locals, args.to_vec());
        contract
            .outcome()
            .zip(outcome)
            .for_each(|(local, value)| frame.values[local.index()] = Some(Ok(value.clone())));
        self.values_of(frame, &contract.same)
    }

    /// Likewise of a struct's.
    pub(crate) fn seen_of(self, invariant: &'a Invariant, fields: &[Value]) -> Option<Vec<Option<Value>>> {
        self.values_of(Frame::new(&invariant.locals, fields.to_vec()), &invariant.same)
    }

    /// `None` for each that is unspecified, and in all if they take too long.
    fn values_of(self, mut frame: Frame<'a>, specs: &'a [Expr]) -> Option<Vec<Option<Value>>> {
        let mut machine = Machine::new(self);
        let value = |spec| match machine.eval_spec(&mut frame, None, spec) {
            Ok(value) => Some(Some(value)),
            Err(stop) => matches!(stop, Stop::Unspecified(_)).then_some(None),
        };
        specs.iter().map(value).collect()
    }

    /// The value of a spec fn, unless it is unspecified or takes too long.
    pub(crate) fn apply(self, function: &'a SpecFn, args: Vec<Value>) -> Option<Value> {
        Machine::new(self).enter_spec_fn(function, args).ok().flatten()
    }

    /// Whether the code of a prelude fn gives what its contract allows; `None` if it has no code.
    #[cfg(feature = "testing")]
    pub(crate) fn native_keeps(self, contract: &'a Contract, args: &[Value]) -> Option<bool> {
        let outcome = super::prelude::native(&contract.name, args)?;
        Some(Machine::new(self).outcome_within(contract, args, Some(outcome.clone())).is_ok_and(|kept| kept == outcome))
    }
}

impl<'a> Machine<'a> {
    fn run(mut self, unit: &'a Unit, entry: Entry, trial: &Trial) -> Run<'a> {
        self.pending.clone_from(&trial.choices);
        self.seed = crate::interp::sample::digest(&trial.args).rotate_left(17);
        let mut admitted = false;
        // However the run stops, what it met is in the machine.
        let _ = self.start(unit, entry, trial.args.clone(), &mut admitted);
        let Record { outcome, ran_away, panicked, failed_callee, rounds, reached, heads, .. } = self.record;
        let (steps, reached) = (self.world.steps - self.steps_left, reached.unwrap_or_default());
        Run {
            violations: self.violations,
            chosen: self.chosen,
            admitted,
            outcome,
            steps,
            ran_away,
            panicked,
            failed_callee,
            rounds,
            reached,
            heads: heads.unwrap_or_default(),
        }
    }

    fn start(&mut self, unit: &'a Unit, entry: Entry, args: Vec<Value>, admitted: &mut bool) -> Eval<'a, ()> {
        match (&unit.subject, entry) {
            (Subject::SpecFn(function), _) => {
                self.subject = Some((&function.name, &unit.cycle));
                *admitted = function.params.iter().zip(&args).all(|(param, arg)| self.fits(arg, &param.ty));
                self.enter_spec_fn(function, args).map(drop)
            }
            (Subject::Const(body), _) => {
                *admitted = true;
                let mut frame = Frame { is_subject: true, in_spec: false, ..Frame::new(&body.locals, args) };
                self.eval(&mut frame, &body.expr).map(drop)
            }
            (Subject::Callable { contract, claims, .. } | Subject::Trusted { contract, claims, .. }, _) => {
                let is_assumed = self.keeps_to_assumptions && matches!(unit.subject, Subject::Trusted { .. });
                let body = unit.subject.body().filter(|_| !is_assumed);
                match entry {
                    Entry::Subject => {
                        self.admits(contract, &args)?.map_err(|_| Stop::Halt)?;
                        *admitted = true;
                        self.subject = Some((&contract.name, &unit.cycle));
                        self.record.outcome = Some(self.enter(contract, body.ok_or(Stop::Halt)?, args)?);
                        Ok(())
                    }
                    Entry::Law(site, law) => self.check_law(contract, body, site, law, args, admitted),
                    Entry::Inhabitants => claims
                        .inhabitants
                        .iter()
                        .try_for_each(|(site, args)| {
                            self.check_inhabitant(
                                contract,
                                body.map_or(&contract.locals, |body| &body.locals),
                                *site,
                                args,
                            )
                        })
                        .map(|()| *admitted = true),
                }
            }
        }
    }

    fn check_inhabitant(
        &mut self,
        contract: &'a Contract,
        locals: &'a [Local],
        site: NodeId,
        args: &'a [Expr],
    ) -> Eval<'a, ()> {
        let mut frame = Frame { is_subject: true, ..Frame::new(locals, Vec::new()) };
        let verdict = match self.eval_all(&mut frame, args) {
            Ok(values) => self.admits(contract, &values)?,
            Err(Stop::Unspecified(unspecified)) => {
                Err(Evidence { unspecified: Some(unspecified), ..Evidence::default() })
            }
            Err(stop) => return Err(stop),
        };
        verdict.unwrap_or_else(|evidence| self.violate(&frame, site, ObligationKind::Requires, evidence));
        Ok(())
    }

    fn check_law(
        &mut self,
        contract: &'a Contract,
        body: Option<&'a Body>,
        site: NodeId,
        law: Law,
        mut values: Vec<Value>,
        admitted: &mut bool,
    ) -> Eval<'a, ()> {
        let circuit = Circuit::of(law, contract);
        if circuit.ordered.iter().any(|&(low, high)| values[low] > values[high]) {
            return Err(Stop::Halt);
        }
        for application in &circuit.applications {
            let args: Vec<Value> = application.iter().map(|&arg| values[arg].clone()).collect();
            self.admits(contract, &args)?.map_err(|_| Stop::Halt)?;
            self.hypothetical |= body.is_none();
            values.extend(match body {
                Some(body) => self.enter(contract, body, args)?,
                None => self.outcome_within(contract, &args, None)?,
            });
        }
        *admitted = true;
        let (left, op, right) = circuit.claim;
        if !compare(op, &values[left], &values[right]) {
            let shown = |side| {
                (format!("`{}`", circuit.spell(side, &contract.name)), contract.returns.clone(), values[side].clone())
            };
            let evidence = Evidence { values: vec![shown(left), shown(right)], ..Evidence::default() };
            self.violate(
                &Frame { is_subject: true, ..Frame::new(&[], Vec::new()) },
                site,
                ObligationKind::Law,
                evidence,
            );
        }
        Ok(())
    }
}

/// The way in that leads to an obligation.
pub(crate) fn entry_of(unit: &Unit, obligation: Obligation) -> Entry {
    let claims = unit.subject.claims();
    let law = claims.iter().flat_map(|claims| &claims.laws).find(|(site, _)| *site == obligation.site);
    match law {
        Some(&(site, law)) if obligation.kind == crate::ir::ObligationKind::Law => Entry::Law(site, law),
        _ if claims.iter().flat_map(|claims| &claims.inhabitants).any(|(site, _)| *site == obligation.site) => {
            Entry::Inhabitants
        }
        _ => Entry::Subject,
    }
}
