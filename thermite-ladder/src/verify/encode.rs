//! The meaning of specs, types and operators, as terms.
//!
//! Nothing here has a state or a path: [`crate::verify::symbolic`] adds those.
//!
//! A spec's term must equal the interpreter's value wherever that is specified, and be a function of the same operands
//! where it is not. That holds also of values outside their types, which a spec can pass, so nothing is assumed of a
//! value for its type alone unless it is known to come from a body.

mod bits;
mod closures;
mod comprehensions;
mod context;
mod definitions;
mod operations;
mod quantifiers;
mod spec;
mod types;
mod weights;

use std::{collections::BTreeSet, rc::Rc};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use self::{
    closures::Template,
    definitions::{Definition, Meaning, is_recursive},
    spec::Scope,
    weights::Weight,
};
use super::{
    evaluate::Evaluations,
    term::{Func, Replacements, Sort, Term, Terms},
};
use crate::{
    desugar::{Library, Owner},
    ir::{ArithOp, Definitions, Fact, Name, NodeId, Subject, Ty, Unit, Value},
};

/// Past this many terms an item is refused as too large.
const MAX_TERMS: usize = 1_500_000;

pub(crate) struct Encoder<'a> {
    pub(crate) terms: Terms,
    pub(crate) definitions: &'a Definitions,
    pub(crate) library: Library<'a>,
    /// Spec fns whose definitions must not be used: the cycle whose termination is being proved.
    withheld: BTreeSet<Name>,
    /// Spec fns that are not inlined, since a quantifier needs their names as triggers.
    named: FxHashSet<&'a Name>,
    meanings: IndexSet<Meaning, FxBuildHasher>,
    defined: FxHashMap<u32, Rc<Definition>>,
    cycles: FxHashMap<Name, Rc<BTreeSet<Name>>>,
    weights: FxHashMap<Name, (Weight, usize)>,
    pub(super) evaluations: Evaluations,
    inlined: FxHashMap<(Name, Vec<Term>, bool), Term>,
    /// Facts about spec fns besides those in `definitions`.
    learned: Vec<(Name, Fact)>,
    unspecified: FxHashMap<Unspecified, Func>,
    /// The variables of closure templates, by position and sort, so that equal closures are equal terms.
    canonical: FxHashMap<(usize, Sort), Term>,
    /// Facts about the types of fresh values, which are assumed wherever those can be mentioned.
    granted: FxHashSet<Term>,
    plain: Replacements,
    /// By [`Terms::source`], less one.
    sources: IndexSet<QuantifierOrigin, FxBuildHasher>,
    /// The source in force when each meaning was first met.
    first_sources: Vec<u32>,
    /// The unknowns that stand for holes.
    pub(crate) holes: FxHashSet<Term>,
    /// Whether fitting a type parameter is an unknown predicate, and not true of all values.
    pub(super) is_parametric: bool,
}

/// What a quantifier in a query comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum QuantifierOrigin {
    SpecFn(Name),
    /// A combinator or a scheme.
    Node(Owner, NodeId),
}

/// An operation whose result a proof knows only to depend on its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Unspecified {
    ByZero(ArithOp),
    /// A [`crate::desugar::Op::Unspecified`].
    Unmatched(Owner, u32),
    Negative,
    Slice,
    With,
    Entry,
    /// Of the type parameter at this position.
    Fits(u32),
    OutsideDomain(Name),
    Text(Ty),
    /// One of the functions whose existence an axiom about another function claims.
    Witness(Func, usize),
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(unit: &'a Unit, definitions: &'a Definitions) -> Encoder<'a> {
        Encoder {
            terms: Terms::new(),
            definitions,
            library: Library::new(definitions),
            withheld: BTreeSet::new(),
            named: definitions::called_under_quantifiers(&unit.subject, definitions),
            meanings: IndexSet::default(),
            defined: FxHashMap::default(),
            cycles: FxHashMap::default(),
            weights: FxHashMap::default(),
            evaluations: Evaluations::default(),
            learned: Vec::new(),
            inlined: FxHashMap::default(),
            unspecified: FxHashMap::default(),
            canonical: FxHashMap::default(),
            granted: FxHashSet::default(),
            sources: IndexSet::default(),
            first_sources: Vec::new(),
            plain: Replacements::default(),
            holes: FxHashSet::default(),
            is_parametric: false,
        }
    }

    /// For a unit's own obligations. A spec fn's cycle is left undefined, since it is not yet known to end.
    pub(crate) fn of_obligations(unit: &'a Unit, definitions: &'a Definitions) -> Encoder<'a> {
        let encoder = Encoder::new(unit, definitions);
        if let Subject::SpecFn(_) = unit.subject { encoder.withholding(&unit.cycle) } else { encoder }
    }

    pub(super) fn withholding(self, cycle: &BTreeSet<Name>) -> Encoder<'a> {
        Encoder { withheld: cycle.clone(), ..self }
    }

    /// Once this holds, what the encoder gives is cut short and means nothing.
    pub(crate) fn is_too_large(&self) -> bool {
        self.terms.count() > MAX_TERMS
    }

    pub(crate) fn sort(&mut self, ty: &Ty) -> Sort {
        self.terms.sorts.of(ty, self.definitions)
    }

    pub(crate) fn source(&self, label: u32) -> Option<&QuantifierOrigin> {
        self.sources.get_index(label.checked_sub(1)? as usize)
    }

    fn label(&mut self, source: QuantifierOrigin) -> u32 {
        self.sources.insert_full(source).0 as u32 + 1
    }

    /// Runs `encode` with the variables that it makes put down to a source.
    fn sourced<T>(&mut self, label: u32, encode: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.terms.source, label);
        let result = encode(self);
        self.terms.source = outer;
        result
    }

    /// The term without the ranges that held only along a path.
    pub(crate) fn plain(&mut self, term: Term) -> Term {
        self.terms.plain(term, &mut self.plain)
    }

    fn unknown_function(&mut self, operation: Unspecified) -> Func {
        *self.unspecified.entry(operation).or_insert_with(|| self.terms.unknown_function())
    }

    pub(crate) fn witness(&mut self, about: Func, number: usize) -> Func {
        self.unknown_function(Unspecified::Witness(about, number))
    }

    fn unspecified(&mut self, operation: Unspecified, operands: &[Term], sort: Sort) -> Term {
        let func = self.unknown_function(operation);
        self.terms.apply(func, operands, sort)
    }

    /// `value` where `defined` holds, and elsewhere an unspecified function of the operands.
    fn partial(&mut self, defined: Term, value: Term, operation: Unspecified, operands: &[Term]) -> Term {
        if defined == Term::TRUE {
            return value;
        }
        let otherwise = self.unspecified(operation, operands, self.terms.sort(value));
        self.terms.ite(defined, value, otherwise)
    }

    pub(crate) fn value(&mut self, value: &Value, ty: &Ty) -> Term {
        let ty = ty.peeled();
        match value {
            Value::Bool(value) => Terms::bool(*value),
            Value::Int(value) => self.terms.int(value.clone()),
            Value::Data(variant, fields) => {
                let types = self.definitions.variants(ty).swap_remove(*variant as usize);
                let fields: Vec<Term> = fields.iter().zip(&types).map(|(field, ty)| self.value(field, ty)).collect();
                let sort = self.sort(ty);
                self.terms.construct(sort, *variant, &fields)
            }
            Value::Seq(elements) => {
                let ty = ty.element().expect("a sequence has a sequence type");
                if elements.len() > 1 && elements.iter().all(|element| *element == elements[0]) {
                    let element = self.value(&elements[0], ty);
                    return self.terms.repeat(element, elements.len() as u64);
                }
                let elements: Vec<Term> = elements.iter().map(|element| self.value(element, ty)).collect();
                let sort = self.sort(ty);
                self.terms.literal(sort, &elements)
            }
            Value::Map(entries) => {
                let (sort, types) = (self.sort(ty), ty.arguments());
                let empty = self.terms.apply(Func::EmptyMap, &[], sort);
                entries.iter().fold(empty, |map, (key, value)| {
                    let (key, value) = (self.value(key, types[0]), self.value(value, types[1]));
                    self.terms.put(map, key, value)
                })
            }
        }
    }
}
