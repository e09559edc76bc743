from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from recbook.data import Interactions
from recbook.errors import UnknownId
from recbook.models import item2vec, word2vec
from recbook.models.item2vec import Item2Vec
from recbook.models.pair_loss import PairLoss, pair_counts


@given(st.lists(st.sets(st.integers(0, 6), min_size=1), min_size=1, max_size=6))
def test_counts_are_the_ordered_pairs(baskets):
    data = Interactions.from_baskets(baskets)
    pairs = [pair for basket in baskets for pair in permutations(basket, 2)]
    expected = [[pairs.count((i, j)) for j in data.item_ids] for i in data.item_ids]
    assert pair_counts(data.seen).tolist() == expected


def test_a_basket_of_four_gives_twelve_pairs_and_one_of_one_gives_none():
    counts = pair_counts(Interactions.from_baskets([list("ABCD"), ["E"]]).seen)
    assert (counts.sum(), counts.max(), counts[4].sum()) == (12, 1, 0)


def test_gensim_sees_those_twelve_pairs_too():
    # Item 5 takes all the negatives. Untrained, a pair and its negative each cost log 2.
    counts = np.array([1, 1, 1, 1, 1, 10**9])
    model = word2vec.engine(counts, dimensions=2, window=3, negatives=1, exponent=1, seed=0)
    rates = {"start_alpha": 1e-9, "end_alpha": 1e-9}
    model.train([[0, 1, 2, 3], [4]], total_examples=2, epochs=1, compute_loss=True, **rates)
    assert round(model.get_latest_training_loss() / (2 * np.log(2))) == 12


def test_a_string_is_no_basket_and_an_unknown_id_is_named():
    with pytest.raises(TypeError, match="list of ids, not the string '12 34'"):
        Interactions.from_baskets(["12 34"])
    model = Item2Vec(dimensions=2).fit(Interactions.from_baskets([[12, 34], [34, 56]]))
    with pytest.raises(TypeError, match="not the single string '12 34'"):
        model.similar_items("12 34")
    with pytest.raises(UnknownId, match="Unknown item 99"):
        model.similar(99)


def test_the_loss_by_hand_and_its_gradient_by_autograd():
    loss = PairLoss(torch.tensor([[0.0, 1], [1, 0]]), torch.tensor([0.25, 0.75]), negatives=2)
    assert loss(torch.zeros(2, 3), torch.zeros(2, 3)).item() == pytest.approx(3 * np.log(2))
    # Only u₀·v₁ = log 3 is not zero: it is half of the real pairs, and 3/4 of a made-up one.
    u, v = torch.tensor([[np.log(3)], [0]]).float(), torch.tensor([[0.0], [1]])
    by_hand = 0.5 * np.log(4 / 3) + 0.75 * np.log(4) + 1.75 * np.log(2)
    assert loss(u.requires_grad_(), v.requires_grad_()).item() == pytest.approx(by_hand)
    for ours, automatic in zip(
        loss.gradients(u.data, v.data), torch.autograd.grad(loss(u, v), (u, v))
    ):
        torch.testing.assert_close(ours, automatic)


def test_subsampling_and_strength_weight_the_pairs(table):
    data = table(("a", "x", 5), ("a", "y", 3), ("b", "x", 5), ("b", "z", 5))
    model = Item2Vec(subsample=1 / 8, strength=1, dimensions=2).fit(data)
    # x has half of the events, so keeps √(1/4); y loses two stars, so weighs a quarter of z.
    assert model._kept_share().tolist() == pytest.approx([0.5, 0.5**0.5 / 4, 0.5, 0.5**0.5])
    positive = model.pair_loss(np.arange(3)).positive
    assert positive[0].tolist() == pytest.approx([0, 0.1, 0.4])


def test_a_large_catalogue_never_builds_the_count_matrix(planted, monkeypatch):
    monkeypatch.setattr(item2vec, "SMALL_CATALOGUE", 10)
    monkeypatch.delattr("recbook.models.pair_loss.pair_counts")
    assert Item2Vec(epochs=1).fit(planted.interactions).item_vectors.all()


@pytest.mark.parametrize(("order", "follows"), [("time", True), ("shuffled", False)])
def test_a_window_follows_time_only_if_asked(table, order, follows):
    data = table(*[(user, item, 1, item * 7 % 40) for user in range(60) for item in range(40)])
    model = Item2Vec(engine="windows", order=order, window=2, subsample=None, epochs=5).fit(data)
    nearest = model.similar_items(n=1)
    assert (np.median(abs(nearest["item"] * 7 % 40 - nearest.neighbour * 7 % 40)) <= 3) == follows


def test_cbow_is_another_model_that_also_finds_the_tastes(planted):
    settings = {"engine": "windows", "dimensions": 4, "subsample": None, "epochs": 60}
    cbow, skip_gram = (
        Item2Vec(cbow=c, **settings).fit(planted.interactions) for c in (True, False)
    )
    assert cbow.similar("A3", 8)["item"].str.startswith("A").all()
    assert np.abs(cbow.item_vectors - skip_gram.item_vectors).max() > 0.1


def test_recent_scores_by_the_latest_items(table):
    data = table(("a", "x", 1, 3), ("a", "y", 1, 1), ("a", "z", 1, 2), ("b", "x", 1, 1))
    profiles = Item2Vec(dimensions=2, recent=2).fit(data).profiles.toarray()
    assert profiles.tolist() == [[0.5, 0, 0.5], [1, 0, 0]]


def test_svd_is_numpys(planted, chapter_model):
    counts = pair_counts(planted.interactions.seen)
    left, values, _ = np.linalg.svd(counts / np.sqrt(np.outer(counts.sum(1), counts.sum(0))))
    ours = chapter_model("ItemSVD")(dimensions=2).fit(planted.interactions).item_vectors
    np.testing.assert_allclose(ours @ ours.T, left[:, :2] * values[:2] @ left[:, :2].T, atol=1e-5)


def test_vectors_survive_the_text_format_and_the_c_tools_row_is_dropped(tmp_path):
    path, vectors = tmp_path / "vectors.txt", pd.DataFrame([[0.5, -1], [2, 0.25]], ["007", "été"])
    word2vec.save_vectors(vectors, path)
    pd.testing.assert_frame_equal(word2vec.load_vectors(path), vectors, check_dtype=False)
    path.write_text("2 2\n</s> 0.1 0.2 \n7 1 2 \n")
    assert word2vec.load_vectors(path).index.tolist() == ["7"]
    with pytest.raises(ValueError, match="cannot hold the id 'a b'"):
        word2vec.save_vectors(vectors.set_axis(["a b", "c"]), path)
