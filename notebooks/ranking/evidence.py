"""The first stage: each user's candidates, and what is known about each of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.data import Interactions
from recbook.evaluation.census import Facts
from recbook.evaluation.latest_fifth import ticks_a_second
from recbook.models import EASE, IALS, FuzzyCF, ItemKNN, Model
from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN
from recbook.models.order import RecentEASE
from recbook.own_data.presets import settings_to_try
from recbook.ranking import blocks

Features = dict[str, np.ndarray]  # each is users × candidates
PAPERS: dict[str, tuple[str, type[Model]]] = {
    "fuzzy-cf": ("fuzzy-cf", FuzzyCF), "plain-cf": ("fuzzy-cf", FuzzyCF),
    "item2vec": ("item2vec", Item2Vec), "dmf": ("dmf", DMF), "mfm-hnn": ("mfm-hnn", MFMHNN),
}  # fmt: skip
HALF_LIVES, WINDOWS = (3, 15), (7, 60)  # in items, and in days
SOON = 10  # an item follows another if it comes within this many rows
MADE_UP_RATINGS = 10  # that pull an item's mean towards the overall one


@dataclass(eq=False)
class Evidence:
    """Candidates for `users`, who have `had`. The models learn from `rows`, which is the same
    table unless we leak on purpose. A user asks at the time in `now`."""

    rows: Interactions
    had: Interactions
    items: pd.DataFrame | None
    users: np.ndarray
    now: np.ndarray
    regularisation: float
    size: int

    def __post_init__(self) -> None:
        self.ease = EASE(regularisation=self.regularisation).fit(self.rows)
        size, found = min(self.size, self.rows.n_items), []
        for part in blocks(len(self.users), self.rows.n_items):
            scores = self.ease.scores(self.users[part])
            scores[:, self.rows.like_counts == 0] = -np.inf
            scores[self.had.cells_of(self.users[part])] = -np.inf
            best = np.sort(np.argpartition(-scores, size - 1)[:, :size])
            found.append((best, np.take_along_axis(scores, best, axis=1)))
        self.candidates, retrieved = map(np.concatenate, zip(*found))
        self.real = np.isfinite(retrieved)  # a user may lack fewer items than that
        self.retrieved = np.where(self.real, retrieved, 0)
        self.by_paper: dict[str, Features] = {}

    def scored_by(self, name: str, model: Model) -> Features:
        model.fit(self.rows, self.items)
        scores = [
            model.candidate_scores(self.users[part], self.candidates[part])
            for part in blocks(len(self.users), self.rows.n_items)
        ]
        return _raw_and_relative(name, np.concatenate(scores))

    @cached_property
    def without_time(self) -> Features:
        rows, shape = self.rows, self.candidates.shape
        ials = IALS(**settings_to_try("ials", Facts.of(rows, None), 1)[0])
        length = np.log1p(self.had.user_counts[self.users, None])
        return {
            **_raw_and_relative("EASE", self.retrieved),
            **self.scored_by("iALS", ials),
            **self.scored_by("ItemKNN", ItemKNN()),
            "the user's rows": np.broadcast_to(length, shape),
        }

    @cached_property
    def of_order(self) -> Features:
        """From the order of the users' items, whatever the dates."""
        found: Features = {}
        for half_life in HALF_LIVES:
            recent = RecentEASE(
                regularisation=self.regularisation, half_life=half_life
            )
            found |= self.scored_by(f"recent EASE {half_life}", recent)
        liked, follows = self.rows.liked, _follows(self.rows.liked)
        latest = liked.matrix(0.5 ** (liked.ages / 3) * (liked.ages < SOON))
        latest.eliminate_zeros()
        sums = [
            np.take_along_axis(
                (latest[self.users[part]] @ follows).toarray(), self.candidates[part], axis=1
            )
            for part in blocks(len(self.users), liked.n_items)
        ]  # fmt: skip
        return found | _raw_and_relative("follows", np.concatenate(sums))

    @cached_property
    def of_dates(self) -> Features:
        """Each counts only the rows that came before the user asks."""
        found = {f"{days} days": np.log1p(self._sums(-days, 0)) for days in WINDOWS}
        rows, ratings = self._sums(-np.inf, 0), self.rows.ratings
        stars = self._sums(-np.inf, 0, ratings - ratings.mean()) / (
            rows + MADE_UP_RATINGS
        )
        return found | {"so far": np.log1p(rows), "stars so far": stars}

    @cached_property
    def of_the_future(self) -> Features:
        """The mistake: other users' rows from after the user asks."""
        return {
            f"next {days} days": np.log1p(self._sums(0, days)) for days in WINDOWS
        }

    def of_paper(self, name: str) -> Features:
        """The scores of a paper's model, with the settings that `recbook train` gives it."""
        if name not in self.by_paper:
            facts, (preset, kind) = Facts.of(self.rows, self.items), PAPERS[name]
            settings = settings_to_try(preset, facts, 1)[0]
            if name == "plain-cf":
                settings["method"] = "none"
            if (
                name == "dmf" and facts.has_stars
            ):  # reading the stars is that paper's idea
                settings |= {"inputs": "ratings", "loss": "nce"}
            self.by_paper[name] = self.scored_by(name, kind(**settings))
        return self.by_paper[name]

    def _sums(
        self, start: float, end: float, values: np.ndarray | None = None
    ) -> np.ndarray:
        """Count each candidate's rows after `start` and up to `end`, in days from now.

        With a value for each row, add those up instead.
        """
        rows = self.rows
        assert rows.times is not None
        day, moments = (
            86_400 * (ticks_a_second(rows.times) or 1),
            np.sort(rows.times),
        )
        span = len(moments) + 1
        keys = rows.items * span + moments.searchsorted(rows.times)
        order = keys.argsort()
        running = np.append(
            0, np.cumsum(np.ones(len(rows)) if values is None else values[order])
        )

        def until(days: float) -> np.ndarray:
            place = moments.searchsorted(self.now + days * day, "right")
            return running[
                keys[order].searchsorted(self.candidates * span + place[:, None])
            ]

        return until(end) - until(start)


def _raw_and_relative(name: str, scores: np.ndarray) -> Features:
    """The scores, and how far each stands out among its user's candidates."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    spread = np.maximum(centred.std(axis=1, keepdims=True), 1e-9)
    return {name: scores, f"{name}, relative": centred / spread}


def _follows(rows: Interactions) -> sparse.csr_array:
    """Items × items: for each row of the first, how often the second came soon after."""
    order = rows.in_time_order(np.random.default_rng(0))
    users, items, pairs = rows.users[order], rows.items[order], []
    for gap in range(1, SOON + 1):
        same = users[:-gap] == users[gap:]
        pairs.append(np.stack([items[:-gap][same], items[gap:][same]]))
    first, second = np.hstack(pairs)
    shares = 1 / (rows.item_counts[first] + SOON)
    return sparse.csr_array((shares, (first, second)), (rows.n_items, rows.n_items))


def with_titles_as_text(items: pd.DataFrame | None) -> pd.DataFrame | None:
    """A shop's product names are the only text that its set has."""
    return None if items is None else items.assign(text=items["title"])
