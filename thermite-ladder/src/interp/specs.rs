//! Executing clauses, quantifiers and schemes, and telling whether a value belongs to its type.

use super::{Eval, Evidence, Frame, Machine, Stop};
use crate::ir::{
    BvTag, Domain, Expr, Given, Int, LocalId, ObligationKind, Quantifier, QuantifierKind, Scheme, SchemeKind, Ty, Value,
};

/// A clause holds, or here is why not.
pub(super) type ClauseResult<'a> = Result<(), Evidence<'a>>;

impl<'a> Machine<'a> {
    pub(super) fn eval_spec(&mut self, frame: &mut Frame<'a>, tag: Option<BvTag>, spec: &'a Expr) -> Eval<'a> {
        self.as_a_clause(frame, tag, |machine, frame| machine.eval(frame, spec))
    }

    fn as_a_clause<T>(
        &mut self,
        frame: &mut Frame<'a>,
        tag: Option<BvTag>,
        run: impl FnOnce(&mut Self, &mut Frame<'a>) -> T,
    ) -> T {
        let outer = (std::mem::replace(&mut frame.in_spec, true), std::mem::replace(&mut frame.tag, tag));
        self.depth_of_clauses += 1;
        let value = run(self, frame);
        self.depth_of_clauses -= 1;
        (frame.in_spec, frame.tag) = outer;
        value
    }

    /// Executes a clause, and leaves in `frame.wrapped` whether it broke its `nowrap`.
    pub(super) fn judge(
        &mut self,
        frame: &mut Frame<'a>,
        tag: Option<BvTag>,
        spec: &'a Expr,
    ) -> Eval<'a, ClauseResult<'a>> {
        frame.wrapped = false;
        let mut verdict = Ok(());
        for conjunct in spec.conjuncts() {
            let culprit = Some(frame.excerpt(conjunct));
            match self.eval_spec(frame, tag, conjunct) {
                Ok(value) if value.is_true() => {}
                Ok(_) => {
                    let blames = self.record.turns.is_some() && self.depth_of_clauses == 0;
                    let blame =
                        blames.then(|| self.as_a_clause(frame, tag, |it, frame| it.blame(frame, conjunct, Vec::new())));
                    verdict = Err(Evidence {
                        culprit,
                        blame: blame.and_then(Result::ok).map(Box::new),
                        ..Evidence::default()
                    });
                    break;
                }
                Err(Stop::Unspecified(unspecified)) => {
                    verdict = verdict.and(Err(Evidence { unspecified: Some(unspecified), ..Evidence::default() }));
                }
                Err(stop) => return Err(stop),
            }
        }
        frame.wrapped &= tag.is_some_and(|tag| tag.nowrap);
        Ok(verdict)
    }

    /// Records a clause of the subject's that does not hold. The run goes on, as the compiled program would.
    pub(super) fn check(
        &mut self,
        frame: &mut Frame<'a>,
        kind: ObligationKind,
        tag: Option<BvTag>,
        spec: &'a Expr,
        context: Evidence<'a>,
    ) -> Eval<'a, ()> {
        if !self.watches(frame, spec.id, kind) && !self.watches(frame, spec.id, ObligationKind::Overflow) {
            return Ok(());
        }
        let verdict = self.judge(frame, tag, spec)?;
        if frame.wrapped {
            self.violate(frame, spec.id, ObligationKind::Overflow, context.clone());
        }
        if let Err(evidence) = verdict {
            self.violate(frame, spec.id, kind, Evidence { at: context.at, values: context.values, ..evidence });
        }
        Ok(())
    }

    pub(super) fn check_proof(&mut self, frame: &mut Frame<'a>, claim: &'a Expr, steps: &'a Expr) -> Eval<'a, ()> {
        // The proof rests on the lemmas in the steps, so a run that assumes what it did meets those first.
        if self.keeps_to_assumptions {
            self.check_steps(frame, claim, steps)?;
        }
        self.check(frame, ObligationKind::Assert, None, claim, Evidence::default())?;
        if self.keeps_to_assumptions { Ok(()) } else { self.check_steps(frame, claim, steps) }
    }

    fn check_steps(&mut self, frame: &mut Frame<'a>, claim: &'a Expr, steps: &'a Expr) -> Eval<'a, ()> {
        let is_watched = |part: &Expr| {
            [ObligationKind::Assert, ObligationKind::Requires, ObligationKind::Decreases]
                .into_iter()
                .any(|kind| self.watches(frame, part.id, kind))
        };
        if !self.keeps_to_assumptions && !steps.any(is_watched) {
            return Ok(());
        }
        let was_in_spec = std::mem::replace(&mut frame.in_spec, true);
        let outcome = self.follow_steps(frame, claim, steps);
        frame.in_spec = was_in_spec;
        outcome
    }

    /// Once for each case that the claim is about.
    fn follow_steps(&mut self, frame: &mut Frame<'a>, claim: &'a Expr, steps: &'a Expr) -> Eval<'a, ()> {
        let mut follow = || match claim.leading() {
            None => self.eval(frame, steps).map(drop),
            Some((Given::Premise(premise), rest)) if self.eval(frame, premise)?.is_true() => {
                self.follow_steps(frame, rest, steps)
            }
            Some((Given::Premise(_), _)) => Ok(()),
            Some((Given::Variable(Quantifier { domain, binder, .. }), rest)) => {
                self.domain(frame, domain)?.try_for_each(|value| {
                    frame.values[binder.index()] = Some(Ok(value));
                    self.follow_steps(frame, rest, steps)
                })
            }
        };
        follow().or_else(|stop| if let Stop::Unspecified(_) = stop { Ok(()) } else { Err(stop) })
    }

    /// Whether every integer in a value lies in its type, which is all that a spec fn asks of an argument.
    pub(super) fn fits(&self, value: &Value, ty: &Ty) -> bool {
        match value {
            Value::Int(int) => ty.as_int().is_none_or(|ty| ty.contains(int)),
            _ => self.parts_with_types(value, ty).iter().all(|(part, ty)| self.fits(part, ty)),
        }
    }

    /// Whether a body could hold this value: it fits, its arrays have their lengths and its structs their invariants.
    pub(super) fn is_valid(&mut self, value: &Value, ty: &Ty) -> Eval<'a, ClauseResult<'a>> {
        self.spend(1)?;
        let has_shape = match (value, ty.peeled()) {
            (Value::Int(_), _) => self.fits(value, ty),
            (Value::Seq(elements), Ty::Array(_, length)) => elements.len() as u64 == *length,
            _ => true,
        };
        if !has_shape {
            return Ok(Err(Evidence::default()));
        }
        for (at, (part, part_ty)) in (0..).zip(self.parts_with_types(value, ty)) {
            if self.world.definitions.is_spec_field(ty, at) {
                if !self.fits(part, &part_ty) {
                    return Ok(Err(Evidence::default()));
                }
            } else if let Err(evidence) = self.is_valid(part, &part_ty)? {
                return Ok(Err(evidence));
            }
        }
        let Some(invariant) = self.world.definitions.invariant_of(ty) else { return Ok(Ok(())) };
        let mut fields = Frame::new(&invariant.locals, value.parts().to_vec());
        self.judge(&mut fields, invariant.clause.tag, &invariant.clause.expr)
    }

    fn parts_with_types<'v>(&self, value: &'v Value, ty: &Ty) -> Vec<(&'v Value, Ty)> {
        match (value, ty.peeled()) {
            (Value::Data(variant, fields), ty) => {
                fields.iter().zip(self.world.definitions.variants(ty).swap_remove(*variant as usize)).collect()
            }
            (Value::Seq(elements), ty) => elements.iter().zip(ty.element().into_iter().cycle().cloned()).collect(),
            (Value::Map(entries), Ty::Map(key_ty, value_ty, _)) => entries
                .iter()
                .flat_map(|(key, value)| [(key, Ty::clone(key_ty)), (value, Ty::clone(value_ty))])
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn quantifier(&mut self, frame: &mut Frame<'a>, quantifier: &'a Quantifier) -> Eval<'a> {
        if !quantifier.kind.is_logical() {
            return self.collected(frame, quantifier);
        }
        let mut unspecified = None;
        for value in self.domain(frame, &quantifier.domain)? {
            match (self.apply(frame, quantifier.binder, value, &quantifier.body), quantifier.kind) {
                (Ok(Value::Bool(false)), QuantifierKind::Forall) => return Ok(Value::Bool(false)),
                (Ok(Value::Bool(true)), QuantifierKind::Exists) => return Ok(Value::Bool(true)),
                (Ok(_), _) => {}
                (Err(stop @ Stop::Unspecified(_)), _) => unspecified = unspecified.or(Some(stop)),
                (Err(stop), _) => return Err(stop),
            }
        }
        unspecified.map_or(Ok(Value::Bool(quantifier.kind == QuantifierKind::Forall)), Err)
    }

    /// It is unspecified as soon as its closure is.
    fn collected(&mut self, frame: &mut Frame<'a>, quantifier: &'a Quantifier) -> Eval<'a> {
        let (mut kept, mut passed_over) = (Vec::new(), None);
        for member in self.domain(frame, &quantifier.domain)? {
            match (self.apply(frame, quantifier.binder, member.clone(), &quantifier.body)?, quantifier.kind) {
                (image, QuantifierKind::Map) => kept.push(image),
                (Value::Bool(true), QuantifierKind::First) => return Ok(member),
                (Value::Bool(true), _) => kept.push(member),
                _ => passed_over = Some(member),
            }
        }
        match (quantifier.kind, &quantifier.domain, passed_over) {
            (QuantifierKind::Count, ..) => Ok(Value::int(kept.len())),
            (QuantifierKind::First, _, Some(last)) => Ok(Value::Int(last.as_int() + Int::ONE)),
            (QuantifierKind::First, Domain::Range(from, _), None) => self.eval(frame, from),
            _ => Ok(Value::seq(kept)),
        }
    }

    pub(super) fn domain(
        &mut self,
        frame: &mut Frame<'a>,
        domain: &'a Domain,
    ) -> Eval<'a, Box<dyn Iterator<Item = Value>>> {
        let integers = |from: Int, to: Int| -> Box<dyn Iterator<Item = Value>> {
            let upwards = std::iter::successors(Some(from), |last| Some(last + Int::ONE));
            Box::new(upwards.take_while(move |next| *next < to).map(Value::Int))
        };
        let elements = |sequence: Value, keep: Box<dyn Fn(Int) -> bool>| -> Box<dyn Iterator<Item = Value>> {
            let indices = (0..sequence.parts().len()).filter(move |&index| keep(index.into()));
            Box::new(indices.map(move |index| sequence.parts()[index].clone()))
        };
        Ok(match domain {
            Domain::Elements(sequence) => elements(self.eval(frame, sequence)?, Box::new(|_| true)),
            Domain::Below(sequence, end) => {
                let (sequence, end) = (self.eval(frame, sequence)?, self.eval(frame, end)?);
                elements(sequence, Box::new(move |index| index < *end.as_int()))
            }
            Domain::From(sequence, start) => {
                let (sequence, start) = (self.eval(frame, sequence)?, self.eval(frame, start)?);
                elements(sequence, Box::new(move |index| index >= *start.as_int()))
            }
            Domain::Indices(sequence) => integers(Int::ZERO, self.eval(frame, sequence)?.parts().len().into()),
            Domain::Range(from, to) => {
                integers(self.eval(frame, from)?.as_int().clone(), self.eval(frame, to)?.as_int().clone())
            }
            Domain::Keys(map) => Box::new(Vec::from_iter(self.eval(frame, map)?.entries().keys().cloned()).into_iter()),
        })
    }

    fn apply(&mut self, frame: &mut Frame<'a>, binder: LocalId, value: Value, body: &'a Expr) -> Eval<'a> {
        frame.values[binder.index()] = Some(Ok(value));
        self.eval(frame, body)
    }

    pub(super) fn scheme(&mut self, frame: &mut Frame<'a>, scheme: &'a Scheme) -> Eval<'a> {
        let mut rest = self.eval(frame, &scheme.list)?;
        let mut cells = Vec::new();
        while let [element, tail] = rest.parts() {
            cells.push((rest.variant(), element.clone()));
            rest = tail.clone();
        }
        let mut so_far = match &scheme.kind {
            SchemeKind::Fold { start, .. } => self.eval(frame, start)?,
            SchemeKind::Traverse { .. } | SchemeKind::ForAll => Value::Bool(true),
            SchemeKind::Exists => Value::Bool(false),
            SchemeKind::Map => rest,
        };
        for (variant, element) in cells.into_iter().rev() {
            if let SchemeKind::Fold { accumulator, .. } | SchemeKind::Traverse { accumulator } = scheme.kind {
                frame.values[accumulator.index()] = Some(Ok(so_far.clone()));
            }
            let value = self.apply(frame, scheme.element, element, &scheme.body)?;
            so_far = match scheme.kind {
                SchemeKind::Fold { .. } | SchemeKind::Traverse { .. } => value,
                SchemeKind::ForAll => Value::Bool(value.is_true() && so_far.is_true()),
                SchemeKind::Exists => Value::Bool(value.is_true() || so_far.is_true()),
                SchemeKind::Map => Value::data(variant, vec![value, so_far]),
            };
        }
        Ok(so_far)
    }
}
