"""Run the `your_data` notebook on a reader's file, and make one self-contained page of it."""

import tempfile
from html import escape
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt

from recbook.publishing.notebooks import execute
from recbook.publishing.sources import book_sources

BOOK_ONLY = "book-only"
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Recommenders on your data</title>
<style>
body {{ font: 16px/1.55 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
img {{ max-width: 100%; }}
.recbook-table > div {{ overflow-x: auto; }}
table {{ border-collapse: collapse; width: 100%; font-size: 0.9rem; margin-bottom: 1em; }}
th, td {{ padding: 0.3em 0.6em; border-bottom: 1px solid #ddd; text-align: right; }}
tbody th, .prose :is(th, td) {{ text-align: left; vertical-align: top; }}
td {{ overflow-wrap: break-word; }}
</style></head><body>
{body}
</body></html>
"""  # noqa: E501


def report_page(parameters: dict[str, object]) -> str:
    notebook = nbformat.read(book_sources() / "notebooks/your_data/1_compare.ipynb", 4)
    notebook.cells = [c for c in notebook.cells if BOOK_ONLY not in c.metadata.get("tags", [])]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "compare.ipynb")
        nbformat.write(notebook, path)
        execute("The comparison", path, parameters, Path(scratch))
        cells = nbformat.read(path, 4).cells
    markdown, parts = MarkdownIt("js-default"), []
    for cell in cells:
        if cell.cell_type == "markdown":
            parts.append(markdown.render(cell.source))
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                alt = escape(output.metadata["image/png"]["alt"])
                parts.append(f'<img alt="{alt}" src="data:image/png;base64,{data["image/png"]}">')
            else:
                parts.append(
                    data.get("text/html") or markdown.render(data.get("text/markdown", ""))
                )
    return PAGE.format(body="\n".join(parts))
