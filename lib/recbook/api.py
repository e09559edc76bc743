"""What the commands for a reader's own data do, for use from Python."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from recbook.errors import RecbookError
from recbook.models import Model
from recbook.models.families import ItemVectorModel
from recbook.models.loading import without_users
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
    same_sitting: bool = False,
    seed: int = 0,
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> "Comparison":
    """Tune and test every model that the data allow, or `models`, and always `popular`.

    Each of `models` is a name, a model of your own, or a list of its variants to choose among; a
    dict also names them. `trials` is how many settings each named model tries, where 1 means its
    presets. `metric` is "ndcg", "recall" or "precision". The test is of users who come back after
    a pause, unless `same_sitting` asks for their very next items. `options` are those of `read`.
    """
    from recbook.own_data import comparing

    return comparing.compare(
        read_aloud(data, **options), models, trials=trials, metric=metric, cutoff=cutoff,
        same_sitting=same_sitting, seed=seed, device=device, jobs=jobs, scheduler=scheduler,
    )  # fmt: skip


def train(
    data: Data,
    model: str | Model,
    *,
    settings: Mapping[str, Any] | None = None,
    no_users: bool = False,
    seed: int = 0,
    device: str = "cpu",
    **options: Any,
) -> Model:
    """The model, trained on all of `data` and ready to be asked or saved.

    `settings` take the place of a named model's presets. With `no_users` the model keeps no user
    and no history, so it can be handed over. `options` are those of `read`.
    """
    serving = Serving.of(data, model, settings=settings, seed=seed, device=device, **options)
    serving = serving.without_lone_items() if no_users else serving
    twin = serving.about_items() if serving.data and serving.has("similarities") else serving
    trained = serving.fitted()
    if twin is not serving:
        trained.for_similar = twin.fitted()
    return without_users(trained) if no_users else trained


def recommend(
    data: Data | Model,
    model: str | Model | None = None,
    *,
    user: Hashable | None = None,
    liked: lists.Liked | None = None,
    n: int = 10,
    only: Sequence[Hashable] | None = None,
    why: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """The `n` best unseen items of `user`, or of every user, as `user, item, rank, score`.

    `data` is what `train` takes, with its `options`; or a trained model, or a saved one's file.
    `liked` asks instead for someone new who likes those items. `why` adds the column `because`:
    the user's item that contributed most. `only` names the only items allowed. Known titles are
    a last column, `title`.
    """
    if user is not None and liked is not None:
        raise RecbookError("Give a user or the items that someone liked, not both.")
    serving = Serving.of(data, model, **options)
    if why and not serving.has("contributions"):
        raise lists.cannot_say_why(serving.model)
    trained = serving.fitted()
    allowed = serving.allowed(trained, only)
    if liked is not None:
        return lists.recommendations_for(trained, liked, n, allowed, why)
    return lists.recommendations(trained, user, n, allowed, why)


def similar(
    data: Data | Model,
    model: str | Model | None = None,
    *,
    item: Hashable | None = None,
    n: int = 10,
    only: Sequence[Hashable] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The `n` items most like `item`, or like each item, as `item, neighbour, rank, score`.

    Where the data have orders, the model learns from those, which gives "bought together".
    """
    serving = Serving.of(data, model, **options)
    if not serving.has("similarities"):
        raise RecbookError(
            f"{serving.name} has no notion of similar items. Try item-knn or item2vec."
        )
    if serving.data and item is not None:  # an unknown id fails before the training
        rows, catalogue = serving.data.interactions, serving.data.items
        (rows if catalogue is None else rows.with_items(catalogue.index)).item_positions([item])
    trained = serving.about_items().fitted()
    return lists.neighbours(trained, item, n, serving.allowed(trained, only))


def vectors(data: Data | Model, model: str | Model | None = None, **options: Any) -> pd.DataFrame:
    """The vectors whose cosines `similar` gives, by item id."""
    serving = Serving.of(data, model, **options)
    if not isinstance(serving.model, ItemVectorModel):
        raise RecbookError(f"{serving.name} has no vectors. Try item2vec or ials.")
    trained = serving.about_items().fitted()
    assert isinstance(trained, ItemVectorModel)
    return lists.vectors(trained, serving.allowed(trained))
