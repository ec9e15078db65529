//! The spans of the queries and the solver, on stderr, for those who set `FORGE_LOG`.

use std::{env, io};

use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::{self, format::FmtSpan},
    prelude::*,
};

use super::answer::Failure;

pub fn start() -> Result<(), Failure> {
    let Some(level) = env::var_os("FORGE_LOG").filter(|it| !it.is_empty()) else { return Ok(()) };
    let level = level.to_string_lossy();
    let refused =
        |_| Failure::usage(format!("FORGE_LOG is {level:?}; set it to `info`, `debug` or `trace`, or unset it"));
    let ours = Targets::new().with_target("thermite_db", level.parse::<LevelFilter>().map_err(refused)?);
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry().with(lines).with(ours).init();
    Ok(())
}
