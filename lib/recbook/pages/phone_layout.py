"""Rearrange a finished figure for a phone: one panel under another, with text at its full size."""

import re
from itertools import pairwise
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

WIDTH = 3.7  # inches; a phone shows each point of this as about 1.2 pixels
SMALLEST_FONT = 9
LINE, ROW_LABEL, UPRIGHT_LABEL = 36, 18, 26  # characters
PLOT_HEIGHT, LINE_HEIGHT, MARGINS = 1.6, 0.165, 0.75  # inches
STACKED = "Stacked to fit: what the text calls left comes first."

Grid = dict[tuple[int, int], Axes]  # by row and column


def rearrange(fig: Figure) -> None:
    for text in fig.findobj(Text):
        text.set_fontsize(max(SMALLEST_FONT, float(text.get_fontsize())))
    for text in fig.texts:
        text.set_text(_wrapped(text.get_text(), LINE))
    grid = _grid(fig)
    _repeat_shared_labels(grid)
    panels = _in_reading_order(grid)
    for ax in panels:
        _wrap_labels(ax)
    heights = [_plot_height(ax) for ax in panels]
    stack = fig.add_gridspec(len(panels), 1, height_ratios=heights)
    cells = {ax.get_subplotspec(): stack[row] for row, ax in enumerate(panels)}
    for ax in fig.axes:  # twins move with their panels
        if cell := cells.get(ax.get_subplotspec()):
            ax.set_subplotspec(cell)
    side_by_side = any(column for _, column in grid)
    if side_by_side:
        fig.supxlabel(f"{fig.get_supxlabel()}\n{STACKED}".strip(), size=SMALLEST_FONT, color="#555")
    labels = [fig.get_supxlabel(), *(ax.get_title() + ax.get_xlabel() for ax in panels)]
    more_lines = sum(label.count("\n") for label in labels) + side_by_side
    fig.set_size_inches(WIDTH, sum(heights) + MARGINS * len(panels) + LINE_HEIGHT * more_lines)
    _part_crowded_ticks(fig)


def _part_crowded_ticks(fig: Figure) -> None:
    """Turn upright the labels of each x axis on which they would touch."""
    fig.get_layout_engine().execute(fig)  # type: ignore[union-attr]
    for ax in _grid(fig).values():
        low, high = sorted(ax.get_xlim())
        shown = [t for t in ax.get_xticklabels() if low <= t.get_position()[0] <= high]
        boxes = [t.get_window_extent().padded(1) for t in shown if t.get_text()]
        if any(a.overlaps(b) for a, b in pairwise(boxes)):
            for label in ax.get_xticklabels():
                label.set(rotation=90, ha="center", rotation_mode="default")


def _grid(fig: Figure) -> Grid:
    grid: Grid = {}
    for ax in fig.axes:
        if cell := ax.get_subplotspec():  # a colour bar has none
            grid.setdefault((cell.rowspan.start, cell.colspan.start), ax)
    return grid


def _repeat_shared_labels(grid: Grid) -> None:
    """In a grid, a label may serve a whole row or column. In a stack, each panel needs its own."""
    titles = {cell: ax.get_title() for cell, ax in grid.items()}
    for (row, column), ax in grid.items():
        beside = [other for (r, _), other in grid.items() if r == row]
        under = [other for (_, c), other in grid.items() if c == column]
        ax.set_title(ax.get_title() or titles.get((0, column), ""))
        if ax in under[-1].get_shared_x_axes().get_siblings(under[-1]) or _alike(ax, under[-1]):
            ax.set_xlabel(ax.get_xlabel() or under[-1].get_xlabel())
        if ax in beside[0].get_shared_y_axes().get_siblings(beside[0]) or _alike(ax, beside[0]):
            ax.set_ylabel(ax.get_ylabel() or beside[0].get_ylabel())
        ax.tick_params(labelleft=True, labelbottom=True)


def _alike(one: Axes, other: Axes) -> bool:
    """Whether two panels are the same kind of plot, so that one's label may be meant for both."""
    return (bool(one.lines), bool(one.images)) == (bool(other.lines), bool(other.images))


def _in_reading_order(grid: Grid) -> list[Axes]:
    """Row by row, unless only the columns share their x axes: those belong together."""
    first = grid[min(grid)]
    shared = [cell for cell, ax in grid.items() if first.get_shared_x_axes().joined(first, ax)]
    by_column = len(shared) > 1 and all(column == 0 for _, column in shared)
    return [grid[cell] for cell in sorted(grid, key=lambda c: c[::-1] if by_column else c)]


def _names_rows(ax: Axes) -> bool:
    return any(re.search(r"[^\W\d]{2}", label.get_text()) for label in ax.get_yticklabels())


def _wrap_labels(ax: Axes) -> None:
    # Names of rows take up to half of the width, and titles are centred on the rest.
    line = LINE * 2 // 3 if _names_rows(ax) else LINE
    ax.set_title(_wrapped(ax.get_title(), line))
    ax.set_xlabel(_wrapped(ax.get_xlabel(), line))
    ax.set_ylabel(_wrapped(ax.get_ylabel(), UPRIGHT_LABEL))
    if _names_rows(ax):
        names = [_wrapped(label.get_text(), ROW_LABEL) for label in ax.get_yticklabels()]
        limits = ax.get_ylim()
        ax.set_yticks(ax.get_yticks(), names, linespacing=0.95)
        ax.set_ylim(limits)


def _wrapped(text: str, width: int) -> str:
    return "\n".join(fill(line, width, break_long_words=False) for line in text.split("\n"))


def _plot_height(ax: Axes) -> float:
    if _names_rows(ax):
        lines = [label.get_text().count("\n") + 1 for label in ax.get_yticklabels()]
        return max(PLOT_HEIGHT, len(lines) * (LINE_HEIGHT * max(lines) + 0.06))
    is_map = not len(ax.get_xticks()) and not len(ax.get_yticks())
    return WIDTH - MARGINS if is_map else PLOT_HEIGHT
