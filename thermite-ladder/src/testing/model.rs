//! The intended model of the terms: each is a [`Value`], and what is unspecified comes from a hash of its operands.

use std::{
    cell::Cell,
    collections::BTreeSet,
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use dashu_int::ops::{DivEuclid, RemEuclid};
use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    interp::World,
    ir::{Int, Value},
    verify::{
        encode::Encoder,
        query::{FilterWitness, KeyWitness},
        term::{Func, Op, Sort, SortKind, Sorts, Term},
    },
};

const MAX_RANGE: i64 = 400;

/// The values of constants and variables, and of the terms evaluated under them so far.
pub(super) type Assignment = FxHashMap<Term, Value>;

/// A function whose existence an axiom claims.
#[derive(Clone, Copy)]
pub(super) enum Witness {
    PositionOfKey,
    PositionOfElement,
    Filter(Func, FilterWitness),
    Key(KeyWitness),
    /// From an index of one side of a permutation to the same occurrence on the other.
    Twin {
        from_side: usize,
    },
}

pub(super) struct Model<'m, 'a> {
    pub(super) encoder: &'m Encoder<'a>,
    pub(super) world: World<'a>,
    pub(super) witnesses: &'m FxHashMap<Func, Witness>,
    pub(super) met_unspecified: Cell<bool>,
}

impl Model<'_, '_> {
    /// `None` if the value is out of reach: a range is too long, or the interpreter gave a spec fn no value.
    pub(super) fn value(&self, term: Term, known: &mut Assignment) -> Option<Value> {
        if let Some(value) = known.get(&term) {
            return Some(value.clone());
        }
        let (terms, args) = (&self.encoder.terms, self.encoder.terms.args(term));
        let value = match terms.op(term) {
            op @ (Op::And | Op::Or) => {
                let decisive = Value::Bool(*op == Op::Or);
                let mut values = args.iter().map(|&arg| self.value(arg, known));
                let decided = values.find(|value| value.as_ref().is_none_or(|value| *value == decisive));
                decided.unwrap_or(Some(Value::Bool(*op == Op::And)))?
            }
            Op::Ite => self.value(if self.holds(args[0], known)? { args[1] } else { args[2] }, known)?,
            Op::Inlined => self.value(args[0], known)?,
            Op::Forall => Value::Bool(self.for_all(term, known)?),
            _ => {
                let args = args.iter().map(|&arg| self.value(arg, known)).collect::<Option<Vec<_>>>()?;
                self.operate(term, &args)?
            }
        };
        known.insert(term, value.clone());
        Some(value)
    }

    pub(super) fn holds(&self, term: Term, known: &mut Assignment) -> Option<bool> {
        Some(self.value(term, known)?.is_true())
    }

    fn operate(&self, term: Term, args: &[Value]) -> Option<Value> {
        let (op, int) = (self.encoder.terms.op(term), |position: usize| args[position].as_int());
        Some(match op {
            Op::Bool(value) => Value::Bool(*value),
            Op::Int(value) => Value::Int(value.clone()),
            Op::Within(_) => args[0].clone(),
            Op::Not => Value::Bool(!args[0].is_true()),
            Op::Eq => Value::Bool(args[0] == args[1]),
            Op::Le => Value::Bool(int(0) <= int(1)),
            Op::Sum(factors) => {
                let summands = args.iter().zip(&factors[1..]).map(|(arg, factor)| arg.as_int() * factor);
                Value::Int(summands.fold(factors[0].clone(), |sum, summand| sum + summand))
            }
            Op::Mul => Value::Int(int(0) * int(1)),
            Op::Div | Op::Mod if int(1).is_zero() => self.unspecified(term, args),
            Op::Div => Value::Int(int(0).div_euclid(int(1))),
            Op::Mod => Value::int(int(0).rem_euclid(int(1))),
            Op::Construct(variant) => Value::data(*variant, args.to_vec()),
            Op::Select(variant, field) if args[0].variant() == *variant => args[0].parts()[*field as usize].clone(),
            Op::Select(..) => self.unspecified(term, args),
            Op::Is(variant) => Value::Bool(args[0].variant() == *variant),
            Op::Apply(func) => self.apply(term, *func, args)?,
            // A field of a variant that the value does not have.
            Op::Const(_) => {
                self.encoder.terms.interval(term).low.clone().map_or_else(|| self.unspecified(term, args), Value::Int)
            }
            Op::Var(_)
            | Op::And
            | Op::Or
            | Op::Ite
            | Op::Inlined
            | Op::Forall
            | Op::Triggered { .. }
            | Op::BitVector(_) => {
                panic!("{op:?} has no value of its own")
            }
        })
    }

    /// The same for the same operator and operands, and otherwise anything.
    pub(super) fn unspecified(&self, term: Term, operands: impl Hash) -> Value {
        self.met_unspecified.set(true);
        let terms = &self.encoder.terms;
        let mut random = Rng::with_seed(FxBuildHasher.hash_one((terms.op(term), operands)));
        arbitrary(&terms.sorts, terms.sort(term), &mut random, &mut |random| random.i8(-9..9).into(), 2)
    }

    fn for_all(&self, forall: Term, known: &mut Assignment) -> Option<bool> {
        let terms = &self.encoder.terms;
        let [variable, guard, body] = [0, 1, 2].map(|position| terms.arg(forall, position));
        let mut outer = known.clone();
        outer.retain(|&term, _| !terms.free(term).contains(&variable));
        for value in self.domain(forall, &mut outer)? {
            let mut inner = outer.clone();
            inner.insert(variable, value);
            if self.holds(guard, &mut inner)? && !self.holds(body, &mut inner)? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// A guard's range. Without one a quantifier is about keys or counts, and only values that occur can matter.
    fn domain(&self, forall: Term, known: &mut Assignment) -> Option<Vec<Value>> {
        let terms = &self.encoder.terms;
        let (variable, mut ends) = (terms.arg(forall, 0), [None, None]);
        for conjunct in terms.conjuncts(terms.arg(forall, 1)) {
            let is_negated = *terms.op(conjunct) == Op::Not;
            let bound = if is_negated { terms.arg(conjunct, 0) } else { conjunct };
            let side = terms.args(bound).iter().position(|&arg| arg == variable);
            if let (Op::Le, Some(side)) = (terms.op(bound), side) {
                // `end <= variable` turns true at `end`, and `variable <= end` turns false one later.
                let turn = self.value(terms.arg(bound, 1 - side), known)?.as_int() + Int::from(1 - side);
                ends[usize::from(is_negated == (side == 1))].get_or_insert(turn);
            }
        }
        if let [Some(from), Some(to)] = ends {
            let count = i64::try_from(to - &from).ok().filter(|&count| count <= MAX_RANGE)?;
            return Some((0..count).map(|step| Value::Int(&from + step)).collect());
        }
        let mut random = Rng::with_seed(0);
        let absent = arbitrary(&terms.sorts, terms.sort(variable), &mut random, &mut |_| Int::from(-77), 2);
        let mut found = BTreeSet::from([absent]);
        for term in terms.subterms([forall]) {
            let is_bound = terms.free(term).iter().all(|free| known.contains_key(free));
            if is_bound && terms.sorts.has_collection(terms.sort(term)) {
                collect(&terms.sorts, &self.value(term, known)?, terms.sort(term), terms.sort(variable), &mut found);
            }
        }
        Some(found.into_iter().collect())
    }
}

fn collect(sorts: &Sorts, value: &Value, sort: Sort, wanted: Sort, found: &mut BTreeSet<Value>) {
    found.extend((sort == wanted).then(|| value.clone()));
    let parts: Vec<(&Value, Sort)> = match value {
        Value::Bool(_) | Value::Int(_) => Vec::new(),
        Value::Data(variant, fields) => fields.iter().zip(sorts.variants(sort)[*variant as usize].clone()).collect(),
        Value::Seq(elements) => elements.iter().map(|element| (element, sorts.element(sort))).collect(),
        Value::Map(entries) => entries.keys().map(|key| (key, sorts.entry(sort).0)).collect(),
    };
    parts.into_iter().for_each(|(part, sort)| collect(sorts, part, sort, wanted, found));
}

/// A value of a sort, whose collections and recursions go `depth` deep.
pub(super) fn arbitrary(
    sorts: &Sorts,
    sort: Sort,
    random: &mut Rng,
    integer: &mut dyn FnMut(&mut Rng) -> Int,
    depth: u32,
) -> Value {
    let (length, choice) = (if depth == 0 { 0 } else { random.usize(..=4) }, random.usize(..));
    let mut part = |sort| arbitrary(sorts, sort, random, integer, depth.saturating_sub(1));
    match sorts.kind(sort) {
        SortKind::Bool => Value::Bool(choice % 2 == 0),
        SortKind::Int => Value::Int(integer(random)),
        SortKind::Fuel => Value::Bool(true),
        SortKind::BitVector(_) => panic!("the model has no bit-vectors"),
        SortKind::Seq(element) => Value::seq((0..length).map(|_| part(*element)).collect()),
        SortKind::Map(key, value) => Value::Map(Arc::new((0..length).map(|_| (part(*key), part(*value))).collect())),
        SortKind::Anonymous(_) | SortKind::Named(..) => {
            let variants = sorts.variants(sort);
            let ending = variants.iter().position(|fields| !fields.contains(&sort)).filter(|_| depth == 0);
            let variant = ending.unwrap_or(choice % variants.len());
            Value::data(variant as u32, variants[variant].iter().map(|&field| part(field)).collect())
        }
    }
}
