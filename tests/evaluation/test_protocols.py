from dataclasses import dataclass, replace

import pytest
from notebooks.fuzzy_cf.folds import NewItemFolds, NewUserFolds, RatingFolds

from recbook.evaluation.early_stopping import fit_to_best_epoch
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.models import IALS, Popularity


def parts(split):
    return split.train, split.test


def cells(data):
    return set(zip(data.users, data.items))


@pytest.mark.parametrize(
    "protocol", [RatingFolds(), RatingFolds(keep=0.5, users=0.5), NewItemFolds(), NewUserFolds()]
)
def test_validation_never_touches_the_test_rows(ml_100k, protocol):
    train, test = parts(protocol.split(ml_100k, 1))
    fit, validation = parts(replace(protocol, validation=True).split(ml_100k, 1))
    assert len(validation)
    assert not cells(test) & (cells(train) | cells(fit) | cells(validation))
    assert not cells(fit) & cells(validation)


def test_new_items_and_users_are_new(ml_100k):
    train, test = parts(NewItemFolds().split(ml_100k))
    assert not train.item_counts[test.items].any()
    train, test = parts(NewUserFolds(given=2).split(ml_100k))
    assert train.user_counts[test.users].max() == 2


def test_every_tie_rule_validates_on_the_same_rows(ml_100k):
    splits = [LeaveOneOut(ties=ties).split(ml_100k) for ties in ("random", "smallest")]
    parts = [(split.train, split.validation.test, split.test) for split in splits]
    for train, validation, test in parts:
        assert len(validation) == len(test) == 943
        assert (
            len(cells(train) | cells(validation) | cells(test)) == len(train) + 2 * 943 == 100_000
        )
    assert cells(parts[0][1]) == cells(parts[1][1])
    assert cells(parts[0][2]) != cells(parts[1][2])


@dataclass(kw_only=True)
class Counting(Popularity):
    def _fit(self):
        for self.epoch in range(1, 8):
            yield


def test_early_stopping_returns_the_model_of_the_best_epoch(planted):
    scores, model = {1: 0.1, 2: 0.5, 3: 0.4, 4: 0.5, 5: 0.9}, Counting()
    best, epoch = fit_to_best_epoch(
        model, planted.interactions, None, lambda _, m: scores[m.epoch], 2
    )
    assert (best.epoch, epoch, model.epoch) == (2, 2, 4)


def test_replaying_the_chosen_epoch_gives_the_same_result(planted):
    protocol = LeaveOneOut(negatives=15)
    first = protocol.measure(IALS(factors=4, regularisation=1), planted)
    again = protocol.measure(IALS(factors=4, regularisation=1), planted, int(first["epochs"].value))
    assert again["ndcg"].value == first["ndcg"].value


def test_peeking_and_curves_do_not_change_the_honest_result(planted):
    model = IALS(factors=4, regularisation=1, epochs=5)
    honest = LeaveOneOut(negatives=15).measure(model, planted)
    watched = LeaveOneOut(negatives=15, peek=True, curves=True).measure(model, planted)
    assert watched["ndcg"].value == honest["ndcg"].value
    assert watched["peeked_hr"].value == max(watched[f"hr/{e}"].value for e in range(1, 6))
