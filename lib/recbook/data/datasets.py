"""A reader for each data set in the registry."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from recbook.data.download import fetch
from recbook.data.interactions import Interactions

Files = dict[str, Path]
COLUMNS = ["user", "item", "rating", "time"]
ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Interactions, with whatever else their source knows."""

    name: str
    interactions: Interactions
    items: pd.DataFrame | None = None  # indexed by item id: `title`, `genres` (a list)
    candidates: np.ndarray | None = None  # a published test: per user, the answer then negatives


@cache
def load(name: str) -> Dataset:
    """The data set `name`, downloaded if need be. Rows keep the order of the file."""
    files = fetch(name)
    return READERS[name](name, files)


def read_colon_table(path: Path, names: list[str]) -> pd.DataFrame:
    """A MovieLens `::` file that holds text."""
    return pd.read_csv(path, sep="::", names=names, encoding="latin-1", engine="python")


def _catalogue(ids: pd.Series, titles: pd.Series, genres: pd.Series | list) -> pd.DataFrame:
    return pd.DataFrame({"item": ids, "title": titles, "genres": genres}).set_index("item")


def _ml_100k(name: str, files: Files) -> Dataset:
    if "u.data" in files:
        ratings = pd.read_csv(files["u.data"], sep="\t", names=COLUMNS)
        films = pd.read_csv(files["u.item"], sep="|", header=None, encoding="latin-1")
        names = np.array(ML_100K_GENRES.split())
        genres = [names[flags].tolist() for flags in films.iloc[:, 5:].to_numpy(bool)]
        items = _catalogue(films[0], films[1], genres)
    else:
        ratings = pd.read_csv(files["ml-100k.inter"], sep="\t", names=COLUMNS, header=0)
        columns = ["item", "title", "year", "genres"]
        films = pd.read_csv(
            files["ml-100k.item"], sep="\t", names=columns, header=0, dtype={"year": str}
        )
        titles = films.title + " (" + films.year + ")"
        items = _catalogue(films["item"], titles, films.genres.str.split())
    return Dataset(name, Interactions.from_frame(ratings), items)


def _ml_1m(name: str, files: Files) -> Dataset:
    # Splitting on one colon lets pandas use its fast parser; every other field is then empty.
    ratings = pd.read_csv(files["ratings.dat"], sep=":", usecols=[0, 2, 4, 6], header=None)
    films = read_colon_table(files["movies.dat"], ["item", "title", "genres"])
    items = _catalogue(films["item"], films.title, films.genres.str.split("|"))
    return Dataset(name, Interactions.from_frame(ratings.set_axis(COLUMNS, axis=1)), items)


def _ml_1m_ncf(name: str, files: Files) -> Dataset:
    whole = load("ml-1m")
    rows = pd.read_csv(files["ml-1m.test.negative"], sep="\t", header=None)
    rows[0] = rows[0].str.extract(r",(\d+)", expand=False).astype(int)
    # The file numbers items by their first appearance in ratings.dat.
    position_of_number = pd.unique(whole.interactions.items)
    candidates = position_of_number[rows.to_numpy()]
    return Dataset(name, whole.interactions, whole.items, candidates=candidates)


def _ml_latest_small(name: str, files: Files) -> Dataset:
    ratings = pd.read_csv(files["ratings.csv"], names=COLUMNS, header=0)
    films = pd.read_csv(files["movies.csv"])
    genres: list = [
        [] if text == "(no genres listed)" else text.split("|") for text in films.genres
    ]
    items = _catalogue(films.movieId, films.title, genres)
    return Dataset(name, Interactions.from_frame(ratings), items)


def _amazon_music(name: str, files: Files) -> Dataset:
    ratings = pd.read_csv(files["Amazon_ratings_Digital_Music_pruned.txt"], sep=" ", names=COLUMNS)
    return Dataset(name, Interactions.from_frame(ratings))


def _amazon_movies_sample(name: str, files: Files) -> Dataset:
    columns = ["row", "item", "user", "rating", "time"]
    ratings = pd.read_csv(
        files["reviews_sample_25.csv"], names=columns, header=0, dtype={"item": str}
    )
    ratings["time"] = pd.to_datetime(ratings.time, format="%m %d, %Y").dt.as_unit("s")
    return Dataset(name, Interactions.from_frame(ratings))


def _anime_sample(name: str, files: Files) -> Dataset:
    ratings = pd.read_csv(files["anime_ratings.dat"], sep="\t", names=COLUMNS[:3], header=0)
    shows = pd.read_csv(files["anime_info.dat"], sep="\t")
    genres: list = [text.split(", ") if text else [] for text in shows.genre.fillna("")]
    items = _catalogue(shows.anime_ids, shows["name"], genres)
    return Dataset(name, Interactions.from_frame(ratings), items)


def _foursquare_nyc(name: str, files: Files) -> Dataset:
    def read(part: str, names: list[str]) -> pd.DataFrame:
        path = files[f"dataset_ubicomp2013_{part}.txt"]
        return pd.read_csv(
            path, sep="\t", names=names, quoting=csv.QUOTE_NONE, encoding="latin-1", na_filter=False
        )

    pair = ["user", "item"]
    tips = read("tips", [*pair, "text"]).groupby(pair, as_index=False)["text"].agg(" ".join)
    visits = read("checkins", pair).drop_duplicates().merge(tips, how="outer")
    return Dataset(name, Interactions.from_frame(visits))


def _amazon_instruments(name: str, files: Files) -> Dataset:
    rows = pd.read_json(files["reviews_Musical_Instruments_5.json"], lines=True, dtype=False)
    rows = rows[["reviewerID", "asin", "overall", "unixReviewTime", "reviewText"]]
    return Dataset(name, Interactions.from_frame(rows.set_axis([*COLUMNS, "text"], axis=1)))


READERS: dict[str, Callable[[str, Files], Dataset]] = {
    "ml-100k": _ml_100k,
    "ml-1m": _ml_1m,
    "ml-1m-ncf": _ml_1m_ncf,
    "ml-latest-small": _ml_latest_small,
    "amazon-music": _amazon_music,
    "amazon-movies-sample": _amazon_movies_sample,
    "anime-sample": _anime_sample,
    "foursquare-nyc": _foursquare_nyc,
    "amazon-instruments": _amazon_instruments,
}
