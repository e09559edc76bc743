from dataclasses import replace

import numpy as np
import pytest
from unrated_first import UnratedFirst

from recbook.data import Dataset
from recbook.evaluation.held_out import HeldOutLikes, HeldOutVisits, LatestFifth
from recbook.models import Popularity


def cells(data):
    return set(zip(data.user_ids[data.users], data.item_ids[data.items]))


@pytest.mark.parametrize(
    "protocol",
    [HeldOutLikes(), HeldOutLikes(latest=True), HeldOutLikes(all_ratings=True), HeldOutVisits(),
     LatestFifth()],
    ids=str,
)  # fmt: skip
def test_validation_never_touches_the_test_rows(planted, protocol):
    *known, test = protocol.split(planted.interactions)
    *fitted, validation = replace(protocol, validation=True).split(planted.interactions)
    assert len(test) and len(validation)
    assert not any(cells(test) & cells(part) for part in [*known, *fitted, validation])
    assert not any(cells(validation) & cells(part) for part in fitted)


def test_low_ratings_join_training_without_changing_the_test(planted):
    likes, everything = (HeldOutLikes(all_ratings=a).split(planted.interactions) for a in (0, 1))
    assert likes[0].ratings.min() == 4 > everything[0].ratings.min()
    assert cells(likes[2]) == cells(everything[2])


def test_the_latest_fifth_by_hand(table):
    rows = [("a", item, 4, item) for item in range(10)] + [("one row", 9, 4, 0), ("also", 8, 4, 0)]
    rows += [
        ("dislikes", 0, 4, 1),
        ("dislikes", 1, 1, 2),
        ("lone item", 0, 4, 1),
        ("lone item", 77, 5, 2),
    ]
    train, test = LatestFifth().split(table(*rows))
    assert cells(test) == {("a", 8), ("a", 9)}
    assert len(train) == len(rows) - 4


def test_favouring_unrated_items_gains_nothing_in_the_strict_test(planted, table):
    rows = planted.interactions.to_frame().values.tolist()
    data = Dataset("", table(*rows, *[(f"a{n}", f"new{n}", 5, 10**6) for n in range(20)]))
    honest, knowing = (LatestFifth().measure(m, data) for m in (Popularity(), UnratedFirst()))
    assert honest["ndcg"].value == knowing["ndcg"].value


def test_bands_average_to_the_whole(planted):
    train, test = HeldOutVisits().split(planted.interactions)
    found = HeldOutVisits(bands=True).measure(Popularity(), planted)
    popular = np.mean(train.item_counts[test.items] >= 16)
    mixed = popular * found["popular"].value
    mixed += (1 - popular) * found["middling"].value if popular < 1 else 0
    assert mixed == pytest.approx(found["recall"].value)  # every user has two hidden rows
    assert found["recall@5"].value < found["recall"].value < found["recall@20"].value
