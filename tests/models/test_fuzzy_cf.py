import numpy as np
import pandas as pd
import pytest
import surprise

from recbook.errors import RecbookError
from recbook.evaluation import splits
from recbook.models import FuzzyCF, RatingModel
from recbook.models.fuzzy_cf import Cluster


def films(**genres):
    return pd.DataFrame({"genres": [list(g) for g in genres.values()]}, index=list(genres))


@pytest.mark.parametrize(("centred", "peer"), [(False, "KNNBasic"), (True, "KNNWithMeans")])
def test_plain_cf_agrees_with_surprise(ml_100k, centred, peer):
    data = ml_100k.interactions
    train, test = splits.standard_fold(data[data.items < 400], 0)
    train, test = train.to_frame()[["user", "item", "rating"]], test.to_frame()[:1500]
    # Surprise divides by zero when all the shared ratings equal the film's mean.
    train = train[train.groupby("item").rating.transform("mean") % 1 > 0]
    # With these baselines, each film is centred on the mean of all its raters, as in the paper.
    similarity = {"name": "pearson_baseline", "user_based": False, "shrinkage": 0, "min_support": 2}
    means = {"reg_i": 0, "reg_u": 1e18, "n_epochs": 1}
    theirs = getattr(surprise, peer)(
        10**4, sim_options=similarity, bsl_options=means, verbose=False
    )
    theirs.fit(surprise.Dataset.load_from_df(train, surprise.Reader()).build_full_trainset())
    ours = FuzzyCF(method="none", centred=centred, min_ratings=1).fit(type(data).from_frame(train))
    test = test[test.user.isin(train.user) & test["item"].isin(train["item"])]
    expected = [theirs.predict(user, item) for user, item in zip(test.user, test["item"])]
    made = np.array([p.details.get("actual_k", 0) > 0 for p in expected])
    assert made.mean() > 0.95
    found = ours.predict(test.user, test["item"])
    np.testing.assert_allclose(found[made], np.array([p.est for p in expected])[made], atol=1e-3)


def test_one_shared_rater_makes_no_neighbours(table):
    data = table(("a", "X", 4), ("b", "X", 3), ("a", "Y", 5), ("c", "Y", 2))
    assert FuzzyCF(method="none").fit(data).similar("X").empty
    lenient = FuzzyCF(method="none", min_shared=1).fit(data)
    assert lenient.similar("X")["score"].tolist() == pytest.approx([1])


def cluster(films, to_first):
    similarity = np.zeros((len(films), len(films)), dtype=np.float32)
    similarity[0, 1:] = to_first
    return Cluster(np.array(films), similarity, 1)


@pytest.fixture
def rated(table):
    """User u has rated films 1 and 2; the test sets their similarities to film 0."""

    def make(first, second, **settings):
        data = table(("v", 0, 3), ("u", 1, first), ("u", 2, second))
        return FuzzyCF(method="none", centred=False, min_ratings=1, **settings).fit(data)

    return make


@pytest.mark.parametrize("ratings", [(5, 1), (1, 5)])
def test_negative_weights_stay_inside_the_scale(rated, ratings):
    model = rated(*ratings, negative_weights=True)
    model.groups = [cluster([0, 1, 2], [0.5, -0.6])]
    assert model.predict(["u"], [0]) == pytest.approx([1.9 / 1.1 if ratings == (5, 1) else 1])


def test_clusters_count_equally_unless_they_have_no_neighbour(rated):
    model = rated(5, 2)
    model.groups = [cluster([0, 1], [0.9]), cluster([0, 2], [0.1]), cluster([0], [])]
    assert model.predict(["u"], [0]) == pytest.approx([3.5])


@pytest.fixture
def shop(table):
    data = table(("u", "a", 5), ("u", "b", 1), ("v", "a", 2))
    return FuzzyCF(clusters=2, min_ratings=2, recluster_after=3).fit(data, films(a="A", b="B"))


def test_a_new_film_is_predicted_from_its_memberships(shop):
    shop.add_films(films(y="AB", x="A"))
    assert shop.predict(["u", "u"], ["x", "y"]) == pytest.approx([5, 3])
    assert shop.recommend("u")["item"].tolist() == ["x", "y"]


def test_enough_new_films_bring_a_new_clustering(shop):
    before = shop.partition
    shop.add_films(films(x="C", y="C"))
    assert shop.partition is before
    shop.add_films(films(z="C"))
    assert (shop.partition.centres.shape, shop.films_since_clustering) == ((2, 3), 0)
    with pytest.raises(RecbookError, match="'z' is already known"):
        shop.add_films(films(z="A"))


def test_a_new_user_must_rate_first(shop):
    with pytest.raises(RecbookError, match="has 1 ratings and needs 2"):
        shop.recommend("v")
    assert shop.predict(["v"], ["b"]) == [1]  # the film's mean


def test_every_film_keeps_its_top_cluster(planted):
    model = FuzzyCF(clusters=2, threshold=1).fit(planted.interactions, planted.items)
    assert (model.members.sum(axis=1) == 1).all()


def test_work_is_counted_by_hand_and_the_control_keeps_it(planted):
    real, control = (
        FuzzyCF(clusters=2, shuffled=s).fit(planted.interactions, planted.items)
        for s in (False, True)
    )
    # 31 films: two clusters of 15, and the hit in both.
    assert real.diagnostics()["similarities"] == pytest.approx(2 * 16 * 15 / (31 * 30))
    assert real.diagnostics()["distinct_pairs"] == pytest.approx(1 - 2 * 15 * 15 / (31 * 30))
    assert control.diagnostics() == real.diagnostics()
    assert (control.members != real.members).any()


def test_blocks_of_users_change_nothing(planted, monkeypatch):
    data = planted.interactions
    whole = FuzzyCF(clusters=2).fit(data, planted.items).estimate(data.users, data.items)[0]
    monkeypatch.setattr(RatingModel, "_user_blocks", lambda *_: np.array_split(np.arange(80), 7))
    blocked = FuzzyCF(clusters=2).fit(data, planted.items).estimate(data.users, data.items)[0]
    np.testing.assert_allclose(blocked, whole, atol=1e-4)


def test_missing_or_malformed_genres_are_named(table):
    data = table(("u", "a"), ("u", "b"))
    with pytest.raises(RecbookError, match="column 'genres'"):
        FuzzyCF().fit(data)
    with pytest.raises(RecbookError, match="'b' is not in `items`"):
        FuzzyCF().fit(data, films(a="A"))
    with pytest.raises(TypeError, match="must be a list"):
        FuzzyCF().fit(data, pd.DataFrame({"genres": ["A|B", "A"]}, index=["a", "b"]))
