//! What each name in an item means: locals by their scopes, items by the name table, and members as the lowering found.

use thermite_ladder::ir::{
    Name,
    builtin::{Builtin, METHOD_PREFIXES, Owner, PRELUDE_PREFIX},
    path::qualified,
};
use thermite_syntax::{AstNode, Parse, SyntaxKind::*, SyntaxNode, SyntaxToken, TextRange, TextSize, ast};

use super::{
    Span,
    scope::{self, Binding},
};
use crate::{
    queries::{
        db::{Db, Def, is_prelude},
        items::{self, Place},
        packages, parts, standard,
    },
    semantics::lower::{Lookup, Member, SourceMap},
};

/// One item of a file, or text that is none.
pub(super) struct Item<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) place: Place,
    pub(super) parse: &'db Parse,
    pub(super) maps: Vec<&'db SourceMap>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Meaning {
    /// Where it is bound, in the same item.
    Local(TextRange),
    /// A core name, so the prelude's have their prefix.
    Item(Name),
    /// Its enum, and its name.
    Variant(Name, Name),
    /// Its struct or enum, its variant, and its name.
    Field(Name, Name, Name),
    Builtin(Builtin),
}

fn name_of(node: &SyntaxNode) -> Name {
    node.children().find(|child| child.kind() == NAME).map(|name| name.to_string()).unwrap_or_default().into()
}

pub(super) fn is_name(node: &SyntaxNode) -> bool {
    matches!(node.kind(), NAME | NAME_REF)
}

impl<'db> Item<'db> {
    pub(super) fn at(db: &'db dyn Db, place: Place) -> Item<'db> {
        let maps = place.definition(db).map(|(name, _)| parts::source_maps(db, Def::of(db, name))).unwrap_or_default();
        Item { db, place, parse: items::parse(db, place.text(db)), maps }
    }

    pub(super) fn named(db: &'db dyn Db, name: &Name) -> Option<Item<'db>> {
        items::places(db, Def::of(db, name)).next().map(|place| Item::at(db, place))
    }

    pub(super) fn start(&self) -> usize {
        self.place.span(self.db).range.start().into()
    }

    pub(super) fn span(&self, range: TextRange) -> Span {
        let range = self.start() + usize::from(range.start())..self.start() + usize::from(range.end());
        Span { file: self.place.file.path(self.db).clone(), range }
    }

    /// A name or a hole that touches an offset of the file.
    pub(super) fn token_at(&self, offset: usize) -> Option<SyntaxToken> {
        let (root, offset) = (self.parse.syntax(), TextSize::try_from(offset.checked_sub(self.start())?).ok()?);
        let mut tokens = (offset <= root.text_range().end()).then(|| root.token_at_offset(offset))?;
        tokens.find(|token| token.parent().is_some_and(|node| is_name(&node) || node.kind() == HOLE_EXPR))
    }

    pub(super) fn meaning_at(&self, offset: usize) -> Option<(SyntaxNode, Meaning)> {
        let name = self.token_at(offset)?.parent().filter(is_name)?;
        Some((name.clone(), self.meanings(&name).into_iter().next()?))
    }

    /// `x` in `Point { x }` has two: the local, and the field.
    pub(super) fn meanings(&self, name: &SyntaxNode) -> Vec<Meaning> {
        let Some(parent) = name.parent() else { return Vec::new() };
        let text = Name::from(name.to_string());
        let shorthand = scope::is_shorthand(name).then(|| match parent.kind() {
            RECORD_PAT_FIELD => Some(self.of_binding(&scope::declared_by(name))),
            _ => self.local(name, &text).or_else(|| self.item(&text)),
        });
        let own = match (name.kind(), parent.kind()) {
            (NAME, FN | SPEC_FN | LEMMA | STRUCT | ENUM | CONST) => Some(Meaning::Item(self.own(&text))),
            (NAME, VARIANT) => {
                parent.ancestors().nth(2).map(|owner| Meaning::Variant(self.own(&name_of(&owner)), text))
            }
            (NAME, TYPE_PARAM) => Some(Meaning::Local(name.text_range())),
            (NAME, _) => Some(self.of_binding(&scope::declared_by(name))),
            (_, PATH) => self.of_path(name, &parent, &text),
            (_, METHOD_CALL_EXPR) => {
                let in_the_prelude =
                    |(_, prefix): &(_, &str)| self.defined(format!("{PRELUDE_PREFIX}{prefix}{text}").into());
                self.member(name, &text).or_else(|| METHOD_PREFIXES.iter().find_map(in_the_prelude))
            }
            (_, FIELD_EXPR | RECORD_EXPR_FIELD | RECORD_PAT_FIELD) => self.member(name, &text),
            _ => None,
        };
        shorthand.flatten().into_iter().chain(own).collect()
    }

    fn of_binding(&self, binding: &Binding) -> Meaning {
        let Some(field) = binding.node.parent().filter(|parent| parent.kind() == FIELD) else {
            return Meaning::Local(binding.node.text_range());
        };
        let owner = |kinds: [_; 2]| {
            field.ancestors().find(|it| kinds.contains(&it.kind())).map(|it| name_of(&it)).unwrap_or_default()
        };
        let is_in_a_variant = field.ancestors().any(|it| it.kind() == VARIANT);
        let variant = if is_in_a_variant { owner([VARIANT; 2]) } else { self.own(&owner([STRUCT; 2])) };
        Meaning::Field(self.own(&owner([STRUCT, ENUM])), variant, binding.name.clone())
    }

    fn local(&self, name: &SyntaxNode, text: &Name) -> Option<Meaning> {
        // `old` and `final` look past a binding that hides the parameter.
        let call = name.ancestors().nth(4).and_then(ast::CallExpr::cast).and_then(|call| call.callee());
        let wants_parameter = call.is_some_and(|callee| matches!(&*callee.syntax().to_string(), "old" | "final"));
        let binding =
            scope::bindings(name).find(|binding| binding.name == *text && (!wants_parameter || binding.is_parameter()));
        binding.map(|binding| self.of_binding(&binding))
    }

    /// The core name of an item of the same package.
    fn own(&self, name: &str) -> Name {
        qualified(self.place.file.package(self.db), name)
    }

    fn defined(&self, name: Name) -> Option<Meaning> {
        (items::lookup(self.db, Def::of(self.db, &name)) != Lookup::Missing).then_some(Meaning::Item(name))
    }

    fn item(&self, text: &Name) -> Option<Meaning> {
        self.defined(self.own(text)).or_else(|| self.defined(format!("{PRELUDE_PREFIX}{text}").into()))
    }

    fn type_parameter(&self, text: &Name) -> Option<Meaning> {
        let name = self.parse.item()?.type_params().filter_map(|it| it.name()).find(|name| name.text() == *text)?;
        Some(Meaning::Local(name.syntax().text_range()))
    }

    pub(super) fn recorded(&self, name: &SyntaxNode) -> Option<&'db Member> {
        self.maps
            .iter()
            .flat_map(|map| &map.members)
            .find(|(end, _)| *end == name.text_range().end())
            .map(|(_, member)| member)
    }

    fn member(&self, name: &SyntaxNode, text: &Name) -> Option<Meaning> {
        match self.recorded(name)?.clone() {
            Member::Field(owner, variant) => Some(Meaning::Field(owner, variant, text.clone())),
            Member::Variant(owner) => Some(Meaning::Variant(owner, text.clone())),
            Member::Method(builtin) => Some(Meaning::Builtin(builtin)),
            Member::Missing(..) => None,
        }
    }

    fn of_path(&self, name: &SyntaxNode, path: &SyntaxNode, text: &Name) -> Option<Meaning> {
        let qualifier = name.prev_sibling().map(|qualifier| Name::from(qualifier.to_string()));
        let package = self.place.file.package(self.db);
        let foreign = qualifier.as_ref().and_then(|it| packages::core_name(self.db, package, &format!("{it}::{text}")));
        if let Some(foreign) = foreign.and_then(|name| self.defined(name)) {
            return Some(foreign);
        } else if name.next_sibling().is_some() || path.parent().is_some_and(|it| it.kind() == PATH_TYPE) {
            return self.type_parameter(text).or_else(|| self.item(text));
        }
        let expr = path.parent().filter(|parent| parent.kind() == PATH_EXPR && qualifier.is_none());
        let is_variable = expr.is_some_and(|expr| expr.parent().is_none_or(|call| call.kind() != CALL_EXPR));
        let is_owner = |owner: &Owner| match owner {
            Owner::Path(owner) => qualifier.as_deref() == Some(owner),
            _ => *owner == Owner::Free && qualifier.is_none(),
        };
        let builtin = || {
            Builtin::ALL
                .iter()
                .find(|it| it.row().name == text && is_owner(&it.row().owner))
                .copied()
                .map(Meaning::Builtin)
        };
        let variant = || {
            let owners = items::enums_with_variant(self.db, Def::of(self.db, &self.own(text)));
            let owner = owners.iter().find(|owner| {
                qualifier.as_ref().map_or(owners.len() == 1 && self.maps.is_empty(), |it| self.own(it) == **owner)
            });
            owner.map(|owner| Meaning::Variant(owner.clone(), text.clone()))
        };
        (is_variable.then(|| self.local(name, text)).flatten())
            .or_else(|| self.member(name, text))
            .or_else(|| self.item(text).filter(|_| qualifier.is_none()))
            .or_else(variant)
            .or_else(builtin)
    }

    /// The item that defines it, and the name that does.
    pub(super) fn declaration(&self, meaning: &Meaning) -> Option<(Item<'db>, SyntaxNode)> {
        let owner = match meaning {
            Meaning::Local(range) => {
                let node = self
                    .parse
                    .syntax()
                    .covering_element(*range)
                    .ancestors()
                    .find(|node| is_name(node) || node.kind() == RET_TYPE);
                return Some((Item::at(self.db, self.place), node?));
            }
            Meaning::Item(owner) | Meaning::Variant(owner, _) | Meaning::Field(owner, ..) => {
                Item::named(self.db, owner)?
            }
            Meaning::Builtin(_) => return None,
        };
        let mut names = owner.parse.syntax().descendants().filter(|node| node.kind() == NAME);
        let name = names.find(|name| matches!(meaning, Meaning::Item(_)) || owner.meanings(name).contains(meaning))?;
        Some((owner, name))
    }

    pub(super) fn definition(&self, meaning: &Meaning) -> Option<Span> {
        let (owner, name) =
            self.declaration(meaning).filter(|_| !matches!(meaning, Meaning::Item(name) | Meaning::Variant(name, _) if is_prelude(name) || standard::owns(name)))?;
        Some(owner.span(name.text_range()))
    }
}
