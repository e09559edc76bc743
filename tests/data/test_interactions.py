import numpy as np
import pandas as pd
import pytest

from recbook.data import Interactions
from recbook.errors import UnknownId
from recbook.models import Popularity


def test_gaps_in_ids_make_no_phantom_items(table):
    catalogue = pd.DataFrame({"title": ["One", "Four", "Nine"]}, index=[1, 4, 9])
    data = table((7, 1), (8, 9))
    assert data.matrix().shape == (2, 2)
    top = Popularity().fit(data, catalogue).recommend(7)
    assert top[["item", "title"]].to_numpy().tolist() == [[9, "Nine"]]
    assert list(data.with_items(catalogue.index).item_ids) == [1, 9, 4]


def test_ids_come_back_exactly():
    frame = pd.DataFrame({"user": ["007", "7"], "item": ["é", "1.0"], "rating": [0.0, -2.5]})
    pd.testing.assert_frame_equal(Interactions.from_frame(frame).to_frame(), frame)


@pytest.mark.parametrize("ids", [[10, 9, 100], [10.0, 9.0, 100.0], ["10", "9", "100"]])
def test_ids_sort_and_match_by_label_however_they_are_stored(table, ids):
    data = table(*[(n, "é") for n in ids])
    assert data.users.tolist() == [1, 0, 2]
    assert data.user_positions([9, "10", 100.0]).tolist() == [0, 1, 2]
    assert data.item_positions(["e\N{COMBINING ACUTE ACCENT}"]).tolist() == [0]


def test_a_rating_of_zero_still_counts_as_seen(table):
    assert table(("a", "x", 0)).seen.toarray().tolist() == [[1]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"user": [1]}, "needs a column 'item'"),
        ({"user": [], "item": []}, "no rows"),
        ({"user": [1, None], "item": [1, 2]}, "'user' is empty in row 1"),
        ({"user": [1, 1], "item": [2, 2]}, "User 1 and item 2"),
        ({"user": [1], "item": [2], "rating": [np.inf]}, "finite"),
        ({"user": [1], "item": [2], "time": ["1 May"]}, "to_datetime"),
    ],
)
def test_bad_tables_are_refused(columns, message):
    with pytest.raises(ValueError, match=message):
        Interactions.from_frame(pd.DataFrame(columns))


def test_a_string_is_not_a_list_of_ids(table):
    data = table(("a", "12"), ("a", "34"))
    with pytest.raises(TypeError, match="list of item ids"):
        data.item_positions("12 34")
    with pytest.raises(UnknownId, match="Unknown item '56'"):
        data.item_positions(["12", "56"])
