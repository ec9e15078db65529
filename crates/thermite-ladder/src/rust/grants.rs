//! What an effect row lets a thread do, once its names are bound.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{IpAddr, SocketAddr},
};

use crate::ir::{Effect, Effects, Resource};

/// What the C library reads to look up a host's name: its settings, and the libraries that those may name.
pub const RESOLVER_PATHS: [&str; 10] = [
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
];

/// What the bare names in rows stand for. One that is not here grants nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub paths: BTreeMap<String, String>,
    pub hosts: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grants {
    /// `fx *`, which leaves all the rest unset.
    pub everything: bool,
    pub stdin: bool,
    pub stdout: bool,
    pub stderr: bool,
    pub read: BTreeSet<String>,
    pub write: BTreeSet<String>,
    pub hosts: BTreeSet<String>,
    pub time: bool,
    pub rand: bool,
    pub term: bool,
    /// Ending the process, which `panic` allows.
    pub exit: bool,
}

impl Grants {
    pub fn of(effects: &Effects, resources: &Resources) -> Grants {
        let Effects::Row(row) = effects else { return Grants { everything: true, ..Grants::default() } };
        let bound = |resource: &Resource, bindings: &BTreeMap<String, String>| match resource {
            Resource::Named(name) => bindings.get(name.as_str()).cloned(),
            Resource::Literal(text) => Some(text.clone()),
        };
        let mut grants = Grants::default();
        for effect in row {
            match effect {
                Effect::Read(Resource::Named(name)) if name == "stdin" => grants.stdin = true,
                Effect::Write(Resource::Named(name)) if name == "stdout" => grants.stdout = true,
                Effect::Write(Resource::Named(name)) if name == "stderr" => grants.stderr = true,
                Effect::Read(resource) => grants.read.extend(bound(resource, &resources.paths)),
                Effect::Write(resource) => grants.write.extend(bound(resource, &resources.paths)),
                Effect::Net(resource) => grants.hosts.extend(bound(resource, &resources.hosts)),
                Effect::Time => grants.time = true,
                Effect::Rand => grants.rand = true,
                Effect::Term => grants.term = true,
                Effect::Panic => grants.exit = true,
                Effect::Alloc | Effect::Diverge | Effect::Platform(_) => {}
            }
        }
        grants
    }

    pub fn has_paths(&self) -> bool {
        !self.read.is_empty() || !self.write.is_empty()
    }

    pub fn resolves_names(&self) -> bool {
        self.hosts.iter().any(|host| host.parse::<IpAddr>().is_err() && host.parse::<SocketAddr>().is_err())
    }

    pub(super) fn opens_files(&self) -> bool {
        self.has_paths() || self.resolves_names()
    }
}
