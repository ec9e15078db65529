//! Expressions and statements.

use super::{Eval, Evidence, Frame, MAX_DEPTH, Machine, Stop, Turn, Unspecified};
use crate::ir::{
    Arm, BinaryOp, Clause, CompareOp, Expr, ExprKind, LocalId, LogicOp, ObligationKind, Stmt, UnaryOp, Value,
    places::declared_by,
};

impl<'a> Machine<'a> {
    pub(super) fn eval(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Eval<'a> {
        self.spend(1)?;
        if self.depth >= MAX_DEPTH {
            self.record.ran_away = true;
            return Err(Stop::Halt);
        }
        if let Some(reached) = self.record.reached.as_mut().filter(|_| frame.is_subject) {
            reached.insert(expr.id);
        }
        self.depth += 1;
        let value = self.eval_kind(frame, expr);
        self.depth -= 1;
        if self.keeps_to_assumptions && matches!(value, Err(Stop::Unspecified(_))) {
            return Err(Stop::Halt);
        }
        match (frame.tag, value?) {
            (Some(tag), Value::Int(value)) => Ok(Value::Int(tag.width.wrap(&value))),
            (_, value) => Ok(value),
        }
    }

    pub(super) fn eval_all(&mut self, frame: &mut Frame<'a>, exprs: &'a [Expr]) -> Eval<'a, Vec<Value>> {
        exprs.iter().map(|expr| self.eval(frame, expr)).collect()
    }

    fn eval_kind(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Eval<'a> {
        match &expr.kind {
            ExprKind::Bool(value) => Ok(Value::Bool(*value)),
            ExprKind::Int(value) => Ok(Value::Int(value.clone())),
            ExprKind::Str(bytes) => self.spend(bytes.len() as u64).map(|()| Value::string(bytes)),
            ExprKind::Const(_, value) => Ok(value.clone()),
            ExprKind::Old(param) => Ok(frame.entry[param.index()].clone()),
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Slice(..) => {
                self.read(frame, expr)
            }
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => self.eval(frame, inner),
            ExprKind::Unary(op, operand) => match (op, self.eval(frame, operand)?) {
                (UnaryOp::Not, Value::Bool(value)) => Ok(Value::Bool(!value)),
                (_, value) => self.unary(frame, expr, *op, value.as_int()),
            },
            ExprKind::Binary(op, left, right) => self.binary(frame, expr, *op, left, right),
            ExprKind::Cast(operand, to) => {
                let value = self.eval(frame, operand)?;
                Machine::cast(frame, expr, &value, *to)
            }
            ExprKind::Is(operand, variant) => Ok(Value::Bool(self.eval(frame, operand)?.variant() == *variant)),
            ExprKind::Construct { variant, fields, base } => self.construct(frame, expr, *variant, fields, base),
            ExprKind::Array(elements) => self.eval_all(frame, elements).map(Value::seq),
            ExprKind::Repeat(element, count) => {
                let element = self.eval(frame, element)?;
                self.spend(*count).map(|()| Value::seq(vec![element; *count as usize]))
            }
            ExprKind::Call(callee, args) => self.call(frame, expr, callee, args),
            ExprKind::SpecCall(callee, args) => self.call_spec_fn(frame, expr, callee, args),
            ExprKind::LemmaCall(lemma, args) => self.call_lemma(frame, expr, lemma, args),
            ExprKind::Builtin(builtin, args) => self.builtin(frame, expr, *builtin, args),
            ExprKind::Quantifier(quantifier) => self.quantifier(frame, quantifier),
            ExprKind::Scheme(scheme) => self.scheme(frame, scheme),
            ExprKind::Block(statements, tail) => {
                let value = self.block(frame, statements, tail.as_deref());
                if !frame.broken.is_empty() {
                    let ended = declared_by(expr);
                    frame.broken.retain(|broken| !ended.contains(&broken.path.root));
                }
                // It was to end in a `return`, but a lemma's `match` can take no arm.
                let has_no_value = tail.is_none() && !expr.ty.is_unit();
                value.and_then(|value| if has_no_value { frame.unspecified(expr, "has no value") } else { Ok(value) })
            }
            ExprKind::If(condition, then, otherwise) => {
                let holds = self.eval(frame, condition)?.is_true();
                self.note_turn(frame, Turn::Condition(condition.id, holds));
                self.observe_condition(frame, condition, holds);
                if holds { Some(then) } else { otherwise.as_ref() }.map_or(Ok(Value::unit()), |it| self.eval(frame, it))
            }
            ExprKind::Match(scrutinee, arms) => {
                let arm = self.arm_taken(frame, scrutinee, arms)?;
                self.note_turn(frame, Turn::Arm(arm.body.id));
                self.observe_bindings(frame, &arm.pat);
                self.eval(frame, &arm.body)
            }
            ExprKind::Loop(the_loop) => self.run_loop(frame, expr, the_loop),
            ExprKind::Break => Err(Stop::Break),
            ExprKind::Continue => Err(Stop::Continue),
            ExprKind::Return(None) => Err(Stop::Return(Value::unit(), expr.id)),
            ExprKind::Return(Some(value)) => Err(Stop::Return(self.eval(frame, value)?, expr.id)),
            ExprKind::Hole(_) => Err(Stop::Halt),
        }
    }

    fn binary(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, op: BinaryOp, a: &'a Expr, b: &'a Expr) -> Eval<'a> {
        let mut operands = |machine: &mut Self| Ok((machine.eval(frame, a)?, machine.eval(frame, b)?));
        match op {
            BinaryOp::Logic(op) => self.logic(frame, op, a, b),
            BinaryOp::Compare(op) => {
                let (left, right) = operands(self)?;
                self.spend_on(&left)?;
                Ok(Value::Bool(compare(op, &self.reduce(frame, left, &a.ty), &self.reduce(frame, right, &b.ty))))
            }
            BinaryOp::Arith(op) => {
                let (left, right) = operands(self)?;
                self.arithmetic(frame, expr, op, left.as_int(), right.as_int())
            }
            BinaryOp::Bit(op) => operands(self).map(|(left, right)| Machine::bitwise(op, &left, &right)),
            BinaryOp::Shift(op) => {
                let (left, right) = operands(self)?;
                self.shift(frame, expr, op, left.as_int(), right.as_int())
            }
        }
    }

    /// An unspecified left operand does no harm when the right one decides alone.
    fn logic(&mut self, frame: &mut Frame<'a>, op: LogicOp, left: &'a Expr, right: &'a Expr) -> Eval<'a> {
        let (deciding_left, decided) = match op {
            LogicOp::And => (false, false),
            LogicOp::Or => (true, true),
            LogicOp::Implies => (false, true),
        };
        match self.eval(frame, left) {
            Ok(value) if value.is_true() == deciding_left => Ok(Value::Bool(decided)),
            Ok(_) => self.eval(frame, right),
            Err(unspecified @ Stop::Unspecified(_)) => match self.eval(frame, right) {
                Ok(value) if value.is_true() == decided => Ok(value),
                Ok(_) | Err(Stop::Unspecified(_)) => Err(unspecified),
                Err(stop) => Err(stop),
            },
            Err(stop) => Err(stop),
        }
    }

    fn construct(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        variant: u32,
        fields: &'a [(u32, Expr)],
        base: &'a Option<Box<Expr>>,
    ) -> Eval<'a> {
        let mut written = Vec::with_capacity(fields.len());
        for (position, field) in fields {
            written.push((*position as usize, self.eval(frame, field)?));
        }
        let mut parts = match base {
            Some(base) => self.eval(frame, base)?.parts().to_vec(),
            None => vec![Value::Bool(false); fields.len()],
        };
        written.into_iter().for_each(|(position, value)| parts[position] = value);
        let value = Value::data(variant, parts);
        if !frame.in_spec {
            self.check_invariant(frame, expr.id, &expr.ty, &value, None)?;
        }
        Ok(value)
    }

    fn block(&mut self, frame: &mut Frame<'a>, statements: &'a [Stmt], tail: Option<&'a Expr>) -> Eval<'a> {
        for statement in statements {
            match statement {
                Stmt::Let(pat, expr) => match self.eval(frame, expr) {
                    Ok(value) if self.matches(frame, pat, &value)? => {
                        self.observe_bindings(frame, pat);
                        self.observe_loans(frame, expr);
                    }
                    Ok(_) => {
                        let unspecified =
                            Unspecified { source: frame.excerpt(expr), why: "does not match its pattern" };
                        Machine::poison(frame, pat, unspecified);
                    }
                    Err(Stop::Unspecified(unspecified)) => Machine::poison(frame, pat, unspecified),
                    Err(stop) => return Err(stop),
                },
                Stmt::Assign { id, place, value } => {
                    let value = self.eval(frame, value)?;
                    let located = self.locate(frame, place)?;
                    self.write(frame, *id, &located, value)?;
                    self.observe(frame, *id, |locals| locals.extend(place.place_root()));
                }
                Stmt::Expr(expr) => match self.eval(frame, expr) {
                    Ok(_) | Err(Stop::Unspecified(_)) => self.observe_loans(frame, expr),
                    Err(stop) => return Err(stop),
                },
                Stmt::Assert(proof) if let Some((steps, claim)) = proof.as_proof() => {
                    self.check_proof(frame, claim, steps)?
                }
                Stmt::Assert(claim) => self.check(frame, ObligationKind::Assert, None, claim, Evidence::default())?,
                Stmt::SpecLet(local, value) => self.bind_spec(frame, *local, value)?,
            }
        }
        tail.map_or_else(|| Ok(Value::unit()), |tail| self.eval(frame, tail))
    }

    fn bind_spec(&mut self, frame: &mut Frame<'a>, local: LocalId, value: &'a Expr) -> Eval<'a, ()> {
        frame.values[local.index()] = Some(match self.eval_spec(frame, None, value) {
            Ok(value) => Ok(value),
            Err(Stop::Unspecified(unspecified)) => Err(unspecified),
            Err(stop) => return Err(stop),
        });
        Ok(())
    }

    pub(super) fn arm_taken(
        &mut self,
        frame: &mut Frame<'a>,
        scrutinee: &'a Expr,
        arms: &'a [Arm],
    ) -> Eval<'a, &'a Arm> {
        let value = self.eval(frame, scrutinee)?;
        for arm in arms {
            if self.matches(frame, &arm.pat, &value)?
                && arm.guard.as_ref().map_or(Ok(Value::Bool(true)), |guard| self.eval(frame, guard))?.is_true()
            {
                return Ok(arm);
            }
        }
        // In a spec a value can lie outside its type, and so outside every arm.
        frame.unspecified(scrutinee, "matches no arm")
    }

    pub(super) fn check_clause(
        &mut self,
        frame: &mut Frame<'a>,
        kind: ObligationKind,
        clause: &'a Clause,
        evidence: Evidence<'a>,
    ) -> Eval<'a, ()> {
        self.check(frame, kind, clause.tag, &clause.expr, evidence)
    }
}

pub(crate) fn compare(op: CompareOp, left: &Value, right: &Value) -> bool {
    match op {
        CompareOp::Eq => left == right,
        CompareOp::Ne => left != right,
        CompareOp::Lt => left < right,
        CompareOp::Le => left <= right,
        CompareOp::Gt => left > right,
        CompareOp::Ge => left >= right,
    }
}
