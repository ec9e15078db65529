//! `forge check`.

use std::{path::PathBuf, time::Duration};

use thermite_db::{Level, Report};

use crate::{
    answer::{Answer, Failure, Fault},
    args::{self, Common},
    render::{self, progress::Bar},
};

#[derive(clap::Args)]
#[command(override_usage = "forge check [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    /// A .th file or a package [default: the package around the current folder], then the items to check, with what
    /// they depend on [default: all]
    #[arg(value_name = "PATH|ITEM")]
    words: Vec<PathBuf>,
    /// The solver's time for one obligation. It is counted in work units, so verdicts do not depend on the machine
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    budget: Duration,
    /// Fail if an item is below this level, from L0 to L4
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    min_level: Option<Level>,
    /// Proofs only, with no test that contracts say something. This version has no such tests, and its report says so
    #[arg(long)]
    no_battery: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}

fn level(text: &str) -> Result<Level, &'static str> {
    Level::ALL.iter().copied().find(|level| level.name().eq_ignore_ascii_case(text)).ok_or("expected one of L0 to L4")
}

pub fn run(args: &Args, common: &Common) -> Result<Report, Failure> {
    let mut settings = common.settings();
    settings.budget = args.budget;
    settings.min_level = args.min_level;
    let (path, items) = args::split_path(&args.words);
    let items: Vec<_> = items.iter().map(|item| item.to_string_lossy()).collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();

    let (host, _) = args::load(path, common, settings)?;
    let bar = Bar::new();
    Ok(host.snapshot().check_items(&items, |progress| bar.show(progress))?)
}

impl Answer for Report {
    fn text(&self) -> String {
        render::report(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then_some(Fault::Program)
    }
}
