from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from recbook.data.registry import REGISTRY, Entry
from recbook.display import Table
from recbook.errors import DataUnavailable, RecbookError
from recbook.evaluation.intervals import Estimate, Measurement
from recbook.evaluation.protocols import Protocol, RatingFolds
from recbook.models import Biases, Mean
from recbook.reproduction import runs
from recbook.reproduction.claims import verdict
from recbook.reproduction.lab import Lab, Trial
from recbook.reproduction.project import CONTEXT_VARIABLE, Context
from recbook.reproduction.records import Records
from recbook.reproduction.runs import Run

FOLDS = RatingFolds(shuffle=True)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (0.05, 0.01, "holds"),
        (0.05, 0.04, "inconclusive"),
        (-0.05, 0.01, "does not hold"),
        (0.0005, 0.0001, "inconclusive"),
        (0, 0, "does not hold"),
    ],
)
def test_verdicts(value, error, expected):
    shifts = error * np.tile([-1.0, 1.0], 128)
    assert verdict(Estimate({0: Measurement(value, shifts)}, tolerance=0.001)) == expected


@dataclass(frozen=True, kw_only=True)
class Contrary(Protocol):
    """Validation prefers regularisation equal to the seed; the test prefers the opposite."""

    def measure(self, model, dataset, epochs=None):
        miss = abs(model.regularisation - model.seed)
        return {"mae": Measurement(miss if self.validation else -miss)}


def test_tuning_reads_validation_data_seed_by_seed(planted):
    candidates = [Biases(regularisation=r) for r in (0, 1, 2)]
    assert Lab("toy").tune(planted, Contrary(), candidates, "mae", seeds=2) == candidates[:2]


def test_outside_the_runner_nothing_is_recorded(planted, tmp_path):
    Lab("toy", "full").run("errors", {"mean": Trial(planted, FOLDS, Mean(), 1)})
    assert [path.name for path in tmp_path.iterdir()] == ["_build"]


def test_the_cache_follows_settings_seed_and_source(planted, tmp_path, monkeypatch):
    def seconds(model):
        return Run(planted, FOLDS, model).execute(tmp_path)["seconds"].value

    first = seconds(Biases())
    assert seconds(Biases()) == first
    assert first not in (seconds(Biases(seed=1)), seconds(Biases(sweeps=2)))
    monkeypatch.setattr(runs, "source_hash", lambda _: "edited")
    assert seconds(Biases()) != first


def test_a_library_edit_changes_the_source_hash(monkeypatch):
    before, read = runs.source_hash.__wrapped__(Biases), runs.Path.read_bytes
    monkeypatch.setattr(runs.Path, "read_bytes", lambda p: read(p) + b"#" * (p.name == "base.py"))
    assert runs.source_hash.__wrapped__(Biases) != before


def test_records_keep_values_and_intervals_and_notice_a_new_default(planted, tmp_path):
    run = Run(planted, FOLDS, Biases())
    measured = run.execute(tmp_path)
    Records(tmp_path, "toy").add("errors", run, measured, 1)
    records = Records(tmp_path, "toy")
    stored = records.get("errors", run)["mae"]
    assert stored.value == pytest.approx(measured["mae"].value, abs=1e-6)
    assert stored.margin == pytest.approx(measured["mae"].margin, rel=1e-3)
    records.about["defaults"]["Biases"]["sweeps"] = 3
    with pytest.raises(RecbookError, match="Biases's default sweeps changed"):
        records.get("errors", run)


def test_rows_of_a_missing_data_set_show_as_recorded(tmp_path, monkeypatch):
    monkeypatch.setitem(REGISTRY, "gone", Entry("", "", "", {"file": "0"}, []))
    monkeypatch.setenv("RECBOOK_CACHE", str(tmp_path))
    trials = {"mean": Trial("gone", FOLDS, Mean(), 1)}
    Records(tmp_path, "toy").add("errors", trials["mean"].runs()[0], {"mae": Measurement(0.7)}, 1)
    lab = Lab("toy")
    results = lab.run("errors", trials)
    assert (results["mean"]["mae"].value, results.marks["mean"]) == (0.7, "")
    assert list(lab.report.missing) == ["gone"]
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(strict=True).dumps())
    with pytest.raises(DataUnavailable):
        Lab("toy").run("errors", trials)


def test_text_in_a_table_stays_text():
    html = Table(pd.DataFrame({"<i>": ["<script>"]}, index=["<b>"]), "<u>", "<s>")._repr_html_()
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>", "<u>", "<s>"))
