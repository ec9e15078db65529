//! Checks Thermite programs, incrementally. This is the library under `forge`.
//!
//! A [`Host`] takes changes. A [`Snapshot`] of it answers with plain data, and does again only the work that the
//! changes since the last answer call for.
//!
//! ```
//! use thermite_db::{Host, Settings, Status};
//!
//! let next = |req| format!("fn next(x: u8) -> u8 req {req} ens result == x + 1 fx pure {{ x + 1 }}");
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
//! Each module imports only from those above it. A star marks what a certificate at L3 rests on.
//!
//! | module | its job |
//! |---|---|
//! | `base` | errors, settings, the data of a report, positions, graphs, files and threads |
//! | `semantics` * | names, types, lowering, effects, exhaustiveness and ownership, without salsa |
//! | `store` | results on disk, and the solvers behind them |
//! | `workspace` | packages, their manifests, their policy and their own Rust |
//! | `queries` * | the salsa database: from a file's text to an item's proof |
//! | `findings` | the words of each finding, and the checks that can only refuse an item |
//! | `certificate` * | an item's status and level |
//! | `driver` | many items in parallel, to a report with scopes and positions |
//! | [`ide`] | what an editor asks; goals, edits and formatting |
//! | `build` | cargo, artifacts, the audit and [`review`]s |
//! | `tools` | [`repair`], [`trials`], [`machines`], [`hunt`] and [`diff`] |
//! | `api` | [`Host`] and [`Snapshot`] |
//!
//! This crate never prints, speaks no protocol and starts no async runtime. A check touches the disk only under
//! [`Settings::cache_dir`], and starts processes only for [`Host::isolated`] for Lean and, when a
//! package is loaded, for git. A build or a test runs cargo.

#![deny(missing_docs)]

mod api;
mod base;
mod build;
mod certificate;
mod driver;
mod findings;
pub mod ide;
mod queries;
mod semantics;
mod store;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;
mod tools;
mod workspace;

#[doc(hidden)]
pub use crate::api::vocabulary;
pub use crate::{
    api::{
        doctor::{Facility, examine},
        host::Host,
        snapshot::Snapshot,
    },
    base::{
        error::Error,
        files::replace_file,
        outputs::{has_schema, require_replaceable},
        report::{
            Bounds, Comparison, ContractQuality, Determinacy, Difference, Finding, FindingKind, Hottest, ItemKind,
            ItemReport, Kernel, KernelObligation, Level, Location, Note, Origin, Profile, Report, Route, Scope, Stats,
            Status, Survivor, Trustee, Witness,
        },
        settings::{Settings, default_cache_dir},
        shard::Shard,
    },
    build::{
        audit::{
            Audit, AuditedItem, Built, Crate, Dependency, Drift, DriftKind, Enforcement, Example, Exclusion, Exposed,
            Gap, Manifest, Output, Recheck, Score, Statement, Toolchain, Trusted, TrustedKind,
        },
        compile::{
            Artifact, Build, Emitted, Target,
            export::{Exported, Verifier},
        },
        review,
    },
    driver::{Activity, Progress},
    ide::{
        doc::{Doc, Documented},
        edit::{Change, Edit, Edited, Saving, Shift},
        formatting::{Formatting, Rewrite},
        goal::{Claim, Declaration, Goal, Hole, HolePosition, Obligation, ObligationState, Variable},
    },
    store::{
        cache::{CacheUsage, clean_cache},
        isolation::{Isolation, serve_solver},
    },
    tools::{diff, hunt, machines, repair, trials},
    workspace::package::{Binding, Package, Pinned, create_package, enclosing_package, is_package_path},
};

/// The version of this toolchain.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
