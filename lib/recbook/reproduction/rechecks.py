"""Holding today's code against a record: tightly by its fingerprint, loosely by its scores."""

import json
import re
from numbers import Real

from recbook.errors import RecbookError
from recbook.evaluation.protocols import Measurements
from recbook.reproduction import fingerprints
from recbook.reproduction.record_files import Record
from recbook.reproduction.runs import Run

LARGEST_SHARE = 0.2  # of the recorded value
STORED_ROUNDING = 1e-6
UNCHECKED = {"seconds"}


def kind_of(run: Run) -> str:
    """Runs of one kind take the same paths through the code: they differ only in numbers."""

    def path(value: object) -> object:
        if isinstance(value, list):
            return len(value)
        return bool(value) if isinstance(value, Real) else value

    changed = {name: path(value) for name, value in json.loads(run.columns["params"]).items()}
    protocol = re.sub(r"=[\d.]+", "", run.columns["protocol"])
    return json.dumps([run.columns["model"], changed, protocol])


def chosen_epoch(record: Record) -> int | None:
    """A recheck replays it, since round-off could make validation choose another."""
    chosen = record.measurements.get("epochs")
    return int(chosen.value) if chosen else None


def check_fingerprint(run: Run, record: Record, found: list[float]) -> None:
    if record.fingerprint and not (
        (gap := fingerprints.gap(found, record.fingerprint)) <= fingerprints.TOLERANCE
    ):
        _fail(run, record, f"its fingerprint is off by {gap:.2g}", fingerprints.TOLERANCE)


def check_scores(run: Run, record: Record, found: Measurements) -> bool:
    """Fail on a score that has moved too far. Returns whether every score was recomputed."""
    for metric in sorted(found.keys() & record.measurements.keys() - UNCHECKED):
        now, then = found[metric].value, record.measurements[metric].value
        allowed = min(run.model.tolerance * max(1, abs(then)), LARGEST_SHARE * abs(then))
        if not abs(now - then) <= max(allowed, STORED_ROUNDING):
            _fail(run, record, f"{metric} is {now:.5f}, but the record has {then:.5f}", allowed)
    return record.measurements.keys() - UNCHECKED <= found.keys()


def _fail(run: Run, record: Record, what: str, allowed: float) -> None:
    raise RecbookError(
        f"{run.columns['model']} left its record in '{min(record.experiments)}': {what} "
        f"(tolerance {allowed:.2g}). The run: {run.columns}"
    )
