"""MFM-HNN for a data set that has genres but no reviews."""

from collections.abc import Iterator
from dataclasses import dataclass

from recbook.models.mfm_hnn import MFMHNN


@dataclass(kw_only=True)
class GenresAsText(MFMHNN):
    def _fit(self) -> Iterator[None]:
        if self.items is not None:
            self.items = self.items.assign(
                text=self.items["genres"].map(sorted).str.join(" ")
            )
        return super()._fit()
