"""The solutions of the foundations' assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some_ones(rng: np.random.Generator) -> np.ndarray:
    """Five users and four items, each of which someone has."""
    return np.vstack([rng.random((4, 4)) < 0.5, np.ones(4)])


def gram(X: np.ndarray) -> np.ndarray:
    return X.T @ X


work.add(
    gram,
    lambda rng: (some_ones(rng),),
    Slip(
        "X.T @ X",
        "X @ X.T",
        "this compares the users. The items are the columns of X.",
    ),
    Slip(
        "X.T @ X",
        "X.T @ X / len(X)",
        "these are shares of the users. Return the counts.",
    ),
)


def similarities(X: np.ndarray, h: float) -> np.ndarray:
    G = gram(X)
    S = G / (np.sqrt(np.outer(G.diagonal(), G.diagonal())) + h)
    np.fill_diagonal(S, 0)
    return S


work.add(
    similarities,
    lambda rng: (some_ones(rng), rng.integers(1, 4)),
    Slip(
        "np.fill_diagonal(S, 0)",
        "pass",
        "the diagonal is not zero, so each item is its own neighbour.",
    ),
    Slip(
        "np.sqrt(",
        "(",
        "the square root is missing: a column's length is the root of its count.",
    ),
    Slip(" + h)", ")", "the shrinkage h is missing from the denominator."),
)


def top(scores: np.ndarray, seen: np.ndarray, n: int) -> np.ndarray:
    unseen = np.where(seen > 0, -np.inf, scores)
    return np.argsort(-unseen)[:n]


work.add(
    top,
    lambda rng: (
        rng.normal(-0.5, 1, 8).round(3),
        rng.permutation([1.0] * 3 + [0] * 5),
        3,
    ),
    Slip(
        "np.where(seen > 0, -np.inf, scores)",
        "scores",
        "the list holds items that the user already has.",
    ),
    Slip(
        "-np.inf",
        "0",
        "a seen item with the score 0 still beats a negative score. Use -np.inf.",
    ),
    Slip(
        "argsort(-unseen)",
        "argsort(unseen)",
        "the worst items come first: argsort sorts upwards.",
    ),
)


def ndcg(ranking: np.ndarray, hidden: np.ndarray) -> float:
    worth = 1 / np.log2(np.arange(1, len(ranking) + 1) + 1)
    hits = np.isin(ranking, hidden)
    return hits @ worth / worth[: len(hidden)].sum()


work.add(
    ndcg,
    lambda rng: (rng.permutation(7)[:4], rng.permutation(7)[: rng.integers(2, 7)]),
    Slip(
        " / worth[: len(hidden)].sum()",
        "",
        "this is the DCG. Divide it by the best that is possible.",
    ),
    Slip(
        "worth[: len(hidden)]",
        "worth",
        "the best possible list has only as many hits as there are hidden items.",
    ),
)


def ease(X: np.ndarray, lam: float) -> np.ndarray:
    identity = np.eye(X.shape[1])
    A = np.linalg.inv(gram(X) + lam * identity)
    return identity - A / A.diagonal()


work.add(
    ease,
    lambda rng: (some_ones(rng), rng.integers(1, 4)),
    Slip("identity - A /", "-A /", "the diagonal is not zero."),
    Slip(
        "A.diagonal()",
        "A.diagonal()[:, None]",
        "you divided the rows by the diagonal. Divide the columns.",
    ),
    Slip(
        "identity - A / A.diagonal()",
        "A / A.diagonal() - identity",
        "the weights have the wrong sign.",
    ),
)


def solve(X: np.ndarray, Q: np.ndarray, c: float, lam: float) -> np.ndarray:
    shared = Q.T @ Q + lam * np.eye(Q.shape[1])
    vectors = []
    for row in X:
        own = Q[row > 0]
        vectors.append(
            np.linalg.solve(shared + (c - 1) * own.T @ own, c * own.sum(axis=0))
        )
    return np.array(vectors)


work.add(
    solve,
    lambda rng: (
        some_ones(rng),
        rng.normal(size=(4, 2)).round(1),
        rng.integers(2, 6),
        0.5,
    ),
    Slip(
        "(c - 1)",
        "c",
        "the user's own items weigh c + 1: QᵀQ has counted each of them once already.",
    ),
    Slip(
        "c * own.sum",
        "own.sum",
        "the confidence c is missing from the right-hand side.",
    ),
    Slip("Q.T @ Q + lam", "lam", "the zeros count too: QᵀQ is missing."),
)
