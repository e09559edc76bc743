"""What was read, dropped and merged, in words for the reader."""

import numpy as np
import pandas as pd


class Notices(list[str]):
    def rows(self, which: pd.Series | np.ndarray, what: str) -> None:
        if count := int(which.sum()):
            self.append(f"{count:,} row{'s' * (count > 1)} {what}.")
