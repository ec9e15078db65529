//! The solver's sorts. All integer types are one sort, and so are all sequences of one element sort.
//!
//! Two types share a sort only if specs can compare their values. What tells them apart is a predicate, which is
//! assumed or proved.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ir::{Definitions, Name, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Sort(u32);

impl Sort {
    pub(crate) const BOOL: Sort = Sort(0);
    pub(crate) const INT: Sort = Sort(1);
    pub(crate) const FUEL: Sort = Sort(2);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SortKind {
    Bool,
    Int,
    Fuel,
    BitVector(u32),
    Seq(Sort),
    Map(Sort, Sort),
    /// A tuple, an `Option` or a `Result`: the field sorts of each variant.
    Anonymous(Vec<Vec<Sort>>),
    /// With the sorts of its type arguments.
    Named(Name, Vec<Sort>),
}

pub(crate) struct Sorts {
    kinds: IndexSet<SortKind, FxBuildHasher>,
    named: FxHashMap<Sort, Vec<Vec<Sort>>>,
}

impl Sorts {
    pub(super) fn new() -> Sorts {
        let fixed = [SortKind::Bool, SortKind::Int, SortKind::Fuel];
        Sorts { kinds: fixed.into_iter().collect(), named: FxHashMap::default() }
    }

    pub(crate) fn intern(&mut self, kind: SortKind) -> Sort {
        Sort(self.kinds.insert_full(kind).0 as u32)
    }

    pub(crate) fn kind(&self, sort: Sort) -> &SortKind {
        &self.kinds[sort.0 as usize]
    }

    pub(crate) fn of(&mut self, ty: &Ty, definitions: &Definitions) -> Sort {
        let variants = |sorts: &mut Sorts| -> Vec<Vec<Sort>> {
            let variants = definitions.variants(ty);
            variants.iter().map(|fields| fields.iter().map(|field| sorts.of(field, definitions)).collect()).collect()
        };
        let kind = match ty {
            Ty::Bool => SortKind::Bool,
            Ty::Int(_) | Ty::Param(_) => SortKind::Int,
            Ty::Box(inner) | Ty::Ref(inner) => return self.of(inner, definitions),
            Ty::Slice(element) | Ty::Array(element, _) | Ty::Vec(element) => {
                SortKind::Seq(self.of(element, definitions))
            }
            Ty::String => SortKind::Seq(Sort::INT),
            Ty::Map(key, value, _) => SortKind::Map(self.of(key, definitions), self.of(value, definitions)),
            Ty::Tuple(_) | Ty::Option(_) | Ty::Result(..) => SortKind::Anonymous(variants(self)),
            Ty::Struct(name, arguments) | Ty::Enum(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.of(argument, definitions)).collect();
                let (index, is_new) = self.kinds.insert_full(SortKind::Named(name.clone(), arguments));
                let sort = Sort(index as u32);
                if is_new {
                    let variants = variants(self);
                    self.named.insert(sort, variants);
                }
                return sort;
            }
        };
        self.intern(kind)
    }

    pub(crate) fn option(&mut self, inner: Sort) -> Sort {
        self.intern(SortKind::Anonymous(vec![Vec::new(), vec![inner]]))
    }

    /// Empty for a sort that is not a datatype.
    pub(crate) fn variants(&self, sort: Sort) -> &[Vec<Sort>] {
        match self.kind(sort) {
            SortKind::Anonymous(variants) => variants,
            SortKind::Named(..) => &self.named[&sort],
            SortKind::Bool | SortKind::Int | SortKind::Fuel | SortKind::BitVector(_) => &[],
            SortKind::Seq(_) | SortKind::Map(..) => &[],
        }
    }

    pub(crate) fn element(&self, sort: Sort) -> Sort {
        let SortKind::Seq(element) = self.kind(sort) else { panic!("{:?} is not a sequence", self.kind(sort)) };
        *element
    }

    pub(crate) fn entry(&self, sort: Sort) -> (Sort, Sort) {
        let SortKind::Map(key, value) = self.kind(sort) else { panic!("{:?} is not a map", self.kind(sort)) };
        (*key, *value)
    }

    /// Whether a sequence or a map stands at any depth, so that the solver's own equality cannot be proved by parts.
    pub(crate) fn has_collection(&self, sort: Sort) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![sort];
        while let Some(sort) = pending.pop() {
            if matches!(self.kind(sort), SortKind::Seq(_) | SortKind::Map(..)) {
                return true;
            }
            pending.extend(self.variants(sort).iter().flatten().filter(|&&field| seen.insert(field)));
        }
        false
    }
}
