"""The schedule that joins the three parts."""

from collections.abc import Iterator

import numpy as np
import torch

from recbook.errors import RecbookError
from recbook.models.mfm_hnn import starts
from recbook.models.mfm_hnn.autoencoder import Autoencoder
from recbook.models.mfm_hnn.factorisation import Prior, row_batches, solve_rows, weighted_error
from recbook.models.mfm_hnn.hybrid_settings import HybridSettings
from recbook.models.mfm_hnn.text import Documents, TextEncoder
from recbook.models.neural import on_device, usable_device
from recbook.models.steps import limited

BLIND_STARTS = ("random", "zero")
CLUSTERINGS = {"k-means": starts.k_means, "normalised-cut": starts.normalised_cut}
TEXT_RATE = 3e-3


class Training:
    """The networks and the factors while they learn."""

    def __init__(self, model: HybridSettings) -> None:
        self.model, self.train, self.device = model, model.train, usable_device(model.device)
        self.rng = np.random.default_rng(model.seed)
        self.sides = self.train.seen, self.train.seen.T.tocsr()
        self.losses = {"text": 0.0, "factors": 0.0}
        if model.text != "none":
            self._prepare_text()
        self.vectors = self._starting_factors()
        self.text_vectors = torch.zeros_like(self.vectors[1])

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return on_device(array, self.device)

    def epochs(self) -> Iterator[None]:
        model = self.model
        if model.text != "none" and model.start in BLIND_STARTS:
            yield from self._factor_loop()  # gives the text something to learn
        for _ in limited(range(model.rounds)):
            if model.text != "none":
                self._text_loop()
            yield from self._factor_loop()

    def _starting_factors(self) -> list[torch.Tensor]:
        model = self.model
        if model.start in BLIND_STARTS:
            size = model.start_size * (model.start == "random")
            shapes = [(side.shape[0], model.factors) for side in self.sides]
            return [self.tensor(size * self.rng.normal(size=shape)) for shape in shapes]
        if model.start == "autoencoder":
            widths = (2 * model.factors,) * (model.layers - 1) + (model.factors,)
            self.autoencoders = [
                Autoencoder(side, widths, model.confidence, model.noise, self.rng).to(self.device)
                for side in self.sides
            ]
            for autoencoder in self.autoencoders:
                autoencoder.pretrain(model.pretraining_epochs)
            codes = [autoencoder.codes().cpu().numpy() for autoencoder in self.autoencoders]
        else:
            codes = [
                CLUSTERINGS[model.start](side, model.factors, model.seed) for side in self.sides
            ]
        maps = starts.code_maps(codes[0], codes[1], self.train.seen, model.start_size)
        self.code_maps = [self.tensor(matrix) for matrix in maps]
        return [self.tensor(c) @ matrix for c, matrix in zip(codes, self.code_maps)]

    def _prepare_text(self) -> None:
        model = self.model
        documents = self.documents = Documents(self.train, model.items, model.max_words)
        if not documents.batches(self.train.item_counts > 0):
            raise RecbookError("MFM-HNN needs reviews, or `items` with a `text`, to learn from.")
        # A generator of its own, so that a control differs from the model in nothing else.
        rng = np.random.default_rng([model.seed, 1])
        widths = model.widths if model.text == "cnn" else ()
        self.encoder = TextEncoder(len(documents.vocabulary), widths, model.factors, rng)
        documents.scramble(model.scramble, np.random.default_rng([model.seed, 2]))
        if model.word_vectors == "word2vec":
            self.encoder.embeddings.data = 0.3 * torch.as_tensor(documents.word_vectors(model.seed))
        self.encoder.to(self.device)

    def _text_loop(self) -> None:
        """Fit the CNN to the current factors of the items that have both text and check-ins."""
        model = self.model
        targets, encoder = self.vectors[1].detach(), self.encoder.train()
        batches = self.documents.batches(self.train.item_counts > 0)
        at_zero = sum(targets[items].square().sum().item() for items, _ in batches)
        optimiser = torch.optim.Adam(encoder.parameters(), TEXT_RATE, fused=True)
        for _ in limited(range(model.text_epochs)):
            self.losses["text"] = 0.0
            for n in limited(encoder.rng.permutation(len(batches))):
                items, words = batches[n]
                loss = (
                    (model.start_size * encoder(self.tensor(words)) - targets[items]).square().sum()
                )
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                self.losses["text"] += loss.item()
            if self.losses["text"] <= model.small_loss * at_zero:
                break
        with torch.no_grad():
            for items, words in self.documents.batches(np.ones(self.train.n_items, bool)):
                self.text_vectors[items] = model.start_size * encoder.eval()(self.tensor(words))

    def _factor_loop(self) -> Iterator[None]:
        model = self.model
        self.vectors = [side.detach().requires_grad_() for side in self.vectors]
        optimiser = torch.optim.Adam(self.vectors, model.learning_rate, fused=True)
        for epoch in limited(range(model.epochs)):
            priors = self._priors()
            if model.corrupt_pairs:
                rows = self.train[self.train.in_id_order()]
                kept = rows[self.rng.random(len(rows)) >= model.noise].seen
                self.sides = kept, kept.T.tocsr()
            if model.optimiser == "als":
                self._alternate(priors)
            else:
                optimiser.param_groups[0]["lr"] = model.learning_rate * (1 - epoch / model.epochs)
                for users in limited(row_batches(self.train.n_users, self.rng)):
                    optimiser.zero_grad()
                    self.factor_loss(users, priors).backward()
                    optimiser.step()
            with torch.no_grad():
                blocks = row_batches(self.train.n_users, np.random.default_rng(0))
                self.losses["factors"] = sum(self.factor_loss(b, priors).item() for b in blocks)
            yield
            if self.losses["factors"] <= model.small_loss * model.confidence * len(self.train):
                break

    def _priors(self) -> list[Prior]:
        model = self.model
        priors = [
            Prior(torch.zeros_like(self.vectors[0]), model.user_penalty),
            Prior(self.text_vectors, model.item_penalty),
        ]
        for side in range(2 if model.joint else 0):
            autoencoder, matrix = self.autoencoders[side], self.code_maps[side]
            # The map is a rotation times a number, so the same tie can be written among codes.
            gain = matrix[0].square().sum().item()
            codes = self.vectors[side].detach() @ matrix.T / gain
            autoencoder.train_epoch(pull=Prior(codes, model.joint * gain))
            priors[side] += Prior(autoencoder.codes() @ matrix, model.joint)
        return priors

    def factor_loss(self, users: np.ndarray, priors: list[Prior]) -> torch.Tensor:
        """These users' part of the loss. Over all users, the parts add up to the whole."""
        model = self.model
        own, items = self.vectors[0].index_select(0, self.tensor(users)), self.vectors[1]
        return (
            weighted_error(self.sides[0][users], own, items, model.confidence)
            + Prior(priors[0].mean[users], priors[0].weight)(own)
            + priors[1](items) * len(users) / self.train.n_users
        )

    @torch.no_grad()
    def _alternate(self, priors: list[Prior]) -> None:
        model = self.model
        for own, other, ones, prior in zip(self.vectors, self.vectors[::-1], self.sides, priors):
            own.copy_(solve_rows(ones, other, model.confidence, prior))

    def learnt(self) -> tuple[np.ndarray, np.ndarray]:
        """The users' vectors and the items'."""
        users, items = (side.detach() for side in self.vectors)
        # An item that nobody has visited may be new, so its empty column is no evidence.
        visited = self.tensor(self.train.item_counts > 0)[:, None]
        items = torch.where(visited, items, self.text_vectors)
        return users.cpu().numpy().copy(), items.cpu().numpy()
