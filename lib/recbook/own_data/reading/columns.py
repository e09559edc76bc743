"""Which column holds what."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from recbook.errors import RecbookError

Columns = Mapping[str, str] | Sequence[str] | None
ONE_PAIR_A_ROW = (
    "One row must be one user and one item, so unpivot a wide table, "
    "which has a column for each item or a whole basket in a row."
)


def _each(starts: str, ends: str) -> str:
    return " ".join(start + end for start in starts.split() for end in ends.split())


USERS = "user reviewer customer member visitor reader listener account client person"
ITEMS = "item movie film product venue business place poi anime book song track game article joke"
ITEMS += " video news ad"
EVENTS = "invoice order purchase transaction sale event rating review visit checkin play utc unix"
QUANTITIES = "quantity qty units qtyordered " + _each("lineitem item product net", "quantity qty")
# For each role, groups of usual names. An earlier group wins; two of one group are ambiguous.
ITEM = [
    "parentasin",
    _each(ITEMS, "id") + " animeids asin isbn sku iid",
    ITEMS + " artistid",
    "stockcode productcode itemcode lineitemsku",
]
INTERACTION_NAMES = {
    "user": [_each(USERS, "id") + " uid", USERS, "username customeruserid"],
    "item": [*ITEM, "title itemname productname trackname", "lineitemname", "artist"],
    "rating": ["rating overall stars starrating bookrating userrating myrating", "score feedback"],
    # No bare "day", which is as often the day of the month; no "release date", the item's own.
    "time": [
        "timestamp unixreviewtime unixtime",
        "datetime createdat eventtime",
        "date reviewdate orderdate",
        "time reviewtime",
        _each(EVENTS, "timestamp datetime") + " timestamputc",
        _each(EVENTS, "date") + " " + _each("rated watched played purchased ordered", "at"),
        _each(EVENTS, "time") + " " + _each("date", "added rated created"),
        _each("date", "read watched"),
    ],
    "text": ["reviewtext reviewbody", "review text tip comment"],
    "order": [
        "orderid", "invoiceno", "invoiceid", "invoice", "basketid", "basket", "ordernumber",
        "orderno", "order", "transactionid", "visitid", "visit", "sessionid", "session",
    ],
    "count": [*QUANTITIES.split(), "playcount", "plays", "clicks", "count"],
    "title": [
        "movietitle", "booktitle", "productname", "itemname", "lineitemname", "producttitle",
        "title", "name", "description",
    ],
}  # fmt: skip
CATALOGUE_NAMES = {
    "item": [*ITEM, "id"],
    "title": ["title movietitle booktitle", "name itemname productname"],
    "genres": ["genres genre", "categories category", "tags class"],
    "text": ["text description overview", "summary synopsis plot"],
}


@dataclass(frozen=True)
class Layout:
    """The roles to look for. `stated` maps roles to headings, or lists roles in file order."""

    usual: Mapping[str, list[str]]
    option: str
    stated: Columns = None
    kept_by: Sequence[str] = ()  # the headings by which rows are kept

    def __post_init__(self) -> None:
        if isinstance(self.stated, str):
            raise TypeError("Columns are a list of roles, or a dict from roles to headings.")
        roles = [role for role in self.stated or () if role != "-"]
        if unknown := [role for role in roles if role not in self.usual]:
            raise RecbookError(f"{self.option}: {unknown[0]!r} is none of {', '.join(self.usual)}.")
        if self.positional and self.required - set(roles):
            needed = " and ".join(sorted(self.required, reverse=True))
            raise RecbookError(f"{self.option} must name {needed}.")

    @property
    def required(self) -> set[str]:
        return {"user", "item"} & self.usual.keys()

    @property
    def positional(self) -> bool:
        return bool(self.stated) and not isinstance(self.stated, Mapping)

    @property
    def width(self) -> int:
        return len(self.stated or ())

    def as_movielens(self, width: int) -> "Layout":
        """MovieLens's `::` files have no header; their columns are in the usual order."""
        roles = ["-" if self._named.get(role) == "" else role for role in self.usual]
        return replace(self, stated=roles[: min(width, 5)])

    def is_header(self, row: Sequence[str]) -> bool:
        matches = self._matches(row)
        return len(matches) > 1 and self.required <= matches.keys()

    def states(self, role: str) -> bool:
        return self.positional or role in self._named

    def to_state(self, role: str, heading: str, option: str = "") -> str:
        return f"{option or self.option} {shlex.quote(f'{role}={heading}')}"

    def known(self, role: str, header: Sequence[str]) -> list[int]:
        """Every column whose heading is usual for the role, the likeliest first."""
        keys = list(map(key, header))
        return [n for names in self.usual[role] for n, k in enumerate(keys) if k in names.split()]

    def find(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The positions of each role's columns."""
        if self.positional:
            roles = list(self.stated or ())[: len(header)]
            places = {
                r: [n for n, role in enumerate(roles) if role == r] for r in roles if r != "-"
            }
        else:
            places = self._matches(header)
        if {*self.required, *filter(self._named.get, self._named)} - places.keys():
            raise self.not_found(header)
        for role, found in places.items():
            if not self.positional and len(found) > 1 + self._named.get(role, "").count("+"):
                first, second = (header[place] for place in found[:2])
                raise RecbookError(
                    f"both {first!r} and {second!r} could be the {role} column. "
                    f"Rename one, or choose with {self.option} {role}=NAME."
                )
        return places

    def not_found(self, header: Sequence[str]) -> RecbookError:
        matches, seen = self._matches(header), listed(header)
        for role, name in self._named.items():
            if name and role not in matches:
                return RecbookError(f"there is no column {name!r} among {seen}.")
        role = next((r for r in self.usual if r not in matches), "item")
        example = ",".join(list(self.usual)[:3])
        shape = f". {ONE_PAIR_A_ROW}" if "user" in self.usual else ""
        if role == "user" and {"item", "order"} <= matches.keys():
            option = self.to_state("user", header[matches["order"][0]].strip())
            shape = f". For each order or session to be a user, set {option}"
        return RecbookError(
            f"there is no {role} column among {seen or 'none'}. Name it with {self.option} "
            f"{role}=NAME; with no header, list them: {self.option} {example}{shape}"
        )

    @property
    def _named(self) -> Mapping[str, str]:
        stated = self.stated if isinstance(self.stated, Mapping) else {}
        return {role: str(name) for role, name in stated.items()}

    def _matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        keys, found = list(map(key, header)), {}
        for role, name in self._named.items():
            parts = [called(part, header) for part in name.split("+")]
            joined = [place for part in parts for place in part] if all(parts) else []
            found[role] = called(name, header) or joined
        taken = {place for places in found.values() for place in places}
        for role in [role for role in self.usual if role not in found]:
            groups = (
                [n for n, k in enumerate(keys) if k in names.split() and n not in taken]
                for names in self.usual[role]
            )
            found[role] = next(filter(None, groups), [])
            taken.update(found[role])
        return {role: found[role] for role in self.usual if found[role]}


def called(name: str, header: Sequence[str]) -> list[int]:
    exact = [n for n, heading in enumerate(header) if name and heading.strip() == name.strip()]
    return exact or [n for n, heading in enumerate(header) if key(heading) == key(name) != ""]


def listed(headings: Sequence[str], most: int = 30) -> str:
    more = f" and {len(headings) - most:,} more" if len(headings) > most else ""
    return ", ".join(repr(name[:30]) for name in headings[:most]) + more


def key(heading: str) -> str:
    """`User ID`, `user_id:token` and `Rating (1-5)` become `userid`, `userid` and `rating`."""
    return re.sub(r"[\W_]", "", re.sub(r":\w+$|\(.*\)", "", heading.strip().casefold()))
