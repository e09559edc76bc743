import shutil
from pathlib import Path

import pytest
from notebooks.fuzzy_cf.folds import RatingFolds

from recbook.errors import RecbookError
from recbook.models import Biases, Mean
from recbook.reproduction.claims import findings
from recbook.reproduction.lab import Lab, Trial
from recbook.reproduction.project import CONTEXT_VARIABLE, Context
from recbook.reproduction.record_files import read_rows
from recbook.reproduction.records import Records
from recbook.reproduction.runs import Run

FOLDS = RatingFolds(shuffle=True)
FILES = ["toy.csv", "toy.bootstrap.csv", "toy.runs.csv", "toy.json"]


@pytest.fixture(autouse=True)
def as_published(monkeypatch):
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())


@pytest.fixture
def measure(planted):
    def run(profile):
        lab = Lab("toy", profile)
        trials = {type(m): Trial(planted, FOLDS, m, 2) for m in (Mean(), Biases())}
        return {k: (e.value, e.margin) for k, e in lab.run("errors", trials).column("mae").items()}

    return run


def test_records_keep_values_and_intervals_and_notice_a_new_default(planted, tmp_path):
    run = Run(planted, FOLDS, Biases())
    outcome = run.execute(None)
    Records(tmp_path, "toy").add("errors", run, outcome, [1.5, -2e-9])
    records, measured = Records(tmp_path, "toy"), outcome.measurements["mae"]
    stored = records.get(run)
    assert stored.measurements["mae"].value == pytest.approx(measured.value, abs=1e-6)
    assert stored.measurements["mae"].margin == pytest.approx(measured.margin, rel=1e-3)
    assert stored.fingerprint == [1.5, -2e-9]
    assert records.about["machines"][stored.machine]["device"] == "cpu"
    records.about["defaults"]["Biases"]["sweeps"] = 3
    with pytest.raises(RecbookError, match="Biases's default sweeps changed"):
        records.get(run)


DAMAGE = {
    "last line lost": lambda text: text[: text.rindex("\n", 0, -1) + 1],
    "cut in a line": lambda text: text[:-9],
    "emptied": lambda _: "",
    "garbage": lambda text: text[:200] + '\0"\n<<<<<<< HEAD\n' + text[260:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", FILES)
def test_damage_is_named_in_one_line_and_a_full_run_repairs_it(measure, tmp_path, name, damage):
    whole, file = measure("full"), tmp_path / "data/results" / name
    file.write_text(DAMAGE[damage](file.read_text()))
    with pytest.raises(RecbookError, match=f"^data/results/{name} is damaged.*toy --profile full$"):
        measure("quick")
    Records(tmp_path, "toy", repair=True)
    assert measure("full") == measure("quick") == whole


def test_old_records_are_not_shown_under_a_changed_default(measure, planted, tmp_path):
    measure("full")
    records = Records(tmp_path, "toy")
    records.about["defaults"]["Biases"]["sweeps"] = 3
    records.ask_again(["Biases"])
    first, second = (Run(planted, FOLDS, Biases(seed=seed)) for seed in (0, 1))
    records.add("errors", first, first.execute(None), [])
    stopped = Records(tmp_path, "toy")
    assert stopped.get(first) and not stopped.get(second)
    assert stopped.by_id[second.id].measurements  # it stays until its successor exists


def test_a_later_format_is_refused(measure, tmp_path):
    measure("full")
    (tmp_path / "data/results/toy.json").write_text('{"format": 3}')
    with pytest.raises(RecbookError, match="later recbook"):
        Records(tmp_path, "toy", repair=True)


@pytest.fixture
def format_1(tmp_path):
    """Written by release 0.1.0."""
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "data/results")


OLD_TRIALS = {of: Trial("ml-100k", RatingFolds(), Mean(of=of), 2) for of in ("item", "user")}


def test_format_1_opens_whole_and_is_checked_by_its_scores(format_1):
    lab = Lab("old")
    results, rows = lab.run("errors", OLD_TRIALS), read_rows(format_1 / "old.csv")
    assert (results.marks["item"], lab.log.rechecked, lab.log.fingerprints) == ("✓", 1, 0)
    for row in rows:
        found = results["user" if "user" in row["params"] else "item"][row["metric"]]
        assert found.by_seed[int(row["seed"])].value == float(row["value"])
        assert f"{found.by_seed[int(row['seed'])].margin:.2g}" == (row["margin"] or "0")
    assert "Items beat users" in findings("old")._repr_html_()


def test_a_full_run_adds_fingerprints_to_format_1_and_moves_no_value(format_1):
    before = read_rows(format_1 / "old.csv")
    Lab("old", "full").run("errors", OLD_TRIALS)
    assert read_rows(format_1 / "old.csv") == before
    assert all(row["fingerprint"] for row in read_rows(format_1 / "old.runs.csv"))


def test_format_1_that_lost_its_last_lines_is_noticed(format_1):
    lines = (format_1 / "old.csv").read_text().splitlines(keepends=True)
    (format_1 / "old.csv").write_text("".join(lines[:-4]))
    with pytest.raises(RecbookError, match=r"old\.csv is damaged"):
        Lab("old")
