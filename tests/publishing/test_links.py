from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from recbook.errors import RecbookError
from recbook.publishing.links import link_for_site, linked_for_download
from recbook.publishing.references import references

ROOT = Path(__file__).parents[2]


def book(folder, target):
    link = f"[Eq. (4)](math.ipynb#cell-id={target})"
    said = v4.new_output("display_data", {"text/markdown": f"By {link}."})
    pages = {
        "math": [v4.new_markdown_cell("$$x \\tag{4}$$", id="equation-4")],
        "model": [v4.new_markdown_cell(link), v4.new_code_cell(f"# {link}", outputs=[said])],
    }
    for name, cells in pages.items():
        nbformat.write(v4.new_notebook(cells=cells), folder / f"{name}.ipynb")
    (folder / "manual.md").write_text(link)
    (folder / "unlisted.md").write_text("[gone](gone.ipynb#cell-id=gone)")
    (folder / "_toc.yml").write_text("root: manual")


def test_a_link_to_a_cell_leads_to_that_cell_on_the_site(tmp_path):
    book(tmp_path, "equation-4")
    link_for_site(tmp_path)
    prose, code = nbformat.read(tmp_path / "model.ipynb", 4).cells
    expected = '<a class="reference internal" href="math.html#equation-4">Eq. (4)</a>'
    assert prose.source == (tmp_path / "manual.md").read_text() == expected
    assert code.outputs[0].data["text/markdown"] == f"By {expected}."
    assert "<a" not in code.source
    assert nbformat.read(tmp_path / "math.ipynb", 4).cells[0].source.count('id="equation-4"') == 1


def test_a_page_that_is_listed_by_a_pattern_is_linked_too(tmp_path):
    book(tmp_path, "equation-4")
    (tmp_path / "_toc.yml").write_text("root: math\nchapters:\n  - glob: man*\n")
    link_for_site(tmp_path)
    assert 'href="math.html#equation-4"' in (tmp_path / "manual.md").read_text()


def test_a_reference_to_nothing_stops_the_build(tmp_path):
    book(tmp_path, "equation-5")
    with pytest.raises(
        RecbookError, match=r"manual\.md refers to #cell-id=equation-5 in math\.ipynb"
    ):
        link_for_site(tmp_path)


def linking_to(folder, address):
    """The link as the site has it."""
    book(folder, "equation-4")
    (folder / "glossary.md").write_text("# Glossary\n\n### Hit ratio\n")
    cells = [
        v4.new_markdown_cell(f"[this]({address})"),
        v4.new_markdown_cell("Text.\n\n## Step 1: what's next?\n\nMore."),
        v4.new_code_cell("# A comment"),
    ]
    nbformat.write(v4.new_notebook(cells=cells), folder / "page.ipynb")
    link_for_site(folder)
    return nbformat.read(folder / "page.ipynb", 4).cells[0].source


@pytest.mark.parametrize(
    ("written", "on_site"),
    [
        ("glossary.md#Hit-ratio", "glossary.html#hit-ratio"),
        ("page.ipynb#Step-1:-what's-next?", "page.html#step-1-what-s-next"),
    ],
)
def test_a_link_to_a_section_leads_to_that_section_on_the_site(tmp_path, written, on_site):
    assert f'href="{on_site}"' in linking_to(tmp_path, written)


@pytest.mark.parametrize(
    "address",
    ["glossary.md#hit-ratio", "glossary.md#Recall", "gone.md#Seed", "page.ipynb#A-comment"],
)
def test_a_link_that_jupyterlab_cannot_follow_stops_the_build(tmp_path, address):
    with pytest.raises(RecbookError, match=r"page\.ipynb refers to #"):
        linking_to(tmp_path, address)


@pytest.mark.parametrize(
    ("written", "site", "expected"),
    [
        ("../../book/glossary.md#Seed", None, "recbook-book/book/glossary.md#Seed"),
        ("math.ipynb#cell-id=e-4", None, "recbook-book/notebooks/toy/math.ipynb#cell-id=e-4"),
        ("../../book/glossary.md#Seed", "https://a.io/", "https://a.io/book/glossary.html#seed"),
        ("math.ipynb#cell-id=e-4", "https://a.io/", "https://a.io/notebooks/toy/math.html#e-4"),
        ("../dmf/math.ipynb", "https://a.io/", "https://a.io/notebooks/dmf/math.html"),
        ("https://b.org/README.md", None, "https://b.org/README.md"),
    ],
)
def test_a_downloads_links_lead_to_the_site_or_the_copied_sources(written, site, expected):
    def page(address):
        link = f"[this]({address})"
        said = v4.new_output("display_data", {"text/markdown": link})
        code = v4.new_code_cell(f"say('{link}')", id="code", outputs=[said])
        return v4.new_notebook(cells=[v4.new_markdown_cell(link, id="prose"), code])

    path = Path("notebooks/toy/page.ipynb")
    assert linked_for_download(page(written), path, site) == page(expected)


def test_the_page_of_references_is_the_bibliography():
    page = nbformat.read(ROOT / "book/references.ipynb", 4)
    assert page == references(ROOT), "Bring it up to date with: recbook references"
    texts = {cell.id: cell.source for cell in page.cells}
    assert texts["hu2008"].startswith("**Hu, Koren and Volinsky (2008).** *Collaborative")
    assert texts["he2017"].startswith("**He et al. (2017).**")
    assert texts["steck2019"].endswith("(https://arxiv.org/abs/1905.03375)")
