"""Finished work, kept under a key that covers the code behind it."""

import ast
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from recbook.atomic import write_atomically

LIBRARY = Path(__file__).parents[1]
# Packages whose versions are in the key, or that decide no result. `importlib` can load anything.
COVERED = {"recbook", "numpy", "scipy", "pandas", "torch", "implicit", "gensim", "sklearn"}
COVERED |= {"joblib", "pydantic", "threadpoolctl"}
COVERED |= sys.stdlib_module_names - {"importlib", "runpy"}


def remembered(folder: Path, key: object, compute: Callable[[], Any]) -> Any:
    """What `compute` gave under this key before, as JSON. A damaged entry is computed again."""
    path = folder / f"{_digest(json.dumps(key))}.json"
    with suppress(OSError, ValueError):
        checksum, text = path.read_text("utf-8").split("\n", 1)
        if checksum == _digest(text):
            return json.loads(text)
    text = json.dumps(compute())
    write_atomically(path, f"{_digest(text)}\n{text}")
    return json.loads(text)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


@cache
def source_hash(kind: type | Callable) -> str | None:
    """A hash of the code behind a class or a function.

    None if there is code that it cannot cover: a notebook's cell, or a module from another folder.
    """
    if not (file := getattr(sys.modules.get(kind.__module__), "__file__", None)):
        return None
    files = source_files(Path(file))
    for own in (file for file in files if not file.is_relative_to(LIBRARY)):
        for name in _imports(own.read_bytes()):
            first = name.partition(".")[0]
            beside = any(f.is_relative_to(own.parent / first) or f.stem == first for f in files)
            if first not in COVERED and not beside:
                return None
    return sha256(b"".join(sorted(file.read_bytes() for file in files))).hexdigest()


def source_files(start: Path) -> set[Path]:
    """`start`, and all that it imports from the library or from its own folder, however deep."""
    files, waiting = set(), [start]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            for parts in (name.split(".") for name in _imports(file.read_bytes())):
                stem = (LIBRARY.parent if parts[0] == "recbook" else file.parent).joinpath(*parts)
                waiting += filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])
    return files


@cache  # every model imports much the same files
def _imports(source: bytes) -> list[str]:
    found: list[str] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names if alias.name != "recbook"]
        elif isinstance(node, ast.ImportFrom):
            if node.level > 1:  # from a folder above, which is not followed
                found.append("<outside>")
            names = [alias.name for alias in node.names if alias.name != "*"]
            found += [f"{node.module or ''}.{name}".lstrip(".") for name in names]
            if node.module and node.module != "recbook":
                found.append(node.module)
    return found
