"""Numbered captions for a page's plots and diagrams."""

from html import escape

# By caption, so that a cell keeps its number when a reader runs it again.
_numbers: dict[str, int] = {}


def captioned(picture: str, caption: str, style: str = "") -> str:
    """The HTML `picture` as the page's next figure."""
    number = _numbers.setdefault(caption, len(_numbers) + 1)
    return (
        f'<figure id="figure-{number}" class="recbook-figure" style="margin: 1em auto; {style}">'
        f'{picture}<figcaption class="tex2jax_ignore mathjax_ignore" style="font-size: 0.9em">'
        f"<b>Figure {number}.</b> {escape(caption)}</figcaption></figure>"
    )
