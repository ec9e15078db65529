//! The axioms of defined functions: their definitions, that they depend only on the elements of their views, and the
//! [`Fact`]s that were proved of them.
//!
//! Each is given only where the definition applies. Fuel is an argument that the function ignores.

use super::{Axiom, Builder, Grounding};
use crate::{
    desugar::Strength,
    ir::{Combiner, Fact, SpecFn},
    verify::{
        encode::{Definition, Encoder, Meaning},
        term::{Func, Op, Replacements, Sort, Term, View},
    },
};

/// A function that has a [`Fact::Split`].
#[derive(Clone, Copy)]
pub(crate) struct Split<'d> {
    pub(crate) definition: &'d Definition,
    pub(crate) param: usize,
    pub(crate) combiner: &'d Combiner,
    pub(crate) proper: bool,
}

/// One side of a cut: a view, and the fuel to call the function with. Without fuel the view has exactly one element,
/// and the function's text is written out for it.
pub(crate) type Piece = (View, Option<Term>);

impl Split<'_> {
    pub(crate) fn allows(&self, encoder: &mut Encoder, view: View, cut: Term) -> Term {
        let terms = &mut encoder.terms;
        let order =
            [(view.from, cut), (cut, view.to)].map(|(a, b)| if self.proper { terms.lt(a, b) } else { terms.le(a, b) });
        terms.all(order)
    }

    /// The function on `args` at `fuel` equals its pieces combined. Holds where the definition applies to all three.
    pub(crate) fn equation(&self, encoder: &mut Encoder, fuel: Term, args: &[Term], pieces: [Piece; 2]) -> Term {
        let definition = self.definition;
        let whole = definition.call(&mut encoder.terms, Some(fuel), args);
        if let Combiner::Accumulate { param, forward } = *self.combiner {
            let [first, second] = if forward { pieces } else { [pieces[1], pieces[0]] };
            let carried = definition.with_value(args, param, self.piece(encoder, args, first));
            let (fits, value) =
                (definition.applies(&mut encoder.terms, &carried), self.piece(encoder, &carried, second));
            let same = encoder.terms.identical(whole, value);
            return encoder.terms.implies(fits, same);
        }
        let [a, b] = pieces.map(|piece| self.piece(encoder, args, piece));
        let terms = &mut encoder.terms;
        let combined = match self.combiner {
            Combiner::Add => {
                let (sum, nothing) = (terms.add(a, b), View { to: pieces[0].0.from, ..pieces[0].0 });
                let empty = if self.proper { Term::ZERO } else { self.written_out(encoder, args, nothing) };
                encoder.terms.sub(sum, empty)
            }
            Combiner::Mul => terms.mul(a, b),
            Combiner::Min => terms.min(a, b),
            Combiner::Max => terms.max(a, b),
            Combiner::And => terms.and(a, b),
            Combiner::Or => terms.or(a, b),
            Combiner::AddModulo(modulus) => {
                let (sum, modulus) = (terms.add(a, b), terms.int(modulus.clone()));
                terms.modulo(sum, modulus)
            }
            Combiner::Bits(op, ty) => terms.bitwise(*op, a, b, (*ty).into()),
            Combiner::Accumulate { .. } => unreachable!("handled above"),
        };
        encoder.terms.identical(whole, combined)
    }

    fn piece(&self, encoder: &mut Encoder, args: &[Term], (view, fuel): Piece) -> Term {
        match fuel {
            Some(_) => {
                self.definition.call(&mut encoder.terms, fuel, &self.definition.with_view(args, self.param, view))
            }
            None => self.written_out(encoder, args, view),
        }
    }

    /// The function's text on a well-formed view of at most one element, and so again for its calls on none.
    fn written_out(&self, encoder: &mut Encoder, args: &[Term], view: View) -> Term {
        let (definition, no_fuel) = (self.definition, encoder.fuel(0));
        let text = definition.unfold(&mut encoder.terms, no_fuel, &definition.with_view(args, self.param, view));
        let known = definition.applies(&mut encoder.terms, args);
        let known = encoder.terms.conjuncts(known);
        encoder.terms.rewrite(text, &mut Replacements::default(), &mut |terms, term| {
            if terms.func(term) != Some(definition.func) {
                return term;
            }
            let inner_args = &terms.args(term)[1..];
            let inner = definition.view(inner_args, self.param);
            if inner.base != view.base || inner.from != inner.to || ![view.from, view.to].contains(&inner.from) {
                return term;
            }
            let applies = definition
                .applies(terms, &definition.with_view(inner_args, self.param, definition.view(args, self.param)));
            let open: Vec<Term> =
                terms.conjuncts(applies).into_iter().filter(|conjunct| !known.contains(conjunct)).collect();
            let (applies, text) = (terms.all(open), definition.unfold(terms, no_fuel, inner_args));
            terms.ite(applies, text, term)
        })
    }
}

/// What a fact about the size of a function's value says of `value`, the function's value on `args`.
pub(crate) fn bound(
    encoder: &mut Encoder,
    definition: &Definition,
    fact: &Fact,
    args: &[Term],
    value: Term,
) -> Option<Term> {
    let terms = &mut encoder.terms;
    let (low, high) = match fact {
        Fact::Fits => {
            let Some(Meaning::SpecFn(name)) = encoder.meaning(definition.func) else { return None };
            let returns = &encoder.definitions.spec_fns[name].returns;
            return Some(encoder.fits_by_parts(value, returns));
        }
        Fact::FitsAt(params, returns) => {
            let args = definition.arguments(terms, args);
            let fit: Vec<Term> =
                args.iter().zip(params).map(|(&arg, ty)| encoder.typed(arg, ty, Strength::Fits)).collect();
            let (fit, fits) = (encoder.terms.all(fit), encoder.typed(value, returns, Strength::Fits));
            return Some(encoder.terms.implies(fit, fits));
        }
        Fact::AtLeast(least) => (terms.int(least.clone()), value),
        Fact::AtMost(most) => (value, terms.int(most.clone())),
        Fact::AtMostLength(param) => {
            let view = definition.view(args, *param);
            (value, terms.sub(view.to, view.from))
        }
        Fact::Split { .. } | Fact::Prefix { .. } | Fact::Monotone { .. } | Fact::Satisfies(_) => return None,
    };
    Some(terms.le(low, high))
}

/// What a [`Fact::Monotone`] says of the function's values at `low` and at `high`, its other arguments being `args`.
pub(crate) fn monotone(
    encoder: &mut Encoder,
    definition: &Definition,
    fact: &Fact,
    args: &[Term],
    fuel: Term,
    [low, high]: [Term; 2],
) -> Term {
    let (&Fact::Monotone { param, rises, within }, terms) = (fact, &mut encoder.terms) else { return Term::FALSE };
    let ends = [low, high].map(|end| definition.with_value(args, param, end));
    let mut premises = vec![terms.is_range_of(Term::ZERO, low, high)];
    premises.extend(ends.iter().map(|args| definition.applies(terms, args)));
    if let Some(view) = within.map(|sequence| definition.view(args, sequence)) {
        let length = terms.sub(view.to, view.from);
        premises.push(terms.le(high, length));
    }
    let [first, last] = ends.map(|args| definition.call(terms, Some(fuel), &args));
    let (premise, order) = (terms.all(premises), if rises { terms.le(first, last) } else { terms.le(last, first) });
    terms.implies(premise, order)
}

/// What a [`Fact::Satisfies`] says of the call on `args`.
pub(crate) fn satisfies(
    encoder: &mut Encoder,
    definition: &Definition,
    predicate: &SpecFn,
    args: &[Term],
    fuel: Term,
) -> Term {
    let (call, applies) =
        (definition.call(&mut encoder.terms, Some(fuel), args), definition.applies(&mut encoder.terms, args));
    let holds = encoder.on_arguments(&encoder.library.predicate(predicate), definition, args, &[call]);
    encoder.terms.implies(applies, holds)
}

/// That two views both have `count` elements or more, and agree on those.
pub(crate) fn agree(encoder: &mut Encoder, a: View, b: View, count: Term) -> Term {
    let terms = &mut encoder.terms;
    let (end, other_end) = (terms.add(a.from, count), terms.add(b.from, count));
    let long_enough = [terms.le(end, a.to), terms.le(other_end, b.to)];
    let elements = encoder.for_all_elements(View { to: end, ..a }, |encoder, index, element| {
        let terms = &mut encoder.terms;
        let offset = terms.sub(index, a.from);
        let there = terms.add(b.from, offset);
        let other = terms.at(b.base, there);
        terms.equal(element, other)
    });
    encoder.terms.all(long_enough.into_iter().chain([elements]))
}

impl Builder<'_, '_> {
    pub(super) fn definition_axioms(&mut self, func: Func) -> Vec<Axiom> {
        let (definition, meaning) = (self.encoder.definition(func), self.encoder.meaning(func).cloned());
        let mut axioms = Vec::new();
        match &meaning {
            Some(Meaning::Typed(strength, ty)) if self.encoder.definitions.is_recursive(ty) => {
                for built in self.constructions(self.encoder.terms.sort(definition.params[0])) {
                    let holds = definition.call(&mut self.encoder.terms, None, &[built]);
                    let by_parts = self.encoder.typed_by_variant(built, ty, *strength);
                    axioms.push(self.equation(&[&[holds]], &[], holds, by_parts));
                }
            }
            _ if self.encoder.is_withheld(func) => {}
            _ if self.stays_rolled(func, definition.fuel.is_some()) => axioms.extend(self.without_fuel(&definition)),
            // The name of a sequence is of use only with what is known of it.
            _ if self.folds(func) && self.encoder.terms.sorts.has_collection(definition.sort) => {}
            _ if self.folds(func) => {
                let views =
                    definition.views().filter(|_| self.tuning.algebra && matches!(meaning, Some(Meaning::SpecFn(_))));
                return views
                    .collect::<Vec<_>>()
                    .into_iter()
                    .flat_map(|param| self.view_axioms(&definition, param))
                    .collect();
            }
            _ => axioms.push(self.unfolding(&definition)),
        }
        match &meaning {
            Some(Meaning::Typed(..)) => return self.about_types(axioms),
            Some(Meaning::Count(template)) => axioms.extend(self.count_axioms(&definition, template)),
            Some(Meaning::Filter(template)) => axioms.extend(self.filter_axioms(&definition, template)),
            Some(Meaning::Map(template) | Meaning::MapRange(template)) => {
                axioms.extend(self.image_axioms(&definition, template))
            }
            Some(Meaning::First(template)) => axioms.push(self.first_axiom(&definition, template)),
            Some(Meaning::Permutation(_)) => axioms.extend(self.permutation_axioms(&definition)),
            Some(Meaning::SpecFn(_) | Meaning::Fold(..)) | None => {}
        }
        axioms.extend(self.bounds(&definition));
        if self.tuning.search.is_none() {
            // A permutation is defined by counts, which have these themselves.
            let views = definition.views().filter(|_| !matches!(meaning, Some(Meaning::Permutation(_))));
            views.for_each(|param| axioms.extend(self.view_axioms(&definition, param)));
            axioms.extend(self.tuning.eager.then(|| self.frame(&definition, None)).flatten());
            definition.facts.iter().for_each(|fact| axioms.extend(self.fact_axioms(&definition, fact)));
        }
        axioms
    }

    /// The quantifier in a type's predicate takes no marks: an element is read whenever its type matters.
    fn about_types(&mut self, axioms: Vec<Axiom>) -> Vec<Axiom> {
        let terms = &self.encoder.terms;
        let parts = terms.subterms(axioms.iter().map(|axiom| axiom.body)).into_iter();
        let is_own = |&part: &Term| {
            *terms.op(part) == Op::Forall && axioms.iter().any(|axiom| axiom.variables == terms.free(part))
        };
        self.unmarked.extend(parts.filter(is_own));
        axioms
    }

    /// The call with no fuel, to which every call comes down.
    pub(super) fn lowest_call(&mut self, definition: &Definition, args: &[Term]) -> Term {
        let no_fuel = self.encoder.fuel(0);
        definition.call(&mut self.encoder.terms, Some(no_fuel), args)
    }

    fn more_fuel(&mut self, definition: &Definition) -> Option<Term> {
        definition.fuel.map(|fuel| self.encoder.terms.apply(Func::MoreFuel, &[fuel], Sort::FUEL))
    }

    /// That fuel makes no difference.
    fn without_fuel(&mut self, definition: &Definition) -> Option<Axiom> {
        let (more, terms) = (self.more_fuel(definition)?, &mut self.encoder.terms);
        let [call, with_less] =
            [Some(more), definition.fuel].map(|fuel| definition.call(terms, fuel, &definition.params));
        Some(self.equation(&[&[call]], &[], call, with_less))
    }

    fn unfolding(&mut self, definition: &Definition) -> Axiom {
        let (more, terms) = (self.more_fuel(definition), &mut self.encoder.terms);
        let [call, with_less] = [more, definition.fuel].map(|fuel| definition.call(terms, fuel, &definition.params));
        let (applies, is_text) =
            (definition.applies(terms, &definition.params), terms.identical(call, definition.body));
        let facts = [terms.identical(call, with_less), terms.implies(applies, is_text)];
        let facts = terms.all(facts);
        let grounding = if terms.has_quantifier(facts) { Grounding::Never } else { Grounding::ForArithmetic };
        self.axiom(&[&[call]], Term::TRUE, facts).grounded(grounding)
    }

    fn bounds(&mut self, definition: &Definition) -> Option<Axiom> {
        let call = self.lowest_call(definition, &definition.params);
        let facts = definition.facts.iter();
        let facts: Vec<Term> =
            facts.filter_map(|fact| bound(self.encoder, definition, fact, &definition.params, call)).collect();
        let (facts, applies) =
            (self.encoder.terms.all(facts), definition.applies(&mut self.encoder.terms, &definition.params));
        let facts = self.encoder.terms.implies(applies, facts);
        let facts = self.encoder.terms.and(facts, definition.lemma);
        (facts != Term::TRUE).then(|| self.axiom(&[&[call]], Term::TRUE, facts))
    }

    /// Equal sequences are interchangeable: here, a view of a window, an update or a concatenation that shows only
    /// what is in the sequence it was made from. These hold of any function, by the language's definition.
    fn view_axioms(&mut self, definition: &Definition, param: usize) -> Vec<Axiom> {
        let (terms, view) = (&mut self.encoder.terms, definition.view(&definition.params, param));
        let (sort, [start, end]) = (terms.sort(view.base), [(); 2].map(|()| terms.variable(Sort::INT)));
        let (value, other) = (terms.variable(terms.sorts.element(sort)), terms.variable(sort));
        let (length, other_length) = (terms.raw_len(view.base), terms.raw_len(other));
        let (window, updated) =
            (terms.apply(Func::Window, &[view.base, start, end], sort), terms.update(view.base, start, value));
        let joined = terms.apply(Func::Concat, &[view.base, other], sort);
        let (size, own_size, is_well_formed) =
            (terms.sub(end, start), terms.sub(view.to, view.from), terms.is_range(view.from, view.to, length));
        let in_window = [terms.is_range(start, end, length), terms.is_range(view.from, view.to, size)];
        let through_window = View { from: terms.add(start, view.from), to: terms.add(start, view.to), ..view };
        let is_inside = terms.between(view.from, start, view.to);
        let misses_update = [is_well_formed, terms.between(Term::ZERO, start, length), terms.not(is_inside)];
        let in_back = View { base: other, from: terms.sub(view.from, length), to: terms.sub(view.to, length) };
        let is_in_back = terms.is_range(in_back.from, in_back.to, other_length);
        let own_window = terms.apply(Func::Window, &view.args(), sort);
        let args = |view| definition.with_view(&definition.params, param, view);
        let [of_window, fuelled_joined, through_window, in_back] =
            [View { base: window, ..view }, View { base: joined, ..view }, through_window, in_back]
                .map(|view| definition.call(terms, definition.fuel, &args(view)));
        let mut on = |view| self.lowest_call(definition, &args(view));
        let [plain, of_updated, of_joined] = [view.base, updated, joined].map(|base| on(View { base, ..view }));
        let whole_window = on(View { base: own_window, from: Term::ZERO, to: own_size });
        vec![
            self.equation(&[&[of_window]], &in_window, of_window, through_window),
            self.equation(&[&[plain, own_window]], &[is_well_formed], plain, whole_window),
            self.equation(&[&[of_updated]], &misses_update, of_updated, plain),
            self.equation(&[&[of_joined]], &[is_well_formed], of_joined, plain),
            self.equation(&[&[fuelled_joined]], &[is_in_back], fuelled_joined, in_back),
        ]
    }

    /// Any two calls on equal arguments are equal. With `prefix`, one view need only agree below an integer argument.
    fn frame(&mut self, definition: &Definition, prefix: Option<(usize, usize)>) -> Option<Axiom> {
        let (own, mut other) = (&definition.params, definition.params.clone());
        let (mut premises, mut differences) = (Vec::new(), Vec::new());
        for (param, &(start, is_view)) in definition.layout.iter().enumerate() {
            let terms = &mut self.encoder.terms;
            if !terms.sorts.has_collection(terms.sort(own[start])) {
                continue;
            }
            (start..start + if is_view { 3 } else { 1 }).for_each(|at| other[at] = terms.variable(terms.sort(own[at])));
            let is_same = terms.identical(own[start], other[start]);
            differences.push(terms.not(is_same));
            if !is_view {
                premises.push(terms.equal(own[start], other[start]));
                continue;
            }
            let (a, b) = (definition.view(own, param), definition.view(&other, param));
            let count = match prefix {
                Some((sequence, end)) if sequence == param => own[definition.layout[end].0],
                _ => {
                    let (count, other_count) = (terms.sub(a.to, a.from), terms.sub(b.to, b.from));
                    premises.push(terms.identical(count, other_count));
                    count
                }
            };
            premises.push(agree(self.encoder, a, b, count));
        }
        let other_fuel = self.encoder.terms.variable(Sort::FUEL);
        let (fuel, terms) = (self.more_fuel(definition), &mut self.encoder.terms);
        let other_fuel = terms.apply(Func::MoreFuel, &[other_fuel], Sort::FUEL);
        let (a, b) = (definition.call(terms, fuel, own), definition.call(terms, Some(other_fuel), &other));
        let guard = if prefix.is_some() { Definition::applies } else { Definition::in_bounds };
        premises.extend([guard(definition, terms, own), guard(definition, terms, &other)]);
        premises.extend(prefix.is_none().then(|| terms.any(differences.iter().copied())));
        (!differences.is_empty()).then(|| self.equation(&[&[a, b]], &premises, a, b).looping())
    }

    fn fact_axioms(&mut self, definition: &Definition, fact: &Fact) -> Vec<Axiom> {
        match *fact {
            Fact::Fits | Fact::FitsAt(..) | Fact::AtLeast(_) | Fact::AtMost(_) | Fact::AtMostLength(_) => Vec::new(),
            Fact::Prefix { sequence, end } => self.frame(definition, Some((sequence, end))).into_iter().collect(),
            Fact::Satisfies(ref predicate) => {
                let (no_fuel, call) = (self.encoder.fuel(0), self.lowest_call(definition, &definition.params));
                let holds = satisfies(self.encoder, definition, predicate, &definition.params, no_fuel);
                vec![self.axiom(&[&[call]], Term::TRUE, holds)]
            }
            // Every two calls are compared, so only those that the program names, and their first unfoldings.
            Fact::Monotone { param, .. } if self.tuning.eager => {
                let (args, fuel) = (&definition.params, self.encoder.fuel(self.tuning.fuel.max(2) - 1));
                let (own, other) = (args[definition.layout[param].0], self.encoder.terms.variable(Sort::INT));
                let [call, later] = [own, other].map(|it| {
                    definition.call(&mut self.encoder.terms, Some(fuel), &definition.with_value(args, param, it))
                });
                let [from_zero, of_two] = [[Term::ZERO, own], [own, other]]
                    .map(|ends| monotone(self.encoder, definition, fact, args, fuel, ends));
                vec![self.axiom(&[&[call]], Term::TRUE, from_zero), self.axiom(&[&[call, later]], Term::TRUE, of_two)]
            }
            Fact::Monotone { .. } => Vec::new(),
            Fact::Split { param, ref combiner, proper } => {
                let split = Split { definition, param, combiner, proper };
                let mut axioms = self.ends(split);
                axioms.extend(self.cuts(split));
                axioms.extend(self.changes(split));
                axioms
            }
        }
    }

    /// The split at `cut` of the view in `args`, with the fuels of the whole and of its two pieces.
    fn cut_at(&mut self, split: Split, args: &[Term], cut: Term, fuels: (Term, [Option<Term>; 2])) -> Term {
        let view = split.definition.view(args, split.param);
        let pieces = [(View { to: cut, ..view }, fuels.1[0]), (View { from: cut, ..view }, fuels.1[1])];
        let premises = [split.definition.applies(&mut self.encoder.terms, args), split.allows(self.encoder, view, cut)];
        let (premise, equation) =
            (self.encoder.terms.all(premises), split.equation(self.encoder, fuels.0, args, pieces));
        self.encoder.terms.implies(premise, equation)
    }

    /// The value on no elements, and on one more at either end. The latter take fuel, as the definition does.
    fn ends(&mut self, split: Split) -> Vec<Axiom> {
        let (definition, args) = (split.definition, &split.definition.params);
        let (view, lowest) = (definition.view(args, split.param), self.lowest_call(definition, args));
        let Some(more) = self.more_fuel(definition) else { return Vec::new() };
        let empty = split.written_out(self.encoder, args, View { to: view.from, ..view });
        let terms = &mut self.encoder.terms;
        let is_empty = [definition.applies(terms, args), terms.le(view.to, view.from)];
        let (second, last, call) =
            (terms.offset(view.from, 1), terms.offset(view.to, -1), definition.call(terms, Some(more), args));
        let mut axioms = vec![self.equation(&[&[lowest]], &is_empty, lowest, empty)];
        let own_calls = self.encoder.terms.subterms([definition.body]);
        let ends = [
            (View { from: second, ..view }, second, [None, definition.fuel]),
            (View { to: last, ..view }, last, [definition.fuel, None]),
        ];
        for (rest, cut, fuels) in ends {
            // The definition itself takes the element from one end.
            if own_calls.contains(&definition.call(
                &mut self.encoder.terms,
                definition.fuel,
                &definition.with_view(args, split.param, rest),
            )) {
                continue;
            }
            let step = self.cut_at(split, args, cut, (more, fuels));
            axioms.push(self.axiom(&[&[call]], Term::TRUE, step).grounded(Grounding::ForArithmetic));
        }
        axioms
    }

    /// Of a view and its two pieces, any two that the program names give the third.
    fn cuts(&mut self, split: Split) -> Vec<Axiom> {
        let (definition, args) = (split.definition, &split.definition.params);
        let (view, cut) = (definition.view(args, split.param), self.encoder.terms.variable(Sort::INT));
        let (full, one) = (self.encoder.fuel(self.tuning.fuel), self.encoder.fuel(1));
        let terms = &mut self.encoder.terms;
        let [whole, front, back] = [view, View { to: cut, ..view }, View { from: cut, ..view }]
            .map(|view| definition.call(terms, Some(full), &definition.with_view(args, split.param, view)));
        let at_an_end = [terms.identical(cut, view.from), terms.identical(cut, view.to)];
        let at_an_end = terms.any(at_an_end);
        let is_inside = terms.not(at_an_end);
        let equation = self.cut_at(split, args, cut, (one, [Some(one); 2]));
        vec![self.axiom(&[&[whole, front], &[whole, back], &[front, back]], is_inside, equation)]
    }

    /// A view across a written element is cut there, before and after the write; one across a seam, at the seam.
    fn changes(&mut self, split: Split) -> Vec<Axiom> {
        let (definition, before) = (split.definition, &split.definition.params);
        let (view, none, one) = (definition.view(before, split.param), self.encoder.fuel(0), self.encoder.fuel(1));
        let terms = &mut self.encoder.terms;
        let (sort, index) = (terms.sort(view.base), terms.variable(Sort::INT));
        let (value, back) = (terms.variable(terms.sorts.element(sort)), terms.variable(sort));
        let (updated, joined) =
            (terms.update(view.base, index, value), terms.apply(Func::Concat, &[view.base, back], sort));
        let [after, across] =
            [updated, joined].map(|base| definition.with_view(before, split.param, View { base, ..view }));
        let (seam, next, is_inside) =
            (terms.raw_len(view.base), terms.offset(index, 1), terms.between(view.from, index, view.to));
        let straddles = [terms.lt(view.from, seam), terms.lt(seam, view.to)];
        let straddles = terms.all(straddles);
        let [of_before, of_after, of_across] = [before, &after, &across].map(|args| self.lowest_call(definition, args));
        let at_seam = self.cut_at(split, &across, seam, (none, [Some(none), Some(one)]));
        let front = definition.with_view(before, split.param, View { to: seam, ..view });
        let [with_fuel, without] = [one, none].map(|fuel| definition.call(&mut self.encoder.terms, Some(fuel), &front));
        let unfolds_front = self.encoder.terms.identical(with_fuel, without);
        let at_seam = self.encoder.terms.and(at_seam, unfolds_front);
        let at_write = if *split.combiner == Combiner::Add && !split.proper {
            let [old, new] = [before, &after].map(|args| {
                split.written_out(
                    self.encoder,
                    args,
                    View { base: definition.view(args, split.param).base, from: index, to: next },
                )
            });
            let terms = &mut self.encoder.terms;
            let (gain, applies) = (terms.sub(new, old), [before, &after].map(|args| definition.applies(terms, args)));
            let (expected, applies) = (terms.add(of_before, gain), terms.all(applies));
            let same = terms.identical(of_after, expected);
            terms.implies(applies, same)
        } else {
            let both = [before, &after].map(|args| self.cut_at(split, args, index, (none, [Some(none), Some(one)])));
            self.encoder.terms.all(both)
        };
        vec![self.axiom(&[&[of_after]], is_inside, at_write), self.axiom(&[&[of_across]], straddles, at_seam)]
    }
}
