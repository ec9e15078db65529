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
//! | `host`, `snapshot`, `settings`, `isolation`, `report`, `formatting`, `migration`, `error` | the API |
//! | `package` | files, `forge.toml` and `forge.lock`, from disk |
//! | `db`, `queries` | the salsa database: from a file's text to an item's certificate |
//! | `lower` | one item's syntax to the core form |
//! | `checks` | exhaustiveness, effects and ownership, on the core form |
//! | `check` | certificates, in parallel, to a report with scopes and positions |
//! | `policy` | what `forge.toml` and the caller ask of a report |
//! | `solver`, `store` | answers, proofs and reports, kept by the hash of what they depend on |
//! | `workers`, `graph`, `spelling` | threads with deep stacks; cycles; "did you mean" |
//!
//! This crate never prints, speaks no protocol and starts no async runtime. It touches the disk only in
//! [`Host::load`], in [`create_package`] and under [`Settings::cache_dir`], and starts processes only for
//! [`Host::isolated`].

#![deny(missing_docs)]

mod check;
mod checks;
mod db;
mod error;
mod formatting;
mod graph;
mod host;
mod isolation;
mod lower;
mod migration;
mod package;
mod policy;
mod queries;
mod report;
mod settings;
mod snapshot;
mod solver;
mod spelling;
mod store;
#[doc(hidden)]
pub mod testing;
#[doc(hidden)]
pub mod vocabulary;
mod workers;

pub use crate::{
    error::Error,
    formatting::{Formatting, Rewrite},
    host::Host,
    isolation::{Isolation, serve_solver},
    migration::{ChangedVerdict, Migration},
    package::{Binding, Package, create_package, enclosing_package, is_package_path},
    report::{
        Bounds, ContractQuality, Difference, Finding, FindingKind, Hottest, ItemKind, ItemReport, Level, Location,
        Note, Origin, Profile, Report, Scope, Stats, Status, Survivor, Witness,
    },
    settings::{Settings, default_cache_dir},
    snapshot::{Progress, Snapshot},
};

/// The version of this toolchain.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
