"""The pages as a reader runs them by hand, with the parameters at the ends of their ranges."""

from pathlib import Path

import nbformat
import papermill
import pytest

from recbook.pages.checks import NOTE
from recbook.publishing.parameters import stated
from recbook.publishing.sources import copy_book

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
# With other parameters, these retrain whole tables.
COSTLY = ("reproduction", "harder_look", "all_models")
QUICKER = {"your_data/1_compare.ipynb": {"models": ["ease", "ials"]}}
# Here the prose does not hold.
WITH_A_NOTE = [("dmf/3_model.ipynb", "low"), ("foundations/2_measuring.ipynb", "low")]


def cases():
    for path in sorted(NOTEBOOKS.glob("*/*.ipynb")):
        page = path.relative_to(NOTEBOOKS).as_posix()
        ranged = {name: found for name, found in stated(path).items() if found.ends}
        for end, place in {"low": 0, "high": -1}.items():
            values = {name: found.ends[place] for name, found in ranged.items()}
            is_new = any(values[name] != found.default for name, found in ranged.items())
            if is_new and not path.stem.endswith(COSTLY):  # the build runs the defaults
                yield pytest.param(page, end, values | QUICKER.get(page, {}), id=f"{page}-{end}")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """One copy, so that the two ends share its cache of finished runs."""
    copy_book(folder := tmp_path_factory.mktemp("book"))
    return folder


@pytest.mark.parametrize(("page", "end", "values"), list(cases()))
def test_a_page_runs_to_its_end_with_nothing_red(page, end, values, book, tmp_path):
    path, done = book / "notebooks" / page, tmp_path / "done.ipynb"
    papermill.execute_notebook(path, done, values, cwd=path.parent, progress_bar=False)
    outputs = [out for cell in nbformat.read(done, 4).cells for out in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    said = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    if (page, end) in WITH_A_NOTE:
        assert NOTE in said
