//! `forge run`.

use std::{
    ffi::OsString,
    fs::{File, Permissions},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::{
            fs::PermissionsExt,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::Path,
    process::{Command, ExitCode, Stdio},
};

use serde::Serialize;
use thermite_db::Target;

use super::build::{Built, PackageArgs};
use crate::{
    options::Common,
    output::answer::{Answer, Failure, Fault, Format},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: PackageArgs,
    /// The fn to run [default: main, or the only fn]
    #[arg(long, value_name = "FN")]
    entry: Option<String>,
    /// The entry's parameters as Thermite literals, or else what `args()` gives
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// Only for `--json`. Otherwise the program takes this process's place.
#[derive(Serialize)]
struct Ran {
    schema: &'static str,
    exit_code: Option<i32>,
    signal: Option<i32>,
    stdout: String,
    stderr: String,
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (host, package) = args.source.load(common)?;
    let build = host.snapshot().build(&Target::Binary { entry: args.entry.clone() })?;
    let Some(binary) = build.artifact.as_ref().and_then(|artifact| artifact.binary()) else {
        return Ok(format.deliver(&Built::refused(build.report)));
    };
    let unusable = |error: io::Error| Failure::toolchain(format!("cannot run the program: {error}"));
    let in_cache = common.settings().cache_dir.and_then(|folder| unnamed(binary, &folder).ok());
    let program = in_cache.map_or_else(|| unnamed(binary, &std::env::temp_dir()), Ok).map_err(unusable)?;
    let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
    command.arg0(package.name.replace('\0', "")).args(&args.arguments);
    if let Format::Text = format {
        return Err(unusable(command.exec()));
    }
    let output = command.stdin(Stdio::inherit()).output().map_err(unusable)?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (exit_code, signal) = (output.status.code(), output.status.signal());
    format.deliver(&Ran { schema: "thermite/run/1", exit_code, signal, stdout, stderr });
    Ok(ExitCode::from(exit_code.unwrap_or(128 + signal.unwrap_or(0)) as u8))
}

/// An executable that is in no folder, and so is gone however the program ends.
fn unnamed(binary: &[u8], folder: &Path) -> io::Result<File> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(binary)?;
    file.as_file().set_permissions(Permissions::from_mode(0o700))?;
    File::open(file.path())
}

impl Answer for Ran {
    fn text(&self) -> String {
        self.stdout.clone()
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
