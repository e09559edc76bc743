"""What the columns without a role say about those with one. To ignore them could mislead."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW, Layout, called, key, listed
from recbook.own_data.reading.tables import RawTable, Row

RESPONSE = r"(is|has|was)?(label|target|click|clicked|clk|liked?|watched|purchased|bought)"
EVENT = r"(event|(inter)?action|behaviou?r)(type|code)?"
KIND = rf"{EVENT}|activity|type|status|state|return|refund|cancel"
WORD_START = r"((?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
LITTLE_INTEREST = WORD_START + (
    r"(?i:(page)?view|pv\b|impression|shown|skip|remove|dislike|"
    r"(is)?(return|refund|cancel)(?!ing|able)|void|fail)"
)
FLAG = rf"(?i)-?[01](\.0+)?|{'|'.join(values.YES_OR_NO)}"
NOT_SET = r"(?i)|0([.,]0+)?|false|f|no|n|na|null"
MOST_KINDS = 50
MAKER = r"(artist|author|brand)s?(name)?"
CODE = r"(ids?|code|sku|isbn|asin)\d*$"
DAY = r"(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4}|\w{3,9} \d\d?,? \d{4}|(19|20)\d{6})( 00:00:00)?"
MOMENT = rf"{DAY}([ T].*)?|1\d{{9}}(\d{{3}})?"


def worth_holding(header: Sequence[str], head: list[Row], layout: Layout) -> list[int]:
    """The columns that have a role, or that this module may look at. The rest only take memory."""
    if layout.positional:
        return list(range(len(header)))
    found = layout.find(header)
    groups = [*found.values(), _siblings(header, found["item"][0])]
    groups += [layout.known(role, header) for role in layout.required]
    groups += [called(heading, header) for heading in layout.kept_by]
    watched = f"{RESPONSE}|{KIND}|{MAKER}|time|hour"
    groups.append([n for n, heading in enumerate(header) if re.search(watched, key(heading))])
    for _, row in head:
        groups.append([n for n, c in enumerate(row[: len(header)]) if re.match(MOMENT, c.strip())])
    return sorted({0}.union(*groups))  # the first may say "Total"


def _siblings(header: Sequence[str], place: int) -> list[int]:
    """The other columns of a numbered series, such as item1, item2, item3."""
    stems = [key(heading).rstrip("0123456789") for heading in header]
    return [n for n, stem in enumerate(stems) if stem == stems[place] and n != place]


def adopt_response(table: RawTable) -> None:
    """A column that says whether the user responded is a count, of 0 or 1."""
    if {"rating", "count"} & table.places.keys() or table.layout.states("count"):
        return
    flags = [n for n, name in table.unused.items() if is_response(name) and _holds(table, n, FLAG)]
    if flags:  # of a click and a like, the commoner one includes the other
        table.places["count"] = [max(flags, key=lambda n: values.counts(table.sample(n)).sum())]


def is_response(heading: str) -> bool:
    return bool(re.fullmatch(RESPONSE, key(heading)))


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
    return place in table.columns and table.sample(place).str.fullmatch(pattern).mean() > 0.9


def date_hint(table: RawTable) -> str:
    if "time" not in table.places and not table.layout.states("time"):
        for place, heading in table.unused.items():
            if _holds(table, place, MOMENT):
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


def check_kinds(table: RawTable, lines: pd.Index) -> None:
    """Stop if the `lines` are of several kinds, and one may show little interest or none."""
    chosen = [place for heading in table.layout.kept_by for place in called(heading, table.header)]
    for place, heading in table.unused.items():
        if place not in chosen and re.search(KIND, key(heading)):
            kinds = values.text_of(table.columns[place].loc[lines]).value_counts().index
            if 1 < len(kinds) <= MOST_KINDS and _may_mislead(heading, kinds):
                option = table.layout.to_state(heading, "VALUE,VALUE", "--keep")
                raise RecbookError(
                    f"{heading!r} tells kinds of rows apart: {listed(kinds.tolist())}. "
                    f"Name those that show interest, or all of them, with {option}"
                )


def _may_mislead(heading: str, kinds: pd.Index) -> bool:
    if re.search(LITTLE_INTEREST, heading) and 0 < kinds.str.fullmatch(NOT_SET).mean() < 1:
        return True  # a mark such as "Cancelled at", which only some rows have
    if re.fullmatch(EVENT, key(heading)) and kinds.str.fullmatch(r"\d?").all():
        return True  # codes do not say what they stand for
    return bool(re.search(LITTLE_INTEREST, " ".join(kinds)))


def check_makers(table: RawTable, items: pd.Series) -> None:
    """Stop if one name stands for the works of several makers."""
    name = table.heading("item")
    for place, heading in table.unused.items():
        if re.fullmatch(MAKER, key(heading)) and not re.search(CODE, key(name)):
            makers = values.tidy(values.text_of(table.columns[place]).str.lower())
            makers = makers.groupby(items).nunique()
            if makers.max() > 1:
                table.doubt(
                    "item", f"{makers.idxmax()!r} in {name!r} has more than one {heading!r}. To "
                    f"tell them apart, set {table.layout.to_state('item', f'{heading}+{name}')}",
                )  # fmt: skip


def check_not_wide(table: RawTable) -> None:
    """Stop if columns that were given no role hold the same values as the items'."""
    first = table.places["item"][0]
    if table.layout.positional:
        places = range(first + 1, len(table.header))
        others = list(places) if len(table.header) > table.layout.width else []
    else:
        others = [place for place in _siblings(table.header, first) if place in table.unused]
    items, later = table.sample(first), list(map(table.sample, others[:30]))
    alike = [cells for cells in later if cells.isin(items).mean() > 0.3]
    # Small numbers may be alike by chance, as ids and ratings are.
    needed = 2 if len(later) > 1 and items.str.fullmatch(values.NUMBER).mean() > 0.5 else 1
    if len(alike) >= needed and items.isin(pd.concat(alike)).mean() > 0.3:
        raise RecbookError(
            f"it is wide: several columns hold values like those of {table.heading('item')!r}. "
            f"{ONE_PAIR_A_ROW} If it is not wide, list every column in --columns, with - to skip."
        )
