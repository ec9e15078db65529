//! `forge lock`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::Pinned;

use crate::{
    options::{self, Common},
    output::answer::{Answer, Failure, Fault},
};

#[derive(clap::Args)]
pub struct Args {
    /// A package [default: the one around the current folder]
    path: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Locked {
    schema: &'static str,
    packages: Vec<Pinned>,
}

pub fn run(args: &Args, common: &Common) -> Result<Locked, Failure> {
    let (host, _) = options::load(args.path.as_deref(), common, common.settings())?;
    Ok(Locked { schema: "thermite/lock/1", packages: host.snapshot().lock()? })
}

impl Answer for Locked {
    fn text(&self) -> String {
        let line = |it: &Pinned| {
            format!("{} {} {}\n", if it.changed { "pinned" } else { "kept  " }, it.package, &it.digest[..16])
        };
        if self.packages.is_empty() {
            "there is no dependency to pin\n".into()
        } else {
            self.packages.iter().map(line).collect()
        }
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
