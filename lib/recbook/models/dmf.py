"""Deep Matrix Factorization (Xue et al., 2017), and the same towers under a softmax loss."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from recbook.data import Interactions
from recbook.models.base import VectorModel, require_choice, require_positive
from recbook.models.neural import SparseRows, TorchModel, pair_dots, with_negatives

CLAMP = 1e-6  # the paper's Eq. 13
STEPS_AN_EPOCH = 100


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
        return layer * (layer.square().sum(dim=1, keepdim=True) + 1e-24).rsqrt()


@dataclass(kw_only=True)
class TwoTowers(TorchModel, VectorModel):
    """A user's row and an item's column each pass through a tower; the score is their cosine."""

    widths: tuple[int, ...] = (128, 64)
    activations: str = "paper"  # ReLU after every layer but the first; "release": but the last
    learning_rate: float = 1e-3
    epochs: int = 30

    tolerance, run_tolerance = 0.01, 0.04

    def build(self, user_inputs: int, item_inputs: int) -> torch.optim.Optimizer:
        """Make freshly initialised towers, and return their optimiser."""
        require_choice("activations", self.activations, "paper", "release")
        require_positive(epochs=self.epochs, widths=min(self.widths, default=0))
        generator = torch.Generator().manual_seed(self.seed)
        self.user_tower, self.item_tower = (
            Tower(inputs, self.widths, self.activations, generator).to(self.torch_device)
            for inputs in (user_inputs, item_inputs)
        )
        parameters = [*self.user_tower.parameters(), *self.item_tower.parameters()]
        return torch.optim.Adam(parameters, self.learning_rate, fused=True)

    @torch.no_grad()
    def _store_vectors(self, rows: SparseRows, columns: SparseRows) -> None:
        self.user_vectors = self.user_tower(rows @ self.user_tower.first).cpu().numpy()
        self.item_vectors = self.item_tower(columns @ self.item_tower.first).cpu().numpy()


@dataclass(kw_only=True)
class DMF(TwoTowers):
    """The paper's model. Each step encodes every user and item once, then looks up the pairs.

    A step therefore costs nearly the same whatever its batch, so large batches are cheap.
    """

    loss: str = "nce"  # or "ce", "squared"
    inputs: str = "ratings"  # or "binary", "ids" (the latent factor model), "scrambled"
    negatives: int = 7
    sampling: str = "once"  # or afresh each "epoch"; "uniform" draws the users afresh too
    remove_cell: bool = False  # hide the predicted rating from both towers while training
    batch_size: int | None = None  # None: a hundredth of the samples, which keeps an epoch linear

    def _fit(self) -> Iterator[None]:
        require_choice("loss", self.loss, "nce", "ce", "squared")
        require_choice("sampling", self.sampling, "once", "epoch", "uniform")
        require_positive(negatives=self.negatives)
        train, rng = _on_positive_scale(self.train), np.random.default_rng(self.seed)
        rows, columns = self.tower_inputs(train, rng)
        optimiser = self.build(rows.shape[1], columns.shape[1])
        top_rating = float(train.ratings.max())
        for epoch in range(self.epochs):
            if epoch == 0 or self.sampling != "once":
                drawn = with_negatives(train, self.negatives, rng, self.sampling == "uniform")
                samples = [self.tensor(part) for part in drawn]
            order = self.tensor(rng.permutation(len(samples[0])))
            for batch in order.split(self.batch_size or max(256, len(order) // STEPS_AN_EPOCH)):
                users, items, ratings = (part.index_select(0, batch) for part in samples)
                predictions = self.predictions(rows, columns, users, items, ratings)
                optimiser.zero_grad()
                self.batch_loss(predictions, ratings, top_rating).backward()
                optimiser.step()
            self._store_vectors(rows, columns)
            yield

    def tower_inputs(
        self, train: Interactions, rng: np.random.Generator
    ) -> tuple[SparseRows, SparseRows]:
        require_choice("inputs", self.inputs, "ratings", "binary", "ids", "scrambled")
        if self.remove_cell:
            require_choice("With remove_cell, inputs", self.inputs, "ratings", "binary")
        matrix = train.seen if self.inputs == "binary" else train.matrix()
        sides = [matrix, matrix.T.tocsr()]
        if self.inputs == "ids":
            sides = [sparse.eye_array(side.shape[0]) for side in sides]
        if self.inputs == "scrambled":  # the same ratings, each moved to a random column
            sides = [
                sparse.csr_array((s.data, rng.integers(s.shape[1], size=s.nnz), s.indptr), s.shape)
                for s in sides
            ]
        return SparseRows(sides[0], self.torch_device), SparseRows(sides[1], self.torch_device)

    def predictions(
        self,
        rows: SparseRows,
        columns: SparseRows,
        users: torch.Tensor,
        items: torch.Tensor,
        ratings: torch.Tensor,
    ) -> torch.Tensor:
        """The cosine of each (user, item) pair of a batch."""
        user_layer, item_layer = rows @ self.user_tower.first, columns @ self.item_tower.first
        if self.remove_cell:
            cells = ratings.sign() if self.inputs == "binary" else ratings
            (user_layer, users), (item_layer, items) = (
                _without_cells(user_layer, self.user_tower.first, users, items, cells),
                _without_cells(item_layer, self.item_tower.first, items, users, cells),
            )
        user_layer, users = _rows_in_use(user_layer, users)
        item_layer, items = _rows_in_use(item_layer, items)
        return pair_dots(self.user_tower(user_layer), self.item_tower(item_layer), users, items)

    def batch_loss(
        self, predictions: torch.Tensor, ratings: torch.Tensor, top_rating: float
    ) -> torch.Tensor:
        targets = ratings.sign() if self.loss == "ce" else ratings / top_rating
        if self.loss == "squared":
            return functional.mse_loss(predictions, targets)
        # The paper clamps only below; a cosine of 1 would break log(1 − ŷ) in the same way.
        predictions = predictions.clamp(CLAMP, 1 - CLAMP)
        return -(targets * predictions.log() + (1 - targets) * (1 - predictions).log()).mean()


def _rows_in_use(layer: torch.Tensor, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Spare the later layers the rows that a small batch does not touch."""
    if len(rows) >= len(layer):
        return layer, rows
    used, renumbered = rows.unique(return_inverse=True)
    return layer.index_select(0, used), renumbered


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


def _on_positive_scale(train: Interactions) -> Interactions:
    """DMF reads 0 as "not rated", so a scale that reaches 0 is moved up to start at 1."""
    lowest = train.ratings.min()
    return train if lowest > 0 else replace(train, ratings=train.ratings - lowest + 1)


@dataclass(kw_only=True)
class SoftmaxTowers(TwoTowers):
    """Our variant: hide part of each user's row, and pick the hidden items out of the catalogue."""

    widths: tuple[int, ...] = (256,)
    activations: str = "release"
    learning_rate: float = 5e-4
    epochs: int = 100
    temperature: float = 0.07
    hidden_share: float = 0.5
    batch_users: int = 256

    def _fit(self) -> Iterator[None]:
        require_positive(temperature=self.temperature, hidden_share=self.hidden_share)
        train, rng = self.train, np.random.default_rng(self.seed)
        optimiser = self.build(train.n_items, train.n_users)
        all_rows, all_columns = self._unit_rows(train.seen), self._unit_rows(train.seen.T)
        train = train[train.in_id_order()]
        for _ in range(self.epochs):
            hidden = rng.random(len(train)) < self.hidden_share
            visible, answers = train[~hidden].seen, train[hidden].seen
            columns = self._unit_rows(visible.T)
            order = rng.permutation(np.flatnonzero(np.diff(answers.indptr)))
            for start in range(0, len(order), self.batch_users):
                users = order[start : start + self.batch_users]
                optimiser.zero_grad()
                self._loss(visible[users], answers[users], columns).backward()
                optimiser.step()
            self._store_vectors(all_rows, all_columns)
            yield

    def _loss(
        self, visible: sparse.csr_array, answers: sparse.csr_array, columns: SparseRows
    ) -> torch.Tensor:
        users = self.user_tower(self._unit_rows(visible) @ self.user_tower.first)
        logits = (users / self.temperature) @ self.item_tower(columns @ self.item_tower.first).T
        # What the user tower was shown is no candidate, here as at test time.
        logits[tuple(map(self.tensor, visible.nonzero()))] = -torch.inf
        rows, items = answers.nonzero()
        each_user_once = self.tensor(1 / np.diff(answers.indptr)[rows]).float()
        chosen = logits.log_softmax(dim=1)[self.tensor(rows), self.tensor(items)]
        return -(chosen * each_user_once).sum() / answers.shape[0]

    def _unit_rows(self, matrix: sparse.sparray) -> SparseRows:
        lengths = np.sqrt(np.maximum(matrix.sum(axis=1), 1))
        return SparseRows(matrix * (1 / lengths[:, None]), self.torch_device)
