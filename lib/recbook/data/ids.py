"""Ids are labels: 51, 51.0 and "51" name the same thing, in a DataFrame as in a file."""

import re
import unicodedata

import numpy as np
import pandas as pd

WHOLE_NUMBER = r"^(-?\d+)[.,]00?$"  # three zeros may be a thousand


def label(value: object) -> str:
    """An id as text. Spreadsheets store 7 as 7.0, and Unicode has two ways to store an "é"."""
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return re.sub(WHOLE_NUMBER, r"\1", unicodedata.normalize("NFC", str(value).strip()))


def labels(ids: pd.Index) -> pd.Index:
    if pd.api.types.is_integer_dtype(ids):
        return ids.astype("str")
    return pd.Index(list(map(label, ids.tolist())), dtype="str")


def order(ids: pd.Index) -> np.ndarray:
    """What sorts `ids`: by value if all of them read as numbers, else as text.

    Seeds are dealt out in this order, so it must not depend on how the ids were stored.
    """
    text = labels(ids)
    by_text = text.argsort(kind="stable")
    numbers = pd.to_numeric(text[by_text], errors="coerce").to_numpy(float)
    return by_text if np.isnan(numbers).any() else by_text[numbers.argsort(kind="stable")]


def numbered(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the column's distinct ids, and those ids in order."""
    codes, distinct = pd.factorize(column)
    ids = pd.Index(np.asarray(distinct) if column.dtype == "category" else distinct)
    sequence = order(ids)
    return sequence.argsort()[codes], ids[sequence]
