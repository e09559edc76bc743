"""Starting factors from clusters, and what makes different starts comparable."""

import warnings

import numpy as np
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd


def k_means(rows: sparse.csr_array | np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """Rows × clusters, 1 for the row's cluster."""
    model = KMeans(min(clusters, rows.shape[0]), n_init=1, random_state=seed)
    # Rows that share no column are equally far apart. Round-off must not be what decides.
    lengths = 1 + 1e-3 * np.random.default_rng(seed).random((rows.shape[0], 1))
    points = normalize(rows.astype(float)) * lengths
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated rows
        return np.eye(clusters)[model.fit_predict(points)]


def normalised_cut(rows: sparse.csr_array, clusters: int, seed: int) -> np.ndarray:
    """The same, from the spectral relaxation of cutting the graph that joins rows to columns."""
    rows = rows.astype(float)  # single precision would move some rows to another cluster
    # Adding the mean degree keeps tiny islands of the graph from taking all the clusters.
    down, across = (1 / np.sqrt(d + d.mean()) for d in (rows.sum(axis=1), rows.sum(axis=0)))
    scaled = (rows * down[:, None] * across).tocsr()
    return k_means(randomized_svd(scaled, clusters, random_state=seed)[0], clusters, seed)


def code_maps(
    users: np.ndarray, items: np.ndarray, ones: sparse.csr_array, size: float
) -> list[np.ndarray]:
    """For each side, the matrix that turns its codes into factors of root mean square `size`.

    The sides are coded separately, so their axes mean different things. The users are therefore
    rotated to make their dot products with their own items as large as can be.
    """
    links = users.T @ (ones @ items)
    # Where the check-ins leave a direction free, this settles it, instead of round-off.
    nudge = 1e-9 * np.abs(links).max() * np.random.default_rng(0).normal(size=links.shape)
    left, _, right = linalg.svd(links + nudge)
    rotations = left @ right, np.eye(len(left))
    return [r * size / np.sqrt((codes**2).mean()) for r, codes in zip(rotations, (users, items))]
