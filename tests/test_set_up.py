import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / ".ci/make_venv.py"


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        (((3, 13), "Linux", "aarch64", ""), ""),
        (((3, 11), "Darwin", "arm64", "14.1"), ""),
        (((3, 14), "Linux", "x86_64", ""), "needs Python 3.11, 3.12 or 3.13"),
        (((3, 11), "Darwin", "arm64", "13.6"), "macOS 14"),
        (((3, 11), "Darwin", "x86_64", "15.0"), "Apple silicon"),
        (((3, 11), "Windows", "AMD64", ""), "WSL"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_installs(system, expected):
    found = runpy.run_path(SCRIPT)["problem"](*system)
    assert expected in found if expected else not found


def test_a_venv_of_another_python_is_replaced_and_a_fitting_one_kept(tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/pyvenv.cfg").write_text("version = 3.14.0\n")
    for survives in (False, True):
        (tmp_path / ".venv/installed").touch()
        subprocess.run([sys.executable, SCRIPT], cwd=tmp_path, check=True)
        assert (tmp_path / ".venv/installed").exists() == survives


def test_the_package_lists_each_of_its_folders():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (file.parent.relative_to(ROOT / "lib") for file in ROOT.glob("lib/**/__init__.py"))
    assert {".".join(folder.parts) for folder in folders} == set(listed) - {"recbook._book"}
