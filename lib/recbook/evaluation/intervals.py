"""95 % intervals that cover both the test users, by the bootstrap, and the seeds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import scipy

RESAMPLES = 256
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Measurement:
    """One number from one run, and how far it moves under each resampling of the users."""

    value: float
    shifts: np.ndarray | None = None

    @property
    def margin(self) -> float:
        """Half the width of the interval: 1.96 bootstrap standard errors."""
        return 0.0 if self.shifts is None else Z_95 * float(self.shifts.std(ddof=1))


def bootstrap(totals: np.ndarray, counts: np.ndarray) -> Measurement:
    """Measure sum(totals) / sum(counts), given one total and one count for each user.

    The resamples depend on the number of users alone. All runs on a data set therefore share
    them, and subtracting two runs' shifts gives the paired bootstrap of their difference.
    """
    if not counts.sum():
        raise ValueError("There is nothing to test: the split holds out no row.")
    value = totals.sum() / counts.sum()
    rng = np.random.default_rng(0)
    shifts = np.zeros(RESAMPLES)
    for resample in range(RESAMPLES):
        users = rng.integers(len(totals), size=len(totals))
        if count := counts[users].sum():
            shifts[resample] = totals[users].sum() / count - value
    return Measurement(float(value), shifts)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A measurement averaged over seeds. `a + b`, `a - b` and `a / b` pair seeds and users."""

    by_seed: dict[int, Measurement]
    metric: str = ""
    dataset: str = ""
    held_back: frozenset[str] = frozenset()  # why a model behind it may not be at its best
    sides: tuple["Estimate", "Estimate"] | None = None  # of a difference
    sets: tuple["Estimate", ...] = ()  # of a mean over data sets

    @property
    def pooled(self) -> Measurement:
        return _average(list(self.by_seed.values()))

    @property
    def value(self) -> float:
        return self.pooled.value

    @property
    def spread(self) -> float:
        """The standard deviation over seeds; NaN for a single seed."""
        values = [m.value for m in self.by_seed.values()]
        return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan

    @property
    def margin(self) -> float:
        """Half the width of the interval. The users' part and the seeds' add as squares."""
        error, freedom = self._seed_error()
        return float(np.hypot(self.pooled.margin, scipy.special.stdtrit(freedom, 0.975) * error))

    @property
    def large_sample_margin(self) -> float:
        """The margin without Student's widening, which is what more data and seeds would scale."""
        return float(np.hypot(self.pooled.margin, Z_95 * self._seed_error()[0]))

    def _seed_error(self) -> tuple[float, float]:
        """The standard error over seeds, and its degrees of freedom for Student's t."""
        parts = [part._seed_variance() for part in self.sets or [self]]
        if not (variance := sum(v for v, _ in parts)):
            return 0.0, 1.0
        freedom = variance**2 / sum(v**2 / df for v, df in parts if v)  # Welch's rule
        return variance**0.5 / len(parts), freedom

    def _seed_variance(self) -> tuple[float, int]:
        """What the seeds add to the variance of the mean, and its degrees of freedom.

        Part of the spread between seeds is each user's own luck under each seed. The bootstrap
        has counted that: it shows in how differently the seeds move when users are resampled.
        """
        if (seeds := len(self.by_seed)) == 1:
            return 0.0, 0
        shifts = [m.shifts for m in self.by_seed.values() if m.shifts is not None]
        counted = np.var(shifts, axis=0, ddof=1).mean() if len(shifts) == seeds else 0
        return max(self.spread**2 - float(counted), 0) / seeds, seeds - 1

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    def __add__(self, other: "Estimate | float") -> "Estimate":
        return self._pair(other, np.add)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        return self._pair(other, np.subtract)

    def __truediv__(self, other: "Estimate | float") -> "Estimate":
        return self._pair(other, np.divide)

    def _pair(self, other: "Estimate | float", operation: Callable) -> "Estimate":
        if not isinstance(other, Estimate):
            if self.sets:
                return mean_of(part._pair(other, operation) for part in self.sets)
            constant = Estimate(dict.fromkeys(self.by_seed, Measurement(other)))
            return replace(self._pair(constant, operation), sides=None)
        same_sets = self.sets and [s.dataset for s in self.sets] == [s.dataset for s in other.sets]
        if same_sets and operation is not np.divide:  # a ratio of means is no mean of ratios
            return mean_of(a._pair(b, operation) for a, b in zip(self.sets, other.sets))
        paired = {}
        for seed in sorted(self.by_seed.keys() & other.by_seed.keys()):
            a, b = self.by_seed[seed], other.by_seed[seed]
            value = float(operation(a.value, b.value))
            resampled = operation(
                *(m.value + (0 if m.shifts is None else m.shifts) for m in (a, b))
            )
            paired[seed] = Measurement(value, resampled - value if np.ndim(resampled) else None)
        if not paired:
            raise ValueError("The two estimates share no seed, so they cannot be paired.")
        sides = (self, other) if operation is np.subtract else None
        return Estimate(paired, self.metric, self.dataset, self.held_back | other.held_back, sides)

    def __format__(self, spec: str) -> str:
        """A value that would print as zero gets another decimal, and no sign if it still does."""
        spec = spec or ".3f"
        if self.value and not _shows(self.value, spec):
            spec = re.sub(r"(?<=\.)\d", lambda digits: str(int(digits[0]) + 1), spec)
        unsigned = spec.lstrip("+")
        text = format(self.value, spec) if _shows(self.value, spec) else format(0.0, unsigned)
        if self.margin:
            text += f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{self.margin:{unsigned}}"
        return text.replace("-", "−")

    def __repr__(self) -> str:
        return format(self)


def _shows(value: float, spec: str) -> bool:
    return bool(re.search("[1-9]", format(value, spec)))


def mean_of(estimates: Iterable[Estimate]) -> Estimate:
    """The mean over data sets, each with seeds of its own."""
    sets, by_seed = tuple(estimates), {}
    for seed in sorted({seed for part in sets for seed in part.by_seed}):
        by_seed[seed] = _average([part.by_seed.get(seed, part.pooled) for part in sets])
    names = ", ".join(dict.fromkeys(part.dataset for part in sets))
    held_back = frozenset().union(*(part.held_back for part in sets))
    return Estimate(by_seed, sets[0].metric, names, held_back, sets=sets)


def _average(parts: list[Measurement]) -> Measurement:
    shifts = [part.shifts for part in parts if part.shifts is not None]
    value = float(np.mean([part.value for part in parts]))
    return Measurement(value, np.sum(shifts, axis=0) / len(parts) if shifts else None)
