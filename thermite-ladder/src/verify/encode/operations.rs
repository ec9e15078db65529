//! Each [`Op`] of the desugared form, as a term.
//!
//! Where an operation is unspecified its term is an unknown function of the operands. That case is left out only if the
//! operation is guarded, or the conditions around it evidently rule the case out.

use super::{Encoder, Scope, Unspecified, spec::Encoded};
use crate::{
    desugar::{Abbreviation, Form, Frame, Op, Spec},
    ir::{ArithOp, Int, IntTy, LocalId, width},
    verify::term::{Func, Interval, Sort, Term},
};

impl Encoder<'_> {
    pub(super) fn operation(&mut self, scope: &mut Scope, spec: &Spec, op: Op, operands: &[Spec]) -> Encoded {
        match op {
            Op::ExactBit(..) | Op::ExactShift(..) | Op::Abbreviation(Abbreviation::ExactNot(_)) => {
                return self.exact_bits(scope, spec).into();
            }
            Op::Wrap(ty) | Op::WrapOverflow(ty) => {
                let value = self.low_bits(scope, &operands[0], ty);
                return self.terms.wrap(value, ty).into();
            }
            _ => {}
        }
        let Encoded { term: a, is_sure } = self.encode(scope, &operands[0]);
        let args = [vec![a], self.specs(scope, &operands[1..])].concat();
        let (terms, part) = (&mut self.terms, |term| Encoded { term, is_sure });
        Encoded::from(match op {
            Op::Not => terms.not(a),
            Op::Compare(op) => terms.compare(op, a, args[1]),
            Op::Arith(ArithOp::Add) => terms.add(a, args[1]),
            Op::Arith(ArithOp::Sub) => terms.sub(a, args[1]),
            Op::Arith(ArithOp::Mul) => terms.mul(a, args[1]),
            Op::Divide(op) => self.divide(scope, op, a, args[1]).1,
            Op::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                let (is_defined, value) = self.divide(scope, op, a, args[1]);
                self.partial(is_defined, value, Unspecified::ByZero(op), &[a])
            }
            Op::Min => terms.min(a, args[1]),
            Op::Max => terms.max(a, args[1]),
            Op::Natural => {
                let is_natural = terms.le(Term::ZERO, a);
                self.partial(is_natural, a, Unspecified::Negative, &args)
            }
            Op::Complement(ty) => terms.bit_not(a, ty),
            Op::Bit(op, ty) => terms.bitwise(op, a, args[1], ty.into()),
            Op::Shift(op, ty) => terms.shift(op, a, args[1], ty.into()),
            Op::CountOnes(ty) => terms.apply(Func::CountOnes(width(ty)), &args, Sort::INT),
            Op::TrailingZeros(ty) => terms.apply(Func::TrailingZeros(width(ty)), &args, Sort::INT),
            Op::Abbreviation(Abbreviation::Reduced(_)) => {
                // On a local of its own, since the operand may be one that a template captures.
                let (value, mut frame) =
                    (LocalId(0), Frame::new(&scope.frame.owner, &[].into(), 1, &[LocalId(0)], args));
                let definition =
                    Spec::new(spec.node, &spec.ty, Form::Local(value)).then(op, []).unfolded(self.definitions);
                self.spec(&mut Scope::new(&mut frame), &definition)
            }
            Op::Abbreviation(Abbreviation::BitTest) => terms.apply(Func::BitTest, &args, Sort::BOOL),
            Op::Abbreviation(Abbreviation::BitSet) => self.one_bit(Func::BitSet, &args),
            Op::Abbreviation(Abbreviation::BitClear) => self.one_bit(Func::BitClear, &args),
            Op::Unspecified(number) => {
                let sort = self.sort(&spec.ty);
                self.unspecified(Unspecified::Unmatched(scope.frame.owner.clone(), number), &args, sort)
            }
            Op::Field(field) => return part(terms.select(a, 0, field)),
            Op::Is(variant) => terms.is(a, variant),
            Op::Payload(variant, field) => return part(terms.payload(a, variant, field)),
            Op::Repeat(count) => terms.repeat(a, count),
            Op::Len => terms.len(a),
            Op::Concat => terms.concat(a, args[1]),
            Op::Element => return part(terms.element(a, args[1])),
            Op::Window => return part(terms.window(a, args[1], args[2])),
            Op::Update => terms.update(a, args[1], args[2]),
            Op::Index => {
                let in_bounds = terms.is_index(a, args[1]);
                if self.is_evident(&scope.context, in_bounds) {
                    return part(self.terms.element(a, args[1]));
                }
                self.terms.read(a, args[1])
            }
            Op::Slice => {
                let length = terms.len(a);
                let (in_bounds, window) = (terms.is_range(args[1], args[2], length), terms.window(a, args[1], args[2]));
                if self.is_evident(&scope.context, in_bounds) {
                    return part(window);
                }
                self.partial(in_bounds, window, Unspecified::Slice, &args)
            }
            Op::With => {
                let (in_bounds, updated) = (terms.is_index(a, args[1]), terms.update(a, args[1], args[2]));
                self.partial(in_bounds, updated, Unspecified::With, &args)
            }
            Op::Sorted => self.sorted(a),
            Op::Disjoint => self.disjoint(a, args[1]),
            Op::Permutation => self.permutation(a, args[1]),
            Op::Entry => {
                let (is_key, found) = (terms.has_key(a, args[1]), terms.get(a, args[1]));
                let value = terms.select(found, 1, 0);
                if self.is_evident(&scope.context, is_key) {
                    return part(value);
                }
                self.partial(is_key, value, Unspecified::Entry, &args)
            }
            Op::Reverse | Op::ElementSet => {
                let (func, sort) =
                    (if op == Op::Reverse { Func::Reverse } else { Func::ElementSet }, self.sort(&spec.ty));
                self.over_view(a, &mut |encoder, view| encoder.terms.apply(func, &view.args(), sort))
            }
            Op::KeySet | Op::Keys => {
                let sort = self.sort(&spec.ty);
                self.terms.apply(if op == Op::Keys { Func::Keys } else { Func::KeySet }, &args, sort)
            }
            Op::Set(op) => terms.apply(Func::Set(op), &args, terms.sort(a)),
            Op::MapLen => terms.size(a),
            Op::MapHas => terms.has_key(a, args[1]),
            Op::MapGet => terms.get(a, args[1]),
            Op::MapWith => terms.put(a, args[1], args[2]),
            Op::MapWithout => terms.apply(Func::Delete, &args, terms.sort(a)),
            Op::Logic(_)
            | Op::Wrap(_)
            | Op::WrapOverflow(_)
            | Op::ExactBit(..)
            | Op::ExactShift(..)
            | Op::Abbreviation(Abbreviation::ExactNot(_)) => unreachable!("it looks at its operands itself"),
        })
    }

    /// Whether a divisor is not zero, and the result, for use only where it is not.
    fn divide(&mut self, scope: &Scope, op: ArithOp, a: Term, b: Term) -> (Term, Term) {
        let [a, b] = [(a, 0), (b, 1)].map(|(operand, least)| self.raised(scope, operand, least));
        let terms = &mut self.terms;
        let (is_zero, is_natural) = (terms.identical(b, Term::ZERO), terms.interval(b).is_within(&Interval::NATURAL));
        let b = if is_natural { terms.within(b, Interval { low: Some(Int::ONE), high: None }) } else { b };
        (terms.not(is_zero), if op == ArithOp::Div { terms.truncated_div(a, b) } else { terms.truncated_rem(a, b) })
    }

    /// The same integer, known to be at least `least` if that is evident.
    fn raised(&mut self, scope: &Scope, value: Term, least: u8) -> Term {
        let range = Interval { low: Some(least.into()), high: None };
        let is_in_range = self.terms.lies_in(value, &range);
        if self.is_evident(&scope.context, is_in_range) { self.terms.within(value, range) } else { value }
    }

    /// A spec's receiver may have more bits than a `u64`, which stay.
    fn one_bit(&mut self, func: Func, args: &[Term]) -> Term {
        let terms = &mut self.terms;
        let (low, word) = (terms.apply(func, args, Sort::INT), terms.wrap(args[0], IntTy::U64));
        let whole = terms.sum([(Int::ONE, low), (Int::ONE, args[0]), (Int::NEG_ONE, word)]);
        let is_a_word = terms.lies_in(args[0], &Interval::of(IntTy::U64));
        terms.ite(is_a_word, low, whole)
    }
}
