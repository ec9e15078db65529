//! Specs in few forms. What Thermite alone has is spelt out here, once for both verifiers: `@bv` tags, nested
//! patterns, schemes and most built-ins.

mod builtins;
mod lower;
mod patterns;
mod tags;

use proc_macro2::Ident;
use quote::format_ident;

pub(super) use self::lower::Lowering;
use crate::{
    codegen::names,
    ir::{
        ArithOp, BitOp, CompareOp, Definitions, Int, IntTy, LocalId, LogicOp, Name, NodeId, QuantifierKind, ShiftOp,
        Ty, builtin::PRELUDE_PREFIX,
    },
};

/// As in the core form, `ty` gives the shape only.
#[derive(Clone)]
pub(super) struct Spec {
    pub(super) node: NodeId,
    pub(super) ty: Ty,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Bool(bool),
    Int(Int),
    /// An integer or a `bool`: a const of the package, or the likes of `u32::MAX`.
    Const(Name),
    Local(LocalId),
    Old(LocalId),
    /// With every field, in order.
    Construct(u32, Vec<Spec>),
    Sequence(Vec<Spec>),
    Op(Op, Vec<Spec>),
    Call(Name, Vec<Spec>),
    Quantifier(QuantifierKind, Domain, LocalId, Box<Spec>),
    Fold(Box<Fold>),
    Let(LocalId, Box<Spec>, Box<Spec>),
    If(Box<Spec>, Box<Spec>, Box<Spec>),
    /// Exhaustive.
    Match(Box<Spec>, Vec<Arm>),
    /// In a lemma, or a ghost statement of a body.
    Proof(Vec<Step>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Op {
    Not,
    Logic(LogicOp),
    Compare(CompareOp),
    /// Exact. Division truncates.
    Arith(ArithOp),
    Min,
    Max,
    Wrap(IntTy),
    /// A `Wrap` of a `+`, `-` or `*` that the source has, and that `nowrap` is about.
    WrapOverflow(IntTy),
    Natural,
    /// These wrap their operands to the type, but for the amount of a shift.
    Complement(IntTy),
    Bit(BitOp, IntTy),
    Shift(ShiftOp, IntTy),
    /// These lose no bits. The type is that of the body's operator which the spec most likely speaks of.
    ExactBit(BitOp, IntTy),
    ExactShift(ShiftOp),
    /// What a `match`, or one name of a `let`, gives for an operand that no pattern takes.
    Unspecified(NodeId, u32),
    /// Of a `u64`.
    CountOnes,
    TrailingZeros,
    /// Of a tuple or a struct.
    Field(u32),
    Is(u32),
    /// A field of the variant that the operand is known to be.
    Payload(u32, u32),
    Repeat(u64),
    Len,
    Index,
    Slice,
    Concat,
    With,
    Contains,
    Sorted,
    Permutation,
    Disjoint,
    /// The elements of an enum that is shaped like a list.
    Items,
    MapLen,
    MapHas,
    MapGet,
    MapWith,
    MapWithout,
}

#[derive(Clone)]
pub(super) enum Domain {
    /// Those at the indices from the first bound and below the second. A bound may lie outside the sequence.
    Elements(Box<Spec>, Option<Box<Spec>>, Option<Box<Spec>>),
    Range(Box<Spec>, Box<Spec>),
    Keys(Box<Spec>),
}

/// From the right.
#[derive(Clone)]
pub(super) struct Fold {
    pub(super) sequence: Spec,
    pub(super) start: Spec,
    pub(super) element: LocalId,
    pub(super) accumulator: LocalId,
    pub(super) body: Spec,
}

#[derive(Clone)]
pub(super) struct Arm {
    /// Absent for `_`.
    pub(super) variant: Option<u32>,
    pub(super) bindings: Vec<(u32, LocalId)>,
    pub(super) body: Spec,
}

#[derive(Clone)]
pub(super) enum Step {
    Assert(Spec),
    Lemma(Name, Vec<Spec>),
    /// A `Proof`, under any number of `Let`, `If` and `Match`.
    Nested(Spec),
    Return,
}

/// The prelude's spec fns get a prefix, which the user's are kept clear of.
pub(super) fn spec_fn_name(name: &str) -> Ident {
    match name.strip_prefix(PRELUDE_PREFIX) {
        Some(name) => format_ident!("builtin_{name}"),
        None if name.starts_with("builtin_") => format_ident!("builtin_own_{name}"),
        None => names::of_value(name),
    }
}

/// Of an enum that schemes work on: the variant that holds an element, and the element's type.
pub(super) fn list_cell(definitions: &Definitions, ty: &Ty) -> Option<(u32, Ty)> {
    let variants = definitions.variants(ty);
    match &variants[..] {
        [nil, cons] | [cons, nil] if nil.is_empty() && cons.len() == 2 && cons[1].peeled() == ty.peeled() => {
            Some((u32::from(variants[0].is_empty()), cons[0].clone()))
        }
        _ => None,
    }
}

impl Spec {
    /// Another spec that stands for the same source.
    fn beside(&self, ty: &Ty, form: Form) -> Spec {
        Spec { node: self.node, ty: ty.peeled().clone(), form }
    }

    fn int(&self, value: impl Into<Int>) -> Spec {
        self.beside(&Ty::INT, Form::Int(value.into()))
    }

    fn truth(&self, value: bool) -> Spec {
        self.beside(&Ty::Bool, Form::Bool(value))
    }

    pub(super) fn apply(self, op: Op, ty: &Ty, others: impl IntoIterator<Item = Spec>) -> Spec {
        let (node, operands) = (self.node, [self].into_iter().chain(others).collect());
        Spec { node, ty: ty.peeled().clone(), form: Form::Op(op, operands) }
    }

    fn arith(self, op: ArithOp, other: Spec) -> Spec {
        self.apply(Op::Arith(op), &Ty::INT, [other])
    }

    fn compare(self, op: CompareOp, other: Spec) -> Spec {
        self.apply(Op::Compare(op), &Ty::Bool, [other])
    }

    fn logic(self, op: LogicOp, other: Spec) -> Spec {
        match (op, &self.form, &other.form) {
            (LogicOp::And | LogicOp::Implies, Form::Bool(true), _) | (LogicOp::Implies, _, Form::Bool(true)) => other,
            (LogicOp::And, _, Form::Bool(true)) => self,
            _ => self.apply(Op::Logic(op), &Ty::Bool, [other]),
        }
    }

    fn and(self, other: Spec) -> Spec {
        self.logic(LogicOp::And, other)
    }

    fn not(self) -> Spec {
        self.apply(Op::Not, &Ty::Bool, [])
    }

    fn wrap(self, ty: IntTy) -> Spec {
        match &self.form {
            Form::Int(value) => self.int(ty.wrap(value)),
            Form::Op(Op::Wrap(done) | Op::WrapOverflow(done) | Op::Bit(_, done), _) if *done == ty => self,
            _ => self.apply(Op::Wrap(ty), &Ty::Int(ty), []),
        }
    }

    fn len(self) -> Spec {
        self.apply(Op::Len, &Ty::INT, [])
    }

    fn at(self, index: Spec) -> Spec {
        let element = self.ty.element().expect("only a sequence is indexed").clone();
        self.apply(Op::Index, &element, [index])
    }

    fn select(self, then: Spec, otherwise: Spec) -> Spec {
        let ty = then.ty.clone();
        Spec { node: self.node, ty, form: Form::If(self.into(), then.into(), otherwise.into()) }
    }

    fn bind(self, local: LocalId, body: Spec) -> Spec {
        Spec { node: body.node, ty: body.ty.clone(), form: Form::Let(local, self.into(), body.into()) }
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self.form, Form::Bool(true))
    }

    /// The direct parts.
    pub(super) fn parts(&self) -> Vec<&Spec> {
        match &self.form {
            Form::Bool(_) | Form::Int(_) | Form::Const(_) | Form::Local(_) | Form::Old(_) => Vec::new(),
            Form::Construct(_, parts) | Form::Sequence(parts) | Form::Op(_, parts) | Form::Call(_, parts) => {
                parts.iter().collect()
            }
            Form::Quantifier(_, domain, _, body) => domain.parts().into_iter().chain([&**body]).collect(),
            Form::Fold(fold) => vec![&fold.sequence, &fold.start, &fold.body],
            Form::Let(_, value, body) => vec![value, body],
            Form::If(condition, then, otherwise) => vec![condition, then, otherwise],
            Form::Match(subject, arms) => [&**subject].into_iter().chain(arms.iter().map(|arm| &arm.body)).collect(),
            Form::Proof(steps) => steps.iter().flat_map(Step::parts).collect(),
        }
    }

    /// The locals that its root binds.
    pub(super) fn binders(&self) -> Vec<LocalId> {
        match &self.form {
            Form::Quantifier(_, _, local, _) | Form::Let(local, ..) => vec![*local],
            Form::Fold(fold) => vec![fold.element, fold.accumulator],
            Form::Match(_, arms) => arms.iter().flat_map(|arm| &arm.bindings).map(|(_, local)| *local).collect(),
            Form::Bool(_)
            | Form::Int(_)
            | Form::Const(_)
            | Form::Local(_)
            | Form::Old(_)
            | Form::Construct(..)
            | Form::Sequence(_)
            | Form::Op(..)
            | Form::Call(..)
            | Form::If(..)
            | Form::Proof(_) => Vec::new(),
        }
    }

    pub(super) fn any(&self, test: &impl Fn(&Spec) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }
}

impl Domain {
    fn parts(&self) -> Vec<&Spec> {
        match self {
            Domain::Elements(sequence, from, below) => {
                [Some(&**sequence), from.as_deref(), below.as_deref()].into_iter().flatten().collect()
            }
            Domain::Range(from, to) => vec![from, to],
            Domain::Keys(map) => vec![map],
        }
    }
}

impl Step {
    fn parts(&self) -> &[Spec] {
        match self {
            Step::Assert(spec) | Step::Nested(spec) => std::slice::from_ref(spec),
            Step::Lemma(_, args) => args,
            Step::Return => &[],
        }
    }
}
