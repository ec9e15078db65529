//! The bit operators of specs, which work on integers of any size and lose no bits.
//!
//! The solver knows bit operators only on words. On operands that fit a word, and a result that does, the operator on
//! that word is the exact one. So an exact operator is a choice among a few words, each under the condition that it is
//! wide enough, and last a function of which only the sign is known. Any choice of words is sound. The first is the
//! type that the operands have in the source, since a body's operator then gives the very same term.

use rustc_hash::FxHashMap;

use super::{Func, Interval, Op, Sort, Term, Terms, bits::Word};
use crate::ir::{BitOp, Int, IntTy, MAX_SHIFT, ShiftOp, power_of_two};

/// The largest amount, other than a constant, by which a proof can follow a shift to the left.
const MAX_VARIABLE_SHIFT: u32 = 64;

/// A condition, and the value where it holds.
type Case = (Term, Term);

impl Terms {
    pub(crate) fn exact_bitwise(&mut self, op: BitOp, a: Term, b: Term, usual: IntTy) -> Term {
        let ranges = [a, b].map(|operand| self.likely_range(operand, usual));
        let mut cases = vec![self.on_word(op, [a, b], [usual; 2].map(Interval::of), usual.into())];
        let wider =
            Word::holding(&ranges[0].hull(&ranges[1])).filter(|word| !word.range().is_within(&Interval::of(usual)));
        cases.extend(wider.map(|word| self.on_word(op, [a, b], ranges, word)));
        if cases.iter().all(|&(fits, _)| fits != Term::TRUE)
            && let Some(value) = self.with_constant(op, a, b).or_else(|| self.with_constant(op, b, a))
        {
            return value;
        }
        let otherwise = self.apply(Func::WideBits(op), &[a.min(b), a.max(b)], Sort::INT);
        self.first_case(cases, otherwise)
    }

    /// For operands in these ranges, which the word holds.
    fn on_word(&mut self, op: BitOp, operands: [Term; 2], ranges: [Interval; 2], word: Word) -> Case {
        let [a_fits, b_fits] = [0, 1].map(|side| self.lies_in(operands[side], &ranges[side]));
        // One operand with no high bits clears those of the other.
        if op == BitOp::And && !word.is_signed {
            return (self.or(a_fits, b_fits), self.bitwise(op, operands[0], operands[1], word));
        }
        let [a, b] = [0, 1].map(|side| self.within(operands[side], ranges[side].clone()));
        (self.and(a_fits, b_fits), self.bitwise(op, a, b, word))
    }

    /// In plain arithmetic, for any other operand, if the constant has few runs of ones.
    fn with_constant(&mut self, op: BitOp, constant: Term, other: Term) -> Option<Term> {
        let mask = self.as_int(constant)?.clone();
        let common = if mask < Int::ZERO {
            let cleared = self.masked(other, &!mask)?;
            self.sub(other, cleared)
        } else {
            let kept = self.masked(other, &mask)?;
            self.within(kept, Interval::new(0, mask))
        };
        Some(self.by_common_bits(op, constant, other, common))
    }

    /// `!value`, which flips the bits of `ty` and no others. A signed type and `int` have all.
    pub(crate) fn exact_not(&mut self, value: Term, ty: IntTy) -> Term {
        let Some(ones) = ty.highest().filter(|_| !ty.is_signed()) else {
            return self.sum([(Int::NEG_ONE, Term::ONE), (Int::NEG_ONE, value)]);
        };
        let low = self.wrap(value, ty);
        self.sum([(ones, Term::ONE), (Int::ONE, value), (Int::from(-2), low)])
    }

    pub(crate) fn exact_shift(&mut self, op: ShiftOp, value: Term, by: Term, usual: IntTy) -> Term {
        if let Some(by) = self.as_int(by).and_then(|by| u32::try_from(by).ok()).filter(|&by| by <= MAX_SHIFT) {
            let power = self.int(power_of_two(by));
            return if op == ShiftOp::Left { self.scale(value, power_of_two(by)) } else { self.div(value, power) };
        }
        let cases = match (op, self.as_int(value).cloned()) {
            (ShiftOp::Left, Some(factor)) => self.multiples_of_a_power(factor, by, usual),
            (ShiftOp::Left, None) => Vec::from_iter(self.shifted_left(value, by, usual)),
            (ShiftOp::Right, _) => {
                let wider = Word::holding(&self.likely_range(value, usual));
                let wider = wider.filter(|word| !word.range().is_within(&Interval::of(usual)));
                [usual.into()].into_iter().chain(wider).map(|word| self.shifted_right(value, by, word)).collect()
            }
        };
        let otherwise = self.apply(Func::WideShift(op), &[value, by], Sort::INT);
        self.first_case(cases, otherwise)
    }

    /// `(value << by) as ty`. Where the shift is specified, `value` may be any integer with the same low bits.
    pub(crate) fn wrapped_shift_left(&mut self, value: Term, by: Term, ty: IntTy) -> Term {
        let is_short = self.lies_in(by, &Interval::new(0, Word::from(ty).bits - 1));
        let short = self.shift(ShiftOp::Left, value, by, ty.into());
        let is_specified = self.lies_in(by, &Interval::new(0, MAX_SHIFT));
        let unspecified = self.apply(Func::WideShift(ShiftOp::Left), &[value, by], Sort::INT);
        let unspecified = self.wrap(unspecified, ty);
        self.first_case(vec![(is_short, short), (is_specified, Term::ZERO)], unspecified)
    }

    fn multiples_of_a_power(&mut self, factor: Int, by: Term, usual: IntTy) -> Vec<Case> {
        let mut words = vec![Word::from(usual.unsigned()), IntTy::U64.into()];
        words.dedup();
        let mut cases = Vec::new();
        for word in words {
            let power = self.shift(ShiftOp::Left, Term::ONE, by, word);
            cases.push((self.lies_in(by, &Interval::new(0, word.bits - 1)), self.scale(power, factor.clone())));
        }
        let is_last = self.lies_in(by, &Interval::new(MAX_VARIABLE_SHIFT, MAX_VARIABLE_SHIFT));
        cases.push((is_last, self.int(factor * power_of_two(MAX_VARIABLE_SHIFT))));
        cases
    }

    fn shifted_left(&mut self, value: Term, by: Term, usual: IntTy) -> Option<Case> {
        let most = self.interval(by).high.as_ref().and_then(|most| u32::try_from(most).ok());
        let most = most.map_or(MAX_VARIABLE_SHIFT, |most| most.min(MAX_VARIABLE_SHIFT));
        // With 1 in the range, the word is also wider than any amount.
        let range = self.likely_range(value, usual).hull(&Interval::new(0, 1));
        let word = Word::holding(&range.times(&Interval::new(1, power_of_two(most))))?;
        let fit = [self.lies_in(value, &range), self.lies_in(by, &Interval::new(0, most))];
        Some((self.all(fit), self.shift(ShiftOp::Left, value, by, word)))
    }

    fn shifted_right(&mut self, value: Term, by: Term, word: Word) -> Case {
        let fit = [self.lies_in(value, &word.range()), self.le(Term::ZERO, by)];
        let (value, last, minus_one) = (self.within(value, word.range()), self.int(word.bits - 1), self.int(-1));
        let (is_short, is_negative) = (self.le(by, last), self.lt(value, Term::ZERO));
        let (short, sign) = (self.shift(ShiftOp::Right, value, by, word), self.ite(is_negative, minus_one, Term::ZERO));
        (self.all(fit), self.ite(is_short, short, sign))
    }

    fn first_case(&mut self, cases: Vec<Case>, otherwise: Term) -> Term {
        cases.into_iter().rev().fold(otherwise, |later, (holds, value)| self.ite(holds, value, later))
    }

    /// A guess, which nothing relies on: the range if no value is unspecified, and each unknown lies in `usual`.
    fn likely_range(&self, term: Term, usual: IntTy) -> Interval {
        self.likely_range_within(term, &Interval::of(usual), &mut FxHashMap::default())
    }

    fn likely_range_within(&self, term: Term, usual: &Interval, done: &mut FxHashMap<Term, Interval>) -> Interval {
        let own = self.interval(term);
        if let Some(known) = Some(own).filter(|own| own.ends().is_some()).or(done.get(&term)) {
            return known.clone();
        }
        let mut args = self.args(term).to_vec();
        let mut of = |part: Term| self.likely_range_within(part, usual, done);
        let guess = match self.op(term) {
            Op::Ite => {
                args.retain(|&part| {
                    self.sort(part) == Sort::INT
                        && !matches!(self.func(part), Some(Func::Unknown(_) | Func::WideBits(_) | Func::WideShift(_)))
                });
                args.into_iter().map(of).reduce(|a, b| a.hull(&b))
            }
            Op::Inlined => Some(of(args[0])),
            op @ (Op::Sum(_) | Op::Mul | Op::Div | Op::Mod | Op::Within(_)) => {
                let ranges: Vec<Interval> = args.into_iter().map(&mut of).collect();
                Some(Interval::of_operator(op, &Vec::from_iter(&ranges)))
            }
            _ => None,
        };
        let guess = guess.filter(|guess| guess.ends().is_some_and(|(low, high)| low <= high));
        done.entry(term).or_insert(guess.unwrap_or_else(|| usual.clone())).clone()
    }
}
