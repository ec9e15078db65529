//! The combinators, as quantifiers over absolute indices.
//!
//! The variable ranges over the indices of the sequence that a subslice was cut from, and the guard keeps it within the
//! cut. That is one to one with the subslice's own indices. What is known of the variable is used only under the guard.

use super::{Encoder, Scope, Unspecified, spec::Encoded};
use crate::{
    desugar::{Domain, Spec},
    ir::{CompareOp, LocalId, QuantifierKind, Ty},
    verify::term::{Func, Term, View},
};

/// A bound variable, the guard on it, and the value that the closure gets.
type Binding = (Term, Term, Term);

impl Encoder<'_> {
    /// Applies `consume` to the view of a sequence, case by case if it is a choice among subslices.
    pub(crate) fn over_view(&mut self, sequence: Term, consume: &mut dyn FnMut(&mut Self, View) -> Term) -> Term {
        if let Some([condition, then, otherwise]) = self.terms.choice_of_views(sequence) {
            let (then, otherwise) = (self.over_view(then, consume), self.over_view(otherwise, consume));
            return self.terms.ite(condition, then, otherwise);
        }
        let view = self.terms.view(sequence);
        consume(self, view)
    }

    /// Ranges over the elements of a view.
    fn each_element(&mut self, view: View) -> Binding {
        let (variable, guard, index) = self.terms.index_variable(view.from, view.to);
        (variable, guard, self.terms.at(view.base, index))
    }

    /// Whether `test` holds of every element, which it gets with its absolute index.
    pub(crate) fn for_all_elements(&mut self, view: View, test: impl FnOnce(&mut Self, Term, Term) -> Term) -> Term {
        let (index, guard, element) = self.each_element(view);
        let holds = test(self, index, element);
        self.terms.forall(index, guard, holds)
    }

    pub(super) fn quantifier(
        &mut self,
        scope: &mut Scope,
        kind: QuantifierKind,
        domain: &Domain,
        binder: LocalId,
        body: &Spec,
    ) -> Term {
        let bind = |encoder: &mut Self, scope: &mut Scope, (variable, guard, value): Binding, sure: Option<&Ty>| {
            scope.bind(binder, Encoded { term: value, is_sure: sure.is_some() }, sure.unwrap_or(&Ty::INT));
            let holds = encoder.encode_if(scope, guard, body).term;
            let terms = &mut encoder.terms;
            if kind == QuantifierKind::Forall {
                return terms.forall(variable, guard, holds);
            }
            let fails = terms.not(holds);
            let none = terms.forall(variable, guard, fails);
            terms.not(none)
        };
        match domain {
            _ if !kind.is_logical() => self.comprehension(scope, kind, domain, binder, body),
            Domain::Elements(over, from, below) => {
                let Encoded { term: sequence, is_sure } = self.encode(scope, over);
                let [from, below] = [from, below].map(|bound| bound.as_ref().map(|bound| self.spec(scope, bound)));
                self.over_view(sequence, &mut |encoder, view| {
                    let ((index, in_view, element), terms) = (encoder.each_element(view), &mut encoder.terms);
                    let [from, below] = [from, below].map(|bound| bound.map(|bound| terms.add(view.from, bound)));
                    let bounds = [from.map(|from| terms.le(from, index)), below.map(|below| terms.lt(index, below))];
                    let guard = terms.all([in_view].into_iter().chain(bounds.into_iter().flatten()));
                    bind(encoder, scope, (index, guard, element), over.ty.element().filter(|_| is_sure))
                })
            }
            Domain::Range(from, to) => {
                let (from, to) = (self.spec(scope, from), self.spec(scope, to));
                let binding = self.terms.index_variable(from, to);
                bind(self, scope, binding, None)
            }
            Domain::Keys(map) => {
                let map = self.spec(scope, map);
                let key = self.terms.variable(self.terms.sorts.entry(self.terms.sort(map)).0);
                let is_key = self.terms.has_key(map, key);
                bind(self, scope, (key, is_key, key), None)
            }
        }
    }

    /// Over two indices, so that a proof needs no induction to compare elements that are not neighbours.
    pub(super) fn sorted(&mut self, sequence: Term) -> Term {
        self.over_view(sequence, &mut |encoder, view| {
            encoder.for_all_elements(view, |encoder, index, earlier| {
                let after = View { from: encoder.terms.offset(index, 1), ..view };
                encoder
                    .for_all_elements(after, |encoder, _, later| encoder.terms.compare(CompareOp::Le, earlier, later))
            })
        })
    }

    pub(super) fn disjoint(&mut self, a: Term, b: Term) -> Term {
        self.over_view(a, &mut |encoder, a| {
            encoder.for_all_elements(a, |encoder, _, x| {
                encoder.over_view(b, &mut |encoder, b| {
                    encoder.for_all_elements(b, |encoder, _, y| encoder.terms.compare(CompareOp::Ne, x, y))
                })
            })
        })
    }

    /// The view that a definition is applied to in place of a spec's `s[i..j]`, if `s` is not itself a subslice.
    /// No case split is needed then: a definition says nothing of a view that is out of bounds.
    pub(super) fn unguarded_view(&mut self, sequence: Term) -> Option<View> {
        let [_, then, otherwise] = self.terms.choice_of_views(sequence)?;
        let out_of_bounds = *self.unspecified.get(&Unspecified::Slice)?;
        let is_cut = |window, junk| {
            (self.terms.func(window), self.terms.func(junk)) == (Some(Func::Window), Some(out_of_bounds))
                && self.terms.args(window) == self.terms.args(junk)
        };
        let window = [(then, otherwise), (otherwise, then)].into_iter().find(|&(window, junk)| is_cut(window, junk))?.0;
        let view = self.terms.view(window);
        let (in_bounds, junk) = (self.terms.is_well_formed(view), if window == then { otherwise } else { then });
        (self.terms.ite(in_bounds, window, junk) == sequence).then_some(view)
    }
}
