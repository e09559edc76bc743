"""The towers in torch, and the two ways to train them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from recbook.data import Interactions
from recbook.models.dmf.tower_settings import PairSettings, SoftmaxSettings, TowerSettings
from recbook.models.neural import (
    SparseRows,
    on_device,
    pair_dots,
    usable_device,
    usual_batch_size,
    with_negatives,
)
from recbook.models.steps import limited, step_limit

CLAMP = 1e-6  # the paper's Eq. 13
RANDOM_INPUTS = 256  # the entries of a fixed random vector
NORM_MEMORY = 0.9  # of the running mean that clipping compares a gradient with


class Tower(nn.Module):
    """A stack of layers. The first is a plain matrix product, which the caller applies."""

    def __init__(self, inputs: int, model: TowerSettings, generator: torch.Generator) -> None:
        super().__init__()
        xavier, self.rectified = model.start == "release", model.rectified
        first, *later = (
            nn.Parameter(
                torch.randn(shape, generator=generator)
                * ((2 / sum(shape)) ** 0.5 if xavier else 0.01)
            )
            for shape in pairwise((inputs, *model.widths))
        )
        self.first, self.weights = first, nn.ParameterList(later)
        self.first_bias = nn.ParameterList([torch.zeros(model.widths[0])] if xavier else [])
        self.biases = nn.ParameterList(torch.zeros(width) for width in model.widths[1:])

    def forward(self, layer: torch.Tensor) -> torch.Tensor:
        """From the first matrix product to a vector of length 1. It overwrites `layer`."""
        for bias in self.first_bias:
            layer += bias
        for weights, bias, rectified in zip(self.weights, self.biases, self.rectified):
            layer = torch.addmm(bias, layer.relu_() if rectified else layer, weights)
        return functional.normalize(layer.relu_() if self.rectified[-1] else layer)


class Training(ABC):
    """Fresh towers for these inputs: a row for each user, and a row for each item."""

    def __init__(
        self, model: TowerSettings, rows: sparse.csr_array, columns: sparse.csr_array
    ) -> None:
        self.device, generator = usable_device(model.device), torch.Generator()
        generator.manual_seed(model.seed)
        self.rows, self.columns = SparseRows(rows, self.device), SparseRows(columns, self.device)
        self.user_tower, self.item_tower = (
            Tower(side.shape[1], model, generator).to(self.device) for side in (rows, columns)
        )
        self.parameters = [*self.user_tower.parameters(), *self.item_tower.parameters()]
        self.optimiser = torch.optim.Adam(self.parameters, model.learning_rate, fused=True)
        self.clip, self.usual_norm = model.clip, 0.0

    @abstractmethod
    def epochs(self) -> Iterator[None]:
        """Train, and yield after each epoch."""

    def step(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        if self.clip:
            self._clip_gradients(self.clip)
        self.optimiser.step()

    def _clip_gradients(self, factor: float) -> None:
        """The slope 1/ŷ near the clamp makes a rare gradient huge, which Adam is slow to forget."""
        norm = nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None])
        usual = self.usual_norm or norm.item()
        if norm > factor * usual:
            nn.utils.clip_grads_with_norm_(self.parameters, factor * usual, norm)
        self.usual_norm = NORM_MEMORY * usual + (1 - NORM_MEMORY) * min(norm.item(), factor * usual)

    @torch.no_grad()
    def learnt(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The users' vectors, the items' vectors, and the user tower's weights and biases."""
        users = self.user_tower(self.rows @ self.user_tower.first)
        items = self.item_tower(self.columns @ self.item_tower.first)
        layers = [part.detach().cpu().numpy().copy() for part in self.user_tower.parameters()]
        return users.cpu().numpy(), items.cpu().numpy(), layers


class PairTraining(Training):
    """The paper's: a loss on the cosines of rated and sampled pairs."""

    def __init__(self, model: PairSettings, train: Interactions) -> None:
        self.model, self.train, self.rng = model, train, np.random.default_rng(model.seed)
        self.first_losses: list[float] = []
        self.top_rating = float(train.ratings.max())
        matrix = train.seen if model.inputs == "binary" else train.rated
        sides = [matrix, matrix.T.tocsr()]
        if model.inputs == "ids":
            sides = [sparse.eye_array(side.shape[0], format="csr") for side in sides]
        if model.inputs == "random":
            shapes = [(side.shape[0], RANDOM_INPUTS) for side in sides]
            sides = [sparse.csr_array(self.rng.standard_normal(s, np.float32)) for s in shapes]
        if model.inputs == "scrambled":
            sides = [self._scrambled(side) for side in sides]
        super().__init__(model, *sides)
        fewest = 2 if model.keep_only_cell else 0  # cells in a row or column that can spare one
        counts = train.user_counts, train.item_counts
        self.spare = [on_device(side >= fewest, self.device) for side in counts]

    def _scrambled(self, side: sparse.csr_array) -> sparse.csr_array:
        """The same ratings, each moved to a random column."""
        columns = self.rng.integers(side.shape[1], size=side.nnz)
        return sparse.csr_array((side.data, columns, side.indptr), side.shape)

    def epochs(self) -> Iterator[None]:
        model, rng = self.model, self.rng
        for epoch in limited(range(model.epochs)):
            if epoch == 0 or model.sampling != "once":
                samples = with_negatives(
                    self.train, model.negatives, rng, model.sampling == "uniform"
                )
            order = rng.permutation(len(samples[0]))
            size = model.batch_size or usual_batch_size(len(order))
            for start in limited(range(0, len(order), size)):
                batch = order[start : start + size]  # NumPy gathers single numbers faster
                users, items, ratings = (on_device(s.take(batch), self.device) for s in samples)
                loss = self.batch_loss(self.predictions(users, items, ratings), ratings)
                if step_limit():
                    self._fingerprint_step(loss)
                else:
                    self.step(loss)
            yield

    def _fingerprint_step(self, loss: torch.Tensor) -> None:
        """Make one update, and note the losses before and after it.

        The slope 1/ŷ is so steep near the clamp that round-off would spread within two.
        """
        if not self.first_losses:
            # Every later step meets an old gradient. Left in place, this one reverses the update.
            (-2 * loss).backward(retain_graph=True)
            self.step(loss)
        self.first_losses.append(loss.item())

    def predictions(
        self, users: torch.Tensor, items: torch.Tensor, ratings: torch.Tensor
    ) -> torch.Tensor:
        """The cosine of each (user, item) pair of a batch. A tower runs once a user or item."""
        user_layer, user_rows = self.rows.some_times(users, self.user_tower.first)
        item_layer, item_rows = self.columns.some_times(items, self.item_tower.first)
        if self.model.remove_cell:
            cells = ratings.sign() if self.model.inputs == "binary" else ratings
            from_row, from_column = cells * self.spare[0][users], cells * self.spare[1][items]
            (user_layer, user_rows), (item_layer, item_rows) = (
                _without_cells(user_layer, self.user_tower.first, user_rows, items, from_row),
                _without_cells(item_layer, self.item_tower.first, item_rows, users, from_column),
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

    def __init__(self, model: SoftmaxSettings, train: Interactions) -> None:
        self.model, self.train = model, train[train.in_id_order()]
        super().__init__(model, _unit_rows(train.seen), _unit_rows(train.seen.T))

    def epochs(self) -> Iterator[None]:
        model, train, rng = self.model, self.train, np.random.default_rng(self.model.seed)
        for _ in limited(range(model.epochs)):
            hidden = rng.random(len(train)) < model.hidden_share
            visible, answers = train[~hidden].seen, train[hidden].seen
            columns = SparseRows(_unit_rows(visible.T), self.device)
            order = rng.permutation(np.flatnonzero(np.diff(answers.indptr)))
            for start in limited(range(0, len(order), model.batch_users)):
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
