"""Every model that a reader's data allow, under the book's strict protocol."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.errors import RecbookError
from recbook.evaluation.held_out import LatestFifth
from recbook.evaluation.intervals import Estimate
from recbook.own_data.presets import MODELS, named_model

BASELINES = ("popular", "item-knn", "ease", "ials", "bpr")
FEWEST_USERS = 10


def split(data: Interactions) -> tuple[Interactions, Interactions]:
    train, test = LatestFifth().split(data)
    if (users := np.count_nonzero(test.user_counts)) < FEWEST_USERS:
        raise RecbookError(
            f"Too little data to split: {users} users can be tested, of {FEWEST_USERS} needed. "
            "Each needs two rows, and a hidden one on an item that someone else has."
        )
    return train, test


@dataclass
class Comparison:
    """`scores[model][metric]` is an estimate with its interval; `left_out[model]` is a reason."""

    scores: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    samples: dict[str, pd.DataFrame] = field(default_factory=dict)  # lists for a few tested users

    @property
    def ndcg(self) -> dict[str, Estimate]:
        """Best first."""
        found = {name: metrics["ndcg"] for name, metrics in self.scores.items()}
        return dict(sorted(found.items(), key=lambda pair: -pair[1].value))

    def to_frame(self) -> pd.DataFrame:
        """One row a model, best first, with half the width of its NDCG's interval."""
        rows = {name: {k: e.value for k, e in self.scores[name].items()} for name in self.ndcg}
        margins = {name: estimate.margin for name, estimate in self.ndcg.items()}
        return pd.DataFrame(rows).T.assign(ndcg_margin=pd.Series(margins))

    def conclusion(self) -> str:
        """Which model to start with, and why, in a few sentences of Markdown."""
        ndcg = self.ndcg
        best = next(iter(ndcg))
        level = [name for name in ndcg if (ndcg[best] - ndcg[name]).low <= 0]
        if "popular" in level:
            return (
                "No model clearly beats `popular`, which shows everyone the same bestsellers. "
                "Use that for now: this data shows too little of personal taste."
            )
        text = f"`{best}` scores highest, {ndcg[best] - ndcg['popular']} NDCG above `popular`."
        if len(level) > 1:
            text += f" The test cannot tell it from {', '.join(f'`{n}`' for n in level[1:])}."
        simple = next((name for name in level if name in BASELINES), None)
        if simple is None:
            rival = next(name for name in ndcg if name in BASELINES)
            lead = ndcg[best] - ndcg[rival]
            return f"{text} It leads the best baseline, `{rival}`, by {lead}. Start with `{best}`."
        if set(ndcg) - set(BASELINES):
            text += " None of the papers' models clearly beats the baselines."
        return f"{text} Start with `{simple}`."


def compare(
    dataset: Dataset,
    models: Sequence[str] | None = None,
    seed: int = 0,
    progress: Callable[[str], object] = lambda _: None,
) -> Comparison:
    """Train and test each of `models` (default: all), and always `popular`."""
    names = list(dict.fromkeys(["popular", *(models or MODELS)]))
    if unknown := [name for name in names if name not in MODELS]:
        named_model(unknown[0], dataset)  # raises, listing the names
    _, test = split(dataset.interactions)
    tested = test.user_ids[test.user_counts > 0]
    shown, found = tested[np.linspace(0, len(tested) - 1, 3).astype(int)], Comparison()
    for name in names:
        try:
            model = named_model(name, dataset, seed)
            progress(f"Training {name}")
            measured = LatestFifth().measure(model, dataset)
        except RecbookError as reason:
            found.left_out[name] = str(reason)
            continue
        found.scores[name] = {metric: Estimate({seed: m}) for metric, m in measured.items()}
        found.samples[name] = model.recommendations(shown, n=5)
    return found
