//! What follows by induction of `filter`, `map` and `first_where`, and the axioms of `reverse`.
//!
//! Each is a theorem about finite sequences, given only for views that are in bounds. The `axioms` tests evaluate them.

use super::{Axiom, Builder};
use crate::verify::{
    encode::{Definition, Meaning, Template},
    term::{Func, Sort, Term, View},
};

/// The numbers of the functions between the indices of a filter and those of its source. Each is of the filter's
/// arguments and an index.
#[derive(Clone, Copy)]
pub(crate) enum FilterWitness {
    Source,
    Target,
}

impl Builder<'_, '_> {
    pub(super) fn filter_axioms(&mut self, filter: &Definition, template: &Template) -> Vec<Axiom> {
        let count = self.encoder.func(Meaning::Count(template.clone()));
        let (count, args) = (self.encoder.definition(count), &filter.params);
        let (kept, count) = (self.lowest_call(filter, args), self.lowest_call(&count, args));
        let [source, target] =
            [FilterWitness::Source, FilterWitness::Target].map(|it| self.encoder.witness(filter.func, it as usize));
        let (view, terms) = (filter.view(args, 0), &mut self.encoder.terms);
        let (in_bounds, length, [index, later]) =
            (filter.in_bounds(terms, args), terms.raw_len(kept), [(); 2].map(|()| terms.variable(Sort::INT)));
        let mut follow = |func, index| terms.apply(func, &[args, &[index][..]].concat(), Sort::INT);
        let (from, from_later, to) = (follow(source, index), follow(source, later), follow(target, index));
        let (there_and_back, back_and_there) = (follow(source, to), follow(target, from));
        let [read, read_later, found] = [index, later, to].map(|at| terms.at(kept, at));
        let [element, origin] = [index, from].map(|at| terms.at(view.base, at));
        let is_index = [in_bounds, terms.between(Term::ZERO, index, length)];
        let has_source = [
            terms.between(view.from, from, view.to),
            terms.identical(read, origin),
            template.on(terms, read),
            terms.identical(back_and_there, index),
        ];
        let passes = [in_bounds, terms.between(view.from, index, view.to), template.on(terms, element)];
        let is_kept = [
            terms.between(Term::ZERO, to, length),
            terms.identical(found, element),
            terms.identical(there_and_back, index),
        ];
        let in_order = [in_bounds, terms.le(Term::ZERO, index), terms.lt(index, later), terms.lt(later, length)];
        let [is_index, has_source, passes, is_kept, in_order] =
            [&is_index[..], &has_source, &passes, &is_kept, &in_order].map(|parts| terms.all(parts.iter().copied()));
        let ascends = terms.lt(from, from_later);
        let mut axioms =
            vec![self.equation(&[&[kept]], &[in_bounds], length, count), self.axiom(&[&[read]], is_index, has_source)];
        if self.tuning.eager || self.tuning.algebra {
            axioms.push(self.across_a_seam(filter));
        }
        if self.tuning.algebra {
            axioms.push(self.at_a_cut(filter));
        }
        if self.tuning.eager {
            axioms.push(self.axiom(&[&[kept, element]], passes, is_kept).looping());
            axioms.push(self.axiom(&[&[read, read_later]], in_order, ascends));
        }
        axioms
    }

    /// Where the program names the filters of both sides of a cut, they make up that of the whole.
    fn at_a_cut(&mut self, filter: &Definition) -> Axiom {
        let (view, fuel, terms) =
            (filter.view(&filter.params, 0), self.encoder.fuel(self.tuning.fuel), &mut self.encoder.terms);
        let (cut, length) = (terms.variable(Sort::INT), terms.raw_len(view.base));
        let [whole, front, back] = [view, View { to: cut, ..view }, View { from: cut, ..view }]
            .map(|view| filter.call(terms, Some(fuel), &filter.with_view(&filter.params, 0, view)));
        let in_order = [terms.is_range(view.from, cut, view.to), terms.is_range(view.from, view.to, length)];
        let both = terms.apply(Func::Concat, &[front, back], terms.sort(whole));
        self.equation(&[&[front, back]], &in_order, whole, both).looping()
    }

    /// The filter of a concatenation joins the filters of its two sides.
    fn across_a_seam(&mut self, filter: &Definition) -> Axiom {
        let (view, terms) = (filter.view(&filter.params, 0), &mut self.encoder.terms);
        let (sort, seam) = (terms.sort(view.base), terms.raw_len(view.base));
        let back = terms.variable(sort);
        let (joined, beyond, back_length) =
            (terms.apply(Func::Concat, &[view.base, back], sort), terms.sub(view.to, seam), terms.raw_len(back));
        let straddles =
            [terms.is_range_of(Term::ZERO, view.from, seam), terms.is_range_of(Term::ZERO, beyond, back_length)];
        let [whole, front, back] = [
            View { base: joined, ..view },
            View { to: seam, ..view },
            View { base: back, from: Term::ZERO, to: beyond },
        ]
        .map(|view| self.lowest_call(filter, &filter.with_view(&filter.params, 0, view)));
        let both = self.encoder.terms.apply(Func::Concat, &[front, back], sort);
        self.equation(&[&[whole]], &straddles, whole, both)
    }

    pub(super) fn image_axioms(&mut self, map: &Definition, template: &Template) -> Vec<Axiom> {
        let (images, is_of_view) = (self.lowest_call(map, &map.params), map.layout[0].1);
        let (terms, [from, to]) = (&mut self.encoder.terms, [0, 1].map(|at| map.params[at + usize::from(is_of_view)]));
        let (in_bounds, length, index) =
            (map.in_bounds(terms, &map.params), terms.raw_len(images), terms.variable(Sort::INT));
        let (span, absolute, relative) = (terms.sub(to, from), terms.add(from, index), terms.sub(index, from));
        let [member, own_member] =
            [absolute, index].map(|at| if is_of_view { terms.at(map.params[0], at) } else { at });
        let [image, own_image] = [member, own_member].map(|member| template.on(terms, member));
        let (size, read, read_there) =
            (terms.max(span, Term::ZERO), terms.at(images, index), terms.at(images, relative));
        let (is_index, is_member) = (terms.between(Term::ZERO, index, span), terms.between(from, index, to));
        let mut axioms = vec![
            self.equation(&[&[images]], &[in_bounds], length, size),
            self.equation(&[&[read]], &[in_bounds, is_index], read, image),
        ];
        if is_of_view && self.tuning.eager {
            axioms.push(
                self.equation(&[&[images, own_member]], &[in_bounds, is_member], read_there, own_image).looping(),
            );
        }
        axioms
    }

    pub(super) fn first_axiom(&mut self, first: &Definition, template: &Template) -> Axiom {
        let (found, [from, to]) = (self.lowest_call(first, &first.params), [0, 1].map(|at| first.params[at]));
        let terms = &mut self.encoder.terms;
        let (end, is_found, passes) = (terms.max(from, to), terms.lt(found, to), template.on(terms, found));
        let (index, is_before, _) = terms.index_variable(from, found);
        let fails = template.on(terms, index);
        let fails = terms.not(fails);
        let facts = [
            terms.is_range_of(from, found, end),
            terms.implies(is_found, passes),
            terms.forall(index, is_before, fails),
        ];
        let facts = terms.all(facts);
        self.axiom(&[&[found]], Term::TRUE, facts)
    }

    pub(super) fn reverse_axioms(&mut self, reversed: Term, View { base, from, to }: View) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (base_length, length, index) = (terms.raw_len(base), terms.raw_len(reversed), terms.variable(Sort::INT));
        let (in_bounds, size, last) =
            (terms.is_range(from, to, base_length), terms.sub(to, from), terms.offset(to, -1));
        let mirrored = terms.sub(last, index);
        let [read, read_mirrored] = [index, mirrored].map(|at| terms.at(reversed, at));
        let [element, element_mirrored] = [index, mirrored].map(|at| terms.at(base, at));
        let (is_index, is_in_view) = (terms.between(Term::ZERO, index, size), terms.between(from, index, to));
        let mut axioms = vec![
            self.equation(&[&[reversed]], &[in_bounds], length, size),
            self.equation(&[&[read]], &[in_bounds, is_index], read, element_mirrored),
        ];
        if self.tuning.eager {
            axioms.push(
                self.equation(&[&[reversed, element]], &[in_bounds, is_in_view], read_mirrored, element).looping(),
            );
        }
        axioms
    }
}
