//! Checks Thermite programs, incrementally. This is the library under `forge`.
//!
//! A [`Host`] takes changes. A [`Snapshot`] of it answers with plain data, and does again only the work that the
//! changes since the last answer call for.
//!
//! ```
//! use thermite_db::{Host, Settings, Status};
//!
//! let next = |req| format!("fn next(x: u8) -> u8 req {req} ens result > x fx pure {{ x + 1 }}");
//! let mut host = Host::new(Settings::default())?;
//!
//! host.set_file("next.th", next("true"));
//! assert_ne!(host.snapshot().check()?.items[0].status, Status::Certified);
//!
//! host.set_file("next.th", next("x < 255"));
//! assert_eq!(host.snapshot().check()?.items[0].status, Status::Certified);
//! # Ok::<(), thermite_db::Error>(())
//! ```
//!
//! | module | its job |
//! |---|---|
//! | `host`, `snapshot`, `settings`, `isolation`, `report`, `formatting`, `error` | the API |
//! | `package` | files, `forge.toml` and `forge.lock`, from disk |
//! | `db`, `queries` | the salsa database: from a file's text to an item's certificate |
//! | `lower` | one item's syntax to the core form |
//! | `checks` | exhaustiveness, effects and ownership, on the core form |
//! | `check` | certificates, in parallel, to a report with scopes and positions |
//! | `goal`, `edit` | the goal loop: what is given and wanted at each hole; changes by address |
//! | [`repair`] | finding proofs: the cascade, and what a proposer may and may not do |
//! | [`review`] | the contracts for a reviewer, and the answers that are kept |
//! | [`trials`], [`machines`], [`hunt`], [`diff`] | tests of compiled code; state machines; both, within a time; two versions |
//! | [`ide`] | what an editor asks about a place in a file |
//! | `foreign` | the package's own Rust, and the effects found in it |
//! | `compile`, `smt` | a certified package to Rust, and through cargo to an artifact; the solver's queries |
//! | `lean` | which items go to Lean, and their theorems as a file |
//! | `audit`, `digest` | the trust statement, the manifest, and the hashes in them |
//! | `policy` | what `forge.toml` and the caller ask of a report |
//! | `solver`, `store`, `cache` | answers, proofs and reports, kept by the hash of what they depend on |
//! | `doctor` | what is installed |
//! | `workers`, `graph`, `files`, `spelling` | threads with deep stacks; cycles; atomic writes; "did you mean" |
//!
//! This crate never prints, speaks no protocol and starts no async runtime. A check touches the disk only under
//! [`Settings::cache_dir`], and starts processes only for [`Host::isolated`] and for Lean. A build or a test runs cargo.

#![deny(missing_docs)]

mod audit;
mod cache;
mod check;
mod checks;
mod compile;
mod db;
pub mod diff;
mod digest;
mod doctor;
mod edit;
mod error;
mod files;
mod foreign;
mod formatting;
mod goal;
mod graph;
mod host;
pub mod hunt;
pub mod ide;
mod isolation;
mod lean;
mod lower;
pub mod machines;
mod outputs;
mod package;
mod policy;
mod queries;
pub mod repair;
mod report;
pub mod review;
mod settings;
mod smt;
mod snapshot;
mod solver;
mod spelling;
mod store;
#[doc(hidden)]
pub mod testing;
pub mod trials;
#[doc(hidden)]
pub mod vocabulary;
mod workers;

pub use crate::{
    audit::{
        Audit, AuditedItem, Built, Crate, Drift, DriftKind, Enforcement, Gap, Manifest, Recheck, Score, Statement,
        Toolchain, Trusted, TrustedKind,
    },
    cache::{CacheUsage, clean_cache},
    check::shard::Shard,
    compile::{
        Artifact, Build, Emitted, Target,
        export::{Exported, Verifier},
    },
    doctor::{Facility, examine},
    edit::{Change, Edit, Edited, Saving, Shift},
    error::Error,
    files::replace_file,
    formatting::{Formatting, Rewrite},
    goal::{Claim, Declaration, Goal, Hole, HolePosition, Obligation, ObligationState, Variable},
    host::Host,
    isolation::{Isolation, serve_solver},
    outputs::{has_schema, require_replaceable},
    package::{Binding, Package, create_package, enclosing_package, is_package_path},
    report::{
        Bounds, ContractQuality, Difference, Finding, FindingKind, Hottest, ItemKind, ItemReport, Kernel,
        KernelObligation, Level, Location, Note, Origin, Profile, Report, Route, Scope, Stats, Status, Survivor,
        Trustee, Witness,
    },
    settings::{Settings, default_cache_dir},
    snapshot::{Progress, Snapshot},
};

/// The version of this toolchain.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
