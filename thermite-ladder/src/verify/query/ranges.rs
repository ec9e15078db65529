//! Narrowing each unknown to the range that a formula gives it outright. That settles many of its case splits, and
//! keeps bit-vectors narrow.
//!
//! Only a conjunct of the whole formula gives a range, and the query then asserts that range, so no model is lost.

use rustc_hash::FxHashMap;

use crate::{
    ir::Int,
    verify::term::{Interval, Op, Replacements, Term, Terms},
};

/// For each unknown that a conjunct compares with a number, a new one of the narrower range. Putting those in their
/// place keeps every model, since a query asserts each unknown's range.
pub(super) fn narrowed(terms: &mut Terms, formula: Term) -> Replacements {
    let (mut ranges, mut order) = (FxHashMap::<Term, Interval>::default(), Vec::new());
    for conjunct in terms.conjuncts(formula) {
        let is_negated = *terms.op(conjunct) == Op::Not;
        let atom = if is_negated { terms.arg(conjunct, 0) } else { conjunct };
        if *terms.op(atom) != Op::Le {
            continue;
        }
        let (low, high) = (terms.arg(atom, is_negated.into()), terms.arg(atom, (!is_negated).into()));
        let gap = Int::from(u8::from(is_negated));
        let (unknown, range) = match (terms.as_int(low), terms.as_int(high)) {
            (Some(low), None) => (high, Interval { low: Some(low + gap), high: None }),
            (None, Some(high)) => (low, Interval { low: None, high: Some(high - gap) }),
            _ => continue,
        };
        if let Op::Const(_) = terms.op(unknown) {
            order.extend((!ranges.contains_key(&unknown)).then_some(unknown));
            let known = ranges.entry(unknown).or_insert_with(|| terms.interval(unknown).clone());
            *known = known.meet(&range);
        }
    }
    order.retain(|unknown| ranges[unknown].ends().is_none_or(|(low, high)| low <= high));
    order.into_iter().map(|unknown| (unknown, terms.constant_in(ranges[&unknown].clone()))).collect()
}
