//! The expressions and statements of a body.
//!
//! Each function takes the state before and leaves the state after. `None` means that control does not come out.

use super::{Generator, Mode, State};
use crate::{
    ir::{
        ArithOp, Arm, BinaryOp, Expr, ExprKind, LocalId, LogicOp, ObligationKind, Stmt, UnaryOp, are_total_in_spec,
        places::declared_by,
    },
    verify::{
        encode::{Address, Scope, machine_type},
        term::{Interval, Op, Term},
    },
};

impl<'a> Generator<'a, '_> {
    pub(super) fn eval(&mut self, state: &mut State, expr: &'a Expr) -> Option<Term> {
        if self.encoder.is_too_large() {
            return None;
        }
        if self.active.is_lemma && !is_statement(expr) {
            return Some(self.spec(state, expr));
        }
        if self.active.is_lemma && !is_control(expr) {
            return self.spec_around_statements(state, expr);
        }
        let value = self.eval_kind(state, expr)?;
        if self.watched.take_if(|watched| *watched == expr.id).is_some() {
            self.out.watched_value = Some((state.path, value));
        }
        if self.active.tails.contains(&expr.id) {
            let value = self.encoder.assuming_fit(value, &expr.ty);
            return leave(&mut self.active.returns, (state.clone(), value));
        }
        // Whatever a body computes has been proved to lie in its type.
        Some(if self.active.is_lemma { value } else { self.encoder.assuming_fit(value, &expr.ty) })
    }

    /// An operation in a lemma with a statement in an operand. It is still a spec: nothing is known of its type.
    fn spec_around_statements(&mut self, state: &mut State, expr: &'a Expr) -> Option<Term> {
        let mut operands = Vec::new();
        expr.each_child(|child| operands.push(child));
        if let ExprKind::Quantifier(_) | ExprKind::Scheme(_) = expr.kind {
            // The closure, which holds no statement.
            operands.pop();
        }
        let values = operands.into_iter().map(|operand| Some((Address::of(operand), self.eval(state, operand)?)));
        let values = values.collect::<Option<_>>()?;
        Some(self.encoder.spec_on(&mut Scope::new(&mut state.values, &self.active.entry), expr, values))
    }

    fn eval_kind(&mut self, state: &mut State, expr: &'a Expr) -> Option<Term> {
        Some(match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Old(_) => self.spec(state, expr),
            ExprKind::Str(_) | ExprKind::Const(..) => {
                let value = self.spec(state, expr);
                self.assume_typed(state, value, &expr.ty)
            }
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Slice(..) => {
                let place = self.locate(state, expr)?;
                self.read(state, &place, &expr.ty)
            }
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => self.eval(state, inner)?,
            ExprKind::Unary(op, operand) => {
                let operand = self.eval(state, operand)?;
                let value = self.encoder.unary(*op, operand, machine_type(&expr.ty));
                if *op == UnaryOp::Neg { self.fitting(state, expr, value) } else { value }
            }
            ExprKind::Binary(op, left, right) => self.binary(state, expr, *op, left, right)?,
            ExprKind::Cast(operand, to) => {
                let operand = self.eval(state, operand)?;
                self.encoder.cast(operand, *to)
            }
            ExprKind::Is(operand, variant) => {
                let operand = self.eval(state, operand)?;
                self.encoder.terms.is(operand, *variant)
            }
            ExprKind::Construct { variant, fields, base } => {
                let written = fields.iter().map(|(position, field)| Some((*position, self.eval(state, field)?)));
                let written = written.collect::<Option<_>>()?;
                let base = if let Some(base) = base { Some(self.eval(state, base)?) } else { None };
                let value = self.encoder.construct(&expr.ty, *variant, written, base);
                self.require_invariant(state, expr.id, Term::TRUE, value, &expr.ty);
                value
            }
            ExprKind::Array(elements) => {
                let elements = elements.iter().map(|element| self.eval(state, element)).collect::<Option<Vec<_>>>()?;
                let array = self.encoder.array(&expr.ty, &elements);
                self.assume_typed(state, array, &expr.ty)
            }
            ExprKind::Repeat(element, count) => {
                let element = self.eval(state, element)?;
                let array = self.encoder.terms.repeat(element, *count);
                self.assume_typed(state, array, &expr.ty)
            }
            ExprKind::Call(callee, args) => self.call(state, expr, callee, args)?,
            ExprKind::LemmaCall(lemma, args) => self.call_lemma(state, expr, lemma, args),
            ExprKind::Builtin(builtin, args) => self.builtin(state, expr, *builtin, args)?,
            ExprKind::Block(statements, tail) => {
                statements.iter().try_for_each(|statement| self.statement(state, statement))?;
                let value = match tail.as_deref() {
                    Some(hole @ Expr { kind: ExprKind::Hole(_), .. }) => self.hole(state, hole, true)?,
                    Some(tail) => self.eval(state, tail)?,
                    None => self.encoder.terms.unit(),
                };
                let ended = declared_by(expr);
                ended.iter().for_each(|local| state.values[local.index()] = None);
                state.broken.retain(|broken| !ended.contains(&broken.path.root));
                value
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, unit) = (self.eval(state, condition)?, self.encoder.terms.unit());
                self.branch(state, condition, Ok(then), otherwise.as_deref().ok_or(unit))?
            }
            ExprKind::Match(scrutinee, arms) => self.select_arm(state, scrutinee, arms)?,
            ExprKind::Loop(the_loop) => self.run_loop(state, expr.id, the_loop)?,
            ExprKind::Break => return leave(&mut self.active.breaks, state.clone()),
            ExprKind::Continue => return leave(&mut self.active.continues, state.clone()),
            ExprKind::Return(value) => {
                let value = if let Some(value) = value { self.eval(state, value)? } else { self.encoder.terms.unit() };
                return leave(&mut self.active.returns, (state.clone(), value));
            }
            ExprKind::Hole(_) => self.hole(state, expr, expr.ty.is_unit())?,
            ExprKind::SpecCall(..) | ExprKind::Quantifier(_) | ExprKind::Scheme(_) => {
                panic!("a spec was lowered into a body: {:?}", expr.kind)
            }
        })
    }

    fn statement(&mut self, state: &mut State, statement: &'a Stmt) -> Option<()> {
        match statement {
            Stmt::Let(pat, value) => {
                let value = self.eval(state, value)?;
                if self.active.is_lemma {
                    self.encoder.bind_in_spec(&mut state.values, None, pat, value);
                } else {
                    self.encoder.pattern(&mut state.values, None, pat, value);
                }
            }
            Stmt::Assign { id, place, value } => {
                let value = self.eval(state, value)?;
                let place = self.locate(state, place)?;
                self.write(state, *id, &place, value);
            }
            Stmt::Expr(expr) => drop(self.eval(state, expr)?),
            Stmt::Assert(claim) => {
                let holds = self.spec(state, claim);
                self.oblige(state, claim.id, ObligationKind::Assert, holds);
                if let Mode::Prove(_) = self.mode {
                    self.assume(state, holds);
                }
            }
            Stmt::SpecLet(local, value) => state.values[local.index()] = Some(self.spec(state, value)),
        }
        Some(())
    }

    fn binary(
        &mut self,
        state: &mut State,
        expr: &Expr,
        op: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Option<Term> {
        let (a, ty) = (self.eval(state, left)?, machine_type(&expr.ty));
        Some(match op {
            BinaryOp::Logic(LogicOp::And) => self.branch(state, a, Ok(right), Err(Term::FALSE))?,
            BinaryOp::Logic(LogicOp::Or) => self.branch(state, a, Err(Term::TRUE), Ok(right))?,
            BinaryOp::Logic(LogicOp::Implies) => self.branch(state, a, Ok(right), Err(Term::TRUE))?,
            BinaryOp::Compare(op) => {
                let b = self.eval(state, right)?;
                self.encoder.terms.compare(op, a, b)
            }
            BinaryOp::Bit(op) => {
                let b = self.eval(state, right)?;
                self.encoder.bitwise(op, a, b, ty)
            }
            BinaryOp::Shift(op) => {
                let by = self.eval(state, right)?;
                let is_amount = self.encoder.is_shift_amount(by, ty);
                self.require(state, expr.id, ObligationKind::Shift, is_amount);
                self.encoder.terms.shift(op, a, by, ty.into())
            }
            BinaryOp::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                let b = self.eval(state, right)?;
                let (is_defined, b) = self.encoder.divisor(b);
                self.require(state, expr.id, ObligationKind::Division, is_defined);
                let terms = &mut self.encoder.terms;
                let (lowest, minus_one) = (terms.int(ty.lowest().expect("a machine type")), terms.int(-1));
                let overflows = [terms.identical(a, lowest), terms.identical(b, minus_one)];
                let overflows = terms.all(overflows);
                let fits = terms.not(overflows);
                if ty.is_signed() {
                    self.require(state, expr.id, ObligationKind::Overflow, fits);
                }
                let value = self.encoder.arithmetic(op, a, b);
                self.assume_in_range(state, value, ty)
            }
            BinaryOp::Arith(op) => {
                let b = self.eval(state, right)?;
                let value = self.encoder.arithmetic(op, a, b);
                self.fitting(state, expr, value)
            }
        })
    }

    fn fitting(&mut self, state: &mut State, expr: &Expr, value: Term) -> Term {
        let fits = self.encoder.terms.lies_in(value, &Interval::of(machine_type(&expr.ty)));
        self.require(state, expr.id, ObligationKind::Overflow, fits);
        value
    }

    /// Each side is code to run, or a value that needs none.
    fn branch(
        &mut self,
        state: &mut State,
        condition: Term,
        then: Result<&'a Expr, Term>,
        otherwise: Result<&'a Expr, Term>,
    ) -> Option<Term> {
        let mut ways = Vec::new();
        for (side, code) in self.fork(state.clone(), condition).into_iter().zip([then, otherwise]) {
            let Some(mut side) = side else { continue };
            let value = code.map_or_else(Some, |code| self.eval(&mut side, code));
            ways.extend(value.map(|value| (side, value)));
        }
        self.rejoin(state, ways)
    }

    fn rejoin(&mut self, state: &mut State, ways: Vec<(State, Term)>) -> Option<Term> {
        let (joined, value) = self.join(ways.into_iter())?;
        *state = joined;
        Some(value)
    }

    fn select_arm(&mut self, state: &mut State, scrutinee: &'a Expr, arms: &'a [Arm]) -> Option<Term> {
        let value = self.eval(state, scrutinee)?;
        let mut untaken = Some(state.clone());
        let mut ways = Vec::new();
        let is_total = !self.active.is_lemma || are_total_in_spec(arms);
        for (position, arm) in arms.iter().enumerate() {
            let Some(mut here) = untaken.take() else { break };
            let matches = self.encoder.pattern(&mut here.values, None, &arm.pat, value);
            let is_last = is_total && position + 1 == arms.len() && arm.guard.is_none();
            let [mut taken, passed] = self.fork(here, if is_last { Term::TRUE } else { matches });
            let mut passed = Vec::from_iter(passed);
            if let (Some(guard), Some(mut tested)) = (&arm.guard, taken.take_if(|_| arm.guard.is_some()))
                && let Some(holds) = self.eval(&mut tested, guard)
            {
                let [accepted, refused] = self.fork(tested, holds);
                taken = accepted;
                passed.extend(refused);
            }
            untaken = self.join_states(passed);
            if let Some(mut taken) = taken {
                if is_last {
                    self.assume(&mut taken, matches);
                }
                ways.extend(self.eval(&mut taken, &arm.body).map(|value| (taken, value)));
            }
        }
        if let Some(mut untaken) = untaken.filter(|_| !is_total) {
            let sort = self.encoder.sort(&arms[0].body.ty);
            let unknown = self.encoder.terms.constant(sort);
            untaken.values.clone_from(&state.values);
            ways.push((untaken, unknown));
        }
        self.rejoin(state, ways)
    }

    /// Gives these locals, where they are bound and mutable, values that only a hole's filling will tell.
    pub(super) fn leave_to_a_hole(&mut self, state: &mut State, is_chosen: impl Fn(LocalId) -> bool) -> usize {
        let mut values = Vec::new();
        for (local, declared) in (0..).map(LocalId).zip(self.active.locals) {
            if declared.mutable && state.values[local.index()].is_some() && is_chosen(local) {
                values.push(self.unknown(state, &declared.ty));
                state.values[local.index()] = values.last().copied();
                state.broken.clear();
            }
        }
        self.mark_as_holes(&values);
        values.len()
    }

    fn mark_as_holes(&mut self, values: &[Term]) {
        let parts = self.encoder.terms.subterms(values.iter().copied()).into_iter();
        let unknowns: Vec<Term> = parts.filter(|&part| matches!(self.encoder.terms.op(part), Op::Const(_))).collect();
        self.encoder.holes.extend(unknowns);
        self.mentions_hole.clear();
    }

    /// A hole may give anything, and where it stands for statements may write anything.
    fn hole(&mut self, state: &mut State, expr: &Expr, may_write: bool) -> Option<Term> {
        if let Mode::Unroll(_) = self.mode {
            return None;
        }
        let value = self.unknown(state, &expr.ty);
        let written = self.leave_to_a_hole(state, |_| may_write);
        self.mark_as_holes(&[value]);
        state.past_hole = Term::TRUE;
        // With nothing to write, what is left for a statement to do is to prove something, or to leave.
        state.assumes_a_hole |= expr.ty.is_unit() && written == 0;
        Some(value)
    }
}

fn leave<T>(exits: &mut Vec<T>, exit: T) -> Option<Term> {
    exits.push(exit);
    None
}

fn is_control(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Block(..) | If(..) | Match(..) | Binary(BinaryOp::Logic(_), ..) | LemmaCall(..) | Return(_) | Hole(_)
    )
}

/// Whether a lemma's expression needs a path, rather than being just a spec.
fn is_statement(expr: &Expr) -> bool {
    expr.any(|part| match &part.kind {
        ExprKind::LemmaCall(..) | ExprKind::Return(_) => true,
        ExprKind::Hole(_) => part.ty.is_unit(),
        ExprKind::Block(statements, _) => statements.iter().any(|statement| matches!(statement, Stmt::Assert(_))),
        _ => false,
    })
}
