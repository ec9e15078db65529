//! What both exports do with the desugared form.

use proc_macro2::Ident;
use quote::format_ident;

use crate::{
    codegen::names,
    desugar::{Desugarer, Spec},
    ir::{Clause, builtin::PRELUDE_PREFIX},
};

/// Of all that only obligations say, an export meets just the unknown accumulator of such a scheme.
pub(super) const INTRINSIC: &str = "arithmetic in a scheme under `nowrap`";

/// The prelude's spec fns get a prefix, which the user's are kept clear of.
pub(super) fn spec_fn_name(name: &str) -> Ident {
    match name.strip_prefix(PRELUDE_PREFIX) {
        Some(name) => format_ident!("builtin_{name}"),
        None if name.starts_with("builtin_") => format_ident!("builtin_own_{name}"),
        None => names::of_value(name),
    }
}

impl Desugarer<'_> {
    /// A clause together with its `nowrap`.
    pub(super) fn whole_clause(&mut self, clause: &Clause) -> Spec {
        let holds = self.clause(clause);
        let all = self.never_wraps(clause, &holds).into_iter().chain([holds]);
        Spec::all(clause.expr.id, all).at_node(clause.expr.id)
    }
}
