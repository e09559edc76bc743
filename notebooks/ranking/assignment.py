"""The solutions of the ranking stage's assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(2)


def some_rows(rng: np.random.Generator) -> tuple:
    return some(rng, 3), some(rng, 5, 3), rng.permutation([1, 1, 0, 0, 0])


def cut(places: np.ndarray) -> tuple:
    count = places.max(axis=1, keepdims=True)
    later = places > count - count // 5
    return (places > 0) & ~later, later


work.add(
    cut,
    lambda rng: (
        np.array(
            [rng.permutation(np.maximum(np.arange(12) - n, 0)) for n in (0, 5)]
        ),
    ),
    Slip(
        "(places > 0) & ~later",
        "places > 0",
        "the later rows are among the earlier ones too. That is the leak.",
    ),
    Slip(
        "(places > 0) & ~later",
        "~later",
        "films that the user never rated count as earlier rows.",
    ),
    Slip(
        "axis=1, keepdims=True",
        "",
        "each user has a fifth of their own, from their own number of rows.",
    ),
)


def retrieve(scores: np.ndarray, seen: np.ndarray, k: int) -> np.ndarray:
    unseen = np.where(seen, -np.inf, scores)
    return np.argsort(-unseen, axis=1)[:, :k]


work.add(
    retrieve,
    lambda rng: (
        rng.permutation(12).reshape(2, 6),
        rng.permutation(12).reshape(2, 6) < 3,
        3,
    ),
    Slip(
        "np.where(seen, -np.inf, scores)",
        "scores",
        "the candidates hold films that the user already has.",
    ),
    Slip(
        "(-unseen,", "(unseen,", "these are the worst films: argsort sorts upwards."
    ),
)


def log_loss(w: np.ndarray, F: np.ndarray, y: np.ndarray) -> float:
    p = 1 / (1 + np.exp(-F @ w))
    return -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean()


work.add(
    log_loss,
    some_rows,
    Slip(
        " + (1 - y) * np.log(1 - p)",
        "",
        "the rows with the label 0 cost nothing. They need the term log(1 − p).",
    ),
    Slip(".mean()", ".sum()", "return the mean over the rows, and not the sum."),
)


def gradient(w: np.ndarray, F: np.ndarray, y: np.ndarray) -> np.ndarray:
    p = 1 / (1 + np.exp(-F @ w))
    return F.T @ (p - y) / len(y)


work.add(
    gradient,
    some_rows,
    Slip(
        "(p - y)",
        "(y - p)",
        "your gradient has the wrong sign. It is belief minus label.",
    ),
    Slip(" / len(y)", "", "the loss is a mean, so divide by the number of rows."),
)


def pair_terms(F: np.ndarray, V: np.ndarray) -> np.ndarray:
    return ((F @ V) ** 2 - F**2 @ V**2).sum(axis=1) / 2


work.add(
    pair_terms,
    lambda rng: (some(rng, 3, 4), some(rng, 4, 2)),
    Slip(
        " - F**2 @ V**2",
        "",
        "each feature is paired with itself. Subtract the sum of the squares.",
    ),
    Slip(" / 2", "", "every pair is counted twice."),
    Slip(
        "F**2 @",
        "F @",
        "the features are squared too. That is the same only if they are 0 or 1.",
    ),
)


def stump(x: np.ndarray, r: np.ndarray, thresholds: np.ndarray) -> tuple:
    def error(t: float) -> float:
        sides = r[x <= t], r[x > t]
        return sum(((side - side.mean()) ** 2).sum() for side in sides)

    best = min(thresholds, key=error)
    return best, r[x <= best].mean(), r[x > best].mean()


work.add(
    stump,
    lambda rng: (
        rng.permutation(10),
        some(rng, 10),
        np.array([0.5, 2.5, 4.5, 6.5, 8.5]),
    ),
    Slip(
        "** 2).sum()",
        "** 2).mean()",
        "you added the two sides' mean errors, so a side of one row weighs as much as the rest.",
    ),
    Slip("min(", "max(", "this is the worst threshold."),
    Slip(
        "r[x <= best].mean(), r[x > best].mean()",
        "r[x <= best].sum(), r[x > best].sum()",
        "a leaf's value is the mean of its residuals, and not their sum.",
    ),
)
