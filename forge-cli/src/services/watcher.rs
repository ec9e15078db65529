//! Tells a long-running command when to read its package again.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use thermite_db::Package;

/// Events miss a local crate, a link's target and some file systems, so a package is also read this often.
const PATROL: Duration = Duration::from_secs(2);
/// A package that is slow to read is read less often, so that an idle server stays idle.
const IDLE_SHARE: u32 = 100;

/// How long to wait for an event, given how long the last reading took.
pub fn patience(reading: Duration) -> Duration {
    PATROL.max(reading * IDLE_SHARE)
}

/// It watches until it is dropped. If the system gives it no events, only [`patience`] is left.
pub struct Watcher(#[expect(dead_code, reason = "it is kept for its drop")] Option<RecommendedWatcher>);

impl Watcher {
    /// `path` is what `package` was loaded from.
    pub fn start(path: &Path, package: &Package, on_change: impl Fn() + Send + 'static) -> Watcher {
        let handle = move |event: notify::Result<Event>| {
            // Reading a package makes events too.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                on_change();
            }
        };
        let mut watcher = notify::recommended_watcher(handle).ok();
        for (folder, mode) in folders(path, package) {
            let _ = watcher.as_mut().map(|watcher| watcher.watch(&folder, mode));
        }
        Watcher(watcher)
    }
}

/// A file is watched by way of its folder, since editors replace it.
fn folders(path: &Path, package: &Package) -> Vec<(PathBuf, RecursiveMode)> {
    let is_package = path.is_dir() || !package.root.as_os_str().is_empty();
    let folder = Path::new(".").join(if is_package { &package.root } else { path.parent().unwrap_or(path) });
    let sources = is_package.then(|| (folder.join("src"), RecursiveMode::Recursive));
    sources.into_iter().chain([(folder, RecursiveMode::NonRecursive)]).collect()
}
