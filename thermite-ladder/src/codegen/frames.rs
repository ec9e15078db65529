//! How much stack a fn's arrays take. A library runs on its caller's stack, which may not hold them.

use std::{cell::Cell, collections::BTreeSet};

use proc_macro2::TokenStream;
use quote::quote;

use super::{Function, Printer, Target, types::position};
use crate::ir::{
    Contract, ExprKind, Name, Ty,
    generics::{MAX_INSTANCES, type_arguments},
};

/// A quarter of the stack that Rust gives a thread.
const MOST_ON_THE_CALLERS_STACK: u64 = 512 << 10;
/// Unoptimised code copies a value several times on its way.
const COPIES: u64 = 8;
const SPARE: u64 = 8 << 20;

impl Printer<'_> {
    /// Moves a library's `call` of the fn `name` to a thread with a large enough stack, if it needs one.
    pub(super) fn with_enough_stack(&self, name: &Name, call: TokenStream) -> TokenStream {
        let bytes = if *self.target == Target::Library { self.bytes_of_frames(name) } else { 0 };
        if bytes <= MOST_ON_THE_CALLERS_STACK {
            return call;
        }
        let size = position(bytes.saturating_mul(COPIES).saturating_add(SPARE));
        quote!(*rt::on_own_stack(#size, || Box::new(#call)))
    }

    /// Of all the values that it and the fns below it bind or compute.
    fn bytes_of_frames(&self, name: &Name) -> u64 {
        let (mut reached, mut pending, mut total) =
            (BTreeSet::from([(name, Vec::new())]), vec![(name, Vec::new())], 0_u64);
        while let Some((name, at)) = pending.pop() {
            let Some(function @ Function { contract, .. }) = self.package.functions.get(name) else { continue };
            let Some(body) = function.body() else { continue };
            let mut add = |bytes: u64| total = total.saturating_add(bytes);
            body.locals[contract.params.len() + 1..].iter().for_each(|local| add(self.array_bytes(&local.ty.at(&at))));
            body.expr.walk(&mut |expr| {
                if let ExprKind::Call(callee, args) = &expr.kind {
                    let Contract { params, returns, .. } = &*self.definitions().contracts[callee];
                    let instance =
                        (callee, Vec::from_iter(type_arguments(params, returns, expr).iter().map(|ty| ty.at(&at))));
                    pending.extend(
                        (reached.len() < MAX_INSTANCES + self.package.functions.len()
                            && reached.insert(instance.clone()))
                        .then_some(instance),
                    );
                    let by_value = args.iter().filter(|arg| !matches!(arg.kind, ExprKind::BorrowMut(_)));
                    by_value.for_each(|arg| add(self.array_bytes(&arg.ty.at(&at))));
                }
                add(match expr.kind {
                    ExprKind::Builtin(..) => self.largest_part(&expr.ty.at(&at)),
                    ExprKind::BorrowMut(_) => 0,
                    _ if expr.place_root().is_some() => 0,
                    _ => self.array_bytes(&expr.ty.at(&at)),
                });
            });
        }
        total
    }

    /// A built-in may pass what lies on the heap through the stack, as `clone` does.
    fn largest_part(&self, ty: &Ty) -> u64 {
        let largest = Cell::new(0);
        self.definitions().has_part(ty, |part| {
            largest.set(largest.get().max(self.array_bytes(part)));
            false
        });
        largest.get()
    }

    /// Roughly its size, if it holds an array in place; else 0.
    fn array_bytes(&self, ty: &Ty) -> u64 {
        self.bytes_by(ty, Self::array_bytes)
    }

    fn bytes(&self, ty: &Ty) -> u64 {
        let own = match ty {
            Ty::Bool => 1,
            Ty::Int(int) => int.bits().map_or(8, u64::from) / 8,
            Ty::Box(_) | Ty::Option(_) | Ty::Result(..) | Ty::Enum(..) => 8,
            Ty::Ref(_) | Ty::Slice(_) | Ty::Vec(_) | Ty::String | Ty::Map(..) | Ty::Param(_) => 24,
            Ty::Tuple(_) | Ty::Struct(..) | Ty::Array(..) => 0,
        };
        self.bytes_by(ty, Self::bytes).saturating_add(own)
    }

    /// Of the parts that lie in place, with `field` for those of a variant.
    fn bytes_by(&self, ty: &Ty, field: fn(&Self, &Ty) -> u64) -> u64 {
        match ty {
            Ty::Array(element, length) => self.bytes(element).saturating_mul(*length),
            Ty::Tuple(_) | Ty::Struct(..) | Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => {
                let total = |fields: &Vec<Ty>| fields.iter().map(|it| field(self, it)).fold(0, u64::saturating_add);
                self.definitions().variants(ty).iter().map(total).max().unwrap_or(0)
            }
            Ty::Bool
            | Ty::Int(_)
            | Ty::Param(_)
            | Ty::Box(_)
            | Ty::Ref(_)
            | Ty::Slice(_)
            | Ty::Vec(_)
            | Ty::String
            | Ty::Map(..) => 0,
        }
    }
}
