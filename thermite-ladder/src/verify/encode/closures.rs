//! The closures of `count_where` and the schemes, each lifted into a recursive function of what it captures.
//!
//! A closure's body is encoded with nothing known, on fresh variables, so its template means the same at every use. The
//! recursion is on a finite sequence or list, so the definition has a solution. The two lemmas about folds are
//! inductions on the list, whose steps are among their premises or follow from ranges.

use std::collections::BTreeSet;

use super::{Definition, Encoder, Meaning, Scope};
use crate::{
    desugar::{self, Address, Fold, Form, Frame, Spec, Strength},
    ir::{Combiner, Fact, Int, LocalId, Ty},
    verify::term::{Func, Interval, Op, Replacements, Sort, Term, Terms, View},
};

const MAX_PIECES: usize = 12;

/// A closure's body over canonical variables: its parameters, then its captures. Closures that differ only in what
/// they capture have one template, and so are one function to the solver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    pub(crate) variables: Vec<Term>,
    pub(crate) body: Term,
}

impl Encoder<'_> {
    fn canonical(&mut self, position: usize, sort: Sort) -> Term {
        *self.canonical.entry((position, sort)).or_insert_with(|| self.terms.variable(sort))
    }

    /// Gives the template and the captured values.
    ///
    /// The body is encoded on fresh variables and with no context, so nothing that is known or remembered of another
    /// term can be taken for a fact about a parameter. Only the finished body gets the variables that templates share.
    pub(super) fn template(
        &mut self,
        scope: &mut Scope,
        params: &[(LocalId, Sort)],
        body: &Spec,
    ) -> (Template, Vec<Term>) {
        let (mut locals, mut outside) = (Vec::from_iter(params.iter().map(|(local, _)| *local)), Vec::new());
        find_captures(body, &mut locals, false, &mut outside);
        let captured: Vec<Term> = outside.iter().map(|part| self.spec(scope, part)).collect();
        let sorts = params.iter().map(|(_, sort)| *sort).chain(captured.iter().map(|&value| self.terms.sort(value)));
        let sorts: Vec<Sort> = sorts.collect();
        let variables: Vec<Term> = sorts.into_iter().map(|sort| self.terms.variable(sort)).collect();
        let mut frame =
            Frame::new(&scope.frame.owner, &[].into(), scope.frame.values.len(), &locals, variables.clone());
        let mut own = Scope::new(&mut frame);
        own.captures = outside.into_iter().map(Address::of).zip(variables[params.len()..].iter().copied()).collect();
        let body = self.spec(&mut own, body);
        let body = self.plain(body);
        (self.canonical_form(variables, body), captured)
    }

    /// Renames all variables, the bound ones too, in the order in which they were made. The renaming is one to one,
    /// and no canonical variable stands in a term outside a template, so it keeps the meaning.
    fn canonical_form(&mut self, variables: Vec<Term>, body: Term) -> Template {
        let terms = &self.terms;
        let is_open_quantifier = |&part: &Term| *terms.op(part) == Op::Forall && !terms.is_closed(part);
        let quantifiers = terms.subterms([body]).into_iter().filter(is_open_quantifier);
        let bound: BTreeSet<Term> = quantifiers.map(|quantifier| terms.arg(quantifier, 0)).collect();
        let mut renaming = Replacements::default();
        for (position, &variable) in variables.iter().chain(&bound).enumerate() {
            renaming.insert(variable, self.canonical(position, self.terms.sort(variable)));
        }
        let variables = variables.iter().map(|variable| renaming[variable]).collect();
        Template { variables, body: self.terms.rewrite(body, &mut renaming, &mut Terms::with_sorted_operands) }
    }

    /// The count of the elements equal to a value, by which `permutation_of` is defined.
    pub(crate) fn occurrences(&mut self, element: Sort) -> Func {
        let variables = vec![self.canonical(0, element), self.canonical(1, element)];
        let body = self.terms.equal(variables[0], variables[1]);
        self.func(Meaning::Count(Template { variables, body }))
    }

    pub(super) fn define_count(&mut self, func: Func, template: &Template) -> Definition {
        let element = self.terms.sort(template.variables[0]);
        let sequence = self.terms.literal(element, &[]);
        let mut definition = self.blank(func, &[self.terms.sort(sequence)], true, Sort::INT);
        definition.add_params(&template.variables[1..]);
        let view = definition.view(&definition.params, 0);
        let last = self.terms.offset(view.to, -1);
        let shorter = definition.with_view(&definition.params, 0, View { to: last, ..view });
        let earlier = definition.call(&mut self.terms, definition.fuel, &shorter);
        let element = self.terms.at(view.base, last);
        let counts = self.terms.instantiate(template.body, &template.variables[..1], &[element]);
        let one = self.terms.ite(counts, Term::ONE, Term::ZERO);
        let (is_empty, total) = (self.terms.le(view.to, view.from), self.terms.add(earlier, one));
        let split = Fact::Split { param: 0, combiner: Combiner::Add, proper: false };
        let facts = vec![Fact::AtLeast(Int::ZERO), Fact::AtMostLength(0), split];
        Definition { body: self.terms.ite(is_empty, Term::ZERO, total), facts, ..definition }
    }

    pub(super) fn define_permutation(&mut self, func: Func, sequence: Sort) -> Definition {
        let definition = self.blank(func, &[sequence, sequence], false, Sort::BOOL);
        let element = self.terms.sorts.element(sequence);
        let (count, value, fuel) = (self.occurrences(element), self.terms.variable(element), self.full_fuel());
        let [a, b] = [0, 1].map(|side| {
            let View { base, from, to } = definition.view(&definition.params, side);
            self.terms.apply(count, &[fuel, base, from, to, value], Sort::INT)
        });
        let same = self.terms.identical(a, b);
        Definition { body: self.terms.forall(value, Term::TRUE, same), ..definition }
    }

    /// Of a concatenation, it also has a text in which the pieces are counted one by one. That is far less work than
    /// cutting each count at the seams.
    pub(super) fn permutation(&mut self, a: Term, b: Term) -> Term {
        let func = self.func(Meaning::Permutation(self.terms.sort(a)));
        let (call, mut pieces) = (self.apply_defined(func, &[a, b], Sort::BOOL), 0);
        let value = self.terms.variable(self.terms.sorts.element(self.terms.sort(a)));
        let [of_a, of_b] = [a, b].map(|side| self.occurrences_in(side, value, &mut pieces));
        if pieces == 0 || self.terms.func(call) != Some(func) {
            return call;
        }
        let terms = &mut self.terms;
        let (a_length, b_length, same) = (terms.len(a), terms.len(b), terms.identical(of_a, of_b));
        let text = [terms.identical(a_length, b_length), terms.forall(value, Term::TRUE, same)];
        let text = terms.all(text);
        terms.inlined(text, call)
    }

    fn occurrences_in(&mut self, sequence: Term, value: Term, pieces: &mut usize) -> Term {
        let (op, args) = (self.terms.op(sequence).clone(), self.terms.args(sequence));
        let is_joined = |&part: &Term| self.terms.func(part) == Some(Func::Concat);
        match op {
            Op::Apply(Func::Concat) | Op::Ite
                if *pieces < MAX_PIECES && (op != Op::Ite || args.iter().any(is_joined)) =>
            {
                *pieces += 1;
                let [a, b] = [2, 1].map(|back| self.occurrences_in(args[args.len() - back], value, pieces));
                if op == Op::Ite { self.terms.ite(args[0], a, b) } else { self.terms.add(a, b) }
            }
            Op::Apply(Func::Literal) if args.len() == 1 => {
                let is_it = self.terms.equal(args[0], value);
                self.terms.ite(is_it, Term::ONE, Term::ZERO)
            }
            _ => {
                let count = self.occurrences(self.terms.sort(value));
                self.apply_defined(count, &[sequence, value], Sort::INT)
            }
        }
    }

    /// Its start is one more parameter.
    pub(super) fn fold(&mut self, scope: &mut Scope, fold: &Fold, result: &Ty) -> Term {
        let (list, start) = (self.spec(scope, &fold.list), self.spec(scope, &fold.start));
        let (_, element) = self.definitions.list_cell(&fold.list.ty).expect("a fold works on a list");
        let params = [(fold.accumulator, self.sort(result)), (fold.element, self.sort(&element))];
        let (template, captures) = self.template(scope, &params, &fold.body);
        let func = self.func(Meaning::Fold(template, fold.list.ty.clone()));
        let args: Vec<Term> = [self.full_fuel(), list, start].into_iter().chain(captures).collect();
        self.terms.apply(func, &args, params[0].1)
    }

    pub(super) fn define_fold(&mut self, func: Func, template: &Template, list_ty: &Ty) -> Definition {
        let (list, sort) = (self.sort(list_ty), self.terms.sort(template.body));
        let mut definition = self.blank(func, &[], true, sort);
        let (list, start) = (self.terms.variable(list), self.terms.variable(sort));
        definition.add_params(&[&[list, start], &template.variables[2..]].concat());
        let (cons, _) = self.definitions.list_cell(list_ty).expect("a fold works on a list");
        let (head, tail) = (self.terms.select(list, cons, 0), self.terms.select(list, cons, 1));
        let rest = definition.call(&mut self.terms, definition.fuel, &[&[tail], &definition.params[1..]].concat());
        let (is_cons, step) =
            (self.terms.is(list, cons), self.terms.instantiate(template.body, &template.variables[..2], &[rest, head]));
        let lemma = if sort == self.terms.sort(list) {
            self.map_fits(&definition, template, list_ty, cons)
        } else {
            self.fold_sign(&definition, template, list_ty, cons)
        };
        Definition { body: self.terms.ite(is_cons, step, start), lemma, ..definition }
    }

    /// By induction, a `map` of a list that fits its type does too, if its closure keeps every element in range.
    fn map_fits(&mut self, definition: &Definition, template: &Template, list_ty: &Ty, cons: u32) -> Term {
        let [rest, element] = [0, 1].map(|position| template.variables[position]);
        if *self.terms.op(template.body) != Op::Construct(cons) || self.terms.arg(template.body, 1) != rest {
            return Term::TRUE;
        }
        let (element_ty, image) = (
            self.definitions.variants(list_ty).swap_remove(cons as usize).swap_remove(0),
            self.terms.arg(template.body, 0),
        );
        if self.terms.free(image).contains(&rest) {
            return Term::TRUE;
        }
        let [given, kept] = [element, image].map(|value| self.typed(value, &element_ty, Strength::Fits));
        let no_fuel = self.fuel(0);
        let mapped = definition.call(&mut self.terms, Some(no_fuel), &definition.params);
        let [list, start, result] =
            [definition.params[0], definition.params[1], mapped].map(|list| self.typed(list, list_ty, Strength::Fits));
        let keeps_all = self.terms.forall(element, given, kept);
        let premises = self.terms.all([list, start, keeps_all]);
        self.terms.implies(premises, result)
    }

    /// By induction, a fold is not negative if its start is not, and a step cannot make it so. Ranges show the latter.
    fn fold_sign(&mut self, definition: &Definition, template: &Template, list_ty: &Ty, cons: u32) -> Term {
        if definition.sort != Sort::INT {
            return Term::TRUE;
        }
        let element_ty = self.definitions.variants(list_ty).swap_remove(cons as usize).swap_remove(0);
        let mut bounded: Vec<Term> = template.variables.clone();
        for variable in &mut bounded {
            *variable = if self.terms.sort(*variable) == Sort::INT {
                self.terms.within(*variable, Interval::NATURAL)
            } else {
                *variable
            };
        }
        bounded[1] = self.with_ranges(template.variables[1], &element_ty);
        let step = self.terms.instantiate(template.body, &template.variables, &bounded);
        if !self.is_natural(step) {
            return Term::TRUE;
        }
        let mut premises = vec![self.typed(definition.params[0], list_ty, Strength::Fits)];
        for &param in &definition.params[1..] {
            premises.extend((self.terms.sort(param) == Sort::INT).then(|| self.terms.le(Term::ZERO, param)));
        }
        let (premises, no_fuel) = (self.terms.all(premises), self.fuel(0));
        let value = definition.call(&mut self.terms, Some(no_fuel), &definition.params);
        let is_natural = self.terms.le(Term::ZERO, value);
        self.terms.implies(premises, is_natural)
    }

    /// Like the term's own range, but knowing that the larger of two is at least either.
    fn is_natural(&self, term: Term) -> bool {
        if self.terms.interval(term).is_within(&Interval::NATURAL) || *self.terms.op(term) != Op::Ite {
            return self.terms.interval(term).is_within(&Interval::NATURAL);
        }
        let [condition, then, otherwise] = [0, 1, 2].map(|position| self.terms.arg(term, position));
        let is_max = *self.terms.op(condition) == Op::Le && *self.terms.args(condition) == [otherwise, then];
        is_max && (self.is_natural(then) || self.is_natural(otherwise))
    }

    fn with_ranges(&mut self, value: Term, ty: &Ty) -> Term {
        match &self.definitions.variants(ty)[..] {
            [types] if !self.definitions.is_recursive(ty.peeled()) => {
                let fields = self.terms.fields(value, 0);
                let fields: Vec<Term> =
                    fields.iter().zip(types).map(|(&field, ty)| self.with_ranges(field, ty)).collect();
                self.terms.construct(self.terms.sort(value), 0, &fields)
            }
            _ => self.assuming_fit(value, ty),
        }
    }
}

/// The largest parts that mention none of the closure's locals. A number stays in place unless it is compared with: there
/// it keeps arithmetic linear, while `x == 0` should be the same closure as `x == v`. A guarded operation may leave its
/// guard behind, since its term has some value anywhere, and the template reads that only under the guard.
fn find_captures<'s>(spec: &'s Spec, inner: &mut Vec<LocalId>, is_compared: bool, found: &mut Vec<&'s Spec>) {
    if spec.any(&|part| matches!(part.form, Form::Local(local) if inner.contains(&local))) {
        let (is_comparison, outer) = (matches!(spec.form, Form::Op(desugar::Op::Compare(_), _)), inner.len());
        inner.extend(spec.binders());
        spec.parts().into_iter().for_each(|part| find_captures(part, inner, is_comparison, found));
        inner.truncate(outer);
    } else if is_compared || spec.any(&|part| matches!(part.form, Form::Local(_) | Form::Old(_))) {
        found.push(spec);
    }
}
