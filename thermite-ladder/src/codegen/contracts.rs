//! The clauses that are checked at run time, and the spec fns that they call.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Module, Printer, layout, names, spec::SpecPrinter, types::position};
use crate::{
    desugar::{Address, Desugarer, Form, Spec},
    ir::{
        BvTag, Contract, Expr, ExprKind, LocalId, Name, Ty,
        builtin::{Builtin, PRELUDE_PREFIX},
    },
};

/// What a check is given.
pub(super) enum Input<'a> {
    /// A parameter or the result, as it is when the check runs.
    Local(LocalId),
    /// A part of a parameter that the call moves or changes, as it was before. All the nodes that ask for it.
    Snapshot(Vec<&'a Expr>),
}

type Clauses<'a> = Vec<(Option<BvTag>, &'a Expr)>;

fn says_something((_, expr): &(Option<BvTag>, &Expr)) -> bool {
    expr.kind != ExprKind::Bool(true)
}

fn requirements(contract: &Contract) -> Clauses<'_> {
    contract.requires.iter().map(|expr| (None, expr)).filter(says_something).collect()
}

fn promises(contract: &Contract) -> Clauses<'_> {
    contract.ensures.iter().map(|clause| (clause.tag, &clause.expr)).filter(says_something).collect()
}

/// The parameter that an expression is a field, a length or a variant test of.
pub(super) fn source_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Old(_) => Some(expr),
        ExprKind::Field(base, _) | ExprKind::Borrow(base) | ExprKind::Deref(base) | ExprKind::Is(base, _) => {
            source_of(base)
        }
        ExprKind::Builtin(Builtin::Len | Builtin::StringLen | Builtin::MapLen, args) => source_of(&args[0]),
        _ => None,
    }
}

impl<'a> Printer<'a> {
    fn contract(&self, name: &Name) -> &'a Contract {
        &self.package.functions[name].contract
    }

    /// Whether a caller that is not proved has anything to be checked for.
    pub(super) fn checks_arguments(&self, name: &Name) -> bool {
        let contract = self.contract(name);
        !requirements(contract).is_empty() || contract.params.iter().any(|param| self.holds_invariant(&param.ty))
    }

    /// What the check of a fn's arguments is given, if there is one.
    pub(super) fn inputs_of_requires(&self, contract: &Contract) -> Option<Vec<LocalId>> {
        let is_needed = |local: &LocalId| {
            let names_it = |(_, expr): &(_, &Expr)| {
                expr.any(|part| matches!(part.kind, ExprKind::Local(it) | ExprKind::Old(it) if it == *local))
            };
            self.holds_invariant(&contract.locals[local.index()].ty) || requirements(contract).iter().any(names_it)
        };
        self.checks_arguments(&contract.name).then(|| (0..contract.result().0).map(LocalId).filter(is_needed).collect())
    }

    pub(super) fn inputs_of_ensures(&self, contract: &'a Contract) -> Option<Vec<Input<'a>>> {
        let mut locals: BTreeSet<LocalId> =
            contract.outcome().filter(|it| self.holds_invariant(&contract.locals[it.index()].ty)).collect();
        let mut snapshots = BTreeMap::new();
        let promises = promises(contract);
        promises.iter().for_each(|(_, expr)| self.find_inputs(contract, expr, &mut locals, &mut snapshots));
        let is_needed = !promises.is_empty() || !locals.is_empty();
        is_needed
            .then(|| locals.into_iter().map(Input::Local).chain(snapshots.into_values().map(Input::Snapshot)).collect())
    }

    fn find_inputs(
        &self,
        contract: &Contract,
        expr: &'a Expr,
        locals: &mut BTreeSet<LocalId>,
        snapshots: &mut BTreeMap<String, Vec<&'a Expr>>,
    ) {
        let is_gone = |source: &Expr| match source.kind {
            ExprKind::Local(local) | ExprKind::Old(local) if let Some(param) = contract.params.get(local.index()) => {
                if param.mutable {
                    source.kind == ExprKind::Old(local)
                } else {
                    !self.is_copied(&param.ty)
                }
            }
            _ => false,
        };
        match expr.kind {
            _ if source_of(expr).is_some_and(is_gone) => {
                let text = crate::print::Printer::new(self.definitions(), &contract.locals).expr(expr);
                snapshots.entry(text).or_default().push(expr.peeled());
            }
            ExprKind::Local(local) | ExprKind::Old(local) if local <= contract.result() => drop(locals.insert(local)),
            _ => expr.each_child(|part| self.find_inputs(contract, part, locals, snapshots)),
        }
    }

    pub(super) fn contracts_module(&self) -> Module {
        let (requires, ensures) = (self.wanted.borrow().requires.clone(), self.wanted.borrow().ensures.clone());
        let requires: Vec<_> = requires.iter().map(|name| self.requires(self.contract(name))).collect();
        let ensures: Vec<_> = ensures.iter().map(|name| self.ensures(self.contract(name))).collect();
        let (mut invariants, mut specs) = (BTreeMap::new(), BTreeMap::new());
        // A spec fn may want a shape, which wants its invariant, which may want a spec fn.
        loop {
            let (shapes, spec_fns) = (self.wanted.borrow().shapes.clone(), self.wanted.borrow().spec_fns.clone());
            let name = |ty| if let Ty::Struct(name, _) | Ty::Enum(name, _) = ty { Some(name) } else { None };
            let shapes: BTreeSet<Name> = shapes.into_iter().filter_map(name).collect();
            if (shapes.len(), spec_fns.len()) == (invariants.len(), specs.len()) {
                break;
            }
            shapes
                .into_iter()
                .for_each(|name| _ = invariants.entry(name).or_insert_with_key(|name| self.invariant(name)));
            spec_fns.into_iter().for_each(|name| _ = specs.entry(name).or_insert_with_key(|name| self.spec_fn(name)));
        }
        let (prelude, specs): (BTreeMap<_, _>, _) =
            specs.into_iter().partition(|(name, _)| name.starts_with(PRELUDE_PREFIX));
        let imports = quote!(
            use super::{
                reflection::shapes,
                rt::{self, Quantifier::*, Val},
                types,
            };
        );
        let modules = [
            ("requires", "What a caller that is not proved must keep to.", requires),
            ("ensures", "What a fn that is not proved must keep to.", ensures),
            ("invariants", "Whether a struct keeps its invariant.", invariants.into_values().collect()),
            ("specs", "The spec fns. A recursive one keeps its calls on the heap.", specs.into_values().collect()),
            ("prelude", "The built-in spec fns.", prelude.into_values().collect()),
        ];
        let outer =
            Module::new("contracts", "The contracts that are checked at run time, with exact integers.", [imports]);
        modules.into_iter().fold(outer, |outer, (name, purpose, items)| {
            outer.nesting(
                "pub(super)",
                &Module::new(
                    name,
                    purpose,
                    [quote!(
                        use super::*;
                    )]
                    .into_iter()
                    .chain(items),
                ),
            )
        })
    }

    fn requires(&self, contract: &'a Contract) -> TokenStream {
        let inputs = self.inputs_of_requires(contract).unwrap_or_default();
        let whence =
            |local: LocalId| format!("`{}`, passed to `{}`", contract.locals[local.index()].name, contract.name);
        let labels = inputs.iter().map(|local| contract.locals[local.index()].name.to_string()).collect();
        let valid = inputs.iter().map(|local| (*local, whence(*local))).collect();
        self.check(contract, inputs.into_iter().map(Input::Local).collect(), labels, valid, requirements(contract))
    }

    fn ensures(&self, contract: &'a Contract) -> TokenStream {
        let inputs = self.inputs_of_ensures(contract).unwrap_or_default();
        let label = |local: LocalId| match contract.params.get(local.index()) {
            Some(param) if param.mutable => format!("final({})", param.name),
            _ => contract.locals[local.index()].name.to_string(),
        };
        let labels = inputs.iter().map(|input| match input {
            Input::Local(local) => label(*local),
            Input::Snapshot(nodes) => self.wording.quote(&contract.name, nodes[0].id),
        });
        let labels = labels.collect();
        let valid =
            contract.outcome().map(|local| (local, format!("`{}` of `{}`", label(local), contract.name))).collect();
        self.check(contract, inputs, labels, valid, promises(contract))
    }

    /// `valid` are the locals whose struct invariants are checked, each with where it is met.
    fn check(
        &self,
        contract: &'a Contract,
        inputs: Vec<Input<'a>>,
        labels: Vec<String>,
        valid: Vec<(LocalId, String)>,
        clauses: Clauses,
    ) -> TokenStream {
        let mut desugarer = Desugarer::new(self.definitions(), &contract.locals);
        let declare = |input: &Input<'a>| match input {
            Input::Local(local) => *local,
            Input::Snapshot(nodes) => {
                let local = desugarer.fresh("before", &nodes[0].ty);
                let given = |node: &&Expr| (Address::of(*node), Spec::new(node.id, &node.ty, Form::Local(local)));
                desugarer.given.extend(nodes.iter().map(given));
                local
            }
        };
        let locals: Vec<LocalId> = inputs.iter().map(declare).collect();
        let specs: Vec<Spec> = clauses.iter().map(|(tag, expr)| desugarer.tagged(*tag, expr)).collect();
        let mut printer = SpecPrinter::new(self, &contract.name, &desugarer.locals, contract.params.len() + 1);
        let variables: Vec<Ident> = locals.iter().map(|local| printer.scope.local(*local)).collect();
        let shapes: Vec<_> = locals.iter().map(|local| self.shape(&desugarer.locals[local.index()].ty)).collect();
        let mut statements = Vec::new();
        for (local, whence) in
            valid.into_iter().filter(|(local, _)| self.holds_invariant(&contract.locals[local.index()].ty))
        {
            let (name, shape) = (printer.scope.local(local), self.shape(&contract.locals[local.index()].ty));
            statements.push(quote!(rt::require_invariants(&#name, #shape, #whence);));
        }
        for ((tag, clause), holds) in clauses.into_iter().zip(&specs) {
            let is_named =
                |local| holds.any(&|part| matches!(part.form, Form::Local(it) | Form::Old(it) if it == local));
            let shown = (0..inputs.len()).filter(|&at| is_named(locals[at]) && !self.is_opaque_part(&inputs[at]));
            let shown: Vec<_> = shown
                .map(|at| (&labels[at], &variables[at], &shapes[at]))
                .map(|(a, b, c)| quote!((#a, &#b, #c)))
                .collect();
            let (verdict, site) = (printer.clause(is_nowrap(tag), holds), self.site(&contract.name, clause.id));
            statements.push(quote!(rt::require(#verdict, #site, &[#(#shown),*]);));
        }
        let name = names::of_value(&contract.name);
        quote!(pub fn #name<'a>(#(#variables: Val<'a>),*) { #(#statements)* })
    }

    /// Whether it lies in a field of an opaque struct, which no message shows.
    fn is_opaque_part(&self, input: &Input) -> bool {
        let is_opaque = |ty: &Ty| matches!(ty.peeled(), Ty::Struct(name, _) if self.definitions().types[name].opaque);
        let opens = |expr: &Expr| matches!(&expr.kind, ExprKind::Field(base, _) if is_opaque(&base.ty));
        matches!(input, Input::Snapshot(nodes) if nodes[0].any(opens))
    }

    fn invariant(&self, name: &Name) -> TokenStream {
        let Some(invariant) = self.definitions().invariants.get(name).filter(|_| !self.protected.contains(name)) else {
            return quote!();
        };
        let count = self.definitions().types[name].variants[0].fields.len();
        let mut desugarer = Desugarer::new(self.definitions(), &invariant.locals);
        let holds = desugarer.clause(&invariant.clause);
        let mut printer = SpecPrinter::new(self, name, &desugarer.locals, count);
        let fields: Vec<Ident> = (0..count as u32).map(|field| printer.scope.local(LocalId(field))).collect();
        let (whole, positions) = (printer.scope.fresh("whole"), (0..count).map(position));
        let (name, verdict) = (names::of_type(name), printer.clause(is_nowrap(invariant.clause.tag), &holds));
        quote!(pub fn #name(#whole: Val<'_>) -> Val<'_> { #(let #fields = #whole.part(#positions);)* #verdict })
    }

    fn spec_fn(&self, name: &Name) -> TokenStream {
        let function = &self.definitions().spec_fns[name];
        let mut desugarer = Desugarer::new(self.definitions(), &function.locals);
        let text = desugarer.spec(&function.body);
        let mut printer = SpecPrinter::new(self, name, &desugarer.locals, function.params.len());
        let params: Vec<Ident> =
            (0..function.params.len() as u32).map(|param| printer.scope.local(LocalId(param))).collect();
        let calls = self.package.cycles.get(name).map(|cycle| printer.recurse_within(cycle));
        let (arguments, count, body) = (printer.scope.fresh("arguments"), position(params.len()), printer.value(&text));
        let body = quote!({
            if let Some(unspecified) = rt::first_unspecified(&#arguments) { return unspecified; }
            let [#(#params),*] = #arguments;
            #body
        });
        let doc = layout::quoting(&self.wording.declaration(name));
        let name = names::of_value(name.trim_start_matches(PRELUDE_PREFIX));
        match calls {
            Some(calls) => quote! {
                #doc pub fn #name<'a>(#calls: rt::Calls<'a>, #arguments: [Val<'a>; #count]) -> rt::Call<'a> { rt::call(async move #body) }
            },
            None => quote!(#doc pub fn #name<'a>(#arguments: [Val<'a>; #count]) -> Val<'a> #body),
        }
    }
}

fn is_nowrap(tag: Option<BvTag>) -> bool {
    tag.is_some_and(|tag| tag.nowrap)
}
