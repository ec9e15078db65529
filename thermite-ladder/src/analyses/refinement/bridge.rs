//! One set of definitions for two versions of a contract. An old spec fn that means something else gets another name,
//! and a struct's `inv` that has changed becomes a part of each version's own clauses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::Version;
use crate::ir::generics::item_of;
use crate::{
    ir::{
        Clause, Contract, Definitions, Domain, Expr, ExprKind, Fact, Invariant, Local, LocalId, Name, NodeId, Pat,
        PatKind, Quantifier, QuantifierKind, SpecFn, Stmt, Subject, Ty, Unit,
    },
    search::variant::{build, made_up},
    solver::Solver,
    verify::{attempts::Session, questions, settings::Settings},
};

pub(super) struct Bridge {
    pub(super) definitions: Definitions,
    pub(super) old: Contract,
    pub(super) new: Contract,
}

impl Bridge {
    /// `None` if nothing differs.
    pub(super) fn between(
        old: &Version,
        new: &Version,
        settings: &Settings,
        solver: &dyn Solver,
    ) -> Result<Option<Bridge>, String> {
        let (contract, definitions) = under_new_names(old, new.definitions);
        let old = Version { contract: &contract, definitions: &definitions };
        let (before, after) = (old.definitions, new.definitions);
        let shape = |it: &crate::ir::TypeDef| it.variants.clone();
        if let Some((name, _)) =
            before.types.iter().find(|(name, it)| after.types.get(*name).is_some_and(|new| shape(new) != shape(it)))
        {
            return Err(format!("the type `{name}` has changed"));
        }
        let mut definitions = Definitions { contracts: BTreeMap::new(), ..after.clone() };
        definitions.types.extend(
            before
                .types
                .iter()
                .filter(|(name, _)| !after.types.contains_key(*name))
                .map(|(a, b)| (a.clone(), b.clone())),
        );
        let changed = changed_spec_fns(before, after, &BTreeSet::new());
        let invariants = |changed: &BTreeSet<Name>| -> BTreeSet<Name> {
            let form = |all: &Definitions, name: &Name, changed: &BTreeSet<Name>| {
                all.invariants.get(name).map(|it| (it.clause.tag, bare(&renamed(&it.clause.expr, changed))))
            };
            let nothing = BTreeSet::new();
            let names = before.invariants.keys().chain(after.invariants.keys());
            let shared = names.filter(|name| [before, after].iter().all(|it| it.types.contains_key(item_of(name))));
            shared.filter(|name| form(before, name, changed) != form(after, name, &nothing)).cloned().collect()
        };
        if invariants(&changed).is_empty() && clauses(old.contract, &changed) == clauses(new.contract, &BTreeSet::new())
        {
            return Ok(None);
        }
        let changed = not_equivalent(before, &definitions, changed, &Session::new(settings, solver));
        add_old(&mut definitions, before, &changed);
        let restated = invariants(&changed);
        if let Some(name) = restated.iter().find(|name| item_of(name) != *name) {
            return Err(format!("the `inv` of the generic struct `{}` has changed", item_of(name)));
        }
        definitions.invariants.retain(|name, _| !restated.contains(name));
        let mut old_contract = old.contract.clone();
        let exprs =
            old_contract.requires.iter_mut().chain(old_contract.ensures.iter_mut().map(|clause| &mut clause.expr));
        exprs.for_each(|expr| *expr = renamed(expr, &changed));
        let old = with_invariants(old_contract, (before, &changed), &restated, &mut definitions)?;
        let new = with_invariants(new.contract.clone(), (after, &BTreeSet::new()), &restated, &mut definitions)?;
        Ok(Some(Bridge { definitions, old, new }))
    }
}

fn old_name(name: &str) -> Name {
    format!("old::{name}").into()
}

fn renamed(expr: &Expr, changed: &BTreeSet<Name>) -> Expr {
    calling(expr, &|name| changed.contains(name).then(|| old_name(name)))
}

fn calling(expr: &Expr, other: &dyn Fn(&Name) -> Option<Name>) -> Expr {
    fn rename(expr: &mut Expr, other: &dyn Fn(&Name) -> Option<Name>) {
        if let ExprKind::SpecCall(name, _) = &mut expr.kind
            && let Some(other) = other(name)
        {
            *name = other;
        }
        expr.each_child_mut(|child| rename(child, other));
    }
    let mut copy = expr.clone();
    rename(&mut copy, other);
    copy
}

/// The old version, with the new name of each spec fn that was only renamed. That name was free, so nothing changes meaning.
fn under_new_names(old: &Version, after: &Definitions) -> (Contract, Definitions) {
    let (mut contract, mut before) = (old.contract.clone(), old.definitions.clone());
    while let Some((from, to)) = a_renaming(&before, after) {
        let moved = |name: &Name| if *name == from { to.clone() } else { name.clone() };
        let rewrite = |expr: &mut Expr| *expr = calling(expr, &|name| Some(moved(name)));
        contract
            .requires
            .iter_mut()
            .chain(contract.ensures.iter_mut().map(|clause| &mut clause.expr))
            .for_each(rewrite);
        before.invariants.values_mut().for_each(|invariant| rewrite(&mut Arc::make_mut(invariant).clause.expr));
        for (name, mut function) in std::mem::take(&mut before.spec_fns) {
            let SpecFn { name: own, body, measure, .. } = Arc::make_mut(&mut function);
            *own = moved(own);
            measure.iter_mut().chain([body]).for_each(rewrite);
            before.spec_fns.insert(moved(&name), function);
        }
        before.facts.remove(&from);
    }
    (contract, before)
}

fn a_renaming(before: &Definitions, after: &Definitions) -> Option<(Name, Name)> {
    let mut gone = before.spec_fns.iter().filter(|(name, _)| !after.spec_fns.contains_key(*name));
    gone.find_map(|(from, old)| {
        let body_as = |to: &Name| bare(&calling(&old.body, &|name| (name == from).then(|| to.clone())));
        let mut added = after.spec_fns.iter().filter(|(name, _)| !before.spec_fns.contains_key(*name));
        let (to, _) = added.find(|(to, new)| types_of(old) == types_of(new) && body_as(to) == bare(&new.body))?;
        Some((from.clone(), to.clone()))
    })
}

/// Without the ids of its nodes, which a change elsewhere in the item moves.
fn bare(expr: &Expr) -> Expr {
    fn of_pattern(pat: &mut Pat) {
        pat.id = NodeId(0);
        match &mut pat.kind {
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => {}
            PatKind::Construct { fields, .. } => fields.iter_mut().for_each(|(_, field)| of_pattern(field)),
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter_mut().chain(rest.as_deref_mut()).chain(suffix).for_each(of_pattern)
            }
            PatKind::Or(alternatives) => alternatives.iter_mut().for_each(of_pattern),
        }
    }
    fn erase(expr: &mut Expr) {
        expr.id = NodeId(0);
        match &mut expr.kind {
            ExprKind::Match(_, arms) => arms.iter_mut().for_each(|arm| of_pattern(&mut arm.pat)),
            ExprKind::Block(statements, _) => {
                statements.iter_mut().for_each(|it| {
                    if let Stmt::Let(pat, _) = it {
                        of_pattern(pat)
                    }
                });
            }
            _ => {}
        }
        expr.each_child_mut(erase);
    }
    let mut copy = expr.clone();
    erase(&mut copy);
    copy
}

fn clauses(contract: &Contract, changed: &BTreeSet<Name>) -> [Vec<Clause>; 2] {
    let form = |tag, expr: &Expr| Clause { tag, expr: bare(&renamed(expr, changed)) };
    [
        contract.requires.iter().map(|it| form(None, it)).collect(),
        contract.ensures.iter().map(|it| form(it.tag, &it.expr)).collect(),
    ]
}

fn types_of(function: &SpecFn) -> Vec<&Ty> {
    function.params.iter().map(|param| &param.ty).chain([&function.returns]).collect()
}

/// Those of the old that are not the new of the same name, or that call one which is not. The `equivalent` are.
fn changed_spec_fns(before: &Definitions, after: &Definitions, equivalent: &BTreeSet<Name>) -> BTreeSet<Name> {
    let mut changed = BTreeSet::new();
    loop {
        let is_kept = |old: &SpecFn, new: &SpecFn| {
            types_of(old) == types_of(new) && bare(&renamed(&old.body, &changed)) == bare(&new.body)
        };
        let differs = |(name, old): &(&Name, &Arc<SpecFn>)| {
            !equivalent.contains(*name) && !after.spec_fns.get(*name).is_some_and(|new| is_kept(old, new))
        };
        let more: BTreeSet<Name> = before.spec_fns.iter().filter(differs).map(|(name, _)| name.clone()).collect();
        if more == changed {
            return changed;
        }
        changed = more;
    }
}

fn add_old(definitions: &mut Definitions, before: &Definitions, changed: &BTreeSet<Name>) {
    for name in changed {
        let old = &before.spec_fns[name];
        let measure = old.measure.as_ref().map(|measure| renamed(measure, changed));
        let function =
            SpecFn { name: old_name(name), body: renamed(&old.body, changed), measure, ..SpecFn::clone(old) };
        // A predicate may name spec fns, and here those names mean the new ones.
        let facts = before.facts.get(name).into_iter().flatten().filter(|fact| !matches!(fact, Fact::Satisfies(_)));
        definitions.facts.insert(old_name(name), facts.cloned().collect());
        definitions.spec_fns.insert(old_name(name), Arc::new(function));
    }
}

/// A recursive spec fn that was reworded is the same if the new one satisfies the old one's equation, which has one
/// solution since it terminates.
fn not_equivalent(
    before: &Definitions,
    after: &Definitions,
    mut changed: BTreeSet<Name>,
    session: &Session,
) -> BTreeSet<Name> {
    let mut equivalent = BTreeSet::new();
    for name in changed.clone() {
        let (old, mut others) = (&before.spec_fns[&name], changed.clone());
        others.remove(&name);
        let calls = |callee: &SpecFn, wanted: &Name| {
            callee.body.any(|it| matches!(&it.kind, ExprKind::SpecCall(it, _) if it == wanted))
        };
        let is_alone = calls(old, &name) && others.iter().all(|other| !calls(old, other));
        let Some(new) = after.spec_fns.get(&name).filter(|new| is_alone && types_of(new) == types_of(old)) else {
            continue;
        };
        let mut definitions = after.clone();
        let unfolded = SpecFn { name: old_name(&name), measure: None, ..SpecFn::clone(old) };
        definitions.spec_fns.insert(old_name(&name), Arc::new(unfolded));
        let unit = Unit { subject: Subject::SpecFn(new.clone()), definitions, cycle: BTreeSet::new() };
        if questions::spec_fns_agree(&unit, [&old_name(&name), &name], session) {
            equivalent.insert(name);
            changed = changed_spec_fns(before, after, &equivalent);
        }
    }
    changed
}

/// The contract, requiring of its arguments and ensuring of its outcome that these structs keep their `inv`s.
fn with_invariants(
    mut contract: Contract,
    (own, changed): (&Definitions, &BTreeSet<Name>),
    restated: &BTreeSet<Name>,
    definitions: &mut Definitions,
) -> Result<Contract, String> {
    let mut predicates = BTreeMap::new();
    for name in restated {
        let Some(Invariant { locals, clause, .. }) = own.invariants.get(name).map(|it| &**it) else { continue };
        if clause.tag.is_some() {
            return Err(format!("the tagged `inv` of `{name}` has changed"));
        }
        let count = own.types[name].variants[0].fields.len();
        predicates.insert(name.clone(), definitions.add_predicate(locals, count, &[&renamed(&clause.expr, changed)]));
    }
    let mut validity = Validity { definitions, predicates, locals: contract.locals.clone() };
    for local in 0..=contract.params.len() {
        let Some(claim) = validity.of(&build::local(&contract.locals, LocalId(local as u32)))? else { continue };
        let param = contract.params.get(local);
        contract.ensures.extend(param.is_none_or(|it| it.mutable).then(|| Clause { tag: None, expr: claim.clone() }));
        contract.requires.extend(param.map(|_| claim));
    }
    Ok(Contract { locals: validity.locals, ..contract })
}

struct Validity<'a> {
    definitions: &'a Definitions,
    predicates: BTreeMap<Name, Name>,
    locals: Vec<Local>,
}

impl Validity<'_> {
    fn binder(&mut self, ty: &Ty) -> (LocalId, Expr) {
        let id = LocalId(self.locals.len() as u32);
        self.locals.push(Local { name: format!("v{}", id.0).into(), ty: ty.clone(), mutable: false });
        (id, build::local(&self.locals, id))
    }

    /// `None` if the value holds none of the structs.
    fn of(&mut self, value: &Expr) -> Result<Option<Expr>, String> {
        let ty = value.ty.peeled();
        if !self
            .definitions
            .has_part(ty, |part| matches!(part, Ty::Struct(name, _) if self.predicates.contains_key(name)))
        {
            return Ok(None);
        }
        if self.definitions.is_recursive(ty) || matches!(ty, Ty::Map(..)) {
            return Err(format!("an `inv` has changed inside `{ty}`"));
        }
        if let Some(element) = ty.element() {
            let (binder, each) = self.binder(element);
            let (kind, domain, body) =
                (QuantifierKind::Forall, Domain::Elements(value.clone()), build::all(self.of(&each)?));
            return Ok(Some(made_up(
                Ty::Bool,
                ExprKind::Quantifier(Box::new(Quantifier { kind, domain, binder, body })),
            )));
        }
        let mut claims = Vec::new();
        for (variant, types) in (0..).zip(self.definitions.variants(ty)) {
            let (binders, fields): (Vec<_>, Vec<_>) = types.iter().map(|ty| self.binder(ty)).unzip();
            let stored =
                (0..).zip(&fields).filter(|(at, _)| !self.definitions.is_spec_field(ty, *at)).map(|(_, it)| it);
            let stored: Vec<&Expr> = stored.collect();
            let mut parts =
                stored.into_iter().filter_map(|field| self.of(field).transpose()).collect::<Result<Vec<_>, _>>()?;
            let own = if let Ty::Struct(name, _) = ty { self.predicates.get(name) } else { None };
            parts.extend(own.map(|predicate| build::holds(predicate, &fields.iter().collect::<Vec<_>>())));
            let pattern = |(binder, ty): (LocalId, Ty)| Pat { id: NodeId(u32::MAX), ty, kind: PatKind::Bind(binder) };
            claims.push(build::if_variant(
                value,
                variant,
                binders.into_iter().zip(types).map(pattern).collect(),
                build::all(parts),
            ));
        }
        Ok(Some(build::all(claims)))
    }
}
