"""The built site, in Chromium."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build/html"
SOURCES = [*ROOT.glob("book/*.md"), *ROOT.glob("notebooks/*/*.ipynb")]
PAGES = sorted(path.relative_to(ROOT).with_suffix(".html").as_posix() for path in SOURCES)
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("mjx-container, pre, code, script, style, table, datalist, .sig")
        .forEach((element) => element.remove());
    return article.textContent;
}"""


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("path", PAGES)
def test_a_page_renders_cleanly_on_a_desktop_and_a_phone(visit, path):
    page = visit(path)
    assert not page.locator("mjx-merror, [data-mjx-error], .math:not(:has(mjx-container))").count()
    assert not re.search(r"\$|\\[a-z]+\{|\*\*|\bnan\b", page.evaluate(PROSE))
    assert not page.locator(".stderr, .traceback, article img:not([alt*=' '])").count()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.locator(".search-button-field:visible, input[type=search]:visible").count() == 1
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375", timeout=10_000)


@pytest.mark.parametrize("path", PAGES)
def test_links_lead_somewhere_and_nothing_local_leaks(path):
    page = parsed(HTML / path)
    for link in page.select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (
                ((HTML / path).parent / unquote(url.path)).resolve() if url.path else HTML / path
            )
            assert target.is_file(), link
            assert not url.fragment or parsed(target).find(id=unquote(url.fragment)), link
    source = next((HTML / "_sources").glob(path.removesuffix("html") + "*"))
    for text in (str(page), source.read_text("utf-8")):
        assert str(ROOT) not in text
        assert not re.search(r"site-packages|/tmp/|/home/|/root/|\w+Warning:|epoch/s|run/s", text)


def test_search_finds_a_term(visit):
    page = visit("book/index.html")
    page.locator(".search-button-field:visible").click()
    page.locator("input[type=search]:visible").fill("normalised cross-entropy")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='dmf/2_math']").first).to_be_visible()


def test_the_film_map_responds(visit):
    box = visit("notebooks/item2vec/4_reproduction.html").locator("#film-map")
    status, canvas = box.get_by_role("status"), box.locator("canvas").first
    before = canvas.evaluate("canvas => canvas.toDataURL()")
    box.locator("input").fill("the godfather")
    expect(status).to_contain_text("Godfather, The (1972)")
    assert canvas.evaluate("canvas => canvas.toDataURL()") != before
    assert [ol.locator("li").count() for ol in box.locator("ol").all()] == [8, 8]
    neighbour = box.locator("li button").first
    title = neighbour.inner_text()
    neighbour.click()
    expect(status).to_contain_text(title)
    canvas.click(position={"x": 5, "y": 5})
    expect(status).not_to_contain_text(title)
    box.locator("input").fill("<img src=x>")
    expect(status).to_contain_text("No film")


def test_the_membership_sliders_respond(visit):
    box = visit("notebooks/fuzzy_cf/4_reproduction.html").locator("#memberships")
    parts, status = box.locator(".shares").first.locator("span"), box.get_by_role("status")
    expect(parts).to_have_count(8)
    box.locator("[name=clusters]").fill("0")
    expect(parts).to_have_count(3)
    before = status.inner_text()
    box.locator("[name=fuzzifier]").fill("0")
    expect(status).not_to_have_text(before)
    expect(status).to_contain_text("3 of the 3 centres")
