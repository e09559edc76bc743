from dataclasses import dataclass, replace

import pytest
from notebooks.fuzzy_cf.folds import RatingFolds
from notebooks.mfm_hnn.visits import HeldOutVisits

from recbook.errors import RecbookError
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.models import IALS, Biases, FuzzyCF, Popularity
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


def test_dmfs_fingerprint_notices_gradients_that_are_never_cleared(planted, monkeypatch):
    recorded = fingerprints.take(DMF(), HeldOutVisits(), planted)
    monkeypatch.setattr("torch.optim.Adam.zero_grad", lambda _: None)
    found = fingerprints.take(DMF(), HeldOutVisits(), planted)
    assert fingerprints.gap(found, recorded) > 10 * fingerprints.TOLERANCE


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
    with pytest.raises(RecbookError, match="hr is no longer measured"):
        rechecks.check_scores(run, record, {})


@dataclass(kw_only=True)
class Fading(Popularity):
    """Right in its first epoch, and wrong after that."""

    epochs: int = 9

    def _fit(self):
        for epoch in range(self.epochs):
            self.counts = self.train.item_counts * (-1.0 if epoch else 1.0)
            yield


def test_only_the_audit_vouches_for_the_choice_of_epoch(planted, monkeypatch):
    run = Run(planted, LeaveOneOut(negatives=5), Fading())
    honest = Record(run.columns, "", {"table"}, run.execute(None).measurements)
    rechecks.audit(run, honest)
    late = run.execute(None, epochs=4).measurements | {"epochs": Measurement(4)}
    with pytest.raises(RecbookError, match="validation chooses epoch 1, not 4"):
        rechecks.audit(run, replace(honest, measurements=late))

    monkeypatch.setenv(CONTEXT_VARIABLE, Context(as_published=True).dumps())
    trials = {("Fading", "toy"): Trial(planted, run.protocol, run.model, 1)}
    Lab("toy", "full").run("table", trials)
    results = Lab("toy").run("table", trials)
    assert "✓" in repr(results.grid("hr")) and "✓" not in repr(results.grid("epochs"))
    checked = results.table({"HR": "hr", "Epochs": "epochs"}).details.frame.iloc[0]
    assert "✓" in checked["HR"] and "✓" not in checked["Epochs"]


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
    for profile in ("quick", "full"):
        with pytest.raises(
            RecbookError, match=r"fingerprint is off.*rarely_used.*--again Switched"
        ):
            Lab("toy", profile).run("errors", trials)
