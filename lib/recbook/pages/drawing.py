"""Pictures of ideas: boxes, grids and arrows, as inline SVG that takes the page's own colours."""

from collections.abc import Sequence
from html import escape
from math import atan2, degrees

from recbook.pages.captions import captioned

WIDTH, LINE = 360, 16  # about a phone's width in pixels, so that the text is legible there
TINTS = {"": "none", "blue": "#2b8fd0", "orange": "#e8710a", "green": "#1aa67c", "grey": "#888888"}
Point = tuple[float, float]


class Diagram:
    """x runs from 0 to 360, and y downwards to `height`. A shape is placed by its centre.

    Blue is for users, orange for items, and green for what the picture is about.
    """

    def __init__(self, height: float, caption: str) -> None:
        self.height, self.caption = height, caption
        self.parts: list[str] = []

    def text(self, x: float, y: float, words: str, align: str = "middle") -> None:
        lines = words.split("\n")
        for number, line in enumerate(lines):
            at = y + LINE * (number - (len(lines) - 1) / 2)
            self.parts.append(
                f'<text x="{x:g}" y="{at:g}" dy="0.35em" text-anchor="{align}" stroke="none" '
                f'fill="currentColor">{escape(line)}</text>'
            )

    def box(
        self, x: float, y: float, width: float, height: float, words: str = "", tint: str = "",
        corner: float = 6,
    ) -> None:  # fmt: skip
        self.parts.append(
            f'<rect x="{x - width / 2:g}" y="{y - height / 2:g}" width="{width:g}" '
            f'height="{height:g}" rx="{corner:g}" fill="{TINTS[tint]}" fill-opacity="0.28" '
            'stroke-opacity="0.55"/>'
        )
        if words:
            self.text(x, y, words)

    def grid(
        self, x: float, y: float, cells: Sequence[str], tints: Sequence[str] = (), size: float = 20
    ) -> None:
        """A cell for each character of each row; a dot is an empty one.

        `tints` has the same shape, with the first letter of each cell's tint.
        """
        names = {"b": "blue", "o": "orange", "g": "green", "x": "grey", ".": ""}
        for row, line in enumerate(cells):
            for column, cell in enumerate(line):
                at = (
                    x + size * (column - (len(line) - 1) / 2),
                    y + size * (row - (len(cells) - 1) / 2),
                )
                tint = names[tints[row][column]] if tints else ""
                self.box(*at, size, size, cell.strip("."), tint, corner=0)

    def line(self, *points: Point, tint: str = "", width: float = 1) -> None:
        path = " ".join(f"{a:g},{b:g}" for a, b in points)
        colour = TINTS[tint] if tint else "currentColor"
        self.parts.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width:g}"/>'
        )

    def arrow(self, *points: Point) -> None:
        (x0, y0), (x, y) = points[-2:]
        turn = degrees(atan2(y - y0, x - x0))
        self.line(*points)
        self.parts.append(
            '<path d="M0 0L-7 -3.5V3.5z" '
            f'fill="currentColor" transform="translate({x:g} {y:g}) rotate({turn:.0f})"/>'
        )

    def _repr_html_(self) -> str:
        drawing = (
            f'<svg viewBox="0 0 {WIDTH} {self.height:g}" role="img" '
            f'aria-label="{escape(self.caption)}" '
            f'font-size="13" stroke="currentColor" style="width: 100%">{"".join(self.parts)}</svg>'
        )
        return captioned(drawing, self.caption, "max-width: 480px")

    def __repr__(self) -> str:
        return self.caption
