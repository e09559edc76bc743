"""The towers in torch, and the two ways to train them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from recbook.data import Interactions
from recbook.models.neural import (
    SparseRows,
    on_device,
    pair_dots,
    usable_device,
    usual_batch_size,
    with_negatives,
)

if TYPE_CHECKING:
    from recbook.models.dmf.model import DMF, SoftmaxTowers, TwoTowers

CLAMP = 1e-6  # the paper's Eq. 13


class Tower(nn.Module):
    """A stack of layers. The first is a plain matrix product, which the caller applies."""

    def __init__(
        self, inputs: int, widths: tuple[int, ...], activations: str, generator: torch.Generator
    ) -> None:
        super().__init__()
        first, *later = (
            nn.Parameter(0.01 * torch.randn(shape, generator=generator))
            for shape in pairwise((inputs, *widths))
        )
        self.first, self.weights, self.activations = first, nn.ParameterList(later), activations
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths[1:])

    def forward(self, layer: torch.Tensor) -> torch.Tensor:
        """From the first layer's output to a vector of length 1."""
        for weights, bias in zip(self.weights, self.biases):
            if self.activations == "paper":
                layer = torch.addmm(bias, layer, weights).relu_()
            else:
                layer = torch.addmm(bias, layer.relu(), weights)
        return functional.normalize(layer)


class Training(ABC):
    """Fresh towers for these inputs: a row for each user, and a row for each item."""

    def __init__(
        self, model: "TwoTowers", rows: sparse.csr_array, columns: sparse.csr_array
    ) -> None:
        self.device, generator = usable_device(model.device), torch.Generator()
        generator.manual_seed(model.seed)
        self.rows, self.columns = SparseRows(rows, self.device), SparseRows(columns, self.device)
        self.user_tower, self.item_tower = (
            Tower(side.shape[1], model.widths, model.activations, generator).to(self.device)
            for side in (rows, columns)
        )
        self.parameters = [*self.user_tower.parameters(), *self.item_tower.parameters()]
        self.optimiser = torch.optim.Adam(self.parameters, model.learning_rate, fused=True)

    @abstractmethod
    def epochs(self) -> Iterator[None]:
        """Train, and yield after each epoch."""

    def step(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()

    @torch.no_grad()
    def learnt(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The users' vectors, the items' vectors, and the user tower's weights and biases."""
        users = self.user_tower(self.rows @ self.user_tower.first)
        items = self.item_tower(self.columns @ self.item_tower.first)
        layers = [part.detach().cpu().numpy().copy() for part in self.user_tower.parameters()]
        return users.cpu().numpy(), items.cpu().numpy(), layers


class PairTraining(Training):
    """The paper's: a loss on the cosines of rated and sampled pairs."""

    def __init__(self, model: "DMF", train: Interactions) -> None:
        self.model, self.train, self.rng = model, train, np.random.default_rng(model.seed)
        self.first_losses: list[float] = []
        self.top_rating = float(train.ratings.max())
        matrix = train.seen if model.inputs == "binary" else train.rated
        sides = [matrix, matrix.T.tocsr()]
        if model.inputs == "ids":
            sides = [sparse.eye_array(side.shape[0], format="csr") for side in sides]
        if model.inputs == "scrambled":
            sides = [self._scrambled(side) for side in sides]
        super().__init__(model, *sides)

    def _scrambled(self, side: sparse.csr_array) -> sparse.csr_array:
        """The same ratings, each moved to a random column."""
        columns = self.rng.integers(side.shape[1], size=side.nnz)
        return sparse.csr_array((side.data, columns, side.indptr), side.shape)

    def epochs(self) -> Iterator[None]:
        model, rng = self.model, self.rng
        for epoch in model.limited(range(model.epochs)):
            if epoch == 0 or model.sampling != "once":
                samples = with_negatives(
                    self.train, model.negatives, rng, model.sampling == "uniform"
                )
            order = rng.permutation(len(samples[0]))
            size = model.batch_size or usual_batch_size(len(order))
            for start in model.limited(range(0, len(order), size)):
                batch = order[start : start + size]  # NumPy gathers single numbers faster
                users, items, ratings = (on_device(s.take(batch), self.device) for s in samples)
                loss = self.batch_loss(self.predictions(users, items, ratings), ratings)
                if model.step_limit:
                    self.first_losses.append(loss.item())
                # The slope 1/ŷ is so steep near the clamp that round-off spreads within two
                # updates. A fingerprint makes one, and reads the losses before and after it.
                if len(self.first_losses) <= 1:
                    self.step(loss)
            yield

    def predictions(
        self, users: torch.Tensor, items: torch.Tensor, ratings: torch.Tensor
    ) -> torch.Tensor:
        """The cosine of each (user, item) pair of a batch. A tower runs once a user or item."""
        user_layer, user_rows = self.rows.some_times(users, self.user_tower.first)
        item_layer, item_rows = self.columns.some_times(items, self.item_tower.first)
        if self.model.remove_cell:
            cells = ratings.sign() if self.model.inputs == "binary" else ratings
            (user_layer, user_rows), (item_layer, item_rows) = (
                _without_cells(user_layer, self.user_tower.first, user_rows, items, cells),
                _without_cells(item_layer, self.item_tower.first, item_rows, users, cells),
            )
        outputs = self.user_tower(user_layer), self.item_tower(item_layer)
        return pair_dots(*outputs, user_rows, item_rows)

    def batch_loss(self, predictions: torch.Tensor, ratings: torch.Tensor) -> torch.Tensor:
        targets = ratings.sign() if self.model.loss == "ce" else ratings / self.top_rating
        if self.model.loss == "squared":
            return functional.mse_loss(predictions, targets)
        # The paper clamps only below; a cosine of 1 would break log(1 − ŷ) in the same way.
        return functional.binary_cross_entropy(predictions.clamp(CLAMP, 1 - CLAMP), targets)


def _without_cells(
    layer: torch.Tensor,
    weights: torch.Tensor,
    own: torch.Tensor,
    other: torch.Tensor,
    cells: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Give each rated pair a private row of `layer`, less its cell's share: the layer is linear."""
    rated = cells.nonzero()[:, 0]
    shares = cells[rated, None] * weights.index_select(0, other[rated])
    private = layer.index_select(0, own[rated]) - shares
    positions = len(layer) + torch.arange(len(rated), device=own.device)
    return torch.cat([layer, private]), own.index_copy(0, rated, positions)


class SoftmaxTraining(Training):
    """Ours: hide part of each user's row, and pick the hidden items out of the catalogue."""

    def __init__(self, model: "SoftmaxTowers", train: Interactions) -> None:
        self.model, self.train = model, train[train.in_id_order()]
        super().__init__(model, _unit_rows(train.seen), _unit_rows(train.seen.T))

    def epochs(self) -> Iterator[None]:
        model, train, rng = self.model, self.train, np.random.default_rng(self.model.seed)
        for _ in model.limited(range(model.epochs)):
            hidden = rng.random(len(train)) < model.hidden_share
            visible, answers = train[~hidden].seen, train[hidden].seen
            columns = SparseRows(_unit_rows(visible.T), self.device)
            order = rng.permutation(np.flatnonzero(np.diff(answers.indptr)))
            for start in model.limited(range(0, len(order), model.batch_users)):
                users = order[start : start + model.batch_users]
                self.step(self._loss(visible[users], answers[users], columns))
            yield

    def _loss(
        self, visible: sparse.csr_array, answers: sparse.csr_array, columns: SparseRows
    ) -> torch.Tensor:
        users = self.user_tower(
            SparseRows(_unit_rows(visible), self.device) @ self.user_tower.first
        )
        items = self.item_tower(columns @ self.item_tower.first)
        logits = (users / self.model.temperature) @ items.T
        # What the user tower was shown is no candidate, here as at test time.
        logits[self._cells(visible)] = -torch.inf
        each_user_once = on_device(1 / np.diff(answers.indptr)[answers.nonzero()[0]], self.device)
        chosen = logits.log_softmax(dim=1)[self._cells(answers)]
        return -(chosen * each_user_once).sum() / answers.shape[0]

    def _cells(self, matrix: sparse.csr_array) -> tuple[torch.Tensor, ...]:
        return tuple(on_device(side, self.device) for side in matrix.nonzero())


def _unit_rows(ones: sparse.sparray) -> sparse.csr_array:
    return (ones * (1 / np.sqrt(np.maximum(ones.sum(axis=1), 1))[:, None])).tocsr()
