import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch

from recbook.errors import RecbookError
from recbook.models.dmf import DMF, SoftmaxTowers
from recbook.models.dmf.tower_training import PairTraining
from recbook.models.neural import with_negatives


def dense_tower(tower, inputs, activations):
    layer = inputs @ tower.first + sum(tower.first_bias)
    for weights, bias in zip(tower.weights, tower.biases):
        if activations == "paper":
            layer = (layer @ weights + bias).relu()
        else:
            layer = layer.relu() @ weights + bias
    return layer


@pytest.mark.parametrize("batch", [5, 60, 500])
@pytest.mark.parametrize(
    "switch",
    [
        {},
        {"widths": (8,)},
        {"widths": (16, 16, 12)},
        {"activations": "release"},
        {"activations": "release", "start": "release"},
        {"remove_cell": True},
        {"remove_cell": True, "inputs": "binary"},
    ],
    ids=str,
)
def test_equals_one_dense_row_and_column_for_each_sample(planted, switch, batch):
    data, rng = planted.interactions, np.random.default_rng(0)
    model = DMF(**{"widths": (32, 16), **switch})
    training = PairTraining(model, data)
    drawn = with_negatives(data, 1, rng)
    chosen = rng.permutation(len(drawn[0]))[:batch]
    users, items, ratings = (torch.as_tensor(part[chosen]) for part in drawn)
    found = training.predictions(users, items, ratings)

    Y = torch.as_tensor((data.seen if model.inputs == "binary" else data.matrix()).toarray())
    rows, columns = Y[users], Y.T[items]
    if model.remove_cell:
        rows[range(batch), items] = columns[range(batch), users] = 0
    towers = (
        dense_tower(training.user_tower, rows, model.activations),
        dense_tower(training.item_tower, columns, model.activations),
    )
    expected = torch.cosine_similarity(*towers)
    torch.testing.assert_close(found, expected)
    gradients = (
        torch.autograd.grad(x.square().mean(), training.parameters) for x in (found, expected)
    )
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [("ce", -np.log(0.8)), ("nce", -0.4 * np.log(0.8) - 0.6 * np.log(0.2)), ("squared", 0.16)],
)
def test_losses_by_hand(planted, loss, expected):
    training = PairTraining(DMF(loss=loss), planted.interactions)
    found = training.batch_loss(torch.tensor([0.8]), torch.tensor([2.0]))
    assert found.item() == pytest.approx(expected)


def test_the_clamp_keeps_the_loss_finite(planted):
    training = PairTraining(DMF(), planted.interactions)
    loss = training.batch_loss(torch.tensor([-0.5, 1.0]), torch.tensor([5.0, 0.0]))
    assert loss.item() == pytest.approx(-np.log(1e-6), rel=0.01)


def test_clipping_holds_a_gradient_to_its_running_mean(planted):
    training = PairTraining(DMF(clip=1.5), planted.interactions)
    weight, norms = training.user_tower.biases[0], []
    for slope in (2.0, 1000.0, 1.0):
        training.step(slope * weight[0])
        norms.append(weight.grad.norm().item())
    assert norms == pytest.approx([2, 3, 1]) and training.usual_norm == pytest.approx(1.99)


def test_an_only_cell_can_be_kept(table):
    data, pair = table(("a", "x", 5), ("a", "y", 4), ("b", "z", 3)), torch.tensor([1, 2, 3.0])
    forms = {}, {"remove_cell": True, "keep_only_cell": True}, {"remove_cell": True}
    whole, kept, removed = (
        PairTraining(DMF(widths=(4,), **form), data).predictions(*pair[:2, None].long(), pair[2:])
        for form in forms
    )
    assert kept.item() == pytest.approx(whole.item()) and whole != 0 == removed


def test_a_scale_through_zero_is_read_as_a_positive_one(planted):
    data, model = planted.interactions, DMF(widths=(8,), epochs=1)
    shifted = replace(data, ratings=data.ratings - 3)
    scores = (replace(model).fit(rows).scores(np.arange(5)) for rows in (data, shifted))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    "settings",
    [{"loss": "bce"}, {"inputs": "ids", "remove_cell": True}, {"widths": ()}, {"sampling": "x"}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        DMF(**settings)


@pytest.mark.parametrize(
    "switch",
    [
        {"widths": (8,)},
        {"widths": (8, 8, 4), "activations": "release", "start": "release"},
        {"inputs": "binary"},
    ],
)
def test_a_history_passes_through_the_same_tower_without_torch(planted, switch):
    data = replace(planted.interactions, ratings=planted.interactions.ratings - 3)
    model, rows = DMF(epochs=1, **switch).fit(data), data[data.users == 7].to_frame()
    vector = model.fold_in(data.history(dict(zip(rows["item"], rows.rating))))
    np.testing.assert_allclose(vector, model.user_vectors[7], atol=1e-5)


def test_scrambled_inputs_keep_each_users_ratings_but_not_their_items(planted):
    data = planted.interactions
    rows = PairTraining(DMF(inputs="scrambled"), data).rows.matrix
    np.testing.assert_array_equal(rows.sum(axis=1), data.rated.sum(axis=1))
    plain, scrambled = (m[:40, :15].sum() / m[:40].sum() for m in (data.rated, rows))
    assert plain > 0.8 and scrambled == pytest.approx(15 / 31, abs=0.08)


def test_the_cpu_is_the_default_and_an_unusable_device_is_named(planted):
    assert DMF().device == "cpu"
    with pytest.raises(RecbookError, match="The device 'cuda:99' cannot be used"):
        DMF(device="cuda:99").fit(planted.interactions)


def test_training_makes_no_users_by_items_matrix(table):
    n = 30_000  # as float32, the dense matrix would be 3.6 GB
    data = table(*[(user, (7 * user + k) % n) for user in range(n) for k in range(2)])
    tracemalloc.start()
    with torch.profiler.profile(profile_memory=True) as profile:
        DMF(widths=(8, 4), negatives=1, batch_size=50_000, epochs=1).fit(data)
    _, numpy_peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert max(numpy_peak, *(event.cpu_memory_usage for event in profile.events())) < 2e8


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize(
    "model", [DMF(epochs=1), DMF(epochs=1, remove_cell=True), SoftmaxTowers(epochs=3)]
)
def test_cuda_agrees_with_the_cpu(planted, model):
    fitted = (replace(model, device=device).fit(planted.interactions) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(*(m.scores(np.arange(80)) for m in fitted), atol=1e-2)


def test_eals_reaches_a_stationary_point_of_the_dense_loss(planted, chapter_model):
    model = chapter_model("EALS")(factors=2, regularisation=2, exponent=0.5, epochs=300).fit(
        planted.interactions
    )
    X, P, Q = planted.interactions.seen.toarray(), model.user_vectors, model.item_vectors
    errors = np.where(X > 0, 1, model.item_weights) * (P @ Q.T - X)
    np.testing.assert_allclose(errors @ Q + 2 * P, 0, atol=1e-3)
    np.testing.assert_allclose(errors.T @ P + 2 * Q, 0, atol=1e-3)
    assert np.abs(P).max() > 0.1
