from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from recbook.models.neural import SparseRows, on_device, pair_dots, with_negatives


def weights(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(*shape, dtype=torch.float64, generator=generator, requires_grad=True)


def test_sparse_product_and_its_gradient():
    dense = np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 4], [0, 0, 0]])
    matrix, W = SparseRows(sparse.csr_array(dense)), weights(3, 2)
    torch.testing.assert_close(matrix @ W, torch.tensor(dense) @ W)
    assert torch.autograd.gradcheck(lambda W: matrix @ W, [W])


@pytest.mark.parametrize("n_left", [3, 70_000], ids=["short keys", "long keys"])
@given(pairs=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=30))
def test_pair_dots_equal_gathering_even_with_repeats(n_left, pairs):
    rows, columns = torch.tensor(pairs).T
    rows, sides = rows + n_left - 3, (weights(n_left, 2), weights(4, 2))
    with patch("recbook.models.neural.FEW_PAIRS", 0):
        found = pair_dots(*sides, rows, columns)
    expected = (sides[0][rows] * sides[1][columns]).sum(1)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(x.sin().sum(), sides) for x in (found, expected))
    )


def test_no_float64_reaches_a_device():
    assert on_device(np.ones(2), "meta").dtype == torch.float32
    assert on_device(np.arange(2), "meta").dtype == torch.int64


def test_negatives_are_uniform_over_the_unseen_items(table):
    data = table("aA", "aC", "bB", "bD", "bE", *(("full", item) for item in "ABCDE"))
    users, items, ratings = with_negatives(data, 600, np.random.default_rng(0))
    counts = np.zeros((3, 5))
    np.add.at(counts, (users[ratings == 0], items[ratings == 0]), 1)
    expected = [[0, 400, 0, 400, 400], [900, 0, 900, 0, 0], [0] * 5]
    np.testing.assert_allclose(counts, expected, rtol=0.12)
