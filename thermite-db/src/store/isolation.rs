//! Solvers in other processes, for a caller that must outlive any query.

use std::{ffi::OsString, path::PathBuf, process::Command};

use thermite_ladder::{
    solver::{Cvc5, Isolated},
    system,
};

use super::solver::{self, Backend};
use crate::base::error::Error;

/// Set in a solver process. One that does not serve would otherwise start another like it, without end.
const IS_A_WORKER: &str = "THERMITE_SOLVER_WORKER";

/// How [`crate::Host::isolated`] starts a solver process.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Isolation {
    /// A program that calls [`serve_solver`], built from this version of the library. As a rule it is the caller.
    pub program: PathBuf,
    /// The arguments that make it do so.
    pub arguments: Vec<OsString>,
    /// The memory that each solver process may take, in megabytes.
    pub megabytes: u32,
}

impl Isolation {
    /// The default of [`Isolation::megabytes`].
    pub const MEGABYTES: u32 = 2_048;

    /// Runs the current executable again, with these arguments.
    pub fn of_this_program(arguments: &[&str]) -> Result<Isolation, Error> {
        let program = system::this_program();
        let program = program.map_err(|error| Error::Toolchain(format!("cannot find this program: {error}")))?;
        Ok(Isolation { program, arguments: arguments.iter().map(Into::into).collect(), megabytes: Self::MEGABYTES })
    }

    pub(crate) fn backend(self) -> Result<Backend, Error> {
        if std::env::var_os(IS_A_WORKER).is_some() {
            return Err(Error::Invalid(
                "this process was started as a solver; call `serve_solver` for its arguments".into(),
            ));
        }
        let Isolation { program, arguments, megabytes } = self;
        let (z3, cvc5) = (solver::z3()?, Cvc5::find(megabytes));
        let version = z3.version().to_owned();
        let command = move || {
            let mut command = Command::new(&program);
            command.args(&arguments).env(IS_A_WORKER, "1");
            command
        };
        Ok(Backend::new(Box::new(Isolated::new(z3, cvc5.clone(), command, megabytes)), &version, cvc5))
    }
}

/// Makes this process a solver for the host that started it, over stdin and stdout. Exit when it returns.
pub fn serve_solver() -> Result<(), Error> {
    thermite_ladder::solver::serve(solver::z3()?)
        .map_err(|error| Error::Toolchain(format!("cannot serve as a solver: {error}")))
}
