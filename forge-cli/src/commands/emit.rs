//! `forge emit`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::{Error, Host, Level, Report, Target, Verifier};

use super::build::{Kind, PackageArgs};
use crate::{
    options::Common,
    output::{
        answer::{Answer, Failure, Fault},
        render,
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: PackageArgs,
    /// The tool's language. Rust is the library, unless --entry or --target asks for another
    #[arg(long, value_name = "rust|smt|lean|verus|kani", hide_possible_values = true)]
    to: Language,
    #[command(flatten)]
    kind: Kind,
    /// Write a crate for Verus or Kani to this folder, with its Cargo.toml
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Language {
    Rust,
    Smt,
    Lean,
    Verus,
    Kani,
}

#[derive(Serialize)]
pub struct Emitted {
    schema: &'static str,
    to: Language,
    text: Option<String>,
    /// The folder that was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    out: Option<String>,
    /// Only if it keeps the text from being given.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
}

pub fn run(args: &Args, common: &Common) -> Result<Emitted, Failure> {
    if args.out.is_some() && !matches!(args.to, Language::Verus | Language::Kani) {
        return Err(Error::Invalid("--out goes with --to verus or --to kani only; redirect the output".into()).into());
    }
    let (mut host, _) = args.source.load(common)?;
    let target = Some(args.kind.target()).filter(|target| *target != Target::Binary { entry: None });
    let emitted = match args.to {
        Language::Rust => host.snapshot().emit_rust(&target.unwrap_or(Target::Library))?,
        Language::Smt => host.snapshot().emit_smt()?,
        Language::Lean => {
            // The check then has Lean rule on the theorems in parallel.
            let mut settings = args.source.settings(common);
            settings.level = Level::L4;
            host.set_settings(settings);
            host.snapshot().emit_lean()?
        }
        Language::Verus => export(&mut host, Verifier::Verus, args, common)?,
        Language::Kani => export(&mut host, Verifier::Kani, args, common)?,
    };
    let report = emitted.text.is_none().then_some(emitted.report);
    let out = args.out.as_ref().filter(|_| report.is_none()).map(|out| out.display().to_string());
    Ok(Emitted { schema: "thermite/emit/1", to: args.to, text: emitted.text, out, report })
}

fn export(host: &mut Host, verifier: Verifier, args: &Args, common: &Common) -> Result<thermite_db::Emitted, Error> {
    if args.kind.target() != (Target::Binary { entry: None }) {
        return Err(Error::Invalid("an export holds the whole package; drop --entry, --lib and --target".into()));
    }
    // What the battery finds would change nothing.
    let mut settings = args.source.settings(common);
    settings.battery = false;
    host.set_settings(settings);
    let exported = host.snapshot().export(verifier)?;
    args.out.iter().try_for_each(|out| exported.write(out))?;
    Ok(exported.emitted)
}

impl Answer for Emitted {
    fn text(&self) -> String {
        if let Some(out) = &self.out {
            return format!("wrote {}\n", render::terminal::harmless(out));
        }
        self.text.clone().or_else(|| self.report.as_ref().map(render::refusal)).unwrap_or_default()
    }

    fn fault(&self) -> Option<Fault> {
        self.text.is_none().then(|| Fault::behind(self.report.iter().flat_map(|it| it.all_findings())))
    }
}
