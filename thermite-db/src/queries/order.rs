//! Keeps consts, types and signatures from being defined in terms of themselves.
//!
//! Lowering one of these may ask for others: an array length names a const, whose value names a type. What it can ask
//! for is bounded by the names in its text, so the cycles of those names are found first, and a question that stays
//! on the asker's own cycle is refused. Recursive types are on such a cycle, but ask nothing of each other.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use thermite_ladder::ir::{Name, path::package_of};
use thermite_syntax::{AstNode, SyntaxKind::*, SyntaxNode, ast};

use super::{
    MAX_DEFINITIONS,
    db::{Db, Def, is_prelude},
    items::{enums_with_variant, kind_of, names_in, parse_of},
    packages,
};
use crate::{base::graph, semantics::lower::DefKind};

/// Whether the const, type or signature of `asked` may need that of `asker`, which needs it.
pub(super) fn leads_back<'db>(db: &'db dyn Db, asker: Def<'db>, asked: Def<'db>) -> bool {
    let cycle = &standing(db, asked).cycle;
    asker == asked || (cycle.is_some() && *cycle == standing(db, asker).cycle)
}

/// Whether the chain of consts and types under an item is too long to follow.
pub(super) fn is_too_deep<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    !may_ask_for(db, def).is_empty() && standing(db, def).too_deep
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Position {
    /// The least name on its cycle.
    cycle: Option<Name>,
    too_deep: bool,
}

#[salsa::tracked]
fn standing<'db>(db: &'db dyn Db, def: Def<'db>) -> Position {
    // After an edit, the table of the whole package would have salsa go over every item again.
    let mut seen = 0;
    let near = graph::components([def.name(db).clone()], |name| {
        seen += 1;
        if seen <= graph::FEW { may_ask_for(db, Def::of(db, name)).to_vec() } else { Vec::new() }
    });
    let table =
        if seen <= graph::FEW { &standings_in(db, near) } else { standings(db, packages::key_of(db, def.name(db))) };
    table.get(def.name(db)).cloned().unwrap_or_default()
}

#[salsa::tracked]
fn standings<'db>(db: &'db dyn Db, package: Def<'db>) -> FxHashMap<Name, Position> {
    standings_in(
        db,
        graph::components(names_in(db, package).to_vec(), |name| may_ask_for(db, Def::of(db, name)).to_vec()),
    )
}

/// Holds only the names that are on a cycle or too deep.
fn standings_in(db: &dyn Db, components: Vec<graph::Component>) -> FxHashMap<Name, Position> {
    let is_const_or_type =
        |name: &Name| matches!(kind_of(db, Def::of(db, name)), Some(DefKind::Const | DefKind::Struct | DefKind::Enum));
    let depths = graph::depths(&components, is_const_or_type);
    let mut table = FxHashMap::default();
    for (component, depth) in components.into_iter().zip(depths) {
        let cycle = component.is_cycle.then(|| component.members[0].clone());
        let standing = Position { cycle, too_deep: depth > MAX_DEFINITIONS };
        if standing != Position::default() {
            table.extend(component.members.into_iter().map(|name| (name, standing.clone())));
        }
    }
    table
}

/// The items named in a const, in the fields of a type, or in the types of a signature.
#[salsa::tracked(returns(deref))]
pub(crate) fn may_ask_for<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Name> {
    // The prelude cannot name the package's items, and none of its types names another.
    let parse = parse_of(db, def).filter(|_| !is_prelude(def.name(db)));
    let Some(item) = parse.and_then(|parse| parse.item()) else { return Vec::new() };
    let roots: Vec<SyntaxNode> = match &item {
        ast::Item::Const(_) => vec![item.syntax().clone()],
        ast::Item::Struct(_) | ast::Item::Enum(_) => {
            item.syntax().children().filter(|node| matches!(node.kind(), FIELD_LIST | VARIANT_LIST)).collect()
        }
        ast::Item::Fn(_) | ast::Item::SpecFn(_) | ast::Item::Lemma(_) => {
            let types = item.params().map(|param| param.ty()).chain([item.ret_type().and_then(|ret| ret.ty())]);
            types.flatten().map(|ty| ty.syntax().clone()).collect()
        }
    };
    let references = roots.iter().flat_map(SyntaxNode::descendants).filter_map(ast::NameRef::cast);
    let names: BTreeSet<Name> =
        references.flat_map(|reference| items_meant_by(db, package_of(def.name(db)), &reference)).collect();
    names.into_iter().collect()
}

fn items_meant_by(db: &dyn Db, package: &str, reference: &ast::NameRef) -> Vec<Name> {
    let Some(parent) = reference.syntax().parent() else { return Vec::new() };
    let is_shorthand_field = matches!(parent.kind(), RECORD_EXPR_FIELD) && parent.children().count() == 1;
    if parent.kind() != PATH && !is_shorthand_field {
        return Vec::new();
    }
    let qualifier = reference.syntax().prev_sibling().filter(|_| !is_shorthand_field);
    let of_a_dependency =
        qualifier.and_then(|it| packages::core_name(db, package, &format!("{it}::{}", reference.text())));
    let Some(name) = of_a_dependency.or_else(|| packages::core_name(db, package, &reference.text())) else {
        return Vec::new();
    };
    let def = Def::of(db, &name);
    let is_called = parent.ancestors().nth(2).is_some_and(|node| node.kind() == CALL_EXPR);
    let is_meant = match kind_of(db, def) {
        Some(DefKind::Const | DefKind::Struct | DefKind::Enum) => true,
        Some(DefKind::Fn | DefKind::SpecFn | DefKind::Lemma) => is_called,
        None => false,
    };
    let is_a_type = parent.parent().is_some_and(|node| node.kind() == PATH_TYPE);
    let is_bare_path = !is_a_type && parent.kind() == PATH && parent.children().count() == 1;
    let owners = if is_bare_path { enums_with_variant(db, def) } else { &[] };
    owners.iter().cloned().chain(is_meant.then_some(name)).collect()
}
