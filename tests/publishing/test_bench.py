"""A model from another code base, through `recbook split` and `recbook score`."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recbook.models
from recbook.cli import main
from recbook.data import Interactions, load
from recbook.models.order import RecentEASE
from recbook.publishing.bench import Bench

PAGE = Path(__file__).parents[2] / "book/your_scores.md"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gaps(output, model):
    """By metric: the difference from the model's record, and its margin."""
    found = {}
    for block in output.split("\n\n")[1:-1]:
        gap, margin = re.search(rf"(\S+) ± (\S+) +{model}\b", block).groups()
        found[block.partition(":")[0]] = float(gap), float(margin)
    return found


def test_the_manuals_page_runs_as_it_is_printed():
    path, printed = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", []
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        printed.append(subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True))
    same = gaps(printed[2], "Popularity")
    assert same.keys() == {"HR@10", "NDCG@10"}
    # A record keeps each resampled value in one byte, which leaves a trace of a margin.
    assert all(gap == 0 and margin < 0.001 for gap, margin in same.values())
    gap, margin = gaps(printed[3], "Popularity")["NDCG@10"]
    assert gap > margin > 0


@pytest.mark.parametrize(
    ("chapter", "kind"),
    [("dmf", recbook.models.EASE), ("order", RecentEASE), ("closing", recbook.models.EASE)],
)
def test_the_books_own_model_gets_its_record_back(chapter, kind, capfd):
    assert main(["split", chapter, "ml-100k", "-o", "split"]) == 0
    (record,) = (
        r for r in Bench.of(chapter, "ml-100k").records if r.columns["model"] == kind.__name__
    )
    train, validation, items = (
        pd.read_csv(f"split/{n}.csv") for n in ("train", "validation", "items")
    )
    shown = train if chapter == "closing" else pd.concat([train, validation])
    # The whole catalogue, in its order: it decides how rows of one moment are put in sequence.
    known = Interactions.from_frame(pd.concat([shown, items.assign(user=10**6, rating=5, time=0)]))
    known = known[: len(shown)]
    known = replace(known, dislike_below=3) if chapter == "closing" else known
    model = kind(**json.loads(record.columns["params"])).fit(known[: len(train)])
    scores = model.scores_from(known if chapter == "order" else model.known, np.arange(943))
    scores[known.seen[:943].nonzero()] = -np.inf
    wanted = scores >= np.sort(scores)[:, [-40]]
    if chapter != "closing":
        pairs = pd.read_csv("split/candidates.csv")
        assert pairs.groupby("user").size().eq(101).all()
        wanted[known.user_positions(pairs["user"]), known.item_positions(pairs["item"])] = True
    users, columns = wanted.nonzero()
    rows = {"User ID": known.user_ids[users], "item": known.item_ids[columns]}
    pd.DataFrame(rows).assign(score=scores[wanted]).sample(frac=1).to_csv("mine.csv", sep=";")
    capfd.readouterr()
    assert main(["score", "split", "mine.csv"]) == 0
    found = gaps(capfd.readouterr().out, kind.__name__)
    assert len(found) == (3 if chapter == "closing" else 4)
    assert np.abs(list(found.values())).max() <= kind.tolerance


def test_compare_runs_the_closing_chapters_test_and_search():
    load("ml-100k").interactions.to_frame().to_csv("films.csv", index=False)
    found = recbook.compare("films.csv", models=["ease"], same_sitting=True, trials=12, jobs=1)
    records = Bench.of("closing", "ml-100k").records
    (record,) = (r for r in records if r.columns["model"] == "EASE")
    recorded = record.measurements["ndcg"].value
    assert found.scores["ease"]["ndcg"].value == pytest.approx(recorded, abs=0.002)


@pytest.fixture
def pairs(capfd):
    assert main(["split", "dmf", "ml-100k", "-o", "split"]) == 0
    return pd.read_csv("split/candidates.csv").assign(score=0.5)


def test_a_missing_user_scores_zero_and_is_counted(pairs, capfd):
    pairs[pairs["user"] > 100].to_csv("mine.csv", index=False)
    assert main(["score", "split", "mine.csv"]) == 0
    out = capfd.readouterr().out
    assert "100 of the 943 tested users have no score" in out and "among all" not in out
    assert f"HR@10: {10 / 101 * 843 / 943:.4f}" in out  # all scores tie


def test_bad_scores_and_a_used_folder_are_named(pairs, fails):
    faults = {
        "Unknown user '0'": pairs.assign(user=pairs["user"] - 1),
        "User 1 and item": pd.concat([pairs, pairs[:1].assign(score=1)]),
        "line 2: 'score' is '', which is no score": pairs.assign(score=pairs.score[1:]),
        "no score column": pairs.drop(columns="score").assign(other=1),
    }
    for message, table in faults.items():
        table.to_csv("mine.csv", index=False)
        assert message in fails("score", "split", "mine.csv")
    pairs.to_csv("mine.csv")
    assert "not a folder that `recbook split` wrote" in fails("score", ".", "mine.csv")
    assert "is in use" in fails("split", "dmf", "ml-100k", "-o", "split")
    assert "closing, dmf, order" in fails("split", "item2vec", "ml-100k", "-o", "other")
    assert "only on" in fails("split", "dmf", "lastfm-2k", "-o", "other")
