//! The bit operators of specs, which lose no bits: each is the operator of a width that holds its operands.
//!
//! Where no width is known to, the value is left unspecified, so that nothing is proved of it.

use super::Translator;
use crate::{
    ir::{ArithOp, BitOp, IntTy, MAX_SHIFT, ShiftOp, Ty, power_of_two, width},
    lean::{
        logic::{Node, Op},
        shapes::Shape,
    },
    verify::term::{Interval, Word},
};

impl Translator<'_> {
    pub(super) fn exact_not(&mut self, value: Node, ty: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        let (ones, low) =
            (logic.int(ty.wrap(&(-1).into())), if ty.is_signed() { value } else { logic.wrap(value, ty) });
        let flipped = logic.sub(ones, low);
        if low == value {
            return flipped;
        }
        let high = logic.sub(value, low);
        logic.add(high, flipped)
    }

    pub(super) fn exact_bitwise(&mut self, op: BitOp, a: Node, b: Node, usual: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        let (a_range, b_range, range) = (logic.interval(a), logic.interval(b), Interval::of(usual));
        let fit = [a_range, b_range].map(|operand| operand.is_within(&range));
        // One operand with no high bits clears those of the other.
        if fit == [true; 2] || (op == BitOp::And && !usual.is_signed() && fit.contains(&true)) {
            return self.bitwise(op, a, b, usual);
        }
        let Some(Word { bits, is_signed }) = Word::holding(&a_range.hull(b_range)) else {
            let fit = [a, b].map(|operand| logic.lies_in(operand, &range));
            let (fit, value) = (logic.all(fit), self.bitwise(op, a, b, usual));
            return self.unless_too_wide(fit, value, format!("{op:?}"), [a, b]);
        };
        let pattern = logic.on_bits(Op::Bit(op, bits), &[a, b]);
        if !is_signed {
            return pattern;
        }
        let (half, whole) = (logic.int(power_of_two(bits - 1)), logic.int(power_of_two(bits)));
        let (is_negative, negative) = (logic.le(half, pattern), logic.sub(pattern, whole));
        logic.ite(is_negative, negative, pattern)
    }

    pub(super) fn exact_shift(&mut self, op: ShiftOp, value: Node, by: Node, usual: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        if let Some(by) = logic.as_int(by).and_then(|by| u32::try_from(by).ok()).filter(|&by| by <= MAX_SHIFT) {
            if op == ShiftOp::Left {
                let power = logic.int(power_of_two(by));
                return logic.arith(ArithOp::Mul, value, power);
            }
            let (modulus, by) = ((by + 1).next_power_of_two().max(width(usual)), logic.int(by));
            return logic.on_bits(Op::Shift(op, modulus), &[value, by]);
        }
        let is_short = logic.lies_in(by, &Interval::new(0, width(usual) - 1));
        let modulus = if self.unless_evident(is_short) == Node::TRUE { width(usual) } else { 64 };
        let logic = &mut self.shapes.logic;
        let is_amount = logic.lies_in(by, &Interval::new(0, modulus - 1));
        let shifted = logic.on_bits(Op::Shift(op, modulus), &[value, by]);
        self.unless_too_wide(is_amount, shifted, format!("{op:?}"), [value, by])
    }

    fn unless_too_wide(&mut self, fits: Node, value: Node, operation: String, operands: [Node; 2]) -> Node {
        self.where_defined(fits, Shape::Scalar(value), &operation, &Ty::INT, &operands.map(Shape::Scalar)).node()
    }
}
