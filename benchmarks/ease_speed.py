"""EASE's fit beside LensKit's, which needs its own install: see `book/benchmarks.md`."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from timing import peak_gigabytes, race

from recbook.data import load
from recbook.models import EASE


def main() -> None:
    data = load("amazon-toys").interactions
    with tempfile.TemporaryDirectory() as scratch:  # first, while the peak is its own
        EASE().fit(data).save(file := Path(scratch, "ease.recbook"))
        print(f"Peak memory {peak_gigabytes():.2f} GB, file {file.stat().st_size / 1e9:.2f} GB")
    os.environ["LK_NUM_BACKEND_THREADS"] = str(os.cpu_count())  # or it leaves both sides one
    from lenskit.data import from_interactions_df
    from lenskit.knn import EASEScorer

    for name in ("ml-1m", "amazon-toys"):
        data = load(name).interactions
        theirs = from_interactions_df(pd.DataFrame({"user_id": data.users, "item_id": data.items}))
        fits: dict[str, Callable[[], object]] = {
            "recbook": partial(EASE(regularisation=300).fit, data),
            "LensKit": partial(EASEScorer(regularization=300).train, theirs),
        }
        (ours, _), (peer, _) = race(fits, rounds=1 if name == "amazon-toys" else 3).values()
        print(f"{name}: {ours:.1f} s against {peer:.1f} s, ratio {ours / peer:.2f}", flush=True)


if __name__ == "__main__":
    main()
