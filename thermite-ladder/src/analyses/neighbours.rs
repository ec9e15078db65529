//! Outcomes that differ a little from a real one, by its type.

use crate::{
    interp::sample::Sampler,
    ir::{Contract, Definitions, Int, IntTy, Ty, Value},
};

/// Of a longer collection, only so many parts at each end are changed.
const ENDS: usize = 3;
const MAX_DEPTH: u32 = 5;
/// A part gives no more changes than this, so that the others get their turn.
const MAX_OF_A_PART: usize = 160;

pub(super) struct Neighbours<'a> {
    definitions: &'a Definitions,
    sampler: Sampler<'a>,
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(definitions: &'a Definitions, seed: u64) -> Self {
        Neighbours { definitions, sampler: Sampler::new(definitions, seed) }
    }

    /// Some may be invalid, or the outcome itself.
    pub(super) fn of_outcome(&mut self, contract: &Contract, args: &[Value], outcome: &[Value]) -> Vec<Vec<Value>> {
        let olds: Vec<Value> = contract.mutable_params().map(|param| args[param].clone()).collect();
        let alike =
            contract.params.iter().zip(args).filter(|(param, _)| *param.ty.peeled() == *contract.returns.peeled());
        let alike: Vec<Value> = alike.map(|(_, arg)| arg.clone()).collect();
        let results = [self.of(&outcome[0], &contract.returns, alike.first(), 0), alike].concat();
        let mut all: Vec<Vec<Value>> = results.iter().map(|result| replaced(outcome, 0, result.clone())).collect();
        for (slot, (ty, old)) in (1..).zip(contract.outcome_types().skip(1).zip(&olds)) {
            all.extend(self.of(&outcome[slot], ty, Some(old), 0).into_iter().map(|new| replaced(outcome, slot, new)));
        }
        // To do nothing, and say so.
        let results = results.into_iter().take(2 * ENDS).chain([outcome[0].clone()]).filter(|_| olds != outcome[1..]);
        all.extend(results.map(|result| [&[result], &olds[..]].concat()));
        all
    }

    /// `old` is what stood in its place before the call.
    fn of(&mut self, value: &Value, ty: &Ty, old: Option<&Value>, depth: u32) -> Vec<Value> {
        let mut all = Vec::from_iter(old.cloned());
        match value {
            _ if depth > MAX_DEPTH => {}
            Value::Bool(value) => all.push(Value::Bool(!value)),
            Value::Int(value) => {
                // Runs take a type parameter for `u8`.
                let ty = ty.as_int().unwrap_or(IntTy::U8);
                let others = [value + Int::ONE, value - Int::ONE, Int::ZERO].into_iter().chain(ty.highest());
                all.extend(others.filter(|it| ty.contains(it)).map(Value::Int));
            }
            Value::Data(variant, fields) => {
                let types = self.definitions.variants(ty);
                let tries = if types.len() > 1 { 2 * types.len().min(4) } else { 0 };
                all.extend((0..tries).filter_map(|_| self.sampler.value(ty)).filter(|it| it.variant() != *variant));
                let old = old.filter(|old| old.variant() == *variant).map(Value::parts);
                for (at, ty) in types[*variant as usize].iter().enumerate() {
                    let changed = self.of(&fields[at], ty, old.map(|old| &old[at]), depth + 1);
                    all.extend(changed.into_iter().map(|new| Value::data(*variant, replaced(fields, at, new))));
                }
            }
            Value::Seq(elements) => {
                let ty = ty.element().expect("a sequence has a sequence type");
                all.extend(self.rearranged(elements, ty).into_iter().map(Value::seq));
                for at in ends(elements.len()) {
                    let changed = self.of(&elements[at], ty, old.and_then(|old| old.parts().get(at)), depth + 1);
                    all.extend(changed.into_iter().map(|new| Value::seq(replaced(elements, at, new))));
                }
            }
            Value::Map(entries) => {
                let types = ty.peeled().arguments();
                let mut changes =
                    Vec::from_iter(self.sampler.value(types[0]).map(|key| (key, self.sampler.value(types[1]))));
                for (key, held) in entries.iter().take(2 * ENDS) {
                    let others = self.of(held, types[1], old.and_then(|old| old.entries().get(key)), depth + 1);
                    changes.extend(others.into_iter().map(Some).chain([None]).map(|new| (key.clone(), new)));
                }
                all.extend(changes.into_iter().map(|(key, new)| {
                    let mut map = value.clone();
                    match new {
                        Some(new) => map.entries_mut().insert(key, new),
                        None => map.entries_mut().remove(&key),
                    };
                    map
                }));
            }
        }
        all.sort();
        all.dedup();
        all.retain(|other| other != value);
        let stride = all.len().div_ceil(MAX_OF_A_PART).max(1);
        all.into_iter().step_by(stride).collect()
    }

    /// With none, one fewer, one more, or two in another order.
    fn rearranged(&mut self, elements: &[Value], ty: &Ty) -> Vec<Vec<Value>> {
        let added = elements.last().cloned().into_iter().chain(self.sampler.value(ty));
        let mut all: Vec<Vec<Value>> = added.map(|last| [elements, &[last]].concat()).chain([Vec::new()]).collect();
        for at in ends(elements.len()) {
            all.push([&elements[..at], &elements[at + 1..]].concat());
            if let Some(next) = elements.get(at + 1) {
                all.push(replaced(&replaced(elements, at, next.clone()), at + 1, elements[at].clone()));
                all.push(replaced(elements, at, next.clone()));
            }
        }
        all
    }
}

fn ends(length: usize) -> impl Iterator<Item = usize> {
    (0..length.min(ENDS)).chain(length.saturating_sub(ENDS).max(ENDS)..length)
}

fn replaced(values: &[Value], at: usize, new: Value) -> Vec<Value> {
    [&values[..at], &[new], &values[at + 1..]].concat()
}
