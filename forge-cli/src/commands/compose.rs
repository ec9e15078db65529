//! `forge compose`.

use serde::Serialize;
use thermite_db::machines::{Composition, Verdict, Wire};

use super::{check::Selection, explore::Search};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Change, Drawn},
    },
    services::files,
};

#[derive(clap::Args)]
#[command(override_usage = "forge compose [OPTIONS] [PATH] [SYSTEM]")]
#[command(mut_arg("words", |it| it.value_name("PATH|SYSTEM").help("A package [default: the one around the current \
    folder], then a system of its forge.toml [default: the only one]")))]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Show the plan and the verdict, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace the file if it holds something else
    #[arg(long)]
    force: bool,
    /// The file for the wires' fns, under the package's folder [default: src/SYSTEM_wires.th]
    #[arg(long, value_name = "FILE")]
    out: Option<String>,
    #[command(flatten)]
    search: Search,
}

#[derive(Serialize)]
pub struct Composed {
    schema: &'static str,
    wires: Vec<Wire>,
    exploration: Drawn,
    /// Empty if the system is refused or violated, or if the file is up to date.
    changed: Vec<Change>,
    written: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<Composed, Failure> {
    let names = args.selection.items();
    if names.len() > 1 {
        return Err(Failure::usage("one system is composed at a time"));
    }
    let (host, package) = options::load(args.selection.path(), common, args.search.settings(common))?;
    let Composition { wires, exploration, rewrite, .. } =
        host.snapshot().compose(names.first().map(String::as_str), args.out.as_deref(), &args.search.limits())?;
    let rewrites = Vec::from_iter(rewrite.filter(|it| it.before != it.after));
    let changed = match &rewrites[..] {
        _ if args.dry_run => files::preview(&rewrites),
        [it] if !it.before.is_empty() && !args.force => {
            return Err(Failure::usage(format!(
                "{} holds something else; --dry-run shows the change, and --force makes it",
                it.file
            )));
        }
        _ => files::write(&package.root, &rewrites)?,
    };
    let (exploration, written) = (Drawn::new(exploration, args.search.diagram), !args.dry_run && !changed.is_empty());
    Ok(Composed { schema: "thermite/compose/1", wires, exploration, changed, written })
}

impl Answer for Composed {
    fn text(&self) -> String {
        let ending = match (&self.changed[..], self.exploration.exploration.verdict) {
            ([], Verdict::Refused | Verdict::Violated) => "nothing was written\n".into(),
            ([], _) => "the wires' file is up to date\n".into(),
            (changed, _) => changed.iter().map(|change| change.text("wrote")).collect(),
        };
        self.wires.iter().map(render::wire).chain([render::exploration(&self.exploration), ending]).collect()
    }

    fn fault(&self) -> Option<Fault> {
        (self.exploration.exploration.verdict != Verdict::Certified).then_some(Fault::Program)
    }
}
