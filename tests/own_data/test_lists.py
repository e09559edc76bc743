"""What is listed, from a data file and from a saved model."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import recbook
from recbook.errors import RecbookError


def baskets(**items):
    return pd.DataFrame([(u, i) for u in items for i in items[u].split()], columns=["user", "item"])


def table(out):
    return pd.read_csv(io.StringIO(out), dtype={"item": str})


@pytest.mark.parametrize("name", ["item-knn", "ease"])
def test_without_evidence_popular_items_are_listed_and_counted(name, capfd):
    rows = baskets(a="900 950", b="900 950", c="950", d="100", e="101", lone="777")
    lists = recbook.recommend(rows, name, user="lone", n=2)
    assert lists[["item", "score"]].values.tolist() == [["950", 0], ["900", 0]]
    assert "For 2 of 2 rows the model has no evidence" in capfd.readouterr().err
    assert recbook.similar(rows, name, item=777).empty


def test_a_dislike_is_no_vote_and_is_not_listed_back():
    rows = baskets(a="hated loved", b="hated loved", c="hated", d="hated fair", new="fair")
    rows["rating"] = [1, 5, 1, 5, 2, 5, 3, 1]
    assert recbook.recommend(rows, "popular", user="new")["item"].tolist() == ["loved", "hated"]
    kept = recbook.recommend(rows, "popular", user="new", dislike_below=1)
    assert kept["item"].tolist() == ["hated", "loved"]


def test_an_item_that_was_never_seen_can_be_offered(saved):
    path = saved("userId,jokeId,rating\n1,1,-7.8\n1,2,8.8\n1,3,99\n2,3,6.4\n")
    assert recbook.recommend(path, "popular", user=1, unseen=99)["item"].tolist() == ["3"]


def test_a_dataframe_its_file_and_what_was_read_give_the_same_lists(saved):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(1, 30, (300, 2)), columns=["user", "item"])
    path = saved(rows.sample(frac=1, random_state=0).to_csv())
    sources = rows, path, recbook.read(path)
    first, *others = (recbook.recommend(data, "bpr", user=2).to_csv() for data in sources)
    assert others == [first, first]


def test_similar_learns_from_orders():
    rows = baskets(a="pasta sauce soap", b="pasta sauce soap", c="pasta soap")
    rows["invoice"] = [1, 1, 2, 3, 3, 4, 5, 6]
    together = recbook.similar(rows, "item-knn", item="pasta", settings={"shrinkage": 0})
    assert together.neighbour.tolist() == ["sauce"]
    assert together.score[0] == pytest.approx(2 / (3 * 2) ** 0.5)
    by_user = recbook.similar(rows, "item-knn", item="pasta", columns={"order": ""})
    assert by_user.neighbour.tolist() == ["soap", "sauce"]


def test_item2vec_finds_neighbours_by_the_window_that_the_book_advises(files):
    found = recbook.similar("rows.csv", "item2vec", n=2)
    window = recbook.similar("rows.csv", "item2vec", n=2, settings={"engine": "windows"})
    pd.testing.assert_frame_equal(found, window)
    assert (found["item"].str[0] == found.neighbour.str[0]).mean() > 0.8


def test_excluded_items_leave_no_gap_in_a_list():
    rows = baskets(a="POST x y z", b="POST x y", c="POST x", d="w", e="POST")
    for lists in (
        recbook.recommend(rows, "popular", user="d", n=2, exclude=["POST"]),
        recbook.recommend(recbook.train(rows, "popular"), user="d", n=2, exclude=["POST"]),
        recbook.recommend(rows, "ease", user="e", n=2, exclude=["POST"]),
    ):
        assert lists[["item", "rank"]].values.tolist() == [["x", 1], ["y", 2]]


def test_why_names_the_item_that_adds_most():
    rows = baskets(a="tea cup", b="tea cup", c="tea cup pen", d="pen ink", me="tea pen", e="far")
    for whose in ({"user": "me"}, {"liked": ["tea", "pen"]}):
        lists = recbook.recommend(rows, "item-knn", why=True, **whose)
        because = dict(zip(lists["item"], lists.because.fillna("")))
        assert because == {"cup": "tea", "ink": "pen", "far": ""}


@pytest.mark.parametrize("name", ["ease", "ials"])
def test_a_saved_model_answers_as_its_data_file_does(files, run, name):
    training = f"rows.csv --items items.csv --model {name} --set regularisation=3"
    run(f"train {training} -o films.recbook")
    assert recbook.load_model("films.recbook").regularisation == 3
    for command, question in (
        ("recommend", "--user a1"),
        ("recommend", "--liked A1 A2" + " --why" * (name == "ease")),
        ("similar", "--item A3"),
    ):
        out = run(f"{command} films.recbook {question}").out
        assert out == run(f"{command} {training} {question}").out
        assert table(out).columns[-1] == "title" and table(out).title[0][5] in "Ah"
    assert "--set does not apply" in run("similar films.recbook --set factors=2", status=1).err


def test_asking_a_saved_model_imports_nothing_that_trains(files, run):
    run("train rows.csv --model ials -o films.recbook")
    code = (
        "import sys; from recbook.cli import main\n"
        "main(['recommend', 'films.recbook', '--user', 'a1'])\n"
        "assert not {'torch', 'implicit', 'gensim', 'joblib', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["item2vec", "bpr"])
def test_gensim_finds_the_same_neighbours_in_the_vectors(files, run, name):
    run(f"train rows.csv --model {name} -o films.recbook")
    run("vectors films.recbook -o vectors.txt")
    run("vectors films.recbook -o vectors.parquet")
    theirs = KeyedVectors.load_word2vec_format("vectors.txt")
    ours = recbook.similar("films.recbook", item="A3", n=1)
    assert theirs.most_similar("A3", topn=1)[0][1] == pytest.approx(ours.score[0], abs=1e-5)
    stored = pd.read_parquet("vectors.parquet").set_index("item").vector
    np.testing.assert_allclose(stored["A3"], theirs["A3"], rtol=1e-6)


def test_a_title_is_no_formula(files, run):
    (files / "shop.csv").write_text("user,item,name\na,1,=1+1\nb,2,Tea\n")
    assert table(run("recommend shop.csv --model popular --user b").out).title[0] == "'=1+1"


def test_a_user_and_a_history_exclude_each_other():
    with pytest.raises(RecbookError, match="not both"):
        recbook.recommend(baskets(a="x"), "popular", user="a", liked=["x"])
