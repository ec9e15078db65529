//! Bodies, as the Rust that says the same. One that is not proved also has each operation checked.
//!
//! Every operand is put in parentheses here, and `layout` keeps those that are needed.

mod builtins;
mod calls;
mod patterns;
mod places;
mod takes;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use rustc_hash::{FxHashMap, FxHashSet};

use self::takes::Takes;
use super::{
    Printer, layout,
    names::{self, Scope},
    types::{integer, machine, position},
};
use crate::{
    ir::{
        ArithOp, BinaryOp, Body, CompareOp, Contract, Expr, ExprKind, Int, LocalId, Loop, LoopHead, NodeId, ShiftOp,
        Stmt, Ty, UnaryOp, builtin::Builtin,
    },
    print::spelling,
};

/// Whether the place where an expression stands tells Rust its type.
#[derive(Clone, Copy, PartialEq)]
enum Type {
    Given,
    Open,
}

pub(super) struct BodyPrinter<'a, 's> {
    printer: &'a Printer<'a>,
    contract: &'a Contract,
    body: &'a Body,
    scope: &'s mut Scope<'a>,
    checks: bool,
    /// What stands for each expression, and for the subscript of each place, that has been evaluated ahead.
    hoisted: FxHashMap<NodeId, TokenStream>,
    subscripts: FxHashMap<NodeId, TokenStream>,
    takes: Takes,
    /// In a guard: the bindings of its arm that are not taken yet, and so are references.
    untaken: FxHashSet<LocalId>,
}

impl<'a, 's> BodyPrinter<'a, 's> {
    pub(super) fn new(
        printer: &'a Printer<'a>,
        contract: &'a Contract,
        body: &'a Body,
        scope: &'s mut Scope<'a>,
    ) -> Self {
        let ((hoisted, subscripts, untaken), takes) = (Default::default(), Takes::of(printer, body));
        BodyPrinter { printer, contract, body, scope, checks: false, hoisted, subscripts, takes, untaken }
    }

    pub(super) fn checking(self) -> Self {
        BodyPrinter { checks: true, ..self }
    }

    pub(super) fn print(mut self) -> TokenStream {
        let params = (0..self.contract.result().0).map(LocalId).filter(|param| self.takes.sources.contains(param));
        let rebound = self.rebind(params.collect::<Vec<_>>());
        self.braced_after(rebound, &self.body.expr, Type::Given)
    }

    fn site(&self, expr: &Expr) -> String {
        self.printer.site(&self.contract.name, expr.id)
    }

    fn given(&mut self, expr: &Expr) -> TokenStream {
        self.expr(expr, Type::Given)
    }

    /// An expression that shows its own type, in parentheses.
    fn operand(&mut self, expr: &Expr) -> TokenStream {
        let value = self.expr(expr, Type::Open);
        if !never_ends(expr) {
            return quote!((#value));
        }
        let ty = self.printer.ty(&expr.ty);
        quote!(rt::typed::<#ty>(#value))
    }

    /// Two integers or `bool`s of one type. A literal takes it from the other.
    fn operands(&mut self, left: &Expr, right: &Expr) -> (TokenStream, TokenStream) {
        let is_literal = |expr: &Expr| matches!(&expr.kind, ExprKind::Int(value) if *value >= Int::ZERO);
        match (is_literal(left), is_literal(right)) {
            (_, true) => (self.operand(left), self.given(right)),
            (true, false) => (self.given(left), self.operand(right)),
            (false, false) => (self.operand(left), self.operand(right)),
        }
    }

    fn expr(&mut self, expr: &Expr, ty: Type) -> TokenStream {
        match &expr.kind {
            _ if let Some(name) = self.hoisted.get(&expr.id) => name.clone(),
            _ if self.takes.places.contains(&expr.id) => {
                let place = self.place(expr);
                self.printer.take(&quote!(&mut (#place)), &expr.ty)
            }
            ExprKind::Bool(value) => quote!(#value),
            ExprKind::Int(value) => integer(value, expr.ty.as_int().filter(|_| ty == Type::Open)),
            ExprKind::Str(bytes) => {
                let bytes = Literal::byte_string(bytes);
                quote!(#bytes.to_vec())
            }
            ExprKind::Const(name, _) if self.printer.package.consts.contains_key(name) => {
                names::of_value(name).into_token_stream()
            }
            ExprKind::Const(name, _) => name.parse().expect("it is the likes of `u32::MAX`"),
            ExprKind::Local(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Deref(_) => self.place(expr),
            ExprKind::Borrow(place) => self.borrow(quote!(&), place, expr.ty.arguments()[0]),
            ExprKind::BorrowMut(place) => self.borrow(quote!(&mut), place, &expr.ty),
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right),
            ExprKind::Cast(operand, to) => {
                let (operand, to) = (self.operand(operand), machine(*to));
                quote!(#operand as #to)
            }
            ExprKind::Is(operand, variant) => {
                let pattern = self.printer.construct(&operand.ty, *variant, Vec::new(), quote!(..));
                let operand = layout::tidy(self.place(operand));
                quote!(matches!(#operand, #pattern))
            }
            ExprKind::Construct { fields, base: Some(base), .. } if self.takes.bases.contains(&base.id) => {
                self.updated(&expr.ty, fields, base)
            }
            ExprKind::Construct { variant, fields, base } => {
                self.construct(expr, *variant, fields, base.as_deref(), ty)
            }
            ExprKind::Array(elements) if elements.is_empty() && ty == Type::Open => {
                let ty = self.printer.ty(&expr.ty);
                quote!([] as #ty)
            }
            ExprKind::Array(elements) => {
                let types = [ty].into_iter().chain(std::iter::repeat(Type::Given));
                let elements: Vec<_> = elements.iter().zip(types).map(|(element, ty)| self.part(element, ty)).collect();
                quote!([#(#elements),*])
            }
            ExprKind::Repeat(element, count) => {
                let (element, count) = (self.part(element, ty), position(*count));
                quote!([#element; #count])
            }
            ExprKind::Call(callee, args) => self.with_arguments(args, |this| this.call(expr, callee, args)),
            ExprKind::Builtin(builtin, args) => {
                self.with_arguments(args, |this| this.builtin(expr, *builtin, args, ty))
            }
            ExprKind::LemmaCall(..) => quote!(()),
            ExprKind::Block(..) => self.braced(expr, ty),
            ExprKind::If(condition, then, otherwise) => {
                let (condition, then) = (self.given(condition), self.braced(then, ty));
                let otherwise = self.otherwise(otherwise.as_deref(), ty);
                quote!(if (#condition) #then #otherwise)
            }
            ExprKind::Match(scrutinee, arms) => self.select_arm(scrutinee, arms, ty),
            ExprKind::Loop(the_loop) => self.repeat(the_loop),
            ExprKind::Break => quote!(break),
            ExprKind::Continue => quote!(continue),
            ExprKind::Return(value) => {
                let value = value.as_deref().map(|value| self.given(value));
                quote!(return #value)
            }
            ExprKind::Old(_)
            | ExprKind::SpecCall(..)
            | ExprKind::Quantifier(_)
            | ExprKind::Scheme(_)
            | ExprKind::Hole(_) => {
                panic!("a body that is compiled holds no spec and no hole")
            }
        }
    }

    /// A part of a value whose own type is given or open.
    fn part(&mut self, expr: &Expr, ty: Type) -> TokenStream {
        if ty == Type::Given { self.given(expr) } else { self.operand(expr) }
    }

    fn otherwise(&mut self, branch: Option<&Expr>, ty: Type) -> Option<TokenStream> {
        let branch = branch.filter(|branch| !is_empty(branch))?;
        let branch = if let ExprKind::If(..) = branch.kind { self.expr(branch, ty) } else { self.braced(branch, ty) };
        Some(quote!(else #branch))
    }

    fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr) -> TokenStream {
        let operand = self.operand(operand);
        match op {
            UnaryOp::Not => quote!(!#operand),
            UnaryOp::Neg if self.checks => {
                let site = self.site(expr);
                quote!(#operand.negated(#site))
            }
            UnaryOp::Neg => quote!(-#operand),
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> TokenStream {
        let symbol: TokenStream = spelling(op).0.parse().expect("an operator is a token");
        let (left, right) = match op {
            BinaryOp::Arith(op) if self.checks => {
                let (left, right, site) = (self.operand(left), self.given(right), self.site(expr));
                let method = arithmetic_method(op);
                return quote!(#left.#method(#right, #site));
            }
            BinaryOp::Shift(op) if self.checks => {
                let (left, right, site) = (self.operand(left), self.converted(right, &Ty::INT), self.site(expr));
                let method = shift_method(op);
                return quote!(#left.#method(#right, #site));
            }
            BinaryOp::Shift(_) if !matches!(&right.kind, ExprKind::Int(by) if u8::try_from(by).is_ok()) => {
                (self.operand(left), self.operand(right))
            }
            BinaryOp::Compare(op) if left.ty.element().is_some() => self.sequences_to_compare(op, left, right),
            _ => self.operands(left, right),
        };
        quote!(#left #symbol #right)
    }

    /// Rust compares sequences of different kinds only as slices.
    fn sequences_to_compare(&mut self, op: CompareOp, left: &Expr, right: &Expr) -> (TokenStream, TokenStream) {
        if let (ExprKind::Str(bytes), CompareOp::Eq | CompareOp::Ne) = (&right.kind, op) {
            let bytes = Literal::byte_string(bytes);
            return (self.operand(left), quote!(#bytes));
        }
        let whole = (left.ty != right.ty).then(|| quote!([..]));
        let (left, right) = (self.operand(left), self.operand(right));
        (quote!(#left #whole), quote!(#right #whole))
    }

    /// An integer of any type as one of type `to`, for which `int` stands for `i128`. One that is no index, position or
    /// amount does not become one, unless `to` is `u8`.
    fn converted(&mut self, expr: &Expr, to: &Ty) -> TokenStream {
        let fits = matches!(&expr.kind, ExprKind::Int(value) if to.as_int().is_some_and(|to| to.contains(value)));
        if expr.ty == *to || fits {
            return self.given(expr);
        }
        let (value, to) = (self.operand(expr), if *to == Ty::INT { quote!(i128) } else { self.printer.ty(to) });
        if expr.ty.is_wide() { quote!(<#to>::try_from(#value).unwrap_or(<#to>::MAX)) } else { quote!(#value as #to) }
    }

    fn construct(
        &mut self,
        expr: &Expr,
        variant: u32,
        fields: &[(u32, Expr)],
        base: Option<&Expr>,
        ty: Type,
    ) -> TokenStream {
        let is_generic = matches!(expr.ty, Ty::Option(_) | Ty::Result(..)) && ty == Type::Open;
        let of_fields = if matches!(expr.ty, Ty::Tuple(_)) { ty } else { Type::Given };
        let fields: Vec<_> = fields.iter().map(|(position, field)| (*position, self.part(field, of_fields))).collect();
        if is_generic {
            let (path, _) = self.printer.constructor(&expr.ty, variant);
            let types = expr.ty.arguments().into_iter().map(|ty| self.printer.ty(ty));
            let fields = fields.into_iter().map(|(_, field)| field);
            return quote!(#path::<#(#types),*> #((#fields))*);
        }
        let base = base.map(|base| self.operand(base)).map(|base| quote!(..#base));
        self.printer.construct(&expr.ty, variant, fields, base.unwrap_or_default())
    }

    fn braced(&mut self, expr: &Expr, ty: Type) -> TokenStream {
        self.braced_after(quote!(), expr, ty)
    }

    fn braced_after(&mut self, first: TokenStream, expr: &Expr, ty: Type) -> TokenStream {
        let (statements, tail) = match &expr.kind {
            ExprKind::Block(statements, tail) => (statements.as_slice(), tail.as_deref()),
            _ => (&[][..], Some(expr)),
        };
        let printed: Vec<TokenStream> = statements.iter().map(|statement| self.statement(statement)).collect();
        let leaves = matches!(statements.last(), Some(Stmt::Expr(last)) if leaves(last));
        let tail = match tail {
            Some(tail) => self.expr(tail, ty),
            // The block never ends, which Rust may not see.
            None if !expr.ty.is_unit() && !leaves => quote!(unreachable!()),
            None => quote!(),
        };
        quote!({ #first #(#printed)* #tail })
    }

    fn statement(&mut self, statement: &Stmt) -> TokenStream {
        match statement {
            Stmt::Let(pat, value) => self.bind(pat, value),
            Stmt::Assign { place, value, .. } => self.assign(place, value),
            Stmt::Assert(_) | Stmt::SpecLet(..) | Stmt::Expr(Expr { kind: ExprKind::LemmaCall(..), .. }) => quote!(),
            Stmt::Expr(expr) if expr.ty.is_unit() || leaves(expr) => {
                let is_braced = matches!(
                    expr.kind,
                    ExprKind::Block(..) | ExprKind::If(..) | ExprKind::Match(..) | ExprKind::Loop(_)
                );
                let (printed, end) = (self.given(expr), (!is_braced).then(|| quote!(;)));
                if expr.place_root().is_some() { quote!(_ = #printed;) } else { quote!(#printed #end) }
            }
            Stmt::Expr(expr) => {
                let value = self.operand(expr);
                quote!(_ = #value;)
            }
        }
    }

    fn repeat(&mut self, the_loop: &Loop) -> TokenStream {
        let head = match &the_loop.head {
            LoopHead::Forever => quote!(loop),
            LoopHead::While(condition) => {
                let condition = self.given(condition);
                quote!(while (#condition))
            }
            LoopHead::For { counter, from, to } => {
                let ((from, to), counter) = (self.operands(from, to), self.scope.local(*counter));
                quote!(for #counter in #from..#to)
            }
        };
        let body = self.braced(&the_loop.body, Type::Given);
        quote!(#head #body)
    }
}

/// The run-time library has these names both for a body's checked operations and for a spec's exact ones.
pub(super) fn arithmetic_method(op: ArithOp) -> TokenStream {
    match op {
        ArithOp::Add => quote!(plus),
        ArithOp::Sub => quote!(minus),
        ArithOp::Mul => quote!(times),
        ArithOp::Div => quote!(quotient),
        ArithOp::Rem => quote!(remainder),
    }
}

pub(super) fn shift_method(op: ShiftOp) -> TokenStream {
    match op {
        ShiftOp::Left => quote!(shifted_left),
        ShiftOp::Right => quote!(shifted_right),
    }
}

fn is_empty(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Block(statements, None) if statements.is_empty())
}

fn leaves(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue | ExprKind::Builtin(Builtin::Panic, _)
    )
}

/// Whether Rust gives it no type of its own.
fn never_ends(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Block(_, tail) => tail.as_deref().map_or(!expr.ty.is_unit(), never_ends),
        ExprKind::If(_, then, Some(otherwise)) => never_ends(then) && never_ends(otherwise),
        ExprKind::Match(_, arms) => arms.iter().all(|arm| never_ends(&arm.body)),
        _ => leaves(expr),
    }
}
