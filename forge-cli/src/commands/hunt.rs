//! `forge hunt`.

use std::{path::PathBuf, time::Duration};

use thermite_db::{
    hunt::{Lane, LaneState},
    trials::Trials,
};

use super::{
    check::{Effort, seconds},
    test,
};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Followed, Hunted},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    /// How long to hunt, after the package is checked
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    time: Duration,
    /// List the lanes, and run none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    effort: Effort,
}

pub fn run(args: &Args, common: &Common) -> Result<Hunted, Failure> {
    let (host, _) = options::load(args.path.as_deref(), common, args.effort.apply(common.settings()))?;
    let lanes = host.snapshot().hunt((!args.dry_run).then_some(args.time))?.lanes;
    let found = lanes.iter().any(|lane| lane.state == LaneState::Found);
    let replay = |lane: &Lane| test::replay(lane.test.as_ref()?, args.path.as_deref(), Trials::default().timeout);
    let lanes = lanes.into_iter().map(|lane| Followed { replay: replay(&lane), lane }).collect();
    Ok(Hunted { schema: "thermite/hunt/1", found, dry_run: args.dry_run, lanes })
}

impl Answer for Hunted {
    fn text(&self) -> String {
        render::hunt(self)
    }

    fn fault(&self) -> Option<Fault> {
        self.found.then_some(Fault::Program)
    }
}
