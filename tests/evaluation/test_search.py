import numpy as np
import pytest

from recbook.evaluation.search import search, variants
from recbook.models import EASE, FuzzyCF, ItemKNN


def peak_at(name, best, tried=None):
    def validate(models):
        values = [getattr(model, name) for model in models]
        (tried if tried is not None else []).extend(values)
        return [-abs(value - best) for value in values]

    return validate


GRID = variants(EASE(), regularisation=[10, 30, 90])


def test_the_best_wins_and_an_error_is_minimised():
    assert search(GRID, peak_at("regularisation", 30), "ndcg").model == GRID[1]
    assert search(GRID, lambda _: [0.9, np.nan, 0.7], "mae").model == GRID[2]
    assert search(GRID, lambda _: [1, 1, 1], "ndcg").model == GRID[0]
    with pytest.raises(ValueError, match="No candidate"):
        search(GRID, lambda _: [np.nan] * 3, "ndcg")


@pytest.mark.parametrize(
    ("widen", "tried", "chosen", "at_edge"),
    [(0, [], 90, True), (2, [270, 810], 810, True), (9, [270, 810, 2430], 810, False)],
)
def test_a_grid_grows_until_its_best_is_inside(widen, tried, chosen, at_edge):
    seen = []
    best, at_edges = search(GRID, peak_at("regularisation", 800, seen), "ndcg", widen)
    assert (seen[3:], best.regularisation) == (tried, chosen)
    assert at_edges == ({"regularisation": chosen} if at_edge else {})


@pytest.mark.parametrize(
    ("grid", "name", "peak", "most", "end"),
    [
        (variants(ItemKNN(), shrinkage=[0, 30]), "shrinkage", -5, {}, 0),
        (variants(ItemKNN(), neighbours=[4, 8]), "neighbours", -5, {}, 1),
        (variants(FuzzyCF(), clusters=[4, 8]), "clusters", 999, {"clusters": 20}, 20),
        (variants(FuzzyCF(), fuzzifier=[1.2, 2]), "fuzzifier", 0, {}, 1.01),
    ],
)
def test_an_edge_that_cannot_be_widened_holds_nothing_back(grid, name, peak, most, end):
    best, at_edges = search(grid, peak_at(name, peak), "ndcg", 20, most)
    assert (getattr(best, name), at_edges) == (end, {})
