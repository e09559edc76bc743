from pathlib import Path

import pytest

from recbook.cli import main
from recbook.evaluation.protocols import RatingFolds
from recbook.evaluation.search import variants
from recbook.models import Biases
from recbook.reproduction import audit
from recbook.reproduction.lab import Lab
from recbook.reproduction.project import CONTEXT_VARIABLE, Context
from recbook.reproduction.records import Records

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("folder", sorted(ROOT.glob("notebooks/*/")), ids=lambda path: path.name)
def test_every_record_of_the_book_has_a_fingerprint_and_can_be_rebuilt(folder):
    classes = audit.known_classes(folder)
    for run, record in Records(ROOT, folder.name).by_id.items():
        assert audit.rebuild(record, classes).id == run
        assert record.fingerprint is not None and not record.state


def test_an_audit_retrains_tuning_runs_and_names_its_seed(tmp_path, monkeypatch, capfd):
    (tmp_path / "notebooks/toy").mkdir(parents=True)
    (tmp_path / "notebooks/toy/page.ipynb").touch()
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())
    grid = variants(Biases(), sweeps=[1, 2])
    Lab("toy", "full").tune("ml-100k", RatingFolds(users=0.1), grid, "mae", seeds=1)
    assert main(["run", "--audit", "5"]) == 0
    out = capfd.readouterr().out
    assert "Auditing with --seed " in out and "2 of the 2 recorded runs" in out

    table = tmp_path / "data/results/toy.csv"
    table.write_text(table.read_text().replace(",mae,0.", ",mae,1.", 1))
    assert main(["run", "--audit", "5", "--seed", "7"]) == 1
    message = capfd.readouterr().err
    assert "With seed 7, 1 runs matched and 1 did not" in message and "'tuning': mae" in message
