//! Functions that the solver knows by name, and calls of spec fns.
//!
//! A sequence parameter is passed as a view, three arguments. A recursive function takes fuel first: its definition
//! applies while there is some, and hands one less to the calls in its body, so unfolding always ends.
//!
//! A definition is given only where the arguments fit, and only of a function that is proved to end there, so it has a
//! solution. An inlined call is that same text under that same condition.

use std::{collections::BTreeSet, rc::Rc};

use rustc_hash::FxHashSet;

use super::{Encoder, QuantifierOrigin, Scope, Unspecified, Weight, closures::Template};
use crate::{
    desugar::{Function, Strength},
    ir::{Definitions, Domain, Expr, ExprKind, Fact, Name, Subject, Ty},
    verify::term::{Func, Replacements, Sort, SortKind, Term, Terms, View},
};

/// Once there are this many terms, spec fns are no longer inlined: nested calls can double the size at each level.
const MAX_TERMS_INLINING: usize = 150_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    SpecFn(Name),
    /// Of the contents of a sequence, a map or a recursive value.
    Typed(Strength, Ty),
    Count(Template),
    Filter(Template),
    /// The closure's values on the elements of a view.
    Map(Template),
    /// These two start with the ends of a range.
    MapRange(Template),
    First(Template),
    /// Over a list of this type.
    Fold(Template, Ty),
    Permutation(Sort),
}

pub(crate) struct Definition {
    pub(crate) func: Func,
    pub(crate) sort: Sort,
    /// The variable for the fuel that the body's recursive calls get.
    pub(crate) fuel: Option<Term>,
    /// Variables, three for each view.
    pub(crate) params: Vec<Term>,
    /// Where each parameter starts in `params`, and whether it is a view.
    pub(crate) layout: Vec<(usize, bool)>,
    /// That the arguments fit their types. The definition and the facts hold only here, and for well-formed views.
    pub(crate) domain: Term,
    pub(crate) body: Term,
    pub(crate) facts: Vec<Fact>,
    /// One more fact, about the call with no fuel on `params`.
    pub(crate) lemma: Term,
}

impl Definition {
    pub(super) fn add_params(&mut self, variables: &[Term]) {
        for &variable in variables {
            self.layout.push((self.params.len(), false));
            self.params.push(variable);
        }
    }

    pub(crate) fn call(&self, terms: &mut Terms, fuel: Option<Term>, args: &[Term]) -> Term {
        let fuel = fuel.filter(|_| self.fuel.is_some());
        terms.apply(self.func, &fuel.into_iter().chain(args.iter().copied()).collect::<Vec<_>>(), self.sort)
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = usize> {
        (0..self.layout.len()).filter(|&param| self.layout[param].1)
    }

    pub(crate) fn view(&self, args: &[Term], param: usize) -> View {
        let start = self.layout[param].0;
        View { base: args[start], from: args[start + 1], to: args[start + 2] }
    }

    pub(crate) fn with_view(&self, args: &[Term], param: usize, view: View) -> Vec<Term> {
        let (mut args, start) = (args.to_vec(), self.layout[param].0);
        args[start..start + 3].copy_from_slice(&view.args());
        args
    }

    pub(crate) fn with_value(&self, args: &[Term], param: usize, value: Term) -> Vec<Term> {
        let mut args = args.to_vec();
        args[self.layout[param].0] = value;
        args
    }

    /// One term for each parameter, for use only where the views are well formed.
    pub(crate) fn arguments(&self, terms: &mut Terms, args: &[Term]) -> Vec<Term> {
        let mut argument = |(param, &(start, is_view)): (usize, &(usize, bool))| {
            if is_view { terms.materialize(self.view(args, param)) } else { args[start] }
        };
        self.layout.iter().enumerate().map(&mut argument).collect()
    }

    /// That every view among the arguments is well formed.
    pub(crate) fn in_bounds(&self, terms: &mut Terms, args: &[Term]) -> Term {
        let mut conditions = Vec::new();
        for view in self.views().map(|param| self.view(args, param)) {
            let length = terms.raw_len(view.base);
            conditions.push(terms.is_range(view.from, view.to, length));
        }
        terms.all(conditions)
    }

    pub(crate) fn applies(&self, terms: &mut Terms, args: &[Term]) -> Term {
        let (fit, in_bounds) = (terms.instantiate(self.domain, &self.params, args), self.in_bounds(terms, args));
        terms.and(fit, in_bounds)
    }

    /// The body on some arguments, its recursive calls having `fuel`.
    pub(crate) fn unfold(&self, terms: &mut Terms, fuel: Term, args: &[Term]) -> Term {
        let variables: Vec<Term> = self.params.iter().copied().chain(self.fuel).collect();
        terms.instantiate(self.body, &variables, &[args, &[fuel]].concat())
    }
}

impl Encoder<'_> {
    pub(crate) fn func(&mut self, meaning: Meaning) -> Func {
        let label = match &meaning {
            Meaning::SpecFn(name) => self.label(QuantifierOrigin::SpecFn(name.clone())),
            Meaning::Typed(..) => 0,
            _ => self.terms.source,
        };
        let (index, is_new) = self.meanings.insert_full(meaning);
        self.first_sources.extend(is_new.then_some(label));
        Func::Defined(index as u32)
    }

    pub(crate) fn meaning(&self, func: Func) -> Option<&Meaning> {
        if let Func::Defined(index) = func { self.meanings.get_index(index as usize) } else { None }
    }

    pub(crate) fn is_withheld(&self, func: Func) -> bool {
        matches!(self.meaning(func), Some(Meaning::SpecFn(name)) if self.withheld.contains(name) || self.definitions.opaque.contains(name))
    }

    pub(crate) fn full_fuel(&mut self) -> Term {
        self.terms.apply(Func::FullFuel, &[], Sort::FUEL)
    }

    pub(crate) fn fuel(&mut self, amount: u32) -> Term {
        let none = self.terms.apply(Func::NoFuel, &[], Sort::FUEL);
        (0..amount).fold(none, |less, _| self.terms.apply(Func::MoreFuel, &[less], Sort::FUEL))
    }

    /// The spec fns on a cycle with this one; none if it is not recursive.
    pub(crate) fn cycle_of(&mut self, name: &Name) -> Rc<BTreeSet<Name>> {
        if let Some(known) = self.cycles.get(name) {
            return known.clone();
        }
        // Every member of a cycle has a measure, which spares most functions the search.
        let has_measure = self.definitions.spec_fns[name].measure.is_some();
        let below = if has_measure { reachable(name, self.definitions) } else { BTreeSet::new() };
        let members =
            below.iter().filter(|other| below.contains(name) && reachable(other, self.definitions).contains(name));
        let cycle = Rc::new(members.map(|&member| member.clone()).collect::<BTreeSet<_>>());
        self.cycles.insert(name.clone(), cycle.clone());
        cycle
    }

    pub(crate) fn call(&mut self, callee: &Name, args: &[Term], is_known_to_fit: bool) -> Term {
        let function = &self.definitions.spec_fns[callee];
        let key = (callee.clone(), args.to_vec(), is_known_to_fit);
        if let Some(&known) = self.inlined.get(&key) {
            return known;
        }
        let is_named = self.named.contains(callee)
            || self.definitions.opaque.contains(callee)
            || self.terms.count() > MAX_TERMS_INLINING;
        let value = if is_named || !self.cycle_of(callee).is_empty() {
            let (func, sort) = (self.func(Meaning::SpecFn(callee.clone())), self.sort(&function.returns));
            self.apply_defined(func, args, sort)
        } else {
            let fit: Vec<Term> =
                args.iter().zip(&function.params).map(|(&arg, p)| self.still_to_fit(arg, &p.ty)).collect();
            let fit = if is_known_to_fit { Term::TRUE } else { self.terms.all(fit) };
            let value = self.text_of(callee, args, Term::TRUE);
            let text = self.partial(fit, value, Unspecified::OutsideDomain(callee.clone()), args);
            self.foldable(callee, args, text)
        };
        self.inlined.insert(key, value);
        value
    }

    /// An inlined call, which keeps its name too if an attempt may do better without its text. A subslice is left
    /// bare, since reads look through it.
    fn foldable(&mut self, callee: &Name, args: &[Term], text: Term) -> Term {
        let sort = self.terms.sort(text);
        if self.weight(callee) == Weight::Light || self.terms.func(text) == Some(Func::Window) {
            return text;
        }
        let func = self.func(Meaning::SpecFn(callee.clone()));
        let call = self.apply_defined(func, args, sort);
        if self.terms.callee(call) == Some(func) { self.terms.inlined(text, call) } else { text }
    }

    /// For use only where the arguments fit and `given` holds.
    pub(crate) fn text_of(&mut self, name: &Name, args: &[Term], given: Term) -> Term {
        let text = &self.library.spec_fn(name).body;
        self.encode_if(&mut Scope::new(&mut text.enter(args.to_vec())), given, &text.body).term
    }

    /// A function of a definition's parameters and then of `more`, for use only where its views are well formed.
    pub(crate) fn on_arguments(
        &mut self,
        function: &Function,
        definition: &Definition,
        args: &[Term],
        more: &[Term],
    ) -> Term {
        let (values, in_bounds) =
            (definition.arguments(&mut self.terms, args), definition.in_bounds(&mut self.terms, args));
        let value =
            self.encode_if(&mut Scope::new(&mut function.enter([&values, more].concat())), in_bounds, &function.body);
        self.plain(value.term)
    }

    /// Applies a spec fn, a comprehension or `permutation_of`, passing sequences as views.
    pub(super) fn apply_defined(&mut self, func: Func, args: &[Term], sort: Sort) -> Term {
        let (is_recursive, views) = match self.meaning(func).cloned() {
            Some(Meaning::SpecFn(name)) => (!self.cycle_of(&name).is_empty(), args.len()),
            Some(Meaning::Count(_) | Meaning::Filter(_) | Meaning::Map(_)) => (true, 1),
            Some(Meaning::MapRange(_) | Meaning::First(_)) => (true, 0),
            _ => (false, args.len()),
        };
        let start = Vec::from_iter(is_recursive.then(|| self.full_fuel()));
        self.spread(func, start, args, views, sort)
    }

    fn spread(&mut self, func: Func, mut done: Vec<Term>, rest: &[Term], views: usize, sort: Sort) -> Term {
        let Some((&next, rest)) = rest.split_first() else { return self.terms.apply(func, &done, sort) };
        if views == 0 || !matches!(self.terms.sorts.kind(self.terms.sort(next)), SortKind::Seq(_)) {
            done.push(next);
            return self.spread(func, done, rest, views.saturating_sub(1), sort);
        }
        let mut with_view = |encoder: &mut Self, view: View| {
            encoder.spread(func, [&done[..], &view.args()].concat(), rest, views - 1, sort)
        };
        match self.unguarded_view(next) {
            Some(view) => with_view(self, view),
            None => self.over_view(next, &mut with_view),
        }
    }

    /// A definition with fresh parameters of these sorts, and no body yet.
    pub(super) fn blank(&mut self, func: Func, params: &[Sort], is_recursive: bool, sort: Sort) -> Definition {
        let (mut variables, mut layout) = (Vec::new(), Vec::new());
        for &param in params {
            let is_view = matches!(self.terms.sorts.kind(param), SortKind::Seq(_));
            layout.push((variables.len(), is_view));
            let sorts = [param, Sort::INT, Sort::INT].into_iter().take(if is_view { 3 } else { 1 });
            variables.extend(sorts.map(|sort| self.terms.variable(sort)));
        }
        let fuel = is_recursive.then(|| self.terms.variable(Sort::FUEL));
        let (domain, body, lemma) = (Term::TRUE, Term::TRUE, Term::TRUE);
        Definition { func, sort, fuel, params: variables, layout, domain, body, facts: Vec::new(), lemma }
    }

    /// For a [`Func::Defined`]. The predicate of a recursive type has no body here: it is defined on constructors.
    pub(crate) fn definition(&mut self, func: Func) -> Rc<Definition> {
        let Func::Defined(index) = func else { panic!("{func:?} has no definition") };
        if let Some(known) = self.defined.get(&index) {
            return known.clone();
        }
        let mut definition = self.sourced(self.first_sources[index as usize], |encoder| encoder.define(func, index));
        for term in [&mut definition.domain, &mut definition.body, &mut definition.lemma] {
            *term = self.plain(*term);
        }
        self.defined.entry(index).or_insert(Rc::new(definition)).clone()
    }

    fn define(&mut self, func: Func, index: u32) -> Definition {
        match self.meanings[index as usize].clone() {
            Meaning::SpecFn(name) => self.define_spec_fn(func, &name),
            Meaning::Count(template) => self.define_count(func, &template),
            Meaning::Filter(template) => self.define_filter(func, &template),
            Meaning::Map(template) => self.define_map(func, &template, true),
            Meaning::MapRange(template) => self.define_map(func, &template, false),
            Meaning::First(template) => self.define_first(func, &template),
            Meaning::Fold(template, list) => self.define_fold(func, &template, &list),
            Meaning::Permutation(sequence) => self.define_permutation(func, sequence),
            Meaning::Typed(strength, ty) => {
                let (mut definition, sort) = (self.blank(func, &[], false, Sort::BOOL), self.sort(&ty));
                definition.add_params(&[self.terms.variable(sort)]);
                if !self.definitions.is_recursive(&ty) {
                    definition.body = self.typed_contents(definition.params[0], &ty, strength);
                }
                definition
            }
        }
    }

    fn define_spec_fn(&mut self, func: Func, name: &Name) -> Definition {
        let (function, cycle) = (&self.definitions.spec_fns[name], self.cycle_of(name));
        let sorts: Vec<Sort> = function.params.iter().map(|param| self.sort(&param.ty)).collect();
        let sort = self.sort(&function.returns);
        let definition = self.blank(func, &sorts, !cycle.is_empty(), sort);
        let args = definition.arguments(&mut self.terms, &definition.params);
        let fit: Vec<Term> =
            args.iter().zip(&function.params).map(|(&arg, p)| self.typed(arg, &p.ty, Strength::Fits)).collect();
        let in_bounds = definition.in_bounds(&mut self.terms, &definition.params);
        let (domain, mut body) = (self.terms.all(fit), self.text_of(name, &args, in_bounds));
        if let Some(fuel) = definition.fuel {
            let members: Vec<Func> = cycle.iter().map(|member| self.func(Meaning::SpecFn(member.clone()))).collect();
            body = self.terms.rewrite(body, &mut Replacements::default(), &mut |terms, term| match terms.func(term) {
                Some(func) if members.contains(&func) => {
                    terms.rebuild(term, &[&[fuel], &terms.args(term)[1..]].concat())
                }
                _ => term,
            });
        }
        Definition { domain, body, facts: self.facts_of(name), ..definition }
    }

    pub(super) fn facts_of(&self, name: &Name) -> Vec<Fact> {
        let learned = self.learned.iter().filter(|(about, _)| about == name).map(|(_, fact)| fact);
        self.definitions.facts.get(name).into_iter().flatten().chain(learned).cloned().collect()
    }

    /// Takes a fact as given, before anything is encoded.
    pub(crate) fn learn(&mut self, name: &Name, fact: Fact) {
        self.learned.push((name.clone(), fact));
    }
}

fn reachable<'a>(start: &Name, definitions: &'a Definitions) -> BTreeSet<&'a Name> {
    let mut found = BTreeSet::new();
    let mut pending = vec![&*definitions.spec_fns[start]];
    while let Some(function) = pending.pop() {
        for root in function.measure.iter().chain([&function.body]) {
            root.walk(&mut |expr| match &expr.kind {
                ExprKind::SpecCall(callee, _) if found.insert(callee) => pending.push(&definitions.spec_fns[callee]),
                _ => {}
            });
        }
    }
    found
}

pub(crate) fn is_recursive(spec_fn: &Name, definitions: &Definitions) -> bool {
    definitions.spec_fns[spec_fn].measure.is_some() && reachable(spec_fn, definitions).contains(spec_fn)
}

/// The spec fns whose names a quantifier may need as triggers. Under a closure over elements the read is the trigger,
/// so there only a function that quantifies is kept by name, which keeps the two quantifiers apart.
pub(super) fn called_under_quantifiers<'a>(subject: &'a Subject, definitions: &'a Definitions) -> FxHashSet<&'a Name> {
    let contracts = definitions.contracts.values();
    let clauses = contracts.flat_map(|c| c.requires.iter().chain(c.ensures.iter().map(|clause| &clause.expr)));
    let roots = (subject.roots().into_iter().chain(clauses))
        .chain(definitions.spec_fns.values().map(|function| &function.body))
        .chain(definitions.invariants.values().map(|invariant| &invariant.clause.expr));
    let is_quantifier = |expr: &Expr| matches!(&expr.kind, ExprKind::Quantifier(q) if q.kind.is_logical());
    let mut named = FxHashSet::default();
    let mut visit = |expr: &'a Expr| {
        let (true, ExprKind::Quantifier(quantifier)) = (is_quantifier(expr), &expr.kind) else { return };
        let has_read = matches!(quantifier.domain, Domain::Elements(_) | Domain::Below(..) | Domain::From(..));
        quantifier.body.walk(&mut |inner| {
            if let ExprKind::SpecCall(callee, _) = &inner.kind
                && inner.any(|part| part.kind == ExprKind::Local(quantifier.binder))
                && (!has_read || definitions.spec_fns[callee].body.any(is_quantifier))
            {
                named.insert(callee);
            }
        });
    };
    roots.for_each(|root| root.walk(&mut visit));
    named
}
