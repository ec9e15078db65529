//! Which Z3 is wanted, and where a user's copy is kept. The build script reads this file too.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// Of the Python package `z3-solver`. Budgets and triggers are tuned for its first two numbers.
pub const RELEASE: &str = "5.5.0.0";
/// Names a folder that holds `lib/libz3.so`, or `lib/libz3.dylib`.
pub const VARIABLE: &str = "THERMITE_Z3_DIR";

pub fn given_folder() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Where the wheel for this architecture is unpacked. It is no cache folder, since those get wiped.
pub fn unpacked_wheel(architecture: &str) -> Option<PathBuf> {
    let data = etcetera::choose_base_strategy().ok()?.data_dir();
    data.is_absolute().then(|| data.join(format!("thermite/z3-{RELEASE}-{architecture}")))
}
