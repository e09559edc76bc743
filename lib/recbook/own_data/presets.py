"""The models that the commands offer, with settings that follow the size of the data."""

from collections.abc import Callable

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.errors import RecbookError
from recbook.models import BPR, EASE, IALS, FuzzyCF, ItemKNN, Model, Popularity


def _noise_level(data: Interactions) -> float:
    """The largest singular value that chance alone would give a matrix of this shape and fill.

    A penalty on this scale removes noise and keeps signal, on 200 rows as on a million.
    """
    return (len(data) / data.n_users) ** 0.5 + (len(data) / data.n_items) ** 0.5


def _confidence(data: Interactions) -> float:
    """The sparser the matrix, the more each filled cell must weigh."""
    return float(np.clip(0.2 * data.n_users * data.n_items / len(data), 3, 30))


def _ials(dataset: Dataset) -> Model:
    confidence = _confidence(dataset.interactions)
    penalty = 0.4 * confidence * _noise_level(dataset.interactions)
    return IALS(confidence=confidence, regularisation=penalty)


def _fuzzy_cf(dataset: Dataset) -> Model:
    if not np.ptp(dataset.interactions.ratings):
        raise RecbookError("fuzzy-cf needs ratings that are not all the same.")
    if dataset.items is None or not any(dataset.items.get("genres", [])):
        raise RecbookError("fuzzy-cf needs genres, from --items.")
    kinds = dataset.items["genres"].map(frozenset).nunique()
    return FuzzyCF(clusters=min(8, kinds), fuzzifier=1.2, min_ratings=1)


# The last three import torch, which takes seconds, only when they are asked for.
def _item2vec(dataset: Dataset) -> Model:
    from recbook.models.item2vec import Item2Vec

    return Item2Vec() if len(dataset.interactions) < 500_000 else Item2Vec(epochs=10, negatives=5)


def _dmf(dataset: Dataset) -> Model:
    from recbook.models.dmf import DMF

    return DMF(loss="ce", inputs="binary", sampling="epoch", epochs=12)


def _mfm_hnn(dataset: Dataset) -> Model:
    data, items = dataset.interactions, dataset.items
    if data.texts is None and (items is None or "text" not in items):
        raise RecbookError("mfm-hnn needs reviews, or item text from --items.")
    from recbook.models.mfm_hnn import MFMHNN

    confidence = _confidence(data)
    penalty = 0.5 * confidence * _noise_level(data)
    return MFMHNN(
        rounds=2,
        epochs=10,
        text_epochs=6,
        confidence=confidence,
        user_penalty=penalty,
        item_penalty=penalty,
    )


MODELS: dict[str, Callable[[Dataset], Model]] = {
    "popular": lambda _: Popularity(),
    "item-knn": lambda _: ItemKNN(),
    "ease": lambda dataset: EASE(regularisation=_noise_level(dataset.interactions) ** 2),
    "ials": _ials,
    "bpr": lambda _: BPR(epochs=40),
    "fuzzy-cf": _fuzzy_cf,
    "item2vec": _item2vec,
    "dmf": _dmf,
    "mfm-hnn": _mfm_hnn,
}


def named_model(name: str, dataset: Dataset, seed: int = 0) -> Model:
    """The untrained model `name`, or an error that says why it cannot serve this data."""
    if name not in MODELS:
        raise RecbookError(f"Unknown model {name!r}. Choose from: {', '.join(MODELS)}.")
    model = MODELS[name](dataset)
    model.seed = seed
    return model
