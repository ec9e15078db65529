//! Each contract of one version against its namesake in the other.

use std::{collections::BTreeSet, sync::Mutex};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use thermite_ladder::{
    analyses::{
        machines::{self, Shape},
        refinement::{self, Refinement, Version},
    },
    ir::{Contract, Definitions, Name},
};
use thermite_syntax::ast::{self, AstNode};

use super::{Contrast, Distinction, Relation, Side, is_unchanged};
use crate::{
    base::{error::Error, report::ItemKind, workers::Pool},
    driver::digest,
    findings::remark::witness,
    queries::{
        db::{Database, Def, Inputs, is_prelude},
        items::{kind_of, parse_of},
        packages, parts,
        solver::ItemSolver,
        unit,
    },
    semantics::lower::DefKind,
    store::solver::lock,
};

pub(super) fn contrasts(old: Side, new: Side, threads: usize) -> Result<Vec<Contrast>, Error> {
    let [before, after] = [old, new].map(promises);
    // A dependency's contract that is no longer reached was never a promise of this package's.
    let gone = before.difference(&after).filter(|name| packages::is_own(name));
    let (names, found) = (Vec::from_iter(after.iter().chain(gone)), Mutex::new(FxHashMap::default()));
    Pool::new(threads.min(names.len()))?.for_each(&(old.0.clone(), new.0.clone()), &names, |(old, new), &name| {
        new.checkpoint();
        let contrast = contrast(old, new, name, [&before, &after].map(|it| it.contains(name)));
        lock(&found).insert(name, contrast);
    })?;
    Ok(names.iter().filter_map(|name| lock(&found).remove(name)).collect())
}

/// The fns and lemmas, and the spec fns that `forge.toml` claims of its machines.
pub(super) fn promises((db, report): Side) -> IndexSet<Name> {
    let declared = &Inputs::get(db).about(db).declared;
    let properties = declared
        .machines
        .values()
        .flat_map(|it| &it.properties)
        .chain(declared.systems.values().flat_map(|it| &it.properties));
    let properties: BTreeSet<&str> = properties.map(|property| &*property.text).collect();
    let items = report
        .items
        .iter()
        .filter(|it| matches!(it.kind, ItemKind::Fn | ItemKind::Lemma) || properties.contains(&*it.item));
    items.map(|item| Name::new(&item.item)).collect()
}

pub(super) fn contrast(old: &Database, new: &Database, name: &Name, is_in: [bool; 2]) -> Contrast {
    let (item, relation, weakens, identical) = (name.to_string(), Relation::Undecided, true, false);
    let undecided =
        Contrast { item, relation, weakens, identical, through: Vec::new(), reason: None, lost: None, gained: None };
    match is_in {
        [false, _] => return Contrast { relation: Relation::Added, weakens: false, ..undecided },
        [_, false] => return Contrast { relation: Relation::Removed, ..undecided },
        _ => {}
    }
    let reached: BTreeSet<Name> = [old, new].into_iter().flat_map(|db| reached(db, name)).collect();
    let through = reached.iter().filter(|it| digest::of_item(old, it) != digest::of_item(new, it)).map(Name::to_string);
    let undecided = Contrast { through: through.filter(|other| other != name).collect(), ..undecided };
    let same = Contrast { relation: Relation::Equivalent, weakens: false, identical: true, ..undecided.clone() };
    let compared = match (promise(old, name), promise(new, name)) {
        (Some(before), Some(after)) => compare(new, name, &before, &after),
        (None, None) if digest::of_contract(old, name) == digest::of_contract(new, name) => Ok(None),
        (None, _) => Err("the old one has an error or a hole, or is blocked".into()),
        (_, None) => Err("it has an error or a hole, or is blocked".into()),
    };
    let [kept, matched] = match compared {
        Ok(Some(directions)) => directions,
        Ok(None) => return same,
        Err(why) => return Contrast { reason: Some(why), ..undecided },
    };
    let (lost, gained) = (distinction(&kept), distinction(&matched));
    let (relation, reason) = match (&kept, &matched) {
        (Refinement::Proved, Refinement::Proved) => (Relation::Equivalent, None),
        (Refinement::Proved, Refinement::Undecided) => {
            (Relation::Undecided, Some("it is proved no weaker, and may be stronger"))
        }
        (Refinement::Proved, _) => (Relation::Stronger, None),
        (Refinement::Undecided, _) => {
            (Relation::Undecided, Some("it is neither proved nor refuted that it gives all that it did"))
        }
        (_, Refinement::Proved) => (Relation::Weaker, None),
        (_, Refinement::Undecided) => (Relation::Undecided, Some("it is weaker or incomparable")),
        _ => (Relation::Incomparable, None),
    };
    Contrast {
        relation,
        weakens: kept != Refinement::Proved,
        reason: reason.map(String::from),
        lost,
        gained,
        ..undecided
    }
}

/// A contract, with the definitions of its own version.
type Promise = (Contract, Definitions);

fn compare(db: &Database, name: &Name, old: &Promise, new: &Promise) -> Result<Option<[Refinement; 2]>, String> {
    let instantiated = |(contract, definitions): &Promise| {
        let mut contract = contract.clone();
        let definitions =
            definitions.instantiated_for(&mut contract).map_err(|_| "it has too many instances".to_owned())?;
        // What a contract means does not depend on who may see it.
        Ok::<_, String>((contract, Definitions { opaque: BTreeSet::new(), ..definitions }))
    };
    let (old, new) = (&instantiated(old)?, &instantiated(new)?);
    let [old, new] = [old, new].map(|(contract, definitions)| Version { contract, definitions });
    refinement::compare(old, new, Inputs::get(db).proving(db), &ItemSolver::new(db, name.clone()))
}

/// Whether what a step requires of the state alone still implies what it did. `None` if the two cannot be compared,
/// which the step's own contrast reports.
pub(super) fn keeps_state_requirement(old: &Database, new: &Database, step: &Name) -> Option<Refinement> {
    let of_states = |db| {
        let (contract, definitions) = promise(db, step)?;
        Shape::of(&contract).map(|_| (machines::claiming_of_states(&contract), definitions))
    };
    let directions = compare(new, step, &of_states(old)?, &of_states(new)?).ok()?;
    Some(directions.map_or(Refinement::Proved, |[kept, _]| kept))
}

/// Whether a struct's `inv` still implies what it did. Where the two cannot be compared, as after a new field, it must
/// have the same words, which name the same fields, spec fns and consts.
pub(super) fn keeps_invariant(old: &Database, new: &Database, name: &Name) -> bool {
    let [had, has] = [old, new].map(|db| {
        let definitions = unit::definitions(db, Def::of(db, name)).filter(|_| !parts::has_hole(db, Def::of(db, name)));
        definitions.and_then(|it| Some((refinement::giving(it.types.get(name)?), it.clone())))
    });
    let Some(had) = had.filter(|(_, had)| had.invariants.contains_key(name)) else { return true };
    let Some(has) = has.filter(|_| kind_of(new, Def::of(new, name)) == Some(DefKind::Struct)) else { return false };
    match compare(new, name, &had, &has) {
        Ok(directions) => directions.is_none_or(|[kept, _]| matches!(kept, Refinement::Proved)),
        Err(_) => {
            let [was, is] = [(old, &had.1), (new, &has.1)].map(|(db, definitions)| {
                let fields = &definitions.types[name].variants[0].fields;
                let field = |word: &String| fields.iter().find(|it| it.name == *word).map(|it| it.ty.clone());
                let words = words_of_invariant(db, name).unwrap_or_default();
                let under = digest::reached_by(db, name).into_iter().filter(|it| !definitions.types.contains_key(it));
                (Vec::from_iter(words.iter().map(field)), words, Vec::from_iter(under))
            });
            was == is && was.2.iter().all(|it| is_unchanged(old, new, it))
        }
    }
}

/// Whether an item's `same` clauses leave no more freedom than they did. Each must still stand in the same words, over
/// unchanged definitions, unless there is now no freedom at all. A struct that gains its first one gains freedom.
pub(super) fn keeps_same(old: &Database, new: &Database, name: &Name) -> bool {
    let [had, has] = [old, new].map(|db| {
        let clauses = parse_of(db, Def::of(db, name)).and_then(|parse| Some(parse.item()?.same_clauses()));
        clauses.into_iter().flatten().map(|clause| words_of(clause.syntax())).collect::<Vec<_>>()
    });
    let is_struct = kind_of(new, Def::of(new, name)) == Some(DefKind::Struct);
    let is_loose = parts::implementation(new, Def::of(new, name)).is_some_and(|it| it.value.loose.is_some());
    if had.is_empty() || (has.is_empty() && !is_loose) {
        return !is_struct || has.is_empty();
    }
    let is_named = |item: &Name| had.iter().flatten().any(|word| item == word);
    let named = parts::named_by_contract(old, Def::of(old, name))
        .into_iter()
        .chain(parts::dependencies(old, Def::of(old, name)).to_vec());
    let mut under = named.filter(is_named).flat_map(|it| [digest::reached_by(old, &it), vec![it]].concat());
    had.iter().all(|clause| has.contains(clause)) && under.all(|it| is_unchanged(old, new, &it))
}

fn words_of(node: &thermite_syntax::SyntaxNode) -> Vec<String> {
    let tokens = node.descendants_with_tokens().filter_map(|it| it.into_token());
    tokens.filter(|it| !it.kind().is_trivia()).map(|it| it.text().into()).collect()
}

fn words_of_invariant(db: &Database, name: &Name) -> Option<Vec<String>> {
    let clause = parse_of(db, Def::of(db, name))?.syntax().descendants().find_map(ast::InvClause::cast)?;
    Some(words_of(clause.syntax()))
}

fn distinction(refinement: &Refinement) -> Option<Distinction> {
    match refinement {
        Refinement::Refuses(found) => Some(Distinction { clause: "req".into(), witness: witness(found) }),
        Refinement::Allows(found) => Some(Distinction { clause: "ens".into(), witness: witness(found) }),
        Refinement::Proved | Refinement::Undecided => None,
    }
}

fn reached(db: &Database, name: &Name) -> Vec<Name> {
    match parts::spec_fn(db, Def::of(db, name)) {
        Some(_) => [digest::reached_by(db, name), vec![name.clone()]].concat(),
        None => digest::reached_by_contract(db, name),
    }
}

/// A contract with its own definitions: neither its body nor what only that mentions has any part in it.
pub(super) fn promise(db: &Database, name: &Name) -> Option<Promise> {
    let def = Def::of(db, name);
    let (contract, has_hole) = match (parts::contract(db, def), parts::spec_fn(db, def)) {
        (Some(part), _) => (Contract::clone(&part.value), part.mentions.has_hole),
        (_, Some(part)) => (refinement::claiming(&part.value), part.mentions.has_hole),
        _ => return None,
    };
    let mut definitions = Definitions::default();
    let named = parts::named_by_contract(db, def).into_iter().filter(|it| is_prelude(it));
    for other in reached(db, name).into_iter().chain(named) {
        let def = Def::of(db, &other);
        let own = unit::definitions(db, def).filter(|_| !parts::has_hole(db, def))?;
        unit::merge(&mut definitions, own.clone());
        if let Some(function) = parts::spec_fn(db, def) {
            definitions.facts.insert(function.value.name.clone(), unit::facts_of(db, def)?.to_vec());
        }
    }
    (!has_hole).then_some((contract, definitions))
}
