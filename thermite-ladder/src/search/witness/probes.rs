//! Getting whole values out of a model, one integer or `bool` at a time.

use std::sync::Arc;

use crate::{
    ir::{IntTy, Ty, Value},
    verify::{
        encode::Encoder,
        term::{Func, Interval, Op, Sort, Term},
    },
};

/// Past this many probes, collections are kept empty and recursive values shallow.
const MAX_PROBES: usize = 2_500;
/// The elements of a longer array are not all asked for.
const MAX_ARRAY: u64 = 300;
const MAX_PADDED: usize = 1 << 20;
const MAX_NESTED_LENGTH: u32 = 3;
/// About how many leaves a recursive value is laid out with, over all its shapes.
const MAX_NODES: u32 = 27;
const MAX_DEPTH: u32 = 40;

/// How many elements are asked for of a sequence that may be this long. Of a very long one only the first are, and
/// the last of those is repeated.
pub(super) fn asked_of(length: u32) -> u32 {
    if u64::from(length) > MAX_ARRAY { 12 } else { length }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size {
    /// Of sequences and maps, and the depth of recursive values.
    pub(super) length: u32,
    /// Of integers. A model that leans on a recursive function is right only as far as that was unfolded.
    pub(super) magnitude: Option<u8>,
}

/// Which probes make up a value.
pub(super) enum Layout {
    Bool(usize),
    Int(usize, IntTy),
    /// For each variant that is allowed: the probe that says whether it is the one, and its fields.
    Data(Vec<(u32, usize, Vec<Layout>)>),
    Seq(usize, Vec<Layout>),
    Array(u64, Vec<Layout>),
    Map(Vec<(usize, Layout, Layout)>),
}

pub(super) struct Probes<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    size: Size,
    terms: Vec<Term>,
    /// Keeps values within what the layouts can hold.
    shape: Vec<Term>,
    /// Holds where the part being laid out exists.
    exists: Term,
    has_collections: bool,
}

impl<'e, 'a> Probes<'e, 'a> {
    pub(super) fn new(encoder: &'e mut Encoder<'a>, size: Size) -> Probes<'e, 'a> {
        Probes { encoder, size, terms: Vec::new(), shape: Vec::new(), exists: Term::TRUE, has_collections: false }
    }

    pub(super) fn finish(self) -> (Vec<Term>, Term, bool) {
        (self.terms, self.encoder.terms.all(self.shape), self.has_collections)
    }

    pub(super) fn layout(&mut self, value: Term, ty: &Ty) -> Layout {
        self.part(value, ty, self.size.length, 0)
    }

    fn probe(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    fn insist(&mut self, condition: Term) {
        self.shape.push(self.encoder.terms.implies(self.exists, condition));
    }

    fn when<T>(&mut self, condition: Term, lay_out: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.exists;
        self.exists = self.encoder.terms.and(outer, condition);
        let layout = lay_out(self);
        self.exists = outer;
        layout
    }

    /// `room` bounds a collection's length and a recursive value's depth.
    fn part(&mut self, value: Term, ty: &Ty, room: u32, depth: u32) -> Layout {
        let room = if self.terms.len() > MAX_PROBES { 0 } else { room };
        let nested = room.min(MAX_NESTED_LENGTH + 1).saturating_sub(u32::from(depth > 0));
        match ty.peeled() {
            Ty::Bool => Layout::Bool(self.probe(value)),
            Ty::Int(int) => {
                if let Some(most) = self.size.magnitude {
                    let is_small = self.encoder.terms.lies_in(value, &Interval::new(-i32::from(most), most));
                    self.insist(is_small);
                }
                Layout::Int(self.probe(value), *int)
            }
            Ty::Param(_) => {
                let is_a_byte =
                    self.encoder.terms.lies_in(value, &Interval::new(0, self.size.magnitude.unwrap_or(u8::MAX)));
                self.insist(is_a_byte);
                Layout::Int(self.probe(value), IntTy::U8)
            }
            Ty::Array(element, length) => {
                self.has_collections = true;
                let asked = (*length).min(if room == 0 { 1 } else { MAX_ARRAY });
                Layout::Array(
                    *length,
                    (0..asked).map(|index| self.element(value, index, element, nested, depth)).collect(),
                )
            }
            Ty::Map(key_ty, value_ty, _) => self.map(value, key_ty, value_ty, room.min(9), depth),
            ty => match ty.element() {
                Some(element) => {
                    self.has_collections = true;
                    let (length, most) = (self.encoder.terms.len(value), self.encoder.terms.int(room));
                    let is_short = self.encoder.terms.le(length, most);
                    self.insist(is_short);
                    let elements = (0..asked_of(room))
                        .map(|index| self.element(value, index.into(), element, nested, depth))
                        .collect();
                    Layout::Seq(self.probe(length), elements)
                }
                None => self.data(value, ty, room, depth),
            },
        }
    }

    fn element(&mut self, sequence: Term, index: u64, ty: &Ty, room: u32, depth: u32) -> Layout {
        let index = self.encoder.terms.int(index);
        let (exists, element) =
            (self.encoder.terms.is_index(sequence, index), self.encoder.terms.element(sequence, index));
        self.when(exists, |probes| probes.part(element, ty, room, depth + 1))
    }

    fn data(&mut self, value: Term, ty: &Ty, room: u32, depth: u32) -> Layout {
        let definitions = self.encoder.definitions;
        let is_recursive = definitions.is_recursive(ty);
        self.has_collections |= is_recursive;
        let variants = definitions.variants(ty);
        let goes_on = |fields: &Vec<Ty>| {
            fields.iter().any(|field| definitions.has_part(field, |part| definitions.is_recursive(part)))
        };
        let must_end = room == 0 && !variants.iter().all(goes_on);
        let branches =
            variants.iter().flatten().filter(|field| definitions.has_part(field, |part| part == ty)).count() as u32;
        let deepest = MAX_NODES.checked_ilog(branches).unwrap_or(5).max(1);
        let room = if is_recursive { room.min(deepest).saturating_sub(1) } else { room };
        let (mut allowed, mut tests) = (Vec::new(), Vec::new());
        for (variant, types) in
            (0..).zip(&variants).filter(|(_, types)| depth < MAX_DEPTH && !(must_end && goes_on(types)))
        {
            let (is_variant, fields) = self.encoder.terms.destructure(value, variant);
            let deeper = depth + u32::from(is_recursive);
            let fields = self.when(is_variant, |probes| {
                fields.iter().zip(types).map(|(&f, ty)| probes.part(f, ty, room, deeper)).collect()
            });
            allowed.push((variant, self.probe(is_variant), fields));
            tests.push(is_variant);
        }
        if allowed.len() < variants.len() {
            let is_allowed = self.encoder.terms.any(tests);
            self.insist(is_allowed);
        }
        Layout::Data(allowed)
    }

    /// The map is made to equal a few insertions into an empty one.
    fn map(&mut self, map: Term, key_ty: &Ty, value_ty: &Ty, room: u32, depth: u32) -> Layout {
        self.has_collections = true;
        let mut built = self.encoder.terms.apply(Func::EmptyMap, &[], self.encoder.terms.sort(map));
        let mut entries = Vec::new();
        for _ in 0..room {
            let (key, value) = (self.encoder.fresh(key_ty), self.encoder.fresh(value_ty));
            let terms = &mut self.encoder.terms;
            let (is_there, with) = (terms.constant(Sort::BOOL), terms.put(built, key, value));
            built = terms.node(Op::Ite, &[is_there, with, built], terms.sort(map));
            let [key, value] = [(key, key_ty), (value, value_ty)].map(|(part, ty)| {
                let fits = self.encoder.typed(part, ty, crate::desugar::Strength::Valid);
                self.when(is_there, |probes| {
                    probes.insist(fits);
                    probes.part(part, ty, room.min(MAX_NESTED_LENGTH) - 1, depth + 1)
                })
            });
            entries.push((self.probe(is_there), key, value));
        }
        let is_built = self.encoder.terms.identical(map, built);
        self.insist(is_built);
        Layout::Map(entries)
    }
}

impl Layout {
    /// What the model leaves open is taken to be zero.
    pub(super) fn read(&self, model: &[Option<Value>]) -> Option<Value> {
        let holds = |probe: usize| model[probe] == Some(Value::Bool(true));
        let all = |layouts: &[Layout]| layouts.iter().map(|layout| layout.read(model)).collect::<Option<Vec<_>>>();
        Some(match self {
            Layout::Bool(probe) => Value::Bool(holds(*probe)),
            Layout::Int(probe, ty) => {
                Value::Int(model[*probe].as_ref().map_or(0.into(), |value| ty.wrap(value.as_int())))
            }
            Layout::Data(variants) => {
                let (variant, _, fields) = variants.iter().find(|(_, probe, _)| holds(*probe)).or(variants.first())?;
                Value::data(*variant, all(fields)?)
            }
            Layout::Seq(length, elements) => {
                let length = model[*length].as_ref().and_then(|length| usize::try_from(length.as_int()).ok());
                padded(all(&elements[..length.unwrap_or(0).min(elements.len())])?, length.unwrap_or(0))?
            }
            Layout::Array(length, elements) => padded(all(elements)?, usize::try_from(*length).ok()?)?,
            Layout::Map(entries) => {
                let there = entries.iter().filter(|(probe, ..)| holds(*probe));
                Value::Map(Arc::new(
                    there.map(|(_, key, value)| key.read(model).zip(value.read(model))).collect::<Option<_>>()?,
                ))
            }
        })
    }
}

fn padded(mut elements: Vec<Value>, length: usize) -> Option<Value> {
    if elements.len() < length {
        let last = elements.last().filter(|_| length <= MAX_PADDED)?.clone();
        elements.resize(length, last);
    }
    Some(Value::seq(elements))
}
