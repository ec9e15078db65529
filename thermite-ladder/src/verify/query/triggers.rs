//! Choosing the triggers of the program's own quantifiers.
//!
//! Whatever is added here follows from the quantifier: an instance, the same quantifier over a shifted variable, or a
//! fresh name for a term. So no choice can make a false proof.

use rustc_hash::FxHashSet;

use super::{Arithmetic, Builder};
use crate::{
    ir::Int,
    verify::{
        encode::Meaning,
        term::{Func, Op, Sort, Term},
    },
};

pub(super) const LOOPING_WEIGHT: u32 = 3;
const MAX_TRIGGERS: usize = 8;
const MAX_COPIES: usize = 3;
const MAX_SOLUTIONS: usize = 3;
/// A range of at most this many values is also written out, when the tuning is eager.
const MAX_SPELLED_OUT: i32 = 16;

impl Builder<'_, '_> {
    /// An assumed quantifier. Quantifiers directly inside it become more of its variables.
    pub(super) fn with_triggers(&mut self, forall: Term) -> Term {
        let terms = &mut self.encoder.terms;
        let (mut variables, mut guards, mut body) = (Vec::new(), Vec::new(), forall);
        while *terms.op(body) == Op::Forall {
            variables.push(terms.arg(body, 0));
            guards.push(terms.arg(body, 1));
            body = terms.arg(body, 2);
        }
        let guard = terms.all(guards);
        let claim = terms.implies(guard, body);
        let candidates = self.candidates(&variables, claim);
        let has_read = candidates.iter().any(|&term| self.encoder.terms.func(term) == Some(Func::At));
        self.polarity.has_blind_quantifier |= !has_read;
        let (mut versions, mut is_alone) = (Vec::new(), true);
        if let [variable] = variables[..] {
            if self.tuning.eager || !has_read {
                versions.extend(self.reindexed(variable, claim));
            }
            versions.extend(self.spelled_out(variable, guard, claim));
            is_alone = versions.is_empty();
            if self.tuning.eager || !has_read {
                versions.extend(self.solved_instances(variable, body, claim));
            }
        }
        if self.tuning.eager && variables.len() > 1 {
            versions.extend(self.first_instance(forall));
        }
        let takes_seeds = self.tuning.eager
            || self.tuning.search.is_some()
            || (self.tuning.neighbours && !has_read)
            || (candidates.iter().all(|&it| self.encoder.terms.is_nonlinear(it)) && is_alone);
        let mut triggers = self.combine(&variables, &candidates);
        if !self.unmarked.contains(&forall) {
            triggers.push(self.markers(Func::Mark, &variables));
            let all_integers = variables.iter().all(|&variable| self.encoder.terms.sort(variable) == Sort::INT);
            if takes_seeds && all_integers && (variables.len() == 1 || triggers.len() == 1) {
                triggers.push(self.markers(Func::Seed, &variables));
            }
        }
        versions.push(self.finish(&variables, triggers, &candidates, claim));
        self.encoder.terms.all(versions)
    }

    fn markers(&mut self, marker: Func, variables: &[Term]) -> Vec<Term> {
        variables.iter().map(|&variable| self.encoder.terms.apply(marker, &[variable], Sort::BOOL)).collect()
    }

    fn finish(&mut self, variables: &[Term], triggers: Vec<Vec<Term>>, candidates: &[Term], claim: Term) -> Term {
        let may_loop = candidates.iter().any(|&candidate| self.may_loop(candidate, variables, claim));
        let triggers: Vec<Vec<Term>> = triggers
            .into_iter()
            .map(|trigger| trigger.into_iter().map(|term| self.as_trigger(term)).collect())
            .collect();
        let body = self.polarize(claim, true);
        self.encoder.terms.triggered(variables, &triggers, if may_loop { LOOPING_WEIGHT } else { 1 }, body)
    }

    fn mentions(&self, term: Term, variables: &[Term]) -> bool {
        self.encoder.terms.free(term).iter().any(|variable| variables.contains(variable))
    }

    /// The applications in `claim` that depend on the variables and on none bound further in.
    fn applications(&self, variables: &[Term], claim: Term) -> Vec<Term> {
        let terms = &self.encoder.terms;
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![claim], FxHashSet::default());
        while let Some(term) = pending.pop() {
            if !self.mentions(term, variables) || !seen.insert(term) {
                continue;
            }
            pending.extend(terms.args(term).iter().rev());
            let is_useful = match terms.func(term) {
                // That is how a read out of range is written.
                Some(Func::At) => {
                    let base = terms.arg(term, 0);
                    terms.func(base) != Some(Func::Window) && terms.choice_of_views(base).is_none()
                }
                Some(Func::Get | Func::Defined(_) | Func::BitTest | Func::Shift(..) | Func::Bits(..)) => true,
                Some(_) => false,
                None => self.tuning.arithmetic != Arithmetic::Native && terms.is_nonlinear(term),
            };
            if is_useful && terms.free(term).iter().all(|variable| terms.free(claim).contains(variable)) {
                found.push(term);
            }
        }
        found
    }

    /// The applications that the solver can match: a variable stands in them only as a whole argument.
    fn candidates(&mut self, variables: &[Term], claim: Term) -> Vec<Term> {
        let mut found = self.applications(variables, claim);
        if self.tuning.eager {
            for call in found.clone() {
                found.extend(self.text_of(call).map(|text| self.applications(variables, text)).unwrap_or_default());
            }
        }
        let terms = &self.encoder.terms;
        found.retain(|&term| terms.args(term).iter().all(|&arg| self.is_matchable(arg, variables)));
        let is_recursive = |term: Term| terms.sort(terms.arg(term, 0)) == Sort::FUEL;
        // Unfolding makes ever more calls, so a call is the trigger only if it has to be.
        if !self.tuning.eager && variables.len() == 1 && found.iter().any(|&term| terms.func(term) == Some(Func::At)) {
            found.retain(|&term| !is_recursive(term) || !self.ranges_over_view(term, variables));
        }
        let mut seen = FxHashSet::default();
        found.retain(|&term| seen.insert(term));
        found
    }

    /// Whether a variable is an end of a view in a call.
    fn ranges_over_view(&self, call: Term, variables: &[Term]) -> bool {
        let (terms, args) = (&self.encoder.terms, self.encoder.terms.args(call));
        let is_sequence = |term| matches!(terms.sorts.kind(terms.sort(term)), crate::verify::term::SortKind::Seq(_));
        args.windows(3)
            .any(|view| is_sequence(view[0]) && (variables.contains(&view[1]) || variables.contains(&view[2])))
    }

    /// The text of a call of a spec fn that is not recursive.
    fn text_of(&mut self, call: Term) -> Option<Term> {
        let func = self
            .encoder
            .terms
            .func(call)
            .filter(|&func| matches!(self.encoder.meaning(func), Some(Meaning::SpecFn(_))))?;
        let (definition, args) = (self.encoder.definition(func), self.encoder.terms.args(call));
        let is_shown = definition.fuel.is_none() && !self.folds(func);
        let text = is_shown.then(|| self.encoder.terms.instantiate(definition.body, &definition.params, &args))?;
        Some(self.resolved(text))
    }

    fn is_matchable(&self, term: Term, variables: &[Term]) -> bool {
        let terms = &self.encoder.terms;
        let by_parts = || terms.args(term).iter().all(|&arg| self.is_matchable(arg, variables));
        match terms.op(term) {
            _ if terms.is_closed(term) => !terms.has_quantifier(term),
            Op::Var(_) => true,
            Op::Construct(_) => by_parts(),
            Op::Apply(_) | Op::Select(..) | Op::Sum(_) => !self.mentions(term, variables) && by_parts(),
            _ => false,
        }
    }

    fn combine(&mut self, variables: &[Term], candidates: &[Term]) -> Vec<Vec<Term>> {
        let mut triggers: Vec<Vec<Term>> = vec![Vec::new()];
        for &variable in variables {
            let mut longer = Vec::new();
            for trigger in triggers {
                if trigger.iter().any(|&term| self.mentions(term, &[variable])) {
                    longer.push(trigger);
                    continue;
                }
                let mut options: Vec<Term> =
                    candidates.iter().copied().filter(|&term| self.mentions(term, &[variable])).collect();
                if options.is_empty() && variables.len() > 1 {
                    options = self.markers(Func::Mark, &[variable]);
                }
                longer.extend(options.into_iter().map(|option| [&trigger[..], &[option]].concat()));
            }
            longer.truncate(MAX_TRIGGERS);
            triggers = longer;
        }
        triggers
    }

    /// Whether an instance holds a new term that matches the candidate again.
    fn may_loop(&self, candidate: Term, variables: &[Term], claim: Term) -> bool {
        let (terms, args) = (&self.encoder.terms, self.encoder.terms.args(candidate));
        let is_like = |other: Term| {
            let other_args = terms.args(other);
            let mut pairs = args.iter().zip(&*other_args);
            terms.op(other) == terms.op(candidate)
                && pairs.clone().all(|(&mine, &theirs)| mine == theirs || self.mentions(mine, variables))
                && pairs.any(|(&mine, theirs)| mine != *theirs && !variables.contains(theirs))
        };
        self.applications(variables, claim).into_iter().any(is_like)
    }

    /// The solver matches a closed part by the class it is in, so one that it may rewrite gets a name. Calls are
    /// matched without fuel, to which every call comes down.
    fn as_trigger(&mut self, term: Term) -> Term {
        let terms = &mut self.encoder.terms;
        match terms.op(term) {
            _ if terms.sort(term) == Sort::FUEL => self.encoder.fuel(0),
            Op::Var(_) | Op::Const(_) | Op::Int(_) => term,
            Op::Apply(_) | Op::Construct(_) | Op::Sum(_) | Op::Select(..) | Op::Mul | Op::Div | Op::Mod
                if !terms.is_closed(term) =>
            {
                let args: Vec<Term> = terms.args(term).iter().map(|&arg| self.as_trigger(arg)).collect();
                self.encoder.terms.node(self.encoder.terms.op(term).clone(), &args, self.encoder.terms.sort(term))
            }
            _ => *self.names.entry(term).or_insert_with(|| {
                let name = terms.constant(terms.sort(term));
                self.assertions.push(terms.identical(name, term));
                name
            }),
        }
    }

    /// The same quantifier over `c + k` or `c - k` in place of `k`, for each such argument, which can then be matched.
    fn reindexed(&mut self, variable: Term, claim: Term) -> Vec<Term> {
        let mut indices = Vec::new();
        for application in self.applications(&[variable], claim) {
            let terms = &self.encoder.terms;
            let is_read = terms.func(application) == Some(Func::At);
            for &arg in terms.args(application).iter().filter(|&&arg| matches!(terms.op(arg), Op::Sum(_))) {
                let linear = terms.linear([(Int::ONE, arg)]);
                let is_alone =
                    linear.summands.keys().all(|&part| part == variable || !self.mentions(part, &[variable]));
                let sign = linear.summands.get(&variable).filter(|factor| [Int::ONE, Int::NEG_ONE].contains(factor));
                if is_alone && (is_read || self.tuning.eager) && !indices.iter().any(|(known, _)| *known == arg) {
                    indices.extend(sign.map(|sign| (arg, sign.clone())));
                }
            }
        }
        let mut copies = Vec::new();
        for (index, sign) in indices.into_iter().take(MAX_COPIES) {
            let terms = &mut self.encoder.terms;
            let new = terms.variable_like(variable);
            let old = terms.sum([(sign.clone(), new), (-sign, index), (Int::ONE, variable)]);
            let copy = terms.instantiate(claim, &[variable], &[old]);
            let candidates = self.candidates(&[new], copy);
            let triggers = self.combine(&[new], &candidates);
            if !triggers.is_empty() {
                copies.push(self.finish(&[new], triggers, &candidates, copy));
            }
        }
        copies
    }

    /// The instances at which a comparison in the body is an equation, as nearly as a quotient can make it one.
    fn solved_instances(&mut self, variable: Term, body: Term, claim: Term) -> Vec<Term> {
        let (terms, mut solutions) = (&mut self.encoder.terms, indexmap::IndexSet::<Term>::new());
        for atom in terms.subterms([body]) {
            let is_own = terms.free(atom).iter().all(|it| terms.free(claim).contains(it));
            if is_own && matches!(terms.op(atom), Op::Eq | Op::Le) && terms.sort(terms.arg(atom, 0)) == Sort::INT {
                let gap = terms.sub(terms.arg(atom, 0), terms.arg(atom, 1));
                solutions.extend(terms.root(gap, variable).filter(|&it| !terms.has_quantifier(it)));
            }
        }
        let instances =
            solutions.into_iter().take(MAX_SOLUTIONS).map(|it| terms.instantiate(claim, &[variable], &[it]));
        let instances: Vec<Term> = instances.collect();
        instances.into_iter().map(|instance| self.polarize(instance, true)).collect()
    }

    /// The instance at the start of each range. Its reads set off the quantifiers that need only some element.
    fn first_instance(&mut self, mut claim: Term) -> Option<Term> {
        let mut guards = Vec::new();
        while *self.encoder.terms.op(claim) == Op::Forall {
            let [variable, guard, body] = [0, 1, 2].map(|position| self.encoder.terms.arg(claim, position));
            let first = self.encoder.terms.ends_of(variable, guard).0?;
            guards.push(self.encoder.terms.instantiate(guard, &[variable], &[first]));
            claim = self.encoder.terms.instantiate(body, &[variable], &[first]);
        }
        let guard = self.encoder.terms.all(guards);
        let instance = self.encoder.terms.implies(guard, claim);
        Some(self.polarize(instance, true))
    }

    /// The instances over a short range, or over the 64 positions if the variable picks a bit.
    fn spelled_out(&mut self, variable: Term, guard: Term, claim: Term) -> Vec<Term> {
        if self.encoder.terms.free(claim) != [variable] {
            return Vec::new();
        }
        let ((first, last), terms) = (self.encoder.terms.ends_of(variable, guard), &mut self.encoder.terms);
        self.polarity.ends.extend(first.into_iter().chain(last));
        let picks_bit = |&term: &Term| {
            matches!(terms.func(term), Some(Func::BitTest | Func::Shift(..))) && terms.arg(term, 1) == variable
        };
        let ends = first
            .zip(last)
            .and_then(|(first, last)| terms.interval(first).low.clone().zip(terms.interval(last).high.clone()));
        let (from, count) = match ends {
            _ if self.tuning.bits && terms.subterms([claim]).iter().any(picks_bit) => (Int::ZERO, 64),
            Some((low, high)) if (self.tuning.eager || self.tuning.bits) && &high - &low < MAX_SPELLED_OUT.into() => {
                (low, MAX_SPELLED_OUT)
            }
            _ => return Vec::new(),
        };
        let values: Vec<Term> = (0..count).map(|step| terms.int(&from + step)).collect();
        let instances: Vec<Term> =
            values.into_iter().map(|value| terms.instantiate(claim, &[variable], &[value])).collect();
        instances.into_iter().map(|instance| self.polarize(instance, true)).collect()
    }
}
