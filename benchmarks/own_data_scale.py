"""Reading a CSV file, and one epoch of three models, from one to ten million generated rows."""

import pickle
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import generated
from timing import peak_gigabytes

from recbook.own_data.presets import named_model
from recbook.own_data.reading.read import read


def write(rows: int, path: Path) -> None:
    table = generated.interactions(rows, rows // 100, rows // 200)
    table.assign(timestamp=10**9 + table.index).to_csv(path, index=False)


def stage(name: str, path: Path) -> str:
    if name == "reading":
        start, data = perf_counter(), read(path)
        seconds, peak = perf_counter() - start, peak_gigabytes()  # before pickling adds a copy
        path.with_suffix(".pickle").write_bytes(pickle.dumps(data))
    else:
        data = pickle.loads(path.with_suffix(".pickle").read_bytes())
        model, start = named_model(name, data), perf_counter()
        model.fit(data.interactions, on_epoch=lambda *_: True)
        seconds, peak = perf_counter() - start, peak_gigabytes()
    return f"{name}: {seconds:.1f} s, peak memory {peak:.2f} GB"


def main() -> None:
    # A new process for each stage, so that each peak is its own.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.csv")
        for rows in (1_000_000, 10_000_000):
            pool.submit(write, rows, path).result()
            for name in ("reading", "ials", "item2vec", "dmf"):
                print(f"{rows:,} rows,", pool.submit(stage, name, path).result(), flush=True)


if __name__ == "__main__":
    main()
