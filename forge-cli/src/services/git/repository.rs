//! What is asked of `git`.

use std::{
    env,
    ffi::OsStr,
    io::{self, Seek, Write},
    os::unix::ffi::OsStrExt,
    path::{Component, Path, PathBuf},
    process::{Command, Stdio},
};

use crate::output::answer::Failure;

const FETCH_ALL: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

pub struct Repository {
    pub top: PathBuf,
    /// A submodule that is not checked out has only git's own folder, which is then `top`.
    has_working_tree: bool,
}

pub struct Entry {
    pub kind: EntryKind,
    /// From the top of the repository.
    pub path: PathBuf,
}

#[derive(PartialEq)]
pub enum EntryKind {
    File,
    Link,
    /// With its commit.
    Submodule(String),
}

fn git(folder: &Path, words: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A hook is given these, for another folder than this one.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE").env("LC_ALL", "C");
    // A temporary index must be whole, and must set off nothing that watches the real one.
    let whole = ["core.sparseCheckout=false", "core.splitIndex=false", "core.symlinks=true"];
    let quiet = ["core.fsmonitor=false", "core.hooksPath=/dev/null"];
    command.args(whole.into_iter().chain(quiet).flat_map(|setting| ["-c", setting]));
    command.arg("-C").arg(folder).args(words).stdin(Stdio::null());
    command
}

/// What it printed, without the last line's end; or its complaint.
fn output(command: &mut Command) -> io::Result<Vec<u8>> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout).into()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "))),
    }
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether the repository around a file leaves it out.
pub fn ignores(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
    output(git(folder, &["check-ignore", "--"]).arg(Path::new(".").join(name))).is_ok()
}

impl Repository {
    /// Also gives the path from its top. The last part of `path` need not exist.
    pub fn around(path: &Path) -> Result<(Repository, PathBuf), Failure> {
        let of_a_deleted_file = |error| {
            let whole = std::path::absolute(path)?;
            let (folder, name) = whole.parent().zip(whole.file_name()).ok_or(error)?;
            Ok::<_, io::Error>(folder.canonicalize()?.join(name))
        };
        let real = path.canonicalize().or_else(of_a_deleted_file);
        let real = real.map_err(|error| Failure::usage(format!("cannot read {}: {error}", path.display())))?;
        let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
        let outside = || Failure::usage(format!("{} is in no git repository, so it has no revisions", path.display()));
        let top = output(&mut git(folder, &["rev-parse", "--show-toplevel"])).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::toolchain("revisions are read with `git`, which is not installed"),
            _ if error.to_string().starts_with("not a git repository") => outside(),
            _ => Failure::usage(format!("git cannot read {}: {error}", path.display())),
        })?;
        // In a superproject a revision is one of its own, also for a package in a submodule.
        let superproject = |top: &PathBuf| {
            let outer = output(&mut git(top, &["rev-parse", "--show-superproject-working-tree"])).ok()?;
            (!outer.is_empty()).then(|| path_of(&outer))
        };
        let (own, here) = (path_of(&top), env::current_dir().unwrap_or_default());
        let top = std::iter::successors(Some(own.clone()), superproject).find(|it| here.starts_with(it)).unwrap_or(own);
        let inside = real.strip_prefix(&top).map_err(|_| outside())?.into();
        Ok((Repository { top, has_working_tree: true }, inside))
    }

    /// The same for the first link on the way to `path` that lies in a repository, which is then not followed.
    pub fn around_a_link(path: &Path) -> Option<(Repository, PathBuf)> {
        let whole: PathBuf = std::path::absolute(path).ok()?.components().collect();
        let folders: Vec<&Path> = whole.ancestors().filter(|it| it.is_symlink()).filter_map(Path::parent).collect();
        folders.into_iter().rev().find_map(|folder| {
            let rest = whole.strip_prefix(folder).ok().filter(|rest| stays_inside(rest))?;
            Repository::around(folder).ok().map(|(repository, inside)| (repository, inside.join(rest)))
        })
    }

    fn git(&self, words: &[&str]) -> Command {
        let place: &[&str] = if self.has_working_tree { &[] } else { &["--git-dir=.", "--work-tree=."] };
        git(&self.top, &[place, words].concat())
    }

    fn ask(&self, words: &[&str]) -> Option<String> {
        output(&mut self.git(words)).ok().map(|answer| String::from_utf8_lossy(&answer).into_owned())
    }

    fn find_commit(&self, revision: &str) -> Option<String> {
        let id = self.ask(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
        id.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
    }

    pub fn commit(&self, revision: &str) -> Result<String, Failure> {
        self.find_commit(revision).ok_or_else(|| {
            let hint = match revision {
                "HEAD" => "nothing is committed yet",
                _ if self.is_shallow() => "this clone is shallow: fetch it, or give actions/checkout `fetch-depth: 0`",
                _ => "name a commit, a branch or a tag that is fetched",
            };
            Failure::usage(format!("git knows no revision `{revision}`; {hint}"))
        })
    }

    /// Where the working tree's history left that of `tip`. With no such commit, or several, it is `tip` itself.
    pub fn merge_base(&self, revision: &str, tip: String) -> Result<String, Failure> {
        // During a merge the working tree holds the work of both heads.
        let heads: Vec<String> = ["HEAD", "MERGE_HEAD"].into_iter().filter_map(|it| self.find_commit(it)).collect();
        let words = ["merge-base", "--all", &tip].into_iter().chain(heads.iter().map(String::as_str));
        // A shallow clone hides a commit's parents from `merge-base`, but its text still names them.
        let is_a_parent = || {
            let text = self.ask(&["cat-file", "commit", "HEAD"]).unwrap_or_default();
            text.lines().take_while(|line| !line.is_empty()).any(|line| line.strip_prefix("parent ") == Some(&tip))
        };
        match self.ask(&words.collect::<Vec<_>>()) {
            Some(base) if base.lines().count() == 1 => Ok(base),
            None if self.is_shallow() && !is_a_parent() => Err(Failure::usage(format!(
                "this clone is too shallow to show where HEAD left `{revision}`; {FETCH_ALL}, or pass --no-merge-base"
            ))),
            Some(_) | None => Ok(tip),
        }
    }

    pub fn entries(&self, commit: &str) -> io::Result<Vec<Entry>> {
        let listing = output(&mut self.git(&["ls-tree", "-r", "-z", commit]))?;
        let entry = |line: &[u8]| {
            let (head, name) = line.split_at(memchr::memchr(b'\t', line)?);
            let kind = match str::from_utf8(head).ok()?.split(' ').collect::<Vec<_>>()[..] {
                [_, "commit", id] => EntryKind::Submodule(id.into()),
                ["120000", ..] => EntryKind::Link,
                _ => EntryKind::File,
            };
            Some(Entry { kind, path: path_of(&name[1..]) }).filter(|entry| stays_inside(&entry.path))
        };
        Ok(listing.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    /// Writes files and links of a commit under `folder` as a checkout would, through the filters that it names.
    pub fn check_out(&self, commit: &str, paths: &[&Path], folder: &Path) -> io::Result<()> {
        let (scratch, mut list) = (tempfile::tempdir()?, tempfile::tempfile()?);
        list.write_all(
            &paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).collect::<Vec<_>>().concat(),
        )?;
        list.rewind()?;
        let on_its_index = |words| {
            let mut command = self.git(words);
            command.env("GIT_INDEX_FILE", scratch.path().join("index")).env("GIT_ATTR_SOURCE", commit);
            command
        };
        output(on_its_index(&["read-tree", "--no-recurse-submodules"]).arg(commit))?;
        output(on_its_index(&["checkout-index", "-z", "--stdin", "--prefix"]).arg(folder.join("")).stdin(list))
            .map(drop)
    }

    /// The repository that has `wanted`, of the submodule that `commit` has at `path`.
    pub fn submodule(&self, commit: &str, path: &Path, wanted: &str) -> Option<Repository> {
        let checked_out = Repository { top: self.top.join(path), has_working_tree: true };
        let has_it = |repository: &Repository| repository.find_commit(wanted).is_some();
        Some(checked_out).filter(|it| it.top.join(".git").exists() && has_it(it)).or_else(|| {
            // Git keeps a submodule that was moved or removed, under its name.
            let paths = self.ask(&["config", "-z", "--blob", &format!("{commit}:.gitmodules"), "--list"])?;
            let name = paths.split('\0').filter_map(|entry| entry.split_once('\n')).find_map(|(key, value)| {
                key.strip_prefix("submodule.")?.strip_suffix(".path").filter(|_| Path::new(value) == path)
            });
            let name = name.filter(|name| stays_inside(Path::new(name)))?;
            let folder = self.ask(&["rev-parse", "--git-path", &format!("modules/{name}")])?;
            Some(Repository { top: self.top.join(folder), has_working_tree: false }).filter(has_it)
        })
    }
}
