"""The test and the search for each model's setting, which both pages use."""

from markov import MarkovChain
from next_item import NextItem

from recbook.evaluation.search import variants
from recbook.models import EASE, Model
from recbook.models.order import Attention, RecentEASE
from recbook.reproduction.lab import Lab

PUBLISHED, TEST = "ml-1m-ncf", NextItem(patience=2)


def tuned(lab: Lab, name: str, protocol: NextItem) -> dict[str, Model]:
    def best(model: Model, widen: int = 2, **choices: list[float]) -> Model:
        grid = variants(model, **choices)
        return lab.tune(name, protocol, grid, "ndcg", seeds=1, widen=widen)[0]

    ease = best(EASE(), regularisation=[80, 400, 2000])
    assert isinstance(ease, EASE)
    recent = RecentEASE(regularisation=ease.regularisation)
    dropouts = [0.05, 0.2] if name == PUBLISHED else [0.2, 0.5]
    return {
        "EASE": ease,
        "Markov chain": best(MarkovChain(), smoothing=[30, 300, 3000]),
        "Recent EASE": best(recent, half_life=[1.5, 4.5, 13.5]),
        "Attention": best(Attention(epochs=60), widen=0, dropout=dropouts),
    }
