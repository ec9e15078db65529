//! The axioms of the operations that give a set, which is a map to `()`. Each is a theorem about finite sets.

use super::{Axiom, Builder};
use crate::{
    ir::builtin::SetOp,
    verify::term::{Func, Sort, Term, View},
};

impl Builder<'_, '_> {
    pub(super) fn set_operation_axioms(&mut self, op: SetOp, set: Term, a: Term, b: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let key = terms.variable(terms.sorts.entry(terms.sort(set)).0);
        let [found, found_in_a, found_in_b] = [set, a, b].map(|it| terms.get(it, key));
        let [has, in_a, in_b] = [set, a, b].map(|it| terms.has_key(it, key));
        let shared = terms.apply(Func::Set(SetOp::Intersection), &[a, b], terms.sort(set));
        let [size, of_a, of_b, of_shared] = [set, a, b, shared].map(|it| terms.size(it));
        let (belongs, has_size) = match op {
            SetOp::Union => {
                let (left, right) = (terms.add(size, of_shared), terms.add(of_a, of_b));
                (terms.or(in_a, in_b), terms.identical(left, right))
            }
            SetOp::Intersection => {
                let least = terms.min(of_a, of_b);
                (terms.and(in_a, in_b), terms.le(size, least))
            }
            SetOp::Difference => {
                let (lacks, total) = (terms.not(in_b), terms.add(size, of_shared));
                (terms.and(in_a, lacks), terms.identical(total, of_a))
            }
        };
        vec![
            self.equation(&[&[found], &[set, found_in_a], &[set, found_in_b]], &[], has, belongs),
            self.axiom(&[&[size]], Term::TRUE, has_size),
        ]
    }

    pub(super) fn key_set_axioms(&mut self, set: Term, map: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let key = terms.variable(terms.sorts.entry(terms.sort(set)).0);
        let [[found, has, size], [found_in_map, in_map, of_map]] =
            [set, map].map(|it| [terms.get(it, key), terms.has_key(it, key), terms.size(it)]);
        vec![
            self.equation(&[&[found], &[set, found_in_map]], &[], has, in_map),
            self.equation(&[&[size]], &[], size, of_map),
        ]
    }

    pub(super) fn element_set_axioms(&mut self, set: Term, view: View) -> Vec<Axiom> {
        let (position, terms) = (self.encoder.witness(Func::ElementSet, 0), &mut self.encoder.terms);
        let (key, index) = (terms.variable(terms.sorts.entry(terms.sort(set)).0), terms.variable(Sort::INT));
        let (base_length, position) =
            (terms.raw_len(view.base), terms.apply(position, &[&view.args()[..], &[key]].concat(), Sort::INT));
        let (in_bounds, found, size) =
            (terms.is_range(view.from, view.to, base_length), terms.get(set, key), terms.size(set));
        let (element, there, length) =
            (terms.at(view.base, index), terms.at(view.base, position), terms.sub(view.to, view.from));
        let is_member = [in_bounds, terms.has_key(set, key)];
        let is_there = [terms.between(view.from, position, view.to), terms.identical(there, key)];
        let is_index = [in_bounds, terms.between(view.from, index, view.to)];
        let [is_member, is_there, is_index] = [is_member, is_there, is_index].map(|parts| terms.all(parts));
        let (has_element, is_no_larger) = (terms.has_key(set, element), terms.le(size, length));
        vec![
            self.axiom(&[&[set, element]], is_index, has_element),
            self.axiom(&[&[found]], is_member, is_there).looping(),
            self.axiom(&[&[size]], in_bounds, is_no_larger),
        ]
    }
}
