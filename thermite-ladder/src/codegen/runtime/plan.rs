//! What forge tells a binary of its threads and their rows.

use std::ffi::c_long;

pub struct Plan {
    pub supervisor: Confinement,
    pub entry: Confinement,
    pub foreign: &'static [Confinement],
    /// Whether to refuse to run where the kernel cannot confine the program.
    pub requires_sandbox: bool,
    /// Without any, every row is proved, and a missing sandbox is not worth a warning.
    pub has_foreign_code: bool,
    /// Whether the entry takes a standard stream. A closed pipe is then an error like any other.
    pub takes_streams: bool,
    /// What the filters take as a sign that `traps` has checked a call.
    pub mark: c_long,
}

pub struct Confinement {
    /// BPF programs, one instruction to a word. The last forbids adding another.
    pub filters: &'static [&'static [u64]],
    /// `None` if the filters let no file be opened, or if the row is `*`.
    pub paths: Option<Paths>,
    /// Each as `HOST` or `HOST:PORT`.
    pub hosts: &'static [&'static str],
}

pub struct Paths {
    pub read: &'static [&'static str],
    pub write: &'static [&'static str],
    /// What looking up a host's name reads.
    pub resolver: &'static [&'static str],
}

/// Whose code a thread runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tenant {
    /// The built-ins hold each path against the row themselves, and replace a file by way of its folder.
    Thermite,
    Foreign,
}
