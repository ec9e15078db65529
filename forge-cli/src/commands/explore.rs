//! `forge explore`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use serde::Serialize;
use thermite_db::{
    Settings,
    machines::{Certificate, Exploration, Limits, Verdict},
};

use super::check::{Selection, seconds};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault, Format},
        render::{self, Drawn},
    },
};

#[derive(clap::Args)]
#[command(override_usage = "forge explore [OPTIONS] [PATH] [NAME]...")]
#[command(mut_arg("words", |it| it.value_name("PATH|NAME").help("A package [default: the one around the current \
    folder], then machines and systems of its forge.toml [default: all]")))]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    search: Search,
    /// Search a lone machine even if the solver could prove its properties inductive
    #[arg(long)]
    no_induction: bool,
    /// Write each certificate to DIR/NAME.certificate.json
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Say whether a certificate still stands: nothing has drifted, and its result is found again
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "no_induction", "diagram"])]
    recheck: Option<PathBuf>,
}

/// How to search, and how to show a trace.
#[derive(clap::Args)]
pub struct Search {
    /// The most states to reach
    #[arg(long, value_name = "N", default_value_t = Limits::default().states)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_states: u64,
    /// The most moves to try
    #[arg(long, value_name = "N", default_value_t = Limits::default().transitions)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_transitions: u64,
    /// The most memory for the states
    #[arg(long, value_name = "MB", default_value_t = Limits::default().megabytes)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,
    /// Search also what proved laws make needless
    #[arg(long)]
    no_pruning: bool,
    /// Show a violating trace as a Mermaid sequence diagram
    #[arg(long)]
    pub diagram: bool,
    /// The solver's time for one obligation
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    budget: Duration,
}

impl Search {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        (limits.states, limits.transitions) = (self.max_states, self.max_transitions);
        (limits.megabytes, limits.pruning) = (self.max_memory, !self.no_pruning);
        limits
    }

    pub fn settings(&self, common: &Common) -> Settings {
        let mut settings = common.settings();
        settings.budget = self.budget;
        settings
    }
}

#[derive(Serialize)]
pub struct Explorations {
    schema: &'static str,
    certified: bool,
    explorations: Vec<Drawn>,
    written: Vec<String>,
}

impl Explorations {
    pub fn new(explorations: Vec<Exploration>, shows_diagram: bool) -> Explorations {
        let certified = explorations.iter().all(|it| it.verdict == Verdict::Certified);
        let explorations = explorations.into_iter().map(|it| Drawn::new(it, shows_diagram)).collect();
        Explorations { schema: "thermite/explore/1", certified, explorations, written: Vec::new() }
    }
}

#[derive(Serialize)]
struct Standing {
    schema: &'static str,
    name: String,
    stands: bool,
    drift: Vec<String>,
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (host, _) = options::load(args.selection.path(), common, args.search.settings(common))?;
    let (snapshot, names, mut limits) = (host.snapshot(), args.selection.items(), args.search.limits());
    limits.induction = !args.no_induction;
    if let Some(path) = &args.recheck {
        if !names.is_empty() {
            return Err(Failure::usage("a certificate names its own machine; name none with --recheck"));
        }
        let certificate = Certificate::read(path)?;
        let (drift, schema) = (snapshot.recheck_machine(&certificate, &limits)?, "thermite/machine-recheck/1");
        return Ok(format.deliver(&Standing { schema, name: certificate.name, stands: drift.is_empty(), drift }));
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut answer = Explorations::new(snapshot.explore(&names, &limits)?, args.search.diagram);
    if let Some(folder) = &args.out {
        let certificates = answer.explorations.iter().filter_map(|it| it.exploration.certificate.as_ref());
        for certificate in certificates.clone() {
            let is_ours = |old: &[u8]| thermite_db::has_schema(old, "thermite/machine-certificate");
            thermite_db::require_replaceable(&path_of(certificate, folder), "a certificate", "--out", is_ours)?;
        }
        answer.written = certificates.map(|certificate| write(certificate, folder)).collect::<Result<_, _>>()?;
    }
    Ok(format.deliver(&answer))
}

fn path_of(certificate: &Certificate, folder: &Path) -> PathBuf {
    folder.join(format!("{}.certificate.json", certificate.name))
}

fn write(certificate: &Certificate, folder: &Path) -> Result<String, Failure> {
    let path = path_of(certificate, folder);
    thermite_db::replace_file(&path, certificate.to_json().as_bytes())?;
    Ok(path.to_string_lossy().into_owned())
}

impl Answer for Explorations {
    fn text(&self) -> String {
        let written = self.written.iter().map(|path| format!("wrote {}\n", render::terminal::harmless(path)));
        self.explorations.iter().map(render::exploration).chain(written).collect()
    }

    fn fault(&self) -> Option<Fault> {
        (!self.certified).then_some(Fault::Program)
    }
}

impl Answer for Standing {
    fn text(&self) -> String {
        render::standing(&self.name, &self.drift)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.stands).then_some(Fault::Program)
    }
}
