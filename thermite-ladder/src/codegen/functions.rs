//! Fns: a proved one is its body; any other is its body or its Rust function, followed by the check of its outcome.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{
    Code, Function, Module, Printer, Target,
    body::BodyPrinter,
    contracts::Input,
    layout,
    names::{self, Scope},
    types::{imports, parameter_list, position},
};
use crate::ir::{Contract, Effect, Expr, ExprKind, LocalId, Name, Ty};

impl<'a> Printer<'a> {
    pub(super) fn program_module(&'a self) -> Module {
        let uses = quote!(
            use super::{
                contracts::{ensures, requires},
                foreign,
                rt::Checked,
            };
        );
        let functions = self.package.functions.values().flat_map(|function| {
            [self.function(function), keep_general(function, &names::of_value(&function.contract.name))]
        });
        let imports = imports();
        let module = Module::new("program", "The fns.", [quote!(#imports #uses)].into_iter().chain(functions));
        let is_called = |contract: &&Contract| match self.target {
            Target::Binary { entry, .. } => {
                contract.name == *entry || self.wanted.borrow().requires.contains(&contract.name)
            }
            Target::Trials { .. } | Target::Library | Target::Kernel | Target::Harness => true,
        };
        let contracts = self.package.functions.values().map(|function| &*function.contract);
        let checked = [quote!(
            use super::*;
        )]
        .into_iter()
        .chain(contracts.filter(is_called).flat_map(|it| {
            [self.checked(it), keep_general(&self.package.functions[&it.name], &names::of_value(&it.name))]
        }));
        module.nesting("pub(super)", &Module::new("checked", "The way in for callers that are not proved.", checked))
    }

    /// All of a fn's head but its name, and the names of its parameters.
    pub(super) fn signature(&self, contract: &Contract, scope: &mut Scope) -> (TokenStream, Vec<Ident>) {
        let lifetime = matches!(contract.returns, Ty::Ref(_)).then(|| quote!('a)).unwrap_or_default();
        let names: Vec<Ident> = (0..contract.result().0).map(|param| scope.local(LocalId(param))).collect();
        let types = contract.params.iter().map(|param| {
            let (sign, ty) = (param.mutable.then(|| quote!(&#lifetime mut)), self.ty_within(&param.ty, &lifetime));
            quote!(#sign #ty)
        });
        let params = contract.type_params().into_iter().map(|param| {
            let (name, copy) = (names::of_type(&param.name), param.is_copy.then(|| quote!(+ core::marker::Copy)));
            let clone = (param.is_clone && !param.is_copy).then(|| quote!(+ core::clone::Clone));
            quote!(#name: rt::Element #clone #copy)
        });
        let params: Vec<TokenStream> =
            Some(lifetime.clone()).filter(|it| !it.is_empty()).into_iter().chain(params).collect();
        let generics = (!params.is_empty()).then(|| quote!(<#(#params),*>));
        let returns = (!contract.returns.is_unit()).then(|| self.ty_within(&contract.returns, &lifetime)).into_iter();
        (quote!(#generics(#(#names: #types),*) #(-> #returns)*), names)
    }

    fn function(&'a self, function: &'a Function) -> TokenStream {
        let contract = &*function.contract;
        let mut scope = Scope::new(self.package, function.body().map_or(&contract.locals, |body| &body.locals));
        let (signature, params) = self.signature(contract, &mut scope);
        let body = match &function.code {
            Code::Proved(body) => {
                let body = BodyPrinter::new(self, contract, body, &mut scope).print();
                keep_instance_general(function, &names::of_value(&contract.name))
                    .map_or(body.clone(), |guard| quote!({ #guard #body }))
            }
            Code::Unproved(body) => {
                let (name, own) = (scope.fresh("unproved"), own_arguments(contract));
                let body = BodyPrinter::new(self, contract, body, &mut scope).checking().print();
                let call =
                    self.with_outcome_checked(contract, &mut scope, &params, |args| quote!(#name #own(#(#args),*)));
                let guard = keep_general(function, &name);
                let instances =
                    [&name, &names::of_value(&contract.name)].map(|name| keep_instance_general(function, name));
                quote!({ fn #name #signature #body #guard #(#instances)* #call })
            }
            Code::Foreign(_) => {
                let call =
                    self.with_outcome_checked(contract, &mut scope, &params, |args| self.crossing(contract, args));
                quote!({ #call })
            }
        };
        let (doc, name) = (layout::quoting(&self.wording.declaration(&contract.name)), names::of_value(&contract.name));
        quote!(#doc fn #name #signature #body)
    }

    fn crossing(&self, contract: &Contract, args: &[Ident]) -> TokenStream {
        let name = names::of_value(&contract.name);
        let call = quote!(foreign::#name(#(#args),*));
        match (self.target, self.foreign_row(contract).map(position)) {
            (Target::Binary { .. } | Target::Trials { .. }, Some(row)) => quote!(rt::call_confined(#row, || #call)),
            (Target::Binary { .. } | Target::Trials { .. }, None) => quote!(rt::call_foreign(|| #call)),
            (Target::Library | Target::Kernel | Target::Harness, _) => call,
        }
    }

    fn with_outcome_checked(
        &self,
        contract: &'a Contract,
        scope: &mut Scope,
        params: &[Ident],
        call: impl FnOnce(&[Ident]) -> TokenStream,
    ) -> TokenStream {
        let Some(inputs) = self.inputs_of_ensures(contract) else { return call(params) };
        self.wanted.borrow_mut().ensures.insert(contract.name.clone());
        let (mut before, mut after, mut args) = (Vec::new(), Vec::new(), params.to_vec());
        let mut view = |input: &Input| match input {
            Input::Local(local) => {
                let name = scope.local(*local);
                quote!(rt::view(&#name))
            }
            Input::Snapshot(nodes) => {
                let (name, part) = (scope.fresh("before"), part_of_parameter(nodes[0], params));
                before.push(quote!(let #name = #part.snapshot();));
                quote!(#name)
            }
        };
        let views: Vec<TokenStream> = inputs.iter().map(&mut view).collect();
        contract.params.iter().for_each(|param| drop(self.shape(&param.ty)));
        // Rust lets nothing read a `&mut` argument while the result borrows from it, but an `ens` may.
        for param in contract.mutable_params().filter(|_| matches!(contract.returns, Ty::Ref(_))) {
            let (name, lent) = (&params[param], scope.fresh("lent"));
            before.push(quote!(let #name = rt::Lent::new(#name); let #lent = unsafe { #name.lend() };));
            after.push(quote!(let #name = unsafe { #name.read() };));
            args[param] = lent;
        }
        let (name, result, call) = (names::of_value(&contract.name), scope.local(contract.result()), call(&args));
        quote!(#(#before)* let #result = #call; #(#after)* ensures::#name(#(#views),*); #result)
    }

    fn checked(&self, contract: &Contract) -> TokenStream {
        let mut scope = Scope::new(self.package, &contract.locals);
        let ((signature, params), name) = (self.signature(contract, &mut scope), names::of_value(&contract.name));
        let check = self.inputs_of_requires(contract).map(|inputs| {
            self.wanted.borrow_mut().requires.insert(contract.name.clone());
            let inputs = inputs.iter().map(|local| &params[local.index()]);
            quote!(requires::#name(#(rt::view(&#inputs)),*);)
        });
        let doc = self.documentation(&contract.name);
        let panics =
            check.is_some().then(|| quote!(#[doc = " Panics if the arguments break `req` or a struct's `inv`."]));
        let (own, guard) =
            (own_arguments(contract), keep_instance_general(&self.package.functions[&contract.name], &name));
        let call = self.with_enough_stack(&contract.name, quote!(super::#name #own(#(#params),*)));
        let visibility = self.visibility(&contract.name, 3);
        quote!(#doc #panics #visibility fn #name #signature { #guard #check #call })
    }

    /// A fault of rustc's on one of the lines is a fault of that fn's declaration.
    pub(super) fn foreign_module(&self) -> (Module, Vec<(Name, Range<usize>)>) {
        let (mut items, mut lines) = (vec![imports()], Vec::new());
        let length = |item: &TokenStream| layout::text(item.clone()).lines().count() + 1;
        let mut line = Module::FIRST_LINE + length(&items[0]);
        for Function { contract, code } in self.package.functions.values() {
            let Code::Foreign(path) = code else { continue };
            let (signature, params) = self.signature(contract, &mut Scope::new(self.package, &contract.locals));
            let (name, path) = (names::of_value(&contract.name), self.rust_path(path));
            // A Rust `String` is as good as bytes.
            let conversion = (contract.returns == Ty::String).then(|| quote!(.into()));
            let item = quote!(pub(super) fn #name #signature { #path(#(#params),*) #conversion });
            let end = line + length(&item);
            lines.push((contract.name.clone(), std::mem::replace(&mut line, end)..end));
            items.push(item);
        }
        (Module::new("foreign", "The Rust function behind each boundary fn.", items), lines)
    }

    fn rust_path(&self, path: &str) -> TokenStream {
        let mut segments = path.split("::").peekable();
        let is_ours = segments.next_if_eq(&"crate").is_some()
            || segments.peek().is_some_and(|it| self.package.shims.contains(*it));
        let (root, segments) = (is_ours.then(|| quote!(crate)), segments.map(names::of_member));
        quote!(#root #(::#segments)*)
    }
}

/// What `contracts::source_of` accepts, as a value.
fn part_of_parameter(expr: &Expr, params: &[Ident]) -> TokenStream {
    let (base, step) = match &expr.peeled().kind {
        ExprKind::Local(local) | ExprKind::Old(local) => {
            let name = &params[local.index()];
            return quote!(rt::view(&#name));
        }
        ExprKind::Field(base, field) => (&**base, [position(*field)].map(|field| quote!(part(#field)))),
        ExprKind::Is(base, variant) => (&**base, [position(*variant)].map(|variant| quote!(is(#variant)))),
        ExprKind::Builtin(_, args) => (&args[0], [quote!(length())]),
        _ => panic!("it is a part of a parameter"),
    };
    let base = part_of_parameter(base, params);
    quote!(#base #(.#step)*)
}

/// Takes the address of `name`, one of the Rust fns that stand for a fn that may recurse. Where LLVM 21 or 22 sees all
/// calls of one, it can take a parameter for a constant although a recursive call passes a later parameter in its place.
/// Inlining can make any fn of a cycle call itself, so each needs this. A library is compiled with its user's flags, and
/// has no other protection.
fn keep_general(function: &Function, name: &Ident) -> TokenStream {
    if !may_recurse(function) || !function.contract.type_params().is_empty() {
        return quote!();
    }
    let address = format_ident!("ADDRESS_OF_{}", name);
    quote! {
        /// Keeps rustc from specialising the fn to its callers' arguments, which it can get wrong in a recursion.
        const _: () = { #[used] static #address: fn() -> *const () = || #name as *const (); };
    }
}

/// The same for a generic fn, whose instances only its own body can name.
fn keep_instance_general(function: &Function, name: &Ident) -> Option<TokenStream> {
    let own = own_arguments(&function.contract);
    (may_recurse(function) && !own.is_empty()).then(|| quote!(core::hint::black_box(#name #own as *const ());))
}

fn may_recurse(function @ Function { contract, .. }: &Function) -> bool {
    let is_own_call = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(callee, _) if *callee == contract.name);
    let is_marked = contract.measure.is_some() || contract.effects.has(&Effect::Diverge);
    function.body().is_some_and(|body| is_marked || body.expr.any(is_own_call))
}

fn own_arguments(contract: &Contract) -> TokenStream {
    let list = parameter_list(&contract.type_params(), |_| quote!());
    if list.is_empty() { list } else { quote!(::#list) }
}
