//! A read of a sequence that many writes and pushes have made, in terms of those. The axioms say the same one link at a
//! time, but the solver follows them only so far.

use rustc_hash::FxHashMap;

use crate::verify::term::{Func, Op, Term, Terms};

const MIN_LINKS: usize = 8;
const MAX_READS: usize = 8;

/// That every write so far was in bounds; and if so, the sequence's length, and its element at an index below that.
#[derive(Clone, Copy)]
struct Reading {
    is_defined: Term,
    length: Term,
    element: Term,
}

/// One fact for each closed read, among these terms, of a long chain.
pub(super) fn reads(terms: &mut Terms, all: &[Term]) -> Vec<Term> {
    let mut links = FxHashMap::<Term, usize>::default();
    for &term in all {
        let deepest = terms.args(term).iter().filter_map(|arg| links.get(arg)).max().copied();
        match terms.op(term) {
            Op::Apply(Func::Update | Func::Concat) => _ = links.insert(term, deepest.unwrap_or(0) + 1),
            Op::Ite => links.extend(deepest.map(|deepest| (term, deepest))),
            _ => {}
        }
    }
    let is_far = |&read: &Term| {
        terms.func(read) == Some(Func::At)
            && terms.is_closed(read)
            && links.get(&terms.arg(read, 0)) >= Some(&MIN_LINKS)
    };
    let far: Vec<Term> = all.iter().rev().copied().filter(is_far).take(MAX_READS).collect();
    let describe = |read: Term| {
        let (sequence, index) = (terms.arg(read, 0), terms.arg(read, 1));
        let Reading { is_defined, length, element } = reading(terms, sequence, index, &mut FxHashMap::default());
        let (premises, is_it) =
            ([is_defined, terms.between(Term::ZERO, index, length)], terms.identical(read, element));
        let premise = terms.all(premises);
        terms.implies(premise, is_it)
    };
    far.into_iter().map(describe).collect()
}

fn reading(terms: &mut Terms, sequence: Term, index: Term, done: &mut FxHashMap<(Term, Term), Reading>) -> Reading {
    if let Some(&known) = done.get(&(sequence, index)) {
        return known;
    }
    let args = terms.args(sequence);
    let result = match terms.op(sequence) {
        Op::Ite => {
            let [a, b] = [args[1], args[2]].map(|branch| reading(terms, branch, index, done));
            let [is_defined, length, element] =
                [(a.is_defined, b.is_defined), (a.length, b.length), (a.element, b.element)]
                    .map(|(a, b)| terms.ite(args[0], a, b));
            Reading { is_defined, length, element }
        }
        Op::Apply(Func::Update) => {
            let old = reading(terms, args[0], index, done);
            let (in_bounds, is_written) =
                (terms.between(Term::ZERO, args[1], old.length), terms.identical(index, args[1]));
            Reading {
                is_defined: terms.and(old.is_defined, in_bounds),
                element: terms.ite(is_written, args[2], old.element),
                ..old
            }
        }
        Op::Apply(Func::Concat) => {
            let front = reading(terms, args[0], index, done);
            let (behind, is_in_front) = (terms.sub(index, front.length), terms.lt(index, front.length));
            let back = whole(terms, args[1], behind);
            Reading {
                length: terms.add(front.length, back.length),
                element: terms.ite(is_in_front, front.element, back.element),
                ..front
            }
        }
        _ => whole(terms, sequence, index),
    };
    *done.entry((sequence, index)).or_insert(result)
}

fn whole(terms: &mut Terms, sequence: Term, index: Term) -> Reading {
    let (length, element) = match (terms.func(sequence), &*terms.args(sequence)) {
        (Some(Func::Literal), &[only]) => (Term::ONE, only),
        _ => (terms.raw_len(sequence), terms.at(sequence, index)),
    };
    Reading { is_defined: Term::TRUE, length, element }
}
