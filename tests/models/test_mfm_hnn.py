from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from implicit.cpu.als import AlternatingLeastSquares
from notebooks.mfm_hnn.visits import HeldOutVisits, NewItemVisits
from scipy import sparse
from threadpoolctl import threadpool_limits

from recbook.data import Dataset
from recbook.errors import RecbookError
from recbook.evaluation import splits
from recbook.models.mfm_hnn import MFMHNN, factorisation
from recbook.models.mfm_hnn.autoencoder import Autoencoder
from recbook.models.mfm_hnn.factorisation import Prior, solve_rows, weighted_error
from recbook.models.mfm_hnn.text import Documents, TextEncoder

SMALL = MFMHNN(
    factors=4, confidence=3, user_penalty=1, item_penalty=3, optimiser="als", epochs=5,
    start_size=0.3, text_epochs=30, device="cpu",
)  # fmt: skip


@pytest.fixture(scope="module")
def reviewed(planted):
    data = planted.interactions
    texts = planted.items.text.to_numpy(object)[data.items]
    return Dataset("reviewed", replace(data, texts=texts))


def test_the_weighted_error_by_hand():
    ones, left = sparse.csr_array([[1, 0], [0, 0]]), torch.tensor([[1.0], [2]])
    # The scores are 0.5, 1, 1 and 2, and only the first cell is a one.
    assert weighted_error(ones, left, torch.tensor([[0.5], [1]]), 8).item() == 8 * 0.25 + 1 + 1 + 4


def test_als_follows_implicit_from_the_same_start(planted, monkeypatch):
    monkeypatch.setattr(factorisation, "CELLS_AT_ONCE", 100)  # so that blocks are exercised
    seen, rng = planted.interactions.seen, np.random.default_rng(0)
    users, items = (torch.as_tensor(rng.normal(size=(n, 3))).float() for n in seen.shape)
    with threadpool_limits(1, "blas"):
        peer = AlternatingLeastSquares(3, 2.0, 5.0, use_cg=False, iterations=4)
        peer.user_factors, peer.item_factors = users.numpy().copy(), items.numpy().copy()
        peer.fit(sparse.csr_matrix(seen), show_progress=False)
    for _ in range(4):
        users = solve_rows(seen, items, 5, Prior(0 * users, 2))
        items = solve_rows(seen.T.tocsr(), users, 5, Prior(0 * items, 2))
    np.testing.assert_allclose(items, peer.item_factors, atol=1e-3)


def test_the_closed_form_zeroes_the_gradient_with_two_priors(planted):
    seen, rng = planted.interactions.seen, np.random.default_rng(0)
    items, a, b = (torch.as_tensor(rng.normal(size=(n, 2))).float() for n in (31, 80, 80))
    users = solve_rows(seen, items, 5, Prior(a, 2) + Prior(b, 7)).requires_grad_()
    (weighted_error(seen, users, items, 5) + Prior(a, 2)(users) + Prior(b, 7)(users)).backward()
    assert users.grad.abs().max() < 1e-3


@pytest.mark.parametrize("widths", [(2,), (4, 4, 2)])
def test_an_autoencoder_restores_hidden_check_ins(planted, widths):
    data = planted.interactions
    shown, hidden = splits.holdout(data, 0.25)
    net = Autoencoder(shown.seen, widths, 3, 0.3, np.random.default_rng(0))
    net.pretrain(60)
    code = net.codes()
    for decoder in reversed(net.decoders):
        code = decoder(code).tanh()
    restored, never = (code @ net.last.T).detach().numpy(), data.seen.toarray() == 0
    assert restored[hidden.users, hidden.items].mean() > restored[never].mean() + 0.1


def test_the_controls_destroy_order_or_meaning_and_nothing_else(table):
    rows = table(*[("a", item) for item in range(6)])
    texts = np.array([f"w{n} a b c d e w{n}" for n in range(6)])

    def documents(what):
        found = Documents(replace(rows, texts=texts), None, 60)
        found.scramble(what, np.random.default_rng(0))
        return [words.tolist() for words in found.words]

    plain, words, items = map(documents, ("nothing", "words", "items"))
    assert words != plain and list(map(sorted, words)) == list(map(sorted, plain))
    assert items != plain and sorted(items) == sorted(plain)


def test_padding_changes_nothing_and_only_the_cnn_sees_order():
    for widths, sees_order in ((1, 3), True), ((), False):
        net = TextEncoder(9, widths, 2, np.random.default_rng(0)).eval()
        alone = net(torch.tensor([[4, 5]]))
        padded, swapped = net(torch.tensor([[4, 5, 0, 0], [5, 4, 0, 0]]))
        torch.testing.assert_close(alone[0], padded)
        assert torch.allclose(padded, swapped, atol=1e-6) != sees_order


def test_every_reviewer_gets_a_share_of_a_long_text(table):
    rows = table(("a", "x"), ("b", "x"))
    documents = Documents(replace(rows, texts=np.array(["Café " * 99, "好 " * 99])), None, 60)
    words = [documents.vocabulary[word] for word in documents.words[0]]
    assert words == ["café"] * 30 + ["好"] * 30


@pytest.mark.parametrize("word_vectors", ["scratch", "word2vec"])
def test_held_out_reviews_cannot_reach_the_model(reviewed, word_vectors):
    data, protocol, scores = reviewed.interactions, HeldOutVisits(), []
    hidden = protocol.split(reviewed).test.seen[data.users, data.items] > 0
    for secret in ("zebra noodles", "quiet patio"):
        model = replace(SMALL, word_vectors=word_vectors, text_epochs=2)
        dataset = Dataset("", replace(data, texts=np.where(hidden, secret, data.texts)))
        protocol.measure(model, dataset)
        assert not set(secret.split()) & set(model.training.documents.vocabulary)
        scores.append(model.scores(np.arange(data.n_users)))
    np.testing.assert_array_equal(*scores)
    HeldOutVisits(leak=True).measure(model, dataset)
    assert "patio" in model.training.documents.vocabulary


def test_new_items_are_described_by_users_who_are_not_tested(reviewed):
    data = reviewed.interactions
    signed = Dataset("", replace(data, texts=data.user_ids.to_numpy(object)[data.users]))
    split = NewItemVisits().split(signed)
    train, texts, test = split.train, split.items, split.test
    assert not train.item_counts[test.items].any()
    assert not set(" ".join(texts.text).split()) & set(test.to_frame().user)
    tuning = NewItemVisits(validation=True).split(signed)
    assert not set(test.items) & {*tuning.train.items, *tuning.test.items}


@pytest.mark.parametrize(
    "change",
    [{}, {"text": "bag"}, {"start": "random"}, {"start": "k-means"}, {"start": "normalised-cut"},
     {"rounds": 2}, {"joint": 1}, {"layers": 2}],
    ids=str,
)  # fmt: skip
def test_text_alone_or_check_ins_alone_are_enough(reviewed, change):
    data = reviewed.interactions
    silent = replace(data, texts=np.where(data.item_ids[data.items] == "A1", "", data.texts))
    new = pd.DataFrame({"text": ["fast cars", "slow dances"]}, ["new A", "new B"])
    model = replace(SMALL, **change).fit(silent, new)
    columns = model.train.item_positions(["new A", "new B", "A1", "B1"])
    for user, sign in ("a5", 1), ("b5", -1):
        scores = sign * model.scores(data.user_positions([user]))[0, columns]
        assert scores[0] > scores[1] and scores[2] > scores[3]


def test_zero_is_a_fixed_point(planted):
    for optimiser in ("als", "gradient"):
        model = replace(SMALL, text="none", start="zero", optimiser=optimiser)
        assert not model.fit(planted.interactions).scores(np.arange(80)).any()


def test_loops_end_at_their_limit_or_at_a_small_loss(reviewed):
    for small_loss, expected in (0, [1, 2, 3, 4, 5]), (100, [1]):
        seen = []
        model = replace(SMALL, small_loss=small_loss)
        model.fit(reviewed.interactions, on_epoch=lambda epoch, _, s=seen: s.append(epoch))
        losses = model.diagnostics()
        assert seen == expected
        assert losses["total"] == losses["text"] + losses["factors"] > losses["factors"] > 0


def test_without_any_text_it_says_so(planted):
    with pytest.raises(RecbookError, match="needs reviews"):
        replace(SMALL).fit(planted.interactions)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("optimiser", ["als", "gradient"])
def test_cuda_agrees_with_the_cpu(reviewed, optimiser):
    models = [replace(SMALL, optimiser=optimiser, joint=1, device=d) for d in ("cpu", "cuda")]
    scores = [model.fit(reviewed.interactions).scores(np.arange(80)) for model in models]
    np.testing.assert_allclose(*scores, atol=0.01)
