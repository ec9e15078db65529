//! Machines, systems of them, and two versions of a package.

mod changes;
mod machines;
mod pruning;
mod wiring;

use std::fs;

use thermite_db::{
    Host, Settings,
    machines::{Exploration, Limits},
};

/// Without the battery, so that a contract need say no more than its test does.
fn package(declarations: &str, source: &str) -> Host {
    let (folder, mut settings) = (tempfile::tempdir().unwrap(), Settings::default());
    settings.battery = false;
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join("src/main.th"), source).unwrap();
    fs::write(folder.path().join("forge.toml"), format!("format = 1\npackage.name = \"demo\"\n{declarations}"))
        .unwrap();
    let mut host = Host::new(settings).unwrap();
    host.load(folder.path()).unwrap();
    host
}

fn explore(host: &Host, name: &str, change: impl FnOnce(&mut Limits)) -> Exploration {
    let mut limits = Limits::default();
    change(&mut limits);
    host.snapshot().explore(&[name], &limits).unwrap().remove(0)
}

/// The verdict and its reason, with the events of any trace.
fn outcome(exploration: &Exploration) -> String {
    let events = exploration.violation.iter().flat_map(|it| &it.trace).map(|step| format!("; {}", step.event));
    format!("{}: {}{}", exploration.verdict, exploration.reason, events.collect::<String>())
}
