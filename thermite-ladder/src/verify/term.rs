//! Formulas: a hash-consed graph of terms, simplified as it is built.
//!
//! Every simplification is an identity, with three exceptions that hold only where the term is *used*: the range that
//! a [`Op::Within`] claims, that a [`Func::Window`], [`Func::Reverse`] or [`Func::Update`] is in bounds, and the fields that
//! [`Terms::destructure`] gives. Whoever builds those puts them under the condition that makes them true. So a lemma
//! that is asserted outright must be built from terms without `Within`, by [`Terms::instantiate`] or [`Terms::apply`],
//! which never rely on the others.

mod arithmetic;
mod bits;
mod data;
mod exact_bits;
mod interval;
mod logic;
mod rewrite;
mod sequences;
pub(crate) mod smtlib;
mod sort;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::{
    arithmetic::Linear,
    bits::Word,
    interval::Interval,
    rewrite::Replacements,
    sequences::View,
    sort::{Sort, SortKind, Sorts},
};
use crate::ir::{BitOp, Int, ShiftOp, builtin::SetOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Bool(bool),
    Int(Int),
    /// An unknown, which a query always declares to lie in its interval.
    Const(u32),
    /// Bound by a quantifier or an axiom.
    Var(u32),
    /// Its argument, known to lie in this range wherever it is used.
    Within(Interval),
    /// The text of a spec fn on some arguments, and then the call, which are equal wherever this is used.
    Inlined,
    Not,
    And,
    Or,
    Ite,
    Eq,
    Le,
    /// A constant, then a coefficient for each argument.
    Sum(Rc<[Int]>),
    Mul,
    /// Euclidean, as in SMT-LIB.
    Div,
    Mod,
    Construct(u32),
    Select(u32, u32),
    Is(u32),
    /// Of a variable, the guard on it, and the body.
    Forall,
    /// A quantifier ready for the solver: its variables, its body, then the terms of triggers of these sizes.
    Triggered {
        variables: usize,
        triggers: Rc<[usize]>,
        weight: u32,
    },
    Apply(Func),
    /// An operator of SMT-LIB's bit-vectors.
    BitVector(Rc<str>),
}

/// A function that the solver knows only through axioms. With the sorts of its arguments and result, it is one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Func {
    Len,
    /// Unspecified out of range.
    At,
    /// `s[from..to]`.
    Window,
    Update,
    Concat,
    Literal,
    /// Of an element and a length that is not negative.
    Repeat,
    /// The first index at which two sequences differ, or the shorter length.
    Mismatch,
    /// These two are of a view.
    Reverse,
    ElementSet,
    KeySet,
    Set(SetOp),
    EmptyMap,
    Get,
    Put,
    Delete,
    Size,
    Keys,
    /// Equality, named so that a proof may go by the parts.
    Same,
    /// The measure of structural recursion.
    Rank,
    /// On the low bits of any integers.
    Bits(BitOp, u32),
    /// Of the low bits of any integer; 0 unless the amount is below the width.
    Shift(ShiftOp, u32),
    /// The exact operators, where no word is wide enough. A shift by an amount that specs do not allow is unspecified.
    WideBits(BitOp),
    WideShift(ShiftOp),
    CountOnes(u32),
    TrailingZeros(u32),
    BitTest,
    BitSet,
    BitClear,
    /// An integer modulo a power of two, as a bit-vector.
    Shadow,
    /// One of the encoder's definitions.
    Defined(u32),
    /// The fuel of a call that the program wrote, no fuel, and one more.
    FullFuel,
    NoFuel,
    MoreFuel,
    /// True of everything. A term is put under these to have quantifiers tried on it.
    Mark,
    Seed,
    /// Nothing is known of it but what its creator asserts.
    Unknown(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    args: Rc<[Term]>,
    sort: Sort,
}

struct Traits {
    interval: Interval,
    /// Sorted.
    free: Rc<[Term]>,
    has_quantifier: bool,
    has_unknown: bool,
    has_inlined: bool,
    /// The leaves of the `ite` tree that this is, if it is one, and whether one is a constructor or a window.
    leaves: u32,
    has_known_leaf: bool,
    /// The least and the greatest variant that its leaves may have.
    variants: [u32; 2],
}

pub(crate) struct Terms {
    pub(crate) sorts: Sorts,
    nodes: IndexSet<Node, FxBuildHasher>,
    traits: Vec<Traits>,
    names: u32,
    /// What the variables being made are for, as a number that means something to the encoder; 0 is nothing.
    pub(crate) source: u32,
    sources: FxHashMap<Term, u32>,
    /// Results of the constructors that descend into their arguments.
    memo: FxHashMap<(Op, Term, Term), Term>,
    /// Of each term that wraps a sum: that sum, and the width.
    wrapped_sums: FxHashMap<Term, (Term, u32)>,
}

/// A symbol as the solver declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol {
    pub(crate) func: Func,
    pub(crate) params: Vec<Sort>,
    pub(crate) result: Sort,
}

impl Term {
    pub(crate) const FALSE: Term = Term(0);
    pub(crate) const TRUE: Term = Term(1);
    pub(crate) const ZERO: Term = Term(2);
    pub(crate) const ONE: Term = Term(3);
}

impl Terms {
    pub(crate) fn new() -> Terms {
        let (nodes, traits, memo, sources, wrapped_sums) = Default::default();
        let mut terms = Terms { sorts: Sorts::new(), nodes, traits, names: 0, source: 0, sources, memo, wrapped_sums };
        for value in [false, true] {
            terms.node(Op::Bool(value), &[], Sort::BOOL);
        }
        for value in [0, 1] {
            terms.int(value);
        }
        terms
    }

    pub(crate) fn count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn op(&self, term: Term) -> &Op {
        &self.nodes[term.0 as usize].op
    }

    pub(crate) fn args(&self, term: Term) -> Rc<[Term]> {
        self.nodes[term.0 as usize].args.clone()
    }

    pub(crate) fn arg(&self, term: Term, position: usize) -> Term {
        self.nodes[term.0 as usize].args[position]
    }

    pub(crate) fn sort(&self, term: Term) -> Sort {
        self.nodes[term.0 as usize].sort
    }

    pub(crate) fn func(&self, term: Term) -> Option<Func> {
        if let Op::Apply(func) = self.op(term) { Some(*func) } else { None }
    }

    pub(crate) fn symbol(&self, term: Term) -> Option<Symbol> {
        let params = || self.args(term).iter().map(|&arg| self.sort(arg)).collect();
        self.func(term).map(|func| Symbol { func, params: params(), result: self.sort(term) })
    }

    pub(crate) fn interval(&self, term: Term) -> &Interval {
        &self.traits[term.0 as usize].interval
    }

    pub(crate) fn free(&self, term: Term) -> &[Term] {
        &self.traits[term.0 as usize].free
    }

    pub(crate) fn is_closed(&self, term: Term) -> bool {
        self.free(term).is_empty()
    }

    pub(crate) fn has_quantifier(&self, term: Term) -> bool {
        self.traits[term.0 as usize].has_quantifier
    }

    /// Whether it has neither a free variable nor an [`Op::Const`].
    pub(crate) fn is_ground(&self, term: Term) -> bool {
        self.is_closed(term) && !self.traits[term.0 as usize].has_unknown
    }

    pub(crate) fn has_inlined(&self, term: Term) -> bool {
        self.traits[term.0 as usize].has_inlined
    }

    /// The function of a call, which is a choice among several if an argument is one among views.
    pub(crate) fn callee(&self, call: Term) -> Option<Func> {
        if *self.op(call) == Op::Ite { self.callee(self.arg(call, 1)) } else { self.func(call) }
    }

    /// The term, or if it is an inlined call, its text.
    pub(crate) fn text(&self, term: Term) -> Term {
        if *self.op(term) == Op::Inlined { self.text(self.arg(term, 0)) } else { term }
    }

    pub(crate) fn inlined(&mut self, text: Term, call: Term) -> Term {
        let is_a_call = matches!(self.callee(call), Some(Func::Defined(_)));
        if self.args(text).is_empty() || !is_a_call {
            text
        } else {
            self.node(Op::Inlined, &[text, call], self.sort(text))
        }
    }

    fn fresh_name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    pub(crate) fn constant(&mut self, sort: Sort) -> Term {
        let name = self.fresh_name();
        self.node(Op::Const(name), &[], sort)
    }

    /// The interval must not be empty.
    pub(crate) fn constant_in(&mut self, interval: Interval) -> Term {
        let constant = self.constant(Sort::INT);
        self.traits[constant.0 as usize].interval = interval;
        constant
    }

    pub(crate) fn variable(&mut self, sort: Sort) -> Term {
        let name = self.fresh_name();
        let variable = self.node(Op::Var(name), &[], sort);
        self.sources.extend((self.source != 0).then_some((variable, self.source)));
        variable
    }

    /// A fresh variable of the same sort and source.
    pub(crate) fn variable_like(&mut self, other: Term) -> Term {
        let variable = self.variable(self.sort(other));
        self.sources.extend(self.source_of(other).map(|source| (variable, source)));
        variable
    }

    fn source_of(&self, variable: Term) -> Option<u32> {
        self.sources.get(&variable).copied()
    }

    pub(crate) fn unknown_function(&mut self) -> Func {
        Func::Unknown(self.fresh_name())
    }

    /// An application, as it stands.
    pub(crate) fn apply(&mut self, func: Func, args: &[Term], sort: Sort) -> Term {
        self.node(Op::Apply(func), args, sort)
    }

    pub(crate) fn node(&mut self, op: Op, args: &[Term], sort: Sort) -> Term {
        let (index, is_new) = self.nodes.insert_full(Node { op, args: args.into(), sort });
        let term = Term(index as u32);
        if is_new {
            let traits = self.derive_traits(term, args);
            self.traits.push(traits);
        }
        term
    }

    fn derive_traits(&self, term: Term, args: &[Term]) -> Traits {
        let op = self.op(term);
        let bound = match op {
            Op::Forall => &args[..1],
            Op::Triggered { variables, .. } => &args[..*variables],
            _ => &[],
        };
        let mut free: Vec<Term> = args.iter().flat_map(|&arg| self.free(arg)).copied().collect();
        free.extend(matches!(op, Op::Var(_)).then_some(term));
        free.retain(|variable| !bound.contains(variable));
        free.sort_unstable();
        free.dedup();
        let (leaves, has_known_leaf) = match op {
            Op::Ite => {
                let [a, b] = [1, 2].map(|branch| &self.traits[args[branch].0 as usize]);
                (a.leaves.saturating_add(b.leaves), a.has_known_leaf || b.has_known_leaf)
            }
            _ => (1, matches!(op, Op::Construct(_) | Op::Apply(Func::Window))),
        };
        let variants = match *op {
            Op::Construct(variant) => [variant; 2],
            Op::Ite => {
                let [a, b] = [1, 2].map(|branch| self.traits[args[branch].0 as usize].variants);
                [a[0].min(b[0]), a[1].max(b[1])]
            }
            _ => [0, u32::MAX],
        };
        Traits {
            variants,
            interval: if self.sort(term) == Sort::INT { self.derive_interval(op, args) } else { Interval::ALL },
            free: if free.is_empty() && term != Term::FALSE { self.traits[0].free.clone() } else { free.into() },
            has_quantifier: !bound.is_empty() || args.iter().any(|&arg| self.has_quantifier(arg)),
            has_unknown: matches!(op, Op::Const(_)) || args.iter().any(|arg| self.traits[arg.0 as usize].has_unknown),
            has_inlined: *op == Op::Inlined || args.iter().any(|&arg| self.has_inlined(arg)),
            leaves,
            has_known_leaf,
        }
    }

    /// The condition and branches of an `ite` with a constructor or a window among its leaves.
    fn known_choice(&self, term: Term) -> Option<[Term; 3]> {
        let is_known = *self.op(term) == Op::Ite && self.traits[term.0 as usize].has_known_leaf;
        is_known.then(|| [0, 1, 2].map(|position| self.arg(term, position)))
    }

    fn memoized(&mut self, key: (Op, Term, Term), compute: impl FnOnce(&mut Terms) -> Term) -> Term {
        if let Some(&known) = self.memo.get(&key) {
            return known;
        }
        let result = compute(self);
        self.memo.insert(key, result);
        result
    }
}
