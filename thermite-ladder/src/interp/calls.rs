//! Calls of fns, spec fns and lemmas.

use super::{
    Choice, Chosen, Eval, Evidence, Frame, Judgement, Machine, Stop,
    guessing::Guess,
    loops::keeps,
    prelude,
    sample::{Sampler, digest},
    specs::ClauseResult,
};
use crate::{
    ir::{
        Body, CallableKind, Contract, Effects, Expr, ExprKind, Local, Name, ObligationKind, SpecFn, Value,
        builtin::PRELUDE_PREFIX, places::Writes,
    },
    print::Printer,
};

/// How many seeded outcomes are tried against the contract of a callee with no body.
const GUESSES: usize = 12;

/// A call's result, and then the final value of each `&mut` argument.
type Returned = Vec<Value>;

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, callee: &Name, args: &'a [Expr]) -> Eval<'a> {
        let contract = &*self.world.definitions.contracts[callee];
        let (values, places) = self.arguments(frame, args)?;
        self.check_call(frame, expr, contract, &values)?;
        let outcome =
            match (prelude::native(crate::ir::generics::item_of(callee), &values), self.world.bodies.get(callee)) {
                (Some(outcome), _) => {
                    // A stream's bytes are only copied, which is far less than a step each.
                    let copied = outcome[1..].iter().map(|stream| stream.parts()[0].count() as u64 / 16).sum();
                    self.spend(copied).and_then(|()| self.spend_on(&outcome[0])).map(|()| outcome)?
                }
                (None, Some(body)) => {
                    self.record.recursion += 1;
                    self.record.rounds = self.record.rounds.max(self.record.recursion);
                    let outcome = self.enter(contract, body, values)?;
                    self.record.recursion -= 1;
                    outcome
                }
                (None, None) => self.stand_in(frame, expr, contract, values)?,
            };
        let mut outcome = outcome.into_iter();
        let result = outcome.next().ok_or(Stop::Halt)?;
        for ((site, place), value) in places.iter().zip(outcome) {
            self.write(frame, *site, place, value)?;
        }
        Ok(result)
    }

    pub(super) fn call_lemma(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        lemma: &Name,
        args: &'a [Expr],
    ) -> Eval<'a> {
        if frame.is_subject || self.keeps_to_assumptions {
            let contract = &*self.world.definitions.contracts[lemma];
            match args.iter().map(|arg| self.eval_spec(frame, None, arg)).collect::<Eval<Vec<_>>>() {
                Ok(values) => {
                    self.check_call(frame, expr, contract, &values)?;
                    if self.keeps_to_assumptions && !self.allows(contract, &values, &[Value::unit()], false)? {
                        return Err(Stop::Halt);
                    }
                }
                Err(Stop::Unspecified(unspecified)) => {
                    let evidence = Evidence { unspecified: Some(unspecified), ..Evidence::default() };
                    self.violate(frame, expr.id, ObligationKind::Requires, evidence);
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(Value::unit())
    }

    fn check_call(&mut self, frame: &Frame<'a>, expr: &'a Expr, callee: &'a Contract, args: &[Value]) -> Eval<'a, ()> {
        if !frame.is_subject {
            return Ok(());
        }
        if let Err(evidence) = self.admits(callee, args)? {
            let goes_on = evidence.unspecified.is_some() || callee.kind == CallableKind::Lemma;
            let params = callee.params.iter().zip(args);
            let values = params.map(|(param, arg)| (format!("`{}`", param.name), param.ty.clone(), arg.clone()));
            self.violate(frame, expr.id, ObligationKind::Requires, Evidence { values: values.collect(), ..evidence });
            if !goes_on {
                return Err(Stop::Halt);
            }
        }
        self.check_recursion(frame, expr, &callee.name, &callee.locals, &callee.measure, args)
    }

    /// Whether arguments belong to their types and satisfy `req`.
    pub(super) fn admits(&mut self, contract: &'a Contract, args: &[Value]) -> Eval<'a, ClauseResult<'a>> {
        for (param, arg) in contract.params.iter().zip(args) {
            if let Err(evidence) = self.is_valid(arg, &param.ty)? {
                return Ok(Err(evidence));
            }
        }
        let mut frame = Frame::new(&contract.locals, args.to_vec());
        for requirement in &contract.requires {
            if let Err(evidence) = self.judge(&mut frame, None, requirement)? {
                return Ok(Err(evidence));
            }
        }
        Ok(Ok(()))
    }

    fn check_recursion(
        &mut self,
        frame: &Frame<'a>,
        expr: &'a Expr,
        callee: &Name,
        locals: &'a [Local],
        measure: &'a Option<Expr>,
        args: &[Value],
    ) -> Eval<'a, ()> {
        let on_cycle = self.subject.is_some_and(|(_, cycle)| cycle.contains(callee));
        let (true, Some(before), Some(measure)) = (on_cycle, frame.measure.clone(), measure) else { return Ok(()) };
        let after = self.eval(&mut Frame::new(locals, args.to_vec()), measure);
        self.check_decrease(frame, expr.id, &measure.ty, before, after)
    }

    /// A frame that knows whether it is the subject's, and if so its measure.
    fn activate(&mut self, name: &Name, locals: &'a [Local], measure: &'a Option<Expr>, args: Vec<Value>) -> Frame<'a> {
        let mut frame = Frame::new(locals, args);
        if let Some((subject, cycle)) = self.subject.filter(|(subject, _)| *subject == name) {
            let measure = measure.as_ref().filter(|_| cycle.contains(subject));
            frame.measure = measure.map(|measure| self.eval(&mut frame, measure));
            frame.is_subject = true;
        } else if let Some(callee) = self.checked.and_then(|checked| checked.get(name)) {
            (frame.is_subject, frame.callee) = (true, Some(callee));
        }
        frame
    }

    /// Runs a body. A callee that breaks its own contract ends the run, since its caller is not to blame.
    pub(super) fn enter(&mut self, contract: &'a Contract, body: &'a Body, args: Vec<Value>) -> Eval<'a, Returned> {
        let mut frame = self.activate(&contract.name, &body.locals, &contract.measure, args);
        frame.in_spec = contract.kind == CallableKind::Lemma;
        let (result, at) = match self.eval(&mut frame, &body.expr) {
            Ok(value) => (value, None),
            Err(Stop::Return(value, at)) => (value, Some(at)),
            Err(Stop::Unspecified(_)) if frame.in_spec => (Value::unit(), None),
            Err(_) => return Err(Stop::Halt),
        };
        self.check_pending_invariants(&mut frame, at.unwrap_or(body.expr.id), |path| {
            path.root.index() < contract.params.len()
        })?;
        let finals = contract.mutable_params().map(|param| frame.values[param].iter().flatten().next().cloned());
        let outcome: Returned = [Some(result.clone())].into_iter().chain(finals).flatten().collect();
        if !frame.is_subject {
            return if self.allows(contract, &frame.entry, &outcome, true)? { Ok(outcome) } else { Err(Stop::Halt) };
        }
        frame.values[contract.result().index()] = Some(Ok(result));
        let names = contract.outcome_names().map(|name| format!("`{name}`"));
        let shown = names.zip(contract.outcome_types()).zip(&outcome).filter(|((_, ty), _)| !ty.is_unit());
        let values: Vec<_> = shown.map(|((name, ty), value)| (name, ty.clone(), value.clone())).collect();
        for clause in &contract.ensures {
            let context = Evidence { at, values: values.clone(), ..Evidence::default() };
            self.check_clause(&mut frame, ObligationKind::Ensures, clause, context)?;
        }
        Ok(outcome)
    }

    /// Whether a contract allows an outcome. For one that really happened, an unspecified clause is passed over.
    fn allows(&mut self, contract: &'a Contract, args: &[Value], outcome: &[Value], is_real: bool) -> Eval<'a, bool> {
        let judgement = self.judge_outcome(contract, args, outcome)?;
        Ok(judgement == Judgement::Allowed || (is_real && judgement == Judgement::Unspecified))
    }

    pub(super) fn judge_outcome(
        &mut self,
        contract: &'a Contract,
        args: &[Value],
        outcome: &[Value],
    ) -> Eval<'a, Judgement> {
        let mut judgement = Judgement::Allowed;
        let mut is_false = |verdict: ClauseResult| match verdict {
            Err(why) if why.unspecified.is_some() => {
                judgement = Judgement::Unspecified;
                false
            }
            _ => verdict.is_err(),
        };
        if outcome.len() != contract.outcome_types().count() {
            return Ok(Judgement::Impossible);
        }
        for (value, ty) in outcome.iter().zip(contract.outcome_types()) {
            if is_false(self.is_valid(value, ty)?) {
                return Ok(Judgement::Impossible);
            }
        }
        let mut frame = Frame::new(&contract.locals, args.to_vec());
        frame.values[contract.result().index()] = Some(Ok(outcome[0].clone()));
        for (param, value) in contract.mutable_params().zip(&outcome[1..]) {
            if !keeps(&Writes::through(&contract.params[param].ty), &args[param], value) {
                return Ok(Judgement::Impossible);
            }
            frame.values[param] = Some(Ok(value.clone()));
        }
        // Each has steps of its own, so that one which is too long to execute does not hide that another is false.
        let (share, mut is_undecided) = (self.steps_left / contract.ensures.len().max(1) as u64, false);
        for clause in &contract.ensures {
            let others = self.steps_left.saturating_sub(share);
            self.steps_left -= others;
            let verdict = self.judge(&mut frame, clause.tag, &clause.expr);
            self.steps_left += others;
            match verdict.map(&mut is_false) {
                Ok(true) => return Ok(Judgement::Refused),
                Ok(false) => {}
                Err(_) => is_undecided = true,
            }
        }
        Ok(if is_undecided { Judgement::Unknown } else { judgement })
    }

    /// The outcome of a callee that stands for its contract: the chosen one if the contract allows it, else a guess.
    fn stand_in(
        &mut self,
        frame: &Frame<'a>,
        expr: &Expr,
        contract: &'a Contract,
        args: Vec<Value>,
    ) -> Eval<'a, Returned> {
        let chosen = self.take_choice(frame, expr.id).map(|choice| choice.values);
        let outcome = self.outcome_within(contract, &args, chosen)?;
        // The clock or a file can really give anything, whereas a callee may do better than its contract.
        let is_io = contract.name.starts_with(PRELUDE_PREFIX);
        self.record.did_io |= is_io;
        self.hypothetical |= !is_io;
        if let (true, ExprKind::Call(_, arg_exprs)) = (frame.is_subject, &expr.kind) {
            let printer = Printer::new(self.world.definitions, frame.locals);
            let call = printer.expr(expr);
            let written =
                contract.mutable_params().map(|p| format!("{} after {call}", printer.expr(arg_exprs[p].peeled())));
            let slots = [call.clone()].into_iter().chain(written).zip(contract.outcome_types().cloned()).collect();
            self.chosen.push(Chosen { choice: Choice { site: expr.id, values: outcome.clone() }, slots });
        }
        Ok(outcome)
    }

    pub(super) fn outcome_within(
        &mut self,
        contract: &'a Contract,
        args: &[Value],
        chosen: Option<Returned>,
    ) -> Eval<'a, Returned> {
        if let Some(chosen) = chosen.as_ref()
            && self.allows(contract, args, chosen, false)?
        {
            return Ok(chosen.clone());
        }
        // A pure callee gives the same for the same arguments.
        let turn = if contract.effects == Effects::Row(Vec::new()) { 0 } else { self.chosen.len() as u64 };
        let mut sampler = Sampler::new(self.world.definitions, self.seed ^ digest(args).wrapping_add(turn));
        args.iter().for_each(|arg| sampler.learn(arg));
        for guess in 0..GUESSES {
            let mut outcome = vec![sampler.value(&contract.returns).ok_or(Stop::Halt)?];
            outcome.extend(contract.mutable_params().map(|param| args[param].clone()));
            if let Some(chosen) = chosen.as_ref().filter(|chosen| guess == 0 && chosen.len() == outcome.len()) {
                outcome.clone_from(chosen);
            }
            let outcome = self.improve(contract, args, outcome, &mut sampler)?;
            if self.allows(contract, args, &outcome, false)? {
                return Ok(outcome);
            }
        }
        Err(Stop::Halt)
    }

    fn improve(
        &mut self,
        contract: &'a Contract,
        args: &[Value],
        outcome: Returned,
        sampler: &mut Sampler,
    ) -> Eval<'a, Returned> {
        let slots: Vec<usize> = [contract.result().index()].into_iter().chain(contract.mutable_params()).collect();
        let mut frame = Frame::new(&contract.locals, args.to_vec());
        slots.iter().zip(outcome).for_each(|(&local, value)| frame.values[local] = Some(Ok(value)));
        let mut guess = Guess { unknowns: slots.iter().map(|&local| (local, (local, Vec::new()))).collect(), sampler };
        // Twice, since a clause may read what a later one sets.
        for clause in contract.ensures.iter().chain(&contract.ensures) {
            frame.tag = clause.tag;
            self.satisfy(&mut frame, &mut guess, &clause.expr)?;
        }
        Ok(slots.into_iter().filter_map(|local| frame.values[local].take()?.ok()).collect())
    }

    pub(super) fn call_spec_fn(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        callee: &Name,
        args: &'a [Expr],
    ) -> Eval<'a> {
        let function = &*self.world.definitions.spec_fns[callee];
        let mut values = Vec::with_capacity(args.len());
        for arg in args {
            let value = self.eval(frame, arg)?;
            self.spend_on(&value)?;
            values.push(self.reduce(frame, value, &arg.ty));
        }
        self.check_recursion(frame, expr, callee, &function.locals, &function.measure, &values)?;
        self.enter_spec_fn(function, values)?
            .map_or_else(|| frame.unspecified(expr, "has an argument outside its parameter's type"), Ok)
    }

    /// `None` outside the function's domain.
    pub(super) fn enter_spec_fn(&mut self, function: &'a SpecFn, args: Vec<Value>) -> Eval<'a, Option<Value>> {
        if !function.params.iter().zip(&args).all(|(param, arg)| self.fits(arg, &param.ty)) {
            return Ok(None);
        }
        let mut frame = self.activate(&function.name, &function.locals, &function.measure, args);
        self.eval(&mut frame, &function.body).map(Some)
    }
}
