//! Reading a finished query's integers as bit-vectors, without ever converting between the two in the solver.
//!
//! The *shadow* of an integer is its value modulo `2^width`. Sums, products and masks carry over to shadows whatever
//! their size. A comparison carries over when both sides lie in the signed range of the width, which is either
//! evident from their intervals or left as a condition for the integer side to prove. So every width is sound, and
//! guessing one too small only loses proofs.
//!
//! If all is evident and the query has nothing but integers and `bool`s, the comparisons are replaced, and no integer
//! is left. Otherwise both readings are asserted, and each solver tells the other what it finds.

use std::collections::BTreeSet;

use dashu_int::ops::{BitTest, PowerOfTwo, UnsignedAbs};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    ir::{BitOp, Int, ShiftOp, power_of_two},
    verify::term::{Func, Interval, Op, Replacements, Sort, SortKind, Term, Terms},
};

const MAX_WIDTH: u32 = 136;
/// Every two of this many counts of ones are compared.
const MAX_COUNTS: usize = 5;

pub(crate) fn is_bit_function(func: Func) -> bool {
    operand_width(func).is_some()
}

fn operand_width(func: Func) -> Option<u32> {
    match func {
        Func::Bits(_, bits) | Func::Shift(_, bits) | Func::CountOnes(bits) | Func::TrailingZeros(bits) => Some(bits),
        Func::BitTest | Func::BitSet | Func::BitClear => Some(64),
        _ => None,
    }
}

/// Rewrites or extends the assertions, and adds a twin for each integer probe that has a shadow. Says whether the
/// integers were replaced.
pub(super) fn translate(
    terms: &mut Terms,
    assertions: &mut Vec<Term>,
    probes: &mut Vec<Term>,
    twins: &mut Vec<(usize, usize)>,
    is_opaque: fn(&Terms, Term) -> bool,
) -> bool {
    let all = terms.subterms(assertions.iter().chain(&*probes).copied());
    let needed =
        |&term: &Term| if terms.sort(term) == Sort::INT { signed_width(terms.interval(term)) } else { Some(1) };
    let exact_width = all.iter().map(needed).try_fold(2, |widest, width| Some(width?.max(widest)));
    let operands = all.iter().filter_map(|&term| operand_width(terms.func(term)?)).max();
    let is_plain = |&term: &Term| match terms.op(term) {
        Op::Apply(func) => is_bit_function(*func),
        Op::Triggered { .. } => false,
        _ => matches!(terms.sort(term), Sort::INT | Sort::BOOL),
    };
    let pure_width = exact_width.filter(|&width| width <= MAX_WIDTH && all.iter().all(is_plain));
    let linked = if pure_width.is_some() { Vec::new() } else { linked_to_bits(terms, &all) };
    let operands = operands.unwrap_or(0);
    let width = pure_width.unwrap_or_else(|| guess_width(terms, &linked, operands)).max(operands + 1);
    let mut shadows = Shadows { terms, width, is_opaque, is_pure: pure_width.is_some(), done: Replacements::default() };
    if shadows.is_pure {
        assertions.iter_mut().for_each(|assertion| *assertion = shadows.of(*assertion));
    } else {
        assertions.extend(linked.iter().map(|&term| shadows.bridge(term)));
        let widths: BTreeSet<u32> = all.iter().filter_map(|&term| operand_width(shadows.terms.func(term)?)).collect();
        for (&term, &bits) in linked.iter().flat_map(|term| widths.iter().map(move |bits| (term, bits))) {
            assertions.extend(shadows.narrowness(term, bits));
        }
        let mut open = FxHashSet::default();
        for &term in &all {
            let func = shadows.terms.func(term).filter(|&func| is_bit_function(func) && !shadows.terms.is_closed(term));
            assertions.extend(func.filter(|&func| open.insert(func)).map(|_| shadows.bridge_all(term)));
        }
    }
    let counts: Vec<Term> = all
        .iter()
        .copied()
        .filter(|&term| {
            shadows.done.contains_key(&term) && matches!(shadows.terms.func(term), Some(Func::CountOnes(_)))
        })
        .collect();
    for (&a, &b) in counts.iter().take(MAX_COUNTS).flat_map(|a| counts.iter().take(MAX_COUNTS).map(move |b| (a, b))) {
        assertions.extend(shadows.one_bit_apart(a, b));
    }
    assertions.extend(counts.iter().take(MAX_COUNTS).filter_map(|&count| shadows.is_a_power(count)));
    for position in 0..probes.len() {
        let probe = probes[position];
        if shadows.is_pure && shadows.terms.sort(probe) == Sort::BOOL {
            probes[position] = shadows.of(probe);
        } else if shadows.terms.sort(probe) == Sort::INT && (shadows.is_pure || shadows.done.contains_key(&probe)) {
            twins.push((position, probes.len()));
            probes.push(shadows.of(probe));
        }
    }
    shadows.is_pure
}

fn signed_width(interval: &Interval) -> Option<u32> {
    interval.ends().map(|(low, high)| low.unsigned_abs().max(high.unsigned_abs()).bit_len() as u32 + 1)
}

fn is_arithmetic(terms: &Terms, term: Term) -> bool {
    match terms.op(term) {
        Op::Sum(_) | Op::Mul | Op::Div | Op::Mod | Op::Le => true,
        Op::Ite | Op::Eq => terms.sort(terms.arg(term, 1)) == Sort::INT,
        Op::Apply(func) => is_bit_function(*func),
        _ => false,
    }
}

/// The closed integers and comparisons that are connected, through arithmetic, to a bit function. If one stands under
/// a quantifier, there is no telling which those are, and all are taken.
fn linked_to_bits(terms: &Terms, all: &[Term]) -> Vec<Term> {
    let is_bit = |&term: &Term| terms.func(term).is_some_and(is_bit_function);
    let takes_all = all.iter().any(|term| is_bit(term) && !terms.is_closed(*term));
    let mut neighbours = FxHashMap::<Term, Vec<Term>>::default();
    for &term in all.iter().filter(|&&term| terms.is_closed(term) && is_arithmetic(terms, term)) {
        for &arg in terms.args(term).iter().filter(|&&arg| terms.sort(arg) == Sort::INT && terms.as_int(arg).is_none())
        {
            neighbours.entry(term).or_default().push(arg);
            neighbours.entry(arg).or_default().push(term);
        }
    }
    let is_start = |term: &Term| {
        terms.is_closed(*term)
            && (is_bit(term) || (takes_all && (neighbours.contains_key(term) || terms.as_int(*term).is_some())))
    };
    let mut pending: Vec<Term> = all.iter().copied().filter(is_start).collect();
    let mut reached: FxHashSet<Term> = pending.iter().copied().collect();
    while let Some(term) = pending.pop() {
        pending.extend(neighbours.get(&term).into_iter().flatten().filter(|&&next| reached.insert(next)));
    }
    all.iter().copied().filter(|term| reached.contains(term)).collect()
}

/// Wide enough for the sums of the linked terms, if each unknown is no wider than the operands of the bit functions.
fn guess_width(terms: &Terms, linked: &[Term], operands: u32) -> u32 {
    let mut guessed = FxHashMap::<Term, Interval>::default();
    for &term in linked.iter().filter(|&&term| terms.sort(term) == Sort::INT) {
        let args = terms.args(term);
        let args: Vec<&Interval> = args.iter().map(|arg| guessed.get(arg).unwrap_or(terms.interval(*arg))).collect();
        let derived = Interval::of_operator(terms.op(term), &args).meet(terms.interval(term));
        guessed.insert(term, if derived.ends().is_some() { derived } else { Interval::unsigned(operands) });
    }
    guessed.values().filter_map(signed_width).max().unwrap_or(2).min(2 * operands.max(32) + 2)
}

struct Shadows<'t> {
    terms: &'t mut Terms,
    width: u32,
    /// Of a product or a division: whether its circuit is left out.
    is_opaque: fn(&Terms, Term) -> bool,
    is_pure: bool,
    done: Replacements,
}

impl Shadows<'_> {
    fn vector(&mut self, operator: &str, args: &[Term], bits: u32) -> Term {
        let sort = self.terms.sorts.intern(SortKind::BitVector(bits));
        self.terms.node(Op::BitVector(operator.into()), args, sort)
    }

    fn test(&mut self, operator: &str, a: Term, b: Term) -> Term {
        self.terms.node(Op::BitVector(operator.into()), &[a, b], Sort::BOOL)
    }

    fn number(&mut self, value: impl Into<Int>, bits: u32) -> Term {
        self.vector(&format!("(_ bv{} {bits})", value.into() & (power_of_two(bits) - Int::ONE)), &[], bits)
    }

    fn slice(&mut self, vector: Term, from: u32, bits: u32) -> Term {
        self.vector(&format!("(_ extract {} {from})", from + bits - 1), &[vector], bits)
    }

    fn low(&mut self, term: Term, bits: u32) -> Term {
        let shadow = self.of(term);
        self.slice(shadow, 0, bits)
    }

    fn widened(&mut self, vector: Term, bits: u32) -> Term {
        self.vector(&format!("(_ zero_extend {})", self.width - bits), &[vector], self.width)
    }

    /// The shadow of an integer that has no structure to follow.
    fn opaque(&mut self, term: Term) -> Term {
        let sort = self.terms.sorts.intern(SortKind::BitVector(self.width));
        if !self.is_pure {
            return self.terms.apply(Func::Shadow, &[term], sort);
        }
        // The range is asserted too, so this only spares the solver the bits that it rules out.
        let interval = self.terms.interval(term);
        let Some(bits) =
            signed_width(interval).filter(|_| interval.is_at_least(&Int::ZERO)).map(|bits| bits.max(2) - 1)
        else {
            return self.terms.constant(sort);
        };
        let sort = self.terms.sorts.intern(SortKind::BitVector(bits));
        let narrow = self.terms.constant(sort);
        self.widened(narrow, bits)
    }

    /// That integers lie where their shadows, read as signed, give them back.
    fn are_exact(&mut self, terms: &[Term]) -> Term {
        let half = power_of_two(self.width - 1);
        let range = Interval::new(-half.clone(), half - Int::ONE);
        let conditions: Vec<Term> = terms.iter().map(|&term| self.terms.lies_in(term, &range)).collect();
        self.terms.all(conditions)
    }

    /// Ties a closed integer or comparison to its reading in bit-vectors.
    fn bridge(&mut self, term: Term) -> Term {
        if self.terms.sort(term) == Sort::INT {
            let (by_name, by_structure) = (self.opaque(term), self.of(term));
            return self.terms.identical(by_name, by_structure);
        }
        let args = self.terms.args(term);
        let exact = self.are_exact(if self.terms.func(term).is_some() { &args[1..] } else { &args });
        let reading = self.comparison(term);
        let same = self.terms.identical(term, reading);
        self.terms.implies(exact, same)
    }

    /// An application that fits in `bits` has no higher ones. Its range may come from an axiom, which has no bridge.
    fn narrowness(&mut self, term: Term, bits: u32) -> Option<Term> {
        let is_opaque =
            self.terms.func(term).map_or(matches!(self.terms.op(term), Op::Select(..)), |func| !is_bit_function(func));
        (is_opaque && self.terms.sort(term) == Sort::INT).then(|| {
            let (fits, low) = (self.terms.lies_in(term, &Interval::unsigned(bits)), self.low(term, bits));
            let (shadow, narrow) = (self.of(term), self.widened(low, bits));
            let same = self.terms.identical(shadow, narrow);
            self.terms.implies(fits, same)
        })
    }

    /// The bridge of every application of the same function, for those that only instantiation will make.
    fn bridge_all(&mut self, application: Term) -> Term {
        let variables: Vec<Term> =
            self.terms.args(application).iter().map(|_| self.terms.variable(Sort::INT)).collect();
        let general = self.terms.rebuild(application, &variables);
        let bridge = self.bridge(general);
        self.terms.triggered(&variables, &[vec![general]], 1, bridge)
    }

    /// For exact operands.
    fn comparison(&mut self, term: Term) -> Term {
        let (a, b) = (self.of(self.terms.arg(term, 0)), self.of(self.terms.arg(term, 1)));
        match self.terms.op(term) {
            Op::Le => self.test("bvsle", a, b),
            Op::Eq => self.terms.identical(a, b),
            _ => {
                let (word, bit, zero) = (self.slice(a, 0, 64), self.single_bit(b), self.number(0, 64));
                let masked = self.vector("bvand", &[word, bit], 64);
                let is_clear = self.terms.identical(masked, zero);
                self.terms.not(is_clear)
            }
        }
    }

    /// A 64-bit mask of the bit at an exact position, empty if that is out of range.
    fn single_bit(&mut self, position: Term) -> Term {
        let one = self.number(1, 64);
        self.shifted("bvshl", one, position, 64)
    }

    fn shifted(&mut self, operator: &str, value: Term, amount: Term, bits: u32) -> Term {
        let (limit, zero, low_amount) =
            (self.number(bits, self.width), self.number(0, bits), self.slice(amount, 0, bits));
        let (in_range, shifted) =
            (self.test("bvult", amount, limit), self.vector(operator, &[value, low_amount], bits));
        self.terms.ite(in_range, shifted, zero)
    }

    /// The shadow of an integer. Of a `bool`: itself, with its comparisons replaced if the query is pure.
    fn of(&mut self, term: Term) -> Term {
        if let Some(&known) = self.done.get(&term) {
            return known;
        }
        let (op, args, width) = (self.terms.op(term).clone(), self.terms.args(term), self.width);
        let result = match op {
            _ if self.terms.sort(term) == Sort::BOOL && !self.is_pure => term,
            _ if self.terms.sort(term) == Sort::BOOL && is_arithmetic(self.terms, term) => self.comparison(term),
            _ if self.terms.sort(term) == Sort::BOOL || op == Op::Ite => {
                let args: Vec<Term> = args.iter().map(|&arg| self.of(arg)).collect();
                self.terms.rebuild(term, &args)
            }
            Op::Int(value) => self.number(value, width),
            Op::Sum(factors) => self.sum(&factors, &args),
            Op::Mul if (self.is_opaque)(self.terms, term) => self.opaque(term),
            Op::Mul => {
                let factors = [self.of(args[0]), self.of(args[1])];
                self.vector("bvmul", &factors, width)
            }
            Op::Div | Op::Mod => self.division(term, op == Op::Div, args[0], args[1]),
            Op::Apply(func) if is_bit_function(func) => self.bit_function(term, func, &args),
            _ => self.opaque(term),
        };
        self.done.insert(term, result);
        result
    }

    fn sum(&mut self, factors: &[Int], args: &[Term]) -> Term {
        let mut total = self.number(factors[0].clone(), self.width);
        for (&arg, factor) in args.iter().zip(&factors[1..]) {
            let (shadow, size) = (self.of(arg), self.number(factor.unsigned_abs(), self.width));
            let scaled = self.vector("bvmul", &[size, shadow], self.width);
            total = self.vector(if *factor < Int::ZERO { "bvsub" } else { "bvadd" }, &[total, scaled], self.width);
        }
        total
    }

    /// `value` where `condition`, which is about integers, holds.
    fn guarded(&mut self, term: Term, condition: Term, value: Term) -> Term {
        if condition == Term::TRUE {
            return value;
        }
        let (condition, otherwise) = (self.of(condition), self.opaque(term));
        self.terms.ite(condition, value, otherwise)
    }

    fn division(&mut self, term: Term, is_quotient: bool, dividend: Term, divisor: Term) -> Term {
        let (a, b, width) = (self.of(dividend), self.of(divisor), self.width);
        let constant = self.terms.as_int(divisor).filter(|value| **value > Int::ZERO).map(UnsignedAbs::unsigned_abs);
        let exponent = constant.filter(PowerOfTwo::is_power_of_two).map(|value| value.bit_len() as u32 - 1);
        let (exact, is_positive) = (self.are_exact(&[dividend, divisor]), self.terms.le(Term::ONE, divisor));
        if self.terms.func(divisor).is_some_and(|func| matches!(func, Func::Shift(ShiftOp::Left, _)))
            && self.terms.arg(divisor, 0) == Term::ONE
        {
            // A power of two, unless it is zero.
            let (amount, one) = (self.of(self.terms.arg(divisor, 1)), self.number(1, width));
            let mask = self.vector("bvsub", &[b, one], width);
            let value = if is_quotient {
                self.vector("bvashr", &[a, amount], width)
            } else {
                self.vector("bvand", &[a, mask], width)
            };
            let is_exact = self.are_exact(&[self.terms.arg(divisor, 1)]);
            let condition = self.terms.all([exact, is_positive, is_exact]);
            return self.guarded(term, condition, value);
        }
        if (self.is_opaque)(self.terms, term) && self.terms.as_int(divisor).is_none() {
            let (is_power, value) = self.by_a_power(is_quotient, a, b);
            let (condition, otherwise) = (self.terms.and(exact, is_positive), self.opaque(term));
            let condition = [self.of(condition), is_power];
            let condition = self.terms.all(condition);
            return self.terms.ite(condition, value, otherwise);
        }
        let value = match exponent.filter(|&exponent| 0 < exponent && exponent < width) {
            Some(exponent) if is_quotient => {
                let amount = self.number(exponent, width);
                self.vector("bvashr", &[a, amount], width)
            }
            Some(exponent) => {
                let low = self.slice(a, 0, exponent);
                return self.widened(low, exponent);
            }
            None if self.terms.interval(dividend).is_at_least(&Int::ZERO) => {
                self.vector(if is_quotient { "bvudiv" } else { "bvurem" }, &[a, b], width)
            }
            // For a positive divisor, a negative dividend rounds down as its complement rounds toward zero.
            None if is_quotient => {
                let (zero, complement) = (self.number(0, width), self.vector("bvnot", &[a], width));
                let [plain, mirrored] = [a, complement].map(|a| self.vector("bvudiv", &[a, b], width));
                let (is_natural, mirrored) = (self.test("bvsle", zero, a), self.vector("bvnot", &[mirrored], width));
                self.terms.ite(is_natural, plain, mirrored)
            }
            None => self.vector("bvsmod", &[a, b], width),
        };
        let condition = self.terms.and(exact, is_positive);
        self.guarded(term, condition, value)
    }

    /// Whether a vector has at most one bit set.
    fn has_one_bit_at_most(&mut self, vector: Term, bits: u32) -> Term {
        let (zero, one) = (self.number(0, bits), self.number(1, bits));
        let below = self.vector("bvsub", &[vector, one], bits);
        let others = self.vector("bvand", &[vector, below], bits);
        self.terms.identical(others, zero)
    }

    /// Whether a positive divisor is a power of two, and the quotient or the remainder if it is.
    fn by_a_power(&mut self, is_quotient: bool, dividend: Term, divisor: Term) -> (Term, Term) {
        let (width, one) = (self.width, self.number(1, self.width));
        let value = if is_quotient {
            (1..width - 1).fold(dividend, |otherwise, exponent| {
                let (bit, set, amount) =
                    (self.slice(divisor, exponent, 1), self.number(1, 1), self.number(exponent, width));
                let (is_it, shifted) =
                    (self.terms.identical(bit, set), self.vector("bvashr", &[dividend, amount], width));
                self.terms.ite(is_it, shifted, otherwise)
            })
        } else {
            let mask = self.vector("bvsub", &[divisor, one], width);
            self.vector("bvand", &[dividend, mask], width)
        };
        (self.has_one_bit_at_most(divisor, width), value)
    }

    /// That a count of ones is at most 1 just if the usual test says so.
    fn is_a_power(&mut self, count: Term) -> Option<Term> {
        let bits = operand_width(self.terms.func(count)?)?;
        let (word, shadow, one) =
            (self.low(self.terms.arg(count, 0), bits), self.of(count), self.number(1, self.width));
        let (by_count, by_test) = (self.test("bvule", shadow, one), self.has_one_bit_at_most(word, bits));
        Some(self.terms.identical(by_count, by_test))
    }

    fn bit_function(&mut self, term: Term, func: Func, args: &[Term]) -> Term {
        let bits = operand_width(func).unwrap_or(64);
        let word = self.low(args[0], bits);
        let value = match func {
            Func::Bits(op, _) => {
                let operator = match op {
                    BitOp::And => "bvand",
                    BitOp::Or => "bvor",
                    BitOp::Xor => "bvxor",
                };
                let other = self.low(args[1], bits);
                let value = self.vector(operator, &[word, other], bits);
                return self.widened(value, bits);
            }
            Func::CountOnes(_) | Func::TrailingZeros(_) => {
                let count = self.count_bits(func, word, bits);
                return self.widened(count, 8);
            }
            Func::Shift(op, _) => {
                let amount = self.of(args[1]);
                self.shifted(if op == ShiftOp::Left { "bvshl" } else { "bvlshr" }, word, amount, bits)
            }
            _ => {
                let position = self.of(args[1]);
                let bit = self.single_bit(position);
                let others = self.vector("bvnot", &[bit], 64);
                if func == Func::BitSet {
                    self.vector("bvor", &[word, bit], 64)
                } else {
                    self.vector("bvand", &[word, others], 64)
                }
            }
        };
        let (exact, value) = (self.are_exact(&args[1..]), self.widened(value, bits));
        self.guarded(term, exact, value)
    }

    /// The counts of two words of which the second is the first less one bit, or shifted down by one. Left to find
    /// this through two adders, the solver takes far too long.
    fn one_bit_apart(&mut self, more: Term, fewer: Term) -> Option<Term> {
        let func = self.terms.func(more).filter(|&func| more != fewer && self.terms.func(fewer) == Some(func))?;
        let bits = operand_width(func)?;
        let [a, b] = [more, fewer].map(|count| self.low(self.terms.arg(count, 0), bits));
        let (zero, one, lost) = (self.number(0, bits), self.number(1, bits), self.vector("bvxor", &[a, b], bits));
        let (kept, halved) = (self.vector("bvand", &[lost, b], bits), self.vector("bvlshr", &[a, one], bits));
        let (is_single, lowest) = (self.has_one_bit_at_most(lost, bits), self.slice(a, 0, 1));
        let [is_same, is_subset, is_half] =
            [(a, b), (kept, zero), (halved, b)].map(|(x, y)| self.terms.identical(x, y));
        let (count, other) = (self.of(more), self.of(fewer));
        let differs = self.terms.not(is_same);
        let cases = [
            (is_same, self.number(0, self.width)),
            (self.terms.all([differs, is_single, is_subset]), self.number(1, self.width)),
            (is_half, self.widened(lowest, 1)),
        ];
        let facts = cases.map(|(case, gap)| {
            let total = self.vector("bvadd", &[other, gap], self.width);
            let is_total = self.terms.identical(count, total);
            self.terms.implies(case, is_total)
        });
        Some(self.terms.all(facts))
    }

    /// In eight bits.
    fn count_bits(&mut self, func: Func, word: Term, bits: u32) -> Term {
        let mut count = self.number(if func == Func::CountOnes(bits) { 0 } else { bits }, 8);
        for position in (0..bits).rev() {
            let (bit, one) = (self.slice(word, position, 1), self.number(1, 1));
            count = if func == Func::CountOnes(bits) {
                let bit = self.vector("(_ zero_extend 7)", &[bit], 8);
                self.vector("bvadd", &[count, bit], 8)
            } else {
                let (is_set, position) = (self.terms.identical(bit, one), self.number(position, 8));
                self.terms.ite(is_set, position, count)
            };
        }
        count
    }
}
