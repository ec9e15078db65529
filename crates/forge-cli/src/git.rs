//! A package as a git revision has it. The repository, its index and its working tree are only read.

use std::{
    ffi::OsStr,
    fs,
    io::{self, BufRead, BufReader, Read, Seek, Write},
    os::unix::{ffi::OsStrExt, fs::symlink},
    path::{Component, Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;
use thermite_db::{Host, Package, Settings};

use crate::{answer::Failure, args::Common};

const MANIFEST: &str = "forge.toml";
const LINK: &str = "120000";

pub struct Version {
    pub host: Host,
    pub commit: String,
    /// `None` if the revision does not have it. Its `root` is that of the working tree.
    pub package: Option<Package>,
    _files: Option<TempDir>,
}

struct Repository {
    top: PathBuf,
}

struct Blob {
    id: String,
    is_link: bool,
    /// From the top of the repository.
    path: PathBuf,
}

/// The version to compare with. If the revision lacks the package, and just one of its own is gone, that has been moved.
pub fn load_older(path: &Path, revision: &str, common: &Common, settings: Settings) -> Result<Version, Failure> {
    let (repository, inside) = Repository::around(path)?;
    let version = load_from(&repository, inside, path, revision, common, settings.clone())?;
    let manifests = || repository.blobs(&version.commit, Path::new("")).into_iter().flatten().map(|blob| blob.path);
    let is_gone = |file: &PathBuf| file.ends_with(MANIFEST) && !repository.top.join(file).exists();
    let may_have_moved = version.package.is_none() && (path.is_dir() || path.ends_with(MANIFEST));
    let gone: Vec<PathBuf> = if may_have_moved { manifests().filter(is_gone).collect() } else { Vec::new() };
    match &gone[..] {
        [] => Ok(version),
        [manifest] => load_from(&repository, manifest.clone(), Path::new(MANIFEST), revision, common, settings),
        _ => Err(Failure::usage(format!(
            "`{revision}` lacks this package, and several of its own are gone; commit their moves one by one"
        ))),
    }
}

/// `path` is a package or a lone file, in the working tree.
pub fn load(path: &Path, revision: &str, common: &Common, settings: Settings) -> Result<Version, Failure> {
    let (repository, inside) = Repository::around(path)?;
    load_from(&repository, inside, path, revision, common, settings)
}

/// `inside` is where the revision has it.
fn load_from(
    repository: &Repository,
    inside: PathBuf,
    path: &Path,
    revision: &str,
    common: &Common,
    settings: Settings,
) -> Result<Version, Failure> {
    let (commit, mut host) = (repository.commit(revision)?, Host::isolated(settings, common.isolation()?)?);
    let unreadable =
        |error: io::Error| Failure::usage(format!("cannot read {} at `{revision}`: {error}", path.display()));
    let is_a_file = |name: &str| !path.is_dir() && path.to_string_lossy().ends_with(name);
    let (folder, files) = (inside.parent().unwrap_or(&inside), tempfile::tempdir().map_err(unreadable)?);
    let wanted = if is_a_file(".toml") || is_a_file(".json") { folder } else { &inside };
    repository.copy(&commit, wanted, files.path()).map_err(unreadable)?;
    let copy = files.path().join(&inside);
    if !copy.is_file() && thermite_db::enclosing_package(&copy).is_none_or(|found| found != copy) {
        return Ok(Version { host, commit, package: None, _files: None });
    }
    let mut package = Package::default();
    if is_a_file(".th") {
        // Its findings must name the file as it was given.
        host.set_file(&path.to_string_lossy(), fs::read_to_string(copy).map_err(unreadable)?);
    } else {
        package = host.load(copy)?;
        package.root = if wanted == inside { path } else { path.parent().unwrap_or(path) }.into();
    }
    Ok(Version { host, commit, package: Some(package), _files: Some(files) })
}

fn git(folder: &Path, words: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A hook is given these, for another folder than this one.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("LC_ALL", "C");
    command.arg("--literal-pathspecs").arg("-C").arg(folder).args(words).stdin(Stdio::null());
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

impl Repository {
    /// Also gives the path from its top. The last part of `path` need not exist.
    fn around(path: &Path) -> Result<(Repository, PathBuf), Failure> {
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
        let top = PathBuf::from(OsStr::from_bytes(&top));
        let inside = real.strip_prefix(&top).map_err(|_| outside())?.into();
        Ok((Repository { top }, inside))
    }

    fn commit(&self, revision: &str) -> Result<String, Failure> {
        let words = ["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
        let id = output(&mut git(&self.top, &words)).map(|id| String::from_utf8_lossy(&id).into_owned());
        id.ok().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).ok_or_else(|| {
            let hint = if revision == "HEAD" {
                "nothing is committed yet"
            } else {
                "name a commit, a branch or a tag that is fetched"
            };
            Failure::usage(format!("git knows no revision `{revision}`; {hint}"))
        })
    }

    /// Copies what lies under `part`; or everything, if a link or a path in it may lead elsewhere.
    fn copy(&self, commit: &str, part: &Path, to: &Path) -> io::Result<()> {
        let (mut links, mut blobs) = (Vec::new(), self.blobs(commit, part)?);
        self.write(&blobs, to, &mut links)?;
        let names_a_parent = |blob: &Blob| {
            let is_a_manifest = blob.path.extension().is_some_and(|it| it == "toml" || it == "json");
            is_a_manifest && fs::read_to_string(to.join(&blob.path)).is_ok_and(|text| text.contains("../"))
        };
        if blobs.iter().any(|blob| blob.is_link || names_a_parent(blob)) {
            blobs = self.blobs(commit, Path::new(""))?;
            blobs.retain(|blob| !blob.path.starts_with(part));
            self.write(&blobs, to, &mut links)?;
        }
        // Last, so that nothing is written through one.
        let in_the_copy =
            |target: &PathBuf| target.strip_prefix(&self.top).map_or(target.clone(), |inside| to.join(inside));
        links.iter().try_for_each(|(target, link)| symlink(in_the_copy(target), link))
    }

    fn blobs(&self, commit: &str, part: &Path) -> io::Result<Vec<Blob>> {
        let mut command = git(&self.top, &["ls-tree", "-r", "-z", commit, "--"]);
        let listing = output(command.args(Some(part).filter(|part| !part.as_os_str().is_empty())))?;
        let blob = |line: &[u8]| {
            let (head, name) = line.split_at(memchr::memchr(b'\t', line)?);
            let [mode, "blob", id] = str::from_utf8(head).ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
            let path = PathBuf::from(OsStr::from_bytes(&name[1..]));
            let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            stays_inside.then(|| Blob { id: id.into(), is_link: mode == LINK, path })
        };
        Ok(listing.split(|byte| *byte == 0).filter_map(blob).collect())
    }

    /// Links are not made, but added to `links` after their targets.
    fn write(&self, blobs: &[Blob], to: &Path, links: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
        let mut ids = tempfile::tempfile()?;
        ids.write_all(blobs.iter().map(|blob| format!("{}\n", blob.id)).collect::<String>().as_bytes())?;
        ids.rewind()?;
        let mut child = git(&self.top, &["cat-file", "--batch"]).stdin(ids).stdout(Stdio::piped()).spawn()?;
        let mut stream = BufReader::new(child.stdout.take().expect("it is piped"));
        let written = blobs.iter().try_for_each(|blob| {
            let (mut head, path) = (String::new(), to.join(&blob.path));
            stream.read_line(&mut head)?;
            let size = head.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
            let size =
                size.ok_or_else(|| io::Error::other(format!("git lacks the contents of {}", blob.path.display())))?;
            let (mut contents, mut target) = (stream.by_ref().take(size), Vec::new());
            fs::create_dir_all(path.parent().unwrap_or(to))?;
            if blob.is_link {
                contents.read_to_end(&mut target)?;
                links.push((OsStr::from_bytes(&target).into(), path));
            } else {
                io::copy(&mut contents, &mut fs::File::create(path)?)?;
            }
            stream.read_exact(&mut [0])
        });
        drop(stream);
        child.wait().and(written)
    }
}
