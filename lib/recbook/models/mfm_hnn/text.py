"""From reviews to a vector for each item."""

import re
from collections import defaultdict
from itertools import chain, count

import numpy as np
import pandas as pd
import torch
from gensim.models import Word2Vec
from torch import nn
from torch.nn import functional

from recbook.data import Interactions
from recbook.models.neural import dropout_mask, random_linear, random_weights

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+(?:'\w+)?")
VOCABULARY = 8000
EMBEDDING, FILTERS, HIDDEN, DROPOUT = 32, 32, 64, 0.2
BATCH = 64


class Documents:
    """Each item's words: its `text` in `items`, then the reviews in the rows of `train`."""

    def __init__(self, train: Interactions, items: pd.DataFrame | None, max_words: int) -> None:
        texts: list[list[str]] = [[] for _ in train.item_ids]
        if items is not None and "text" in items:
            for item, text in enumerate(items["text"].reindex(train.item_ids).fillna("")):
                texts[item].append(str(text))
        rows = train[train.in_id_order()]
        for item, text in zip(rows.items, () if rows.texts is None else rows.texts):
            texts[item].append(text)
        # Words become numbers at once: as strings, a large set's would take hundreds of megabytes.
        met: dict[str, int] = defaultdict(count().__next__)
        documents = [
            np.fromiter(map(met.__getitem__, _first_words(parts, max_words)), int)
            for parts in texts
        ]
        counts = np.bincount(np.concatenate(documents))
        common = np.argsort(-counts, kind="stable")[: min(VOCABULARY, (counts > 1).sum())]
        self.vocabulary = ["", *np.array(list(met), object)[common]]  # 0 is the padding
        place = np.zeros(len(met), int)
        place[common] = np.arange(1, len(self.vocabulary))
        self.words = [words[words > 0] for words in (place[d] for d in documents)]

    def scramble(self, what: str, rng: np.random.Generator) -> None:
        """Shuffle the `words` within each text, or deal the texts out again among their `items`."""
        if what == "words":
            self.words = [rng.permutation(words) for words in self.words]
        if what == "items":
            owners = [item for item, words in enumerate(self.words) if len(words)]
            for item, words in zip(rng.permutation(owners), [self.words[n] for n in owners]):
                self.words[item] = words

    def batches(self, among: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Items and their padded words. Items of like length go together, so padding is short."""
        lengths = np.array([len(words) for words in self.words]) * among
        order = np.argsort(lengths, kind="stable")[(lengths == 0).sum() :]
        batches = []
        for start in range(0, len(order), BATCH):
            items = order[start : start + BATCH]
            filled = np.arange(lengths[items].max()) < lengths[items, None]
            padded = np.zeros(filled.shape, int)
            padded[filled] = np.concatenate([self.words[item] for item in items])
            batches.append((items, padded))
        return batches

    def word_vectors(self, seed: int) -> np.ndarray:
        """Skip-gram vectors of these documents, centred and of unit variance."""
        model = Word2Vec(
            [words.tolist() for words in self.words if len(words)],
            vector_size=EMBEDDING, sg=1, window=3, min_count=1, workers=1, seed=seed,
        )  # fmt: skip
        vectors = np.zeros((len(self.vocabulary), EMBEDDING), np.float32)
        vectors[model.wv.index_to_key] = model.wv.vectors - model.wv.vectors.mean(axis=0)
        return vectors / max(vectors.std(), 1e-6)


def _first_words(texts: list[str], max_words: int) -> list[str]:
    """If all the texts do not fit, the start of each, so that no one reviewer fills the space."""
    parts = [words for text in texts if (words := WORD.findall(text.lower()))]
    if sum(map(len, parts)) > max_words:
        parts = [words[: max(20, max_words // len(parts))] for words in parts]
    return list(chain.from_iterable(parts))[:max_words]


class TextEncoder(nn.Module):
    """Filters of the given `widths`, max pooling and a projection. With no widths, a scaled sum
    of the word vectors takes the place of the pooled filters: a bag of words."""

    def __init__(
        self, n_words: int, widths: tuple[int, ...], outputs: int, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.widths, self.rng = widths, rng
        self.embeddings = random_weights((n_words, EMBEDDING), 0.1, rng)
        self.filters = nn.ModuleList(random_linear(w * EMBEDDING, FILTERS, rng) for w in widths)
        self.hidden = random_linear(len(widths) * FILTERS or EMBEDDING, HIDDEN, rng)
        self.output = random_linear(HIDDEN, outputs, rng)

    def responses(self, words: torch.Tensor) -> torch.Tensor:
        """Documents × positions × filters: each filter on the phrase that starts at each word."""
        longest = max(self.widths)
        phrases = functional.pad(self._embed(words), (0, 0, 0, longest - 1)).unfold(1, longest, 1)
        # A narrow filter is a wide one that ends in zeros, so one product serves all widths.
        weights, biases = zip(*(f.parameters() for f in self.filters))
        padded = [functional.pad(w, (0, longest * EMBEDDING - w.shape[1])) for w in weights]
        fired = functional.linear(phrases.mT.flatten(2), torch.cat(padded), torch.cat(biases))
        return fired.relu_() * (words > 0)[..., None]

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        if self.widths:
            pooled = self.responses(words).max(dim=1).values
        else:
            pooled = self._embed(words).sum(dim=1) / (words > 0).sum(dim=1, keepdim=True).sqrt()
        if self.training:
            pooled = pooled * dropout_mask(pooled.shape, DROPOUT, self.rng).to(pooled)
        return self.output(self.hidden(pooled).tanh())

    def _embed(self, words: torch.Tensor) -> torch.Tensor:
        vectors = self.embeddings.index_select(0, words.flatten()).view(*words.shape, -1)
        return vectors * (words > 0)[..., None]
