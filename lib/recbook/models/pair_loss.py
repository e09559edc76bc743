"""Skip-gram with negative sampling over all pairs, as a loss on the matrix of pair counts."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

ROWS_AT_ONCE = 128  # few enough to stay in the processor's cache


def pair_counts(baskets: sparse.csr_array) -> np.ndarray:
    """Items × items: how many baskets hold both. Entries of `baskets` other than 1 are weights."""
    counts = (baskets.T @ baskets).toarray(order="C")  # like the scores that it meets
    np.fill_diagonal(counts, 0)
    return counts


class PairLoss:
    """The mean loss of a pair, in expectation over its negatives."""

    def __init__(self, counts: torch.Tensor, noise: torch.Tensor, negatives: int) -> None:
        self.positive = counts / counts.sum().clamp(min=1e-30)
        self.both = torch.addr(self.positive, self.positive.sum(dim=1), negatives * noise)
        self.negatives = negatives

    def __call__(self, inputs: torch.Tensor, outputs: torch.Tensor) -> torch.Tensor:
        scores = inputs @ outputs.T  # softplus(−s) is softplus(s) − s
        return (self.both * functional.softplus(scores) - self.positive * scores).sum()

    def gradients(
        self, inputs: torch.Tensor, outputs: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """By hand, a few rows at a time: autograd would keep several items × items matrices."""
        to_inputs, to_outputs = torch.empty_like(inputs), torch.zeros_like(outputs)
        parts = (rows.split(ROWS_AT_ONCE) for rows in (inputs, to_inputs, self.both, self.positive))
        for some, to_some, both, positive in zip(*parts):
            slopes = (some @ outputs.T).sigmoid_().mul_(both).sub_(positive)
            to_some.copy_(slopes @ outputs)
            to_outputs.addmm_(slopes.T, some)
        return to_inputs, to_outputs

    def descend(self, dimensions: int, seed: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """The input and output vectors after each full-batch Adam step, without end."""
        inputs, outputs = self._start(dimensions, seed)
        rate = 0.3 / dimensions**0.5  # Adam moves every entry by the rate, so a vector by 0.3
        optimiser = torch.optim.Adam([inputs, outputs], rate, betas=(0.8, 0.95), eps=1e-12)
        while True:
            inputs.grad, outputs.grad = self.gradients(inputs, outputs)
            optimiser.step()
            yield inputs, outputs

    def _start(self, dimensions: int, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
        """A rough factorisation of the unconstrained optimum, log(positive / negative).

        Each count is first averaged with its chance level, which keeps unseen pairs finite.
        """
        ratio = self.positive / (self.both - self.positive).clamp(min=1e-30)
        optimum = ratio.add_(1 / self.negatives).div_(2).log_()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            left, values, right = torch.svd_lowrank(optimum.cpu(), min(dimensions, len(optimum)))
        padding = (0, dimensions - len(values))
        inputs, outputs = (functional.pad(v * values.sqrt(), padding) for v in (left, right))
        return inputs.to(self.both).contiguous(), outputs.to(self.both).contiguous()
