//! Tuples, structs and enums; equality and order.
//!
//! The rewrites are the laws of datatypes, and the moving of an operation into the branches of a choice.

use super::{Func, Op, Sort, SortKind, Term, Terms};
use crate::ir::{CompareOp, Int};

impl Terms {
    pub(crate) fn construct(&mut self, sort: Sort, variant: u32, fields: &[Term]) -> Term {
        self.node(Op::Construct(variant), fields, sort)
    }

    pub(crate) fn is(&mut self, term: Term, variant: u32) -> Term {
        let [least, greatest] = self.traits[term.0 as usize].variants;
        match (self.op(term), self.known_choice(term)) {
            _ if variant < least || greatest < variant => Term::FALSE,
            (Op::Construct(built), _) => Terms::bool(*built == variant),
            _ if self.sorts.variants(self.sort(term)).len() == 1 => Term::TRUE,
            (_, Some([condition, then, otherwise])) => self.memoized((Op::Is(variant), term, term), |terms| {
                let (then, otherwise) = (terms.is(then, variant), terms.is(otherwise, variant));
                terms.ite(condition, then, otherwise)
            }),
            (_, None) => self.node(Op::Is(variant), &[term], Sort::BOOL),
        }
    }

    /// SMT-LIB's selector, which is a function of its argument: of another variant it gives what the solver likes, but
    /// the same for equal values.
    pub(crate) fn select(&mut self, term: Term, variant: u32, field: u32) -> Term {
        let op = Op::Select(variant, field);
        if *self.op(term) == Op::Construct(variant) {
            return self.arg(term, field as usize);
        }
        let Some([condition, then, otherwise]) = self.known_choice(term) else {
            let sort = self.sorts.variants(self.sort(term))[variant as usize][field as usize];
            return self.node(op, &[term], sort);
        };
        self.memoized((op, term, term), |terms| {
            let (then, otherwise) = (terms.select(then, variant, field), terms.select(otherwise, variant, field));
            terms.ite(condition, then, otherwise)
        })
    }

    /// Whether a value is of a variant, and its fields, which are for use only where it is.
    pub(crate) fn destructure(&mut self, term: Term, variant: u32) -> (Term, Vec<Term>) {
        let narrowed = self.narrowed(term, variant);
        (self.is(term, variant), self.fields(narrowed, variant))
    }

    /// One of those fields.
    pub(crate) fn payload(&mut self, term: Term, variant: u32, field: u32) -> Term {
        let narrowed = self.narrowed(term, variant);
        self.select(narrowed, variant, field)
    }

    /// A choice without its branches of other variants, which is the same value wherever that is of this variant.
    fn narrowed(&mut self, term: Term, variant: u32) -> Term {
        let Some([condition, then, otherwise]) = self.known_choice(term) else { return term };
        self.memoized((Op::Construct(variant), term, term), |terms| {
            match (terms.is(then, variant), terms.is(otherwise, variant)) {
                (Term::FALSE, _) => terms.narrowed(otherwise, variant),
                (_, Term::FALSE) => terms.narrowed(then, variant),
                _ => {
                    let (then, otherwise) = (terms.narrowed(then, variant), terms.narrowed(otherwise, variant));
                    terms.ite(condition, then, otherwise)
                }
            }
        })
    }

    /// A choice among constructors, with the value for its variant in the place of each. `None` for any other term.
    pub(crate) fn by_constructor(&mut self, term: Term, value: &dyn Fn(u32) -> Term) -> Option<Term> {
        if let Op::Construct(variant) = self.op(term) {
            return Some(value(*variant));
        }
        let is_small = |terms: &Terms| {
            terms.traits[term.0 as usize].leaves as usize <= terms.sorts.variants(terms.sort(term)).len()
        };
        let [condition, then, otherwise] = self.known_choice(term).filter(|_| is_small(self))?;
        let (then, otherwise) = (self.by_constructor(then, value)?, self.by_constructor(otherwise, value)?);
        Some(self.ite(condition, then, otherwise))
    }

    pub(crate) fn fields(&mut self, term: Term, variant: u32) -> Vec<Term> {
        let count = self.sorts.variants(self.sort(term))[variant as usize].len() as u32;
        (0..count).map(|field| self.select(term, variant, field)).collect()
    }

    /// The solver's own equality. It means the same as [`Terms::equal`], but is not proved by the parts of collections.
    pub(crate) fn identical(&mut self, a: Term, b: Term) -> Term {
        assert_eq!(self.sort(a), self.sort(b), "the sides of an equation have one sort");
        let (a, b) = (a.min(b), a.max(b));
        match a {
            _ if a == b => return Term::TRUE,
            Term::TRUE => return b,
            Term::FALSE => return self.not(b),
            _ => {}
        }
        if self.sort(a) == Sort::INT {
            match self.difference(a, b) {
                gap if gap.is_at_least(&Int::ONE) || gap.is_at_most(&Int::NEG_ONE) => return Term::FALSE,
                gap if gap.is_at_least(&Int::ZERO) && gap.is_at_most(&Int::ZERO) => return Term::TRUE,
                _ => {}
            }
        }
        self.node(Op::Eq, &[a, b], Sort::BOOL)
    }

    /// The language's `==`.
    pub(crate) fn equal(&mut self, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        if a == b || matches!(sort, Sort::BOOL | Sort::INT) {
            return self.identical(a, b);
        }
        let is_built = |term| matches!(self.op(term), Op::Construct(_)) || self.known_choice(term).is_some();
        if !self.sorts.variants(sort).is_empty() && (is_built(a) || is_built(b)) {
            return self.memoized((Op::Eq, a, b), |terms| terms.equal_by_variant(a, b));
        }
        if self.sorts.has_collection(sort) {
            return self.apply(Func::Same, &[a.min(b), a.max(b)], Sort::BOOL);
        }
        self.identical(a, b)
    }

    fn equal_by_variant(&mut self, a: Term, b: Term) -> Term {
        let mut cases = Vec::new();
        for variant in 0..self.sorts.variants(self.sort(a)).len() as u32 {
            let mut conditions = vec![self.is(a, variant), self.is(b, variant)];
            if !conditions.contains(&Term::FALSE) {
                let pairs = self.destructure(a, variant).1.into_iter().zip(self.destructure(b, variant).1);
                conditions.extend(pairs.map(|(a, b)| self.equal(a, b)));
                cases.push(self.all(conditions));
            }
        }
        self.any(cases)
    }

    /// The language's `<`: on integers, `bool`s, and by their parts on tuples and strings.
    pub(crate) fn less(&mut self, a: Term, b: Term) -> Term {
        match self.sorts.kind(self.sort(a)) {
            SortKind::Int => self.lt(a, b),
            SortKind::Bool => {
                let is_false = self.not(a);
                self.and(is_false, b)
            }
            SortKind::Seq(_) => {
                let first = self.apply(Func::Mismatch, &[a.min(b), a.max(b)], Sort::INT);
                let (a_length, b_length) = (self.len(a), self.len(b));
                let (a_goes_on, b_goes_on) = (self.lt(first, a_length), self.lt(first, b_length));
                let (a_there, b_there) = (self.read(a, first), self.read(b, first));
                let smaller = self.less(a_there, b_there);
                let a_is_first = self.implies(a_goes_on, smaller);
                self.and(b_goes_on, a_is_first)
            }
            // By variant, and then by fields. No ordered type is recursive.
            _ => (0..self.sorts.variants(self.sort(a)).len() as u32).rev().fold(
                Term::FALSE,
                |of_later_variants, variant| {
                    let ((a_is_it, a_fields), (b_is_it, b_fields)) =
                        (self.destructure(a, variant), self.destructure(b, variant));
                    let by_fields = a_fields.into_iter().zip(b_fields).rev().fold(Term::FALSE, |later, (a, b)| {
                        let (smaller, same) = (self.less(a, b), self.equal(a, b));
                        let decided_later = self.and(same, later);
                        self.or(smaller, decided_later)
                    });
                    let if_b_is = self.and(a_is_it, by_fields);
                    let if_it_is_not = self.or(a_is_it, of_later_variants);
                    self.ite(b_is_it, if_b_is, if_it_is_not)
                },
            ),
        }
    }

    pub(crate) fn compare(&mut self, op: CompareOp, a: Term, b: Term) -> Term {
        let (holds, term) = match op {
            CompareOp::Eq => (true, self.equal(a, b)),
            CompareOp::Ne => (false, self.equal(a, b)),
            CompareOp::Lt => (true, self.less(a, b)),
            CompareOp::Ge => (false, self.less(a, b)),
            CompareOp::Gt => (true, self.less(b, a)),
            CompareOp::Le => (false, self.less(b, a)),
        };
        if holds { term } else { self.not(term) }
    }
}
