"""The sets, the test and the search for DMF's rate, which both result pages use."""

from dataclasses import replace
from typing import Any

from recbook.evaluation.leave_one_out import LeaveOneOut
from recbook.evaluation.search import variants
from recbook.models.base import Model
from recbook.models.dmf import DMF
from recbook.reproduction.lab import Lab

SEEDS = {"ml-100k": 5, "ml-1m": 3, "amazon-music": 5, "amazon-movies-sample": 5}
RATES = [1e-3, 3e-3, 1e-2]
MAX_EPOCHS, WIDEN = 500, 3
UNTIL_DONE = LeaveOneOut(patience=20)


def economical(name: str) -> LeaveOneOut:
    """The test of the searches and of DMF's rivals. An epoch of ML-1M costs ten times as much."""
    return replace(UNTIL_DONE, patience=10) if name == "ml-1m" else UNTIL_DONE


def tuned_dmf(
    lab: Lab, name: str, epochs: int = MAX_EPOCHS, **settings: Any
) -> Model:
    large = name == "ml-1m"
    dmf = DMF(batch_size=2**18 if large else 2**15, epochs=epochs, **settings)
    grid = variants(dmf, learning_rate=[3e-4, 1e-3, 3e-3] if large else RATES)
    best = lab.tune(name, economical(name), grid, "ndcg", seeds=1, widen=WIDEN)[0]
    assert isinstance(best, DMF)
    if large:  # the search ran on batches four times as large
        return replace(best, batch_size=2**16, learning_rate=best.learning_rate / 2)
    return best
