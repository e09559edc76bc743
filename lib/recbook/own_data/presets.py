"""The models that the commands offer: what each is, its settings, and where to search.

`--help` reads this file, so it imports nothing heavy until a model is made.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from itertools import product
from typing import TYPE_CHECKING, Any

from recbook.errors import RecbookError

if TYPE_CHECKING:
    from recbook.evaluation.census import Facts
    from recbook.models import Model

Settings = dict[str, Any]
METRICS = "ndcg", "recall", "precision"
TRIALS = 4
LARGE = 500_000  # rows


@dataclass(frozen=True)
class Preset:
    kind: str  # the class, below `recbook.models`
    about: str  # completes "It ..."
    # The values to try, the preset first and the others by promise. They follow the data's size.
    choices: Callable[["Facts"], dict[str, list]] = lambda _: {}
    most_epochs: tuple[int, int] | None = None  # in a search, on small and on large data
    cost: float = 1  # of one training, beside the others; it serves to tell the time left
    # For a paper's model, each setting that we may change: the paper's value, and what that does.
    paper: dict[str, tuple[object, str]] = field(default_factory=dict)
    is_baseline: bool = False
    reads_order: bool = False  # it needs times


def _around(value: float, step: float, tries: int = 7) -> list[float]:
    """`value`, then ever further above and below it."""
    powers = sorted(range(-tries, tries), key=lambda power: (abs(power), -power))[:tries]
    return [float(f"{value * step**power:.3g}") for power in powers]


def _noise_level(data: "Facts") -> float:
    """The largest singular value that chance alone would give a matrix of this shape and fill.

    A penalty on this scale removes noise and keeps signal, on 200 rows as on a million.
    """
    return (data.ratings / data.users) ** 0.5 + (data.ratings / data.items) ** 0.5


def _confidence(data: "Facts") -> float:
    """The sparser the matrix, the more each filled cell must weigh."""
    return min(max(0.2 * data.users * data.items / data.ratings, 3), 30)


def _ease(data: "Facts") -> dict[str, list]:
    penalty = _noise_level(data) ** 2
    return {"regularisation": [*_around(penalty, 3, 5), *_around(penalty * 3**0.5, 3, 7)]}


def _ials(data: "Facts") -> dict[str, list]:
    confidence = _confidence(data)
    penalty = 0.4 * confidence * _noise_level(data)
    return {
        "regularisation": _around(penalty, 1.6),
        "confidence": _around(confidence, 2, 5),
        "factors": [64, 128, 256, 32],
        "epochs": [15],
    }


def _fuzzy_cf(data: "Facts") -> dict[str, list]:
    if not data.has_stars:
        raise RecbookError("fuzzy-cf needs ratings that are not all the same.")
    if not data.genre_sets:
        raise RecbookError("fuzzy-cf needs genres, from --items.")
    clusters = list(dict.fromkeys(min(n, data.genre_sets) for n in (8, 3, 16)))
    return {
        "min_shared": [2, 10, 30, 5, 100],
        "clusters": clusters,
        "fuzzifier": [1.2, 2.0],
        "min_ratings": [1],
    }


def _item2vec(data: "Facts") -> dict[str, list]:
    from recbook.models.item2vec import SMALL_CATALOGUE

    large, counts = data.ratings >= LARGE, data.items <= SMALL_CATALOGUE
    return {
        "popularity": [0.06, 0.15, 0.02, 0.3, 0.0],
        "dimensions": [40, 128, 20],
        "exponent": [0.75, 0.25, 1.0],
        "subsample": [1e-3, 1e-4, 1e-2],
        **({"per_basket": [False, True]} if counts else {"window": [5, 10]}),
        "engine": ["counts" if counts else "windows"],
        "negatives": [5 if large else 15],
        "epochs": [10 if large else 20],
    }


def _dmf(data: "Facts") -> dict[str, list]:
    """The towers of the code release, which validation prefers to the equations'."""
    # A step moves a tower's first layer by the rate times the length of its input. Too long a
    # step sends every cosine below the clamp, where no gradient brings it back.
    long_columns = data.ratings > 100 * data.items
    return {
        "learning_rate": [1e-3, 3e-3, 3e-4] if long_columns else [3e-3, 1e-2, 1e-3],
        "loss": ["ce", "nce"] if data.has_stars else ["ce"],
        "widths": [(128, 64), (256, 128), (128,)],
        "negatives": [7, 15, 3],
        "inputs": ["binary", "ratings"] if data.has_stars else ["binary"],
        "activations": ["release"], "start": ["release"], "sampling": ["epoch"], "clip": [1.5],
        "epochs": [8],
    }  # fmt: skip


def _mfm_hnn(data: "Facts") -> dict[str, list]:
    if not data.has_text:
        raise RecbookError("mfm-hnn needs reviews, or item text from --items.")
    penalty = 0.5 * _confidence(data) * _noise_level(data)
    return {
        "user_penalty": _around(penalty, 2, 5),
        "item_penalty": _around(penalty, 2, 5),
        "confidence": _around(_confidence(data), 2, 3),
        "factors": [32, 64, 128],
        "rounds": [2],
        "epochs": [10],
        "text_epochs": [6],
    }


def _recent_ease(data: "Facts") -> dict[str, list]:
    return {"half_life": [20, 60, 7, 2.5], **_ease(data)}


def _attention(data: "Facts") -> dict[str, list]:
    large = data.ratings >= LARGE
    return {
        "dropout": [0.1, 0.3] if large else [0.2, 0.5],
        "width": [64, 32],
        "window": [50, 20],
        "epochs": [6 if large else 10],
    }


MODELS = {
    "popular": Preset(
        "Popularity", "shows everyone the items that most users have", cost=0.3, is_baseline=True
    ),
    "item-knn": Preset(
        "ItemKNN",
        "lists the items that most often share their users with those that someone has",
        lambda _: {"neighbours": [100, 300, 30, 1000, 10], "shrinkage": [10, 100, 0]},
        is_baseline=True,
    ),
    "rp3beta": Preset(
        "RP3Beta",
        "walks from someone's items to their other users, and lists those users' items",
        lambda _: {
            "beta": [0.4, 0.6, 0.2, 0.8, 0.0], "alpha": [0.8, 0.4, 1.2],
            "neighbours": [200, 1000, 50],
        },
        is_baseline=True,
    ),
    "ease": Preset(
        "EASE",
        "is a linear model that learns how much having one item says about having another",
        _ease, is_baseline=True,
    ),
    "ials": Preset(
        "IALS",
        "gives each user and item a short vector, fitted by least squares, and lists close items",
        _ials, most_epochs=(40, 40), cost=3, is_baseline=True,
    ),
    "bpr": Preset(
        "BPR",
        "gives each user and item a short vector, trained to rank a user's items above the others",
        lambda _: {
            "regularisation": [0.01, 0.03, 0.003, 0.1], "popularity": [1.0, 0.5, 1.5],
            "factors": [64, 128], "epochs": [40],
        },
        most_epochs=(150, 100), cost=5, is_baseline=True,
    ),
    "recent-ease": Preset(
        "order.RecentEASE",
        "is a linear item-to-item model in which someone's latest items count most",
        _recent_ease, reads_order=True,
    ),
    "attention": Preset(
        "order.Attention",
        "reads someone's latest items in order, and lists what tends to come next",
        _attention, most_epochs=(12, 6), cost=25, reads_order=True,
    ),
    "fuzzy-cf": Preset(
        "FuzzyCF",
        "predicts stars from similar items inside fuzzy clusters of genres",
        _fuzzy_cf, cost=2,
        paper={
            "centred": (False, "averages the raw ratings"),
            "min_ratings": (5, "wants several ratings from a user first"),
        },
    ),
    "item2vec": Preset(
        "item2vec.Item2Vec",
        "learns item vectors as word2vec learns words, and lists items near those that someone has",
        _item2vec, most_epochs=(30, 15), cost=6,
        paper={
            "engine": ("counts", "trains on all pairs of a user's items"),
            "popularity": (0, "uses the cosines alone"),
        },
    ),
    "dmf": Preset(
        "dmf.DMF",
        "passes a user's row and an item's column through two networks, and compares the results",
        _dmf, most_epochs=(12, 8), cost=25,
        paper={
            "activations": ("paper", "has, in its equations, a ReLU on each output"),
            "loss": ("nce", "weighs its loss by the ratings"),
            "inputs": ("ratings", "feeds the ratings to the networks"),
            "sampling": ("once", "draws its negatives once"),
            "batch_size": (256, "takes small batches of 256"),
            "learning_rate": (1e-4, "has 0.0001"),
        },
    ),
    "mfm-hnn": Preset(
        "mfm_hnn.MFMHNN",
        "factorises who has what, guided by a network that reads each item's text",
        _mfm_hnn, cost=40, paper={"rounds": (1, "runs its two loops once")},
    ),
}  # fmt: skip


def preset(name: str) -> Preset:
    if name not in MODELS:
        raise RecbookError(f"Unknown model {name!r}. Choose from: {', '.join(MODELS)}.")
    return MODELS[name]


def settings_to_try(name: str, data: "Facts", trials: int) -> list[Settings]:
    """The preset, then its nearest variants; an error if the model cannot serve this data."""
    if preset(name).reads_order and not data.has_times:
        raise RecbookError(f"{name} needs a column of times.")
    choices = preset(name).choices(data)
    places = product(*(range(len(values)) for values in choices.values()))
    # A step up and a step down are equally near, and an earlier setting is varied first.
    nearest = sorted(places, key=lambda place: (sum((n + 1) // 2 for n in place), place[::-1]))
    return [
        {setting: values[n] for (setting, values), n in zip(choices.items(), place)}
        for place in nearest[:trials]
    ]


def candidates(
    name: str, data: "Facts", trials: int, seed: int = 0, device: str = "cpu"
) -> list["Model"]:
    """The search of `compare` and of the closing chapter. Validation chooses the epochs."""
    grid = settings_to_try(name, data, trials)
    if trials > 1 and (most := preset(name).most_epochs):
        on_small, on_large = most
        cap = {"epochs": on_large if data.ratings >= LARGE else on_small}
        grid = [settings | cap for settings in grid]
    return [named_model(name, data, settings, seed, device) for settings in grid]


def for_similar_items(name: object, rows: int) -> Settings:
    """Where the book advises other settings for an item's neighbours than for a user's list."""
    if name != "item2vec":
        return {}
    # A window samples its pairs, so few rows need many epochs.
    return {"engine": "windows"} | ({"epochs": min(10**6 // rows, 300)} if rows < 50_000 else {})


def named_model(
    name: str,
    data: "Facts",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "cpu",
) -> "Model":
    """The untrained model `name`, with `settings` in place of its presets."""
    module, _, title = f"recbook.models.{preset(name).kind}".rpartition(".")
    kind = getattr(import_module(module), title)
    valid = kind().settings()
    if unknown := [setting for setting in settings or {} if setting not in valid]:
        raise RecbookError(
            f"{name} has no setting {unknown[0]!r}. It has: {', '.join(valid) or 'none'}."
        )
    chosen = {**settings_to_try(name, data, 1)[0], **(settings or {}), "seed": seed}
    try:
        return kind(**chosen, **({"device": device} if hasattr(kind, "device") else {}))
    except ValueError as error:
        raise RecbookError(f"{name}: {error}") from error
