//! Calls of fns, the prelude's included.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::BodyPrinter;
use crate::{
    codegen::{Grants, names},
    ir::{Expr, ExprKind, Name, Ty, builtin::PRELUDE_PREFIX, generics::type_arguments},
};

impl BodyPrinter<'_, '_> {
    /// Prints a call. Where Rust would take a `&mut` too early, its arguments are hoisted first.
    pub(super) fn with_arguments(&mut self, args: &[Expr], call: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let is_early = |(position, arg): (usize, &Expr)| {
            matches!(&arg.kind, ExprKind::BorrowMut(place) if self.must_hoist_subscripts(place)
                || args[position + 1..].iter().any(|later| self.touches(later, place)))
        };
        if !args.iter().enumerate().any(is_early) {
            return call(self);
        }
        let mut hoisted = Vec::new();
        for arg in args {
            match &arg.kind {
                ExprKind::BorrowMut(place) => self.hoist_subscripts(place, &mut hoisted),
                ExprKind::Int(_) | ExprKind::Bool(_) => {}
                _ => {
                    let name = self.scope.fresh("argument");
                    hoisted.push((name.clone(), self.operand(arg)));
                    self.hoisted.insert(arg.id, quote!(#name));
                }
            }
        }
        let call = call(self);
        if args.iter().any(|arg| matches!(arg.ty, Ty::Ref(_))) {
            // Unlike a `let`, a `match` keeps what a reference borrows from for as long as the call would have.
            let bound =
                hoisted.into_iter().rev().fold(call, |rest, (name, value)| quote!(match #value { #name => #rest }));
            return quote!((#bound));
        }
        let bindings = hoisted.into_iter().map(|(name, value)| quote!(let #name = #value;));
        quote!(({ #(#bindings)* #call }))
    }

    pub(super) fn call(&mut self, call: &Expr, callee: &Name, args: &[Expr]) -> TokenStream {
        if let Some(name) = callee.strip_prefix(PRELUDE_PREFIX) {
            let row = self.row_for(name);
            let args: Vec<_> = args.iter().map(|arg| self.bytes(arg)).chain(row).collect();
            let name = names::as_it_is(name);
            return quote!(rt::#name(#(#args),*));
        }
        let checked = (self.checks && self.printer.checks_arguments(callee)).then(|| {
            self.printer.wanted.borrow_mut().requires.insert(callee.clone());
            quote!(checked::)
        });
        let contract = &self.printer.definitions().contracts[callee];
        let types = Vec::from_iter(
            type_arguments(&contract.params, &contract.returns, call).iter().map(|ty| self.printer.ty(ty)),
        );
        let types = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
        let (name, args) = (names::of_value(callee), args.iter().map(|arg| self.given(arg)));
        quote!(#checked #name #types(#(#args),*))
    }

    /// An argument of the run-time library's, which takes a text as a slice. A literal then needs no allocation.
    pub(super) fn bytes(&mut self, arg: &Expr) -> TokenStream {
        let Some(bytes) = arg.string_literal() else { return self.given(arg) };
        let bytes = Literal::byte_string(bytes);
        quote!(#bytes)
    }

    /// What this fn's own row allows, for a built-in that is told its path or its host only at run time.
    fn row_for(&self, builtin: &str) -> Option<TokenStream> {
        let grants = Grants::of(&self.contract.effects, &self.printer.package.resources);
        let allowed = match builtin {
            "read_file" | "open_file" => &grants.read,
            "write_file" | "create_file" | "append_file" => &grants.write,
            "tcp_exchange" => &grants.hosts,
            _ => return None,
        };
        let allowed = if grants.everything { quote!(None) } else { quote!(Some(&[#(#allowed),*])) };
        let owner = self.contract.name.as_str();
        Some(quote!(&rt::Row { owner: #owner, allowed: #allowed }))
    }
}
