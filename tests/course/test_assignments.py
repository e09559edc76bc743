import sys

import numpy as np
import pytest
from tests.course.reader import ASSIGNMENTS, NOTEBOOKS, live_cells, name_of, typed, work_of

from recbook.data.download import find
from recbook.pages.assignments import Assignment, Slip, adam
from recbook.pages.checks import check_gradient
from recbook.reproduction.project import import_chapter

each_assignment = pytest.mark.parametrize("path", ASSIGNMENTS, ids=name_of)


@pytest.fixture
def say(capsys):
    def run(code, names):
        exec(code, names)
        return capsys.readouterr().out

    return run


def opened(path, monkeypatch):
    """The page's cells by id, and the names that its first cell makes."""
    monkeypatch.setitem(sys.modules, "assignment", solutions(path.parent.name))
    work_of(path).passed.clear()
    cells, names = {cell.id: cell.source for cell in live_cells(path)}, {}
    exec(cells["set-up-work"], names)
    return cells, names


def solutions(chapter):
    return sys.modules[import_chapter(NOTEBOOKS / chapter) + "assignment"]


@each_assignment
def test_a_stub_fails_a_slip_is_named_and_the_solution_passes(path, monkeypatch, say):
    (cells, names), steps = opened(path, monkeypatch), work_of(path).steps
    assert list(cells)[1:-1] == list(steps) and 5 <= len(steps) <= 8
    for name, step in steps.items():
        assert "returns nothing" in say(cells[name], names)
        assert len({slip.message for slip in step.slips}) >= 2
        for slip in step.slips:
            assert say(typed(name, step.slipped(slip)), names) == f"✗ {name}: {slip.message}\n"
        names["first"] = step.solution(*step.draw(np.random.default_rng(0)))
        assert say(typed(name, f"def {name}(*_): return first"), names).startswith("✗")
        assert f"Still to do: {name}" in say(cells["train"], names)
        assert say(typed(name, step.source), names).startswith("✓")


# A line of what each must show; mostly a film that goes with those that its last cell names.
SHOWN = {
    "foundations": "Beauty and the Beast", "fuzzy_cf": "Finding Nemo",
    "item2vec": "Godfather: Part II", "dmf": "Loss a cell after: 0.", "mfm_hnn": "New films",
    "order": "Aladdin", "ranking": "Logistic: 0.",
}  # fmt: skip


@pytest.mark.skipif(not find("ml-latest-small"), reason="needs ml-latest-small")
@each_assignment
def test_the_solutions_train_on_the_films(path, monkeypatch, say):
    cells, names = opened(path, monkeypatch)
    for name, step in work_of(path).steps.items():
        say(typed(name, step.source), names)
    shown = say(cells["train"], names)
    assert SHOWN[path.parent.name] in shown and "nan" not in shown.split()


def test_the_solutions_gradients_are_those_of_their_losses():
    rng = np.random.default_rng(0)
    dmf, Y = solutions("dmf"), rng.choice([0, 3, 5], (4, 5))
    W1, W2, Q = rng.random((5, 3)) - 0.3, rng.random((3, 2)), rng.random((5, 2))
    P = dmf.tower(Y, W1, W2)
    D = dmf.through_cosines(P, Q, dmf.slopes(dmf.cosines(P, Q), Y))
    by_first, by_second = dmf.through_tower(Y, W1, W2, D)
    check_gradient("", lambda W: dmf.nce(dmf.cosines(dmf.tower(Y, W, W2), Q), Y), W1, by_first)
    check_gradient("", lambda W: dmf.nce(dmf.cosines(dmf.tower(Y, W1, W), Q), Y), W2, by_second)

    item2vec, q, answers = solutions("item2vec"), rng.normal(size=3), rng.normal(size=(4, 3))
    by_clue, by_answers = item2vec.pair_gradients(q, answers)
    check_gradient("", lambda q: item2vec.pair_loss(q, answers), q, by_clue)
    check_gradient("", lambda a: item2vec.pair_loss(q, a), answers, by_answers)

    order, (Z, V, G) = solutions("order"), rng.normal(size=(3, 4, 4))
    derived = order.by_matches(order.softmax(Z), V, G)
    check_gradient("", lambda Z: (G * (order.softmax(Z) @ V)).sum(), Z, derived)

    ranking, y = solutions("ranking"), np.array([1, 0, 0, 1])
    check_gradient(
        "", lambda w: ranking.log_loss(w, answers, y), q, ranking.gradient(q, answers, y)
    )


def double(x):
    return 2 * x


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return -2 * x", "the sign is wrong"),
        ("return 6 * x", "3 times what it should be"),
        ("return x[:1]", "the shape is (1,), where (3,) is expected"),
        ("return x / 0", "NaN or infinite"),
        ("return 'two'", "it returns a str"),
        ("return y", "NameError: name 'y' is not defined"),
        ("x *= 2; return x", "changes its arguments"),
        ("return x + 2", "it adds"),
        ("return list(2 * x)", "need a NumPy array"),
        ("return np.maximun(x)", "'maximun'"),
        ("return x + x", "✓"),
    ],
)
def test_a_check_says_what_is_wrong(body, said, say):
    work = Assignment()
    work.add(double, lambda rng: (rng.normal(size=3),), Slip("2 * x", "2 + x", "it adds"))
    assert said in say(typed("double", f"def double(x): {body}"), {"work": work, "np": np})


def test_adams_first_step_is_its_rate_and_it_finds_a_minimum():
    def downhill(w):
        return [np.array([1, 100]) * (w - 3)]

    assert adam(downhill, [np.zeros(2)], 1, 0.5)[0] == pytest.approx([0.5, 0.5])
    assert adam(downhill, [np.zeros(2)], 400, 0.1)[0] == pytest.approx([3, 3], abs=1e-3)
