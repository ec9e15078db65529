//! Choosing, for each inlined call, between its text and its name.
//!
//! The two are equal wherever the call's value is used. A name whose definition is left out can be any function, the
//! real one included, so a proof about it holds of the real one.

use rustc_hash::FxHashSet;

use super::Builder;
use crate::verify::{
    encode::{Encoder, Meaning, Weight},
    term::{Func, Op, Sort, Term},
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
    /// Also those that recurse or give a collection. The claim's own that do not recurse are folded too if `known` calls
    /// them, since a callee's contract may well say the very same; or without `known`, if they give a collection.
    Surface {
        claim: Term,
        known: Option<Term>,
    },
}

impl Folding {
    /// The functions that keep their definitions, however heavy they are.
    pub(super) fn spared(self, encoder: &mut Encoder) -> FxHashSet<Func> {
        match self {
            Folding::Nothing | Folding::Hard => FxHashSet::default(),
            Folding::HardBut(claim) | Folding::AllBut(claim) => called_by(encoder, claim),
            Folding::Surface { claim, known } => {
                let (mut spared, shared) = (called_by(encoder, claim), known.map(|known| called_by(encoder, known)));
                spared.retain(|&func| {
                    let Some(Meaning::SpecFn(name)) = encoder.meaning(func).cloned() else { return true };
                    let sort = encoder.sort(&encoder.definitions.spec_fns[&name].returns);
                    let is_folded =
                        shared.as_ref().map_or(encoder.terms.sorts.has_collection(sort), |it| it.contains(&func));
                    !encoder.cycle_of(&name).is_empty() || !is_folded
                });
                spared
            }
        }
    }
}

/// The functions that a claim calls outside the text of any other.
fn called_by(encoder: &Encoder, claim: Term) -> FxHashSet<Func> {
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
            Folding::Surface { .. } => Weight::Medium,
        };
        let folds = !self.claimed.contains(&func) && self.encoder.weight_of(func) >= lightest;
        self.has_folded |= folds;
        folds
    }

    /// Whether a recursive function goes without its definition. What induction has shown of it is still given.
    pub(super) fn stays_rolled(&mut self, func: Func, is_recursive: bool) -> bool {
        let is_left = is_recursive
            && matches!(self.tuning.folding, Folding::Surface { .. })
            && match self.encoder.meaning(func) {
                Some(Meaning::SpecFn(_)) => !self.claimed.contains(&func),
                meaning => matches!(meaning, Some(Meaning::Filter(_) | Meaning::Count(_))),
            };
        self.has_folded |= is_left;
        is_left
    }

    /// A read or a length looks into a sequence's text, so only the most abstract attempt hides that.
    fn is_named(&mut self, func: Func, sort: Sort) -> bool {
        (matches!(self.tuning.folding, Folding::Surface { .. }) || !self.encoder.terms.sorts.has_collection(sort))
            && self.folds(func)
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
            let func = self.encoder.terms.callee(args[1]).expect("a call");
            let is_folded = match self.encoder.meaning(func) {
                // Its name brings in the axioms about where each element goes.
                Some(Meaning::Permutation(_)) => self.tuning.eager || self.tuning.search.is_some(),
                _ => self.is_named(func, self.encoder.terms.sort(term)),
            };
            self.resolved(args[usize::from(is_folded)])
        } else {
            // Of a call's text, or a field of that, the length is what it would have been with no name on the call.
            let terms = &self.encoder.terms;
            let mut wholes = std::iter::successors(args.first().copied(), |&part| {
                matches!(terms.op(part), Op::Select(..)).then(|| terms.arg(part, 0))
            });
            let is_of_a_call = terms.func(term) == Some(Func::Len) && wholes.any(|it| *terms.op(it) == Op::Inlined);
            let args: Vec<Term> = args.iter().map(|&arg| self.resolved(arg)).collect();
            if is_of_a_call { self.encoder.terms.len(args[0]) } else { self.encoder.terms.rebuild(term, &args) }
        };
        *self.resolutions.entry(term).or_insert(result)
    }
}
