//! Each [`Op`] of the desugared form.

use super::{Translator, specs::Locals};
use crate::{
    desugar::{Abbreviation, Form, Op, Spec},
    ir::{ArithOp, BitOp, CompareOp, IntTy, ShiftOp, Ty, width},
    lean::{
        logic::{self, Node},
        shapes::{MAPS, Shape, Trust},
    },
};

impl Translator<'_> {
    pub(super) fn operation(&mut self, frame: &mut Locals, spec: &Spec, op: Op, operands: &[Spec]) -> Shape {
        let args = match (op, operands) {
            (Op::Abbreviation(name), _) if !matches!(name, Abbreviation::ExactNot(_)) => {
                return self.spec(frame, &spec.unfolded(self.shapes.definitions));
            }
            (Op::Shift(_, ty), [value, by]) => vec![self.spec(frame, value), self.spec(frame, unmasked(by, ty))],
            _ => self.specs(frame, operands),
        };
        let (a, int, shapes) = (&args[0], |position: usize| args[position].node(), &mut self.shapes);
        let logic = &mut shapes.logic;
        Shape::Scalar(match op {
            Op::Not => logic.not(int(0)),
            Op::Compare(op) => shapes.compare(op, a, &args[1]),
            Op::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                let (is_zero, value) = (logic.eq(int(1), Node::ZERO), Shape::Scalar(logic.arith(op, int(0), int(1))));
                let is_defined = logic.not(is_zero);
                return self.where_defined(is_defined, value, &format!("{op:?}"), &Ty::INT, &args[..1]);
            }
            Op::Arith(op) | Op::Divide(op) => logic.arith(op, int(0), int(1)),
            Op::Min | Op::Max => {
                let is_less = logic.le(int(0), int(1));
                if op == Op::Min { logic.ite(is_less, int(0), int(1)) } else { logic.ite(is_less, int(1), int(0)) }
            }
            Op::Wrap(ty) | Op::WrapOverflow(ty) => logic.wrap(int(0), ty),
            Op::Natural => {
                let is_natural = logic.le(Node::ZERO, int(0));
                return self.where_defined(is_natural, a.clone(), "as nat", &Ty::INT, &args);
            }
            Op::Complement(ty) => {
                let all_ones = logic.int(ty.wrap(&(-1).into()));
                let complement = logic.sub(all_ones, int(0));
                logic.wrap(complement, ty)
            }
            Op::Bit(op, ty) => self.bitwise(op, int(0), int(1), ty),
            Op::Shift(op, ty) => {
                let value = if op == ShiftOp::Right { logic.wrap(int(0), ty) } else { int(0) };
                let shifted = logic.on_bits(logic::Op::Shift(op, width(ty)), &[value, int(1)]);
                logic.wrap(shifted, ty)
            }
            Op::ExactBit(op, usual) => self.exact_bitwise(op, int(0), int(1), usual),
            Op::ExactShift(op, usual) => self.exact_shift(op, int(0), int(1), usual),
            Op::Abbreviation(Abbreviation::ExactNot(ty)) => self.exact_not(int(0), ty),
            Op::CountOnes(ty) => logic.on_bits(logic::Op::CountOnes(width(ty)), &[int(0)]),
            Op::TrailingZeros(ty) => logic.on_bits(logic::Op::TrailingZeros(width(ty)), &[int(0)]),
            Op::Unspecified(number) => {
                return shapes.unspecified(format!("{:?} {number}", frame.owner), &spec.ty, &args);
            }
            Op::Field(field) => return self.payload(a, 0, field, &spec.ty),
            Op::Is(variant) => {
                let data = shapes.data(a);
                shapes.is(&data, variant)
            }
            Op::Payload(variant, field) => return self.payload(a, variant, field, &spec.ty),
            Op::Repeat(count) => {
                let length = logic.int(count);
                return shapes.tabulate(length, |_, _| a.clone());
            }
            Op::Len => a.seq().length,
            Op::Concat => return shapes.concat(a.seq(), args[1].seq()),
            Op::Element => return shapes.element(a.seq(), int(1)),
            Op::Window => return shapes.window(a.seq(), int(1), int(2)),
            Op::Update => return shapes.update(a.seq(), int(1), &args[2]),
            Op::Index | Op::Slice | Op::With => {
                let (seq, at) = (a.seq(), int(1));
                let (in_bounds, value) = match op {
                    Op::Index => (logic.between(Node::ZERO, at, seq.length), shapes.element(seq, at)),
                    Op::Slice => (logic.is_range(at, int(2), seq.length), shapes.window(seq, at, int(2))),
                    _ => (logic.between(Node::ZERO, at, seq.length), shapes.update(seq, at, &args[2])),
                };
                return self.where_defined(in_bounds, value, &format!("{op:?}"), &spec.ty, &args);
            }
            Op::Sorted => shapes.for_elements(a.seq(), |shapes, first, earlier| {
                shapes.for_elements(a.seq(), |shapes, second, later| {
                    let is_later = shapes.logic.lt(first, second);
                    let in_order = shapes.compare(CompareOp::Le, &earlier, &later);
                    shapes.logic.implies(is_later, in_order)
                })
            }),
            Op::Disjoint => shapes.for_elements(a.seq(), |shapes, _, a| {
                shapes.for_elements(args[1].seq(), |shapes, _, b| shapes.compare(CompareOp::Ne, &a, &b))
            }),
            Op::Permutation => return shapes.beyond(&spec.ty, "it counts elements"),
            Op::Reverse => return shapes.beyond(&spec.ty, "it reverses a sequence"),
            Op::Set(_) | Op::ElementSet | Op::KeySet | Op::Keys => return shapes.beyond(&spec.ty, MAPS),
            Op::MapLen | Op::MapHas | Op::MapGet | Op::MapWith | Op::MapWithout | Op::Entry => {
                return shapes.beyond(&spec.ty, MAPS);
            }
            Op::Logic(_) | Op::Abbreviation(_) => unreachable!("it looks at its operands itself"),
        })
    }

    /// For use only where the value is of this variant. So if it cannot be, any value will do.
    pub(super) fn payload(&mut self, value: &Shape, variant: u32, field: u32, ty: &Ty) -> Shape {
        match &self.shapes.data(value).variants[variant as usize] {
            Some(fields) => fields[field as usize].clone(),
            None => self.shapes.fresh(ty, Trust::Valid, &[]),
        }
    }

    pub(super) fn bitwise(&mut self, op: BitOp, a: Node, b: Node, ty: IntTy) -> Node {
        let bits = self.shapes.logic.on_bits(logic::Op::Bit(op, width(ty)), &[a, b]);
        self.shapes.logic.wrap(bits, ty)
    }
}

/// A shift here takes its amount modulo the width anyway, and a constant one is easier on Lean.
fn unmasked(amount: &Spec, ty: IntTy) -> &Spec {
    match &amount.form {
        Form::Op(Op::Bit(BitOp::And, _), masked) if masked[1].form == Form::Int((width(ty) - 1).into()) => &masked[0],
        _ => amount,
    }
}
