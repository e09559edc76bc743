"""95 % intervals by bootstrap over users."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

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
    """A measurement averaged over seeds. `a - b` and `a / b` pair both seeds and users."""

    by_seed: dict[int, Measurement]
    tolerance: float = 0.0  # how far a rerun on another machine may move it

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
        """Over users; or, for a count that no user can move, Student's interval over seeds."""
        seeds = len(self.by_seed)
        if self.pooled.shifts is None and seeds > 1:
            return float(special.stdtrit(seeds - 1, 0.975)) * self.spread / seeds**0.5
        return self.pooled.margin

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    def __sub__(self, other: Self | float) -> "Estimate":
        return self._pair(other, np.subtract)

    def __truediv__(self, other: Self | float) -> "Estimate":
        divisor = other.value if isinstance(other, Estimate) else other
        paired = self._pair(other, np.divide)
        return Estimate(paired.by_seed, paired.tolerance / max(abs(divisor), 1e-12))

    def _pair(self, other: "Estimate | float", operation: Callable) -> "Estimate":
        if not isinstance(other, Estimate):
            other = Estimate(dict.fromkeys(self.by_seed, Measurement(other)))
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
        return Estimate(paired, max(self.tolerance, other.tolerance))

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        margin = (
            f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{self.margin:{spec.lstrip('+')}}"
            if self.margin
            else ""
        )
        unsigned_zero = spec.replace(".", "z.")
        return f"{self.value:{unsigned_zero}}{margin}".replace("-", "−")

    def __repr__(self) -> str:
        return format(self)


def mean_of(estimates: list[Estimate]) -> Estimate:
    """The mean over data sets. One with fewer seeds takes its own mean for those that it lacks."""
    by_seed = {}
    for seed in sorted({seed for estimate in estimates for seed in estimate.by_seed}):
        parts = [estimate.by_seed.get(seed, estimate.pooled) for estimate in estimates]
        by_seed[seed] = _average(parts)
    return Estimate(by_seed, max(estimate.tolerance for estimate in estimates))


def _average(parts: list[Measurement]) -> Measurement:
    shifts = [part.shifts for part in parts if part.shifts is not None]
    value = float(np.mean([part.value for part in parts]))
    return Measurement(value, np.sum(shifts, axis=0) / len(parts) if shifts else None)
