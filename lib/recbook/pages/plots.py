"""One figure style for the whole book."""

import base64
import io
import math
from collections.abc import Collection, Mapping, Sequence
from html import escape
from itertools import count
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from recbook.evaluation.intervals import Estimate
from recbook.pages import phone_layout
from recbook.pages.captions import captioned

# Colours that stay apart under the common kinds of colour blindness; markers repeat the message.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E0C000", "#40166E", "#000000", "#8C8C8C"]
MARKERS = "os^DvPX*"
WIDTH, PIXELS_AN_INCH = 7.6, 100
PHONE = "(max-width: 680px)"
CHARACTERS_AN_INCH = 11  # at which a legend's entries wrap
# A cloud of more points than this is a picture inside the drawing, three times as fine as the page.
MOST_VECTOR_POINTS, DPI = 500, 3 * PIXELS_AN_INCH
LEGEND_DOT = 40
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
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
    "svg.hashsalt": "recbook",  # the same figure gives the same bytes
    "image.cmap": "cividis",
    # A title such as "$5 a Day" stays text.
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
}
_kept: list[str] = []


def figure(
    columns: int = 1, rows: int = 1, height: float = 3.2, **shared: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes."""
    plt.rcParams.update(STYLE)
    fig = Figure(figsize=(WIDTH, height), layout="constrained")
    return fig, fig.subplots(rows, columns, **shared)


def log_scale(ax: Axes, which: str = "x", ticks: Sequence[float] | None = None) -> None:
    """A logarithmic axis labelled with plain numbers."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    if ticks is not None:
        axis.set_ticks(ticks)
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_locator(plt.NullLocator())


def keep_colours(*names: str) -> None:
    """From now on these series have the first colours and markers, in this order, in any figure."""
    _kept[:] = names


def _looks(names: Collection[Any]) -> list[dict[str, Any]]:
    """A colour and a marker for each series. Beside a kept one, the others avoid kept colours."""
    spare = count(len(_kept) if any(name in _kept for name in names) else 0)
    places = [_kept.index(name) if name in _kept else next(spare) for name in names]
    return [
        {"color": COLOURS[n % len(COLOURS)], "marker": MARKERS[n % len(MARKERS)]} for n in places
    ]


def lines(ax: Axes, series: Mapping[Any, Mapping[Any, Estimate]], x: str, y: str) -> None:
    """A line for each series, with its 95 % interval as a band."""
    for (name, points), look in zip(series.items(), _looks(series)):
        values, low, high = np.array([(e.value, e.low, e.high) for e in points.values()]).T
        ax.plot(list(points), values, label=name, **look)
        ax.fill_between(list(points), low, high, color=look["color"], alpha=0.15, linewidth=0)
    ax.set(xlabel=x, ylabel=y)


def dots(
    ax: Axes, series: Mapping[Any, Mapping[Any, Estimate]], x: str, names: Sequence[Any] = ()
) -> None:
    """A row for each name, with a dot and its 95 % interval for each series."""
    present = [name for points in series.values() for name in points]
    names = list(names or dict.fromkeys(present))
    step = 0.6 / len(series) if len(set(present)) < len(present) else 0
    for n, ((label, points), look) in enumerate(zip(series.items(), _looks(series))):
        rows = np.array([names.index(name) for name in points]) + (n - (len(series) - 1) / 2) * step
        values, margins = np.array([(e.value, e.margin) for e in points.values()]).T
        ax.errorbar(values, rows, xerr=margins, linestyle="", capsize=2, label=label, **look)
    ax.locator_params(axis="x", nbins=5)
    ax.set(xlabel=x, yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))


def show(fig: Figure, caption: str) -> None:
    """Show a numbered figure with one legend, on a white card that suits the dark theme too.

    It is drawn twice, and the browser picks the drawing that suits its width.
    """
    wide = _drawn(fig)
    phone_layout.rearrange(fig)
    source = f'<source media="{PHONE}" srcset={_drawn(fig)}>'
    image = f'<img alt="{escape(caption)}" style="max-width: 100%; height: auto" src={wide}>'
    html = captioned(f"<picture>{source}{image}</picture>", caption)
    display({"text/html": html, "text/plain": caption}, raw=True)


def _drawn(fig: Figure) -> str:
    """An SVG image's address in quotes, followed by its size as attributes."""
    legend = _legend(fig)
    for ax in fig.axes:
        for cloud in ax.collections:
            if np.shape(cloud.get_offsets())[0] > MOST_VECTOR_POINTS:
                cloud.set_rasterized(True)
    svg = io.BytesIO()
    fig.savefig(svg, format="svg", dpi=DPI, facecolor="white", metadata=NO_METADATA)
    if legend:
        legend.remove()
    width, height = np.round(PIXELS_AN_INCH * fig.get_size_inches()).astype(int)
    address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return f'"{address}" width="{width}" height="{height}"'


def _legend(fig: Figure) -> Legend | None:
    """One legend for all panels, in as many columns as fit. On a phone it adds to the height."""
    handles = {}
    for ax in fig.axes:
        handles.update(dict(zip(*reversed(ax.get_legend_handles_labels()))))
    if len(handles) < 2:
        return None
    names = [fill(name, int(CHARACTERS_AN_INCH * fig.get_figwidth())) for name in handles]
    for columns in dict.fromkeys(math.ceil(len(names) / (n + 1)) for n in range(len(names))):
        legend = fig.legend(handles.values(), names, loc="outside upper center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width <= fig.bbox.width:
            break
        legend.remove()
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):  # a cloud's dots are too small to show a colour
            handle.set_sizes([LEGEND_DOT])
    if fig.get_figwidth() < WIDTH:
        fig.set_figheight(fig.get_figheight() + legend.get_window_extent().height / fig.dpi)
    return legend
