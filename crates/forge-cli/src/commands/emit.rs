//! `forge emit`.

use serde::Serialize;
use thermite_db::{Level, Report, Target};

use super::build::{Kind, Source};
use crate::{
    answer::{Answer, Failure, Fault},
    args::Common,
    render,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The tool's language. Rust is the library, unless --entry or --target asks for another
    #[arg(long, value_name = "rust|smt|lean", hide_possible_values = true)]
    to: Language,
    #[command(flatten)]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Language {
    Rust,
    Smt,
    Lean,
}

#[derive(Serialize)]
pub struct Emitted {
    schema: &'static str,
    to: Language,
    text: Option<String>,
    /// Only if it keeps the text from being given.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
}

pub fn run(args: &Args, common: &Common) -> Result<Emitted, Failure> {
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
    };
    let report = emitted.text.is_none().then_some(emitted.report);
    Ok(Emitted { schema: "thermite/emit/1", to: args.to, text: emitted.text, report })
}

impl Answer for Emitted {
    fn text(&self) -> String {
        self.text.clone().or_else(|| self.report.as_ref().map(render::refusal)).unwrap_or_default()
    }

    fn fault(&self) -> Option<Fault> {
        self.text.is_none().then_some(Fault::Program)
    }
}
