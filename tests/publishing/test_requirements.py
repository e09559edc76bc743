"""What a downloaded notebook installs."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from recbook.publishing.for_readers import SET_UP, for_readers
from recbook.publishing.requirements import requirements

ROOT = Path(__file__).parents[2]


def installed_by(page):
    notebook = for_readers(nbformat.read(ROOT / page, 4), ROOT, Path(page))
    (set_up,) = (cell.source for cell in notebook.cells if cell.id == "set-up")
    return set(re.findall(r'"([\w-]+)[>=<]', set_up))


@pytest.mark.parametrize(
    "page", sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("notebooks/*/*.ipynb"))
)
def test_no_page_installs_a_kernel_or_the_tools_that_build_the_book(page):
    packages = installed_by(page)
    assert "numpy" in packages
    assert not [name for name in packages if re.match("ipy|jupyter|papermill|sphinx", name)]


def test_a_page_installs_what_it_reaches_and_no_more():
    assert installed_by("notebooks/item2vec/3_model.ipynb") >= {"gensim", "torch", "pooch"}
    assert installed_by("notebooks/your_data/1_compare.ipynb") >= {"python-calamine", "gensim"}
    assert not installed_by("notebooks/fuzzy_cf/2_math.ipynb") & {"python-calamine", "gensim"}


def test_imports_are_followed_into_the_chapter_and_into_functions(tmp_path):
    (tmp_path / "rivals.py").write_text("def fit():\n    from sklearn.svm import SVC")
    (tmp_path / "unused.py").write_text("import torch")
    (found,) = requirements("import json\nimport rivals", tmp_path)
    assert found.startswith("scikit-learn>=")


def test_the_set_up_imports_nothing_that_it_does_not_install(tmp_path):
    report = "\nimport sys\nprint(*sys.modules)"
    command = [sys.executable, "-c", SET_UP.format(chapter="dmf") + report]
    loaded = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert "recbook" in loaded
    assert not {"ipykernel", "jupyterlab", "jupyter_book", "papermill", "nbformat"} & set(loaded)
