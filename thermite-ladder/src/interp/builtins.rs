//! The code of each row of [`Builtin`].

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Eval, Fault, Frame, Machine, Stop,
    ints::{self, machine_type},
    places::Place,
};
use crate::{
    ir::{ArithOp, BitOp, Expr, ExprKind, Int, IntTy, NodeId, ObligationKind, Ty, Value, builtin::Builtin, width},
    print::show,
};

/// The place of each `&mut` argument, with the node that borrows it.
type Borrowed = Vec<(NodeId, Place)>;

impl<'a> Machine<'a> {
    /// Evaluates arguments in order. A `&mut` one is read last, when the callee gets it, and its place comes back.
    pub(super) fn arguments(&mut self, frame: &mut Frame<'a>, args: &'a [Expr]) -> Eval<'a, (Vec<Value>, Borrowed)> {
        let mut values = Vec::with_capacity(args.len());
        let mut borrowed = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            if let ExprKind::BorrowMut(place) = &arg.kind {
                borrowed.push((position, self.locate(frame, place)?));
                values.push(Value::Bool(false));
            } else {
                values.push(self.eval(frame, arg)?);
            }
        }
        for (position, place) in &borrowed {
            values[*position] = self.read_place(frame, args[*position].id, place)?;
        }
        Ok((values, borrowed.into_iter().map(|(position, place)| (args[position].id, place)).collect()))
    }

    pub(super) fn builtin(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        builtin: Builtin,
        args: &'a [Expr],
    ) -> Eval<'a> {
        let (mut values, places) = match self.arguments(frame, args) {
            // No run shows what an unspecified field holds.
            Err(Stop::Unspecified(_)) if builtin == Builtin::Erased => return Err(Stop::Halt),
            evaluated => evaluated?,
        };
        places.iter().for_each(|(_, place)| place.vacate(frame));
        let skipped = usize::from(leaves_receiver_unread(builtin) && (places.is_empty() || !values[0].is_shared()));
        values[skipped..].iter().try_for_each(|value| self.spend_on(value))?;
        let receiver = args.first().map_or(&expr.ty, |receiver| &receiver.ty);
        let result = self.apply_builtin(frame, expr, builtin, receiver, &mut values)?;
        for (site, place) in &places {
            self.write(frame, *site, place, std::mem::replace(&mut values[0], Value::Bool(false)))?;
        }
        Ok(result)
    }

    fn byte(&mut self, frame: &Frame<'a>, expr: &'a Expr, value: &Int) -> Eval<'a> {
        if IntTy::U8.contains(value) {
            return Ok(Value::Int(value.clone()));
        }
        self.fault(
            frame,
            expr,
            Fault::new(ObligationKind::Requires, "is given no byte", [("the value", value.clone())]),
        )
    }

    /// A built-in that writes to its receiver changes `args[0]`.
    fn apply_builtin(
        &mut self,
        frame: &Frame<'a>,
        expr: &'a Expr,
        builtin: Builtin,
        receiver: &Ty,
        args: &mut [Value],
    ) -> Eval<'a> {
        use Builtin::*;
        let ty = machine_type(receiver);
        let int = |position: usize| args[position].as_int();
        let keys = |position: usize| args[position].entries().keys();
        let exact = |op| ints::apply(op, int(0), int(1));
        let checked = |op| Value::option(Some(exact(op)).filter(|value| ty.contains(value)).map(Value::Int));
        let word = || ints::pattern(IntTy::U64, int(0));
        let flipped = || ints::pattern(ty, &!int(0));
        let leading_zeros = |bits: u128| Value::int(bits.leading_zeros() + width(ty) - u128::BITS);
        Ok(match builtin {
            Min => Value::Int(int(0).min(int(1)).clone()),
            Max => Value::Int(int(0).max(int(1)).clone()),
            WrappingAdd => Value::Int(ty.wrap(&exact(ArithOp::Add))),
            WrappingSub => Value::Int(ty.wrap(&exact(ArithOp::Sub))),
            WrappingMul => Value::Int(ty.wrap(&exact(ArithOp::Mul))),
            SaturatingAdd => Value::Int(ints::saturate(ty, exact(ArithOp::Add))),
            SaturatingSub => Value::Int(ints::saturate(ty, exact(ArithOp::Sub))),
            SaturatingMul => Value::Int(ints::saturate(ty, exact(ArithOp::Mul))),
            CheckedAdd => checked(ArithOp::Add),
            CheckedSub => checked(ArithOp::Sub),
            CheckedMul => checked(ArithOp::Mul),
            CheckedDiv if int(1).is_zero() => Value::option(None),
            CheckedDiv => checked(ArithOp::Div),
            RotateLeft => Value::Int(ints::rotate_left(ty, int(0), int(1))),
            RotateRight => Value::Int(ints::rotate_left(ty, int(0), &-int(1))),
            CountOnes => Value::int(ints::pattern(ty, int(0)).count_ones()),
            CountZeros => Value::int(flipped().count_ones()),
            LeadingZeros => leading_zeros(ints::pattern(ty, int(0))),
            LeadingOnes => leading_zeros(flipped()),
            TrailingOnes => Value::int(ints::pattern(ty, int(0)).trailing_ones()),
            TrailingZeros => Value::int(ints::trailing_zeros(ty, int(0))),
            BitTest => Value::Bool(word() & ints::bit(int(1)) != 0),
            BitSet => Value::Int(ints::bits(BitOp::Or, int(0), &ints::bit(int(1)).into())),
            BitClear => Value::Int(ints::bits(BitOp::And, int(0), &!Int::from(ints::bit(int(1))))),
            Erased if !self.fits(&args[0], &expr.ty) => {
                return self.fault(
                    frame,
                    expr,
                    Fault::new(ObligationKind::Requires, "is no value of the field's type", []),
                );
            }
            Clone | BoxNew | Erased => args[0].clone(),
            ToString if *receiver.peeled() == Ty::String => args[0].clone(),
            ToString => Value::string(show(&args[0], receiver.peeled(), self.world.definitions).as_bytes()),
            Len | StringLen => Value::int(args[0].parts().len()),
            Contains => {
                let element = receiver.element().unwrap_or(receiver);
                let wanted = self.reduce(frame, args[1].clone(), element);
                Value::Bool(args[0].parts().iter().any(|each| self.reduce(frame, each.clone(), element) == wanted))
            }
            Sorted => Value::Bool(args[0].parts().is_sorted()),
            PermutationOf => Value::Bool(in_order(&args[0]) == in_order(&args[1])),
            Disjoint => {
                Value::Bool(BTreeSet::from_iter(args[0].parts()).is_disjoint(&args[1].parts().iter().collect()))
            }
            Concat | StringConcat => Value::seq([args[0].parts(), args[1].parts()].concat()),
            VecNew | WithCapacity | StringNew => Value::seq(Vec::new()),
            StringFromByte => Value::seq(vec![self.byte(frame, expr, int(0))?]),
            PushByte => Value::seq([args[0].parts(), &[self.byte(frame, expr, int(1))?]].concat()),
            ByteAt => args[0].parts()[self.index(frame, expr, int(1), args[0].parts().len())?].clone(),
            StringSlice => {
                let (from, to) = self.range(frame, expr, int(1), int(2), args[0].parts().len())?;
                Value::seq(args[0].parts()[from..to].to_vec())
            }
            Swap | With | Push | Insert | Pop | Remove | Last | Extend | Truncate | Clear | CopyFrom => {
                self.edit_sequence(frame, expr, builtin, args)?
            }
            Reverse => Value::seq(args[0].parts().iter().rev().cloned().collect()),
            ToSet => Value::set(args[0].parts().iter().cloned()),
            KeySet => Value::set(keys(0).cloned()),
            Union => Value::set(keys(0).chain(keys(1)).cloned()),
            Intersection => Value::set(keys(0).filter(|it| args[1].entries().contains_key(it)).cloned()),
            Difference => Value::set(keys(0).filter(|it| !args[1].entries().contains_key(it)).cloned()),
            IsSubset => Value::Bool(keys(0).all(|it| args[1].entries().contains_key(it))),
            SetInsert | SetWith => {
                let element = args[1].clone();
                let is_new = args[0].entries_mut().insert(element, Value::unit()).is_none();
                if builtin == SetWith { args[0].clone() } else { Value::Bool(is_new) }
            }
            SetRemove => {
                let element = args[1].clone();
                Value::Bool(args[0].entries_mut().remove(&element).is_some())
            }
            MapNew | MapEmpty | SetNew => Value::Map(Arc::default()),
            MapLen => Value::int(args[0].entries().len()),
            MapKeys | KeysInOrder | SetToVec => Value::seq(keys(0).cloned().collect()),
            MapContainsKey | SetContains => Value::Bool(args[0].entries().contains_key(&args[1])),
            MapGet => Value::option(args[0].entries().get(&args[1]).cloned()),
            MapInsert | MapWith => {
                let (key, value) = (args[1].clone(), args[2].clone());
                args[0].entries_mut().insert(key, value);
                if builtin == MapWith { args[0].clone() } else { Value::unit() }
            }
            MapRemove | MapWithout | SetWithout => {
                let key = args[1].clone();
                let removed = args[0].entries_mut().remove(&key);
                if builtin == MapRemove { Value::option(removed) } else { args[0].clone() }
            }
            Panic => {
                self.record.panicked = true;
                return Err(Stop::Halt);
            }
        })
    }

    fn edit_sequence(&mut self, frame: &Frame<'a>, expr: &'a Expr, builtin: Builtin, args: &mut [Value]) -> Eval<'a> {
        let (sequence, args) = args.split_first_mut().ok_or(Stop::Halt)?;
        let length = sequence.parts().len();
        let mut index = |position: usize, length| self.index(frame, expr, args[position].as_int(), length);
        match builtin {
            Builtin::Swap => sequence.parts_mut().swap(index(0, length)?, index(1, length)?),
            Builtin::Push => sequence.parts_mut().push(args[0].clone()),
            Builtin::Insert => sequence.parts_mut().insert(index(0, length + 1)?, args[1].clone()),
            Builtin::Remove => return Ok(sequence.parts_mut().remove(index(0, length)?)),
            Builtin::Pop => return Ok(Value::option(sequence.parts_mut().pop())),
            Builtin::Extend => sequence.parts_mut().extend_from_slice(args[0].parts()),
            Builtin::Truncate => sequence.parts_mut().truncate(usize::try_from(args[0].as_int()).unwrap_or(usize::MAX)),
            Builtin::Clear => *sequence = Value::seq(Vec::new()),
            Builtin::CopyFrom if args[0].parts().len() == length => *sequence = args[0].clone(),
            Builtin::CopyFrom => {
                let lengths = [("the length", length.into()), ("that of the source", args[0].parts().len().into())];
                return self.fault(
                    frame,
                    expr,
                    Fault::new(ObligationKind::Requires, "is given another length", lengths),
                );
            }
            Builtin::With => {
                let position = index(0, length)?;
                sequence.parts_mut()[position] = args[1].clone();
                return Ok(sequence.clone());
            }
            _ => {
                let last = sequence.parts().last().cloned();
                let empty = || Fault::new(ObligationKind::Requires, "has no element to give", []);
                return last.map_or_else(|| self.fault(frame, expr, empty()), Ok);
            }
        }
        Ok(Value::unit())
    }
}

/// Whether a built-in's cost does not grow with its receiver, unless that has to be copied.
fn leaves_receiver_unread(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Len | StringLen
            | ByteAt
            | Last
            | Push
            | Pop
            | Swap
            | MapLen
            | MapGet
            | MapContainsKey
            | MapInsert
            | SetInsert
            | SetContains
    )
}

fn in_order(sequence: &Value) -> Vec<&Value> {
    let mut elements: Vec<&Value> = sequence.parts().iter().collect();
    elements.sort();
    elements
}
