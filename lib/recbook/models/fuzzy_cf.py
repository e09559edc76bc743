"""Item-based collaborative filtering inside genre clusters (Verma, Mittal & Agarwal, 2013)."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy import sparse

from recbook.data import Interactions
from recbook.data.catalogue import genre_flags
from recbook.data.ids import order
from recbook.data.interactions import group_means
from recbook.errors import RecbookError
from recbook.models import clustering
from recbook.models.base import Ids
from recbook.models.families import RatingModel, refuse_large_square
from recbook.models.settings import Share

ROUND_OFF = 1e-5  # a float32 correlation this small is a true zero


@dataclass(frozen=True, eq=False)
class Cluster:
    films: np.ndarray
    similarity: np.ndarray  # films × films, 0 where two are not neighbours
    copies: int  # merged centres give several clusters with the same films


@dataclass(kw_only=True)
class FuzzyCF(RatingModel):
    """Cluster films by genre, predict within each cluster, and average over a film's clusters."""

    method: Literal["fcm", "kmeans", "none"] = "fcm"  # "none" is plain item-based CF
    clusters: PositiveInt = 8
    fuzzifier: Annotated[float, Field(gt=1)] = 2.0
    threshold: Share = 0.15  # the membership that puts a film in a cluster
    centred: bool = True  # average deviations from each film's mean, not raw ratings
    negative_weights: bool = False  # let negatively correlated films be neighbours
    min_shared: int = 2  # raters that two films need in common
    min_ratings: int = 5  # ratings that a user needs for personal predictions
    recluster_after: PositiveInt = 50  # films added by `add_films` before clustering is redone
    shuffled: bool = False  # the control: deal the same memberships to random films

    scores_new_items = True
    learnt = shareable = ("memberships", "film_means", "films_since_clustering")

    def _fit(self) -> None:
        refuse_large_square(self, self.train.n_items)
        self.films_since_clustering = 0
        self._cluster()
        self._average_films()
        member_sets = [tuple(np.flatnonzero(column)) for column in self.members.T]
        self.groups = [
            Cluster(np.array(films), self._pearson(np.array(films)), member_sets.count(films))
            for films in dict.fromkeys(member_sets)
            if films
        ]

    def _cluster(self) -> None:
        if self.method == "none":
            self.memberships = np.ones((self.train.n_items, 1))
            return
        flags = genre_flags(self.items)
        if len(absent := self.train.item_ids.difference(flags.index)):
            raise RecbookError(f"Item {absent.tolist()[0]!r} is not in `items`, so has no genres.")
        self.genres, points = flags.columns, flags.loc[self.train.item_ids].to_numpy()
        start = clustering.starting_centres(points, self.clusters, self.seed)
        if self.method == "fcm":
            self.partition = clustering.fuzzy_c_means(points, start, self.fuzzifier)
        else:
            self.partition = clustering.manhattan_k_means(points, start)
        self.memberships = self.partition.assign(points)
        if self.shuffled:
            self.memberships = np.random.default_rng(self.seed).permutation(self.memberships)

    @property
    def members(self) -> np.ndarray:
        """Films × clusters: above the threshold, or the film's top cluster, so none is left out."""
        members = self.memberships > self.threshold
        members[np.arange(len(members)), self.memberships.argmax(axis=1)] = True
        return members

    def _average_films(self) -> None:
        self.film_means = group_means(self.train.items, self.train.ratings, self.train.n_items)

    def _deviations(self, table: Interactions, users: np.ndarray) -> sparse.csr_array:
        """These users' ratings, less each film's mean."""
        rows = table.rated[users]
        rows.data = (rows.data - self.film_means[rows.indices]).astype(np.float32)
        return rows

    def _pearson(self, films: np.ndarray) -> np.ndarray:
        """All correlations among `films` as three matrix products: unrated cells are zeros."""

        def sums(users: np.ndarray) -> list[np.ndarray]:
            rated = self.train.seen[users][:, films].toarray()
            deviations = self._deviations(self.train, users)[:, films].toarray()
            return [deviations.T @ deviations, (deviations**2).T @ rated, rated.T @ rated]

        first, *rest = self._user_blocks()
        products, squares, shared = totals = sums(first)
        for users in rest:
            for total, part in zip(totals, sums(users)):
                total += part
        squares *= squares.T
        np.sqrt(np.maximum(squares, 1e-20, out=squares), out=squares)
        similarity = np.divide(products, squares, out=products)
        strength = np.abs(similarity) if self.negative_weights else similarity
        similarity *= (strength > ROUND_OFF) & (shared >= self.min_shared)
        np.fill_diagonal(similarity, 0)
        return similarity

    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rated = table.seen[users]
        values = self._deviations(table, users) if self.centred else table.rated[users]
        total, votes = np.zeros((2, self.train.n_items, len(users)), dtype=np.float32)
        for group in self.groups:
            strength = np.abs(group.similarity) if self.negative_weights else group.similarity
            weights = strength @ rated[:, group.films].T.toarray()
            weighted = group.similarity @ values[:, group.films].T.toarray()
            total[group.films] += group.copies * weighted / np.maximum(weights, ROUND_OFF)
            votes[group.films] += np.float32(group.copies) * (weights > 0)
        film_means = self.film_means.astype(np.float32)[:, None]
        ratings = total / np.maximum(votes, 1) + (film_means if self.centred else 0)
        covered = votes > 0
        new_films = self.train.item_counts == 0
        ratings[new_films] = self._new_film_ratings(table, users, new_films)
        covered[new_films] = True
        covered &= table.user_counts[users] >= self.min_ratings
        return np.where(covered, ratings, film_means).T, covered.T

    def _new_film_ratings(
        self, table: Interactions, users: np.ndarray, films: np.ndarray
    ) -> np.ndarray:
        """Films × users: the user's mean in each cluster, weighted by the film's memberships."""
        members = self.members.astype(float)
        counts, totals = table.seen[users] @ members, table.rated[users] @ members
        means = np.where(counts > 0, totals / np.maximum(counts, 1), table.user_means[users, None])
        return self.memberships[films] @ means.T

    def add_films(self, films: pd.DataFrame) -> Self:
        """Admit unrated films to the present clusters; after enough of them, cluster afresh."""
        known = self.train.item_ids.append(films.index)
        if known.has_duplicates:
            raise RecbookError(f"Film {known[known.duplicated()].tolist()[0]!r} is already known.")
        refuse_large_square(self, len(known))
        films, items = films.iloc[order(films.index)], pd.concat([self.items, films])
        if self.method == "none":
            memberships = np.ones((len(films), 1))
        else:
            flags = genre_flags(films).reindex(columns=self.genres, fill_value=0.0)
            memberships = self.partition.assign(flags.to_numpy())
        self.films_since_clustering += len(films)
        if self.films_since_clustering >= self.recluster_after:
            return self.fit(self.known, items)
        self._take(self.known.with_items(films.index), items)
        self.memberships = np.vstack([self.memberships, memberships])
        self._average_films()
        return self

    def recommend(self, user: Hashable, n: int = 10, among: Ids | None = None) -> pd.DataFrame:
        found, unknown = self.train.user_lookup.find([user])
        if not unknown:
            self._require_ratings(f"User {user!r}", self.train.user_counts[found[0]])
        return super().recommend(user, n, among)

    def scores_for(self, history: Interactions) -> np.ndarray:
        self._require_ratings("This history", len(history))
        return super().scores_for(history)

    def _require_ratings(self, who: str, given: int) -> None:
        if given < self.min_ratings:
            raise RecbookError(
                f"{who} has {given} ratings and needs {self.min_ratings} (min_ratings)."
            )

    def _weights(self, shared: bool = False) -> dict[str, Any]:
        found: dict[str, Any] = {"groups": [[g.films, g.similarity, g.copies] for g in self.groups]}
        if self.method != "none":
            partition = self.partition
            found["partition"] = [partition.centres, partition.memberships, partition.fuzzifier]
            found["genres"] = self.genres.tolist()
        return super()._weights(shared) | found

    def _restore(self, weights: dict[str, Any]) -> None:
        super()._restore(weights)
        self.groups = [Cluster(*group) for group in weights["groups"]]
        if self.method != "none":
            self.partition = clustering.Partition(*weights["partition"])
            self.genres = pd.Index(weights["genres"])

    def similarities(self, items: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(items), self.train.n_items))
        for group in self.groups:
            inside = np.isin(items, group.films)
            places = np.searchsorted(group.films, items[inside])
            rows[np.ix_(inside, group.films)] = group.similarity[places]
        return np.where(rows > 0, rows, -np.inf)

    def diagnostics(self) -> dict[str, float]:
        n_films, sizes = self.train.n_items, self.members.sum(axis=0)
        patterns, films = np.unique(self.members, axis=0, return_counts=True)
        all_pairs = max(n_films * (n_films - 1), 1)
        return {
            "distinct_centres": 1 if self.method == "none" else self.partition.distinct_centres,
            "clusters_per_film": sizes.sum() / n_films,
            # Shares of plain CF's work; the second counts a pair once, however often it meets.
            "similarities": (sizes * (sizes - 1)).sum() / all_pairs,
            "distinct_pairs": (films @ (patterns @ patterns.T) @ films - n_films) / all_pairs,
        }
