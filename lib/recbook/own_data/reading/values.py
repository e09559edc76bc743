"""Numbers and dates as people write them. Each parser gives NaN for what it cannot read."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

NO_VALUE = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"]


class Ambiguous(Exception):
    """A value, and the two things that it could mean."""


def tidy(column: pd.Series) -> pd.Series:
    """The cells that hold a value, as text without padding."""
    text = column.dropna().astype("str").str.strip()
    return text[~text.str.lower().isin(NO_VALUE)]


def numbers(text: pd.Series) -> pd.Series:
    """With a decimal point or comma."""
    commas = text[text.str.contains(",", regex=False)]
    if len(commas) and commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise Ambiguous(commas.index[0], "its comma may mark decimals or thousands. Use a point")
    text = text.mask(~text.str.isascii(), text[~text.str.isascii()].str.normalize("NFKC"))
    plain = text.str.replace(",", ".", regex=False).str.replace("−", "-", regex=False)
    values = pd.to_numeric(plain, errors="coerce").astype(float)
    return values.where(np.isfinite(values))


def times(text: pd.Series, date_format: str | None = None) -> pd.Series:
    """Numbers that sort as the times do; only their order is ever used."""
    if (
        date_format is None
        and text.head(1000).str.fullmatch(r"-?\d+([.,]\d+)?([eE]\+?\d+)?").mean() > 0.5
    ):
        return _numbered_times(text)
    distinct = text.drop_duplicates()
    if date_format is None and distinct.str.fullmatch(r"(?i)\d\d?:[\d:.]+ ?([ap]m)?").all():
        raise Ambiguous(text.index[0], "it has no day. Name another column, or none: time=")
    dates = _parse(distinct, date_format or "ISO8601")
    if date_format is None and dates.isna().any():
        readings = [_in_order(distinct, dates, first) for first in ("month", "day")]
        dates, other = sorted(readings, key=lambda reading: reading.isna().sum())
        if other.notna().all() and (dates.rank() != other.rank()).any():
            hint = "the day or the month may come first. Set --date-format, such as %d/%m/%Y"
            raise Ambiguous((dates != other).idxmax(), hint)
        ahead = dates > pd.Timestamp.now("UTC") + pd.Timedelta(days=366)
        if (ahead := ahead & distinct.str.match(r"\d\d\W\d\d\W\d\d\b")).any():
            raise Ambiguous(ahead.idxmax(), "the year may come first. Set --date-format")
    seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return text.map(seconds.set_axis(distinct)).astype(float)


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
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on each order that it tries
        usual = guess_datetime_format(text[known.isna()].iloc[0], dayfirst=first == "day")
        dates = known.fillna(_parse(text, usual)) if usual else known
        dates = dates.fillna(_parse(text[dates.isna()], "mixed", dayfirst=first == "day"))
    # The library swaps the two where only the other order fits. One column must not mix them.
    leading = pd.to_numeric(text.str.extract(r"^(\d\d?)[^\w:]+\d\d?\b", expand=False))
    as_written = getattr(dates.dt, first) == leading
    zoned = text.str.contains(r":\d\d ?[+-]\d\d:?\d\d$")  # UTC may be on another day
    return dates.where(leading.isna() | as_written | zoned)


def _parse(text: pd.Series, form: str, dayfirst: bool = False) -> pd.Series:
    dates = pd.to_datetime(text, format=form, dayfirst=dayfirst, utc=True, errors="coerce")
    return dates.dt.as_unit("us")
