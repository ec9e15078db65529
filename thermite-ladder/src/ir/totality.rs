//! When the patterns of a `match` or a `let` are sure to take a spec's value. All that gives meaning to specs asks here.
//!
//! The front end checks that patterns cover their type. A spec's value can lie outside its type in three ways:
//!
//! - An integer can have any size. The front end asks for a catch-all there.
//! - A struct can break its `inv`. No pattern relies on one.
//! - An array can have any length. Patterns that cover `[T; N]` by naming `N` elements then match nothing.
//!
//! A `match` that matches nothing has an unspecified value, and so has each name of a `let` that does not match.

use super::{Arm, Pat, PatKind, Ty, Value};

impl Pat {
    /// For the pattern of a `let` in a spec. It may say no where the pattern is total, but never the reverse.
    pub fn is_total_in_spec(&self) -> bool {
        let mut relies_on_a_length = false;
        self.walk(&mut |part| {
            relies_on_a_length |= match &part.kind {
                PatKind::Slice { .. } => matches!(part.ty.peeled(), Ty::Array(..)),
                PatKind::Value(value) => holds_a_sequence(value),
                PatKind::Wild | PatKind::Bind(_) | PatKind::Construct { .. } | PatKind::Or(_) => false,
            }
        });
        !relies_on_a_length
    }
}

/// Likewise, whether some arm of a `match` in a spec is sure to be taken.
pub fn are_total_in_spec(arms: &[Arm]) -> bool {
    let unguarded = || arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| &arm.pat);
    unguarded().all(Pat::is_total_in_spec)
        || unguarded().any(|pat| matches!(pat.kind, PatKind::Wild | PatKind::Bind(_)))
}

fn holds_a_sequence(value: &Value) -> bool {
    match value {
        Value::Bool(_) | Value::Int(_) => false,
        Value::Data(_, fields) => fields.iter().any(holds_a_sequence),
        Value::Seq(_) | Value::Map(_) => true,
    }
}
