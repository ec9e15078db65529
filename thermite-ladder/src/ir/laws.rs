//! Each law as a small circuit of applications, which the prover and the interpreter both run.

use super::{CompareOp, Contract, Law};

/// Values are numbered: first the variables, then the result of each application in turn.
pub(crate) struct Circuit {
    /// For each variable, the parameter whose type it has.
    pub(crate) variables: Vec<usize>,
    /// Pairs of variables of which the first is assumed to be no greater.
    pub(crate) ordered: Vec<(usize, usize)>,
    pub(crate) applications: Vec<Vec<usize>>,
    pub(crate) claim: (usize, CompareOp, usize),
}

impl Circuit {
    pub(crate) fn of(law: Law, contract: &Contract) -> Circuit {
        let arity = contract.params.len();
        let equation = |variables, applications, left, right| Circuit {
            variables,
            ordered: Vec::new(),
            applications,
            claim: (left, CompareOp::Eq, right),
        };
        match law {
            Law::Commutative => equation(vec![0, 1], vec![vec![0, 1], vec![1, 0]], 2, 3),
            Law::Associative => equation(vec![0, 1, 1], vec![vec![0, 1], vec![3, 2], vec![1, 2], vec![0, 5]], 4, 6),
            Law::Idempotent if arity == 1 => equation(vec![0], vec![vec![0], vec![1]], 2, 1),
            Law::Idempotent => equation(vec![0], vec![vec![0, 0]], 1, 0),
            Law::Monotonic => Circuit {
                variables: (0..arity).chain(0..arity).collect(),
                ordered: (0..arity).map(|param| (param, arity + param)).collect(),
                applications: vec![(0..arity).collect(), (arity..2 * arity).collect()],
                claim: (2 * arity, CompareOp::Le, 2 * arity + 1),
            },
        }
    }

    pub(crate) fn variable_name(variable: usize) -> String {
        ["x", "y", "z"].get(variable).map_or_else(|| format!("x{variable}"), |name| name.to_string())
    }

    /// How a value is written, such as `f(f(x, y), z)`.
    pub(crate) fn spell(&self, value: usize, function: &str) -> String {
        let Some(application) = value.checked_sub(self.variables.len()) else { return Circuit::variable_name(value) };
        let args: Vec<_> = self.applications[application].iter().map(|&arg| self.spell(arg, function)).collect();
        format!("{function}({})", args.join(", "))
    }
}
