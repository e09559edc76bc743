"""What every model must do. `kind` is each model that `conftest.py` finds."""

import zipfile
from dataclasses import fields, replace
from typing import Literal, get_origin

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from recbook.errors import NotFitted, RecbookError, UnknownId
from recbook.models import EASE, FuzzyCF, Model, SlopeOne, load_model
from recbook.models.archive import ABOUT
from recbook.models.families import RowModel
from recbook.models.loading import without_users

FEW_FACTORS = {"factors": 2, "confidence": 3, "user_penalty": 1, "item_penalty": 1}
# A model runs with its defaults, unless they are too large for 31 films or it has several engines.
SETTINGS = {
    "ItemKNN": [{"neighbours": 10}],
    "RP3Beta": [{"neighbours": 10}],
    "IALS": [{"factors": 2, "regularisation": 1}],
    "BPR": [{"factors": 2}],
    "FuzzyCF": [{"method": "none"}, {"method": "kmeans", "clusters": 2}, {"clusters": 2}],
    "DMF": [
        {"widths": (16, 8), "epochs": 8},
        {
            "widths": (16, 8),
            "epochs": 12,
            "activations": "release",
            "start": "release",
            "learning_rate": 0.01,
        },
    ],
    "ScaledIALS": [{"factors": 2}],
    "SoftmaxTowers": [{"widths": (8,), "learning_rate": 0.01, "temperature": 0.2, "epochs": 30}],
    "EALS": [{"factors": 2, "regularisation": 1, "epochs": 10}],
    "Item2Vec": [
        {"dimensions": 4},
        {"dimensions": 4, "engine": "windows", "subsample": None, "popularity": 0},
    ],
    "ItemSVD": [{"dimensions": 2}],
    "MFMHNN": [FEW_FACTORS | {"optimiser": "als"}, FEW_FACTORS | {"learning_rate": 0.1}],
    "Attention": [{"width": 4, "window": 12, "learning_rate": 0.02, "dropout": 0.3}],
    "MarkovChain": [{"smoothing": 1}],
    "CDL": [FEW_FACTORS],
    "NeuMF": [{"factors": 2, "negatives": 2, "learning_rate": 0.02, "epochs": 1}],
    "TianDMF": [{"widths": (4, 32), "negatives": 2, "learning_rate": 0.02, "epochs": 10}],
}
IMPERSONAL = {"Popularity", "UnratedFirst", "Mean", "Biases", "SlopeOne", "Tendencies"}  # or nearly
RANDOM = {"Chance"}
FITTED = {}


@pytest.fixture(scope="module")
def planted(planted):
    """The few stars that a user gives the other taste are dislikes. Taken for signs of interest,
    they would be noise that a model of order could not tell from a change of taste."""
    return replace(planted, interactions=replace(planted.interactions, dislike_below=3))


def fit_each(kind, data, items):
    return [kind(**settings).fit(data, items) for settings in SETTINGS.get(kind.__name__, [{}])]


@pytest.fixture
def models(kind, planted):
    if kind not in FITTED:
        FITTED[kind] = fit_each(kind, planted.interactions, planted.items)
    return FITTED[kind]


def has_neighbours(model):
    return type(model).similarities is not Model.similarities


def ratings_of(user, planted):
    rows = planted.interactions.to_frame().query("user == @user").sort_values("time")
    return dict(zip(rows["item"], rows.rating))


def test_finds_the_planted_pattern(kind, models, planted):
    users = planted.interactions.user_ids
    for model in models:
        if kind.__name__ == "MarkovChain":  # it goes by the last item's taste, not the user's
            films = planted.items.index.drop("hit")
            lists = {film: model.recommend_for([film], 3)["item"] for film in films}
            own = [i[0] in (film[0], "h") for film, top in lists.items() for i in top]
            assert np.mean(own) > 0.9
            continue
        if kind.__name__ in IMPERSONAL:
            assert model.recommend("a0", 1)["title"].tolist() == ["Film hit"]
            continue
        known = [model.recommend(user, 3) for user in users]
        strangers = [model.recommend_for(ratings_of(user, planted), 3) for user in users[::8]]
        for who, lists in (users, known), (users[::8], strangers):
            own = [i[0].lower() in (u[0], "h") for u, top in zip(who, lists) for i in top["item"]]
            assert (np.mean(own) > 0.9) != (kind.__name__ in RANDOM)


def test_lists_for_everyone_equal_those_made_one_at_a_time(models):
    for model in models:
        lists = model.recommendations(n=3).query("user == 'b7'")
        assert lists["rank"].tolist() == [1, 2, 3]
        np.testing.assert_allclose(lists.score, model.recommend("b7", 3).score, 1e-4)


def test_similar_items_share_a_taste_or_are_declined(kind, models):
    for model in models:
        if not has_neighbours(model):
            with pytest.raises(RecbookError, match="no notion of similar"):
                model.similar("A3")
            continue
        top = model.similar("A3", 4)
        assert len(top) == 4 and "A3" not in set(top["item"])
        assert top["item"].str.startswith("B").any() == (kind.__name__ in RANDOM)
        everyone = model.similar_items(n=4).query("item == 'A3'")
        np.testing.assert_allclose(everyone.score, top.score, 1e-4)


def test_repeats_under_a_seed_whatever_the_row_order(kind, models, planted):
    users = np.arange(planted.interactions.n_users)
    for first, again in zip(models, fit_each(kind, planted.interactions[::-1], planted.items)):
        np.testing.assert_allclose(first.scores(users), again.scores(users), atol=1e-6)


def test_lists_all_unseen_items_and_names_unknown_ids(models, planted, capfd):
    history = ratings_of("b1", planted)
    for model in models:
        for top in model.recommend("b1", 1000), model.recommend_for(list(history), 1000):
            assert set(top["item"]) == set(planted.items.index) - set(history)
            assert top["score"].is_monotonic_decreasing
        assert model.recommend("nobody", 1)["item"].tolist() == ["hit"]
        with pytest.raises(UnknownId, match="Unknown item 'nothing'"):
            model.similar("nothing")
        pd.testing.assert_frame_equal(
            model.recommend_for(["nothing", *history]), model.recommend_for(list(history))
        )
        assert model.recommend_for(["nothing"], 1)["item"].tolist() == ["hit"]
        notices = capfd.readouterr().err
        assert "user 'nobody': given popular" in notices and "'nothing': passed over" in notices
        with pytest.raises(TypeError, match="single string"):
            model.recommend_for("A1")


def test_a_function_of_the_row_gives_a_known_history_its_users_list(models, planted):
    for model in models:
        theirs = model.recommend("b1", 100).set_index("item").score
        ours = model.recommend_for(ratings_of("b1", planted), 100).set_index("item").score
        if (
            isinstance(model, RowModel)
            or hasattr(model, "user_layers")
            or hasattr(model, "profiles")
        ):
            np.testing.assert_allclose(ours[theirs.index], theirs, atol=1e-4)
        else:  # a fold-in
            assert ours.corr(theirs) > 0.8


def test_contributions_add_up_to_the_score(models, planted):
    history, items = planted.interactions.liked.seen[[3]].indices, np.arange(31)
    for model in models:
        if (terms := model.contributions(items)) is not None:
            terms = sparse.csr_array(terms).toarray()[:, history].T
            terms = terms / len(history) if hasattr(model, "profiles") else terms  # a mean
            prior = getattr(model, "popularity", 0) * np.log1p(model.train.item_counts)
            expected = model.scores(np.array([3]))[0]
            np.testing.assert_allclose(terms.sum(axis=0) + prior, expected, atol=1e-5)


def test_empty_rows_and_columns_give_finite_scores(kind, planted):
    data = planted.interactions
    for model in fit_each(kind, data[(data.users > 0) & (data.items > 0)], planted.items):
        assert np.isfinite(model.scores(np.arange(data.n_users))).all()


def test_survives_saving_without_the_reviews(models, planted, tmp_path):
    for model in models:
        model.save(tmp_path / "model")
        loaded = load_model(tmp_path / "model")
        assert loaded == model
        questions = [
            lambda m: m.recommendations(n=5),
            lambda m: m.recommend("a3"),
            lambda m: m.recommend_for(ratings_of("b1", planted)),
            *[lambda m: m.similar("A3")] * has_neighbours(model),
        ]
        for ask in questions:
            pd.testing.assert_frame_equal(ask(loaded), ask(model), atol=1e-6)
        with zipfile.ZipFile(tmp_path / "model") as archive:
            assert not any(b"dances" in archive.read(name) for name in archive.namelist())


def test_an_unfitted_model_says_so(kind, tmp_path):
    for ask in (
        lambda m: m.recommend("a"),
        lambda m: m.recommend_for(["x"]),
        lambda m: m.scores(np.arange(1)),
        lambda m: m.save(tmp_path / "model"),
    ):
        with pytest.raises(NotFitted, match="call fit first"):
            ask(kind())
    assert not list(tmp_path.iterdir())


def test_a_setting_is_checked_when_the_model_is_made(kind):
    for field in fields(kind):
        wrong = [{}] if field.init else []
        wrong += ["nonsense"] * (get_origin(field.type) is Literal)
        wrong += [-1] * (field.name in ("seed", "epochs", "factors", "regularisation", "negatives"))
        for value in wrong:
            with pytest.raises(ValueError, match=field.name):
                replace(kind(), **{field.name: value})


@pytest.mark.parametrize("model", [SlopeOne(), FuzzyCF()], ids=str)
def test_a_catalogue_past_the_limit_is_refused(model, table):
    with pytest.raises(RecbookError, match="at most 20,000 items"):
        model.fit(table(*[(0, item) for item in range(20_001)]))


def test_ease_limits_only_the_smaller_side(table):
    wide = table(*[(item % 3, item) for item in range(20_001)], (0, 1))
    assert EASE().fit(wide).recommend(1, 1)["item"].item() % 3 == 0
    with pytest.raises(RecbookError, match="at most 20,000 users or items"):
        EASE().fit(table(*[(n, n) for n in range(20_001)]))


def test_without_its_users_a_model_answers_alike_and_holds_none(kind, models, planted, tmp_path):
    for model in models:
        if not kind.shareable:
            with pytest.raises(RecbookError, match="shareable"):
                without_users(model)
            continue
        without_users(model).save(tmp_path / "model")
        loaded = load_model(tmp_path / "model")
        questions = [lambda m: m.recommend_for(ratings_of("b1", planted))]
        for ask in questions + [lambda m: m.similar("A3")] * has_neighbours(model):
            pd.testing.assert_frame_equal(ask(loaded), ask(model), atol=1e-6)
        with pytest.raises(RecbookError, match="without its users"):
            loaded.recommend("b1")
        with np.load(tmp_path / "model") as archive:
            assert b"b17" not in archive[ABOUT]
            sizes = {n for name in archive if name != ABOUT for n in archive[name].shape}
        assert not sizes & {80, 81, len(planted.interactions)}
