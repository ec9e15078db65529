//! Asking the solver about inputs near a known one. In a large body that is a far smaller query: all that stays
//! unknown is what the mutated expression reads, and what keeps the known input from reaching it.

use rustc_hash::FxHashSet;

use super::pool::Sample;
use crate::{
    ir::{Expr, ExprKind, NodeId, Value},
    verify::{
        encode::Encoder,
        paths::PathId,
        symbolic::Goals,
        term::{Op, Replacements, Term, Terms},
    },
};

/// Of the samples that do not reach a site, only the latest are weighed.
const MAX_WEIGHED: usize = 120;

/// The whole operation that a site is part of, such as the condition around a literal.
pub(super) fn operation_around(body: &Expr, site: NodeId) -> Option<NodeId> {
    let is_operator = |expr: &&&Expr| {
        matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Cast(..) | ExprKind::Builtin(..))
    };
    let path = body.path_to(site)?;
    Some(path.iter().rev().skip(1).take_while(is_operator).last().map_or(site, |outermost| outermost.id))
}

/// Values for most unknowns of the arguments, from the sample that comes nearest to taking `path`.
pub(super) fn pins(
    encoder: &mut Encoder,
    goals: &Goals,
    (path, operation): (PathId, Term),
    samples: &[Sample],
) -> Option<Replacements> {
    let decisions: Vec<Term> = goals.paths.decisions(path).collect();
    let decisions: Vec<Term> = decisions.into_iter().map(|decision| encoder.plain(decision)).collect();
    let (terms, inputs) = (&mut encoder.terms, &goals.inputs.first()?.1);
    let weighed = samples.iter().rev().take(MAX_WEIGHED).map(|sample| {
        let mut pins = Replacements::default();
        inputs.iter().zip(&sample.trial.args).for_each(|((term, _), value)| pin(terms, *term, value, &mut pins));
        let mut known = pins.clone();
        let missed = decisions
            .iter()
            .copied()
            .filter(|&decision| terms.rewrite(decision, &mut known, &mut |_, term| term) != Term::TRUE);
        (missed.collect::<Vec<_>>(), pins)
    });
    let (missed, mut pins) = weighed.min_by_key(|(missed, _)| missed.len())?;
    let mut free = FxHashSet::default();
    terms.unseen(missed.into_iter().chain([operation]), &mut free);
    pins.retain(|unknown, _| !free.contains(unknown));
    Some(pins)
}

/// Follows the shape that [`Encoder::fresh`] gives a value. Collections are left unknown.
fn pin(terms: &mut Terms, term: Term, value: &Value, pins: &mut Replacements) {
    let args = terms.args(term);
    match (terms.op(term), value) {
        (Op::Const(_), Value::Bool(value)) => drop(pins.insert(term, Terms::bool(*value))),
        (Op::Const(_), Value::Int(value)) => drop(pins.insert(term, terms.int(value.clone()))),
        (Op::Construct(_), Value::Data(_, fields)) => {
            args.iter().zip(&**fields).for_each(|(&field, value)| pin(terms, field, value, pins))
        }
        (Op::Ite, Value::Data(variant, _)) => {
            let is_first = terms.is(args[1], *variant) != Term::FALSE;
            pins.insert(args[0], Terms::bool(is_first));
            pin(terms, args[if is_first { 1 } else { 2 }], value, pins);
        }
        _ => {}
    }
}
