"""Notices and progress, in the form that suits a terminal, a log or a notebook."""

import os
import sys
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any, Self

QUIET_SECONDS = 10  # between two lines of a log
# While the command line runs a page, this says who watches: a "terminal" or a "log".
UNATTENDED = "RECBOOK_UNATTENDED"
AS_PUBLISHED = "RECBOOK_AS_PUBLISHED"  # is set if that page is the recorded run, too


def notebook_shell() -> Any:
    """IPython's shell if someone is running a notebook by hand, else None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") and UNATTENDED not in os.environ else None


def notify(text: str, in_builds: bool = False) -> None:
    """An ordinary notice. JupyterLab would paint standard error red, as if it were a fault."""
    if in_builds or UNATTENDED not in os.environ:
        print(text, file=sys.stdout if notebook_shell() else sys.stderr)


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
    return tqdm(steps, leave=False, disable=not _is_watched(), **options)


def _is_watched() -> bool:
    return bool(sys.stderr.isatty() or notebook_shell() or os.environ.get(UNATTENDED) == "terminal")


class Progress:
    """The share done and the time left: a bar on a terminal, and elsewhere an occasional line."""

    def __init__(self, task: str, total: float) -> None:
        self.task, self.total, self.done = task, total, 0.0
        self.start = self.last_line = monotonic()
        self.bar: Any = None
        if total > 1 and _is_watched():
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
            notify(f"{line} ({note})" if note else line)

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
