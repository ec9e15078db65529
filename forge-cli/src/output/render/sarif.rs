//! A report as a SARIF 2.1.0 log.

mod fingerprint;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    os::unix::ffi::OsStrExt,
    path::Path,
};

use percent_encoding::percent_encode;
use serde::Serialize;
use serde_json::{Value, json};
use thermite_db::{Finding, FindingKind, Location, Package, Report};

use crate::output::answer::{Answer, Fault};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

#[derive(Serialize)]
pub struct Sarif {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Value; 1],
    #[serde(skip)]
    fault: Option<Fault>,
}

impl Sarif {
    pub fn new(report: &Report, package: &Package) -> Sarif {
        let findings: Vec<&Finding> = report.all_findings().collect();
        let kinds: BTreeSet<FindingKind> = findings.iter().map(|finding| finding.kind).collect();
        let rules: Vec<Value> = kinds.into_iter().map(rule).collect();
        // Code scanning drops a result that has no place.
        let has_manifest = package.root.join("forge.toml").exists() && !package.root.as_os_str().is_empty();
        let home = report.items.first().filter(|_| !has_manifest).map_or("forge.toml", |item| &item.file);
        let mut hashes = BTreeMap::new();
        let with_fingerprint = |finding: &&Finding| {
            let (file, line) = finding.location.as_ref().map_or((home, 1), |at| (&at.file, at.line));
            let of_lines = hashes.entry(file.to_owned()).or_insert_with(|| fingerprints(&package.root.join(file)));
            let mut result = result(finding, &package.root, home);
            let hash = of_lines.get(line as usize - 1).or(of_lines.last());
            result["partialFingerprints"] = json!({ "primaryLocationLineHash": hash });
            result
        };
        let results: Vec<Value> = findings.iter().map(with_fingerprint).collect();
        let driver = json!({ "name": "forge", "version": thermite_db::VERSION, "rules": rules });
        let properties = json!({ "passed": report.passed, "level": report.level, "battery": report.battery });
        let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results, "properties": properties });
        Sarif { schema: SCHEMA, version: "2.1.0", runs: [run], fault: report.fault() }
    }
}

fn rule(kind: FindingKind) -> Value {
    let meaning = json!({ "text": kind.meaning() });
    let help = format!("{} Run `forge check` for the report, and `forge skill` for the language.", kind.meaning());
    json!({ "id": kind, "shortDescription": meaning, "fullDescription": meaning, "help": { "text": help } })
}

/// A finding may be that its file cannot be read, is too large, or is a pipe. Such a file counts as empty.
fn fingerprints(file: &Path) -> Vec<String> {
    const MAX_BYTES: u64 = 64 << 20;
    let is_readable = fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES);
    let bytes = is_readable.then(|| fs::read(file).ok()).flatten().unwrap_or_default();
    fingerprint::of_lines(&String::from_utf8_lossy(&bytes))
}

fn result(finding: &Finding, root: &Path, home: &str) -> Value {
    let level = match finding.kind {
        FindingKind::StrongerContract | FindingKind::UnresolvedCall => "note",
        FindingKind::Degraded => "warning",
        _ => "error",
    };
    let mut place = finding.location.as_ref().map_or_else(
        || json!({ "physicalLocation": { "artifactLocation": artifact(root, home), "region": { "startLine": 1 } } }),
        |location| located(root, location),
    );
    if let Some(address) = &finding.address {
        place["logicalLocations"] = json!([{ "fullyQualifiedName": address }]);
    }
    let related = finding.notes.iter().enumerate().map(|(id, note)| {
        let mut place = located(root, &note.location);
        (place["id"], place["message"]) = (json!(id), message(&note.message));
        place
    });
    let related: Vec<Value> = related.collect();
    json!({ "ruleId": finding.kind, "level": level, "message": message(&super::in_words(finding)), "locations": [place], "relatedLocations": related })
}

/// Brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

fn located(root: &Path, at: &Location) -> Value {
    let region =
        json!({ "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column });
    json!({ "physicalLocation": { "artifactLocation": artifact(root, &at.file), "region": region } })
}

/// Relative to the current folder, if the file lies under that.
fn artifact(root: &Path, file: &str) -> Value {
    let path = std::path::absolute(root.join(file)).unwrap_or_else(|_| root.join(file));
    let relative = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    let escaped = percent_encode(relative.unwrap_or(&path).as_os_str().as_bytes(), super::ESCAPED_IN_A_PATH);
    json!({ "uri": format!("{}{escaped}", if relative.is_some() { "" } else { "file://" }) })
}

impl Answer for Sarif {
    fn text(&self) -> String {
        json!(self).to_string()
    }

    fn fault(&self) -> Option<Fault> {
        self.fault
    }
}
