//! Each row of [`Builtin`] that may stand in a spec: an [`Op`] of its own, or a definition by others.
//!
//! A definition is the contract of its row, in exact integers. The `builtins` tests compare each with the interpreter,
//! also on operands outside the receiver's type.

use super::{Abbreviation, Desugarer, Domain, Form, Op, Spec};
use crate::ir::{
    ArithOp, BitOp, CompareOp, Definitions, Expr, IntTy, QuantifierKind, ShiftOp, Ty, Value,
    builtin::{Builtin, SetOp},
    power_of_two, width,
};

impl Desugarer<'_> {
    /// `ty` is the receiver's, for a method of integers.
    pub(crate) fn builtin(&mut self, call: &Expr, builtin: Builtin, ty: IntTy, mut operands: Vec<Spec>) -> Spec {
        use Builtin::*;
        let unsigned = ty.unsigned();
        let op = match builtin {
            Min => Op::Min,
            Max => Op::Max,
            WrappingAdd => return exact(ArithOp::Add, operands).wrap(ty),
            WrappingSub => return exact(ArithOp::Sub, operands).wrap(ty),
            WrappingMul => return exact(ArithOp::Mul, operands).wrap(ty),
            SaturatingAdd => return saturated(exact(ArithOp::Add, operands), ty),
            SaturatingSub => return saturated(exact(ArithOp::Sub, operands), ty),
            SaturatingMul => return saturated(exact(ArithOp::Mul, operands), ty),
            CheckedAdd => return self.checked(exact(ArithOp::Add, operands), ty),
            CheckedSub => return self.checked(exact(ArithOp::Sub, operands), ty),
            CheckedMul => return self.checked(exact(ArithOp::Mul, operands), ty),
            CheckedDiv => return self.share(each(operands), |_, [a, b]| checked_quotient(a, b, ty)),
            RotateLeft => return self.share(each(operands), |_, [a, by]| rotated(a, by, ShiftOp::Left, ty)),
            RotateRight => return self.share(each(operands), |_, [a, by]| rotated(a, by, ShiftOp::Right, ty)),
            CountOnes => Op::CountOnes(unsigned),
            CountZeros => return flipped(operands, unsigned).apply(Op::CountOnes(unsigned), &call.ty, []),
            LeadingZeros => return self.leading_zeros(call, operands.swap_remove(0).wrap(unsigned), unsigned),
            LeadingOnes => return self.leading_zeros(call, flipped(operands, unsigned), unsigned),
            TrailingOnes => return flipped(operands, unsigned).apply(Op::TrailingZeros(unsigned), &call.ty, []),
            TrailingZeros => Op::TrailingZeros(unsigned),
            BitTest => return self.abbreviated(call, Abbreviation::BitTest, operands),
            BitSet => return self.abbreviated(call, Abbreviation::BitSet, operands),
            BitClear => return self.abbreviated(call, Abbreviation::BitClear, operands),
            Len | StringLen => Op::Len,
            ByteAt => {
                let [text, index] = each(operands);
                return text.at(Op::Index, index).at_node(call.id);
            }
            Last => {
                let last = |sequence: Spec| sequence.clone().at(Op::Index, sequence.len().offset(-1)).at_node(call.id);
                return self.share(each(operands), |_, [sequence]| last(sequence));
            }
            Contains => return self.contains(call, each(operands)),
            Concat => Op::Concat,
            With => Op::With,
            Sorted => Op::Sorted,
            PermutationOf => Op::Permutation,
            Disjoint => Op::Disjoint,
            BoxNew => return operands.swap_remove(0),
            MapLen => Op::MapLen,
            MapEmpty | SetNew => return Spec::constant(call.id, &call.ty, &Value::Map(Default::default())),
            Reverse => Op::Reverse,
            ToSet => Op::ElementSet,
            KeysInOrder => Op::Keys,
            KeySet => Op::KeySet,
            Union => Op::Set(SetOp::Union),
            Intersection => Op::Set(SetOp::Intersection),
            Difference => Op::Set(SetOp::Difference),
            IsSubset => return self.is_subset(call, each(operands)),
            SetWith => {
                operands.push(Spec::unit(call.id));
                Op::MapWith
            }
            MapContainsKey | SetContains => Op::MapHas,
            MapGet => Op::MapGet,
            MapWith => Op::MapWith,
            MapWithout | SetWithout => Op::MapWithout,
            Clone | ToString | Swap | VecNew | Push | Insert | Pop | Remove | MapNew | MapInsert | MapRemove
            | MapKeys | StringNew | StringFromByte | PushByte | StringConcat | StringSlice | Panic | WithCapacity
            | Extend | Truncate | Clear | CopyFrom | SetInsert | SetRemove | SetToVec | Erased => {
                panic!("it stands only in bodies")
            }
        };
        Spec::new(call.id, &call.ty, Form::Op(op, operands))
    }

    /// Its operands are small, so that [`Spec::unfolded`] may copy them.
    fn abbreviated(&mut self, call: &Expr, name: Abbreviation, operands: Vec<Spec>) -> Spec {
        self.share(each(operands), |_, [word, position]| word.apply(Op::Abbreviation(name), &call.ty, [position]))
    }

    fn checked(&mut self, exact: Spec, ty: IntTy) -> Spec {
        self.share([exact], |_, [exact]| exact.lies_in(ty).then_some(exact))
    }

    /// By a binary search for the highest set bit, so that a proof needs only comparisons.
    fn leading_zeros(&mut self, call: &Expr, bits: Spec, ty: IntTy) -> Spec {
        /// For a value that needs from `fewest` to `most` bits.
        fn search(bits: &Spec, fewest: u32, most: u32, answer: &impl Fn(u32) -> Spec) -> Spec {
            if fewest == most {
                return answer(most);
            }
            let middle = fewest.midpoint(most);
            let is_short = bits.clone().compare_with(CompareOp::Lt, power_of_two(middle));
            is_short.select(search(bits, fewest, middle, answer), search(bits, middle + 1, most, answer))
        }
        let answer = |needed| Spec::constant(call.id, &call.ty, &Value::int(width(ty) - needed));
        self.share([bits], |_, [bits]| search(&bits, 0, width(ty), &answer))
    }

    fn is_subset(&mut self, call: &Expr, [set, other]: [Spec; 2]) -> Spec {
        let element = self.fresh("element", set.ty.arguments()[0]);
        self.share([other], |this, [other]| {
            let (domain, test) =
                (Domain::Keys(set.into()), other.apply(Op::MapHas, &Ty::Bool, [this.read(call.id, element)]));
            Spec::new(call.id, &Ty::Bool, Form::Quantifier(QuantifierKind::Forall, domain, element, test.into()))
        })
    }

    fn contains(&mut self, call: &Expr, [sequence, wanted]: [Spec; 2]) -> Spec {
        let (element, wanted) =
            (self.fresh("element", sequence.ty.element().expect("a sequence")), self.reduced(wanted));
        self.share([wanted], |this, [wanted]| {
            let test = this.reduced(this.read(call.id, element)).compare(CompareOp::Eq, wanted);
            let domain = Domain::Elements(sequence.into(), None, None);
            Spec::new(call.id, &Ty::Bool, Form::Quantifier(QuantifierKind::Exists, domain, element, test.into()))
        })
    }
}

impl Spec {
    /// An abbreviation by its definition, or a constant as a literal.
    pub(crate) fn unfolded(&self, definitions: &Definitions) -> Spec {
        let (name, operands) = match &self.form {
            Form::Op(Op::Abbreviation(name), operands) => (name, operands),
            Form::Const(_, value) => return self.literal(value, definitions),
            _ => panic!("{self:?} has no definition"),
        };
        let word = operands[0].clone();
        let on_word = |op, mask| word.clone().apply(Op::Bit(op, IntTy::U64), &Ty::U64, [mask]);
        let keeping_high_bits =
            |low| word.clone().arith(ArithOp::Sub, word.clone().wrap(IntTy::U64)).arith(ArithOp::Add, low);
        match *name {
            Abbreviation::ExactNot(ty) => match ty.highest().filter(|_| !ty.is_signed()) {
                Some(ones) => word.apply(Op::ExactBit(BitOp::Xor, ty), &self.ty, [self.int(ones)]),
                None => self.int(-1).arith(ArithOp::Sub, word),
            },
            Abbreviation::Reduced(width) => super::tags::reduction(&word, width, definitions),
            Abbreviation::BitTest => on_word(BitOp::And, mask(&operands[1])).compare_with(CompareOp::Ne, 0),
            Abbreviation::BitSet => keeping_high_bits(on_word(BitOp::Or, mask(&operands[1]))),
            Abbreviation::BitClear => {
                keeping_high_bits(on_word(BitOp::And, mask(&operands[1]).then(Op::Complement(IntTy::U64), [])))
            }
        }
    }

    fn literal(&self, value: &Value, definitions: &Definitions) -> Spec {
        let element = |value| Spec::constant(self.node, self.ty.element().expect("it is a sequence"), value);
        let form = match value {
            Value::Bool(_) | Value::Int(_) => return Spec::constant(self.node, &self.ty, value),
            Value::Data(variant, fields) => {
                let typed = fields.iter().zip(definitions.variants(&self.ty).swap_remove(*variant as usize));
                Form::Construct(*variant, typed.map(|(field, ty)| Spec::constant(self.node, &ty, field)).collect())
            }
            Value::Seq(elements) if elements.len() > 2 && elements.iter().all(|each| *each == elements[0]) => {
                Form::Op(Op::Repeat(elements.len() as u64), vec![element(&elements[0])])
            }
            Value::Seq(elements) => Form::Sequence(elements.iter().map(element).collect()),
            Value::Map(_) => panic!("a const does not allocate"),
        };
        Spec::new(self.node, &self.ty, form)
    }
}

fn each<const N: usize>(operands: Vec<Spec>) -> [Spec; N] {
    operands.try_into().expect("a built-in has the operands of its row")
}

fn exact(op: ArithOp, operands: Vec<Spec>) -> Spec {
    let [a, b] = each(operands);
    a.arith(op, b)
}

fn flipped(operands: Vec<Spec>, ty: IntTy) -> Spec {
    let [value] = each(operands);
    value.apply(Op::Complement(ty), &Ty::Int(ty), [])
}

fn saturated(exact: Spec, ty: IntTy) -> Spec {
    let (lowest, highest) = (exact.limit(ty, "MIN"), exact.limit(ty, "MAX"));
    exact.then(Op::Max, [lowest]).apply(Op::Min, &Ty::Int(ty), [highest])
}

fn checked_quotient(a: Spec, b: Spec, ty: IntTy) -> Spec {
    let quotient = a.then(Op::Divide(ArithOp::Div), [b.clone()]);
    b.compare_with(CompareOp::Ne, 0).and(quotient.lies_in(ty)).then_some(quotient)
}

fn rotated(value: Spec, by: Spec, towards: ShiftOp, ty: IntTy) -> Spec {
    let (unsigned, back) = (ty.unsigned(), by.int(width(ty)).arith(ArithOp::Sub, by.clone()));
    let shifted = |op| {
        // Widths are powers of two, so this is the amount modulo the width.
        let amount = if op == towards { by.clone() } else { back.clone() };
        let amount = amount.apply(Op::Bit(BitOp::And, IntTy::U8), &Ty::U8, [by.int(width(ty) - 1)]);
        value.clone().apply(Op::Shift(op, unsigned), &Ty::Int(unsigned), [amount])
    };
    shifted(ShiftOp::Left).then(Op::Bit(BitOp::Or, unsigned), [shifted(ShiftOp::Right)]).wrap(ty)
}

/// No bit is set if the position lies outside a `u64`.
fn mask(position: &Spec) -> Spec {
    let bit = position.int(1).apply(Op::Shift(ShiftOp::Left, IntTy::U64), &Ty::U64, [position.clone()]);
    position.is_below(position.int(64)).select(bit, position.int(0))
}
