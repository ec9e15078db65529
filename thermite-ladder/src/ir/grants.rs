//! What an effect row lets a thread do, once its names are bound.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{IpAddr, SocketAddr},
};

use super::{Effect, Effects, Resource};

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

/// Stands among the paths for the files that the command line names, as in the run-time library.
const ARGUMENTS: &str = "\0args";

/// What the bare names in rows stand for. One that is not here grants nothing, unless it is `args`.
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
        let path = |resource: &Resource| match resource {
            Resource::Literal(text) if text == ARGUMENTS => None,
            Resource::Named(name) if name == "args" => bound(resource, &resources.paths).or(Some(ARGUMENTS.into())),
            _ => bound(resource, &resources.paths),
        };
        let mut grants = Grants::default();
        for effect in row {
            match effect {
                Effect::Read(Resource::Named(name)) if name == "stdin" => grants.stdin = true,
                Effect::Write(Resource::Named(name)) if name == "stdout" => grants.stdout = true,
                Effect::Write(Resource::Named(name)) if name == "stderr" => grants.stderr = true,
                Effect::Read(resource) => grants.read.extend(path(resource)),
                Effect::Write(resource) => grants.write.extend(path(resource)),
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

    /// A row with one effect of each kind.
    #[cfg(target_os = "linux")]
    pub(crate) fn of_every_kind() -> Grants {
        let [read, write, hosts] = [(); 3].map(|()| BTreeSet::from(["any".to_owned()]));
        let [stdin, stdout, stderr, time, rand, term, exit] = [true; 7];
        Grants { everything: false, stdin, stdout, stderr, read, write, hosts, time, rand, term, exit }
    }

    pub fn has_paths(&self) -> bool {
        !self.read.is_empty() || !self.write.is_empty()
    }

    /// The hosts that are no address.
    fn names(&self) -> impl Iterator<Item = &String> {
        self.hosts.iter().filter(|host| host.parse::<IpAddr>().is_err() && host.parse::<SocketAddr>().is_err())
    }

    pub fn resolves_names(&self) -> bool {
        self.names().next().is_some()
    }

    /// Whether it has a name whose addresses are not known beforehand.
    pub fn names_a_remote_host(&self) -> bool {
        self.names().any(|host| !host.split(':').next().is_some_and(|name| name.eq_ignore_ascii_case("localhost")))
    }

    pub(crate) fn opens_files(&self) -> bool {
        self.has_paths() || self.resolves_names()
    }
}
