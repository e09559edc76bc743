import numpy as np
import pandas as pd
import pytest

from recbook.data import load
from recbook.data.download import find
from recbook.data.readers import READERS, read_colon_table
from recbook.data.registry import REGISTRY
from recbook.data.tag_genres import genres_by_vote

SIZES = {
    "ml-100k": (100_000, 943, 1682),
    "ml-1m": (1_000_209, 6040, 3706),
    "ml-1m-ncf": (1_000_209, 6040, 3706),
    "ml-latest-small": (100_836, 610, 9724),
    "amazon-music": (46_468, 844, 18_813),
    "amazon-movies-sample": (57_019, 2579, 3107),
    "anime-sample": (419_943, 4714, 7157),
    "foursquare-nyc": (21_594, 3112, 3298),
    "foursquare-us": (277_405, 7642, 28_483),
    "amazon-instruments": (10_261, 1429, 900),
    "amazon-toys": (167_597, 19_412, 11_924),
    "lastfm-2k": (92_834, 1892, 17_632),
    # These two are our selections from the published sets.
    "ml-plots": (571_711, 6038, 3407),
    "online-retail": (266_226, 4335, 3659),
}


def local(name):
    if not find(name):
        pytest.skip(f"run `recbook data {name}` to test its reader")
    return load(name)


@pytest.mark.parametrize("name", REGISTRY)
def test_sizes_are_the_published_ones(name):
    data = local(name).interactions
    assert (len(data), data.n_users, data.n_items) == SIZES[name]


def test_published_candidates_start_with_an_item_of_the_user():
    dataset = local("ml-1m-ncf")
    candidates = dataset.candidates
    assert candidates.shape == (6040, 100)
    assert dataset.interactions.seen[np.arange(6040), candidates[:, 0]].all()
    assert (candidates[:, 1:] == candidates[:, :1]).any(axis=1).sum() == 156


def test_an_artist_takes_the_genre_that_most_of_its_tags_count_for():
    tags = [
        (1, "Folk Metal"),
        (1, "metal"),
        (1, "rock"),
        (2, "hip-hop"),
        (2, "popular"),
        (3, "pop"),
    ]
    tags += [(3, "indie rock"), (4, "seen live")]
    assert genres_by_vote(*map(pd.Series, zip(*tags))).to_dict() == {1: "Metal", 2: "Hip hop"}


def test_a_toys_phrases_stay_with_their_review():
    rows = local("amazon-toys").interactions.to_frame().set_index(["user", "item"]).text
    assert (rows != "").sum() == 149_877
    assert not rows.str.contains(r":-?\d").any()


def test_the_shops_baskets_hold_products_only():
    shop = local("online-retail")
    assert shop.baskets.item_ids.equals(shop.interactions.item_ids)
    assert not shop.items.title.str.fullmatch("Postage|Manual|Bank charges|Discount").any()


def test_quotes_in_tips_swallow_no_lines():
    texts = local("foursquare-nyc").interactions.texts
    lines = find("foursquare-nyc")["dataset_ubicomp2013_tips.txt"].read_bytes().splitlines()
    assert len(lines) == 10_377
    assert (texts != "").sum() == len({tuple(line.split(b"\t")[:2]) for line in lines})


def test_latin_1_keeps_its_accents(tmp_path):
    (tmp_path / "movies.dat").write_bytes("7::Été Bleu (1999)::Drama\n".encode("latin-1"))
    films = read_colon_table(tmp_path / "movies.dat", ["item", "title", "genres"])
    assert films.to_numpy().tolist() == [[7, "Été Bleu (1999)", "Drama"]]


def test_both_editions_of_ml_100k_read_alike(tmp_path):
    contents = {
        "u.data": b"5\t1\t3\t99\n",
        "u.item": "1|Été (1995)|||".encode("latin-1") + b"|0|0|0|0|1|1" + b"|0" * 13,
        "ml-100k.inter": b"u\ti\tr\tt\n5\t1\t3\t99\n",
        "ml-100k.item": "i\tt\ty\tg\n1\tÉté\t1995\tChildren's Comedy\n".encode(),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for names in (list(contents)[:2], list(contents)[2:]):
        dataset = READERS["ml-100k"]("ml-100k", {name: tmp_path / name for name in names})
        assert dataset.interactions.to_frame().to_numpy().tolist() == [[5, 1, 3, 99]]
        assert dataset.items.loc[1].tolist() == ["Été (1995)", ["Children's", "Comedy"]]
