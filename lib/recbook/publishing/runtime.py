"""Python for the reader's browser: Pyodide, NumPy and an editor, fetched once and checked."""

import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import numpy as np

from recbook.data.download import Availability, cache_folder
from recbook.errors import RecbookError
from recbook.pages import films
from recbook.reproduction.cache import LIBRARY

PARTS = Path(__file__).parent / "runtime_parts"  # its two lock files hold every hash
PLATFORM = "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"
PYODIDE = "pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm python_stdlib.zip pyodide-lock.json"
IN_THE_PAGE = "assignments", "checks", "films", "labels"  # the modules that need NumPy alone
SECONDS = 600


def runtime(strict: bool) -> Path | None:
    """The folder of its files. If they cannot be had, that is an error only when `strict`."""
    pinned = b"".join(file.read_bytes() for file in sorted(PARTS.glob("*.*")))
    folder = cache_folder() / f"python-{sha256(pinned).hexdigest()[:12]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _fetch(Path(scratch)).rename(folder)
        except (OSError, subprocess.SubprocessError) as error:
            said = str(getattr(error, "stderr", None) or error).strip()[:300]
            problem = f"Python for the browser could not be fetched, which needs npm: {said}"
            if strict:
                raise RecbookError(problem) from error
            print(f"{problem}\nThe site's cells cannot be run in the page.")
            return None
    return folder


def _fetch(scratch: Path) -> Path:
    shutil.copytree(PARTS, scratch, dirs_exist_ok=True)
    npm, ready = shutil.which("npm") or "npm", scratch / "ready"
    pip = sys.executable, "-m", "pip", "download", "--only-binary=:all:", "--retries=1"
    for command in (
        [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0"],
        [npm, "run", "bundle"],
        [*pip, *PLATFORM, "--require-hashes", "--requirement=numpy.txt", "--dest=ready"],
    ):
        subprocess.run(
            command, cwd=scratch, check=True, capture_output=True, text=True, timeout=SECONDS
        )
    next(ready.glob("*.whl")).rename(ready / "numpy.whl")
    for name in PYODIDE.split():
        shutil.copy(scratch / "node_modules/pyodide" / name, ready)
    return ready


def write_course(root: Path, data: Availability, path: Path) -> None:
    """All that the page's Python imports or reads, as one archive with no dates in it."""
    files = {"recbook/__init__.py": b"", "recbook/pages/__init__.py": b""}
    files["in_the_page.py"] = (PARTS / "in_the_page.py").read_bytes()
    for name in IN_THE_PAGE:
        files[f"recbook/pages/{name}.py"] = (LIBRARY / f"pages/{name}.py").read_bytes()
    for module in sorted(root.glob("notebooks/*/assignment.py")):
        files[module.relative_to(root).as_posix()] = module.read_bytes()
    if data.of(films.SOURCE):
        np.savez(arrays := io.BytesIO(), **asdict(films.load_films()))
        files[films.FILE] = arrays.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in files.items():
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
