"""A stacked denoising autoencoder over the rows of a sparse 0/1 matrix."""

from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from recbook.models.mfm_hnn.factorisation import Prior, row_batches, weighted_error
from recbook.models.neural import dropout_mask, random_linear, random_weights
from recbook.models.steps import limited

RATE = 0.01


class Autoencoder(nn.Module):
    """tanh layers of the given `widths`, and their mirror image with a linear output."""

    def __init__(
        self,
        ones: sparse.csr_array,
        widths: tuple[int, ...],
        confidence: float,
        noise: float,
        rng: np.random.Generator,
    ) -> None:
        super().__init__()
        self.ones, self.confidence, self.noise, self.rng = ones, confidence, noise, rng
        self.first = random_weights((ones.shape[1], widths[0]), 0.01, rng)
        self.last = random_weights((ones.shape[1], widths[0]), 0.01, rng)
        self.bias = nn.Parameter(torch.zeros(widths[0]))
        self.encoders = nn.ModuleList(random_linear(a, b, rng) for a, b in pairwise(widths))
        self.decoders = nn.ModuleList(random_linear(b, a, rng) for a, b in pairwise(widths))
        # A unit sums one weight for each one in the row. At the full rate, long rows would drive
        # tanh to its limits within a few steps, and all codes would be the same.
        slow = {"params": [self.first], "lr": RATE * min(1, ones.shape[0] / max(ones.nnz, 1))}
        rest = [weights for weights in self.parameters() if weights is not self.first]
        self.optimiser = torch.optim.Adam([slow, {"params": rest}], RATE, fused=True)

    def pretrain(self, epochs: int) -> None:
        """Each layer alone, on the clean output of those below it; then the whole stack."""
        for _ in limited(range(epochs)):
            self.train_epoch(depth=1)
        for below, (encoder, decoder) in enumerate(zip(self.encoders, self.decoders), start=1):
            inputs = self.codes(below)
            for _ in limited(range(epochs)):
                for batch in limited(row_batches(len(inputs), self.rng)):
                    clean = inputs[batch]
                    code = encoder(clean * self._mask(clean.shape)).tanh()
                    self._step((decoder(code).tanh() - clean).square().sum())
        for _ in limited(range(epochs if self.encoders else 0)):
            self.train_epoch()

    def train_epoch(self, depth: int | None = None, pull: Prior | None = None) -> None:
        """One pass over corrupted rows. `pull` also draws each row's code towards a vector."""
        for batch in limited(row_batches(self.ones.shape[0], self.rng)):
            rows = self.ones[batch]
            code = self.encode(rows, self._mask(rows.nnz), depth)
            loss = self.error(rows, code, depth)
            self._step(loss + Prior(pull.mean[batch], pull.weight)(code) if pull else loss)

    def encode(
        self, rows: sparse.csr_array, mask: torch.Tensor | None = None, depth: int | None = None
    ) -> torch.Tensor:
        columns, offsets = (
            torch.as_tensor(part, device=self.bias.device) for part in (rows.indices, rows.indptr)
        )
        sums = functional.embedding_bag(
            columns, self.first, offsets, mode="sum",
            per_sample_weights=mask, include_last_offset=True,
        )  # fmt: skip
        code = (sums + self.bias).tanh()
        for encoder in list(self.encoders)[: depth and depth - 1]:
            code = encoder(code).tanh()
        return code

    def error(
        self, rows: sparse.csr_array, code: torch.Tensor, depth: int | None = None
    ) -> torch.Tensor:
        """How badly `code` gives back the clean `rows`."""
        for decoder in reversed(list(self.decoders)[: depth and depth - 1]):
            code = decoder(code).tanh()
        return weighted_error(rows, code, self.last, self.confidence)

    @torch.no_grad()
    def codes(self, depth: int | None = None) -> torch.Tensor:
        return self.encode(self.ones, depth=depth)

    def _mask(self, shape: int | tuple[int, ...]) -> torch.Tensor:
        return dropout_mask(shape, self.noise, self.rng).to(self.bias)

    def _step(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
