"""The sets, the test and the searches, which both result pages use."""

from dataclasses import replace
from typing import Any

from eals import EALS
from matching import NeuMF

from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.evaluation.search import variants
from recbook.models import ItemKNN, Model, Popularity
from recbook.models.dmf import DMF
from recbook.reproduction.lab import Lab, Trial

SEEDS = {"ml-100k": 5, "ml-1m": 3, "amazon-music": 5, "amazon-movies-sample": 5}
RATES = [1e-3, 3e-3, 1e-2]
MAX_EPOCHS, WIDEN = 500, 3
UNTIL_DONE, BRISK = LeaveOneOut(patience=20), LeaveOneOut(patience=10)
RELEASE = DMF(
    activations="release", start="release", sampling="epoch", clip=1.5,
    batch_size=2**15,
)  # fmt: skip


def economical(name: str) -> LeaveOneOut:
    """An epoch of ML-1M costs ten times as much as one of the other sets."""
    return BRISK if name == "ml-1m" else UNTIL_DONE


def _best_rate(
    lab: Lab, name: str, protocol: LeaveOneOut, model: DMF, rates: list[float]
) -> DMF:
    grid = variants(model, learning_rate=rates)
    best = lab.tune(name, protocol, grid, "ndcg", seeds=1, widen=WIDEN)[0]
    assert isinstance(best, DMF)
    return best


def as_equations(
    lab: Lab, name: str, epochs: int = MAX_EPOCHS, **settings: Any
) -> Trial:
    model = DMF(batch_size=2**15, epochs=epochs, **settings)
    if name == "ml-1m":  # the search runs on batches four times as large
        model = replace(model, batch_size=2**18)
        best = _best_rate(lab, name, BRISK, model, [3e-4, 1e-3, 3e-3])
        best = replace(best, batch_size=2**16, learning_rate=best.learning_rate / 2)
    else:
        best = _best_rate(lab, name, UNTIL_DONE, model, RATES)
    return Trial(name, UNTIL_DONE, best, SEEDS[name])


def as_release(
    lab: Lab, name: str, epochs: int = MAX_EPOCHS, **settings: Any
) -> Trial:
    """The release's towers, with a first layer of 128."""
    model = replace(RELEASE, epochs=epochs, **settings)
    if name == "ml-1m":  # too slow to search
        model = replace(model, batch_size=2**16, learning_rate=1e-3)
        return Trial(name, BRISK, model, 1)
    return Trial(name, BRISK, _best_rate(lab, name, BRISK, model, RATES), 3)


def as_wide_release(lab: Lab, name: str, epochs: int = MAX_EPOCHS) -> Trial:
    """With the release's own first layer, and smaller batches."""
    model = replace(RELEASE, widths=(300, 64), batch_size=2**13, epochs=epochs)
    best = _best_rate(lab, name, BRISK, model, [2.5e-4, 5e-4, 1e-3])
    return Trial(name, UNTIL_DONE, best, 3)


def readings(lab: Lab, name: str, epochs: int = MAX_EPOCHS) -> dict[str, Trial]:
    found = {
        "The equations": as_equations(lab, name, epochs),
        "The release": as_release(lab, name, epochs),
    }
    if name in ("ml-100k", "amazon-music"):
        found["The release, wide"] = as_wide_release(lab, name, epochs)
    return found


def validation_scores(lab: Lab, trials: dict[str, Trial]) -> dict[str, float]:
    """Each reading's score in its own search."""
    searched = {}
    for label, trial in trials.items():
        model, protocol = trial.model, BRISK
        assert isinstance(model, DMF)
        if model.activations == "paper":
            protocol = economical(str(trial.dataset))
            if trial.dataset == "ml-1m":
                rate = 2 * model.learning_rate
                model = replace(model, batch_size=2**18, learning_rate=rate)
        searched[label] = Trial(
            trial.dataset, replace(protocol, validation=True), model, 1
        )
    found = lab.run("tuning", searched, recheck=[]).column("ndcg")
    return {label: score.value for label, score in found.items()}


def strongest(lab: Lab, name: str, epochs: int = MAX_EPOCHS) -> Trial:
    """The reading that validation prefers."""
    trials = readings(lab, name, epochs)
    scores = validation_scores(lab, trials)
    return trials[max(scores, key=scores.__getitem__)]


def rivals(lab: Lab, name: str, epochs: int = MAX_EPOCHS) -> dict[str, Model]:
    """The paper's baselines."""

    def tuned(model: Model, **choices: list) -> Model:
        """Search one setting after another, each with the earlier ones at their best."""
        for setting, values in choices.items():
            grid = variants(model, **{setting: values})
            model = lab.tune(name, economical(name), grid, "ndcg", 1, widen=WIDEN)[
                0
            ]
        return model

    return {
        "ItemPop": Popularity(),
        "ItemKNN": tuned(ItemKNN(shrinkage=100), neighbours=[30, 100, 300]),
        "eALS": tuned(
            EALS(regularisation=10, epochs=epochs),
            unseen_weight=[0.1, 0.2, 0.4],
            regularisation=[5, 10, 20],
        ),
        "NeuMF-p": tuned(
            NeuMF(epochs=epochs),
            learning_rate=RATES,
            pretraining_epochs=[5, 10, 20],
        ),
    }
