//! Patterns, and what matches on them.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::{BodyPrinter, Type, is_empty};
use crate::ir::{Arm, Expr, LocalId, Pat, PatKind};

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
        let scrutinee = self.place(scrutinee);
        if let [first, last] = arms
            && let (None, None, PatKind::Wild, true) = (&first.guard, &last.guard, &last.pat.kind, is_empty(&last.body))
        {
            let (pattern, rebound) = (self.pattern(&first.pat), self.rebind(bindings(&first.pat)));
            let then = self.braced_after(rebound, &first.body, ty);
            return quote!(if let #pattern = (#scrutinee) #then);
        }
        let mut flags = Vec::new();
        let arm = |arm: &Arm| {
            let pattern = self.pattern(&arm.pat);
            let guard = arm.guard.as_ref().map(|guard| {
                let guard = self.guard(guard, &arm.pat);
                if !has_alternatives(&arm.pat) {
                    return quote!(if (#guard));
                }
                let flag = self.scope.fresh("was_tried");
                flags.push(flag.clone());
                quote!(if rt::first_try(&mut #flag) && (#guard))
            });
            let rebound = self.rebind(bindings(&arm.pat));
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

    fn guard(&mut self, guard: &Expr, pat: &Pat) -> TokenStream {
        let outer = self.untaken.clone();
        self.untaken.extend(bindings(pat).into_iter().filter(|local| self.takes.bindings.contains(local)));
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
        match &pat.kind {
            PatKind::Wild => quote!(_),
            PatKind::Bind(local) => {
                let (mode, name) =
                    (self.takes.bindings.contains(local).then(|| quote!(ref mut)), self.scope.local(*local));
                quote!(#mode #name)
            }
            PatKind::Value(value) => self.printer.constant(value, pat.ty.peeled(), false),
            PatKind::Or(alternatives) => {
                let alternatives = alternatives.iter().map(|alternative| self.pattern(alternative));
                quote!(#(#alternatives)|*)
            }
            PatKind::Construct { variant, fields } => {
                let is_whole = fields.len() == self.printer.definitions().variants(&pat.ty)[*variant as usize].len();
                let fields = fields.iter().map(|(position, field)| (*position, self.pattern(field))).collect();
                self.printer.construct(&pat.ty, *variant, fields, if is_whole { quote!() } else { quote!(..) })
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let mut parts: Vec<TokenStream> = prefix.iter().map(|part| self.pattern(part)).collect();
                parts.extend(rest.as_deref().map(|rest| {
                    let name = (rest.kind != PatKind::Wild).then(|| self.pattern(rest)).into_iter();
                    quote!(#(#name @)* ..)
                }));
                parts.extend(suffix.iter().map(|part| self.pattern(part)));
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
