//! `forge audit`.

use std::{path::PathBuf, process::ExitCode};

use thermite_db::{Audit, Recheck};

use super::build::{Kind, PackageArgs};
use crate::{
    options::Common,
    output::{
        answer::{Answer, Failure, Fault, Format},
        render,
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: PackageArgs,
    #[command(flatten)]
    kind: Kind,
    /// Also write the statement as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Prove and build everything again, with no cache, and name whatever differs from this manifest
    #[arg(long, value_name = "MANIFEST", conflicts_with_all = ["html", "entry", "lib", "target", "level", "budget", "mutation_floor"])]
    recheck: Option<PathBuf>,
    /// The binary or the crate to recheck [default: the one beside the manifest]
    #[arg(long, value_name = "FILE", requires = "recheck")]
    artifact: Option<PathBuf>,
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (mut host, _) = args.source.load(common)?;
    if let Some(manifest) = &args.recheck {
        return Ok(format.deliver(&host.recheck(manifest, args.artifact.as_deref())?));
    }
    if let Some(source) =
        args.html.as_ref().filter(|page| page.extension().is_some_and(|it| it == "th" || it == "toml" || it == "rs"))
    {
        return Err(Failure::usage(format!(
            "--html takes the page to write, and {} is a source file",
            source.display()
        )));
    }
    if let Some(page) = &args.html {
        thermite_db::require_replaceable(page, "a page that forge wrote", "--html", render::is_audit_page)?;
    }
    let audit = host.snapshot().audit(&args.kind.target())?;
    if let Some(page) = &args.html {
        thermite_db::replace_file(page, render::audit_page(&audit).as_bytes())?;
    }
    Ok(format.deliver(&audit))
}

impl Answer for Audit {
    fn text(&self) -> String {
        render::audit(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then(|| Fault::behind(&self.findings))
    }
}

impl Answer for Recheck {
    fn text(&self) -> String {
        render::recheck(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then(|| Fault::behind(self.report.all_findings()))
    }
}
