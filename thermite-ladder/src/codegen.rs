//! The core form as a Rust crate.
//!
//! All that is generated stands in one module, `thermite`, beside the package's own Rust:
//!
//! | module | holds | printed by |
//! |---|---|---|
//! | `types` | structs, enums and consts | `types` |
//! | `nested` | the drop and the traits of recursive types | `nested` |
//! | `program` | the fns. They are private, so other Rust reaches only `program::checked`, which checks `req` | `functions`, `body` |
//! | `contracts` | the clauses that are checked at run time, and the spec fns under them | `contracts`, `spec` |
//! | `reflection` | how those see the program's values | `reflection` |
//! | `foreign` | the call of each boundary fn's Rust function | `functions` |
//! | `entry` | a binary's arguments, result and sandbox | `entry`, `filter` |
//! | `rt` | the files of `runtime`, as they are | |
//!
//! Everything is built as tokens, so no text of the user's becomes syntax. `export` prints for other verifiers.

mod body;
mod contracts;
mod entry;
pub mod erasure;
#[cfg(feature = "exports")]
pub mod export;
#[cfg(target_os = "linux")]
mod filter;
mod frames;
mod functions;
mod layout;
mod names;
mod nested;
mod protection;
mod reflection;
#[cfg(test)]
pub mod runtime;
mod spec;
mod types;

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use indexmap::IndexMap;

pub use self::layout::Module;
use crate::ir::{
    Body, Contract, Definitions, ExprKind, Name, NodeId, Ty, Value,
    grants::{Grants, RESOLVER_PATHS, Resources},
    path::GENERATED,
};

/// All that is compiled. No part of it has a hole.
#[derive(Clone, Default)]
pub struct Package {
    pub definitions: Definitions,
    /// Which of the types are structs.
    pub structs: BTreeSet<Name>,
    pub consts: BTreeMap<Name, (Ty, Value)>,
    /// In source order.
    pub functions: IndexMap<Name, Function>,
    /// The members of each recursive spec fn's cycle.
    pub cycles: BTreeMap<Name, BTreeSet<Name>>,
    pub resources: Resources,
    /// The modules of the package's own Rust.
    pub shims: BTreeSet<String>,
    /// The items that other crates may not name.
    pub hidden: BTreeSet<Name>,
    /// The enums that are to implement `Error`.
    pub errors: BTreeSet<Name>,
}

#[derive(Clone)]
pub struct Function {
    pub contract: Arc<Contract>,
    pub code: Code,
}

#[derive(Clone)]
pub enum Code {
    /// Compiled with no check at all.
    Proved(Arc<Body>),
    /// Its arithmetic, its calls and its outcome are checked.
    Unproved(Arc<Body>),
    /// The path of a Rust function, whose outcome is checked.
    Foreign(String),
}

impl Function {
    pub fn body(&self) -> Option<&Body> {
        match &self.code {
            Code::Proved(body) | Code::Unproved(body) => Some(body),
            Code::Foreign(_) => None,
        }
    }
}

impl Package {
    /// Whether Rust that forge has not printed may run. A shim needs no boundary fn for that: it can implement `Drop`.
    pub fn has_foreign_code(&self) -> bool {
        !self.shims.is_empty() || self.functions.values().any(|function| matches!(function.code, Code::Foreign(_)))
    }

    /// Drops the fns that no entry calls, at any depth.
    pub fn keep_reached_from(&mut self, entries: &[Name]) {
        let (mut reached, mut pending) = (BTreeSet::from_iter(entries.iter().cloned()), entries.to_vec());
        while let Some(name) = pending.pop() {
            let Some(body) = self.functions.get(&name).and_then(Function::body) else { continue };
            body.expr.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(callee, _) if reached.insert(callee.clone()) => pending.push(callee.clone()),
                _ => {}
            });
        }
        self.functions.retain(|name, _| reached.contains(name));
    }
}

/// The source's own words, for messages and doc comments.
pub trait Wording {
    /// The text of a node, on one line.
    fn quote(&self, item: &Name, node: NodeId) -> String;
    /// Such as `sum.ens#1 (src/main.th:3)`.
    fn place(&self, item: &Name, node: NodeId) -> String;
    /// An item as it is written, without a body.
    fn declaration(&self, item: &Name) -> String;
    /// The comment above an item, without its slashes.
    fn comment(&self, item: &Name) -> String;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Binary {
        entry: Name,
        requires_sandbox: bool,
    },
    /// A binary that runs the fn that its argument names, in that fn's sandbox, on literals from stdin, each ended by
    /// a zero byte. A fn with no effect on the world is called twice, and a zero byte parts the two outputs.
    Trials {
        entries: Vec<Name>,
        requires_sandbox: bool,
    },
    Library,
    /// A library that needs `core` and `alloc` alone.
    Kernel,
    /// For tests: a library that also has `call(name, arguments)`, which runs any fn as a binary runs its entry.
    Harness,
}

pub struct Crate {
    /// `main` or `lib`. It declares the shims, but does not hold them.
    pub root: Module,
    /// The lines of `thermite/foreign.rs`, counted from 1, that stand for each boundary fn.
    pub foreign_lines: Vec<(Name, Range<usize>)>,
}

pub fn generate(package: &Package, wording: &dyn Wording, target: &Target) -> Crate {
    let protected = protection::protected(package, target);
    let package = &*erasure::erased(package, target);
    let printer = Printer { protected, ..Printer::new(package, wording, target) };
    let errors = printer.error_impls();
    let (foreign, foreign_lines) = printer.foreign_module();
    let (program, entry) = (printer.program_module(), printer.entry_module());
    // Each of these prints only what the earlier ones have asked for.
    let nested = printer.nested_module();
    let contracts = printer.contracts_module();
    let reflection = printer.reflection_module();
    let modules =
        [program, printer.types_module(errors), nested, contracts, foreign, reflection].into_iter().chain(entry);
    Crate { root: layout::root(package, target, modules.collect()), foreign_lines }
}

struct Printer<'a> {
    package: &'a Package,
    wording: &'a dyn Wording,
    target: &'a Target,
    /// The recursive types, which get a `Drop` and traits of their own.
    nested: BTreeSet<Name>,
    /// The sealed and opaque structs that not even the package's own Rust may build or look into.
    private: BTreeSet<Name>,
    /// Those whose `inv` needs no check: see [`protection`].
    protected: BTreeSet<Name>,
    smallest: OnceCell<nested::Smallest>,
    wanted: RefCell<Wanted>,
}

/// What the code printed so far refers to.
#[derive(Default)]
struct Wanted {
    /// Of the fns whose arguments are checked, and of those whose outcome is.
    requires: BTreeSet<Name>,
    ensures: BTreeSet<Name>,
    spec_fns: BTreeSet<Name>,
    /// The structs and enums whose shapes are.
    shapes: indexmap::IndexSet<Ty>,
    /// The structs and enums that a placeholder is made of.
    placeholders: BTreeSet<Name>,
    /// The lengths of the tuples that are too long for Rust's own.
    long_tuples: BTreeSet<usize>,
}

impl<'a> Printer<'a> {
    fn new(package: &'a Package, wording: &'a dyn Wording, target: &'a Target) -> Printer<'a> {
        let plain = Printer::for_export(package, wording);
        let recursive =
            package.definitions.types.values().filter(|it| package.definitions.is_recursive(&plain.named(it)));
        // The run-time library rebuilds a deep value by static tables, which a generic type cannot have.
        let recursive = recursive.filter(|it| !package.definitions.has_part(&plain.named(it), Ty::is_instance));
        let nested = recursive.map(|def| def.name.clone()).collect();
        Printer { target, nested, private: types::private_structs(package, target), ..plain }
    }

    /// Another verifier is given plain types, since its values are small and no other Rust is beside them.
    fn for_export(package: &'a Package, wording: &'a dyn Wording) -> Printer<'a> {
        let (nested, private, protected, smallest, wanted) = Default::default();
        Printer { package, wording, target: &Target::Library, nested, private, protected, smallest, wanted }
    }

    fn definitions(&self) -> &Definitions {
        &self.package.definitions
    }

    /// For an item that stands `depth` modules below the package's root, which need not be a crate's.
    fn visibility(&self, item: &Name, depth: usize) -> proc_macro2::TokenStream {
        let ups = vec![quote::quote!(super); depth];
        if self.package.hidden.contains(item) { quote::quote!(pub(in #(#ups)::*)) } else { quote::quote!(pub) }
    }

    /// The comment above an item, and then its text.
    fn documentation(&self, item: &Name) -> proc_macro2::TokenStream {
        let (comment, declaration) = (self.wording.comment(item), self.wording.declaration(item));
        [layout::prose(&comment), layout::quoting(&declaration)].into_iter().collect()
    }

    /// Names a clause or an operation, for the message of a failed check.
    fn site(&self, item: &Name, node: NodeId) -> String {
        format!("{}: `{}`", self.wording.place(item, node), self.wording.quote(item, node))
    }
}
