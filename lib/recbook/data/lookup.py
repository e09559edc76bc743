"""Finding ids: as they are given, or else by their labels, so that 51 finds "51"."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from recbook.data.ids import label, labels
from recbook.errors import UnknownId
from recbook.progress import notify


@dataclass(eq=False)
class Lookup:
    ids: pd.Index
    kind: str  # "user" or "item"

    @cached_property
    def _by_id(self) -> dict[object, int]:
        return dict(zip(self.ids.tolist(), range(len(self.ids))))

    @cached_property
    def _by_label(self) -> dict[str, int]:
        return dict(zip(labels(self.ids).tolist(), range(len(self.ids))))

    def find(self, ids: Iterable[object]) -> tuple[np.ndarray, list[object]]:
        """Each id's position, or -1; and the ids that are unknown."""
        if isinstance(ids, str):
            raise TypeError(f"Expected a list of {self.kind} ids, not the single string {ids!r}.")
        wanted = ids.tolist() if isinstance(ids, pd.Index | pd.Series | np.ndarray) else list(ids)
        found = np.array([self._by_id.get(one, -1) for one in wanted], dtype=int)
        for place in np.flatnonzero(found < 0):
            found[place] = self._by_label.get(label(wanted[place]), -1)
        return found, [wanted[place] for place in np.flatnonzero(found < 0)]

    def positions(self, ids: Iterable[object]) -> np.ndarray:
        found, unknown = self.find(ids)
        if unknown:
            raise UnknownId(f"Unknown {self.kind} {unknown[0]!r}.")
        return found

    def noting_unknown(self, ids: Iterable[object], what_then: str) -> np.ndarray:
        """Each id's position, or -1, with one notice for all that are unknown."""
        found, unknown = self.find(ids)
        if unknown:
            others = f" and {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
            notify(f"Unknown {self.kind} {unknown[0]!r}{others}: {what_then}.")
        return found
