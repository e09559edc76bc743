"""The attention layer in torch, trained on every next item of every user."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from recbook.models.neural import dropout_mask, on_device, random_weights, usable_device
from recbook.models.order.attention_settings import AttentionSettings
from recbook.models.steps import limited

ROWS_A_STEP, FEWEST_STEPS = 3200, 100  # small data takes smaller steps, so that an epoch has enough
MEMORY = 0.5  # of the running mean of the weights, in epochs


class Network(nn.Module):
    def __init__(self, model: AttentionSettings, n_items: int, rng: np.random.Generator) -> None:
        super().__init__()
        width, self.heads = model.width, model.heads
        self.items = random_weights((n_items, width), 0.3 * width**-0.5, rng)
        self.item_biases = nn.Parameter(torch.zeros(n_items))
        # The first head starts with a short memory, and each further one with a longer.
        slopes = 0.25 ** torch.arange(1.0, model.heads + 1)
        self.distance_biases = nn.Parameter(-slopes[:, None] * torch.arange(model.window))
        shapes = [(width, width)] * 4 + [(width, 2 * width), (2 * width, width)]
        self.layer = nn.ParameterList(
            random_weights(shape, shape[0] ** -0.5, rng) for shape in shapes * model.layers
        )

    def forward(
        self, items: torch.Tensor, owners: torch.Tensor, kept: torch.Tensor | float = 1.0
    ) -> torch.Tensor:
        """Windows × places → a vector for each place. `kept` is dropout's mask on the inputs."""
        vectors = _levelled(functional.embedding(items, self.items)) * kept
        places = torch.arange(items.shape[1], device=items.device)
        distances = places[:, None] - places
        hidden = (distances < 0) | (owners[:, :, None] != owners[:, None])
        biases = self.distance_biases[:, distances.clamp(min=0)]
        biases = biases + torch.where(hidden, -1e9, 0.0)[:, None]
        for first in range(0, len(self.layer), 6):
            vectors = self._block(vectors, biases, *list(self.layer)[first : first + 6])
        return vectors

    def _block(
        self, inputs: torch.Tensor, biases: torch.Tensor, *matrices: torch.Tensor
    ) -> torch.Tensor:
        query, key, value, merge, expand, contract = matrices
        queries, keys, values = (
            (inputs @ weights).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for weights in (query, key, value)
        )
        logits = (queries / queries.shape[-1] ** 0.5) @ keys.mT
        logits += biases
        mixed = inputs + (logits.softmax(-1) @ values).transpose(1, 2).flatten(2) @ merge
        return _levelled(mixed + (_levelled(mixed) @ expand).relu_() @ contract)

    def loss(self, users: torch.Tensor, answers: torch.Tensor, drawn: torch.Tensor) -> torch.Tensor:
        """The softmax loss of each answer among the `drawn` items, which all rows share."""
        own = (users * self.items.index_select(0, answers)).sum(1) + self.item_biases[answers]
        others = torch.addmm(self.item_biases[drawn], users, self.items[drawn].T)
        others[(answers[:, None] == drawn).nonzero(as_tuple=True)] = -1e9
        return -torch.cat([own[:, None], others], dim=1).log_softmax(1)[:, 0].mean()


def _levelled(vectors: torch.Tensor) -> torch.Tensor:
    return vectors * (vectors.square().mean(-1, keepdim=True) + 1e-12).rsqrt()


def windows(model: AttentionSettings, rng: np.random.Generator) -> np.ndarray:
    """Items, the items that follow them, and their owners, each as windows × places.

    The users stand end to end in random order, so that only the last window needs filling. Its
    spare places have the owner -1.
    """
    train = model.train
    rows = train.in_time_order(rng)
    rows = rows[np.argsort(rng.permutation(train.n_users)[train.users[rows]], kind="stable")]
    items, owners = train.items[rows], train.users[rows]
    steps = np.stack([items[:-1], items[1:], owners[1:]])[:, owners[:-1] == owners[1:]]
    if not steps.size:
        raise ValueError("No user has two items, so there is no order to learn.")
    spare = np.tile([[0], [0], [-1]], -steps.shape[1] % model.window)
    cut = np.hstack([steps, spare]).reshape(3, -1, model.window)
    return cut[:, rng.permutation(cut.shape[1])]


def epochs(model: AttentionSettings) -> Iterator[list[np.ndarray]]:
    """Train, and yield after each epoch a running mean of the weights, which is steadier."""
    rng, n_items = np.random.default_rng(model.seed), model.train.n_items
    device = usable_device(model.device)
    network = Network(model, n_items, rng).to(device)
    optimiser = torch.optim.Adam(network.parameters(), model.learning_rate, fused=True)
    means = [weights.detach().clone() for weights in network.parameters()]
    size = max(min(ROWS_A_STEP, len(model.train) // FEWEST_STEPS) // model.window, 1)
    for _ in limited(range(model.epochs)):
        batches = on_device(windows(model, rng), device).split(size, dim=1)
        for items, answers, owners in limited(batches):
            kept = dropout_mask((*items.shape, model.width), model.dropout, rng).to(device)
            drawn = rng.choice(n_items, min(model.negatives, n_items), replace=False)
            real = (owners.flatten() >= 0).nonzero()[:, 0]
            users = network(items, owners, kept).flatten(0, 1).index_select(0, real)
            optimiser.zero_grad()
            network.loss(users, answers.flatten()[real], on_device(drawn, device)).backward()
            optimiser.step()
            for mean, weights in zip(means, network.parameters()):
                mean.lerp_(weights.detach(), min(1 / (MEMORY * len(batches)), 1))
        yield [mean.cpu().numpy().copy() for mean in means]
