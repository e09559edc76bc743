"""Holding today's code against a record: tightly by its fingerprint, loosely by its scores."""

import json
from numbers import Real

from recbook.errors import RecbookError
from recbook.evaluation.protocols import Measurements
from recbook.reproduction import fingerprints
from recbook.reproduction.record_files import Record
from recbook.reproduction.runs import Run

LARGEST_SHARE = 0.2  # of the recorded value
STORED_ROUNDING = 1e-6
# A recheck replays the recorded epoch, so only the audit can tell whether it was well chosen.
UNCHECKED = {"seconds", "epochs"}


class LeftItsRecord(RecbookError):
    def __init__(self, run: Run, record: Record, what: str) -> None:
        super().__init__(
            f"{run.columns['model']} left its record in '{min(record.experiments)}': {what}. "
            f"The run: {run.columns}"
        )


def kind_of(run: Run) -> str:
    """Runs of one kind take the same paths through the code: they differ only in numbers."""

    def path(value: object) -> object:
        if isinstance(value, list):
            return len(value)
        return bool(value) if isinstance(value, Real) else value

    model, protocol = json.loads(run.columns["params"]), run.protocol.changed()
    paths = [{name: path(value) for name, value in part.items()} for part in (model, protocol)]
    return json.dumps([type(run.model).__name__, type(run.protocol).__name__, paths], default=str)


def chosen_epoch(found: Measurements) -> int | None:
    return int(found["epochs"].value) if "epochs" in found else None


def check_fingerprint(run: Run, record: Record, found: list[float]) -> None:
    gap = fingerprints.gap(found, record.fingerprint) if record.fingerprint else 0
    if not gap <= fingerprints.TOLERANCE:
        what = f"its fingerprint is off by {gap:.2g} (tolerance {fingerprints.TOLERANCE})"
        raise LeftItsRecord(run, record, what)


def check_scores(run: Run, record: Record, found: Measurements) -> bool:
    """Fail on a score that has moved too far, or is gone. Returns whether all could be checked.

    Those cannot that follow the training from epoch to epoch, where validation ends it.
    """
    scores = record.measurements.keys() - UNCHECKED
    if "epochs" in record.measurements:
        checked = {name for name in scores if "/" not in name and not name.startswith("peeked_")}
    else:
        checked = scores
    for metric in sorted(checked):
        if metric not in found:
            raise LeftItsRecord(run, record, f"{metric} is no longer measured")
        now, then = found[metric].value, record.measurements[metric].value
        if not abs(now - then) <= (allowed := _tolerance(run, then)):
            what = f"{metric} is {now:.5f}, but the record has {then:.5f}"
            raise LeftItsRecord(run, record, f"{what} (tolerance {allowed:.2g})")
    return checked == scores


def audit(run: Run, record: Record) -> None:
    """Both checks, without the cache, and with the epoch chosen anew."""
    check_fingerprint(run, record, run.fingerprint(None))
    outcome, then = run.execute(None), chosen_epoch(record.measurements)
    if (now := chosen_epoch(outcome.measurements)) != then:
        # Round-off may tip the choice, but only between two epochs that validate about alike.
        best, outcome = outcome.validated, run.execute(None, then)
        if not (now and then and abs(best - outcome.validated) <= _tolerance(run, best)):
            raise LeftItsRecord(run, record, f"validation chooses epoch {now}, not {then}")
    check_scores(run, record, outcome.measurements)


def _tolerance(run: Run, value: float) -> float:
    allowed = min(run.model.tolerance * max(1, abs(value)), LARGEST_SHARE * abs(value))
    return max(allowed, STORED_ROUNDING)
