"""The slice of `ml-latest-small` that the assignments train on. Using it needs NumPy alone."""

import sys
from dataclasses import dataclass

import numpy as np

SOURCE, FILE = "ml-latest-small", "films.npz"
FILMS, FEWEST_RATINGS = 300, 20


@dataclass
class Films:
    ratings: np.ndarray  # users × films: stars, and 0 for none
    places: np.ndarray  # the same shape: 1 for a user's first rating, 2 for the next, ...
    genres: np.ndarray  # films × genres: 0 or 1
    genre_names: np.ndarray
    titles: np.ndarray  # the most rated first

    def find(self, words: str) -> int:
        """The most rated film with all these words in its title."""
        for film, title in enumerate(self.titles):
            if all(word in title.lower() for word in words.lower().split()):
                return film
        raise ValueError(f"No title holds {words!r}. `films.titles` lists all {len(self.titles)}.")

    def row(self, *titles: str) -> np.ndarray:
        """A new user's 0/1 row."""
        return np.isin(np.arange(len(self.titles)), [self.find(t) for t in titles]).astype(float)

    def show(self, heading: str, films: np.ndarray) -> None:
        print(heading, *self.titles[films], sep="\n  ")

    def histories(self) -> list[np.ndarray]:
        """Each user's films, oldest first."""
        return [np.argsort(row)[-np.count_nonzero(row) :] for row in self.places]


def load_films() -> Films:
    if sys.platform == "emscripten":  # the site brings them along
        return Films(**np.load(f"/course/{FILE}"))
    from recbook.data import load
    from recbook.data.catalogue import genre_flags

    dataset = load(SOURCE)
    data, catalogue = dataset.interactions, dataset.items
    assert catalogue is not None
    top = np.argsort(-data.item_counts, kind="stable")[:FILMS]
    data = data[np.isin(data.items, top)]
    users = data.user_counts >= FEWEST_RATINGS
    places = data.matrix(data.user_counts[data.users] - data.ages)
    ratings, places = (table[:, top].toarray()[users] for table in (data.rated, places))
    films = catalogue.loc[data.item_ids[top]]
    flags = genre_flags(films)
    names = flags.columns.to_numpy(str), films.title.to_numpy(str)
    return Films(ratings.astype(float), places.astype(int), flags.to_numpy(float), *names)
