//! `forge completions`.

use clap_complete::Shell;
use serde::Serialize;

use crate::output::answer::{Answer, Fault};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

#[derive(Serialize)]
pub struct Script {
    schema: &'static str,
    text: String,
}

pub fn run(args: &Args, whole: &clap::Command) -> Script {
    // The generators would offer hidden commands too.
    let shown = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut forge = clap::Command::new("forge")
        .version(thermite_db::VERSION)
        .args(whole.get_arguments().cloned())
        .subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut forge, "forge", &mut script);
    Script { schema: "thermite/completions/1", text: String::from_utf8_lossy(&script).into() }
}

impl Answer for Script {
    fn text(&self) -> String {
        self.text.clone()
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
