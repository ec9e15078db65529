//! Making specs, and rewriting them.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    builtin::Builtin,
    ir::{
        ArithOp, BinaryOp, CompareOp, Domain, Expr, ExprKind, Int, Local, LocalId, LogicOp, PatKind, Quantifier,
        QuantifierKind, SchemeKind, Ty, UnaryOp,
    },
    variant::made_up,
};

pub(super) fn number(value: impl Into<Int>) -> Expr {
    made_up(Ty::INT, ExprKind::Int(value.into()))
}

pub(super) fn local(locals: &[Local], id: LocalId) -> Expr {
    made_up(locals[id.index()].ty.peeled().clone(), ExprKind::Local(id))
}

fn binary(ty: Ty, op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
    made_up(ty, ExprKind::Binary(op, Box::new(left.clone()), Box::new(right.clone())))
}

pub(super) fn compare(left: &Expr, op: CompareOp, right: &Expr) -> Expr {
    binary(Ty::Bool, BinaryOp::Compare(op), left, right)
}

pub(super) fn equal(left: &Expr, right: &Expr) -> Expr {
    compare(left, CompareOp::Eq, right)
}

pub(super) fn arith(left: &Expr, op: ArithOp, right: &Expr) -> Expr {
    binary(Ty::INT, BinaryOp::Arith(op), left, right)
}

pub(super) fn logic(left: &Expr, op: LogicOp, right: &Expr) -> Expr {
    binary(Ty::Bool, BinaryOp::Logic(op), left, right)
}

pub(super) fn builtin(ty: Ty, builtin: Builtin, args: &[&Expr]) -> Expr {
    made_up(ty, ExprKind::Builtin(builtin, args.iter().copied().cloned().collect()))
}

pub(super) fn not(claim: &Expr) -> Expr {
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

pub(super) fn length(collection: &Expr) -> Expr {
    match collection.ty.peeled() {
        Ty::String => builtin(Ty::U64, Builtin::StringLen, &[collection]),
        Ty::Map(..) => builtin(Ty::USIZE, Builtin::MapLen, &[collection]),
        _ => builtin(Ty::USIZE, Builtin::Len, &[collection]),
    }
}

pub(super) fn element(sequence: &Expr, index: &Expr) -> Expr {
    match sequence.ty.peeled() {
        Ty::String => builtin(Ty::U64, Builtin::ByteAt, &[sequence, index]),
        ty => made_up(
            ty.element().unwrap_or(ty).peeled().clone(),
            ExprKind::Index(Box::new(sequence.clone()), Box::new(index.clone())),
        ),
    }
}

pub(super) fn slice(sequence: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Expr {
    let ty = match sequence.ty.peeled() {
        Ty::String => Ty::String,
        ty => Ty::Slice(Arc::new(ty.element().unwrap_or(ty).clone())),
    };
    made_up(ty, ExprKind::Slice(Box::new(sequence.clone()), from.cloned().map(Box::new), to.cloned().map(Box::new)))
}

pub(super) fn forall_range(binder: LocalId, from: &Expr, to: &Expr, body: &Expr) -> Expr {
    let domain = Domain::Range(from.clone(), to.clone());
    let all = Quantifier { kind: QuantifierKind::Forall, domain, binder, body: body.clone() };
    made_up(Ty::Bool, ExprKind::Quantifier(Box::new(all)))
}

/// A copy in which each outermost part that `other` has something for is replaced.
pub(super) fn replaced(expr: &Expr, other: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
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

pub(super) fn substituted(expr: &Expr, old: &Expr, new: &Expr) -> Expr {
    replaced(expr, &|part| (part.kind == old.kind).then(|| new.clone()))
}

/// Says directly what a replacement has left roundabout, such as the length of a prefix.
pub(super) fn tidy(expr: &mut Expr) {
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
pub(super) fn as_element(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Index(sequence, index) => Some((sequence, index)),
        ExprKind::Builtin(Builtin::ByteAt, args) => Some((&args[0], &args[1])),
        _ => None,
    }
}

pub(super) fn as_length(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Builtin(Builtin::Len | Builtin::StringLen | Builtin::MapLen, args) => args.first(),
        _ => None,
    }
}

pub(super) fn as_comparison(expr: &Expr) -> Option<(&Expr, CompareOp, &Expr)> {
    let ExprKind::Binary(BinaryOp::Compare(op), left, right) = &expr.kind else { return None };
    Some((left, *op, right))
}

pub(super) fn conjuncts(claim: &Expr) -> Vec<&Expr> {
    match &claim.kind {
        ExprKind::Binary(BinaryOp::Logic(LogicOp::And), left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![claim],
    }
}

pub(super) fn parts(expr: &Expr) -> Vec<&Expr> {
    let mut all = Vec::new();
    expr.walk(&mut |part| all.push(part));
    all
}

pub(super) fn size(expr: &Expr) -> usize {
    let mut count = 0;
    expr.walk(&mut |_| count += 1);
    count
}

pub(super) fn mentions(expr: &Expr, part: &Expr) -> bool {
    expr.any(|each| each.kind == part.kind)
}

pub(super) fn is_integer(expr: &Expr) -> bool {
    expr.ty.as_int().is_some()
}

/// What may not stand inside a closure.
pub(super) fn has_combinator(expr: &Expr) -> bool {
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
pub(super) fn free_locals(expr: &Expr) -> BTreeSet<LocalId> {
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

pub(super) fn bound_by(pat: &crate::ir::Pat) -> Vec<LocalId> {
    let mut bound = Vec::new();
    pat.walk(&mut |part| bound.extend(if let PatKind::Bind(local) = part.kind { Some(local) } else { None }));
    bound
}

/// Whether a spec may put a value of one type where the other stands.
pub(super) fn same_shape(a: &Ty, b: &Ty) -> bool {
    match (a.peeled(), b.peeled()) {
        (Ty::Int(_), Ty::Int(_)) => true,
        (a, b) => a == b || a.element().zip(b.element()).is_some_and(|(a, b)| a == b),
    }
}

/// Keeps the first of each.
pub(super) fn distinct(exprs: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    let mut seen = rustc_hash::FxHashSet::default();
    exprs.into_iter().filter(|expr| seen.insert(expr.kind.clone())).collect()
}
