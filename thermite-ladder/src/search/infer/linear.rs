//! Sums of terms with integer weights, written the way that a person would.

use super::build::{arith, compare, number};
use crate::ir::{ArithOp, BinaryOp, CompareOp, Expr, ExprKind, Int};

#[derive(Clone, Default)]
pub(super) struct Sum {
    terms: Vec<(Expr, Int)>,
    constant: Int,
}

impl Sum {
    pub(super) fn of(expr: &Expr) -> Sum {
        Sum::default().plus(1, expr)
    }

    pub(super) fn plus(mut self, weight: impl Into<Int>, expr: &Expr) -> Sum {
        let weight = weight.into();
        match &expr.kind {
            ExprKind::Int(value) => self.constant += weight * value,
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Add), a, b) => {
                return self.plus(weight.clone(), a).plus(weight, b);
            }
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Sub), a, b) => {
                return self.plus(weight.clone(), a).plus(-weight, b);
            }
            _ => match self.terms.iter_mut().find(|(term, _)| term.kind == expr.kind) {
                Some((_, total)) => *total += weight,
                None => self.terms.push((expr.clone(), weight)),
            },
        }
        self
    }

    /// What is added, and what is taken away.
    fn sides(&self) -> [Vec<Expr>; 2] {
        [Int::ONE, Int::NEG_ONE].map(|sign| {
            let weighted = self.terms.iter().map(|(term, weight)| (term, weight * &sign));
            let weighted = weighted.filter(|(_, weight)| *weight > Int::ZERO);
            let terms = weighted.map(|(term, weight)| if weight.is_one() { term.clone() } else { times(weight, term) });
            terms.chain(Some(&self.constant * &sign).filter(|constant| *constant > Int::ZERO).map(number)).collect()
        })
    }

    pub(super) fn expr(&self) -> Expr {
        let [added, taken] = self.sides();
        taken.iter().fold(total(added), |sum, term| arith(&sum, ArithOp::Sub, term))
    }

    /// Compares it with zero.
    pub(super) fn is(&self, op: CompareOp) -> Expr {
        let [added, taken] = self.sides();
        compare(&total(added), op, &total(taken))
    }
}

fn times(weight: Int, term: &Expr) -> Expr {
    match &term.kind {
        ExprKind::Binary(BinaryOp::Arith(ArithOp::Mul), a, b) => arith(&times(weight, a), ArithOp::Mul, b),
        _ => arith(&number(weight), ArithOp::Mul, term),
    }
}

fn total(terms: Vec<Expr>) -> Expr {
    terms.into_iter().reduce(|sum, term| arith(&sum, ArithOp::Add, &term)).unwrap_or_else(|| number(0))
}

pub(super) fn offset(expr: &Expr, by: i32) -> Expr {
    Sum::of(expr).plus(by, &number(1)).expr()
}

pub(super) fn difference(a: &Expr, b: &Expr) -> Expr {
    Sum::of(a).plus(-1, b).expr()
}
