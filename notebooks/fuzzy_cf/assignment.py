"""The solutions of the fuzzy chapter's assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some_memberships(rng: np.random.Generator) -> np.ndarray:
    return rng.dirichlet(np.ones(3), 5)


def some_ratings(rng: np.random.Generator) -> np.ndarray:
    """Five users and four films. The first has rated all, and a 0 is no rating."""
    rated = np.vstack([np.ones(4), rng.random((4, 4)) < 0.6])
    return rng.integers(1, 6, (5, 4)) * rated


def squared_distances(X: np.ndarray, V: np.ndarray) -> np.ndarray:
    return ((X[:, None] - V) ** 2).sum(axis=2)


work.add(
    squared_distances,
    lambda rng: (rng.integers(2, size=(4, 3)), rng.random((2, 3)).round(1)),
    Slip(
        ".sum(axis=2)",
        ".sum(axis=2) ** 0.5",
        "these are the distances. Return their squares.",
    ),
    Slip(
        "((X[:, None] - V) ** 2)",
        "abs(X[:, None] - V)",
        "this is the Manhattan distance. Square each difference.",
    ),
    Slip(
        ".sum(axis=2)",
        ".sum(axis=2).T",
        "the rows should be the films, and the columns the centres.",
    ),
)


def memberships(D: np.ndarray, m: float) -> np.ndarray:
    closeness = np.maximum(D, 1e-12) ** (-1 / (m - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)


work.add(
    memberships,
    lambda rng: (rng.permutation(12).reshape(4, 3) / 4, rng.choice([1.5, 2, 3])),
    Slip("(-1 /", "(-2 /", "D is squared already, so its exponent is −1/(m − 1)."),
    Slip(
        "(-1 /",
        "(1 /",
        "the farthest centre gets the most. The exponent must be negative.",
    ),
    Slip(
        "axis=1",
        "axis=0",
        "each film's memberships must add up to 1, and not each cluster's.",
    ),
    Slip(
        "np.maximum(D, 1e-12)",
        "D",
        "a film that sits on a centre divides by zero. Put a floor of 1e-12 under D.",
    ),
)


def centres(X: np.ndarray, mu: np.ndarray, m: float) -> np.ndarray:
    weights = mu**m
    return weights.T @ X / weights.sum(axis=0)[:, None]


work.add(
    centres,
    lambda rng: (
        rng.integers(2, size=(5, 4)),
        some_memberships(rng),
        rng.choice([1.5, 2]),
    ),
    Slip("mu**m", "mu", "the weights are the memberships to the power m."),
    Slip(
        " / weights.sum(axis=0)[:, None]",
        "",
        "these are sums. Divide each by the total of its weights.",
    ),
)


def members(mu: np.ndarray, threshold: float) -> np.ndarray:
    is_top = mu == mu.max(axis=1, keepdims=True)
    return (mu > threshold) | is_top


work.add(
    members,
    lambda rng: (some_memberships(rng), rng.choice([0.15, 0.6])),
    Slip(
        " | is_top", "", "some film is in no cluster. Each must keep its top one."
    ),
    Slip(
        "(mu > threshold) | ",
        "",
        "each film is in one cluster only. Add all those above the threshold.",
    ),
)


def pearson(R: np.ndarray) -> np.ndarray:
    rated = (R > 0).astype(float)
    means = R.sum(axis=0) / rated.sum(axis=0)
    D = (R - means) * rated
    squares = (D**2).T @ rated
    S = D.T @ D / np.maximum(np.sqrt(squares * squares.T), 1e-12)
    return np.where(rated.T @ rated >= 2, S, 0)


work.add(
    pearson,
    lambda rng: (some_ratings(rng),),
    Slip(
        "R.sum(axis=0) / rated.sum(axis=0)",
        "R.mean(axis=0)",
        "the means count a missing rating as zero stars.",
    ),
    Slip(
        "(R - means) * rated",
        "R",
        "this is the cosine of the raw ratings. Subtract each film's mean.",
    ),
    Slip(
        "(D**2).T @ rated",
        "(D**2).T @ np.ones_like(R)",
        "the two lengths must run over the shared raters only.",
    ),
    Slip(">= 2", ">= 0", "two films with a single shared rater must get 0."),
)


def predict(i: int, row: np.ndarray, S: np.ndarray, member: np.ndarray) -> float:
    guesses = []
    for cluster in np.flatnonzero(member[i]):
        near = member[:, cluster] & (row > 0) & (S[i] > 0)
        if near.any():
            guesses.append(S[i, near] @ row[near] / S[i, near].sum())
    return float(np.mean(guesses)) if guesses else np.nan


def a_question(rng: np.random.Generator) -> tuple:
    row = np.append(0, rng.integers(0, 6, 6))
    S = rng.uniform(-0.6, 1, (7, 7))
    member = rng.random((7, 3)) < np.array([0.9, *[0.5] * 6])[:, None]
    return 0, row, ((S + S.T) / 2).round(2), member


work.add(
    predict,
    a_question,
    Slip(
        " & (S[i] > 0)", "", "films with a negative similarity are no neighbours."
    ),
    Slip(
        " & (row > 0)", "", "films that the user has not rated count as zero stars."
    ),
    Slip(
        "member[:, cluster] & ",
        "",
        "the neighbours must come from one cluster at a time.",
    ),
)
