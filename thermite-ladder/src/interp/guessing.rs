//! Improving a guess at what a callee gives, by reading its `ens` as assignments. The contract has the last word.

use super::{Eval, Frame, Machine, Stop, ints, sample::Sampler};
use crate::ir::{
    BinaryOp, CompareOp, Domain, Expr, ExprKind, IntTy, LogicOp, Name, PatKind, QuantifierKind, Ty, UnaryOp, Value,
    builtin::Builtin,
};

const MAX_GUESSED_LENGTH: usize = 400;

/// A local, and the positions of a part within it.
type Target = (usize, Vec<usize>);

/// The locals of a contract's frame that may be changed, and what a `match` has bound to parts of them.
pub(super) struct Guess<'g, 'a> {
    pub(super) unknowns: Vec<(usize, Target)>,
    pub(super) sampler: &'g mut Sampler<'a>,
}

impl<'a> Machine<'a> {
    /// Changes the unknowns in the frame toward making a spec true.
    pub(super) fn satisfy(&mut self, frame: &mut Frame<'a>, guess: &mut Guess, spec: &'a Expr) -> Eval<'a, ()> {
        match self.try_to_satisfy(frame, guess, spec) {
            Err(Stop::Unspecified(_)) => Ok(()),
            other => other,
        }
    }

    fn try_to_satisfy(&mut self, frame: &mut Frame<'a>, guess: &mut Guess, spec: &'a Expr) -> Eval<'a, ()> {
        match &spec.kind {
            ExprKind::Binary(BinaryOp::Logic(op), left, right) => {
                if *op == LogicOp::And {
                    self.satisfy(frame, guess, left)?;
                } else if self.eval(frame, left)?.is_true() == (*op == LogicOp::Or) {
                    return Ok(());
                }
                self.satisfy(frame, guess, right)
            }
            ExprKind::Binary(BinaryOp::Compare(CompareOp::Eq), left, right) => {
                let (unknown, known) = if guess.is_in(left) { (left, right) } else { (right, left) };
                let value = self.eval(frame, known)?;
                self.assign(frame, guess, unknown, value)
            }
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Builtin(Builtin::BitTest, _) => {
                self.assign(frame, guess, spec, Value::Bool(true))
            }
            ExprKind::Unary(UnaryOp::Not, flag) => self.assign(frame, guess, flag, Value::Bool(false)),
            ExprKind::Block(statements, Some(tail)) if statements.is_empty() => self.satisfy(frame, guess, tail),
            ExprKind::If(condition, then, Some(otherwise)) => {
                let branch = if self.eval(frame, condition)?.is_true() { then } else { otherwise };
                self.satisfy(frame, guess, branch)
            }
            ExprKind::Match(scrutinee, arms) => {
                let (value, target) = (self.eval(frame, scrutinee)?, self.target(frame, guess, scrutinee)?);
                for arm in arms.iter().filter(|arm| arm.guard.is_none()) {
                    if self.matches(frame, &arm.pat, &value)? {
                        target.into_iter().for_each(|target| guess.follow(&arm.pat, target));
                        return self.satisfy(frame, guess, &arm.body);
                    }
                }
                Ok(())
            }
            ExprKind::Quantifier(all)
                if all.kind == QuantifierKind::Forall
                    && matches!(all.domain, Domain::Range(..) | Domain::Indices(_)) =>
            {
                for index in self.domain(frame, &all.domain)? {
                    frame.values[all.binder.index()] = Some(Ok(index));
                    self.spend(1).and_then(|()| self.satisfy(frame, guess, &all.body))?;
                }
                Ok(())
            }
            ExprKind::SpecCall(callee, args) => self.within_call(frame, guess, callee, args, &mut Machine::satisfy),
            _ => Ok(()),
        }
    }

    /// Works on the text of a spec fn that is not recursive, and carries the changes to its parameters back.
    fn within_call(
        &mut self,
        frame: &mut Frame<'a>,
        guess: &mut Guess,
        callee: &Name,
        args: &'a [Expr],
        work: &mut dyn FnMut(&mut Self, &mut Frame<'a>, &mut Guess, &'a Expr) -> Eval<'a, ()>,
    ) -> Eval<'a, ()> {
        let function = &*self.world.definitions.spec_fns[callee];
        let targets = args.iter().map(|arg| self.target(frame, guess, arg)).collect::<Eval<Vec<_>>>()?;
        let open: Vec<usize> =
            (0..args.len()).filter(|&param| targets[param].is_some() && args[param].ty.as_int().is_none()).collect();
        if function.measure.is_some() || open.is_empty() {
            return Ok(());
        }
        let mut inner = Frame::new(&function.locals, self.eval_all(frame, args)?);
        let unknowns = open.iter().map(|&param| (param, (param, Vec::new()))).collect();
        work(self, &mut inner, &mut Guess { unknowns, sampler: guess.sampler }, &function.body)?;
        for param in open {
            let value = inner.values[param].take().and_then(Result::ok).ok_or(Stop::Halt)?;
            self.assign(frame, guess, &args[param], value)?;
        }
        Ok(())
    }

    fn target(&mut self, frame: &mut Frame<'a>, guess: &Guess, expr: &'a Expr) -> Eval<'a, Option<Target>> {
        let (base, position) = match &expr.kind {
            ExprKind::Local(local) => {
                return Ok(guess.unknowns.iter().rfind(|(it, _)| *it == local.index()).map(|(_, to)| to.clone()));
            }
            ExprKind::Borrow(whole) | ExprKind::Deref(whole) => return self.target(frame, guess, whole),
            ExprKind::Field(base, field) => (base, Some(*field as usize)),
            ExprKind::Index(base, index) if !base.ty.has_keys() => {
                (base, usize::try_from(self.eval(frame, index)?.as_int()).ok())
            }
            _ => return Ok(None),
        };
        Ok(self
            .target(frame, guess, base)?
            .zip(position)
            .map(|((local, path), position)| (local, [path, vec![position]].concat())))
    }

    /// Does nothing unless `place` is a part of an unknown, the length or a bit of one, or a call that reads one.
    fn assign(&mut self, frame: &mut Frame<'a>, guess: &mut Guess, place: &'a Expr, mut value: Value) -> Eval<'a, ()> {
        match &place.kind {
            ExprKind::Block(statements, Some(tail)) if statements.is_empty() => {
                return self.assign(frame, guess, tail, value);
            }
            ExprKind::Borrow(whole) => return self.assign(frame, guess, whole, value),
            ExprKind::Slice(whole, None, None) => return self.assign(frame, guess, whole, value),
            ExprKind::SpecCall(callee, args) => {
                let mut assign = |machine: &mut Self, frame: &mut Frame<'a>, guess: &mut Guess, text| {
                    machine.assign(frame, guess, text, value.clone())
                };
                return self.within_call(frame, guess, callee, args, &mut assign);
            }
            ExprKind::Builtin(Builtin::BitTest, args) => {
                let (word, bit) = (
                    ints::pattern(IntTy::U64, self.eval(frame, &args[0])?.as_int()),
                    ints::bit(self.eval(frame, &args[1])?.as_int()),
                );
                return self.assign(
                    frame,
                    guess,
                    &args[0],
                    Value::int(if value.is_true() { word | bit } else { word & !bit }),
                );
            }
            _ => {}
        }
        let whole = sized(place);
        if !std::ptr::eq(whole, place) && guess.is_in(whole) && !whole.ty.has_keys() {
            let Some(length) = usize::try_from(value.as_int()).ok().filter(|&length| length <= MAX_GUESSED_LENGTH)
            else {
                return Ok(());
            };
            let filler = guess.sampler.value(whole.ty.element().unwrap_or(&Ty::Bool)).ok_or(Stop::Halt)?;
            value = self.eval(frame, whole)?;
            value.parts_mut().resize(length, filler);
            return self.assign(frame, guess, whole, value);
        }
        let Some((local, path)) = self.target(frame, guess, place)? else { return Ok(()) };
        if let ExprKind::Local(binding) = place.kind {
            frame.values[binding.index()] = Some(Ok(value.clone()));
        }
        let root = frame.values[local].iter_mut().flatten().next();
        let is_compound = |part: &&mut Value| matches!(part, Value::Data(..) | Value::Seq(_));
        let part =
            path.into_iter().fold(root, |part, position| part.filter(is_compound)?.parts_mut().get_mut(position));
        part.into_iter().for_each(|part| *part = value.clone());
        Ok(())
    }
}

impl Guess<'_, '_> {
    fn is_in(&self, expr: &Expr) -> bool {
        expr.any(|part| matches!(part.kind, ExprKind::Local(local) if self.unknowns.iter().any(|(it, _)| *it == local.index())))
    }

    /// Notes which parts of an unknown a pattern has bound.
    fn follow(&mut self, pat: &crate::ir::Pat, (local, path): Target) {
        match &pat.kind {
            PatKind::Bind(binding) => self.unknowns.push((binding.index(), (local, path))),
            PatKind::Construct { fields, .. } => {
                fields.iter().for_each(|(position, field)| {
                    self.follow(field, (local, [&path[..], &[*position as usize]].concat()))
                });
            }
            PatKind::Wild | PatKind::Value(_) | PatKind::Slice { .. } | PatKind::Or(_) => {}
        }
    }
}

/// The sequence, if an expression is its length; else the expression.
fn sized(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Builtin(Builtin::Len | Builtin::StringLen, args) => &args[0],
        _ => expr,
    }
}
