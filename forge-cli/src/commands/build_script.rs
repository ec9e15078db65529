//! `forge build --build-script`, which cargo runs by way of a `build.rs`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::{Error, Report, replace_file};

use super::build::PackageArgs;
use crate::{
    options::Common,
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, terminal::harmless},
    },
};

#[derive(Serialize)]
pub struct Included {
    schema: &'static str,
    passed: bool,
    /// The file to include.
    module: Option<String>,
    /// What cargo is to watch.
    inputs: Vec<String>,
    report: Report,
}

pub fn run(source: &PackageArgs, common: &Common) -> Result<Included, Failure> {
    let unset = || Error::Invalid("--build-script is for a build.rs, where cargo sets OUT_DIR; use --lib".into());
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(unset)?);
    let (host, package) = source.load(common)?;
    let (snapshot, file) = (host.snapshot(), folder.join(format!("{}.rs", package.name)));
    let emitted = snapshot.emit_module()?;
    emitted.text.iter().try_for_each(|text| replace_file(&file, text.as_bytes()))?;
    let inputs = snapshot.inputs().into_iter().chain(std::env::current_exe().ok());
    Ok(Included {
        schema: "thermite/build-script/1",
        passed: emitted.text.is_some(),
        module: emitted.text.map(|_| file.display().to_string()),
        inputs: inputs.map(|path| path.display().to_string()).collect(),
        report: emitted.report,
    })
}

impl Answer for Included {
    fn text(&self) -> String {
        if !self.passed {
            return render::refusal(&self.report) + "nothing was built\n";
        }
        let watched = self.inputs.iter().map(|path| format!("cargo::rerun-if-changed={}\n", harmless(path)));
        let degraded = self.report.items.iter().filter(|item| item.lowered_assurance);
        let warning = |name| format!("cargo::warning=`{}` is not proved, and is checked at run time\n", harmless(name));
        watched.chain(degraded.map(|item| warning(&item.item))).collect()
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then(|| Fault::behind(self.report.all_findings()))
    }
}
