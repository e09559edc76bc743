import nbformat
import pytest
from nbformat import v4

from recbook.errors import RecbookError
from recbook.publishing import parameters

CELL = """profile = "quick"
steps = 300  # 20 to 600: from start to end, or so
share: float = 0.5  # 0 to 1
loss = "ce"  # "ce" or "nce"
file = None  # any path
mark = "✓ #1"
"""


def write(page, source):
    """With no kernelspec."""
    cell = v4.new_code_cell(source, metadata={"tags": ["parameters"]})
    nbformat.write(v4.new_notebook(cells=[cell]), page)


@pytest.fixture
def page(tmp_path):
    (chapter := tmp_path / "{draft}/notebooks/toy").mkdir(parents=True)
    write(chapter / "page.ipynb", CELL)
    return chapter / "page.ipynb"


def test_defaults_are_read_with_no_kernelspec_and_braces_in_the_path(page):
    assert parameters.declared(page) == {
        "profile": "quick", "steps": 300, "share": 0.5, "loss": "ce", "file": None, "mark": "✓ #1",
    }  # fmt: skip


def test_a_value_in_its_range_is_taken(page):
    typed = {"steps": "20", "share": "1", "loss": "nce", "file": "a.csv", "mark": "x"}
    assert parameters.changes([page], typed) == {page: typed | {"steps": 20, "share": 1}}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("steps", "19", "steps can be 20 to 600, not 19"),
        ("steps", "601", "steps can be 20 to 600, not 601"),
        ("share", "-0.1", "share can be 0 to 1, not -0.1"),
        ("loss", "mse", """loss can be "ce" or "nce", not 'mse'"""),
    ],
)
def test_a_value_outside_its_range_is_refused_with_the_range(page, name, text, message):
    with pytest.raises(RecbookError) as refusal:
        parameters.changes([page], {name: text})
    assert str(refusal.value) == f"In toy/page.ipynb, {message}."


@pytest.mark.parametrize(
    ("saved", "message"),
    [("5", "can be 20 to 600"), ("'many'", "can be 20 to 600"), ("", "Cannot read the parameters")],
)
def test_a_saved_value_is_checked_too(page, saved, message):
    parameters.publish([page])
    write(page, CELL.replace("300", saved))
    with pytest.raises(RecbookError, match=message):
        parameters.saved_changes(page)
