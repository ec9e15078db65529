//! Specs, as expressions of the run-time library's `Val`, in which integers are exact and a value may be unspecified.

mod known;
mod operations;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use rustc_hash::FxHashMap;

use super::{
    Printer,
    names::{self, Scope},
    types::{integer, position},
};
use crate::{
    desugar::{Arm, Domain, Fold, Form, Spec},
    ir::{Local, LocalId, Name, Param, QuantifierKind, Ty, Value, builtin::PRELUDE_PREFIX},
};

pub(super) struct SpecPrinter<'a> {
    printer: &'a Printer<'a>,
    item: &'a Name,
    pub(super) scope: Scope<'a>,
    /// The types that locals are known to lie in, which saves looking at every element of a spec fn's argument.
    known: FxHashMap<LocalId, Ty>,
    /// In a recursive spec fn: its cycle, and the variable through which it calls the members.
    recursion: Option<(&'a BTreeSet<Name>, Ident)>,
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
        let scope = Scope::new(printer.package, locals);
        SpecPrinter { printer, item, scope, known, recursion: None, has_wrapped: None }
    }

    /// Gives the variable for the calls within the cycle.
    pub(super) fn recurse_within(&mut self, cycle: &'a BTreeSet<Name>) -> Ident {
        self.recursion.insert((cycle, self.scope.fresh("calls"))).1.clone()
    }

    pub(super) fn clause(&mut self, is_nowrap: bool, holds: &Spec) -> TokenStream {
        self.has_wrapped = is_nowrap.then(|| self.scope.fresh("has_wrapped"));
        let verdict = self.value(holds);
        let Some(has_wrapped) = self.has_wrapped.take() else { return verdict };
        let name = self.scope.fresh("verdict");
        quote!({
            let #has_wrapped = core::cell::Cell::new(false);
            let #name = #verdict;
            if #has_wrapped.get() { Val::Unspecified("it wraps, though it is `nowrap`") } else { #name }
        })
    }

    /// Says why an expression is unspecified.
    fn why(&self, spec: &Spec, reason: &str) -> String {
        format!("`{}` {reason}", self.printer.wording.quote(self.item, spec.node))
    }

    /// A value that is taken.
    pub(super) fn value(&mut self, spec: &Spec) -> TokenStream {
        let operand = self.operand(spec);
        if let Form::Local(_) | Form::Old(_) = spec.form { quote!(#operand.clone()) } else { operand }
    }

    fn values(&mut self, specs: &[Spec]) -> Vec<TokenStream> {
        specs.iter().map(|spec| self.value(spec)).collect()
    }

    /// A value that is only looked at.
    fn operand(&mut self, spec: &Spec) -> TokenStream {
        let value = match &spec.form {
            Form::Bool(value) => constant(&Value::Bool(*value)),
            Form::Int(value) => constant(&Value::Int(value.clone())),
            Form::Const(Some(name), _) if self.printer.package.consts.contains_key(name) => {
                let name = names::of_value(name);
                drop(self.printer.shape(&spec.ty));
                quote!(rt::view(&types::#name))
            }
            Form::Const(_, text) if spec.ty == Ty::String => {
                let bytes = Literal::byte_string(&text.bytes());
                quote!(rt::view(#bytes))
            }
            Form::Const(_, value) => constant(value),
            Form::Local(local) | Form::Old(local) => self.scope.local(*local).into_token_stream(),
            Form::Construct(variant, fields) => {
                let (variant, fields) = (position(*variant), self.values(fields));
                quote!(Val::data(#variant, [#(#fields),*]))
            }
            Form::Sequence(elements) => {
                let elements = self.values(elements);
                quote!(Val::seq([#(#elements),*]))
            }
            Form::Op(op, operands) => self.operation(spec, *op, operands),
            Form::Call(callee, args) => self.call(spec, callee, args),
            Form::Quantifier(kind, domain, binder, body) => self.quantifier(*kind, domain, *binder, body),
            Form::Fold(fold) => self.fold(fold),
            Form::Let(..) => self.block(spec),
            Form::If(..) => self.first_case(spec),
            Form::Match(subject, arms) => self.select_arm(subject, arms),
            Form::Intrinsic(..) | Form::Proof(_) => panic!("what is compiled holds no statement and no hole"),
        };
        quote!((#value))
    }

    /// A method call whose last argument is a closure around `body`, which is async if it holds a recursive call.
    fn with_closure(
        &self,
        receiver: TokenStream,
        method: &str,
        first: TokenStream,
        closure: TokenStream,
        body: &Spec,
    ) -> TokenStream {
        let recurs = |(cycle, _): &(&BTreeSet<Name>, Ident)| {
            body.any(&|part| matches!(&part.form, Form::Call(callee, _) if cycle.contains(callee)))
        };
        if self.recursion.as_ref().is_some_and(recurs) {
            let method = names::as_it_is(&format!("{method}_later"));
            return quote!(#receiver.#method(#first async #closure).await);
        }
        let method = names::as_it_is(method);
        quote!(#receiver.#method(#first #closure))
    }

    fn call(&mut self, call: &Spec, callee: &Name, args: &[Spec]) -> TokenStream {
        self.printer.wanted.borrow_mut().spec_fns.insert(callee.clone());
        let why = self.why(call, "has an argument outside its parameter's type");
        let params = &self.printer.definitions().spec_fns[callee].params;
        let argument = |(arg, param): (&Spec, &Param)| {
            let value = self.value(arg);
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

    fn quantifier(&mut self, kind: QuantifierKind, domain: &Domain, binder: LocalId, body: &Spec) -> TokenStream {
        let members = match domain {
            Domain::Elements(sequence, from, below) => {
                let elements = self.operand(sequence);
                self.learn(binder, self.known_type(sequence).and_then(|ty| ty.element().cloned()));
                let [from, below] = [from, below].map(|bound| bound.as_ref().map(|bound| self.operand(bound)));
                let [from, below] = [from, below].map(|bound| bound.map_or(quote!(None), |it| quote!(Some(&#it))));
                quote!(#elements.elements(#from, #below))
            }
            Domain::Keys(map) => {
                let map = self.operand(map);
                quote!(#map.keys())
            }
            Domain::Range(from, to) => {
                let (from, to) = (self.operand(from), self.operand(to));
                quote!(#from.up_to(&#to))
            }
        };
        let kind = match kind {
            QuantifierKind::Forall => quote!(Forall,),
            QuantifierKind::Exists => quote!(Exists,),
            QuantifierKind::Count => quote!(Count,),
            QuantifierKind::Filter => quote!(Filter,),
            QuantifierKind::Map => quote!(Image,),
            QuantifierKind::First => quote!(First,),
        };
        let (binder, test) = (self.scope.local(binder), self.value(body));
        self.with_closure(members, "quantify", kind, quote!(|#binder| #test), body)
    }

    fn fold(&mut self, Fold { list, start, element, accumulator, body }: &Fold) -> TokenStream {
        let (list, start, step) = (self.operand(list), self.value(start), self.value(body));
        let [element, so_far] = [element, accumulator].map(|local| self.scope.local(*local));
        self.with_closure(list, "fold", quote!(#start,), quote!(|#element, #so_far| #step), body)
    }

    /// An unspecified value does no harm until it is read.
    fn block(&mut self, mut spec: &Spec) -> TokenStream {
        let mut bindings = Vec::new();
        while let Form::Let(local, value, body) = &spec.form {
            let (printed, name) = (self.value(value), self.scope.local(*local));
            self.learn(*local, self.known_type(value));
            bindings.push(quote!(let #name = #printed;));
            spec = body;
        }
        let last = self.value(spec);
        quote!({ #(#bindings)* #last })
    }

    /// A chain of `else if` stays flat, since rustc cannot nest deeply.
    fn first_case(&mut self, mut spec: &Spec) -> TokenStream {
        let (mut cases, test) = (Vec::new(), self.scope.fresh("test"));
        while let Form::If(condition, then, otherwise) = &spec.form {
            let (condition, then) = (self.operand(condition), self.value(then));
            cases.push(quote!(if let #test @ (Ok(true) | Err(_)) = #condition.truth() {
                if let Err(unspecified) = #test { unspecified } else { #then }
            }));
            spec = otherwise;
        }
        let last = self.value(spec);
        quote!(#(#cases else)* { #last })
    }

    fn select_arm(&mut self, subject: &Spec, arms: &[Arm]) -> TokenStream {
        let (name, value) = (self.scope.fresh("subject"), self.value(subject));
        let arm = |Arm { variant, bindings, body }: &Arm| {
            let mut parts = Vec::new();
            for (variant, &(field, local)) in variant.iter().cycle().zip(bindings) {
                self.learn(local, self.known_type(subject).and_then(|ty| self.field_type(&ty, *variant, field)));
                let (local, field) = (self.scope.local(local), position(field));
                parts.push(quote!(let #local = #name.part(#field);));
            }
            let (variant, body) = (variant.map_or(quote!(_), |it| position(it).into_token_stream()), self.value(body));
            quote!(Val::Data(#variant, _) => { #(#parts)* #body })
        };
        let arms: Vec<_> = arms.iter().map(arm).collect();
        quote!({
            let #name = #value;
            match #name { #(#arms)* _ => #name }
        })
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
        Value::Map(entries) if entries.is_empty() => quote!(Val::empty_map()),
        Value::Map(_) => panic!("a const does not allocate"),
    }
}
