"""Models that learn the matching function: NeuMF (He et al., 2017) and Tian et al.'s DMF."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import nn
from torch.func import functional_call
from torch.nn import functional

from recbook.data import Interactions
from recbook.models.base import TorchModel
from recbook.models.neural import (
    on_device,
    usable_device,
    usual_batch_size,
    with_negatives,
)
from recbook.models.steps import limited

FOLD_IN_STEPS = 100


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

    negatives: PositiveInt = 4
    learning_rate: PositiveFloat = 3e-3
    epochs: PositiveInt = 30

    tolerance = 0.04

    @abstractmethod
    def _layout(self) -> nn.Module:
        """The untrained network."""

    def _fresh_network(self) -> nn.Module:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            return self._layout().to(usable_device(self.device))

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return on_device(array, self.device)

    def _epochs(
        self, network: nn.Module, rate: float, epochs: int, rng: np.random.Generator
    ) -> Iterator[None]:
        self.network = network
        optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
        for _ in limited(range(epochs)):
            users, items, ratings = with_negatives(self.train, self.negatives, rng)
            labels = (np.arange(len(ratings)) < len(self.train)).astype(np.float32)
            order = rng.permutation(len(users))
            size = min(usual_batch_size(len(order)), 8192)
            parts = (
                self.tensor(x[order]).split(size) for x in (users, items, labels)
            )
            for u, i, y in limited(zip(*parts)):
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
        # Filled in place: small results kept between large buffers fragment the heap.
        logits = torch.empty(candidates.size, device=self.device)
        columns = *map(self.tensor, pairs), logits
        for u, i, out in zip(*(column.split(2**13) for column in columns)):
            out.copy_(self.network(u, i))
        return logits.cpu().numpy().reshape(candidates.shape)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.candidate_scores(
            users, np.tile(np.arange(self.train.n_items), (len(users), 1))
        )

    def scores_for(self, history: Interactions) -> np.ndarray:
        """Freeze the network, and train one new row of each table of users."""
        weights = {k: v.detach() for k, v in self.network.named_parameters()}
        new = {
            name: rows.mean(dim=0, keepdim=True).requires_grad_()
            for name, rows in weights.items()
            if name.endswith("users")
        }
        items = self.tensor(np.arange(history.n_items))
        labels = self.tensor(history.seen.toarray()[0])
        # Every unseen item counts, with the weight that sampling would give it.
        unseen = self.negatives * len(history) / max(len(items) - len(history), 1)
        optimiser = torch.optim.Adam(new.values(), 0.02)
        for _ in range(FOLD_IN_STEPS):
            logits = functional_call(
                self.network, weights | new, (0 * items, items)
            )
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(
                logits, labels, labels + unseen * (1 - labels)
            ).backward()
            optimiser.step()
        return logits.detach().cpu().numpy()[None]

    def _weights(self, shared: bool = False) -> dict[str, Any]:
        return {k: v.cpu().numpy() for k, v in self.network.state_dict().items()}

    def _restore(self, weights: dict[str, Any]) -> None:
        self.network = self._fresh_network()
        self.network.load_state_dict(
            {k: self.tensor(v) for k, v in weights.items()}
        )


@dataclass(kw_only=True)
class TianDMF(MatchingModel):
    """Our reading of Tian et al. (2021): hidden layers over GMF's product."""

    widths: tuple[int, ...] = (32, 32, 16)  # the embeddings, then the hidden layers

    def _layout(self) -> nn.Module:
        return Product(self.train.n_users, self.train.n_items, self.widths)

    def _fit(self) -> Iterator[None]:
        network, rng = self._fresh_network(), np.random.default_rng(self.seed)
        return self._epochs(network, self.learning_rate, self.epochs, rng)


@dataclass(kw_only=True)
class NeuMF(MatchingModel):
    """GMF and an MLP, each trained alone, then joined and trained on at a tenth of the rate."""

    factors: PositiveInt = 32
    pretraining_epochs: int = 10
    epochs: PositiveInt = 10

    def _layout(self) -> nn.Module:
        shape = self.train.n_users, self.train.n_items
        return Average(
            [Product(*shape, (self.factors,)), Concatenation(*shape, self.factors)]
        )

    def _fit(self) -> Iterator[None]:
        network, rng = self._fresh_network(), np.random.default_rng(self.seed)
        for part in network.get_submodule("parts").children():
            for _ in self._epochs(
                part, self.learning_rate, self.pretraining_epochs, rng
            ):
                pass
        return self._epochs(network, self.learning_rate / 10, self.epochs, rng)
