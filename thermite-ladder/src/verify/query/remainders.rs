//! Facts about the quotients and remainders in a query, for attempts in which the solver does not work them out.
//!
//! Each is true of all integers, under the condition that it states. Division is Euclidean.

use indexmap::{IndexMap, IndexSet};

use crate::{
    ir::Int,
    verify::term::{Interval, Linear, Op, Term, Terms},
};

/// Every two of these are compared.
const MAX_DIVISIONS: usize = 10;
const MAX_PRODUCTS: usize = 8;
const MAX_UNREDUCED: usize = 3;
const MAX_DEPTH: u32 = 4;
/// A sum of fewer parts is left to the solver.
const MIN_DIGITS: usize = 3;

/// The dividend and the divisor.
pub(super) type Division = [Term; 2];

fn where_positive(terms: &mut Terms, divisor: Term, facts: impl IntoIterator<Item = Term>) -> Term {
    let (is_positive, facts) = (terms.le(Term::ONE, divisor), terms.all(facts));
    terms.implies(is_positive, facts)
}

/// If `dividend - taken` is a possible remainder, it is the remainder, and the quotient is `times`. For a `taken` that
/// is `times` the divisor.
fn by_subtracting(terms: &mut Terms, [dividend, divisor]: Division, taken: Term, times: Term) -> Term {
    let (left, quotient, remainder) =
        (terms.sub(dividend, taken), terms.div(dividend, divisor), terms.modulo(dividend, divisor));
    let (is_remainder, both) = (
        terms.between(Term::ZERO, left, divisor),
        [terms.identical(remainder, left), terms.identical(quotient, times)],
    );
    let both = terms.all(both);
    terms.implies(is_remainder, both)
}

pub(super) fn range(terms: &mut Terms, [dividend, divisor]: Division) -> Term {
    let remainder = terms.modulo(dividend, divisor);
    let spare = terms.sum([(Int::ONE, divisor), (Int::NEG_ONE, remainder), (Int::NEG_ONE, Term::ONE)]);
    let facts = [remainder, spare].map(|it| terms.declare_range(it, &Interval::NATURAL));
    where_positive(terms, divisor, facts)
}

/// The range of a remainder, and the quotients from -1 to 1.
pub(super) fn of_one(terms: &mut Terms, division @ [_, divisor]: Division) -> Term {
    let mut facts = vec![range(terms, division)];
    for times in -1..=1 {
        let (taken, times) = (terms.scale(divisor, times), terms.int(times));
        facts.push(by_subtracting(terms, division, taken, times));
    }
    where_positive(terms, divisor, facts)
}

pub(super) fn identity(terms: &mut Terms, [dividend, divisor]: Division) -> Term {
    let (quotient, remainder) = (terms.div(dividend, divisor), terms.modulo(dividend, divisor));
    let whole = terms.mul(divisor, quotient);
    let total = terms.add(whole, remainder);
    let is_total = terms.identical(dividend, total);
    where_positive(terms, divisor, [is_total])
}

/// A number that is congruent to `term`, in which each unknown, and each part of a part, is reduced.
fn reduced(terms: &mut Terms, term: Term, divisor: Term, depth: u32, facts: &mut Vec<Term>) -> Term {
    let args = terms.args(term);
    let is_compound = matches!(terms.op(term), Op::Sum(_) | Op::Mul) && depth > 0;
    let mut remainder = |terms: &mut Terms, part: Term| {
        let inner = reduced(terms, part, divisor, depth - 1, facts);
        let [plain, of_inner] = [part, inner].map(|it| terms.modulo(it, divisor));
        facts.extend([
            terms.identical(plain, of_inner),
            of_one(terms, [part, divisor]),
            of_one(terms, [inner, divisor]),
        ]);
        plain
    };
    if !is_compound {
        return term;
    }
    let parts: Vec<Term> = args.iter().map(|&part| remainder(terms, part)).collect();
    let whole = terms.rebuild(term, &parts);
    if *terms.op(term) == Op::Mul {
        let is_zero = [parts[0], parts[1]].map(|part| terms.identical(part, Term::ZERO));
        let (is_zero, vanishes) = (terms.any(is_zero), terms.identical(whole, Term::ZERO));
        facts.push(terms.implies(is_zero, vanishes));
    }
    whole
}

/// The remainder of a sum or a product depends only on those of its parts.
fn congruences(terms: &mut Terms, [dividend, divisor]: Division) -> Term {
    let mut facts = Vec::new();
    let simpler = reduced(terms, dividend, divisor, MAX_DEPTH, &mut facts);
    let [a, b] = [dividend, simpler].map(|it| terms.modulo(it, divisor));
    facts.extend([terms.identical(a, b), of_one(terms, [simpler, divisor])]);
    where_positive(terms, divisor, facts)
}

/// `term` with `new` for `old`, within sums and products only, so that it is a polynomial in that.
fn with_part(terms: &mut Terms, term: Term, [old, new]: [Term; 2], depth: u32) -> Term {
    if term == old {
        return new;
    }
    if depth == 0 || !matches!(terms.op(term), Op::Sum(_) | Op::Mul) {
        return term;
    }
    let parts: Vec<Term> = terms.args(term).iter().map(|&part| with_part(terms, part, [old, new], depth - 1)).collect();
    terms.rebuild(term, &parts)
}

/// An unknown that holds a remainder may give way to the number that it was taken of, as in a total that is kept reduced.
fn unreduced(terms: &mut Terms, [dividend, divisor]: Division, [number, other]: Division) -> Vec<Term> {
    let is_a_call = terms.func(number).is_some();
    let mut unknowns = terms.subterms([dividend]);
    unknowns.retain(|&it| is_a_call && other == divisor && it != divisor && matches!(terms.op(it), Op::Const(_)));
    let mut facts = Vec::new();
    for unknown in unknowns {
        let whole = with_part(terms, dividend, [unknown, number], MAX_DEPTH);
        if whole != dividend && dividend != unknown && facts.len() < MAX_UNREDUCED {
            let [held, a, b] = [number, dividend, whole].map(|it| terms.modulo(it, divisor));
            let (holds_it, are_alike) = (terms.identical(unknown, held), terms.identical(a, b));
            let fact = terms.implies(holds_it, are_alike);
            facts.push(where_positive(terms, divisor, [fact]));
        }
    }
    facts
}

/// Of two divisions by one number: the quotients are in order, and one gives the other if the dividends are near.
fn by_one_divisor(terms: &mut Terms, own @ [a, divisor]: Division, [b, other]: Division) -> Term {
    let ([of_a, of_b], left) = ([a, b].map(|it| terms.div(it, divisor)), terms.modulo(b, divisor));
    let mut facts = Vec::new();
    for [low, high, of_low, of_high] in [[a, b, of_a, of_b], [b, a, of_b, of_a]] {
        let (before, after) = (terms.le(low, high), terms.le(of_low, of_high));
        facts.push(terms.implies(before, after));
    }
    for more in -1..=1 {
        let (taken, times) =
            (terms.sum([(Int::ONE, b), (Int::NEG_ONE, left), (more.into(), divisor)]), terms.offset(of_b, more));
        facts.push(by_subtracting(terms, own, taken, times));
    }
    let (is_same, facts) = (terms.identical(divisor, other), where_positive(terms, divisor, facts));
    terms.implies(is_same, facts)
}

/// A remainder by a multiple of a divisor is as good as the number that it was taken of.
fn by_a_multiple(terms: &mut Terms, [dividend, large]: Division, [multiple, small]: Division) -> Term {
    let (left, excess) = (terms.modulo(dividend, large), terms.modulo(multiple, small));
    let [a, b] = [dividend, left].map(|it| terms.modulo(it, small));
    let facts = [terms.identical(a, b), of_one(terms, [left, small])];
    let premises = [terms.identical(large, multiple), terms.identical(excess, Term::ZERO), terms.le(Term::ONE, large)];
    let (premise, facts) = (terms.all(premises), where_positive(terms, small, facts));
    terms.implies(premise, facts)
}

/// What ties the divisions by unknowns to their parts, to each other and to the products.
pub(super) fn relations(terms: &mut Terms, divisions: &[Division], products: &[[Term; 2]]) -> Vec<Term> {
    let (divisions, mut facts) = (&divisions[..divisions.len().min(MAX_DIVISIONS)], Vec::new());
    for (position, &own @ [_, divisor]) in divisions.iter().enumerate() {
        facts.push(congruences(terms, own));
        for &other in &divisions[..position] {
            facts.push(by_one_divisor(terms, own, other));
            facts.extend([unreduced(terms, own, other), unreduced(terms, other, own)].concat());
            if other[1] != divisor {
                facts.extend([by_a_multiple(terms, own, other), by_a_multiple(terms, other, own)]);
            }
        }
        for &[a, b] in products.iter().take(MAX_PRODUCTS) {
            for (factor, times) in [(a, b), (b, a)] {
                let (product, is_divisor) = (terms.mul(a, b), terms.identical(factor, divisor));
                let fact = by_subtracting(terms, own, product, times);
                facts.push(terms.implies(is_divisor, fact));
            }
        }
    }
    facts
}

/// The digits of numbers, in any base: what ties one number's quotients by constants to each other, and a sum of
/// digits at their places to its own quotients.
pub(super) fn digits(terms: &mut Terms, closed: &[Term]) -> Vec<Term> {
    let (mut cuts, mut facts) = (IndexMap::<Term, IndexSet<Int>>::new(), Vec::new());
    let by_constant = |terms: &Terms, term: Term| {
        let divisor = matches!(terms.op(term), Op::Div | Op::Mod).then(|| terms.as_int(terms.arg(term, 1)))??;
        (*divisor > Int::ONE).then(|| (terms.arg(term, 0), divisor.clone()))
    };
    for &term in closed {
        let Some((dividend, divisor)) = by_constant(terms, term) else { continue };
        match by_constant(terms, dividend).filter(|_| *terms.op(dividend) == Op::Div) {
            Some((whole, first)) => {
                let [inner, both] = [divisor.clone(), &first * &divisor].map(|it| terms.int(it));
                let (twice, once) = (terms.div(dividend, inner), terms.div(whole, both));
                facts.push(terms.identical(twice, once));
                cuts.entry(whole).or_default().insert(first * divisor);
            }
            None => _ = cuts.entry(dividend).or_default().insert(divisor),
        }
    }
    for (whole, mut cuts) in cuts {
        cuts.sort();
        for (low, high) in cuts.iter().zip(cuts.iter().skip(1)).filter(|(low, high)| (*high % *low).is_zero()) {
            let [low, step, high] = [low.clone(), high / low, high.clone()].map(|it| terms.int(it));
            let (first, once) = (terms.div(whole, low), terms.div(whole, high));
            let twice = terms.div(first, step);
            facts.push(terms.identical(twice, once));
        }
    }
    facts
}

/// A sum of digits at their places has those digits. Equal sums then have equal digits, by congruence.
pub(super) fn places(terms: &mut Terms, sum: Term) -> Option<Term> {
    let Linear { constant, summands } = terms.linear([(Int::ONE, sum)]);
    let mut parts: Vec<(Int, Term)> = summands.into_iter().map(|(digit, place)| (place, digit)).collect();
    parts.sort();
    let is_next = |pair: &[(Int, Term)]| pair[0].0 < pair[1].0 && (&pair[1].0 % &pair[0].0).is_zero();
    if parts.len() < MIN_DIGITS || !constant.is_zero() || !parts[0].0.is_one() || !parts.windows(2).all(is_next) {
        return None;
    }
    let (mut premises, mut facts) = (Vec::new(), Vec::new());
    for (position, (place, digit)) in parts.iter().enumerate() {
        let divisor = terms.int(place.clone());
        let mut read = terms.div(sum, divisor);
        if let Some((next, _)) = parts.get(position + 1) {
            let base = terms.int(next / place);
            premises.push(terms.between(Term::ZERO, *digit, base));
            read = terms.modulo(read, base);
        }
        facts.push(terms.identical(read, *digit));
    }
    let (premise, facts) = (terms.all(premises), terms.all(facts));
    Some(terms.implies(premise, facts))
}
