"""What the commands for a reader's own data do, for use from Python."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from recbook.errors import RecbookError
from recbook.models import Model
from recbook.own_data import lists
from recbook.own_data.reading.read import Data, read
from recbook.own_data.serving import Serving, read_aloud

if TYPE_CHECKING:
    from recbook.own_data.comparison import Comparison
    from recbook.own_data.contenders import Entries

__all__ = ["compare", "read", "recommend", "similar", "train", "vectors"]


def compare(
    data: Data,
    *,
    models: "Entries | None" = None,
    trials: int | None = None,
    metric: str = "ndcg",
    cutoff: int = 10,
    seed: int = 0,
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> "Comparison":
    """Tune and test every model that the data allow, or `models`, and always `popular`.

    Each of `models` is a name, a model of your own, or a list of its variants to choose among; a
    dict also names them. `trials` is how many settings each named model tries, where 1 means its
    presets. `metric` is "ndcg", "recall" or "precision". `options` are those of `read`.
    """
    from recbook.own_data import comparing

    return comparing.compare(
        read_aloud(data, **options), models, trials=trials, metric=metric, cutoff=cutoff,
        seed=seed, device=device, jobs=jobs, scheduler=scheduler,
    )  # fmt: skip


def train(
    data: Data,
    model: str | Model,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "cpu",
    **options: Any,
) -> Model:
    """The model, trained on all of `data` and ready to be asked or saved.

    `settings` take the place of a named model's presets. `options` are those of `read`.
    """
    return Serving.of(data, model, settings=settings, seed=seed, device=device, **options).fitted()


def recommend(
    data: Data | Model,
    model: str | Model | None = None,
    *,
    user: Hashable | None = None,
    liked: lists.Liked | None = None,
    n: int = 10,
    why: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """The `n` best unseen items of `user`, or of every user, as `user, item, rank, score`.

    `data` is what `train` takes, with its `options`; or a trained model, or a saved one's file.
    `liked` asks instead for someone new who likes those items. `why` adds the column `because`:
    the user's item that contributed most. Known titles are a last column, `title`.
    """
    if user is not None and liked is not None:
        raise RecbookError("Give a user or the items that someone liked, not both.")
    serving = Serving.of(data, model, **options)
    if why and not serving.has("contributions"):
        raise lists.cannot_say_why(serving.model)
    if liked is not None:
        liked = liked if isinstance(liked, Mapping | str) else list(liked)
        serving.known.history(liked)  # an unknown id fails before the training
        return lists.recommendations_for(serving.fitted(), liked, n, serving.exclude, why)
    serving.known.user_positions([] if user is None else [user])
    return lists.recommendations(serving.fitted(), user, n, serving.exclude, why)


def similar(
    data: Data | Model,
    model: str | Model | None = None,
    *,
    item: Hashable | None = None,
    n: int = 10,
    **options: Any,
) -> pd.DataFrame:
    """The `n` items most like `item`, or like each item, as `item, neighbour, rank, score`.

    Where the data have orders, the model learns from those, which gives "bought together".
    """
    serving = Serving.of(data, model, of_items=True, **options)
    if not serving.has("similarities"):
        raise RecbookError(
            f"{serving.name} has no notion of similar items. Try item-knn or item2vec."
        )
    serving.known.item_positions([] if item is None else [item])
    return lists.neighbours(serving.fitted(), item, n, serving.exclude)


def vectors(data: Data | Model, model: str | Model | None = None, **options: Any) -> pd.DataFrame:
    """The vectors whose cosines `similar` gives, by item id."""
    serving = Serving.of(data, model, of_items=True, **options)
    if "item_vectors" not in serving.model.learnt:
        raise RecbookError(f"{serving.name} has no vectors. Try item2vec or ials.")
    return lists.vectors(serving.fitted(), serving.exclude)
