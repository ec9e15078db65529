//! Expressions, statements and patterns.

use serde::{Deserialize, Serialize};

use super::{Int, IntTy, Name, Ty, Value, builtin::Builtin};

/// Names a node within its item; the front end maps it back to the source. A body's ids continue after those of
/// its contract, so editing the body renumbers nothing that a caller sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u32);

/// An index into the `locals` of the enclosing item. Each binding has its own, so nothing shadows; only the
/// alternatives of one or-pattern share theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LocalId(pub u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Local {
    pub name: Name,
    pub ty: Ty,
    /// A `let mut` local or a `&mut` parameter.
    pub mutable: bool,
}

/// In a body `ty` is exact. In a spec it gives the shape only: no integer is assumed to lie in its type, all kinds
/// of sequence mix, and references and boxes mean nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Expr {
    pub id: NodeId,
    pub ty: Ty,
    pub kind: ExprKind,
}

/// A *place* is a `Local` under any number of `Field`, `Index`, `Slice` and `Deref`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExprKind {
    Bool(bool),
    /// A literal. A `-` in front of it is folded in, so that `-128` is an `i8`.
    Int(Int),
    Str(Vec<u8>),
    /// A `const`, or `u32::MAX` and its kin: how it is spelt, and its value.
    Const(Name, Value),
    /// The current value. For `p: &mut T` this is `*p`, and in an `ens` it is `final(p)`.
    Local(LocalId),
    /// The value that a parameter had on entry.
    Old(LocalId),
    /// Of a tuple or a struct, by position.
    Field(Box<Expr>, u32),
    /// Of a sequence, or of a map, whose key is read and not moved.
    Index(Box<Expr>, Box<Expr>),
    /// `s[from..to]`.
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    /// `&e`, written or implied. The same value as `e`.
    Borrow(Box<Expr>),
    /// `*e` on a shared reference or a box, written or implied. The same value as `e`.
    Deref(Box<Expr>),
    /// `&mut place`, written or implied. Stands only directly in the arguments of a `Call` or a `Builtin`, exactly
    /// where the callee may write. Its `ty` is the parameter's: `[T]` when a `Vec` is passed as a slice.
    BorrowMut(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// The `ty` of a bit operator or a shift is `bool` or a machine type. In a spec the operator is exact all the same,
    /// and `ty` only tells a prover which width to try first.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Of an integer or a `bool`.
    Cast(Box<Expr>, IntTy),
    /// `e is Variant`. Reads `e` without moving it.
    Is(Box<Expr>, u32),
    /// A value of `ty`: a tuple, a struct (both variant 0), or a variant. Fields are in the order written, each with
    /// its position; `base` is evaluated last and gives the rest.
    Construct {
        variant: u32,
        fields: Vec<(u32, Expr)>,
        base: Option<Box<Expr>>,
    },
    Array(Vec<Expr>),
    /// `[e; n]`.
    Repeat(Box<Expr>, u64),
    /// Of a `fn`. Bodies only.
    Call(Name, Vec<Expr>),
    /// Of a spec fn. Specs only.
    SpecCall(Name, Vec<Expr>),
    /// Of type `()`. The arguments are specs.
    LemmaCall(Name, Vec<Expr>),
    /// A method's receiver is the first argument. Integer methods work at the receiver's `ty`, which is a machine type
    /// for all but `min` and `max`.
    Builtin(Builtin, Vec<Expr>),
    Quantifier(Box<Quantifier>),
    Scheme(Box<Scheme>),
    Block(Vec<Stmt>, Option<Box<Expr>>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// It covers its type, which in a spec may not be enough: see [`super::are_total_in_spec`]. An `if let` is one with
    /// two arms.
    Match(Box<Expr>, Vec<Arm>),
    Loop(Box<Loop>),
    Break,
    Continue,
    /// In a `fn` or a lemma only.
    Return(Option<Box<Expr>>),
    Hole(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Neg,
    /// Of a `bool`, or it flips the bits of the expression's `ty` and no others. A signed type and `int` have all bits.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Arith(ArithOp),
    Bit(BitOp),
    Shift(ShiftOp),
    /// Reads its operands without moving them. The orders apply to integers, `bool`s, `String`s and tuples of those.
    Compare(CompareOp),
    Logic(LogicOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ArithOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BitOp {
    And,
    Or,
    Xor,
}

/// In a spec, `<<` by more is unspecified, so that no check at run time can fill the memory.
pub const MAX_SHIFT: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ShiftOp {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// These evaluate their right operand only when it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LogicOp {
    And,
    Or,
    Implies,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stmt {
    /// In a body the pattern cannot fail. For a spec, see [`Pat::is_total_in_spec`].
    Let(Pat, Expr),
    /// The value is evaluated before the indices of the place.
    Assign {
        id: NodeId,
        place: Expr,
        value: Expr,
    },
    Expr(Expr),
    /// Of a spec, which may come [with its proof](Expr::as_proof). In a `fn` or a lemma only.
    Assert(Expr),
    /// Of a spec.
    SpecLet(LocalId, Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pat {
    pub id: NodeId,
    /// Of the value matched, references included: patterns see through them.
    pub ty: Ty,
    pub kind: PatKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PatKind {
    Wild,
    Bind(LocalId),
    /// A literal or a const.
    Value(Value),
    /// A tuple, a struct (both variant 0) or a variant, with the fields that are named, by position.
    Construct {
        variant: u32,
        fields: Vec<(u32, Pat)>,
    },
    /// `rest` is `Wild` or `Bind`; without it `suffix` is empty and the length is exact.
    Slice {
        prefix: Vec<Pat>,
        rest: Option<Box<Pat>>,
        suffix: Vec<Pat>,
    },
    Or(Vec<Pat>),
}

/// A spec that may be read at a fixed width.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Clause {
    pub tag: Option<BvTag>,
    pub expr: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BvTag {
    /// `u8`, `u16`, `u32` or `u64`.
    pub width: IntTy,
    pub nowrap: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loop {
    pub head: LoopHead,
    pub invariants: Vec<Clause>,
    /// Absent for a `for`, and dropped under `fx diverge`.
    pub measure: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LoopHead {
    Forever,
    /// The condition holds no `break` or `continue` but those of loops inside it.
    While(Expr),
    For {
        counter: LocalId,
        from: Expr,
        to: Expr,
    },
}

/// A combinator that takes a closure, or `forall (i: usize) in xs. P`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quantifier {
    pub kind: QuantifierKind,
    pub domain: Domain,
    pub binder: LocalId,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum QuantifierKind {
    Forall,
    Exists,
    /// Over `Domain::Elements` only, like `Filter`.
    Count,
    /// The sequence of the elements that pass.
    Filter,
    /// The sequence of the closure's values, over elements or a range.
    Map,
    /// Over a range: the least number that passes. If none does, the larger end.
    First,
}

impl QuantifierKind {
    pub fn is_logical(self) -> bool {
        matches!(self, QuantifierKind::Forall | QuantifierKind::Exists)
    }
}

impl Quantifier {
    /// The name of its combinator, if it is written as one.
    pub fn name(&self) -> String {
        let word = match (self.kind, &self.domain) {
            (QuantifierKind::Count, _) => return "count_where".into(),
            (QuantifierKind::Filter, _) => return "filter".into(),
            (QuantifierKind::First, _) => return "first_where".into(),
            (QuantifierKind::Map, Domain::Elements(_)) => return "map".into(),
            (QuantifierKind::Map, _) => "map",
            (QuantifierKind::Forall, _) => "forall",
            (QuantifierKind::Exists, _) => "exists",
        };
        match &self.domain {
            Domain::Indices(_) => word.into(),
            Domain::Keys(map) if !map.ty.is_set() => format!("{word}_keys"),
            Domain::Elements(_) | Domain::Keys(_) => format!("{word}_in"),
            Domain::Below(..) => format!("{word}_below"),
            Domain::From(..) => format!("{word}_from"),
            Domain::Range(..) => format!("{word}_range"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Domain {
    Elements(Expr),
    /// The elements at indices below a bound.
    Below(Expr, Expr),
    /// The elements at indices from a bound.
    From(Expr, Expr),
    Indices(Expr),
    Range(Expr, Expr),
    /// Those of a map, or the elements of a set.
    Keys(Expr),
}

/// A recursion over an enum of two variants, in either order: one with no field, one with `(T, Box<Self>)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scheme {
    pub kind: SchemeKind,
    pub list: Expr,
    pub element: LocalId,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SchemeKind {
    Fold {
        start: Expr,
        accumulator: LocalId,
    },
    Traverse {
        accumulator: LocalId,
    },
    /// Gives a list of the same enum.
    Map,
    ForAll,
    Exists,
}
