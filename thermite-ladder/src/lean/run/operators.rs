//! The operators on integers: checked in a body, exact in a spec, and at a fixed width under a tag.

use super::Run;
use crate::{
    ir::{ArithOp, BinaryOp, BitOp, Expr, IntTy, ObligationKind, ShiftOp, Ty, UnaryOp, width},
    lean::{
        logic::{Node, Op},
        shapes::Shape,
    },
    verify::{encode::machine_type, term::Interval},
};

impl Run<'_> {
    fn bit_type(&self, expr: &Expr) -> IntTy {
        self.frame.tag.map_or_else(|| machine_type(&expr.ty), |tag| tag.width)
    }

    fn is_exact(&self) -> bool {
        self.frame.in_spec && self.frame.tag.is_none()
    }

    pub(super) fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: Node) -> Node {
        let (ty, logic) = (self.bit_type(expr), &mut self.shapes.logic);
        match op {
            UnaryOp::Neg => {
                let negated = logic.sub(Node::ZERO, operand);
                self.exact(expr, negated)
            }
            UnaryOp::Not if logic.is_formula(operand) => logic.not(operand),
            UnaryOp::Not if self.is_exact() => self.exact_not(operand, expr.ty.as_int().unwrap_or(IntTy::Int)),
            UnaryOp::Not => self.complement(operand, ty),
        }
    }

    pub(super) fn complement(&mut self, value: Node, ty: IntTy) -> Node {
        let all_ones = self.shapes.logic.int(ty.wrap(&(-1).into()));
        let complement = self.shapes.logic.sub(all_ones, value);
        self.shapes.logic.wrap(complement, ty)
    }

    pub(super) fn binary(&mut self, expr: &Expr, op: BinaryOp, left: (&Shape, &Ty), right: (&Shape, &Ty)) -> Node {
        let (ty, tag) = (self.bit_type(expr), self.frame.tag.map(|tag| tag.width));
        if let BinaryOp::Compare(op) = op {
            let [a, b] = [left, right].map(|(value, ty)| self.shapes.reduce(value, ty, tag));
            return self.shapes.compare(op, &a, &b);
        }
        let (a, b) = (left.0.node(), right.0.node());
        match op {
            BinaryOp::Bit(op) if self.is_exact() && expr.ty.as_int().is_some() => self.exact_bitwise(op, a, b, ty),
            BinaryOp::Shift(op) if self.is_exact() => self.exact_shift(op, a, b, ty),
            BinaryOp::Bit(op) => self.bitwise(op, a, b, ty),
            BinaryOp::Shift(op) => {
                let is_amount = self.shapes.logic.lies_in(b, &Interval::new(0, width(ty) - 1));
                let shifted = self.shift(op, a, b, ty);
                self.partial(expr, ObligationKind::Shift, is_amount, shifted, Node::ZERO, (op, ty, [a, b]))
            }
            BinaryOp::Arith(op @ (ArithOp::Div | ArithOp::Rem)) => {
                let logic = &mut self.shapes.logic;
                let (is_zero, value) = (logic.eq(b, Node::ZERO), logic.arith(op, a, b));
                let (is_defined, by_zero) = (logic.not(is_zero), if op == ArithOp::Div { logic.int(-1) } else { a });
                let value = self.partial(expr, ObligationKind::Division, is_defined, value, by_zero, (op, (), [a]));
                if !self.frame.in_spec && ty.is_signed() {
                    let logic = &mut self.shapes.logic;
                    let (lowest, minus_one) = (logic.int(ty.lowest().expect("a machine type")), logic.int(-1));
                    let overflows = [logic.eq(a, lowest), logic.eq(b, minus_one)];
                    let overflows = logic.all(overflows);
                    let fits = logic.not(overflows);
                    self.require(expr.id, ObligationKind::Overflow, fits);
                }
                value
            }
            BinaryOp::Arith(op) => {
                let value = self.shapes.logic.arith(op, a, b);
                self.exact(expr, value)
            }
            BinaryOp::Compare(_) | BinaryOp::Logic(_) => unreachable!("these do not work on two integers"),
        }
    }

    /// Where an operation is not defined a body may not go, a tag gives `under_a_tag`, and a spec gives anything.
    fn partial<const N: usize>(
        &mut self,
        expr: &Expr,
        kind: ObligationKind,
        is_defined: Node,
        value: Node,
        under_a_tag: Node,
        (op, ty, operands): (impl std::fmt::Debug, impl std::fmt::Debug, [Node; N]),
    ) -> Node {
        if !self.frame.in_spec {
            self.require(expr.id, kind, is_defined);
            value
        } else if self.frame.tag.is_some() {
            let is_defined = self.unless_evident(is_defined);
            self.shapes.logic.ite(is_defined, value, under_a_tag)
        } else {
            let operation = format!("{op:?} {ty:?}");
            self.where_defined(is_defined, Shape::Scalar(value), &operation, &Ty::INT, &operands.map(Shape::Scalar))
                .node()
        }
    }

    /// An exact result must fit its type in a body, and its width under `nowrap`.
    fn exact(&mut self, expr: &Expr, value: Node) -> Node {
        if !self.frame.in_spec || self.frame.tag.is_some_and(|tag| tag.nowrap) {
            let fits = self.shapes.logic.lies_in(value, &Interval::of(self.bit_type(expr)));
            if self.frame.in_spec {
                self.note_side(None, fits);
            } else {
                self.require(expr.id, ObligationKind::Overflow, fits);
            }
        }
        value
    }

    pub(super) fn bitwise(&mut self, op: BitOp, a: Node, b: Node, ty: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        match op {
            _ if !logic.is_formula(a) => {
                let bits = logic.on_bits(Op::Bit(op, width(ty)), &[a, b]);
                logic.wrap(bits, ty)
            }
            BitOp::And => logic.all([a, b]),
            BitOp::Or => logic.any([a, b]),
            BitOp::Xor => {
                let same = logic.eq(a, b);
                logic.not(same)
            }
        }
    }

    /// By the amount modulo the width.
    pub(super) fn shift(&mut self, op: ShiftOp, value: Node, by: Node, ty: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        let value = if op == ShiftOp::Right { logic.wrap(value, ty) } else { value };
        let shifted = logic.on_bits(Op::Shift(op, width(ty)), &[value, by]);
        logic.wrap(shifted, ty)
    }

    pub(super) fn cast(&mut self, value: Node, to: IntTy) -> Node {
        let logic = &mut self.shapes.logic;
        if logic.is_formula(value) {
            return logic.ite(value, Node::ONE, Node::ZERO);
        }
        let is_defined = if to == IntTy::Nat { logic.le(Node::ZERO, value) } else { Node::TRUE };
        let wrapped = Shape::Scalar(logic.wrap(value, to));
        self.where_defined(is_defined, wrapped, "as nat", &Ty::INT, &[Shape::Scalar(value)]).node()
    }
}
