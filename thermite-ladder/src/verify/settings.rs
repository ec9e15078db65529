//! What a proof depends on besides its unit.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings {
    /// The solver work that one obligation may take.
    pub budget: u64,
    /// Seeds the solver and every generated input.
    pub seed: u32,
    /// Whether a fn is to be checked within bounds only, with no attempt at a proof.
    pub aims_at_bounded: bool,
    /// Whether the solver answers [`crate::solver::Strategy::Cvc5`].
    pub has_cvc5: bool,
    /// Whether the battery tries every mutant of a large body, and not a sample.
    pub tries_all_mutants: bool,
}

impl Settings {
    /// Solver work units to the nominal second.
    pub const WORK_PER_SECOND: u64 = crate::solver::WORK_PER_SECOND;
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            budget: 10 * Settings::WORK_PER_SECOND,
            seed: 0,
            aims_at_bounded: false,
            has_cvc5: false,
            tries_all_mutants: false,
        }
    }
}
