"""Verdicts as a forest plot in plain HTML, so that it fits any width and follows the theme."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader

TEMPLATES = Environment(loader=PackageLoader("recbook.reproduction", "."), autoescape=True)
REACH = 5  # the axis runs this many sizes to each side of zero


def percent(number: str | float, sign: str = "+") -> str:
    return f"{100 * float(number):{sign}z.1f}\N{NO-BREAK SPACE}%".replace("-", "−")


@dataclass
class Forest:
    """Rows of `claims.csv`. Each claim's further tests stand under its main one."""

    rows: list[dict[str, str]]
    brief: bool = False  # leave out the sources and each data set's own gain
    root: str | None = None  # the way from the page to the site's root, for links to the evidence
    key: bool = True  # say how to read the bars

    def _ordered(self) -> list[dict[str, str]]:
        claims = list(dict.fromkeys(row["claim"] for row in self.rows))
        return sorted(self.rows, key=lambda r: (claims.index(r["claim"]), r.get("main") == "no"))

    def _repr_html_(self) -> str:
        return TEMPLATES.get_template("forest.html").render(
            rows=self._ordered(), brief=self.brief, key=self.key, root=self.root,
            percent=percent, sizes=_in_sizes, place=_place, reach=REACH, by_data_set=_by_data_set,
        )  # fmt: skip

    def __repr__(self) -> str:
        return "\n".join(f"{r['claim']} ({r['test']}): {r['verdict']}" for r in self._ordered())


def _in_sizes(row: dict[str, str], column: str) -> float:
    return float(row[column]) / abs(float(row["size"]))


def _place(sizes: float) -> str:
    """How far along the axis. A gain past its end is drawn at that end."""
    return f"{50 + 46 * min(max(sizes / REACH, -1), 1):.1f}%"


def _by_data_set(cell: str) -> list[str]:
    parts = (part.rsplit(" ", 3) for part in cell.split("; ") if part)
    return [f"{name} {percent(gain)} ± {percent(margin, '')}" for name, gain, _, margin in parts]
