//! Files to items, and names to the places that define them.

use std::{collections::BTreeSet, sync::Arc};

use rustc_hash::FxHashMap;
use thermite_ladder::ir::{
    Name,
    builtin::{Builtin, Owner, PRELUDE_PREFIX, is_for_std, method_name},
    path::{package_of, qualified},
};
use thermite_syntax::{AstNode, ItemKind, ItemSpan, Parse, TextRange, ast};

use super::{
    db::{Db, Def, File, Inputs, ItemText, Split},
    packages,
};
use crate::{
    base::{
        position::Cursor,
        report::{Finding, FindingKind},
    },
    semantics::lower::{Combinator, DefKind, Lookup},
    store::solver::lock,
};

const MAX_ITEMS_IN_A_FILE: usize = 100_000;

/// The items of a file; `None` if there are too many.
#[salsa::tracked]
fn spans(db: &dyn Db, file: File) -> Option<Arc<[ItemSpan]>> {
    let text = file.text(db);
    let mut last = lock(file.last_split(db));
    let spans = match last.take() {
        Some(last) => thermite_syntax::resplit(&last.text, &last.spans, text),
        None => thermite_syntax::split(text),
    };
    let spans: Arc<[ItemSpan]> = (spans.len() <= MAX_ITEMS_IN_A_FILE).then(|| spans.into())?;
    *last = Some(Split { text: text.clone(), spans: spans.clone() });
    Some(spans)
}

/// Why a file's items cannot be had.
pub(crate) fn file_fault(db: &dyn Db, file: File) -> Option<Finding> {
    if spans(db, file).is_some() {
        return file.fault(db).clone();
    }
    let finding = Finding::new(FindingKind::Limit, format!("this file has more than {MAX_ITEMS_IN_A_FILE} items"));
    Some(finding.at(Cursor::new(file.path(db), "").locate(0..0)).suggesting("split it into several files"))
}

/// An item's place in the package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) file: File,
    pub(crate) index: usize,
}

impl Place {
    pub(crate) fn all_in(db: &dyn Db, file: File) -> impl Iterator<Item = Place> + use<> {
        (0..spans(db, file).as_ref().map_or(0, |spans| spans.len())).map(move |index| Place { file, index })
    }

    pub(crate) fn span(self, db: &dyn Db) -> &ItemSpan {
        &spans(db, self.file).as_ref().expect("a file with a place in it has spans")[self.index]
    }

    /// `None` for text that is no item.
    pub(crate) fn definition(self, db: &dyn Db) -> Option<(&Name, DefKind)> {
        let all = file_definitions(db, self.file);
        let (name, definition) = &all[all.binary_search_by_key(&self.index, |(_, it)| it.place.index).ok()?];
        Some((name, definition.kind))
    }

    /// The last item that starts at or before an offset.
    pub(crate) fn at(db: &dyn Db, file: File, offset: usize) -> Option<Place> {
        let spans = spans(db, file).as_ref()?;
        let index = spans.partition_point(|span| usize::from(span.range.start()) <= offset).checked_sub(1)?;
        Some(Place { file, index })
    }

    /// The comment lines that end just above it.
    pub(crate) fn comment(self, db: &dyn Db) -> String {
        comment_above(self.file.text(db), self.span(db).range.start().into())
    }

    /// Where those start, or else the item.
    pub(crate) fn comment_start(self, db: &dyn Db) -> usize {
        start_of_comment(self.file.text(db), self.span(db).range.start().into())
    }

    pub(crate) fn text(self, db: &dyn Db) -> ItemText<'_> {
        ItemText::new(db, &self.file.text(db)[self.span(db).range])
    }
}

/// The whole lines of comment that end just above an offset, if that is the first thing on its line.
pub(crate) fn comment_above(text: &str, offset: usize) -> String {
    let lines = text[start_of_comment(text, offset)..offset].lines().map(str::trim).filter(|line| !line.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn start_of_comment(text: &str, offset: usize) -> usize {
    let before = text[..offset].trim_start_matches('\u{feff}');
    let Some(above) = Some(before.trim_end_matches([' ', '\t'])).filter(|it| it.ends_with('\n')) else { return offset };
    let lines = above.split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with("//"));
    match lines.map(str::len).sum() {
        0 => offset,
        length => offset - (before.len() - above.len()) - length,
    }
}

#[salsa::tracked]
pub(crate) fn parse<'db>(db: &'db dyn Db, text: ItemText<'db>) -> Parse {
    thermite_syntax::parse_item(text.text(db))
}

pub(crate) fn def_kind(kind: ItemKind) -> Option<DefKind> {
    match kind {
        ItemKind::Fn => Some(DefKind::Fn),
        ItemKind::SpecFn => Some(DefKind::SpecFn),
        ItemKind::Lemma => Some(DefKind::Lemma),
        ItemKind::Struct => Some(DefKind::Struct),
        ItemKind::Enum => Some(DefKind::Enum),
        ItemKind::Const => Some(DefKind::Const),
        ItemKind::Stray => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Definition {
    kind: DefKind,
    place: Place,
}

/// Holds no offset, so that an edit inside an item leaves it equal.
#[salsa::tracked]
fn file_definitions(db: &dyn Db, file: File) -> Vec<(Name, Definition)> {
    let define = |(index, span): (usize, &ItemSpan)| {
        let name = qualified(file.package(db), span.name.as_ref()?);
        Some((name, Definition { kind: def_kind(span.kind)?, place: Place { file, index } }))
    };
    spans(db, file).as_deref().unwrap_or_default().iter().enumerate().filter_map(define).collect()
}

pub(crate) fn defined_in(db: &dyn Db, file: File) -> impl Iterator<Item = (Place, &Name, DefKind)> {
    file_definitions(db, file).iter().map(|(name, definition)| (definition.place, name, definition.kind))
}

/// Each item that can be called, with the words in its text that may be calls. It holds no offset either.
#[salsa::tracked(returns(deref))]
pub(super) fn file_calls(db: &dyn Db, file: File) -> Vec<(Name, ItemKind, Arc<[Name]>)> {
    let spans = spans(db, file).as_deref().unwrap_or_default().iter();
    let callable = spans.filter(|span| matches!(span.kind, ItemKind::Fn | ItemKind::SpecFn | ItemKind::Lemma));
    let package = file.package(db);
    callable
        .filter_map(|span| Some((qualified(package, span.name.as_ref()?), span.kind, calls(db, package, span))))
        .collect()
}

/// As core names.
pub(super) fn calls(db: &dyn Db, package: &str, span: &ItemSpan) -> Arc<[Name]> {
    if package.is_empty() && !span.calls.iter().any(|word| word.contains(':')) {
        return span.calls.clone();
    }
    let names = span.calls.iter().filter_map(|word| packages::core_name(db, package, word));
    BTreeSet::from_iter(names).into_iter().collect()
}

#[salsa::tracked]
fn name_table(db: &dyn Db) -> FxHashMap<Name, Vec<Definition>> {
    let inputs = Inputs::get(db);
    let mut table = FxHashMap::<Name, Vec<Definition>>::default();
    for file in inputs.every_file(db) {
        for (name, definition) in file_definitions(db, file) {
            table.entry(name.clone()).or_default().push(*definition);
        }
    }
    table
}

/// Sorted.
#[salsa::tracked(returns(deref))]
pub(crate) fn names_in<'db>(db: &'db dyn Db, package: Def<'db>) -> Vec<Name> {
    let mut names: Vec<Name> = name_table(db).keys().filter(|it| package_of(it) == package.name(db)).cloned().collect();
    names.sort();
    names
}

/// Those of the package in hand.
pub(crate) fn package_names(db: &dyn Db) -> &[Name] {
    names_in(db, packages::key_of(db, ""))
}

pub(crate) fn prelude_names(db: &dyn Db) -> impl Iterator<Item = &Name> {
    file_definitions(db, Inputs::get(db).prelude(db)).iter().map(|(name, _)| name)
}

#[salsa::tracked(returns(deref))]
fn definitions<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Definition> {
    name_table(db).get(def.name(db)).cloned().unwrap_or_default()
}

/// Where a name is defined, in source order.
pub(crate) fn places<'db>(db: &'db dyn Db, def: Def<'db>) -> impl Iterator<Item = Place> {
    definitions(db, def).iter().map(|definition| definition.place)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn lookup<'db>(db: &'db dyn Db, def: Def<'db>) -> Lookup {
    match definitions(db, def) {
        [] => Lookup::Missing,
        [only] => Lookup::Found(only.kind),
        _ => Lookup::Duplicate,
    }
}

/// What a name means, if it is defined once.
pub(crate) fn kind_of<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<DefKind> {
    if let Lookup::Found(kind) = lookup(db, def) { Some(kind) } else { None }
}

#[salsa::tracked(returns(copy))]
pub(crate) fn file_of<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<File> {
    places(db, def).next().map(|place| place.file)
}

/// The text of a name that is defined once. A move stops here.
#[salsa::tracked(returns(copy))]
pub(crate) fn text_of<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<ItemText<'db>> {
    if let [only] = definitions(db, def) { Some(only.place.text(db)) } else { None }
}

pub(crate) fn parse_of<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Parse> {
    Some(parse(db, text_of(db, def)?))
}

#[salsa::tracked(returns(copy))]
pub(super) fn arity<'db>(db: &'db dyn Db, def: Def<'db>) -> usize {
    parse_of(db, def).and_then(Parse::item).map_or(0, |item| item.type_params().count())
}

/// Of a struct or a spec fn.
#[salsa::tracked(returns(copy))]
pub(crate) fn is_opaque<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    parse_of(db, def).and_then(Parse::item).is_some_and(|item| item.is_opaque())
}

pub(crate) fn name_range(parse: &Parse) -> TextRange {
    parse.item().and_then(|item| item.name()).map(|name| name.syntax().text_range()).unwrap_or_default()
}

/// Of an enum, as far as they parse: a use of one is then blocked, and no error.
pub(crate) fn variants_at(db: &dyn Db, place: Place) -> Vec<Name> {
    let Some(ast::Item::Enum(item)) = parse(db, place.text(db)).item() else { return Vec::new() };
    item.variants().filter_map(|variant| Some(qualified(place.file.package(db), &variant.name()?.text()))).collect()
}

/// Each variant in a file, with its enum.
#[salsa::tracked]
fn file_variants(db: &dyn Db, file: File) -> Vec<(Name, Name)> {
    let enums = defined_in(db, file).filter(|(.., kind)| *kind == DefKind::Enum);
    enums.flat_map(|(place, name, _)| variants_at(db, place).into_iter().map(|it| (it, name.clone()))).collect()
}

#[salsa::tracked]
fn variant_table(db: &dyn Db) -> FxHashMap<Name, BTreeSet<Name>> {
    let mut table = FxHashMap::<Name, BTreeSet<Name>>::default();
    for (variant, owner) in Inputs::get(db).every_file(db).flat_map(|file| file_variants(db, file)) {
        table.entry(variant.clone()).or_default().insert(owner.clone());
    }
    table
}

/// A variant is named as an item of its enum's package would be.
#[salsa::tracked(returns(deref))]
pub(crate) fn enums_with_variant<'db>(db: &'db dyn Db, variant: Def<'db>) -> Vec<Name> {
    variant_table(db).get(variant.name(db)).into_iter().flatten().cloned().collect()
}

/// An item as it is written, without the body of a fn or a lemma.
pub(crate) fn declaration(db: &dyn Db, name: &Name) -> String {
    let Some(item) = parse_of(db, Def::of(db, name)).and_then(|parse| parse.item()) else { return String::new() };
    let body = item.body().filter(|_| matches!(item, ast::Item::Fn(_) | ast::Item::Lemma(_)));
    let whole = item.syntax().text_range();
    let length = body.map_or(whole.len(), |body| body.syntax().text_range().start() - whole.start());
    item.syntax().text().slice(..length).to_string().trim().lines().collect::<Vec<_>>().join("\n")
}

/// Whether programs can write this name of the prelude's.
pub(crate) fn is_nameable(name: &str) -> bool {
    let name = name.trim_start_matches(PRELUDE_PREFIX);
    method_name(name).is_none() && !is_for_std(name)
}

/// Whether a reader could take this name for the language's own.
pub(crate) fn is_builtin(db: &dyn Db, name: &str) -> bool {
    let is_function = |builtin: &Builtin| builtin.row().owner == Owner::Free && builtin.row().name == name;
    prelude_names(db).any(|builtin| builtin.strip_prefix(PRELUDE_PREFIX) == Some(name) && is_nameable(name))
        || Builtin::ALL.iter().any(is_function)
        || Combinator::named(name).is_some()
        || thermite_ladder::ir::IntTy::ALL.iter().any(|ty| ty.name() == name)
        || [
            "bool", "Box", "Map", "Option", "Result", "Set", "String", "Vec", "old", "final", "Some", "None", "Ok",
            "Err",
        ]
        .contains(&name)
}
