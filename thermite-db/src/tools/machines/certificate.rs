//! A machine's certificate, which any drift in what it rests on voids.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use thermite_ladder::ir::Name;

use super::{
    Limits, exploring,
    model::{Model, declarations},
};
use crate::{
    base::{
        error::Error,
        graph,
        report::{Level, spelled},
        settings::Settings,
        sha256,
    },
    driver::digest,
    queries::{
        db::{Database, Db, Def, Inputs, is_prelude},
        items::kind_of,
        parts,
    },
};

const SCHEMA: &str = "thermite/machine-certificate/1";

/// Says that a machine's or a system's properties hold in every state that it can reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Certificate {
    /// Always `thermite/machine-certificate/1`.
    pub schema: String,
    /// Its name in `forge.toml`.
    pub name: String,
    /// How that is known.
    pub method: Method,
    /// The spec fns that hold.
    pub properties: Vec<String>,
    /// What is taken for granted of the events and the wires, in sentences.
    pub assumptions: Vec<String>,
    /// How many were searched.
    pub states: u64,
    /// The SHA-256 of its declaration, and of those of its machines.
    pub declaration: String,
    /// Each item that it rests on.
    pub items: BTreeMap<String, Basis>,
    /// The toolchain's version and fingerprint, and the solvers.
    pub toolchain: String,
    /// The SHA-256 of all the rest. It shows damage, and is no signature.
    pub digest: String,
}

/// An item that a certificate rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Basis {
    /// The SHA-256 of its tokens.
    pub digest: String,
    /// Its own level. A search runs the code, and so needs none.
    pub level: Level,
}

spelled! {
    /// How a machine is certified.
    Method {
        /// Every reachable state was searched.
        Exhaustive = "exhaustive",
        /// The solver proved that the properties are kept by every step.
        Inductive = "inductive",
    }
}

impl Certificate {
    /// From its file.
    pub fn read(path: &Path) -> Result<Certificate, Error> {
        let invalid = |why: String| Error::Invalid(format!("{} is no machine's certificate: {why}", path.display()));
        if !fs::metadata(path).map_err(Error::io(path))?.is_file() {
            return Err(invalid("it is not a regular file".into()));
        }
        let bytes = fs::read(path).map_err(Error::io(path))?;
        let fields: serde_json::Value = serde_json::from_slice(&bytes).map_err(|it| invalid(it.to_string()))?;
        match fields["schema"].as_str() {
            Some(SCHEMA) => serde_json::from_value(fields).map_err(|it| invalid(it.to_string())),
            other => {
                Err(invalid(format!("its schema is `{}`, and this forge reads `{SCHEMA}`", other.unwrap_or("missing"))))
            }
        }
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a certificate serializes") + "\n"
    }

    fn own_digest(&self) -> String {
        crate::base::sha256::of_document(&json!(self))
    }
}

pub(super) fn issue(db: &dyn Db, name: &str, model: &Model, method: Method, states: u64) -> Certificate {
    let is_an_item = |name: &Name| !is_prelude(name) && kind_of(db, Def::of(db, name)).is_some();
    let reached = |name: &Name| parts::dependencies(db, Def::of(db, name)).into_iter().filter(is_an_item).collect();
    let items = graph::components(model.roots.iter().cloned(), reached).into_iter().flat_map(|it| it.members);
    let level = |name: &Name| model.report.as_ref().and_then(|it| it.item(name)).map_or(Level::L0, |item| item.level);
    let basis = |name: Name| (name.to_string(), Basis { digest: digest::of_item(db, &name), level: level(&name) });
    let system = &model.system;
    let properties =
        system.machines.iter().flat_map(|it| &it.properties).chain(system.properties.iter().map(|it| &it.0));
    let certificate = Certificate {
        schema: SCHEMA.into(),
        name: name.into(),
        method,
        properties: properties.collect::<BTreeSet<_>>().into_iter().map(Name::to_string).collect(),
        assumptions: assumptions(db, name, model),
        states,
        declaration: declaration(db, name),
        items: items.map(basis).collect(),
        toolchain: toolchain(db),
        digest: String::new(),
    };
    Certificate { digest: certificate.own_digest(), ..certificate }
}

fn assumptions(db: &dyn Db, name: &str, model: &Model) -> Vec<String> {
    let mut all = Vec::new();
    for ((name, declared), machine) in model.machines.iter().zip(&model.system.machines) {
        let listed = |events: &Vec<crate::workspace::package::machines::Written>| {
            events.iter().map(|it| &*it.text).collect::<Vec<_>>().join("`, `")
        };
        all.extend(declared.events.iter().map(|events| match listed(events) {
            none if none.is_empty() => format!("`{name}` gets no event from outside"),
            some => format!("from outside, `{name}` gets only `{some}`"),
        }));
        let required = machine.assumptions(&model.system.program.definitions);
        all.extend(required.iter().map(|claim| format!("`{name}` gets an event from outside only if `{claim}`")));
    }
    for wire in declarations(db).systems.get(name).into_iter().flat_map(|system| &system.wires) {
        let faults = Some(wire.delivery().join(", "))
            .filter(|it| !it.is_empty())
            .map_or("arrive once and in order".into(), |it| format!("may be {it}, and no worse"));
        let bound = wire.capacity.map(|capacity| format!("; at most {capacity} are in flight")).unwrap_or_default();
        all.push(format!("messages from `{}` to `{}` {faults}{bound}", wire.from.text, wire.to.text));
    }
    all
}

fn declaration(db: &dyn Db, name: &str) -> String {
    let (all, system) = (declarations(db), declarations(db).systems.get(name));
    let members = system.map_or(vec![name], |system| system.machines.iter().map(|it| &*it.text).collect());
    let machines: Vec<_> = members.into_iter().map(|member| all.machines.get(member)).collect();
    sha256::of_bytes(json!([system, machines]).to_string().as_bytes())
}

fn toolchain(db: &dyn Db) -> String {
    let solver = db.services().backend.versions().remove(0);
    format!("forge {} ({}), {solver}", crate::VERSION, *crate::FINGERPRINT)
}

/// Each way in which a certificate no longer stands. If nothing has drifted the result is found again, since anyone
/// can write a certificate.
pub(crate) fn recheck(
    db: &Database,
    settings: &Settings,
    certificate: &Certificate,
    limits: &Limits,
) -> Result<Vec<String>, Error> {
    Inputs::get(db).require_readable(db)?;
    let (name, mut drift) = (&certificate.name, Vec::new());
    drift.extend(
        (certificate.digest != certificate.own_digest()).then(|| "the certificate itself has been changed".into()),
    );
    drift.extend(
        (certificate.toolchain != toolchain(db))
            .then(|| format!("it is by {}, and this is {}", certificate.toolchain, toolchain(db))),
    );
    drift.extend(
        (certificate.declaration != declaration(db, name))
            .then(|| format!("the declaration of `{name}` in forge.toml has changed")),
    );
    let changed =
        certificate.items.iter().filter(|(item, basis)| basis.digest != digest::of_item(db, &Name::new(item)));
    drift.extend(changed.map(|(item, _)| format!("`{item}` has changed, or is gone")));
    if drift.is_empty() {
        exploring::names(db, &[name])?;
        let limits = Limits { induction: certificate.method == Method::Inductive, ..limits.clone() };
        let again = exploring::explore(db, settings, name, &limits)?;
        let claims = |it: &Certificate| {
            (it.method, it.properties.clone(), it.assumptions.clone(), it.items.keys().cloned().collect::<Vec<_>>())
        };
        drift.extend(match &again.certificate {
            Some(found) if claims(found) == claims(certificate) => None,
            Some(_) => Some("explored again, it gets another certificate".into()),
            None => Some(format!("explored again, it is {}: {}", again.verdict, again.reason)),
        });
    }
    Ok(drift)
}
