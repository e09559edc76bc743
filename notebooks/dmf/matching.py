"""Models that learn the matching function: NeuMF (He et al., 2017) and Tian et al.'s DMF."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from recbook.models.dmf import STEPS_AN_EPOCH
from recbook.models.neural import TorchModel, with_negatives


def table(rows: int, width: int, scale: float = 0.01) -> nn.Parameter:
    return nn.Parameter(scale * torch.randn(rows, width))


def layers(*widths: int) -> nn.Sequential:
    """ReLU layers of these widths, then one output: a logit."""
    hidden = [
        part
        for pair in pairwise(widths)
        for part in (nn.Linear(*pair), nn.ReLU(True))
    ]
    return nn.Sequential(*hidden, nn.Linear(widths[-1], 1))


class Product(nn.Module):
    """Layers over the elementwise product of two embeddings. With none hidden, this is GMF."""

    def __init__(self, n_users: int, n_items: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.users, self.items = (
            table(n_users, widths[0], 0.1),
            table(n_items, widths[0], 0.1),
        )
        self.top = layers(*widths)

    def forward(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        return self.top(
            self.users.index_select(0, users) * self.items.index_select(0, items)
        )[:, 0]


class Concatenation(nn.Module):
    """NeuMF's MLP: a narrowing stack of layers over two embeddings side by side."""

    def __init__(self, n_users: int, n_items: int, factors: int) -> None:
        super().__init__()
        width = 2 * factors
        self.users, self.items = table(n_users, width), table(n_items, width)
        self.user_half, self.item_half = (
            nn.Linear(width, width),
            nn.Linear(width, width, False),
        )
        self.top = layers(width, factors)

    def forward(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        # W [p; q] = W₁p + W₂q, so the first layer runs once a user and item, not once a pair.
        first = self.user_half(self.users).index_select(0, users)
        first += self.item_half(self.items).index_select(0, items)
        return self.top(first.relu_())[:, 0]


class Average(nn.Module):
    """The mean of several logits: one output layer over their joined last layers."""

    def __init__(self, parts: list[nn.Module]) -> None:
        super().__init__()
        self.parts = nn.ModuleList(parts)

    def forward(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        return torch.stack([part(users, items) for part in self.parts]).mean(dim=0)


@dataclass(kw_only=True)
class MatchingModel(TorchModel):
    """A network from a (user, item) pair to a logit, trained on 0/1 labels."""

    negatives: int = 4
    learning_rate: float = 3e-3
    epochs: int = 30

    tolerance, run_tolerance = 0.01, 0.04

    def _epochs(
        self, network: nn.Module, rate: float, epochs: int, rng: np.random.Generator
    ) -> Iterator[None]:
        self.network = network.to(self.torch_device)
        optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
        for _ in range(epochs):
            users, items, ratings = with_negatives(self.train, self.negatives, rng)
            labels = (np.arange(len(ratings)) < len(self.train)).astype(np.float32)
            order = rng.permutation(len(users))
            size = min(max(256, len(order) // STEPS_AN_EPOCH), 8192)
            for u, i, y in zip(
                *(self.tensor(x[order]).split(size) for x in (users, items, labels))
            ):
                optimiser.zero_grad()
                functional.binary_cross_entropy_with_logits(
                    network(u, i), y
                ).backward()
                optimiser.step()
            yield

    @torch.no_grad()
    def candidate_scores(
        self, users: np.ndarray, candidates: np.ndarray
    ) -> np.ndarray:
        pairs = np.repeat(users, candidates.shape[1]), candidates.flatten()
        chunks = zip(*(self.tensor(side).split(2**15) for side in pairs))
        logits = torch.cat([self.network(u, i) for u, i in chunks])
        return logits.cpu().numpy().reshape(candidates.shape)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.candidate_scores(
            users, np.tile(np.arange(self.train.n_items), (len(users), 1))
        )


@dataclass(kw_only=True)
class TianDMF(MatchingModel):
    """Our reading of Tian et al. (2021): hidden layers over GMF's product."""

    widths: tuple[int, ...] = (32, 32, 16)  # the embeddings, then the hidden layers

    def _fit(self) -> Iterator[None]:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            network = Product(self.train.n_users, self.train.n_items, self.widths)
        rng = np.random.default_rng(self.seed)
        return self._epochs(network, self.learning_rate, self.epochs, rng)


@dataclass(kw_only=True)
class NeuMF(MatchingModel):
    """GMF and an MLP, each trained alone, then joined and trained on at a tenth of the rate."""

    factors: int = 32
    pretraining_epochs: int = 10
    epochs: int = 10

    def _fit(self) -> Iterator[None]:
        shape, rng = (
            (self.train.n_users, self.train.n_items),
            np.random.default_rng(self.seed),
        )
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            parts = [
                Product(*shape, (self.factors,)),
                Concatenation(*shape, self.factors),
            ]
        for part in parts:
            for _ in self._epochs(
                part, self.learning_rate, self.pretraining_epochs, rng
            ):
                pass
        return self._epochs(
            Average(parts), self.learning_rate / 10, self.epochs, rng
        )
