"""Install dgapp as others will, outside the checkout, and run it there."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import Files

ROOT = Path(__file__).resolve().parents[1]
UV = os.environ.get("UV") or shutil.which("uv")  # `uv run` sets the variable

DRAW = """
from dgapp.atlases.catalogue import atlases_with
from dgapp.core.resources import RESOURCES
from dgapp.examples.catalogue import EXAMPLES
import dgapp.ui.application
assert "site-packages" in RESOURCES.parts
assert all(a.volume.voxels.any() and a.template.voxels.any() for a in atlases_with(()).values())
assert all("study.toml" in example.files() for example in EXAMPLES)
"""


@pytest.mark.skipif(UV is None, reason="needs uv")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_and_finds_its_atlases(origin, tmp_path):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}

    def call(*command):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    if origin == "wheel":
        call(UV, "build", "--quiet", "--out-dir", "dist", ROOT)
        (package,) = tmp_path.glob("dist/*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        package = f"dgapp @ git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs git and a git checkout")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    call(UV, "venv", "--quiet", "--python", sys.executable, "env")
    call(UV, "pip", "install", "--quiet", "--python", "env", package)

    call(programs / "dgapp", "run", Files(tmp_path).write(analysis="guidance = 3"), "--out", "out")
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["participants"] == 90
    assert "VBM,Hippocampus_L,Hippocampus_L," in (tmp_path / "out" / "weights.csv").read_text()
    call(programs / "python", "-c", DRAW)
