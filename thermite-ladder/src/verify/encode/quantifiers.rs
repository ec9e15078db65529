//! The combinators, as quantifiers over absolute indices.

use super::{Encoder, Meaning, Scope, Unspecified};
use crate::{
    ir::{CompareOp, Domain, Quantifier, QuantifierKind},
    verify::term::{Func, Sort, Term, View},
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

    pub(super) fn quantifier(&mut self, scope: &mut Scope, quantifier: &Quantifier) -> Term {
        match &quantifier.domain {
            Domain::Elements(sequence) if quantifier.kind == QuantifierKind::Count => {
                let sequence = self.spec(scope, sequence);
                self.count_where(scope, quantifier, sequence)
            }
            Domain::Elements(over) | Domain::Below(over, _) | Domain::From(over, _) => {
                let sequence = self.spec(scope, over);
                scope.context.bind(quantifier.binder, over.ty.element().filter(|_| scope.context.is_sure(over)));
                let bound = match &quantifier.domain {
                    Domain::Below(_, bound) | Domain::From(_, bound) => Some(self.spec(scope, bound)),
                    _ => None,
                };
                self.over_view(sequence, &mut |encoder, view| {
                    let (index, in_view, element) = encoder.each_element(view);
                    let cut = bound.map(|bound| encoder.terms.add(view.from, bound));
                    let is_wanted = match (cut, &quantifier.domain) {
                        (Some(cut), Domain::Below(..)) => encoder.terms.lt(index, cut),
                        (Some(cut), _) => encoder.terms.le(cut, index),
                        (None, _) => Term::TRUE,
                    };
                    let guard = encoder.terms.and(in_view, is_wanted);
                    encoder.bind(scope, quantifier, (index, guard, element))
                })
            }
            Domain::Indices(sequence) => {
                let sequence = self.spec(scope, sequence);
                let length = self.terms.len(sequence);
                let binding = self.terms.index_variable(Term::ZERO, length);
                self.bind(scope, quantifier, binding)
            }
            Domain::Range(from, to) => {
                let (from, to) = (self.spec(scope, from), self.spec(scope, to));
                let binding = self.terms.index_variable(from, to);
                self.bind(scope, quantifier, binding)
            }
            Domain::Keys(map) => {
                let map = self.spec(scope, map);
                let key = self.terms.variable(self.terms.sorts.entry(self.terms.sort(map)).0);
                let is_key = self.terms.has_key(map, key);
                self.bind(scope, quantifier, (key, is_key, key))
            }
        }
    }

    fn bind(&mut self, scope: &mut Scope, quantifier: &Quantifier, binding: Binding) -> Term {
        self.collect_under(scope, quantifier, binding);
        let (variable, guard, value) = binding;
        scope.values[quantifier.binder.index()] = Some(value);
        let sides = scope.sides.take();
        let body = self.spec_if(scope, guard, &quantifier.body);
        scope.sides = sides;
        if quantifier.kind == QuantifierKind::Forall {
            return self.terms.forall(variable, guard, body);
        }
        let fails = self.terms.not(body);
        let none = self.terms.forall(variable, guard, fails);
        self.terms.not(none)
    }

    /// Collects what a closure's body meets, for an unknown value of its parameter.
    fn collect_under(&mut self, scope: &mut Scope, quantifier: &Quantifier, (variable, guard, value): Binding) {
        if scope.sides.is_some() {
            let unknown = self.terms.constant(self.terms.sort(variable));
            let [guard, value] = [guard, value].map(|term| self.terms.instantiate(term, &[variable], &[unknown]));
            scope.values[quantifier.binder.index()] = Some(value);
            self.spec_if(scope, guard, &quantifier.body);
        }
    }

    fn count_where(&mut self, scope: &mut Scope, quantifier: &Quantifier, sequence: Term) -> Term {
        let length = self.terms.len(sequence);
        let (index, in_range, _) = self.terms.index_variable(Term::ZERO, length);
        let element = self.terms.element(sequence, index);
        self.collect_under(scope, quantifier, (index, in_range, element));
        let (template, captures) =
            self.template(scope, &[(quantifier.binder, self.terms.sort(element))], &quantifier.body);
        let count = self.func(Meaning::Count(template));
        self.apply_defined(count, &[&[sequence], &captures[..]].concat(), Sort::INT)
    }

    pub(super) fn contains(&mut self, sequence: Term, mut is_wanted: impl FnMut(&mut Self, Term) -> Term) -> Term {
        let lacks = self.over_view(sequence, &mut |encoder, view| {
            encoder.for_all_elements(view, |encoder, _, element| {
                let is_wanted = is_wanted(encoder, element);
                encoder.terms.not(is_wanted)
            })
        });
        self.terms.not(lacks)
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
        let meet = self.contains(a, |encoder, x| encoder.contains(b, |encoder, y| encoder.terms.equal(x, y)));
        self.terms.not(meet)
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
