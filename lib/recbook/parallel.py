"""Doing pieces of work here, on several cores, or on a Dask cluster."""

import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import joblib

from recbook.errors import RecbookError

Result = TypeVar("Result")
# A Dask worker may have several threads, but seeds and thread limits belong to the whole process.
ONE_AT_A_TIME = threading.RLock()


class WorkersKilled(RecbookError, BrokenExecutor):
    """A cluster has given up on a call."""


def as_finished(
    calls: Sequence[Callable[[], Result]],
    jobs: int = 1,
    scheduler: str | None = None,
    *,
    lone_call_here: bool = True,
) -> Iterator[tuple[int, Result]]:
    """The number and the result of each call, as it ends.

    A single call saves the start of a worker and runs in this process, if `lone_call_here`.
    """
    if scheduler:
        yield from _on_cluster(calls, scheduler)
        return
    with _cores(1 if lone_call_here and len(calls) <= 1 else jobs):
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_numbered)(*pair) for pair in enumerate(calls))


def _numbered(number: int, call: Callable[[], Result]) -> tuple[int, Result]:
    with ONE_AT_A_TIME:
        return number, call()


# A worker that has grown large is replaced, and nothing is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
# After an error we drop the other calls on purpose, and the error should stand alone.
warnings.filterwarnings("ignore", ".*You could benefit from adjusting the input task", UserWarning)


def _cores(jobs: int) -> joblib.parallel_config:
    # Without memory maps there are no scratch files for a killed command to leave.
    return joblib.parallel_config(
        "loky", n_jobs=jobs, max_nbytes=None, initializer=_die_with, initargs=(os.getpid(),)
    )


def _die_with(parent: int) -> None:
    """However the parent ends, SIGKILL included, its worker follows."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _packed(calls: Sequence[Callable[[], Result]]) -> list[Callable[[], Result]]:
    """The calls with the code of this folder's modules inside, which a cluster's workers lack.

    Sending the files instead would confuse two chapters that use one name for a module.
    """
    for file in Path.cwd().glob("*.py"):
        module = sys.modules.get(file.stem)
        if module and getattr(module, "__file__", None) == str(file):
            cloudpickle.register_pickle_by_value(module)
    return [partial(_unpack_and_call, cloudpickle.dumps(call)) for call in calls]


def _unpack_and_call(packed: bytes) -> Any:
    return cloudpickle.loads(packed)()


def _on_cluster(
    calls: Sequence[Callable[[], Result]], scheduler: str
) -> Iterator[tuple[int, Result]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise RecbookError("--scheduler needs Dask: install recbook's `cluster` extra.") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what it would log is raised below
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RecbookError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        futures = [
            client.submit(_numbered, number, call, pure=False)
            for number, call in enumerate(_packed(calls))
        ]
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise WorkersKilled(
                "A run killed every worker that tried it, most likely for lack of memory. "
                "Raise the workers' --memory-limit."
            ) from error
        except CancelledError as error:
            raise RecbookError(f"The Dask scheduler at {scheduler} was lost.") from error
