"""One run: a model with one seed, on one data set, under one protocol."""

import json
import os
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from time import process_time
from typing import Any

import joblib
import numpy as np

from recbook.data import Dataset, load
from recbook.data.registry import entry
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import VALIDATED, Measurements, Protocol
from recbook.models import Model
from recbook.reproduction import fingerprints
from recbook.reproduction.cache import remembered, source_hash

NUMERICAL_PACKAGES = ("numpy", "scipy", "pandas", "torch", "implicit", "gensim", "scikit-learn")
IDENTITY = ["dataset", "protocol", "model", "params", "seed"]


def run_id(columns: dict[str, str]) -> str:
    return sha256("|".join(columns[name] for name in IDENTITY).encode()).hexdigest()[:12]


@dataclass
class Outcome:
    measurements: Measurements
    seconds: float  # of processor time, which other work on the machine hardly changes
    machine: dict
    validated: float = np.nan  # the validation score, where that chose the epoch


@dataclass(frozen=True, eq=False)
class Run:
    dataset: str | Dataset
    protocol: Protocol
    model: Model

    @cached_property
    def defaults(self) -> dict[str, dict]:
        """The default settings of the model and of the protocol, by class name."""
        model, protocol = type(self.model), type(self.protocol)
        both = {model.__name__: model().settings(), protocol.__name__: asdict(protocol())}
        return json.loads(json.dumps(both))

    @cached_property
    def columns(self) -> dict[str, str]:
        """What names the run in the records. `params` holds the non-default settings."""
        settings = json.loads(json.dumps(self.model.settings(), default=lambda v: v.item()))
        defaults = self.defaults[type(self.model).__name__]
        changed = {k: _plain(v) for k, v in sorted(settings.items()) if v != defaults[k]}
        return {
            "dataset": self.dataset if isinstance(self.dataset, str) else self.dataset.name,
            "protocol": str(self.protocol),
            "model": type(self.model).__name__,
            "params": json.dumps(changed),
            "seed": str(self.model.seed),
        }

    @property
    def id(self) -> str:
        return run_id(self.columns)

    @cached_property
    def identity(self) -> str:
        """Unlike `id`, this tells apart two data sets of one name."""
        return json.dumps([self.id, self.data_hashes])

    @cached_property
    def data_hashes(self) -> dict[str, str]:
        if isinstance(self.dataset, str):
            return entry(self.dataset).files
        return {"contents": _contents_hash(self.dataset)}

    @property
    def data(self) -> Dataset:
        return load(self.dataset) if isinstance(self.dataset, str) else self.dataset

    @property
    def device(self) -> str:
        return getattr(self.model, "device", None) or "cpu"

    def execute(self, cache_folder: Path | None, epochs: int | None = None) -> Outcome:
        """Train and measure, unless this very run has finished before."""
        run = self._trained_as()  # no test figure leaves the cache
        stored, seconds = run._once(cache_folder, epochs, lambda: run._measure(epochs))
        found = {
            k: Measurement(v, shifts and np.array(shifts)) for k, (v, shifts) in stored.items()
        }
        validated = found.pop(VALIDATED, Measurement(np.nan))
        if run is not self:
            found = {name: m for name, m in found.items() if name == "epochs"}
            found[self.protocol.metric] = validated
        return Outcome(found, seconds, this_machine() | {"device": self.device}, validated.value)

    def fingerprint(self, cache_folder: Path | None) -> list[float]:
        key = "fingerprint", source_hash(fingerprints.take)
        run = self._trained_as()
        return run._once(
            cache_folder, key, lambda: fingerprints.take(run.model, run.protocol, run.data)
        )

    def _trained_as(self) -> "Run":
        """The test run, if it validates too. The winner of a tuning is then not trained twice."""
        shared = self.protocol.validation and self.protocol.validates_too
        return replace(self, protocol=replace(self.protocol, validation=False)) if shared else self

    def _measure(self, epochs: int | None) -> tuple[dict, float]:
        data, start = self.data, process_time()
        found = self.protocol.measure(replace(self.model), data, epochs)
        as_json = {
            name: (float(m.value), None if m.shifts is None else m.shifts.tolist())
            for name, m in found.items()
        }
        return as_json, process_time() - start

    def _once(self, folder: Path | None, what: object, compute: Callable[[], Any]) -> Any:
        sources = [source_hash(type(self.model)), source_hash(type(self.protocol))]
        if None in sources or folder is None:
            return compute()
        key = what, self.identity, self.defaults, self.device, sources, versions()
        return remembered(folder, key, compute)


def _contents_hash(dataset: Dataset) -> str:
    extras = (
        dataset.candidates,
        dataset.interactions.dislike_below,
        dataset.baskets and dataset.baskets.to_frame(),
    )
    parts = dataset.interactions.to_frame(), dataset.items
    return joblib.hash(parts + extras if any(e is not None for e in extras) else parts)


def _plain(value: object) -> object:
    """5.0 and 5 are the same setting."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def versions() -> dict[str, str]:
    found = {}
    for name in NUMERICAL_PACKAGES:
        with suppress(PackageNotFoundError):  # a downloaded notebook installs only what it needs
            found[name] = version(name)
    return found


@cache
def this_machine() -> dict:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.is_file() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return {
        "cpu": names[0] if names else platform.processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **versions(),
    }
