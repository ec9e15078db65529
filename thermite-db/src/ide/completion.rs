//! The names that may stand at a place, and the call that a place is in.
//!
//! Text that is being typed rarely parses. So a stand-in name is put at the place, and a few endings are tried.

use thermite_ladder::ir::path::unqualified;
use thermite_ladder::ir::{
    IntTy, Name,
    builtin::{Builtin, METHOD_PREFIXES, Owner, PRELUDE_PREFIX, Usage, method_name},
};
use thermite_syntax::{AstNode, Parse, SyntaxKind::*, SyntaxNode, TextRange, edit, parse_item};

use super::{Completion, Role, Signature, names::Item, scope, tokens::role_of_kind};
use crate::queries::packages;
use crate::{
    queries::{
        db::{Db, Def, File},
        items::{self, Place, declaration},
        parts, world,
    },
    semantics::lower::{Combinator, DefKind, FOR_FNS, FOR_STRUCTS, Member, SourceMap},
};

const STAND_IN: &str = "standing_in";
/// What may be missing after it: the end of a statement or of a head, or further arguments.
const ENDINGS: [&str; 7] = ["", ";", " {}", " => {}", ", ?0", ", ?0, ?0", ", ?0, ?0, ?0"];
const OF_ITEMS: &str = "pub fn spec lemma struct enum const";
const OF_HEADS: &str = "req ens fx dec inv";
const OF_BODIES: &str = "let mut if else match while for loop return break continue assert true false inv dec";
const OF_SPECS: &str = "if else match let true false forall exists old final";
const EFFECTS: &str = "pure alloc panic diverge time rand term read write net platform stdin stdout stderr";
const TYPES: &str = "bool String Vec Option Result Box Map";

fn words(words: &'static str, role: Role) -> impl Iterator<Item = Completion> {
    words.split(' ').map(move |word| entry(word, role, None))
}

fn entry(label: &str, role: Role, detail: Option<String>) -> Completion {
    Completion { label: label.into(), role, detail }
}

/// The item with the stand-in at `offset`, and that name: in each ending that parses; else in the one that parses furthest.
fn drafts(text: &str, offset: usize) -> Vec<(Parse, SyntaxNode)> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = (text[..offset].trim_end_matches(is_in_word), text[offset..].trim_start_matches(is_in_word));
    let mut closers = String::new();
    for (_, range) in thermite_syntax::tokens(before) {
        match "([{".find(&before[range]) {
            Some(bracket) => closers.insert_str(0, &")]}"[bracket..=bracket]),
            None if closers.starts_with(&before[range]) => drop(closers.remove(0)),
            None => {}
        }
    }
    let (inner, outer) = closers.split_at(closers.find('}').unwrap_or(closers.len()));
    let endings = ENDINGS.iter().flat_map(|ending| {
        [format!("{ending}{after}"), format!("{inner}{ending}{after}"), format!("{inner}{ending}{outer}")]
    });
    let mut drafts: Vec<Parse> = endings.map(|ending| completed(&format!("{before}{STAND_IN}{ending}"))).collect();
    drafts.sort_by_key(|parse| parse.errors().first().map(|error| std::cmp::Reverse(error.range.start())));
    drafts.truncate(drafts.partition_point(|parse| parse.errors().is_empty()).max(1));
    let with_name = |parse: Parse| {
        let mut tokens = parse.syntax().descendants_with_tokens().filter_map(|it| it.into_token());
        let name = tokens
            .find(|it| it.text().starts_with(STAND_IN) && usize::from(it.text_range().start()) >= before.len())?;
        Some((parse, name.parent().filter(|_| name.kind() == IDENT && name.text() == STAND_IN)?))
    };
    drafts.into_iter().filter_map(with_name).collect()
}

/// A fn that is typed as in Rust has no contract, and its loops no invariants.
fn completed(draft: &str) -> Parse {
    let parse = parse_item(draft);
    if parse.missing_clauses().is_empty() { parse } else { parse_item(&edit::with_missing_clauses(&parse)) }
}

pub(super) fn completions(db: &dyn Db, file: File, offset: usize) -> Vec<Completion> {
    let Some(place) = Place::at(db, file, offset) else { return words(OF_ITEMS, Role::Keyword).collect() };
    let range = std::ops::Range::<usize>::from(place.span(db).range);
    let (text, offset) = (&file.text(db)[range.start..range.end.max(offset)], offset - range.start);
    let def = place.definition(db).map(|(name, _)| Def::of(db, name)).filter(|def| items::kind_of(db, *def).is_some());
    let mut each = drafts(text, offset).into_iter().map(|(parse, name)| {
        let maps = def.filter(|_| parse.errors().is_empty()).map(|def| world::source_maps_of_draft(db, def, &parse));
        completions_at(db, &maps.unwrap_or_default(), &name, &text[..offset])
    });
    let (mut found, mut seen) =
        (each.find(|found| !found.is_empty()).unwrap_or_default(), rustc_hash::FxHashSet::default());
    found.retain(|completion| seen.insert((completion.label.clone(), completion.role)));
    found
}

fn completions_at(db: &dyn Db, maps: &[SourceMap], name: &SyntaxNode, before: &str) -> Vec<Completion> {
    match (name.kind(), name.parent().map(|parent| parent.kind())) {
        (NAME, Some(BINDING_PAT)) => variants(db, None)
            .chain(declared(db, |kind| matches!(kind, DefKind::Enum | DefKind::Const | DefKind::Struct)))
            .collect(),
        (NAME, _) => Vec::new(),
        (NAME_REF, Some(FIELD_EXPR | METHOD_CALL_EXPR | RECORD_EXPR_FIELD | RECORD_PAT_FIELD)) => members(maps, name),
        (NAME_REF, Some(PATH)) if let Some(owner) = name.prev_sibling() => {
            let foreign =
                owner.prev_sibling().and_then(|package| packages::core_name(db, "", &format!("{package}::{owner}")));
            under(db, &foreign.unwrap_or(owner.to_string().into()))
        }
        (NAME_REF, Some(PATH)) if name.ancestors().nth(2).is_some_and(|it| it.kind() == PATH_TYPE) => {
            let params =
                name.ancestors().filter_map(thermite_syntax::ast::Item::cast).flat_map(|item| item.type_params());
            let params = params.filter_map(|param| Some(entry(&param.name()?.text(), Role::Type, None)));
            params.chain(types(db, scope::is_in_spec(name))).collect()
        }
        (NAME_REF, Some(TYPE_PARAM)) => words("Ord Clone Copy", Role::Type).collect(),
        (NAME_REF, Some(PATH)) => values(db, maps, name),
        (NAME_REF, Some(ATTR)) => {
            FOR_FNS.iter().chain(&FOR_STRUCTS).map(|name| entry(name, Role::Annotation, None)).collect()
        }
        _ if follows_fx(before) => words(EFFECTS, Role::Annotation).collect(),
        _ => words(OF_ITEMS, Role::Keyword).chain(words(OF_HEADS, Role::Keyword)).collect(),
    }
}

fn follows_fx(before: &str) -> bool {
    let kinds: Vec<_> = thermite_syntax::tokens(before).map(|(kind, _)| kind).collect();
    kinds.iter().rev().find(|kind| kind.is_reserved_word() || matches!(kind.spelling(), Some("{" | ";")))
        == Some(&FX_KW)
}

fn members(maps: &[SourceMap], name: &SyntaxNode) -> Vec<Completion> {
    let found = maps.iter().flat_map(|map| &map.members).find(|(end, _)| *end == name.text_range().end());
    let Some((_, Member::Missing(fields, methods))) = found else { return Vec::new() };
    let fields = fields.iter().map(|field| entry(field, Role::Field, None));
    fields.chain(methods.iter().map(|method| entry(method, Role::Method, None))).collect()
}

/// The package's items and the prelude's, of some kinds.
fn declared(db: &dyn Db, is_wanted: impl Fn(DefKind) -> bool) -> impl Iterator<Item = Completion> {
    let names = items::package_names(db).iter().chain(items::prelude_names(db).filter(|name| items::is_nameable(name)));
    names
        .filter_map(move |name| {
            let kind = items::kind_of(db, Def::of(db, name)).filter(|kind| is_wanted(*kind))?;
            Some(entry(
                name.trim_start_matches(PRELUDE_PREFIX),
                role_of_kind(kind),
                head_of(db, name).map(|(label, _)| label),
            ))
        })
        .chain(
            packages::uses(db, packages::key_of(db, ""))
                .keys()
                .map(|key| entry(key, Role::Type, Some("package".into()))),
        )
}

fn variants(db: &dyn Db, owner: Option<&Name>) -> impl Iterator<Item = Completion> {
    let names = items::names_in(db, packages::key_of(db, owner.map_or("", Name::as_str)));
    let owners = names.iter().filter(move |name| owner.is_none_or(|owner| owner == *name));
    let enums = owners.filter(|name| items::kind_of(db, Def::of(db, name)) == Some(DefKind::Enum));
    let defs = enums.filter_map(|name| parts::type_def(db, Def::of(db, name))).map(|def| &def.value);
    let own = defs.flat_map(|def| {
        def.variants.iter().map(|variant| entry(&variant.name, Role::Variant, Some(def.name.to_string())))
    });
    own.chain(words("Some None Ok Err", Role::Variant).filter(move |_| owner.is_none()))
}

fn types(db: &dyn Db, is_in_spec: bool) -> Vec<Completion> {
    let integers =
        IntTy::ALL.iter().filter(|ty| is_in_spec || ty.bits().is_some()).map(|ty| entry(ty.name(), Role::Type, None));
    declared(db, |kind| matches!(kind, DefKind::Struct | DefKind::Enum))
        .chain(integers)
        .chain(words(TYPES, Role::Type))
        .collect()
}

fn under(db: &dyn Db, owner: &Name) -> Vec<Completion> {
    let rows = Builtin::ALL
        .iter()
        .map(|builtin| builtin.row())
        .filter(|row| matches!(row.owner, Owner::Path(it) if it == owner));
    let limits =
        words("MIN MAX", Role::Const).filter(|_| IntTy::ALL.iter().any(|ty| ty.name() == owner && ty.bits().is_some()));
    let package = packages::uses(db, packages::key_of(db, "")).get(owner);
    let foreign =
        package.into_iter().flat_map(|package| items::names_in(db, Def::of(db, package))).filter_map(|name| {
            let kind = items::kind_of(db, Def::of(db, name)).filter(|_| packages::is_public(db, Def::of(db, name)))?;
            Some(entry(unqualified(name), role_of_kind(kind), head_of(db, name).map(|(label, _)| label)))
        });
    variants(db, Some(owner))
        .chain(foreign)
        .chain(rows.map(|row| entry(row.name, Role::Function, Some(row.signature()))))
        .chain(limits)
        .collect()
}

fn values(db: &dyn Db, maps: &[SourceMap], name: &SyntaxNode) -> Vec<Completion> {
    let (is_in_spec, maps) = (scope::is_in_spec(name), Vec::from_iter(maps));
    let locals = scope::visible(name).into_iter().filter(|binding| is_in_spec || !scope::is_in_spec(&binding.node));
    let locals = locals
        .map(|it| entry(&it.name, if it.is_parameter() { Role::Parameter } else { Role::Variable }, it.type_in(&maps)));
    let items = declared(db, |kind| kind != if is_in_spec { DefKind::Fn } else { DefKind::SpecFn });
    let rows = Builtin::ALL
        .iter()
        .map(|builtin| builtin.row())
        .filter(|row| row.owner == Owner::Free && (row.usage == Usage::Spec) == is_in_spec);
    let builtins = rows.map(|row| entry(row.name, Role::Function, Some(row.signature())));
    let combinators = Combinator::names().filter(|_| is_in_spec).map(|name| entry(name, Role::Function, None));
    let keywords = words(if is_in_spec { OF_SPECS } else { OF_BODIES }, Role::Keyword);
    locals
        .chain(items)
        .chain(variants(db, None))
        .chain(builtins)
        .chain(combinators)
        .chain(words("Vec Map String Box", Role::Type))
        .chain(keywords)
        .collect()
}

/// A callable's label, and its parameters.
fn head_of(db: &dyn Db, name: &Name) -> Option<(String, Vec<String>)> {
    let item = items::parse_of(db, Def::of(db, name))?.item()?;
    let method = name.strip_prefix(PRELUDE_PREFIX).and_then(method_name);
    let parameters: Vec<String> =
        item.params().skip(method.is_some().into()).map(|param| param.syntax().to_string()).collect();
    let returns = item.ret_type().map(|returns| format!(" {}", returns.syntax())).unwrap_or_default();
    let name = name.trim_start_matches(PRELUDE_PREFIX);
    let label = format!("{}({}){returns}", method.unwrap_or(name), parameters.join(", "));
    item.syntax().children().any(|child| child.kind() == PARAM_LIST).then_some((label, parameters))
}

/// It goes by the tokens, since a call that is being typed does not parse.
pub(super) fn signature(item: &Item, offset: usize) -> Option<Signature> {
    let before = &item.place.file.text(item.db)[item.start()..offset];
    let tokens: Vec<&str> = thermite_syntax::tokens(before).map(|(_, range): (_, TextRange)| &before[range]).collect();
    let (mut depth, mut active, mut is_in_closure) = (0, 0, false);
    for (at, token) in tokens.iter().enumerate().rev() {
        match (*token, depth) {
            (")" | "]" | "}", _) => depth += 1,
            ("(", 0) if let Some(signature) = callee(item.db, &tokens[..at]) => {
                return Some(Signature { active, ..signature });
            }
            ("(" | "[" | "{", 0) => active = 0,
            ("(" | "[" | "{", _) => depth -= 1,
            ("|", 0) => {
                is_in_closure = !is_in_closure
                    && !matches!(tokens.get(at.wrapping_sub(1)), Some(&("," | "(")))
                    && tokens[..at].iter().rev().take(4).any(|it| *it == "|")
            }
            (",", 0) => active += usize::from(!is_in_closure),
            (";", 0) => return None,
            _ => {}
        }
    }
    None
}

/// `before` ends just before the `(`.
fn callee(db: &dyn Db, before: &[&str]) -> Option<Signature> {
    let (name, before) = before.split_last().filter(|(_, before)| !matches!(before.last(), Some(&("fn" | "lemma"))))?;
    let is_method = before.last() == Some(&".");
    let names = if is_method {
        METHOD_PREFIXES.map(|(_, prefix)| format!("{PRELUDE_PREFIX}{prefix}{name}")).into()
    } else if let [.., package, "::"] = before {
        Vec::from_iter(packages::core_name(db, "", &format!("{package}::{name}")).map(String::from))
    } else {
        vec![name.to_string(), format!("{PRELUDE_PREFIX}{name}")]
    };
    let declared = names.iter().map(Name::from).find_map(|name| Some((head_of(db, &name)?, declaration(db, &name))));
    let is_meant = |owner: Owner| match owner {
        Owner::Path(owner) => before.ends_with(&[owner, "::"]),
        _ => (owner == Owner::Free) != is_method,
    };
    let builtin = Builtin::ALL
        .iter()
        .map(|builtin| builtin.row())
        .find(|row| row.name == *name && is_meant(row.owner))
        .map(|row| {
            (
                (row.signature(), row.params.iter().map(|(name, shape)| format!("{name}: {}", shape.name())).collect()),
                row.contract.to_owned(),
            )
        });
    let combinator = Combinator::named(name).filter(|_| !is_method).map(|it| {
        (
            (
                format!("{name}({})", it.parameters().join(", ")),
                it.parameters().iter().map(|it| it.to_string()).collect(),
            ),
            String::new(),
        )
    });
    let ((label, parameters), contract) =
        if is_method { builtin.or(declared) } else { declared.or(builtin).or(combinator) }?;
    Some(Signature { label, parameters, active: 0, contract })
}
