"""Pieces that the torch models share."""

import warnings
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from recbook.data import Interactions
from recbook.errors import RecbookError

STEPS_AN_EPOCH = 100
FEW_PAIRS = 1024
STRIP, LONG = 64, 30  # columns; and filled cells for each row and column
WORTH_CUTTING_OUT = 0.5  # for rows that hold less of a matrix, a copy is cheaper than the whole


def usual_batch_size(samples: int) -> int:
    """A step touches every weight, so a fixed number of steps keeps an epoch linear."""
    return max(256, samples // STEPS_AN_EPOCH)


def usable_device(name: str | None) -> torch.device:
    try:
        return torch.ones(1, device=name or "cpu").add(1).device  # a GPU may lack kernels
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise RecbookError(f"The device {name!r} cannot be used: {reason}") from error


def on_device(array: np.ndarray, device: torch.device | str | None) -> torch.Tensor:
    """Floats become 32-bit on the way, since some devices have no others."""
    kind = torch.float32 if array.dtype.kind == "f" else None
    return torch.as_tensor(array, dtype=kind).to(device or "cpu")


# These three draw from NumPy, so that a seed gives the same numbers on every device.
def random_weights(shape: tuple[int, ...], size: float, rng: np.random.Generator) -> nn.Parameter:
    return nn.Parameter(torch.as_tensor(size * rng.standard_normal(shape, np.float32)))


def random_linear(inputs: int, outputs: int, rng: np.random.Generator) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, device="meta")
    layer.weight = random_weights((outputs, inputs), inputs**-0.5, rng)
    layer.bias = nn.Parameter(torch.zeros(outputs))
    return layer


def dropout_mask(
    shape: int | tuple[int, ...], share: float, rng: np.random.Generator
) -> torch.Tensor:
    """Zero for a random `share` of the entries, and elsewhere what keeps the mean at 1."""
    return on_device((rng.random(shape) >= share) / (1 - share), "cpu")


class SparseRows:
    """A constant sparse matrix X that multiplies dense weights: `X @ W`, with a gradient for W."""

    def __init__(self, matrix: sparse.sparray, device: torch.device | str = "cpu") -> None:
        self.matrix, self.device = matrix.tocsr(), device
        # The gradient is Xᵀ @ G, so the transpose is prepared once instead of at every step.
        self.rows, self.columns = (_parts(m, device) for m in (self.matrix, self.matrix.tocsc()))

    def __matmul__(self, weights: torch.Tensor) -> torch.Tensor:
        return _SparseProduct.apply(weights, self)

    def some_times(
        self, rows: torch.Tensor, weights: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """A table that holds `X[rows] @ W` with no row twice, and each row's place in it."""
        if len(rows) >= self.matrix.shape[0]:
            return self @ weights, rows
        used, places = rows.unique(return_inverse=True)
        wanted, starts = used.cpu().numpy(), self.matrix.indptr
        if (starts[wanted + 1] - starts[wanted]).sum() < WORTH_CUTTING_OUT * self.matrix.nnz:
            return SparseRows(self.matrix[wanted], self.device) @ weights, places
        return (self @ weights).index_select(0, used), places


def _parts(matrix: sparse.sparray, device: torch.device | str) -> tuple[torch.Tensor, ...]:
    arrays = matrix.indices, matrix.indptr, matrix.data
    types = torch.int32, torch.int32, torch.float32
    return tuple(torch.as_tensor(a, dtype=t, device=device) for a, t in zip(arrays, types))


def weighted_row_sums(parts: tuple[torch.Tensor, ...], dense: torch.Tensor) -> torch.Tensor:
    """A CSR matrix times `dense`. `embedding_bag` has a faster kernel for it than `sparse.mm`."""
    indices, offsets, values = parts
    # Where rows are long, each row of `dense` is read many times. A strip of it stays in the cache.
    if (
        dense.is_cpu
        and dense.shape[1] > STRIP
        and len(indices) > LONG * (len(offsets) + len(dense))
    ):
        return torch.cat([weighted_row_sums(parts, strip) for strip in dense.split(STRIP, 1)], 1)
    return functional.embedding_bag(
        indices, dense.detach().contiguous(), offsets, mode="sum",
        per_sample_weights=values.to(dense.dtype), include_last_offset=True,
    )  # fmt: skip


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: torch.Tensor, matrix: SparseRows) -> torch.Tensor:
        ctx.matrix = matrix
        return weighted_row_sums(matrix.rows, weights)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return weighted_row_sums(ctx.matrix.columns, gradient), None


def pair_dots(
    left: torch.Tensor, right: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor
) -> torch.Tensor:
    """`(left[rows] * right[columns]).sum(1)`, without copying a vector for every pair."""
    # Gathering is quick on a GPU and for few pairs, and a sparse pattern has one place a cell.
    if not (left.is_cpu and FEW_PAIRS < len(rows) <= len(left) * len(right)):
        return (left.index_select(0, rows) * right.index_select(0, columns)).sum(dim=1)
    return _PairDots.apply(left, right, rows, columns)


class _PairDots(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, left: torch.Tensor, right: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor
    ) -> torch.Tensor:
        order, offsets = ctx.by_row = _group(rows, len(left))
        ctx.save_for_backward(left, right, rows, columns)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
            pattern = torch.sparse_csr_tensor(
                offsets, columns[order], left.new_zeros(len(rows)), (len(left), len(right)),
                check_invariants=False,
            )  # fmt: skip
        dots = torch.sparse.sampled_addmm(pattern, left, right.T).values()
        return torch.empty_like(dots).index_copy_(0, order, dots)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        left, right, rows, columns = ctx.saved_tensors
        order, offsets = ctx.by_row
        to_left = weighted_row_sums((columns[order], offsets, gradient[order]), right)
        order, offsets = _group(columns, len(right))
        to_right = weighted_row_sums((rows[order], offsets, gradient[order]), left)
        return to_left, to_right, None, None


def _group(keys: torch.Tensor, size: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The order that sorts `keys`, and where each key's run starts."""
    offsets = functional.pad(torch.bincount(keys, minlength=size).cumsum(0), (1, 0))
    if size <= 2**16:  # NumPy sorts 16-bit keys in linear time
        return torch.from_numpy(keys.numpy().astype(np.uint16).argsort(kind="stable")), offsets
    return keys.argsort(stable=True), offsets


def unseen_items(train: Interactions, users: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A uniform item for each of `users` among those that the user lacks in `train`.

    Held-out items are not avoided: to do so, training would have to know the answers.
    """
    seen = train.seen
    draws = rng.integers(train.n_items - train.user_counts[users])
    # Count the unseen items before each seen one; a draw then skips the seen items below it.
    owners = np.repeat(np.arange(train.n_users), train.user_counts)
    unseen_before = seen.indices - (np.arange(seen.nnz) - seen.indptr[owners])
    keys = owners * train.n_items + unseen_before
    return (
        draws + np.searchsorted(keys, users * train.n_items + draws, "right") - seen.indptr[users]
    )


def with_negatives(
    train: Interactions, ratio: int, rng: np.random.Generator, uniform_users: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Users, items and ratings: the rated cells, then `ratio` empty ones (rating 0) for each."""
    train = train[train.in_id_order()]
    users = np.repeat(train.users, ratio)
    if uniform_users:
        users = np.sort(rng.integers(train.n_users, size=len(users)))
    users = users[train.user_counts[users] < train.n_items]
    return (
        np.concatenate([train.users, users]),
        np.concatenate([train.items, unseen_items(train, users, rng)]),
        np.concatenate([train.ratings, np.zeros(len(users))], dtype=np.float32),
    )
