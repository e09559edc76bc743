"""Progress: on standard error, or in a notebook as a line that goes when the work is done."""

import sys
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any, Self

from recbook.interactive import notebook_shell

QUIET_SECONDS = 10  # between two lines of a log


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


class _NotebookLine:
    """A terminal of one line. Standard error would leave an empty red band in JupyterLab."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self.output = display({"text/html": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if line := text.strip("\r\n"):  # tqdm wipes a bar by writing spaces over it
            shown = {"text/plain": line} if line.strip() else {"text/html": ""}
            self.output.update(shown, raw=True)

    def isatty(self) -> bool:
        return True


def bar(steps: Iterable | None = None, **options: Any) -> Any:
    """A `tqdm` bar that leaves nothing behind."""
    from tqdm import tqdm  # late, so that a quick answer starts quickly

    if notebook_shell():
        options |= {"file": _NotebookLine(), "position": 0}
    return tqdm(steps, leave=False, **options)


class Progress:
    """The share done and the time left: a bar on a terminal, and elsewhere an occasional line."""

    def __init__(self, task: str, total: float) -> None:
        self.task, self.total, self.done = task, total, 0.0
        self.start = self.last_line = monotonic()
        self.bar: Any = None
        if total > 1 and (sys.stderr.isatty() or notebook_shell()):
            form = "{l_bar}{bar}| {elapsed} gone, {remaining} left{postfix}"
            self.bar = bar(desc=task, total=1, smoothing=0, bar_format=form)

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
    bars: list[Any] = []

    def advance(epoch: int, model: Any) -> None:
        if not bars:
            bars.append(bar(total=model.epochs, unit="epoch"))
        bars[0].update()
        if epoch == model.epochs:
            bars[0].close()

    return advance
