//! What is made of a checked package: artifacts, their trust statement, and text for other tools and for reviewers.

#[cfg(feature = "build")]
pub(crate) mod audit;
#[cfg(feature = "build")]
pub(crate) mod compile;
pub mod review;
pub(crate) mod smt;
#[cfg(feature = "lean")]
pub(crate) mod theorems;

use crate::base::report::Report;

/// Text for another tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitted {
    /// The check that it rests on.
    pub report: Report,
    /// Absent if the report shows why there is none.
    pub text: Option<String>,
}
