//! Core names. An item of the package in hand has its own name, and any other `package::name`.

use super::Name;

/// Empty for the package in hand.
pub fn package_of(name: &str) -> &str {
    name.split_once("::").map_or("", |(package, _)| package)
}

/// As its own package writes it.
pub fn unqualified(name: &str) -> &str {
    name.split_once("::").map_or(name, |(_, own)| own)
}

pub fn qualified(package: &str, name: &str) -> Name {
    if package.is_empty() { name.into() } else { smol_str::format_smolstr!("{package}::{name}") }
}

/// As the items of `package` write it.
pub fn relative_to<'n>(package: &str, name: &'n str) -> &'n str {
    if package_of(name) == package { unqualified(name) } else { name }
}

/// The Rust module that holds all that is generated.
pub const GENERATED: &str = "thermite";
