"""What the columns without a role say about those with one. To ignore them could mislead."""

import re
from collections.abc import Callable, Collection

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW, key, listed
from recbook.own_data.reading.tables import RawTable

RESPONSE = r"(is|has|was)?(label|target|click|clicked|clk|liked?|watched|purchased|bought)"
KIND = r"event|action|behavio|activity|type|status|state|return|refund|cancel"
LITTLE_INTEREST = (
    r"(?<![a-z])((page)?view|pv|impression|shown|skip|remove|dislike|"
    r"(is)?(return(?!ing)|refund|cancel)|void|fail)"
)
YES_OR_NO = r"(?i)-?[01](\.0+)?|true|false|yes|no"
MAKER = r"(artist|author|brand)(name)?"
DAY = r"(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4}|\w{3,9} \d\d?,? \d{4}|(19|20)\d{6})( 00:00:00)?"


def adopt_response(table: RawTable) -> None:
    """A column that says whether the user responded is a count, of 0 or 1."""
    if not {"rating", "count"} & table.places.keys() and not table.layout.states("count"):
        for place, heading in table.unused.items():
            if re.fullmatch(RESPONSE, key(heading)) and _holds(table, place, YES_OR_NO):
                table.places.setdefault("count", [place])


def adopt_clock(table: RawTable) -> None:
    """A date and a time of day in two columns make one time."""
    chosen = table.places.get("time", [])
    for day in [*chosen, *table.layout.known("time", table.header)] if len(chosen) == 1 else []:
        names = {"time", "timeofday", "hour", key(table.header[day]).replace("date", "time")}
        for clock, heading in enumerate(table.header):
            fits = key(heading) in names and chosen[0] in (day, clock)
            if fits and _holds(table, day, DAY) and _holds(table, clock, values.CLOCK):
                table.places["time"] = [day, clock]


def _holds(table: RawTable, place: int, pattern: str) -> bool:
    return table.sample(place).str.fullmatch(pattern).mean() > 0.9


def date_hint(table: RawTable) -> str:
    if "time" not in table.places and not table.layout.states("time"):
        for place, heading in table.unused.items():
            if _holds(table, place, rf"{DAY}([ T].*)?|1\d{{9}}(\d{{3}})?"):
                option = table.layout.to_state("time", heading)
                return f"If {heading!r} says when each row happened, set {option}"
    return ""


def check_choice(table: RawTable, role: str, fit: Callable[[pd.Series], float], what: str) -> None:
    """Stop if another column that could have the role fits a clearly larger share."""
    for place in [n for n in table.layout.known(role, table.header) if n not in table.places[role]]:
        ours, theirs = (fit(values.text_of(c)) for c in (table.cells(role), table.columns[place]))
        if theirs > ours + 0.1:
            rival = table.header[place].strip()
            table.doubt(
                role, f"{table.heading(role)!r} {what.format(ours)}, and {rival!r} "
                f"{what.format(theirs)}. To use that, set {table.layout.to_state(role, rival)}",
            )  # fmt: skip


def check_kinds(table: RawTable, chosen: Collection[int]) -> None:
    """Stop if rows are of several kinds, and one may show little interest or none."""
    for place, heading in table.unused.items():
        if place not in chosen and re.search(KIND, key(heading)):
            kinds = values.text_of(table.columns[place]).value_counts().index.tolist()
            if 1 < len(kinds) <= 20 and re.search(LITTLE_INTEREST, f"{heading} {kinds}".lower()):
                option = table.layout.to_state(heading, "VALUE,VALUE", "--keep")
                raise RecbookError(
                    f"{heading!r} tells kinds of rows apart: {listed(kinds)}. "
                    f"Name those that show interest, or all of them, with {option}"
                )


def check_makers(table: RawTable, items: pd.Series) -> None:
    """Stop if one name stands for the works of several makers."""
    name = table.heading("item")
    for place, heading in table.unused.items():
        if re.fullmatch(MAKER, key(heading)) and not re.search("id|code|s[kb][un]|asin", key(name)):
            makers = values.tidy(values.text_of(table.columns[place])).groupby(items).nunique()
            if makers.max() > 1:
                table.doubt(
                    "item", f"{makers.idxmax()!r} in {name!r} has more than one {heading!r}. To "
                    f"tell them apart, set {table.layout.to_state('item', f'{heading}+{name}')}",
                )  # fmt: skip


def check_not_wide(table: RawTable) -> None:
    """Stop if columns that a list of roles leaves out hold the same values as the items'."""
    if not table.layout.positional or len(table.header) <= table.layout.width:
        return
    items = table.sample(first := table.places["item"][0])
    later = [table.sample(place) for place in range(first + 1, len(table.header))[:30]]
    alike = [cells for cells in later if cells.isin(items).mean() > 0.3]
    # Small numbers may be alike by chance, as ids and ratings are.
    needed = 2 if len(later) > 1 and items.str.fullmatch(values.NUMBER).mean() > 0.5 else 1
    if len(alike) >= needed and items.isin(pd.concat(alike)).mean() > 0.3:
        raise RecbookError(
            f"it is wide: several columns hold values like those of {table.heading('item')!r}. "
            f"{ONE_PAIR_A_ROW} If it is not wide, list every column in --columns, with - to skip."
        )
