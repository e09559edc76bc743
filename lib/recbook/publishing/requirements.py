"""Which of the package's requirements a page needs. The rest only build the book."""

import ast
import re
import shutil
from functools import cache
from importlib.metadata import packages_distributions, requires
from pathlib import Path
from tempfile import TemporaryDirectory

from recbook.reproduction.cache import LIBRARY, source_files


def requirements(code: str, chapter: Path) -> list[str]:
    """Those that `code` can reach by its imports, if it runs in the folder `chapter`."""
    with TemporaryDirectory() as scratch:
        for module in chapter.glob("*.py"):
            shutil.copy(module, scratch)
        page = Path(scratch, "_page.py")
        page.write_text(code, "utf-8")
        starts = source_files(page)
        if re.search(r"^import recbook$|^from recbook import", code, re.MULTILINE):
            # The package loads these by their names, when they are first used.
            starts |= {LIBRARY / "api.py", LIBRARY / "pages/plots.py"}
            starts |= {*LIBRARY.glob("models/**/*.py")}
        # To import a module runs its packages too.
        starts |= {i for i in LIBRARY.rglob("__init__.py") for f in starts if i.parent in f.parents}
        files = {file for start in starts for file in source_files(start)}
        names = {name for file in files for name in _top_modules(file.read_bytes())}
    reached = {_name(package) for name in names for package in _packages().get(name, [])}
    return [
        line for line in requires("recbook") or [] if ";" not in line and _name(line) in reached
    ]


_packages = cache(packages_distributions)


@cache
def _top_modules(source: bytes) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")
