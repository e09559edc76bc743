import numpy as np
import pytest

from recbook.pages.checks import check_gradient


def test_a_right_gradient_passes_and_a_wrong_one_fails(capsys):
    point = np.array([[1.0, -2.0], [0.5, 3.0]])
    check_gradient("cube", lambda x: (x**3).sum(), point, 3 * point**2)
    assert "entries up to 27" in capsys.readouterr().out
    for wrong in (3.001 * point**2, 3 * point.T**2, np.nan):
        with pytest.raises(AssertionError, match="cube: the derived gradient is off"):
            check_gradient("cube", lambda x: (x**3).sum(), point, wrong)
