"""The notice of a changed parameter, in a shell that stands in for a notebook's kernel."""

import json
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell

from recbook.pages import interactive

PAGES = {"2_math": {"m": "2.0"}, "3_model": {"m": "1.5", "k": "8"}, "4_more": {"m": "3", "k": "8"}}
IMPORT = "from recbook.pages import interactive; interactive.attend()"


@pytest.fixture
def notices(tmp_path, monkeypatch):
    """Run cells, and return the changes that were announced."""
    (chapter := tmp_path / "notebooks/toy").mkdir(parents=True)
    interactive.published_path(chapter).parent.mkdir(parents=True)
    interactive.published_path(chapter).write_text(json.dumps(PAGES))
    monkeypatch.chdir(chapter)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell, shown = InteractiveShell(), []
    shell.kernel = SimpleNamespace(get_parent=dict)
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    monkeypatch.setattr("IPython.display.display", shown.append)

    def run(*cells):
        for cell in cells:
            shell.run_cell(cell).raise_error()
        return [notice.data.splitlines()[-1].strip() for notice in shown]

    yield run
    shell.restore_sys_module_state()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["m = 2.0", IMPORT], []),
        (["m = 1.5\nk = 8", IMPORT], []),
        (["m = 3\nk = 8", IMPORT], []),
        (["m = 1.5", IMPORT], ["m = 1.5"]),
        (["m = 1.5\nk = 5", IMPORT], ["k = 5"]),
        (["m = 2.0", IMPORT, "profile = 'quick'\nm = 4"], ["m = 4"]),
        (["m = 2.0", IMPORT, "m = 4"], ["m = 4"]),
        (["m = 2.0", IMPORT, "for m in (1, 2): pass", "x = m"], []),
    ],
)
def test_only_a_changed_parameter_is_announced(notices, cells, expected):
    assert notices(*cells) == expected
