"""Failures that a reader can act on. The command line prints them without a traceback."""


class RecbookError(Exception):
    """Something the reader asked for cannot be done; the message says why."""


class DataUnavailable(RecbookError):
    """No source could supply a data set."""


class NotFitted(RecbookError, AttributeError):
    """A model was asked something before it was trained."""


class UnknownId(RecbookError, LookupError):
    """A user or an item that the data do not contain."""
