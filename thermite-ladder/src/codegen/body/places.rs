//! Places, and writes to them.
//!
//! Thermite evaluates a subscript or a later argument before it takes a `&mut`. Rust reaches into a `Vec` by a call,
//! which takes the `&mut` first. So whatever may read the place is hoisted: evaluated ahead, into a variable.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::BodyPrinter;
use crate::ir::{Expr, ExprKind, LocalId, Ty, builtin::Builtin};

/// A variable, with the value that it is given ahead of an operation.
pub(super) type Hoisted = (Ident, TokenStream);

impl BodyPrinter<'_, '_> {
    fn is_mut_parameter(&self, local: LocalId) -> bool {
        self.contract.params.get(local.index()).is_some_and(|param| param.mutable)
    }

    /// Any other expression stands for a temporary.
    pub(super) fn place(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            ExprKind::Local(local) => {
                let is_reference = self.is_mut_parameter(*local) || self.untaken.contains(local);
                let (star, name) = (is_reference.then(|| quote!(*)), self.scope.local(*local));
                quote!(#star #name)
            }
            ExprKind::Deref(pointer)
                if let ExprKind::Local(local) = pointer.kind
                    && self.takes.is_unboxed(local, self.body)
                    && !self.untaken.contains(&local) =>
            {
                self.scope.local(local).into_token_stream()
            }
            ExprKind::Deref(pointer) => {
                let pointer = self.operand(pointer);
                quote!(*#pointer)
            }
            ExprKind::Field(base, field) => {
                let (member, base) = (self.printer.member(&base.ty, *field), self.receiver(base));
                quote!(#base.#member)
            }
            ExprKind::Index(base, _) | ExprKind::Slice(base, ..) => {
                let (base, subscript) = (self.receiver(base), self.subscript(expr));
                quote!(#base[#subscript])
            }
            _ => self.operand(expr),
        }
    }

    /// A place before a `.` or a `[`, where Rust goes through references and boxes by itself.
    pub(super) fn receiver(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            _ if let Some(name) = self.hoisted.get(&expr.id) => name.clone(),
            // Only the Verus export has one, and means it.
            ExprKind::Deref(vector) if matches!(vector.ty, Ty::Vec(_) | Ty::String) => self.operand(expr),
            ExprKind::Deref(inner) | ExprKind::Borrow(inner) | ExprKind::BorrowMut(inner) => self.receiver(inner),
            ExprKind::Local(local) => self.scope.local(*local).into_token_stream(),
            _ => self.operand(expr),
        }
    }

    pub(super) fn borrow(&mut self, sign: TokenStream, place: &Expr, referent: &Ty) -> TokenStream {
        if place.kind == ExprKind::Array(Vec::new()) {
            let referent = self.printer.ty(referent);
            return quote!(rt::typed::<#sign #referent>(#sign []));
        }
        let root = root_of(place);
        // Rust keeps a borrowed literal for the whole run only if the `&` stands right before it.
        // And never one with a `Drop`, unless it is a constant.
        // A constant cannot drop a `..base`.
        let has_base = root.any(|part| matches!(part.kind, ExprKind::Construct { base: Some(_), .. }));
        if is_literal(root) && self.printer.holds_nested(&root.ty) && !has_base {
            let literal = self.operand(root);
            self.hoisted.insert(root.id, quote!((*const { &#literal })));
        } else if root.id != place.id && is_literal(root) {
            let literal = self.operand(root);
            self.hoisted.insert(root.id, quote!((&#literal)));
        }
        let place = if place.ty == *referent {
            self.place(place)
        } else {
            let sequence = self.receiver(place);
            quote!(#sequence[..])
        };
        quote!(#sign (#place))
    }

    fn subscript(&mut self, expr: &Expr) -> TokenStream {
        if let Some(name) = self.subscripts.get(&expr.id) {
            return name.clone();
        }
        let (base, from, to) = match &expr.kind {
            ExprKind::Index(map, key) if map.ty.has_keys() => return self.key(expr, key),
            ExprKind::Index(base, index) => (base, Some(index), None),
            ExprKind::Slice(base, from, to) => (base, from.as_ref(), to.as_ref()),
            _ => panic!("only an element or a slice has a subscript"),
        };
        let [from, to] = [from, to].map(|bound| bound.map(|bound| self.given(bound)));
        let is_index = matches!(expr.kind, ExprKind::Index(..));
        // Rust checks every subscript. Ours names the source, but has to look at the sequence a second time.
        if !self.checks || (from.is_none() && to.is_none()) || !self.may_repeat(base) {
            let [from, to] = [from, to].map(|bound| bound.map(|bound| quote!((#bound))));
            return if is_index { quote!(#from) } else { quote!(#from..#to) };
        }
        self.checks = false;
        let (base, site) = (self.receiver(base), self.site(expr));
        self.checks = true;
        if is_index {
            return quote!(rt::index(#from, #base.len(), #site));
        }
        let (from, to) = (from.unwrap_or(quote!(0)), to.map_or(quote!(None), |to| quote!(Some(#to))));
        quote!(rt::range(#from, #to, #base.len(), #site))
    }

    /// A number is copied, so that it may come from the map itself.
    fn key(&mut self, entry: &Expr, key: &Expr) -> TokenStream {
        let site = if self.checks { self.site(entry).into_token_stream() } else { quote!("") };
        if matches!(key.ty, Ty::Bool | Ty::Int(_)) {
            let key = self.operand(key);
            return quote!(rt::Key { key: &{ #key }, site: #site });
        }
        let key = self.borrow(quote!(&), key, &key.ty);
        quote!(rt::Key { key: #key, site: #site })
    }

    /// Whether evaluating it again changes nothing, and moves nothing.
    fn may_repeat(&self, expr: &Expr) -> bool {
        use ExprKind::{Binary, Borrow, Cast, Const, Deref, Field, Index, Int, Local, Slice, Unary};
        let mut parts_may = true;
        match &expr.kind {
            Index(base, _) | Slice(base, ..) if self.subscripts.contains_key(&expr.id) => return self.may_repeat(base),
            Int(_)
            | Const(..)
            | Local(_)
            | Field(..)
            | Index(..)
            | Slice(..)
            | Deref(_)
            | Borrow(_)
            | Binary(..)
            | Unary(..)
            | Cast(..)
            | ExprKind::Builtin(Builtin::Len | Builtin::StringLen | Builtin::ByteAt, _) => {
                expr.each_child(|part| parts_may &= self.may_repeat(part));
            }
            _ => return false,
        }
        parts_may
    }

    /// Whether evaluating `expr` may look at what `place` lies in, up to its first subscript.
    pub(super) fn touches(&self, expr: &Expr, place: &Expr) -> bool {
        let mut touches = false;
        match (fields_to(expr), fields_to(place)) {
            (Some((root, fields)), Some((written, written_fields))) => {
                let may_borrow = root.index() >= self.contract.params.len()
                    && matches!(self.body.locals[root.index()].ty, Ty::Ref(_));
                touches = may_borrow || (root == written && fields.iter().zip(&written_fields).all(|(a, b)| a == b));
                touches |= bounds_of(expr).into_iter().any(|bound| self.touches(bound, place));
            }
            _ => expr.each_child(|part| touches |= self.touches(part, place)),
        }
        touches
    }

    pub(super) fn must_hoist_subscripts(&self, place: &Expr) -> bool {
        bounds_of(place).into_iter().any(|bound| self.checks || self.touches(bound, place))
    }

    pub(super) fn hoist_subscripts(&mut self, place: &Expr, hoisted: &mut Vec<Hoisted>) {
        match &place.kind {
            ExprKind::Field(base, _) | ExprKind::Deref(base) => self.hoist_subscripts(base, hoisted),
            ExprKind::Index(base, _) | ExprKind::Slice(base, ..) => {
                self.hoist_subscripts(base, hoisted);
                let is_index = matches!(place.kind, ExprKind::Index(..));
                let name = self.scope.fresh(if is_index { "index" } else { "range" });
                hoisted.push((name.clone(), self.subscript(place)));
                self.subscripts.insert(place.id, if is_index { quote!(#name) } else { quote!(#name.clone()) });
            }
            _ => {}
        }
    }

    pub(super) fn assign(&mut self, place: &Expr, value: &Expr) -> TokenStream {
        if let Some(appends) = self.append_in_place(place, value) {
            return appends;
        }
        let mut hoisted = Vec::new();
        let value = if self.must_hoist_subscripts(place) {
            let name = self.scope.fresh("value");
            hoisted.push((name.clone(), self.operand(value)));
            self.hoist_subscripts(place, &mut hoisted);
            quote!(#name)
        } else {
            self.given(value)
        };
        let (bindings, place) =
            (hoisted.into_iter().map(|(name, value)| quote!(let #name = #value;)), self.place(place));
        quote!(#(#bindings)* #place = #value;)
    }

    /// `s = s.concat(t)` is the only way to grow a `String`, and copying would make a loop of it quadratic.
    fn append_in_place(&mut self, place: &Expr, value: &Expr) -> Option<TokenStream> {
        let (mut text, mut appended) = (value, Vec::new());
        while let ExprKind::Builtin(builtin @ (Builtin::PushByte | Builtin::StringConcat), args) = &text.kind {
            appended.push((*builtin, text, &args[1]));
            text = args[0].peeled();
        }
        let is_same = fields_to(text) == fields_to(place) && bounds_of(text).is_empty() && bounds_of(place).is_empty();
        let may_leave = |expr: &Expr| expr.any(super::leaves);
        // The first may read the text, which is still as it was; but not borrow it.
        let is_safe = |(later, (builtin, _, more)): (usize, &(Builtin, &Expr, &Expr))| {
            !may_leave(more) && ((later == 0 && *builtin == Builtin::PushByte) || !self.touches(more, place))
        };
        if appended.is_empty() || !is_same || !appended.iter().rev().enumerate().all(is_safe) {
            return None;
        }
        let append = |(builtin, call, more): (Builtin, &Expr, &Expr)| {
            let text = self.receiver(place);
            if builtin == Builtin::StringConcat {
                let more = self.bytes(more);
                return quote!(#text.extend_from_slice(#more););
            }
            let byte = self.byte(call, more);
            if !self.touches(more, place) {
                return quote!(#text.push(#byte););
            }
            let name = self.scope.fresh("byte");
            quote!(let #name = #byte; #text.push(#name);)
        };
        Some(appended.into_iter().rev().map(append).collect())
    }
}

fn base_of(place: &Expr) -> Option<&Expr> {
    match &place.kind {
        ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Slice(base, ..) | ExprKind::Deref(base) => {
            Some(base)
        }
        _ => None,
    }
}

/// A place and those that it lies in, from the outside in.
fn chain(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(place), |place| base_of(place))
}

fn root_of(place: &Expr) -> &Expr {
    chain(place).last().unwrap_or(place)
}

/// The indices and the bounds of slices in a place.
fn bounds_of(place: &Expr) -> Vec<&Expr> {
    let mut bounds = Vec::new();
    for step in chain(place) {
        let base = base_of(step).map(|base| base.id);
        step.each_child(|part| bounds.extend(base.is_some_and(|base| base != part.id).then_some(part)));
    }
    bounds
}

/// The local that a place lies in, and the fields on the way from it to the first subscript.
fn fields_to(place: &Expr) -> Option<(LocalId, Vec<u32>)> {
    let mut fields = Vec::new();
    for step in chain(place) {
        match step.kind {
            ExprKind::Field(_, field) => fields.insert(0, field),
            ExprKind::Index(..) | ExprKind::Slice(..) => fields.clear(),
            _ => {}
        }
    }
    Some((place.place_root()?, fields))
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::{Array, Bool, Const, Construct, Int, Repeat};
    !expr.any(|part| !matches!(part.kind, Bool(_) | Int(_) | Const(..) | Array(_) | Repeat(..) | Construct { .. }))
}
