//! `forge.toml` and `forge.lock`.

use std::{collections::BTreeMap, path::Path};

use super::{
    Binding, LOCK, Loaded, MANIFEST,
    dependencies::Wanted,
    document::{Checked, Document, Table, Value},
    git::Revision,
    is_package_folder, lock, rust,
    tree::Tree,
};
use crate::{
    base::sha256,
    workspace::{
        foreign::Dependency,
        policy::{Policy, SignOff},
    },
};

/// The newest version of the manifest. Every older one stays readable.
pub(super) const FORMAT: u32 = 1;

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

/// Fills in what the two files say. The lock may be absent.
pub(super) fn read(tree: &Tree, root: &Path, loaded: &mut Loaded) -> Checked<()> {
    let text = tree.read_member(root, MANIFEST)?;
    loaded.settings_files.insert(MANIFEST.into(), sha256::of_bytes(text.as_bytes()));
    read_manifest(tree, Document { name: MANIFEST, text: &text }, loaded)?;
    if tree.has_entry(&root.join(LOCK)) {
        let text = tree.read_member(root, LOCK)?;
        loaded.settings_files.insert(LOCK.into(), sha256::of_bytes(text.as_bytes()));
        lock::read(Document { name: LOCK, text: &text }, loaded)?;
    }
    Ok(())
}

fn read_manifest(
    tree: &Tree,
    document: Document,
    Loaded { package, policy, sign_offs, rust, declared, wanted, .. }: &mut Loaded,
) -> Checked<()> {
    let entries = document.parse()?;
    let top = document.top(
        &entries,
        FORMAT,
        &["format", "package", "policy", "resources", "dependencies", "sign-offs", "machines", "systems"],
    )?;
    let about = top.required("package")?.table()?;
    about.allow_only(&["name", "version", "description"])?;
    package.name = about.required("name")?.string()?.into();
    package.version = about.get("version").map(|value| value.string()).transpose()?.map(String::from);
    about.get("description").map(|value| value.string()).transpose()?;
    if let Some(table) = top.get("dependencies") {
        for value in table.table()?.values() {
            match read_package(tree, &value, &package.root)? {
                Some(package) => wanted.push(package),
                None => rust.dependencies.extend([read_crate(&value)?]),
            }
        }
    }
    if let Some(table) = top.get("sign-offs") {
        *sign_offs = table.table()?.values().map(|value| read_sign_off(&value)).collect::<Checked<_>>()?;
    }
    if let Some(resources) = top.get("resources") {
        package.resources = read_resources(&resources.table()?)?;
    }
    if let Some(table) = top.get("policy") {
        *policy = read_policy(&table.table()?)?;
    }
    *declared = super::machines::read(&top)?;
    Ok(())
}

fn read_policy(table: &Table) -> Checked<Policy> {
    table.allow_only(&[
        "min-level",
        "mutation-floor",
        "max-slag",
        "max-loose",
        "require-sign-off",
        "require-sandbox",
    ])?;
    let flag = |key| table.get(key).map(|value| value.flag()).transpose();
    Ok(Policy {
        min_level: table.get("min-level").map(|value| value.level()).transpose()?,
        mutation_floor: table.get("mutation-floor").map(|value| value.share()).transpose()?,
        max_slag: table.get("max-slag").map(|value| value.number()).transpose()?,
        max_loose: table.get("max-loose").map(|value| value.number()).transpose()?,
        requires_sign_off: flag("require-sign-off")?.unwrap_or(false),
        requires_sandbox: flag("require-sandbox")?,
    })
}

fn read_sign_off(value: &Value) -> Checked<(String, SignOff)> {
    let table = value.table()?;
    table.allow_only(&["by", "hash"])?;
    let (by, hash) = (table.required("by")?.string()?.into(), table.required("hash")?.string()?.into());
    Ok((value.key.into(), SignOff { by, hash }))
}

/// `None` if it names a crate.
fn read_package(tree: &Tree, value: &Value, root: &Path) -> Checked<Option<Wanted>> {
    let Ok(table) = value.table() else { return Ok(None) };
    let text = |key| table.get(key).map(|value| value.string().map(String::from)).transpose();
    let (path, repository) = (text("path")?, text("git")?);
    if repository.is_none() && !path.as_ref().is_some_and(|path| is_package_folder(tree, &root.join(path))) {
        let manifest = |path: &String| root.join(rust::join(&rust::from_root(tree, root, path), rust::CARGO));
        let Some(absent) = path.filter(|path| !tree.has_entry(&manifest(path))) else { return Ok(None) };
        let fault = value.fault(format!("there is no package or crate at `{absent}`"));
        return Err(fault.suggesting(rust::PATH_HELP).into());
    }
    table.allow_only(if repository.is_some() { &["git", "rev", "path"] } else { &["path"] })?;
    let key = value.key.replace('-', "_");
    let is_a_name = thermite_syntax::tokens(&key)
        .map(|(kind, range)| (kind, usize::from(range.len())))
        .eq([(thermite_syntax::SyntaxKind::IDENT, key.len())]);
    if !is_a_name || thermite_ladder::ir::IntTy::ALL.iter().any(|ty| ty.name() == key) {
        let fault = value.fault(format!("`{}` cannot stand before `::`, so it cannot name a package", value.key));
        return Err(fault.suggesting("choose another key").into());
    }
    let unfixed = || {
        value
            .fault(format!("`{}` has a `git` and no `rev`", value.key))
            .suggesting("add `rev = \"..\"`, a commit or a tag")
    };
    let revision = |repository| Checked::Ok(Revision { repository, rev: text("rev")?.ok_or_else(unfixed)? });
    let git = repository.map(revision).transpose()?;
    Ok(Some(Wanted { key: key.into(), path: path.unwrap_or_default(), git, location: value.location() }))
}

fn read_crate(value: &Value) -> Checked<(String, Dependency)> {
    if !is_word(value.key, &['_', '-']) || value.key.starts_with(|first: char| !first.is_ascii_alphabetic()) {
        return Err(value.fault(format!("`{}` cannot name a crate", value.key)).into());
    }
    if let Ok(version) = value.string() {
        return Ok((value.key.into(), Dependency { version: Some(version.into()), ..Dependency::default() }));
    }
    let misshapen = || value.must_be("a version, as in \"1.2\", or a table with a `version`, a `path` or a `git`");
    let table = value.table().map_err(|_| misshapen())?;
    table.allow_only(&["version", "path", "package", "features", "default-features", "git"])?;
    let text = |key| table.get(key).map(|value| value.string().map(String::from)).transpose();
    let dependency = Dependency {
        version: text("version")?,
        path: text("path")?,
        package: text("package")?,
        features: table.get("features").map(|value| value.strings()).transpose()?,
        default_features: table.get("default-features").map(|value| value.flag()).transpose()?,
    };
    let has_source = dependency.version.is_some() || dependency.path.is_some();
    has_source.then(|| (value.key.into(), dependency)).ok_or_else(misshapen)
}

fn read_resources(resources: &Table) -> Checked<BTreeMap<String, Binding>> {
    let document = resources.document;
    let mut bindings = BTreeMap::new();
    for (key, value) in resources.entries {
        let name: &str = key.get_ref();
        if STREAMS.contains(&name) {
            return Err(document.fault(key.span(), format!("`{name}` is a stream, and cannot be bound")).into());
        }
        if name.starts_with(|first: char| first.is_ascii_digit()) || !is_word(name, &['_']) {
            return Err(document
                .fault(key.span(), format!("`{name}` is not a name that an effect row can hold"))
                .into());
        }
        let misshapen = || {
            let fault = document.fault(value.span(), format!("`{name}` must be bound to one path or one host"));
            fault.suggesting(format!("write `{name} = {{ path = \"..\" }}` or `{name} = {{ host = \"..\" }}`"))
        };
        let target = Value { document, key: name, value }.table().map_err(|_| misshapen())?;
        target.allow_only(&["path", "host"])?;
        let binding = match (target.get("path"), target.get("host")) {
            (Some(path), None) => Binding::Path(path.string()?.into()),
            (None, Some(host)) => Binding::Host(host.string()?.into()),
            _ => return Err(misshapen().into()),
        };
        bindings.insert(name.into(), binding);
    }
    Ok(bindings)
}

pub(super) fn is_word(text: &str, punctuation: &[char]) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(&c))
}
