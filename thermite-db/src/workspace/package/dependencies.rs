//! Reads the Thermite packages that one depends on, at any depth.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use thermite_ladder::ir::{Name, builtin::PRELUDE_PACKAGE};

use super::{
    Contents, LOCK, Loaded, MANIFEST, Package, document::Checked, git, is_package_folder, read_folder, rust, tree::Tree,
};
use crate::{
    base::{
        error::Error,
        files::lies_within,
        report::{Finding, FindingKind, Location},
        sha256,
    },
    workspace::{
        foreign::Rust,
        policy::{Policy, SignOff},
    },
};

const MAX_PACKAGES: usize = 256;

/// What is known of a package that was loaded, besides its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct About {
    pub(crate) package: Package,
    pub(crate) sign_offs: BTreeMap<String, SignOff>,
    /// The hashes of `forge.toml` and `forge.lock`.
    pub(crate) settings_files: BTreeMap<String, String>,
    /// It is read only by a review and an audit, so nothing in it can change a verdict.
    pub(crate) reviews_file: Option<PathBuf>,
    pub(crate) declared: super::machines::Declared,
    /// Whether its sources are there only for an editor to find its way in. Nothing is checked then.
    pub(crate) is_broken: bool,
    /// Its folder is then only a name.
    pub(crate) is_in_memory: bool,
}

impl About {
    pub(crate) fn folder_to_write(&self) -> Result<&Path, Error> {
        let refusal = || Error::Invalid("this package was given in memory, so it has no folder to write to".into());
        (!self.is_in_memory).then_some(&*self.package.root).ok_or_else(refusal)
    }
}

/// An entry of `[dependencies]` that names a Thermite package.
#[derive(Clone)]
pub(super) struct Wanted {
    pub(super) key: Name,
    /// From the folder of the manifest, or from the top of the repository.
    pub(super) path: String,
    pub(super) git: Option<git::Revision>,
    pub(super) location: Location,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Dependencies {
    /// The package behind each key of the `[dependencies]` of the one in hand.
    pub(crate) uses: BTreeMap<Name, Name>,
    /// A package is named by the key that is nearest to the one in hand.
    pub(crate) all: BTreeMap<Name, Dependency>,
    /// Those that the lock does not pin as they are, each with whether it pins them at all.
    pub(crate) unpinned: BTreeMap<Name, bool>,
    /// A finding for each that differs from its pin. It has been read all the same.
    pub(crate) changed: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dependency {
    pub(crate) uses: BTreeMap<Name, Name>,
    /// The hash of its manifest, its sources and its Rust.
    pub(crate) digest: String,
    /// As its user's manifest gives it: a path, or a repository and a revision.
    pub(crate) origin: String,
    /// What the paths of its files start with.
    pub(crate) folder: String,
    pub(crate) about: About,
    pub(crate) policy: Policy,
    pub(crate) rust: Rust,
}

/// A package that has been read.
struct Node {
    name: Name,
    loaded: Loaded,
    real_folder: PathBuf,
    /// As findings give it.
    folder: String,
    origin: String,
    /// The top of the checkout that holds it, if it is from git.
    checkout: Option<PathBuf>,
    digest: String,
    /// The position of each dependency, after its key.
    uses: Vec<(Wanted, usize)>,
}

impl Node {
    fn place(&self, location: &Location) -> Location {
        Location { file: self.path_of(&location.file), ..location.clone() }
    }

    fn path_of(&self, file: &str) -> String {
        if self.folder.is_empty() { file.into() } else { format!("{}/{file}", self.folder) }
    }

    fn placed(&self, fault: Finding) -> Finding {
        Finding { location: fault.location.as_ref().map(|it| self.place(it)), ..fault }
    }

    fn fault(&self, wanted: &Wanted, message: String, help: impl Into<String>) -> Box<Finding> {
        Finding::new(FindingKind::Package, message).at(self.place(&wanted.location)).suggesting(help).into()
    }
}

/// As under a broken manifest, no source is checked while a dependency cannot be had.
pub(super) fn with_all(tree: &Tree, loaded: Loaded, cache: Option<&Path>) -> Loaded {
    if loaded.wanted.is_empty() || !loaded.faults.is_empty() {
        return loaded;
    }
    let real_folder = tree.canonicalize(&loaded.package.root.join(".")).unwrap_or_default();
    let (name, folder, origin, checkout, digest, uses) = Default::default();
    let mut nodes = vec![Node { name, loaded, real_folder, folder, origin, checkout, digest, uses }];
    let order = read_all(tree, &mut nodes, cache).and_then(|()| in_order(&nodes));
    let mut root = std::mem::take(&mut nodes[0].loaded);
    match order {
        Ok(order) => order.into_iter().for_each(|at| add(&mut root, &nodes, at)),
        Err(fault) => (root.files, root.faults) = (BTreeMap::new(), vec![*fault]),
    }
    root
}

fn read_all(tree: &Tree, nodes: &mut Vec<Node>, cache: Option<&Path>) -> Checked<()> {
    let mut user = 0;
    while user < nodes.len() {
        for wanted in nodes[user].loaded.wanted.clone() {
            let at = read_one(tree, nodes, user, &wanted, cache)?;
            nodes[user].uses.push((wanted, at));
        }
        user += 1;
    }
    Ok(())
}

/// Gives its position.
fn read_one(tree: &Tree, nodes: &mut Vec<Node>, user: usize, wanted: &Wanted, cache: Option<&Path>) -> Checked<usize> {
    let (user, Wanted { key, path, .. }) = (&nodes[user], wanted);
    let (base, checkout) = match &wanted.git {
        Some(_) if matches!(tree, Tree::Memory(_)) => {
            let message = format!("`{key}` is in git, and a workspace in memory fetches nothing");
            return Err(user.fault(wanted, message, "give its files too, and name their folder with `path`"));
        }
        Some(revision) => {
            let unfetched =
                |why| user.fault(wanted, format!("cannot fetch `{key}`: {why}"), "check its `git` and its `rev`");
            let top = revision.checkout(&user.real_folder, cache).map_err(unfetched)?;
            (top.clone(), Some(top))
        }
        None => (user.real_folder.clone(), user.checkout.clone()),
    };
    let real_folder = tree.canonicalize(&base.join(path)).filter(|folder| is_package_folder(tree, folder));
    let Some(real_folder) = real_folder.filter(|it| checkout.as_ref().is_none_or(|top| lies_within(it, top))) else {
        let message =
            format!("the repository holds no package for `{key}`: there is no {} in it", rust::join(path, MANIFEST));
        return Err(user.fault(wanted, message, "`path` names a folder of the repository that has a forge.toml"));
    };
    if let Some(known) = nodes.iter().position(|node| node.real_folder == real_folder) {
        return Ok(known);
    }
    let loaded = read_folder(tree, &real_folder);
    let digest = digest(tree, &loaded);
    let origin = wanted.git.as_ref().map_or(path.clone(), ToString::to_string);
    match nodes.iter().position(|node| node.name == *key) {
        Some(twin) if nodes[twin].digest == digest => return Ok(twin),
        Some(other) => {
            let message =
                format!("two different packages are called `{key}`: `{}` and `{origin}`", nodes[other].origin);
            return Err(user.fault(
                wanted,
                message,
                "depend on one copy of it everywhere, or give one of them another key",
            ));
        }
        None if key == PRELUDE_PACKAGE || key == "std" => {
            return Err(user.fault(wanted, format!("`{key}` comes with the toolchain"), "choose another key"));
        }
        None if nodes.len() > MAX_PACKAGES => {
            return Err(user.fault(
                wanted,
                format!("there are more than {MAX_PACKAGES} dependencies"),
                "merge some of them",
            ));
        }
        None => {}
    }
    let relative = rust::join(&user.folder, &rust::from_root(tree, &user.real_folder, path));
    // A link on the way may make `..` mean another folder than it seems to.
    let is_plain = checkout.is_none()
        && tree.canonicalize(&nodes[0].real_folder.join(&relative)).is_some_and(|it| it == real_folder);
    let folder = if is_plain { relative } else { real_folder.to_string_lossy().into() };
    let node = Node { name: key.clone(), loaded, real_folder, folder, origin, checkout, digest, uses: Vec::new() };
    if let Some(fault) = node.loaded.faults.first() {
        return Err(node.placed(fault.clone()).into());
    }
    nodes.push(node);
    Ok(nodes.len() - 1)
}

/// Neither line endings nor a byte order mark count, since a checkout may change them.
fn digest(tree: &Tree, loaded: &Loaded) -> String {
    let manifest = tree.read_member(&loaded.package.root, MANIFEST);
    let of_text = |text: &Contents| {
        let text = text.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
        sha256::of_bytes(text.replace("\r\n", "\n").as_bytes())
    };
    let texts = loaded.files.iter().map(|(path, text)| (path.clone(), of_text(text)));
    let all = texts.chain([(MANIFEST.into(), of_text(&manifest))]).chain(loaded.rust.hashes());
    sha256::of_bytes(all.map(|(path, hash)| format!("{hash}  {path}\n")).collect::<String>().as_bytes())
}

/// Each package after those that it depends on.
fn in_order(nodes: &[Node]) -> Checked<Vec<usize>> {
    fn visit(nodes: &[Node], at: usize, way: &mut Vec<usize>, done: &mut Vec<usize>) -> Checked<()> {
        way.push(at);
        for (wanted, next) in &nodes[at].uses {
            if let Some(start) = way.iter().position(|it| it == next) {
                let names =
                    Vec::from_iter(way[start..].iter().chain([next]).map(|&it| &*nodes[it].loaded.package.name));
                let message = format!("packages depend on each other in a cycle: {}", names.join(" -> "));
                return Err(nodes[at].fault(
                    wanted,
                    message,
                    "move what they share to a package that depends on none of them",
                ));
            } else if !done.contains(next) {
                visit(nodes, *next, way, done)?;
            }
        }
        done.extend(way.pop());
        Ok(())
    }
    let mut done = Vec::new();
    visit(nodes, 0, &mut Vec::new(), &mut done).map(|()| done)
}

fn add(root: &mut Loaded, nodes: &[Node], at: usize) {
    let node @ Node { name, loaded, digest, .. } = &nodes[at];
    let uses = node.uses.iter().map(|(wanted, used)| (wanted.key.clone(), nodes[*used].name.clone())).collect();
    if at == 0 {
        root.dependencies.uses = uses;
        return;
    }
    match root.pins.get(name.as_str()) {
        Some((pinned, _)) if pinned == digest => {}
        pin => {
            root.dependencies.unpinned.insert(name.clone(), pin.is_some());
            root.dependencies.changed.extend(pin.map(|(_, location)| {
                let message = format!("the dependency `{name}` has changed since {LOCK} pinned it");
                let help = "read the change, and accept it with `forge lock`; or restore the dependency";
                Finding::new(FindingKind::Package, message).at(location.clone()).suggesting(help)
            }));
        }
    }
    for (path, contents) in &loaded.files {
        let contents = contents.clone().map_err(|fault| node.placed(*fault).into());
        root.dependency_files.push((name.clone(), node.path_of(path), contents));
    }
    let (digest, origin, folder) = (digest.clone(), node.origin.clone(), node.folder.clone());
    let (about, policy, rust) = (loaded.about(), loaded.policy, loaded.rust.clone());
    root.dependencies.all.insert(name.clone(), Dependency { uses, digest, origin, folder, about, policy, rust });
}
