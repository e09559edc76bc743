import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from notebooks.fuzzy_cf.folds import RatingFolds

from recbook.models import Biases
from recbook.models.dmf import DMF
from recbook.reproduction import runs
from recbook.reproduction.cache import LIBRARY, remembered, source_files, source_hash
from recbook.reproduction.runs import Run

FOLDS = RatingFolds(shuffle=True)


def test_the_cache_follows_settings_seed_and_source(planted, tmp_path, monkeypatch):
    def seconds(model):
        return Run(planted, FOLDS, model).execute(tmp_path).seconds

    first = seconds(Biases())
    assert seconds(Biases()) == first
    assert first not in (seconds(Biases(seed=1)), seconds(Biases(sweeps=2)))
    monkeypatch.setattr(runs, "source_hash", lambda _: "edited")
    assert seconds(Biases()) != first


def test_the_cache_follows_the_device_though_the_record_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "_measure", lambda run, _: ({"on": (len(run.device), None)}, 0))
    cpu, cuda = (Run("ml-100k", FOLDS, replace(DMF(), device=d)) for d in ("cpu", "cuda"))
    assert cpu.id == cuda.id
    assert [run.execute(tmp_path).measurements["on"].value for run in (cpu, cuda)] == [3, 4]
    assert cuda.execute(tmp_path).machine["device"] == "cuda"


def test_the_source_covers_constants_and_late_imports_but_not_the_reader(tmp_path):
    (tmp_path / "sizes.py").write_text("from recbook.models.pair_loss import PairLoss\nWIDTH = 3")
    (tmp_path / "unused.py").touch()
    (tmp_path / "mine.py").write_text(
        "from sizes import WIDTH\ndef fit():\n    from recbook.models import dmf"
    )
    files = source_files(tmp_path / "mine.py")
    wanted = (
        "models/pair_loss.py",
        "models/dmf/tower_training.py",
        "models/neural.py",
        "data/datasets.py",
    )
    assert {tmp_path / "sizes.py", *(LIBRARY / name for name in wanted)} < files
    assert not any("own_data" in Path(file).parts or file.stem == "unused" for file in files)


@pytest.mark.parametrize(
    ("line", "covered"),
    [
        ("import numpy, json", True),
        ("from beside import WIDTH", True),
        ("from elsewhere import WIDTH", False),
        ("def late():\n    import elsewhere", False),
        ("import importlib", False),
    ],
)
def test_code_from_another_folder_is_never_cached(tmp_path, monkeypatch, line, covered):
    for folder, name in ("chapter", "beside"), ("other", "elsewhere"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{name}.py").write_text("WIDTH = 3")
        monkeypatch.syspath_prepend(tmp_path / folder)
    (tmp_path / "chapter/mine.py").write_text(f"{line}\nclass Mine: ...")
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    assert bool(source_hash(import_module("mine").Mine)) == covered


@pytest.mark.parametrize("damage", [lambda b: b[:-3], lambda b: b"\xff", lambda b: b[:-1] + b"9"])
def test_a_damaged_entry_is_computed_again_in_silence(tmp_path, capfd, recwarn, damage):
    remembered(tmp_path, "key", lambda: 0.125)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert remembered(tmp_path, "key", lambda: 0.125) == 0.125
    assert remembered(tmp_path, "key", lambda: "not asked") == 0.125
    assert capfd.readouterr() == ("", "") and not recwarn
