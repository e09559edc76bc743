"""Each explorer that runs a model, against its page's own Python on the same input."""

import ast
from contextlib import chdir
from functools import cache
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import nbformat
import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from scipy import stats

from recbook.models import Popularity, clustering
from recbook.pages import display, plots

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@cache
def run_page(name, *only):
    """The page's variables at its last explorer, with each explorer and its data by name.

    If `only` is given, just the cells that hold one of those texts run.
    """
    path, shown, variables = NOTEBOOKS / f"{name}.ipynb", {}, {}
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    cells = cells[: 1 + max(n for n, cell in enumerate(cells) if "explorer(" in cell)]
    real = display.explorer

    def explorer(template, data):
        shown[Path(template).stem] = SimpleNamespace(html=real(template, data), **data)

    with pytest.MonkeyPatch.context() as patch, chdir(path.parent):
        patch.syspath_prepend(path.parent)
        patch.setattr(display, "explorer", explorer)
        patch.setattr(plots, "show", lambda *_: None)
        for cell in cells:
            if not only or any(text in cell for text in only):
                exec(cell, variables)
    return variables, shown


def numbers(page, selector):
    return np.array(page.locator(f"{selector} data").evaluate_all("all => all.map(d => +d.value)"))


def press(page, name, times=1):
    for _ in range(times):
        page.get_by_role("button", name=name, exact=True).tap()


def slide_to(page, name, text):
    """Move a slider with the keyboard, until it shows `text`."""
    slider = page.locator(f"input[name={name}]")
    slider.press("Home")
    for _ in range(int(slider.get_attribute("max"))):
        if slider.get_attribute("aria-valuetext") == text:
            break
        slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", text)


def drag_by_touch(page, source, right, down):
    box, screen = source.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, share in [("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)]:
        finger = {"x": x + share * right, "y": y + share * down}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_fuzzy_c_means_takes_the_pages_steps(show):
    python, shown = run_page("fuzzy_cf/2_math")
    toy = shown["c_means"]
    page = show(toy.html)
    film = page.get_by_role("button", name="Film 1,")
    drag_by_touch(page, film, 120, -60)
    film.press("ArrowUp")
    places = toy.films.copy()
    places[0] = ast.literal_eval(film.get_attribute("aria-label").split(" at ")[1])
    plane = 0.9 * page.locator("svg").evaluate("svg => svg.clientWidth")
    assert places[0] - toy.films[0] == pytest.approx([120 / plane, 60 / plane + 0.02], abs=0.011)

    slide_to(page, "fuzzifier", "1.6")
    python["X"] = X = np.hstack([places, toy.quirk * np.eye(len(places))])
    V = np.pad(toy.centres, [(0, 0), (0, len(places))])
    for step in range(5):
        press(page, "Step")
        if step % 2 == 0:
            mu = python["memberships"](V, 1.6)
        else:
            V = python["centres"](mu, 1.6)
        expected = np.column_stack([np.linalg.norm(X[0] - V, axis=1), mu[0]])
        assert numbers(page, "tbody") == pytest.approx(expected.ravel())
        assert numbers(page, ".cost") == pytest.approx([python["objective"](mu, V, 1.6)])


@pytest.mark.parametrize(("fuzzifier", "quirk", "left"), [(2, 0.3, 3), (4, 0.3, 1), (5, 0, 3)])
def test_the_centres_merge_when_the_librarys_do(show, fuzzifier, quirk, left):
    toy = run_page("fuzzy_cf/2_math")[1]["c_means"]
    page = show(toy.html, query=f"c_means.fuzzifier={fuzzifier}&c_means.quirk={quirk}")
    press(page, "To the end")
    points = np.hstack([toy.films, quirk * np.eye(len(toy.films))])
    start = np.pad(toy.centres, [(0, 0), (0, len(points))])
    found = clustering.fuzzy_c_means(points, start, fuzzifier)
    assert found.distinct_centres == left
    expect(page.get_by_role("status")).to_contain_text(f"Distinct centres: {left} of 3")
    assert numbers(page, "tbody")[1::2] == pytest.approx(found.memberships[-1], abs=1e-3)


def test_skip_gram_descends_the_pages_loss(show):
    python, shown = run_page("item2vec/2_math")
    toy, X = shown["skip_gram"], python["X"].copy()
    page = show(toy.html)
    press(page, "Waltz in basket 2")
    X[1, 4] = 1
    slide_to(page, "negatives", "3")
    pairs = {pair for basket in X for pair in permutations(np.flatnonzero(basket), 2)}
    Q, V = toy.inputs.copy(), toy.outputs.copy()

    def slope(loss, point):
        nudges = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
        return np.reshape([(loss(point + h) - loss(point - h)) / 2e-6 for h in nudges], point.shape)

    def stepped(Q, V, clue, answers):
        by_Q = slope(lambda Q: python["pair_loss"](Q[clue], V[answers]), Q)
        by_V = slope(lambda V: python["pair_loss"](Q[clue], V[answers]), V)
        return Q - 0.2 * by_Q, V - 0.2 * by_V

    for _ in range(12):
        press(page, "Step")
        status = page.get_by_role("status").inner_text()
        (clue,) = (n for n, name in enumerate(toy.films) if name in status)
        answers = list(map(toy.films.index, page.locator(".questions tbody th").all_inner_texts()))
        assert (clue, answers[0]) in pairs and len(answers) == 4
        beliefs = python["sigmoid"](V[answers] @ Q[clue])
        assert numbers(page, ".questions")[::2] == pytest.approx(beliefs)
        Q, V = stepped(Q, V, clue, answers)
    directions = Q / np.linalg.norm(Q, axis=1, keepdims=True)
    nearest = (directions @ directions.T - 2 * np.eye(5)).max(axis=1)
    assert numbers(page, ".nearest") == pytest.approx(nearest)


def test_skip_gram_draws_negatives_from_the_noise_distribution(show):
    toy = run_page("item2vec/2_math")[1]["skip_gram"]
    X = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 0, 0, 1, 0], [1, 0, 0, 0, 0]])
    baskets = "_".join(map(str, X.ravel()))
    page = show(toy.html, query=f"skip_gram.negatives=4&skip_gram.baskets={baskets}")
    every_step = """step => Array.from({length: 600}, () => {
        step.click();
        return [...document.querySelectorAll(".questions .orange th")].map((th) => th.textContent);
    }).flat()"""
    drawn = page.get_by_role("button", name="Step").evaluate(every_step)
    noise = X.sum(axis=0) ** 0.75
    shares = [drawn.count(name) / len(drawn) for name in toy.films]
    assert shares == pytest.approx(noise / noise.sum(), abs=0.03)  # the power 1 is 0.086 away


@pytest.mark.parametrize("loss", ["ce", "nce"])
def test_the_towers_train_as_torch_trains_them(show, loss):
    python, shown = run_page("dmf/2_math")
    toy = shown["towers"]
    page = show(toy.html, query="towers.steps=59")
    page.get_by_label("B's stars for Farce").select_option("2")
    press(page, "Step")
    Y = torch.tensor(toy.ratings)
    Y[1, 2] = 2
    towers = [[torch.tensor(w, requires_grad=True) for w in tower] for tower in toy.weights]
    optimiser = torch.optim.SGD([*towers[0], *towers[1]], lr=toy.rate)
    for _ in range(60):
        p, q = (torch.relu(x @ W1 @ W2 + b2) for x, (W1, W2, b2) in zip((Y, Y.T), towers))
        y = torch.cosine_similarity(p[:, None], q, dim=2).clamp(1e-6, 1 - 1e-6)
        optimiser.zero_grad()
        target = Y / 5 if loss == "nce" else Y.sign()
        torch.nn.functional.binary_cross_entropy(y, target, reduction="sum").backward()
        optimiser.step()
    users, items = ([w.detach().numpy() for w in tower] for tower in towers)
    ps, qs = python["tower"](Y.numpy(), *users), python["tower"](Y.numpy().T, *items)
    expected = [python["predict"](p, q) for p in ps for q in qs]
    assert numbers(page, f".{loss}") == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize(
    ("typed", "fired"),
    [
        ("No coffee, but GREAT beer!", ["coffee", "beer", "–", "great beer", "no coffee", "–"]),
        ("coffee no", ["coffee", "–", "–", "–", "–", "–"]),
        ("<img src=x> constructor", ["–"] * 6),
    ],
)
def test_a_review_and_check_ins_give_the_pages_vector(show, typed, fired):
    python, shown = run_page("mfm_hnn/2_math")
    toy = shown["review_prior"]
    page = show(toy.html)
    page.get_by_role("textbox").fill(typed)
    z = python["pooled"](typed.lower().replace(",", "").replace("!", ""))
    assert numbers(page, ".filters").tolist() == z
    assert page.locator(".filters td:nth-child(2)").all_inner_texts() == fired

    t, x = toy.W2 @ np.tanh(toy.W1 @ z), np.array([0, 1, 0, 1, 0, 0])
    press(page, "1, likes coffee checked in")
    for trust in (0.1, 20):
        slide_to(page, "trust", str(trust))
        (q,) = python["solve"]([x], [np.where(x, toy.confidence, 1)], toy.P, trust, [t])
        assert numbers(page, ".people") == pytest.approx(toy.P @ q)
    press(page, "1, likes coffee checked in")
    press(page, "3, likes bars checked in")
    assert numbers(page, ".people") == pytest.approx(toy.P @ t)


def run_measuring():
    wanted = (
        "profile",
        "def list_metrics",
        "explorer(",
        "import numpy",
        "data = load",
        "leave_latest_out",
        "others =",
    )
    return run_page("foundations/2_measuring", *wanted)


def test_a_reordered_list_has_the_pages_metrics(show):
    python, shown = run_measuring()
    toy = shown["ranked_list"]
    page, order = show(toy.html), list(toy.films)
    hidden = {name for name, flag in zip(order, toy.hidden) if flag}

    def check(k):
        assert [text[2:] for text in page.locator(".movable").all_inner_texts()] == order
        expected = python["list_metrics"](order, hidden, k).values()
        assert numbers(page, "tbody") == pytest.approx(list(expected))

    check(toy.k)
    last = page.locator(".movable", has_text=order[-1])
    drag_by_touch(page, last, 0, -6 * page.locator("li").first.bounding_box()["height"])
    order.insert(len(order) - 7, order.pop())
    check(toy.k)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")  # only works if the first press kept the focus
    order.insert(len(order) - 5, order.pop(len(order) - 7))
    press(page, f"{order[0]} was hidden")
    hidden ^= {order[0]}
    slide_to(page, "k", "2")
    check(2)


def test_two_models_change_places_as_the_sample_shrinks(show):
    toy = run_measuring()[1]["sampled_negatives"]
    page, leaders = show(toy.html), []
    for text, size, k in [("all", toy.others, 10), ("50", 50, 10), ("300", 300, 3)]:
        slide_to(page, "negatives", text)
        slide_to(page, "k", str(k))
        names = page.locator("tbody th").all_inner_texts()
        expected = [
            [stats.hypergeom.cdf(k - 1, toy.others, above, size).mean(), (above < k).mean()]
            for above in map(toy.above.get, names)
        ]
        assert numbers(page, "tbody") == pytest.approx(np.ravel(expected))
        assert expected[0][0] > expected[1][0]
        leaders.append(names[0])
    assert leaders[0] != leaders[1]


def run_playground():
    python, shown = run_page("playground/1_playground")
    return SimpleNamespace(**python), shown["playground"]


@pytest.mark.parametrize("liked", [[541], [1, 1214, 4973], [2571, 356, 5618, 593, 912, 1197, 260]])
def test_the_playground_recommends_what_the_library_does(show, liked):
    python, toy = run_playground()
    page = show(toy.html, query="playground.liked=" + "_".join(map(str, liked)))
    likes, titles = python.likes, np.array(toy.titles)
    history = likes.item_positions(liked)
    models = {
        "Popularity": Popularity().fit(likes), "EASE": python.ease, "iALS": python.ials,
        "item2vec": python.item2vec, "DMF": python.dmf,
    }  # fmt: skip
    for name, model in models.items():
        column = f"section[aria-label={name}]"
        listed = [toy.titles.index(t) for t in page.locator(f"{column} button").all_inner_texts()]
        everything = model.recommend_for(liked, likes.n_items).set_index("item").score
        # The weights travel in 16 bits, so two scores this close may change places.
        close = {"abs": 2e-4 * min(1, everything.max())}
        scores = numbers(page, column)
        assert scores == pytest.approx(everything.to_numpy()[:8], **close), name
        assert scores == pytest.approx(everything[likes.item_ids[listed]].to_numpy(), **close), name

        if (terms := model.contributions(np.array(listed))) is not None:
            terms = terms[:, history].T
        if name == "iALS":
            Q = model.item_vectors.astype(float)
            system = Q.T @ Q + (model.confidence - 1) * Q[history].T @ Q[history]
            system += model.regularisation * np.eye(model.factors)
            terms = model.confidence * Q[history] @ np.linalg.solve(system, Q[listed].T)
            assert terms.sum(axis=0) == pytest.approx(scores, **close)
        reasons = [] if terms is None or len(liked) < 2 else titles[history[terms.argmax(axis=0)]]
        if name == "item2vec":
            cosines = model.directions @ model.directions[history].mean(axis=0)
            cosines[history] = -np.inf
            by_taste = np.isin(listed, np.argsort(-cosines)[:8])
            assert page.locator(column).get_by_text("it is popular").count() == sum(~by_taste)
            reasons = [reason for reason, kept in zip(reasons, by_taste) if kept]
        short = [f"{reason.split(' (')[0]} {reason[-6:]}" for reason in reasons]
        assert page.locator(f"{column} i").all_inner_texts() == short


def test_a_double_tap_adds_or_removes_one_film(show):
    page = show(run_playground()[1].html, query="playground.liked=1_1214_4973")
    films = page.get_by_role("button", name="Remove")
    page.locator("section[aria-label=EASE] button").first.dblclick()
    expect(films).to_have_count(4)
    films.first.dblclick()
    expect(films).to_have_count(3)


def test_the_playgrounds_list_is_edited_by_keyboard_and_touch(show):
    python, toy = run_playground()
    page = show(toy.html)
    press(page, "Clear")
    expect(page.locator("section:visible")).to_have_count(1)
    for typed in ("wall-e", "blade runner", "wall e"):
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
    expect(page.locator(".liked + p")).to_have_text("You already like WALL·E (2008).")
    offered = page.locator("section[aria-label=EASE] button").first
    title = offered.inner_text()
    offered.press("Enter")
    expect(offered).to_be_focused()
    press(page, "Remove WALL·E (2008)")
    liked = [541, toy.ids[toy.titles.index(title)]]
    slide_to(page, "bonus", "0")
    page.wait_for_url("**bonus=0")
    assert parse_qs(urlsplit(page.url).query)["playground.liked"] == [f"{liked[0]}_{liked[1]}"]
    directions = python.item2vec.directions
    cosines = directions @ directions[python.likes.item_positions(liked)].mean(axis=0)
    best = np.sort(np.delete(cosines, python.likes.item_positions(liked)))[::-1][:8]
    assert numbers(page, "section[aria-label=item2vec]") == pytest.approx(best, abs=2e-4)


@pytest.mark.parametrize(
    ("page_name", "name", "spoilt"),
    [
        ("fuzzy_cf/2_math", "c_means", ["places=1_2", "fuzzifier=1", "steps=1e9", "chosen=13"]),
        ("item2vec/2_math", "skip_gram", ["baskets=1", "rate=NaN", "steps=-1"]),
        ("dmf/2_math", "towers", ["ratings=" + "_".join("9" * 20), "steps=201"]),
        ("mfm_hnn/2_math", "review_prior", ["visits=", "trust=0"]),
        ("playground/1_playground", "playground", ["liked=1_1", "bonus=x"]),
    ],
)
def test_a_spoilt_address_gives_the_first_view(show, page_name, name, spoilt):
    html = run_page(page_name)[1][name].html
    first = show(html).locator(".recbook-explorer").inner_text()
    page = show(html, query="&".join(f"{name}.{part}" for part in spoilt))
    assert page.locator(".recbook-explorer").inner_text() == first


@pytest.mark.parametrize(
    ("page_name", "name", "field"),
    [("item2vec/2_math", "skip_gram", "baskets"), ("dmf/2_math", "towers", "ratings")],
)
def test_an_emptied_matrix_still_plays(show, page_name, name, field):
    page = show(run_page(page_name)[1][name].html, query=f"{name}.{field}=" + "_".join("0" * 20))
    page.locator(".controls button").first.tap()
    page.wait_for_url("**steps=*")
    press(page, "To the end")
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)
    assert "NaN" not in page.locator(".recbook-explorer").inner_text()
