"""Progress, on standard error. tqdm is imported late, so that a quick answer starts quickly."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import Any, Self

QUIET_SECONDS = 10  # between two lines of a log


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


class Progress:
    """The share done and the time left: a bar on a terminal, and elsewhere an occasional line."""

    def __init__(self, task: str, total: float) -> None:
        self.task, self.total, self.done = task, total, 0.0
        self.start = self.last_line = monotonic()
        self.bar: Any = None
        if total > 1 and sys.stderr.isatty():
            from tqdm import tqdm

            form = "{l_bar}{bar}| {elapsed} gone, {remaining} left{postfix}"
            self.bar = tqdm(desc=task, total=1, leave=False, smoothing=0, bar_format=form)

    def advance(self, amount: float = 1, note: str = "") -> None:
        self.done += amount
        share, now = min(self.done / self.total, 1), monotonic()
        if self.bar is not None:
            self.bar.set_postfix_str(note, refresh=False)
            self.bar.update(share - self.bar.n)
        elif share < 1 and now - self.last_line >= QUIET_SECONDS:
            self.last_line, left = now, duration((now - self.start) * (1 / share - 1))
            line = f"{self.task}: {share:.0%}, about {left} left"
            print(f"{line} ({note})" if note else line, file=sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar is not None:
            self.bar.close()


def epoch_bar() -> Callable[[int, Any], None]:
    """An `on_epoch` for `fit` that shows a progress bar."""
    from tqdm import tqdm

    bars: list[tqdm] = []

    def advance(epoch: int, model: Any) -> None:
        if not bars:
            bars.append(tqdm(total=model.epochs, leave=False, unit="epoch"))
        bars[0].update()
        if epoch == model.epochs:
            bars[0].close()

    return advance
