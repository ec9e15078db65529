//! What the lowering of one item sees of the others.

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;
use thermite_ladder::{
    Value,
    ir::{Name, Ty, TypeDef},
};

use super::{
    MAX_DEFINITIONS, items,
    order::{self, Refusal},
    parts,
};
use crate::{
    db::{Db, Def},
    lower::{Diagnostic, ErrorKind, Lookup, Lowered, Signature, Source, World},
};

/// Lowers a part that no other lowering asks for.
pub(super) fn lower<'db, T>(db: &'db dyn Db, def: Def<'db>, part: impl FnOnce(&Source) -> Lowered<T>) -> Lowered<T> {
    View { db, def, refused: None }.lower(part)
}

/// Lowers a const, a type or a signature. Other lowerings ask for these, so its own questions must not lead back.
pub(super) fn lower_in_order<'db, T>(
    db: &'db dyn Db,
    def: Def<'db>,
    part: impl FnOnce(&Source) -> Lowered<T>,
) -> Lowered<T> {
    let view = View { db, def, refused: Some(RefCell::default()) };
    let mut lowered = view.lower(part);
    let refused = view.refused.unwrap_or_default().into_inner();
    for (asked, range) in lowered.blockers.extract_if(.., |(name, _)| refused.contains_key(name)) {
        let (kind, message, help) = describe(refused[&asked], def.name(db), &asked);
        lowered.errors.push(Diagnostic { kind, range, message, help: Some(help.into()), notes: Vec::new() });
    }
    lowered
}

fn describe(refusal: Refusal, asker: &Name, asked: &Name) -> (ErrorKind, String, &'static str) {
    const BREAK_IT: &str = "write one of the values or array lengths on the cycle as a number";
    match refusal {
        Refusal::Cycle if asker == asked => {
            (ErrorKind::Type, format!("`{asker}` is defined in terms of itself"), BREAK_IT)
        }
        Refusal::Cycle => {
            (ErrorKind::Type, format!("`{asker}` is defined in terms of itself, by way of `{asked}`"), BREAK_IT)
        }
        Refusal::TooDeep => (
            ErrorKind::Limit,
            format!("`{asked}` rests on a chain of more than {MAX_DEFINITIONS} consts"),
            "write one of the values on the chain as a number",
        ),
    }
}

struct View<'db> {
    db: &'db dyn Db,
    def: Def<'db>,
    /// Present when questions are vetted.
    refused: Option<RefCell<FxHashMap<Name, Refusal>>>,
}

impl<'db> View<'db> {
    fn lower<T>(&self, part: impl FnOnce(&Source) -> Lowered<T>) -> Lowered<T> {
        let parse = items::parse_of(self.db, self.def).expect("only a name that is defined once is lowered");
        part(&Source { name: self.def.name(self.db), tree: parse.green(), world: self })
    }

    fn allowed(&self, name: &Name) -> Option<Def<'db>> {
        let asked = Def::of(self.db, name);
        if let Some(refused) = &self.refused
            && let Some(refusal) = order::refusal(self.db, self.def, asked)
        {
            refused.borrow_mut().insert(name.clone(), refusal);
            return None;
        }
        Some(asked)
    }
}

impl World for View<'_> {
    fn lookup(&self, name: &str) -> Lookup {
        items::lookup(self.db, Def::new(self.db, Name::new(name)))
    }

    fn enums_with_variant(&self, variant: &str) -> Vec<Name> {
        items::enums_with_variant(self.db, Def::new(self.db, Name::new(variant))).to_vec()
    }

    fn type_def(&self, name: &Name) -> Option<Arc<TypeDef>> {
        Some(parts::type_def(self.db, self.allowed(name)?)?.value.clone())
    }

    fn signature(&self, name: &Name) -> Option<Arc<Signature>> {
        parts::signature(self.db, self.allowed(name)?).cloned()
    }

    fn constant(&self, name: &Name) -> Option<(Ty, Value)> {
        parts::const_value(self.db, self.allowed(name)?).cloned()
    }

    fn is_in_same_file(&self, name: &Name) -> bool {
        items::file_of(self.db, self.def) == items::file_of(self.db, Def::of(self.db, name))
    }

    fn all_names(&self) -> Vec<Name> {
        items::all_names(self.db).to_vec()
    }
}
