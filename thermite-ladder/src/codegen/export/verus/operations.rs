//! The operations of a body that Verus lacks, or reads in another way. Each becomes a fn for the types at hand, whose
//! code is the compiler's and whose contract Verus assumes. Where a spec has the operation too, that is the contract.

use quote::quote;

use super::{
    Verus,
    callables::ASSUMED,
    spec::{Moment, SpecPrinter},
    text::{self, Level, Text},
};
use crate::{
    codegen::{
        body::{BodyPrinter, arithmetic_method},
        layout,
        names::Scope,
    },
    desugar::Desugarer,
    ir::{
        ArithOp, BinaryOp, Body, CallableKind, CompareOp, Contract, Effects, Expr, ExprKind, Local, LocalId, NodeId,
        Param, Ty,
        builtin::{Builtin, PRELUDE_PREFIX, Usage},
    },
};

/// An expression whose operands are the parameters of a fn, in order. All its ids are 0, so that equal ones are equal.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Operation(Expr);

const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

pub(super) fn prelude_name(name: &str) -> String {
    name.replace(PRELUDE_PREFIX, "builtin_")
}

/// Whether Verus reads the root of an expression as Thermite does.
pub(super) fn is_native(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Str(_) => false,
        ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Len | Builtin::BoxNew),
        // Verus leaves open what a cast gives that does not fit.
        ExprKind::Cast(operand, to) => operand.ty.as_int().is_some_and(|from| {
            [from.lowest(), from.highest()].iter().all(|limit| limit.as_ref().is_some_and(|it| to.contains(it)))
        }),
        ExprKind::Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), ..) => {
            expr.ty.as_int().is_some_and(|ty| !ty.is_signed())
        }
        ExprKind::Binary(BinaryOp::Bit(_), ..) => expr.ty != Ty::Bool,
        ExprKind::Binary(BinaryOp::Compare(op), left, _) => {
            matches!((op, &left.ty), (_, Ty::Int(_)) | (CompareOp::Eq | CompareOp::Ne, Ty::Bool))
        }
        _ => true,
    }
}

impl Operation {
    /// What stands for `arg` inside the fn. One that `is_lent` is a reference to the operand.
    pub(super) fn parameter(position: usize, arg: &Expr, is_lent: bool) -> Expr {
        let node = |ty: &Ty, kind| Expr { id: NodeId(0), ty: ty.clone(), kind };
        let local = node(&arg.ty, ExprKind::Local(LocalId(position as u32)));
        match arg.kind {
            ExprKind::BorrowMut(_) => node(&arg.ty, ExprKind::BorrowMut(local.into())),
            _ if is_lent => node(arg.ty.arguments()[0], ExprKind::Deref(local.into())),
            _ => local,
        }
    }

    fn name(&self, number: usize) -> String {
        let stem = match &self.0.kind {
            ExprKind::Builtin(builtin, _) => builtin.row().name.into(),
            ExprKind::Binary(BinaryOp::Arith(op), ..) => arithmetic_method(*op).to_string(),
            ExprKind::Binary(BinaryOp::Compare(op), ..) => format!("{op:?}").to_lowercase(),
            ExprKind::Binary(BinaryOp::Bit(op), ..) => format!("{op:?}").to_lowercase(),
            ExprKind::Cast(..) => "cast".into(),
            _ => "text".into(),
        };
        format!("{stem}_{number}")
    }

    /// With no clause, and a body.
    fn as_fn(&self, name: &str) -> (Contract, Body) {
        let mut params = Vec::new();
        self.0.each_child(|operand| {
            let (ty, mutable) = (operand.peeled().ty.clone(), matches!(operand.kind, ExprKind::BorrowMut(_)));
            params.push(Param { name: PARAMETERS[params.len()].into(), ty, mutable });
        });
        let expr = self.0.clone();
        let locals = params.iter().map(|it| Local { name: it.name.clone(), ty: it.ty.clone(), mutable: it.mutable });
        let locals: Vec<_> =
            locals.chain([Local { name: "result".into(), ty: expr.ty.clone(), mutable: false }]).collect();
        let contract = Contract {
            name: name.into(),
            kind: CallableKind::Fn,
            params,
            returns: expr.ty.clone(),
            locals: locals.clone(),
            requires: Vec::new(),
            ensures: Vec::new(),
            same: Vec::new(),
            effects: Effects::All,
            measure: None,
        };
        (contract, Body { locals, expr })
    }

    fn is_a_spec(&self) -> bool {
        !matches!(self.0.kind, ExprKind::Builtin(builtin, _) if builtin.row().usage != Usage::Both)
    }

    /// `args` are the models of the arguments, as operands.
    fn requires(&self, args: &[String]) -> Option<String> {
        use Builtin::*;
        let [a, b, c] = [0, 1, 2].map(|at| args.get(at).map_or("", String::as_str));
        Some(match &self.0.kind {
            ExprKind::Binary(BinaryOp::Arith(_), ..) => {
                format!("{b} != 0 && !({a} == {}::MIN && {b} == -1)", self.0.ty)
            }
            ExprKind::Builtin(StringSlice, _) => {
                format!("0 <= {b} <= {c} <= {a}.len()")
            }
            ExprKind::Builtin(Insert, _) => {
                format!("{b} <= {a}.len()")
            }
            ExprKind::Builtin(ByteAt | Remove, _) => format!("0 <= {b} < {a}.len()"),
            ExprKind::Builtin(StringFromByte, _) => format!("0 <= {a} <= 255"),
            ExprKind::Builtin(PushByte, _) => format!("0 <= {b} <= 255"),
            ExprKind::Builtin(Swap, _) => format!("{b} < {a}.len() && {c} < {a}.len()"),
            ExprKind::Builtin(Last, _) => format!("{a}.len() > 0"),
            _ => return None,
        })
    }

    /// Of a built-in that stands only in bodies. `after` is the model of its receiver.
    fn ensures(&self, args: &[String], after: &str, result: &str) -> Vec<String> {
        use Builtin::*;
        let ExprKind::Builtin(builtin, _) = &self.0.kind else { return Vec::new() };
        let [a, b, c] = [0, 1, 2].map(|at| args.get(at).map_or("", String::as_str));
        let (gives, leaves) = (|it: &str| format!("{result} == {it}"), |it: &str| format!("{after} == {it}"));
        match builtin {
            Clone | ToString => vec![gives(a)],
            VecNew | StringNew => vec![format!("{result}.len() == 0")],
            Swap => vec![leaves(&format!("{a}.update({b}, {a}[{c}]).update({c}, {a}[{b}])"))],
            Push => vec![leaves(&format!("{a}.push({b})"))],
            Insert => vec![leaves(&format!("{a}.insert({b}, {c})"))],
            Remove => vec![gives(&format!("{a}[{b}]")), leaves(&format!("{a}.remove({b})"))],
            Pop => vec![
                format!("{a}.len() == 0 ==> {result}.is_none() && {}", leaves(a)),
                format!(
                    "{a}.len() > 0 ==> {} && {}",
                    gives(&format!("Some({a}.last())")),
                    leaves(&format!("{a}.drop_last()"))
                ),
            ],
            MapNew => vec![gives("rt::Entries::empty()")],
            MapInsert => vec![leaves(&format!("{a}.insert({b}, {c})"))],
            MapRemove => vec![gives(&format!("rt::get({a}, {b})")), leaves(&format!("{a}.remove({b})"))],
            MapKeys => {
                let is_ordered = self.0.ty.element().and_then(Ty::as_int).map(|_| format!("rt::sorted({result})"));
                [format!("rt::lists_keys({result}, {a})")].into_iter().chain(is_ordered).collect()
            }
            StringFromByte => vec![gives(&format!("seq![{a}]"))],
            PushByte => vec![gives(&format!("{a}.push({b})"))],
            StringConcat => vec![gives(&format!("{a}.add({b})"))],
            StringSlice => vec![gives(&format!("{a}.subrange({b}, {c})"))],
            _ if self.is_a_spec() => Vec::new(),
            _ => panic!("{builtin:?} has no contract for Verus"),
        }
    }
}

impl Verus<'_> {
    /// The name of the fn for an expression on [`Operation::parameter`]s.
    pub(super) fn outline(&self, expr: Expr) -> String {
        let mut operations = self.operations.borrow_mut();
        let (number, _) = operations.insert_full(Operation(Expr { id: NodeId(0), ..expr }));
        operations[number].name(number)
    }

    pub(super) fn operations(&self) -> Vec<String> {
        self.operations.borrow().iter().enumerate().map(|(number, it)| self.operation(it, &it.name(number))).collect()
    }

    fn operation(&self, operation: &Operation, name: &str) -> String {
        let (contract, body) = operation.as_fn(name);
        let mut desugarer = Desugarer::new(self.printer.definitions(), &body.locals);
        let value = operation.is_a_spec().then(|| desugarer.spec(&operation.0));
        let mut scope = Scope::new(self.printer.package, &desugarer.locals);
        let code = BodyPrinter::new(self.printer, &contract, &body, &mut scope).print();
        let mut printer = SpecPrinter::new(self, &contract.name, &desugarer.locals, &mut scope);
        let signature = printer.signature(name, &contract);
        let mut model = |local, moment| printer.local(LocalId(local), moment).operand(Level::Atom);
        let args: Vec<_> = (0..contract.result().0).map(|local| model(local, Moment::Entry)).collect();
        let (after, result) = (model(0, Moment::Exit), model(contract.result().0, Moment::Exit));
        let value = value.map(|value| Text::atom(&result).infix("==", &printer.value(&value)));
        let clause = |text| Text::new(Level::Implies, text);
        let requires = text::clauses("requires", operation.requires(&args).map(clause));
        let ensures =
            text::clauses("ensures", operation.ensures(&args, &after, &result).into_iter().map(clause).chain(value));
        let code = layout::text(text::respelt(quote!(fn f() #code)));
        format!("{ASSUMED}{signature}{requires}{ensures}{}", code.trim_start_matches("fn f() "))
    }
}
