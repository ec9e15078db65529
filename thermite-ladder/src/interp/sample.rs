//! Seeded values of any type: small ones, boundaries, and the neighbours of what a program mentions.

use std::{collections::BTreeMap, hash::BuildHasher, sync::Arc};

use fastrand::Rng;

use crate::ir::{
    Definitions, Expr, ExprKind, Int, IntTy, PatKind, Ty, Value,
    streams::{READER, WRITER},
};

/// The most parts that one value may have.
const MAX_PARTS: u64 = 140_000;
const MAX_LONG: u64 = 66_000;
/// From this depth on, sequences are empty and variants as small as can be.
const SHALLOW: u32 = 4;
const MAX_DEPTH: u32 = 300;
const MAX_NOTABLE: usize = 200;

pub(crate) struct Sampler<'a> {
    definitions: &'a Definitions,
    random: Rng,
    notable: Vec<Int>,
    /// Whole string literals, since code that compares with one is seldom entered by chance.
    texts: Vec<Value>,
    /// How integers are drawn for the values of one round; a narrow choice makes equal and ordered parts likely.
    spread: Spread,
    parts_left: u64,
    /// Whether outermost collections are as long as a notable number, and that length for the values of one round.
    is_long: bool,
    long: Option<u64>,
    usual_length: u64,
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
        Sampler {
            definitions,
            random: Rng::with_seed(seed),
            notable: Vec::new(),
            texts: Vec::new(),
            spread: Spread::Mixed,
            parts_left: 0,
            is_long: false,
            long: None,
            usual_length: 4,
        }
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
            ExprKind::Str(bytes) => {
                let text = Value::string(bytes);
                self.learn(&text);
                if self.texts.len() < MAX_NOTABLE && !self.texts.contains(&text) {
                    self.texts.push(text);
                }
            }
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

    /// For a `req` that short collections do not satisfy: from now on they are as long as a number that it mentions.
    pub(crate) fn lengthen(&mut self) {
        self.is_long = true;
    }

    /// The most elements that an outermost collection usually has.
    pub(crate) fn set_usual_length(&mut self, length: u64) {
        self.usual_length = length;
    }

    /// Arguments, which may break their struct invariants. `None` if a type has no value of a manageable size.
    pub(crate) fn values<'t>(&mut self, types: impl IntoIterator<Item = &'t Ty>) -> Option<Vec<Value>> {
        self.spread = [Spread::Tiny, Spread::Small, Spread::Mixed, Spread::Mixed][self.random.usize(..4)];
        let lengths = self
            .notable
            .iter()
            .filter_map(|int| u64::try_from(int).ok())
            .filter(|length| (5..=MAX_LONG).contains(length));
        let lengths: Vec<u64> = if self.is_long { lengths.collect() } else { Vec::new() };
        self.long = self.random.choice(lengths).map(|length| length + u64::from(self.random.u8(..3) == 0));
        types.into_iter().map(|ty| self.value(ty)).collect()
    }

    /// A position in a list, more likely a late one.
    pub(crate) fn late_index(&mut self, length: usize) -> usize {
        self.random.usize(..length).max(self.random.usize(..length))
    }

    /// The same values with one or two parts changed: drawn anew, moved by one, or made equal to another integer.
    pub(crate) fn near(&mut self, values: &[Value], types: &[Ty]) -> Option<Vec<Value>> {
        let (mut whole, ty) = (Value::data(0, values.to_vec()), Ty::Tuple(types.into()));
        self.spread = Spread::Mixed;
        for _ in 0..self.random.u8(1..=2) {
            let donor = self.random_integer(&whole);
            self.parts_left = MAX_PARTS;
            self.change(&mut whole, &ty, donor, 0)?;
        }
        Some(whole.parts().to_vec())
    }

    fn random_integer(&mut self, value: &Value) -> Option<Int> {
        match value {
            Value::Int(int) => Some(int.clone()),
            Value::Data(_, parts) | Value::Seq(parts) => {
                self.random.choice(parts.iter()).and_then(|part| self.random_integer(part))
            }
            Value::Bool(_) | Value::Map(_) => None,
        }
    }

    fn change(&mut self, value: &mut Value, ty: &Ty, donor: Option<Int>, depth: u32) -> Option<()> {
        let goes_deeper = depth == 0 || self.random.u8(..6) > 0;
        match (&*value, ty.as_int()) {
            (Value::Bool(old), _) => *value = Value::Bool(!old),
            (Value::Int(old), Some(int)) if self.random.bool() => {
                let base = donor.filter(|_| self.random.bool()).unwrap_or(old.clone());
                *value = Value::Int(int.wrap(&(base + self.random.i8(-1..=1))));
            }
            (Value::Data(_, parts) | Value::Seq(parts), _) if goes_deeper && !parts.is_empty() => {
                // Large parts have more to change.
                let position = (0..2).map(|_| self.random.usize(..parts.len())).max_by_key(|&at| parts[at].size(40))?;
                // In a long sequence, the ends matter most.
                let ends =
                    [0, 1, parts.len() - 1, position].into_iter().filter(|_| ty.element().is_some() && parts.len() > 8);
                let position = self.random.choice(ends.collect::<Vec<_>>()).unwrap_or(position);
                let part_ty = ty
                    .element()
                    .cloned()
                    .or_else(|| self.definitions.variants(ty).get(value.variant() as usize)?.get(position).cloned())?;
                self.change(&mut value.parts_mut()[position], &part_ty, donor, depth + 1)?;
            }
            _ => *value = self.part(ty, depth.saturating_sub(1).min(1))?,
        }
        Some(())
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
            Ty::Param(_) => Some(Value::int(self.random.u8(..if let Spread::Tiny = self.spread { 3 } else { 10 }))),
            Ty::Box(inner) | Ty::Ref(inner) => self.part(inner, depth),
            Ty::Array(element, length) => self.sequence(element, *length, depth),
            Ty::Slice(element) | Ty::Vec(element) => {
                let length = self.length(depth);
                self.sequence(element, length, depth)
            }
            Ty::String if !self.texts.is_empty() && self.random.u8(..3) == 0 => {
                self.random.choice(&self.texts).cloned()
            }
            Ty::String if self.random.u8(..6) == 0 => {
                Some(Value::string(self.neighbour().unwrap_or_default().to_string().as_bytes()))
            }
            Ty::String => {
                let mentioned: Vec<u8> =
                    self.notable.iter().filter_map(|int| u8::try_from(int).ok()).chain([b'a']).collect();
                let alphabet: &[u8] = [&b"ab"[..], b"0123456789", b"a1 ,\n-=Z\xff", &mentioned][self.random.usize(..4)];
                let bytes: Vec<u8> =
                    (0..self.length(depth)).filter_map(|_| self.random.choice(alphabet).copied()).collect();
                Some(Value::string(&bytes))
            }
            Ty::Map(key, value, _) => {
                let (length, mut entries) = (self.length(depth), BTreeMap::new());
                for position in 0..length {
                    let counted = key
                        .as_int()
                        .filter(|_| Some(length) == self.long)
                        .map(|ty| Value::Int(ty.wrap(&position.into())));
                    entries.insert(counted.or_else(|| self.part(key, depth + 1))?, self.part(value, depth + 1)?);
                }
                Some(Value::Map(Arc::new(entries)))
            }
            // Bugs in streaming code show with long inputs in small chunks, and seldom depend on earlier output.
            Ty::Struct(name, _) if name == READER => {
                let (unread, chunk) = (self.part(&Ty::String, depth)?, [0, 0, 1, 1, 2, 3, 5][self.random.usize(..7)]);
                Some(Value::data(0, vec![unread, Value::int(chunk)]))
            }
            Ty::Struct(name, _) if name == WRITER => {
                Some(Value::data(0, vec![Value::string(if self.random.u8(..4) == 0 { b"w" } else { b"" })]))
            }
            Ty::Tuple(_) | Ty::Struct(..) | Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => {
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
            1.. if self.long.is_some() && self.parts_left + 64 > MAX_PARTS => self.long.unwrap_or(0),
            0 if depth == 0 => self.random.u64(5..=24),
            1 if depth == 0 => {
                self.neighbour().and_then(|int| u64::try_from(int).ok()).filter(|&n| n <= 300).unwrap_or(5)
            }
            _ => self.random.u64(..=if depth == 0 { self.usual_length } else { 4 }),
        }
    }

    fn sequence(&mut self, element: &Ty, length: u64, depth: u32) -> Option<Value> {
        let mut elements = (0..length).map(|_| self.part(element, depth + 1)).collect::<Option<Vec<_>>>()?;
        match self.random.u8(..6) {
            0 | 1 => elements.sort(),
            2 if length > 8 => elements = vec![elements[0].clone(); elements.len()],
            3 | 4 if length > 8 => elements = vec![elements.iter().min()?.clone(); elements.len()],
            _ => {}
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
                let magnitude = match width {
                    ..=64 => Int::from(self.random.u64(..) >> (64 - width)),
                    _ => Int::from(self.random.u128(..) >> (128 - width)),
                };
                Some(if ty.is_signed() && self.random.bool() { -magnitude } else { magnitude })
            }
        };
        drawn.filter(|value| ty.contains(value)).unwrap_or_else(|| self.random.u8(..3).into())
    }
}
