from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from notebooks.fuzzy_cf.folds import RatingFolds

from recbook.evaluation.intervals import Estimate, Measurement, mean_of
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.evaluation.search import variants
from recbook.models import IALS, Biases, Mean
from recbook.reproduction.claims import verdict
from recbook.reproduction.lab import Lab, Trial


@pytest.mark.parametrize(
    ("low", "high", "of_a_gain", "of_no_worse"),
    [
        (-9, -1, "does not hold", "does not hold"),
        (-6, -1, "does not hold", "inconclusive"),
        (-4, -1, "does not hold", "holds"),
        (-9, 0, "does not hold", "inconclusive"),
        (-1, 4, "no gain found", "holds"),
        (-21, 1, "no gain found", "inconclusive"),
        (1, 4, "real, but small", "holds"),
        (1, 8, "real, but small", "holds"),  # a wider interval earns nothing
        (1, 9, "holds", "holds"),
        (6, 9, "holds", "holds"),
        (0, 5, "inconclusive", "holds"),
        (-5, 9, "inconclusive", "inconclusive"),
    ],
)
def test_the_table_of_verdicts_at_a_size_of_5(low, high, of_a_gain, of_no_worse):
    verdicts = [verdict(low, (low + high) / 2, high, size) for size in (5, -5)]
    assert verdicts == [of_a_gain, of_no_worse]


def score(value, metric="ndcg", dataset="toy", error=0.0):
    return Estimate({0: Measurement(value, error * np.tile([-1.0, 1.0], 128))}, metric, dataset)


def judged(gain, **options):
    lab = Lab("toy")
    lab.claim("It is better", test="ours minus theirs", gain=gain, **options)
    return lab.log.claims[0]


@pytest.mark.parametrize(
    ("gain", "options", "expected"),
    [
        (score(0.52) - score(0.5), {}, ["0.0400", "0.0500", "real, but small"]),
        (score(0.52) - score(0.5), {"reported_gain": 0.025}, ["0.0400", "0.0250", "holds"]),
        (score(0.8, "mae") - score(0.78, "mae"), {}, ["0.0250", "0.0100", "holds"]),
        (score(200) - score(50), {"less_is_better": True}, ["0.7500", "0.0500", "holds"]),
        (score(0.49) - score(0.5), {"no_worse": True}, ["-0.0200", "-0.0500", "holds"]),
    ],
)
def test_a_gain_is_a_share_of_the_rivals_score(gain, options, expected):
    row = judged(gain, **options)
    assert [row["ours"], row["size"], row["verdict"]] == expected


def test_data_sets_count_by_their_relative_gains():
    sets = [
        score(o, dataset=n) - score(r, dataset=n) for n, o, r in [("a", 0.02, 0.01), ("b", 4, 5)]
    ]
    row = judged(mean_of(sets))
    assert (row["ours"], row["metric"], row["data"]) == ("0.4000", "NDCG@10", "a, b")
    assert row["by_data_set"] == "a 1.0000 ± 0.0000; b -0.2000 ± 0.0000"
    assert judged(mean_of(sets), finding="It helps.")["finding"] == (
        "It helps. The sets disagree: it gains on a, and loses on b."
    )


def test_an_inconclusive_verdict_says_what_would_decide_it():
    row = judged(score(1.02, error=0.025) - score(1))  # a margin of 0.049 must halve
    assert (row["verdict"], row["cause"][:13]) == ("inconclusive", "About 4 times")


def test_more_seeds_also_take_away_students_widening():
    gains = {seed: Measurement(gain) for seed, gain in enumerate([-0.1, 0, 0.1])}
    # (2 × 1.96 × 0.1 / √3 / 0.05)² is 20.5. With Student's 4.30 it would be 99.
    assert judged(Estimate(gains))["cause"] == "About 20 times the seeds would decide it."
    wild = {seed: Measurement(5 * gain.value) for seed, gain in gains.items()}
    assert "far too wide" in judged(Estimate(wild))["cause"]


def test_no_verdict_while_the_epoch_cap_ends_the_training(planted):
    lab, protocol = Lab("toy"), LeaveOneOut(negatives=15, patience=3)
    models = {cap: IALS(factors=2, regularisation=1, epochs=cap) for cap in (2, 60)} | {0: Mean()}
    hr = lab.run("", {k: Trial(planted, protocol, m, 2) for k, m in models.items()}).column("hr")
    capped, free = (judged(hr[cap] - hr[0]) for cap in (2, 60))
    assert (capped["verdict"], free["verdict"]) == ("inconclusive", "holds")
    assert capped["cause"] == "IALS was still improving at its epoch cap (planted)."


def test_no_verdict_while_a_choice_lies_at_an_edge(planted):
    def cause(lab, **change):
        folds, grid = RatingFolds(shuffle=True), variants(Biases(), regularisation=[1e-3, 1e-2])
        best = replace(lab.tune(planted, folds, grid, "mae", seeds=1)[0], **change)
        trials = {type(m): Trial(planted, folds, m, 2) for m in (best, Mean())}
        mae = lab.run("", trials).column("mae")
        return judged(mae[Mean] - mae[Biases])["cause"]

    assert (
        cause(Lab("toy"), sweeps=5)
        == "Biases's best value of regularisation lies at an edge of its grid (planted)."
    )
    assert "edge" not in cause(Lab("toy"), regularisation=3)


def test_further_tests_stand_under_their_claim_and_text_stays_text():
    lab = Lab("toy")
    for claim, test, main in [("<b>A", "old", True), ("B", "b", True), ("<b>A", "more", False)]:
        lab.claim(claim, test=test, gain=score(2) - score(1), main=main)
    lab.claim("<b>A", test="new")
    lab.claim("C", test="judged elsewhere", main=False)
    page = BeautifulSoup(lab.verdicts()._repr_html_(), "html.parser")
    words = [part.get_text(" ", strip=True) for part in page.select(".words")]
    assert words == ["B b NDCG@10 on toy", "<b>A new", "more NDCG@10 on toy", "C judged elsewhere"]
    assert len(page.select("svg")) == 2 and not page.select("b")
