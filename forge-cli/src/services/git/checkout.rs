//! A commit in a temporary folder, with its submodules.
//!
//! What the commit names but does not hold is a gap, and stands there as a dangling link. A package that needs it then
//! fails to load, and so is never read with a part left out, or with today's files in the place of the commit's.

use std::{
    fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use super::repository::{Entry, EntryKind, Repository};

const NOWHERE: &str = "/dev/null/not-in-this-commit";

pub struct Checkout {
    folder: TempDir,
    /// What was asked for. Like the other paths, it counts from the top.
    wanted: PathBuf,
    entries: Vec<Entry>,
    /// Each with its cause and its cure.
    gaps: Vec<(PathBuf, String)>,
}

impl Checkout {
    /// Of what lies under `wanted`; or of everything, if a link or a path in that may lead elsewhere.
    pub fn new(repository: &Repository, commit: &str, wanted: &Path) -> io::Result<Checkout> {
        let of = |part: &Path| {
            let folder = tempfile::tempdir_in(std::env::temp_dir().canonicalize()?)?;
            let mut checkout = Checkout { folder, wanted: wanted.into(), entries: Vec::new(), gaps: Vec::new() };
            checkout.add(repository, commit, Path::new(""), part).map(|()| checkout)
        };
        let part = of(wanted)?;
        let mut checkout = if part.may_lead_elsewhere() { of(Path::new(""))? } else { part };
        checkout.confine_links(&repository.top)?;
        Ok(checkout)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Why it cannot be told whether the commit has what was asked for.
    pub fn gap_on_the_way(&self) -> Option<String> {
        self.gaps.iter().find(|(path, _)| self.wanted.starts_with(path)).map(|(_, why)| why.clone())
    }

    /// The gap that what was asked for is most likely to need.
    pub fn nearest_gap(&self) -> Option<String> {
        self.gaps.iter().min_by_key(|(path, _)| !path.starts_with(&self.wanted)).map(|(_, why)| why.clone())
    }

    /// Adds what a repository has under `part`, or on the way to it. `at` is the repository's place.
    fn add(&mut self, repository: &Repository, commit: &str, at: &Path, part: &Path) -> io::Result<()> {
        let mut entries = repository.entries(commit)?;
        entries.retain(|entry| at.join(&entry.path).starts_with(part) || part.starts_with(at.join(&entry.path)));
        let blobs = entries.iter().filter(|entry| !matches!(entry.kind, EntryKind::Submodule(_)));
        repository.check_out(commit, &Vec::from_iter(blobs.map(|entry| &*entry.path)), &self.root().join(at))?;
        for Entry { kind, path: own } in entries {
            let path = at.join(&own);
            if let EntryKind::Submodule(wanted) = &kind {
                self.add_submodule(repository.submodule(commit, &own, wanted), wanted, &path, part)?;
            }
            self.entries.push(Entry { kind, path });
        }
        Ok(())
    }

    fn add_submodule(&mut self, found: Option<Repository>, commit: &str, at: &Path, part: &Path) -> io::Result<()> {
        let place = self.root().join(at);
        // Only a malformed tree has that, and nothing may be written through a link.
        if place.ancestors().any(Path::is_symlink) {
            return Err(io::Error::other(format!("the submodule {} lies behind a link", at.display())));
        }
        fs::create_dir_all(place.parent().unwrap_or(&place))?;
        let Some(repository) = found else {
            let cure = "fetch it, as by `git submodule update --init --recursive` on that revision";
            let why = format!("the submodule {} lacks its commit {commit}; {cure}", at.display());
            self.gaps.push((at.into(), why));
            return symlink(NOWHERE, place);
        };
        self.add(&repository, commit, at, part)
    }

    fn may_lead_elsewhere(&self) -> bool {
        let names_a_parent = |path: &Path| {
            let is_a_manifest = path.extension().is_some_and(|it| it == "toml" || it == "json");
            is_a_manifest && fs::read_to_string(self.root().join(path)).is_ok_and(|text| text.contains(".."))
        };
        let leads_elsewhere = |entry: &Entry| entry.kind == EntryKind::Link || names_a_parent(&entry.path);
        !self.wanted.as_os_str().is_empty() && self.entries.iter().any(leads_elsewhere)
    }

    /// Points an absolute link into the repository at the copy, and makes a gap of each link that leaves the copy.
    fn confine_links(&mut self, top: &Path) -> io::Result<()> {
        let (root, links) = (self.folder.path(), self.entries.iter().filter(|entry| entry.kind == EntryKind::Link));
        let redirect = |link: &Path, to: &Path| fs::remove_file(link).and_then(|()| symlink(to, link));
        for link in links.clone().map(|entry| root.join(&entry.path)) {
            if let Ok(inside) = fs::read_link(&link)?.strip_prefix(top) {
                redirect(&link, &root.join(inside))?;
            }
        }
        for Entry { path, .. } in links {
            if !root.join(path).canonicalize().is_ok_and(|target| target.starts_with(root)) {
                redirect(&root.join(path), Path::new(NOWHERE))?;
                let why =
                    format!("the link {} leads to nothing that the commit holds; commit its target", path.display());
                self.gaps.push((path.clone(), why));
            }
        }
        Ok(())
    }
}
