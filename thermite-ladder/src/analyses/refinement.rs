//! Two versions of a contract, each over its own definitions: does one give all that the other did?
//!
//! It does if a fn with the other's contract could be written as a call of it. So the question is an ordinary proof.

mod bridge;

use std::sync::Arc;

use self::bridge::Bridge;
use crate::{
    ir::{
        CallableKind, Clause, Contract, Definitions, Effects, Local, LocalId, ObligationKind, Param, SpecFn, Subject,
        Ty, Unit,
    },
    search::{explain, failure::Witness, variant::build},
    solver::Solver,
    verify::settings::Settings,
};

/// Whether one contract gives all that another does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refinement {
    Proved,
    /// Its `req` refuses these arguments, which the other's takes.
    Refuses(Witness),
    /// Its `ens` allows this outcome, which the other's does not.
    Allows(Witness),
    Undecided,
}

pub struct Version<'a> {
    pub contract: &'a Contract,
    pub definitions: &'a Definitions,
}

/// Whether the new refines the old, and the old the new. `None` if they are the very same; the error says why they
/// cannot be compared.
pub fn compare(
    old: Version,
    new: Version,
    settings: &Settings,
    solver: &dyn Solver,
) -> Result<Option<[Refinement; 2]>, String> {
    let signature = |it: &Contract| {
        (
            it.params.iter().map(|param| (param.ty.peeled().clone(), param.mutable)).collect::<Vec<_>>(),
            it.returns.peeled().clone(),
        )
    };
    if signature(old.contract) != signature(new.contract) {
        return Err("its signature has changed".into());
    }
    let Some(Bridge { definitions, old, new }) = Bridge::between(&old, &new, settings, solver)? else {
        return Ok(None);
    };
    Ok(Some(
        [(&new, &old), (&old, &new)].map(|(offered, wanted)| refines(offered, wanted, &definitions, settings, solver)),
    ))
}

fn refines(
    offered: &Contract,
    wanted: &Contract,
    definitions: &Definitions,
    settings: &Settings,
    solver: &dyn Solver,
) -> Refinement {
    let plain = |it: &Contract| Contract {
        kind: CallableKind::Fn,
        effects: Effects::Row(Vec::new()),
        measure: None,
        ..it.clone()
    };
    let subject = Subject::Trusted { contract: Arc::new(plain(wanted)), body: None, claims: Arc::default() };
    let unit = Unit { subject, definitions: definitions.clone(), cycle: Default::default() };
    let unit = unit.calling(plain(wanted), plain(offered));
    let ask = |kind: fn(ObligationKind) -> bool| explain::decide(&unit, settings, solver, &|it| kind(it.kind));
    match (ask(|kind| kind == ObligationKind::Requires), ask(|kind| kind != ObligationKind::Requires)) {
        (Ok(()), Ok(())) => Refinement::Proved,
        (Err(Some(witness)), _) => Refinement::Refuses(witness),
        (_, Err(Some(mut witness))) => {
            let names = wanted.outcome_names().skip(usize::from(wanted.returns.is_unit()));
            witness.values.iter_mut().skip(wanted.params.len()).zip(names).for_each(|((old, _), name)| *old = name);
            Refinement::Allows(witness)
        }
        _ => Refinement::Undecided,
    }
}

/// A contract that says a predicate holds, and nothing else, so that two versions of that can be compared too.
pub fn claiming(predicate: &SpecFn) -> Contract {
    let params: Vec<Param> = predicate.params.clone();
    let result = Local { name: "result".into(), ty: Ty::unit(), mutable: false };
    let locals = [&predicate.locals[..params.len()], &[result]].concat();
    let args: Vec<_> = (0..params.len() as u32).map(|param| build::local(&locals, LocalId(param))).collect();
    let ensures = vec![Clause { tag: None, expr: build::holds(&predicate.name, &args.iter().collect::<Vec<_>>()) }];
    let (name, kind, effects) = (predicate.name.clone(), CallableKind::Lemma, Effects::Row(Vec::new()));
    Contract {
        name,
        kind,
        params,
        returns: Ty::unit(),
        locals,
        requires: Vec::new(),
        ensures,
        same: Vec::new(),
        effects,
        measure: None,
    }
}

/// A contract that gives any value of a struct, so that two versions of its `inv` can be compared.
pub fn giving(def: &crate::ir::TypeDef) -> Contract {
    let (name, returns) = (&def.name, Ty::Struct(def.name.clone(), def.own_arguments()));
    let locals = vec![Local { name: "result".into(), ty: returns.clone(), mutable: false }];
    let (params, requires, ensures) = Default::default();
    let (kind, effects) = (CallableKind::Fn, Effects::Row(Vec::new()));
    Contract {
        name: name.clone(),
        kind,
        params,
        returns,
        locals,
        requires,
        ensures,
        same: Vec::new(),
        effects,
        measure: None,
    }
}
