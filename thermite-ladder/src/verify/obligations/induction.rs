//! Induction for a lemma with an empty body.
//!
//! The lemma is assumed of guessed arguments, each time on the condition that one fixed measure is smaller there. So a
//! bad guess is useless but never unsound, as long as all the lemma's obligations are proved with the same measure.

use super::Generator;
use crate::{
    ir::{CallableKind, Contract, Definitions, ExprKind, Subject, Ty, Unit},
    verify::{
        encode::{Scope, Side},
        term::{Sort, Term},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    /// The lemma's own `dec`.
    Declared,
    /// An integer's value, a sequence's length, or a recursive value's structure.
    Param(usize),
    /// How far one integer parameter is above another.
    Gap(usize, usize),
}

/// Nothing unless the subject is a lemma with an empty body about something recursive.
pub(crate) fn measures_to_try(unit: &Unit) -> Vec<Measure> {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Vec::new() };
    let is_empty = matches!(&body.expr.kind, ExprKind::Block(statements, None) if statements.is_empty());
    if contract.kind != CallableKind::Lemma || !is_empty {
        return Vec::new();
    }
    let definitions = &unit.definitions;
    let params = |test: fn(&Ty, &Definitions) -> bool| {
        (0..contract.params.len()).filter(move |&param| test(contract.params[param].ty.peeled(), definitions))
    };
    let structures = params(|ty, definitions| ty.element().is_some() || definitions.is_recursive(ty));
    let integers = || params(|ty, _| ty.as_int().is_some()).rev();
    let gaps =
        integers().flat_map(|high| integers().filter(move |&low| low < high).map(move |low| Measure::Gap(high, low)));
    let declared = contract.measure.as_ref().map(|_| Measure::Declared);
    declared.into_iter().chain(structures.chain(integers()).map(Measure::Param)).chain(gaps).take(7).collect()
}

/// Arguments, and the condition under which they mean something.
type Guess = (Term, Vec<Term>);

impl Generator<'_, '_> {
    pub(super) fn induction_hypothesis(&mut self, contract: &Contract, measure: Measure) -> Term {
        let own = self.active.entry.clone();
        let mut guesses = self.steps_of_spec_fns(contract, &own);
        let mut together = (Term::TRUE, own.clone());
        for (param, declared) in contract.params.iter().enumerate() {
            let neighbours = self.neighbours(own[param], declared.ty.peeled());
            if let Some(&(exists, value)) = neighbours.first() {
                together.0 = self.encoder.terms.and(together.0, exists);
                together.1[param] = value;
            }
            guesses.extend(
                neighbours
                    .into_iter()
                    .map(|(exists, value)| (exists, [&own[..param], &[value], &own[param + 1..]].concat())),
            );
        }
        guesses.push(together);
        let mut instances = Vec::new();
        for (exists, args) in guesses {
            let is_smaller = self.is_smaller(contract, measure, &own, &args);
            if is_smaller != Term::FALSE {
                let (is_admitted, unit) = (self.admits(contract, &args), self.encoder.terms.unit());
                let (premise, promise) =
                    (self.encoder.terms.all([exists, is_smaller, is_admitted]), self.promise(contract, &args, &[unit]));
                instances.push(self.encoder.terms.implies(premise, promise));
            }
        }
        self.encoder.terms.all(instances)
    }

    fn is_smaller(&mut self, contract: &Contract, measure: Measure, own: &[Term], other: &[Term]) -> Term {
        let ty = match measure {
            Measure::Declared => contract.measure.as_ref().map_or(&Ty::INT, |measure| &measure.ty),
            Measure::Param(param) if contract.params[param].ty.element().is_none() => &contract.params[param].ty,
            Measure::Param(_) | Measure::Gap(..) => &Ty::INT,
        };
        let [before, after] = [own, other].map(|args| match measure {
            Measure::Declared => self.measure(contract, args).unwrap_or(Term::ZERO),
            Measure::Param(param) if contract.params[param].ty.element().is_some() => {
                self.encoder.terms.len(args[param])
            }
            Measure::Param(param) => args[param],
            Measure::Gap(high, low) => self.encoder.terms.sub(args[high], args[low]),
        });
        if before == after { Term::FALSE } else { self.encoder.falls(ty, before, after) }
    }

    /// The values one step from a parameter's.
    fn neighbours(&mut self, value: Term, ty: &Ty) -> Vec<(Term, Term)> {
        let terms = &mut self.encoder.terms;
        let sort = terms.sort(value);
        if sort == Sort::INT {
            return [-1, 1].map(|step| (Term::TRUE, terms.offset(value, step))).to_vec();
        }
        if ty.element().is_some() {
            let length = terms.len(value);
            let (has_any, last) = (terms.le(Term::ONE, length), terms.offset(length, -1));
            return [(Term::ONE, length), (Term::ZERO, last)]
                .map(|(from, to)| (has_any, terms.window(value, from, to)))
                .to_vec();
        }
        let mut parts = Vec::new();
        for variant in 0..terms.sorts.variants(sort).len() as u32 {
            let (is_variant, fields) = terms.destructure(value, variant);
            let fields = fields.into_iter();
            parts.extend(fields.filter(|&field| terms.sort(field) == sort).map(|field| (is_variant, field)));
        }
        parts
    }

    /// Where the contract passes parameters to a recursive spec fn: what that passes to itself in their place.
    fn steps_of_spec_fns(&mut self, contract: &Contract, own: &[Term]) -> Vec<Guess> {
        let unit = self.encoder.terms.unit();
        let clauses = contract.requires.iter().chain(contract.ensures.iter().map(|clause| &clause.expr));
        let calls: Vec<_> = clauses
            .flat_map(|clause| self.in_contract(contract, own, &[unit], |encoder, scope| encoder.sides(scope, clause)))
            .collect();
        let mut guesses = Vec::new();
        for (is_called, call) in calls {
            let Side::Call { callee, args, .. } = call else { continue };
            let function = &self.encoder.definitions.spec_fns[&callee];
            let mut values: Vec<Option<Term>> = args.iter().copied().map(Some).collect();
            values.resize(function.locals.len(), None);
            for (reached, step) in self.encoder.sides(&mut Scope::new(&mut values, &[]), &function.body) {
                let Side::Call { callee: next, args: passed, .. } = step else { continue };
                let replace =
                    |param: &Term| args.iter().position(|arg| arg == param).map_or(*param, |position| passed[position]);
                // The arguments were simplified for the place of the call, and mean nothing elsewhere.
                let reached = self.encoder.terms.and(is_called, reached);
                let guess = (next == callee).then(|| (reached, own.iter().map(replace).collect()));
                guesses.extend(guess.filter(|guess| !guesses.contains(guess)));
            }
        }
        guesses
    }
}
