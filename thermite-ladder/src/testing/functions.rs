//! What each [`Func`] means in the model. A spec fn and a type's predicate mean what the interpreter says.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use super::model::{Assignment, Model, Witness};
use crate::{
    desugar::Strength,
    ir::{BitOp, Int, Name, ShiftOp, Value, builtin::SetOp, power_of_two},
    verify::{
        encode::{Meaning, Template},
        query::{FilterWitness, KeyWitness},
        term::{Func, Sort, Term},
    },
};

impl Model<'_, '_> {
    pub(super) fn apply(&self, term: Term, func: Func, args: &[Value]) -> Option<Value> {
        let defined = match func {
            Func::Defined(_) => return self.defined(term, self.encoder.meaning(func)?, args),
            Func::Repeat if *args[1].as_int() > u16::MAX.into() => return None,
            Func::Unknown(_) => match self.witnesses.get(&func) {
                Some(&Witness::Filter(filter, direction)) => self.through_filter(filter, direction, args),
                witness => witness.and_then(|&witness| follow(witness, args)),
            },
            _ => fixed(func, args),
        };
        Some(defined.unwrap_or_else(|| self.unspecified(term, args)))
    }

    fn defined(&self, term: Term, meaning: &Meaning, args: &[Value]) -> Option<Value> {
        let has_fuel = self.encoder.terms.sort(self.encoder.terms.arg(term, 0)) == Sort::FUEL;
        let args = &args[usize::from(has_fuel)..];
        let ill_formed = |operands: Vec<Value>| Some(self.unspecified(term, operands));
        match meaning {
            Meaning::Typed(Strength::Fits, ty) => Some(Value::Bool(self.world.fits(&args[0], ty))),
            Meaning::Typed(_, ty) => Some(Value::Bool(self.world.is_valid(&args[0], ty))),
            Meaning::SpecFn(name) => without_views(args).map_or_else(ill_formed, |args| self.spec_fn(term, name, args)),
            Meaning::Permutation(_) => without_views(args).map_or_else(ill_formed, |mut sides| {
                sides.iter_mut().for_each(|side| side.parts_mut().sort());
                Some(Value::Bool(sides[0] == sides[1]))
            }),
            Meaning::Count(template) => view(args).ok_or_else(|| args.to_vec()).map_or_else(ill_formed, |range| {
                let passes =
                    |element| self.closure(template, &[element], &args[3..]).map(|it| usize::from(it.is_true()));
                args[0].parts()[range].iter().map(passes).sum::<Option<usize>>().map(Value::int)
            }),
            Meaning::Filter(template) | Meaning::Map(template) => {
                let Some(range) = view(args) else { return ill_formed(args.to_vec()) };
                let image = |element: &Value| match (self.closure(template, &[element], &args[3..])?, meaning) {
                    (passes, Meaning::Filter(_)) => Some(passes.is_true().then(|| element.clone())),
                    (image, _) => Some(Some(image)),
                };
                let images = args[0].parts()[range].iter().map(image).collect::<Option<Vec<_>>>()?;
                Some(Value::seq(images.into_iter().flatten().collect()))
            }
            Meaning::MapRange(template) | Meaning::First(template) => {
                let count = u8::try_from((args[1].as_int() - args[0].as_int()).max(Int::ZERO)).ok()?;
                let image = |step| self.closure(template, &[&Value::Int(args[0].as_int() + step)], &args[2..]);
                if let Meaning::MapRange(_) = meaning {
                    return (0..count).map(image).collect::<Option<_>>().map(Value::seq);
                }
                let stop = (0..count).find(|&step| image(step) != Some(Value::Bool(false)));
                stop.map_or(Some(count), |step| image(step).map(|_| step))
                    .map(|step| Value::Int(args[0].as_int() + step))
            }
            Meaning::Fold(template, _) => self.fold(template, &args[0], &args[1], &args[2..]),
        }
    }

    fn through_filter(&self, filter: Func, direction: FilterWitness, args: &[Value]) -> Option<Value> {
        let (Some(Meaning::Filter(template)), [base, _, _, captured @ .., index]) =
            (self.encoder.meaning(filter), args)
        else {
            return None;
        };
        let mut kept = view(args)?
            .filter(|&at| self.closure(template, &[&base.parts()[at]], captured).is_some_and(|it| it.is_true()));
        let index = usize::try_from(index.as_int()).ok()?;
        match direction {
            FilterWitness::Source => kept.nth(index).map(Value::int),
            FilterWitness::Target => kept.position(|at| at == index).map(Value::int),
        }
    }

    fn spec_fn(&self, term: Term, name: &Name, args: Vec<Value>) -> Option<Value> {
        let function = &self.world.definitions.spec_fns[name];
        let fit = function.params.iter().zip(&args).all(|(param, arg)| self.world.fits(arg, &param.ty));
        if fit { self.world.apply(function, args) } else { Some(self.unspecified(term, args)) }
    }

    fn fold(&self, template: &Template, list: &Value, start: &Value, captured: &[Value]) -> Option<Value> {
        let [element, rest] = list.parts() else { return Some(start.clone()) };
        self.closure(template, &[&self.fold(template, rest, start, captured)?, element], captured)
    }

    fn closure(&self, template: &Template, params: &[&Value], captured: &[Value]) -> Option<Value> {
        let values = params.iter().copied().chain(captured).cloned();
        self.value(template.body, &mut template.variables.iter().copied().zip(values).collect::<Assignment>())
    }
}

/// `None` where the function is unspecified.
fn fixed(func: Func, args: &[Value]) -> Option<Value> {
    let index = || usize::try_from(args[1].as_int()).ok().filter(|&index| index < args[0].parts().len());
    let int = |position: usize| args[position].as_int();
    let low = |position: usize, bits: u32| u128::try_from(int(position) & (power_of_two(bits) - Int::ONE)).unwrap_or(0);
    let amount = |bits: u32| u32::try_from(args[1].as_int()).ok().filter(|&amount| amount < bits);
    let mask = || amount(64).map_or(0, |position| 1u128 << position);
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut value = args[0].clone();
        change(&mut value);
        value
    };
    Some(match func {
        Func::Len => Value::int(args[0].parts().len()),
        Func::At => args[0].parts()[index()?].clone(),
        Func::Window => Value::seq(args[0].parts()[view(args)?].to_vec()),
        Func::Update => index().map(|index| changed(&|sequence| sequence.parts_mut()[index] = args[2].clone()))?,
        Func::Concat => Value::seq([args[0].parts(), args[1].parts()].concat()),
        Func::Literal => Value::seq(args.to_vec()),
        Func::Repeat => Value::seq(vec![args[0].clone(); u16::try_from(args[1].as_int()).ok()?.into()]),
        Func::Mismatch => Value::int(args[0].parts().iter().zip(args[1].parts()).take_while(|(a, b)| a == b).count()),
        Func::Reverse => Value::seq(args[0].parts()[view(args)?].iter().rev().cloned().collect()),
        Func::ElementSet => Value::set(args[0].parts()[view(args)?].iter().cloned()),
        Func::KeySet => Value::set(args[0].entries().keys().cloned()),
        Func::Set(op) => {
            let [a, b] = [0, 1].map(|side| BTreeSet::from_iter(args[side].entries().keys().cloned()));
            Value::set(match op {
                SetOp::Union => &a | &b,
                SetOp::Intersection => &a & &b,
                SetOp::Difference => &a - &b,
            })
        }
        Func::EmptyMap => Value::Map(Arc::default()),
        Func::Get => Value::option(args[0].entries().get(&args[1]).cloned()),
        Func::Put => changed(&|map| drop(map.entries_mut().insert(args[1].clone(), args[2].clone()))),
        Func::Delete => changed(&|map| drop(map.entries_mut().remove(&args[1]))),
        Func::Size => Value::int(args[0].entries().len()),
        Func::Keys => Value::seq(args[0].entries().keys().cloned().collect()),
        Func::Same => Value::Bool(args[0] == args[1]),
        Func::Rank => Value::int(args[0].size(u64::MAX)),
        Func::Bits(BitOp::And, bits) => Value::int(low(0, bits) & low(1, bits)),
        Func::Bits(BitOp::Or, bits) => Value::int(low(0, bits) | low(1, bits)),
        Func::Bits(BitOp::Xor, bits) => Value::int(low(0, bits) ^ low(1, bits)),
        Func::Shift(ShiftOp::Left, bits) => Value::int(amount(bits).map_or(0, |by| low(0, bits - by) << by)),
        Func::Shift(ShiftOp::Right, bits) => Value::int(amount(bits).map_or(0, |by| low(0, bits) >> by)),
        Func::WideBits(op) => Value::Int(crate::interp::bits(op, int(0), int(1))),
        Func::WideShift(op) => Value::Int(crate::interp::exact_shift(op, int(0), int(1))?),
        Func::CountOnes(bits) => Value::int(low(0, bits).count_ones()),
        Func::TrailingZeros(bits) => Value::int(low(0, bits).trailing_zeros().min(bits)),
        Func::BitTest => Value::Bool(low(0, 64) & mask() != 0),
        Func::BitSet => Value::int(low(0, 64) | mask()),
        Func::BitClear => Value::int(low(0, 64) & !mask()),
        Func::FullFuel | Func::NoFuel | Func::MoreFuel | Func::Mark | Func::Seed => Value::Bool(true),
        Func::Shadow | Func::Defined(_) | Func::Unknown(_) => panic!("{func:?} has no fixed meaning"),
    })
}

fn follow(witness: Witness, args: &[Value]) -> Option<Value> {
    let keys = || args[0].entries().keys().cloned();
    let from_side = match witness {
        Witness::Twin { from_side } => from_side,
        Witness::Filter(..) => return None,
        Witness::PositionOfElement => return view(args)?.find(|&at| args[0].parts()[at] == args[3]).map(Value::int),
        Witness::PositionOfKey => return keys().position(|key| key == args[1]).map(Value::int),
        Witness::Key(KeyWitness::Least) => return keys().min(),
        Witness::Key(KeyWitness::Greatest) => return keys().max(),
        Witness::Key(KeyWitness::FirstAbsent) => {
            return (0u32..).map(Value::int).find(|it| !args[0].entries().contains_key(it));
        }
        Witness::Key(KeyWitness::Extra) => return keys().find(|key| !args[1].entries().contains_key(key)),
    };
    let [here, there] = [from_side, 1 - from_side].map(|side| &args[3 * side..]);
    let index = usize::try_from(args[6].as_int()).ok()?;
    let element = here[0].parts().get(index)?;
    let earlier = here[0].parts().get(view(here)?.start..index)?.iter().filter(|other| *other == element).count();
    view(there)?.filter(|&at| there[0].parts()[at] == *element).nth(earlier).map(Value::int)
}

/// The range of the view that the arguments start with, if it is well formed.
fn view(args: &[Value]) -> Option<Range<usize>> {
    let end = |value: &Int| usize::try_from(value).ok();
    let range = end(args[1].as_int())?..end(args[2].as_int())?;
    args[0].parts().get(range.clone()).map(|_| range)
}

/// The arguments with each view replaced by what it shows. If one is ill formed it is kept, and they are an error.
fn without_views(mut args: &[Value]) -> Result<Vec<Value>, Vec<Value>> {
    let (mut plain, mut are_well_formed) = (Vec::new(), true);
    while let Some(first) = args.first() {
        let own = &args[..if matches!(first, Value::Seq(_)) { 3 } else { 1 }];
        match (own.len(), own.get(2).and_then(|_| view(own))) {
            (_, Some(range)) => plain.push(Value::seq(first.parts()[range].to_vec())),
            (count, None) => {
                are_well_formed &= count == 1;
                plain.extend_from_slice(own);
            }
        }
        args = &args[own.len()..];
    }
    if are_well_formed { Ok(plain) } else { Err(plain) }
}
