"""Retrain a random sample of all the records, the tuning runs too."""

import ast
import json
import random
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from time import monotonic

import recbook.evaluation
import recbook.models
from recbook import progress
from recbook.data.download import Availability
from recbook.data.registry import REGISTRY
from recbook.errors import RecbookError
from recbook.evaluation.protocols import Protocol
from recbook.models import Model
from recbook.models.saving import subclasses
from recbook.reproduction import rechecks
from recbook.reproduction.project import import_chapter
from recbook.reproduction.record_files import Record
from recbook.reproduction.records import Records
from recbook.reproduction.runs import Run


@dataclass
class Audit:
    records: int
    matched: int = 0
    passed_over: int = 0  # their data or their class cannot be had outside their notebook


def audit(folders: list[Path], minutes: float, seed: int, data: Availability) -> Audit:
    """Start runs in a random order until the time is up, and fail if any left its record."""
    chapters = {folder: Records(folder.parents[1], folder.name) for folder in folders}
    queue = [(folder, r) for folder, records in chapters.items() for r in records.by_id.values()]
    random.Random(seed).shuffle(queue)
    classes = {folder: known_classes(folder) for folder in folders}
    done, failures, deadline = Audit(len(queue)), [], monotonic() + 60 * minutes
    for folder, record in progress.bar(queue, desc="audit", unit="run"):
        if (left := deadline - monotonic()) <= 0:
            break
        if (record.seconds or 0) > left and done.matched:
            continue
        try:
            run = rebuild(record, classes[folder])
            if not (run and data.of(record.columns["dataset"]) and chapters[folder].get(run)):
                done.passed_over += 1
                continue
            rechecks.check_fingerprint(run, record, run.fingerprint(None))
            outcome = run.execute(None, rechecks.chosen_epoch(record))
            rechecks.check_scores(run, record, outcome.measurements)
            done.matched += 1
        except RecbookError as error:
            failures.append(f"{folder.name}: {error}")
    if failures:
        summary = f"With seed {seed}, {done.matched} runs matched and {len(failures)} did not."
        raise RecbookError("\n".join([summary, *failures]))
    return done


def known_classes(folder: Path) -> dict[str, type]:
    """The models and protocols of the library and of this chapter, by name."""
    for package in (recbook.models, recbook.evaluation):
        for module in iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    homes = "recbook.", import_chapter(folder)
    known = [*subclasses(Model), *subclasses(Protocol)]
    return {k.__name__: k for home in homes for k in known if k.__module__.startswith(home)}


def rebuild(record: Record, classes: dict[str, type]) -> Run | None:
    columns = record.columns
    name, _, arguments = columns["protocol"].removesuffix(")").partition("(")
    if columns["dataset"] not in REGISTRY or not {name, columns["model"]} <= classes.keys():
        return None
    pairs = (argument.partition("=") for argument in arguments.split(", ") if argument)
    protocol = classes[name](**{key: _literal(value) for key, _, value in pairs})
    model = classes[columns["model"]](**json.loads(columns["params"]), seed=int(columns["seed"]))
    return Run(columns["dataset"], protocol, model)


def _literal(text: str) -> object:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return text
