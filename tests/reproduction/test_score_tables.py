import numpy as np
import pytest
from notebooks.closing.yardsticks import Yardstick, read_yardsticks

from recbook.evaluation.intervals import Estimate, bootstrap
from recbook.reproduction.results import Results

LUCK = np.random.default_rng(0).normal(size=(3, 400))


def results(metric):
    """b is level with a, and c is clearly lower than both."""
    by_user = {"a": 0.5 + 0.1 * LUCK[0], "b": 0.5 + 0.1 * LUCK[1], "<c>": 0.3 + 0.1 * LUCK[2]}
    by_user["b"] += by_user["a"].mean() - by_user["b"].mean() - 0.002
    found = {
        (model, "films"): {metric: Estimate({0: bootstrap(scores, np.ones(400))}, metric, "films")}
        for model, scores in by_user.items()
    }
    return Results(found, dict.fromkeys(found, ""))


def test_a_table_has_one_number_a_cell_and_marks_the_best_and_its_equals():
    table = results("ndcg").grid("ndcg")
    assert table.emphasis == {("a", "films"): "b", ("b", "films"): "u"}
    assert table.frame["films"].str.fullmatch(r"0\.\d{3}").all()
    assert table.details.frame["films"].str.contains("±").all()
    html = table._repr_html_()
    assert f"<b>{table.frame.films.a}</b>" in html and "&lt;c&gt;" in html and "NDCG@10" in html
    assert not results("ndcg").grid("ndcg", contest=False).emphasis


def test_the_lowest_error_is_the_best():
    assert results("mae").grid("mae", transpose=True).emphasis == {("films", "<c>"): "b"}


@pytest.mark.parametrize("metric", ["hr", "mae"])
def test_a_record_falls_short_from_three_percent_behind(metric):
    record = next(s for s in read_yardsticks() if metric in s.scores and not s.settings).record

    def against(published):
        return Yardstick("", "", "", "", {metric: published}, record)

    ours, harder = against(1).measured(metric).value, 1 if metric == "hr" else -1
    assert against(ours * (1 + 0.04 * harder)).falls_short
    assert not against(ours * (1 + 0.02 * harder)).falls_short
    assert not against(ours * (1 - 0.2 * harder)).falls_short
