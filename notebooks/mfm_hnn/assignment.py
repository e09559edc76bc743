"""The solutions of MFM-HNN's assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(1)


def some_visits(rng: np.random.Generator) -> np.ndarray:
    return np.vstack([rng.random((3, 3)) < 0.5, np.ones(3)])


def a_city(rng: np.random.Generator) -> tuple:
    return some_visits(rng), some(rng, 4, 2), some(rng, 3, 2), some(rng, 3, 2), 5, 2


def loss(
    X: np.ndarray, P: np.ndarray, Q: np.ndarray, T: np.ndarray, c: float, lam: float
) -> float:
    C = np.where(X > 0, c, 1)
    error = (C * (X - P @ Q.T) ** 2).sum()
    return error + lam * (P**2).sum() + lam * ((Q - T) ** 2).sum()


work.add(
    loss,
    a_city,
    Slip("(Q - T)", "Q", "the items are pulled towards zero. Pull them towards T."),
    Slip(
        "c, 1)", "c, 0)", "the empty cells are ignored. Each has the confidence 1."
    ),
    Slip(
        "C * (X - P @ Q.T) ** 2",
        "(C * (X - P @ Q.T)) ** 2",
        "the confidence is squared too. It multiplies the squared error.",
    ),
)


def solve(
    X: np.ndarray, other: np.ndarray, priors: np.ndarray, c: float, lam: float
) -> np.ndarray:
    vectors = []
    for x, t in zip(X, priors):
        weighted = other.T * np.where(x > 0, c, 1)
        A = weighted @ other + lam * np.eye(len(t))
        vectors.append(np.linalg.solve(A, weighted @ x + lam * t))
    return np.array(vectors)


work.add(
    solve,
    lambda rng: (some_visits(rng), some(rng, 3, 2), some(rng, 4, 2), 5, 2),
    Slip(" + lam * t", "", "the prior is missing from the right-hand side."),
    Slip("lam * t", "t", "the prior must be multiplied by lam."),
    Slip(
        "weighted @ x",
        "other.T @ x",
        "the confidence is missing from the right-hand side.",
    ),
)


def phrases(E: np.ndarray) -> np.ndarray:
    following = np.vstack([E[1:], np.zeros_like(E[:1])])
    return np.hstack([E, following])


work.add(
    phrases,
    lambda rng: (some(rng, rng.integers(2, 5), 2),),
    Slip(
        "np.zeros_like(E[:1])",
        "E[:1]",
        "the last word is followed by the first. Past the end come zeros.",
    ),
    Slip(
        "np.hstack([E, following])",
        "np.hstack([E, following])[:-1]",
        "the last word starts no phrase. Pad it with zeros.",
    ),
)


def pooled(E: np.ndarray, F: np.ndarray, b: np.ndarray) -> np.ndarray:
    responses = np.maximum(phrases(E) @ F + b, 0)
    return responses.max(axis=0)


work.add(
    pooled,
    lambda rng: (some(rng, 3, 2), some(rng, 4, 5), some(rng, 5) - 1),
    Slip(
        "max(axis=0)",
        "max(axis=1)",
        "you kept each phrase's best filter. Keep each filter's best phrase.",
    ),
    Slip(
        "np.maximum(phrases(E) @ F + b, 0)",
        "phrases(E) @ F + b",
        "a filter that never fires must give 0.",
    ),
    Slip(
        "responses.max(",
        "responses.mean(",
        "this averages the phrases. Keep only the best.",
    ),
)


def read_out(Z: np.ndarray, Q: np.ndarray, ridge: float) -> np.ndarray:
    return np.linalg.solve(Z.T @ Z + ridge * np.eye(Z.shape[1]), Z.T @ Q)


work.add(
    read_out,
    lambda rng: (some(rng, 5, 3), some(rng, 5, 2), rng.integers(1, 4)),
    Slip(" + ridge * np.eye(Z.shape[1])", "", "the penalty is missing."),
    Slip(
        " * np.eye(Z.shape[1])",
        "",
        "the penalty is added to every entry. It belongs on the diagonal alone.",
    ),
)


def turn(X: np.ndarray, H_P: np.ndarray, H_Q: np.ndarray) -> np.ndarray:
    F, _, G_transposed = np.linalg.svd(H_P.T @ X @ H_Q)
    return F @ G_transposed


work.add(
    turn,
    lambda rng: (np.eye(5, 4) + np.eye(5, 4, -1), some(rng, 5, 3), some(rng, 4, 3)),
    Slip(
        "F @ G_transposed",
        "F @ G_transposed.T",
        "NumPy's svd returns Gᵀ already. Do not transpose it again.",
    ),
    Slip(
        "F @ G_transposed",
        "(F @ G_transposed).T",
        "this is the opposite turn, from the items to the users.",
    ),
)
