//! The names that only the lowering has a table of, for generating this workspace's documents. None of it is stable.

use crate::semantics::lower;

/// What may stand in `#[..]` before an item.
pub fn attributes() -> impl Iterator<Item = &'static str> {
    lower::FOR_FNS.into_iter().chain(lower::FOR_STRUCTS)
}

/// Each with its parameters, as a call would write them.
pub fn combinators() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    lower::Combinator::names().filter_map(|name| Some((name, lower::Combinator::named(name)?.parameters())))
}
