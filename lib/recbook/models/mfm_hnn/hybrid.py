"""How MFM-HNN answers, which needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recbook.data import Interactions
from recbook.models.families import VectorModel
from recbook.models.mfm_hnn.hybrid_settings import HybridSettings


@dataclass(kw_only=True)
class MFMHNN(HybridSettings, VectorModel):
    """Autoencoders give the starting factors, a CNN learns the items' factors from their text,
    and weighted matrix factorisation refines the factors, with the CNN's output as their prior."""

    tolerance = 0.015  # the text network amplifies round-off a little
    scores_new_items = True
    learnt = (*VectorModel.learnt, "losses")

    def _fit(self) -> Iterator[None]:
        from recbook.models.mfm_hnn.schedule import Training

        self.training = Training(self)  # kept, so that its networks can be inspected
        for _ in self.training.epochs():
            self.user_vectors, self.item_vectors = self.training.learnt()
            self.losses = [self.training.losses["text"], self.training.losses["factors"]]
            yield

    def fold_in(self, history: Interactions) -> np.ndarray:
        return self._least_squares_user(history.items, self.confidence, self.user_penalty)

    def diagnostics(self) -> dict[str, float]:
        return {"text": self.losses[0], "factors": self.losses[1], "total": sum(self.losses)}
