from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from recbook.models import EASE
from recbook.models.order import Attention, RecentEASE
from recbook.models.order.network import Network, windows

SMALL = Attention(width=16, window=6, learning_rate=0.02, epochs=6)


@pytest.fixture(scope="module")
def ring(table):
    """Everyone walks five steps round a ring of twelve items. Only order tells which way."""
    return table(*[(u, (u + step) % 12, 1, step) for u in range(120) for step in range(5)])


def test_ages_count_from_the_latest_and_equal_times_fall_at_random(table):
    data = table(("u", "a", 1, 30), ("u", "b", 1, 10), ("u", "c", 1, 20), ("v", "b", 1, 5))
    assert data.ages.tolist() == [0, 2, 1, 0]
    assert data.latest(2).tolist() == [[0, 2], [1, -1]]
    tied = table(*[(user, item, 1, 0) for user in range(400) for item in "ab"])
    assert 0.4 < tied.latest(1).mean() < 0.6
    np.testing.assert_array_equal(tied.latest(2), tied[::-1].latest(2))


@pytest.mark.parametrize("model", [RecentEASE(half_life=1), SMALL], ids=lambda m: type(m).__name__)
def test_a_history_is_read_oldest_first_and_times_are_needed(model, ring):
    with pytest.raises(ValueError, match="needs a column 'time'"):
        replace(model).fit(replace(ring, times=None))
    model = replace(model).fit(ring)
    assert model.recommend_for([2, 3, 4], 1)["item"].tolist() == [5]
    assert model.recommend_for([8, 2], 1)["item"].item() in (1, 3)
    assert model.recommend_for([2, 8], 1)["item"].item() in (7, 9)


def test_recent_ease_weighs_eases_own_terms(ring):
    terms = EASE(regularisation=5).fit(ring).similarities(np.array([2, 3, 4]))
    found = RecentEASE(regularisation=5, half_life=2).fit(ring).scores_for(ring.history([2, 3, 4]))
    np.testing.assert_allclose(found[0], [0.5, 0.5**0.5, 1] @ terms, atol=1e-6)


def test_the_markov_chain_by_hand(table, chapter_model):
    data = table(
        *[(u, i, 1, n) for u, items in enumerate(["ab", "ab", "ac"]) for n, i in enumerate(items)]
    )
    found = chapter_model("MarkovChain")(smoothing=6).fit(data).scores_for(data.history(["b", "a"]))
    np.testing.assert_allclose(found, np.array([[0 + 3, 2 + 2, 1 + 1]]) / 9)


@given(seed=st.integers(0, 1000), place=st.integers(0, 5))
def test_no_place_sees_a_later_one_or_another_user(seed, place):
    rng = np.random.default_rng(seed)
    network, owners = Network(SMALL, 12, rng), torch.tensor([[7, 7, 7, 9, 9, 9]])
    items = torch.as_tensor(rng.integers(12, size=(1, 6)))
    changed = items.clone()
    changed[0, place] = (items[0, place] + 1) % 12
    moved = (network(items, owners) != network(changed, owners)).any(-1)[0]
    assert moved.tolist() == [n >= place and n // 3 == place // 3 for n in range(6)]


def test_an_epoch_holds_each_step_of_each_user_once(ring):
    model = replace(SMALL, window=7, epochs=1).fit(ring)
    items, answers, owners = windows(model, np.random.default_rng(0)).reshape(3, -1)
    steps = sorted(zip(owners[owners >= 0], items[owners >= 0], answers[owners >= 0]))
    assert steps == sorted(
        (u, (u + n) % 12, (u + n + 1) % 12) for u in range(120) for n in range(4)
    )
    assert (owners < 0).sum() < 7


def test_answering_without_torch_computes_what_training_does(ring):
    model = replace(SMALL).fit(ring)
    network = Network(model, 12, np.random.default_rng(0))
    learnt = model.item_vectors, model.item_biases, model.distance_biases, *model.layer
    for weights, values in zip(network.parameters(), learnt, strict=True):
        weights.data = torch.as_tensor(values)
    in_torch = network(torch.arange(3, 8)[None], torch.zeros(1, 5))[0, -1]
    np.testing.assert_allclose(model.user_vectors[3], in_torch.detach(), atol=1e-4)


def test_with_every_item_drawn_the_loss_is_torchs_cross_entropy():
    network = Network(SMALL, 12, np.random.default_rng(0))
    users, answers = torch.linspace(-2, 2, 48).reshape(3, 16), torch.tensor([4, 0, 4])
    expected = torch.nn.functional.cross_entropy(users @ network.items.T, answers)
    assert torch.isclose(network.loss(users, answers, torch.arange(12)), expected)


def test_what_has_no_order_or_is_past_the_limit_is_refused(table):
    with pytest.raises(ValueError, match="No user has two items"):
        Attention().fit(table(("u", "a", 1, 1), ("v", "b", 1, 2)))
    with pytest.raises(ValueError, match="window should be less than or equal to 500"):
        Attention(window=501)
