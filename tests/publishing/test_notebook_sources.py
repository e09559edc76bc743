import re
from pathlib import Path

import nbformat
import pytest

from recbook.pages.interactive import read_published
from recbook.publishing.links import LINK
from recbook.publishing.parameters import declared

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*/*.ipynb"))
each_notebook = pytest.mark.parametrize(
    "path", NOTEBOOKS, ids=lambda p: f"{p.parent.name}/{p.stem}"
)


@each_notebook
def test_no_outputs_and_one_parameters_cell(path):
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in cells) == 1


@each_notebook
def test_solutions_are_folded_in_jupyterlab(path):
    for cell in nbformat.read(path, 4).cells:
        if "solution" in cell.metadata.get("tags", []):
            assert cell.metadata.get("jupyter") == {"source_hidden": True}
            assert cell.source.startswith("# Solution\n"), "A folded cell shows its first line."


@each_notebook
def test_code_that_the_site_folds_is_folded_in_jupyterlab(path):
    for cell in nbformat.read(path, 4).cells:
        tags = set(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and re.match(
            r"(from|import) |.*lab\.(run|tune)\(", cell.source
        ):
            assert tags & {"hide-input", "remove-input", "remove-cell"} or "your_data" in path.parts
        if tags & {"hide-input", "remove-input"}:
            assert cell.metadata.get("jupyter") == {"source_hidden": True}


@each_notebook
def test_an_equation_is_a_cell_that_links_can_name_and_they_do(path):
    for cell in nbformat.read(path, 4).cells:
        if numbers := re.findall(r"\\tag\{(\d+)\}", cell.source):
            assert [cell.id] == [f"equation-{number}" for number in numbers]
        if cell.cell_type == "markdown":
            assert not re.search(r"Eq\. \(?\d", LINK.sub("", cell.source))
            assert not re.search(r"references\.\w+\)", cell.source), "Cite the work's own cell."


@each_notebook
def test_the_parameters_are_the_published_ones(path):
    saved = {name: repr(value) for name, value in declared(path).items() if name != "profile"}
    remedy = f"Publish them with: recbook run {path.parent.name} --profile full"
    assert saved == read_published(path.parent).get(path.stem, {}), remedy
