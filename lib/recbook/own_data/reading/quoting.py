"""Quotation marks, brought to CSV's rule one cell at a time, so that no row changes another."""

import re

from recbook.errors import RecbookError

# No quantifier is possessive, since Python before 3.11.5 matches those wrongly. Instead, each
# pattern can match a text in only one way, so a failure costs no more than the text's length.
QUOTED = r'"[^"]*(?:""[^"]*)*"'
# Between tabs or bars, many programs write a quotation mark as an ordinary character. Two of them
# on different lines are no pair if a whole row's separators lie between them.
QUOTED_WITHIN_ROW = r'(?:"[^"\r\n]*(?:""[^"\r\n]*)*"|"{part}(?:{separator}{part}){{0,{most}}}")'
BACKSLASHED = r'"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"'


def regular(text: str, separator: str, width: int, first_line: int) -> str:
    """`text`, in which a cell that starts with a quotation mark is now properly quoted."""
    if '"' not in text:
        return text
    bare_quotes, separator = separator in "\t|", re.escape(separator)
    quoted, part = QUOTED, rf'[^"{separator}]*(?:""[^"{separator}]*)*'
    if bare_quotes:
        quoted = QUOTED_WITHIN_ROW.format(part=part, separator=separator, most=max(width - 2, 0))
    end, rest = rf"(?:[{separator}\r\n]|\Z)", rf"[^{separator}\r\n]*"
    # Many regular cells make one match, which is fast; all of them would take much memory.
    cells = re.compile(
        rf'(?:(?:{quoted}|(?! *"){rest}){end}){{1,500}}'
        rf"| *(?P<padded>{quoted}) *(?={end})| *(?P<backslashed>{BACKSLASHED})(?={end})"
        rf"|(?P<bare>{rest})"
    )

    def mended(match: re.Match) -> str:
        odd = match[match.lastgroup or 0]
        if match.lastgroup in (None, "padded"):
            return odd
        if match["backslashed"]:
            odd = re.sub(r'\\(["\\])', r"\1", odd[1:-1])
        elif not bare_quotes:
            line = first_line + len(re.findall(r"\r\n?|\n", text[: match.start()]))
            raise RecbookError(
                f"line {line}: the quotation mark in {odd[:40]!r} is out of place. "
                'A quoted cell ends with one, and doubles those inside it: "a ""b"" c".'
            )
        return '"' + odd.replace('"', '""') + '"'

    return cells.sub(mended, text)
