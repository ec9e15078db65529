//! What can be said of the bit functions in plain integers. Their whole meaning is in [`super::shadow`].
//!
//! Each lemma is true of the operator on words, under the condition that it states. The `axioms` tests evaluate them
//! all.

use super::{Axiom, Builder, Grounding};
use crate::{
    ir::{BitOp, Int, MAX_SHIFT, ShiftOp, power_of_two},
    verify::term::{Func, Interval, Sort, Term, Terms},
};

const MAX_COMPARED: usize = 4;

/// Two shifts in one direction are one shift, while that stays within the word.
pub(super) fn composed_shifts(terms: &mut Terms, all: &[Term]) -> Vec<Term> {
    let mut facts = Vec::new();
    for &outer in all {
        let Some(func @ Func::Shift(_, bits)) = terms.func(outer).filter(|_| terms.is_closed(outer)) else { continue };
        let inner = terms.arg(outer, 0);
        if terms.func(inner) == Some(func) {
            let (value, first, second) = (terms.arg(inner, 0), terms.arg(inner, 1), terms.arg(outer, 1));
            let total = terms.add(first, second);
            let mut premises = [first, second, total].map(|by| terms.lies_in(by, &Interval::new(0, bits - 1))).to_vec();
            premises.push(terms.lies_in(value, &Interval::unsigned(bits)));
            let at_once = terms.apply(func, &[value, total], Sort::INT);
            let (premise, same) = (terms.all(premises), terms.identical(outer, at_once));
            facts.push(terms.implies(premise, same));
        }
    }
    facts
}

/// That a masked index is less than, equal to or greater than each other index of its sequence. Only a comparison that
/// the query holds is read in bit-vectors.
pub(super) fn compared_indices(terms: &mut Terms, all: &[Term]) -> Vec<Term> {
    let reads = all.iter().filter(|&&it| terms.func(it) == Some(Func::At) && terms.is_closed(it));
    let reads: Vec<[Term; 2]> = reads.map(|&read| [0, 1].map(|position| terms.arg(read, position))).collect();
    let is_masked = |index| terms.subterms([index]).iter().any(|&it| matches!(terms.func(it), Some(Func::Bits(..))));
    let (masked, plain): (Vec<[Term; 2]>, Vec<[Term; 2]>) = reads.into_iter().partition(|[_, index]| is_masked(*index));
    let pairs = masked.iter().flat_map(|a| plain.iter().filter(|b| a[0] == b[0]).map(|b| [a[1], b[1]]));
    let ordered = |[a, b]: [Term; 2]| {
        let cases = [terms.lt(a, b), terms.identical(a, b), terms.lt(b, a)];
        terms.any(cases)
    };
    pairs.take(MAX_COMPARED).map(ordered).collect()
}

impl Builder<'_, '_> {
    pub(super) fn bit_lemmas(&mut self, term: Term, args: &[Term]) -> Vec<Axiom> {
        let func = self.encoder.terms.func(term);
        let mut axioms = Vec::new();
        if !self.tuning.bits {
            let facts = match func {
                Some(Func::Bits(op, bits)) => self.bounds_of_bitwise(op, bits, term, args),
                Some(Func::Shift(op, bits)) => self.shift_by_cases(op, bits, term, args),
                _ => self.zero_has_no_bits(term, args),
            };
            axioms.push(self.axiom(&[&[term]], Term::TRUE, facts).grounded(Grounding::Always));
            axioms.extend(self.bit_of(term, args));
        }
        axioms
    }

    fn bounds_of_bitwise(&mut self, op: BitOp, bits: u32, result: Term, args: &[Term]) -> Term {
        let terms = &mut self.encoder.terms;
        let [a_fits, b_fits] = [args[0], args[1]].map(|arg| terms.lies_in(arg, &Interval::unsigned(bits)));
        let (both_fit, sum, same) =
            (terms.and(a_fits, b_fits), terms.add(args[0], args[1]), terms.identical(args[0], args[1]));
        let mut facts = Vec::new();
        for (operand, other, fits) in [(args[0], args[1], a_fits), (args[1], args[0], b_fits)] {
            let bound = match op {
                BitOp::And => terms.le(result, operand),
                BitOp::Or => terms.le(operand, result),
                BitOp::Xor => {
                    let (is_zero, stays) = (terms.identical(other, Term::ZERO), terms.identical(result, operand));
                    terms.implies(is_zero, stays)
                }
            };
            facts.push(terms.implies(fits, bound));
        }
        let when_same = terms.identical(result, if op == BitOp::Xor { Term::ZERO } else { args[0] });
        let both = [terms.le(result, sum), terms.implies(same, when_same)];
        let both = terms.all(both);
        facts.push(terms.implies(both_fit, both));
        terms.all(facts)
    }

    pub(super) fn bounds_of_wide_bits(&mut self, op: BitOp, result: Term, args: &[Term]) -> Axiom {
        let terms = &mut self.encoder.terms;
        let most = if op == BitOp::And { terms.min(args[0], args[1]) } else { terms.add(args[0], args[1]) };
        let natural = [args[0], args[1]].map(|operand| terms.le(Term::ZERO, operand));
        let bounds = [terms.le(Term::ZERO, result), terms.le(result, most)];
        let (natural, bounds) = (terms.all(natural), terms.all(bounds));
        self.axiom(&[&[result]], natural, bounds).grounded(Grounding::Always)
    }

    pub(super) fn bounds_of_wide_shift(&mut self, op: ShiftOp, result: Term, args: &[Term]) -> Axiom {
        let terms = &mut self.encoder.terms;
        let premises = [terms.le(Term::ZERO, args[0]), terms.lies_in(args[1], &Interval::new(0, MAX_SHIFT))];
        let bounds = match op {
            ShiftOp::Left => terms.le(args[0], result),
            ShiftOp::Right => terms.is_range(result, result, args[0]),
        };
        let premises = terms.all(premises);
        self.axiom(&[&[result]], premises, bounds).grounded(Grounding::Always)
    }

    /// A power of two is always given as a table; any other shift only when the tuning is eager.
    fn shift_by_cases(&mut self, op: ShiftOp, bits: u32, result: Term, args: &[Term]) -> Term {
        let terms = &mut self.encoder.terms;
        let (is_one, fits) = (terms.identical(args[0], Term::ONE), terms.lies_in(args[0], &Interval::unsigned(bits)));
        let mut cases = Vec::new();
        for amount in (0..bits).filter(|_| op == ShiftOp::Left || self.tuning.eager) {
            let (by, power) = (terms.int(amount), terms.int(power_of_two(amount)));
            let value = match op {
                ShiftOp::Left if self.tuning.eager => {
                    let kept = terms.low_bits(args[0], bits - amount);
                    terms.mul(kept, power)
                }
                ShiftOp::Left => power,
                ShiftOp::Right => terms.div(args[0], power),
            };
            let (is_amount, has_value) = (terms.identical(args[1], by), terms.identical(result, value));
            cases.push(terms.implies(is_amount, has_value));
        }
        cases.extend((op == ShiftOp::Right).then(|| terms.le(result, args[0])));
        let cases = terms.all(cases);
        terms.implies(if op == ShiftOp::Left && !self.tuning.eager { is_one } else { fits }, cases)
    }

    fn zero_has_no_bits(&mut self, term: Term, args: &[Term]) -> Term {
        let terms = &mut self.encoder.terms;
        let is_zero = terms.identical(args[0], Term::ZERO);
        match terms.func(term) {
            Some(Func::BitTest) => {
                let possible = [terms.lies_in(args[1], &Interval::new(0, 63)), terms.not(is_zero)];
                let possible = terms.all(possible);
                let ones = terms.int(power_of_two(64) - Int::ONE);
                let is_full = [terms.identical(args[0], ones), terms.lies_in(args[1], &Interval::new(0, 63))];
                let is_full = terms.all(is_full);
                let facts = [terms.implies(term, possible), terms.implies(is_full, term)];
                terms.all(facts)
            }
            Some(Func::CountOnes(_)) => {
                let is_none = terms.identical(term, Term::ZERO);
                terms.implies(is_zero, is_none)
            }
            _ => Term::TRUE,
        }
    }

    /// A word as an array of bits: each bit of a result in terms of the operands' bits.
    fn bit_of(&mut self, word: Term, args: &[Term]) -> Option<Axiom> {
        let terms = &mut self.encoder.terms;
        let (func, position) = (terms.func(word)?, terms.variable(Sort::INT));
        if !matches!(func, Func::BitSet | Func::BitClear | Func::Bits(_, 64)) {
            return None;
        }
        let [bit, a, b] =
            [word, args[0], args[1]].map(|word| terms.apply(Func::BitTest, &[word, position], Sort::BOOL));
        let is_it = [terms.identical(position, args[1]), terms.lies_in(position, &Interval::new(0, 63))];
        let is_it = terms.all(is_it);
        let expected = match func {
            Func::Bits(BitOp::And, _) => terms.and(a, b),
            Func::Bits(BitOp::Or, _) => terms.or(a, b),
            Func::Bits(BitOp::Xor, _) => terms.compare(crate::ir::CompareOp::Ne, a, b),
            _ => terms.ite(is_it, Terms::bool(func == Func::BitSet), a),
        };
        Some(self.equation(&[&[bit]], &[], bit, expected))
    }
}
