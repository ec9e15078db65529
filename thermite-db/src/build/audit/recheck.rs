//! Holds an earlier build's manifest against its artifact, and against a fresh build of the sources.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Manifest, Statement};
use crate::{
    base::{
        error::Error,
        report::{Level, Report, spelled},
        settings::Settings,
        sha256,
    },
    build::compile::{Build, LIBRARY_MANIFEST, MANIFEST_SUFFIX, Target, crate_files},
};

/// The answer of [`crate::Host::recheck`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recheck {
    /// Always `thermite/recheck/1`.
    pub schema: String,
    /// Whether the package builds, and nothing has drifted.
    pub passed: bool,
    /// Causes before their effects.
    pub drift: Vec<Drift>,
    /// The fresh check.
    pub report: Report,
}

/// One thing that is not as the manifest says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Drift {
    /// Where it lies.
    pub kind: DriftKind,
    /// A file, or a field of the manifest.
    pub what: String,
    /// What the manifest says, if anything.
    pub recorded: Option<String>,
    /// What is there, if anything.
    pub found: Option<String>,
}

spelled! {
    /// Where a drift lies.
    DriftKind {
        /// The manifest has been changed since it was written.
        Manifest = "manifest",
        /// A source file differs, is new, or is gone.
        SourceWording = "source",
        /// The toolchain, a solver, rustc, cargo's configuration or a published crate differs.
        Tool = "tool",
        /// The artifact on disk is not the one that the manifest names.
        Artifact = "artifact",
        /// The sources now give another verdict or another contract.
        Statement = "statement",
        /// The sources now build to another artifact.
        Rebuild = "rebuild",
    }
}

/// A manifest as it is on disk. It is read loosely, since any part of it may be what has changed.
pub(crate) struct Recorded {
    manifest: Value,
    target: Target,
    artifact: PathBuf,
}

impl Recorded {
    pub(crate) fn read(path: &Path, artifact: Option<&Path>) -> Result<Recorded, Error> {
        let invalid = |why: String| Error::Invalid(format!("{} {why}", path.display()));
        let bytes = read_file(path).map_err(Error::io(path))?;
        let manifest: Value = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
            .map_err(|error| {
                invalid(format!(
                    "is not a manifest: {error}; name the {MANIFEST_SUFFIX} or {LIBRARY_MANIFEST} of a build"
                ))
            })?;
        match manifest["schema"].as_str() {
            Some(Manifest::SCHEMA) => {}
            Some(newer) if newer.starts_with("thermite/manifest/") => {
                return Err(invalid(format!("has the format {newer}; update the toolchain")));
            }
            _ => return Err(invalid("is not a manifest that `forge build` wrote".into())),
        }
        let target = Target::deserialize(&manifest["target"])
            .map_err(|error| invalid(format!("has no valid `target`: {error}")))?;
        let beside = match target {
            Target::Binary { .. } => path.to_str().and_then(|path| path.strip_suffix(MANIFEST_SUFFIX)).map(Path::new),
            Target::Library | Target::Kernel => path.parent(),
        };
        let artifact = artifact
            .or(beside)
            .ok_or_else(|| invalid("is not named after a binary; name that with --artifact".into()))?;
        Ok(Recorded { manifest, target, artifact: artifact.into() })
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    /// What cannot be read stays as it is, and then shows as drift.
    pub(crate) fn settings(&self, current: &Settings) -> Settings {
        let toolchain = &self.manifest["toolchain"];
        let budget = toolchain["budget_seconds"].as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Settings {
            budget: budget.unwrap_or(current.budget),
            level: Level::deserialize(&toolchain["aimed_at"])
                .ok()
                .filter(|level| *level >= Level::L2)
                .unwrap_or(current.level),
            mutation_floor: toolchain["mutation_floor"].as_f64().filter(|floor| (0.0..=1.0).contains(floor)),
            lean: toolchain["lean"].is_string(),
            battery: true,
            cache_dir: None,
            ..current.clone()
        }
    }

    pub(crate) fn compare(&self, (build, statement): (Build, Statement)) -> Recheck {
        let mut drift = Vec::new();
        let mut note = |kind, what: &str, recorded: Option<&str>, found: Option<&str>| {
            let [recorded, found] = [recorded, found].map(|text| text.map(String::from));
            drift.extend((recorded != found).then(|| Drift { kind, what: what.into(), recorded, found }));
        };
        note(
            DriftKind::Manifest,
            "digest",
            self.manifest["digest"].as_str(),
            Some(&sha256::of_document(&self.manifest)),
        );
        for (path, recorded) in self.artifact_files() {
            note(
                DriftKind::Artifact,
                &path.to_string_lossy(),
                recorded,
                read_file(&path).ok().map(|it| sha256::of_bytes(&it)).as_deref(),
            );
        }
        let fresh = match &build.artifact {
            Some(artifact) => artifact.manifest().to_value(),
            None => serde_json::to_value(statement).expect("a statement serializes"),
        };
        let [recorded, fresh] = [&self.manifest, &fresh].map(flattened);
        let is_same_build = recorded.get("build.sha256") == fresh.get("build.sha256");
        for field in recorded.keys().chain(fresh.keys().filter(|field| !recorded.contains_key(*field))) {
            let (kind, what) = match field.split_once('.').unwrap_or((field, "")) {
                ("digest" | "schema", _) => continue,
                ("build", _) if build.artifact.is_none() => continue,
                // It only explains another binary: a wrapper such as a compiler cache changes nothing.
                ("build", part) if part.starts_with("cargo_config") && is_same_build => continue,
                ("sources", path) => (DriftKind::SourceWording, path),
                ("build", part) if part == "sha256" || part.starts_with("files") => (DriftKind::Rebuild, part),
                ("toolchain" | "build", part) => (DriftKind::Tool, part),
                _ => (DriftKind::Statement, field.as_str()),
            };
            note(kind, what, recorded.get(field).map(String::as_str), fresh.get(field).map(String::as_str));
        }
        drift.sort();
        Recheck {
            schema: "thermite/recheck/1".into(),
            passed: build.report.is_buildable() && drift.is_empty(),
            drift,
            report: build.report,
        }
    }

    /// Each with its recorded hash, which a file that was added since has not.
    fn artifact_files(&self) -> Vec<(PathBuf, Option<&str>)> {
        let build = &self.manifest["build"];
        match self.target {
            Target::Binary { .. } => vec![(self.artifact.clone(), build["sha256"].as_str())],
            Target::Library | Target::Kernel => {
                let recorded = build["files"].as_object().into_iter().flatten().map(|(path, _)| path.clone());
                let paths: BTreeSet<String> = recorded.chain(crate_files(&self.artifact)).collect();
                paths.iter().map(|path| (self.artifact.join(path), build["files"][path].as_str())).collect()
            }
        }
    }
}

/// Opening a FIFO would block.
fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    if fs::metadata(path)?.is_file() { fs::read(path) } else { Err(std::io::Error::other("it is not a regular file")) }
}

/// Each leaf by its path. An entry of a list goes by its name, so that a new one does not shift the others.
fn flattened(value: &Value) -> BTreeMap<String, String> {
    let (mut leaves, mut pending) = (BTreeMap::new(), vec![(String::new(), value)]);
    while let Some((path, value)) = pending.pop() {
        let below = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        match value {
            Value::Object(fields) => pending.extend(fields.iter().map(|(name, field)| (below(name), field))),
            Value::Array(entries) if entries.iter().all(Value::is_object) => {
                let mut seen = BTreeMap::new();
                for entry in entries {
                    let name =
                        ["item", "what", "name", "address"].iter().find_map(|key| entry[key].as_str()).unwrap_or("?");
                    let count = *seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
                    pending.push((if count == 1 { below(name) } else { below(&format!("{name}#{count}")) }, entry));
                }
            }
            Value::String(text) => _ = leaves.insert(path, text.clone()),
            Value::Null => {}
            _ => _ = leaves.insert(path, value.to_string()),
        }
    }
    leaves
}
