//! `forge battery`.

use serde::Serialize;
use thermite_db::{Report, Status};

use super::check::Target;
use crate::{
    answer::{Answer, Failure, Fault},
    args::Common,
    render,
};

#[derive(clap::Args)]
#[command(override_usage = "forge battery [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

/// A check's report, cut down to the fns that were asked about and to whatever keeps it from passing.
#[derive(Serialize)]
pub struct Scores(Report);

pub fn run(args: &Args, common: &Common) -> Result<Scores, Failure> {
    let mut report = args.target.check(common, common.settings())?;
    let named = args.target.items();
    report.schema = "thermite/battery/1".into();
    report.items.retain(|item| {
        let is_asked_about =
            if named.is_empty() { item.contract_quality.is_some() } else { named.contains(&item.item) };
        is_asked_about || item.status != Status::Certified
    });
    Ok(Scores(report))
}

impl Answer for Scores {
    fn text(&self) -> String {
        render::battery(&self.0)
    }

    fn fault(&self) -> Option<Fault> {
        self.0.fault()
    }
}
