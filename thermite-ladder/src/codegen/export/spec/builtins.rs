//! Each row of [`Builtin`] that may stand in a spec.

use super::{Domain, Form, Lowering, Op, Spec, lower::machine_type};
use crate::ir::{ArithOp, BitOp, CompareOp, IntTy, QuantifierKind, ShiftOp, Ty, builtin::Builtin};

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, here: &Spec, builtin: Builtin, receiver: Option<IntTy>, args: Vec<Spec>) -> Spec {
        use Builtin::*;
        let op = match builtin {
            Min => Op::Min,
            Max => Op::Max,
            Len | StringLen => Op::Len,
            ByteAt => Op::Index,
            Contains if self.width.is_none() => Op::Contains,
            Concat => Op::Concat,
            With => Op::With,
            Sorted => Op::Sorted,
            PermutationOf => Op::Permutation,
            Disjoint => Op::Disjoint,
            MapLen => Op::MapLen,
            MapContainsKey => Op::MapHas,
            MapGet => Op::MapGet,
            MapWith => Op::MapWith,
            MapWithout => Op::MapWithout,
            _ => return self.spelt_out(here, builtin, machine_type(receiver), args, Vec::new()),
        };
        here.beside(&here.ty, Form::Op(op, args))
    }

    /// Moves each of `args` to `shared`, and then gives the built-in's definition.
    fn spelt_out(
        &mut self,
        here: &Spec,
        builtin: Builtin,
        ty: IntTy,
        mut args: Vec<Spec>,
        mut shared: Vec<Spec>,
    ) -> Spec {
        if args.is_empty() {
            return self.definition(here, builtin, ty, &shared);
        }
        self.share(args.remove(0), |this, arg| {
            shared.push(arg);
            this.spelt_out(here, builtin, ty, args, shared)
        })
    }

    fn definition(&mut self, here: &Spec, builtin: Builtin, ty: IntTy, args: &[Spec]) -> Spec {
        use Builtin::*;
        let arg = |position: usize| args[position].clone();
        let exact = |op| arg(0).arith(op, arg(1));
        let bits = || arg(0).wrap(ty.unsigned());
        let keeping_high_bits = |low| arg(0).arith(ArithOp::Sub, bits()).arith(ArithOp::Add, low);
        match builtin {
            WrappingAdd => exact(ArithOp::Add).wrap(ty),
            WrappingSub => exact(ArithOp::Sub).wrap(ty),
            WrappingMul => exact(ArithOp::Mul).wrap(ty),
            SaturatingAdd => saturated(exact(ArithOp::Add), ty),
            SaturatingSub => saturated(exact(ArithOp::Sub), ty),
            SaturatingMul => saturated(exact(ArithOp::Mul), ty),
            CheckedAdd => checked(here.truth(true), exact(ArithOp::Add), ty),
            CheckedSub => checked(here.truth(true), exact(ArithOp::Sub), ty),
            CheckedMul => checked(here.truth(true), exact(ArithOp::Mul), ty),
            CheckedDiv => checked(arg(1).compare(CompareOp::Ne, here.int(0)), exact(ArithOp::Div), ty),
            RotateLeft => rotated(bits(), arg(1), ty),
            RotateRight => rotated(bits(), here.int(0).arith(ArithOp::Sub, arg(1)), ty),
            CountOnes => bits().apply(Op::CountOnes, &here.ty, []),
            TrailingZeros => {
                bits().apply(Op::TrailingZeros, &here.ty, []).apply(Op::Min, &here.ty, [here.int(width(ty))])
            }
            BitTest => bit(BitOp::And, arg(0), mask(arg(1))).compare(CompareOp::Ne, here.int(0)),
            BitSet => keeping_high_bits(bit(BitOp::Or, arg(0), mask(arg(1)))),
            BitClear => {
                keeping_high_bits(bit(BitOp::And, arg(0), mask(arg(1)).apply(Op::Complement(IntTy::U64), &Ty::U64, [])))
            }
            Last => arg(0).at(arg(0).len().arith(ArithOp::Sub, here.int(1))),
            BoxNew => arg(0),
            Contains => self.contains_reduced(arg(0), arg(1)),
            Min | Max | Len | StringLen | ByteAt | Concat | With | Sorted | PermutationOf | Disjoint | MapLen
            | MapContainsKey | MapGet | MapWith | MapWithout => panic!("it is an `Op`"),
            Clone | ToString | Swap | VecNew | Push | Insert | Pop | Remove | MapNew | MapInsert | MapRemove
            | MapKeys | StringNew | StringFromByte | PushByte | StringConcat | StringSlice | Panic => {
                panic!("it stands only in bodies")
            }
        }
    }

    fn contains_reduced(&mut self, sequence: Spec, wanted: Spec) -> Spec {
        let element = self.fresh("element", &wanted.ty);
        let test =
            self.reduced(wanted.beside(&wanted.ty, Form::Local(element))).compare(CompareOp::Eq, self.reduced(wanted));
        let domain = Domain::Elements(sequence.into(), None, None);
        test.beside(&Ty::Bool, Form::Quantifier(QuantifierKind::Exists, domain, element, test.clone().into()))
    }
}

fn width(ty: IntTy) -> u32 {
    ty.bits().expect("it is a machine type")
}

fn limit(here: &Spec, ty: IntTy, which: &str) -> Spec {
    here.beside(&Ty::Int(ty), Form::Const(format!("{}::{which}", ty.name()).into()))
}

fn saturated(exact: Spec, ty: IntTy) -> Spec {
    let (lowest, highest) = (limit(&exact, ty, "MIN"), limit(&exact, ty, "MAX"));
    let not_above = exact.clone().compare(CompareOp::Lt, lowest.clone()).select(lowest, exact.clone());
    exact.compare(CompareOp::Gt, highest.clone()).select(highest, not_above)
}

fn checked(is_defined: Spec, exact: Spec, ty: IntTy) -> Spec {
    let option = |variant, fields| exact.beside(&Ty::Option(Ty::Int(ty).into()), Form::Construct(variant, fields));
    let keeps = |op, which| exact.clone().compare(op, limit(&exact, ty, which));
    let some = option(1, vec![exact.clone()]);
    is_defined.and(keeps(CompareOp::Ge, "MIN")).and(keeps(CompareOp::Le, "MAX")).select(some, option(0, Vec::new()))
}

fn rotated(bits: Spec, up: Spec, ty: IntTy) -> Spec {
    let (unsigned, down) = (ty.unsigned(), up.int(0).arith(ArithOp::Sub, up.clone()));
    let shifted = |op, amount: Spec| {
        let amount = amount.wrap(IntTy::U32).arith(ArithOp::Rem, bits.int(width(ty)));
        bits.clone().apply(Op::Shift(op, unsigned), &Ty::Int(unsigned), [amount])
    };
    let (high, low) = (shifted(ShiftOp::Left, up), shifted(ShiftOp::Right, down));
    high.apply(Op::Bit(BitOp::Or, unsigned), &Ty::Int(unsigned), [low]).wrap(ty)
}

fn bit(op: BitOp, word: Spec, mask: Spec) -> Spec {
    word.apply(Op::Bit(op, IntTy::U64), &Ty::U64, [mask])
}

/// No bit is set if the position lies outside a `u64`.
fn mask(position: Spec) -> Spec {
    let keeps = |op, bound: u32| position.clone().compare(op, position.int(bound));
    let bit = position.int(1).apply(Op::Shift(ShiftOp::Left, IntTy::U64), &Ty::U64, [position.clone()]);
    keeps(CompareOp::Ge, 0).and(keeps(CompareOp::Lt, 64)).select(bit, position.int(0))
}
