//! Connectives, choice and quantifiers.
//!
//! Each rewrite is a law of Boolean algebra. A quantifier is dropped only if it is true for every value.

use rustc_hash::FxHashSet;

use super::{Op, Sort, Term, Terms};

/// Longer conjunctions and disjunctions stay nested, so that a chain of them stays linear in size.
const MAX_FLATTENED: usize = 24;

impl Terms {
    pub(crate) fn bool(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    pub(crate) fn not(&mut self, term: Term) -> Term {
        match self.op(term) {
            Op::Bool(value) => Terms::bool(!value),
            Op::Not => self.arg(term, 0),
            _ => self.node(Op::Not, &[term], Sort::BOOL),
        }
    }

    pub(crate) fn and(&mut self, a: Term, b: Term) -> Term {
        self.all([a, b])
    }

    pub(crate) fn or(&mut self, a: Term, b: Term) -> Term {
        self.any([a, b])
    }

    pub(crate) fn implies(&mut self, condition: Term, consequence: Term) -> Term {
        let unless = self.not(condition);
        self.or(unless, consequence)
    }

    pub(crate) fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.junction(Op::And, Term::TRUE, Term::FALSE, terms)
    }

    pub(crate) fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.junction(Op::Or, Term::FALSE, Term::TRUE, terms)
    }

    fn junction(&mut self, op: Op, neutral: Term, decisive: Term, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut parts = Vec::new();
        for term in terms {
            match self.args(term) {
                inner if *self.op(term) == op && inner.len() <= MAX_FLATTENED => parts.extend(&*inner),
                _ => parts.push(term),
            }
        }
        let mut seen = FxHashSet::default();
        parts.retain(|&part| part != neutral && seen.insert(part));
        let has_opposite = |&part: &Term| *self.op(part) == Op::Not && seen.contains(&self.arg(part, 0));
        match parts[..] {
            _ if seen.contains(&decisive) || parts.iter().any(has_opposite) => decisive,
            [] => neutral,
            [only] => only,
            _ => self.node(op, &parts, Sort::BOOL),
        }
    }

    pub(crate) fn conjuncts(&self, term: Term) -> Vec<Term> {
        match self.op(term) {
            Op::And => self.args(term).iter().flat_map(|&part| self.conjuncts(part)).collect(),
            _ => vec![term],
        }
    }

    pub(crate) fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        assert_eq!(self.sort(then), self.sort(otherwise), "the branches of a choice have one sort");
        match (condition, then, otherwise) {
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            _ if *self.op(condition) == Op::Not => self.ite(self.arg(condition, 0), otherwise, then),
            (_, Term::TRUE, _) => self.or(condition, otherwise),
            (_, _, Term::FALSE) => self.and(condition, then),
            (_, _, Term::TRUE) => self.implies(condition, then),
            (_, Term::FALSE, _) => {
                let unless = self.not(condition);
                self.and(unless, otherwise)
            }
            _ => match (self.op(then), self.op(otherwise)) {
                // Choosing field by field leaves alone the fields that the branches share.
                (&Op::Construct(a), &Op::Construct(b)) if a == b => {
                    let (then_fields, otherwise_fields) = (self.args(then), self.args(otherwise));
                    let pairs = then_fields.iter().zip(&*otherwise_fields);
                    let fields: Vec<Term> = pairs.map(|(&a, &b)| self.ite(condition, a, b)).collect();
                    self.construct(self.sort(then), a, &fields)
                }
                _ => self.node(Op::Ite, &[condition, then, otherwise], self.sort(then)),
            },
        }
    }

    pub(crate) fn forall(&mut self, variable: Term, guard: Term, body: Term) -> Term {
        if guard == Term::FALSE || body == Term::TRUE {
            return Term::TRUE;
        }
        self.node(Op::Forall, &[variable, guard, body], Sort::BOOL)
    }

    /// `from <= index < to`.
    pub(crate) fn between(&mut self, from: Term, index: Term, to: Term) -> Term {
        let ends = [self.le(from, index), self.lt(index, to)];
        self.all(ends)
    }

    /// The first and last values that a guard allows, if it says.
    pub(crate) fn ends_of(&mut self, variable: Term, guard: Term) -> (Option<Term>, Option<Term>) {
        let (mut first, mut last) = (None, None);
        for conjunct in self.conjuncts(guard) {
            let (bound, is_lower) =
                if *self.op(conjunct) == Op::Not { (self.arg(conjunct, 0), false) } else { (conjunct, true) };
            if *self.op(bound) == Op::Le && self.arg(bound, 1) == variable && !self.has_quantifier(bound) {
                let end = self.arg(bound, 0);
                if is_lower { first = Some(end) } else { last = Some(self.offset(end, -1)) }
            }
        }
        (first, last)
    }

    /// A quantifier with its triggers. One with no variables is just its body.
    pub(crate) fn triggered(&mut self, variables: &[Term], triggers: &[Vec<Term>], weight: u32, body: Term) -> Term {
        if variables.is_empty() || body == Term::TRUE {
            return body;
        }
        let sizes = triggers.iter().map(Vec::len).collect();
        let args: Vec<Term> = variables.iter().chain([&body]).chain(triggers.iter().flatten()).copied().collect();
        self.node(Op::Triggered { variables: variables.len(), triggers: sizes, weight }, &args, Sort::BOOL)
    }

    /// The variables, triggers and body of a [`Op::Triggered`].
    pub(crate) fn as_triggered(&self, term: Term) -> Option<(Vec<Term>, Vec<Vec<Term>>, Term)> {
        let Op::Triggered { variables, triggers, .. } = self.op(term) else { return None };
        let args = self.args(term);
        let mut rest = args[variables + 1..].iter().copied();
        let triggers = triggers.iter().map(|&size| rest.by_ref().take(size).collect()).collect();
        Some((args[..*variables].to_vec(), triggers, args[*variables]))
    }
}
