//! Choosing, for each inlined call, between its text and its name.
//!
//! The two are equal wherever the call's value is used. A name whose definition is left out can be any function, the
//! real one included, so a proof about it holds of the real one.

use rustc_hash::FxHashSet;

use super::Builder;
use crate::verify::{
    encode::{Encoder, Meaning, Weight},
    term::{Func, Op, Term},
};

/// Which spec fns the solver knows only by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folding {
    Nothing,
    /// Those with arithmetic that is hard on it.
    Hard,
    /// Those, but for the ones that this claim calls itself.
    HardBut(Term),
    /// Also those that quantify or are large.
    AllBut(Term),
}

/// The functions that a claim calls outside the text of any other.
pub(super) fn called_by(encoder: &Encoder, claim: Term) -> FxHashSet<Func> {
    let (terms, mut seen, mut pending, mut called) =
        (&encoder.terms, FxHashSet::default(), vec![claim], FxHashSet::default());
    while let Some(term) = pending.pop() {
        let term = if *terms.op(term) == Op::Inlined { terms.arg(term, 1) } else { term };
        if seen.insert(term) {
            called.extend(terms.func(term));
            pending.extend(&*terms.args(term));
        }
    }
    called
}

impl Builder<'_, '_> {
    /// Also notes that the query is then less than exact.
    pub(super) fn folds(&mut self, func: Func) -> bool {
        let lightest = match self.tuning.folding {
            Folding::Nothing => return false,
            Folding::Hard | Folding::HardBut(_) => Weight::Hard,
            Folding::AllBut(_) => Weight::Heavy,
        };
        let folds = !self.claimed.contains(&func) && self.encoder.weight_of(func) >= lightest;
        self.has_folded |= folds;
        folds
    }

    pub(super) fn resolved(&mut self, term: Term) -> Term {
        if !self.encoder.terms.has_inlined(term) {
            return term;
        }
        if let Some(&known) = self.resolutions.get(&term) {
            return known;
        }
        let args = self.encoder.terms.args(term);
        let result = if *self.encoder.terms.op(term) == Op::Inlined {
            let func = self.encoder.terms.func(args[1]).expect("a call");
            let is_folded = match self.encoder.meaning(func) {
                // Its name brings in the axioms about where each element goes.
                Some(Meaning::Permutation(_)) => self.tuning.eager || self.tuning.search.is_some(),
                _ => self.folds(func),
            };
            self.resolved(args[usize::from(is_folded)])
        } else {
            let args: Vec<Term> = args.iter().map(|&arg| self.resolved(arg)).collect();
            self.encoder.terms.rebuild(term, &args)
        };
        *self.resolutions.entry(term).or_insert(result)
    }
}
