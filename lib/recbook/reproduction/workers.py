"""Train runs here, on several cores, or on a Dask cluster."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import joblib

from recbook.errors import RecbookError
from recbook.evaluation.protocols import Measurements
from recbook.reproduction.runs import Run, this_machine

Task = tuple[Run, int | None]  # a run, and the epoch count to replay
# A Dask worker may have several threads, but seeds and thread limits belong to the whole process.
ONE_AT_A_TIME = threading.Lock()


def train(
    tasks: list[Task], cache: Path, jobs: int, scheduler: str | None
) -> Iterator[tuple[Run, Measurements, dict]]:
    """Each run as it finishes, with its measurements and the machine that made them."""
    jobs = jobs if len(tasks) > 1 else 1
    # A cluster's machines need not share this one's folders.
    calls = [
        joblib.delayed(_train)(n, *task, None if scheduler else cache)
        for n, task in enumerate(tasks)
    ]
    with _cluster(scheduler) if scheduler else joblib.parallel_config(n_jobs=jobs):
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        for n, measured, machine in parallel(calls):
            yield (
                tasks[n][0],
                measured,
                machine | {"runs_at_once": "cluster" if scheduler else jobs},
            )


def _train(
    n: int, run: Run, epochs: int | None, cache: Path | None
) -> tuple[int, Measurements, dict]:
    with ONE_AT_A_TIME:
        return n, run.execute(cache, epochs), this_machine()


@contextmanager
def _cluster(scheduler: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise RecbookError("--scheduler needs Dask: install recbook's `cluster` extra.") from error
    with Client(scheduler, timeout=10) as client:
        for module in Path.cwd().glob("*.py"):  # the chapter's own models
            client.upload_file(str(module), load=False)
        with joblib.parallel_config("dask", n_jobs=-1):
            yield
