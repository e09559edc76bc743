"""The four files that hold a chapter's records. Their format is described in `data/README.md`."""

import base64
import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from recbook.atomic import replacing
from recbook.errors import RecbookError
from recbook.evaluation.intervals import RESAMPLES, Measurement
from recbook.evaluation.protocols import Measurements
from recbook.reproduction.runs import IDENTITY, run_id

FORMAT = 2
COLUMNS = {
    ".csv": ["experiment", *IDENTITY, "metric", "value", "margin", "machine"],
    ".bootstrap.csv": ["run", "metric", "shifts"],
    ".runs.csv": ["run", "rows", "seconds", "fingerprint", "state"],
}
AGAIN, VOID = "again", "void"  # both wait for a successor; a void record is no longer shown


@dataclass
class Record:
    columns: dict[str, str]  # the IDENTITY
    machine: str
    experiments: set[str] = field(default_factory=set)
    measurements: Measurements = field(default_factory=dict)
    seconds: float | None = None
    fingerprint: list[float] | None = None
    state: str = ""


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8")))) if path.is_file() else []


def as_csv(columns: list[str], rows: Iterable[dict]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class RecordFiles:
    """Reads whatever is whole. The rest is marked void, and `damaged` names its files."""

    def __init__(self, folder: Path, chapter: str) -> None:
        self.paths = {suffix: folder / f"{chapter}{suffix}" for suffix in (*COLUMNS, ".json")}
        self.damaged: list[str] = []
        self.about = self._read_about()
        self.records: dict[str, Record] = {}
        self._read_runs(self._read_measurements())

    def _fault(self, suffix: str, record: Record | None = None) -> None:
        if self.paths[suffix].name not in self.damaged:
            self.damaged.append(self.paths[suffix].name)
        if record:
            record.state = VOID

    def _read_about(self) -> dict:
        blank: dict = {"datasets": {}, "defaults": {}, "machines": {}}
        try:
            about = json.loads(self.paths[".json"].read_bytes())
            if about["format"] > FORMAT:
                raise RecbookError(f"{self.paths['.json'].name} was written by a later recbook.")
            return about | {part: dict(about[part]) for part in blank}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            if any(path.exists() for path in self.paths.values()):
                self._fault(".json")
            return blank | {"format": FORMAT if self.paths[".runs.csv"].exists() else 1}

    def _rows(self, suffix: str) -> Iterator[dict[str, str]]:
        """Line by line, so that one bad line spoils no other."""
        path, columns = self.paths[suffix], COLUMNS[suffix]
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        *lines, cut_off = text.split("\n")
        if cut_off:
            self._fault(suffix)
        for line in filter(None, lines):
            cells = next(csv.reader([line[: csv.field_size_limit()]]))
            if len(cells) != len(columns):
                self._fault(suffix)
            elif cells != columns:
                yield dict(zip(columns, cells))

    def _read_measurements(self) -> Counter[str]:
        """Fill `records`, and count each run's rows."""
        shifts = {(r["run"], r["metric"]): r["shifts"] for r in self._rows(".bootstrap.csv")}
        counts: Counter[str] = Counter()
        for row in self._rows(".csv"):
            run, metric = run_id(row), row["metric"]
            columns = {name: row[name] for name in IDENTITY}
            record = self.records.setdefault(run, Record(columns, row["machine"]))
            record.experiments.add(row["experiment"])
            counts[run] += 1
            resampled = _unpack(shifts.get((run, metric), ""))
            if row["margin"] and resampled is None:
                self._fault(".bootstrap.csv", record)
            try:
                record.measurements[metric] = Measurement(float(row["value"]), resampled)
            except ValueError:
                self._fault(".csv", record)
        for run, metric in shifts:  # in format 1, the only sign that the table has lost rows
            if run not in self.records or metric not in self.records[run].measurements:
                self._fault(".csv", self.records.get(run))
        return counts

    def _read_runs(self, counts: Counter[str]) -> None:
        unlisted = set(self.records) if self.about["format"] > 1 else set()
        for row in self._rows(".runs.csv"):
            record = self.records.get(row["run"])
            unlisted.discard(row["run"])
            if not record or row["rows"] != str(counts[row["run"]]):
                self._fault(".csv", record)
                continue
            try:
                record.seconds = float(row["seconds"]) if row["seconds"] else None
                record.fingerprint = json.loads(row["fingerprint"].replace(" ", ",") or "null")
                record.state = record.state or row["state"]
            except ValueError:
                self._fault(".runs.csv", record)
        for run in unlisted:
            self._fault(".runs.csv", self.records[run])

    def save(self) -> None:
        rows: dict[str, list[dict]] = {suffix: [] for suffix in COLUMNS}
        for run, record in sorted(self.records.items(), key=lambda r: [*r[1].columns.values()]):
            for suffix, row in _as_rows(run, record):
                rows[suffix].append(row)
        rows[".csv"].sort(key=lambda row: row["experiment"])
        texts = {suffix: as_csv(COLUMNS[suffix], found) for suffix, found in rows.items()}
        self.about["format"] = FORMAT
        texts[".json"] = json.dumps(self.about, indent=1, sort_keys=True) + "\n"
        self.paths[".csv"].parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as together:  # no file is replaced until all four are written
            for suffix, text in texts.items():
                together.enter_context(replacing(self.paths[suffix])).write_bytes(text.encode())


def _as_rows(run: str, record: Record) -> Iterator[tuple[str, dict]]:
    for metric, m in record.measurements.items():
        margin = "" if m.shifts is None else f"{m.margin:.2g}"
        row = {"metric": metric, "value": m.value, "margin": margin, "machine": record.machine}
        for experiment in record.experiments:
            yield ".csv", {"experiment": experiment, **record.columns, **row}
        if m.shifts is not None:
            yield ".bootstrap.csv", {"run": run, "metric": metric, "shifts": _pack(m.shifts)}
    if rows := len(record.experiments) * len(record.measurements):
        numbers = record.fingerprint
        fingerprint = "" if numbers is None else json.dumps(numbers, separators=(" ", ":"))
        cells = run, rows, record.seconds, fingerprint, record.state
        yield ".runs.csv", dict(zip(COLUMNS[".runs.csv"], cells))


def as_stored(m: Measurement) -> Measurement:
    """`m` as it will be read back."""
    return Measurement(round(m.value, 6), None if m.shifts is None else _unpack(_pack(m.shifts)))


def _pack(shifts: np.ndarray) -> str:
    """A step size, then one signed byte a resample."""
    step = float(f"{np.abs(shifts).max() / 127:.3g}") or 1.0
    steps = (shifts / step).round().clip(-127, 127).astype(np.int8)
    return f"{step} {base64.b64encode(steps.tobytes()).decode()}"


def _unpack(text: str) -> np.ndarray | None:
    try:
        step, steps = text.split()
        return float(step) * np.frombuffer(base64.b64decode(steps), np.int8).reshape(RESAMPLES)
    except ValueError:
        return None
