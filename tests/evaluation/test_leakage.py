"""One property over every protocol: what is hidden from a model cannot reach it."""

from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from pkgutil import iter_modules
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from notebooks.item2vec.genres import GenreConsistency
from notebooks.mfm_hnn.visits import HeldOutVisits

import recbook.evaluation
from recbook.data import Dataset
from recbook.evaluation import metrics
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.evaluation.protocols import Protocol
from recbook.models import Mean, Popularity
from recbook.models.dmf import DMF
from recbook.models.loading import subclasses
from recbook.reproduction.project import import_chapter

for module in iter_modules(recbook.evaluation.__path__, "recbook.evaluation."):
    import_module(module.name)
CHAPTERS = map(import_chapter, Path(__file__).parents[2].glob("notebooks/*/"))
HOMES = "recbook.evaluation.", *CHAPTERS
SWITCHES = {
    "LeaveOneOut": [{"negatives": 5}, {"negatives": 5, "ties": "smallest", "peek": True}],
    "NextItem": [{"negatives": 5, **on} for on in ({}, {"shuffle": True}, {"moment": True})],
    "LatestFifth": [{}, {"moment": True}, {"pause": True}],
    "RatingFolds": [{}, {"shuffle": True, "keep": 0.5, "users": 0.7}],
    "HeldOutLikes": [{}, {"latest": True}, {"all_ratings": True}],
    "HeldOutVisits": [{}, {"keep": 0.5, "bands": True}],
}
KINDS = {
    kind.__name__: kind
    for kind in subclasses(Protocol)
    if kind.__module__.startswith(HOMES) and not isabstract(kind)
}
PROTOCOLS = [
    kind(**switch, validation=validation)
    for kind in KINDS.values()
    if kind.__name__ not in ("Census", "GenreConsistency")  # these hide no row
    for switch in SWITCHES.get(kind.__name__, [{}])
    for validation in (False, True)
]


def pairs(rows):
    return list(zip(rows.user_ids[rows.users], rows.item_ids[rows.items]))


def scored_rows(protocol, dataset, seed):
    """The rows that reach a metric, under this protocol or under its test."""
    with ExitStack() as stack:
        spies = [
            stack.enter_context(patch.object(metrics, name, wraps=getattr(metrics, name)))
            for name in ("rating_metrics", "per_user_metrics")
        ]
        for version in {protocol, replace(protocol, validation=False)}:
            version.measure(Mean(seed=seed), dataset)
    return {pair for spy in spies for call in spy.call_args_list for pair in pairs(call.args[0])}


def reaches_the_model(protocol, planted, seed):
    data = planted.interactions[np.random.default_rng(seed).permutation(len(planted.interactions))]
    data = replace(data, texts=np.full(len(data), "quiet patio", object))
    before = Dataset("", data, planted.items, baskets=data)
    scored = scored_rows(protocol, before, seed % 5)
    hidden = np.array([pair in scored for pair in pairs(data)])
    assert hidden.any()
    changed = replace(  # a like stays a like, since some protocols hide only those
        data, ratings=data.ratings + 0.25 * hidden, texts=np.where(hidden, "zebra", data.texts)
    )
    first, after = (
        protocol.split(dataset, seed % 5)
        for dataset in (before, Dataset("", changed, planted.items, baskets=changed))
    )
    return not (
        first.train.to_frame().equals(after.train.to_frame()) and first.items.equals(after.items)
    )


def test_the_chapters_protocols_are_found():
    assert {"RatingFolds", "LaterBaskets", "HeldOutVisits", "NextItem"} < KINDS.keys()


@pytest.mark.parametrize("protocol", [p for p in PROTOCOLS if p.metric == "ndcg"], ids=str)
def test_every_ranking_protocol_takes_any_metric_and_cut_off(planted, protocol):
    data = replace(planted, baskets=planted.interactions)
    found = {
        cutoff: replace(protocol, metric=f"recall@{cutoff}").measure(Popularity(), data)
        for cutoff in (2, 31)
    }
    assert found[2]["recall@2"].value < found[31]["recall@31"].value == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
@given(seed=st.integers(0, 1000))
@settings(max_examples=3)
def test_changing_the_hidden_rows_changes_nothing_that_the_model_is_given(planted, protocol, seed):
    assert not reaches_the_model(protocol, planted, seed)


def test_the_deliberate_leak_is_noticed(planted):
    assert reaches_the_model(HeldOutVisits(leak=True), planted, 0)


def test_the_genres_that_judge_a_model_are_kept_from_it(planted):
    assert GenreConsistency().split(planted).items is None


def test_which_item_is_the_answer_changes_no_training_step(table):
    others = [(user, item, 1, n) for user in "vw" for n, item in enumerate("ABCD")]
    others += [("x", item, 1, n) for n, item in enumerate("EFG")]
    vectors = []
    for answer in "CD":
        data = table(("u", "A", 1, 1), ("u", "B", 1, 2), ("u", answer, 1, 3), *others)
        model = DMF(widths=(4,), epochs=2)
        LeaveOneOut(negatives=1).measure(model, Dataset("", data), epochs=2)
        vectors.append(model.item_vectors)
    np.testing.assert_array_equal(*vectors)
