//! Moves out of a recursive type.
//!
//! Such a type has a `Drop`, so Rust moves nothing out of it. The part is *taken* instead: swapped for a placeholder,
//! through a `&mut`. The ownership check has shown that nothing reads the part again before it is assigned.

use proc_macro2::TokenStream;
use quote::quote;
use rustc_hash::FxHashSet;

use super::BodyPrinter;
use crate::{
    codegen::Printer,
    ir::{BinaryOp, Body, Expr, ExprKind, LocalId, NodeId, Pat, PatKind, Stmt, Ty},
};

#[derive(Default)]
pub(super) struct Takes {
    /// The places that are taken.
    pub(super) places: FxHashSet<NodeId>,
    /// The bases of the struct literals whose other fields are taken.
    pub(super) bases: FxHashSet<NodeId>,
    /// The locals that a pattern binds by `ref mut`, and that are taken once it has matched.
    pub(super) bindings: FxHashSet<LocalId>,
    /// The locals that something is taken from.
    pub(super) sources: FxHashSet<LocalId>,
    /// The locals that are used other than under a `*`.
    used_whole: FxHashSet<LocalId>,
}

struct Search<'a> {
    printer: &'a Printer<'a>,
    body: &'a Body,
    takes: Takes,
}

impl Takes {
    pub(super) fn of<'a>(printer: &'a Printer<'a>, body: &'a Body) -> Takes {
        let mut search = Search { printer, body, takes: Takes::default() };
        search.value(&body.expr);
        search.takes
    }

    /// Whether only the content of a bound box is taken, which saves allocating a box for the placeholder.
    pub(super) fn is_unboxed(&self, local: LocalId, body: &Body) -> bool {
        let is_box = matches!(body.locals[local.index()].ty, Ty::Box(_));
        is_box && self.bindings.contains(&local) && !self.used_whole.contains(&local)
    }
}

impl Search<'_> {
    fn is_in_nested(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Field(base, _) => self.printer.is_nested(base.ty.peeled()) || self.is_in_nested(base),
            ExprKind::Deref(base) => self.is_in_nested(base),
            _ => false,
        }
    }

    /// An expression whose value is moved or copied.
    fn value(&mut self, expr: &Expr) {
        if self.is_in_nested(expr) && !self.printer.is_copied(&expr.ty) {
            self.takes.places.insert(expr.id);
            self.takes.sources.extend(expr.place_root());
        }
        self.place(expr);
    }

    /// An expression that stays where it is, if it is a place.
    fn place(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(local) => _ = self.takes.used_whole.insert(*local),
            ExprKind::Deref(pointer) if matches!(pointer.kind, ExprKind::Local(_)) => {}
            ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Deref(_)
            | ExprKind::Borrow(_)
            | ExprKind::BorrowMut(_)
            | ExprKind::Is(..)
            | ExprKind::Binary(BinaryOp::Compare(_), ..) => expr.each_child(|part| self.place(part)),
            ExprKind::Construct { fields, base, .. } => {
                fields.iter().for_each(|(_, field)| self.value(field));
                base.iter().for_each(|base| self.base(base, fields));
            }
            ExprKind::Match(scrutinee, arms) => {
                self.matched(scrutinee, arms.iter().map(|arm| &arm.pat));
                arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body])).for_each(|part| self.value(part));
            }
            ExprKind::Block(statements, tail) => {
                statements.iter().for_each(|statement| self.statement(statement));
                tail.iter().for_each(|tail| self.value(tail));
            }
            ExprKind::Loop(the_loop) => {
                let specs = the_loop.invariants.iter().map(|clause| &clause.expr).chain(&the_loop.measure);
                let specs: Vec<NodeId> = specs.map(|spec| spec.id).collect();
                expr.each_child(|part| if specs.contains(&part.id) { Default::default() } else { self.value(part) });
            }
            ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Cast(..)
            | ExprKind::Array(_)
            | ExprKind::Repeat(..)
            | ExprKind::Call(..)
            | ExprKind::Builtin(..)
            | ExprKind::If(..)
            | ExprKind::Return(_) => expr.each_child(|part| self.value(part)),
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Str(_)
            | ExprKind::Const(..)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Old(_)
            | ExprKind::SpecCall(..)
            | ExprKind::LemmaCall(..)
            | ExprKind::Quantifier(_)
            | ExprKind::Scheme(_)
            | ExprKind::Hole(_) => {}
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(Pat { kind: PatKind::Bind(_), .. }, value) => self.value(value),
            Stmt::Let(pat, value) => self.matched(value, [pat]),
            Stmt::Assign { place, value, .. } => {
                self.value(value);
                self.place(place);
            }
            Stmt::Expr(expr) => self.place(expr),
            Stmt::Assert(_) | Stmt::SpecLet(..) => {}
        }
    }

    fn base(&mut self, base: &Expr, given: &[(u32, Expr)]) {
        let is_moved = other_fields(self.printer, &base.ty, given).any(|(_, ty)| !self.printer.is_copied(&ty));
        if is_moved && (self.printer.is_nested(&base.ty) || self.is_in_nested(base)) {
            self.takes.bases.insert(base.id);
            self.takes.sources.extend(base.place_root());
            if base.place_root().is_none() {
                return self.value(base);
            }
        }
        self.place(base);
    }

    fn matched<'p>(&mut self, scrutinee: &Expr, patterns: impl IntoIterator<Item = &'p Pat>) {
        let before = self.takes.bindings.len();
        patterns.into_iter().for_each(|pat| self.pattern(pat, self.is_in_nested(scrutinee)));
        if self.takes.bindings.len() > before {
            self.takes.sources.extend(scrutinee.place_root());
        }
        self.place(scrutinee);
    }

    fn pattern(&mut self, pat: &Pat, is_in_nested: bool) {
        match &pat.kind {
            PatKind::Bind(local) if is_in_nested && !self.printer.is_copied(&self.body.locals[local.index()].ty) => {
                self.takes.bindings.insert(*local);
            }
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => {}
            PatKind::Construct { fields, .. } => {
                let is_in_nested = is_in_nested || self.printer.is_nested(&pat.ty);
                fields.iter().for_each(|(_, field)| self.pattern(field, is_in_nested));
            }
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter().chain(rest.as_deref()).chain(suffix).for_each(|part| self.pattern(part, is_in_nested));
            }
            PatKind::Or(alternatives) => alternatives.iter().for_each(|each| self.pattern(each, is_in_nested)),
        }
    }
}

fn other_fields(printer: &Printer, ty: &Ty, given: &[(u32, Expr)]) -> impl Iterator<Item = (u32, Ty)> {
    let fields = (0..).zip(printer.definitions().variants(ty).swap_remove(0));
    fields.filter(|(position, _)| given.iter().all(|(each, _)| each != position))
}

impl BodyPrinter<'_, '_> {
    /// What must follow the binding of these locals: it takes them, or makes them mutable.
    pub(super) fn rebind(&mut self, locals: impl IntoIterator<Item = LocalId>) -> TokenStream {
        let rebind = |local: LocalId| {
            let (name, ty) = (self.scope.local(local), &self.body.locals[local.index()].ty);
            let value = match ty {
                Ty::Box(content) if self.takes.is_unboxed(local, self.body) => {
                    self.printer.take(&quote!(&mut **#name), content)
                }
                _ if self.takes.bindings.contains(&local) => self.printer.take(&quote!(#name), ty),
                _ if self.is_written(local) => quote!(#name),
                _ => return quote!(),
            };
            quote!(let mut #name = #value;)
        };
        locals.into_iter().map(rebind).collect()
    }

    pub(super) fn is_written(&self, local: LocalId) -> bool {
        self.body.locals[local.index()].mutable || self.takes.sources.contains(&local)
    }

    /// A struct literal whose `..base` is written out.
    pub(super) fn updated(&mut self, ty: &Ty, given: &[(u32, Expr)], base: &Expr) -> TokenStream {
        let (mut bindings, mut fields) = (Vec::new(), Vec::new());
        for (position, field) in given {
            let (name, value, ty) = (self.scope.fresh("field"), self.given(field), self.printer.ty(&field.ty));
            bindings.push(quote!(let #name: #ty = #value;));
            fields.push((*position, quote!(#name)));
        }
        let source = if base.place_root().is_some() {
            self.place(base)
        } else {
            let (name, value) = (self.scope.fresh("base"), self.operand(base));
            bindings.push(quote!(let mut #name = #value;));
            quote!(#name)
        };
        for (position, field) in other_fields(self.printer, ty, given) {
            let member = self.printer.member(ty, position);
            let (place, is_copied) = (quote!((#source).#member), self.printer.is_copied(&field));
            fields.push((position, if is_copied { place } else { self.printer.take(&quote!(&mut #place), &field) }));
        }
        let literal = self.printer.construct(ty, 0, fields, quote!());
        quote!(({ #(#bindings)* #literal }))
    }
}
