from dataclasses import dataclass, replace

import pandas as pd
import pytest
from notebooks.fuzzy_cf.folds import RatingFolds

from recbook.data.registry import REGISTRY, Entry
from recbook.errors import DataUnavailable, RecbookError
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.latest_fifth import LatestFifth
from recbook.evaluation.protocols import Protocol, Split
from recbook.models import Biases, ItemKNN, Mean
from recbook.pages.display import Table
from recbook.reproduction.lab import Lab, Trial
from recbook.reproduction.project import CONTEXT_VARIABLE, Context
from recbook.reproduction.records import Records
from recbook.reproduction.runs import Outcome

FOLDS = RatingFolds(shuffle=True)


@dataclass(frozen=True, kw_only=True)
class Contrary(Protocol):
    """Validation prefers regularisation equal to the seed; the test prefers the opposite."""

    def split(self, dataset, seed=0):
        return Split(dataset.interactions, dataset.interactions)

    def measure(self, model, dataset, epochs=None):
        miss = abs(model.regularisation - model.seed)
        return {"mae": Measurement(miss if self.validation else -miss)}


def test_tuning_reads_validation_data_seed_by_seed(planted):
    candidates = [Biases(regularisation=r) for r in (0, 1, 2)]
    assert Lab("toy").tune(planted, Contrary(), candidates, "mae", seeds=2) == candidates[:2]


def test_tuning_takes_any_metric_and_cut_off(planted):
    lab, grid = Lab("toy"), [ItemKNN(neighbours=1), ItemKNN(neighbours=15)]
    assert lab.tune(planted, LatestFifth(), grid, "Recall@20", seeds=1) == grid[1:]
    with pytest.raises(ValueError, match="Unknown metric 'auc'"):
        lab.tune(planted, LatestFifth(), grid, "auc")


def test_outside_the_runner_nothing_is_recorded(planted, tmp_path):
    Lab("toy", "full").run("errors", {"mean": Trial(planted, FOLDS, Mean(), 1)})
    assert [path.name for path in tmp_path.iterdir()] == ["_build"]


def test_two_data_sets_of_one_name_keep_their_own_results(planted, monkeypatch):
    doubled = replace(planted.interactions, ratings=2 * planted.interactions.ratings)
    sets = planted, replace(planted, interactions=doubled)
    trials = {n: Trial(dataset, FOLDS, Mean(), 1) for n, dataset in enumerate(sets)}
    mae = Lab("toy").run("errors", trials).column("mae")
    assert mae[1].value == pytest.approx(2 * mae[0].value)
    with monkeypatch.context() as patch, pytest.raises(RecbookError, match="took its name"):
        patch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())
        Lab("toy", "full").run("errors", trials)
    results = Lab("toy").run("errors", trials)  # the first is now on record
    assert results.marks == {0: "✓", 1: "✎"}
    assert results[1]["mae"].value == mae[1].value


def test_rows_of_a_missing_data_set_show_as_recorded(tmp_path, monkeypatch):
    monkeypatch.setitem(REGISTRY, "gone", Entry("", "", "", {"file": "0"}, []))
    monkeypatch.setenv("RECBOOK_CACHE", str(tmp_path))
    trials = {"mean": Trial("gone", FOLDS, Mean(), 1)}
    Records(tmp_path, "toy").add(
        "errors", trials["mean"].runs()[0], Outcome({"mae": Measurement(0.7)}, 1, {}), [1]
    )
    lab = Lab("toy")
    results = lab.run("errors", trials)
    assert (results["mean"]["mae"].value, results.marks["mean"]) == (0.7, "")
    assert list(lab.log.missing) == ["gone"]
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(strict=True).dumps())
    with pytest.raises(DataUnavailable):
        Lab("toy").run("errors", trials)


def test_text_in_a_table_stays_text():
    html = Table(pd.DataFrame({"<i>": ["<script>"]}, index=["<b>"]), "<u>", "<s>")._repr_html_()
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>", "<u>", "<s>"))
