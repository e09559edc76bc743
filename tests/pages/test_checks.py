import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from recbook.pages import checks
from recbook.pages.checks import check_gradient
from recbook.progress import AS_PUBLISHED


def test_a_right_gradient_passes_and_a_wrong_one_fails(capsys):
    point = np.array([[1.0, -2.0], [0.5, 3.0]])
    check_gradient("cube", lambda x: (x**3).sum(), point, 3 * point**2)
    assert "entries up to 27" in capsys.readouterr().out
    for wrong in (3.001 * point**2, 3 * point.T**2, np.nan):
        with pytest.raises(AssertionError, match="cube: the derived gradient is off"):
            check_gradient("cube", lambda x: (x**3).sum(), point, wrong)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """A notebook's shell, which keeps the notes that it shows in `notes`."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell(user_ns={"expect": checks.expect})
    shell.notes = []
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    monkeypatch.setattr("IPython.display.display", lambda note: shell.notes.append(note.data))
    yield shell
    checks._note_once.cache_clear()
    shell.restore_sys_module_state()


def test_a_false_statement_fails_the_published_run_by_name(shell, monkeypatch):
    monkeypatch.setenv(AS_PUBLISHED, "yes")
    result = shell.run_cell("gain = -1\nexpect(gain < 0)\nexpect(\n    gain > 0\n)\nlater = 1")
    assert str(result.error_in_exec) == "The prose no longer fits: expect( gain > 0 )"
    assert "later" not in shell.user_ns and not shell.notes


def test_in_a_readers_run_it_leaves_one_note_a_cell_and_the_page_goes_on(shell, monkeypatch):
    monkeypatch.setenv(AS_PUBLISHED, "")
    false_twice, counts = "expect(1 > 2)\nexpect(1 > 3)\n'went on'", []
    for cell in ("expect(1 < 2)\n'went on'", false_twice, false_twice):
        assert shell.run_cell(cell, store_history=True).result == "went on"
        counts.append(shell.notes.count(checks.NOTE))
    assert counts == [0, 1, 2]
