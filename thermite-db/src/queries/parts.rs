//! The parts of an item, each lowered by a query of its own.
//!
//! A `lowered_` query holds ranges and diagnostics, so a comment changes it. It gives `None` for an item that has no
//! such part, or whose syntax errors spoil it. The query named after the part projects out the core form alone.

use std::sync::Arc;

use rowan::TextRange;
use thermite_ladder::{
    Value,
    ir::{Body, Contract, Invariant, Name, SpecFn, Ty, TypeDef},
};

use super::{
    db::{Db, Def},
    items::{kind_of, parse_of},
    mentions::{Mentioning, Mentions},
    world::{lower, lower_in_order},
};
use crate::semantics::lower::{self, DefKind, Diagnostic, Implementation, Lowered, Signature, SourceMap};

/// A part that lowered, without its spans.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Part<T> {
    pub(crate) value: Arc<T>,
    pub(crate) mentions: Mentions,
}

fn project<T: Mentioning>(lowered: Option<&Lowered<T>>) -> Option<Part<T>> {
    let value = lowered?.value.clone()?;
    Some(Part { mentions: Mentions::of(&*value), value })
}

fn is_one_of<'db>(db: &'db dyn Db, def: Def<'db>, kinds: &[DefKind]) -> bool {
    kind_of(db, def).is_some_and(|kind| kinds.contains(&kind))
}

fn parses<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    parse_of(db, def).is_some_and(|parse| parse.errors().is_empty())
}

#[salsa::tracked(returns(as_ref))]
fn lowered_type_def<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<TypeDef>> {
    let applies = is_one_of(db, def, &[DefKind::Struct, DefKind::Enum]) && parses(db, def);
    applies.then(|| lower_in_order(db, def, lower::type_def))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn type_def<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<TypeDef>> {
    project(lowered_type_def(db, def))
}

#[salsa::tracked(returns(as_ref))]
fn lowered_invariant<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<Option<Arc<Invariant>>>> {
    type_def(db, def).map(|_| lower(db, def, lower::invariant))
}

/// Present for every struct and enum that is well formed, whether or not it has an `inv`.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn invariant<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<Option<Arc<Invariant>>>> {
    project(lowered_invariant(db, def))
}

#[salsa::tracked(returns(as_ref))]
fn lowered_signature<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<Signature>> {
    let applies =
        is_one_of(db, def, &[DefKind::Fn, DefKind::SpecFn, DefKind::Lemma]) && parse_of(db, def)?.header_is_complete();
    applies.then(|| lower_in_order(db, def, lower::signature))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn signature<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Arc<Signature>> {
    lowered_signature(db, def)?.value.clone()
}

#[salsa::tracked(returns(as_ref))]
fn lowered_contract<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<Contract>> {
    let applies = is_one_of(db, def, &[DefKind::Fn, DefKind::Lemma]) && signature(db, def).is_some();
    applies.then(|| lower(db, def, lower::contract))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn contract<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<Contract>> {
    project(lowered_contract(db, def))
}

#[salsa::tracked(returns(as_ref))]
fn lowered_implementation<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<Implementation>> {
    let contract = lowered_contract(db, def)?;
    parses(db, def).then(|| lower(db, def, |source| lower::implementation(source, contract)))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn implementation<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<Implementation>> {
    contract(db, def)?;
    project(lowered_implementation(db, def))
}

#[salsa::tracked(returns(as_ref))]
fn lowered_spec_fn<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<SpecFn>> {
    let applies = is_one_of(db, def, &[DefKind::SpecFn]) && parses(db, def) && signature(db, def).is_some();
    applies.then(|| lower(db, def, lower::spec_fn))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn spec_fn<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<SpecFn>> {
    project(lowered_spec_fn(db, def))
}

#[salsa::tracked(returns(as_ref))]
fn lowered_constant<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Lowered<Body>> {
    let applies = is_one_of(db, def, &[DefKind::Const]) && parses(db, def);
    applies.then(|| lower_in_order(db, def, lower::constant))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn constant<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Part<Body>> {
    project(lowered_constant(db, def))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn const_value<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<(Ty, Value)> {
    let body = &constant(db, def).filter(|part| !part.mentions.has_hole)?.value;
    Some((body.expr.ty.clone(), thermite_ladder::evaluate_constant(body)?))
}

/// What an item's parts mention, of those that lowered.
pub(super) fn mentions<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<&'db Mentions> {
    fn of<T>(part: Option<&Part<T>>) -> Option<&Mentions> {
        Some(&part?.mentions)
    }
    let parts = match kind_of(db, def) {
        Some(DefKind::Fn | DefKind::Lemma) => [of(contract(db, def)), of(implementation(db, def))],
        Some(DefKind::Struct | DefKind::Enum) => [of(type_def(db, def)), of(invariant(db, def))],
        Some(DefKind::SpecFn) => [of(spec_fn(db, def)), None],
        Some(DefKind::Const) => [of(constant(db, def)), None],
        None => [None, None],
    };
    parts.into_iter().flatten().collect()
}

pub(crate) fn has_hole<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    mentions(db, def).iter().any(|mentions| mentions.has_hole)
}

/// All that the lowerings of an item said besides its core form.
#[derive(Default)]
pub(crate) struct Diagnostics<'db> {
    pub(crate) errors: Vec<&'db Diagnostic>,
    pub(crate) blockers: Vec<&'db (Name, TextRange)>,
    /// Of the last part, which covers every node that the item's own obligations name.
    pub(crate) source_map: Option<&'db SourceMap>,
    all_source_maps: Vec<&'db SourceMap>,
}

impl<'db> Diagnostics<'db> {
    fn and<T>(mut self, lowered: Option<&'db Lowered<T>>) -> Self {
        if let Some(lowered) = lowered {
            self.errors.extend(&lowered.errors);
            self.blockers.extend(&lowered.blockers);
            self.source_map = Some(&lowered.source_map);
            self.all_source_maps.push(&lowered.source_map);
        }
        self
    }
}

pub(crate) fn diagnostics<'db>(db: &'db dyn Db, def: Def<'db>) -> Diagnostics<'db> {
    let none = Diagnostics::default();
    match kind_of(db, def) {
        Some(DefKind::Fn | DefKind::Lemma) => {
            none.and(lowered_signature(db, def)).and(lowered_contract(db, def)).and(lowered_implementation(db, def))
        }
        Some(DefKind::SpecFn) => none.and(lowered_signature(db, def)).and(lowered_spec_fn(db, def)),
        Some(DefKind::Struct | DefKind::Enum) => none.and(lowered_type_def(db, def)).and(lowered_invariant(db, def)),
        Some(DefKind::Const) => none.and(lowered_constant(db, def)),
        None => none,
    }
}

/// Of the last part that was lowered: the body, where there is one.
pub(crate) fn source_map<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db SourceMap> {
    diagnostics(db, def).source_map
}

/// Of each part that was lowered, with or without errors, in order.
pub(crate) fn source_maps<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<&'db SourceMap> {
    diagnostics(db, def).all_source_maps
}

/// The items that this one names itself, as far as it lowered.
pub(crate) fn dependencies<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Name> {
    let mentioned = mentions(db, def).into_iter().flat_map(|mentions| mentions.names.keys().map(|(_, name)| name));
    let blocking = diagnostics(db, def).blockers.into_iter().map(|(name, _)| name);
    mentioned.chain(blocking).chain(super::order::may_ask_for(db, def)).cloned().collect()
}

/// The items that a fn's signature and contract name.
pub(crate) fn named_by_contract<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Name> {
    contract(db, def).into_iter().flat_map(|part| part.mentions.names.keys().map(|(_, name)| name.clone())).collect()
}
