//! The answer to a check: plain data, whose JSON form is what `forge check --json` prints.

mod kernel;
mod quality;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::{
    kernel::{Kernel, KernelObligation, Route, Trustee},
    quality::{Bounds, Comparison, ContractQuality, Difference, Hottest, Profile, Survivor},
};

/// The verdicts on a package, or on some of its items.
///
/// Apart from `stats` and `solver_time_ms`, equal files and settings give equal reports, unless an item `timed_out`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Always `thermite/check/1`.
    pub schema: String,
    /// Whether every item is certified and there is no finding outside the items.
    pub passed: bool,
    /// The least level of any item; `L0` if there is none.
    pub level: Level,
    /// Whether the vacuity battery ran. Without it, a certified item may have a contract that says nothing.
    pub battery: bool,
    /// Present if it covers only one shard's items, which then have no scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<crate::base::shard::Shard>,
    /// In source order.
    pub items: Vec<ItemReport>,
    /// The faults that belong to no item.
    pub findings: Vec<Finding>,
    /// The work that this check did.
    pub stats: Stats,
}

impl Report {
    pub(crate) const SCHEMA: &str = "thermite/check/1";

    pub(crate) fn fail_with(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.passed &= self.findings.is_empty();
    }

    /// Whether it has passed, and every item [is proved](ItemReport::is_proved). A report also passes with a `#[slag]`
    /// or a `#[boundary]` fn, or with one that is checked only within bounds.
    pub fn is_proved(&self) -> bool {
        self.passed && self.items.iter().all(ItemReport::is_proved)
    }

    /// Whether the package may be built: it has passed, or only degraded fns stand in the way.
    pub fn is_buildable(&self) -> bool {
        self.findings.is_empty() && self.items.iter().all(|item| item.level > Level::L0)
    }

    /// The package's findings, and then those of each item.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.items.iter().flat_map(|item| &item.findings))
    }

    /// The first entry of this name.
    pub fn item(&self, name: &str) -> Option<&ItemReport> {
        self.items.iter().find(|item| item.item == name)
    }
}

/// The work that one check did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The queries that reached a solver, and the theorems that reached Lean.
    pub solver_queries: u64,
    /// The solver answers, proofs and whole reports that were found by their hash instead.
    pub cache_hits: u64,
    /// The time that the queries took, summed over all threads.
    pub solver_time_ms: u64,
}

/// The verdict on one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemReport {
    /// The item's name.
    pub item: String,
    /// What sort of item it is.
    pub kind: ItemKind,
    /// The file that defines it.
    pub file: String,
    /// The line on which it starts.
    pub line: u32,
    /// The verdict.
    pub status: Status,
    /// `L0` unless it is certified or degraded.
    pub level: Level,
    /// The inputs for which an `L2` fn was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    /// What its certificate leans on. An item at `L0` has no scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The items that keep the scope from being `end_to_end`, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
    /// Whether `via` lists only the first of many.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub via_truncated: bool,
    /// The effect row of a `fn` whose signature is valid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    /// Whether it is a valid `#[slag]` fn.
    pub slag: bool,
    /// Whether it is a valid `#[boundary]` fn.
    pub boundary: bool,
    /// Whether it is a valid `#[loose]` fn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub loose: bool,
    /// Whether a spent budget put it on a lower rung than was aimed for.
    pub lowered_assurance: bool,
    /// Whether the wall clock cut a query short, so that another run may give another verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    /// The time that this check spent in a solver for it.
    pub solver_time_ms: u64,
    /// Of a `fn` that the battery reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract_quality: Option<ContractQuality>,
    /// Of a proved item that was meant for Lean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<Kernel>,
    /// Why it is not certified; or advice, if it is.
    pub findings: Vec<Finding>,
}

impl ItemReport {
    /// Whether it is proved for all inputs, and so is all that it rests on. That is not known of an item with no scope.
    pub fn is_proved(&self) -> bool {
        self.status == Status::Certified && self.level >= Level::L3 && self.scope == Some(Scope::EndToEnd)
    }
}

/// One fault, or one piece of advice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of fault it is.
    pub kind: FindingKind,
    /// The innermost part of an item that holds it, such as `sum.loop#1.inv#2`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// Where it is, unless it concerns the whole package.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
    /// Other places that bear on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// For an obligation that was not proved, the values that break it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// What the run from those values had on its way, in order. Of a loop it has only the last round.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Observed>,
    /// The other item that it turns on: the one that blocks it, or the callee or the spec fn of the claim that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// For a weak contract, a few of the mutants that it lets through.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<Survivor>,
    /// For a spent budget, where it went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// What to try.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggested_move: Option<String>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, message: impl Into<String>) -> Finding {
        let message = message.into();
        Finding {
            kind,
            address: None,
            location: None,
            message,
            notes: Vec::new(),
            witness: None,
            trace: Vec::new(),
            through: None,
            survivors: Vec::new(),
            profile: None,
            suggested_move: None,
        }
    }

    pub(crate) fn at(self, location: Location) -> Finding {
        Finding { location: Some(location), ..self }
    }

    pub(crate) fn suggesting(self, suggestion: impl Into<String>) -> Finding {
        Finding { suggested_move: Some(suggestion.into()), ..self }
    }
}

/// A stretch of a file. Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// Relative to the package's folder; for a lone file, the path as it was given.
    pub file: String,
    /// The line of the first character.
    pub line: u32,
    /// The column of the first character.
    pub column: u32,
    /// The line just after the last character.
    pub end_line: u32,
    /// The column just after the last character.
    pub end_column: u32,
    /// The first line, or the part of a very long one that lies around `column`.
    pub source: String,
    /// The column at which `source` starts.
    pub source_column: u32,
}

/// A place that bears on a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// What to see there.
    pub message: String,
    /// The place.
    #[serde(flatten)]
    pub location: Location,
}

/// Values on which the interpreter met a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Witness {
    /// What the values show.
    pub origin: Origin,
    /// Names with Thermite expressions: the parameters in order, then any loop state and callee results.
    pub values: IndexMap<String, String>,
}

/// One value on the way to a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observed {
    /// Of the statement, the condition or the loop's head, in the finding's file.
    pub line: u32,
    /// Such as `mid = 3`, or what a condition gave.
    pub text: String,
}

/// Declares an enum whose variants have one spelling, in JSON and in text alike.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[doc = $meaning:literal])* $variant:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $meaning])* #[serde(rename = $spelling)] $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[$name] = &[$($name::$variant),*];

            /// Its spelling in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $($name::$variant => $spelling,)*
                }
            }

            /// What it means, in a sentence or two.
            pub fn meaning(self) -> &'static str {
                match self {
                    $($name::$variant => concat!($($meaning),*).trim_start(),)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use spelled;

spelled! {
    /// What sort of thing an item is.
    ItemKind {
        /// A function that runs.
        Fn = "fn",
        /// A function for use in specs.
        SpecFn = "spec_fn",
        /// A fact with its proof.
        Lemma = "lemma",
        /// A struct.
        Struct = "struct",
        /// An enum.
        Enum = "enum",
        /// A constant.
        Const = "const",
    }
}

spelled! {
    /// The verdict on an item. The first that applies wins.
    Status {
        /// It is not a valid item.
        Error = "error",
        /// A type, const, contract or spec fn that it needs is unusable.
        Blocked = "blocked",
        /// It has a hole.
        Open = "open",
        /// The battery refused its contract.
        Rejected = "rejected",
        /// An obligation was not proved.
        Failed = "failed",
        /// The budget ran out, so the fn is not proved. It can be built, with checks at run time.
        Degraded = "degraded",
        /// It holds, at its level and within its scope.
        Certified = "certified",
    }
}

spelled! {
    /// How sure a verdict is.
    Level {
        /// Not certified.
        L0 = "L0",
        /// Not proved: left to run-time checks.
        L1 = "L1",
        /// Not proved: checked only within the stated `bounds`.
        L2 = "L2",
        /// Proved for all inputs.
        L3 = "L3",
        /// Proved, and again in Lean.
        L4 = "L4",
    }
}

spelled! {
    /// What a certificate leans on, at any depth. The last that applies wins.
    Scope {
        /// Only what is proved for all inputs.
        EndToEnd = "end_to_end",
        /// A contract below `L3`.
        ToBoundary = "to_boundary",
        /// An item that is not certified.
        Conditional = "conditional",
    }
}

spelled! {
    /// What a witness shows.
    Origin {
        /// These arguments satisfy `req`, and running on them meets the failure.
        Input = "input",
        /// The invariants or contracts allow this loop state or callee result, and running from it meets the
        /// failure. The code may be right and an annotation too weak.
        State = "state",
        /// No run that meets the failure was found.
        None = "none",
    }
}

spelled! {
    /// What sort of fault a finding is.
    FindingKind {
        /// The text does not parse, or is not text.
        Syntax = "syntax",
        /// A name is unknown, or defined twice.
        Name = "name",
        /// The types do not fit.
        Type = "type",
        /// A move, a borrow or a write is not allowed.
        Ownership = "ownership",
        /// A pattern misses a value.
        Exhaustiveness = "exhaustiveness",
        /// The `fx` row does not cover a call.
        Effect = "effect",
        /// A spec or a body uses what it may not.
        Cage = "cage",
        /// A call cycle lacks measures of one shape.
        Termination = "termination",
        /// An attribute is wrong.
        Attribute = "attribute",
        /// Something is too large or too deep to check.
        Limit = "limit",
        /// Something that the item needs is unusable.
        Dependency = "dependency",
        /// A hole is not filled.
        Hole = "hole",
        /// An `ens` was not proved.
        Ensures = "ensures",
        /// A callee's `req` was not proved.
        Requires = "requires",
        /// A result may not fit its type.
        Overflow = "overflow",
        /// A divisor may be zero.
        Division = "division",
        /// A shift may go too far.
        Shift = "shift",
        /// An index may be out of range.
        Bounds = "bounds",
        /// A loop's `inv` was not proved on entry.
        InvariantEntry = "invariant_entry",
        /// A loop's `inv` was not proved after a round.
        InvariantStep = "invariant_step",
        /// A `dec` was not proved to go down.
        Decreases = "decreases",
        /// A struct's `inv` was not proved.
        TypeInvariant = "type_invariant",
        /// An `assert` was not proved.
        Assert = "assert",
        /// A `#[law]` was not proved.
        Law = "law",
        /// The solver's budget ran out.
        Budget = "budget",
        /// Every `ens` is plainly true.
        TrivialEns = "trivial_ens",
        /// No `ens` names `result`.
        EnsOmitsResult = "ens_omits_result",
        /// Every `ens` repeats a part of `req`.
        EnsImpliedByReq = "ens_implied_by_req",
        /// The `fx` row allows everything.
        MaximalEffects = "maximal_effects",
        /// No input satisfies `req`.
        VacuousReq = "vacuous_req",
        /// `ens` holds whatever the fn does.
        Tautology = "tautology",
        /// The body never returns, so any `ens` holds.
        NeverReturns = "never_returns",
        /// The contract catches too few changes to the body.
        WeakContract = "weak_contract",
        /// A construct has no faithful translation for another verifier.
        Export = "export",
        /// A run breaks what was proved: the toolchain is at fault.
        Toolchain = "toolchain",
        /// A spent budget put the item on a lower level.
        Degraded = "degraded",
        /// Advice: a stronger `ens` holds too.
        StrongerContract = "stronger_contract",
        /// Advice: the effects of some calls in a boundary fn's Rust are not known.
        UnresolvedCall = "unresolved_call",
        /// The package's Rust does not compile, or does not fit a boundary fn's signature.
        Rust = "rust",
        /// The package has a broken manifest, a file that cannot be read, or no item.
        Package = "package",
        /// An item is below the least level asked for, too many are slag or loose, or a sign-off is lacking.
        Policy = "policy",
    }
}

spelled! {
    /// What is known of the outcomes that a contract allows for one input.
    Determinacy {
        /// There is proved to be only one.
        Determined = "determined",
        /// No second one was found.
        Unrefuted = "unrefuted",
        /// No two were found that differ in more than a `same` allows.
        FreeAsDeclared = "free_as_declared",
        /// The fn is `#[loose]` and has no `same`, so any of them is taken on trust.
        WhollyFree = "wholly_free",
        /// There are two. That is a refusal, or for a helper advice.
        Undetermined = "undetermined",
    }
}
