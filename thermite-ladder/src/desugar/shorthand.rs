//! Short ways to write a [`Spec`]. None drops an operand. The new node stands for the same source as `self`.

use super::{Form, Intrinsic, Op, Spec};
use crate::ir::{ArithOp, CompareOp, Int, IntTy, LocalId, LogicOp, NodeId, Ty, Value};

impl Spec {
    pub(crate) fn new(node: NodeId, ty: &Ty, form: Form) -> Spec {
        Spec { node, ty: ty.peeled().clone(), form }
    }

    pub(crate) fn unit(node: NodeId) -> Spec {
        Spec::new(node, &Ty::unit(), Form::Construct(0, Vec::new()))
    }

    pub(crate) fn bool(node: NodeId, value: bool) -> Spec {
        Spec::new(node, &Ty::Bool, Form::Bool(value))
    }

    pub(crate) fn constant(node: NodeId, ty: &Ty, value: &Value) -> Spec {
        let form = match value {
            Value::Bool(value) => Form::Bool(*value),
            Value::Int(value) => Form::Int(value.clone()),
            Value::Data(..) | Value::Seq(_) | Value::Map(_) => Form::Const(None, value.clone()),
        };
        Spec::new(node, ty, form)
    }

    pub(crate) fn all(node: NodeId, conjuncts: impl IntoIterator<Item = Spec>) -> Spec {
        conjuncts.into_iter().fold(Spec::bool(node, true), Spec::and)
    }

    pub(crate) fn is_true(&self) -> bool {
        self.form == Form::Bool(true)
    }

    pub(crate) fn at_node(self, node: NodeId) -> Spec {
        Spec { node, ..self }
    }

    pub(crate) fn int(&self, value: impl Into<Int>) -> Spec {
        Spec::new(self.node, &Ty::INT, Form::Int(value.into()))
    }

    pub(crate) fn apply(self, op: Op, ty: &Ty, others: impl IntoIterator<Item = Spec>) -> Spec {
        Spec::new(self.node, ty, Form::Op(op, [self].into_iter().chain(others).collect()))
    }

    /// An operation that gives the type of its first operand.
    pub(crate) fn then(self, op: Op, others: impl IntoIterator<Item = Spec>) -> Spec {
        let ty = self.ty.clone();
        self.apply(op, &ty, others)
    }

    pub(crate) fn intrinsic(self, intrinsic: Intrinsic, ty: &Ty) -> Spec {
        Spec::new(self.node, ty, Form::Intrinsic(intrinsic, vec![self]))
    }

    pub(crate) fn arith(self, op: ArithOp, other: Spec) -> Spec {
        self.apply(Op::Arith(op), &Ty::INT, [other])
    }

    pub(crate) fn offset(self, by: impl Into<Int>) -> Spec {
        let by = by.into();
        let (op, by) = if by < Int::ZERO { (ArithOp::Sub, self.int(-by)) } else { (ArithOp::Add, self.int(by)) };
        if by.form == Form::Int(Int::ZERO) { self } else { self.arith(op, by) }
    }

    pub(crate) fn compare(self, op: CompareOp, other: Spec) -> Spec {
        self.apply(Op::Compare(op), &Ty::Bool, [other])
    }

    pub(crate) fn compare_with(self, op: CompareOp, number: impl Into<Int>) -> Spec {
        let number = self.int(number);
        self.compare(op, number)
    }

    /// `0 <= self && self < end`.
    pub(crate) fn is_below(&self, end: Spec) -> Spec {
        self.clone().compare_with(CompareOp::Ge, 0).and(self.clone().compare(CompareOp::Lt, end))
    }

    pub(crate) fn lies_in(&self, ty: IntTy) -> Spec {
        let keeps = |op, which| self.clone().compare(op, self.limit(ty, which));
        keeps(CompareOp::Ge, "MIN").and(keeps(CompareOp::Le, "MAX"))
    }

    /// `MIN` or `MAX` of a machine type.
    pub(crate) fn limit(&self, ty: IntTy, which: &str) -> Spec {
        let value = if which == "MIN" { ty.lowest() } else { ty.highest() }.expect("a machine type");
        let name = smol_str::format_smolstr!("{}::{which}", ty.name());
        Spec::new(self.node, &Ty::Int(ty), Form::Const(Some(name), Value::Int(value)))
    }

    pub(crate) fn logic(self, op: LogicOp, other: Spec) -> Spec {
        match op {
            LogicOp::And | LogicOp::Implies if self.is_true() => other,
            LogicOp::And if other.is_true() => self,
            _ => self.apply(Op::Logic(op), &Ty::Bool, [other]),
        }
    }

    pub(crate) fn and(self, other: Spec) -> Spec {
        self.logic(LogicOp::And, other)
    }

    pub(crate) fn implies(self, other: Spec) -> Spec {
        self.logic(LogicOp::Implies, other)
    }

    pub(crate) fn not(self) -> Spec {
        self.apply(Op::Not, &Ty::Bool, [])
    }

    pub(crate) fn is(self, variant: u32) -> Spec {
        self.apply(Op::Is(variant), &Ty::Bool, [])
    }

    pub(crate) fn wrap(self, ty: IntTy) -> Spec {
        match &self.form {
            Form::Int(value) => Spec::new(self.node, &Ty::Int(ty), Form::Int(ty.wrap(value))),
            Form::Op(Op::Wrap(done) | Op::WrapOverflow(done) | Op::Bit(_, done), _) if *done == ty => self,
            _ => self.apply(Op::Wrap(ty), &Ty::Int(ty), []),
        }
    }

    /// To `int`, it leaves all but a `bool` alone.
    pub(crate) fn cast(self, to: IntTy) -> Spec {
        match to {
            _ if self.ty == Ty::Bool => {
                let [one, zero] = [1, 0].map(|bit| Spec::new(self.node, &Ty::Int(to), Form::Int(bit.into())));
                self.select(one, zero)
            }
            IntTy::Int => self,
            IntTy::Nat => self.apply(Op::Natural, &Ty::Int(to), []),
            _ => self.wrap(to),
        }
    }

    pub(crate) fn len(self) -> Spec {
        self.apply(Op::Len, &Ty::USIZE, [])
    }

    /// For [`Op::Index`] or [`Op::Element`].
    pub(crate) fn at(self, op: Op, index: Spec) -> Spec {
        let element = self.ty.element().expect("only a sequence is indexed").clone();
        self.apply(op, &element, [index])
    }

    pub(crate) fn select(self, then: Spec, otherwise: Spec) -> Spec {
        Spec { node: self.node, ty: then.ty.clone(), form: Form::If(self.into(), then.into(), otherwise.into()) }
    }

    /// `Some(value)` where this holds, and else `None`.
    pub(crate) fn then_some(self, value: Spec) -> Spec {
        let (node, ty) = (self.node, Ty::Option(value.ty.clone().into()));
        let option = |variant, fields| Spec::new(node, &ty, Form::Construct(variant, fields));
        self.select(option(1, vec![value]), option(0, Vec::new()))
    }

    pub(crate) fn bind(self, local: LocalId, body: Spec) -> Spec {
        Spec { node: body.node, ty: body.ty.clone(), form: Form::Let(local, self.into(), body.into()) }
    }
}
