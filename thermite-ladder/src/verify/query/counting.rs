//! What ties counts and `permutation_of` to each other and to membership.
//!
//! Each axiom is a theorem about finite sequences, given only for views that are in bounds. The `axioms` tests evaluate
//! them.

use super::{Axiom, Builder};
use crate::verify::{
    encode::{Definition, Meaning, Template},
    term::{Func, Sort, Term, View},
};

impl Builder<'_, '_> {
    pub(super) fn count_axioms(&mut self, count: &Definition, template: &Template) -> Vec<Axiom> {
        let view = count.view(&count.params, 0);
        let mut axioms = Vec::new();
        if self.encoder.occurrences(self.encoder.terms.sort(template.variables[0])) != count.func {
            let permutation = self.encoder.func(Meaning::Permutation(self.encoder.terms.sort(view.base)));
            let permutation = self.encoder.definition(permutation);
            let (holds, in_bounds) = self.permutation(&permutation);
            let [a, b] = [0, 1].map(|side| {
                self.lowest_call(count, &count.with_view(&count.params, 0, permutation.view(&permutation.params, side)))
            });
            axioms.push(self.equation(&[&[holds, a], &[holds, b]], &[holds, in_bounds], a, b));
        }
        if self.tuning.eager {
            axioms.extend(self.membership(count, template, view));
        }
        axioms
    }

    /// A count is positive just if some element passes, and short of the length just if some element fails.
    fn membership(&mut self, count: &Definition, template: &Template, view: View) -> Vec<Axiom> {
        // Also of the calls that one unfolding makes.
        let (fuel, terms) = (self.encoder.fuel(self.tuning.fuel.max(2) - 1), &mut self.encoder.terms);
        let (call, size) = (count.call(terms, Some(fuel), &count.params), terms.sub(view.to, view.from));
        let (in_bounds, extremes) =
            (count.in_bounds(terms, &count.params), [terms.le(call, Term::ZERO), terms.le(size, call)]);
        let mut axioms = Vec::new();
        for (is_extreme, passes) in extremes.into_iter().zip([false, true]) {
            let all_alike = self.encoder.for_all_elements(view, |encoder, _, element| {
                let test = encoder.terms.instantiate(template.body, &template.variables[..1], &[element]);
                if passes { test } else { encoder.terms.not(test) }
            });
            axioms.push(self.equation(&[&[call]], &[in_bounds], is_extreme, all_alike).looping());
        }
        axioms
    }

    fn permutation(&mut self, permutation: &Definition) -> (Term, Term) {
        let terms = &mut self.encoder.terms;
        (permutation.call(terms, None, &permutation.params), permutation.in_bounds(terms, &permutation.params))
    }

    pub(super) fn permutation_axioms(&mut self, permutation: &Definition) -> Vec<Axiom> {
        let (holds, in_bounds) = self.permutation(permutation);
        let views = [0, 1].map(|side| permutation.view(&permutation.params, side));
        let [a, b] = views.map(|view| self.encoder.terms.sub(view.to, view.from));
        let mut axioms = vec![self.equation(&[&[holds]], &[holds, in_bounds], a, b)];
        if !self.tuning.eager && self.tuning.search.is_none() {
            return axioms;
        }
        // Where each element goes and where it came from. Being inverses, the two end each other's matching.
        let ways = [0, 1].map(|way| self.encoder.witness(permutation.func, way));
        for (here, there) in [(0, 1), (1, 0)] {
            let terms = &mut self.encoder.terms;
            let index = terms.variable(Sort::INT);
            let mut follow =
                |way: Func, index| terms.apply(way, &[&permutation.params[..], &[index]].concat(), Sort::INT);
            let moved = follow(ways[here], index);
            let back = follow(ways[there], moved);
            let (element, twin) = (terms.at(views[here].base, index), terms.at(views[there].base, moved));
            let premises = [holds, in_bounds, terms.between(views[here].from, index, views[here].to)];
            let facts = [
                terms.between(views[there].from, moved, views[there].to),
                terms.identical(element, twin),
                terms.identical(back, index),
            ];
            let (premise, facts) = (terms.all(premises), terms.all(facts));
            axioms.push(self.axiom(&[&[holds, element]], premise, facts).looping());
        }
        axioms
    }
}
