//! `forge run`.

use std::{
    ffi::OsString,
    io,
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, ExitCode, ExitStatus, Output, Stdio},
};

use serde::Serialize;
use thermite_db::{Package, Target, system::Transient};

use super::build::{Built, PackageArgs};
use crate::{
    options::Common,
    output::{
        answer::{Answer, Failure, Fault, Format},
        render::terminal::harmless,
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: PackageArgs,
    /// The fn to run [default: main, or the only fn]
    #[arg(long, value_name = "FN")]
    entry: Option<String>,
    /// The command line of an entry that takes a stream or nothing; for any other, its parameters as Thermite literals
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// Only for `--json`, and for an agent. Otherwise the program takes this process's place.
#[derive(Serialize)]
pub struct Ran {
    schema: &'static str,
    exit_code: Option<i32>,
    signal: Option<i32>,
    stdout: String,
    stderr: String,
    /// Why it was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
}

impl Ran {
    pub fn new(output: Output, stopped: Option<String>) -> Ran {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let (exit_code, signal) = (output.status.code(), output.status.signal());
        Ran { schema: "thermite/run/1", exit_code, signal, stdout, stderr, stopped }
    }
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (host, package) = args.source.load(common)?;
    let build = host.snapshot().build(&Target::Binary { entry: args.entry.clone() })?;
    let Some(binary) = build.artifact.as_ref().and_then(|artifact| artifact.binary()) else {
        return Ok(format.deliver(&Built::refused(build.report)));
    };
    let (program, mut command) = command(binary, &package, common)?;
    command.args(&args.arguments);
    let exit_code = |it: ExitStatus| ExitCode::from(it.code().unwrap_or(128 + it.signal().unwrap_or(0)) as u8);
    if !matches!(format, Format::Json) {
        return program.take_over(&mut command).map(exit_code).map_err(unusable);
    }
    let output = command.stdin(Stdio::inherit()).output().map_err(unusable)?;
    let code = exit_code(output.status);
    format.deliver(&Ran::new(output, None));
    Ok(code)
}

/// The command runs the binary for as long as the first is kept.
pub fn command(binary: &[u8], package: &Package, common: &Common) -> Result<(Transient, Command), Failure> {
    let in_cache = common.settings().cache_dir.and_then(|folder| Transient::new(binary, &folder).ok());
    let program = in_cache.map_or_else(|| Transient::new(binary, &std::env::temp_dir()), Ok).map_err(unusable)?;
    let mut command = program.command();
    command.arg0(package.name.replace('\0', ""));
    Ok((program, command))
}

pub fn unusable(error: io::Error) -> Failure {
    Failure::toolchain(format!("cannot run the program: {error}"))
}

impl Answer for Ran {
    fn text(&self) -> String {
        let mut text = match (&self.stopped, self.exit_code) {
            (Some(why), _) => format!("it was stopped, since {why}\n"),
            (None, Some(code)) => format!("exit code {code}\n"),
            (None, None) => format!("it was killed by signal {}\n", self.signal.unwrap_or_default()),
        };
        for (name, stream) in
            [("stderr", &self.stderr), ("stdout", &self.stdout)].into_iter().filter(|it| !it.1.is_empty())
        {
            text +=
                &format!("{name}{}:\n", if stream.ends_with('\n') { "" } else { ", with no line break at its end" });
            text.extend(stream.split_terminator('\n').map(|line| harmless(line) + "\n"));
        }
        text
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
