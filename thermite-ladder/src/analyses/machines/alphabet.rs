//! The events that a machine's environment may give.

use indexmap::IndexSet;

use super::System;
use crate::{
    analyses::trials::boundaries,
    interp::World,
    ir::{Definitions, ExprKind, Int, Ty, Value},
    search::variant::build,
};

/// Of one variant.
const MAX_LISTED: usize = 1 << 16;
const MAX_DEPTH: u32 = 8;
/// Of the program's numbers, whose neighbours are among the boundary values. Those have room for a few at a time.
const MAX_NUMBERS: usize = 30;
const NUMBERS_AT_ONCE: usize = 3;

/// Also says whether they are all. Where there are too many to list, boundary values stand in.
pub(super) fn of(system: &System, at: usize, world: World) -> (Vec<Value>, bool) {
    let (machine, definitions) = (&system.machines[at], world.definitions);
    let is_free = |variant: u32| system.wires.iter().all(|wire| wire.to != (at, variant));
    let (ty, mut is_complete) = (&machine.shape.event, true);
    let bodies = system.program.bodies.values().map(|body| &body.expr);
    let specs = definitions.spec_fns.values().map(|function| &function.body);
    let roots = machine.step.subject.roots().into_iter().chain(specs).chain(bodies);
    let numbers = roots.flat_map(build::parts).filter_map(|part| match &part.kind {
        ExprKind::Int(value) | ExprKind::Const(_, Value::Int(value)) => Some(value.clone()),
        _ => None,
    });
    let numbers = Vec::from_iter(numbers.chain([Int::ZERO]).collect::<IndexSet<_>>().into_iter().take(MAX_NUMBERS));
    let mut listed = |ty: &Ty| {
        all_values(ty, definitions, 0).unwrap_or_else(|| {
            is_complete = false;
            let samples = numbers.chunks(NUMBERS_AT_ONCE).flat_map(|some| boundaries(ty, definitions, some));
            samples.collect::<IndexSet<_>>().into_iter().collect()
        })
    };
    let mut events = match (&machine.events, ty) {
        (Some(declared), _) => declared.clone(),
        (None, Ty::Enum(..)) => {
            let variants = (0..).zip(definitions.variants(ty)).filter(|(variant, _)| is_free(*variant));
            let of_variant = |(variant, fields): (u32, Vec<Ty>)| {
                listed(&Ty::Tuple(fields.into()))
                    .into_iter()
                    .map(move |fields| Value::data(variant, fields.parts().to_vec()))
            };
            variants.flat_map(of_variant).collect()
        }
        (None, ty) => listed(ty),
    };
    events.retain(|event| (!matches!(ty, Ty::Enum(..)) || is_free(event.variant())) && !world.rules_out(event, ty));
    (events, is_complete)
}

fn all_values(ty: &Ty, definitions: &Definitions, depth: u32) -> Option<Vec<Value>> {
    let product = |types: &[Ty]| {
        types.iter().try_fold(vec![Vec::new()], |firsts: Vec<Vec<Value>>, ty| {
            let lasts =
                all_values(ty, definitions, depth + 1).filter(|lasts| lasts.len() * firsts.len() <= MAX_LISTED)?;
            Some(
                firsts
                    .iter()
                    .flat_map(|first| lasts.iter().map(move |last| [&first[..], std::slice::from_ref(last)].concat()))
                    .collect(),
            )
        })
    };
    match ty.peeled() {
        _ if depth > MAX_DEPTH || definitions.is_recursive(ty.peeled()) => None,
        Ty::Bool => Some([false, true].map(Value::Bool).into()),
        Ty::Int(int) => {
            let count = int.bits().filter(|bits| *bits <= MAX_LISTED.ilog2()).map(|bits| 1u32 << bits)?;
            Some((0..count).map(|nth| Value::Int(int.wrap(&nth.into()))).collect())
        }
        Ty::Array(element, length @ ..=16) => {
            Some(product(&vec![Ty::clone(element); *length as usize])?.into_iter().map(Value::seq).collect())
        }
        Ty::Array(..) | Ty::Slice(_) | Ty::Vec(_) | Ty::String | Ty::Map(..) => None,
        ty => {
            let mut all = Vec::new();
            for (variant, fields) in (0..).zip(definitions.variants(ty)) {
                all.extend(product(&fields)?.into_iter().map(|fields| Value::data(variant, fields)));
            }
            Some(all).filter(|all| all.len() <= MAX_LISTED)
        }
    }
}
