"""The book's folders, and what passes between the command line and a running notebook."""

import json
import os
import site
import sys
import time
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Self

from recbook.atomic import write_atomically

CONTEXT_VARIABLE = "RECBOOK_CONTEXT"


def find_root() -> Path:
    """The nearest folder at or above this one that holds `_toc.yml`, else this one."""
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / "_toc.yml").is_file()), here)


@cache
def import_chapter(folder: Path) -> str:
    """Import a chapter's modules under a prefix of its own, and return that prefix.

    Two chapters may have a module of the same name.
    """
    prefix, files = f"chapters.{folder.name}.", sorted(folder.glob("*.py"))
    sys.path.insert(0, str(folder))  # they may import each other
    try:
        for file in files:
            spec = spec_from_file_location(prefix + file.stem, file)
            assert spec and spec.loader
            sys.modules[spec.name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[spec.name])
    finally:
        sys.path.remove(str(folder))
        for file in files:
            if getattr(sys.modules.get(file.stem), "__file__", None) == str(file):
                del sys.modules[file.stem]
    return prefix


@dataclass
class Context:
    """What the command line tells a notebook. The defaults are those of JupyterLab."""

    log: str | None = None  # where to write the NotebookLog
    as_published: bool = False  # no parameter was changed, so the records apply in full
    strict: bool = False
    jobs: int = 1
    missing: dict[str, str] = field(default_factory=dict)  # data sets already tried, and why not
    scheduler: str | None = None
    device: str | None = None  # for the models that train with torch; None leaves theirs
    # When this command began the chapter, and how many records then waited for a successor.
    started: float = 0.0
    waiting: int = 0
    # In the place of its usual checks, the page audits these runs, and starts none after then.
    audit: list[str] = field(default_factory=list)
    deadline: float = 0.0

    def outlook(self, waiting: int) -> str:
        """The chapter's progress, and the time left at the mean pace of its runs so far."""
        if not 0 < waiting < self.waiting:
            return ""
        minutes = (time.time() - self.started) / (self.waiting - waiting) * waiting / 60
        return f"{waiting} runs left in the chapter, about {minutes:.0f} min"

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ.get(CONTEXT_VARIABLE, "{}")))


@dataclass
class NotebookLog:
    """What a notebook did."""

    used: list[tuple[str, str]] = field(default_factory=list)  # experiment and run
    rechecked: int = 0
    fingerprints: int = 0
    added: int = 0
    seconds: float = 0.0
    missing: dict[str, str] = field(default_factory=dict)
    claims: list[dict] = field(default_factory=list)
    audited: dict[str, str] = field(default_factory=dict)  # each run's fault, if it has any
    modules: list[str] = field(default_factory=list)  # the files that it imported, but for packages
    stamp: str = ""  # a hash of its inputs, set once it has finished

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        """An empty log, which means "run it again", if there is none that can be read."""
        try:
            return cls(**json.loads(path.read_text("utf-8")))
        except (OSError, ValueError, TypeError):
            return cls()


def note_modules() -> None:
    """At the end of a page: add to its log which files it has imported from anywhere."""
    log = NotebookLog.load(path := Path(Context.from_environment().log or ""))
    installed = sys.prefix, sys.base_prefix, site.getusersitepackages()
    files = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    log.modules = [
        file
        for file in files
        if file and os.path.isfile(file) and not any(map(Path(file).is_relative_to, installed))
    ]
    log.save(path)
