"""The name by which the manual and the pages know `Diagram`."""

from recbook.pages.drawing import Diagram

__all__ = ["Diagram"]
