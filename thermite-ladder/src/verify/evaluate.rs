//! The value of a term that mentions no unknown, or only unknowns that are given values.
//!
//! A value is given only if the term has it in every model: an unknown or an unspecified part gives none, and is passed
//! over only where the other operands decide. A defined function is unfolded just where its axiom applies. This shares
//! no code with the interpreter, against which it is tested.

use dashu_int::ops::{BitTest, DivEuclid, RemEuclid};
use rustc_hash::FxHashMap;

use super::{
    encode::{Encoder, Meaning},
    term::{Func, Op, Sort, Term, Terms},
};
use crate::ir::{BitOp, Int, MAX_SHIFT, ShiftOp, Value, power_of_two};

/// For one term, and for all those of an encoder.
const STEPS: u64 = 4_000_000;
const TOTAL_STEPS: u64 = 3 * STEPS;
const MAX_DEPTH: u32 = 60_000;
const MAX_BITS: usize = 1 << 14;
/// A larger value is not made a term again.
const MAX_PARTS: u64 = 4_096;
/// So many parts of a value are copied or compared in a step.
const PARTS_PER_STEP: u64 = 8;

/// What an encoder has worked out so far.
#[derive(Default)]
pub(super) struct Evaluations {
    ground: FxHashMap<Term, Option<Value>>,
    calls: FxHashMap<(Func, Vec<Value>), Option<Value>>,
    /// Where each definition applies, and its text.
    texts: FxHashMap<Func, [Term; 2]>,
    spent: u64,
}

/// The values of some variables or unknowns, and of the terms that were evaluated under them.
#[derive(Default)]
struct Scope {
    bound: Vec<(Term, Value)>,
    known: FxHashMap<Term, Option<Value>>,
}

struct Evaluator<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    limit: u64,
    depth: u32,
}

impl Encoder<'_> {
    pub(crate) fn evaluate(&mut self, term: Term, given: &[(Term, Value)]) -> Option<Value> {
        let limit = (self.evaluations.spent + STEPS).min(TOTAL_STEPS);
        Evaluator { encoder: self, limit, depth: 0 }
            .value(term, &mut Scope { bound: given.to_vec(), ..Scope::default() })
    }

    /// The term's value, as a term.
    pub(crate) fn evaluated(&mut self, term: Term) -> Option<Term> {
        let value = self.evaluate(term, &[]).filter(|value| value.size(MAX_PARTS) < MAX_PARTS)?;
        let sort = self.terms.sort(term);
        as_term(&mut self.terms, &value, sort)
    }
}

fn as_term(terms: &mut Terms, value: &Value, sort: Sort) -> Option<Term> {
    Some(match value {
        Value::Bool(value) => Terms::bool(*value),
        Value::Int(value) => terms.int(value.clone()),
        Value::Data(variant, fields) => {
            let sorts = terms.sorts.variants(sort)[*variant as usize].clone();
            let fields = fields.iter().zip(sorts).map(|(field, sort)| as_term(terms, field, sort));
            let fields = fields.collect::<Option<Vec<_>>>()?;
            terms.construct(sort, *variant, &fields)
        }
        Value::Seq(elements) => {
            let sort = terms.sorts.element(sort);
            let elements = elements.iter().map(|element| as_term(terms, element, sort)).collect::<Option<Vec<_>>>()?;
            terms.literal(sort, &elements)
        }
        Value::Map(_) => return None,
    })
}

impl Evaluator<'_, '_> {
    fn steps_left(&self) -> u64 {
        self.limit.saturating_sub(self.encoder.evaluations.spent)
    }

    fn spend(&mut self, steps: u64) -> Option<()> {
        self.encoder.evaluations.spent += steps.min(self.steps_left());
        (self.steps_left() > 0).then_some(())
    }

    /// Sharing can make a value far larger than the steps that built it.
    fn spend_on(&mut self, values: &[Value]) -> Option<()> {
        let cap = self.steps_left() * PARTS_PER_STEP;
        self.spend(values.iter().map(|value| value.size(cap)).sum::<u64>() / PARTS_PER_STEP)
    }

    fn value(&mut self, term: Term, scope: &mut Scope) -> Option<Value> {
        let is_ground = self.encoder.terms.is_ground(term);
        let known = if is_ground { &self.encoder.evaluations.ground } else { &scope.known };
        if let Some(known) = known.get(&term) {
            return known.clone();
        }
        self.spend(1).filter(|()| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let value = self.by_parts(term, scope);
        self.depth -= 1;
        let known = if is_ground { &mut self.encoder.evaluations.ground } else { &mut scope.known };
        known.insert(term, value.clone());
        value
    }

    fn holds(&mut self, term: Term, scope: &mut Scope) -> Option<bool> {
        Some(self.value(term, scope)?.is_true())
    }

    fn by_parts(&mut self, term: Term, scope: &mut Scope) -> Option<Value> {
        let (op, args) = (self.encoder.terms.op(term).clone(), self.encoder.terms.args(term));
        match op {
            Op::Const(_) | Op::Var(_) => {
                scope.bound.iter().rfind(|(it, _)| *it == term).map(|(_, value)| value.clone())
            }
            Op::Within(_) | Op::Inlined => self.value(args[0], scope),
            Op::And | Op::Or => {
                let (decisive, mut is_known) = (op == Op::Or, true);
                for &arg in &*args {
                    match self.holds(arg, scope) {
                        Some(value) if value == decisive => return Some(Value::Bool(decisive)),
                        value => is_known &= value.is_some(),
                    }
                }
                is_known.then_some(Value::Bool(!decisive))
            }
            Op::Ite => {
                let branch = if self.holds(args[0], scope)? { args[1] } else { args[2] };
                self.value(branch, scope)
            }
            Op::Forall => self.for_all(args[0], args[1], args[2], scope).map(Value::Bool),
            Op::Triggered { .. } | Op::BitVector(_) => None,
            _ => {
                let operands = args.iter().filter(|&&arg| self.encoder.terms.sort(arg) != Sort::FUEL).copied();
                let operands: Vec<Term> = operands.collect();
                let values = operands.into_iter().map(|arg| self.value(arg, scope)).collect::<Option<Vec<_>>>()?;
                self.operate(&op, values)
            }
        }
    }

    /// Over the range that two conjuncts of the guard give. Outside that the guard is false.
    fn for_all(&mut self, variable: Term, guard: Term, body: Term, scope: &mut Scope) -> Option<bool> {
        let (first, last) = self.encoder.terms.ends_of(variable, guard);
        let ends = [first?, last?];
        ends.iter().all(|&end| !self.encoder.terms.free(end).contains(&variable)).then_some(())?;
        let (first, last) = (self.value(ends[0], scope)?, self.value(ends[1], scope)?);
        let count = (last.as_int() - first.as_int() + Int::ONE).max(Int::ZERO);
        let count = u64::try_from(count).ok().filter(|&count| count < self.steps_left())?;
        for step in 0..count {
            let bound = [&scope.bound[..], &[(variable, Value::Int(first.as_int() + step))]].concat();
            let inner = &mut Scope { bound, ..Scope::default() };
            if self.holds(guard, inner)? && !self.holds(body, inner)? {
                return Some(false);
            }
        }
        Some(true)
    }

    fn operate(&mut self, op: &Op, args: Vec<Value>) -> Option<Value> {
        let int = |position: usize| args[position].as_int();
        let value = match op {
            Op::Bool(value) => Value::Bool(*value),
            Op::Int(value) => Value::Int(value.clone()),
            Op::Not => Value::Bool(!args[0].is_true()),
            Op::Eq | Op::Apply(Func::Same) => self.spend_on(&args).map(|()| Value::Bool(args[0] == args[1]))?,
            Op::Le => Value::Bool(int(0) <= int(1)),
            Op::Sum(factors) => {
                Value::Int(&factors[0] + args.iter().zip(&factors[1..]).map(|(it, by)| it.as_int() * by).sum::<Int>())
            }
            Op::Mul => Value::Int(int(0) * int(1)),
            Op::Div | Op::Mod if int(1).is_zero() => return None,
            Op::Div => Value::Int(int(0).div_euclid(int(1))),
            Op::Mod => Value::int(int(0).rem_euclid(int(1))),
            Op::Construct(variant) => Value::data(*variant, args),
            Op::Select(variant, field) => {
                (args[0].variant() == *variant).then(|| args[0].parts()[*field as usize].clone())?
            }
            Op::Is(variant) => Value::Bool(args[0].variant() == *variant),
            Op::Apply(func @ Func::Defined(_)) => self.call(*func, args)?,
            Op::Apply(func) => self.on_sequences(*func, &args).or_else(|| on_bits(*func, &args))?,
            _ => unreachable!("{op:?} looks at its operands itself"),
        };
        if let Value::Int(number) = &value {
            self.spend((number.bit_len() / 128) as u64).filter(|()| number.bit_len() <= MAX_BITS)?;
        }
        Some(value)
    }

    fn on_sequences(&mut self, func: Func, args: &[Value]) -> Option<Value> {
        let index = |position: usize| usize::try_from(args[position].as_int()).ok();
        let elements = match func {
            Func::Len => return Some(Value::int(args[0].parts().len())),
            Func::At => return args[0].parts().get(index(1)?).cloned(),
            Func::Mismatch => {
                self.spend_on(args)?;
                return Some(Value::int(
                    args[0].parts().iter().zip(args[1].parts()).take_while(|(a, b)| a == b).count(),
                ));
            }
            Func::Literal => args.to_vec(),
            Func::Window => args[0].parts().get(index(1)?..index(2)?)?.to_vec(),
            Func::Reverse => args[0].parts().get(index(1)?..index(2)?)?.iter().rev().cloned().collect(),
            Func::Concat => [args[0].parts(), args[1].parts()].concat(),
            Func::Repeat => vec![args[0].clone(); index(1).filter(|&count| (count as u64) < self.steps_left())?],
            Func::Update => {
                let mut elements = args[0].parts().to_vec();
                *elements.get_mut(index(1)?)? = args[2].clone();
                elements
            }
            _ => return None,
        };
        self.spend(elements.len() as u64).map(|()| Value::seq(elements))
    }

    fn call(&mut self, func: Func, args: Vec<Value>) -> Option<Value> {
        self.spend_on(&args).filter(|()| !self.encoder.is_withheld(func))?;
        let key = (func, args);
        if let Some(known) = self.encoder.evaluations.calls.get(&key) {
            return known.clone();
        }
        let (definition, [applies, text]) = (self.encoder.definition(func), self.text_of(func));
        let scope =
            &mut Scope { bound: definition.params.iter().copied().zip(key.1.clone()).collect(), ..Scope::default() };
        let value =
            self.holds(applies, scope).filter(|&applies| applies).and_then(|_| match self.encoder.meaning(func) {
                Some(Meaning::Permutation(_)) => {
                    let [mut a, mut b] = [0, 3].map(|at| self.on_sequences(Func::Window, &key.1[at..at + 3]));
                    [&mut a, &mut b].into_iter().flatten().for_each(|side| side.parts_mut().sort());
                    Some(Value::Bool(a? == b?))
                }
                _ => self.value(text, scope),
            });
        self.encoder.evaluations.calls.insert(key, value.clone());
        value
    }

    fn text_of(&mut self, func: Func) -> [Term; 2] {
        if let Some(&known) = self.encoder.evaluations.texts.get(&func) {
            return known;
        }
        let encoder = &mut *self.encoder;
        let definition = encoder.definition(func);
        let text = match encoder.meaning(func).cloned() {
            Some(Meaning::Typed(strength, ty)) if encoder.definitions.is_recursive(&ty) => {
                encoder.typed_by_variant(definition.params[0], &ty, strength)
            }
            _ => definition.body,
        };
        let applies = definition.applies(&mut encoder.terms, &definition.params);
        *encoder.evaluations.texts.entry(func).or_insert([applies, text])
    }
}

fn on_bits(func: Func, args: &[Value]) -> Option<Value> {
    let int = |position: usize| if let Some(Value::Int(int)) = args.get(position) { Some(int) } else { None };
    let word = |number: &Int, bits: u32| number & (power_of_two(bits) - Int::ONE);
    let amount = |limit: u32| u32::try_from(int(1)?).ok().filter(|&amount| amount < limit).map(|it| it as usize);
    let combined = |op, a: Int, b: Int| match op {
        BitOp::And => a & b,
        BitOp::Or => a | b,
        BitOp::Xor => a ^ b,
    };
    let shifted = |op, number: Int, by: usize| if op == ShiftOp::Left { number << by } else { number >> by };
    let bit = || amount(64).map_or(Int::ZERO, |position| Int::ONE << position);
    let first = int(0)?;
    Some(Value::Int(match func {
        Func::Bits(op, bits) => word(&combined(op, first.clone(), int(1)?.clone()), bits),
        Func::WideBits(op) => combined(op, first.clone(), int(1)?.clone()),
        Func::Shift(op, bits) => amount(bits).map_or(Int::ZERO, |by| word(&shifted(op, word(first, bits), by), bits)),
        Func::WideShift(op) => shifted(op, first.clone(), amount(MAX_SHIFT + 1)?),
        Func::CountOnes(bits) => (0..bits as usize).filter(|&at| word(first, bits).bit(at)).count().into(),
        Func::TrailingZeros(bits) => word(first, bits).trailing_zeros().unwrap_or(bits as usize).into(),
        Func::BitTest => return Some(Value::Bool(!(first & bit()).is_zero())),
        Func::BitSet => word(first, 64) | bit(),
        Func::BitClear => word(first, 64) & !bit(),
        _ => return None,
    }))
}
