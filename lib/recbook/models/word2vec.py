"""gensim as a sampling engine for baskets, and its file format."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors, Word2Vec

LONGEST_SENTENCE = 10_000  # gensim silently drops the rest


def engine(
    counts: np.ndarray,
    *,
    dimensions: int,
    window: int,
    negatives: int,
    exponent: float,
    seed: int,
    cbow: bool = False,
    workers: int = 1,  # more than one no longer repeats under a seed
) -> Word2Vec:
    """An untrained model of the items 0, 1, ..., with every default that suits text turned off."""
    model = Word2Vec(
        vector_size=dimensions, window=window, shrink_windows=False, sg=int(not cbow),
        negative=negatives, ns_exponent=exponent, sample=0, min_count=1, sorted_vocab=0,
        seed=seed, workers=workers,
    )  # fmt: skip
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    return model


def train(
    model: Word2Vec, draw_baskets: Callable[[], list[np.ndarray]], epochs: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The input and output vectors after each epoch. The rate falls linearly, as in gensim."""
    rates = np.linspace(model.alpha, model.min_alpha, epochs + 1)
    for start, end in pairwise(rates):
        sentences = [
            basket[first : first + LONGEST_SENTENCE].tolist()
            for basket in draw_baskets()
            for first in range(0, len(basket), LONGEST_SENTENCE)
        ]
        if sentences:
            model.train(
                sentences, total_examples=len(sentences), epochs=1, start_alpha=start, end_alpha=end
            )
        rows = [model.wv.key_to_index[item] for item in range(len(model.wv))]
        yield model.wv.vectors[rows], model.syn1neg[rows]


def save_vectors(vectors: pd.DataFrame, path: Path | str) -> None:
    """Write one row for each item id in word2vec's text format."""
    keys = [str(item) for item in vectors.index]
    if bad := [key for key in keys if key.split() != [key] or key == "</s>"]:
        raise ValueError(f"The word2vec format cannot hold the id {bad[0]!r}.")
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(keys, vectors.to_numpy())
    keyed.save_word2vec_format(str(path))


def load_vectors(path: Path | str) -> pd.DataFrame:
    """Read that format; ids come back as text. The C tool's end-of-line row is no item."""
    keyed = KeyedVectors.load_word2vec_format(str(path))
    return pd.DataFrame(keyed.vectors, keyed.index_to_key).drop("</s>", errors="ignore")
