import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import recbook
from recbook.errors import RecbookError
from recbook.own_data.presets import MODELS


def test_help_imports_nothing_heavy():
    code = "import sys, recbook.cli; assert not {'torch', 'pandas', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", list(MODELS)[1:])
def test_defaults_find_the_taste_in_200_rows(files, run, name):
    out, err = run(f"recommend rows.csv --items items.csv --model {name} -n 2")
    lists = pd.read_csv(io.StringIO(out))
    assert list(lists) == ["user", "item", "rank", "score", "title"]
    assert (lists.title == "Film " + lists["item"]).all()
    assert len(lists) == 18 * 2
    own_taste = lists.user.str[0] == lists["item"].str[0].str.lower()
    assert own_taste.mean() > 0.55  # by chance, 6 of a user's 19 unseen films
    assert "user from 'user'" in err


DEGENERATE = {
    "one row": [("a", "x")],
    "one user": [("a", item) for item in "xyz"],
    "one item": [(user, "x") for user in "abc"],
    "no overlap": list(zip("abc", "xyz")),
    "all but one": [(u, i) for u in "abc" for i in "xyz"][1:],
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_data_gives_finite_scores_or_a_reason(name, shape):
    rows = pd.DataFrame(DEGENERATE[shape], columns=["user", "item"])
    rows = rows.assign(rating=np.arange(len(rows)) - 1, review="fine fine", time=range(len(rows)))
    items = pd.DataFrame({"item": list("xyz"), "genres": "one"})
    reasons = {("fuzzy-cf", "one row"): "not all the same"}
    reasons |= {("attention", s): "no order" for s in ("one row", "one item", "no overlap")}
    if (name, shape) in reasons:
        with pytest.raises(RecbookError, match=reasons[name, shape]):
            recbook.recommend(rows, name, items=items, dislike_below=-1)
        return
    lists = recbook.recommend(rows, name, items=items, dislike_below=-1)
    assert np.isfinite(lists.score).all()
    assert lists.merge(rows, on=["user", "item"]).empty
    if shape == "all but one":
        assert lists[["user", "item"]].values.tolist() == [["a", "x"]]


@pytest.mark.parametrize("name", ["recent-ease", "attention"])
def test_a_model_of_order_is_offered_only_where_there_are_times(planted, name):
    rows = planted.interactions.to_frame().drop(columns="time")
    with pytest.raises(RecbookError, match="needs a column of times"):
        recbook.recommend(rows, name)
    with pytest.raises(RecbookError, match=f"could be tested. {name}: .* column of times"):
        recbook.compare(rows, models=[name])
    conclusion = recbook.compare(rows, models=[name, "ease"]).conclusion()
    assert f"`{name}` was left out. {name} needs a column of times." in conclusion


def test_the_report_credits_no_paper_with_a_model_of_order(planted):
    page = recbook.compare(planted.interactions.to_frame(), models=["recent-ease"]).to_html()
    assert "chapter on order" in page and "From one of the book" not in page


def test_similar_and_the_python_call_agree(files, run):
    out, _ = run("similar rows.csv --model item-knn --item A3 -n 3")
    table = recbook.similar(pd.read_csv("rows.csv"), "item-knn", item="A3", n=3)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), table, atol=1e-5)
    assert list(table) == ["item", "neighbour", "rank", "score"]


def test_no_csv_cell_is_a_formula_and_other_formats_are_exact(files, run):
    ids = ["=1+1", "@SUM(A1)", "+1", "-x", "-5", "007", "a;=1", "b\r=1"]
    rows = pd.DataFrame({"user": ["=me", *["other"] * len(ids)], "item": ["seen", *ids]})
    rows.to_csv("odd.csv", index=False, quoting=csv.QUOTE_ALL)
    for suffix in ("csv", "json", "parquet"):
        run(f"recommend odd.csv --model popular --user =me -o out.{suffix}")
    written = pd.read_csv("out.csv", dtype=str)
    safe = {"'=1+1", "'@SUM(A1)", "'+1", "'-x", "-5", "007", "a;'=1", "b\r'=1"}
    assert (set(written.user), set(written["item"])) == ({"'=me"}, safe)
    assert {row["item"] for row in json.loads((files / "out.json").read_text())} == set(ids)
    assert set(pd.read_parquet("out.parquet")["item"]) == set(ids)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("similar rows.csv --model ease --item nothing -o old.csv", "Unknown item 'nothing'"),
        ("similar rows.csv --model popular -o old.csv", "no notion of similar"),
        ("recommend rows.csv --model fuzzy-cf -o old.csv", "needs genres"),
        ("recommend rows.csv --model mfm-hnn -o old.csv", "needs reviews"),
        ("recommend absent.csv --model ease -o old.csv", "No such file"),
        ("recommend old.csv --model ease -o ./old.csv", "is an input"),
        ("recommend rows.csv --model ease -o nowhere/out.csv", "Cannot write"),
        ("recommend rows.csv --model ease -o out.xlsx", "must end in"),
        ("recommend rows.csv --model ease --encoding klingon", "unknown encoding"),
        ("recommend rows.csv --model ease --date-format %Q", "bad directive"),
        ("recommend rows.csv --model ease --columns user,thing", "'thing' is none of"),
        ("recommend '~/old.csv' --model ease -o old.csv", "is an input"),
        ("recommend rows.csv --model ease -o /proc/out.csv", "Cannot write"),
        ("recommend rows.csv -o old.csv", "Name a model with --model"),
        ("recommend rows.csv --model ease --set lambda=3", "no setting 'lambda'. It has: regul"),
        ("recommend rows.csv --model ease --set regularisation=much", "should be a valid number"),
        ("train rows.csv --model bpr --set learning_rate=50 -o old.recbook", "diverged"),
        ("train rows.csv --model dmf --set widths=(10000000000000,) -o old.recbook", "of memory"),
        ("recommend rows.csv --model ials --why", "cannot say why"),
        ("recommend rows.csv --model dmf --device abacus", "abacus"),
        ("recommend old.recbook", "damaged, or is no saved model"),
        ("train rows.csv --model ease -o old.csv", "must end in one of: .recbook"),
        ("vectors rows.csv --model ease", "ease has no vectors"),
        ("compare old.csv -o old.html", "Too little data"),
        ("recommend wide.csv --model ease -o old.csv", "are fewer, not 20,001. The model ials"),
    ],
)
def test_a_failure_is_one_line_and_leaves_files_whole(files, run, monkeypatch, line, message):
    monkeypatch.setenv("HOME", str(files))
    for name in ("old.csv", "old.html", "old.recbook"):
        (files / name).write_text("user,item\na,x\n")
    pd.DataFrame({"user": range(20_001), "item": range(20_001)}).to_csv("wide.csv")
    before = {path: path.read_bytes() for path in files.iterdir()}
    out, err = run(line, status=1)
    assert not out
    assert err.splitlines()[-1].startswith("recbook: ") and message in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_a_private_output_stays_private(files, run):
    (files / "out.csv").touch(mode=0o600)
    run("recommend rows.csv --model popular -o out.csv")
    assert (files / "out.csv").stat().st_mode & 0o777 == 0o600


def shell(line, **environment):
    code = "import sys, recbook.cli; sys.exit(recbook.cli.main())"
    script = f'recbook() {{ "$PYTHON" -c "{code}" "$@"; }}; {line}'
    environment = os.environ | environment | {"PYTHON": sys.executable}
    return subprocess.run(["sh", "-c", script], env=environment, capture_output=True, text=True)


def test_a_pipe_is_read_and_a_log_is_added_to(files):
    (files / "log").write_text("before\n")
    done = shell("cat rows.csv | recbook compare /dev/stdin --models ease -o /dev/stdout >> log")
    assert done.returncode == 0, done.stderr
    assert (files / "log").read_text().startswith("before\n<!doctype html>")


def test_output_that_is_cut_short_is_a_failure(files):
    line = "ulimit -f 1; recbook recommend rows.csv --model popular > out.csv"
    done = shell(line, PYTHONUNBUFFERED="1")
    assert done.returncode == 1 and "File too large" in done.stderr
