"""A miniature book, with a model of its own that the tests can break."""

import shutil
from pathlib import Path

import nbformat
import pytest

from recbook.cli import main

TOY = """
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.models import Mean
from recbook.models.steps import step_limit

cells = [(u, i, 1 + i % 5) for u in range(20) for i in range(10)]
frame = pd.DataFrame(cells, columns=["user", "item", "rating"]).sample(frac=1, random_state=0)
DATA = Dataset("toy", Interactions.from_frame(frame))


@dataclass(kw_only=True)
class Toy(Mean):
    offset: float = 0.0

    def _fit(self):
        if os.environ.get("KILL_AT") == f"{self.offset}/{self.seed}":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.offset and os.environ.get("HANG"):
            Path(f"../../{os.getpid()}.pid").touch()
            time.sleep(600)
        with Path("../../fits.log").open("a") as log:
            log.write("" if step_limit() else f"{self.offset}/{self.seed} ")
        super()._fit()
        self.item_means += self.offset
"""
EXPERIMENT = """
from toy import DATA, Toy
from folds import RatingFolds
from recbook.reproduction.lab import Lab, Trial

lab = Lab("toy", profile)
models = {"exact": Toy(), "off": Toy(offset=offset)}
results = lab.run("errors", {k: Trial(DATA, RatingFolds(), m, 2) for k, m in models.items()})
gain = results["off"]["mae"] - results["exact"]["mae"]
lab.claim("Exact is better", source="us", reported="", test="MAE", gain=gain)
results.table({"MAE": "mae"})
"""


class Book:
    def __init__(self, root):
        self.root = root
        self.page = root / "notebooks/toy/page.ipynb"
        self.model = root / "notebooks/toy/toy.py"
        self.records = root / "data/results/toy.csv"
        self.html = root / "_build/html/notebooks/toy/page.html"

    def write_page(self, code, tags=()):
        new = nbformat.v4
        cells = [
            new.new_markdown_cell("# A page"),
            new.new_code_cell('profile = "quick"\noffset = 0.5', metadata={"tags": ["parameters"]}),
            new.new_code_cell(code, metadata={"tags": list(tags)}),
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(new.new_notebook(cells=cells, metadata={"kernelspec": kernel}), self.page)

    def edit(self, path, old, new):
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))

    def fits(self):
        """The runs trained since the last call."""
        log = self.root / "fits.log"
        fits = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return fits


@pytest.fixture(scope="session")
def recorded_once(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("book"))
    book.page.parent.mkdir(parents=True)
    (book.root / "book").mkdir()
    (book.root / "book/index.md").write_text("# Toy\n")
    (book.root / "_config.yml").write_text(
        'only_build_toc_files: true\nexecute: {execute_notebooks: "off"}'
    )
    (book.root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nchapters: [{file: notebooks/toy/page}]"
    )
    book.model.write_text(TOY)
    shutil.copy(Path(__file__).parents[2] / "notebooks/fuzzy_cf/folds.py", book.page.parent)
    book.write_page(EXPERIMENT)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(book.root)
        assert main(["run", "--profile", "full"]) == 0
    return book.root


@pytest.fixture
def book(recorded_once, tmp_path, monkeypatch):
    """A fresh clone of the miniature book, with its records."""
    ignore = shutil.ignore_patterns("_build", "fits.log", "__pycache__")
    monkeypatch.chdir(shutil.copytree(recorded_once, tmp_path / "book", ignore=ignore))
    return Book(tmp_path / "book")


@pytest.fixture
def fails(capfd):
    """Run a command that must fail, and return its message."""

    def run(*arguments):
        assert main(list(arguments)) == 1
        return capfd.readouterr().err.rpartition("recbook: ")[2]

    return run
