//! The measures on which a lemma may be proved by induction, the likeliest first.

use crate::{
    ir::{CallableKind, Definitions, ExprKind, Subject, Ty, Unit},
    obligations::Measure,
};

/// Nothing unless the subject is a lemma with an empty body about something recursive.
pub(crate) fn measures_to_try(unit: &Unit) -> Vec<Measure> {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Vec::new() };
    let is_empty = matches!(&body.expr.kind, ExprKind::Block(statements, None) if statements.is_empty());
    if contract.kind != CallableKind::Lemma || !is_empty {
        return Vec::new();
    }
    let definitions = &unit.definitions;
    let params = |test: fn(&Ty, &Definitions) -> bool| {
        (0..contract.params.len()).filter(move |&param| test(contract.params[param].ty.peeled(), definitions))
    };
    let structures = params(|ty, definitions| ty.element().is_some() || definitions.is_recursive(ty));
    let integers = || params(|ty, _| ty.as_int().is_some()).rev();
    let gaps =
        integers().flat_map(|high| integers().filter(move |&low| low < high).map(move |low| Measure::Gap(high, low)));
    let declared = contract.measure.as_ref().map(|_| Measure::Declared);
    declared.into_iter().chain(structures.chain(integers()).map(Measure::Param)).chain(gaps).take(7).collect()
}
