"""Sessions from clients that others wrote. `cargo test` runs them, with FORGE naming the binary."""

from pathlib import Path

import pytest


@pytest.fixture
def package(tmp_path: Path) -> Path:
    """An empty package, in a folder whose name a URI must escape."""
    root = tmp_path / "my päckage"
    (root / "src").mkdir(parents=True)
    (root / "forge.toml").write_text('format = 1\n\n[package]\nname = "demo"\n')
    return root
