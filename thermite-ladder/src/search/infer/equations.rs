//! Guesses that equate sums: each term that the traces show to be a combination of simpler ones.
//!
//! The elimination works modulo a prime. An equation is kept only if its weights are small and it holds exactly.

use dashu_int::ops::Gcd;

use super::{
    build::{self, arith, number},
    linear::Sum,
    loop_traces::{Column, LoopTraces},
};
use crate::ir::{ArithOp, CompareOp, Expr, Int};

const PRIME: u64 = (1 << 61) - 1;
const MAX_WEIGHT: i128 = 1 << 22;
const MAX_TERMS: usize = 6;
/// Products are made of at most this many terms, and cubes of that many.
const FACTORS: (usize, usize) = (7, 3);
/// Past this many, a spec term is still tried against the others, and they no longer against it.
const MAX_SPEC_TERMS: usize = 20;

/// Terms of which none is a combination of the others.
#[derive(Clone)]
pub(super) struct Basis<'s> {
    loop_traces: &'s LoopTraces<'s>,
    terms: Vec<Column>,
    /// In echelon form: the first place that is not 0, the values, and the weights of `terms` that give them.
    rows: Vec<(usize, Vec<u64>, Vec<u64>)>,
}

impl<'s> Basis<'s> {
    /// Also gives the linear equations.
    pub(super) fn of_variables(loop_traces: &'s LoopTraces<'s>) -> (Basis<'s>, Vec<Expr>) {
        let mut basis = Basis { loop_traces, terms: Vec::new(), rows: Vec::new() };
        let one = Column { expr: number(1), values: vec![Int::ONE; loop_traces.heads.len()] };
        let cursors = loop_traces.cursors();
        let others = loop_traces.moving.iter().filter(|it| cursors.iter().all(|cursor| cursor.expr != it.expr));
        let columns = [&one].into_iter().chain(&loop_traces.fixed).chain(cursors.iter().copied()).chain(others);
        let equations = columns.filter_map(|column| basis.offer(column.clone(), true)).collect();
        (basis, equations)
    }

    pub(super) fn polynomial(mut self) -> Vec<Expr> {
        let (mut factors, fixed): (Vec<Column>, Vec<Column>) =
            self.terms.iter().skip(1).cloned().partition(|term| self.loop_traces.varies(&term.expr));
        factors.extend(fixed);
        factors.truncate(FACTORS.0);
        let times = |a: &Column, b: &Column| Column {
            expr: arith(&a.expr, ArithOp::Mul, &b.expr),
            values: a.values.iter().zip(&b.values).map(|(a, b)| a * b).collect(),
        };
        let pairs = (0..factors.len()).flat_map(|a| (a..factors.len()).map(move |b| (a, b)));
        let squares: Vec<_> = pairs.map(|(a, b)| (b, times(&factors[a], &factors[b]))).collect();
        let cubed = if factors.len() <= FACTORS.1 { &squares[..] } else { &squares[..squares.len().min(1)] };
        let cubes = cubed.iter().flat_map(|(last, square)| {
            factors.iter().take(FACTORS.1).skip(*last).map(|factor| times(square, factor)).collect::<Vec<_>>()
        });
        let mut equations: Vec<Expr> = squares.iter().filter_map(|(_, it)| self.offer(it.clone(), true)).collect();
        // Past an equation of the second degree, its multiples would be all that there is to find.
        if equations.is_empty() {
            equations.extend(cubes.filter_map(|cube| self.offer(cube, true)).take(1));
        }
        equations
    }

    /// Calls of spec fns and counts, the likeliest first.
    pub(super) fn with_spec_terms(mut self, terms: Vec<Expr>) -> Vec<Expr> {
        let (loop_traces, most) = (self.loop_traces, self.terms.len() + MAX_SPEC_TERMS);
        let columns = terms.into_iter().filter_map(|term| loop_traces.column(term)).filter(|it| !it.is_constant());
        columns.filter_map(|column| self.offer(column, self.terms.len() < most)).collect()
    }

    /// Gives the equation that makes a term of the others, if it is worth guessing.
    fn offer(&mut self, term: Column, may_join: bool) -> Option<Expr> {
        let residue = |value: &Int| u64::try_from((value % Int::from(PRIME) + PRIME) % Int::from(PRIME)).unwrap_or(0);
        let mut values: Vec<u64> = term.values.iter().map(residue).collect();
        let mut weights = vec![0; self.terms.len()];
        for (pivot, row, of_terms) in &self.rows {
            let factor = PRIME - values[*pivot];
            let add = |sums: &mut [u64], row: &[u64]| {
                sums.iter_mut().zip(row).for_each(|(sum, each)| *sum = (*sum + product(factor, *each)) % PRIME);
            };
            add(&mut values, row);
            add(&mut weights, of_terms);
        }
        weights.push(1);
        let Some(pivot) = values.iter().position(|value| *value != 0) else { return self.equation(&term, &weights) };
        if may_join {
            let scale = inverse(values[pivot]);
            let scaled = |row: Vec<u64>| row.into_iter().map(|each| product(each, scale)).collect();
            self.rows.push((pivot, scaled(values), scaled(weights)));
            self.terms.push(term);
        }
        None
    }

    fn equation(&self, last: &Column, weights: &[u64]) -> Option<Expr> {
        let terms = self.terms.iter().chain([last]).zip(weights).filter(|(_, weight)| **weight != 0);
        let terms: Vec<_> = terms.map(|(term, weight)| Some((term, fraction(*weight)?))).collect::<Option<_>>()?;
        let scale =
            terms.iter().fold(Int::ONE, |scale, (_, (_, by))| &scale * *by / Int::from(scale.gcd(Int::from(*by))));
        let weighted: Vec<_> = terms.iter().map(|(term, (of, by))| (*term, &scale * *of / *by)).collect();
        let holds = |at: usize| weighted.iter().map(|(term, weight)| weight * &term.values[at]).sum::<Int>().is_zero();
        let says_something = weighted.iter().any(|(term, _)| self.loop_traces.varies(&term.expr));
        (weighted.len() <= MAX_TERMS && says_something && (0..last.values.len()).all(holds)).then_some(())?;
        // The plainest moving term stands on the left.
        let moving = weighted.iter().rev().filter(|(term, _)| self.loop_traces.varies(&term.expr));
        let (first, lead) = moving.min_by_key(|(term, _)| build::size(&term.expr))?;
        let start = Sum::default().plus(0, &first.expr);
        Some(weighted.iter().fold(start, |sum, (term, by)| sum.plus(by * lead.signum(), &term.expr)).is(CompareOp::Eq))
    }
}

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    let step = |power, bit: u32| {
        let squared = product(power, power);
        if (PRIME - 2) >> bit & 1 == 1 { product(squared, value) } else { squared }
    };
    (0..61).rev().fold(1, step)
}

/// The small fraction that has this residue, with a positive denominator.
fn fraction(residue: u64) -> Option<(i128, i128)> {
    let (mut earlier, mut later) = ((i128::from(PRIME), 0), (i128::from(residue), 1i128));
    while later.0 > MAX_WEIGHT {
        let quotient = earlier.0 / later.0;
        (earlier, later) = (later, (earlier.0 - quotient * later.0, earlier.1 - quotient * later.1));
    }
    (later.1.abs() <= MAX_WEIGHT).then(|| (later.0 * later.1.signum(), later.1.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_fraction_is_recovered_from_its_residue_and_a_large_one_is_not() {
        assert_eq!(fraction(product(PRIME - 5, inverse(6))), Some((-5, 6)));
        assert_eq!(fraction(product(1 << 40, inverse(1_000_000_007))), None);
    }
}
