//! Keeps the claims that the traces bear out: always, never, or under a condition.

use super::{
    build::{self, compare, equal, logic, not, number},
    loop_traces::LoopTraces,
};
use crate::ir::{CompareOp, Expr, LogicOp, Ty};

const MAX_CONDITIONS: usize = 14;
const MAX_VARIANTS: usize = 6;
/// A condition that holds in fewer states makes too much seem true.
pub(super) const MIN_SUPPORT: usize = 6;

pub(super) struct Condition {
    /// Absent for the one that always holds.
    pub(super) expr: Option<Expr>,
    pub(super) holds: Vec<bool>,
    /// Whether it tests a flag or a variant, on which invariants depend far more often than on a position.
    pub(super) is_a_mode: bool,
}

impl Condition {
    pub(super) fn guarding(&self, claim: &Expr) -> Expr {
        self.expr.as_ref().map_or_else(|| claim.clone(), |condition| logic(condition, LogicOp::Implies, claim))
    }
}

/// The first always holds.
pub(super) fn conditions(loop_traces: &LoopTraces) -> Vec<Condition> {
    let mut modes = Vec::new();
    for place in loop_traces.places.iter().filter(|place| loop_traces.varies(place)) {
        match &place.ty {
            Ty::Bool => modes.extend([place.clone(), not(place)]),
            Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => modes.extend(variant_tests(loop_traces, place)),
            _ => {}
        }
    }
    let mut positions = Vec::new();
    for cursor in loop_traces.cursors().into_iter().take(3).map(|column| &column.expr) {
        positions.push(compare(cursor, CompareOp::Gt, &number(0)));
        positions.extend(loop_traces.initial(cursor).map(|start| compare(cursor, CompareOp::Ne, &start)));
    }
    let guards = loop_traces.resolved(&loop_traces.outline.guards);
    positions.extend(guards.iter().filter(|it| build::size(it) <= 5).cloned());
    // What holds once the loop is about to end.
    positions.extend(guards.iter().filter(|it| build::size(it) <= 12).map(not));
    let mut all = vec![Condition { expr: None, holds: vec![true; loop_traces.heads.len()], is_a_mode: true }];
    for (expr, is_a_mode) in modes.into_iter().map(|it| (it, true)).chain(positions.into_iter().map(|it| (it, false))) {
        let Some(holds) =
            loop_traces.heads.iter().map(|head| loop_traces.truth(head, &expr)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let is_new = all.iter().all(|other| other.holds != holds);
        if is_new && holds.iter().filter(|holds| **holds).count() >= MIN_SUPPORT && all.len() < MAX_CONDITIONS {
            all.push(Condition { expr: Some(expr), holds, is_a_mode });
        }
    }
    all
}

pub(super) fn variant_tests(loop_traces: &LoopTraces, value: &Expr) -> Vec<Expr> {
    let count = match value.ty.peeled() {
        Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => loop_traces.function.definitions.variants(&value.ty).len(),
        _ => 0,
    };
    let test = |variant| build::is_variant(value, variant as u32);
    (0..count).take(MAX_VARIANTS).map(test).collect()
}

/// Each guess, and whether it needs a condition on a position.
pub(super) fn sift(loop_traces: &LoopTraces, conditions: &[Condition], claim: &Expr) -> Vec<(Expr, bool)> {
    let is_fixed = !loop_traces.varies(claim);
    let conditions = conditions.iter().filter(|it| !is_fixed || (it.expr.is_some() && it.is_a_mode));
    let mut open: Vec<(&Condition, bool)> = conditions.flat_map(|it| [(it, true), (it, false)]).collect();
    for at in loop_traces.scattered() {
        if open.iter().any(|(condition, _)| condition.holds[at]) {
            let truth = loop_traces.truth(&loop_traces.heads[at], claim);
            open.retain(|(condition, wanted)| !condition.holds[at] || truth == Some(*wanted));
        }
    }
    let stated = |wanted: bool| if wanted { claim.clone() } else { not(claim) };
    let is_flag = |condition: &Condition| condition.expr.as_ref().is_some_and(|it| it.place_root().is_some());
    match open[..] {
        [(condition, wanted), ..] if condition.expr.is_none() => vec![(stated(wanted), false)],
        [(set, wanted), (clear, other), ..]
            if is_flag(set) && wanted != other && set.expr.as_ref().map(not) == clear.expr =>
        {
            set.expr.iter().map(|flag| (equal(flag, &stated(wanted)), false)).collect()
        }
        _ => open.iter().map(|(it, wanted)| (it.guarding(&stated(*wanted)), !it.is_a_mode)).collect(),
    }
}
