from dataclasses import dataclass

import numpy as np
import pytest
from notebooks.order.next_item import NextItem

from recbook.data import Dataset
from recbook.evaluation.latest_fifth import LatestFifth
from recbook.models.families import RowModel


@dataclass(kw_only=True)
class Successor(RowModel):
    """Names the item whose number follows that of the user's last."""

    def _fit(self):
        pass

    def _score_rows(self, table, users):
        return np.eye(table.n_items)[(table.latest(1)[users, 0] + 1) % table.n_items]


@pytest.fixture(scope="module")
def walks(table):
    """Six steps round a ring of forty, a minute apart. Every fourth user pauses before the last."""
    rows = [
        (u, (u + n) % 40, 1, 60 * n + 4000 * (n == 5 and u % 4 == 0))
        for u in range(40)
        for n in range(6)
    ]
    return Dataset("walks", table(*rows))


def pairs(rows):
    return set(zip(rows.users, rows.items))


def parts(split):
    return split.train, split.validation.test, split.had, split.test


def test_the_last_item_is_the_test_and_the_one_before_validates(walks):
    train, validation, known, test = parts(NextItem().split(walks))
    assert pairs(test) == {(u, (u + 5) % 40) for u in range(40)}
    assert pairs(validation) == {(u, (u + 4) % 40) for u in range(40)}
    assert pairs(known) == pairs(train) | pairs(validation) and len(train) == 160


def test_the_model_is_shown_the_validation_item_for_the_test(walks):
    found = NextItem(negatives=20).measure(Successor(), walks)
    assert [found[m].value for m in ("validated", "ndcg", "later_full_ndcg")] == [1, 1, 1]
    assert found["same_sitting"].value == 0.75


def test_shuffling_keeps_the_rows_and_destroys_their_order(walks):
    for plain, shuffled in zip(*(parts(NextItem(shuffle=on).split(walks)) for on in (False, True))):
        assert pairs(plain) == pairs(shuffled)
    assert NextItem(negatives=20, shuffle=True).measure(Successor(), walks)["full_ndcg"].value < 0.6


def test_at_one_moment_nothing_known_is_later_than_a_test_row(planted):
    trained, validation, known, test = parts(NextItem(moment=True).split(planted))
    assert trained.times.max() < validation.times.min() and pairs(validation) < pairs(known)
    strict = LatestFifth(moment=True).split(planted)
    train, hidden = strict.train, strict.test
    assert known.times.max() < test.times.min() and train.times.max() < hidden.times.min()
    later = planted.interactions.to_frame().query(f"time > {known.times.max()}")
    assert dict(later.groupby("user").time.min()) == dict(test.to_frame().set_index("user").time)
