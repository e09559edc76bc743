"""The solutions of item2vec's assignment, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some_baskets(rng: np.random.Generator) -> np.ndarray:
    return np.vstack([rng.random((4, 4)) < 0.5, np.ones(4)])


def vectors(rng: np.random.Generator, rows: int) -> np.ndarray:
    return rng.normal(size=(rows, 3)).round(1)


def pair_counts(X: np.ndarray) -> np.ndarray:
    C = X.T @ X
    np.fill_diagonal(C, 0)
    return C


work.add(
    pair_counts,
    lambda rng: (some_baskets(rng),),
    Slip(
        "np.fill_diagonal(C, 0)",
        "pass",
        "the diagonal is not zero: a film is not its own company.",
    ),
    Slip(
        "X.T @ X",
        "X @ X.T",
        "this compares the baskets. The films are the columns of X.",
    ),
)


def noise(X: np.ndarray, alpha: float) -> np.ndarray:
    powers = X.sum(axis=0) ** alpha
    return powers / powers.sum()


work.add(
    noise,
    lambda rng: (some_baskets(rng), rng.choice([0.5, 0.75])),
    Slip(
        "powers / powers.sum()",
        "powers / X.sum() ** alpha",
        "the chances do not add up to 1. Divide after taking the power.",
    ),
    Slip(" ** alpha", "", "the exponent alpha is not used."),
    Slip(
        "axis=0",
        "axis=1",
        "these are the baskets' sizes. Count each film's baskets.",
    ),
)


def sigmoid(s: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-s))


work.add(
    sigmoid,
    lambda rng: (vectors(rng, 2),),
    Slip(
        "np.exp(-s)",
        "np.exp(s)",
        "it falls where it should rise. The exponent is −s.",
    ),
    Slip(
        "1 / (1 + np.exp(-s))",
        "1 / 1 + np.exp(-s)",
        "the denominator needs brackets.",
    ),
)


def pair_loss(q: np.ndarray, answers: np.ndarray) -> float:
    s = answers @ q
    return -np.log(sigmoid(s[0])) - np.log(sigmoid(-s[1:])).sum()


work.add(
    pair_loss,
    lambda rng: (vectors(rng, 1)[0], vectors(rng, 3)),
    Slip(
        "sigmoid(-s[1:])",
        "sigmoid(s[1:])",
        "the negatives are rewarded for a high score. Use σ(−s) for them.",
    ),
    Slip(
        ".sum()", ".mean()", "the negatives' terms are added up, and not averaged."
    ),
)


def pair_gradients(q: np.ndarray, answers: np.ndarray) -> tuple:
    labels = np.arange(len(answers)) == 0
    g = sigmoid(answers @ q) - labels
    return g @ answers, np.outer(g, q)


work.add(
    pair_gradients,
    lambda rng: (vectors(rng, 1)[0], vectors(rng, 4)),
    Slip(
        "sigmoid(answers @ q) - labels",
        "labels - sigmoid(answers @ q)",
        "your gradients have the wrong sign. It is belief minus label.",
    ),
    Slip(
        "sigmoid(answers @ q)",
        "answers @ q",
        "the belief is the sigmoid of the dot product.",
    ),
    Slip(
        " - labels", "", "the real answer is treated as a negative. Its label is 1."
    ),
)


def gradients(
    Q: np.ndarray, V: np.ndarray, C: np.ndarray, nu: np.ndarray, N: int
) -> tuple:
    made_up = N * np.outer(C.sum(axis=1), nu)
    G = (C + made_up) * sigmoid(Q @ V.T) - C
    return G @ V, G.T @ Q


def a_table(rng: np.random.Generator) -> tuple:
    X = some_baskets(rng)
    return vectors(rng, 4), vectors(rng, 4), pair_counts(X), noise(X, 0.75), 2


work.add(
    gradients,
    a_table,
    Slip("G.T @ Q", "G @ Q", "the gradient by V needs the transpose of G."),
    Slip(
        "(C + made_up)",
        "made_up",
        "the real pairs have a belief too: their slope is C(σ − 1).",
    ),
    Slip(
        "np.outer(C.sum(axis=1), nu)",
        "np.outer(nu, C.sum(axis=1))",
        "d belongs to the clue, which is the row, and ν to the column.",
    ),
)


def nearest(Q: np.ndarray, i: int, n: int) -> np.ndarray:
    directions = Q / np.linalg.norm(Q, axis=1, keepdims=True)
    cosines = directions @ directions[i]
    cosines[i] = -np.inf
    return np.argsort(-cosines)[:n]


work.add(
    nearest,
    lambda rng: (vectors(rng, 8), rng.integers(8), 3),
    Slip(
        "cosines[i] = -np.inf",
        "pass",
        "the film is its own nearest neighbour. Leave it out.",
    ),
    Slip(
        " / np.linalg.norm(Q, axis=1, keepdims=True)",
        "",
        "you ranked by the dot product. Scale the vectors to length 1 first.",
    ),
)
