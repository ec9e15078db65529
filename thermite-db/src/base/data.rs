//! Specs, types and values as trees, for a tool that reads them.
//!
//! A tree follows the source: names are as written, and parentheses are gone.
#![allow(missing_docs, reason = "each variant shows the source that it stands for, which names its fields")]

mod read;
mod value;

use serde::Serialize;

pub(crate) use self::read::{expr, param, ty};
pub use self::value::{Int, Value};

/// An expression of a spec.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Expr {
    /// `true`, `7`, `'a'` or `"text"`.
    Literal(Value),
    /// `x`, `result`, `u8::MAX` or `Shape::Empty`.
    Name(String),
    /// `!x`, `-x`, `*x` or `&x`.
    Unary { op: &'static str, operand: Box<Expr> },
    /// `lhs + rhs`, `lhs ==> rhs` and so on.
    Binary { op: &'static str, lhs: Box<Expr>, rhs: Box<Expr> },
    /// `name(args)`, which also builds a variant.
    Call { name: String, args: Vec<Expr> },
    /// `receiver.name(args)`.
    Method { receiver: Box<Expr>, name: String, args: Vec<Expr> },
    /// `base.name` or `base.0`.
    Field { base: Box<Expr>, name: String },
    /// `base[index]`.
    Index { base: Box<Expr>, index: Box<Expr> },
    /// `base[start..end]`.
    Slice { base: Box<Expr>, start: Option<Box<Expr>>, end: Option<Box<Expr>> },
    /// `value as ty`.
    Cast { value: Box<Expr>, ty: Type },
    /// `value is variant`.
    Is { value: Box<Expr>, variant: String },
    /// `(a, b)`.
    Tuple(Vec<Expr>),
    /// `[a, b]`.
    Array(Vec<Expr>),
    /// `[value; length]`.
    Repeat { value: Box<Expr>, length: Box<Expr> },
    /// `name { field: value, ..base }`.
    Record { name: String, fields: Vec<(String, Expr)>, base: Option<Box<Expr>> },
    /// `|params| body`.
    Closure { params: Vec<String>, body: Box<Expr> },
    /// `forall (param) in domain . body`, or the same with `exists`.
    Quantifier { is_forall: bool, param: Param, domain: Box<Expr>, body: Box<Expr> },
    /// `if condition { then } else { otherwise }`, or `if let pattern = condition`.
    If { pattern: Option<Pattern>, condition: Box<Expr>, then: Box<Expr>, otherwise: Option<Box<Expr>> },
    /// `match scrutinee { arms }`.
    Match { scrutinee: Box<Expr>, arms: Vec<Arm> },
    /// `{ let pattern: ty = value; .. tail }`.
    Block { lets: Vec<Let>, tail: Box<Expr> },
}

/// `pattern if guard => body`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// `let pattern: ty = value;`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Let {
    pub pattern: Pattern,
    pub ty: Option<Type>,
    pub value: Expr,
}

/// What a `match`, a `let` or an `if let` takes a value apart by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pattern {
    /// `_`.
    Wildcard,
    /// `-1` or `true`.
    Literal(Value),
    /// `x`, `None` or `Shape::Empty`.
    Name(String),
    /// `name(fields)`.
    Variant { name: String, fields: Vec<Pattern> },
    /// `name { field: pattern }`. A field that is not listed may be anything.
    Record { name: String, fields: Vec<(String, Pattern)> },
    /// `(a, b)`.
    Tuple(Vec<Pattern>),
    /// `[a, b]`.
    Slice(Vec<Pattern>),
    /// `..` or `..rest`.
    Rest(Option<String>),
    /// `a | b`.
    Or(Vec<Pattern>),
}

/// A type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Type {
    /// `u8`, `Point` or `Vec<T>`.
    Named { name: String, args: Vec<Type> },
    /// `(A, B)` or `()`.
    Tuple(Vec<Type>),
    /// `[element; length]`.
    Array { element: Box<Type>, length: Box<Expr> },
    /// `[T]`.
    Slice(Box<Type>),
    /// `&to` or `&mut to`.
    Ref { is_mut: bool, to: Box<Type> },
}

/// `name: ty`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Param {
    pub name: String,
    pub ty: Type,
}
