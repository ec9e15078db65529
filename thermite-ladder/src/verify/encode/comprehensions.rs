//! `count_where`, `filter`, `map`, `map_range` and `first_where`, each a recursive function of what its closure captures.
//!
//! The recursion is on a finite view or range, so each definition has a solution. What follows of them by induction is
//! in `query::comprehensions`.

use super::{Definition, Encoder, Meaning, Scope, Template};
use crate::{
    desugar::{Domain, Spec},
    ir::{LocalId, QuantifierKind},
    verify::term::{Func, Sort, SortKind, Term, Terms, View},
};

impl Template {
    /// For a closure of one parameter.
    pub(crate) fn on(&self, terms: &mut Terms, argument: Term) -> Term {
        terms.instantiate(self.body, &self.variables[..1], &[argument])
    }
}

impl Encoder<'_> {
    pub(super) fn comprehension(
        &mut self,
        scope: &mut Scope,
        kind: QuantifierKind,
        domain: &Domain,
        binder: LocalId,
        body: &Spec,
    ) -> Term {
        let (over, member) = match domain {
            Domain::Elements(sequence, None, None) => {
                let sequence = self.spec(scope, sequence);
                (vec![sequence], self.terms.sorts.element(self.terms.sort(sequence)))
            }
            Domain::Range(from, to) => (vec![self.spec(scope, from), self.spec(scope, to)], Sort::INT),
            Domain::Elements(..) | Domain::Keys(_) => panic!("only a quantifier ranges over {domain:?}"),
        };
        let (template, captures) = self.template(scope, &[(binder, member)], body);
        let images = self.terms.sorts.intern(SortKind::Seq(self.terms.sort(template.body)));
        let (meaning, sort) = match (kind, domain) {
            (QuantifierKind::Count, _) => (Meaning::Count(template), Sort::INT),
            (QuantifierKind::First, _) => (Meaning::First(template), Sort::INT),
            (QuantifierKind::Filter, _) => (Meaning::Filter(template), self.terms.sort(over[0])),
            (_, Domain::Range(..)) => (Meaning::MapRange(template), images),
            _ => (Meaning::Map(template), images),
        };
        let func = self.func(meaning);
        self.apply_defined(func, &[over, captures].concat(), sort)
    }

    /// Of a view or of a range, whose ends it also gives, and then of the captures.
    fn blank_over(&mut self, func: Func, template: &Template, is_of_view: bool, sort: Sort) -> (Definition, [Term; 2]) {
        let sequence = self.terms.sorts.intern(SortKind::Seq(self.terms.sort(template.variables[0])));
        let mut definition =
            self.blank(func, &if is_of_view { vec![sequence] } else { vec![Sort::INT; 2] }, true, sort);
        let ends = *definition.params.last_chunk().expect("it has two ends");
        definition.add_params(&template.variables[1..]);
        (definition, ends)
    }

    /// The recursive call, with another value for one parameter.
    fn again(&mut self, definition: &Definition, param: Term, value: Term) -> Term {
        let args: Vec<Term> = definition.params.iter().map(|&it| if it == param { value } else { it }).collect();
        definition.call(&mut self.terms, definition.fuel, &args)
    }

    fn appended(&mut self, sequence: Term, element: Term) -> Term {
        let last = self.terms.literal(self.terms.sort(element), &[element]);
        self.terms.concat(sequence, last)
    }

    pub(super) fn define_filter(&mut self, func: Func, template: &Template) -> Definition {
        let nothing = self.terms.literal(self.terms.sort(template.variables[0]), &[]);
        let (definition, _) = self.blank_over(func, template, true, self.terms.sort(nothing));
        let View { base, from, to } = definition.view(&definition.params, 0);
        let last = self.terms.offset(to, -1);
        let (earlier, element) = (self.again(&definition, to, last), self.terms.at(base, last));
        let (passes, longer) = (template.on(&mut self.terms, element), self.appended(earlier, element));
        let (is_empty, step) = (self.terms.le(to, from), self.terms.ite(passes, longer, earlier));
        Definition { body: self.terms.ite(is_empty, nothing, step), ..definition }
    }

    pub(super) fn define_map(&mut self, func: Func, template: &Template, is_of_view: bool) -> Definition {
        let nothing = self.terms.literal(self.terms.sort(template.body), &[]);
        let (definition, [from, to]) = self.blank_over(func, template, is_of_view, self.terms.sort(nothing));
        let last = self.terms.offset(to, -1);
        let member = if is_of_view { self.terms.at(definition.params[0], last) } else { last };
        let (earlier, image) = (self.again(&definition, to, last), template.on(&mut self.terms, member));
        let (is_empty, step) = (self.terms.le(to, from), self.appended(earlier, image));
        Definition { body: self.terms.ite(is_empty, nothing, step), ..definition }
    }

    pub(super) fn define_first(&mut self, func: Func, template: &Template) -> Definition {
        let (definition, [from, to]) = self.blank_over(func, template, false, Sort::INT);
        let next = self.terms.offset(from, 1);
        let later = self.again(&definition, from, next);
        let stops = [self.terms.le(to, from), template.on(&mut self.terms, from)];
        let stops = self.terms.any(stops);
        Definition { body: self.terms.ite(stops, from, later), ..definition }
    }
}
