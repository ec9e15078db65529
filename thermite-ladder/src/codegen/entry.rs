//! How a binary starts: its arguments, its result, and the plan of its sandbox.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

#[cfg(target_os = "linux")]
use super::filter::programs;
use super::{
    Code, Grants, Module, Printer, RESOLVER_PATHS, Target,
    names::{self, Scope},
    types::imports,
};
use crate::ir::{
    Contract, LocalId, Name, Ty,
    streams::{Role, roles},
};

impl Printer<'_> {
    fn grants(&self, contract: &Contract) -> Grants {
        Grants::of(&contract.effects, &self.package.resources)
    }

    /// The rows that get a thread of their own. With a path or a host even the entry's does, since its thread leaves
    /// the finer checks to the built-ins.
    fn foreign_rows(&self) -> Vec<Grants> {
        let of_entry = match self.target {
            // The thread of an entry that takes a stream may do more than its row says.
            Target::Binary { entry, .. } => {
                Some(&self.package.functions[entry].contract).filter(|it| roles(it).is_none()).map(|it| self.grants(it))
            }
            Target::Trials { .. } => None,
            Target::Library | Target::Kernel | Target::Harness => return Vec::new(),
        };
        let foreign = self.package.functions.values().filter(|function| matches!(function.code, Code::Foreign(_)));
        let rows = foreign
            .map(|function| self.grants(&function.contract))
            .filter(|row| Some(row) != of_entry.as_ref() || row.has_paths() || !row.hosts.is_empty());
        rows.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn foreign_row(&self, contract: &Contract) -> Option<usize> {
        self.foreign_rows().binary_search(&self.grants(contract)).ok()
    }

    pub(super) fn entry_module(&self) -> Option<Module> {
        let items = match self.target {
            Target::Binary { entry, requires_sandbox } => self.binary(entry, *requires_sandbox),
            Target::Trials { entries, requires_sandbox } => vec![self.trials(entries, *requires_sandbox)],
            Target::Harness => vec![self.harness()],
            Target::Library | Target::Kernel => return None,
        };
        let imports = imports();
        let imports = quote!(#imports use super::program::checked;);
        Some(Module::new("entry", "The entry, and the sandbox that it runs in.", [imports].into_iter().chain(items)))
    }

    fn binary(&self, entry: &Name, requires_sandbox: bool) -> Vec<TokenStream> {
        let contract = &self.package.functions[entry].contract;
        let (mut grants, roles) = (self.grants(contract), roles(contract).and_then(Result::ok));
        for role in roles.iter().flatten() {
            match role {
                Role::Input => grants.stdin = true,
                Role::Output => grants.stdout = true,
                Role::Errors => grants.stderr = true,
                Role::Arguments => {}
            }
        }
        let plan = self.plan(&grants, requires_sandbox, roles.is_some());
        let takes_literals = (roles.is_none() && !contract.params.is_empty() && grants.has_paths())
            .then(|| quote!(rt::name_files_by_literals();));
        let run = roles.map_or_else(|| self.run(contract), |roles| self.run_on_streams(contract, &roles));
        let name = Scope::new(self.package, &[]).fresh("PLAN");
        vec![
            quote!(pub fn start() -> ! { static #name: rt::Plan = #plan; #takes_literals rt::supervise(&#name, #run) }),
        ]
    }

    fn plan(&self, entry: &Grants, requires_sandbox: bool, takes_streams: bool) -> TokenStream {
        let supervisor =
            confinement(&Grants { stdout: true, stderr: true, exit: true, ..Grants::default() }, Tenant::Thermite);
        let (own, rows) = (confinement(entry, Tenant::Thermite), self.foreign_rows());
        let foreign = rows.iter().zip(0..).map(|(row, position)| confinement(row, Tenant::Foreign(position)));
        let (has_foreign_code, mark) = (self.package.has_foreign_code(), word(&MARK));
        quote!(rt::Plan {
            requires_sandbox: #requires_sandbox,
            has_foreign_code: #has_foreign_code,
            takes_streams: #takes_streams,
            mark: #mark,
            supervisor: #supervisor,
            entry: #own,
            foreign: &[#(#foreign),*]
        })
    }

    fn trials(&self, entries: &[Name], requires_sandbox: bool) -> TokenStream {
        let contracts = || entries.iter().map(|entry| &*self.package.functions[entry].contract);
        let rows = Vec::from_iter(contracts().map(|contract| self.grants(contract)).collect::<BTreeSet<_>>());
        let (count, plans) = (rows.len(), rows.iter().map(|row| self.plan(row, requires_sandbox, false)));
        let mut scope = Scope::new(self.package, &[]);
        let [all, given, call] = ["PLANS", "GIVEN", "call"].map(|name| scope.fresh(name));
        let arms = contracts().map(|contract| {
            let (name, run, row) =
                (contract.name.as_str(), self.run(contract), rows.binary_search(&self.grants(contract)));
            let (row, once) = (row.expect("it is among them"), quote!(#call(#given.wait())));
            let calls = if contract.effects.are_contained() { quote!(Ok(#once? + "\0" + &#once?)) } else { once };
            quote!(Some(#name) => rt::supervise(&#all[#row], |_| { let #call: rt::Entry = #run; #calls }),)
        });
        quote! {
            pub fn start() -> ! {
                static #all: [rt::Plan; #count] = [#(#plans),*];
                static #given: ::std::sync::OnceLock<Vec<Text>> = ::std::sync::OnceLock::new();
                rt::KEEPS_STREAMS.store(true, ::std::sync::atomic::Ordering::Relaxed);
                #given.get_or_init(|| ::std::io::BufRead::split(::std::io::stdin().lock(), 0).flatten().collect());
                match ::std::env::args().nth(1).as_deref() { #(#arms)* _ => ::std::process::exit(2) }
            }
        }
    }

    fn harness(&self) -> TokenStream {
        let (names, runs): (Vec<&str>, Vec<_>) =
            self.package.functions.iter().map(|(name, it)| (name.as_str(), self.run(&it.contract))).unzip();
        quote! {
            pub fn call(__name: &str) -> fn(&[Text]) -> Result<String, String> {
                match __name { #(#names => #runs,)* _ => unreachable!() }
            }
        }
    }

    /// A closure that ends the process. The streams are dropped before that, and so flushed.
    fn run_on_streams(&self, contract: &Contract, roles: &[Role]) -> TokenStream {
        let mut scope = Scope::new(self.package, &[]);
        let ([arguments, code], name) =
            (["arguments", "code"].map(|it| scope.fresh(it)), names::of_value(&contract.name));
        let args = roles.iter().map(|role| match role {
            Role::Input => quote!(&mut rt::standard_input()),
            Role::Output => quote!(&mut rt::standard_output()),
            Role::Errors => quote!(&mut rt::standard_error()),
            Role::Arguments => quote!(#arguments),
        });
        let given = if contract.returns.is_unit() { quote!(0) } else { quote!(#code) };
        // Arguments that nothing can read are a mistake, such as the name of a file that was meant for standard input.
        let reads_them = roles.contains(&Role::Arguments) || self.definitions().contracts.contains_key("builtin::args");
        let usage = "this program takes no arguments";
        let refusal = (!reads_them).then(|| quote!(if !#arguments.is_empty() { return Err(#usage.into()); }));
        quote!(|#arguments| { #refusal let #code = checked::#name(#(#args),*); rt::exit_with(#given) })
    }

    /// A closure from the arguments to what is printed.
    fn run(&self, contract: &Contract) -> TokenStream {
        // A generic fn is tested at the type at which witnesses are shown.
        let at = vec![Ty::U8; contract.type_params().len()];
        let params =
            contract.params.iter().map(|param| crate::ir::Param { ty: param.ty.at(&at), ..param.clone() }).collect();
        let contract = &Contract { params, returns: contract.returns.at(&at), ..contract.clone() };
        let types = Vec::from_iter(at.iter().map(|ty| self.ty(ty)));
        let types = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
        let mut scope = Scope::new(self.package, &contract.locals);
        let names: Vec<_> = (0..contract.result().0).map(|param| scope.local(LocalId(param))).collect();
        let [result, arguments, output] =
            [scope.local(contract.result()), scope.fresh("arguments"), scope.fresh("output")];
        // A test reads the outcome back, as forge shows a witness: to the author of the source.
        let show = if let Target::Binary { .. } = self.target { quote!(rt::show_outside) } else { quote!(rt::show) };
        let (mut declarations, mut statements, mut args, mut finals) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (param, name) in contract.params.iter().zip(&names) {
            let declaration = format!("{}: {}{}", param.name, if param.mutable { "&mut " } else { "" }, param.ty);
            let (shape, (signs, owned)) = (self.shape(&param.ty), owner_of(&param.ty));
            let (owned, sign) = (self.ty(&owned), param.mutable.then(|| quote!(&mut)));
            statements.push(quote!(let mut #name: #owned = rt::argument(#name, #declaration, #shape)?;));
            args.push(quote!(#sign #signs #name));
            let label = format!("final({}) = ", param.name);
            finals.extend(
                param.mutable.then(|| quote!(#output += &rt::outcome(#label, #show(&rt::view(&#name), #shape));)),
            );
            declarations.push(declaration);
        }
        // An entry without parameters may read `args()` instead.
        let signature = format!("{}({})", contract.name, declarations.join(", "));
        let unpacked = (!names.is_empty()).then(|| quote!(let [#(#names),*] = rt::arguments(#arguments, #signature)?;));
        let (name, shape) = (names::of_value(&contract.name), self.shape(&contract.returns));
        let shown = if contract.returns.is_unit() {
            quote!(String::new())
        } else {
            quote!(rt::outcome("", #show(&rt::view(&#result), #shape)))
        };
        quote!(|#arguments| {
            #unpacked
            #(#statements)*
            let #result = checked::#name #types(#(#args),*);
            let mut #output = #shown;
            #(#finals)*
            Ok(#output)
        })
    }
}

/// The type that holds an argument, and what borrows the argument from it.
fn owner_of(ty: &Ty) -> (TokenStream, Ty) {
    match ty {
        Ty::Ref(inner) if let Ty::Slice(element) = &**inner => (quote!(&*), Ty::Vec(element.clone())),
        Ty::Ref(inner) => {
            let (signs, owned) = owner_of(inner);
            (quote!(& #signs), owned)
        }
        Ty::Slice(element) => (quote!(), Ty::Vec(element.clone())),
        _ => (quote!(), ty.clone()),
    }
}

/// The high half of a descriptor argument, which the kernel ignores, once `runtime::traps` has checked the call.
pub(super) const MARK: u64 = 0x7468_6572 << 32;

/// Whose code runs under a row.
#[derive(Clone, Copy)]
pub(super) enum Tenant {
    /// The entry. Its boundary fns share the thread only under a row with no path and no host.
    Thermite,
    /// With the row's position among the plan's foreign rows.
    Foreign(#[cfg_attr(not(target_os = "linux"), expect(dead_code))] u16),
}

#[cfg(not(target_os = "linux"))]
fn programs(_: &Grants, _: Tenant) -> Vec<Vec<u64>> {
    Vec::new()
}

fn word(word: &u64) -> Literal {
    format!("{word:#018x}").parse().expect("a number is a token")
}

fn confinement(grants: &Grants, tenant: Tenant) -> TokenStream {
    let filters = programs(grants, tenant).into_iter().map(|filter| filter.iter().map(word).collect::<Vec<_>>());
    let filters = filters.map(|words| quote!(&[#(#words),*]));
    let Grants { read, write, hosts, .. } = grants;
    let resolver = if grants.resolves_names() { &RESOLVER_PATHS[..] } else { &[] };
    let paths = if grants.opens_files() {
        quote!(Some(rt::Paths { read: &[#(#read),*], write: &[#(#write),*], resolver: &[#(#resolver),*] }))
    } else {
        quote!(None)
    };
    quote!(rt::Confinement { paths: #paths, hosts: &[#(#hosts),*], filters: &[#(#filters),*] })
}
