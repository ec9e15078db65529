//! What evaluation tells of a query: the values of ground terms, tables of functions, and all the cases of a few unknowns.
//!
//! Each value is one that the term has in every model, so putting it in the term's place keeps them all.

use dashu_int::ops::BitTest;

use super::{Builder, Tuning};
use crate::{
    ir::{Int, Value},
    verify::{
        encode::{Encoder, Meaning},
        term::{Func, Op, Sort, Term, Terms},
    },
};

/// A table ends at this argument, or at a value of more bits than any machine integer can be compared with usefully.
const MAX_TABULATED: u32 = 130;
const MAX_TABULATED_BITS: usize = 130;
const MAX_TABLES: usize = 6;
const MAX_CASES: u32 = 1 << 16;

impl Builder<'_, '_> {
    /// The term with each ground call and bit operation replaced by its value. Reads and lengths stay, since axioms
    /// are about them and quantifiers are triggered by them.
    pub(super) fn with_values(&mut self, term: Term) -> Term {
        if let Some(&known) = self.values.get(&term) {
            return known;
        }
        let args: Vec<Term> = self.encoder.terms.args(term).iter().map(|&arg| self.with_values(arg)).collect();
        let terms = &mut self.encoder.terms;
        let rebuilt = terms.rebuild(term, &args);
        let is_computed = |func| {
            matches!(func, Func::Defined(_) | Func::Same | Func::WideBits(_) | Func::WideShift(_))
                || super::is_bit_function(func)
        };
        let func = terms.func(rebuilt).filter(|&func| is_computed(func) && terms.is_ground(rebuilt));
        let value = func.and_then(|_| self.encoder.evaluated(rebuilt));
        if let (Some(Func::Defined(_)), Some(value)) = (func, value)
            && !self.encoder.terms.has_quantifier(rebuilt)
        {
            // Another call may turn out to have the same arguments.
            let equation = self.encoder.terms.identical(rebuilt, value);
            self.equations.push((rebuilt, equation));
        }
        *self.values.entry(term).or_insert(value.unwrap_or(rebuilt))
    }

    /// For each recursive call whose arguments are known but for one integer: its value where that is small.
    pub(super) fn tabulate(&mut self, own: &[Term]) {
        let calls: Vec<(Term, usize)> =
            own.iter().filter_map(|&it| Some((it, open_argument(self.encoder, it)?))).collect();
        for (call, position) in calls.into_iter().take(MAX_TABLES) {
            let mut args = self.encoder.terms.args(call).to_vec();
            let open = args[position];
            for number in 0..=MAX_TABULATED {
                let terms = &mut self.encoder.terms;
                args[position] = terms.int(number);
                let (is_it, entry) =
                    (terms.is_range_of(args[position], open, args[position]), terms.rebuild(call, &args));
                match self.encoder.evaluate(entry, &[]) {
                    Some(Value::Int(value)) if value.bit_len() <= MAX_TABULATED_BITS => {
                        let terms = &mut self.encoder.terms;
                        let value = terms.int(value);
                        let has_it = terms.identical(call, value);
                        self.assertions.push(terms.implies(is_it, has_it));
                    }
                    _ if number == 0 => {}
                    _ => break,
                }
            }
        }
    }
}

/// The position of the one argument that is not ground, in a closed call of a recursive integer function.
pub(super) fn open_argument(encoder: &Encoder, call: Term) -> Option<usize> {
    let (terms, args) = (&encoder.terms, encoder.terms.args(call));
    let is_recursive = matches!(encoder.meaning(terms.func(call)?)?, Meaning::SpecFn(_) | Meaning::Count(_))
        && terms.sort(*args.first()?) == Sort::FUEL;
    let mut open = (0..args.len()).filter(|&at| !terms.is_ground(args[at]));
    let position = open.next().filter(|_| open.next().is_none() && is_recursive && terms.is_closed(call))?;
    (terms.sort(call) == Sort::INT && terms.sort(args[position]) == Sort::INT).then_some(position)
}

/// Whether `facts` give `claim` for every value of those of its unknowns that have few.
pub(crate) fn holds_by_cases(encoder: &mut Encoder, facts: Term, claim: Term) -> bool {
    let mut builder = Builder::for_formula(encoder, facts, Tuning::BASIC);
    let [facts, claim] = [facts, claim].map(|term| builder.prepare(term));
    let terms = &encoder.terms;
    let (mut unknowns, mut cases) = (Vec::new(), 1);
    for unknown in terms.subterms([claim]).into_iter().filter(|&it| matches!(terms.op(it), Op::Const(_))) {
        let Some(values) = few_values(terms, unknown, MAX_CASES / cases) else { continue };
        cases *= values.len() as u32;
        unknowns.push((unknown, values));
    }
    // From the top, since a claim that is false is often true of zero.
    (0..cases as usize).rev().all(|mut case| {
        let pick = |(unknown, values): &(Term, Vec<Value>)| {
            let value = values[case % values.len()].clone();
            case /= values.len();
            (*unknown, value)
        };
        let given: Vec<(Term, Value)> = unknowns.iter().map(pick).collect();
        encoder.evaluate(claim, &given) == Some(Value::Bool(true))
            || encoder.evaluate(facts, &given) == Some(Value::Bool(false))
    })
}

/// All the values of an unknown, of which there is at least one.
fn few_values(terms: &Terms, unknown: Term, most: u32) -> Option<Vec<Value>> {
    if terms.sort(unknown) == Sort::BOOL {
        return (most >= 2).then(|| [false, true].map(Value::Bool).into());
    }
    let (low, high) = terms.interval(unknown).ends()?;
    let count = u32::try_from(high - low + Int::ONE).ok().filter(|count| (1..=most).contains(count))?;
    Some((0..count).map(|step| Value::Int(low + step)).collect())
}
