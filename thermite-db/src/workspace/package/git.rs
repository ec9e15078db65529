//! The files of a repository at one revision. They are fetched once, into the cache.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::base::{
    settings::{CHECKOUTS, default_cache_dir},
    sha256,
};

#[derive(Clone)]
pub(super) struct Revision {
    pub(super) repository: String,
    pub(super) rev: String,
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The origin goes into manifests, and a URL may hold a password.
        let (scheme, rest) = self.repository.split_once("://").unwrap_or(("", &self.repository));
        match rest.split_once('@').filter(|(user, _)| !scheme.is_empty() && !user.contains('/')) {
            Some((_, place)) => write!(f, "{scheme}://{place}#{}", self.rev),
            None => write!(f, "{}#{}", self.repository, self.rev),
        }
    }
}

impl Revision {
    /// A repository that is a relative path counts from `folder`.
    pub(super) fn checkout(&self, folder: &Path, cache: Option<&Path>) -> Result<PathBuf, String> {
        let local = fs::canonicalize(folder.join(&self.repository)).ok();
        let repository = local.map_or(self.repository.clone(), |path| path.to_string_lossy().into());
        let cache = cache.map(Path::to_path_buf).or_else(default_cache_dir).ok_or("there is no cache folder")?;
        let all = std::path::absolute(cache.join(CHECKOUTS)).map_err(|error| error.to_string())?;
        let kept = all.join(&sha256::of_bytes(format!("{repository}\0{}", self.rev).as_bytes())[..32]);
        if !kept.is_dir() {
            let draft = fs::create_dir_all(&all).and_then(|()| tempfile::tempdir_in(&all));
            let draft = draft.map_err(|error| format!("cannot write to {}: {error}", all.display()))?;
            git(draft.path(), &["clone", "--no-checkout", "--", &repository, "."])?;
            // A branch would stay as it first was, and so mean one thing here and another elsewhere.
            let is_a_commit = self.rev.bytes().all(|digit| digit.is_ascii_hexdigit());
            let name = format!("{}{}^{{commit}}", if is_a_commit { "" } else { "refs/tags/" }, self.rev);
            let unknown = |_| format!("the repository has no commit or tag `{}`", self.rev);
            git(draft.path(), &["checkout", "--detach", &name, "--"]).map_err(unknown)?;
            let moved = fs::remove_dir_all(draft.path().join(".git")).and_then(|()| fs::rename(draft.path(), &kept));
            // Another process may have been quicker.
            moved.or_else(|error| if kept.is_dir() { Ok(()) } else { Err(error.to_string()) })?;
        }
        Ok(kept)
    }
}

/// It asks for no password, waits for no silent server, and makes no link, which could lead out of the checkout.
fn git(folder: &Path, args: &[&str]) -> Result<(), String> {
    let settings = ["core.symlinks=false", "protocol.ext.allow=never", "http.lowSpeedLimit=1", "http.lowSpeedTime=30"];
    let mut git = Command::new("git");
    git.args(settings.iter().flat_map(|setting| ["-c", setting])).args(args).current_dir(folder).stdin(Stdio::null());
    // A hook that runs forge has these set for its own repository.
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].into_iter().for_each(|name| _ = git.env_remove(name));
    let output = git.env("GIT_TERMINAL_PROMPT", "0").output().map_err(|error| format!("cannot run git: {error}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let why = || said.lines().find_map(|line| line.strip_prefix("fatal: ")).unwrap_or(said.trim()).to_owned();
    output.status.success().then_some(()).ok_or_else(why)
}
