//! From formulas to a query: quantifiers get their triggers, and each symbol in use brings in its axioms.
//!
//! Each axiom is true in the intended model, so adding one keeps every real counterexample, and leaving one out only
//! loses proofs. Triggers and fuel restrict which instances the solver sees, and so they are safe too.

mod algebra;
mod bit_lemmas;
mod chains;
mod collections;
mod comprehensions;
mod counting;
mod folding;
mod known;
mod polarity;
mod products;
mod ranges;
pub(crate) mod recursion;
mod remainders;
mod sets;
mod shadow;
mod sizes;
mod triggers;

use rustc_hash::{FxHashMap, FxHashSet};

#[cfg(feature = "testing")]
pub(crate) use self::{comprehensions::FilterWitness, sizes::KeyWitness};
pub(crate) use self::{folding::Folding, known::holds_by_cases, shadow::is_bit_function};
use super::{
    encode::Encoder,
    term::{Func, Interval, Op, Replacements, Sort, Symbol, Term, Terms, View, smtlib},
};

/// The most terms that quantifiers are tried on for want of a trigger.
const MAX_SEEDS: usize = 48;
/// The most definitions that are unfolded here rather than by the solver.
const MAX_UNFOLDINGS: usize = 40;

/// Which of the true things that could be said to the solver are said. More proves more, and drowns it sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tuning {
    /// How deep a recursive function unfolds.
    pub(crate) fuel: u32,
    /// More triggers, and the axioms that fire on pairs of terms.
    pub(crate) eager: bool,
    /// A quantifier that reads no element is tried on the formula's unknowns and their successors.
    pub(crate) neighbours: bool,
    /// Sequences are also compared as wholes, by the laws of `concat`.
    pub(crate) algebra: bool,
    /// Sequences are compared by their elements, and a read of one is followed into all that is made of it.
    pub(crate) elements: bool,
    /// Integers that meet bit operators are also read as bit-vectors.
    pub(crate) bits: bool,
    pub(crate) arithmetic: Arithmetic,
    pub(crate) folding: Folding,
    /// A recursive function of one integer comes with its values where that is small.
    pub(crate) tables: bool,
    /// Quantifiers are labelled with where they come from, for a profile.
    pub(crate) labels: bool,
    /// When a model is wanted: every quantifier is tried on the indices below this, and facts that help only a proof
    /// are left out.
    pub(crate) search: Option<u32>,
}

/// What the solver is told of products, quotients and remainders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    /// A few linear facts about each.
    Opaque,
    /// Also how each two are related. It works out divisions by constants itself.
    Related,
    /// It works them all out itself, which may take for ever.
    Native,
}

impl Arithmetic {
    fn leaves_opaque(self) -> fn(&Terms, Term) -> bool {
        match self {
            Arithmetic::Opaque => Terms::is_hard,
            Arithmetic::Related => Terms::is_nonlinear,
            Arithmetic::Native => |_, _| false,
        }
    }
}

impl Tuning {
    pub(crate) const BASIC: Tuning = Tuning {
        fuel: 2,
        eager: false,
        neighbours: false,
        algebra: false,
        elements: true,
        bits: false,
        arithmetic: Arithmetic::Native,
        folding: Folding::Nothing,
        tables: false,
        labels: false,
        search: None,
    };

    fn unfolds_here(self) -> bool {
        (self.bits || self.tables || self.arithmetic == Arithmetic::Related) && self.search.is_none()
    }
}

pub(crate) struct Script {
    pub(crate) text: String,
    /// For each probe that has a bit-vector twin, the position of that among the probes, which are added at the end.
    pub(crate) twins: Vec<(usize, usize)>,
    /// Whether all its integers were replaced by bit-vectors.
    pub(crate) is_pure_bits: bool,
    /// Whether it is false as it stands.
    pub(crate) is_trivially_unsat: bool,
    pub(crate) has_bit_functions: bool,
    pub(crate) has_quantifiers: bool,
    pub(crate) has_products: bool,
    pub(crate) has_recursion: bool,
    pub(crate) has_seams: bool,
    /// Whether [`Tuning::tables`] would add anything.
    pub(crate) has_tables: bool,
    /// Whether it leaves out a definition, and the meaning of an operator. Then a failure says nothing.
    pub(crate) has_folded: bool,
    pub(crate) has_opaque: bool,
    pub(crate) has_bit_vectors: bool,
}

pub(crate) struct Axiom {
    pub(crate) variables: Vec<Term>,
    pub(crate) triggers: Vec<Vec<Term>>,
    pub(crate) body: Term,
    weight: u32,
    grounding: Grounding,
}

/// Whether an axiom with one trigger is applied here, to the closed terms that match, rather than by the solver.
#[derive(Clone, Copy, PartialEq)]
enum Grounding {
    Never,
    /// And it is left out unless an open term needs it, which keeps many queries free of quantifiers.
    Always,
    /// As well, when the instances are to be read as bit-vectors or searched for products.
    ForArithmetic,
}

impl Axiom {
    /// Over the variables of its first trigger.
    fn new(encoder: &Encoder, triggers: &[&[Term]], body: Term) -> Axiom {
        let mut variables: Vec<Term> = triggers[0].iter().flat_map(|&term| encoder.terms.free(term)).copied().collect();
        variables.sort_unstable();
        variables.dedup();
        let triggers = triggers.iter().map(|trigger| trigger.to_vec()).collect();
        Axiom { variables, triggers, body, weight: 1, grounding: Grounding::Never }
    }

    fn grounded(self, grounding: Grounding) -> Axiom {
        Axiom { grounding, ..self }
    }

    /// For one whose instances can set it off again: they count as older, so the solver gives up on them sooner.
    fn looping(self) -> Axiom {
        Axiom { weight: triggers::LOOPING_WEIGHT, ..self }
    }
}

pub(crate) struct Builder<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    tuning: Tuning,
    assertions: Vec<Term>,
    seen: FxHashSet<Term>,
    present: FxHashSet<Symbol>,
    /// Axioms that wait until the symbols of one of their triggers are all present.
    waiting: Vec<Axiom>,
    /// The axioms to apply to each closed application of a symbol.
    ground: FxHashMap<Symbol, Vec<Axiom>>,
    /// The symbols whose [`Grounding::Always`] axioms have been handed to the solver as well.
    opened: FxHashSet<Symbol>,
    unfoldings: usize,
    /// What terms become before they are asserted: with their fuel, and their unknowns narrowed.
    prepared: Replacements,
    /// The functions that are not folded since the claim calls them.
    claimed: FxHashSet<Func>,
    has_folded: bool,
    /// Terms without [`Op::Inlined`], and with their ground calls evaluated.
    resolutions: Replacements,
    values: Replacements,
    /// Each evaluated call, and that it has its value. That is said once the function is present in some other way.
    equations: Vec<(Term, Term)>,
    polarity: polarity::Memo,
    /// The constants that stand for closed terms in triggers.
    names: Replacements,
    /// Quantifiers that are tried only on their own triggers.
    unmarked: FxHashSet<Term>,
}

/// The query whose models are those of `formula`, as far as the solver can tell. If it is unsatisfiable, so is that.
pub(crate) fn build(encoder: &mut Encoder, formula: Term, probes: &[Term], tuning: Tuning) -> Script {
    let mut builder = Builder::for_formula(encoder, formula, tuning);
    let formula = builder.prepare(formula);
    let formula = ranges::propagated(&mut builder.encoder.terms, formula);
    let formula = algebra::with_plain_equalities(&mut builder.encoder.terms, formula, &mut Replacements::default());
    builder.note_polarities(formula, true);
    builder.assert(formula);
    let mut probes: Vec<Term> = probes.iter().map(|&probe| builder.prepare(probe)).collect();
    let own = builder.encoder.terms.subterms(builder.assertions.iter().chain(&probes).copied());
    builder.close(&probes);
    let has_tables = own.iter().any(|&term| known::open_argument(builder.encoder, term).is_some());
    if tuning.tables {
        builder.tabulate(&own);
    }
    builder.ground_facts(&own, &builder.subterms()).into_iter().for_each(|fact| builder.assert(fact));
    builder.offer_seeds(&own);
    builder.describe_opaque(&builder.subterms());
    builder.drop_idle_marks();
    let (mut twins, mut is_pure_bits) = (Vec::new(), false);
    let terms = &builder.encoder.terms;
    let (all, is_opaque) = (builder.subterms(), tuning.arithmetic.leaves_opaque());
    let has_bit_functions = all.iter().any(|&term| terms.func(term).is_some_and(is_bit_function));
    let has_quantifiers = builder.assertions.iter().any(|&assertion| terms.has_quantifier(assertion));
    let has_recursion = all.iter().any(|&term| terms.sort(term) == Sort::FUEL);
    let has_seams = all.iter().any(|&term| terms.func(term) == Some(Func::Concat));
    let has_products = all.iter().any(|&term| terms.is_nonlinear(term));
    let has_opaque = all.iter().any(|&term| is_opaque(terms, term));
    if tuning.bits {
        let (terms, assertions) = (&mut builder.encoder.terms, &mut builder.assertions);
        is_pure_bits = shadow::translate(terms, assertions, &mut probes, &mut twins, is_opaque);
    }
    let text = smtlib::script(&builder.encoder.terms, &builder.assertions, &probes, tuning.labels, is_opaque);
    Script {
        text,
        twins,
        is_pure_bits,
        is_trivially_unsat: builder.assertions.contains(&Term::FALSE),
        has_bit_functions,
        has_quantifiers,
        has_products,
        has_recursion,
        has_seams,
        has_tables,
        has_folded: builder.has_folded || !tuning.elements,
        has_opaque,
        has_bit_vectors: tuning.bits && (is_pure_bits || has_bit_functions),
    }
}

impl<'e, 'a> Builder<'e, 'a> {
    pub(crate) fn new(encoder: &'e mut Encoder<'a>, tuning: Tuning) -> Builder<'e, 'a> {
        let (assertions, seen, present, waiting, ground, opened, prepared, polarity, names, unmarked) =
            Default::default();
        let (resolutions, values, equations) = Default::default();
        let claimed = tuning.folding.spared(encoder);
        Builder {
            claimed,
            has_folded: false,
            resolutions,
            values,
            equations,
            encoder,
            tuning,
            assertions,
            seen,
            present,
            waiting,
            ground,
            opened,
            prepared,
            polarity,
            names,
            unmarked,
            unfoldings: 0,
        }
    }

    /// For a query that asserts `formula`.
    fn for_formula(encoder: &'e mut Encoder<'a>, formula: Term, tuning: Tuning) -> Builder<'e, 'a> {
        let (formula, mut builder) = (encoder.plain(formula), Builder::new(encoder, tuning));
        let formula = builder.resolved(formula);
        let formula = builder.with_values(formula);
        let (prepared, (values, equations)) =
            (ranges::narrowed(&mut builder.encoder.terms, formula), Default::default());
        Builder { prepared, values, equations, ..builder }
    }

    /// The facts that are given of particular terms: of the formula's `own`, and of `all` that its axioms have added.
    pub(crate) fn ground_facts(&mut self, own: &[Term], all: &[Term]) -> Vec<Term> {
        let mut facts = chains::reads(&mut self.encoder.terms, own);
        if self.tuning.eager {
            facts.extend(sizes::by_distinct_keys(&mut self.encoder.terms, own));
        }
        if self.tuning.search.is_none() {
            facts.extend(self.arithmetic_facts(all));
            let of_bits = if self.tuning.bits { bit_lemmas::compared_indices } else { bit_lemmas::composed_shifts };
            facts.extend(of_bits(&mut self.encoder.terms, own));
        }
        facts
    }

    fn subterms(&self) -> Vec<Term> {
        self.encoder.terms.subterms(self.assertions.iter().copied())
    }

    fn prepare(&mut self, term: Term) -> Term {
        let term = self.encoder.plain(term);
        let term = self.resolved(term);
        let (full, amount) = (self.encoder.full_fuel(), self.encoder.fuel(self.tuning.fuel));
        let term = self.encoder.terms.rewrite(term, &mut self.prepared, &mut |terms, term| match terms.func(term) {
            // Operands were ordered while they still had their ranges on them.
            Some(Func::Bits(..)) => terms.with_sorted_operands(term),
            _ if term == full => amount,
            _ => term,
        });
        self.with_values(term)
    }

    fn assert(&mut self, fact: Term) {
        let fact = self.prepare(fact);
        let fact = self.polarize(fact, true);
        let conjuncts = self.encoder.terms.conjuncts(fact);
        self.assertions.extend(conjuncts.into_iter().filter(|&conjunct| conjunct != Term::TRUE));
    }

    fn assert_axiom(&mut self, axiom: &Axiom) {
        let body = self.prepare(axiom.body);
        let body = self.polarize(body, true);
        let quantified = self.encoder.terms.triggered(&axiom.variables, &axiom.triggers, axiom.weight, body);
        self.assertions.extend((quantified != Term::TRUE).then_some(quantified));
    }

    /// Adds axioms until every symbol has its own.
    fn close(&mut self, probes: &[Term]) {
        let mut pending = probes.to_vec();
        let mut scanned = 0;
        while scanned < self.assertions.len() || !pending.is_empty() {
            let fresh = self.assertions[scanned..].iter().copied().chain(pending.drain(..));
            let fresh = self.encoder.terms.unseen(fresh, &mut self.seen);
            scanned = self.assertions.len();
            fresh.into_iter().for_each(|term| self.visit(term));
            let (ready, waiting) =
                std::mem::take(&mut self.waiting).into_iter().partition(|axiom| self.can_fire(axiom));
            self.waiting = waiting;
            Vec::into_iter(ready).for_each(|axiom| self.assert_axiom(&axiom));
            let terms = &self.encoder.terms;
            let is_present =
                |(call, _): &mut (Term, Term)| terms.symbol(*call).is_some_and(|it| self.present.contains(&it));
            self.assertions.extend(self.equations.extract_if(.., is_present).map(|(_, equation)| equation));
        }
    }

    fn can_fire(&self, axiom: &Axiom) -> bool {
        let terms = &self.encoder.terms;
        axiom.triggers.iter().any(|trigger| {
            let parts =
                terms.subterms(trigger.iter().copied()).into_iter().filter(|&part| terms.sort(part) != Sort::FUEL);
            parts.filter_map(|part| terms.symbol(part)).all(|symbol| self.present.contains(&symbol))
        })
    }

    fn visit(&mut self, term: Term) {
        if let Op::Const(_) = self.encoder.terms.op(term) {
            let range = self.encoder.terms.interval(term).clone();
            let in_range = self.encoder.terms.declare_range(term, &range);
            return self.assert(in_range);
        }
        let Some(symbol) = self.encoder.terms.symbol(term) else { return };
        if self.present.insert(symbol.clone()) {
            let (ground, quantified): (Vec<_>, Vec<_>) = self.axioms(&symbol).into_iter().partition(|axiom| {
                axiom.grounding == Grounding::Always
                    || (axiom.grounding == Grounding::ForArithmetic && self.tuning.unfolds_here())
            });
            self.waiting.extend(quantified);
            ground
                .iter()
                .filter(|axiom| axiom.grounding == Grounding::ForArithmetic)
                .for_each(|axiom| self.assert_axiom(axiom));
            self.ground.insert(symbol.clone(), ground);
        }
        let axioms = self.ground.remove(&symbol).unwrap_or_default();
        if self.encoder.terms.is_closed(term) {
            axioms.iter().for_each(|axiom| self.apply_ground(axiom, term));
            self.describe_table(term);
            // An instance of the axiom on its range is simplified away, by that very range.
            let range = self.encoder.terms.interval(term).clone();
            let in_range = self.encoder.terms.declare_range(term, &range);
            self.assert(in_range);
        } else if self.opened.insert(symbol.clone()) {
            axioms
                .iter()
                .filter(|axiom| axiom.grounding == Grounding::Always)
                .for_each(|axiom| self.assert_axiom(axiom));
        }
        self.ground.insert(symbol, axioms);
    }

    fn apply_ground(&mut self, axiom: &Axiom, term: Term) {
        let mut bindings = Replacements::default();
        let may_unfold = axiom.grounding == Grounding::Always || self.unfoldings < MAX_UNFOLDINGS;
        if may_unfold && self.matches(axiom.triggers[0][0], term, &mut bindings) {
            self.unfoldings += usize::from(axiom.grounding != Grounding::Always);
            let values: Vec<Term> = axiom.variables.iter().map(|variable| bindings[variable]).collect();
            let instance = self.encoder.terms.instantiate(axiom.body, &axiom.variables, &values);
            self.assert(instance);
        }
    }

    fn matches(&self, pattern: Term, term: Term, bindings: &mut Replacements) -> bool {
        let terms = &self.encoder.terms;
        if let Op::Var(_) = terms.op(pattern) {
            return *bindings.entry(pattern).or_insert(term) == term;
        }
        let (patterns, args) = (terms.args(pattern), terms.args(term));
        terms.op(pattern) == terms.op(term)
            && patterns.len() == args.len()
            && patterns.iter().zip(&*args).all(|(&pattern, &arg)| self.matches(pattern, arg, bindings))
    }

    /// Every axiom about a symbol that this tuning allows.
    pub(crate) fn axioms(&mut self, symbol: &Symbol) -> Vec<Axiom> {
        let args: Vec<Term> = symbol.params.iter().map(|&sort| self.encoder.terms.variable(sort)).collect();
        let term = self.encoder.terms.apply(symbol.func, &args, symbol.result);
        let mut axioms = match symbol.func {
            Func::Window | Func::Update | Func::Concat | Func::Literal | Func::Repeat | Func::Mismatch => {
                self.sequence_axioms(term, &args)
            }
            Func::EmptyMap | Func::Put | Func::Delete | Func::Size | Func::Keys => self.map_axioms(term, &args),
            Func::Reverse => self.reverse_axioms(term, View { base: args[0], from: args[1], to: args[2] }),
            Func::ElementSet => self.element_set_axioms(term, View { base: args[0], from: args[1], to: args[2] }),
            Func::KeySet => self.key_set_axioms(term, args[0]),
            Func::Set(op) => self.set_operation_axioms(op, term, args[0], args[1]),
            Func::Same => self.equality_axioms(term, args[0], args[1]),
            Func::Rank => self.rank_axioms(term, args[0]),
            Func::Bits(..) | Func::Shift(..) | Func::CountOnes(_) | Func::TrailingZeros(_) => {
                self.bit_lemmas(term, &args)
            }
            Func::BitTest | Func::BitSet | Func::BitClear => self.bit_lemmas(term, &args),
            Func::WideBits(op) => vec![self.bounds_of_wide_bits(op, term, &args)],
            Func::WideShift(op) => vec![self.bounds_of_wide_shift(op, term, &args)],
            Func::Defined(_) => self.definition_axioms(symbol.func),
            Func::Len | Func::At | Func::Get | Func::Shadow | Func::Mark | Func::Seed | Func::Unknown(_) => Vec::new(),
            Func::FullFuel | Func::NoFuel | Func::MoreFuel => Vec::new(),
        };
        let range = Interval::of_function(symbol.func);
        if range != Interval::ALL {
            let in_range = self.encoder.terms.declare_range(term, &range);
            axioms.push(self.axiom(&[&[term]], Term::TRUE, in_range).grounded(Grounding::Always));
        }
        axioms
    }

    fn axiom(&mut self, triggers: &[&[Term]], premise: Term, conclusion: Term) -> Axiom {
        let body = self.encoder.terms.implies(premise, conclusion);
        Axiom::new(self.encoder, triggers, body)
    }

    fn equation(&mut self, triggers: &[&[Term]], premises: &[Term], left: Term, right: Term) -> Axiom {
        let (premise, same) =
            (self.encoder.terms.all(premises.iter().copied()), self.encoder.terms.identical(left, right));
        self.axiom(triggers, premise, same)
    }

    /// With no quantifier to be tried on them, marks would only keep the query from being plain arithmetic.
    fn drop_idle_marks(&mut self) {
        let (terms, mut done) = (&mut self.encoder.terms, Replacements::default());
        if self.assertions.iter().all(|&assertion| !terms.has_quantifier(assertion)) {
            let mut unmark =
                |terms: &mut Terms, term| if terms.func(term) == Some(Func::Mark) { Term::TRUE } else { term };
            self.assertions
                .iter_mut()
                .for_each(|assertion| *assertion = terms.rewrite(*assertion, &mut done, &mut unmark));
        }
    }

    /// Offers the formula's own integers to the quantifiers that take seeds.
    fn offer_seeds(&mut self, own: &[Term]) {
        if !self.present.contains(&Symbol { func: Func::Seed, params: vec![Sort::INT], result: Sort::BOOL }) {
            return;
        }
        let terms = &mut self.encoder.terms;
        let mut seeds =
            indexmap::IndexSet::<Term>::from_iter((0..self.tuning.search.unwrap_or(1)).map(|n| terms.int(n)));
        let most = seeds.len() + MAX_SEEDS;
        seeds.extend(self.polarity.ends.iter().copied().filter(|_| !self.tuning.neighbours));
        let mut next = Vec::new();
        for &term in own.iter().rev().filter(|&&term| terms.is_closed(term)) {
            let args = terms.args(term);
            match terms.op(term) {
                Op::Const(_) if terms.sort(term) == Sort::INT => {
                    seeds.extend([term]);
                    next.push(term);
                }
                _ if self.tuning.neighbours => {}
                Op::Mul | Op::Div | Op::Mod => seeds.extend(args.iter().filter(|&&arg| terms.as_int(arg).is_none())),
                Op::Apply(Func::At | Func::Update | Func::BitTest) => seeds.extend([args[1]]),
                // Such as a wrapped difference.
                Op::Le | Op::Eq if self.polarity.has_blind_quantifier && self.tuning.eager => {
                    seeds.extend(args.iter().filter(|&&arg| matches!(terms.op(arg), Op::Ite | Op::Div | Op::Mod)));
                }
                _ => {}
            }
        }
        if self.polarity.has_blind_quantifier && (self.tuning.eager || self.tuning.neighbours) {
            seeds.extend(next.into_iter().map(|unknown| terms.offset(unknown, 1)));
        }
        seeds.retain(|&seed| terms.sort(seed) == Sort::INT);
        let marks: Vec<Term> =
            seeds.into_iter().take(most).map(|seed| terms.apply(Func::Seed, &[seed], Sort::BOOL)).collect();
        self.assertions.extend(marks);
        self.close(&self.assertions.clone());
    }
}
