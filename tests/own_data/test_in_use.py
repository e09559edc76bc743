"""A shop's model after its training: new products, stock, "bought together", handing it over."""

import io
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import recbook
from recbook.errors import RecbookError
from recbook.evaluation.intervals import Estimate, Measurement


@pytest.fixture
def shop(files):
    """Printers go with the right ink in an order; the wrong ink is bought apart, or sent back."""
    rows = [(f"c{n}", f"o{n}", item, 1, 1) for n in range(6) for item in ("printer", "ink")]
    rows += [(f"c{n}", f"p{n}", item, 1, 2) for n in range(6) for item in ("paper", "wrong ink")]
    rows += [(f"c{n}", f"r{n}", "wrong ink", -1, 3) for n in range(2)]
    rows += [("rare", "q1", item, 1, 1) for item in ("paper", "secret")]
    frame = pd.DataFrame(rows, columns=["customer", "order", "item", "quantity", "time"])
    frame.to_csv("shop.csv", index=False)
    return frame


def items(out, column="item"):
    return pd.read_csv(io.StringIO(out))[column].tolist()


@pytest.mark.parametrize("name", ["item-knn", "ease", "item2vec"])
def test_a_file_and_its_saved_model_agree_on_bought_together(shop, run, name):
    run(f"train shop.csv --model {name} -o shop.recbook")
    for command in ("similar", "recommend"):
        assert run(f"{command} shop.recbook").out == run(f"{command} shop.csv --model {name}").out
    assert recbook.load_model("shop.recbook").similar("printer")["item"].tolist() == ["ink"]


def test_unknown_items_are_passed_over_and_a_stranger_gets_popular_ones(shop, run):
    run("train shop.csv --model item-knn -o shop.recbook")
    out, err = run("recommend shop.recbook --liked printer new1 new2 --exclude gone")
    assert out == run("recommend shop.recbook --liked printer").out
    assert "'new1' and 1 more: passed over" in err and "'gone': passed over" in err
    for question in ("--liked new1", "--user stranger", "--user stranger --why"):
        out, err = run(f"recommend shop.recbook {question} -n 1")
        assert items(out) == ["paper"] and "Unknown" in err


def test_ids_come_from_a_file_and_may_be_the_only_ones_allowed(shop, files, run):
    (files / "stock.txt").write_bytes('\ufeffink\r\n\r\n"secret"\r\n'.encode())
    (files / "basket.txt").write_text("printer\n")
    ask = "recommend shop.csv --model item-knn --liked-from basket.txt"
    assert items(run(f"{ask} --only-from stock.txt").out) == ["ink", "secret"]
    assert items(run(f"{ask} --exclude-from stock.txt").out) == ["paper", "wrong ink"]
    out = run("similar shop.csv --model item-knn --item paper --only secret ink").out
    assert items(out, "neighbour") == ["secret"]
    (files / "stock.csv").write_text("sku,left\nink,0\n")
    assert "several columns" in run(f"{ask} --only-from stock.csv", status=1).err
    assert "is an input" in run(f"{ask} --only-from stock.csv -o stock.csv", status=1).err
    assert "knows none" in run(f"{ask} --only nothing", status=1).err


@pytest.mark.parametrize("name", ["ease", "recent-ease", "item-knn", "ials"])
def test_a_model_that_is_handed_over_shows_no_user(shop, files, run, name):
    assert (
        "1 items that only one" in run(f"train shop.csv --model {name} --no-users -o m.recbook").err
    )
    assert b"rare" not in (files / "m.recbook").read_bytes()
    assert "secret" not in run("similar m.recbook").out
    assert items(run("recommend m.recbook --liked printer").out)[0] in ("ink", "paper")
    assert items(run("similar m.recbook --item printer").out, "neighbour") == ["ink"]
    assert "without its users" in run("recommend m.recbook", status=1).err


def test_the_report_names_no_user(planted):
    rows = planted.interactions.to_frame()
    page = recbook.compare(rows.assign(user="secret-" + rows.user), models=["ease"]).to_html()
    assert "secret" not in page and "A third user" in page


@pytest.fixture(scope="module")
def sittings():
    """In a sitting people go round a ring of items. A week later they return to their own taste."""
    rng, rows = np.random.default_rng(0), []
    for user in range(300):
        taste = rng.permutation(12) + 100 + 12 * (user % 2)
        for week, own in enumerate(np.split(taste[:8], 2)):
            start = 10**9 + 7 * 86400 * week
            walk = (rng.integers(60) + np.arange(8)) % 60
            rows += [(user, item, start + 60 * n) for n, item in enumerate([*own, *walk])]
    return pd.DataFrame(rows, columns=["user", "item", "time"]).drop_duplicates(["user", "item"])


def test_the_advice_is_for_a_returning_customer_unless_asked_otherwise(sittings):
    later, now = (
        recbook.compare(sittings, models=["ease", "recent-ease"], same_sitting=asked)
        for asked in (False, True)
    )
    assert (later.advised, now.advised) == ("ease", "recent-ease")
    assert "come back after a pause" in later.conclusion()
    assert "also in the same sitting" in now.conclusion()
    once = recbook.compare(sittings[sittings.time < 10**9 + 86400], models=["ease"])
    assert "Too few users came back" in once.conclusion()


def test_a_lead_that_luck_could_give_the_best_of_several_is_explained(sittings):
    found = recbook.compare(sittings, models=["ease", "item-knn", "rp3beta"], trials=1)
    popular = found.ranked["popular"].pooled
    for name in ("ease", "item-knn", "rp3beta"):  # each leads by just over its own interval
        ahead = Measurement(popular.value + 0.021, popular.shifts + np.tile([-0.01, 0.01], 128))
        found.scores[name]["ndcg"] = Estimate({0: ahead})
    assert found.advised == "popular" and "would count as ahead. But of 3" in found.conclusion()


def test_a_column_of_dates_is_suggested_for_a_model_that_needs_times(sittings):
    rows = sittings.assign(when=pd.to_datetime(sittings.time, unit="s")).drop(columns="time")
    with pytest.raises(RecbookError, match=r"needs a column of times.*time=when"):
        recbook.compare(rows, models=["recent-ease"])


STOPPED = """
import os, signal, sys
from recbook.cli import main
{hook}
sys.exit(main(["recommend", "rows.csv", "--model", "popular", "-o", "out.csv"]))
"""
WHILE_WRITING = "os.fsync = lambda _: signal.raise_signal({number})"
WHILE_LOADING = """
class Interrupted:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialization failed") from None
sys.meta_path.insert(0, Interrupted())
"""


@pytest.mark.parametrize(
    "hook",
    [WHILE_WRITING.format(number=int(number)) for number in (signal.SIGHUP, signal.SIGTERM)]
    + [WHILE_LOADING.format(module=name) for name in ("recbook.cli.parser", "numpy")],
)
def test_being_stopped_leaves_no_file_and_no_traceback(files, hook):
    def heed_all():  # the tests may run under nohup, or in the background
        for number in (signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)

    before, command = set(files.iterdir()), [sys.executable, "-c", STOPPED.format(hook=hook)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=heed_all)
    assert done.returncode == 130 and done.stderr.endswith("recbook: stopped.\n")
    assert "Traceback" not in done.stderr and set(files.iterdir()) == before
