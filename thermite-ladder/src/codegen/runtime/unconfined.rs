//! Stands for the sandbox on a system that has none. The built-ins still keep to their rows.

use std::io;

use super::plan::{Confinement, Plan, Tenant};

#[derive(Clone, Copy)]
pub(super) struct Kernel;

impl Kernel {
    pub(super) fn prepare(_: &Plan) -> Kernel {
        Kernel
    }

    pub(super) fn gaps(self, _: &Plan) -> Vec<&'static str> {
        vec!["this system has no sandbox, so effect rows are not enforced"]
    }

    pub(super) fn confine(self, _: &Confinement, _: Tenant) -> io::Result<()> {
        Ok(())
    }
}
