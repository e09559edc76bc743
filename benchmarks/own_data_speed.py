"""The commands for a reader's own data, each beside a yardstick that is timed in the same run."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import generated
import pandas as pd
from timing import RECBOOK, race

import recbook
from recbook.data import load
from recbook.data.download import fetch


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def show(task: str, times: dict[str, tuple[float, object]]) -> None:
    (ours, _), (theirs, _) = times["recbook"], times["pandas"]
    print(f"{task}: {ours:.2f} s, pandas {theirs:.2f} s, ratio {ours / theirs:.2f}", flush=True)


def reading(task: str, path: Path) -> None:
    readers = {
        "recbook": lambda: recbook.read(path),
        "pandas": lambda: pd.read_csv(path, dtype=str),
    }
    show(f"Reading {task}", race(readers, rounds=5))


def asking(ratings: Path, scratch: Path) -> None:
    run(*RECBOOK, "train", ratings, "--model", "ials", "-o", saved := scratch / "films.recbook")
    yardstick = "import sys, pandas; pandas.read_csv(sys.argv[1])"
    processes: dict[str, Callable[[], object]] = {
        "recbook": lambda: run(*RECBOOK, "recommend", saved, "--user", 7),
        "pandas": lambda: run(sys.executable, "-c", yardstick, ratings),
    }
    show("One question to a saved ials, as a whole process", race(processes, rounds=9))


def comparing(name: str, scratch: Path) -> None:
    dataset, rows, items = load(name), scratch / "rows.csv", scratch / "items.csv"
    assert dataset.items is not None
    dataset.interactions.to_frame().to_csv(rows, index=False)
    dataset.items.assign(genres=dataset.items["genres"].str.join("|")).to_csv(items)
    start = perf_counter()
    run(*RECBOOK, "compare", rows, "--items", items, "-o", scratch / "report.html")
    print(f"compare on {name}, with its defaults: {perf_counter() - start:.0f} s", flush=True)


def main() -> None:
    ratings = fetch("ml-latest-small")["ratings.csv"]
    with tempfile.TemporaryDirectory() as folder:
        scratch, table = Path(folder), generated.interactions(10**6, 10**4, 5000)
        reading("ml-latest-small", ratings)
        seconds = 10**9 + table.index
        for form, times in {"numbers": seconds, "dates": pd.to_datetime(seconds, unit="s")}.items():
            table.assign(timestamp=times).to_csv(scratch / "rows.csv", index=False)
            reading(f"a million rows, with times as {form}", scratch / "rows.csv")
        asking(ratings, scratch)
        for name in sys.argv[1:]:  # such as ml-100k ml-1m, which take minutes
            comparing(name, scratch)


if __name__ == "__main__":
    main()
