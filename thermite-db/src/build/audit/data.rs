//! The statement, the audit and the manifest: plain data. `docs/manifest.schema.json` describes the manifest's JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    base::{
        report::{Bounds, Finding, ItemKind, Kernel, Level, Scope, Status, spelled},
        sha256,
    },
    build::compile::Target,
};

/// What is proved of a package, and what is not. It holds no time and no path of the machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statement {
    /// The package's name.
    pub package: String,
    /// Its version, if `forge.toml` gives one.
    pub version: Option<String>,
    /// What it is built as.
    pub target: Target,
    /// The least level of any item.
    pub level: Level,
    /// The weakest scope of any item.
    pub scope: Scope,
    /// Every slag, boundary, loose and unproved fn, in source order.
    pub trusted: Vec<Trusted>,
    /// The items that take the name of a built-in, and so change what a contract that uses it means.
    pub shadowed_builtins: Vec<String>,
    /// What holds the target to its contracts and rows while it runs.
    pub enforcement: Enforcement,
    /// The spec layer, with each item's certificate, in source order.
    pub items: Vec<AuditedItem>,
    /// What gave the verdicts.
    pub toolchain: Toolchain,
    /// The SHA-256 of each file that was read, by its path from the package's folder.
    pub sources: BTreeMap<String, String>,
    /// The Thermite packages that it depends on, at any depth. Those of their items that it reaches are among its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<Dependency>,
}

/// A package that another depends on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependency {
    /// What stands before `::` in the names of its items.
    pub package: String,
    /// Its version, if its `forge.toml` gives one.
    pub version: Option<String>,
    /// Its path, or its repository and revision.
    pub origin: String,
    /// The SHA-256 of its content, which `forge.lock` pins.
    pub digest: String,
    /// The seed under which it was checked.
    pub seed: u32,
    /// The share of mutants that its contracts had to catch.
    pub mutation_floor: f64,
}

/// An item with its certificate. A field that [`crate::ItemReport`] has too means the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditedItem {
    /// Its name.
    pub item: String,
    /// What sort of item it is.
    pub kind: ItemKind,
    /// The file that defines it.
    pub file: String,
    /// The line on which it starts.
    pub line: u32,
    /// The verdict.
    pub status: Status,
    /// How sure that is.
    pub level: Level,
    /// The inputs for which an `L2` fn was checked.
    pub bounds: Option<Bounds>,
    /// What its certificate leans on.
    pub scope: Option<Scope>,
    /// The items that keep the scope from being `end_to_end`: at most 100.
    pub via: Vec<String>,
    /// A fn's effect row.
    pub effects: Vec<String>,
    /// Whether a spent budget lowered its level.
    pub lowered_assurance: bool,
    /// Whether the wall clock cut a query short, so that another run may give another level.
    pub timed_out: bool,
    /// How much a fn's contract says.
    pub contract_quality: Option<Score>,
    /// Each obligation's route and trust profile, if the item went to Lean.
    pub kernel: Option<Kernel>,
    /// The fns and lemmas that a fn calls.
    pub calls: Vec<String>,
    /// Its source text, without the body of a fn or a lemma.
    pub declaration: String,
}

/// The battery's score of a contract, as in [`crate::base::report::ContractQuality`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// Such as `9/9`; absent if there is no mutant to catch.
    pub mutants_killed: Option<String>,
    /// The mutants that are left out, since they behave as the body does.
    pub equivalent_mutants: u32,
    /// Whether the fn has no result and no `&mut` parameter, so that its contract says nothing of what it does.
    pub nothing_to_constrain: bool,
}

spelled! {
    /// Why a fn is listed as trusted.
    TrustedKind {
        /// Its body is not proved, on purpose.
        Slag = "slag",
        /// Its body is Rust.
        Boundary = "boundary",
        /// The solver's budget left it at `L1` or `L2`.
        Unproved = "unproved",
        /// Its contract may allow several outcomes for one input.
        Loose = "loose",
    }
}

/// A fn that a reader has to take, in part, on trust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trusted {
    /// Its name.
    pub item: String,
    /// Why it is listed.
    pub kind: TrustedKind,
    /// The SHA-256 of its tokens, and of those of the types, consts and spec fns that it reaches. A sign-off names it.
    pub hash: String,
    /// From `#[slag]` or `#[loose]`.
    pub reason: Option<String>,
    /// From `#[slag]`.
    pub owner: Option<String>,
    /// From `#[slag]`.
    pub review: Option<String>,
    /// Who, other than its owner, has signed off a slag fn as it now is.
    pub signed_off_by: Option<String>,
    /// From `#[boundary]`.
    pub rust_path: Option<String>,
    /// The calls in its Rust whose effects are not known; absent if that Rust is not local, and was not read.
    pub unresolved_calls: Option<Vec<String>>,
}

impl Trusted {
    pub(super) fn new(item: &str, kind: TrustedKind, hash: String) -> Trusted {
        let (reason, owner, review, signed_off_by, rust_path, unresolved_calls) = Default::default();
        Trusted { item: item.into(), kind, hash, reason, owner, review, signed_off_by, rust_path, unresolved_calls }
    }
}

/// What is checked while the target runs, and what cannot be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enforcement {
    /// In sentences.
    pub enforced: Vec<String>,
    /// Only the gaps that this package has.
    pub not_enforced: Vec<Gap>,
}

/// Something that nothing enforces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// A fixed word, such as `clock`.
    pub what: String,
    /// In sentences.
    pub explanation: String,
    /// The fns that it concerns, unless it concerns all.
    pub items: Vec<String>,
}

/// The tools and the settings of a check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Toolchain {
    /// This toolchain's version.
    pub forge: String,
    /// A hash of its own sources.
    pub fingerprint: String,
    /// Each with its version.
    pub solvers: Vec<String>,
    /// Its version, if an item went to Lean.
    pub lean: Option<String>,
    /// Of the solver and of every generated input.
    pub seed: u32,
    /// [`crate::Settings::budget`].
    pub budget_seconds: f64,
    /// [`crate::Settings::level`].
    pub aimed_at: Level,
    /// Whether the battery ran, as it always has for a build.
    pub battery: bool,
    /// The share of its mutants that a contract had to catch.
    pub mutation_floor: f64,
}

/// The answer of [`crate::Snapshot::audit`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Audit {
    /// Always `thermite/audit/1`.
    pub schema: String,
    /// Whether the package passes its check.
    pub passed: bool,
    /// What holds of it.
    #[serde(flatten)]
    pub statement: Statement,
    /// Why it does not pass.
    pub findings: Vec<Finding>,
    /// What reviewers have said. It is no part of a manifest.
    pub reviews: Vec<crate::build::review::Opinion>,
    /// The comment that opens its main file.
    #[serde(default)]
    pub purpose: Option<String>,
    /// Each fn that is no helper, in source order.
    #[serde(default)]
    pub exposed: Vec<super::Exposed>,
    /// The published crates in `forge.crates.lock`.
    #[serde(default)]
    pub crates: Vec<Crate>,
    /// How much of what a binary writes follows from its entry's contract. A library has none.
    #[serde(default)]
    pub output: Option<super::Output>,
}

/// The trust statement of one artifact. Equal sources, tools and settings give equal bytes, unless an item `timed_out`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// Always `thermite/manifest/1`.
    pub schema: String,
    /// What holds of the sources.
    #[serde(flatten)]
    pub statement: Statement,
    /// What they were compiled to.
    pub build: Built,
    /// The SHA-256 of all the rest. It shows damage, and is no signature.
    pub digest: String,
}

/// An artifact, and what compiled it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Built {
    /// Its version, and the platform.
    pub rustc: String,
    /// The settings of cargo's configuration that can change a binary and that forge cannot override, such as the
    /// linker. Each has the SHA-256 of its value.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cargo_config: BTreeMap<String, String>,
    /// The published crates that the package depends on, at any depth.
    pub crates: Vec<Crate>,
    /// Of the binary; or, for a crate, of what `sha256sum` prints for its `files`.
    pub sha256: String,
    /// The SHA-256 of each file of a crate.
    pub files: BTreeMap<String, String>,
}

/// A published crate, as cargo's lock has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The SHA-256 of its archive.
    pub checksum: Option<String>,
}

impl Manifest {
    pub(super) const SCHEMA: &str = "thermite/manifest/1";

    pub(crate) fn new(statement: Statement, build: Built) -> Manifest {
        let manifest = Manifest { schema: Manifest::SCHEMA.into(), statement, build, digest: String::new() };
        Manifest { digest: sha256::of_document(&manifest.to_value()), ..manifest }
    }

    pub(super) fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a manifest serializes")
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest serializes") + "\n"
    }
}
