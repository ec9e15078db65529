//! What compiled code must do, according to the interpreter.

use std::collections::BTreeSet;

use super::STEPS;
use crate::{
    interp::{self, Trial, World},
    ir::{
        Contract, Effect, Effects, Entry, Obligation, ObligationKind, Program, Unit, Value, builtin::PRELUDE_PREFIX,
        own_body,
    },
    print::show,
};

pub struct Prediction {
    /// As Thermite literals.
    pub args: Vec<String>,
    /// What an entry prints; `None` if a check must stop it.
    pub output: Option<String>,
}

/// Leaves out each input on which the run is too long, or breaks something that is not checked at run time. There is
/// no prediction for a fn that depends on the world outside.
pub fn predict(unit: &Unit, program: &Program, inputs: &[Vec<Value>]) -> Vec<Prediction> {
    let mut bodies = program.bodies.clone();
    bodies.extend(own_body(unit));
    let is_inside = |callee: &Contract| match (callee.name.strip_prefix(PRELUDE_PREFIX), &callee.effects) {
        (Some(name), Effects::Row(row)) => name != "args" && row.iter().all(|effect| *effect == Effect::Alloc),
        _ => bodies.contains_key(&callee.name),
    };
    let Some(contract) =
        unit.subject.contract().filter(|_| program.definitions.contracts.values().all(|it| is_inside(it)))
    else {
        return Vec::new();
    };
    let kinds = [ObligationKind::Ensures, ObligationKind::Overflow];
    let watched: BTreeSet<_> =
        contract.ensures.iter().flat_map(|it| kinds.map(|kind| Obligation { site: it.expr.id, kind })).collect();
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&watched), steps: STEPS };
    let predict = |args: &Vec<Value>| {
        let run = interp::run(unit, world, Entry::Subject, &Trial { args: args.clone(), choices: Vec::new() });
        let is_unchecked = |kind| match kind {
            ObligationKind::Decreases | ObligationKind::TypeInvariant => true,
            // That of a lemma lets the run go on.
            ObligationKind::Requires => run.outcome.is_some(),
            _ => false,
        };
        if run.ran_away || run.violations.iter().any(|violation| is_unchecked(violation.obligation.kind)) {
            return None;
        }
        let labels = contract.mutable_params().map(|param| format!("final({}) = ", contract.params[param].name));
        let output = run.outcome.filter(|_| run.violations.is_empty()).map(|outcome| {
            let lines = [String::new()].into_iter().chain(labels).zip(outcome).zip(contract.outcome_types());
            let shown = lines.skip(usize::from(contract.returns.is_unit()));
            shown.map(|((label, value), ty)| format!("{label}{}\n", show(&value, ty, &program.definitions))).collect()
        });
        let args = args.iter().zip(&contract.params).map(|(arg, param)| show(arg, &param.ty, &program.definitions));
        Some(Prediction { args: args.collect(), output })
    };
    inputs.iter().filter_map(predict).collect()
}
