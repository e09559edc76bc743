"""Where each data set comes from, and on what terms. The facts are in `registry.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from recbook.errors import RecbookError


@dataclass(frozen=True)
class Source:
    address: str
    files: dict[str, str]  # name -> sha256
    sha256: str | None = None
    prefix: str = ""
    beside: dict[str, str] = field(default_factory=dict)  # archive -> sha256


@dataclass(frozen=True)
class Entry:
    about: str
    terms: str
    citation: str
    files: dict[str, str]
    sources: list[Source]


def _read() -> dict[str, Entry]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for fields in entries.values():
        fields["sources"] = [Source(**{"files": fields["files"], **s}) for s in fields["sources"]]
    return {name: Entry(**fields) for name, fields in entries.items()}


REGISTRY = _read()


def entry(name: str) -> Entry:
    if name not in REGISTRY:
        raise RecbookError(f"Unknown data set {name!r}. Choose from: {', '.join(REGISTRY)}.")
    return REGISTRY[name]
