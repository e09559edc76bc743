"""The book's folders, and what passes between the command line and a running notebook."""

import json
import os
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from recbook.atomic import write_atomically

CONTEXT_VARIABLE = "RECBOOK_CONTEXT"


def find_root() -> Path:
    """The nearest folder at or above this one that holds `_toc.yml`, else this one."""
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / "_toc.yml").is_file()), here)


@dataclass
class Context:
    """What the command line tells a notebook. The defaults are those of JupyterLab."""

    report: str | None = None  # where to write the Report
    as_published: bool = False  # no parameter was changed, so the records apply in full
    strict: bool = False
    jobs: int = 1
    missing: dict[str, str] = field(default_factory=dict)  # data sets already tried, and why not
    scheduler: str | None = None
    # After --again: when this command began the chapter, with how many records, of how many.
    started: float = 0.0
    had: int = 0
    expected: int = 0

    def outlook(self, records: int) -> str:
        """The chapter's progress, and the time left at the mean pace of its runs so far."""
        if not self.had < records < self.expected:
            return ""
        pace = (time.time() - self.started) / (records - self.had)
        minutes = pace * (self.expected - records) / 60
        return f"chapter {records}/{self.expected}, about {minutes:.0f} min left"

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ.get(CONTEXT_VARIABLE, "{}")))


@dataclass
class Report:
    """What a notebook did."""

    used: list[str] = field(default_factory=list)  # the records that it asked for
    rechecked: int = 0
    added: int = 0
    seconds: float = 0.0
    missing: dict[str, str] = field(default_factory=dict)
    claims: list[dict] = field(default_factory=list)
    stamp: str = ""  # a hash of its inputs, set once it has finished

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text("utf-8"))) if path.is_file() else cls()
