"""Weighted least squares over all cells of a 0/1 matrix, without ever forming the matrix.

A one has the weight `confidence`, and a zero the weight 1.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

CELLS_AT_ONCE = 2**22
STEPS_A_PASS = 8, 100  # fewest and most


@dataclass(frozen=True)
class Prior:
    """The penalty `weight` × ‖vectors − `mean`‖²."""

    mean: torch.Tensor
    weight: float

    def __call__(self, vectors: torch.Tensor) -> torch.Tensor:
        return self.weight * (vectors - self.mean).square().sum()

    def __add__(self, other: "Prior") -> "Prior":
        """Two such penalties are one, up to a constant."""
        weight = self.weight + other.weight
        return Prior((self.weight * self.mean + other.weight * other.mean) / weight, weight)


def row_batches(n_rows: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches. A step touches every column, so a cap on steps keeps a pass linear."""
    steps = int(np.clip(n_rows // 256, *STEPS_A_PASS))
    return np.array_split(rng.permutation(n_rows), min(steps, n_rows))


def weighted_error(
    ones: sparse.csr_array, left: torch.Tensor, right: torch.Tensor, confidence: float
) -> torch.Tensor:
    """The squared error of `left @ right.T`: as if all cells were zeros, then mend the ones."""
    rows, columns = (torch.as_tensor(side, device=left.device) for side in ones.nonzero())
    scores = (left.index_select(0, rows) * right.index_select(0, columns)).sum(dim=1)
    as_zeros = ((left.T @ left) * (right.T @ right)).sum()
    return as_zeros + (confidence * (1 - scores) ** 2 - scores**2).sum()


def solve_rows(
    ones: sparse.csr_array, other: torch.Tensor, confidence: float, prior: Prior
) -> torch.Tensor:
    """Each row's exact minimiser of the weighted error plus its prior, given the `other` side."""
    width = other.shape[1]
    size = max(1, CELLS_AT_ONCE // width**2)
    shared = other.T @ other + prior.weight * torch.eye(width, device=other.device)
    solved = []
    for start in range(0, ones.shape[0], size):
        targets = prior.weight * prior.mean[start : start + size]
        systems = shared.repeat(len(targets), 1, 1)
        cells = (
            torch.as_tensor(c, device=other.device) for c in ones[start : start + size].nonzero()
        )
        for rows, columns in zip(*(side.long().split(size) for side in cells)):
            vectors = other[columns]
            systems.index_add_(
                0, rows, vectors[:, :, None] * vectors[:, None], alpha=confidence - 1
            )
            targets.index_add_(0, rows, vectors, alpha=confidence)
        solved.append(torch.linalg.solve(systems, targets))
    return torch.cat(solved)
