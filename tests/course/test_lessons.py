"""The cells that run in the page, in a Python that has what a reader's browser has."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from tests.course.reader import LESSONS, NOTEBOOKS, live_cells, name_of

from recbook.data.download import Availability
from recbook.errors import RecbookError
from recbook.pages.labels import Labelled
from recbook.publishing import runtime
from recbook.publishing.for_readers import tags

RUN = """
import json, sys, in_the_page
print(json.dumps([json.loads(in_the_page.run("", json.dumps(c))) for c in json.load(sys.stdin)]))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    no_films = Availability(missing={"ml-latest-small": "not needed"})
    runtime.write_course(NOTEBOOKS.parent, no_films, folder / "course.zip")
    zipfile.ZipFile(folder / "course.zip").extractall(folder)
    for package in Path(np.__file__).parents[1].glob("numpy*"):
        (folder / package.name).symlink_to(package)

    def each(*chains):
        command = [sys.executable, "-S", "-c", RUN]
        said = subprocess.check_output(command, input=json.dumps(chains), cwd=folder, text=True)
        return json.loads(said)

    return each


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_the_live_cells_need_numpy_alone_and_no_static_cell(path, run):
    cells = live_cells(path)
    lesson = [cell.source for cell in cells if "solution" not in tags(cell)]
    solved = [[*lesson, cell.source] for cell in cells if "solution" in tags(cell)]
    assert [found.get("error") for found in run(lesson, *solved)] == [None] * (1 + len(solved))


def test_a_run_starts_afresh_and_reports_plainly(run):
    kept, fresh, absent, syntax, flood = run(
        ["a = 2", "print('x'); a * 3"], ["1", "b = 1\na", "2"], ["import pandas"], ["def"],
        ["for _ in range(10**5): print('again')"],
    )  # fmt: skip
    assert kept == {"cell": 1, "text": "x\n6\n"}
    assert fresh["error"] == "In cell 2, line 2: a\nNameError: name 'a' is not defined\n"
    assert "No module named 'pandas'" in absent["error"] and "SyntaxError" in syntax["error"]
    assert len(flood["text"]) < 21_000 and flood["text"].count("left out") == 1


def test_without_npm_the_book_says_so_and_strict_refuses(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RECBOOK_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert runtime.runtime(strict=False) is None
    assert "cannot be run in the page" in capsys.readouterr().out
    with pytest.raises(RecbookError, match="needs npm"):
        runtime.runtime(strict=True)
    assert not list(tmp_path.iterdir())


def test_a_labelled_matrix_lines_up_and_its_labels_stay_text():
    table = Labelled([[1, np.nan], [-0.001, 10]], ["<b>", "c"], "xy", digits=1)
    assert repr(table).splitlines() == ["       x     y", "<b>  1.0      ", "c    0.0  10.0"]
    assert "&lt;b&gt;" in table._repr_html_()
