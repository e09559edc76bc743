import numpy as np
import pytest

from recbook.data import load
from recbook.data.download import find
from recbook.data.readers import READERS, read_colon_table
from recbook.data.registry import REGISTRY

SIZES = {
    "ml-100k": (100_000, 943, 1682),
    "ml-1m": (1_000_209, 6040, 3706),
    "ml-1m-ncf": (1_000_209, 6040, 3706),
    "ml-latest-small": (100_836, 610, 9724),
    "amazon-music": (46_468, 844, 18_813),
    "amazon-movies-sample": (57_019, 2579, 3107),
    "anime-sample": (419_943, 4714, 7157),
    "foursquare-nyc": (21_594, 3112, 3298),
    "amazon-instruments": (10_261, 1429, 900),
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
