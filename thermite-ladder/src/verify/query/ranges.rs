//! Narrowing each unknown to the range that a formula gives it outright. That settles many of its case splits, and
//! keeps bit-vectors narrow.
//!
//! Only a conjunct of the whole formula gives a range, and the query then asserts that range, so no model is lost.

use rustc_hash::FxHashMap;

use crate::{
    ir::Int,
    verify::term::{Func, Interval, Op, Replacements, Term, Terms},
};

/// For each unknown that a conjunct compares with a number, a new one of the narrower range, and for each that a
/// conjunct fixes, its value. Putting those in their place keeps every model, since a query asserts each unknown's range.
pub(super) fn narrowed(terms: &mut Terms, formula: Term) -> Replacements {
    let (mut ranges, mut order) = (FxHashMap::<Term, Interval>::default(), Vec::new());
    let mut fixed = Replacements::default();
    let mut narrow = |terms: &Terms, unknown: Term, range: Interval| {
        if let Op::Const(_) = terms.op(unknown) {
            order.extend((!ranges.contains_key(&unknown)).then_some(unknown));
            let known = ranges.entry(unknown).or_insert_with(|| terms.interval(unknown).clone());
            *known = known.meet(&range);
        }
    };
    for conjunct in terms.conjuncts(formula) {
        if matches!(terms.op(conjunct), Op::Eq | Op::Apply(Func::Same)) {
            let (a, b) = (terms.arg(conjunct, 0), terms.arg(conjunct, 1));
            let is_value = |it| {
                terms.as_int(it).is_some()
                    || (terms.func(it) == Some(Func::Literal)
                        && terms.is_ground(it)
                        && terms.args(it).iter().all(|&element| terms.as_int(element).is_some()))
            };
            let is_fixed =
                |&(unknown, value): &(Term, Term)| matches!(terms.op(unknown), Op::Const(_)) && is_value(value);
            fixed.extend([(a, b), (b, a)].into_iter().find(is_fixed));
        }
        let is_negated = *terms.op(conjunct) == Op::Not;
        let atom = if is_negated { terms.arg(conjunct, 0) } else { conjunct };
        if let Some(unknown) = nonzero(terms, atom, is_negated).filter(|&it| terms.interval(it).is_at_least(&Int::ZERO))
        {
            narrow(terms, unknown, Interval { low: Some(Int::ONE), high: None });
        }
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
        narrow(terms, unknown, range);
    }
    order.retain(|unknown| ranges[unknown].ends().is_none_or(|(low, high)| low <= high));
    order.into_iter().map(|unknown| (unknown, terms.constant_in(ranges[&unknown].clone()))).chain(fixed).collect()
}

/// What an equation, or its negation, says is not zero: `x != 0`, or `x.count_ones() == 1`.
fn nonzero(terms: &Terms, atom: Term, is_negated: bool) -> Option<Term> {
    let (Op::Eq, &[number, other]) = (terms.op(atom), &*terms.args(atom)) else { return None };
    match (number, is_negated) {
        (Term::ZERO, true) => Some(other),
        (Term::ONE, false) => matches!(terms.func(other)?, Func::CountOnes(_)).then(|| terms.arg(other, 0)),
        _ => None,
    }
}

/// The formula, with each comparison that is one of its conjuncts taken as settled in the others.
pub(super) fn propagated(terms: &mut Terms, formula: Term) -> Term {
    let literal = |terms: &Terms, conjunct: Term| {
        let is_negated = *terms.op(conjunct) == Op::Not;
        let atom = if is_negated { terms.arg(conjunct, 0) } else { conjunct };
        let is_plain =
            matches!(terms.op(atom), Op::Le | Op::Eq | Op::Const(_) | Op::Is(_)) && !terms.has_quantifier(atom);
        is_plain.then_some((atom, Terms::bool(!is_negated)))
    };
    let conjuncts = terms.conjuncts(formula);
    let mut settled: Replacements = conjuncts.iter().filter_map(|&conjunct| literal(terms, conjunct)).collect();
    let mut simplify = |conjunct: Term| match literal(terms, conjunct) {
        // Its own operands are smaller than it, so no two conjuncts can be simplified by each other.
        Some((atom, value)) => {
            let args: Vec<Term> =
                terms.args(atom).iter().map(|&arg| terms.rewrite(arg, &mut settled, &mut |_, it| it)).collect();
            let atom = terms.rebuild(atom, &args);
            terms.identical(atom, value)
        }
        None => terms.rewrite(conjunct, &mut settled, &mut |_, it| it),
    };
    let conjuncts: Vec<Term> = conjuncts.into_iter().map(&mut simplify).collect();
    terms.all(conjuncts)
}
