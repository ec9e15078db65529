//! Patterns, and what matches on them.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::{BodyPrinter, Type, is_empty};
use crate::ir::{Arm, Expr, ExprKind, LocalId, Pat, PatKind};

impl BodyPrinter<'_, '_> {
    pub(super) fn bind(&mut self, pat: &Pat, value: &Expr) -> TokenStream {
        if let PatKind::Bind(local) = pat.kind {
            let (value, ty, name) = (self.given(value), self.printer.ty(&pat.ty), self.scope.local(local));
            let keyword = self.is_written(local).then(|| quote!(mut));
            return quote!(let #keyword #name: #ty = #value;);
        }
        let (value, pattern) = (self.place(value), self.nested(pat));
        // Rust allows no `mut` on what is bound through a reference.
        let rebound = self.rebind(bindings(pat));
        quote!(let #pattern = #value; #rebound)
    }

    pub(super) fn select_arm(&mut self, scrutinee: &Expr, arms: &[Arm], ty: Type) -> TokenStream {
        let (root, scrutinee) = (scrutinee.place_root(), self.place(scrutinee));
        if let [first, last] = arms
            && let (None, None, PatKind::Wild, true) = (&first.guard, &last.guard, &last.pat.kind, is_empty(&last.body))
        {
            let (pattern, rebound) = (self.pattern(&first.pat), self.rebind(bindings(&first.pat)));
            let then = self.braced_after(rebound, &first.body, ty);
            return quote!(if let #pattern = (#scrutinee) #then);
        }
        let mut flags = Vec::new();
        let arm = |arm: &Arm| {
            let (mut pattern, mut by_reference) = (self.pattern(&arm.pat), bindings(&arm.pat));
            let mut rebound = self.rebind(bindings(&arm.pat));
            // A guard cannot read what is bound by `ref mut`. It gets shared references, and the arm matches again.
            let reads_scrutinee =
                |guard: &Expr| guard.any(|part| Some(&part.kind) == root.map(ExprKind::Local).as_ref());
            if arm.guard.as_ref().is_some_and(reads_scrutinee) && by_reference.iter().any(|it| self.is_taken(it)) {
                let again = self.nested(&arm.pat);
                rebound = quote!(let #again = (#scrutinee) else { unreachable!() }; #rebound);
                pattern = self.pattern_binding(&arm.pat, &|_, _| quote!(ref));
            } else {
                by_reference.retain(|local| self.is_taken(local));
            }
            let guard = arm.guard.as_ref().map(|guard| {
                let guard = self.guard(guard, by_reference);
                if !has_alternatives(&arm.pat) {
                    return quote!(if (#guard));
                }
                let flag = self.scope.fresh("was_tried");
                flags.push(flag.clone());
                quote!(if rt::first_try(&mut #flag) && (#guard))
            });
            let body =
                if rebound.is_empty() { self.expr(&arm.body, ty) } else { self.braced_after(rebound, &arm.body, ty) };
            quote!(#pattern #guard => (#body))
        };
        let arms: Vec<TokenStream> = arms.iter().map(arm).collect();
        // A block around it would drop the temporaries of the scrutinee too early.
        flags
            .into_iter()
            .fold(quote!(match (#scrutinee) { #(#arms,)* }), |rest, flag| quote!(match false { mut #flag => #rest }))
    }

    fn is_taken(&self, local: &LocalId) -> bool {
        self.takes.bindings.contains(local)
    }

    fn guard(&mut self, guard: &Expr, by_reference: BTreeSet<LocalId>) -> TokenStream {
        let outer = self.untaken.clone();
        self.untaken.extend(by_reference);
        let guard = self.given(guard);
        self.untaken = outer;
        guard
    }

    /// Where a bare `|` cannot stand.
    fn nested(&mut self, pat: &Pat) -> TokenStream {
        let pattern = self.pattern(pat);
        if let PatKind::Or(_) = pat.kind { quote!((#pattern)) } else { pattern }
    }

    fn pattern(&mut self, pat: &Pat) -> TokenStream {
        self.pattern_binding(pat, &|this, local| if this.is_taken(local) { quote!(ref mut) } else { quote!() })
    }

    /// `mode` gives what stands before each name.
    fn pattern_binding(&mut self, pat: &Pat, mode: &dyn Fn(&Self, &LocalId) -> TokenStream) -> TokenStream {
        match &pat.kind {
            PatKind::Wild => quote!(_),
            PatKind::Bind(local) => {
                let (mode, name) = (mode(self, local), self.scope.local(*local));
                quote!(#mode #name)
            }
            PatKind::Value(value) => self.printer.constant(value, pat.ty.peeled(), false),
            PatKind::Or(alternatives) => {
                let alternatives = alternatives.iter().map(|alternative| self.pattern_binding(alternative, mode));
                quote!(#(#alternatives)|*)
            }
            PatKind::Construct { variant, fields } => {
                let is_whole = fields.len() == self.printer.definitions().variants(&pat.ty)[*variant as usize].len();
                let fields =
                    fields.iter().map(|(position, field)| (*position, self.pattern_binding(field, mode))).collect();
                self.printer.construct(&pat.ty, *variant, fields, if is_whole { quote!() } else { quote!(..) })
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let mut parts: Vec<TokenStream> = prefix.iter().map(|part| self.pattern_binding(part, mode)).collect();
                parts.extend(rest.as_deref().map(|rest| {
                    let name = (rest.kind != PatKind::Wild).then(|| self.pattern_binding(rest, mode)).into_iter();
                    quote!(#(#name @)* ..)
                }));
                parts.extend(suffix.iter().map(|part| self.pattern_binding(part, mode)));
                quote!([#(#parts),*])
            }
        }
    }
}

fn bindings(pat: &Pat) -> BTreeSet<LocalId> {
    let mut found = BTreeSet::new();
    pat.walk(&mut |part| found.extend(if let PatKind::Bind(local) = part.kind { Some(local) } else { None }));
    found
}

fn has_alternatives(pat: &Pat) -> bool {
    let mut found = false;
    pat.walk(&mut |part| found |= matches!(part.kind, PatKind::Or(_)));
    found
}
