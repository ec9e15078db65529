//! A package as a git revision has it. The repository, its index and its working tree are only read.
//!
//! `repository` asks git, and `checkout` writes a commit to a temporary folder. This file finds the package there.

mod checkout;
mod repository;

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use thermite_db::{Host, Package, Settings, Snapshot};

use self::{checkout::Checkout, repository::Repository};
use crate::{options::Common, output::answer::Failure};

const MANIFEST: &str = "forge.toml";

pub struct Version {
    pub host: Host,
    pub commit: String,
    /// `None` if the revision does not have it. Its `root` is that of the working tree.
    pub package: Option<Package>,
    files: Checkout,
}

/// Which commit a revision stands for.
#[derive(Clone, Copy)]
pub enum Base {
    Itself,
    /// The one at which the working tree's history left it.
    MergeBase,
}

/// The package that a revision holds. `path` is a package or a lone file, in the working tree.
pub fn load(path: &Path, revision: &str, common: &Common, settings: Settings) -> Result<Version, Failure> {
    let version = Loader { path, revision, base: Base::Itself, common, settings }.at_its_path()?;
    version.require_whole()?;
    Ok(version)
}

/// The version to look for changes against. What cannot be read of it counts as changed.
pub fn load_older(path: &Path, revision: &str, common: &Common, settings: Settings) -> Result<Version, Failure> {
    Loader { path, revision, base: Base::Itself, common, settings }.wherever_it_was()
}

/// The version to compare contracts with. It is refused if git cannot show all of it, since a contract that it lacks
/// would count as added, however weak it has become.
pub fn load_base(
    path: &Path,
    revision: &str,
    base: Base,
    common: &Common,
    settings: Settings,
) -> Result<Version, Failure> {
    let version = Loader { path, revision, base, common, settings }.wherever_it_was()?;
    version.require_whole()?;
    Ok(version)
}

impl Version {
    fn require_whole(&self) -> Result<(), Failure> {
        let (snapshot, commit) = (self.host.snapshot(), crate::output::render::commit(&self.commit));
        let cause = match &self.package {
            None => self.files.gap_on_the_way(),
            Some(_) if snapshot.require_readable().is_err() => self.files.nearest_gap(),
            Some(_) => None,
        };
        cause.map_or(Ok(()), |cause| Err(Failure::usage(format!("the commit {commit} cannot be read whole: {cause}"))))
    }

    /// Refuses a file of the working tree's package that only looks new, because no commit can have it.
    pub fn require_none_ignored(&self, newer: &Snapshot, package: &Package) -> Result<(), Failure> {
        let known: BTreeSet<String> = self.host.snapshot().files().into_iter().map(|(file, _)| file).collect();
        let sources = newer.files().into_iter().map(|(file, _)| file).filter(|file| !known.contains(file));
        let manifest = (self.package.is_none() && !package.root.as_os_str().is_empty()).then(|| MANIFEST.into());
        for file in sources.chain(manifest) {
            let links = Path::new(&file).ancestors().filter(|it| it.file_name().is_some());
            let links = links.map(|it| package.root.join(it)).filter(|it| it.is_symlink());
            if links.chain(package.root.join(&file).canonicalize()).any(|it| repository::ignores(&it)) {
                return Err(Failure::usage(format!(
                    "git ignores {file}, so no revision shows what its contracts were; commit it, with `git add --force`"
                )));
            }
        }
        Ok(())
    }
}

struct Loader<'a> {
    path: &'a Path,
    revision: &'a str,
    base: Base,
    common: &'a Common,
    settings: Settings,
}

impl Loader<'_> {
    /// A link on the way to the package may have led elsewhere in the revision, so the path is first taken as written.
    fn at_its_path(&self) -> Result<Version, Failure> {
        let as_written = Repository::around_a_link(self.path)
            .and_then(|(repository, inside)| self.load(&repository, &inside, self.path).ok())
            .filter(|version| version.package.is_some());
        as_written.map(Ok).unwrap_or_else(|| {
            let (repository, inside) = Repository::around(self.path)?;
            self.load(&repository, &inside, self.path)
        })
    }

    /// If the revision lacks the package or the lone file, and just one of its own is gone, that has been moved.
    fn wherever_it_was(&self) -> Result<Version, Failure> {
        let version = self.at_its_path()?;
        if version.package.is_some() || version.files.gap_on_the_way().is_some() {
            return Ok(version);
        }
        let (repository, _) = Repository::around(self.path)?;
        let entries = repository.entries(&version.commit).map_err(|error| self.unreadable(error))?;
        let (manifests, others): (Vec<PathBuf>, Vec<PathBuf>) =
            entries.into_iter().map(|entry| entry.path).partition(|file| is_a_manifest(file));
        let is_in_a_package =
            |file: &Path| manifests.iter().filter_map(|it| it.parent()).any(|it| file.starts_with(it));
        let is_of_its_kind = |file: &&PathBuf| match is_a_source(self.path) && !self.path.is_dir() {
            true => is_a_source(file) && !is_in_a_package(file),
            false => is_a_manifest(file),
        };
        let gone = manifests.iter().chain(&others).filter(is_of_its_kind);
        match gone.filter(|file| !repository.top.join(file).exists()).collect::<Vec<_>>()[..] {
            [] => Ok(version),
            [file] if is_a_source(file) => self.load(&repository, file, self.path),
            [manifest] => self.load(&repository, manifest, Path::new(manifest.file_name().unwrap_or_default())),
            _ => Err(Failure::usage(format!(
                "`{}` lacks this package, and several of its own are gone; commit their moves one by one",
                self.revision
            ))),
        }
    }

    /// `inside` is where the revision has what the working tree has at `path`.
    fn load(&self, repository: &Repository, inside: &Path, path: &Path) -> Result<Version, Failure> {
        let commit = repository.commit(self.revision)?;
        let commit = match self.base {
            Base::Itself => commit,
            Base::MergeBase => repository.merge_base(self.revision, commit)?,
        };
        let mut host = Host::isolated(self.settings.clone(), self.common.isolation()?)?;
        let names_a_manifest = !path.is_dir() && is_a_manifest(path);
        let wanted = inside.parent().filter(|_| names_a_manifest).unwrap_or(inside);
        let files = Checkout::new(repository, &commit, wanted).map_err(|error| self.unreadable(error))?;
        let copy = files.root().join(inside);
        if !copy.is_file() && thermite_db::enclosing_package(&copy).is_none_or(|found| found != copy) {
            return Ok(Version { host, commit, package: None, files });
        }
        let mut package = Package::default();
        if !path.is_dir() && is_a_source(path) {
            // Its findings must name the file as it was given.
            host.set_file(&path.to_string_lossy(), fs::read_to_string(copy).map_err(|error| self.unreadable(error))?);
        } else {
            package = host.load(copy)?;
            package.root = path.parent().filter(|_| names_a_manifest).unwrap_or(path).into();
        }
        Ok(Version { host, commit, package: Some(package), files })
    }

    fn unreadable(&self, error: io::Error) -> Failure {
        Failure::usage(format!("cannot read {} at `{}`: {error}", self.path.display(), self.revision))
    }
}

fn is_a_manifest(path: &Path) -> bool {
    path.ends_with(MANIFEST)
}

fn is_a_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "th")
}
