//! The Rust compiler: which one runs, and the flags that keep it from miscompiling.

use std::{env, ffi::OsString, path::Path, process::Command};

use super::cargo::run;
use crate::base::error::Error;

pub(super) struct Rustc {
    pub(super) program: OsString,
    /// The first line of `rustc -vV`.
    pub(super) version: String,
    pub(super) host: String,
    llvm: Vec<u32>,
}

impl Rustc {
    /// rustup picks a toolchain by the folder.
    pub(super) fn find(folder: &Path) -> Result<Rustc, Error> {
        let program = env::var_os("RUSTC").unwrap_or("rustc".into());
        let output = run(Command::new(&program).arg("-vV").current_dir(folder))?;
        Rustc::parse(program, &String::from_utf8_lossy(&output.stdout)).ok_or_else(|| {
            let why = String::from_utf8_lossy(&output.stderr);
            Error::Toolchain(format!("rustc does not give its version: {}", why.trim()))
        })
    }

    fn parse(program: OsString, text: &str) -> Option<Rustc> {
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let llvm = field("LLVM version: ").unwrap_or("").split(['.', '-']).map_while(|it| it.parse().ok()).collect();
        Some(Rustc { program, version: text.lines().next()?.into(), host: field("host: ")?.into(), llvm })
    }

    /// From LLVM 21 to 23.1.0, the pass IPSCCP can take a parameter of a recursive fn for a constant, although the fn
    /// passes a later parameter in its place (llvm/llvm-project#219503).
    pub(super) fn workaround(&self) -> &'static [&'static str] {
        match self.llvm[..] {
            // It cannot leave out one pass, so it gets a short pipeline: the inliner, with its passes over each fn.
            [21, ..] => &["-Cno-prepopulate-passes", "-Cpasses=always-inline scc-oz-module-inliner globaldce"],
            [22, ..] | [23, 0, ..] | [23, 1, 0] => &["-Cllvm-args=-opt-disable=ipsccp -opt-bisect-verbose=false"],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_llvm_that_knows_the_switch_and_needs_it_is_given_it() {
        let flags = |llvm| {
            let text = format!("rustc 1.95.0\nhost: x86_64-unknown-linux-gnu\nLLVM version: {llvm}\n");
            let flags = Rustc::parse("rustc".into(), &text).unwrap().workaround().concat();
            (flags.contains("-opt-disable=ipsccp"), flags.contains("no-prepopulate-passes"))
        };
        assert_eq!(["20.1.8", "23.1.1", "24.1.0"].map(flags), [(false, false); 3]);
        assert_eq!(["22.1.2", "23.1.0", "23.1.0-rc2"].map(flags), [(true, false); 3]);
        assert_eq!(flags("21.1.8"), (false, true));
    }
}
