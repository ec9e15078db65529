//! Patterns reduced to what they test: no bindings, and consts spelt out.

use thermite_ladder::{
    Value,
    ir::{Int, Pat, PatKind},
};

pub(super) enum Pattern {
    Any,
    Bool(bool),
    Int(Int),
    /// With the fields that are named, by position.
    Variant(u32, Vec<(u32, Pattern)>),
    /// An `open` one has `..` between its ends; any other has no suffix.
    Sequence {
        prefix: Vec<Pattern>,
        open: bool,
        suffix: Vec<Pattern>,
    },
    Or(Vec<Pattern>),
}

impl Pattern {
    pub(super) fn of(pat: &Pat) -> Pattern {
        let all = |pats: &[Pat]| pats.iter().map(Pattern::of).collect();
        match &pat.kind {
            PatKind::Wild | PatKind::Bind(_) => Pattern::Any,
            PatKind::Value(value) => Pattern::of_value(value),
            PatKind::Construct { variant, fields } => {
                Pattern::Variant(*variant, fields.iter().map(|(at, field)| (*at, Pattern::of(field))).collect())
            }
            PatKind::Slice { prefix, rest, suffix } => {
                Pattern::Sequence { prefix: all(prefix), open: rest.is_some(), suffix: all(suffix) }
            }
            PatKind::Or(alternatives) => Pattern::Or(all(alternatives)),
        }
    }

    fn of_value(value: &Value) -> Pattern {
        match value {
            Value::Bool(value) => Pattern::Bool(*value),
            Value::Int(value) => Pattern::Int(value.clone()),
            Value::Data(variant, fields) => {
                Pattern::Variant(*variant, (0..).zip(fields.iter().map(Pattern::of_value)).collect())
            }
            Value::Seq(elements) => {
                let prefix = elements.iter().map(Pattern::of_value).collect();
                Pattern::Sequence { prefix, open: false, suffix: Vec::new() }
            }
            // No number of maps covers their type, so one may as well match nothing.
            Value::Map(_) => Pattern::Or(Vec::new()),
        }
    }
}
