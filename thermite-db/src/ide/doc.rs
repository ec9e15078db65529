//! All that a package shows its users: the public contracts, with their comments.

use serde::{Deserialize, Serialize};
use thermite_ladder::ir::{
    Name,
    builtin::{Builtin, PRELUDE_PACKAGE, PRELUDE_PREFIX, is_for_std, method_name},
    path::{qualified, unqualified},
};
use thermite_syntax::{AstNode, SyntaxKind::*, ast};

use crate::{
    base::{error::Error, report::ItemKind, spelling},
    driver::assemble::item_kind,
    queries::{
        db::{Db, Def, File, Inputs},
        items::{self, Place},
        packages, standard,
    },
};

/// The answer of [`crate::Snapshot::doc`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Doc {
    /// The name that its users write before `::`, or else the one in its manifest.
    pub package: String,
    /// The comments that open its files, unless one item was asked for.
    pub comment: String,
    /// In source order.
    pub items: Vec<Documented>,
}

/// One public item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Documented {
    /// Its name in its package.
    pub item: String,
    /// What sort of item it is.
    pub kind: ItemKind,
    /// The comment lines above it, as written. Nothing checks them.
    pub comment: String,
    /// Its text, without what a user cannot rely on: bodies, measures, and all that is opaque.
    pub declaration: String,
}

/// If there is no such package, a lone `package` is taken for an item of the one in hand.
pub(crate) fn doc(db: &dyn Db, package: Option<&str>, item: Option<&str>) -> Result<Doc, Error> {
    let inputs = Inputs::get(db);
    let (own, all) = (&inputs.about(db).package.name, &inputs.dependencies(db).all);
    if inputs.files(db).is_empty() {
        inputs.require_readable(db)?;
    }
    let (package, item) = match (package, item) {
        (Some(path), None) if let Some((package, item)) = path.split_once("::") => (package, Some(item)),
        (package, item) => (package.unwrap_or_default(), item),
    };
    let key = inputs.dependencies(db).uses.get(package.replace('-', "_").as_str()).map_or(package, Name::as_str);
    let (key, item) = match item {
        _ if key == PRELUDE_PACKAGE || key == standard::PACKAGE || all.contains_key(key) => (key, item),
        None if packages::is_defined(db, &key.into()) => ("", Some(key)),
        _ if key.is_empty() || key == own => ("", item),
        _ => {
            let known = Vec::from_iter(
                [own.as_str(), PRELUDE_PACKAGE, standard::PACKAGE].into_iter().chain(all.keys().map(Name::as_str)),
            );
            return Err(Error::Invalid(format!(
                "there is no package or item `{key}`; the packages are `{}`",
                known.join("`, `")
            )));
        }
    };
    let files = Vec::from_iter(inputs.every_file(db).filter(|file| file.package(db) == key));
    let places = files.iter().flat_map(|file| Place::all_in(db, *file));
    let mut items: Vec<Documented> = places.filter_map(|place| documented(db, place)).collect();
    items.extend(
        Builtin::ALL
            .iter()
            .filter(|it| key == PRELUDE_PACKAGE && **it != Builtin::Erased)
            .map(|builtin| of_builtin(*builtin)),
    );
    let mut comment = files.iter().map(|file| opening(db, *file)).collect();
    let is_method = |it: &Documented, name| key == PRELUDE_PACKAGE && method_name(&it.item) == Some(name);
    if let Some(item) = item {
        let suggestion = spelling::closest(item, items.iter().map(|it| &*it.item)).map(String::from);
        (comment, ()) = (String::new(), items.retain(|it| it.item == item || is_method(it, item)));
        if items.is_empty() && packages::is_defined(db, &qualified(key, item)) {
            return Err(Error::Invalid(format!("`{item}` is private; mark it `pub` to show it")));
        } else if items.is_empty() {
            return Err(Error::UnknownItem { name: item.into(), suggestion });
        }
    }
    Ok(Doc { package: if key.is_empty() { own.clone() } else { key.into() }, comment, items })
}

fn of_builtin(builtin: Builtin) -> Documented {
    let row = builtin.row();
    let comment = format!("// {}\n", row.contract);
    Documented { item: row.name.into(), kind: ItemKind::Fn, comment, declaration: row.signature() }
}

fn documented(db: &dyn Db, place: Place) -> Option<Documented> {
    let (name, kind) = place.definition(db).filter(|(name, _)| packages::is_public(db, Def::of(db, name)))?;
    if name.strip_prefix(PRELUDE_PREFIX).is_some_and(is_for_std) {
        return None;
    }
    let declaration = shown(&items::parse(db, place.text(db)).item()?);
    Some(Documented { item: unqualified(name).into(), kind: item_kind(kind), comment: place.comment(db), declaration })
}

fn shown(item: &ast::Item) -> String {
    let is_opaque = item.is_opaque();
    let is_hidden = |kind| match kind {
        DEC_CLAUSE | WITNESS => true,
        BLOCK if matches!(item, ast::Item::Fn(_) | ast::Item::Lemma(_)) => true,
        BLOCK | FIELD_LIST | INV_CLAUSE | SAME_CLAUSE => is_opaque,
        _ => false,
    };
    let mut text = String::new();
    for part in item.syntax().children_with_tokens() {
        if is_hidden(part.kind()) {
            text.truncate(text.trim_end().len());
        } else {
            text += &part.to_string();
        }
    }
    text.trim().lines().collect::<Vec<_>>().join("\n")
}

/// With no gap after it, a comment speaks of the first item.
fn opening(db: &dyn Db, file: File) -> String {
    let mut lines = file.text(db).trim_start_matches('\u{feff}').lines();
    let comment: Vec<&str> = lines.clone().take_while(|line| line.starts_with("//")).collect();
    let has_a_gap = lines.nth(comment.len()).is_some_and(|line| line.trim().is_empty());
    comment.into_iter().filter(|_| has_a_gap).flat_map(|line| [line, "\n"]).collect()
}
