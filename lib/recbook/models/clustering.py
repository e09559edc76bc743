"""Fuzzy c-means, and k-means under the Manhattan distance."""

from dataclasses import dataclass

import numpy as np
import scipy  # its submodules load on first use, so that other models start without them

MERGE_DISTANCE = 0.01  # centres closer than this, on 0/1 features, are one centre
MAX_STEPS = 2000


@dataclass(frozen=True, eq=False)
class Partition:
    """Clusters of points. A `fuzzifier` of None means hard clusters."""

    centres: np.ndarray
    memberships: np.ndarray  # points × clusters; each row sums to 1
    fuzzifier: float | None

    @property
    def partition_coefficient(self) -> float:
        """1 for hard clusters, down to 1/k when every point is shared equally."""
        return float((self.memberships**2).sum(axis=1).mean())

    @property
    def distinct_centres(self) -> int:
        return len(np.unique(self._first_twins()))

    @property
    def collapsed(self) -> bool:
        """Whether any centres have merged."""
        return self.distinct_centres < len(self.centres)

    def assign(self, points: np.ndarray) -> np.ndarray:
        """The memberships of any points, with merged centres treated as exactly equal.

        Otherwise the round-off between two merged centres would decide a point's top cluster.
        """
        centres = self.centres[self._first_twins()]
        if self.fuzzifier is None:
            return nearest_centre(points, centres)
        return fuzzy_memberships(points, centres, self.fuzzifier)

    def _first_twins(self) -> np.ndarray:
        close = scipy.spatial.distance.cdist(self.centres, self.centres) < MERGE_DISTANCE
        _, groups = scipy.sparse.csgraph.connected_components(close)
        return (groups[:, None] == groups).argmax(axis=1)

    def __repr__(self) -> str:
        return (
            f"{len(self.centres)} clusters, {self.distinct_centres} distinct"
            f"{' (collapsed)' if self.collapsed else ''}, "
            f"partition coefficient {self.partition_coefficient:.3f}"
        )


def starting_centres(points: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """Distinct points, drawn in proportion to how often they occur. Equal centres never part."""
    distinct, counts = np.unique(points, axis=0, return_counts=True)
    if not 0 < clusters <= len(distinct):
        raise ValueError(f"Cannot make {clusters} clusters from {len(distinct)} distinct points.")
    rng = np.random.default_rng(seed)
    return distinct[rng.choice(len(distinct), clusters, replace=False, p=counts / counts.sum())]


def fuzzy_memberships(points: np.ndarray, centres: np.ndarray, fuzzifier: float) -> np.ndarray:
    squared = scipy.spatial.distance.cdist(points, centres, "sqeuclidean")
    # Dividing by the nearest distance avoids overflow, and gives a point on a centre wholly to it.
    nearest = squared.min(axis=1, keepdims=True)
    ratios = np.divide(nearest, squared, out=np.ones_like(squared), where=squared > 0)
    weights = ratios ** (1 / (fuzzifier - 1))
    return weights / weights.sum(axis=1, keepdims=True)


def fuzzy_c_means(points: np.ndarray, centres: np.ndarray, fuzzifier: float = 2.0) -> Partition:
    """Alternate memberships and weighted means from `centres` until they stop moving."""
    if not fuzzifier > 1:
        raise ValueError(f"The fuzzifier must be greater than 1, not {fuzzifier}.")
    # Many films share a genre vector, so each distinct vector is handled once, with a weight.
    distinct, counts = np.unique(points, axis=0, return_counts=True)
    for _ in range(MAX_STEPS):
        weights = counts[:, None] * fuzzy_memberships(distinct, centres, fuzzifier) ** fuzzifier
        previous, centres = centres, weights.T @ distinct / weights.sum(axis=0)[:, None]
        if np.abs(centres - previous).max() < 1e-7:
            break
    return Partition(centres, fuzzy_memberships(points, centres, fuzzifier), fuzzifier)


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Membership 1 in the nearest centre by Manhattan distance; the first wins a tie."""
    distances = scipy.spatial.distance.cdist(points, centres, "cityblock")
    return np.eye(len(centres))[distances.argmin(axis=1)]


def manhattan_k_means(points: np.ndarray, centres: np.ndarray) -> Partition:
    """Alternate nearest centres and medians. A centre that loses all its points stays put."""
    for _ in range(MAX_STEPS):
        members = nearest_centre(points, centres).T > 0
        previous, centres = centres, centres.astype(float)
        for cluster in np.flatnonzero(members.any(axis=1)):
            centres[cluster] = np.median(points[members[cluster]], axis=0)
        if np.array_equal(centres, previous):
            break
    return Partition(centres, nearest_centre(points, centres), None)
