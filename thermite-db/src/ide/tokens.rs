//! The role of each word, for colouring.

use std::ops::Range;

use thermite_ladder::ir::builtin::Owner;
use thermite_syntax::{SyntaxKind::*, SyntaxNode, SyntaxToken};

use super::{
    Role,
    names::{Item, Meaning, is_name},
};
use crate::{
    queries::{db::Def, items},
    semantics::lower::DefKind,
};

pub(super) fn roles(item: &Item) -> Vec<(Range<usize>, Role)> {
    let tokens = item.parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter_map(|token| Some((item.span(token.text_range()).range, role(item, &token)?))).collect()
}

pub(super) fn role_of_kind(kind: DefKind) -> Role {
    match kind {
        DefKind::Fn | DefKind::SpecFn | DefKind::Lemma => Role::Function,
        DefKind::Struct | DefKind::Enum => Role::Type,
        DefKind::Const => Role::Const,
    }
}

fn role(item: &Item, token: &SyntaxToken) -> Option<Role> {
    let node = token.parent()?;
    match token.kind().spelling() {
        Some(word) => word.starts_with(char::is_alphabetic).then_some(Role::Keyword),
        None if node.kind() == HOLE_EXPR => Some(Role::Hole),
        None if is_name(&node) => {
            item.meanings(&node).first().map_or_else(|| by_place(&node), |meaning| by_meaning(item, &node, meaning))
        }
        None => None,
    }
}

fn by_meaning(item: &Item, name: &SyntaxNode, meaning: &Meaning) -> Option<Role> {
    Some(match meaning {
        Meaning::Item(_) if name.parent()?.kind() == METHOD_CALL_EXPR => Role::Method,
        Meaning::Item(name) => role_of_kind(items::kind_of(item.db, Def::of(item.db, name))?),
        Meaning::Variant(..) => Role::Variant,
        Meaning::Field(..) => Role::Field,
        Meaning::Builtin(builtin) if matches!(builtin.row().owner, Owner::Free | Owner::Path(_)) => Role::Function,
        Meaning::Builtin(_) => Role::Method,
        Meaning::Local(_) if item.declaration(meaning)?.1.parent()?.kind() == PARAM => Role::Parameter,
        Meaning::Local(_) => Role::Variable,
    })
}

/// Of what is built in, or not resolved.
fn by_place(name: &SyntaxNode) -> Option<Role> {
    match name.parent()?.kind() {
        PATH_TYPE => Some(Role::Type),
        PATH if name.next_sibling().is_some() => Some(Role::Type),
        PATH if matches!(&*name.to_string(), "Some" | "None" | "Ok" | "Err") => Some(Role::Variant),
        PATH if matches!(&*name.to_string(), "MIN" | "MAX") => Some(Role::Const),
        PATH if name.ancestors().nth(3)?.kind() == CALL_EXPR => Some(Role::Function),
        METHOD_CALL_EXPR => Some(Role::Method),
        ATTR | ATTR_ARG | EFFECT | BV_TAG => Some(Role::Annotation),
        _ => None,
    }
}
