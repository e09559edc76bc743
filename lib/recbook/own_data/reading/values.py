"""Cells as text, and numbers and dates as people write them. What is unreadable gives NaN."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

NO_VALUE = ["", "-", "na", "n/a", "nan", "nat", "none", "null", "\\n"]
NUMBER = r"-?\d+([.,]\d+)?([eE]\+?\d+)?"
CLOCK = r"\d\d?:\d\d[\d:.]* ?(?:[aApP][mM])?(?: ?(?:UTC|GMT|Z|[+-]\d\d:?\d\d))?"
YES_OR_NO = dict.fromkeys(["true", "t", "yes", "y"], "1")
YES_OR_NO |= dict.fromkeys(["false", "f", "no", "n"], "0")
WHOLE = r"^(-?\d+)[.,]0+$"
GROUPED = r"-?[1-9]\d{0,2}(?:[.,' \xa0]\d{3})+"


class Ambiguous(Exception):
    """A value, and the two things that it could mean."""


def as_text(cell: object) -> str:
    """A cell as its owner knows it. A spreadsheet stores 7 as 7.0, and a database as 7.00."""
    if isinstance(cell, bytes):
        text = cell.decode(errors="replace")
        return text if text.isprintable() and text.encode() == cell else cell.hex()
    if isinstance(cell, float) and abs(cell) >= 1e15:  # digits are lost, so let none be made up
        return f"{cell:.16e}"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, Decimal) and cell == cell.to_integral_value():
        return f"{cell:.0f}"
    return str(cell)


def all_as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype == "str" or cells.dtype.kind in "iu":
        return cells.astype("str")
    return pd.Series(list(map(as_text, cells.tolist())), cells.index, "str")


def for_distinct(column: pd.Series, clean: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Clean each distinct value once. `clean` gets them under the label of their first row."""
    codes, distinct = pd.factorize(column)
    # Codes count up in the order of first appearance.
    first = np.maximum.accumulate(codes).searchsorted(np.arange(len(distinct)))
    lines = column.index[first]
    cleaned = clean(pd.Series(distinct, lines)).reindex(lines)
    return pd.Series(cleaned.array.take(codes, allow_fill=True), column.index, copy=False)


def text_of(column: pd.Series) -> pd.Series:
    """Every cell as text without padding."""
    if column.dtype == object or column.dtype.type in (list, dict):
        column = column.map(as_text, na_action="ignore")
    return for_distinct(column, lambda distinct: all_as_text(distinct).str.strip()).fillna("")


def among(cells: pd.Series, wanted: str) -> pd.Series:
    """Which cells hold `wanted`, or a part of it between commas. -1.0 is -1, and A is a."""
    names = pd.Series([wanted, *wanted.split(",")]).str.strip()
    plain = [c.str.lower().str.replace(WHOLE, r"\1", regex=True) for c in (text_of(cells), names)]
    return plain[0].isin(plain[1])


def tidy(column: pd.Series) -> pd.Series:
    """The cells that hold a value, as text without padding."""
    text = column.dropna().astype("str").str.strip()
    empty = text.str.lower().isin(NO_VALUE)
    return text[~empty] if empty.any() else text


def numbers(text: pd.Series) -> pd.Series:
    """With a decimal point or comma."""
    with suppress(pa.ArrowInvalid):  # plain numbers, as most are, need no more than this
        values = pd.Series(
            pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index
        )
        return values.where(np.isfinite(values))
    commas = text[text.str.contains(",", regex=False)]
    if len(commas) and commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise Ambiguous(commas.index[0], "its comma may mark decimals or thousands. Use a point")
    text = text.mask(~text.str.isascii(), text[~text.str.isascii()].str.normalize("NFKC"))
    plain = text.str.replace(",", ".", regex=False).str.replace("−", "-", regex=False)
    values = pd.to_numeric(plain, errors="coerce").astype(float)
    return values.where(np.isfinite(values))


def counts(text: pd.Series, if_decimal: bool = False) -> pd.Series:
    """With yes and no as 1 and 0. 1,200 and 1.200 are over a thousand, unless `if_decimal`."""
    text = (
        text.str.lower().replace(YES_OR_NO).str.replace(r"([.,]\d{3})[.,]00?$", r"\1", regex=True)
    )
    text = text.str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)  # as accountants write -1
    grouped = text.str.fullmatch(GROUPED)
    whole = numbers(text.mask(grouped, text.str.replace(r"[^-\d]", "", regex=True)))
    if if_decimal:
        return whole.mask(grouped & text.str.fullmatch(r"-?\d+[.,]\d+"), whole / 1000)
    return whole


def times(text: pd.Series, date_format: str | None = None) -> pd.Series:
    """Numbers that sort as the times do: for dates, the seconds since 1970."""
    if date_format is None and text.head(1000).str.fullmatch(NUMBER).mean() > 0.5:
        return _numbered_times(text)
    return for_distinct(text, lambda distinct: _dated_times(distinct, date_format))


def shown_time(text: str, time: float) -> str:
    """A time for people: as a date if it is one, or Unix time in any unit from 1973 to 2286."""
    units = [1.0]
    if re.fullmatch(NUMBER, text):
        units = [unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= time / unit < 1e10]
    if not units:
        return text
    date = np.datetime64(int(time / units[0]), "s")
    return str(date).replace("T", " ").removesuffix(" 00:00:00")


def _dated_times(distinct: pd.Series, date_format: str | None) -> pd.Series:
    if date_format is None and distinct.str.fullmatch(CLOCK).all():
        raise Ambiguous(distinct.index[0], "it has no day. Name another column, or none: time=")
    if date_format and "%" in date_format and not re.search("%[HIXTc]", date_format):
        # A time of day may follow the date.
        parts = distinct.str.extract(rf"^(.*?)(?:[ ,T]+({CLOCK}))?$")
        days = _parse(parts[0], date_format).dt.strftime("%Y-%m-%d ")
        dated = (days + parts[1].fillna("00:00")).dropna()
        return _dated_times(dated, "mixed").reindex(distinct.index)
    dates = _parse(distinct, date_format or "ISO8601")
    if date_format is None and dates.isna().any():
        by_month = _in_order(distinct, dates, "month")
        # A leading year is never followed by the day.
        year_first = distinct.str.match(r"\d{4}\D")
        by_day = _in_order(distinct[~year_first], dates[~year_first], "day")
        readings = by_month, by_month.where(year_first, by_day)
        dates, other = sorted(readings, key=lambda reading: reading.isna().sum())
        if other.notna().all() and (dates.rank() != other.rank()).any():
            hint = "the day or the month may come first. Set --date-format, such as %d/%m/%Y"
            raise Ambiguous((dates != other).idxmax(), hint)
        ahead = dates > pd.Timestamp.now("UTC") + pd.Timedelta(days=366)
        if (ahead := ahead & distinct.str.match(r"\d\d\W\d\d\W\d\d\b")).any():
            raise Ambiguous(ahead.idxmax(), "the year may come first. Set --date-format")
    return (dates - pd.Timestamp(0, tz="UTC").as_unit("us")).dt.total_seconds()


def _numbered_times(text: pd.Series) -> pd.Series:
    values, sample = numbers(text), text.head(1000)
    year_last = sample.str.fullmatch(r"([0-3]?\d[0-3]\d|[01]?\d\.)(19|20)\d\d").all()
    if year_last and not sample.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all():
        raise Ambiguous(text.index[0], "it may be a date that ends in its year. Set --date-format")
    if values.between(1e8, 1e10).any() and values.max() > 1e11:
        raise Ambiguous(values.idxmax(), "the column seems to mix seconds and milliseconds")
    return values


def _in_order(text: pd.Series, known: pd.Series, first: str) -> pd.Series:
    """The dates if the whole column puts the `first` part, "day" or "month", first."""
    if known.notna().all():
        return known
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on each order that it tries
        usual = guess_datetime_format(text[known.isna()].iloc[0], dayfirst=first == "day")
        dates = known.fillna(_parse(text, usual)) if usual else known
        dates = dates.fillna(_parse(text[dates.isna()], "mixed", dayfirst=first == "day"))
    # The library swaps the two where only the other order fits. One column must not mix them.
    leading = pd.to_numeric(text.str.extract(r"^(?:\d{4}\W)?(\d\d?)[^\w:]+\d\d?\b", expand=False))
    as_written = getattr(dates.dt, first) == leading
    zoned = text.str.contains(r":\d\d ?[+-]\d\d:?\d\d$")  # UTC may be on another day
    return dates.where(known.notna() | leading.isna() | as_written | zoned)


def _parse(text: pd.Series, form: str, dayfirst: bool = False) -> pd.Series:
    dates = pd.to_datetime(text, format=form, dayfirst=dayfirst, utc=True, errors="coerce")
    return dates.dt.as_unit("us")
