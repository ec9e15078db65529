//! Sequences and maps.
//!
//! A subslice is read through to the sequence that it was cut from, so that quantifiers and recursive functions speak
//! of absolute indices of one sequence, and the solver needs no axiom to connect two cuts of it.

use super::{Func, Interval, Op, Sort, SortKind, Term, Terms};

/// A choice among more sequences than this is treated as one unknown sequence.
const MAX_CASES: u32 = 6;
const MAX_WRITES: u32 = 1_024;

/// The elements of `base` from `from` up to `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) base: Term,
    pub(crate) from: Term,
    pub(crate) to: Term,
}

impl View {
    pub(crate) fn args(self) -> [Term; 3] {
        [self.base, self.from, self.to]
    }
}

impl Terms {
    pub(crate) fn raw_len(&mut self, sequence: Term) -> Term {
        self.apply(Func::Len, &[sequence], Sort::INT)
    }

    pub(crate) fn at(&mut self, sequence: Term, index: Term) -> Term {
        self.apply(Func::At, &[sequence, index], self.sorts.element(self.sort(sequence)))
    }

    pub(crate) fn len(&mut self, sequence: Term) -> Term {
        let args = self.args(sequence);
        match self.op(sequence) {
            Op::Apply(Func::Literal) => self.int(args.len()),
            Op::Apply(Func::Repeat) => args[1],
            Op::Apply(Func::Window | Func::Reverse) => self.sub(args[2], args[1]),
            Op::Apply(Func::Update) => self.len(args[0]),
            Op::Apply(Func::Concat) | Op::Ite => self.memoized((Op::Apply(Func::Len), sequence, sequence), |terms| {
                let (a, b) = (terms.len(args[args.len() - 2]), terms.len(args[args.len() - 1]));
                if args.len() == 2 { terms.add(a, b) } else { terms.ite(args[0], a, b) }
            }),
            _ => self.raw_len(sequence),
        }
    }

    /// A choice among a few sequences, one of them a subslice, which is worth taking case by case.
    pub(crate) fn choice_of_views(&self, sequence: Term) -> Option<[Term; 3]> {
        self.known_choice(sequence).filter(|_| self.traits[sequence.0 as usize].leaves <= MAX_CASES)
    }

    pub(crate) fn view(&mut self, sequence: Term) -> View {
        match self.func(sequence) {
            Some(Func::Window) => {
                View { base: self.arg(sequence, 0), from: self.arg(sequence, 1), to: self.arg(sequence, 2) }
            }
            _ => View { base: sequence, from: Term::ZERO, to: self.len(sequence) },
        }
    }

    pub(crate) fn is_well_formed(&mut self, view: View) -> Term {
        let length = self.len(view.base);
        self.is_range(view.from, view.to, length)
    }

    /// `0 <= from <= to <= length`.
    pub(crate) fn is_range(&mut self, from: Term, to: Term, length: Term) -> Term {
        let order = [self.le(Term::ZERO, from), self.le(from, to), self.le(to, length)];
        self.all(order)
    }

    /// `low <= value <= high`.
    pub(crate) fn is_range_of(&mut self, low: Term, value: Term, high: Term) -> Term {
        let order = [self.le(low, value), self.le(value, high)];
        self.all(order)
    }

    pub(crate) fn is_index(&mut self, sequence: Term, index: Term) -> Term {
        let length = self.len(sequence);
        self.between(Term::ZERO, index, length)
    }

    /// The sequence that a well-formed view shows.
    pub(crate) fn materialize(&mut self, view: View) -> Term {
        if view.from == Term::ZERO && view.to == self.len(view.base) {
            return view.base;
        }
        self.apply(Func::Window, &view.args(), self.sort(view.base))
    }

    /// `sequence[from..to]`, for use only where that is in bounds.
    pub(crate) fn window(&mut self, sequence: Term, from: Term, to: Term) -> Term {
        if let Some([condition, then, otherwise]) = self.choice_of_views(sequence) {
            let (then, otherwise) = (self.window(then, from, to), self.window(otherwise, from, to));
            return self.ite(condition, then, otherwise);
        }
        let outer = self.view(sequence);
        let view = View { base: outer.base, from: self.add(outer.from, from), to: self.add(outer.from, to) };
        self.materialize(view)
    }

    /// `sequence[index]`, for use only where that is in bounds.
    pub(crate) fn element(&mut self, sequence: Term, index: Term) -> Term {
        if let Some([condition, then, otherwise]) = self.choice_of_views(sequence) {
            let (then, otherwise) = (self.element(then, index), self.element(otherwise, index));
            return self.ite(condition, then, otherwise);
        }
        let view = self.view(sequence);
        let absolute = self.add(view.from, index);
        if self.as_int(absolute).is_some() {
            self.at_a_number(view.base, absolute, MAX_WRITES)
        } else {
            self.at(view.base, absolute)
        }
    }

    /// Looks through the writes at other numbers, so that an array is as cheap as so many variables.
    fn at_a_number(&mut self, sequence: Term, index: Term, writes: u32) -> Term {
        let (args, position) = (self.args(sequence), self.as_int(index).and_then(|it| usize::try_from(it).ok()));
        let is_write =
            |terms: &Terms, it: Term| terms.func(it) == Some(Func::Update) && terms.as_int(terms.arg(it, 1)).is_some();
        match (self.op(sequence), position) {
            (Op::Apply(Func::Literal), Some(position)) if position < args.len() => args[position],
            _ if is_write(self, sequence) && args[1] == index => args[2],
            _ if is_write(self, sequence) && writes > 0 => self.at_a_number(args[0], index, writes - 1),
            (Op::Ite, _) if writes > 0 && args[1..].iter().any(|&it| is_write(self, it)) => {
                self.memoized((Op::Apply(Func::At), sequence, index), |terms| {
                    let [then, otherwise] = [args[1], args[2]].map(|it| terms.at_a_number(it, index, writes - 1));
                    terms.ite(args[0], then, otherwise)
                })
            }
            _ => self.at(sequence, index),
        }
    }

    /// `sequence[index]` in a spec. Out of range it must not see what lies beyond a subslice.
    pub(crate) fn read(&mut self, sequence: Term, index: Term) -> Term {
        let (inside, anywhere) = (self.element(sequence, index), self.at(sequence, index));
        let in_range = self.is_index(sequence, index);
        self.ite(in_range, inside, anywhere)
    }

    /// For use only where the index is in bounds.
    pub(crate) fn update(&mut self, sequence: Term, index: Term, value: Term) -> Term {
        self.apply(Func::Update, &[sequence, index, value], self.sort(sequence))
    }

    pub(crate) fn concat(&mut self, a: Term, b: Term) -> Term {
        match (self.len(a), self.len(b)) {
            (_, Term::ZERO) => a,
            (Term::ZERO, _) => b,
            _ => self.apply(Func::Concat, &[a, b], self.sort(a)),
        }
    }

    pub(crate) fn literal(&mut self, element: Sort, elements: &[Term]) -> Term {
        let sort = self.sorts.intern(SortKind::Seq(element));
        self.apply(Func::Literal, elements, sort)
    }

    pub(crate) fn repeat(&mut self, element: Term, count: u64) -> Term {
        let (sort, count) = (self.sorts.intern(SortKind::Seq(self.sort(element))), self.int(count));
        self.apply(Func::Repeat, &[element, count], sort)
    }

    /// A variable for `from..to`, that guard, and the variable as the body under the guard may use it.
    pub(crate) fn index_variable(&mut self, from: Term, to: Term) -> (Term, Term, Term) {
        let variable = self.variable(Sort::INT);
        let last = self.offset(to, -1);
        let range = Interval { low: self.interval(from).low.clone(), high: self.interval(last).high.clone() };
        (variable, self.between(from, variable, to), self.within(variable, range))
    }

    pub(crate) fn get(&mut self, map: Term, key: Term) -> Term {
        let (_, value) = self.sorts.entry(self.sort(map));
        let sort = self.sorts.option(value);
        self.apply(Func::Get, &[map, key], sort)
    }

    pub(crate) fn has_key(&mut self, map: Term, key: Term) -> Term {
        let found = self.get(map, key);
        self.is(found, 1)
    }

    pub(crate) fn size(&mut self, map: Term) -> Term {
        self.apply(Func::Size, &[map], Sort::INT)
    }

    pub(crate) fn put(&mut self, map: Term, key: Term, value: Term) -> Term {
        self.apply(Func::Put, &[map, key, value], self.sort(map))
    }
}
