//! Seeded values of any type: small ones, boundaries, and the neighbours of what a program mentions.

use std::{collections::BTreeMap, hash::BuildHasher, sync::Arc};

use fastrand::Rng;

use crate::{
    Value,
    ir::{Definitions, Expr, ExprKind, Int, IntTy, PatKind, Ty},
};

/// The most parts that one value may have.
const MAX_PARTS: u64 = 20_000;
/// From this depth on, sequences are empty and variants as small as can be.
const SHALLOW: u32 = 4;
const MAX_DEPTH: u32 = 300;
const MAX_NOTABLE: usize = 200;

pub(crate) struct Sampler<'a> {
    definitions: &'a Definitions,
    random: Rng,
    notable: Vec<Int>,
    /// How integers are drawn for the values of one round; a narrow choice makes equal and ordered parts likely.
    spread: Spread,
    parts_left: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Spread {
    Tiny,
    Small,
    Mixed,
}

pub(crate) fn digest(values: &[Value]) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(values)
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(definitions: &'a Definitions, seed: u64) -> Sampler<'a> {
        Sampler { definitions, random: Rng::with_seed(seed), notable: Vec::new(), spread: Spread::Mixed, parts_left: 0 }
    }

    pub(crate) fn learn(&mut self, value: &Value) {
        match value {
            Value::Int(int) if self.notable.len() < MAX_NOTABLE && !self.notable.contains(int) => {
                self.notable.push(int.clone());
            }
            Value::Data(_, parts) | Value::Seq(parts) => parts.iter().take(4).for_each(|part| self.learn(part)),
            Value::Bool(_) | Value::Int(_) | Value::Map(_) => {}
        }
    }

    pub(crate) fn learn_literals(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| match &expr.kind {
            ExprKind::Int(int) => self.learn(&Value::Int(int.clone())),
            ExprKind::Const(_, value) => self.learn(value),
            ExprKind::Str(bytes) => self.learn(&Value::string(bytes)),
            ExprKind::Match(_, arms) => arms.iter().for_each(|arm| {
                arm.pat.walk(&mut |pat| {
                    if let PatKind::Value(value) = &pat.kind {
                        self.learn(value);
                    }
                });
            }),
            _ => {}
        });
    }

    /// Arguments, which may break their struct invariants. `None` if a type has no value of a manageable size.
    pub(crate) fn values<'t>(&mut self, types: impl IntoIterator<Item = &'t Ty>) -> Option<Vec<Value>> {
        self.spread = [Spread::Tiny, Spread::Small, Spread::Mixed, Spread::Mixed][self.random.usize(..4)];
        types.into_iter().map(|ty| self.value(ty)).collect()
    }

    pub(crate) fn value(&mut self, ty: &Ty) -> Option<Value> {
        self.parts_left = MAX_PARTS;
        self.part(ty, 0)
    }

    fn part(&mut self, ty: &Ty, depth: u32) -> Option<Value> {
        self.parts_left = self.parts_left.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        match ty {
            Ty::Bool => Some(Value::Bool(self.random.bool())),
            Ty::Int(int) => Some(Value::Int(self.integer(*int))),
            Ty::Box(inner) | Ty::Ref(inner) => self.part(inner, depth),
            Ty::Array(element, length) => self.sequence(element, *length, depth),
            Ty::Slice(element) | Ty::Vec(element) => {
                let length = self.length(depth);
                self.sequence(element, length, depth)
            }
            Ty::String => {
                let alphabet: &[u8] = [&b"ab"[..], b"0123456789", b"a1 ,\n-=Z\xff"][self.random.usize(..3)];
                let bytes: Vec<u8> =
                    (0..self.length(depth)).filter_map(|_| self.random.choice(alphabet).copied()).collect();
                Some(Value::string(&bytes))
            }
            Ty::Map(key, value) => {
                let entries =
                    (0..self.length(depth)).map(|_| self.part(key, depth + 1).zip(self.part(value, depth + 1)));
                Some(Value::Map(Arc::new(entries.collect::<Option<BTreeMap<_, _>>>()?)))
            }
            Ty::Tuple(_) | Ty::Struct(_) | Ty::Enum(_) | Ty::Option(_) | Ty::Result(..) => {
                let variants = self.definitions.variants(ty);
                let mut variant = self.random.choice(0..variants.len())?;
                if depth >= SHALLOW && self.random.u8(..8) > 0 {
                    let nested = |fields: &Vec<Ty>| fields.iter().filter(|ty| ty.as_int().is_none()).count();
                    variant = (0..variants.len()).min_by_key(|&each| (nested(&variants[each]), each != variant))?;
                }
                let fields = variants[variant].iter().map(|field| self.part(field, depth + 1));
                Some(Value::data(variant as u32, fields.collect::<Option<_>>()?))
            }
        }
    }

    fn length(&mut self, depth: u32) -> u64 {
        match self.random.u8(..16) {
            _ if depth >= SHALLOW => 0,
            0 if depth == 0 => self.random.u64(5..=24),
            1 if depth == 0 => {
                self.neighbour().and_then(|int| u64::try_from(int).ok()).filter(|&n| n <= 300).unwrap_or(5)
            }
            _ => self.random.u64(..=4),
        }
    }

    fn sequence(&mut self, element: &Ty, length: u64, depth: u32) -> Option<Value> {
        let mut elements = (0..length).map(|_| self.part(element, depth + 1)).collect::<Option<Vec<_>>>()?;
        if self.random.u8(..3) == 0 {
            elements.sort();
        }
        Some(Value::seq(elements))
    }

    fn neighbour(&mut self) -> Option<Int> {
        Some(self.random.choice(&self.notable)? + Int::from([0, 0, -1, 1][self.random.usize(..4)]))
    }

    fn integer(&mut self, ty: IntTy) -> Int {
        let near = Int::from([0, 0, 1, 2][self.random.usize(..4)]);
        let drawn = match (self.spread, self.random.u8(..10)) {
            (Spread::Tiny, _) => Some(self.random.i8(-1..=2).into()),
            (Spread::Small, _) | (_, 0..=2) => Some(self.random.i8(-4..=9).into()),
            (_, 3 | 4) => self.neighbour(),
            (_, 5 | 6) => ty.highest().map(|highest| highest - near),
            (_, 7) => ty.lowest().map(|lowest| lowest + near),
            _ => {
                let width = self.random.u32(1..=ty.bits().unwrap_or(8));
                let magnitude = Int::from(self.random.u64(..) >> (64 - width));
                Some(if ty.is_signed() && self.random.bool() { -magnitude } else { magnitude })
            }
        };
        drawn.filter(|value| ty.contains(value)).unwrap_or_else(|| self.random.u8(..3).into())
    }
}
