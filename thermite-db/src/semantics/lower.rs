//! From one item's syntax to the core form: names, types, attributes, the cage, exhaustiveness, effects, ownership.
//!
//! These are pure functions. They know no salsa and no file: what they need of other items they ask a [`World`], one
//! name at a time, and their ranges are relative to the item's own text.
//!
//! One walk over the syntax drafts the core form and infers its types (`state`, `table`, `scope`, and a module for each
//! construct). The specs inside a body wait until that is over (`specs`). Then `finish` writes the types back, and
//! `validate` and `cage` check what needs them.

mod attributes;
mod builtins;
mod cage;
mod callables;
mod calls;
mod coerce;
mod combinators;
mod construct;
mod control;
mod data;
mod expr;
mod finish;
mod generics;
mod layout;
mod loops;
mod methods;
mod operators;
mod patterns;
mod places;
mod resolve;
mod scope;
mod spec_fields;
mod specs;
mod state;
mod statements;
mod table;
mod validate;
mod visibility;
mod widths;
mod writes;
mod written_types;

use std::{collections::BTreeMap, sync::Arc};

use rowan::{TextRange, TextSize};
use rustc_hash::FxHashSet;
use thermite_ladder::{
    Value,
    ir::{Body, Claims, Contract, Effects, Invariant, Name, NodeId, Param, SpecFn, Ty, TypeDef, builtin::Builtin},
};
use thermite_syntax::{AstNode, SyntaxNode, ast};

use self::state::{Context, Lowering};
pub(crate) use self::{
    attributes::{FOR_FNS, FOR_STRUCTS},
    combinators::Combinator,
};
use super::checks::Checker;

/// What an item may learn of the others. Names are core names; the lowering tries a plain name in the item's own
/// package first, and in the prelude second. No method reads a body or a contract.
pub(crate) trait World {
    fn lookup(&self, name: &str) -> Lookup;
    /// The enums that have a variant of this name, sorted.
    fn enums_with_variant(&self, variant: &str) -> Vec<Name>;
    /// `None`, here and below, when that part of the item has an error, or is on a cycle through array lengths.
    fn type_def(&self, name: &Name) -> Option<Arc<TypeDef>>;
    /// How many type parameters a struct or an enum is written with.
    fn arity(&self, name: &Name) -> usize;
    fn signature(&self, name: &Name) -> Option<Arc<Signature>>;
    fn constant(&self, name: &Name) -> Option<(Ty, Value)>;
    /// Whether an item stands in the same file as the one being lowered. Asked of opaque structs only.
    fn is_in_same_file(&self, name: &Name) -> bool;
    /// The package behind each name that the item may write before `::`.
    fn dependencies(&self) -> &BTreeMap<Name, Name>;
    fn is_public(&self, name: &Name) -> bool;
    /// The names in the prelude, and in the package in which one was last missed, for "did you mean". Asked only after an error, since it reads the whole package.
    fn all_names(&self) -> Vec<Name>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    Missing,
    /// Defined more than once, which blocks its users.
    Duplicate,
    Found(DefKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DefKind {
    Fn,
    SpecFn,
    Lemma,
    Struct,
    Enum,
    Const,
}

/// What it takes to type a call of a fn, a spec fn or a lemma.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) params: Vec<Param>,
    pub(crate) returns: Ty,
    pub(crate) effects: Effects,
}

/// One part of an item, lowered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lowered<T> {
    /// Present exactly when `errors` and `blockers` are empty. Equal for texts that differ only in layout.
    pub(crate) value: Option<Arc<T>>,
    /// A body's also covers the ids of its contract.
    pub(crate) source_map: SourceMap,
    pub(crate) errors: Vec<Diagnostic>,
    /// Other items that this part needs and cannot use, each with a place that mentions it.
    pub(crate) blockers: Vec<(Name, TextRange)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SourceMap {
    /// By [`NodeId`].
    pub(crate) ranges: Vec<TextRange>,
    /// The `BorrowMut`s that are written out, and so are not taken in two phases.
    pub(crate) written_mut_borrows: FxHashSet<TextRange>,
    /// For an editor: what it takes types to resolve, by the end of its name.
    pub(crate) members: Vec<(TextSize, Member)>,
    /// Where each local is bound, and its type.
    pub(crate) locals: Vec<(TextRange, Ty)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Member {
    /// The struct or the enum, and the variant that has the field.
    Field(Name, Name),
    /// Its enum.
    Variant(Name),
    Method(Builtin),
    /// Not one of these fields and methods, which the receiver has.
    Missing(Vec<Name>, Vec<Name>),
}

impl SourceMap {
    pub(crate) fn range(&self, node: NodeId) -> TextRange {
        self.ranges[node.0 as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub(crate) kind: ErrorKind,
    pub(crate) range: TextRange,
    pub(crate) message: String,
    pub(crate) help: Option<crate::base::hints::Help>,
    pub(crate) notes: Vec<(TextRange, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Name,
    Type,
    Ownership,
    Exhaustiveness,
    Effect,
    Cage,
    Attribute,
    Limit,
}

/// What a fn's attributes say about trust.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Trust {
    Proved,
    Slag { reason: String, owner: String, review: String },
    Boundary { path: String },
}

/// All of a fn or a lemma that its callers do not see: its attributes, its body and its `witness` block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Implementation {
    pub(crate) trust: Trust,
    /// The reason of `#[loose]`.
    pub(crate) loose: Option<String>,
    /// Absent for a boundary fn and a prelude fn.
    pub(crate) body: Option<Arc<Body>>,
    pub(crate) claims: Arc<Claims>,
}

/// The item to lower. The parts that a function below reads are free of syntax errors.
pub(crate) struct ItemSyntax<'a> {
    /// The core name.
    pub(crate) name: &'a Name,
    /// The tree of the item's text, as `thermite_syntax::parse_item` gave it.
    pub(crate) tree: &'a rowan::GreenNode,
    pub(crate) world: &'a dyn World,
}

/// `part` may give `None` once it has reported why, or for an item of another kind.
fn lower<T>(source: &ItemSyntax, part: impl FnOnce(&mut Lowering, &ast::Item) -> Option<T>) -> Lowered<T> {
    let item = SyntaxNode::new_root(source.tree.clone()).children().find_map(ast::Item::cast);
    let mut lowering = Lowering::new(source, item.as_ref().map_or(Context::Body, Context::of));
    lowering.shown = item.as_ref().map(visibility::shown_parts).unwrap_or_default();
    lowering.type_params = item.as_ref().map(generics::declared).unwrap_or_default();
    let value = item.and_then(|item| part(&mut lowering, &item));
    lowering.conclude(value)
}

impl<T> Lowered<T> {
    /// Runs the checks that need a whole, well-typed value.
    fn checked(mut self, source: &ItemSyntax, check: impl FnOnce(&Checker, &T) -> Vec<Diagnostic>) -> Lowered<T> {
        if let Some(value) = &self.value {
            self.errors = check(&Checker::new(source, &self.source_map), value);
            self.errors.sort_by_key(|error| error.range.start());
        }
        Lowered { value: self.value.filter(|_| self.errors.is_empty()), ..self }
    }
}

/// A struct or an enum, with its attributes. Of other types it asks only `lookup`, so recursive types make no cycle.
pub(crate) fn type_def(source: &ItemSyntax) -> Lowered<TypeDef> {
    lower(source, |lowering, item| lowering.lower_type_def(item))
}

/// The checks on a struct or an enum that open other types (a type of infinite size, or with no finite value), and
/// a struct's `inv`, if it has one.
pub(crate) fn invariant(source: &ItemSyntax) -> Lowered<Option<Arc<Invariant>>> {
    lower(source, |lowering, item| lowering.lower_invariant(item))
        .checked(source, |checker, it| checker.invariant(it.as_deref()))
}

/// Of a fn, a spec fn or a lemma.
pub(crate) fn signature(source: &ItemSyntax) -> Lowered<Signature> {
    lower(source, |lowering, item| lowering.lower_signature(item))
}

/// Of a fn or a lemma whose signature lowered.
pub(crate) fn contract(source: &ItemSyntax) -> Lowered<Contract> {
    lower(source, |lowering, item| lowering.lower_contract(item)).checked(source, |checker, it| checker.contract(it))
}

/// Of a fn or a lemma whose signature lowered. `contract` is what [`contract`] gave, with or without a value.
pub(crate) fn implementation(source: &ItemSyntax, contract: &Lowered<Contract>) -> Lowered<Implementation> {
    lower(source, |lowering, item| {
        lowering.source_map.ranges.clone_from(&contract.source_map.ranges);
        lowering.lower_implementation(item, contract.value.as_deref())
    })
    .checked(source, |checker, it| checker.implementation(it))
}

/// Of a spec fn whose signature lowered.
pub(crate) fn spec_fn(source: &ItemSyntax) -> Lowered<SpecFn> {
    lower(source, |lowering, item| lowering.lower_spec_fn(item)).checked(source, |checker, it| checker.spec_fn(it))
}

/// The initialiser of a const, whose `ty` is the declared type.
pub(crate) fn constant(source: &ItemSyntax) -> Lowered<Body> {
    lower(source, |lowering, item| lowering.lower_constant(item)).checked(source, |checker, it| checker.constant(it))
}
