//! The values of a witness.

use serde::Serialize;
use thermite_syntax::ast;

use super::Expr;
use crate::base::{report::Witness, workers};

/// An integer of any size. `u8::try_from(&int)` and the like narrow it.
pub type Int = thermite_ladder::ir::Int;

/// A value. A reference or a box is what it holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Int(Int),
    /// Its bytes, which need not be UTF-8.
    String(Vec<u8>),
    /// An array, a slice or a `Vec`.
    Seq(Vec<Value>),
    Tuple(Vec<Value>),
    /// In order.
    Set(Vec<Value>),
    /// In the order of the keys.
    Map(Vec<(Value, Value)>),
    /// A struct or a variant, such as `Point`, `Some` or `Shape::Circle`. Fields with no name are `0`, `1` and so on.
    Data {
        name: String,
        fields: Vec<(String, Value)>,
    },
}

impl Witness {
    /// One of [`Witness::values`] as data. `None` if it has none of that name, or one nested deeper than source may be.
    pub fn value(&self, name: &str) -> Option<Value> {
        let source = format!("const VALUE: () = {};", self.values.get(name)?);
        let read = || {
            let parse = thermite_syntax::parse_item(&source);
            let ast::Item::Const(item) = parse.item().filter(|_| parse.errors().is_empty())? else { return None };
            evaluate(super::expr(item.value()?)?)
        };
        workers::run(|| Ok(read())).ok()?
    }
}

/// The inverse of the printer of values.
fn evaluate(expr: Expr) -> Option<Value> {
    let all = |exprs: Vec<Expr>| exprs.into_iter().map(evaluate).collect::<Option<Vec<Value>>>();
    Some(match expr {
        Expr::Literal(value) => value,
        Expr::Unary { op: "-", operand } => {
            let Value::Int(value) = evaluate(*operand)? else { return None };
            Value::Int(-value)
        }
        Expr::Array(elements) => Value::Seq(all(elements)?),
        Expr::Repeat { value, length } => {
            let Value::Int(length) = evaluate(*length)? else { return None };
            Value::Seq(vec![evaluate(*value)?; usize::try_from(length).ok()?])
        }
        Expr::Tuple(elements) => Value::Tuple(all(elements)?),
        Expr::Name(name) => Value::Data { name, fields: Vec::new() },
        Expr::Call { name, args } if name == "Box::new" => all(args)?.pop()?,
        Expr::Call { name, .. } if name == "Map::new" => Value::Map(Vec::new()),
        Expr::Call { name, args } => {
            Value::Data { name, fields: (0..).map(|at: u32| at.to_string()).zip(all(args)?).collect() }
        }
        Expr::Record { name, fields, .. } => {
            let fields = fields.into_iter().map(|(name, value)| Some((name, evaluate(value)?)));
            Value::Data { name, fields: fields.collect::<Option<_>>()? }
        }
        Expr::Method { receiver, name, args } => match (evaluate(*receiver)?, &*name) {
            (Value::Seq(elements), "to_set") => Value::Set(elements),
            (Value::Map(mut entries), "with") => {
                entries.push(<[Value; 2]>::try_from(all(args)?).ok()?.into());
                Value::Map(entries)
            }
            _ => return None,
        },
        _ => return None,
    })
}
