//! What the shape of a contract gives away.

use std::{
    collections::BTreeMap,
    mem::{Discriminant, discriminant},
};

use crate::{
    interp::evaluate_constant,
    ir::{BinaryOp, Body, CompareOp, Contract, Expr, ExprKind, Int, Name, Ty, Unit, Value, builtin::Builtin},
    print::Printer,
};

/// So few values are a tiny domain, if the type has far more.
const FEW_NUMBERS: u64 = 4_096;
const FEW_LENGTHS: u64 = 4;
const FAR_MORE: u64 = 16;
/// A shorter body has few ways to be written.
const MIN_REPEATED_NODES: usize = 8;

/// Whether its value depends on an input.
pub(super) fn is_open(expr: &Expr) -> bool {
    expr.any(|part| matches!(part.kind, ExprKind::Local(_) | ExprKind::Old(_)))
}

fn constant(expr: &Expr) -> Option<Int> {
    let is_plain = !is_open(expr) && !expr.any(|part| matches!(part.kind, ExprKind::SpecCall(..)));
    match is_plain.then(|| evaluate_constant(&Body { locals: Vec::new(), expr: expr.clone() }))?? {
        Value::Int(int) => Some(int),
        _ => None,
    }
}

/// The parameters and lengths that comparisons with constants confine.
pub(super) fn confined(unit: &Unit, contract: &Contract) -> Vec<(String, u64)> {
    let mut ranges = BTreeMap::new();
    for conjunct in contract.requires.iter().flat_map(Expr::conjuncts) {
        let ExprKind::Binary(BinaryOp::Compare(op), left, right) = &conjunct.kind else { continue };
        for (side, other, is_left) in [(left, right, true), (right, left, false)] {
            let (ty, few) = match &bare(side).kind {
                ExprKind::Local(param) | ExprKind::Old(param) => (&contract.locals[param.index()].ty, FEW_NUMBERS),
                ExprKind::Builtin(Builtin::Len, _) => (&Ty::USIZE, FEW_LENGTHS),
                _ => continue,
            };
            let Some((ty, bound)) = ty.peeled().as_int().zip(constant(other)) else { continue };
            let Some((lowest, highest)) = ty.lowest().zip(ty.highest()) else { continue };
            let few = Int::from(few).min((&highest - &lowest) / Int::from(FAR_MORE));
            let name = Printer::new(&unit.definitions, &contract.locals).expr(bare(side));
            let (low, high, _) = ranges.entry(name).or_insert((lowest, highest, few));
            let strict = Int::from(u8::from(matches!(op, CompareOp::Lt | CompareOp::Gt)));
            let is_upper = matches!(op, CompareOp::Lt | CompareOp::Le) == is_left;
            if *op == CompareOp::Eq || (*op != CompareOp::Ne && is_upper) {
                *high = high.clone().min(&bound - &strict);
            }
            if *op == CompareOp::Eq || (*op != CompareOp::Ne && !is_upper) {
                *low = low.clone().max(&bound + &strict);
            }
        }
    }
    let counts = ranges.into_iter().map(|(name, (low, high, few))| (name, high - low + Int::ONE, few));
    counts
        .filter(|(_, count, few)| count <= few)
        .filter_map(|(name, count, _)| Some((name, u64::try_from(&count).ok()?)))
        .collect()
}

/// Without what a spec and a body spell differently.
fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Cast(inner, _) | ExprKind::Borrow(inner) | ExprKind::Deref(inner) => bare(inner),
        ExprKind::Block(statements, Some(tail)) if statements.is_empty() => bare(tail),
        _ => expr,
    }
}

#[derive(PartialEq)]
enum Node {
    Name,
    Number(Int),
    Operator(BinaryOp),
    Other(Discriminant<ExprKind>),
}

fn shape(expr: &Expr) -> Vec<Node> {
    let mut nodes = Vec::new();
    expr.walk(&mut |part| {
        nodes.extend(std::ptr::eq(bare(part), part).then(|| match &part.kind {
            ExprKind::Local(_) | ExprKind::Old(_) | ExprKind::Call(..) | ExprKind::SpecCall(..) => Node::Name,
            ExprKind::Int(int) | ExprKind::Const(_, Value::Int(int)) => Node::Number(int.clone()),
            ExprKind::Binary(op, ..) => Node::Operator(*op),
            other => Node::Other(discriminant(other)),
        }));
    });
    nodes
}

/// What is written as the body is, up to names, and so would have any bug that the body has.
pub(super) fn repeating(unit: &Unit, contract: &Contract) -> Option<String> {
    let body = Some(shape(&unit.subject.body()?.expr)).filter(|it| it.len() >= MIN_REPEATED_NODES)?;
    let is_repeated = |claim: &Expr| match &claim.kind {
        ExprKind::Binary(BinaryOp::Compare(CompareOp::Eq), left, right) => shape(left) == body || shape(right) == body,
        _ => false,
    };
    let function = unit.definitions.spec_fns.values().find(|it| shape(&it.body) == body).map(|it| it.name.to_string());
    function
        .or_else(|| contract.ensures.iter().flat_map(|it| it.expr.conjuncts()).any(is_repeated).then(|| "ens".into()))
}

pub(super) fn free_structs(unit: &Unit, contract: &Contract) -> Vec<String> {
    let is_in_outcome = |name: &Name| {
        let is_it = |part: &Ty| matches!(part, Ty::Struct(it, _) if it == crate::ir::generics::item_of(name));
        contract.outcome_types().any(|ty| unit.definitions.has_part(ty, is_it))
    };
    let declaring = unit.definitions.invariants.iter().filter(|(name, it)| !it.same.is_empty() && is_in_outcome(name));
    let declaring = declaring.filter(|(name, _)| !crate::ir::streams::is_stream_name(name));
    declaring.map(|(name, _)| name.to_string()).collect()
}
