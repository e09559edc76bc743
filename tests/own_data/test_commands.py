import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import recbook
from recbook.cli import main
from recbook.cli.own_data import MODEL_NAMES
from recbook.errors import RecbookError
from recbook.own_data.presets import MODELS

HOSTILE = "<script>alert(1)</script> $x^$ **b** {{7*7}}"


@pytest.fixture
def files(planted, tmp_path, monkeypatch):
    """About 200 rows, and their catalogue."""
    monkeypatch.chdir(tmp_path)
    rows = planted.interactions.to_frame()
    rows[rows.user.str.fullmatch(r"[ab][1-9]")].to_csv("rows.csv", index=False)
    items = planted.items.assign(genres=planted.items.genres.str.join("|"), title=HOSTILE)
    items.to_csv("items.csv", index_label="item")
    return tmp_path


@pytest.fixture
def run(capfd):
    def command(line, status=0):
        assert main(line.split()) == status
        return capfd.readouterr()

    return command


def test_help_imports_nothing_heavy_and_lists_every_model():
    code = "import sys, recbook.cli; assert not {'torch', 'pandas', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(MODELS) == MODEL_NAMES


@pytest.mark.parametrize("name", MODEL_NAMES[1:])
def test_defaults_find_the_taste_in_200_rows(files, run, name):
    out, err = run(f"recommend rows.csv --items items.csv --model {name} -n 2")
    lists = pd.read_csv(io.StringIO(out))
    assert list(lists) == ["user", "item", "rank", "score"]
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


@pytest.mark.parametrize("name", MODEL_NAMES)
@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_data_gives_finite_scores_or_a_reason(name, shape):
    rows = pd.DataFrame(DEGENERATE[shape], columns=["user", "item"])
    rows = rows.assign(rating=np.arange(len(rows)) - 1, review="fine fine")
    items = pd.DataFrame({"item": list("xyz"), "genres": "one"})
    if (name, shape) == ("fuzzy-cf", "one row"):
        with pytest.raises(RecbookError, match="not all the same"):
            recbook.recommend(rows, name, items=items)
        return
    lists = recbook.recommend(rows, name, items=items)
    assert np.isfinite(lists.score).all()
    assert lists.merge(rows, on=["user", "item"]).empty
    if shape == "all but one":
        assert lists[["user", "item"]].values.tolist() == [["a", "x"]]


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
        ("recommend rows.csv --model ease --user nobody -o old.csv", "Unknown user 'nobody'"),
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
        ("compare old.csv -o old.html", "Too little data"),
        ("recommend wide.csv --model ease -o old.csv", "20,000 items, not 20,001. The model ials"),
    ],
)
def test_a_failure_is_one_line_and_leaves_files_whole(files, run, line, message):
    for name in ("old.csv", "old.html"):
        (files / name).write_text("user,item\na,x\n")
    pd.DataFrame({"user": "a", "item": range(20_001)}).to_csv("wide.csv")
    before = {path: path.read_bytes() for path in files.iterdir()}
    out, err = run(line, status=1)
    assert not out
    assert err.splitlines()[-1].startswith("recbook: ") and message in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_a_private_output_stays_private(files, run):
    (files / "out.csv").touch(mode=0o600)
    run("recommend rows.csv --model popular -o out.csv")
    assert (files / "out.csv").stat().st_mode & 0o777 == 0o600


def test_the_report_is_one_page_in_which_titles_stay_text(files, run):
    pd.read_csv("items.csv").drop(columns="text").to_csv("it'ems.csv", index=False)
    run("compare rows.csv --items it'ems.csv --models ease fuzzy-cf mfm-hnn")
    source = (files / "report.html").read_text()
    page = BeautifulSoup(source, "html.parser")
    assert not page.select("script, link, iframe, a") and str(files) not in source
    assert all(image["src"].startswith("data:") and image["alt"] for image in page("img"))
    for part in (HOSTILE, "Kept 216 rows", "latest fifth", "mfm-hnn needs reviews", "Seconds"):
        assert part in page.get_text()


def test_the_conclusion_follows_the_data(planted):
    rows = planted.interactions.to_frame().query("item != 'hit'")
    assert "Start with `ease`" in recbook.compare(rows, models=["ease"]).conclusion()
    rows["item"] = np.random.default_rng(0).integers(60, size=len(rows))
    assert "No model clearly beats" in recbook.compare(rows, models=["ease"]).conclusion()
