"""Running many trainings so that no failure of one, a killed process included, loses the rest."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from recbook.errors import RecbookError
from recbook.parallel import as_finished

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    reason: str


def outcomes(
    calls: Sequence[Callable[[], Result]], jobs: int, scheduler: str | None
) -> Iterator[tuple[int, Result | Failure]]:
    """The number and the outcome of each call, as it ends."""
    waiting = dict(enumerate(partial(_guarded, call) for call in calls))
    in_workers = partial(as_finished, jobs=jobs, scheduler=scheduler, lone_call_here=False)
    try:
        for number, outcome in in_workers(list(waiting.values())):
            del waiting[number]
            yield number, outcome
    except BrokenExecutor:  # one killed worker ends all, so each call that is left now runs alone
        for number, call in waiting.items():
            try:
                yield number, dict(in_workers([call]))[0]
            except BrokenExecutor:
                yield number, Failure("Its process was killed, most likely for lack of memory.")


def _guarded(call: Callable[[], Result]) -> Result | Failure:
    try:
        return call()
    except MemoryError:
        return Failure("It ran out of memory.")
    except RecbookError as error:
        return Failure(str(error))
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        return Failure(f"It failed with {type(error).__name__}: {first_line}")
