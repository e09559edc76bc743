"""The search, the conclusion and the report."""

import os
import re
import signal
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import recbook
from recbook.errors import RecbookError
from recbook.evaluation.census import Facts
from recbook.evaluation.search import variants
from recbook.models import EASE, Model
from recbook.own_data.presets import MODELS, named_model, settings_to_try

HOSTILE = "<script>alert(1)</script> $x^$ **b** {{7*7}} " + "long " * 20 + "end"


@pytest.fixture(scope="module")
def rows(planted):
    """Every row counts, so that the two tastes share items."""
    return planted.interactions.to_frame().query("item != 'hit'").assign(rating=4)


@dataclass(kw_only=True)
class Guess(Model):
    """Knows the planted taste in `good_epoch` only."""

    epochs: int = 50
    good_epoch: int = 3

    def _fit(self):
        for self.epoch in range(1, self.epochs + 1):  # noqa: B020
            yield

    def scores(self, users):
        own = self.train.user_ids[users].str[0].str.upper().to_numpy()[:, None]
        return 1.0 + (own == self.train.item_ids.str[0].to_numpy()) * (
            self.epoch == self.good_epoch
        )


@dataclass(kw_only=True)
class Dice(Model):
    def _fit(self):
        pass

    def scores(self, users):
        return np.random.default_rng(self.seed).random((self.train.n_users, self.train.n_items))[
            users
        ]


def test_the_conclusion_follows_the_data(rows):
    text = recbook.compare(rows, models=["ease"]).conclusion()
    assert text.startswith("Start with `ease`. It is a linear model")
    noise = rows.assign(item=np.random.default_rng(0).integers(60, size=len(rows)))
    text = recbook.compare(noise, models=["ease"]).conclusion()
    assert "No model clearly beats it among those tested: `ease`. That says nothing of" in text
    assert "taste" not in text


def test_on_pure_noise_the_best_of_eight_seldom_wins():
    models, wins = {f"dice {n}": Dice(seed=n) for n in range(8)}, 0
    for seed in range(100):
        noise = np.random.default_rng(seed).integers(40, size=(500, 2))
        wins += (
            recbook.compare(pd.DataFrame(noise, columns=["user", "item"]), models=models).advised
            != "popular"
        )
    assert wins <= 5


def test_a_baseline_is_advised_unless_another_model_is_clearly_better(rows):
    assert recbook.compare(rows, models=[EASE(regularisation=20), "ease"]).advised == "ease"
    assert recbook.compare(rows, models=[Dice(), EASE(regularisation=20)]).advised == "EASE"


def test_settings_and_epochs_are_chosen_on_validation_data(rows):
    grid = variants(Guess(), good_epoch=[40, 3, 45, 46, 47])
    found = recbook.compare(rows, models=[grid, "ease"], metric="recall", cutoff=15)
    tried = found.tried()
    assert tried.model.value_counts().to_dict() == {"Guess": 5, "ease": 5}
    assert tried.query("chosen and model == 'Guess'").settings.tolist() == [
        {"epochs": 3, "good_epoch": 3}
    ]
    assert found.ranked["Guess"].value > 0.8  # 9 of a user's 11 films are of their own kind
    assert grid[1] == Guess() and "train" not in vars(grid[1])


def test_hidden_rows_change_no_choice(rows):
    latest = rows.groupby("user").time.rank(ascending=False) <= 2
    changed = rows.assign(rating=rows.rating.mask(latest & (rows.time % 2 == 0), 1))
    first, second = (
        recbook.compare(data, models=["ials"], trials=2, dislike_below=3)
        for data in (rows, changed)
    )
    pd.testing.assert_frame_equal(first.tried(), second.tried())
    assert first.ranked["ials"].value != second.ranked["ials"].value


@pytest.mark.parametrize("name", list(MODELS)[1:])
def test_every_model_has_a_like_search_that_starts_at_its_presets(planted, name):
    planted = Facts.of(planted.interactions, planted.items)
    grid = settings_to_try(name, planted, 8)
    assert len({str(named_model(name, planted, settings)) for settings in grid}) == 8
    assert named_model(name, planted, grid[0]) == named_model(name, planted)


def test_one_trial_keeps_the_presets(rows):
    found = recbook.compare(rows, models=["ials"], trials=1)
    assert found.tried().empty
    assert found.contenders["ials"].chosen == named_model(
        "ials", Facts.of(found.data.interactions, None)
    )


def test_the_command_trains_the_winner_with_its_settings(rows, files, run):
    rows.rename(columns={"user": "the buyer"}).to_csv("-it's $HOME.csv", index=False)
    options = {"columns": {"user": "the buyer"}, "unrated": -1, "exclude": ["A0"], "seed": 3}
    found = recbook.compare("-it's $HOME.csv", items="items.csv", models=["ials"], **options)
    run(found.conclusion().splitlines()[-1].removeprefix("    recbook "))
    trained = recbook.load_model("model.recbook")
    assert trained == found.contenders["ials"].chosen and trained.seed == 3
    assert "A0" not in trained.known.item_ids
    found = recbook.compare(rows, models=["ials"])
    call = found.conclusion().splitlines()[-1].strip()
    assert eval(call, {"recbook": recbook, "data": rows}) == found.contenders["ials"].chosen


def test_a_failure_or_a_killed_process_loses_only_its_own_model(rows):
    class Failing(Model):
        def __init__(self, fail):
            self.seed, self._fit = 0, fail

        def _fit(self): ...

        def scores(self, users): ...

    models = {
        "greedy": Failing(lambda: bytearray(2**60)),
        "buggy": Failing(lambda: 1 / 0),
        "killed": Failing(lambda: os.kill(os.getpid(), signal.SIGKILL)),
        "ease": "ease",
    }
    found = recbook.compare(rows, models=models, jobs=2)
    assert found.left_out == {
        "greedy": "It ran out of memory.",
        "buggy": "It failed with ZeroDivisionError: division by zero",
        "killed": "Its process was killed, most likely for lack of memory.",
    }
    alone = recbook.compare(rows, models=["ease"])
    assert found.ranked["ease"].value == pytest.approx(alone.ranked["ease"].value)


def test_buy_it_again_is_measured_on_the_whole_hidden_order():
    orders = [["tea", "cup"], ["tea"], ["tea", "pen"]]
    rows = [(u, i, n) for u in range(12) for n, order in enumerate(orders) for i in order]
    rows = pd.DataFrame([*rows, (99, "pen", 0)], columns=["user", "item", "time"])
    found = recbook.compare(rows, models=["popular"], cutoff=1)
    assert found.buy_it_again.value == found.ranked["popular"].value == 1
    found = recbook.compare(rows, models=["popular"])
    assert found.buy_it_again.value == pytest.approx(1 / (1 + 1 / np.log2(3)))
    assert "new items only, but 50% of the hidden rows repeat" in found.conclusion()


def test_latex_has_paired_differences_and_escaped_names(rows):
    found = recbook.compare(rows, models={"a_b & 5%": EASE(), "twin": EASE()})
    table = found.to_latex(against="twin")
    assert re.search(r"a\\_b \\& 5\\% & \$0\.\d+ \\pm 0\.0\d+\$ & \$\+0\.000 \\pm 0\.000\$", table)
    assert f"${found.ranked['popular'].value - found.ranked['twin'].value:.3f} " in table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["svd"]}, "Unknown model 'svd'"),
        ({"models": [EASE(), EASE(regularisation=1)]}, "Two models are called 'EASE'"),
        ({"metric": "auc"}, "Unknown metric"),
        ({"cutoff": 0}, "cutoff must be"),
    ],
)
def test_a_wrong_request_is_named(rows, options, message):
    with pytest.raises(RecbookError, match=message):
        recbook.compare(rows, **options)


def test_rows_of_one_moment_cannot_be_split(rows):
    with pytest.raises(RecbookError, match=r"differ in time.*--columns time="):
        recbook.compare(rows.assign(time=1))


def test_the_report_is_one_page_in_which_titles_stay_text(files, run):
    pd.read_csv("items.csv").drop(columns="text").assign(title=HOSTILE).to_csv("<b>.csv")
    run("compare rows.csv --items '<b>.csv' --models ease fuzzy-cf mfm-hnn")
    source = (files / "report.html").read_text()
    page = BeautifulSoup(source, "html.parser")
    assert not page.select("script, link, iframe, a, img") and str(files) not in source
    assert page.h2.text == "Conclusion" and page.select_one(".lists li").text == HOSTILE
    for part in ("Kept 216 rows", "latest fifth", "mfm-hnn needs reviews", "--items '<b>.csv'"):
        assert part in page.get_text()
    assert "centred=True, where the paper averages the raw ratings" in page.get_text()
    assert len(page.select(".model tbody tr")) == 2 * 4
