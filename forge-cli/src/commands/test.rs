//! `forge test`.

use std::{path::Path, time::Duration};

use thermite_db::trials::{Tested, Tests, Trials};

use super::check::{Selection, seconds};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Replayable, TestRun},
    },
};

#[derive(clap::Args)]
#[command(override_usage = "forge test [OPTIONS] [PATH] [ITEM]...")]
#[command(mut_arg("words", |it| it.help("A .th file or a package [default: the package around the current folder], \
    then the fns to test [default: all with no effect on the world]")))]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How many inputs to try, for each fn and each law
    #[arg(long, value_name = "N", default_value_t = Trials::default().cases)]
    cases: u32,
    /// Seeds the inputs [default: from the hash of each contract]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Run the named fn on this and no generated input. Give one for each parameter, as a failure shows them
    #[arg(long = "input", value_name = "LITERAL", allow_hyphen_values = true)]
    inputs: Vec<String>,
    /// The time for one run
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,
}

pub fn run(args: &Args, common: &Common) -> Result<TestRun, Failure> {
    let mut trials = Trials::default();
    (trials.items, trials.cases, trials.seed, trials.timeout) =
        (args.selection.items(), args.cases, args.seed, args.timeout);
    trials.inputs = Some(args.inputs.clone()).filter(|inputs| !inputs.is_empty());
    let (host, _) = options::load(args.selection.path(), common, common.settings())?;
    Ok(TestRun::new(host.snapshot().test(&trials)?, args.selection.path(), args.timeout))
}

impl TestRun {
    pub fn new(Tests { passed, items, findings, .. }: Tests, path: Option<&Path>, timeout: Duration) -> TestRun {
        let items = items.into_iter().map(|tested| Replayable { replay: replay(&tested, path, timeout), tested });
        TestRun { schema: "thermite/test/1", passed, items: items.collect(), findings }
    }
}

pub fn replay(tested: &Tested, path: Option<&Path>, timeout: Duration) -> Option<String> {
    let mut words = vec!["forge".to_owned(), "test".into()];
    words.extend(path.map(|path| path.to_string_lossy().into_owned()).into_iter().chain([tested.item.clone()]));
    words.extend(tested.failure.as_ref()?.inputs.values().flat_map(|literal| ["--input".into(), literal.clone()]));
    if timeout != Trials::default().timeout {
        words.extend(["--timeout".into(), timeout.as_secs_f64().to_string()]);
    }
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

impl Answer for TestRun {
    fn text(&self) -> String {
        render::tests(self, render::FEW_ITEMS)
    }

    fn full_text(&self) -> String {
        render::tests(self, usize::MAX)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then_some(Fault::Program)
    }
}
