//! The expressions and statements of a body.
//!
//! Operands are evaluated in the interpreter's order, and each value gets a name at once, so no later write reaches it.

use super::{Command, Generator, Hole, generator::Label};
use crate::{
    desugar::{Address, Bindings, Form, Intrinsic, Op, Spec},
    ir::{
        ArithOp, Arm, BinaryOp, CompareOp, Expr, ExprKind, LocalId, LogicOp, NodeId, ObligationKind, Stmt, UnaryOp,
        are_total_in_spec, width,
    },
};

impl Generator<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Option<Spec> {
        if self.is_lemma {
            let value = self.eval_in_lemma(expr)?;
            return Some(self.name(value));
        }
        let value = self.eval_kind(expr)?;
        let value = self.computed(value.at_node(expr.id), &expr.ty);
        if self.tails.contains(&expr.id) { self.exit(self.returns_to, value) } else { Some(value) }
    }

    pub(super) fn eval_all(&mut self, exprs: &[Expr]) -> Option<Vec<Spec>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    /// A lemma is a spec with statements in it. Nothing is known of the type of a value there.
    fn eval_in_lemma(&mut self, expr: &Expr) -> Option<Spec> {
        if !holds_a_statement(expr) {
            return Some(self.desugarer.spec(expr));
        }
        if is_control(expr) {
            return self.eval_kind(expr);
        }
        let mut operands = Vec::new();
        expr.each_child(|child| operands.push(child));
        if let ExprKind::Quantifier(_) | ExprKind::Scheme(_) = expr.kind {
            // The closure, which holds no statement.
            operands.pop();
        }
        let values = operands.into_iter().map(|operand| Some((Address::of(operand), self.eval(operand)?)));
        let values = values.collect::<Option<_>>()?;
        self.desugarer.given = values;
        Some(self.desugarer.spec(expr))
    }

    fn eval_kind(&mut self, expr: &Expr) -> Option<Spec> {
        let built = |form| Spec::new(expr.id, &expr.ty, form);
        Some(match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Old(_) => self.desugarer.spec(expr),
            ExprKind::Str(_) | ExprKind::Const(..) => {
                let value = self.desugarer.spec(expr);
                self.built(value, &expr.ty)
            }
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Slice(..) => {
                let place = self.locate(expr)?;
                self.load(&place)
            }
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => self.eval(inner)?,
            ExprKind::Unary(op, operand) => match (op, self.eval(operand)?, expr.ty.as_int()) {
                (UnaryOp::Neg, operand, _) => self.fitting(expr, operand.int(0).arith(ArithOp::Sub, operand)),
                (UnaryOp::Not, operand, Some(ty)) => operand.then(Op::Complement(ty), []),
                (UnaryOp::Not, operand, None) => operand.not(),
            },
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right)?,
            ExprKind::Cast(operand, to) => self.eval(operand)?.cast(*to),
            ExprKind::Is(operand, variant) => self.eval(operand)?.is(*variant),
            ExprKind::Construct { variant, fields, base } => {
                let written = fields.iter().map(|(position, field)| Some((*position, self.eval(field)?)));
                let written = written.collect::<Option<_>>()?;
                let base = if let Some(base) = base { Some(self.eval(base)?) } else { None };
                let value = self.desugarer.construct(expr.id, &expr.ty, *variant, written, base);
                let value = self.name(value);
                self.require_invariant(expr.id, Spec::bool(expr.id, true), value.clone());
                value
            }
            ExprKind::Array(elements) => {
                let elements = self.eval_all(elements)?;
                self.built(built(Form::Sequence(elements)), &expr.ty)
            }
            ExprKind::Repeat(element, count) => {
                let element = self.eval(element)?;
                self.built(built(Form::Op(Op::Repeat(*count), vec![element])), &expr.ty)
            }
            ExprKind::Call(callee, args) => self.call(expr, callee, args)?,
            ExprKind::LemmaCall(lemma, args) => self.call_lemma(expr, lemma, args),
            ExprKind::Builtin(builtin, args) => self.builtin(expr, *builtin, args)?,
            ExprKind::Block(statements, tail) => {
                let scope = self.scope.len();
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                let value = match tail.as_deref() {
                    Some(hole @ Expr { kind: ExprKind::Hole(_), .. }) => self.hole(hole, true),
                    Some(tail) => self.eval(tail)?,
                    None if expr.ty.is_unit() => Spec::unit(expr.id),
                    // It was to end in a `return`, but a lemma's `match` can take no arm.
                    None => built(Form::Intrinsic(Intrinsic::Arbitrary, Vec::new())),
                };
                self.forget_pending_after(scope);
                self.scope.truncate(scope);
                value
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.eval(condition)?;
                self.branch(expr, condition, Ok(then), otherwise.as_deref().ok_or(Spec::unit(expr.id)))?
            }
            ExprKind::Match(subject, arms) => {
                let subject = self.eval(subject)?;
                self.block(expr.id, &expr.ty, |this, label| this.select_arm(label, expr, &subject, arms))?
            }
            ExprKind::Loop(the_loop) => self.run_loop(expr.id, the_loop)?,
            ExprKind::Break | ExprKind::Continue => {
                let &(after, again) = self.loops.last().expect("it stands in a loop");
                return self.exit(if expr.kind == ExprKind::Break { after } else { again }, Spec::unit(expr.id));
            }
            ExprKind::Return(value) => {
                let value = if let Some(value) = value { self.eval(value)? } else { Spec::unit(expr.id) };
                return self.exit(self.returns_to, value);
            }
            ExprKind::Hole(_) => self.hole(expr, expr.ty.is_unit()),
            ExprKind::SpecCall(..) | ExprKind::Quantifier(_) | ExprKind::Scheme(_) => {
                panic!("a spec was lowered into a body: {:?}", expr.kind)
            }
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Option<()> {
        match statement {
            Stmt::Let(pat, value) => {
                let value = self.eval(value)?;
                let bindings = match self.is_lemma {
                    true => self.desugarer.bindings(pat, &value),
                    false => self.desugarer.matcher(pat, &value).1,
                };
                self.bind(bindings);
            }
            Stmt::Assign { id, place, value } => {
                let (value, place) = (self.eval(value)?, self.locate(place)?);
                self.store(*id, &place, value);
            }
            Stmt::Expr(expr) => drop(self.eval(expr)?),
            Stmt::Assert(proof) if let Some((steps, claim)) = proof.as_proof() => self.assert_by(claim, steps),
            Stmt::Assert(claim) => {
                let holds = self.desugarer.spec(claim);
                let holds = self.name(holds);
                self.assert(claim.id, ObligationKind::Assert, holds.clone());
                self.emit(Command::Hint(holds));
            }
            Stmt::SpecLet(local, value) => {
                let value = self.desugarer.spec(value);
                self.emit(Command::Assign(*local, value));
            }
        }
        Some(())
    }

    fn bind(&mut self, bindings: Bindings) {
        for (local, part) in bindings {
            let part = if self.is_lemma { part } else { self.with_range(part) };
            self.emit(Command::Assign(local, part));
            self.scope.extend(self.declared[local.index()].mutable.then_some(local));
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Spec> {
        let (a, ty, truth) = (self.eval(left)?, expr.ty.machine_type(), |value| Spec::bool(expr.id, value));
        let b = match op {
            BinaryOp::Logic(LogicOp::And) => return self.branch(expr, a, Ok(right), Err(truth(false))),
            BinaryOp::Logic(LogicOp::Or) => return self.branch(expr, a, Err(truth(true)), Ok(right)),
            BinaryOp::Logic(LogicOp::Implies) => return self.branch(expr, a, Ok(right), Err(truth(true))),
            BinaryOp::Arith(_) | BinaryOp::Bit(_) | BinaryOp::Shift(_) | BinaryOp::Compare(_) => self.eval(right)?,
        };
        Some(match op {
            BinaryOp::Bit(op) if expr.ty.as_int().is_some() => a.then(Op::Bit(op, ty), [b]),
            BinaryOp::Shift(op) => {
                let is_short = b.clone().compare_with(CompareOp::Le, width(ty) - 1);
                self.require(expr.id, ObligationKind::Shift, b.clone().compare_with(CompareOp::Ge, 0).and(is_short));
                a.then(Op::Shift(op, ty), [b])
            }
            BinaryOp::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                self.require(expr.id, ObligationKind::Division, b.clone().compare_with(CompareOp::Ne, 0));
                if ty.is_signed() {
                    let is_lowest = a.clone().compare(CompareOp::Eq, a.limit(ty, "MIN"));
                    let overflows = is_lowest.and(b.clone().compare_with(CompareOp::Eq, -1));
                    self.require(expr.id, ObligationKind::Overflow, overflows.not());
                }
                self.built(a.then(Op::Divide(op), [b]), &expr.ty)
            }
            BinaryOp::Arith(op) => self.fitting(expr, a.arith(op, b)),
            // On values that are there already, these are the operators of specs.
            BinaryOp::Bit(_) | BinaryOp::Compare(_) | BinaryOp::Logic(_) => self.desugarer.binary(expr, op, a, b),
        })
    }

    fn fitting(&mut self, expr: &Expr, exact: Spec) -> Spec {
        let exact = self.name(exact);
        self.require(expr.id, ObligationKind::Overflow, exact.lies_in(expr.ty.machine_type()));
        exact
    }

    /// Each side is code to run, or a value that needs none.
    fn branch(
        &mut self,
        expr: &Expr,
        condition: Spec,
        then: Result<&Expr, Spec>,
        otherwise: Result<&Expr, Spec>,
    ) -> Option<Spec> {
        self.block(expr.id, &expr.ty, |this, label| {
            this.when(condition, |this| {
                let value = then.map_or_else(Some, |code| this.eval(code))?;
                this.exit(label, value)
            });
            otherwise.map_or_else(Some, |code| this.eval(code))
        })
    }

    fn select_arm(&mut self, label: Label, expr: &Expr, subject: &Spec, arms: &[Arm]) -> Option<Spec> {
        let is_total = !self.is_lemma || are_total_in_spec(arms);
        for (position, arm) in arms.iter().enumerate() {
            let (matches, bindings) = self.desugarer.matcher(&arm.pat, subject);
            let is_last = position + 1 == arms.len() || matches.is_true();
            if is_total && is_last && arm.guard.is_none() {
                self.assume(matches);
                self.bind(bindings);
                return self.eval(&arm.body);
            }
            let take = |this: &mut Self| this.eval(&arm.body).and_then(|value| this.exit(label, value));
            self.when(matches, |this| {
                this.bind(bindings);
                let Some(guard) = &arm.guard else { return take(this) };
                let holds = this.eval(guard)?;
                this.when(holds, take);
                Some(())
            });
        }
        (!is_total).then(|| Spec::new(expr.id, &expr.ty, Form::Intrinsic(Intrinsic::Arbitrary, Vec::new())))
    }

    /// Gives these of the mutable locals values that only a hole's filling will tell.
    pub(super) fn leave_to_a_hole(&mut self, node: NodeId, is_chosen: impl Fn(LocalId) -> bool) -> Vec<LocalId> {
        let chosen: Vec<LocalId> = self.scope.iter().copied().filter(|&local| is_chosen(local)).collect();
        for &local in &chosen {
            self.forget_pending(node, |_| true);
            self.emit(Command::Havoc(local, self.declared[local.index()].ty.clone()));
        }
        chosen
    }

    /// A hole may give anything, and where it stands for statements may write anything.
    fn hole(&mut self, expr: &Expr, may_write: bool) -> Spec {
        let value = self.desugarer.fresh("", &expr.ty);
        self.emit(Command::Havoc(value, expr.ty.clone()));
        let mut unknowns = self.leave_to_a_hole(expr.id, |_| may_write);
        let holds_up_all = expr.ty.is_unit() && unknowns.is_empty();
        unknowns.push(value);
        self.emit(Command::Hole(Hole { unknowns, is_passed: true, holds_up_all }));
        self.read(expr.id, value)
    }
}

fn is_control(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Block(..) | If(..) | Match(..) | Binary(BinaryOp::Logic(_), ..) | LemmaCall(..) | Return(_) | Hole(_)
    )
}

fn holds_a_statement(expr: &Expr) -> bool {
    expr.any(|part| match &part.kind {
        ExprKind::LemmaCall(..) | ExprKind::Return(_) => true,
        ExprKind::Hole(_) => part.ty.is_unit(),
        ExprKind::Block(statements, _) => statements.iter().any(|statement| matches!(statement, Stmt::Assert(_))),
        _ => false,
    })
}
