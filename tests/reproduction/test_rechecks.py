from dataclasses import dataclass, replace

import pytest

from recbook.errors import RecbookError
from recbook.evaluation.held_out import HeldOutVisits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.evaluation.protocols import Census, RatingFolds
from recbook.models import IALS, Biases, FuzzyCF
from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN
from recbook.reproduction import fingerprints, rechecks
from recbook.reproduction.lab import Lab, Trial
from recbook.reproduction.project import CONTEXT_VARIABLE, Context
from recbook.reproduction.record_files import Record
from recbook.reproduction.runs import Run

SWITCHES = [
    (DMF(), [{"negatives": 5}, {"loss": "ce"}, {"inputs": "scrambled"}, {"sampling": "epoch"}]),
    (Item2Vec(engine="windows", subsample=None), [{"cbow": True}, {"negatives": 5}, {"window": 4}]),
    (MFMHNN(item_penalty=300), [{"scramble": "items"}, {"text": "bag"}, {"rounds": 2}]),
    (FuzzyCF(clusters=2), [{"centred": False}, {"shuffled": True}]),
]


@pytest.mark.parametrize(("model", "changes"), SWITCHES, ids=lambda m: type(m).__name__)
def test_a_fingerprint_repeats_and_tells_settings_apart(planted, model, changes):
    def take(**change):
        return fingerprints.take(replace(model, **change), HeldOutVisits(), planted)

    recorded = take()
    assert take() == recorded
    for change in changes:
        assert fingerprints.gap(take(**change), recorded) > fingerprints.TOLERANCE, change


def test_a_protocol_that_trains_nothing_has_no_fingerprint(planted):
    assert fingerprints.take(Biases(), Census(), planted) == []


def test_kinds_differ_in_switches_but_not_in_numbers():
    def kind(protocol=RatingFolds(), **settings):  # noqa: B008
        return rechecks.kind_of(Run("ml-100k", protocol, DMF(**settings)))

    assert kind(negatives=1, widths=(8,)) == kind(negatives=3, widths=(16,))
    assert kind(RatingFolds(keep=0.1)) == kind(RatingFolds(keep=0.5))
    others = kind(), kind(inputs="ids"), kind(inputs="scrambled"), kind(RatingFolds(shuffle=True))
    assert len({*others, kind(widths=(8,)), kind(widths=(8, 8, 8))}) == 6


@pytest.mark.parametrize(
    ("recorded", "passes", "fails"), [(0.6, 0.639, 0.641), (0.03, 0.0359, 0.0361), (0, 0, 1e-4)]
)
def test_a_score_moves_by_no_more_than_its_tolerance_or_a_fifth(recorded, passes, fails):
    run = Run("ml-100k", RatingFolds(), DMF())
    record = Record(run.columns, "", {"table"}, {"hr": Measurement(recorded)})
    assert rechecks.check_scores(run, record, {"hr": Measurement(passes)})
    with pytest.raises(RecbookError, match="DMF left its record in 'table': hr is"):
        rechecks.check_scores(run, record, {"hr": Measurement(fails)})
    assert not rechecks.check_scores(run, record, {})  # nothing recomputed, so no mark


def test_a_row_whose_curves_were_not_recomputed_gets_no_mark(planted, monkeypatch):
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())
    model = IALS(factors=2, epochs=3)
    trials = {
        c: Trial(planted, LeaveOneOut(negatives=5, curves=c), model, 1) for c in (False, True)
    }
    Lab("toy", "full").run("curves", trials)
    assert Lab("toy").run("curves", trials, recheck=trials).marks == {False: "✓", True: ""}


@dataclass(kw_only=True)
class Switched(Biases):
    rarely_used: bool = False


def test_a_setting_that_is_never_retrained_is_still_checked(planted, monkeypatch):
    monkeypatch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())
    folds = RatingFolds(shuffle=True)
    trials = {on: Trial(planted, folds, Switched(rarely_used=on), 1) for on in (False, True)}
    Lab("toy", "full").run("errors", trials)
    assert Lab("toy").run("errors", trials).marks == {False: "✓", True: ""}

    def faulty(self):
        Biases._fit(self)
        self.item_bias *= 1.1 if self.rarely_used else 1

    monkeypatch.setattr(Switched, "_fit", faulty)
    monkeypatch.setattr("recbook.reproduction.runs.source_hash", lambda _: "edited")
    with pytest.raises(RecbookError, match=r"fingerprint is off.*rarely_used"):
        Lab("toy").run("errors", trials)
