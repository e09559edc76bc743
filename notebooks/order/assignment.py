"""The solutions of the assignment on order, their test inputs, and the usual slips."""

import numpy as np

from recbook.pages.assignments import Assignment, Slip

work = Assignment()


def some(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(1)


def step_counts(histories: list, n_items: int) -> np.ndarray:
    counts = np.zeros((n_items, n_items))
    for history in histories:
        counts[history[:-1], history[1:]] += 1
    return counts


work.add(
    step_counts,
    lambda rng: ([rng.permutation(4)[:length] for length in (4, 3, 4, 2)], 4),
    Slip(
        "history[:-1], history[1:]",
        "history[1:], history[:-1]",
        "the steps run backwards. The row is the earlier film.",
    ),
    Slip("+= 1", "= 1", "a step that several users took counts only once."),
    Slip(
        "in histories",
        "in [np.concatenate(histories)]",
        "one user's last film leads to the next user's first.",
    ),
)


def chain(counts: np.ndarray, f: np.ndarray, s: float) -> np.ndarray:
    return (counts + s * f) / (counts.sum(axis=1, keepdims=True) + s)


work.add(
    chain,
    lambda rng: (rng.integers(1, 6, (3, 3)), rng.permutation([0.2, 0.3, 0.5]), 2),
    Slip(
        ", keepdims=True",
        "",
        "the row sums are spread along the columns. Use keepdims=True.",
    ),
    Slip(
        " + s)",
        ")",
        "the rows do not add up to 1: the made-up steps count in the denominator too.",
    ),
)


def faded(history: np.ndarray, B: np.ndarray, h: float) -> np.ndarray:
    ages = np.arange(len(history))[::-1]
    return 2.0 ** (-ages / h) @ B[history]


work.add(
    faded,
    lambda rng: (rng.permutation(4)[:3], some(rng, 4, 4), rng.choice([1, 2, 4])),
    Slip(
        "[::-1]",
        "",
        "the oldest film counts most. The latest, at the end, has the age 0.",
    ),
    Slip(
        "2.0 **",
        "np.e **",
        "a film must count half after h others. Use a power of 2.",
    ),
    Slip(
        "B[history]",
        "B.T[history]",
        "you took columns of B. A film's row says what it speaks for.",
    ),
)


def softmax(Z: np.ndarray) -> np.ndarray:
    powers = np.exp(Z - Z.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


work.add(
    softmax,
    lambda rng: (some(rng, 2, 3) + rng.choice([0, 1000], (2, 1)),),
    Slip(
        "Z - Z.max(axis=-1, keepdims=True)",
        "Z",
        "large scores overflow. Subtract each row's largest first.",
    ),
    Slip(
        "powers.sum(axis=-1, keepdims=True)",
        "powers.sum()",
        "each row must add up to 1, and not the whole matrix.",
    ),
    Slip(
        "Z.max(axis=-1, keepdims=True)",
        "Z.max()",
        "a row far below the largest match becomes 0 / 0. Subtract each row's own largest.",
    ),
)


def attend(Q: np.ndarray, K: np.ndarray, V: np.ndarray, beta: np.ndarray) -> tuple:
    ages = np.arange(len(Q))[:, None] - np.arange(len(Q))
    Z = Q @ K.T / np.sqrt(Q.shape[1]) + beta[np.abs(ages)]
    shares = softmax(np.where(ages < 0, -np.inf, Z))
    return shares @ V, shares


work.add(
    attend,
    lambda rng: (some(rng, 3, 2), some(rng, 3, 2), some(rng, 3, 4), some(rng, 3)),
    Slip(
        "np.where(ages < 0, -np.inf, Z)",
        "Z",
        "a place looks at later ones, which hold its answer. Mask them.",
    ),
    Slip(
        "-np.inf",
        "0",
        "a match of 0 still gets a share. Set the masked ones to -np.inf.",
    ),
    Slip(" / np.sqrt(Q.shape[1])", "", "the dot products must be divided by √D."),
    Slip("ages < 0", "ages <= 0", "a place must see itself, which has the age 0."),
)


def by_matches(shares: np.ndarray, V: np.ndarray, G: np.ndarray) -> np.ndarray:
    by_shares = G @ V.T
    return shares * (by_shares - (shares * by_shares).sum(axis=1, keepdims=True))


work.add(
    by_matches,
    lambda rng: (rng.dirichlet(np.ones(3), 3), some(rng, 3, 4), some(rng, 3, 4)),
    Slip(
        " - (shares * by_shares).sum(axis=1, keepdims=True)",
        "",
        "the mixture o is missing: raising one match lowers the other shares.",
    ),
    Slip(
        "return shares * (",
        "return (",
        "each entry must be multiplied by its own share.",
    ),
    Slip(
        ").sum(axis=1",
        ").mean(axis=1",
        "the shares add up to 1 already, so take the sum and not the mean.",
    ),
    Slip(
        ", keepdims=True",
        "",
        "each row's sum is spread along the columns. Use keepdims=True.",
    ),
)
