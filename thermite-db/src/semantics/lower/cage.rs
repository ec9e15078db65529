//! The limits on how specs nest, and on where a lemma is called. They read finished expressions.

use thermite_ladder::ir::{
    BinaryOp, Domain, Expr, ExprKind, LocalId, LogicOp, Quantifier, QuantifierKind, Stmt, UnaryOp, builtin::Builtin,
};

use super::{ErrorKind, state::Lowering};

/// One way in which a subformula is read once negations are pushed in. An operand of `==` is read in two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    is_negated: bool,
    is_under_forall: bool,
}

const ASSERTED: &[Reading] = &[Reading { is_negated: false, is_under_forall: false }];

fn negated(readings: &[Reading]) -> Vec<Reading> {
    readings.iter().map(|reading| Reading { is_negated: !reading.is_negated, ..*reading }).collect()
}

fn both_ways(readings: &[Reading]) -> Vec<Reading> {
    let mut all = [readings, &negated(readings)].concat();
    all.sort();
    all.dedup();
    all
}

/// `forall (i: usize) in xs. P`, or its `exists`.
fn over_indices(expr: &Expr) -> Option<&Quantifier> {
    let ExprKind::Quantifier(quantifier) = &expr.kind else { return None };
    matches!(quantifier.domain, Domain::Indices(_)).then_some(quantifier)
}

fn is_combinator(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Quantifier(_)
            | ExprKind::Scheme(_)
            | ExprKind::Builtin(Builtin::Sorted | Builtin::PermutationOf | Builtin::Disjoint, _)
    )
}

fn bound_body(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Quantifier(quantifier) => Some(&quantifier.body),
        ExprKind::Scheme(scheme) => Some(&scheme.body),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn check_cage(&mut self, root: &Expr) {
        self.check_lemma_calls(root, true);
        self.check_nesting(root, None);
        self.check_alternation(root, ASSERTED);
    }

    fn check_lemma_calls(&mut self, expr: &Expr, is_statement: bool) {
        match &expr.kind {
            ExprKind::LemmaCall(name, _) if !is_statement => {
                self.report_misplaced_lemma(name, self.source_map.range(expr.id));
            }
            ExprKind::Block(statements, tail) => {
                for statement in statements {
                    match statement {
                        Stmt::Expr(inner) => self.check_lemma_calls(inner, true),
                        Stmt::Let(_, value) => self.check_lemma_calls(value, false),
                        Stmt::Assign { place, value, .. } => {
                            [place, value].into_iter().for_each(|part| self.check_lemma_calls(part, false));
                        }
                        Stmt::Assert(claim) => {
                            claim.as_proof().into_iter().for_each(|(steps, _)| self.check_lemma_calls(steps, true))
                        }
                        Stmt::SpecLet(..) => {}
                    }
                }
                tail.iter().for_each(|tail| self.check_lemma_calls(tail, is_statement));
            }
            ExprKind::If(condition, ..) => {
                expr.each_child(|child| self.check_lemma_calls(child, is_statement && child.id != condition.id));
            }
            ExprKind::Match(subject, arms) => {
                self.check_lemma_calls(subject, false);
                for arm in arms {
                    arm.guard.iter().for_each(|guard| self.check_lemma_calls(guard, false));
                    self.check_lemma_calls(&arm.body, is_statement);
                }
            }
            ExprKind::Loop(the_loop) => {
                expr.each_child(|child| self.check_lemma_calls(child, child.id == the_loop.body.id));
            }
            _ => expr.each_child(|child| self.check_lemma_calls(child, false)),
        }
    }

    /// `binder` is the nearest combinator in whose closure `expr` stands.
    fn check_nesting(&mut self, expr: &Expr, binder: Option<&Expr>) {
        if let Some(outer) = binder
            && is_combinator(expr)
            && (over_indices(outer).is_none() || over_indices(expr).is_none())
        {
            let (inner, outer) = (self.source_map.range(expr.id), self.source_map.range(outer.id));
            self.error(ErrorKind::Cage, inner, "a combinator cannot stand inside the closure of another")
                .note(outer, "this is the outer one")
                .help("move the inner one into a spec fn, and call that");
            return;
        }
        if binder.is_none()
            && let Some(outermost) = over_indices(expr)
            && outermost.body.any(|inner| over_indices(inner).is_some())
        {
            self.check_bound_variables(expr, &mut Vec::new());
        }
        let body = bound_body(expr).map(|body| body.id);
        expr.each_child(|child| self.check_nesting(child, if Some(child.id) == body { Some(expr) } else { binder }));
    }

    fn check_bound_variables(&mut self, expr: &Expr, bound: &mut Vec<LocalId>) {
        bound.extend(over_indices(expr).map(|quantifier| quantifier.binder));
        let may_be_variable = |child: &Expr| match &expr.kind {
            ExprKind::Binary(BinaryOp::Compare(_), ..) => true,
            ExprKind::Index(_, index) => child.id == index.id,
            other => matches!(other, ExprKind::Builtin(Builtin::ByteAt, _)),
        };
        expr.each_child(|child| match child.kind {
            ExprKind::Local(local) if bound.contains(&local) && !may_be_variable(child) => {
                let name = &self.scope.get(local).name;
                let message =
                    format!("under nested quantifiers, `{name}` may stand only as an index or in a comparison");
                self.error(ErrorKind::Cage, self.source_map.range(child.id), message)
                    .help("move the inner quantifier into a spec fn, and call that");
            }
            _ => self.check_bound_variables(child, bound),
        });
    }

    fn check_alternation(&mut self, expr: &Expr, readings: &[Reading]) {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.check_alternation(operand, &negated(readings)),
            ExprKind::Binary(BinaryOp::Logic(op), left, right) => {
                let premise = if *op == LogicOp::Implies { &negated(readings) } else { readings };
                self.check_alternation(left, premise);
                self.check_alternation(right, readings);
            }
            ExprKind::If(condition, then, otherwise) => {
                self.check_alternation(condition, &both_ways(readings));
                [then].into_iter().chain(otherwise).for_each(|branch| self.check_alternation(branch, readings));
            }
            ExprKind::Match(subject, arms) => {
                let tests = [&**subject].into_iter().chain(arms.iter().flat_map(|arm| &arm.guard));
                tests.for_each(|test| self.check_alternation(test, &both_ways(readings)));
                arms.iter().for_each(|arm| self.check_alternation(&arm.body, readings));
            }
            ExprKind::Block(statements, tail) => {
                statements.iter().for_each(|statement| self.check_statement_alternation(statement, readings));
                tail.iter().for_each(|tail| self.check_alternation(tail, readings));
            }
            ExprKind::Loop(_) => expr.each_child(|child| self.check_alternation(child, ASSERTED)),
            _ if let Some(quantifier) = over_indices(expr) => self.check_quantifier(expr, quantifier, readings),
            _ => {
                let either = both_ways(readings);
                expr.each_child(|child| self.check_alternation(child, &either));
            }
        }
    }

    fn check_statement_alternation(&mut self, statement: &Stmt, readings: &[Reading]) {
        match statement {
            Stmt::Assert(spec) => self.check_alternation(spec, ASSERTED),
            Stmt::Let(_, value) | Stmt::SpecLet(_, value) | Stmt::Expr(value) => {
                self.check_alternation(value, &both_ways(readings));
            }
            Stmt::Assign { place, value, .. } => {
                [place, value].into_iter().for_each(|part| self.check_alternation(part, readings));
            }
        }
    }

    fn check_quantifier(&mut self, expr: &Expr, quantifier: &Quantifier, readings: &[Reading]) {
        let is_universal = |reading: &Reading| (quantifier.kind == QuantifierKind::Forall) != reading.is_negated;
        if readings.iter().any(|reading| reading.is_under_forall && !is_universal(reading)) {
            let message = "once negations are pushed in, this is an `exists` under a `forall`";
            self.error(ErrorKind::Cage, self.source_map.range(expr.id), message)
                .help("move the inner quantifier into a spec fn, and call that");
            return;
        }
        let inside: Vec<_> = readings.iter().map(|it| Reading { is_under_forall: is_universal(it), ..*it }).collect();
        let either = both_ways(readings);
        expr.each_child(|child| {
            self.check_alternation(child, if child.id == quantifier.body.id { &inside } else { &either })
        });
    }
}
