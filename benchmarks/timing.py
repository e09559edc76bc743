"""What the benchmarks share."""

import resource
import sys
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")
RECBOOK = [sys.executable, "-c", "import sys, recbook.cli; sys.exit(recbook.cli.main())"]


def peak_gigabytes() -> float:
    """The most memory that this process has held so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def race(contenders: dict[str, Callable[[], T]], rounds: int) -> dict[str, tuple[float, T]]:
    """Each contender's median seconds and last result. They take turns, so drift hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    results = {}
    for _ in range(rounds):
        for name, run in contenders.items():
            start = perf_counter()
            results[name] = run()
            seconds[name].append(perf_counter() - start)
    return {name: (median(seconds[name]), results[name]) for name in contenders}
