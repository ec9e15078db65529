//! The shapes of the desugared form.

use std::sync::Arc;

use super::Function;
use crate::ir::{
    ArithOp, BitOp, CompareOp, Int, IntTy, LocalId, LogicOp, Name, NodeId, QuantifierKind, ShiftOp, Ty, Value,
    builtin::SetOp,
};

/// An expression with no effect and no trap, on exact integers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    /// The source that it stands for.
    pub(crate) node: NodeId,
    /// The shape only, as in the core form. A part's is always the one that its whole declares.
    pub(crate) ty: Ty,
    pub(crate) form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Bool(bool),
    Int(Int),
    /// With its name, if it is a const of the package or the likes of `u32::MAX`.
    Const(Option<Name>, Value),
    Local(LocalId),
    /// Of a `&mut` parameter.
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
    /// On the variant alone, and exhaustive.
    Match(Box<Spec>, Vec<Arm>),
    Intrinsic(Intrinsic, Vec<Spec>),
    /// Statements of a lemma. Only an export meets these: an obligation has commands in their place.
    Proof(Vec<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Not,
    Logic(LogicOp),
    /// The orders apply to integers and `String`s.
    Compare(CompareOp),
    /// Division truncates, and is unspecified by zero.
    Arith(ArithOp),
    /// A guarded `/` or `%`.
    Divide(ArithOp),
    Min,
    Max,
    Wrap(IntTy),
    /// A `Wrap` of a `+`, `-` or `*` that the source has, and that `nowrap` is about.
    WrapOverflow(IntTy),
    /// `as nat`.
    Natural,
    /// These wrap their operands to the type. The amount of a shift is guarded instead.
    Complement(IntTy),
    Bit(BitOp, IntTy),
    Shift(ShiftOp, IntTy),
    /// These lose no bits. The type is that of the body's operator which the spec most likely speaks of.
    ExactBit(BitOp, IntTy),
    ExactShift(ShiftOp, IntTy),
    /// Of as many low bits as the type has.
    CountOnes(IntTy),
    TrailingZeros(IntTy),
    Abbreviation(Abbreviation),
    /// What a `match`, or one name of a `let`, gives for an operand that no pattern takes. Numbered within the item.
    Unspecified(u32),
    /// Of a tuple or a struct.
    Field(u32),
    Is(u32),
    /// A field of a variant, guarded.
    Payload(u32, u32),
    Repeat(u64),
    Len,
    Concat,
    /// Unspecified out of bounds.
    Index,
    Slice,
    With,
    /// The same three, guarded.
    Element,
    Window,
    Update,
    Sorted,
    Permutation,
    Disjoint,
    MapLen,
    MapHas,
    MapGet,
    MapWith,
    MapWithout,
    /// `m[k]`, unspecified unless `k` is a key.
    Entry,
    Reverse,
    Set(SetOp),
    ElementSet,
    KeySet,
    /// Those of a map, in ascending order.
    Keys,
}

/// An operation that [`Spec::unfolded`] spells out, and that a prover may know better by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Abbreviation {
    /// Flips the bits of the type and no others. A signed type and `int` have all.
    ExactNot(IntTy),
    /// Under a tag: a tuple, struct or enum with the integers in it wrapped. It unfolds by one level of the type.
    Reduced(IntTy),
    BitTest,
    BitSet,
    BitClear,
}

/// What only obligations say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// Another item's spec, on the operands.
    Inline(Arc<Function>),
    /// Whether a body could hold the operand at this type: see [`Strength::Valid`].
    Valid(Ty),
    /// Likewise for [`Strength::AnyLength`].
    ValidAtAnyLength(Ty),
    /// Whether it [fits](Strength::Fits). This is only ever assumed, of what a body has built.
    Fits(Ty),
    /// The same, to be proved.
    MustFit(Ty),
    /// The operand, which a body has computed, and which so is valid at the type of this node.
    Computed,
    /// `==`, where nobody needs to prove it by the parts.
    Identical,
    /// A natural number that is larger for a value than for its parts.
    Rank,
    /// `to_string` at this type.
    Text(Ty),
    /// Any value, so that what is proved holds of all.
    Arbitrary,
    Hole,
}

/// What it means to belong to a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Strength {
    /// Every integer part lies in its type: all that a spec fn asks of an argument.
    Fits,
    /// It fits, its lengths are possible and its struct invariants hold: true of every value in a body.
    Valid,
    /// The same, but that a slice, a `Vec` or a `String` may itself be of any length.
    AnyLength,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// Those at the indices from the first bound and below the second. A bound may lie outside the sequence.
    Elements(Box<Spec>, Option<Box<Spec>>, Option<Box<Spec>>),
    Range(Box<Spec>, Box<Spec>),
    Keys(Box<Spec>),
}

/// From the right, over an enum that is [shaped like a list](crate::ir::Definitions::list_cell).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fold {
    pub(crate) list: Spec,
    pub(crate) start: Spec,
    pub(crate) element: LocalId,
    pub(crate) accumulator: LocalId,
    pub(crate) body: Spec,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Arm {
    /// Absent for `_`.
    pub(crate) variant: Option<u32>,
    pub(crate) bindings: Vec<(u32, LocalId)>,
    pub(crate) body: Spec,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Assert(Spec),
    Lemma(Name, Vec<Spec>),
    /// A `Proof`, under any number of `Let`, `If` and `Match`.
    Nested(Spec),
    Return,
}

impl Spec {
    /// The direct parts.
    pub(crate) fn parts(&self) -> Vec<&Spec> {
        match &self.form {
            Form::Bool(_) | Form::Int(_) | Form::Const(..) | Form::Local(_) | Form::Old(_) => Vec::new(),
            Form::Construct(_, parts)
            | Form::Sequence(parts)
            | Form::Op(_, parts)
            | Form::Call(_, parts)
            | Form::Intrinsic(_, parts) => parts.iter().collect(),
            Form::Quantifier(_, domain, _, body) => domain.parts().into_iter().chain([&**body]).collect(),
            Form::Fold(fold) => vec![&fold.list, &fold.start, &fold.body],
            Form::Let(_, value, body) => vec![value, body],
            Form::If(condition, then, otherwise) => vec![condition, then, otherwise],
            Form::Match(subject, arms) => [&**subject].into_iter().chain(arms.iter().map(|arm| &arm.body)).collect(),
            Form::Proof(steps) => steps.iter().flat_map(Step::parts).collect(),
        }
    }

    /// The locals that its root binds.
    pub(crate) fn binders(&self) -> Vec<LocalId> {
        match &self.form {
            Form::Quantifier(_, _, local, _) | Form::Let(local, ..) => vec![*local],
            Form::Fold(fold) => vec![fold.element, fold.accumulator],
            Form::Match(_, arms) => arms.iter().flat_map(|arm| &arm.bindings).map(|(_, local)| *local).collect(),
            Form::Bool(_)
            | Form::Int(_)
            | Form::Const(..)
            | Form::Local(_)
            | Form::Old(_)
            | Form::Construct(..)
            | Form::Sequence(_)
            | Form::Op(..)
            | Form::Call(..)
            | Form::If(..)
            | Form::Intrinsic(..)
            | Form::Proof(_) => Vec::new(),
        }
    }

    pub(crate) fn any(&self, test: &impl Fn(&Spec) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }

    /// Visits this spec and all inside it, outermost first.
    pub(crate) fn walk<'s>(&'s self, visit: &mut impl FnMut(&'s Spec)) {
        visit(self);
        self.parts().into_iter().for_each(|part| part.walk(visit));
    }
}

impl Op {
    pub(crate) fn may_be_unspecified(self) -> bool {
        use Op::*;
        matches!(
            self,
            Arith(ArithOp::Div | ArithOp::Rem)
                | Natural
                | ExactShift(..)
                | Unspecified(_)
                | Index
                | Slice
                | With
                | Entry
        )
    }
}

impl Domain {
    pub(super) fn parts(&self) -> Vec<&Spec> {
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
