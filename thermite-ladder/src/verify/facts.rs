//! A fact about a recursive spec fn, proved by induction. The guesses come from outside, and are not trusted.
//!
//! The function's termination has been proved by now, so its definition may be used, and induction may follow its calls.

use super::{
    attempts::{ClaimStatus, Effort, Session},
    encode::{Definition, Encoder, Meaning},
    query::recursion::{Split, agree, bound, monotone, satisfies},
    term::{Func, Sort, Term, View},
    units::Proved,
};
use crate::ir::{Fact, Int, Name, SpecFn, Subject, Unit};

/// The facts of one spec fn. A guess gets in only by its proof, which may use those that are in already.
pub(crate) struct ProvedFacts<'a> {
    unit: &'a Unit,
    function: &'a SpecFn,
    session: &'a Session<'a>,
    facts: Vec<Fact>,
}

impl<'a> ProvedFacts<'a> {
    /// `_terminates` is the proof of the unit whose subject is `function`.
    pub(crate) fn new(unit: &'a Unit, function: &'a SpecFn, session: &'a Session, _terminates: &Proved) -> Self {
        ProvedFacts { unit, function, session, facts: Vec::new() }
    }

    pub(crate) fn leave_room_for(&self, guess: &Fact) -> bool {
        are_consistent(self.facts.iter().chain([guess]))
    }

    /// Adds one fact, or several bounds on an integer, if they are proved together.
    pub(crate) fn try_add(&mut self, guesses: &[Fact]) -> bool {
        self.try_add_with(guesses, Effort::Guess)
    }

    pub(crate) fn try_add_with(&mut self, guesses: &[Fact], effort: Effort) -> bool {
        let is_proved = are_consistent(self.facts.iter().chain(guesses))
            && are_proved(self.unit, self.function, self.session, &self.facts, guesses, effort);
        let new: Vec<Fact> = guesses.iter().filter(|it| is_proved && !self.facts.contains(it)).cloned().collect();
        self.facts.extend(new);
        is_proved
    }

    pub(crate) fn into_vec(self) -> Vec<Fact> {
        self.facts
    }
}

/// Whether, on any arguments, some value keeps all these bounds. [`bound_step`] assumes them of
/// calls that are not smaller, where a contradiction would prove anything.
fn are_consistent<'f>(facts: impl Iterator<Item = &'f Fact> + Clone) -> bool {
    let all = || facts.clone();
    let least = all().filter_map(|it| if let Fact::AtLeast(least) = it { Some(least) } else { None }).max();
    let most = all().filter_map(|it| match it {
        Fact::AtMost(most) => Some(most.clone()),
        Fact::AtMostLength(_) => Some(Int::ZERO),
        Fact::Fits
        | Fact::FitsAt(..)
        | Fact::AtLeast(_)
        | Fact::Split { .. }
        | Fact::Prefix { .. }
        | Fact::Monotone { .. }
        | Fact::Satisfies(_) => None,
    });
    least.zip(most.min()).is_none_or(|(least, most)| *least <= most)
}

fn are_proved(
    unit: &Unit,
    function: &SpecFn,
    session: &Session,
    known: &[Fact],
    guesses: &[Fact],
    effort: Effort,
) -> bool {
    let fact = &guesses[0];
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let is_a_bound =
        |fact: &Fact| matches!(fact, Fact::Fits | Fact::AtLeast(_) | Fact::AtMost(_) | Fact::AtMostLength(_));
    let is_bound = is_a_bound(fact);
    if guesses.len() > 1 && !guesses.iter().all(is_a_bound) {
        return false;
    }
    if is_bound {
        encoder = encoder.withholding(&unit.cycle);
    }
    encoder.is_parametric = *fact == Fact::Fits;
    let func = encoder.func(Meaning::SpecFn(function.name.clone()));
    // A split could contradict a guessed bound, and `are_consistent` compares only bounds.
    known.iter().filter(|it| !is_bound || is_a_bound(it)).for_each(|fact| encoder.learn(&function.name, fact.clone()));
    for member in members_for(unit, fact).filter(|_| is_bound) {
        guesses.iter().for_each(|bound| encoder.learn(member, bound.clone()));
    }
    let definition = encoder.definition(func);
    let args = unknown_arguments(&mut encoder, &definition);
    let (facts, claim) = match *fact {
        Fact::Split { param, ref combiner, proper } => {
            split_step(&mut encoder, Split { definition: &definition, param, combiner, proper }, &args)
        }
        Fact::Prefix { sequence, end } => prefix_step(&mut encoder, &definition, sequence, end, &args),
        Fact::FitsAt(..) => return false,
        Fact::Monotone { .. } => monotone_step(&mut encoder, &definition, fact, &args),
        Fact::Satisfies(ref predicate) => satisfies_step(&mut encoder, function, &definition, predicate, &args),
        Fact::Fits | Fact::AtLeast(_) | Fact::AtMost(_) | Fact::AtMostLength(_) => {
            let steps: Vec<Term> = guesses.iter().map(|bound| bound_step(&mut encoder, unit, bound)).collect();
            (Term::TRUE, encoder.terms.all(steps))
        }
    };
    session.search(facts, claim).finish(&mut encoder, effort) == ClaimStatus::Proved && !encoder.is_too_large()
}

/// The functions of the cycle that a bound is about: the integer ones, or for [`Fact::Fits`] the others.
fn members_for<'u>(unit: &'u Unit, fact: &'u Fact) -> impl Iterator<Item = &'u Name> {
    let alone =
        if let (Subject::SpecFn(it), true) = (&unit.subject, unit.cycle.is_empty()) { Some(&it.name) } else { None };
    unit.cycle
        .iter()
        .chain(alone)
        .filter(|member| unit.definitions.spec_fns[*member].returns.as_int().is_some() != (*fact == Fact::Fits))
}

fn unknown_arguments(encoder: &mut Encoder, definition: &Definition) -> Vec<Term> {
    definition.params.iter().map(|&param| encoder.terms.constant(encoder.terms.sort(param))).collect()
}

/// The text of each of the cycle's integer functions keeps the bound if their calls do. The definitions are withheld,
/// so the bound can be assumed of every call: those that matter are smaller, and the others could be anything.
fn bound_step(encoder: &mut Encoder, unit: &Unit, fact: &Fact) -> Term {
    let mut claims = Vec::new();
    for member in members_for(unit, fact) {
        let func = encoder.func(Meaning::SpecFn(member.clone()));
        let (definition, no_fuel) = (encoder.definition(func), encoder.fuel(0));
        let args = unknown_arguments(encoder, &definition);
        let (applies, text) =
            (definition.applies(&mut encoder.terms, &args), definition.unfold(&mut encoder.terms, no_fuel, &args));
        let holds = bound(encoder, &definition, fact, &args, text).unwrap_or(Term::FALSE);
        claims.push(encoder.terms.implies(applies, holds));
    }
    encoder.terms.all(claims)
}

/// By induction on the length of the view: the split is assumed of the view without its first element, and without
/// its last, with the other arguments as they are or as any recursive call passes them.
fn split_step(encoder: &mut Encoder, split: Split, args: &[Term]) -> (Term, Term) {
    let (definition, cut, fuel) = (split.definition, encoder.terms.constant(Sort::INT), encoder.full_fuel());
    let statement = |encoder: &mut Encoder, args: &[Term]| {
        let view = definition.view(args, split.param);
        let pieces = [View { to: cut, ..view }, View { from: cut, ..view }].map(|piece| (piece, Some(fuel)));
        let premises = [definition.applies(&mut encoder.terms, args), split.allows(encoder, view, cut)];
        let (premise, equation) = (encoder.terms.all(premises), split.equation(encoder, fuel, args, pieces));
        encoder.terms.implies(premise, equation)
    };
    let (view, text) = (definition.view(args, split.param), definition.unfold(&mut encoder.terms, fuel, args));
    let others = [recursive_arguments(encoder, definition, text), vec![args.to_vec()]].concat();
    let shorter = [
        View { from: encoder.terms.offset(view.from, 1), ..view },
        View { to: encoder.terms.offset(view.to, -1), ..view },
    ];
    let mut hypotheses = Vec::new();
    for other in others {
        hypotheses.extend(shorter.map(|view| statement(encoder, &definition.with_view(&other, split.param, view))));
    }
    (encoder.terms.all(hypotheses), statement(encoder, args))
}

fn recursive_arguments(encoder: &Encoder, definition: &Definition, text: Term) -> Vec<Vec<Term>> {
    let terms = &encoder.terms;
    let calls =
        terms.subterms([text]).into_iter().filter(|&it| terms.func(it) == Some(definition.func) && terms.is_closed(it));
    calls.map(|call| terms.args(call)[1..].to_vec()).collect()
}

/// One step up keeps the order. The integers between two that fit a type fit it too, so the steps chain.
fn monotone_step(encoder: &mut Encoder, definition: &Definition, fact: &Fact, args: &[Term]) -> (Term, Term) {
    let (low, fuel) = (encoder.terms.constant(Sort::INT), encoder.full_fuel());
    let high = encoder.terms.offset(low, 1);
    (Term::TRUE, monotone(encoder, definition, fact, args, fuel, [low, high]))
}

/// By induction on the function's own measure, as a natural number. The predicate is assumed of each recursive call on
/// the condition that this is smaller there, which is sound for any function of the arguments.
fn satisfies_step(
    encoder: &mut Encoder,
    function: &SpecFn,
    definition: &Definition,
    predicate: &SpecFn,
    args: &[Term],
) -> (Term, Term) {
    let (fuel, measure) = (encoder.full_fuel(), encoder.library.spec_fn(&function.name).measure.clone());
    let size = |encoder: &mut Encoder, args: &[Term]| {
        let value = measure.as_ref().map_or(Term::ZERO, |measure| encoder.on_arguments(measure, definition, args, &[]));
        if encoder.terms.sort(value) == Sort::INT {
            value
        } else {
            encoder.terms.apply(Func::Rank, &[value], Sort::INT)
        }
    };
    let (text, own, mut hypotheses) =
        (definition.unfold(&mut encoder.terms, fuel, args), size(encoder, args), Vec::new());
    for other in recursive_arguments(encoder, definition, text) {
        let (smaller, holds) = (size(encoder, &other), satisfies(encoder, definition, predicate, &other, fuel));
        let falls = encoder.terms.between(Term::ZERO, smaller, own);
        hypotheses.push(encoder.terms.implies(falls, holds));
    }
    (encoder.terms.all(hypotheses), satisfies(encoder, definition, predicate, args, fuel))
}

/// By induction on the integer, where that is positive.
fn prefix_step(
    encoder: &mut Encoder,
    definition: &Definition,
    sequence: usize,
    end: usize,
    args: &[Term],
) -> (Term, Term) {
    let (others, fuel) = (unknown_arguments(encoder, definition), encoder.full_fuel());
    let (view, other_view) = (definition.view(args, sequence), definition.view(&others, sequence));
    let count = args[definition.layout[end].0];
    let mut statement = |count| {
        let mine = definition.with_value(args, end, count);
        let theirs = definition.with_view(&mine, sequence, other_view);
        let agrees = agree(encoder, view, other_view, count);
        let terms = &mut encoder.terms;
        let premises = [definition.applies(terms, &mine), definition.applies(terms, &theirs), agrees];
        let [a, b] = [&mine, &theirs].map(|args| definition.call(terms, Some(fuel), args));
        let (premise, same, less) = (terms.all(premises), terms.identical(a, b), terms.offset(count, -1));
        (terms.implies(premise, same), less)
    };
    let (claim, less) = statement(count);
    let (hypothesis, _) = statement(less);
    let is_positive = encoder.terms.le(Term::ONE, count);
    (encoder.terms.implies(is_positive, hypothesis), claim)
}
