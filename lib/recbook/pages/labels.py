"""A small matrix with names on its rows and columns. It needs NumPy alone."""

from collections.abc import Iterable
from html import escape

import numpy as np
from numpy.typing import ArrayLike


class Labelled:
    """`values` as a table. NaN is an empty cell."""

    def __init__(
        self, values: ArrayLike, rows: Iterable[object], columns: Iterable[object], digits: int = 2
    ) -> None:
        self.lines = [["", *map(str, columns)]]
        for name, row in zip(rows, np.atleast_2d(np.asarray(values, float)), strict=True):
            cells = ("" if np.isnan(value) else f"{value:z.{digits}f}" for value in row)
            self.lines.append([str(name), *cells])

    def __repr__(self) -> str:
        first, *widths = (max(map(len, column)) for column in zip(*self.lines, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in self.lines
        )

    def _repr_html_(self) -> str:
        head, *body = ([escape(cell) for cell in line] for line in self.lines)
        rows = "".join(
            f"<tr><th>{name}</th><td>{'</td><td>'.join(cells)}</td></tr>" for name, *cells in body
        )
        heading = f"<thead><tr><th>{'</th><th>'.join(head)}</th></tr></thead>"
        return f'<table class="dataframe mathjax_ignore">{heading}<tbody>{rows}</tbody></table>'
