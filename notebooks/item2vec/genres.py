"""item2vec's test: do an item's nearest neighbours share its genre?"""

from dataclasses import dataclass

import numpy as np

from recbook.data import Dataset
from recbook.data.catalogue import genre_flags
from recbook.evaluation import splits
from recbook.evaluation.intervals import bootstrap
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model
from recbook.models.families import ItemVectorModel
from recbook.ranking import best_cells, blocks, unit_rows

NEIGHBOURS = 8
TAIL_USERS = 15  # the paper's "unpopular" items have fewer


def nearest(vectors: np.ndarray, n: int = NEIGHBOURS) -> np.ndarray:
    """Each row's `n` nearest other rows by cosine, nearest first."""
    directions = unit_rows(vectors)
    found = []
    for block in blocks(len(vectors), len(vectors)):
        cosines = directions[block] @ directions.T
        np.fill_diagonal(cosines[:, block], -np.inf)
        found.append(best_cells(cosines, n).columns.reshape(len(cosines), -1))
    return np.concatenate(found)


def votes(flags: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Items × genres. Each neighbour has one vote, which it splits among its genres."""
    return (flags / np.maximum(flags.sum(axis=1, keepdims=True), 1))[
        neighbours
    ].sum(axis=1)


def consistency(flags: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """1 where the winning genre is one of the item's own; for a tie, the share that are."""
    tally = votes(flags, neighbours)
    winners = np.isclose(tally, tally.max(axis=1, keepdims=True))
    return (winners * flags).sum(axis=1) / winners.sum(axis=1)


def jaccard(flags: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The genres that an item shares with a neighbour, over those that either has; averaged."""
    own, theirs = flags[:, None], flags[neighbours]
    return (
        (own * theirs).sum(axis=2)
        / np.maximum(np.maximum(own, theirs).sum(axis=2), 1)
    ).mean(1)


@dataclass(frozen=True, eq=False, kw_only=True)
class GenreSplit(Split):
    flags: np.ndarray  # items × genres, which the model is never given


@dataclass(frozen=True, kw_only=True)
class GenreConsistency(Protocol):
    """Train on all the likes, without genres, then judge the vectors by genre.

    Intervals resample items, not users.
    """

    fewest_likes: int = 5  # that an item needs to take part

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.validation:
            raise ValueError(
                "Every item's genre is test data here, so nothing can be tuned on it."
            )

    def split(self, dataset: Dataset, seed: int = 0) -> GenreSplit:
        data = splits.likes(dataset.interactions, self.fewest_likes)
        flags = genre_flags(dataset.items).loc[data.item_ids].to_numpy()
        return GenreSplit(data, data[:0], flags=flags)

    def score(self, model: Model, split: Split) -> Measurements:
        assert isinstance(model, ItemVectorModel) and isinstance(split, GenreSplit)
        data, flags = split.train, split.flags
        neighbours = nearest(model.item_vectors)
        hits = consistency(flags, neighbours)
        judged = flags.any(axis=1)
        place = (
            np.argsort(-data.item_counts, kind="stable").argsort() / data.n_items
        )
        parts: dict[str, tuple] = {
            "consistency": (hits, True),
            "jaccard": (jaccard(flags, neighbours), True),
            "top_quarter": (hits, place < 0.25),
            "top_half": (hits, place < 0.5),
            "tail": (hits, data.item_counts < TAIL_USERS),
        }
        for name, vectors in getattr(model, "vector_choices", dict)().items():
            parts[name] = consistency(flags, nearest(vectors)), True
        return {
            name: bootstrap(values * (judged & among), judged & among)
            for name, (values, among) in parts.items()
        }
