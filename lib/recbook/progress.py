"""Progress bars, on standard error."""

from collections.abc import Callable
from typing import Any

from tqdm import tqdm


def epoch_bar(only_on_terminal: bool = False) -> Callable[[int, Any], None]:
    """An `on_epoch` for `fit` that shows a progress bar."""
    bars: list[tqdm] = []

    def advance(epoch: int, model: Any) -> None:
        if not bars:
            hidden = None if only_on_terminal else False
            bars.append(tqdm(total=model.epochs, leave=False, unit="epoch", disable=hidden))
        bars[0].update()
        if epoch == model.epochs:
            bars[0].close()

    return advance
