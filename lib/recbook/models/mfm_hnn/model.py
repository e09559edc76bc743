"""The schedule that joins the three parts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from recbook.errors import RecbookError
from recbook.models.base import VectorModel, require_choice, require_positive
from recbook.models.mfm_hnn import starts
from recbook.models.mfm_hnn.autoencoder import Autoencoder
from recbook.models.mfm_hnn.factorisation import Prior, row_batches, solve_rows, weighted_error
from recbook.models.mfm_hnn.text import Documents, TextEncoder
from recbook.models.neural import TorchModel

BLIND_STARTS = ("random", "zero")
CLUSTERINGS = {"k-means": starts.k_means, "normalised-cut": starts.normalised_cut}
TEXT_RATE = 3e-3


@dataclass(kw_only=True)
class MFMHNN(TorchModel, VectorModel):
    """Autoencoders give the starting factors, a CNN learns the items' factors from their text,
    and weighted matrix factorisation refines the factors, with the CNN's output as their prior."""

    factors: int = 32
    confidence: float = 30.0  # the weight of a check-in; an empty cell has 1
    user_penalty: float = 100.0
    item_penalty: float = 100.0
    optimiser: str = "gradient"  # or "als"
    learning_rate: float = 0.01
    epochs: int = 20  # of the factor loop, in each round

    start: str = "autoencoder"  # or "random", "zero", "k-means", "normalised-cut"
    start_size: float = 0.05  # every start is scaled to this root mean square
    layers: int = 1
    noise: float = 0.3
    pretraining_epochs: int = 25

    text: str = "cnn"  # or "bag", "none"
    widths: tuple[int, ...] = (1, 2, 3)
    word_vectors: str = "scratch"  # or "word2vec"
    max_words: int = 200
    text_epochs: int = 10
    scramble: str = "nothing"  # controls: the "words" of each text, or the texts among the "items"

    small_loss: float = 0.1  # a loop ends when its loss is this share of that of predicting zeros
    rounds: int = 1  # repeat both loops, as ConvMF does
    joint: float = 0.0  # above 0, the autoencoders train on, tied to the factors with this weight

    tolerance, run_tolerance = 0.002, 0.015
    scores_new_items = True

    def _fit(self) -> Iterator[None]:
        self._check_settings()
        self.rng = np.random.default_rng(self.seed)
        self.sides = self.train.seen, self.train.seen.T.tocsr()
        self.losses = {"text": 0.0, "factors": 0.0}
        if self.text != "none":
            self._prepare_text()
        self.vectors = self._starting_factors()
        self.text_vectors = torch.zeros_like(self.vectors[1])
        if self.text != "none" and self.start in BLIND_STARTS:
            yield from self._factor_loop()  # gives the text something to learn
        for _ in range(self.rounds):
            if self.text != "none":
                self._text_loop()
            yield from self._factor_loop()

    def _check_settings(self) -> None:
        require_choice("optimiser", self.optimiser, "gradient", "als")
        require_choice("start", self.start, "autoencoder", *BLIND_STARTS, *CLUSTERINGS)
        require_choice("text", self.text, "cnn", "bag", "none")
        require_choice("word_vectors", self.word_vectors, "scratch", "word2vec")
        require_choice("scramble", self.scramble, "nothing", "words", "items")
        if self.joint:
            require_choice("With joint, start", self.start, "autoencoder")
        counts = "factors", "epochs", "layers", "rounds", "text_epochs", "max_words"
        weights = "confidence", "user_penalty", "item_penalty", "start_size"
        require_positive(**{name: getattr(self, name) for name in counts + weights})

    def _starting_factors(self) -> list[torch.Tensor]:
        if self.start in BLIND_STARTS:
            size = self.start_size * (self.start == "random")
            shapes = [(side.shape[0], self.factors) for side in self.sides]
            return [self.tensor(size * self.rng.normal(size=shape)).float() for shape in shapes]
        if self.start == "autoencoder":
            widths = (2 * self.factors,) * (self.layers - 1) + (self.factors,)
            self.autoencoders = [
                Autoencoder(side, widths, self.confidence, self.noise, self.rng).to(
                    self.torch_device
                )
                for side in self.sides
            ]
            for autoencoder in self.autoencoders:
                autoencoder.pretrain(self.pretraining_epochs)
            codes = [autoencoder.codes().cpu().numpy() for autoencoder in self.autoencoders]
        else:
            codes = [CLUSTERINGS[self.start](side, self.factors, self.seed) for side in self.sides]
        maps = starts.code_maps(codes[0], codes[1], self.train.seen, self.start_size)
        self.code_maps = [self.tensor(matrix).float() for matrix in maps]
        return [self.tensor(c).float() @ matrix for c, matrix in zip(codes, self.code_maps)]

    def _prepare_text(self) -> None:
        documents = self.documents = Documents(self.train, self.items, self.max_words)
        if not documents.batches(self.train.item_counts > 0):
            raise RecbookError("MFM-HNN needs reviews, or `items` with a `text`, to learn from.")
        # A generator of its own, so that a control differs from the model in nothing else.
        rng = np.random.default_rng([self.seed, 1])
        widths = self.widths if self.text == "cnn" else ()
        self.encoder = TextEncoder(len(documents.vocabulary), widths, self.factors, rng)
        documents.scramble(self.scramble, np.random.default_rng([self.seed, 2]))
        if self.word_vectors == "word2vec":
            self.encoder.embeddings.data = 0.3 * torch.as_tensor(documents.word_vectors(self.seed))
        self.encoder.to(self.torch_device)

    def _text_loop(self) -> None:
        """Fit the CNN to the current factors of the items that have both text and check-ins."""
        targets, encoder = self.vectors[1].detach(), self.encoder.train()
        batches = self.documents.batches(self.train.item_counts > 0)
        at_zero = sum(targets[items].square().sum().item() for items, _ in batches)
        optimiser = torch.optim.Adam(encoder.parameters(), TEXT_RATE, fused=True)
        for _ in range(self.text_epochs):
            self.losses["text"] = 0.0
            for n in encoder.rng.permutation(len(batches)):
                items, words = batches[n]
                loss = (
                    (self.start_size * encoder(self.tensor(words)) - targets[items]).square().sum()
                )
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                self.losses["text"] += loss.item()
            if self.losses["text"] <= self.small_loss * at_zero:
                break
        with torch.no_grad():
            for items, words in self.documents.batches(np.ones(self.train.n_items, bool)):
                self.text_vectors[items] = self.start_size * encoder.eval()(self.tensor(words))

    def _factor_loop(self) -> Iterator[None]:
        self.vectors = [side.detach().requires_grad_() for side in self.vectors]
        optimiser = torch.optim.Adam(self.vectors, self.learning_rate, fused=True)
        for epoch in range(self.epochs):
            priors = self._priors()
            if self.optimiser == "als":
                self._alternate(priors)
            else:
                optimiser.param_groups[0]["lr"] = self.learning_rate * (1 - epoch / self.epochs)
                for users in row_batches(self.train.n_users, self.rng):
                    optimiser.zero_grad()
                    self.factor_loss(users, priors).backward()
                    optimiser.step()
            with torch.no_grad():
                blocks = row_batches(self.train.n_users, np.random.default_rng(0))
                self.losses["factors"] = sum(self.factor_loss(b, priors).item() for b in blocks)
            self._store_vectors()
            yield
            if self.losses["factors"] <= self.small_loss * self.confidence * len(self.train):
                break

    def _priors(self) -> list[Prior]:
        priors = [
            Prior(torch.zeros_like(self.vectors[0]), self.user_penalty),
            Prior(self.text_vectors, self.item_penalty),
        ]
        for side in range(2 if self.joint else 0):
            autoencoder, matrix = self.autoencoders[side], self.code_maps[side]
            # The map is a rotation times a number, so the same tie can be written among codes.
            gain = matrix[0].square().sum().item()
            codes = self.vectors[side].detach() @ matrix.T / gain
            autoencoder.train_epoch(pull=Prior(codes, self.joint * gain))
            priors[side] += Prior(autoencoder.codes() @ matrix, self.joint)
        return priors

    def factor_loss(self, users: np.ndarray, priors: list[Prior]) -> torch.Tensor:
        """These users' part of the loss. Over all users, the parts add up to the whole."""
        own, items = self.vectors[0].index_select(0, self.tensor(users)), self.vectors[1]
        return (
            weighted_error(self.train.seen[users], own, items, self.confidence)
            + Prior(priors[0].mean[users], priors[0].weight)(own)
            + priors[1](items) * len(users) / self.train.n_users
        )

    @torch.no_grad()
    def _alternate(self, priors: list[Prior]) -> None:
        for own, other, ones, prior in zip(self.vectors, self.vectors[::-1], self.sides, priors):
            own.copy_(solve_rows(ones, other, self.confidence, prior))

    def _store_vectors(self) -> None:
        users, items = (side.detach() for side in self.vectors)
        # An item that nobody has visited may be new, so its empty column is no evidence.
        visited = self.tensor(self.train.item_counts > 0)[:, None]
        self.user_vectors = users.cpu().numpy()
        self.item_vectors = torch.where(visited, items, self.text_vectors).cpu().numpy()

    def diagnostics(self) -> dict[str, float]:
        return {**self.losses, "total": sum(self.losses.values())}
