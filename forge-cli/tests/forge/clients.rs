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

#[test]
#[ignore = "it takes minutes, and code-server"]
fn the_extension_does_its_jobs_in_vs_code() {
    let is_there = |program: &str| Command::new(program).arg("--version").output().is_ok_and(|it| it.status.success());
    if !["code-server", "chromium"].into_iter().all(is_there) || !in_workspace("editors/vscode/node_modules").exists() {
        return skip("code-server, Chromium or the extension's packages");
    }
    let mut npm = Command::new("npm");
    let run = Run::of(
        npm.args(["run", "e2e"]).current_dir(in_workspace("editors/vscode")).env("FORGE", env!("CARGO_BIN_EXE_forge")),
    );
    assert_eq!(run.code, 0, "{}", run.all());
}
