//! Specs, as expressions of the run-time library's `Val`, in which integers are exact and a value may be unspecified.

mod builtins;
mod known;
mod patterns;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use rustc_hash::FxHashMap;

use super::{
    Printer,
    body::{arithmetic_method, shift_method},
    names::{self, Scope},
    reflection::width,
    types::{integer, position},
};
use crate::ir::{
    ArithOp, BinaryOp, BitOp, BvTag, CompareOp, Domain, Expr, ExprKind, IntTy, Local, LocalId, LogicOp, MAX_SHIFT,
    Name, NodeId, Quantifier, QuantifierKind, Scheme, SchemeKind, ShiftOp, Stmt, Ty, UnaryOp, Value,
    builtin::PRELUDE_PREFIX,
};

pub(super) struct SpecPrinter<'a> {
    printer: &'a Printer<'a>,
    item: &'a Name,
    pub(super) scope: Scope<'a>,
    /// The variables that stand for the expressions which were evaluated before the call.
    pub(super) snapshots: FxHashMap<NodeId, Ident>,
    /// The types that locals are known to lie in, which saves looking at every element of a spec fn's argument.
    known: FxHashMap<LocalId, Ty>,
    /// In a recursive spec fn: its cycle, and the variable through which it calls the members.
    recursion: Option<(&'a BTreeSet<Name>, Ident)>,
    tag: Option<BvTag>,
    /// The variable that notes a wrap under `nowrap`.
    has_wrapped: Option<Ident>,
}

pub(super) fn spec_fn_path(name: &str) -> TokenStream {
    let (module, name) =
        name.strip_prefix(PRELUDE_PREFIX).map_or((quote!(specs), name), |name| (quote!(prelude), name));
    let name = names::of_value(name);
    quote!(#module::#name)
}

impl<'a> SpecPrinter<'a> {
    /// The first `inputs` locals lie in their types.
    pub(super) fn new(printer: &'a Printer<'a>, item: &'a Name, locals: &'a [Local], inputs: usize) -> SpecPrinter<'a> {
        let known = (0..).map(LocalId).zip(locals[..inputs].iter().map(|local| local.ty.clone())).collect();
        let (scope, snapshots) = (Scope::new(printer.package, locals), FxHashMap::default());
        SpecPrinter { printer, item, scope, snapshots, known, recursion: None, tag: None, has_wrapped: None }
    }

    /// Gives the variable for the calls within the cycle.
    pub(super) fn recurse_within(&mut self, cycle: &'a BTreeSet<Name>) -> Ident {
        self.recursion.insert((cycle, self.scope.fresh("calls"))).1.clone()
    }

    pub(super) fn clause(&mut self, tag: Option<BvTag>, expr: &Expr) -> TokenStream {
        self.tag = tag;
        self.has_wrapped = tag.filter(|tag| tag.nowrap).map(|_| self.scope.fresh("has_wrapped"));
        let verdict = self.value(expr);
        let Some(has_wrapped) = self.has_wrapped.take() else { return verdict };
        let name = self.scope.fresh("verdict");
        quote!({
            let #has_wrapped = core::cell::Cell::new(false);
            let #name = #verdict;
            if #has_wrapped.get() { Val::Unspecified("it wraps, though it is `nowrap`") } else { #name }
        })
    }

    /// Says why an expression is unspecified.
    fn why(&self, expr: &Expr, reason: &str) -> String {
        format!("`{}` {reason}", self.printer.wording.quote(self.item, expr.id))
    }

    fn variable(&mut self, expr: &Expr) -> Option<Ident> {
        match &expr.peeled().kind {
            _ if let Some(snapshot) = self.snapshots.get(&expr.peeled().id) => Some(snapshot.clone()),
            ExprKind::Local(local) | ExprKind::Old(local) => Some(self.scope.local(*local)),
            _ => None,
        }
    }

    /// A value that is only looked at.
    fn operand(&mut self, expr: &Expr) -> TokenStream {
        let value = match self.variable(expr) {
            Some(name) => name.into_token_stream(),
            None => self.untagged(expr.peeled()),
        };
        match self.tag.filter(|_| expr.ty.as_int().is_some()).map(|tag| width(tag.width)) {
            Some(width) => quote!((#value).wrapped(#width)),
            None => quote!((#value)),
        }
    }

    /// A value that is taken.
    pub(super) fn value(&mut self, expr: &Expr) -> TokenStream {
        let operand = self.operand(expr);
        if self.variable(expr).is_some() { quote!(#operand.clone()) } else { operand }
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<TokenStream> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn untagged(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            ExprKind::Bool(value) => constant(&Value::Bool(*value)),
            ExprKind::Int(value) => constant(&Value::Int(value.clone())),
            ExprKind::Str(bytes) => {
                let bytes = Literal::byte_string(bytes);
                quote!(rt::view(#bytes))
            }
            ExprKind::Const(name, _) if self.printer.package.consts.contains_key(name) => {
                let name = names::of_value(name);
                drop(self.printer.shape(&expr.ty));
                quote!(rt::view(&types::#name))
            }
            ExprKind::Const(_, value) => constant(value),
            ExprKind::Field(base, field) => {
                let (base, field) = (self.operand(base), position(*field));
                quote!(#base.part(#field))
            }
            ExprKind::Index(base, index) => {
                let (base, index, why) = (self.operand(base), self.operand(index), self.why(expr, "is out of range"));
                quote!(#base.at(&#index, #why))
            }
            ExprKind::Slice(base, from, to) => {
                let (base, why) = (self.operand(base), self.why(expr, "is out of range"));
                let from = from.as_ref().map_or(quote!(rt::int(0)), |from| self.operand(from));
                let to = to.as_ref().map(|to| self.operand(to)).map_or(quote!(None), |to| quote!(Some(&#to)));
                quote!(#base.slice(&#from, #to, #why))
            }
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right),
            ExprKind::Cast(operand, to) => {
                let (operand, why, width) = (self.operand(operand), self.why(expr, "is negative"), width(*to));
                match to {
                    IntTy::Int => quote!(#operand.exact()),
                    IntTy::Nat => quote!(#operand.natural(#why)),
                    _ => quote!(#operand.wrapped(#width)),
                }
            }
            ExprKind::Is(operand, variant) => {
                let (operand, variant) = (self.operand(operand), position(*variant));
                quote!(#operand.is(#variant))
            }
            ExprKind::Construct { variant, fields, base } => self.construct(*variant, fields, base.as_deref()),
            ExprKind::Array(elements) => {
                let elements = self.values(elements);
                quote!(Val::seq([#(#elements),*]))
            }
            ExprKind::Repeat(element, count) => {
                let (element, count) = (self.operand(element), position(*count));
                quote!(#element.repeated(#count))
            }
            ExprKind::SpecCall(callee, args) => self.call(expr, callee, args),
            ExprKind::Builtin(builtin, args) => self.builtin(expr, *builtin, args),
            ExprKind::Quantifier(quantifier) => self.quantifier(quantifier),
            ExprKind::Scheme(scheme) => self.scheme(scheme),
            ExprKind::Block(statements, tail) => self.block(statements, tail.as_deref()),
            ExprKind::If(condition, then, otherwise) => {
                let (condition, then) = (self.operand(condition), self.value(then));
                let otherwise = otherwise.as_ref().map_or_else(|| constant(&Value::unit()), |it| self.value(it));
                quote!(match #condition.truth() { Ok(true) => #then, Ok(false) => #otherwise, Err(unspecified) => unspecified })
            }
            ExprKind::Match(scrutinee, arms) => self.select_arm(scrutinee, arms),
            ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Borrow(_)
            | ExprKind::Deref(_)
            | ExprKind::BorrowMut(_) => self.value(expr),
            ExprKind::Call(..)
            | ExprKind::LemmaCall(..)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Hole(_) => panic!("a clause or a spec fn that is compiled holds no statement and no hole"),
        }
    }

    fn noting_a_wrap(&self, exact: TokenStream) -> TokenStream {
        let Some((tag, has_wrapped)) = self.tag.zip(self.has_wrapped.as_ref()) else { return exact };
        let width = width(tag.width);
        quote!(#exact.noting_a_wrap(#width, &#has_wrapped))
    }

    fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr) -> TokenStream {
        let operand = self.operand(operand);
        match op {
            UnaryOp::Neg => self.noting_a_wrap(quote!(#operand.negated())),
            UnaryOp::Not if *expr.ty.peeled() == Ty::Bool => quote!(#operand.denied()),
            UnaryOp::Not => {
                let ty = self.tag.map_or(expr.ty.as_int().unwrap_or(IntTy::Int), |tag| tag.width);
                let ones = constant(&Value::Int(ty.wrap(&(-1).into())));
                quote!(#operand.bit_xor(&#ones))
            }
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, a: &Expr, b: &Expr) -> TokenStream {
        if let BinaryOp::Logic(op) = op {
            return self.logic(op, a, b);
        }
        let (left, right) = (self.operand(a), self.operand(b));
        let fault = |reason, under_a_tag| {
            let why = self.why(expr, reason);
            if self.tag.is_some() { under_a_tag } else { quote!(Val::Unspecified(#why)) }
        };
        match op {
            BinaryOp::Arith(ArithOp::Div) => {
                let by_zero = fault("divides by zero", quote!(rt::int(-1)));
                quote!(#left.quotient(&#right, #by_zero))
            }
            BinaryOp::Arith(ArithOp::Rem) if self.tag.is_some() => quote!(#left.remainder(&#right, None)),
            BinaryOp::Arith(ArithOp::Rem) => {
                let by_zero = fault("divides by zero", quote!());
                quote!(#left.remainder(&#right, Some(#by_zero)))
            }
            BinaryOp::Arith(op) => {
                let method = arithmetic_method(op);
                self.noting_a_wrap(quote!(#left.#method(&#right)))
            }
            BinaryOp::Bit(BitOp::And) => quote!(#left.bit_and(&#right)),
            BinaryOp::Bit(BitOp::Or) => quote!(#left.bit_or(&#right)),
            BinaryOp::Bit(BitOp::Xor) => quote!(#left.bit_xor(&#right)),
            BinaryOp::Shift(op) => {
                let (method, too_far) = (shift_method(op), fault("shifts too far", quote!(rt::int(0))));
                let most = match (self.tag.and_then(|tag| tag.width.bits()), op) {
                    (Some(bits), _) => Some(bits - 1),
                    (None, ShiftOp::Left) => Some(MAX_SHIFT),
                    (None, ShiftOp::Right) => None,
                };
                let most = most.map(position).map_or_else(|| quote!(None), |most| quote!(Some(#most)));
                quote!(#left.#method(&#right, #most, #too_far))
            }
            BinaryOp::Compare(op) => {
                let (left, right, method) = (self.reduced(left, &a.ty), self.reduced(right, &b.ty), comparison(op));
                quote!(#left.#method(&#right))
            }
            BinaryOp::Logic(_) => unreachable!("it is printed above"),
        }
    }

    /// Under a tag, with the integers inside it wrapped too.
    fn reduced(&self, value: TokenStream, ty: &Ty) -> TokenStream {
        let Some(tag) = self.tag.filter(|_| !self.printer.definitions().variants(ty).is_empty()) else { return value };
        let (width, shape) = (width(tag.width), self.printer.shape(ty));
        quote!(#value.reduced(#width, #shape))
    }

    fn logic(&mut self, op: LogicOp, left: &Expr, right: &Expr) -> TokenStream {
        let left = self.operand(left);
        let (left, method) = match op {
            LogicOp::And => (left, "and"),
            LogicOp::Or => (left, "or"),
            LogicOp::Implies => (quote!(#left.denied()), "or"),
        };
        let value = self.value(right);
        self.with_closure(left, method, quote!(), quote!(|| #value), right)
    }

    /// A method call whose last argument is a closure around `body`, which is async if it holds a recursive call.
    fn with_closure(
        &self,
        receiver: TokenStream,
        method: &str,
        first: TokenStream,
        closure: TokenStream,
        body: &Expr,
    ) -> TokenStream {
        let recurs = |(cycle, _): &(&BTreeSet<Name>, Ident)| {
            body.any(|part| matches!(&part.kind, ExprKind::SpecCall(callee, _) if cycle.contains(callee)))
        };
        if self.recursion.as_ref().is_some_and(recurs) {
            let method = names::as_it_is(&format!("{method}_later"));
            return quote!(#receiver.#method(#first async #closure).await);
        }
        let method = names::as_it_is(method);
        quote!(#receiver.#method(#first #closure))
    }

    fn construct(&mut self, variant: u32, fields: &[(u32, Expr)], base: Option<&Expr>) -> TokenStream {
        let mut fields: Vec<_> = fields.iter().map(|(position, field)| (*position, self.value(field))).collect();
        fields.sort_by_key(|(position, _)| *position);
        let (positions, fields): (Vec<_>, Vec<_>) = fields.into_iter().map(|(at, field)| (position(at), field)).unzip();
        let variant = position(variant);
        match base.map(|base| self.operand(base)) {
            Some(base) => quote!(#base.with_parts_replaced([#((#positions, #fields)),*])),
            None => quote!(Val::data(#variant, [#(#fields),*])),
        }
    }

    fn call(&mut self, expr: &Expr, callee: &Name, args: &[Expr]) -> TokenStream {
        self.printer.wanted.borrow_mut().spec_fns.insert(callee.clone());
        let why = self.why(expr, "has an argument outside its parameter's type");
        let params = &self.printer.definitions().spec_fns[callee].params;
        let argument = |(arg, param): (&Expr, &crate::ir::Param)| {
            let value = self.value(arg);
            let value = self.reduced(value, &arg.ty);
            if self.is_known_to_fit(arg, &param.ty) {
                return value;
            }
            let shape = self.printer.shape(&param.ty);
            quote!(#value.fitted(#shape, #why))
        };
        let (args, path): (Vec<_>, _) = (args.iter().zip(params).map(argument).collect(), spec_fn_path(callee));
        match &self.recursion {
            Some((cycle, calls)) if cycle.contains(callee) => {
                quote!(#calls.make(#path(#calls.clone(), [#(#args),*])).await)
            }
            _ if self.printer.package.cycles.contains_key(callee) => quote!(rt::recurse(#path, [#(#args),*])),
            _ => quote!(#path([#(#args),*])),
        }
    }

    fn quantifier(&mut self, Quantifier { kind, domain, binder, body }: &Quantifier) -> TokenStream {
        let (sequence, method, bound) = match domain {
            Domain::Elements(sequence) => (sequence, quote!(elements), None),
            Domain::Below(sequence, end) => (sequence, quote!(elements_below), Some(end)),
            Domain::From(sequence, start) => (sequence, quote!(elements_from), Some(start)),
            Domain::Keys(map) => (map, quote!(keys), None),
            Domain::Indices(sequence) => (sequence, quote!(indices), None),
            Domain::Range(from, to) => (from, quote!(up_to), Some(to)),
        };
        if let Domain::Elements(_) | Domain::Below(..) | Domain::From(..) = domain {
            let element = self.known_type(sequence).and_then(|ty| ty.element().cloned());
            self.known.extend(element.map(|ty| (*binder, ty)));
        }
        let (sequence, bound) = (self.operand(sequence), bound.map(|bound| self.operand(bound)).into_iter());
        let kind = match kind {
            QuantifierKind::Forall => quote!(Forall,),
            QuantifierKind::Exists => quote!(Exists,),
            QuantifierKind::Count => quote!(Count,),
        };
        let (binder, test) = (self.scope.local(*binder), self.value(body));
        self.with_closure(quote!(#sequence.#method(#(&#bound)*)), "quantify", kind, quote!(|#binder| #test), body)
    }

    /// Each is a fold, from the end of the list.
    fn scheme(&mut self, Scheme { kind, list, element, body }: &Scheme) -> TokenStream {
        let so_far = match kind {
            SchemeKind::Fold { accumulator, .. } | SchemeKind::Traverse { accumulator } => {
                self.scope.local(*accumulator)
            }
            SchemeKind::Map | SchemeKind::ForAll | SchemeKind::Exists => self.scope.fresh("rest"),
        };
        let (element, value) = (self.scope.local(*element), self.value(body));
        let (start, step) = match kind {
            SchemeKind::Fold { start, .. } => (self.value(start), value),
            SchemeKind::Traverse { .. } => (quote!(Val::Bool(true)), value),
            SchemeKind::ForAll => (quote!(Val::Bool(true)), quote!(#value.smaller(&#so_far))),
            SchemeKind::Exists => (quote!(Val::Bool(false)), quote!(#value.larger(&#so_far))),
            SchemeKind::Map => {
                let nil = usize::from(!self.printer.definitions().variants(&list.ty)[0].is_empty());
                let (nil, cons) = (position(nil), position(1 - nil));
                (quote!(Val::data(#nil, [])), quote!(Val::data(#cons, [#value, #so_far])))
            }
        };
        let list = self.operand(list);
        self.with_closure(list, "fold", quote!(#start,), quote!(|#element, #so_far| #step), body)
    }

    fn block(&mut self, statements: &[Stmt], tail: Option<&Expr>) -> TokenStream {
        let binding = |statement: &Stmt| match statement {
            Stmt::Let(pat, value) => Some(self.bind(pat, value)),
            Stmt::Assign { .. } | Stmt::Expr(_) | Stmt::Assert(_) | Stmt::SpecLet(..) => None,
        };
        let bindings: Vec<TokenStream> = statements.iter().filter_map(binding).collect();
        let tail = tail.map_or_else(|| constant(&Value::unit()), |tail| self.value(tail));
        if bindings.is_empty() { tail } else { quote!({ #(#bindings)* #tail }) }
    }
}

fn constant(value: &Value) -> TokenStream {
    match value {
        Value::Bool(value) => quote!(Val::Bool(#value)),
        Value::Int(value) if i128::try_from(value).is_ok() => {
            let value = integer(value, None);
            quote!(rt::int(#value))
        }
        Value::Int(value) => {
            let decimal = value.to_string();
            quote!(rt::long_int(#decimal))
        }
        Value::Data(variant, fields) => {
            let (variant, fields) = (position(*variant), fields.iter().map(constant));
            quote!(Val::data(#variant, [#(#fields),*]))
        }
        Value::Seq(elements) => {
            let elements = elements.iter().map(constant);
            quote!(Val::seq([#(#elements),*]))
        }
        Value::Map(_) => panic!("a const does not allocate"),
    }
}

fn comparison(op: CompareOp) -> TokenStream {
    match op {
        CompareOp::Eq => quote!(equals),
        CompareOp::Ne => quote!(differs_from),
        CompareOp::Lt => quote!(less_than),
        CompareOp::Le => quote!(at_most),
        CompareOp::Gt => quote!(greater_than),
        CompareOp::Ge => quote!(at_least),
    }
}
