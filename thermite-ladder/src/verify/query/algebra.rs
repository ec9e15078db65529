//! Sequences as wholes: the laws of `concat` and of subslices.
//!
//! They follow from the axioms about elements, but only by a case split at every seam. Streaming code has many seams,
//! and never looks at an element of what it has written.

use super::{Axiom, Builder};
use crate::verify::term::{Func, Op, Replacements, Sort, Term, Terms};

/// Equalities that are assumed, as plain ones. `Same` means no more, but sets off a comparison of elements.
pub(super) fn with_plain_equalities(terms: &mut Terms, term: Term, done: &mut Replacements) -> Term {
    if let Some(&known) = done.get(&term) {
        return known;
    }
    let mut args = terms.args(term).to_vec();
    let assumed = match terms.op(term) {
        Op::Apply(Func::Same) => return terms.identical(args[0], args[1]),
        Op::And | Op::Or => &mut args[..],
        Op::Ite => &mut args[1..],
        _ => return term,
    };
    assumed.iter_mut().for_each(|part| *part = with_plain_equalities(terms, *part, done));
    let result = terms.rebuild(term, &args);
    *done.entry(term).or_insert(result)
}

fn joined(terms: &mut Terms, front: Term, back: Term) -> Term {
    terms.apply(Func::Concat, &[front, back], terms.sort(front))
}

/// The window, and that it is in bounds.
fn cut(terms: &mut Terms, base: Term, from: Term, to: Term) -> (Term, Term) {
    let length = terms.raw_len(base);
    (terms.apply(Func::Window, &[base, from, to], terms.sort(base)), terms.is_range(from, to, length))
}

impl Builder<'_, '_> {
    pub(super) fn concat_laws(&mut self, both: Term, front: Term, back: Term) -> Vec<Axiom> {
        let terms = &mut self.encoder.terms;
        let (third, [from, middle, again, to]) =
            (terms.variable(terms.sort(both)), [(); 4].map(|()| terms.variable(Sort::INT)));
        let (seam, back_length) = (terms.raw_len(front), terms.raw_len(back));
        let [has_no_front, has_no_back] = [seam, back_length].map(|length| terms.le(length, Term::ZERO));
        let later = joined(terms, back, third);
        let (to_the_left, to_the_right) = (joined(terms, both, third), joined(terms, front, later));

        let (from_seam, to_seam) = (terms.sub(from, seam), terms.sub(to, seam));
        let (window, _) = cut(terms, both, from, to);
        let [(in_front, is_in_front), (in_back, is_in_back)] =
            [cut(terms, front, from, to), cut(terms, back, from_seam, to_seam)];
        let [(tail, has_tail), (head, has_head)] =
            [cut(terms, front, from, seam), cut(terms, back, Term::ZERO, to_seam)];
        let (across, straddles) =
            (joined(terms, tail, head), [has_tail, has_head, terms.lt(from, seam), terms.lt(seam, to)]);

        let [(first, has_first), (second, has_second), (whole, _)] =
            [(from, middle), (again, to), (from, to)].map(|(from, to)| cut(terms, third, from, to));
        let (rejoined, adjoin) =
            (joined(terms, first, second), [has_first, has_second, terms.identical(middle, again)]);
        vec![
            self.equation(&[&[both]], &[has_no_front], both, back),
            self.equation(&[&[both]], &[has_no_back], both, front),
            self.equation(&[&[to_the_left]], &[], to_the_left, to_the_right).looping(),
            self.equation(&[&[window]], &[is_in_front], window, in_front),
            self.equation(&[&[window]], &[is_in_back], window, in_back),
            self.equation(&[&[window]], &straddles, window, across).looping(),
            self.equation(&[&[rejoined]], &adjoin, rejoined, whole),
        ]
    }

    /// A window of a window is one of the sequence under both.
    pub(super) fn window_law(&mut self, base: Term, from: Term, to: Term) -> Axiom {
        let terms = &mut self.encoder.terms;
        let ([start, end], (outer, is_in_bounds)) =
            ([(); 2].map(|()| terms.variable(Sort::INT)), cut(terms, base, from, to));
        let ((inner, is_inside), [start, end]) =
            (cut(terms, outer, start, end), [start, end].map(|it| terms.add(from, it)));
        let (direct, _) = cut(terms, base, start, end);
        self.equation(&[&[inner]], &[is_in_bounds, is_inside], inner, direct).looping()
    }
}
