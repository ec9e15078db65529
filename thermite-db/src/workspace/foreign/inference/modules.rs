//! The modules of the shims and the local crates, and the names that each declares.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Span;
use syn::{Block, Expr, Generics, Signature, Type};

use super::{
    Site, Sources,
    collect::Collector,
    parse::{Files, name},
};

pub(super) type ScopeId = usize;
pub(super) type BodyId = usize;

/// The root of the generated crate, in which the shims are mounted.
pub(super) const SHIMS: ScopeId = 0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Namespace {
    Type,
    Value,
    Macro,
}

/// What a name stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Module(ScopeId),
    /// A struct, enum, union or trait, by the scope that holds its variants.
    Type(ScopeId),
    Body(BodyId),
    /// A path into a crate that is not local, with `core` and `alloc` spelled `std`.
    External(String),
    /// A type or const of the Thermite program.
    Thermite(String),
    Constructor,
    Unknown,
}

#[derive(Clone, PartialEq)]
pub(super) struct Resolved {
    pub target: Target,
    /// No `#[cfg]`, rival impl or unseen name could make it something else.
    pub is_certain: bool,
}

/// A path as written, less its generic arguments.
#[derive(Clone)]
pub(super) struct Spelling {
    pub is_global: bool,
    pub segments: Vec<String>,
}

pub(super) enum Meaning {
    Item(Target),
    Import(Spelling),
}

pub(super) struct Binding {
    pub meaning: Meaning,
    pub reach: Reach,
}

#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The module outside which it is private.
    pub within: Option<ScopeId>,
    pub is_certain: bool,
}

pub(super) struct Glob {
    pub path: Spelling,
    pub reach: Reach,
    pub source: Resolved,
}

/// A module, a block that has items, or the variants of a type.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub label: String,
    pub file: &'a str,
    pub root: ScopeId,
    /// Itself, or the module around it.
    pub module: ScopeId,
    pub parent: Option<ScopeId>,
    pub names: BTreeMap<(Namespace, String), Vec<Binding>>,
    pub globs: Vec<Glob>,
    /// A macro among its items may declare names that are not seen.
    pub has_unseen_items: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Fn(&'a Signature, &'a Block),
    Initialiser(&'a Type, &'a Expr),
}

pub(super) struct Body<'a> {
    pub label: String,
    pub scope: ScopeId,
    pub code: Code<'a>,
    /// The type parameters in scope, which shadow types.
    pub parameters: Vec<String>,
    pub self_type: Option<&'a Type>,
}

/// A fn or const of an impl, or one that a trait provides.
#[derive(Clone)]
pub(super) struct Member {
    pub name: String,
    pub body: BodyId,
    pub of_trait: Option<String>,
    pub is_certain: bool,
}

pub(super) struct Impl<'a> {
    pub scope: ScopeId,
    pub item: &'a syn::ItemImpl,
    pub members: Vec<Member>,
    pub is_certain: bool,
}

#[derive(Default)]
pub(super) struct Program<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub bodies: Vec<Body<'a>>,
    /// Blocks by address, which is stable while the files are borrowed.
    pub blocks: BTreeMap<*const Block, ScopeId>,
    /// By the root of the crate that depends on them.
    pub dependencies: BTreeMap<(ScopeId, String), Resolved>,
    /// `macro_rules!` by crate root: each is taken to be in scope in its whole crate.
    pub macros: BTreeSet<(ScopeId, String)>,
    pub members: BTreeMap<(Target, String), Vec<Member>>,
    pub method_names: BTreeSet<String>,
}

impl<'a> Program<'a> {
    pub fn new(sources: &Sources, files: &'a Files<'a>) -> Self {
        let Collector { mut program, impls, provided, .. } = Collector::collect(sources, files);
        program.link_globs();
        for block in impls {
            program.link_impl(block, &provided);
        }
        program
    }

    pub fn site(&self, scope: ScopeId, first: Span, last: Span) -> Site {
        Site { file: self.scopes[scope].file.to_owned(), range: first.byte_range().start..last.byte_range().end }
    }
}

impl Resolved {
    pub const UNKNOWN: Self = Self::certain(Target::Unknown);

    pub const fn certain(target: Target) -> Self {
        Self { target, is_certain: true }
    }

    pub fn certain_if(self, condition: bool) -> Self {
        Self { is_certain: self.is_certain && condition, ..self }
    }
}

impl Spelling {
    pub fn of(path: &syn::Path) -> Self {
        let segments = path.segments.iter().map(|segment| name(&segment.ident)).collect();
        Self { is_global: path.leading_colon.is_some(), segments }
    }
}

pub(super) fn type_parameters(generics: &Generics) -> Vec<String> {
    generics.type_params().map(|parameter| name(&parameter.ident)).collect()
}
