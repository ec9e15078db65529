//! Bends a seeded input towards a `req` that ties lengths and numbers to each other, which chance seldom meets.

use super::build::{as_comparison, as_length, free_locals};
use crate::{
    interp::{Head, World, sample::Sampler},
    ir::{CompareOp, Contract, Expr, ExprKind, Int, Value},
};

/// No sequence is made longer.
const MAX_LENGTH: usize = 24;
const MAX_SLACK: usize = 6;

/// Sets a parameter, or its length, wherever a conjunct of `req` compares that with the others and is false.
pub(super) fn conform(world: World, contract: &Contract, sampler: &mut Sampler, args: &mut [Value]) {
    let value = |args: &[Value], spec: &Expr| world.evaluate(&contract.locals, &Head::of_entry(args), None, spec).0;
    for conjunct in contract.requires.iter().flat_map(Expr::conjuncts) {
        let Some((left, op, right)) = as_comparison(conjunct) else { continue };
        // Inputs that all lay on the edge of `req` would make that seem the rule.
        let slack = sampler.late_index(MAX_SLACK) as i64;
        let gap = match op {
            CompareOp::Lt => -1 - slack,
            CompareOp::Le => -slack,
            CompareOp::Eq => 0,
            CompareOp::Ge => slack,
            CompareOp::Gt | CompareOp::Ne => 1 + slack,
        };
        for (set, other, gap) in [(left, right, gap), (right, left, -gap)] {
            if value(args, conjunct).is_none_or(|holds| holds.is_true()) {
                break;
            }
            let sequence = as_length(set.peeled());
            let ExprKind::Local(param) = sequence.unwrap_or(set).peeled().kind else { continue };
            let Some(Value::Int(bound)) = value(args, other).filter(|_| !free_locals(other).contains(&param)) else {
                continue;
            };
            let (ty, wanted) = (contract.locals[param.index()].ty.peeled(), bound + Int::from(gap));
            let new = match (sequence, &args[param.index()], ty.element()) {
                (None, ..) => ty.as_int().filter(|ty| ty.contains(&wanted)).map(|_| Value::Int(wanted)),
                (Some(_), Value::Seq(old), Some(element)) => {
                    let length = usize::try_from(&wanted).ok().filter(|length| *length <= MAX_LENGTH);
                    let each = |at: usize| old.get(at).cloned().or_else(|| sampler.value(element));
                    length.and_then(|length| (0..length).map(each).collect()).map(Value::seq)
                }
                (Some(_), ..) => None,
            };
            new.into_iter().for_each(|new| args[param.index()] = new);
        }
    }
}
