//! What a package asks of its report, beyond every item being certified.

use crate::base::{report::Level, settings::Settings};

const DEFAULT_FLOOR: f64 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    pub(crate) min_level: Option<Level>,
    pub(crate) mutation_floor: Option<f64>,
    pub(crate) max_slag: Option<u32>,
    pub(crate) max_loose: Option<u32>,
    pub(crate) requires_sign_off: bool,
    /// Unset, it holds just for a binary with foreign code.
    pub(crate) requires_sandbox: Option<bool>,
}

/// Someone's word that they have read a slag fn, as it was when it had this hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SignOff {
    pub(crate) by: String,
    pub(crate) hash: String,
}

impl Policy {
    /// What the caller has set wins over the manifest.
    pub(crate) fn under(self, settings: &Settings) -> Policy {
        Policy {
            min_level: settings.min_level.or(self.min_level),
            mutation_floor: settings.mutation_floor.or(self.mutation_floor),
            ..self
        }
    }

    pub(crate) fn requires_sandbox_for(self, has_foreign_code: bool) -> bool {
        self.requires_sandbox.unwrap_or(has_foreign_code)
    }

    /// Whether some binary that `before` kept from running without a sandbox now may.
    pub(crate) fn requires_less_sandbox_than(self, before: Policy) -> bool {
        [false, true]
            .into_iter()
            .any(|foreign| before.requires_sandbox_for(foreign) && !self.requires_sandbox_for(foreign))
    }

    pub(crate) fn floor(self) -> f64 {
        self.mutation_floor.unwrap_or(DEFAULT_FLOOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sandbox_is_asked_for_most_when_true_and_least_when_false() {
        let policies =
            [Some(false), None, Some(true)].map(|requires_sandbox| Policy { requires_sandbox, ..Policy::default() });
        for (rank, before) in policies.into_iter().enumerate() {
            assert_eq!(
                policies.map(|after| after.requires_less_sandbox_than(before)),
                [0, 1, 2].map(|other| other < rank)
            );
        }
    }
}
