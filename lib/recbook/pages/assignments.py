"""An assignment's steps, and the checks that tell a reader what is wrong. NumPy alone."""

import copy
import inspect
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

CASES = 5


class Slip(NamedTuple):
    """A typical mistake: the solution with `wrong` in the place of `right`."""

    right: str
    wrong: str
    message: str


@dataclass
class Step:
    solution: Callable
    draw: Callable[[np.random.Generator], tuple]  # the arguments of one case
    slips: Sequence[Slip]

    @property
    def source(self) -> str:
        return inspect.getsource(self.solution)

    def slipped(self, slip: Slip) -> str:
        if self.source.count(slip.right) != 1:
            raise ValueError(f"{self.solution.__name__} does not hold {slip.right!r} just once.")
        return self.source.replace(slip.right, slip.wrong)

    def fault_of(self, attempt: Callable) -> str | None:
        cases = [self.draw(np.random.default_rng(seed)) for seed in range(CASES)]
        given = copy.deepcopy(cases)
        try:
            found = _answers(attempt, given)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [f for f in frames if not re.search(r"numpy[/\\]", f.filename)][-1].line
            return f"it stopped with {type(error).__name__}: {error}\n    {line or ''}".rstrip()
        if found[0] is None:
            return "it returns nothing. Write its body, and end that with a return."
        wanted = _answers(self.solution, cases)
        if _same(found, wanted):
            if isinstance(found[0], list) and isinstance(wanted[0], np.ndarray):
                return "the numbers are right, but later steps need a NumPy array, and not a list."
            return None if _same(given, cases) else "it changes its arguments. Work on a copy."
        for slip in self.slips:
            names = dict(self.solution.__globals__)
            exec(self.slipped(slip), names)
            if _same(found, _answers(names[self.solution.__name__], copy.deepcopy(cases))):
                return slip.message
        return self._explained(*next(r for r in zip(cases, found, wanted) if not _same(*r[1:])))

    def _explained(self, case: tuple, got: Any, want: Any) -> str:
        shown, where = dict(zip(inspect.signature(self.solution).parameters, case)), ""
        if isinstance(want, tuple):
            if not isinstance(got, list | tuple) or len(got) != len(want):
                return f"it should return {len(want)} things, with commas between them."
            if _same(got[::-1], want):
                return "the results are right, but in the wrong order."
            part = next(n for n, pair in enumerate(zip(got, want)) if not _same(*pair))
            where, got, want = f"in result {part + 1}, ", got[part], want[part]
        shown |= {"expected": want, "yours": got}
        with np.printoptions(precision=3, suppress=True):
            example = "".join(f"\n{name}:\n{value}" for name, value in shown.items())
        return f"{where}{_difference(got, want)} Here is a case to try by hand.{example}"


@dataclass
class Assignment:
    steps: dict[str, Step] = field(default_factory=dict)
    passed: set[str] = field(default_factory=set)

    def add(self, solution: Callable, draw: Callable[[Any], tuple], *slips: Slip) -> None:
        self.steps[solution.__name__] = Step(solution, draw, slips)

    def check(self, attempt: Callable) -> None:
        """Try the reader's function on several inputs, and say how it went."""
        name = getattr(attempt, "__name__", "")
        if name not in self.steps:
            print(f"✗ Give check a function with one of these names: {', '.join(self.steps)}.")
            return
        self.passed.discard(name)
        if not (fault := self.steps[name].fault_of(attempt)):
            self.passed.add(name)
            print(f"✓ {name} is right, on {CASES} different inputs.")
            return
        print(f"✗ {name}: {fault}")
        for used in attempt.__code__.co_names:
            if used != name and used in self.steps and used not in self.passed:
                print(f"It uses {used}, which has not passed its own check. Mend that first.")

    def finished(self) -> bool:
        if waiting := [name for name in self.steps if name not in self.passed]:
            print(f"This runs once every step has passed. Still to do: {', '.join(waiting)}.")
        return not waiting

    def solution(self, name: str) -> None:
        """Show it folded. It is only text, so it never takes the place of the reader's own."""
        from IPython.display import Markdown, display

        code = f"```python\n{self.steps[name].source}```"
        display(Markdown(f"<details><summary>Solution</summary>\n\n{code}\n\n</details>"))


def adam(
    gradients: Callable[..., Sequence[np.ndarray]], weights: Sequence[np.ndarray], steps: int,
    rate: float,
) -> list[np.ndarray]:  # fmt: skip
    """The `weights` after that many steps of Adam. `gradients(*weights)` gives one for each."""
    weights = [part.copy() for part in weights]
    means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    for t in range(1, steps + 1):
        for w, m, v, g in zip(weights, means, squares, gradients(*weights)):
            m += 0.1 * (g - m)
            v += 0.001 * (g**2 - v)
            w -= rate * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return weights


def _answers(function: Callable, cases: list[tuple]) -> list:
    with np.errstate(all="ignore"):
        return [function(*case) for case in cases]


def _same(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, list | tuple):
        fits = isinstance(found, list | tuple | np.ndarray) and len(found) == len(wanted)
        return fits and all(map(_same, found, wanted))
    try:
        found = np.asarray(found, float)
    except (TypeError, ValueError):
        return False
    return found.shape == np.shape(wanted) and np.allclose(found, wanted, 1e-4, 1e-6, True)


def _difference(found: Any, wanted: Any) -> str:
    """What can be said of a wrong answer that is none of the known slips."""
    try:
        found, wanted = np.asarray(found, float), np.asarray(wanted, float)
    except (TypeError, ValueError):
        return f"it returns a {type(found).__name__}, where numbers are expected."
    if found.shape and not wanted.shape:
        return "it returns an array, where one number is expected."
    if found.shape != wanted.shape:
        return f"the shape is {found.shape}, where {wanted.shape} is expected."
    if not np.isfinite(found).all():
        return "some values are NaN or infinite. Look for a division by zero, or an overflow."
    factor = np.vdot(found, wanted) / max(np.vdot(wanted, wanted), 1e-300)
    if _same(-found, wanted):
        return "the sign is wrong."
    if wanted.size > 1 and factor and _same(found, factor * wanted):
        return f"every value is {factor:.3g} times what it should be."
    return "the values are wrong."
