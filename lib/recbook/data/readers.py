"""A reader for each data set in the registry."""

import csv
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pooch
import pyarrow

from recbook.atomic import write_atomically
from recbook.data.datasets import Dataset
from recbook.data.download import cache_folder, fetch
from recbook.data.interactions import Interactions
from recbook.data.tag_genres import genres_by_vote

Files = dict[str, Path]
COLUMNS = ["user", "item", "rating", "time"]
ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)


@cache
def load(name: str) -> Dataset:
    files = fetch(name)
    dataset = READERS[name](name, files)
    pyarrow.default_memory_pool().release_unused()  # parsing takes many times what it keeps
    return dataset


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


def _foursquare_us(name: str, files: Files) -> Dataset:
    """It comes in three parts: each user's earliest 70 %, next 10 % and latest 20 %.

    A row's time is the number of its part.
    """

    def read(part: str, names: list[str]) -> pd.DataFrame:
        return pd.read_csv(files[f"Foursquare_{part}.txt"], sep="\t", names=names)

    parts = (read(part, ["user", "item", "visits"]) for part in ("train", "tune", "test"))
    visits = pd.concat(part.assign(time=number) for number, part in enumerate(parts))
    places = read("poi_coos", ["item", "latitude", "longitude"]).set_index("item")
    return Dataset(name, Interactions.from_frame(visits), places)


def _amazon_instruments(name: str, files: Files) -> Dataset:
    rows = pd.read_json(files["reviews_Musical_Instruments_5.json"], lines=True, dtype=False)
    rows = rows[["reviewerID", "asin", "overall", "unixReviewTime", "reviewText"]]
    return Dataset(name, Interactions.from_frame(rows.set_axis([*COLUMNS, "text"], axis=1)))


def _amazon_toys(name: str, files: Files) -> Dataset:
    ratings = pd.read_csv(files["rating.txt"], names=COLUMNS, dtype={"item": str})
    lines = pd.Series(files["sentiment.txt"].read_text("utf-8").splitlines())
    phrases = lines.str.split(",", n=2, expand=True).set_axis(["user", "item", "text"], axis=1)
    # "paint:great:1" becomes "great paint".
    phrases["text"] = phrases["text"].str.replace(
        r"([^,:]*):([^,:]*):-?\d,?", r"\2 \1. ", regex=True
    )
    return Dataset(name, Interactions.from_frame(ratings.merge(phrases, how="left")))


def _ml_plots(name: str, files: Files) -> Dataset:
    """MovieLens 1M's ratings of 4 and above, for the films that have a plot."""
    whole, lines = load("ml-1m"), files["ml_plot.dat"].read_text("utf-8").split("\n")
    pairs = (line.split("::", 1) for line in lines if line)
    plots = {int(film): " ".join(words.replace("|", " ").split()) for film, words in pairs}
    rows = whole.interactions.to_frame()
    data = Interactions.from_frame(rows[(rows.rating >= 4) & rows["item"].isin(plots)])
    assert whole.items is not None
    return Dataset(name, data, whole.items.loc[data.item_ids].assign(text=data.item_ids.map(plots)))


def _lastfm_2k(name: str, files: Files) -> Dataset:
    """A listener's top artists. Play counts are no stars, so every row has the rating 1."""

    def read(part: str, encoding: str = "utf-8") -> pd.DataFrame:
        options = {"quoting": csv.QUOTE_NONE, "encoding": encoding, "na_filter": False}
        return pd.read_csv(files[f"{part}.dat"], sep="\t", **options)

    listens = read("user_artists")[["userID", "artistID"]].set_axis(COLUMNS[:2], axis=1)
    artists, tagged = read("artists"), read("user_taggedartists").merge(read("tags", "latin-1"))
    genre = genres_by_vote(tagged.artistID, tagged.tagValue).to_dict()
    genres = [[genre[artist]] if artist in genre else [] for artist in artists.id]
    items = _catalogue(artists.id, artists["name"], genres)
    return Dataset(name, Interactions.from_frame(listens), items)


def _r_table(path: Path) -> pd.DataFrame:
    """An R data frame. Reading one takes half a minute, so a copy is kept as Parquet."""
    copy = cache_folder() / f"{path.stem}-{pooch.file_hash(str(path))[:12]}.parquet"
    with suppress(OSError, ValueError):
        return pd.read_parquet(copy, page_checksum_verification=True)
    import rdata

    with warnings.catch_warnings(action="ignore"):  # it leaves R's times as seconds, and says so
        table = rdata.read_rda(path)[path.stem].rename(columns=str)
    write_atomically(copy, table.to_parquet(index=False, write_page_checksum=True))
    return pd.read_parquet(copy)


def _online_retail(name: str, files: Files) -> Dataset:
    """Known customers' purchases of products: no returns, postage or fees.

    A customer's row for a product has the time of the first purchase.
    """
    lines = _r_table(files["onlineretail.rda"])
    lines = lines[(lines.Quantity > 0) & lines.CustomerID.notna()]
    lines = lines[lines.StockCode.str.match(r"\d{5}")].sort_values("InvoiceDate", kind="stable")
    rows = pd.DataFrame({"item": lines.StockCode.astype("str"), "time": lines.InvoiceDate})
    customers, invoices = (
        Interactions.from_frame(rows.assign(user=who.astype(int)).drop_duplicates(COLUMNS[:2]))
        for who in (lines.CustomerID, lines.InvoiceNo)
    )
    titles = (
        lines.Description.astype("str").str.strip().str.capitalize().groupby(rows["item"]).last()
    )
    return Dataset(name, customers, titles.to_frame("title"), baskets=invoices)


READERS: dict[str, Callable[[str, Files], Dataset]] = {
    "ml-100k": _ml_100k,
    "ml-1m": _ml_1m,
    "ml-1m-ncf": _ml_1m_ncf,
    "ml-latest-small": _ml_latest_small,
    "amazon-music": _amazon_music,
    "amazon-movies-sample": _amazon_movies_sample,
    "anime-sample": _anime_sample,
    "foursquare-nyc": _foursquare_nyc,
    "foursquare-us": _foursquare_us,
    "amazon-instruments": _amazon_instruments,
    "amazon-toys": _amazon_toys,
    "ml-plots": _ml_plots,
    "lastfm-2k": _lastfm_2k,
    "online-retail": _online_retail,
}
