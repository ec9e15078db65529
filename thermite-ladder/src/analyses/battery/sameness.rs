//! When two outcomes count as one: if they are equal, but for the freedom that `same` declares.

use std::sync::Arc;

use crate::{
    interp::World,
    ir::{Contract, Definitions, Expr, ExprKind, Invariant, LocalId, Ty, Value, streams::is_left_over},
    search::variant::{build, made_up, question::Question},
};

/// A struct's `same` may build such a struct again.
const MAX_VIEWS: u32 = 64;
const MAX_VIEWS_IN_A_FORMULA: u32 = 4;

fn declaring<'d>(ty: &Ty, definitions: &'d Definitions) -> Option<&'d Arc<Invariant>> {
    definitions.invariant_of(ty).filter(|invariant| !invariant.same.is_empty())
}

fn holds_freedom(ty: &Ty, definitions: &Definitions) -> bool {
    definitions.has_part(ty, |part| declaring(part, definitions).is_some())
}

/// Whether some `same` bears on the outcomes of a fn.
pub(super) fn is_declared(contract: &Contract, definitions: &Definitions) -> bool {
    // That of a `Reader` hides only how it cuts its input, which is no freedom of the program's.
    let is_free = |part: &Ty| declaring(part, definitions).is_some() && !part.is_stream();
    !contract.same.is_empty() || contract.outcome_types().any(|ty| definitions.has_part(ty, is_free))
}

/// Whether the interpreter tells two outcomes apart. A `same` that is unspecified declares no freedom.
pub(super) fn differ(world: World, contract: &Contract, args: &[Value], [a, b]: [&[Value]; 2]) -> bool {
    let seen = |outcome: &[Value]| -> Option<Vec<Value>> {
        let parts = outcome.iter().zip(contract.outcome_types()).filter(|(_, ty)| !is_left_over(contract, ty));
        let whole = || parts.map(|(it, ty)| view(world, it, ty, 0)).collect();
        let shared = world.shared_by(contract, args, outcome)?.into_iter().collect::<Option<Vec<Value>>>();
        match shared.filter(|shared| !shared.is_empty()) {
            Some(shared) => shared.iter().zip(&contract.same).map(|(it, same)| view(world, it, &same.ty, 0)).collect(),
            None => whole(),
        }
    };
    a != b && seen(a).zip(seen(b)).is_some_and(|(a, b)| a != b)
}

/// The value with each struct that has a `same` replaced by what that says of it. `None` if it takes too long.
fn view(world: World, value: &Value, ty: &Ty, depth: u32) -> Option<Value> {
    let definitions = world.definitions;
    let all = |values: &[Value], types: Vec<Ty>, depth| {
        values.iter().zip(types.iter().cycle()).map(|(it, ty)| view(world, it, ty, depth)).collect::<Option<Vec<_>>>()
    };
    if let Some(invariant) = declaring(ty, definitions).filter(|_| depth < MAX_VIEWS)
        && let Some(seen) = world.seen_of(invariant, value.parts())?.into_iter().collect::<Option<Vec<Value>>>()
    {
        return Some(Value::data(1, all(&seen, invariant.same.iter().map(|it| it.ty.clone()).collect(), depth + 1)?));
    }
    Some(match value {
        _ if !holds_freedom(ty, definitions) => value.clone(),
        Value::Bool(_) | Value::Int(_) => value.clone(),
        Value::Data(variant, fields) => {
            Value::data(*variant, all(fields, definitions.variants(ty).swap_remove(*variant as usize), depth)?)
        }
        Value::Seq(elements) => Value::seq(all(elements, vec![ty.element()?.clone()], depth)?),
        Value::Map(entries) => {
            let pairs: Vec<Value> = entries.iter().flat_map(|(key, held)| [key.clone(), held.clone()]).collect();
            Value::seq(all(&pairs, ty.peeled().arguments().into_iter().cloned().collect(), depth)?)
        }
    })
}

/// That two outcomes count as one. `None` if that takes a recursion, or a map of structs that have a `same`.
pub(super) fn formula(question: &mut Question, contract: &Contract, [a, b]: [&[Expr]; 2]) -> Option<Expr> {
    let on = |outcome: &[Expr], same: &Expr| {
        let slot = |local| contract.outcome().position(|it| it == local);
        build::replaced(same, &|part| {
            if let ExprKind::Local(it) = part.kind { Some(outcome[slot(it)?].clone()) } else { None }
        })
    };
    let pairs: Vec<(Expr, Expr)> = match &contract.same[..] {
        [] => a.iter().cloned().zip(b.iter().cloned()).filter(|(it, _)| !is_left_over(contract, &it.ty)).collect(),
        same => same.iter().map(|same| (on(a, same), on(b, same))).collect(),
    };
    all_alike(question, pairs, 0)
}

fn all_alike(question: &mut Question, pairs: Vec<(Expr, Expr)>, depth: u32) -> Option<Expr> {
    Some(build::all(pairs.iter().map(|(a, b)| alike(question, a, b, depth)).collect::<Option<Vec<_>>>()?))
}

fn alike(question: &mut Question, a: &Expr, b: &Expr, depth: u32) -> Option<Expr> {
    let ty = a.ty.peeled();
    if !holds_freedom(ty, &question.definitions) {
        return Some(build::equal(a, b));
    }
    if question.definitions.is_recursive(ty) || matches!(ty, Ty::Map(..)) || depth > MAX_VIEWS_IN_A_FORMULA {
        return None;
    }
    let variants = question.definitions.variants(ty);
    if let Some(invariant) = declaring(ty, &question.definitions).cloned() {
        let fields = |whole| (0..).zip(&variants[0]).map(|(at, ty)| build::field(whole, at, ty)).collect::<Vec<_>>();
        let pairs = invariant.same.iter().map(|same| {
            let name = question.definitions.add_spec_fn(&invariant.locals, variants[0].len(), same.clone());
            [a, b].map(|whole| made_up(same.ty.clone(), ExprKind::SpecCall(name.clone(), fields(whole)))).into()
        });
        let pairs = pairs.collect();
        return all_alike(question, pairs, depth + 1);
    }
    if ty.element().is_some() {
        let (index, length) = (question.binder(&Ty::INT, false).1, build::length(a));
        let ExprKind::Local(binder) = index.kind else { return None };
        let each = alike(question, &build::element(a, &index), &build::element(b, &index), depth)?;
        let each = build::forall_range(binder, &build::number(0), &length, &each);
        return Some(build::all([build::equal(&length, &build::length(b)), each]));
    }
    let mut claims = Vec::new();
    for (variant, types) in (0..).zip(&variants) {
        let [(of_a, in_a), (of_b, in_b)]: [(Vec<_>, Vec<_>); 2] =
            [(); 2].map(|()| types.iter().map(|ty| question.binder(ty, false)).unzip());
        let fields = all_alike(question, in_a.into_iter().zip(in_b).collect(), depth)?;
        let in_b = build::all([build::is_variant(b, variant), build::if_variant(b, variant, of_b, fields)]);
        claims.push(build::if_variant(a, variant, of_a, in_b));
    }
    Some(build::all(claims))
}

/// Whether a contract's `same` says nothing of the outcome, and so leaves all of it free.
pub fn is_wholly_free(contract: &Contract) -> bool {
    let outcome: Vec<LocalId> = contract.outcome().collect();
    !contract.same.iter().any(|same| same.any(|part| matches!(part.kind, ExprKind::Local(it) if outcome.contains(&it))))
}
