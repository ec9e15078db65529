//! Spec expressions: total, exact, and free of effects.

use rustc_hash::FxHashMap;

use super::{Address, Encoder, QuantifierOrigin, Unspecified, bits::is_exact_bit_operator, context::Context};
use crate::{
    ir::{
        ArithOp, Arm, BinaryOp, BitOp, Clause, Expr, ExprKind, IntTy, LogicOp, Name, NodeId, Param, Stmt, Ty, UnaryOp,
        are_total_in_spec, width,
    },
    verify::term::{Interval, Sort, Term, Terms},
};

/// The values of the locals that a spec may mention.
pub(crate) struct Scope<'s> {
    pub(super) values: &'s mut [Option<Term>],
    entry: &'s [Term],
    /// The width of the `@bv` tag in force.
    pub(super) width: Option<IntTy>,
    /// Terms that stand in for whole subexpressions, while a closure is made into a template.
    pub(super) captures: FxHashMap<Address, Term>,
    /// While collecting: what was met, each with the condition under which it is evaluated.
    pub(super) sides: Option<Vec<(Term, Side)>>,
    /// The condition under which the current subexpression is evaluated, kept only while collecting.
    pub(super) reached: Term,
    pub(super) context: Context,
}

/// Something met inside a spec that may need a proof.
pub(crate) enum Side {
    /// Holds if an operation under a tag does not wrap.
    Fits(Term),
    Call {
        site: NodeId,
        callee: Name,
        args: Vec<Term>,
    },
}

impl<'s> Scope<'s> {
    pub(crate) fn new(values: &'s mut [Option<Term>], entry: &'s [Term]) -> Scope<'s> {
        let (captures, context) = Default::default();
        Scope { values, entry, width: None, captures, sides: None, reached: Term::TRUE, context }
    }

    /// For a spec whose value is used only where its parameters fit their types.
    pub(crate) fn trusting(mut self, params: &[Param]) -> Scope<'s> {
        self.context.trust_params(params);
        self
    }

    pub(super) fn note(&mut self, side: impl FnOnce() -> Side) {
        if let Some(sides) = &mut self.sides {
            sides.push((self.reached, side()));
        }
    }
}

impl Encoder<'_> {
    /// A clause, and that nothing in it wraps against a `nowrap`.
    pub(crate) fn clause(&mut self, scope: &mut Scope, clause: &Clause) -> (Term, Term) {
        scope.width = clause.tag.map(|tag| tag.width);
        scope.sides = clause.tag.is_some_and(|tag| tag.nowrap).then(Vec::new);
        let holds = self.spec(scope, &clause.expr);
        scope.width = None;
        let mut conditions = Vec::new();
        for (reached, side) in scope.sides.take().into_iter().flatten() {
            conditions.extend(if let Side::Fits(fits) = side { Some(self.terms.implies(reached, fits)) } else { None });
        }
        (holds, self.terms.all(conditions))
    }

    /// The calls of spec fns in a spec. Where one stands under a closure, its condition and arguments hold fresh
    /// unknowns, so they are good as goals only.
    pub(crate) fn sides(&mut self, scope: &mut Scope, expr: &Expr) -> Vec<(Term, Side)> {
        scope.sides = Some(Vec::new());
        self.spec(scope, expr);
        scope.sides.take().unwrap_or_default()
    }

    pub(crate) fn spec(&mut self, scope: &mut Scope, expr: &Expr) -> Term {
        let value = match scope.captures.get(&Address::of(expr)) {
            Some(&captured) => {
                scope.context.set_sure(expr, false);
                captured
            }
            None if self.is_too_large() => {
                let sort = self.sort(&expr.ty);
                self.terms.constant(sort)
            }
            None => {
                let may_quantify =
                    matches!(expr.kind, ExprKind::Quantifier(_) | ExprKind::Scheme(_) | ExprKind::Builtin(..));
                let label = if may_quantify {
                    self.label(QuantifierOrigin::Expr(Address::of(expr)))
                } else {
                    self.terms.source
                };
                let value = self.sourced(label, |encoder| encoder.spec_kind(scope, expr));
                scope.context.derive_sure(expr);
                if scope.context.is_sure(expr) { self.assuming_fit(value, &expr.ty) } else { value }
            }
        };
        match scope.width {
            Some(width) if self.terms.sort(value) == Sort::INT => {
                // Once reduced, a negative number no longer lies in its type.
                scope.context.set_sure(expr, false);
                self.terms.wrap(value, width)
            }
            _ => value,
        }
    }

    /// An operation on operands whose values are given.
    pub(crate) fn spec_on(&mut self, scope: &mut Scope, expr: &Expr, operands: FxHashMap<Address, Term>) -> Term {
        scope.captures = operands;
        self.spec_kind(scope, expr)
    }

    pub(super) fn specs(&mut self, scope: &mut Scope, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.spec(scope, expr)).collect()
    }

    /// Encodes what is evaluated only where `condition` holds.
    pub(super) fn spec_if(&mut self, scope: &mut Scope, condition: Term, expr: &Expr) -> Term {
        let (outer, known) = (scope.reached, scope.context.natural.len());
        self.enter_case(scope, condition);
        let value = self.spec(scope, expr);
        scope.reached = outer;
        scope.context.natural.truncate(known);
        value
    }

    fn enter_case(&mut self, scope: &mut Scope, condition: Term) {
        self.suppose(&mut scope.context, condition, true);
        if scope.sides.is_some() {
            scope.reached = self.terms.and(scope.reached, condition);
        }
    }

    fn spec_kind(&mut self, scope: &mut Scope, expr: &Expr) -> Term {
        match &expr.kind {
            _ if scope.width.is_none() && is_exact_bit_operator(expr) => self.exact_bits(scope, expr),
            ExprKind::Bool(value) => Terms::bool(*value),
            ExprKind::Int(value) => self.terms.int(value.clone()),
            ExprKind::Str(bytes) => self.value(&crate::ir::Value::string(bytes), &Ty::String),
            ExprKind::Const(_, value) => self.value(value, &expr.ty),
            ExprKind::Local(local) => scope.values[local.index()].expect("a local is bound before it is read"),
            ExprKind::Old(param) => scope.entry[param.index()],
            ExprKind::Field(base, field) => {
                let base = self.spec(scope, base);
                self.terms.select(base, 0, *field)
            }
            ExprKind::Index(base, index) => {
                let (sequence, index) = (self.spec(scope, base), self.spec(scope, index));
                let in_range = self.terms.is_index(sequence, index);
                let is_in_range = self.is_evident(&scope.context, in_range);
                scope.context.set_sure(expr, is_in_range && scope.context.is_sure(base));
                if is_in_range { self.terms.element(sequence, index) } else { self.terms.read(sequence, index) }
            }
            ExprKind::Slice(base, from, to) => self.subslice(scope, expr, base, from.as_deref(), to.as_deref()),
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => self.spec(scope, inner),
            ExprKind::Unary(UnaryOp::Neg, operand) => {
                let operand = self.spec(scope, operand);
                let value = self.terms.scale(operand, -1);
                self.unwrapped(scope, value)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let operand = self.spec(scope, operand);
                match scope.width.filter(|_| expr.ty.as_int().is_some()) {
                    Some(width) => self.terms.bit_not(operand, width),
                    None => self.terms.not(operand),
                }
            }
            ExprKind::Binary(op, left, right) => self.spec_binary(scope, expr, *op, left, right),
            ExprKind::Cast(operand, to) => self.spec_cast(scope, operand, *to),
            ExprKind::Is(operand, variant) => {
                let operand = self.spec(scope, operand);
                self.terms.is(operand, *variant)
            }
            ExprKind::Construct { variant, fields, base } => {
                let written = fields.iter().map(|(position, field)| (*position, self.spec(scope, field))).collect();
                let base = base.as_ref().map(|base| self.spec(scope, base));
                self.construct(&expr.ty, *variant, written, base)
            }
            ExprKind::Array(elements) => {
                let elements = self.specs(scope, elements);
                self.array(&expr.ty, &elements)
            }
            ExprKind::Repeat(element, count) => {
                let element = self.spec(scope, element);
                self.terms.repeat(element, *count)
            }
            ExprKind::SpecCall(callee, exprs) => {
                let values = self.specs(scope, exprs).into_iter().zip(exprs);
                let args: Vec<Term> = values.map(|(value, arg)| self.reduce(value, &arg.ty, scope.width)).collect();
                scope.note(|| Side::Call { site: expr.id, callee: callee.clone(), args: args.clone() });
                let fits = scope.width.is_none() && self.evidently_fit(&scope.context, callee, exprs, &args);
                let value = self.call(callee, &args, fits);
                if fits { self.bounded(callee, value) } else { value }
            }
            ExprKind::Builtin(builtin, args) => {
                let values = self.specs(scope, args);
                self.spec_builtin(*builtin, expr, args, &values, scope.width)
            }
            ExprKind::Quantifier(quantifier) => self.quantifier(scope, quantifier),
            ExprKind::Scheme(scheme) => self.scheme(scope, scheme, &expr.ty),
            ExprKind::Block(statements, tail) => self.spec_block(scope, statements, tail.as_deref()),
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.spec(scope, condition);
                match (self.unless_settled(&scope.context, condition), otherwise) {
                    (Term::TRUE, _) => self.spec(scope, then),
                    (Term::FALSE, Some(otherwise)) => self.spec(scope, otherwise),
                    _ => {
                        let (then, unless) = (self.spec_if(scope, condition, then), self.terms.not(condition));
                        let otherwise =
                            otherwise.as_ref().map_or(then, |otherwise| self.spec_if(scope, unless, otherwise));
                        self.terms.ite(condition, then, otherwise)
                    }
                }
            }
            ExprKind::Match(scrutinee, arms) => self.spec_match(scope, scrutinee, arms),
            ExprKind::Hole(_) => {
                let sort = self.sort(&expr.ty);
                let hole = self.terms.constant(sort);
                self.holes.insert(hole);
                hole
            }
            ExprKind::Call(..)
            | ExprKind::LemmaCall(..)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_) => panic!("a statement was lowered into a spec: {:?}", expr.kind),
        }
    }

    fn spec_block(&mut self, scope: &mut Scope, statements: &[Stmt], tail: Option<&Expr>) -> Term {
        for statement in statements {
            match statement {
                Stmt::Let(pat, expr) => {
                    let value = self.spec(scope, expr);
                    scope.context.bind_pattern(pat, expr, pat.is_total_in_spec());
                    self.bind_in_spec(scope.values, scope.width, pat, value);
                }
                Stmt::SpecLet(local, value) => scope.values[local.index()] = Some(self.spec(scope, value)),
                Stmt::Expr(expr) => drop(self.spec(scope, expr)),
                Stmt::Assign { .. } | Stmt::Assert(_) => panic!("a statement was lowered into a spec: {statement:?}"),
            }
        }
        match tail {
            Some(tail) => self.spec(scope, tail),
            None => self.terms.unit(),
        }
    }

    fn spec_match(&mut self, scope: &mut Scope, scrutinee: &Expr, arms: &[Arm]) -> Term {
        let value = self.spec(scope, scrutinee);
        let (outer, known) = (scope.reached, scope.context.natural.len());
        let mut cases = Vec::new();
        for (position, arm) in arms.iter().enumerate() {
            let matches = self.pattern(scope.values, scope.width, &arm.pat, value);
            let matches = self.unless_settled(&scope.context, matches);
            if matches == Term::FALSE && (position + 1 < arms.len() || !cases.is_empty()) {
                continue;
            }
            scope.context.bind_pattern(&arm.pat, scrutinee, true);
            let guard = arm.guard.as_ref().map_or(Term::TRUE, |guard| self.spec_if(scope, matches, guard));
            let is_taken = self.terms.and(matches, guard);
            cases.push((is_taken, self.spec_if(scope, is_taken, &arm.body)));
            if is_taken == Term::TRUE {
                break;
            }
            let is_passed = self.terms.not(is_taken);
            self.enter_case(scope, is_passed);
        }
        scope.reached = outer;
        scope.context.natural.truncate(known);
        let &(_, last) = cases.last().expect("a match has an arm");
        let otherwise = if are_total_in_spec(arms) {
            last
        } else {
            self.unspecified(Unspecified::Unmatched(Address::of(scrutinee)), &[value], self.terms.sort(last))
        };
        cases.into_iter().rev().fold(otherwise, |later, (is_taken, value)| self.terms.ite(is_taken, value, later))
    }

    fn subslice(
        &mut self,
        scope: &mut Scope,
        cut: &Expr,
        whole: &Expr,
        from: Option<&Expr>,
        to: Option<&Expr>,
    ) -> Term {
        let base = self.spec(scope, whole);
        let length = self.terms.len(base);
        let from = from.map_or(Term::ZERO, |from| self.spec(scope, from));
        let to = to.map_or(length, |to| self.spec(scope, to));
        let (in_bounds, window) = (self.terms.is_range(from, to, length), self.terms.window(base, from, to));
        let is_in_bounds = self.is_evident(&scope.context, in_bounds);
        scope.context.set_sure(cut, is_in_bounds && scope.context.is_sure(whole));
        if is_in_bounds { window } else { self.partial(in_bounds, window, Unspecified::Slice, &[base, from, to]) }
    }

    fn spec_binary(&mut self, scope: &mut Scope, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> Term {
        let a = self.spec(scope, left);
        let a = if let BinaryOp::Logic(_) = op { self.unless_settled(&scope.context, a) } else { a };
        let needs_right = match op {
            BinaryOp::Logic(LogicOp::And | LogicOp::Implies) => a,
            BinaryOp::Logic(LogicOp::Or) => self.terms.not(a),
            _ => Term::TRUE,
        };
        let b = if needs_right == Term::FALSE { Term::TRUE } else { self.spec_if(scope, needs_right, right) };
        match op {
            BinaryOp::Logic(LogicOp::And) => self.terms.and(a, b),
            BinaryOp::Logic(LogicOp::Or) => self.terms.or(a, b),
            BinaryOp::Logic(LogicOp::Implies) => self.terms.implies(a, b),
            BinaryOp::Compare(op) => {
                let (a, b) = (self.reduce(a, &left.ty, scope.width), self.reduce(b, &right.ty, scope.width));
                self.terms.compare(op, a, b)
            }
            BinaryOp::Bit(op) => self.bitwise(op, a, b, scope.width.unwrap_or(machine_type(&expr.ty))),
            BinaryOp::Shift(op) => self.tagged_shift(op, a, b, scope.width.expect("any other shift is exact")),
            BinaryOp::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                let [a, b] = [(a, 0), (b, 1)].map(|(operand, least)| self.raised(scope, operand, least));
                let (is_defined, divisor) = self.divisor(b);
                let value = self.arithmetic(op, a, divisor);
                let Some(ty) = scope.width else {
                    return self.partial(is_defined, value, Unspecified::ByZero(op), &[a]);
                };
                let by_zero = if op == ArithOp::Div { self.terms.bit_not(Term::ZERO, ty) } else { a };
                self.terms.ite(is_defined, value, by_zero)
            }
            BinaryOp::Arith(op) => {
                let value = self.arithmetic(op, a, b);
                self.unwrapped(scope, value)
            }
        }
    }

    /// The same integer, known to be at least `least` if that is evident.
    fn raised(&mut self, scope: &Scope, value: Term, least: u8) -> Term {
        let range = Interval { low: Some(least.into()), high: None };
        let is_in_range = self.terms.lies_in(value, &range);
        if self.is_evident(&scope.context, is_in_range) { self.terms.within(value, range) } else { value }
    }

    fn unwrapped(&mut self, scope: &mut Scope, value: Term) -> Term {
        if let Some(width) = scope.width {
            let fits = self.terms.lies_in(value, &Interval::of(width));
            scope.note(|| Side::Fits(fits));
        }
        value
    }

    // The operators below serve bodies too.

    pub(crate) fn unary(&mut self, op: UnaryOp, operand: Term, ty: IntTy) -> Term {
        match op {
            UnaryOp::Neg => self.terms.scale(operand, -1),
            UnaryOp::Not if self.terms.sort(operand) == Sort::BOOL => self.terms.not(operand),
            UnaryOp::Not => self.terms.bit_not(operand, ty),
        }
    }

    /// Whether a divisor is not zero, and the divisor for use where it is not.
    pub(crate) fn divisor(&mut self, divisor: Term) -> (Term, Term) {
        let is_zero = self.terms.identical(divisor, Term::ZERO);
        let is_natural = self.terms.interval(divisor).is_within(&Interval::NATURAL);
        let positive = Interval { low: Some(1.into()), high: None };
        (self.terms.not(is_zero), if is_natural { self.terms.within(divisor, positive) } else { divisor })
    }

    /// Exact, for a divisor that is not zero.
    pub(crate) fn arithmetic(&mut self, op: ArithOp, a: Term, b: Term) -> Term {
        match op {
            ArithOp::Add => self.terms.add(a, b),
            ArithOp::Sub => self.terms.sub(a, b),
            ArithOp::Mul => self.terms.mul(a, b),
            ArithOp::Div => self.terms.truncated_div(a, b),
            ArithOp::Rem => self.terms.truncated_rem(a, b),
        }
    }

    pub(crate) fn bitwise(&mut self, op: BitOp, a: Term, b: Term, ty: IntTy) -> Term {
        match (self.terms.sort(a), op) {
            (Sort::BOOL, BitOp::And) => self.terms.and(a, b),
            (Sort::BOOL, BitOp::Or) => self.terms.or(a, b),
            (Sort::BOOL, BitOp::Xor) => self.terms.compare(crate::ir::CompareOp::Ne, a, b),
            _ => self.terms.bitwise(op, a, b, ty.into()),
        }
    }

    pub(crate) fn is_shift_amount(&mut self, amount: Term, ty: IntTy) -> Term {
        self.terms.lies_in(amount, &Interval::new(0, width(ty) - 1))
    }

    pub(crate) fn cast(&mut self, value: Term, to: IntTy) -> Term {
        if self.terms.sort(value) == Sort::BOOL {
            return self.terms.ite(value, Term::ONE, Term::ZERO);
        }
        let is_defined = if to == IntTy::Nat { self.terms.le(Term::ZERO, value) } else { Term::TRUE };
        let wrapped = self.terms.wrap(value, to);
        self.partial(is_defined, wrapped, Unspecified::Negative, &[value])
    }

    pub(crate) fn construct(
        &mut self,
        ty: &Ty,
        variant: u32,
        mut written: Vec<(u32, Term)>,
        base: Option<Term>,
    ) -> Term {
        written.extend(base.into_iter().flat_map(|base| (0..).zip(self.terms.fields(base, variant))));
        written.sort_by_key(|(position, _)| *position);
        written.dedup_by_key(|(position, _)| *position);
        let (sort, fields) = (self.sort(ty), written.into_iter().map(|(_, field)| field).collect::<Vec<_>>());
        self.terms.construct(sort, variant, &fields)
    }

    pub(crate) fn array(&mut self, ty: &Ty, elements: &[Term]) -> Term {
        let element = self.sort(ty.element().expect("an array has a sequence type"));
        self.terms.literal(element, elements)
    }
}

pub(crate) fn machine_type(ty: &Ty) -> IntTy {
    ty.as_int().filter(|ty| ty.bits().is_some()).unwrap_or(IntTy::U64)
}
