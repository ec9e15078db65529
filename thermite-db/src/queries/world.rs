//! What the lowering of one item sees of the others.

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashSet;
use thermite_ladder::{
    Value,
    ir::{
        Name, Ty, TypeDef,
        path::{package_of, qualified},
    },
};
use thermite_syntax::{Parse, ast};

use super::{
    MAX_DEFINITIONS,
    db::{Db, Def, is_prelude},
    items, order, packages, parts,
};
use crate::semantics::lower::{self, Diagnostic, ErrorKind, ItemSyntax, Lookup, Lowered, Signature, SourceMap, World};

/// "Did you mean" weighs this many of a package's names. Weighing all would make many errors cost quadratic time.
const MAX_SUGGESTED_NAMES: usize = 400;

/// Lowers a part that no other lowering asks for.
pub(super) fn lower<'db, T>(
    db: &'db dyn Db,
    def: Def<'db>,
    part: impl FnOnce(&ItemSyntax) -> Lowered<T>,
) -> Lowered<T> {
    View::new(db, def).lower(part)
}

/// Lowers another text in an item's place, for what its source maps say. No query sees it.
pub(crate) fn source_maps_of_draft<'db>(db: &'db dyn Db, def: Def<'db>, draft: &Parse) -> Vec<SourceMap> {
    let mut view = View::new(db, def);
    view.own_signature = lower::signature(&ItemSyntax { name: def.name(db), tree: draft.green(), world: &view }).value;
    let source = ItemSyntax { name: def.name(db), tree: draft.green(), world: &view };
    match draft.item() {
        Some(ast::Item::Fn(_) | ast::Item::Lemma(_)) if view.own_signature.is_some() => {
            let contract = lower::contract(&source);
            vec![lower::implementation(&source, &contract).source_map, contract.source_map]
        }
        Some(ast::Item::SpecFn(_)) if view.own_signature.is_some() => vec![lower::spec_fn(&source).source_map],
        Some(ast::Item::Const(_)) => vec![lower::constant(&source).source_map],
        Some(ast::Item::Struct(_)) if parts::type_def(db, def).is_some() => vec![lower::invariant(&source).source_map],
        _ => Vec::new(),
    }
}

/// Lowers a const, a type or a signature. Other lowerings ask for these, so its own questions must not lead back.
pub(super) fn lower_in_order<'db, T>(
    db: &'db dyn Db,
    def: Def<'db>,
    part: impl FnOnce(&ItemSyntax) -> Lowered<T>,
) -> Lowered<T> {
    if order::is_too_deep(db, def) {
        return too_deep(db, def);
    }
    let view = View { refused: Some(RefCell::default()), ..View::new(db, def) };
    let mut lowered = view.lower(part);
    let (name, refused) = (def.name(db), view.refused.unwrap_or_default().into_inner());
    for (asked, range) in lowered.blockers.extract_if(.., |(asked, _)| refused.contains(asked)) {
        let route = if asked == *name { String::new() } else { format!(", by way of `{asked}`") };
        lowered.errors.push(Diagnostic {
            kind: ErrorKind::Type,
            range,
            message: format!("`{name}` is defined in terms of itself{route}"),
            help: Some("write one of the values or array lengths on the cycle as a number".into()),
            notes: Vec::new(),
        });
    }
    lowered
}

fn too_deep<'db, T>(db: &'db dyn Db, def: Def<'db>) -> Lowered<T> {
    let error = Diagnostic {
        kind: ErrorKind::Limit,
        range: items::parse_of(db, def).map(items::name_range).unwrap_or_default(),
        message: format!("`{}` rests on a chain of more than {MAX_DEFINITIONS} consts and types", def.name(db)),
        help: Some("shorten the chain of definitions under it".into()),
        notes: Vec::new(),
    };
    Lowered { value: None, source_map: SourceMap::default(), errors: vec![error], blockers: Vec::new() }
}

struct View<'db> {
    db: &'db dyn Db,
    def: Def<'db>,
    /// The names that would have led back. Present only when questions are vetted.
    refused: Option<RefCell<FxHashSet<Name>>>,
    /// The name for which a suggestion would be wanted.
    last_missing: RefCell<Name>,
    /// Of a draft.
    own_signature: Option<Arc<Signature>>,
}

impl<'db> View<'db> {
    fn new(db: &'db dyn Db, def: Def<'db>) -> View<'db> {
        View { db, def, refused: None, last_missing: def.name(db).clone().into(), own_signature: None }
    }

    fn lower<T>(&self, part: impl FnOnce(&ItemSyntax) -> Lowered<T>) -> Lowered<T> {
        let parse = items::parse_of(self.db, self.def).expect("only a name that is defined once is lowered");
        part(&ItemSyntax { name: self.def.name(self.db), tree: parse.green(), world: self })
    }

    fn allowed(&self, name: &Name) -> Option<Def<'db>> {
        let asked = Def::of(self.db, name);
        match &self.refused {
            Some(refused) if order::leads_back(self.db, self.def, asked) => {
                refused.borrow_mut().insert(name.clone());
                None
            }
            _ => Some(asked),
        }
    }
}

impl World for View<'_> {
    fn lookup(&self, name: &str) -> Lookup {
        let lookup = items::lookup(self.db, Def::new(self.db, Name::new(name)));
        if lookup == Lookup::Missing && !is_prelude(name) {
            self.last_missing.replace(name.into());
        }
        lookup
    }

    fn enums_with_variant(&self, variant: &str) -> Vec<Name> {
        items::enums_with_variant(self.db, Def::new(self.db, qualified(package_of(self.def.name(self.db)), variant)))
            .to_vec()
    }

    fn type_def(&self, name: &Name) -> Option<Arc<TypeDef>> {
        Some(parts::type_def(self.db, self.allowed(name)?)?.value.clone())
    }

    fn arity(&self, name: &Name) -> usize {
        items::arity(self.db, Def::of(self.db, name))
    }

    fn signature(&self, name: &Name) -> Option<Arc<Signature>> {
        let own = self.own_signature.clone().filter(|_| name == self.def.name(self.db));
        own.or_else(|| parts::signature(self.db, self.allowed(name)?).cloned())
    }

    fn constant(&self, name: &Name) -> Option<(Ty, Value)> {
        parts::const_value(self.db, self.allowed(name)?).cloned()
    }

    fn is_in_same_file(&self, name: &Name) -> bool {
        items::file_of(self.db, self.def) == items::file_of(self.db, Def::of(self.db, name))
    }

    fn dependencies(&self) -> &BTreeMap<Name, Name> {
        packages::uses(self.db, packages::key_of(self.db, self.def.name(self.db)))
    }

    fn is_public(&self, name: &Name) -> bool {
        packages::is_public(self.db, Def::of(self.db, name))
    }

    /// Of a large package, only the names that sort near the one that is missing.
    fn all_names(&self) -> Vec<Name> {
        let names = items::names_in(self.db, packages::key_of(self.db, &self.last_missing.borrow()));
        let (Ok(middle) | Err(middle)) = names.binary_search(&self.last_missing.borrow());
        let first = middle.saturating_sub(MAX_SUGGESTED_NAMES / 2).min(names.len().saturating_sub(MAX_SUGGESTED_NAMES));
        names[first..].iter().take(MAX_SUGGESTED_NAMES).chain(items::prelude_names(self.db)).cloned().collect()
    }
}
