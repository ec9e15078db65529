//! Integer operators and methods.

use dashu_int::ops::BitTest;

use super::{Eval, Fault, Frame, Machine};
use crate::ir::{
    ArithOp, BitOp, Expr, Int, IntTy, MAX_SHIFT,
    ObligationKind::{Division, Overflow, Shift},
    ShiftOp, Ty, UnaryOp, Value,
};

impl<'a> Machine<'a> {
    pub(super) fn unary(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, op: UnaryOp, value: &Int) -> Eval<'a> {
        match op {
            UnaryOp::Neg => self.exact(frame, expr, -value),
            UnaryOp::Not => {
                let ty = frame.tag.map_or(expr.ty.as_int().unwrap_or(IntTy::Int), |tag| tag.width);
                Ok(Value::Int(value ^ ty.wrap(&Int::NEG_ONE)))
            }
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        op: ArithOp,
        left: &Int,
        right: &Int,
    ) -> Eval<'a> {
        // Exact integers can double in length with each step.
        let words = |value: &Int| value.bit_len() as u64 / 64;
        self.spend(words(left) * words(right) + words(left) + words(right))?;
        if matches!(op, ArithOp::Div | ArithOp::Rem) {
            if right.is_zero() {
                return match frame.tag {
                    Some(_) => Ok(Value::Int(if op == ArithOp::Div { Int::NEG_ONE } else { left.clone() })),
                    None => self.fault(frame, expr, Fault::new(Division, "divides by zero", [])),
                };
            }
            // `MIN % -1` traps because its quotient does.
            self.exact(frame, expr, left / right)?;
        }
        self.exact(frame, expr, apply(op, left, right))
    }

    /// An exact result: it must fit in a body, and is noted if it does not under a tag.
    fn exact(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, value: Int) -> Eval<'a> {
        if let Some(tag) = frame.tag {
            frame.wrapped |= !tag.width.contains(&value);
        } else if !frame.in_spec && !expr.ty.as_int().is_some_and(|ty| ty.contains(&value)) {
            return self.fault(frame, expr, Fault::new(Overflow, "overflows", [("the exact result", value)]));
        }
        Ok(Value::Int(value))
    }

    pub(super) fn bitwise(op: BitOp, left: &Value, right: &Value) -> Value {
        match (left, right, op) {
            (Value::Bool(a), Value::Bool(b), BitOp::And) => Value::Bool(a & b),
            (Value::Bool(a), Value::Bool(b), BitOp::Or) => Value::Bool(a | b),
            (Value::Bool(a), Value::Bool(b), BitOp::Xor) => Value::Bool(a ^ b),
            _ => Value::Int(bits(op, left.as_int(), right.as_int())),
        }
    }

    pub(super) fn shift(&mut self, frame: &Frame<'a>, expr: &'a Expr, op: ShiftOp, value: &Int, by: &Int) -> Eval<'a> {
        if frame.in_spec && frame.tag.is_none() {
            let Some(shifted) = exact_shift(op, value, by) else { return frame.unspecified(expr, "shifts too far") };
            return self.spend(shifted.bit_len() as u64 / 64).map(|()| Value::Int(shifted));
        }
        let ty = frame.tag.map_or_else(|| machine_type(&expr.ty), |tag| tag.width);
        let Some(by) = usize::try_from(by).ok().filter(|&by| by < width(ty)) else {
            return match frame.tag {
                Some(_) => Ok(Value::int(0)),
                None => self.fault(frame, expr, Fault::new(Shift, "shifts too far", [("the amount", by.clone())])),
            };
        };
        Ok(Value::Int(match op {
            ShiftOp::Left => ty.wrap(&(value << by)),
            ShiftOp::Right => ty.wrap(value) >> by,
        }))
    }

    pub(super) fn cast(frame: &Frame<'a>, expr: &'a Expr, value: &Value, to: IntTy) -> Eval<'a> {
        match value {
            Value::Bool(value) => Ok(Value::int(u8::from(*value))),
            _ if to == IntTy::Nat && *value.as_int() < Int::ZERO => frame.unspecified(expr, "is negative"),
            _ => Ok(Value::Int(to.wrap(value.as_int()))),
        }
    }

    /// Under a tag, reduces the integers in a value, but not those in sequences, maps and recursive types.
    pub(super) fn reduce(&self, frame: &Frame, value: Value, ty: &Ty) -> Value {
        let definitions = self.world.definitions;
        match (frame.tag, &value) {
            (Some(tag), Value::Int(int)) => Value::Int(tag.width.wrap(int)),
            (Some(_), Value::Data(variant, parts)) if !definitions.is_recursive(ty.peeled()) => {
                let types = &definitions.variants(ty)[*variant as usize];
                let reduced = parts.iter().zip(types).map(|(part, ty)| self.reduce(frame, part.clone(), ty));
                Value::data(*variant, reduced.collect())
            }
            _ => value,
        }
    }
}

pub(super) fn machine_type(ty: &Ty) -> IntTy {
    ty.as_int().filter(|ty| ty.bits().is_some()).unwrap_or(IntTy::U64)
}

fn width(ty: IntTy) -> usize {
    ty.bits().unwrap_or(64) as usize
}

pub(crate) fn apply(op: ArithOp, left: &Int, right: &Int) -> Int {
    match op {
        ArithOp::Add => left + right,
        ArithOp::Sub => left - right,
        ArithOp::Mul => left * right,
        ArithOp::Div => left / right,
        ArithOp::Rem => left % right,
    }
}

/// In two's complement. The result fits any machine type that both operands fit.
pub(crate) fn bits(op: BitOp, left: &Int, right: &Int) -> Int {
    match op {
        BitOp::And => left & right,
        BitOp::Or => left | right,
        BitOp::Xor => left ^ right,
    }
}

/// A shift of a spec, unless it is unspecified.
pub(crate) fn exact_shift(op: ShiftOp, value: &Int, by: &Int) -> Option<Int> {
    let by = (*by >= Int::ZERO).then(|| usize::try_from(by).unwrap_or(usize::MAX))?;
    match op {
        ShiftOp::Left => (by <= MAX_SHIFT as usize).then(|| value << by),
        ShiftOp::Right => Some(value >> by.min(value.bit_len() + 1)),
    }
}

pub(super) fn saturate(ty: IntTy, value: Int) -> Int {
    ty.lowest().into_iter().fold(ty.highest().into_iter().fold(value, Int::min), Int::max)
}

/// The bits of a value at its type's width.
pub(super) fn pattern(ty: IntTy, value: &Int) -> u128 {
    u128::try_from(ty.unsigned().wrap(value)).expect("wrapped to at most 128 bits")
}

pub(super) fn rotate_left(ty: IntTy, value: &Int, by: &Int) -> Int {
    let by = pattern(IntTy::U32, by) as usize % width(ty);
    let value = ty.unsigned().wrap(value);
    ty.wrap(&((&value << by) | (&value >> (width(ty) - by))))
}

pub(super) fn trailing_zeros(ty: IntTy, value: &Int) -> usize {
    width(ty).min(pattern(ty, value).trailing_zeros() as usize)
}

/// The mask of one bit of a `u64`; empty out of range.
pub(super) fn bit(position: &Int) -> u128 {
    u32::try_from(position).ok().and_then(|position| 1u64.checked_shl(position)).map_or(0, u128::from)
}
