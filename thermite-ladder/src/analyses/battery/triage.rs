//! Refusing a contract by its shape.

use std::mem::discriminant;

use crate::{
    analyses::quality::{Refusal, RefusalKind},
    interp::evaluate_constant,
    ir::{
        BinaryOp, Body, CompareOp, Contract, Effect, Effects, Expr, ExprKind, LogicOp, NodeId, Resource, Ty, UnaryOp,
        Value,
    },
};

pub(super) fn has_nothing_to_constrain(contract: &Contract) -> bool {
    contract.returns.is_unit() && contract.params.iter().all(|param| !param.mutable)
}

pub(super) fn triage(contract: &Contract, is_slag: bool) -> Option<Refusal> {
    let clauses = || contract.ensures.iter().map(|clause| &clause.expr);
    let refuse = |kind, site: Option<NodeId>, message: &str, suggested_move: &str| {
        Some(Refusal { kind, site, message: message.into(), notes: Vec::new(), suggested_move: suggested_move.into() })
    };
    let (first, required) =
        (clauses().next().map(|clause| clause.id), contract.requires.iter().flat_map(Expr::conjuncts));
    let required: Vec<Expr> = required.map(anonymous).collect();
    let is_required = |claim: &Expr| {
        let is_final = |part: &Expr| matches!(part.kind, ExprKind::Local(local) if contract.params.get(local.index()).is_some_and(|p| p.mutable));
        !claim.any(is_final) && required.contains(&anonymous(claim))
    };
    let say_more =
        if contract.returns.is_unit() { "say what each `final(..)` value is" } else { "say what `result` is" };
    if !has_nothing_to_constrain(contract) {
        if clauses().all(|clause| fold(clause) == Some(true)) {
            return refuse(RefusalKind::TrivialEns, first, "every `ens` is true by its shape alone", say_more);
        }
        if !contract.returns.is_unit()
            && !clauses().any(|clause| clause.any(|part| part.kind == ExprKind::Local(contract.result())))
        {
            return refuse(RefusalKind::EnsOmitsResult, first, "no `ens` mentions `result`", say_more);
        }
        if clauses().flat_map(Expr::conjuncts).all(is_required) {
            return refuse(RefusalKind::EnsImpliedByReq, first, "every `ens` only repeats `req`", say_more);
        }
    }
    if !is_slag && is_maximal(&contract.effects) {
        let advice = "list only the effects that the function has, or mark it `#[slag]`";
        return refuse(RefusalKind::MaximalEffects, None, "the `fx` row permits everything", advice);
    }
    None
}

/// A copy that equals that of any expression written the same way. On entry, `old(p)` is `p`.
fn anonymous(expr: &Expr) -> Expr {
    let body = Body { locals: Vec::new(), expr: expr.clone() };
    let erase = |expr: &mut Expr| {
        (expr.id, expr.ty) = (NodeId(0), Ty::Bool);
        if let ExprKind::Old(param) = expr.kind {
            expr.kind = ExprKind::Local(param);
        }
    };
    body.edited(&erase).expr
}

/// The value of a clause that has one by its shape.
fn fold(expr: &Expr) -> Option<bool> {
    let is_same = |a: &Expr, b: &Expr| {
        let olds = |expr: &Expr| {
            let mut found = Vec::new();
            expr.walk(&mut |part| found.push(matches!(part.kind, ExprKind::Old(_))));
            found
        };
        anonymous(a) == anonymous(b) && olds(a) == olds(b)
    };
    match &expr.kind {
        ExprKind::Bool(value) | ExprKind::Const(_, Value::Bool(value)) => Some(*value),
        ExprKind::Unary(UnaryOp::Not, operand) => fold(operand).map(|value| !value),
        ExprKind::Block(statements, Some(tail)) if statements.is_empty() => fold(tail),
        ExprKind::Binary(BinaryOp::Logic(op), left, right) => {
            let (left, decisive) = (fold(left).map(|value| value != (*op == LogicOp::Implies)), *op != LogicOp::And);
            let sides = [left, fold(right)];
            if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
        }
        ExprKind::Binary(BinaryOp::Compare(op), left, right) if is_same(left, right) => {
            Some(matches!(op, CompareOp::Eq | CompareOp::Le | CompareOp::Ge))
        }
        ExprKind::Binary(BinaryOp::Compare(_), ..) if !expr.any(|part| !is_arithmetic(part)) => {
            let exact = |expr: &mut Expr| expr.ty = if expr.ty.as_int().is_some() { Ty::INT } else { Ty::Bool };
            evaluate_constant(&Body { locals: Vec::new(), expr: expr.clone() }.edited(&exact))
                .map(|value| value.is_true())
        }
        _ => None,
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    use BinaryOp::{Arith, Compare};
    matches!(
        expr.kind,
        ExprKind::Int(_) | ExprKind::Const(_, Value::Int(_)) | ExprKind::Binary(Arith(_) | Compare(_), ..)
    )
}

fn is_maximal(effects: &Effects) -> bool {
    let Effects::Row(row) = effects else { return true };
    let any = || Resource::Literal(String::new());
    let outside = [Effect::Read(any()), Effect::Write(any()), Effect::Net(any())];
    let all = outside.into_iter().chain([Effect::Alloc, Effect::Time, Effect::Rand, Effect::Panic, Effect::Diverge]);
    all.into_iter().all(|kind| row.iter().any(|effect| discriminant(effect) == discriminant(&kind)))
}
