//! `forge battery`.

use serde::Serialize;
use thermite_db::{Report, Status};

use super::check::{Effort, Selection};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render,
    },
};

#[derive(clap::Args)]
#[command(override_usage = "forge battery [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    effort: Effort,
}

/// A check's report, cut down to the fns that were asked about and to whatever keeps it from passing.
#[derive(Serialize)]
pub struct Scores(Report);

pub fn run(args: &Args, common: &Common) -> Result<Scores, Failure> {
    let (host, _) = options::load(args.selection.path(), common, args.effort.apply(common.settings()))?;
    Ok(Scores::new(args.selection.check(&host.snapshot())?, &args.selection.items()))
}

impl Scores {
    pub fn new(mut report: Report, named: &[String]) -> Scores {
        report.schema = "thermite/battery/1".into();
        report.items.retain(|item| {
            let is_asked_about =
                if named.is_empty() { item.contract_quality.is_some() } else { named.contains(&item.item) };
            is_asked_about || item.status != Status::Certified
        });
        Scores(report)
    }
}

impl Answer for Scores {
    fn text(&self) -> String {
        render::survivors(&self.0)
    }

    fn full_text(&self) -> String {
        render::battery(&self.0)
    }

    fn fault(&self) -> Option<Fault> {
        self.0.fault()
    }
}
