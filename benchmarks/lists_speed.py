"""Answering, beside implicit: all users' lists, all items' neighbours, and one visitor's list."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import generated
import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse
from threadpoolctl import threadpool_limits
from timing import race

import recbook
from recbook.data import Interactions, load
from recbook.models import EASE, IALS, ItemKNN, Model
from recbook.models.item2vec import Item2Vec


def beside(task: str, ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int = 3) -> tuple:
    (a, our_result), (b, their_result) = race({"ours": ours, "theirs": theirs}, rounds).values()
    print(f"{task}: {a:.3g} s against {b:.3g} s, ratio {a / b:.2f}", flush=True)
    return our_result, their_result


def as_peer(model: IALS) -> AlternatingLeastSquares:
    with threadpool_limits(1, "blas"):  # as it asks when it is made
        peer = AlternatingLeastSquares(model.factors, model.regularisation, model.confidence)
    peer.user_factors, peer.item_factors = model.user_vectors, model.item_vectors
    return peer


def vectors(name: str, data: Interactions) -> None:
    model = IALS(epochs=2).fit(data)
    peer, seen = as_peer(model), sparse.csr_matrix(data.seen)
    users, items = np.arange(data.n_users), np.arange(data.n_items)
    ours, (theirs, _) = beside(
        f"Every user's list from vectors, {name}",
        model.recommendations,
        lambda: peer.recommend(users, seen),
    )
    same = data.item_positions(ours["item"]) == theirs.ravel()
    print(f"    {same.mean():.2%} of the places hold the same item")
    beside(
        f"Every item's neighbours from vectors, {name}",
        model.similar_items,
        lambda: peer.similar_items(items, 11),
    )


def neighbours(name: str, data: Interactions) -> None:
    model, peer, seen = (
        ItemKNN(),
        CosineRecommender(K=100),
        sparse.csr_matrix(data.seen, dtype=float),
    )
    beside(f"ItemKNN's fit, {name}", lambda: model.fit(data), lambda: peer.fit(seen, False))
    users = np.arange(data.n_users)
    beside(f"ItemKNN's lists, {name}", model.recommendations, lambda: peer.recommend(users, seen))


def one_visitor(visits: int = 500) -> None:
    films = load("ml-1m")
    model = IALS().fit(data := films.interactions, films.items)
    peer, rng = as_peer(model), np.random.default_rng(0)
    histories = [np.sort(rng.choice(data.n_items, 20, replace=False)) for _ in range(visits)]
    by_id = [data.item_ids[items].tolist() for items in histories]
    rows = [sparse.csr_matrix(np.bincount(h, minlength=data.n_items), dtype="f") for h in histories]
    beside(
        f"{visits} visitors' lists from ials, one at a time, ml-1m",
        lambda: [model.recommend_for(items) for items in by_id],
        lambda: [peer.recommend(0, row, recalculate_user=True) for row in rows],
    )


def options(name: str, model: Model) -> None:
    """Each option beside the plain lists."""
    some, kind = model.known.item_ids[::2][:2000].tolist(), type(model).__name__
    asked: dict[str, dict] = {"why": {"why": True}, "exclude": {"exclude": some}}
    for option, keywords in asked.items():
        with_it = partial(recbook.recommend, model, **keywords)
        beside(f"--{option}, {kind}, {name}", with_it, partial(recbook.recommend, model))


def main(parts: list[str]) -> None:
    def made(rows: int, users: int, items: int) -> tuple[str, Interactions]:
        table = generated.interactions(rows, users, items)
        return f"{users:,} by {items:,}", Interactions.from_frame(table)

    real = [(name, load(name).interactions) for name in ("ml-100k", "ml-1m", "amazon-toys")]
    if "vectors" in parts:
        for name, data in made(2 * 10**6, 50_000, 50_000), *real:
            vectors(name, data)
        one_visitor()
    if "neighbours" in parts:
        for name, data in made(10**6, 24_000, 35_000), *real:
            neighbours(name, data)
    if "options" in parts:
        name, data = real[1]
        for model in EASE(), ItemKNN(), Item2Vec(epochs=1):
            options(name, model.fit(data))


if __name__ == "__main__":
    main(sys.argv[1:] or ["vectors", "neighbours", "options"])
