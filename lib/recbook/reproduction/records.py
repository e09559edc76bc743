"""A chapter's committed results. The files' format is described in `data/README.md`."""

import base64
import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from recbook.atomic import write_atomically
from recbook.errors import RecbookError
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import Measurements
from recbook.reproduction.runs import Run

FORMAT = 1
IDENTITY = ["dataset", "protocol", "model", "params", "seed"]
COLUMNS = ["experiment", *IDENTITY, "metric", "value", "margin", "machine"]
CHOOSING_METRICS = ("mae", "ndcg", "epochs")  # all that a validation run needs to keep


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8")))) if path.is_file() else []


def write_rows(path: Path, columns: list[str], rows: Iterable[dict]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue())


def run_id(columns: dict[str, str]) -> str:
    return sha256("|".join(columns[name] for name in IDENTITY).encode()).hexdigest()[:12]


def record_id(experiment: str, columns: dict[str, str]) -> str:
    return f"{experiment}/{run_id(columns)}"


@dataclass
class Record:
    columns: dict[str, str]  # experiment, machine and the IDENTITY
    measurements: Measurements


class Records:
    def __init__(self, root: Path, chapter: str) -> None:
        self.chapter = chapter
        self.path = root / "data" / "results" / f"{chapter}.csv"
        self.shifts_path = self.path.with_suffix(".bootstrap.csv")
        self.about_path = self.path.with_suffix(".json")
        self.about: dict = {"format": FORMAT, "datasets": {}, "defaults": {}, "machines": {}}
        if self.about_path.is_file():
            self.about = json.loads(self.about_path.read_text("utf-8"))
        if self.about["format"] != FORMAT:
            raise RecbookError(f"{self.about_path.name} was written by a later recbook.")
        shifts = {(r["run"], r["metric"]): r["shifts"] for r in read_rows(self.shifts_path)}
        self.records: dict[str, Record] = {}
        for row in read_rows(self.path):
            record = self.records.setdefault(record_id(row["experiment"], row), Record(row, {}))
            packed = shifts.get((run_id(row), row["metric"]))
            if row["margin"] and not packed:
                raise RecbookError(f"{self.shifts_path.name} lacks the resamples of {row}.")
            record.measurements[row["metric"]] = Measurement(float(row["value"]), _unpack(packed))

    def get(self, experiment: str, run: Run) -> Measurements | None:
        record = self.records.get(record_id(experiment, run.columns))
        if record is None:
            return None
        self._check_meaning(run)
        return record.measurements

    def elsewhere(self, run: Run) -> Record | None:
        """The same run, recorded for any experiment."""
        suffix = run_id(run.columns)
        return next((r for key, r in self.records.items() if key.endswith(suffix)), None)

    def add(
        self, experiment: str, run: Run, measurements: Measurements, machine: dict
    ) -> Measurements:
        """Record a run, and return it as it will be read back."""
        self._check_meaning(run)
        self.about["datasets"][run.columns["dataset"]] = run.data_hashes
        self.about["defaults"] |= run.defaults
        if twin := self.elsewhere(run):
            machine_id, stored = twin.columns["machine"], twin.measurements
        else:
            machine_id = sha256(json.dumps(machine).encode()).hexdigest()[:6]
            self.about["machines"][machine_id] = machine
            stored = _as_stored(run, measurements)
        columns = {"experiment": experiment, **run.columns, "machine": machine_id}
        self.records[record_id(experiment, run.columns)] = Record(columns, stored)
        self._save()
        return stored

    def keep(self, wanted: Callable[[str, Record], bool]) -> None:
        """Delete the records that are not `wanted`."""
        kept = {key: record for key, record in self.records.items() if wanted(key, record)}
        if len(kept) == len(self.records):
            return
        self.records = kept
        # A protocol's column reads Name(settings).
        used = {
            text.partition("(")[0] for record in kept.values() for text in record.columns.values()
        }
        for part in ("datasets", "defaults", "machines"):
            self.about[part] = {k: v for k, v in self.about[part].items() if k in used}
        self._save()

    def _check_meaning(self, run: Run) -> None:
        """A record lists only non-default settings, so it is void if a default has changed."""
        dataset = run.columns["dataset"]
        changed = [
            f"{name}'s default {setting}"
            for name, now in run.defaults.items()
            for setting, then in self.about["defaults"].get(name, {}).items()
            if now.get(setting, then) != then
        ]
        if self.about["datasets"].get(dataset, run.data_hashes) != run.data_hashes:
            changed.append(f"the content of {dataset}")
        if changed:
            raise RecbookError(
                f"Since {self.path.name} was recorded, {' and '.join(changed)} changed. Record "
                f"it anew: recbook run {self.chapter} --profile full --again"
            )

    def _save(self) -> None:
        rows, shifts = [], {}
        order = ["experiment", *IDENTITY]
        for record in sorted(self.records.values(), key=lambda r: [r.columns[c] for c in order]):
            run = run_id(record.columns)
            for name, m in record.measurements.items():
                margin = "" if m.shifts is None else f"{m.margin:.2g}"
                rows.append(record.columns | {"metric": name, "value": m.value, "margin": margin})
                if m.shifts is not None:
                    shifts[run, name] = {"run": run, "metric": name, "shifts": _pack(m.shifts)}
        # The table goes last, so a stop in between leaves no row without its companions.
        write_atomically(self.about_path, json.dumps(self.about, indent=1, sort_keys=True) + "\n")
        write_rows(self.shifts_path, ["run", "metric", "shifts"], shifts.values())
        write_rows(self.path, COLUMNS, rows)


def _pack(shifts: np.ndarray) -> str:
    """A step size, then one signed byte a resample."""
    step = float(f"{np.abs(shifts).max() / 127:.3g}") or 1.0
    steps = (shifts / step).round().clip(-127, 127).astype(np.int8)
    return f"{step} {base64.b64encode(steps.tobytes()).decode()}"


def _unpack(text: str | None) -> np.ndarray | None:
    if not text:
        return None
    step, steps = text.split()
    return float(step) * np.frombuffer(base64.b64decode(steps), np.int8)


def _as_stored(run: Run, measurements: Measurements) -> Measurements:
    stored = {}
    for name, m in measurements.items():
        value = round(float(m.value), 6)
        if not run.protocol.validation:
            stored[name] = Measurement(
                value, None if m.shifts is None else _unpack(_pack(m.shifts))
            )
        elif name in CHOOSING_METRICS:
            stored[name] = Measurement(value)
    return stored
