//! Finding every use of a name, and changing them all without changing what any name means.

use thermite_ladder::ir::Name;
use thermite_syntax::{AstNode, SyntaxKind::*, SyntaxNode, TextRange, TextSize, ast};

use super::{
    Span, TextEdit,
    names::{Item, Meaning, is_name},
    scope,
};
use crate::{
    base::error::Error,
    queries::{
        db::{Def, Inputs, file_named},
        items::{self, Place, is_builtin},
    },
};

/// The items that may name the thing.
fn holders<'db>(item: &Item<'db>, meaning: &Meaning, text: &str) -> Vec<Item<'db>> {
    let db = item.db;
    let all = Inputs::get(db).all_files(db).flat_map(|file| Place::all_in(db, file));
    let places: Vec<Place> = if let Meaning::Local(_) = meaning { vec![item.place] } else { all.collect() };
    places
        .into_iter()
        .filter(|place| place.file.text(db)[place.span(db).range].contains(text))
        .map(|place| Item::at(db, place))
        .collect()
}

fn spelt(item: &Item, text: &str) -> Vec<SyntaxNode> {
    item.parse.syntax().descendants().filter(|node| is_name(node) && node.text() == text).collect()
}

pub(super) fn references(item: &Item, offset: usize) -> Vec<Span> {
    let Some((name, meaning)) = item.meaning_at(offset) else { return Vec::new() };
    let uses = |holder: Item| {
        let names = spelt(&holder, &name.to_string()).into_iter().filter(|it| holder.meanings(it).contains(&meaning));
        names.map(|it| holder.span(it.text_range())).collect::<Vec<_>>()
    };
    holders(item, &meaning, &name.to_string()).into_iter().flat_map(uses).collect()
}

pub(super) fn rename(item: &Item, offset: usize, new: &str) -> Result<Vec<TextEdit>, Error> {
    let refuse = |why: String| Err(Error::Invalid(why));
    let found = item.meaning_at(offset).filter(|(name, meaning)| {
        item.definition(meaning)
            .is_some_and(|it| it.range.len() == name.to_string().len() && file_named(item.db, &it.file).is_some())
    });
    let Some((name, meaning)) = found.filter(|(name, _)| name.text() != "result") else {
        return refuse("only a name that the package defines can be renamed".into());
    };
    let old = name.to_string();
    if new == "_" || !thermite_syntax::tokens(new).eq([(IDENT, TextRange::up_to(TextSize::of(new)))]) {
        return refuse(format!("`{new}` is not a name"));
    }
    if new != old && is_taken(item, &meaning, &new.into()) {
        return refuse(format!("`{new}` is taken"));
    }
    let mut edits = Vec::new();
    for holder in holders(item, &meaning, &old) {
        let owner = holder.place.span(item.db).name.clone().unwrap_or("text that is no item".into());
        if has_unresolved(&holder, &meaning, &old) {
            return refuse(format!("`{owner}` has an error, so not every use of `{old}` is known; mend that first"));
        }
        let changes = changes_in(&holder, &meaning, &old, new);
        if !changes.is_empty() && !keeps_meanings(&holder, &changes) {
            return refuse(format!("in `{owner}`, `{new}` would mean something else"));
        }
        edits.extend(changes.into_iter().map(|(range, text)| TextEdit { span: holder.span(range), text }));
    }
    Ok(edits)
}

fn is_taken(item: &Item, meaning: &Meaning, new: &Name) -> bool {
    let db = item.db;
    let is_global = || {
        items::places(db, Def::of(db, new)).next().is_some()
            || is_builtin(db, new)
            || !items::enums_with_variant(db, Def::of(db, new)).is_empty()
    };
    match meaning {
        Meaning::Item(_) | Meaning::Variant(..) => is_global(),
        Meaning::Field(owner, variant, _) => {
            item.declaration(&Meaning::Field(owner.clone(), variant.clone(), new.clone())).is_some()
        }
        Meaning::Local(_) | Meaning::Builtin(_) => {
            let bound = item.declaration(meaning).map(|(_, name)| name);
            let list = bound.and_then(|name| {
                name.ancestors()
                    .take_while(|it| !ast::Expr::can_cast(it.kind()))
                    .filter(|it| ast::Pat::can_cast(it.kind()) || it.kind() == PARAM_LIST)
                    .last()
            });
            list.is_some_and(|list| list.descendants().any(|it| it.kind() == NAME && it.text() == new.as_str()))
        }
    }
}

/// Whether the old name stands where it might mean the thing, and an error keeps that from being known.
fn has_unresolved(holder: &Item, meaning: &Meaning, old: &str) -> bool {
    let mut tokens = holder.parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    let is_unparsed =
        tokens.any(|token| token.text() == old && token.parent().is_some_and(|parent| parent.kind() == ERROR));
    let is_member = |name: &SyntaxNode| match (meaning, name.parent().map(|parent| parent.kind())) {
        (Meaning::Field(..), Some(FIELD_EXPR | RECORD_EXPR_FIELD | RECORD_PAT_FIELD)) => {
            holder.recorded(name).is_none()
        }
        (Meaning::Variant(..), Some(PATH)) => holder.meanings(name).is_empty() && !is_builtin(holder.db, old),
        _ => false,
    };
    is_unparsed || spelt(holder, old).iter().any(is_member)
}

fn changes_in(holder: &Item, meaning: &Meaning, old: &str, new: &str) -> Vec<(TextRange, String)> {
    let change = |name: SyntaxNode| {
        let text = match meaning {
            _ if !scope::is_shorthand(&name) => new.to_owned(),
            Meaning::Field(..) => format!("{new}: {old}"),
            _ => format!("{old}: {new}"),
        };
        holder.meanings(&name).contains(meaning).then(|| (name.text_range(), text))
    };
    // `#[sealed("f")]` names a fn in a string.
    let attrs = holder
        .parse
        .item()
        .into_iter()
        .flat_map(|item| item.attrs())
        .filter(|attr| attr.name().as_deref() == Some("sealed"));
    let builders = attrs
        .flat_map(|attr| attr.args())
        .filter(|arg| matches!(meaning, Meaning::Item(_)) && arg.string().as_deref() == Some(old));
    builders
        .map(|arg| (arg.syntax().text_range(), format!("\"{new}\"")))
        .chain(spelt(holder, old).into_iter().filter_map(change))
        .collect()
}

/// Whether the item still parses, and each variable is still bound by the same pattern or parameter.
fn keeps_meanings(holder: &Item, changes: &[(TextRange, String)]) -> bool {
    let mut text = holder.parse.syntax().to_string();
    changes.iter().rev().for_each(|(range, new)| text.replace_range(std::ops::Range::<usize>::from(*range), new));
    let after = thermite_syntax::parse_item(&text);
    let binders = |root: SyntaxNode| {
        let is_in = |node: &SyntaxNode, kind| node.parent().is_some_and(|parent| parent.kind() == kind);
        let is_short =
            |node: &SyntaxNode, kind| node.kind() == NAME_REF && is_in(node, kind) && scope::is_shorthand(node);
        let bound: Vec<_> =
            root.descendants().filter(|it| it.kind() == NAME || is_short(it, RECORD_PAT_FIELD)).collect();
        let uses = root
            .descendants()
            .filter(|it| (it.kind() == PATH_EXPR && !is_in(it, CALL_EXPR)) || is_short(it, RECORD_EXPR_FIELD));
        let binder = |name: SyntaxNode| {
            scope::bindings(&name)
                .find(|it| name.text() == it.name.as_str())
                .map(|it| bound.iter().position(|each| *each == it.node))
        };
        (uses.map(binder).collect::<Vec<_>>(), bound.len())
    };
    after.errors().len() <= holder.parse.errors().len() && binders(after.syntax()) == binders(holder.parse.syntax())
}
