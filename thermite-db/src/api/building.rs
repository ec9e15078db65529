//! The part of the API that makes Rust of a package.

use std::{path::Path, time::Duration};

use super::{host::Host, snapshot::Snapshot};
use crate::{
    base::error::Error,
    build::{
        Emitted,
        audit::{self, Audit, Recheck, Recorded, Statement},
        compile::{self, Build, Lock, Target},
    },
    store::solver::Services,
    tools::{
        hunt::{self, Hunt},
        trials::{self, Tests, Trials},
    },
};

impl Host {
    /// Proves and builds the package again, with no cache, as the manifest of an earlier build says, and names all
    /// that differs. The artifact is looked for beside the manifest, unless it is named.
    pub fn recheck(&mut self, manifest: &Path, artifact: Option<&Path>) -> Result<Recheck, Error> {
        let recorded = Recorded::read(manifest, artifact)?;
        let settings = self.settings.clone();
        self.set_settings(recorded.settings(&settings));
        let rebuilt = self.snapshot().rebuild(recorded.target());
        self.set_settings(settings);
        Ok(recorded.compare(rebuilt?))
    }
}

impl Snapshot {
    /// Compiles the fns with every check, and runs them on generated inputs, each in its sandbox.
    pub fn test(&self, trials: &Trials) -> Result<Tests, Error> {
        let settings = self.settings();
        self.ask(|db| trials::test(db, settings, trials))
    }

    /// Looks for faults where assurance is lowest, for so long after the check. With no time it only plans the lanes.
    pub fn hunt(&self, time: Option<Duration>) -> Result<Hunt, Error> {
        let settings = self.settings();
        self.ask(|db| hunt::hunt(db, settings, time))
    }

    /// The trust statement: what is proved, what is trusted, and what `target` would enforce.
    pub fn audit(&self, target: &Target) -> Result<Audit, Error> {
        let settings = self.settings();
        self.ask(|db| audit::audit(db, settings, target))
    }

    /// Compiles the package with cargo, if it passes its check with the battery. Nothing is written but scratch files
    /// and the locks: `forge.crates.lock` for published crates, and `forge.lock` for a package that it does not pin yet.
    pub fn build(&self, target: &Target) -> Result<Build, Error> {
        let settings = self.settings();
        self.ask(|db| compile::build(db, settings, target, Lock::Update))
    }

    /// From nothing that was stored or remembered. It also gives the statement of a package that no longer builds.
    fn rebuild(&self, target: &Target) -> Result<(Build, Statement), Error> {
        let settings = self.settings();
        self.ask(|db| {
            let db = &db.copy(Services { store: None, is_forgetful: true, ..db.services.clone() });
            let build = compile::build(db, settings, target, Lock::Keep)?;
            let statement = audit::statement(db, settings, &build.report, target);
            Ok((build, statement))
        })
    }

    /// The package as a crate for another verifier. Items that fail are included.
    #[cfg(feature = "exports")]
    pub fn export(&self, verifier: compile::export::Verifier) -> Result<compile::export::Exported, Error> {
        let settings = self.settings();
        self.ask(|db| compile::export::export(db, settings, verifier))
    }

    /// The Rust that [`Snapshot::build`] compiles, as one file.
    pub fn emit_rust(&self, target: &Target) -> Result<Emitted, Error> {
        let settings = self.settings();
        self.ask(|db| compile::emit(db, settings, target))
    }

    /// The library as one module named after the package, for another crate to `include!`.
    pub fn emit_module(&self) -> Result<Emitted, Error> {
        let settings = self.settings();
        self.ask(|db| compile::emit_module(db, settings))
    }
}
