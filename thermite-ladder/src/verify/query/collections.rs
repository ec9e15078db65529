//! The axioms of sequences and maps, of equality by parts, and of the structural measure.
//!
//! A read out of range is unspecified, so every axiom about a read is guarded by its being in range.

use super::{Axiom, Builder, Grounding};
use crate::verify::term::{Func, Interval, Sort, SortKind, Term, Terms};

/// A longer literal is described by one choice on the index, not element by element.
const MAX_LISTED: usize = 32;

fn is_index(terms: &mut Terms, sequence: Term, index: Term) -> Term {
    let length = terms.raw_len(sequence);
    terms.between(Term::ZERO, index, length)
}

impl Builder<'_, '_> {
    pub(super) fn sequence_axioms(&mut self, term: Term, args: &[Term]) -> Vec<Axiom> {
        match self.encoder.terms.func(term) {
            Some(Func::Window) => {
                let law = self.tuning.algebra.then(|| self.window_law(args[0], args[1], args[2]));
                self.window_axioms(term, args[0], args[1], args[2]).into_iter().chain(law).collect()
            }
            Some(Func::Update) => self.update_axioms(term, args[0], args[1], args[2]),
            Some(Func::Concat) => {
                let laws = if self.tuning.algebra { self.concat_laws(term, args[0], args[1]) } else { Vec::new() };
                self.concat_axioms(term, args[0], args[1]).into_iter().chain(laws).collect()
            }
            Some(Func::Mismatch) => self.mismatch_axioms(term, args[0], args[1]),
            Some(Func::Repeat) => {
                let terms = &mut self.encoder.terms;
                let (index, length) = (terms.variable(Sort::INT), terms.raw_len(term));
                let (read, in_range) = (terms.at(term, index), terms.between(Term::ZERO, index, args[1]));
                let is_length = terms.le(Term::ZERO, args[1]);
                vec![
                    self.equation(&[&[term]], &[is_length], length, args[1]),
                    self.equation(&[&[read]], &[in_range], read, args[0]),
                ]
            }
            _ => self.literal_axioms(term, args),
        }
    }

    fn window_axioms(&mut self, window: Term, base: Term, from: Term, to: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (length, base_length, size) = (terms.raw_len(window), terms.raw_len(base), terms.sub(to, from));
        let (in_bounds, index) = (terms.is_range(from, to, base_length), terms.variable(Sort::INT));
        let is_all = [terms.identical(from, Term::ZERO), terms.identical(to, base_length)];
        let (absolute, relative) = (terms.add(from, index), terms.sub(index, from));
        let (inner, outer) = (terms.at(window, index), terms.at(base, index));
        let (inner_there, outer_there) = (terms.at(window, relative), terms.at(base, absolute));
        let (is_inner, is_outer) = (terms.between(Term::ZERO, index, size), terms.between(from, index, to));
        let mut axioms = vec![
            self.equation(&[&[window]], &[in_bounds], length, size),
            self.equation(&[&[window]], &is_all, window, base),
            self.equation(&[&[inner]], &[in_bounds, is_inner], inner, outer_there),
        ];
        if self.tuning.elements {
            axioms.push(self.equation(&[&[window, outer]], &[in_bounds, is_outer], inner_there, outer));
        }
        axioms
    }

    fn update_axioms(&mut self, new: Term, old: Term, written: Term, value: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (in_bounds, index) = (is_index(terms, old, written), terms.variable(Sort::INT));
        let (new_length, old_length, there) = (terms.raw_len(new), terms.raw_len(old), terms.at(new, written));
        let (after, before, is_written) = (terms.at(new, index), terms.at(old, index), terms.identical(index, written));
        let is_other = [in_bounds, is_index(terms, old, index), terms.not(is_written)];
        let effect = [terms.identical(new_length, old_length), terms.identical(there, value)];
        let effect = terms.all(effect);
        let triggers: &[&[Term]] = if self.tuning.eager { &[&[after], &[new, before]] } else { &[&[after]] };
        vec![self.axiom(&[&[new]], in_bounds, effect), self.equation(triggers, &is_other, after, before)]
    }

    fn concat_axioms(&mut self, both: Term, front: Term, back: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (length, front_length, back_length) = (terms.raw_len(both), terms.raw_len(front), terms.raw_len(back));
        let (total, index) = (terms.add(front_length, back_length), terms.variable(Sort::INT));
        let (behind, ahead) = (terms.sub(index, front_length), terms.add(index, front_length));
        let (read, in_front, in_back) = (terms.at(both, index), terms.at(front, index), terms.at(back, index));
        let (read_ahead, back_behind) = (terms.at(both, ahead), terms.at(back, behind));
        let (is_front, is_back, is_behind) =
            (is_index(terms, front, index), is_index(terms, back, index), is_index(terms, back, behind));
        let triggers: &[&[Term]] = if self.tuning.eager { &[&[read], &[both, in_front]] } else { &[&[read]] };
        let mut axioms = vec![
            self.equation(&[&[both]], &[], length, total),
            self.equation(triggers, &[is_front], read, in_front),
            self.equation(&[&[read]], &[is_behind], read, back_behind),
        ];
        if self.tuning.elements {
            axioms.push(self.equation(&[&[both, in_back]], &[is_back], read_ahead, in_back));
        }
        axioms
    }

    fn literal_axioms(&mut self, literal: Term, elements: &[Term]) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (length, count) = (terms.raw_len(literal), terms.int(elements.len()));
        let mut facts = vec![terms.identical(length, count)];
        if elements.len() > MAX_LISTED {
            let (index, in_range, _) = terms.index_variable(Term::ZERO, count);
            let (read, chosen) = (terms.at(literal, index), choose(terms, index, 0, elements));
            let is_chosen = terms.identical(read, chosen);
            facts.push(terms.forall(index, in_range, is_chosen));
        } else {
            for (position, &element) in elements.iter().enumerate() {
                let position = terms.int(position);
                let read = terms.at(literal, position);
                facts.push(terms.identical(read, element));
            }
        }
        let facts = terms.all(facts);
        vec![self.axiom(&[&[literal]], Term::TRUE, facts).grounded(Grounding::Always)]
    }

    /// Bounds all the numbers in a closed literal at once, which spares the solver going through them.
    pub(super) fn describe_table(&mut self, term: Term) {
        let (elements, terms) = (self.encoder.terms.args(term), &mut self.encoder.terms);
        if terms.func(term) != Some(Func::Literal) || elements.len() < 3 || terms.sort(elements[0]) != Sort::INT {
            return;
        }
        let hull = elements.iter().map(|&element| terms.interval(element).clone()).reduce(|a, b| a.hull(&b));
        let (index, count) = (terms.variable(Sort::INT), terms.int(elements.len()));
        let (read, in_range) = (terms.at(term, index), terms.between(Term::ZERO, index, count));
        let is_bounded = terms.lies_in(read, &hull.unwrap_or(Interval::ALL));
        let bounded = terms.forall(index, in_range, is_bounded);
        self.assert(bounded);
    }

    fn mismatch_axioms(&mut self, first: Term, a: Term, b: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (a_length, b_length, index) = (terms.raw_len(a), terms.raw_len(b), terms.variable(Sort::INT));
        let (a_there, b_there, a_read, b_read) =
            (terms.at(a, first), terms.at(b, first), terms.at(a, index), terms.at(b, index));
        let (within, agree) = ([terms.le(first, a_length), terms.le(first, b_length)], terms.equal(a_there, b_there));
        let (go_on, end) =
            ([a_length, b_length].map(|n| terms.lt(first, n)), [a_length, b_length].map(|n| terms.le(n, first)));
        let (within, go_on, differ, is_before) =
            (terms.all(within), terms.all(go_on), terms.not(agree), terms.between(Term::ZERO, index, first));
        vec![
            self.axiom(&[&[first]], Term::TRUE, within),
            self.axiom(&[&[first]], go_on, differ),
            self.equation(&[&[first]], &end, a, b),
            self.equation(&[&[first, a_read], &[first, b_read]], &[is_before], a_read, b_read),
        ]
    }

    pub(super) fn map_axioms(&mut self, term: Term, args: &[Term]) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (func, map) = (terms.func(term), args.first().copied().unwrap_or(term));
        let (key_sort, value_sort) = terms.sorts.entry(terms.sort(map));
        let (key, option, size) = (terms.variable(key_sort), terms.sorts.option(value_sort), terms.size(map));
        let (before, had, none) = (terms.get(map, key), terms.has_key(map, key), terms.construct(option, 0, &[]));
        match func {
            Some(Func::EmptyMap) => {
                vec![self.equation(&[&[before]], &[], before, none), self.equation(&[&[term]], &[], size, Term::ZERO)]
            }
            Some(Func::Size) => {
                let (has_any, lacks) = (terms.le(Term::ONE, size), terms.not(had));
                let is_empty = terms.forall(key, Term::TRUE, lacks);
                let has_key = terms.not(is_empty);
                let mut axioms = vec![self.axiom(&[&[size, before]], had, has_any)];
                if self.tuning.eager {
                    axioms.push(self.axiom(&[&[size]], has_any, has_key));
                    axioms.extend(self.size_axioms(map));
                }
                axioms
            }
            Some(Func::Keys) => self.keys_axioms(term, map, key),
            _ => {
                let stored = args.get(2).map_or(none, |&value| terms.construct(option, 1, &[value]));
                let (after, there, is_key) =
                    (terms.get(term, key), terms.get(term, args[1]), terms.equal(key, args[1]));
                let (had_it, new_size, chosen) =
                    (terms.has_key(map, args[1]), terms.size(term), terms.ite(is_key, stored, before));
                let (lost, gained) = (terms.ite(had_it, Term::ONE, Term::ZERO), terms.offset(size, args.len() - 2));
                let expected = terms.sub(gained, lost);
                let triggers: &[&[Term]] = if self.tuning.eager { &[&[after], &[term, before]] } else { &[&[after]] };
                vec![
                    self.equation(triggers, &[], after, chosen),
                    self.equation(&[&[term]], &[], there, stored),
                    self.equation(&[&[new_size]], &[], new_size, expected),
                ]
            }
        }
    }

    fn keys_axioms(&mut self, keys: Term, map: Term, key: Term) -> Vec<Axiom> {
        let (position, terms) = (self.encoder.witness(Func::Keys, 0), &mut self.encoder.terms);
        let (length, size, found, has) =
            (terms.raw_len(keys), terms.size(map), terms.get(map, key), terms.has_key(map, key));
        let [index, later] = [(); 2].map(|()| terms.variable(Sort::INT));
        let (read, read_later, in_range) = (terms.at(keys, index), terms.at(keys, later), is_index(terms, keys, index));
        let [of_read, of_key] = [read, key].map(|key| terms.apply(position, &[map, key], Sort::INT));
        let there = terms.at(keys, of_key);
        let is_listed = [is_index(terms, keys, of_key), terms.identical(there, key)];
        let is_key = [terms.has_key(map, read), terms.identical(of_read, index)];
        let in_order = [in_range, terms.lt(index, later), is_index(terms, keys, later)];
        let (is_listed, is_key, in_order) = (terms.all(is_listed), terms.all(is_key), terms.all(in_order));
        let ascends = (terms.sort(key) == Sort::INT).then(|| terms.lt(read, read_later));
        let mut axioms = vec![
            self.equation(&[&[keys]], &[], length, size),
            self.axiom(&[&[read]], in_range, is_key),
            self.axiom(&[&[keys, found]], has, is_listed),
        ];
        axioms.extend(ascends.map(|ascends| self.axiom(&[&[read, read_later]], in_order, ascends)));
        axioms
    }

    /// Values with equal parts are one value.
    pub(super) fn equality_axioms(&mut self, same: Term, a: Term, b: Term) -> Vec<Axiom> {
        let identical = self.encoder.terms.identical(a, b);
        let mut axioms = vec![self.equation(&[&[same]], &[], same, identical)];
        let terms = &mut self.encoder.terms;
        let agree = match *terms.sorts.kind(terms.sort(a)) {
            SortKind::Seq(_) if !self.tuning.elements => {
                let are_empty = [a, b].map(|it| terms.raw_len(it)).map(|length| terms.le(length, Term::ZERO));
                terms.all(are_empty)
            }
            SortKind::Seq(_) => {
                let (a_length, b_length) = (terms.raw_len(a), terms.raw_len(b));
                let (index, in_range, _) = terms.index_variable(Term::ZERO, a_length);
                let (a_read, b_read) = (terms.at(a, index), terms.at(b, index));
                let agree = terms.equal(a_read, b_read);
                let parts = [terms.identical(a_length, b_length), terms.forall(index, in_range, agree)];
                terms.all(parts)
            }
            SortKind::Map(key, _) => {
                let key = terms.variable(key);
                let (in_a, in_b) = (terms.get(a, key), terms.get(b, key));
                let agree = terms.equal(in_a, in_b);
                terms.forall(key, Term::TRUE, agree)
            }
            _ => {
                let sort = terms.sort(a);
                for (a, b) in self.constructions(sort).into_iter().zip(self.constructions(sort)) {
                    let terms = &mut self.encoder.terms;
                    let (same, agree) = (terms.apply(Func::Same, &[a, b], Sort::BOOL), terms.equal(a, b));
                    axioms.extend((a != b).then(|| self.axiom(&[&[same]], agree, same)));
                }
                return axioms;
            }
        };
        axioms.push(self.axiom(&[&[same]], agree, same));
        axioms
    }

    /// Each variant of a datatype, on fresh variables.
    pub(super) fn constructions(&mut self, sort: Sort) -> Vec<Term> {
        let terms = &mut self.encoder.terms;
        let variants = (0..).zip(terms.sorts.variants(sort).to_vec());
        let construct = |(variant, fields): (u32, Vec<Sort>)| {
            let fields: Vec<Term> = fields.into_iter().map(|field| terms.variable(field)).collect();
            terms.construct(sort, variant, &fields)
        };
        variants.map(construct).collect()
    }

    /// A part is smaller than its whole.
    pub(super) fn rank_axioms(&mut self, rank: Term, whole: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let cases = match *terms.sorts.kind(terms.sort(whole)) {
            SortKind::Seq(_) => {
                let index = terms.variable(Sort::INT);
                let read = terms.at(whole, index);
                vec![(vec![rank, read], is_index(terms, whole, index), vec![read])]
            }
            SortKind::Map(key, _) => {
                let key = terms.variable(key);
                let found = terms.get(whole, key);
                vec![(vec![rank, found], terms.is(found, 1), vec![terms.select(found, 1, 0)])]
            }
            _ => {
                let built = self.constructions(self.encoder.terms.sort(whole));
                let terms = &mut self.encoder.terms;
                let case = |built| {
                    (vec![terms.apply(Func::Rank, &[built], Sort::INT)], Term::TRUE, terms.args(built).to_vec())
                };
                built.into_iter().map(case).collect()
            }
        };
        let mut axioms = Vec::new();
        for (trigger, exists, mut parts) in cases {
            let terms = &mut self.encoder.terms;
            parts.retain(|&part| !matches!(terms.sort(part), Sort::INT | Sort::BOOL));
            let ranks: Vec<Term> = parts.into_iter().map(|part| terms.apply(Func::Rank, &[part], Sort::INT)).collect();
            let smaller: Vec<Term> = ranks.into_iter().map(|part| terms.lt(part, trigger[0])).collect();
            let smaller = terms.all(smaller);
            axioms.push(self.axiom(&[&trigger], exists, smaller));
        }
        axioms
    }
}

/// The element at `index`, by halving, of elements that start at index `first`.
fn choose(terms: &mut Terms, index: Term, first: usize, elements: &[Term]) -> Term {
    if let [only] = elements {
        return *only;
    }
    let (front, back) = elements.split_at(elements.len() / 2);
    let middle = terms.int(first + front.len());
    let (is_front, back) = (terms.lt(index, middle), choose(terms, index, first + front.len(), back));
    let front = choose(terms, index, first, front);
    terms.ite(is_front, front, back)
}
