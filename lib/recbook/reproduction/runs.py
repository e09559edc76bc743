"""One run: a model with one seed, on one data set, under one protocol."""

import inspect
import json
import os
import platform
import sys
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import joblib

import recbook
from recbook.data import Dataset, load
from recbook.data.registry import entry
from recbook.evaluation.protocols import VALIDATION_NDCG, Measurements, Protocol
from recbook.models import Model

LIBRARY = Path(recbook.__file__).parent
NUMERICAL_PACKAGES = ("numpy", "scipy", "pandas", "torch", "implicit", "gensim", "scikit-learn")


@dataclass(frozen=True)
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
        """What identifies the run in the records. `params` holds the non-default settings."""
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

    @cached_property
    def data_hashes(self) -> dict[str, str]:
        if isinstance(self.dataset, str):
            return entry(self.dataset).files
        return {"contents": joblib.hash((self.dataset.interactions.to_frame(), self.dataset.items))}

    def execute(self, cache_folder: Path | None, epochs: int | None = None) -> Measurements:
        """Train and measure, unless this very run has finished before."""
        if self.protocol.validation and self.protocol.validates_too:
            # The winner of a tuning is then not trained twice. No test figure leaves the cache.
            tested = replace(self, protocol=replace(self.protocol, validation=False))
            found = tested._measure_once(cache_folder, epochs)
            chosen = {name: m for name, m in found.items() if name == "epochs"}
            return chosen | {"ndcg": found[VALIDATION_NDCG]}
        found = self._measure_once(cache_folder, epochs)
        return {name: m for name, m in found.items() if name != VALIDATION_NDCG}

    def _measure_once(self, cache_folder: Path | None, epochs: int | None) -> Measurements:
        sources = {source_hash(type(part)) for part in (self.model, self.protocol)}
        if None in sources or cache_folder is None:
            return _measure(None, self, epochs)
        key = self.columns, self.defaults, self.data_hashes, sorted(map(str, sources)), versions()
        cached = joblib.Memory(cache_folder, verbose=0).cache(_measure, ignore=["run"])
        return cached(json.dumps(key), self, epochs)


def _measure(key: str | None, run: Run, epochs: int | None) -> Measurements:
    dataset = load(run.dataset) if isinstance(run.dataset, str) else run.dataset
    return run.protocol.measure(replace(run.model), dataset, epochs)


def _plain(value: object) -> object:
    """5.0 and 5 are the same setting."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in NUMERICAL_PACKAGES}


@cache
def source_hash(kind: type) -> str | None:
    """A hash of the code behind a class; None if it was defined in a notebook cell."""
    module = sys.modules.get(kind.__module__)
    if module is None or not getattr(module, "__file__", None):
        return None
    folders = LIBRARY, Path(inspect.getfile(module)).parent
    files, waiting = {*LIBRARY.glob("data/*.py")}, [module]
    while waiting:
        current = waiting.pop()
        file = Path(getattr(current, "__file__", None) or "")
        ours = file.is_relative_to(folders[0]) or file.parent == folders[1]
        if ours and file.suffix == ".py" and file not in files:
            files.add(file)
            waiting += filter(None, map(inspect.getmodule, vars(current).values()))
    return sha256(b"".join(sorted(file.read_bytes() for file in files))).hexdigest()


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
