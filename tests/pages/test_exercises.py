"""The pages' own code, at the values that their exercises invite a reader to try."""

from pathlib import Path

import nbformat
import numpy as np
import pytest

from recbook.publishing.for_readers import tags

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def run(page, until, old="", new=""):
    """Run the page's toy code, edited, up to the cell that holds `until`."""
    names, ran = {}, ""
    for cell in nbformat.read(NOTEBOOKS / f"{page}.ipynb", 4).cells:
        needs_data = any(tag.startswith("needs:") for tag in tags(cell))
        if cell.cell_type == "code" and not needs_data:
            exec(cell.source.replace(old, new), names)
            ran += cell.source
            if until in cell.source:
                break
    assert old in ran and until in ran
    return names


def test_fuzzy_memberships_go_from_hard_to_even():
    page = run("fuzzy_cf/2_math", "def fuzzy_c_means")
    fuzzifiers = [1.0001, 1.01, 1.5, 2, 10, 100, 1e6]
    top = [page["fuzzy_c_means"](page["start"], m)[0][8].max() for m in fuzzifiers]
    assert (np.diff(top) < 1e-6).all()
    assert [top[0], top[-1]] == pytest.approx([1, 1 / 3], abs=1e-3)


@pytest.mark.parametrize("alpha", [0.9, 0.999])
def test_the_walk_settles_as_alpha_nears_one(alpha):
    page = run("foundations/1_problem", "stepped = ", "[0], 0.8", f"[0], {alpha}")
    assert page["alpha"] == alpha
    assert page["stepped"] == pytest.approx(page["pi"], abs=1e-6)


@pytest.mark.parametrize("penalty", [1e-6, 1e-3, 1e3, 1e6])
def test_ease_agrees_with_the_library_at_any_penalty(penalty):
    edit = "lam, identity = 1.0", f"lam, identity = {penalty}"
    page = run("foundations/3_baselines", "ease_scores = ", *edit)
    assert page["lam"] == penalty and np.isfinite(page["ease_scores"]).all()


def test_a_venue_nears_its_prior_as_the_penalty_grows():
    page = run("mfm_hnn/2_math", "def solve", "10, 1.0, 3.0", "10, 1.0, 3e4")
    assert page["Q"] == pytest.approx(page["T"], abs=1e-2)
    far = page["solve"](page["X"].T, page["C"].T, page["P"], 1e12, page["T"])
    assert far == pytest.approx(page["T"], abs=1e-9)
