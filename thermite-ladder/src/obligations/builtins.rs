//! The built-ins in a body: what each needs, gives and writes. One that cannot trap or write is what it is in a spec.
//!
//! Each guarded operation here follows the assertion of its domain, or stands under a test of it.

use super::{
    Command, Generator,
    places::{is_range, spliced},
};
use crate::{
    desugar::{Form, Intrinsic, Op, Spec},
    ir::{CompareOp, Expr, ObligationKind, Ty, Value, builtin::Builtin},
};

impl Generator<'_> {
    pub(super) fn builtin(&mut self, call: &Expr, builtin: Builtin, exprs: &[Expr]) -> Option<Spec> {
        if builtin == Builtin::Panic {
            self.emit(Command::Stop);
            return None;
        }
        if builtin == Builtin::Erased {
            let value = self.desugarer.spec(&exprs[0]);
            self.require(
                call.id,
                ObligationKind::Requires,
                value.clone().intrinsic(Intrinsic::MustFit(call.ty.clone()), &Ty::Bool),
            );
            return Some(Spec::new(call.id, &call.ty, value.form));
        }
        let (args, places) = self.arguments(exprs)?;
        if let Some((site, place)) = places.first() {
            let (result, receiver) = self.writing(call, builtin, &args[0], &args[1..], &exprs[0].ty);
            let receiver = self.computed(receiver, &exprs[0].ty);
            let receiver = self.built(receiver, &exprs[0].ty);
            self.store(*site, place, receiver);
            return Some(result);
        }
        let result = self.reading(call, builtin, args);
        let is_derived = call.ty.indexed().is_some() || matches!(builtin, Builtin::ByteAt | Builtin::Last);
        Some(if is_derived { self.built(result, &call.ty) } else { result })
    }

    fn reading(&mut self, call: &Expr, builtin: Builtin, args: Vec<Spec>) -> Spec {
        use Builtin::*;
        let (arg, new) = (|position: usize| args[position].clone(), |form| Spec::new(call.id, &call.ty, form));
        let text = |word: &str| Spec::constant(call.id, &Ty::String, &Value::string(word.as_bytes()));
        match builtin {
            Clone => arg(0),
            ToString => match &args[0].ty {
                Ty::String => arg(0),
                Ty::Bool => arg(0).select(text("true"), text("false")),
                ty => arg(0).intrinsic(Intrinsic::Text(ty.clone()), &Ty::String),
            },
            VecNew | WithCapacity | StringNew => new(Form::Sequence(Vec::new())),
            MapNew | SetNew => new(Form::Const(None, Value::Map(Default::default()))),
            MapKeys | SetToVec => arg(0).apply(Op::Keys, &call.ty, []),
            StringConcat => arg(0).then(Op::Concat, [arg(1)]),
            StringFromByte | PushByte => {
                let byte = arg(args.len() - 1);
                self.require(call.id, ObligationKind::Requires, byte.is_below(byte.int(256)));
                let last = new(Form::Sequence(vec![byte]));
                if builtin == PushByte { arg(0).then(Op::Concat, [last]) } else { last }
            }
            ByteAt => {
                self.require(call.id, ObligationKind::Bounds, args[1].is_below(arg(0).len()));
                arg(0).at(Op::Element, arg(1))
            }
            StringSlice => {
                self.require(call.id, ObligationKind::Bounds, is_range(&args[1], &args[2], arg(0).len()));
                arg(0).then(Op::Window, [arg(1), arg(2)])
            }
            Last => {
                self.require(call.id, ObligationKind::Requires, arg(0).len().compare_with(CompareOp::Ge, 1));
                arg(0).at(Op::Element, arg(0).len().offset(-1))
            }
            _ => {
                let value = self.desugarer.builtin(call, builtin, args[0].ty.machine_type(), args);
                let may_trap = value.any(&|part| matches!(part.form, Form::Op(op, _) if op.may_be_unspecified()));
                assert!(!may_trap, "{builtin:?} needs an arm here, to assert that it is defined");
                value
            }
        }
    }

    /// Gives the result, and the receiver afterwards.
    fn writing(&mut self, call: &Expr, builtin: Builtin, old: &Spec, args: &[Spec], ty: &Ty) -> (Spec, Spec) {
        let (unit, arg) = (Spec::unit(call.id), |position: usize| args[position].clone());
        let (length, element) = (|| old.clone().len(), |index| old.clone().at(Op::Element, index));
        let sequence = |elements: &[Spec]| Spec::new(call.id, ty, Form::Sequence(elements.to_vec()));
        let mut needs = |in_bounds| self.require(call.id, ObligationKind::Bounds, in_bounds);
        match builtin {
            Builtin::Push => (unit, old.clone().then(Op::Concat, [sequence(args)])),
            Builtin::Extend => (unit, old.clone().then(Op::Concat, [arg(0)])),
            Builtin::Truncate => (unit, old.clone().then(Op::Window, [old.int(0), arg(0).then(Op::Min, [length()])])),
            Builtin::Clear => (unit, sequence(&[])),
            Builtin::CopyFrom => {
                self.require(call.id, ObligationKind::Requires, arg(0).len().compare(CompareOp::Eq, length()));
                (unit, arg(0))
            }
            Builtin::Swap => {
                needs(args[0].is_below(length()).and(args[1].is_below(length())));
                let halfway = self.built(old.clone().then(Op::Update, [arg(0), element(arg(1))]), ty);
                (unit, halfway.then(Op::Update, [arg(1), element(arg(0))]))
            }
            Builtin::Insert => {
                needs(is_range(&args[0], &args[0], length()));
                (unit, spliced(old, &args[0], &args[0], sequence(&args[1..])))
            }
            Builtin::Remove => {
                needs(args[0].is_below(length()));
                (element(arg(0)), spliced(old, &args[0], &arg(0).offset(1), sequence(&[])))
            }
            Builtin::Pop => {
                let (has_any, last) = (length().compare_with(CompareOp::Ge, 1), length().offset(-1));
                let rest = old.clone().then(Op::Window, [old.int(0), last.clone()]);
                (has_any.clone().then_some(element(last)), has_any.select(rest, old.clone()))
            }
            Builtin::MapInsert => (unit, old.clone().then(Op::MapWith, args.to_vec())),
            Builtin::MapRemove => {
                (old.clone().apply(Op::MapGet, &call.ty, [arg(0)]), old.clone().then(Op::MapWithout, [arg(0)]))
            }
            Builtin::SetInsert => (
                old.clone().apply(Op::MapHas, &Ty::Bool, [arg(0)]).not(),
                old.clone().then(Op::MapWith, [arg(0), unit]),
            ),
            Builtin::SetRemove => {
                (old.clone().apply(Op::MapHas, &Ty::Bool, [arg(0)]), old.clone().then(Op::MapWithout, [arg(0)]))
            }
            _ => panic!("{builtin:?} writes to nothing"),
        }
    }
}
