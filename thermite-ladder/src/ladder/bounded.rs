//! L2: the bounded model checker.
//!
//! Loops and the fn's own recursion are unrolled, its invariants are ignored, and other callees stand for their
//! contracts. Bounds count only if no run within them is cut short, and some input within them satisfies `req`.

use vec1::Vec1;

use crate::verify::goals::{Decision, Prover};
use crate::{
    ir::{Body, Contract, Definitions, Ty, Unit, Value, own_body},
    search::{
        bounds::Bounds,
        unroll::{Unrolling, unroll},
        witness::CounterexampleSearch,
    },
    verify::{
        attempts::{Effort, Session},
        encode::Encoder,
        goals::Unproved,
    },
};

/// From the widest: a length, and a magnitude of integers.
const STEPS: [(u32, Option<u64>); 9] = [
    (8, None),
    (4, None),
    (2, None),
    (8, Some(65_535)),
    (8, Some(255)),
    (4, Some(255)),
    (8, Some(8)),
    (4, Some(4)),
    (2, Some(2)),
];
/// A tree of twice this depth has too many shapes.
const MAX_DEPTH: u32 = 4;

pub(super) enum Checked {
    Within(Bounds),
    /// A run meets one of these.
    Refuted(Vec1<Unproved>),
    /// No bounds would do. These are the obligations that failed for another reason than the budget, if any did.
    Undecided(Vec<Unproved>),
}

pub(super) fn check(original: &Unit, contract: &Contract, body: &Body, session: &Session) -> Checked {
    let unit = original.with(contract.clone(), body.without_invariants());
    // On a cycle with others the measure is still what ends the recursion, and every call stands for its contract.
    let unit = if unit.cycle.len() > 1 { unit } else { unit.off_cycle() };
    let (own, none) = (own_body(&unit), Default::default());
    let search = CounterexampleSearch::new(&unit, &unit.definitions, &own, session);
    let mut undecided = Vec::new();
    for (length, magnitude) in STEPS {
        let bounds = Bounds { length, depth: length.min(MAX_DEPTH), magnitude };
        let bodies = if unit.cycle.is_empty() { &own } else { &none };
        let mut encoder = Encoder::new(&unit, &unit.definitions);
        let unrolling = Unrolling { rounds: length + 1, bodies, bounds: Some(bounds) };
        let Some((goals, cut_short)) = unroll(&mut encoder, &unit, unrolling) else { continue };
        let cut_short = goals.paths.violation(&mut encoder.terms, &cut_short);
        if !session.disproves(&mut encoder, cut_short) {
            continue;
        }
        let is_within = |args: &[Value]| {
            args.iter().zip(&contract.params).all(|(arg, param)| lies_within(arg, &param.ty, bounds, &unit.definitions))
        };
        match Prover::new(encoder, &goals, session, Some(&search), Effort::Quick).first_failure() {
            Decision::Proved(_) if search.admitted_input(Some(bounds), &is_within).is_some() => {
                return Checked::Within(bounds);
            }
            Decision::Failed(failures) if failures.iter().any(|failure| failure.trial.is_some()) => {
                return Checked::Refuted(failures);
            }
            Decision::Failed(failures) => undecided.extend(failures.into_iter().filter(|it| !it.out_of_budget)),
            Decision::Proved(_) | Decision::TooLarge => {}
        }
    }
    Checked::Undecided(undecided)
}

fn lies_within(value: &Value, ty: &Ty, bounds: Bounds, definitions: &Definitions) -> bool {
    let (ty, is_short) = (ty.peeled(), |length: usize| length <= bounds.length as usize);
    match value {
        Value::Bool(_) => true,
        Value::Int(int) => bounds.magnitude.is_none_or(|most| *int <= most.into() && -int <= most.into()),
        Value::Seq(elements) => {
            (matches!(ty, Ty::Array(..)) || is_short(elements.len()))
                && elements
                    .iter()
                    .all(|element| ty.element().is_some_and(|ty| lies_within(element, ty, bounds, definitions)))
        }
        Value::Map(entries) => {
            let mut parts =
                entries.iter().flat_map(|(key, value)| [key, value]).zip(ty.arguments().into_iter().cycle());
            is_short(entries.len()) && parts.all(|(part, ty)| lies_within(part, ty, bounds, definitions))
        }
        Value::Data(variant, fields) => {
            let Some(depth) = bounds.depth.checked_sub(definitions.is_recursive(ty).into()) else { return false };
            let mut fields = fields.iter().zip(definitions.variants(ty).swap_remove(*variant as usize));
            fields.all(|(field, ty)| lies_within(field, &ty, Bounds { depth, ..bounds }, definitions))
        }
    }
}
