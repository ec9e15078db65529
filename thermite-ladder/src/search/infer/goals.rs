//! Guesses made from what must be proved: its parts, said of the loop's variables and of the stretch done so far.

use std::collections::BTreeSet;

use super::{
    build::{self, as_length, distinct, free_locals, is_integer, parts, same_shape, slice},
    linear::offset,
    loop_traces::LoopTraces,
};
use crate::{
    ir::{BinaryOp, Domain, Expr, ExprKind, LogicOp, NodeId, Ty, UnaryOp},
    search::variant::made_up,
};

const MAX_SEEDS: usize = 80;
const SEEDS_PER_TURN: usize = 3;
const MAX_VARIANTS: usize = 1_500;
/// How many ways there may be to put things in sight for those that are not.
const MAX_BINDINGS: usize = 24;
const MAX_APPLICATIONS: usize = 4;

/// The parts of the goals that mean something alone, over what the loop can see.
pub(super) fn seeds(loop_traces: &LoopTraces) -> Vec<Expr> {
    let function = loop_traces.function;
    let result = Expr { kind: ExprKind::Local(function.contract.result()), ..build::number(0) };
    let of_goal = |goal: &Expr| {
        let returned = function.returned.iter().filter(|value| !free_locals(value).is_empty());
        let returned = returned.map(|value| loop_traces.inlined(&build::substituted(goal, &result, value)));
        let pieces = distinct(returned.chain([loop_traces.inlined(goal), goal.clone()]).flat_map(|it| pieces(&it)));
        distinct(pieces.iter().flat_map(|piece| in_sight(loop_traces, piece))).into_iter().enumerate()
    };
    // The goals take turns, so that the last of many gets its share.
    let mut ranked: Vec<_> = function.goals.iter().chain(&loop_traces.outline.conditions).flat_map(of_goal).collect();
    ranked.sort_by_key(|(rank, _)| rank / SEEDS_PER_TURN);
    let mut seeds = distinct(ranked.into_iter().map(|(_, seed)| seed));
    seeds.truncate(MAX_SEEDS);
    seeds.extend(applications(loop_traces, &seeds));
    seeds
}

/// The claims and the spec terms in a goal, but for those that need a closure's argument.
pub(super) fn pieces(goal: &Expr) -> Vec<Expr> {
    let is_a_piece = match &goal.kind {
        ExprKind::Binary(BinaryOp::Logic(LogicOp::And), ..) | ExprKind::Unary(UnaryOp::Not, _) => false,
        ExprKind::Bool(_) | ExprKind::Local(_) => false,
        ExprKind::SpecCall(..) | ExprKind::Scheme(_) | ExprKind::Quantifier(_) => true,
        _ => goal.ty == Ty::Bool,
    };
    let mut all = Vec::from_iter(is_a_piece.then(|| goal.clone()));
    if !matches!(goal.kind, ExprKind::Quantifier(_) | ExprKind::Scheme(_)) {
        goal.each_child(|child| all.extend(pieces(child)));
    }
    all
}

/// Each way to put places that the loop can see for the result, and for other locals that it cannot.
pub(super) fn in_sight(loop_traces: &LoopTraces, piece: &Expr) -> Vec<Expr> {
    let is_unseen = |place: &&Expr| {
        let root = place.place_root().filter(|root| free_locals(piece).contains(root));
        matches!(place.kind, ExprKind::Local(_) | ExprKind::Field(..)) && root.is_some() && !loop_traces.can_see(place)
    };
    let mut ways = vec![piece.clone()];
    for unseen in distinct(parts(piece).into_iter().filter(is_unseen).cloned()).iter().rev() {
        let fits = |place: &&Expr| same_shape(&place.ty, &unseen.ty) && loop_traces.varies(place);
        let lengths = loop_traces.moving.iter().map(|column| &column.expr).filter(|term| as_length(term).is_some());
        let stand_ins: Vec<&Expr> = loop_traces.places.iter().chain(lengths).filter(fits).collect();
        let bound = |way: &Expr| stand_ins.iter().map(|new| build::substituted(way, unseen, new)).collect::<Vec<_>>();
        ways = distinct(ways.iter().flat_map(bound).take(MAX_BINDINGS).chain(ways.iter().cloned()));
    }
    ways.retain(|way| loop_traces.can_see(way));
    ways
}

/// Calls of the spec fns that no goal calls itself, on whatever fits.
fn applications(loop_traces: &LoopTraces, seeds: &[Expr]) -> Vec<Expr> {
    let mut calls = Vec::new();
    for (name, function) in &loop_traces.function.definitions.spec_fns {
        let is_called = |part: &Expr| matches!(&part.kind, ExprKind::SpecCall(callee, _) if callee == name);
        if seeds.iter().any(is_called) {
            continue;
        }
        let mut ways = vec![Vec::new()];
        for param in &function.params {
            let fitting = || loop_traces.places.iter().filter(|place| same_shape(&place.ty, &param.ty));
            let longer = |args: &Vec<Expr>| {
                let unused = fitting().filter(|place| !args.contains(place));
                unused.map(|place| [&args[..], std::slice::from_ref(place)].concat()).collect::<Vec<_>>()
            };
            ways = ways.iter().flat_map(longer).take(MAX_APPLICATIONS).collect();
        }
        let call = |args| made_up(function.returns.peeled().clone(), ExprKind::SpecCall(name.clone(), args));
        calls.extend(ways.into_iter().map(call));
    }
    calls
}

/// Some nodes of a seed, and what else they may all be.
struct Slot {
    nodes: BTreeSet<NodeId>,
    others: Vec<Expr>,
}

/// The seed with exactly so many of its parts changed, of one or two.
pub(super) fn variants(loop_traces: &LoopTraces, seed: &Expr, changes: usize) -> Vec<Expr> {
    let (mut numbered, mut next) = (seed.clone(), 0);
    renumber(&mut numbered, &mut || {
        next += 1;
        NodeId(next)
    });
    let slots = slots(loop_traces, &numbered, changes == 1);
    let choices: Vec<(&Slot, &Expr)> = slots.iter().flat_map(|it| it.others.iter().map(move |new| (it, new))).collect();
    let changed = |chosen: &[(&Slot, &Expr)]| {
        let other = |part: &Expr| chosen.iter().find(|(slot, _)| slot.nodes.contains(&part.id)).map(|it| it.1.clone());
        let mut variant = build::replaced(&numbered, &other);
        renumber(&mut variant, &mut || NodeId(u32::MAX));
        variant
    };
    if changes == 1 {
        return choices.chunks(1).map(changed).collect();
    }
    let pairs = choices.iter().enumerate().flat_map(|(at, first)| choices[..at].iter().map(move |it| [*first, *it]));
    let mut pairs: Vec<_> = pairs.filter(|[a, b]| a.0.nodes.is_disjoint(&b.0.nodes)).collect();
    pairs.sort_by_key(|[a, b]| build::size(a.1) + build::size(b.1));
    pairs.iter().take(MAX_VARIANTS).map(|pair| changed(pair)).collect()
}

fn renumber(expr: &mut Expr, next: &mut dyn FnMut() -> NodeId) {
    expr.id = next();
    expr.each_child_mut(|child| renumber(child, next));
}

fn slots(loop_traces: &LoopTraces, seed: &Expr, is_alone: bool) -> Vec<Slot> {
    let plain = |part: &Expr| {
        let mut plain = part.clone();
        renumber(&mut plain, &mut || NodeId(u32::MAX));
        plain
    };
    let is_free = |part: &Expr| loop_traces.can_see(part) && !free_locals(part).contains(&loop_traces.function.index);
    let is_named = |part: &Expr| {
        let named = as_length(part).unwrap_or(part);
        matches!(named.kind, ExprKind::Local(_) | ExprKind::Old(_) | ExprKind::Field(..) | ExprKind::Const(..))
    };
    // A name is changed wherever it stands, and an argument or an end of a range also by itself.
    let names: Vec<&Expr> = parts(seed).into_iter().filter(|part| is_named(part) && is_free(part)).collect();
    let everywhere = distinct(names.iter().map(|name| plain(name))).into_iter().map(|name| {
        (names.iter().filter(|other| plain(other).kind == name.kind).map(|other| other.id).collect(), name)
    });
    let alone = parts(seed).into_iter().flat_map(operands).filter(|part| is_free(part));
    let mut slots: Vec<Slot> = Vec::new();
    for (nodes, old) in everywhere.chain(alone.map(|part| (BTreeSet::from([part.id]), plain(part)))) {
        if slots.iter().all(|slot| slot.nodes != nodes) {
            let mut others = distinct(alternatives(loop_traces, &old, is_alone));
            others.retain(|other| other.kind != old.kind);
            slots.push(Slot { nodes, others });
        }
    }
    slots
}

fn operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::SpecCall(_, args) => args.iter().collect(),
        ExprKind::Slice(_, from, to) => from.iter().chain(to).map(|end| &**end).collect(),
        ExprKind::Quantifier(quantifier) => match &quantifier.domain {
            Domain::Range(from, to) => vec![from, to],
            Domain::Below(_, end) | Domain::From(_, end) => vec![end],
            Domain::Elements(all) | Domain::Indices(all) => vec![all],
            Domain::Keys(_) => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn alternatives(loop_traces: &LoopTraces, old: &Expr, is_alone: bool) -> Vec<Expr> {
    let cursors: Vec<Expr> = loop_traces
        .cursors()
        .into_iter()
        .chain(loop_traces.outer_cursors())
        .map(|column| column.expr.clone())
        .collect();
    let beside = |by| cursors.iter().map(move |cursor| offset(cursor, by)).filter(move |_| is_alone);
    let compound = loop_traces.compound.iter().map(|column| column.expr.clone());
    if is_integer(old) {
        let moving = loop_traces.moving.iter().map(|column| column.expr.clone());
        let all = moving.chain(cursors.clone()).chain(compound).chain(beside(-1)).chain(beside(1));
        return if loop_traces.varies(old) { Vec::new() } else { all.collect() };
    }
    let is_kin = |place: &&Expr| same_shape(&place.ty, &old.ty) && loop_traces.varies(place) != loop_traces.varies(old);
    let mut others: Vec<Expr> = loop_traces.places.iter().filter(is_kin).cloned().collect();
    if old.ty.element().is_some() {
        let cuts: Vec<Expr> = cursors.iter().cloned().chain(beside(1)).chain(compound.filter(|_| is_alone)).collect();
        let wholes = [Some(old.clone()), loop_traces.initial(old).filter(|_| loop_traces.varies(old))];
        for whole in wholes.iter().flatten() {
            others.extend(cuts.iter().flat_map(|cut| [slice(whole, None, Some(cut)), slice(whole, Some(cut), None)]));
        }
        let windows = cursors.iter().flat_map(|from| cuts.iter().map(move |to| (from, to)));
        others.extend(windows.filter(|(a, b)| is_alone && a != b).map(|(a, b)| slice(old, Some(a), Some(b))));
    }
    others
}

/// What each quantifier of the seeds says, or denies, of the index `k`.
pub(super) fn bodies(loop_traces: &LoopTraces, seeds: &[Expr]) -> Vec<Expr> {
    let index = build::local(loop_traces.function.locals(), loop_traces.function.index);
    let body = |seed: &Expr| {
        let ExprKind::Quantifier(quantifier) = &seed.kind else { return None };
        let argument = match &quantifier.domain {
            Domain::Elements(all) | Domain::Below(all, _) | Domain::From(all, _) => build::element(all, &index),
            Domain::Indices(_) | Domain::Range(..) => index.clone(),
            Domain::Keys(_) => return None,
        };
        let binder = build::local(loop_traces.function.locals(), quantifier.binder);
        quantifier.kind.is_logical().then(|| build::substituted(&quantifier.body, &binder, &argument))
    };
    seeds.iter().filter_map(body).flat_map(|body| pieces(&body)).filter(|piece| piece.ty == Ty::Bool).collect()
}
