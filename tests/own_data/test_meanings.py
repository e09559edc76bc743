"""What a row means: a like, a dislike, a marker, a return."""

import numpy as np
import pandas as pd
import pytest

from recbook.errors import RecbookError
from recbook.own_data.reading.read import read


def rated(ratings, **options):
    rows = pd.DataFrame({"user": range(len(ratings)), "item": "x", "rating": ratings})
    return read(rows, **options).interactions


@pytest.mark.parametrize(
    ("ratings", "dislikes"),
    [
        ([1, 2, 3, 4, 5], [1, 2]),
        ([4, 5], []),
        ([3, 4], []),
        ([2, 2], []),
        ([0.5, 2.5, 3, 5], [0.5, 2.5]),
        ([1, 5, 6, 10], [1, 5]),
        ([*range(11)], [0, 1, 2, 3, 4]),
        ([0, 1], [0]),
        ([-1, 1], [-1]),
        ([-1, 0, 1], [-1]),
        ([-9.5, -0.3, 0, 8.8], [-9.5, -0.3]),
        ([10, 49, 50, 95], [10, 49]),
    ],
)
def test_dislikes_lie_below_the_middle_of_the_scale(ratings, dislikes):
    data = rated(ratings * 5)
    assert np.unique(data.ratings[data.disliked]).tolist() == dislikes


def test_an_option_moves_the_line():
    assert rated([1, 3, 4], dislike_below=4).disliked.tolist() == [True, True, False]
    assert not rated([1, 3, 4000], dislike_below=0).disliked.any()
    with pytest.raises(RecbookError, match="Every rating is under 9"):
        rated([1, 3], dislike_below=9)


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ([*range(1, 11)] * 2 + [-1] * 5, "20% of 'rating' is -1.*--unrated=-1.*--unseen=-1"),
        ([*range(1, 11)] + [0] * 15, "60% of 'rating' is 0.*--unrated=0.*--dislike-below"),
        ([2, 3, 4, 5] * 3 + [0], "8% of 'rating' is 0.*--unrated=0"),
        ([-7.8, 8.8, 99], "is 99.*--unseen=99"),
        ([-80995, 1, 2, 12, 12540], "from -80,995 to 12,540 .* looks like counts"),
        ([1, 1, 2, 2, 3, 5, 60], "looks like counts"),
        ([1] * 12 + [2] * 3 + [4], "looks like counts"),
    ],
)
def test_markers_and_counts_are_no_ratings(ratings, message):
    with pytest.raises(RecbookError, match=message):
        rated(ratings)


def test_stars_may_be_mostly_one():
    rows = pd.DataFrame({"user": range(12), "item": "x", "stars": [1] * 8 + [2, 3, 4, 5]})
    assert read(rows).interactions.disliked.sum() == 9


def test_unseen_rows_are_dropped_and_unrated_ones_stay_empty():
    data = rated(["1", "99.0", "?", "5"], unseen=99, unrated="?")
    assert data.user_ids.tolist() == [0, 2, 3]
    np.testing.assert_array_equal(data.ratings, [1, np.nan, 5])


def test_a_return_is_no_purchase(saved):
    text = "CustomerID,StockCode,Quantity\na,kept,3\na,kept,-1\na,back,2\na,back,-2\na,old,-1\n"
    data = read(saved(text)).interactions
    assert data.liked.to_frame()["item"].tolist() == ["kept"]
    assert data[data.disliked].to_frame()["item"].tolist() == ["back", "old"]


def test_an_order_belongs_to_one_user():
    rows = pd.DataFrame({"user": list("aaabb"), "item": list("xyxyz"), "order": [1, 1, 2, 1, None]})
    baskets = read(rows).log.by_order().to_frame().groupby("user")["item"].agg("".join)
    assert sorted(baskets) == ["x", "xy", "y", "z"]
