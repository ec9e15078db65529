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
//! | `driver` * | many items in parallel, or from the last check, to a report with scopes and positions |
//! | [`ide`] | what an editor asks; goals, edits and formatting |
//! | `build` | cargo, artifacts, the audit and [`review`]s |
//! | `tools` | `repair`, `trials`, [`machines`], `hunt` and [`diff`] |
//! | `api` | [`Host`] and [`Snapshot`] |
//!
//! This crate never prints, speaks no protocol and starts no async runtime. A check touches the disk only under
//! [`Settings::cache_dir`], and starts processes only for [`Host::isolated`] for Lean and, when a
//! package is loaded, for git. A build or a test runs cargo.

#![deny(missing_docs)]
// What only a missing feature uses is left to the linker.
#![cfg_attr(not(all(feature = "exports", feature = "lean", feature = "repair")), allow(dead_code, unused_imports))]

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
pub use thermite_ladder::system;

#[doc(hidden)]
pub use crate::api::vocabulary;
#[cfg(feature = "exports")]
pub use crate::build::compile::export::{Exported, Verifier};
#[cfg(feature = "repair")]
pub use crate::tools::repair;
pub use crate::{
    api::{
        doctor::{Facility, examine},
        editing::{Edited, Shift},
        host::Host,
        snapshot::Snapshot,
    },
    base::{
        cancel::Cancel,
        data,
        error::Error,
        files::replace_file,
        outputs::{has_schema, require_replaceable},
        report::{
            Bounds, Comparison, ContractQuality, Determinacy, Difference, Finding, FindingKind, Hottest, ItemKind,
            ItemReport, Kernel, KernelObligation, Level, Location, Note, Observed, Origin, Profile, Report, Route,
            Scope, Stats, Status, Survivor, Trustee, Witness,
        },
        settings::{Settings, default_cache_dir},
        shard::Shard,
    },
    build::{Emitted, review},
    driver::{Activity, Progress},
    ide::{
        contract::{Clause, Contract, Effect},
        doc::{Doc, Documented},
        edit::{Change, Edit, Saving},
        formatting::{Formatting, Rewrite},
        goal::{Claim, Declaration, Goal, Hole, HolePosition, Obligation, ObligationState, Variable},
    },
    store::{
        Storage,
        cache::{CacheUsage, clean_cache},
        isolation::{Isolation, serve_solver},
    },
    tools::{diff, machines},
    workspace::package::{Binding, Package, Pinned, create_package, enclosing_package, is_package_path, start_package},
};
#[cfg(feature = "build")]
pub use crate::{
    build::{
        audit::{
            Audit, AuditedItem, Built, Crate, Dependency, Drift, DriftKind, Enforcement, Example, Exclusion, Exposed,
            Gap, Manifest, Output, Recheck, Score, Statement, Toolchain, Trusted, TrustedKind,
        },
        compile::{Artifact, Build, Target},
    },
    tools::{hunt, trials},
};

/// What a solver of the caller's own is asked, and answers. See [`Host::with_solver`].
pub mod solver {
    pub use thermite_ladder::{
        ir::Value,
        solver::{Answer, Checkpoint, Outcome, Query, Solver, Strategy, Z3},
    };
}

/// The version of this toolchain.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The BLAKE3 hash of the checker's sources, and of the versions of the crates that it depends on.
pub static FINGERPRINT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    let parts = [thermite_syntax::FINGERPRINT, thermite_ladder::FINGERPRINT, env!("THERMITE_FINGERPRINT")];
    blake3::hash(parts.concat().as_bytes()).to_string()
});
