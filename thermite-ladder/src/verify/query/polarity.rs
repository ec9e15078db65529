//! Quantifiers by their sign: one that is assumed gets triggers, and one that is to be proved gets a witness.
//!
//! The witness is marked, so that every assumed quantifier is tried on it, whatever its triggers.
//!
//! A witness is a fresh symbol, so the formula has a model just if it had one before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Axiom, Builder};
use crate::verify::term::{Func, Op, Replacements, Sort, Term, Terms};

#[derive(Default)]
pub(super) struct Memo {
    /// The parts of the formula that hold quantifiers, with the signs under which they stand.
    signs: FxHashSet<(Term, bool)>,
    done: FxHashMap<(Term, bool), Term>,
    proxies: Replacements,
    /// The first and last values of closed ranges.
    pub(super) ends: Vec<Term>,
    /// Whether some assumed quantifier reads no element by which to be triggered.
    pub(super) has_blind_quantifier: bool,
}

impl Builder<'_, '_> {
    pub(super) fn note_polarities(&mut self, term: Term, is_positive: bool) {
        if !self.encoder.terms.has_quantifier(term) || !self.polarity.signs.insert((term, is_positive)) {
            return;
        }
        let op = self.encoder.terms.op(term).clone();
        for (position, &arg) in self.encoder.terms.args(term).iter().enumerate() {
            match (&op, position) {
                (Op::Not, _) => self.note_polarities(arg, !is_positive),
                (Op::And | Op::Or | Op::Forall, _) | (Op::Ite, 1 | 2) => self.note_polarities(arg, is_positive),
                _ => [true, false].into_iter().for_each(|sign| self.note_polarities(arg, sign)),
            }
        }
    }

    pub(super) fn polarize(&mut self, term: Term, is_positive: bool) -> Term {
        if !self.encoder.terms.has_quantifier(term) {
            return term;
        }
        if let Some(&known) = self.polarity.done.get(&(term, is_positive)) {
            return known;
        }
        let terms = &mut self.encoder.terms;
        let (args, has_both_signs) = (terms.args(term), self.polarity.signs.contains(&(term, !is_positive)));
        let result = match terms.op(term) {
            Op::Triggered { .. } => term,
            // One name for both signs, so that what was assumed need not be proved again.
            Op::Forall if has_both_signs && terms.is_closed(term) => self.proxy(term),
            Op::Forall => self.quantifier(term, is_positive),
            Op::Not => {
                let inner = self.polarize(args[0], !is_positive);
                self.encoder.terms.not(inner)
            }
            Op::Ite if !terms.has_quantifier(args[0]) => {
                let (then, otherwise) = (self.polarize(args[1], is_positive), self.polarize(args[2], is_positive));
                self.encoder.terms.ite(args[0], then, otherwise)
            }
            Op::And | Op::Or => {
                let parts: Vec<Term> = args.iter().map(|&part| self.polarize(part, is_positive)).collect();
                self.encoder.terms.rebuild(term, &parts)
            }
            Op::Ite => self.by_cases(args[0], args[1], args[2], is_positive),
            Op::Eq if terms.sort(args[0]) == Sort::BOOL => {
                let opposite = terms.not(args[1]);
                self.by_cases(args[0], args[1], opposite, is_positive)
            }
            _ => self.with_proxies(term),
        };
        self.polarity.done.insert((term, is_positive), result);
        result
    }

    fn by_cases(&mut self, condition: Term, then: Term, otherwise: Term, is_positive: bool) -> Term {
        let terms = &mut self.encoder.terms;
        let cases = [terms.implies(condition, then), terms.or(condition, otherwise)];
        let cases = cases.map(|case| self.polarize(case, is_positive));
        self.encoder.terms.all(cases)
    }

    /// A term in which quantifiers have no sign, as they stand under a function or in a number.
    fn with_proxies(&mut self, term: Term) -> Term {
        if !self.encoder.terms.has_quantifier(term) {
            return term;
        }
        if *self.encoder.terms.op(term) == Op::Forall {
            return self.proxy(term);
        }
        if let Some(&known) = self.polarity.proxies.get(&term) {
            return known;
        }
        let args: Vec<Term> = self.encoder.terms.args(term).iter().map(|&arg| self.with_proxies(arg)).collect();
        let result = self.encoder.terms.rebuild(term, &args);
        self.polarity.proxies.insert(term, result);
        result
    }

    fn proxy(&mut self, forall: Term) -> Term {
        if let Some(&known) = self.polarity.proxies.get(&forall) {
            return known;
        }
        let proxy = self.function_of(forall, Sort::BOOL);
        self.polarity.proxies.insert(forall, proxy);
        let (assumed, proved) = (self.quantifier(forall, true), self.quantifier(forall, false));
        let terms = &mut self.encoder.terms;
        let both_ways = [terms.implies(proxy, assumed), terms.implies(proved, proxy)];
        let both_ways = terms.all(both_ways);
        let Axiom { variables, triggers, .. } = Axiom::new(self.encoder, &[&[proxy]], both_ways);
        self.assertions.push(self.encoder.terms.triggered(&variables, &triggers, 1, both_ways));
        proxy
    }

    /// A new unknown that depends on the free variables of a term.
    fn function_of(&mut self, term: Term, sort: Sort) -> Term {
        let terms = &mut self.encoder.terms;
        let (free, func) = (terms.free(term).to_vec(), terms.unknown_function());
        if free.is_empty() { terms.constant(sort) } else { terms.apply(func, &free, sort) }
    }

    fn quantifier(&mut self, forall: Term, is_positive: bool) -> Term {
        // One that is assumed and true is kept, for its instances.
        let value = self.encoder.terms.is_ground(forall).then(|| self.encoder.evaluated(forall)).flatten();
        if let Some(value) = value.filter(|&value| value == Terms::bool(!is_positive)) {
            return value;
        }
        if is_positive {
            return self.with_triggers(forall);
        }
        let [variable, guard, body] = [0, 1, 2].map(|position| self.encoder.terms.arg(forall, position));
        let (first, last) = self.encoder.terms.ends_of(variable, guard);
        let ends =
            first.zip(last).map(|(first, last)| [first, last].map(|end| self.encoder.terms.interval(end).clone()));
        let witness = match ends.filter(|_| self.encoder.terms.is_closed(forall)) {
            Some([first, last]) => self.encoder.terms.constant_in(first.hull(&last)),
            None => self.function_of(forall, self.encoder.terms.sort(variable)),
        };
        let terms = &mut self.encoder.terms;
        // A marked witness of an open quantifier can set off the quantifier around it, again and again.
        let is_marked = terms.is_closed(forall) || self.tuning.eager;
        let mark = if is_marked { terms.apply(Func::Mark, &[witness], Sort::BOOL) } else { Term::TRUE };
        let claim = terms.implies(guard, body);
        let claim = terms.instantiate(claim, &[variable], &[witness]);
        let claim = terms.implies(mark, claim);
        self.polarize(claim, false)
    }
}
