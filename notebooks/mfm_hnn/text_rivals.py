"""Other ways to use the text: CDL (Wang et al., 2015), and two with tf-idf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from recbook.data import Interactions
from recbook.models import IALS
from recbook.models.base import Model, TorchModel
from recbook.models.families import RowModel, VectorModel
from recbook.models.mfm_hnn.autoencoder import Autoencoder
from recbook.models.mfm_hnn.factorisation import Prior, solve_rows
from recbook.models.mfm_hnn.text import Documents
from recbook.models.neural import on_device, usable_device
from recbook.models.steps import limited


def word_counts(model: Model, max_words: int) -> sparse.csr_array:
    """Items × words, from the same documents that MFM-HNN reads."""
    documents = Documents(model.train, model.items, max_words)
    items = np.repeat(
        np.arange(model.train.n_items), list(map(len, documents.words))
    )
    cells = items.astype(np.int32), np.concatenate(documents.words).astype(np.int32)
    shape = model.train.n_items, len(documents.vocabulary)
    return sparse.csr_array((np.ones(len(items)), cells), shape)


def tf_idf(model: Model, max_words: int) -> sparse.csr_array:
    counts = word_counts(model, max_words)
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


@dataclass(kw_only=True)
class TextProfile(RowModel):
    """An item scores its mean tf-idf cosine to the user's items, plus a multiple of log(count)."""

    popularity: float = 0.0
    max_words: PositiveInt = 200

    scores_new_items = True
    learnt = ("vectors",)

    def _fit(self) -> None:
        self.vectors = tf_idf(self, self.max_words)

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        sums = (table.seen[users] @ self.vectors @ self.vectors.T).toarray()
        means = sums / np.maximum(table.user_counts[users, None], 1)
        return means + self.popularity * np.log1p(self.train.item_counts)


@dataclass(kw_only=True)
class TextRidge(IALS):
    """iALS, and then a ridge regression from tf-idf to its item vectors, for the new items."""

    factors: PositiveInt = 32
    ridge: PositiveFloat = 1.0
    max_words: PositiveInt = 200

    scores_new_items = True

    def _fit(self) -> Iterator[None]:
        yield from super()._fit()
        words, visited = tf_idf(self, self.max_words), self.train.item_counts > 0
        regression = Ridge(self.ridge, solver="sparse_cg", tol=1e-8)
        regression.fit(words[visited], self.item_vectors[visited].astype(float))
        self.item_vectors = np.where(
            visited[:, None], self.item_vectors, regression.predict(words)
        )


@dataclass(kw_only=True)
class CDL(TorchModel, VectorModel):
    """ALS in turns with a denoising autoencoder of bags of words, whose code is the item's prior."""

    factors: PositiveInt = 32
    confidence: float = 30.0
    user_penalty: float = 100.0
    item_penalty: float = 100.0
    code_size: PositiveFloat = (
        0.1  # a tanh code times this is on the scale of the factors
    )
    tie: float = (
        30.0  # the pull of the factors on the codes, against the reconstruction
    )
    epochs: PositiveInt = 10

    tolerance = 0.002
    scores_new_items = True

    def fold_in(self, history: Interactions) -> np.ndarray:
        weights = self.confidence, self.user_penalty
        return self._least_squares_user(history.items, *weights)

    def _fit(self) -> Iterator[None]:
        device = usable_device(self.device)
        rng, seen = np.random.default_rng(self.seed), self.train.seen
        bags = word_counts(self, 200).sign()
        autoencoder = Autoencoder(bags, (self.factors,), 10, 0.3, rng).to(device)
        autoencoder.pretrain(self.epochs)
        visited = on_device(self.train.item_counts > 0, device)[:, None]
        size = self.code_size * on_device(np.diff(bags.indptr) > 0, device)[:, None]
        items = size * autoencoder.codes()
        user_prior = Prior(
            items.new_zeros(seen.shape[0], self.factors), self.user_penalty
        )
        for _ in limited(range(self.epochs)):
            item_prior = Prior(size * autoencoder.codes(), self.item_penalty)
            users = solve_rows(seen, items, self.confidence, user_prior)
            items = solve_rows(seen.T.tocsr(), users, self.confidence, item_prior)
            shown = torch.where(visited, items, item_prior.mean)
            autoencoder.train_epoch(pull=Prior(shown / self.code_size, self.tie))
            self.user_vectors, self.item_vectors = (
                users.cpu().numpy(),
                shown.cpu().numpy(),
            )
            yield
