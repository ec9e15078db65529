//! The contract of each row of [`Builtin`].

use super::{Flow, Run};
use crate::{
    ir::{
        ArithOp, BitOp, CompareOp, Expr, IntTy, ObligationKind, ShiftOp, Ty, Value,
        builtin::{Builtin, Owner},
        width,
    },
    lean::{
        logic::{Node, Op},
        shapes::{MAPS, Seq, Shape},
    },
    verify::{encode::machine_type, term::Interval},
};

impl<'a> Run<'a> {
    pub(super) fn builtin(&mut self, call: &Expr, builtin: Builtin, exprs: &'a [Expr]) -> Flow {
        if builtin == Builtin::Panic {
            self.leave();
            return None;
        }
        let (args, places) = self.arguments(exprs)?;
        let receiver_ty = exprs.first().map_or(&call.ty, |receiver| &receiver.ty).peeled();
        let (result, receiver) = match builtin.row().owner {
            Owner::Integer | Owner::U64 => {
                let args: Vec<Node> = args.iter().map(Shape::node).collect();
                (self.integer_method(builtin, &args, machine_type(receiver_ty)), None)
            }
            Owner::Map | Owner::Path("Map") if self.frame.in_spec => (self.shapes.beyond(&call.ty, MAPS), None),
            Owner::Map | Owner::Path("Map") => {
                (self.unknown(&call.ty), places.first().map(|_| self.unknown(receiver_ty)))
            }
            _ if places.is_empty() => (self.reading(call, builtin, exprs, &args), None),
            _ => {
                let (result, receiver) = self.writing(call, builtin, args[0].seq(), &args[1..], receiver_ty);
                (result, Some(receiver))
            }
        };
        let is_code = !self.frame.in_spec;
        for grown in receiver.iter().chain([&result]).filter(|_| is_code) {
            if let Shape::Seq(seq) = grown {
                // A sequence that does not fit in memory stops the program.
                let is_possible = self.shapes.logic.lies_in(seq.length, &Interval::of(IntTy::Usize));
                let is_possible = self.unless_evident(is_possible);
                self.assume(is_possible);
            }
        }
        if let (Some(receiver), Some((site, place))) = (receiver, places.first()) {
            self.write(*site, place, receiver);
        }
        Some(result)
    }

    fn integer_method(&mut self, builtin: Builtin, args: &[Node], ty: IntTy) -> Shape {
        use Builtin::*;
        let (a, logic) = (args[0], &mut self.shapes.logic);
        let op = match builtin {
            WrappingAdd | SaturatingAdd | CheckedAdd => ArithOp::Add,
            WrappingSub | SaturatingSub | CheckedSub => ArithOp::Sub,
            WrappingMul | SaturatingMul | CheckedMul => ArithOp::Mul,
            _ => ArithOp::Div,
        };
        Shape::Scalar(match builtin {
            Min | Max => {
                let (is_less, b) = (logic.le(a, args[1]), args[1]);
                if builtin == Min { logic.ite(is_less, a, b) } else { logic.ite(is_less, b, a) }
            }
            WrappingAdd | WrappingSub | WrappingMul => {
                let exact = logic.arith(op, a, args[1]);
                logic.wrap(exact, ty)
            }
            SaturatingAdd | SaturatingSub | SaturatingMul => {
                let exact = logic.arith(op, a, args[1]);
                let [lowest, highest] = [ty.lowest(), ty.highest()].map(|end| logic.int(end.expect("a machine type")));
                let (is_low, is_high) = (logic.le(exact, lowest), logic.le(highest, exact));
                let capped = logic.ite(is_high, highest, exact);
                logic.ite(is_low, lowest, capped)
            }
            CheckedAdd | CheckedSub | CheckedMul | CheckedDiv => {
                let exact = logic.arith(op, a, args[1]);
                let by_zero = if builtin == CheckedDiv { logic.eq(args[1], Node::ZERO) } else { Node::FALSE };
                let conditions = [logic.not(by_zero), logic.lies_in(exact, &Interval::of(ty))];
                let is_some = logic.all(conditions);
                return self.shapes.option(is_some, Shape::Scalar(exact));
            }
            RotateLeft | RotateRight => {
                let backwards = logic.sub(Node::ZERO, args[1]);
                let (up, down) = if builtin == RotateLeft { (args[1], backwards) } else { (backwards, args[1]) };
                let high = self.shift(ShiftOp::Left, a, up, ty.unsigned());
                let low = self.shift(ShiftOp::Right, a, down, ty.unsigned());
                self.bitwise(BitOp::Or, high, low, ty)
            }
            CountOnes => logic.on_bits(Op::CountOnes(width(ty)), &[a]),
            TrailingZeros => logic.on_bits(Op::TrailingZeros(width(ty)), &[a]),
            BitTest | BitSet | BitClear => self.one_bit(builtin, a, args[1]),
            _ => unreachable!("{builtin:?} is no method of integers"),
        })
    }

    fn one_bit(&mut self, builtin: Builtin, word: Node, position: Node) -> Node {
        let is_a_bit = self.shapes.logic.lies_in(position, &Interval::new(0, 63));
        let (is_a_bit, bit) =
            (self.unless_evident(is_a_bit), self.shift(ShiftOp::Left, Node::ONE, position, IntTy::U64));
        let mask = self.shapes.logic.ite(is_a_bit, bit, Node::ZERO);
        let mask = if builtin == Builtin::BitClear { self.complement(mask, IntTy::U64) } else { mask };
        let bits =
            self.bitwise(if builtin == Builtin::BitSet { BitOp::Or } else { BitOp::And }, word, mask, IntTy::U64);
        let logic = &mut self.shapes.logic;
        match logic.wrap(word, IntTy::U64) {
            _ if builtin == Builtin::BitTest => logic.lt(Node::ZERO, bits),
            low if low == word => bits,
            low => {
                let high = logic.sub(word, low);
                logic.add(high, bits)
            }
        }
    }

    /// A built-in that leaves its receiver alone.
    fn reading(&mut self, call: &Expr, builtin: Builtin, exprs: &[Expr], args: &[Shape]) -> Shape {
        use Builtin::*;
        match builtin {
            Clone | BoxNew => args[0].clone(),
            ToString => match exprs[0].ty.peeled() {
                Ty::String => args[0].clone(),
                Ty::Bool => {
                    let [yes, no] =
                        ["true", "false"].map(|word| self.shapes.constant(&Value::string(word.as_bytes()), &call.ty));
                    self.shapes.choose(args[0].node(), &yes, &no)
                }
                _ => self.unknown(&call.ty),
            },
            VecNew | StringNew => self.shapes.literal(call.ty.element().expect("a sequence"), &[]),
            StringFromByte => self.byte(call, &args[0]),
            Len | StringLen => Shape::Scalar(args[0].seq().length),
            Concat | StringConcat | PushByte => {
                let (seq, more) =
                    (args[0].seq(), if builtin == PushByte { self.byte(call, &args[1]) } else { args[1].clone() });
                self.shapes.splice(seq, seq.length, seq.length, more.seq())
            }
            ByteAt | Last => {
                let length = args[0].seq().length;
                let index = if builtin == Last { self.shapes.logic.sub(length, Node::ONE) } else { args[1].node() };
                if self.frame.in_spec {
                    return self.index_in_spec(&args[0], index, &call.ty);
                }
                let in_bounds = self.shapes.logic.between(Node::ZERO, index, length);
                self.require(
                    call.id,
                    if builtin == Last { ObligationKind::Requires } else { ObligationKind::Bounds },
                    in_bounds,
                );
                self.shapes.element(args[0].seq(), index)
            }
            StringSlice => {
                let (seq, from, to) = (args[0].seq(), args[1].node(), args[2].node());
                let in_bounds = self.shapes.logic.is_range(from, to, seq.length);
                self.require(call.id, ObligationKind::Bounds, in_bounds);
                self.shapes.window(seq, from, to)
            }
            With => {
                let (seq, index) = (args[0].seq(), args[1].node());
                let in_bounds = self.shapes.logic.between(Node::ZERO, index, seq.length);
                let updated = self.shapes.update(seq, index, &args[2]);
                self.where_defined(in_bounds, updated, "with", &call.ty, args)
            }
            PermutationOf => self.shapes.beyond(&call.ty, "it counts elements"),
            _ => Shape::Scalar(self.predicate(builtin, exprs, args)),
        }
    }

    fn byte(&mut self, call: &Expr, value: &Shape) -> Shape {
        let byte = self.shapes.logic.wrap(value.node(), IntTy::U8);
        let is_a_byte = self.shapes.compare(CompareOp::Eq, &Shape::Scalar(byte), value);
        self.require(call.id, ObligationKind::Requires, is_a_byte);
        self.shapes.literal(&Ty::U8, &[Shape::Scalar(byte)])
    }

    fn predicate(&mut self, builtin: Builtin, exprs: &[Expr], args: &[Shape]) -> Node {
        let (seq, width, shapes) = (args[0].seq(), self.frame.tag.map(|tag| tag.width), &mut self.shapes);
        match builtin {
            Builtin::Contains => {
                let wanted = shapes.reduce(&args[1], &exprs[1].ty, width);
                let lacks = shapes.for_elements(seq, |shapes, _, element| {
                    let element = shapes.reduce(&element, &exprs[1].ty, width);
                    shapes.compare(CompareOp::Ne, &element, &wanted)
                });
                shapes.logic.not(lacks)
            }
            Builtin::Sorted => shapes.for_elements(seq, |shapes, first, earlier| {
                shapes.for_elements(seq, |shapes, second, later| {
                    let (is_later, in_order) =
                        (shapes.logic.lt(first, second), shapes.compare(CompareOp::Le, &earlier, &later));
                    shapes.logic.implies(is_later, in_order)
                })
            }),
            Builtin::Disjoint => shapes.for_elements(seq, |shapes, _, a| {
                shapes.for_elements(args[1].seq(), |shapes, _, b| shapes.compare(CompareOp::Ne, &a, &b))
            }),
            _ => unreachable!("{builtin:?} is no predicate on sequences"),
        }
    }

    /// A built-in that writes to a sequence. Gives its result, and the sequence afterwards.
    fn writing(&mut self, call: &Expr, builtin: Builtin, seq: &Seq, args: &[Shape], ty: &Ty) -> (Shape, Shape) {
        let (element_ty, shapes) = (ty.element().expect("a sequence"), &mut self.shapes);
        let (last, has_any) = (shapes.logic.sub(seq.length, Node::ONE), shapes.logic.le(Node::ONE, seq.length));
        let (needs, result, receiver) = match builtin {
            Builtin::Swap => {
                let (i, j) = (args[0].node(), args[1].node());
                let in_bounds = [i, j].map(|index| shapes.logic.between(Node::ZERO, index, seq.length));
                let (first, second) = (shapes.element(seq, i), shapes.element(seq, j));
                let halfway = shapes.update(seq, i, &second);
                (shapes.logic.all(in_bounds), Shape::unit(), shapes.update(halfway.seq(), j, &first))
            }
            Builtin::Push | Builtin::Insert => {
                let at = if builtin == Builtin::Push { seq.length } else { args[0].node() };
                let one = shapes.literal(element_ty, &args[args.len() - 1..]);
                (shapes.logic.is_range(at, at, seq.length), Shape::unit(), shapes.splice(seq, at, at, one.seq()))
            }
            Builtin::Remove => {
                let at = args[0].node();
                let (next, nothing) = (shapes.logic.add(at, Node::ONE), shapes.literal(element_ty, &[]));
                let rest = shapes.splice(seq, at, next, nothing.seq());
                (shapes.logic.between(Node::ZERO, at, seq.length), shapes.element(seq, at), rest)
            }
            Builtin::Pop => {
                let (popped, length) = (shapes.element(seq, last), shapes.logic.ite(has_any, last, seq.length));
                (Node::TRUE, shapes.option(has_any, popped), shapes.window(seq, Node::ZERO, length))
            }
            _ => unreachable!("{builtin:?} writes to no sequence"),
        };
        match builtin {
            Builtin::Push | Builtin::Pop => {}
            _ => self.require(call.id, ObligationKind::Bounds, needs),
        }
        (result, receiver)
    }
}
