//! Making specs, and rewriting them.

use std::{collections::BTreeSet, sync::Arc};

use super::made_up;
use crate::ir::{
    ArithOp, Arm, BinaryOp, CompareOp, Domain, Expr, ExprKind, Int, Local, LocalId, LogicOp, NodeId, Pat, PatKind,
    Quantifier, QuantifierKind, SchemeKind, Ty, UnaryOp, builtin::Builtin,
};

pub(crate) fn number(value: impl Into<Int>) -> Expr {
    made_up(Ty::INT, ExprKind::Int(value.into()))
}

pub(crate) fn local(locals: &[Local], id: LocalId) -> Expr {
    made_up(locals[id.index()].ty.peeled().clone(), ExprKind::Local(id))
}

fn binary(ty: Ty, op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
    made_up(ty, ExprKind::Binary(op, Box::new(left.clone()), Box::new(right.clone())))
}

pub(crate) fn compare(left: &Expr, op: CompareOp, right: &Expr) -> Expr {
    binary(Ty::Bool, BinaryOp::Compare(op), left, right)
}

pub(crate) fn equal(left: &Expr, right: &Expr) -> Expr {
    compare(left, CompareOp::Eq, right)
}

pub(crate) fn arith(left: &Expr, op: ArithOp, right: &Expr) -> Expr {
    binary(Ty::INT, BinaryOp::Arith(op), left, right)
}

pub(crate) fn logic(left: &Expr, op: LogicOp, right: &Expr) -> Expr {
    binary(Ty::Bool, BinaryOp::Logic(op), left, right)
}

pub(crate) fn builtin(ty: Ty, builtin: Builtin, args: &[&Expr]) -> Expr {
    made_up(ty, ExprKind::Builtin(builtin, args.iter().copied().cloned().collect()))
}

pub(crate) fn not(claim: &Expr) -> Expr {
    use CompareOp::*;
    match &claim.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => Expr::clone(inner),
        ExprKind::Binary(BinaryOp::Compare(op), left, right) => {
            let opposites = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Le, Gt), (Gt, Le)];
            compare(left, opposites.into_iter().find(|(each, _)| each == op).map_or(*op, |(_, other)| other), right)
        }
        _ => made_up(Ty::Bool, ExprKind::Unary(UnaryOp::Not, Box::new(claim.clone()))),
    }
}

pub(crate) fn length(collection: &Expr) -> Expr {
    match collection.ty.peeled() {
        Ty::String => builtin(Ty::U64, Builtin::StringLen, &[collection]),
        Ty::Map(..) => builtin(Ty::USIZE, Builtin::MapLen, &[collection]),
        _ => builtin(Ty::USIZE, Builtin::Len, &[collection]),
    }
}

pub(crate) fn has_key(map: &Expr, key: &Expr) -> Expr {
    builtin(Ty::Bool, Builtin::MapContainsKey, &[map, key])
}

pub(crate) fn element(sequence: &Expr, index: &Expr) -> Expr {
    match sequence.ty.peeled() {
        Ty::String => builtin(Ty::U64, Builtin::ByteAt, &[sequence, index]),
        ty => made_up(
            ty.element().unwrap_or(ty).peeled().clone(),
            ExprKind::Index(Box::new(sequence.clone()), Box::new(index.clone())),
        ),
    }
}

pub(crate) fn slice(sequence: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Expr {
    let ty = match sequence.ty.peeled() {
        Ty::String => Ty::String,
        ty => Ty::Slice(Arc::new(ty.element().unwrap_or(ty).clone())),
    };
    made_up(ty, ExprKind::Slice(Box::new(sequence.clone()), from.cloned().map(Box::new), to.cloned().map(Box::new)))
}

pub(crate) fn forall_range(binder: LocalId, from: &Expr, to: &Expr, body: &Expr) -> Expr {
    let domain = Domain::Range(from.clone(), to.clone());
    let all = Quantifier { kind: QuantifierKind::Forall, domain, binder, body: body.clone() };
    made_up(Ty::Bool, ExprKind::Quantifier(Box::new(all)))
}

/// A copy in which each outermost part that `other` has something for is replaced.
pub(crate) fn replaced(expr: &Expr, other: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
    fn visit(expr: &mut Expr, other: &dyn Fn(&Expr) -> Option<Expr>) {
        match other(expr) {
            Some(new) => *expr = new,
            None => {
                expr.each_child_mut(|child| visit(child, other));
                tidy(expr);
            }
        }
    }
    let mut copy = expr.clone();
    visit(&mut copy, other);
    copy
}

pub(crate) fn substituted(expr: &Expr, old: &Expr, new: &Expr) -> Expr {
    replaced(expr, &|part| (part.kind == old.kind).then(|| new.clone()))
}

/// Says directly what a replacement has left roundabout, such as the length of a prefix.
pub(crate) fn tidy(expr: &mut Expr) {
    let direct = match &expr.kind {
        ExprKind::Field(base, position) => match &base.kind {
            ExprKind::Construct { fields, .. } => fields.iter().find(|(at, _)| at == position).map(|it| it.1.clone()),
            _ => None,
        },
        ExprKind::Builtin(Builtin::Len | Builtin::StringLen, args) => match as_slice(&args[0]) {
            Some((_, None, Some(to))) => Some(to.clone()),
            Some((whole, Some(from), to)) => Some(arith(to.unwrap_or(&length(whole)), ArithOp::Sub, from)),
            _ => None,
        },
        ExprKind::Quantifier(all) if all.kind == QuantifierKind::Forall => {
            let domain = match &all.domain {
                Domain::Elements(sequence) => match as_slice(sequence) {
                    Some((whole, None, Some(to))) => Some(Domain::Below(whole.clone(), to.clone())),
                    Some((whole, Some(from), None)) => Some(Domain::From(whole.clone(), from.clone())),
                    _ => None,
                },
                _ => None,
            };
            domain.map(|domain| Quantifier { domain, ..Quantifier::clone(all) }).map(|all| {
                let kind = ExprKind::Quantifier(Box::new(all));
                made_up(Ty::Bool, kind)
            })
        }
        _ => as_element(expr).and_then(|(sequence, index)| match as_slice(sequence)? {
            (whole, None, _) => Some(element(whole, index)),
            (whole, Some(from), _) => Some(element(whole, &arith(from, ArithOp::Add, index))),
        }),
    };
    if let Some(direct) = direct {
        *expr = direct;
    }
}

fn as_slice(expr: &Expr) -> Option<(&Expr, Option<&Expr>, Option<&Expr>)> {
    let ExprKind::Slice(whole, from, to) = &expr.kind else { return None };
    Some((whole, from.as_deref(), to.as_deref()))
}

/// The sequence and the index.
pub(crate) fn as_element(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Index(sequence, index) if !sequence.ty.has_keys() => Some((sequence, index)),
        ExprKind::Builtin(Builtin::ByteAt, args) => Some((&args[0], &args[1])),
        _ => None,
    }
}

pub(crate) fn as_length(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Builtin(Builtin::Len | Builtin::StringLen | Builtin::MapLen, args) => args.first(),
        _ => None,
    }
}

pub(crate) fn as_comparison(expr: &Expr) -> Option<(&Expr, CompareOp, &Expr)> {
    let ExprKind::Binary(BinaryOp::Compare(op), left, right) = &expr.kind else { return None };
    Some((left, *op, right))
}

pub(crate) fn parts(expr: &Expr) -> Vec<&Expr> {
    let mut all = Vec::new();
    expr.walk(&mut |part| all.push(part));
    all
}

pub(crate) fn size(expr: &Expr) -> usize {
    let mut count = 0;
    expr.walk(&mut |_| count += 1);
    count
}

pub(crate) fn mentions(expr: &Expr, part: &Expr) -> bool {
    expr.any(|each| each.kind == part.kind)
}

pub(crate) fn is_integer(expr: &Expr) -> bool {
    expr.ty.as_int().is_some()
}

/// What may not stand inside a closure.
pub(crate) fn has_combinator(expr: &Expr) -> bool {
    expr.any(|part| {
        matches!(
            part.kind,
            ExprKind::Quantifier(_)
                | ExprKind::Scheme(_)
                | ExprKind::Builtin(Builtin::Sorted | Builtin::PermutationOf | Builtin::Disjoint, _)
        )
    })
}

/// The locals that an expression reads and does not bind itself.
pub(crate) fn free_locals(expr: &Expr) -> BTreeSet<LocalId> {
    let (mut read, mut bound) = (BTreeSet::new(), BTreeSet::new());
    expr.walk(&mut |part| match &part.kind {
        ExprKind::Local(local) | ExprKind::Old(local) => drop(read.insert(*local)),
        ExprKind::Quantifier(quantifier) => drop(bound.insert(quantifier.binder)),
        ExprKind::Scheme(scheme) => {
            bound.insert(scheme.element);
            if let SchemeKind::Fold { accumulator, .. } | SchemeKind::Traverse { accumulator } = scheme.kind {
                bound.insert(accumulator);
            }
        }
        ExprKind::Match(_, arms) => arms.iter().for_each(|arm| bound.extend(bound_by(&arm.pat))),
        _ => {}
    });
    &read - &bound
}

pub(crate) fn bound_by(pat: &Pat) -> Vec<LocalId> {
    let mut bound = Vec::new();
    pat.walk(&mut |part| bound.extend(if let PatKind::Bind(local) = part.kind { Some(local) } else { None }));
    bound
}

/// Whether a spec may put a value of one type where the other stands.
pub(crate) fn same_shape(a: &Ty, b: &Ty) -> bool {
    match (a.peeled(), b.peeled()) {
        (Ty::Int(_), Ty::Int(_)) => true,
        (a, b) => a == b || a.element().zip(b.element()).is_some_and(|(a, b)| a == b),
    }
}

/// Keeps the first of each.
pub(crate) fn distinct(exprs: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    let mut seen = rustc_hash::FxHashSet::default();
    exprs.into_iter().filter(|expr| seen.insert(expr.kind.clone())).collect()
}

pub(crate) fn all(claims: impl IntoIterator<Item = Expr>) -> Expr {
    claims.into_iter().reduce(|all, claim| logic(&all, LogicOp::And, &claim)).unwrap_or_else(|| super::truth(true))
}

pub(crate) fn holds(predicate: &str, args: &[&Expr]) -> Expr {
    made_up(Ty::Bool, ExprKind::SpecCall(predicate.into(), args.iter().copied().cloned().collect()))
}

pub(crate) fn field(base: &Expr, position: u32, ty: &Ty) -> Expr {
    made_up(ty.peeled().clone(), ExprKind::Field(Box::new(base.clone()), position))
}

pub(crate) fn is_variant(value: &Expr, variant: u32) -> Expr {
    made_up(Ty::Bool, ExprKind::Is(Box::new(value.clone()), variant))
}

pub(crate) fn construct(ty: &Ty, variant: u32, fields: Vec<Expr>) -> Expr {
    made_up(ty.clone(), ExprKind::Construct { variant, fields: (0..).zip(fields).collect(), base: None })
}

pub(crate) fn constant(value: &crate::ir::Value, ty: &Ty) -> Expr {
    made_up(ty.peeled().clone(), ExprKind::Const("a value".into(), value.clone()))
}

/// Holds of a value of another variant, and otherwise if `claim` holds with `fields` bound.
pub(crate) fn if_variant(value: &Expr, variant: u32, fields: Vec<Pat>, claim: Expr) -> Expr {
    let pat = |kind| Pat { id: NodeId(u32::MAX), ty: value.ty.clone(), kind };
    let arms = [
        (PatKind::Construct { variant, fields: (0..).zip(fields).collect() }, claim),
        (PatKind::Wild, super::truth(true)),
    ];
    let arms = arms.map(|(kind, body)| Arm { pat: pat(kind), guard: None, body });
    made_up(Ty::Bool, ExprKind::Match(Box::new(value.clone()), arms.into()))
}
