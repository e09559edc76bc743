from dataclasses import replace

import numpy as np
import pytest
from notebooks.item2vec.baskets import LaterBaskets
from notebooks.item2vec.hidden_likes import HeldOutLikes
from notebooks.mfm_hnn.visits import HeldOutVisits, NewItemVisits

from recbook.data import Dataset
from recbook.evaluation.latest_fifth import LatestFifth
from recbook.models import ItemKNN, Popularity


class UnratedFirst(Popularity):
    def _fit(self):
        self.counts = np.where(self.train.item_counts == 0, 1e9, self.train.item_counts)


def cells(data):
    return set(zip(data.user_ids[data.users], data.item_ids[data.items]))


@pytest.mark.parametrize(
    "protocol",
    [HeldOutLikes(), HeldOutLikes(latest=True), HeldOutLikes(all_ratings=True), HeldOutVisits(),
     LatestFifth(), LatestFifth(moment=True), LatestFifth(pause=True)],
    ids=str,
)  # fmt: skip
def test_validation_never_touches_the_test_rows(planted, protocol):
    whole, inner = protocol.split(planted), replace(protocol, validation=True).split(planted)
    known, test = [whole.train, whole.had], whole.test
    fitted, validation = [inner.train, inner.had], inner.test
    assert len(test) and len(validation)
    assert not any(cells(test) & cells(part) for part in [*known, *fitted, validation])
    assert not any(cells(validation) & cells(part) for part in fitted)


def test_low_ratings_join_training_without_changing_the_test(planted):
    likes, everything = (HeldOutLikes(all_ratings=a).split(planted) for a in (0, 1))
    assert likes.train.ratings.min() == 4 > everything.train.ratings.min()
    assert cells(likes.test) == cells(everything.test)


def test_the_latest_fifth_by_hand(table):
    rows = [("a", item, 4, item) for item in range(10)] + [("one row", 9, 4, 0), ("also", 8, 4, 0)]
    rows += [
        ("dislikes", 0, 4, 1),
        ("dislikes", 1, 1, 2),
        ("lone item", 0, 4, 1),
        ("lone item", 77, 5, 2),
    ]
    split = LatestFifth().split(Dataset("", table(*rows)))
    assert cells(split.test) == {("a", 8), ("a", 9)}
    assert len(split.train) == len(rows) - 4


def test_a_hidden_dislike_never_counts_and_an_unrated_row_does(table):
    rows = [(user, item, 1, 0) for user in "abc" for item in "xy"] + [("d", "z", 1, 0)]
    data = table(*rows, ("a", "z", 1, 1), ("b", "z", np.nan, 1), ("c", "z", 5, 1))
    data = replace(data, ratings=np.where(data.user_ids[data.users] == "d", 3, data.ratings))
    split = LatestFifth(dislike_below=3).split(Dataset("", data))
    assert cells(split.test) == {("b", "z"), ("c", "z")}


def test_later_baskets_by_hand(table):
    early = [(n, item, 1, n) for n in range(8) for item in ("tea", "cup")]
    late = [(8, "tea", 1, 8), (8, "cup", 1, 8), (8, "new", 1, 8), (9, "tea", 1, 9)]
    baskets = table(*early, *late)
    split = LaterBaskets().split(Dataset("", baskets, baskets=baskets))
    train, shown, hidden = split.train, split.had, split.test
    assert (len(train), hidden.users.tolist()) == (16, [8])
    assert cells(shown) | cells(hidden) == {(8, "tea"), (8, "cup"), (9, "tea")}
    found = LaterBaskets().measure(ItemKNN(), Dataset("", baskets, baskets=baskets))
    assert found["ndcg"].value == 1


def test_new_items_with_a_catalogues_text_are_tested_on_every_user(planted):
    split = NewItemVisits().split(planted)
    train, texts, test = split.train, split.items, split.test
    assert len(train) + len(test) == len(planted.interactions) and len(texts) == 31
    tuning_texts = NewItemVisits(validation=True).split(planted).items
    assert not set(test.to_frame()["item"]) & set(tuning_texts.index)


def test_favouring_unrated_items_gains_nothing_in_the_strict_test(planted, table):
    rows = planted.interactions.to_frame().values.tolist()
    data = Dataset("", table(*rows, *[(f"a{n}", f"new{n}", 5, 10**6) for n in range(20)]))
    honest, knowing = (LatestFifth().measure(m, data) for m in (Popularity(), UnratedFirst()))
    assert honest["ndcg"].value == knowing["ndcg"].value


def test_bands_average_to_the_whole(planted):
    split = HeldOutVisits().split(planted)
    train, test = split.train, split.test
    found = HeldOutVisits(bands=True).measure(Popularity(), planted)
    popular = np.mean(train.item_counts[test.items] >= 16)
    mixed = popular * found["popular"].value
    mixed += (1 - popular) * found["middling"].value if popular < 1 else 0
    assert mixed == pytest.approx(found["recall"].value)  # every user has two hidden rows
    assert found["recall@5"].value < found["recall"].value < found["recall@20"].value
