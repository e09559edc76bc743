"""The solutions of DMF's assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(1) + 0.05


def a_tower(rng: np.random.Generator) -> tuple:
    return (
        rng.integers(1, 6, (3, 4)) * (rng.random((3, 4)) < 0.7),
        some(rng, 4, 3),
        some(rng, 3, 2),
    )


def some_cells(rng: np.random.Generator) -> tuple:
    """Cosines, some at each end of the clamp, and their ratings."""
    C = rng.uniform(-0.3, 0.9, (2, 3)).round(3)
    C[0, 0] = rng.choice([0.5, 1])
    return C, rng.choice([0, 0, 2, 4, 5], (2, 3))


def tower(Y: np.ndarray, W1: np.ndarray, W2: np.ndarray) -> np.ndarray:
    return np.maximum(Y @ W1, 0) @ W2


work.add(
    tower,
    a_tower,
    Slip(
        "np.maximum(Y @ W1, 0) @ W2",
        "np.maximum(Y @ W1 @ W2, 0)",
        "the ReLU is on the output. Put it between the layers.",
    ),
    Slip(
        "np.maximum(Y @ W1, 0)",
        "Y @ W1",
        "there is no ReLU, so the two layers are one matrix.",
    ),
)


def cosines(P: np.ndarray, Q: np.ndarray) -> np.ndarray:
    lengths = np.outer(np.linalg.norm(P, axis=1), np.linalg.norm(Q, axis=1))
    return P @ Q.T / lengths


work.add(
    cosines,
    lambda rng: (some(rng, 3, 2), some(rng, 4, 2)),
    Slip(" / lengths", "", "these are dot products. Divide by the two lengths."),
    Slip(
        "np.linalg.norm(P, axis=1), np.linalg.norm(Q, axis=1)",
        "np.linalg.norm(P), np.linalg.norm(Q)",
        "you took the length of the whole matrix. Each row has its own: axis=1.",
    ),
)


def nce(C: np.ndarray, Y: np.ndarray) -> float:
    y, t = np.clip(C, 1e-6, 1 - 1e-6), Y / 5
    return -(t * np.log(y) + (1 - t) * np.log(1 - y)).sum()


work.add(
    nce,
    some_cells,
    Slip(
        "Y / 5",
        "1.0 * (Y > 0)",
        "this is plain cross-entropy. The target is the stars over 5.",
    ),
    Slip(
        "np.clip(C, 1e-6, 1 - 1e-6)",
        "C",
        "a cosine of 1, or one under 0, breaks the logarithm. Clamp it first.",
    ),
    Slip(".sum()", ".mean()", "return the sum over the cells, and not the mean."),
)


def slopes(C: np.ndarray, Y: np.ndarray) -> np.ndarray:
    y, t = np.clip(C, 1e-6, 1 - 1e-6), Y / 5
    return np.where(y == C, (y - t) / (y * (1 - y)), 0)


work.add(
    slopes,
    some_cells,
    Slip("(y - t)", "(t - y)", "your gradient has the wrong sign."),
    Slip(
        "y == C",
        "True",
        "where the clamp is active the prediction is constant, so the slope is 0.",
    ),
    Slip(
        " / (y * (1 - y))",
        "",
        "that is the slope behind a sigmoid. A cosine has none, so divide by y(1 − y).",
    ),
)


def through_cosines(P: np.ndarray, Q: np.ndarray, G: np.ndarray) -> np.ndarray:
    p, q = np.linalg.norm(P, axis=1)[:, None], np.linalg.norm(Q, axis=1)[:, None]
    towards = G @ (Q / q) / p
    along = (G * cosines(P, Q)).sum(axis=1)[:, None] * P / p**2
    return towards - along


work.add(
    through_cosines,
    lambda rng: (some(rng, 3, 2), some(rng, 4, 2), some(rng, 3, 4)),
    Slip(
        "towards - along",
        "towards",
        "the second term is missing: the length of p depends on p too.",
    ),
    Slip(
        "towards - along",
        "towards + along",
        "the second term has the wrong sign. The result must be at right angles to p.",
    ),
    Slip("p**2", "p", "the second term is divided by the square of the length."),
)


def through_tower(
    Y: np.ndarray, W1: np.ndarray, W2: np.ndarray, D: np.ndarray
) -> tuple:
    hidden = np.maximum(Y @ W1, 0)
    delta = (D @ W2.T) * (hidden > 0)
    return Y.T @ delta, hidden.T @ D


work.add(
    through_tower,
    lambda rng: (*a_tower(rng), some(rng, 3, 2)),
    Slip(
        " * (hidden > 0)",
        "",
        "no gradient passes a ReLU that is off. Multiply by [hidden > 0].",
    ),
    Slip(
        "hidden.T @ D",
        "(Y @ W1).T @ D",
        "the input of the second layer is the hidden layer after its ReLU.",
    ),
    Slip(
        "(hidden > 0)",
        "hidden",
        "a ReLU's slope is 1 where it is on, and not its value.",
    ),
    Slip(
        "(D @ W2.T) * (hidden > 0)",
        "(D * (hidden @ W2 > 0)) @ W2.T",
        "you passed a ReLU on the output. Here D passes W2 first, and the ReLU after that.",
    ),
)
