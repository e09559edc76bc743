import re
from pathlib import Path

import nbformat
import pytest

from recbook.pages.interactive import read_published
from recbook.publishing.links import LINK
from recbook.publishing.parameters import declared, stated

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*/*.ipynb"))
# An import, or a call that arranges experiments or draws, on any line of a cell.
ARRANGES = re.compile(
    r"^(from|import) |\b(lab\.(run|tune|claim)|tuned?|Trial|plots\.show|Diagram|explorer)\("
    r"|\.(table|grid)\(",
    re.MULTILINE,
)
FOLDED = {"hide-input", "remove-input", "remove-cell", "solution"}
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
        if cell.cell_type == "code" and ARRANGES.search(cell.source):
            assert tags & FOLDED or "your_data" in path.parts, cell.source
        if tags & FOLDED:
            assert cell.metadata.get("jupyter") == {"source_hidden": True}


def test_code_that_arranges_experiments_is_found_on_any_line():
    assert ARRANGES.search("models = {}\nresults = lab.run(\n    'errors', models\n)")
    assert not ARRANGES.search("# the mean from (5)\nmean = weights @ X")


@each_notebook
def test_code_behind_the_prose_expects_and_never_asserts(path):
    for cell in nbformat.read(path, 4).cells:
        if "remove-input" in cell.metadata.get("tags", []):
            assert not re.search(r"^ *assert ", cell.source, re.MULTILINE), cell.source


@each_notebook
def test_each_parameter_states_its_values_and_its_default_is_one(path):
    for name, parameter in stated(path).items():
        if name != "profile":
            is_number = isinstance(parameter.default, int | float)
            is_open = parameter.values.startswith("any ") and not is_number
            assert parameter.ends or is_open, f"{name} needs a comment such as: # 1 to 30"
            assert parameter.allows(parameter.default), name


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
