"""One pass of every stage of MFM-HNN, on generated data of the shape of the paper's New York."""

from time import perf_counter

import generated
import numpy as np
from timing import peak_gigabytes

from recbook.data import Interactions
from recbook.models.mfm_hnn import MFMHNN


def main() -> None:
    rows, rng = generated.interactions(388_954, 47_240, 203_765), np.random.default_rng(0)
    lengths = rng.integers(5, 30, len(rows))
    words = rng.zipf(1.2, lengths.sum()) % 30_000
    rows["text"] = [" ".join(map(str, text)) for text in np.split(words, lengths.cumsum()[:-1])]
    data, start = Interactions.from_frame(rows), perf_counter()
    MFMHNN(pretraining_epochs=1, text_epochs=1, epochs=1, device="cpu").fit(data)
    seconds = perf_counter() - start
    print(f"{data}, {len(words):,} words: {seconds:.0f} s, peak memory {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
