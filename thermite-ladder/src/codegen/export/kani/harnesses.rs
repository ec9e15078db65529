//! A harness assumes a contract's `req` and asserts its `ens`. The stand-in for a boundary fn does the reverse.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{BOUND, Kani, models::Property, spec::SpecPrinter};
use crate::{
    codegen::{
        Function, layout,
        names::{self, Scope},
        types::position,
    },
    desugar::{Desugarer, Spec},
    ir::{
        BinaryOp, CompareOp, Contract, Expr, ExprKind, Local, LocalId, Name, Ty, Value,
        builtin::{Builtin, PRELUDE_PREFIX},
    },
};

/// The longest text that a built-in makes of a number.
const MOST_DIGITS: u64 = 20;

/// A test that may use `?`, and what it is called when it fails.
type Condition = (TokenStream, String);

/// A contract, on the models of a call's arguments and outcome.
struct Crossing {
    /// The variables that hold the arguments themselves, and the result.
    arguments: Vec<Ident>,
    returned: Ident,
    /// What takes the models, before and after the call.
    before: TokenStream,
    after: TokenStream,
    requires: Vec<Condition>,
    ensures: Vec<Condition>,
}

impl Kani<'_> {
    pub(super) fn harness(&self, function: &Function) -> Option<TokenStream> {
        let contract = function.body().map(|_| &*function.contract)?;
        let Crossing { arguments, returned, before, after, requires, ensures } = self.crossing(contract);
        let inputs = contract.params.iter().zip(&arguments).map(|(param, name)| {
            let ty = self.printer.ty(&param.ty);
            if param.mutable { quote!(let #name: &mut #ty = rt::any();) } else { quote!(let #name: #ty = rt::any();) }
        });
        let (requires, ensures) = (requires.iter().map(assume), ensures.iter().map(assert));
        let (name, callee) = (format_ident!("check_{}", contract.name.as_str()), names::of_value(&contract.name));
        let unwind = position(self.longest_sequence(contract).saturating_add(2));
        Some(quote! {
            #[kani::proof]
            #[kani::unwind(#unwind)]
            pub fn #name() {
                #(#inputs)* #before #(#requires)*
                kani::cover(true, "some input within the bound satisfies `req`");
                let #returned = program::#callee(#(#arguments),*);
                #after #(#ensures)*
            }
        })
    }

    /// Gives any outcome that the contract allows.
    pub(super) fn stand_in(&self, contract: &Contract) -> TokenStream {
        let Crossing { arguments, returned, before, after, requires, ensures } = self.crossing(contract);
        let renamed = |(local, name): (&Local, &Ident)| Local { name: name.to_string().into(), ..local.clone() };
        let locals: Vec<_> = contract.locals.iter().zip(&arguments).map(renamed).collect();
        let (signature, _) = self.printer.signature(contract, &mut Scope::new(self.printer.package, &locals));
        let written = contract.mutable_params().map(|param| &arguments[param]);
        let (requires, ensures) = (requires.iter().map(assert), ensures.iter().map(assume));
        let (name, returns) = (names::of_value(&contract.name), self.printer.ty(&contract.returns));
        let doc = layout::quoting(&self.printer.wording.declaration(&contract.name));
        quote! {
            #doc pub fn #name #signature {
                #before #(#requires)*
                #(rt::Overwrite::overwrite(#written);)*
                let #returned: #returns = rt::any();
                #after #(#ensures)*
                #returned
            }
        }
    }

    fn crossing(&self, contract: &Contract) -> Crossing {
        let mut desugarer = Desugarer::new(self.printer.definitions(), &contract.locals);
        let requires: Vec<_> = contract.requires.iter().map(|it| Spec { node: it.id, ..desugarer.spec(it) }).collect();
        let ensures: Vec<_> = contract.ensures.iter().map(|clause| desugarer.whole_clause(clause)).collect();
        let mut printer = SpecPrinter::new(self, &contract.name, &desugarer.locals);
        let params = || (0..contract.result().0).map(LocalId);
        let (models, result): (Vec<_>, _) =
            (params().map(|it| printer.scope.local(it)).collect(), printer.scope.local(contract.result()));
        let arguments: Vec<_> =
            contract.params.iter().map(|it| printer.scope.fresh(&format!("the_{}", it.name))).collect();
        let returned = printer.scope.fresh("the_result");
        let mut before = quote!(#(let #models = rt::model(&#arguments);)*);
        let mut after = quote!(let #result = rt::model(&#returned););
        for at in contract.mutable_params() {
            let (model, argument) = (&models[at], &arguments[at]);
            let entry = printer.scope.fresh(&format!("old_{}", contract.params[at].name));
            before.extend(quote!(let #entry = #model;));
            after.extend(quote!(let #model = rt::model(&#argument);));
            printer.entry.insert(LocalId(at as u32), entry);
        }
        let requires = self.conditions(contract, &mut printer, params(), &requires);
        let ensures = self.conditions(contract, &mut printer, contract.outcome(), &ensures);
        Crossing { arguments, returned, before, after, requires, ensures }
    }

    /// The struct invariants in `values`, and then the clauses.
    fn conditions(
        &self,
        contract: &Contract,
        printer: &mut SpecPrinter,
        values: impl Iterator<Item = LocalId>,
        clauses: &[Spec],
    ) -> Vec<Condition> {
        let invariants = values.filter_map(|local| {
            let (model, Local { name, ty, .. }) = (printer.scope.local(local), &contract.locals[local.index()]);
            let label = format!("{}: the struct invariants in `{name}`", contract.name);
            Some((self.test(Property::IsValid, &quote!(#model), ty)?, label))
        });
        let mut conditions: Vec<_> = invariants.collect();
        let clauses = clauses.iter().filter(|clause| !clause.is_true());
        conditions
            .extend(clauses.map(|clause| (printer.value(clause), self.printer.site(&contract.name, clause.node))));
        conditions
    }

    /// The longest array, literal or pair of generated collections that a call may loop over; in bytes if a body
    /// compares sequences of integers.
    fn longest_sequence(&self, contract: &Contract) -> u64 {
        let definitions = self.printer.definitions();
        let longest = std::cell::Cell::new(2 * BOUND);
        let note = |length: u64| longest.set(longest.get().max(length));
        let note_arrays = |ty: &Ty| {
            definitions.has_part(ty, |part| {
                if let Ty::Array(_, length) = part {
                    note(*length);
                }
                false
            })
        };
        let (mut reached, mut pending) = (BTreeSet::from([&contract.name]), vec![&contract.name]);
        contract.locals.iter().for_each(|local| _ = note_arrays(&local.ty));
        while let Some(name) = pending.pop() {
            if name.strip_prefix(PRELUDE_PREFIX).is_some_and(|name| name.ends_with("_to_string")) {
                note(MOST_DIGITS);
            }
            for root in self.text_of(name) {
                root.walk(&mut |expr| match &expr.kind {
                    ExprKind::Str(bytes) => note(bytes.len() as u64),
                    ExprKind::Const(_, Value::Seq(elements)) => note(elements.len() as u64),
                    ExprKind::Call(callee, _) | ExprKind::SpecCall(callee, _) if reached.insert(callee) => {
                        pending.push(callee)
                    }
                    _ => _ = note_arrays(&expr.ty),
                });
            }
        }
        let bodies = reached.iter().filter_map(|name| self.printer.package.functions.get(*name)?.body());
        longest.get().saturating_mul(bodies.map(|body| self.widest_compared(&body.expr)).max().unwrap_or(1))
    }

    /// Rust's `==` on a sequence of integers is a `memcmp`, whose loop takes a round for each byte of an element.
    fn widest_compared(&self, body: &Expr) -> u64 {
        fn bytes(element: &Ty) -> Option<u64> {
            match element {
                Ty::Bool => Some(1),
                Ty::Int(int) => Some(u64::from(int.bits()?) / 8),
                Ty::Array(inner, length) => Some(bytes(inner)?.saturating_mul(*length)),
                _ => None,
            }
        }
        let widest = std::cell::Cell::new(1);
        body.walk(&mut |expr| {
            let compared = match &expr.kind {
                ExprKind::Binary(BinaryOp::Compare(CompareOp::Eq | CompareOp::Ne), left, _) => Some(&left.ty),
                ExprKind::Builtin(Builtin::Contains, args) => args[0].ty.element(),
                _ => None,
            };
            let note = |part: &Ty| {
                widest.set(widest.get().max(part.element().and_then(bytes).unwrap_or(1)));
                false
            };
            compared.into_iter().for_each(|ty| _ = self.printer.definitions().has_part(ty, note));
        });
        widest.get()
    }

    fn text_of(&self, name: &Name) -> Vec<&Expr> {
        let Some(function) = self.printer.package.functions.get(name) else {
            return self.printer.definitions().spec_fns.get(name).map(|function| &function.body).into_iter().collect();
        };
        let clauses = function.contract.requires.iter().chain(function.contract.ensures.iter().map(|it| &it.expr));
        clauses.chain(function.body().map(|body| &body.expr)).collect()
    }
}

fn assume((test, _): &Condition) -> TokenStream {
    quote!(kani::assume(rt::admits(|| Ok(#test)));)
}

fn assert((test, label): &Condition) -> TokenStream {
    quote!(kani::assert(rt::holds(|| Ok(#test)), #label);)
}
