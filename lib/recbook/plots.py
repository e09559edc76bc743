"""One figure style for the whole book."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recbook.evaluation.intervals import Estimate

# Colours that stay apart under the common kinds of colour blindness; markers repeat the message.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C8C8C"]
MARKERS = "os^DvPX*"
DPI = 160
STYLE: Any = {
    "axes.prop_cycle": plt.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#E6E6E6",
    "font.size": 9.5,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "image.cmap": "cividis",
    # A title such as "$5 a Day" stays text.
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
}


def figure(
    columns: int = 1, rows: int = 1, height: float = 3.2, **shared: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes."""
    plt.rcParams.update(STYLE)
    fig = Figure(figsize=(7.6, height), layout="constrained")
    return fig, fig.subplots(rows, columns, **shared)


def log_scale(ax: Axes, which: str = "x", ticks: Sequence[float] | None = None) -> None:
    """A logarithmic axis labelled with plain numbers."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    if ticks is not None:
        axis.set_ticks(ticks)
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_locator(plt.NullLocator())


def lines(ax: Axes, series: Mapping[Any, Mapping[Any, Estimate]], x: str, y: str) -> None:
    """A line for each series, with its 95 % interval as a band."""
    for (name, points), marker in zip(series.items(), cycle(MARKERS)):
        values, low, high = np.array([(e.value, e.low, e.high) for e in points.values()]).T
        (line,) = ax.plot(list(points), values, marker=marker, label=name)
        ax.fill_between(list(points), low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.set(xlabel=x, ylabel=y)


def dots(
    ax: Axes, series: Mapping[Any, Mapping[Any, Estimate]], x: str, names: Sequence[Any] = ()
) -> None:
    """A row for each name, with a dot and its 95 % interval for each series."""
    present = [name for points in series.values() for name in points]
    names = list(names or dict.fromkeys(present))
    step = 0.6 / len(series) if len(set(present)) < len(present) else 0
    for n, ((label, points), marker) in enumerate(zip(series.items(), cycle(MARKERS))):
        rows = np.array([names.index(name) for name in points]) + (n - (len(series) - 1) / 2) * step
        values, margins = np.array([(e.value, e.margin) for e in points.values()]).T
        ax.errorbar(values, rows, xerr=margins, fmt=marker, capsize=2, label=label)
    ax.locator_params(axis="x", nbins=5)
    ax.set(xlabel=x, yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))


def show(fig: Figure, alt: str) -> None:
    """Show a figure with one legend, on a white card that reads the same in the dark theme."""
    handles = {}
    for ax in fig.axes:
        handles.update(dict(zip(*reversed(ax.get_legend_handles_labels()))))
    if len(handles) > 1:
        columns = len(handles) if sum(len(name) + 8 for name in handles) < 100 else 3
        fig.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=columns)
    png = io.BytesIO()
    fig.savefig(png, dpi=DPI, facecolor="white", metadata={"Software": None})
    display(Image(png.getvalue(), alt=alt, width=760))
