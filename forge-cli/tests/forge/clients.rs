//! The servers, under clients that others wrote. The sessions are in `tests/clients`.

use std::process::Command;

use crate::sandbox::{Run, in_workspace, skip};

fn pass(session: &str, client: &str) {
    let python = || {
        let mut python = Command::new("python3");
        python.current_dir(in_workspace("forge-cli/tests/clients")).env("PYTHONDONTWRITEBYTECODE", "1");
        python
    };
    if !python().args(["-c", &format!("import pytest_asyncio, {client}")]).output().is_ok_and(|it| it.status.success())
    {
        return skip(&format!("Python's `{client}` (see tests/clients/requirements.txt)"));
    }
    let run = Run::of(python().args(["-m", "pytest", "--tb=short", session]).env("FORGE", env!("CARGO_BIN_EXE_forge")));
    assert_eq!(run.code, 0, "{}", run.all());
}

#[test]
fn pytest_lsp_passes_its_session() {
    pass("test_lsp.py", "pytest_lsp");
}

#[test]
fn the_official_mcp_client_passes_its_session() {
    pass("test_mcp.py", "mcp");
}
