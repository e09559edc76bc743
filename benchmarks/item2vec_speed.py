"""The count matrix beside gensim on all pairs, at equal threads; and a large catalogue's memory."""

import sys
from pathlib import Path
from time import perf_counter

import generated
import numpy as np
import torch
from timing import peak_gigabytes

from recbook.data import Interactions, load
from recbook.data.catalogue import genre_flags
from recbook.evaluation import splits
from recbook.models import word2vec
from recbook.models.item2vec import Item2Vec
from recbook.reproduction.project import import_chapter

genres = sys.modules[import_chapter(Path(__file__).parents[1] / "notebooks/item2vec") + "genres"]

DIMENSIONS, EPOCHS = 128, 10


def large_catalogue() -> None:
    data = Interactions.from_frame(generated.interactions(1_000_000, 50_000, 100_000))
    start = perf_counter()
    Item2Vec(epochs=1).fit(data)
    seconds = perf_counter() - start
    print(f"{data}: one epoch in {seconds:.1f} s, peak memory {peak_gigabytes():.2f} GB")


def main() -> None:
    large_catalogue()  # first, while the peak is its own
    movielens = load("ml-latest-small")
    data = splits.likes(movielens.interactions)
    flags = genre_flags(movielens.items).loc[data.item_ids].to_numpy()
    ours = Item2Vec(dimensions=DIMENSIONS, subsample=None, epochs=1, device="cpu").fit(data)
    loss = ours.pair_loss(np.arange(data.n_items))

    def quality(inputs: np.ndarray, outputs: np.ndarray) -> tuple[float, float]:
        consistency = genres.consistency(flags, genres.nearest(inputs)).mean()
        return loss(torch.as_tensor(inputs), torch.as_tensor(outputs)).item(), consistency

    start, baskets = perf_counter(), np.split(data.seen.indices, data.seen.indptr[1:-1])
    peer = word2vec.engine(
        data.item_counts, dimensions=DIMENSIONS, window=data.user_counts.max(), negatives=15,
        exponent=0.75, seed=0, workers=torch.get_num_threads(),
    )  # fmt: skip
    peer.batch_words = 1000  # gensim's 10,000 would leave a worker idle on so short a corpus
    *_, vectors = word2vec.train(peer, lambda: baskets, EPOCHS)
    limit, goal = perf_counter() - start, quality(*vectors)
    print(
        f"gensim, {peer.workers} workers: {limit:.1f} s, "
        f"loss {goal[0]:.3f}, consistency {goal[1]:.3f}"
    )

    for epochs in (1, 2, 3, 5, 10, 20, 40):  # each from nothing, counting and the start included
        start, ours.epochs = perf_counter(), epochs
        ours.fit(data[:])
        seconds, reached = perf_counter() - start, quality(ours.inputs, ours.outputs)
        met = reached[0] <= goal[0] and reached[1] >= goal[1]
        print(
            f"counts, {epochs} epochs: {seconds:.2f} s ({limit / seconds:.0f}x sooner), "
            f"loss {reached[0]:.3f}, consistency {reached[1]:.3f}{', both met' * bool(met)}"
        )


if __name__ == "__main__":
    main()
