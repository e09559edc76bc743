"""Retrieve with EASE, then rank the candidates with a classifier."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import joblib
import numpy as np
import pandas as pd
from evidence import Evidence, Features, with_titles_as_text
from pydantic import PositiveFloat, PositiveInt
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from recbook.data import Dataset, Interactions
from recbook.evaluation import splits
from recbook.evaluation.latest_fifth import LatestFifth
from recbook.models import Model
from recbook.models.steps import step_limit

MOST_TAUGHT = 3000  # users whose candidates train the ranker
FINGERPRINTED = 500  # users, which keeps a build quick


@dataclass(kw_only=True)
class TwoStage(Model):
    """It lists only the candidates, and only for the users that it was fitted on."""

    regularisation: PositiveFloat = 300.0  # of EASE
    candidates: PositiveInt = 100
    ranker: Literal["trees", "logistic"] = "trees"
    trees: PositiveInt = 100
    # Each adds features to the one before it. The last is a mistake.
    time: Literal["none", "order", "dates", "future"] = "dates"
    # How the ranker's labels are cut from the training rows. It should be as the test is.
    cut: Literal["latest", "pause", "moment"] = "latest"
    paper: Literal["none", "fuzzy-cf", "plain-cf", "item2vec", "dmf", "mfm-hnn"] = (
        "none"
    )
    shuffled: bool = (
        False  # the control: deal that model's scores out again, user by user
    )
    leak: bool = (
        False  # the mistake: the first stage has learnt from the ranker's labels
    )

    tolerance = 0.006  # round-off can move a tree's split
    fills_by_popularity = False
    learnt = ("listed", "chances")

    def _fit(self) -> None:
        if self.known.times is None:
            raise ValueError("TwoStage needs a column 'time'.")
        taught, labels = self._stage(teaching=True)
        rows, labels = self._table(taught)[taught.real], labels[taught.real]
        ranker = self._untrained().fit(rows, labels)
        if step_limit():  # a list may change by round-off, but these hardly can
            loss = log_loss(labels, ranker.predict_proba(rows))
            self.first_losses = [float(taught.retrieved.mean()), loss]
            return
        asked, _ = self._stage(teaching=False)
        self.listed, self.chances = (
            asked.candidates,
            np.full(asked.real.shape, -np.inf),
        )
        self.chances[asked.real] = ranker.predict_proba(
            self._table(asked)[asked.real]
        )[:, 1]

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = np.full((len(users), self.train.n_items), -np.inf)
        np.put_along_axis(scores, self.listed[users], self.chances[users], axis=1)
        return scores

    def _untrained(self) -> Any:
        if self.ranker == "logistic":
            return make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
        return HistGradientBoostingClassifier(
            max_iter=step_limit() or self.trees, min_samples_leaf=100,
            l2_regularization=10, early_stopping=False, random_state=self.seed,
        )  # fmt: skip

    def _stage(self, teaching: bool) -> tuple[Evidence, np.ndarray]:
        rows = self.known
        if step_limit():
            some = rows[rows.users % max(rows.n_users // FINGERPRINTED, 1) == 0]
            rows = Interactions.from_frame(some.to_frame(), rows.dislike_below)
        contents = (
            rows.users,
            rows.items,
            rows.ratings,
            rows.times,
            rows.dislike_below,
        )
        source = _Source(joblib.hash((contents, self.items)), rows, self.items)
        settings = (
            self.cut,
            self.regularisation,
            self.candidates,
            self.leak and teaching,
        )
        return _first_stage(source, teaching, *settings, step_limit())

    def _table(self, evidence: Evidence) -> np.ndarray:
        """Users × candidates × features."""
        features: Features = dict(evidence.without_time)
        if self.time != "none":
            features |= evidence.of_order
        if self.time in ("dates", "future"):
            features |= evidence.of_dates
        if self.time == "future":
            features |= evidence.of_the_future
        if self.paper != "none":
            keys = np.random.default_rng(self.seed).random(
                evidence.candidates.shape
            )
            for name, scores in evidence.of_paper(self.paper).items():
                dealt = np.take_along_axis(scores, keys.argsort(axis=1), axis=1)
                features[name] = dealt if self.shuffled else scores
        return np.stack(list(features.values()), axis=-1, dtype=float)


@dataclass(frozen=True)
class _Source:
    """A model's data, which its digest stands for in a cache."""

    digest: str | None
    rows: Interactions = field(compare=False)
    items: pd.DataFrame | None = field(compare=False)


@lru_cache(
    maxsize=4
)  # rankers that are compared share a first stage, which is most of the work
def _first_stage(
    source: _Source, teaching: bool, cut: str, regularisation: float, size: int,
    leak: bool, limit: int | None,
) -> tuple[Evidence, np.ndarray]:  # fmt: skip
    """The candidates to rank. Or those to learn from, with whether each was liked later.

    `limit` only keeps a fingerprint's short trainings apart from whole ones, in the cache.
    """
    had, later, users = source.rows, source.rows[:0], np.arange(source.rows.n_users)
    if teaching:
        test = LatestFifth(
            most_users=MOST_TAUGHT, moment=cut == "moment", pause=cut == "pause"
        )
        split = test.split(Dataset("training rows", had[had.in_id_order()]))
        had, later, users = split.train, split.test, split.users
    now = splits.last_times(had)
    now = np.full(len(users), now.max()) if cut == "moment" else now[users]
    rows, items = source.rows if leak else had, with_titles_as_text(source.items)
    evidence = Evidence(rows, had, items, users, now, regularisation, size)
    pairs = users[:, None] * had.n_items + evidence.candidates
    return evidence, np.isin(pairs, later.users * had.n_items + later.items)
