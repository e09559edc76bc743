"""The built site, in Chromium."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from recbook.data import load
from recbook.data.catalogue import genre_flags
from recbook.models import clustering
from recbook.publishing.sources import COPY, copy_book

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build/html"
SOURCES = [*ROOT.glob("book/*.md"), *ROOT.glob("book/*.ipynb"), *ROOT.glob("notebooks/*/*.ipynb")]
PAGES = sorted(path.relative_to(ROOT).with_suffix(".html").as_posix() for path in SOURCES)
WITH_EXPLORERS = sorted(
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for path in ROOT.glob("notebooks/*/*.ipynb")
    if "explorer(" in path.read_text("utf-8")
)
BASE_64 = re.compile(r"[A-Za-z0-9+/]{300,}")
PLAYGROUND = "notebooks/playground/1_playground.html"
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    const noProse = "mjx-container, pre, code, .live, script, style, table, datalist, .sig";
    article.querySelectorAll(noProse).forEach((element) => element.remove());
    return article.textContent;
}"""
# Equations whose first symbol is out of view at the start, or whose last is at the end.
CUT_EQUATIONS = """() => [...document.querySelectorAll("div.math")].filter((box) => {
    const symbols = () => [...box.querySelectorAll("mjx-c")].map((c) => c.getBoundingClientRect());
    const { left, right } = box.getBoundingClientRect();
    const scrolls = getComputedStyle(box).overflowX === "auto";
    const startShows = symbols().every((symbol) => symbol.left >= left - 1);
    if (scrolls) box.scrollLeft = box.scrollWidth;
    const endShows = symbols().every((symbol) => symbol.right <= right + 1);
    box.scrollLeft = 0;
    return !(startShows && endShows);
}).map((box) => box.textContent)"""
NO_HIDDEN_SCROLLING = """() => [...document.querySelectorAll("article :is(table, mjx-container)")]
    .flatMap((wide) => [wide, wide.parentElement, wide.parentElement.parentElement])
    .filter((box) => getComputedStyle(box).overflowX !== "visible")
    .filter((box) => box.scrollWidth > box.clientWidth + 2)
    .every((box) => getComputedStyle(box, "::before").content.includes("Scroll"))"""
FIGURES = """async () => {
    const images = [...document.querySelectorAll("article picture img")];
    do await new Promise(requestAnimationFrame);
    while (!images.every((image) => image.complete));
    return images.map((image) => [image.currentSrc, image.clientWidth]);
}"""


def smallest_text(address, pixels):
    """In pixels. Matplotlib draws each text as outlines 100 points high, and scales them."""
    svg = (HTML / urlsplit(address).path[1:]).read_text("utf-8")
    points = float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
    scales = re.findall(r"-->\s*<g [^>]*scale\(([\d.]+) -", svg)
    return 100 * min(map(float, scales)) * pixels / points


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
    for width in (1280, 390, 360):
        page.set_viewport_size({"width": width, "height": 700})
        page.wait_for_function(f"document.documentElement.scrollWidth <= {width}")
        page.wait_for_function(NO_HIDDEN_SCROLLING)
        assert not page.evaluate(CUT_EQUATIONS), width
        assert page.locator(".recbook-explorer").evaluate_all(
            "all => all.every((explorer) => explorer.scrollWidth <= explorer.clientWidth)"
        )
        for address, pixels in page.evaluate(FIGURES):
            assert not pixels or smallest_text(address, pixels) >= 10, (width, address)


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
        words = BASE_64.sub("", text)  # in which any five letters turn up by chance
        assert not re.search(r"site-packages|/tmp/|/home/|/root/|\wWarning:|epoch/s|run/s", words)


def test_the_links_of_a_downloaded_notebook_lead_to_the_site_or_to_its_copy(tmp_path):
    copy_book(tmp_path / COPY)
    links = set()
    for path in HTML.glob("_sources/notebooks/*/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            shown = [
                out.get("data", {}).get("text/markdown", "") for out in cell.get("outputs", [])
            ]
            text = "\n".join([cell.source, *shown])
            links |= {
                *re.findall(r'(?:\]\(|href=")([^()"\s]+\.(?:ipynb|md|html)\b[^()"\s]*)', text)
            }
    assert len(links) > 100
    for url in map(urlsplit, links):
        if not url.scheme:
            assert (tmp_path / url.path).is_file(), url
        elif url.netloc.endswith(".github.io"):
            page = parsed(HTML / re.search("(book|notebooks/[^/]+)/[^/]+$", url.path)[0])
            assert not url.fragment or page.find(id=url.fragment), url


def test_search_finds_a_term(visit):
    page = visit("book/index.html")
    page.locator(".search-button-field:visible").click()
    page.locator("input[type=search]:visible").fill("normalized cross-entropy")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='dmf/2_math']").first).to_be_visible()


def test_search_puts_a_chapter_first_and_takes_american_spellings(visit):
    def found(query):
        page = visit(f"search.html?q={query}")
        expect(page.locator(".search-summary")).to_contain_text("finished")
        return page.locator("ul.search > li > a").evaluate_all("all => all.map(a => a.pathname)")

    for query, chapter in [("item2vec", "item2vec"), ("MFM-HNN", "mfm_hnn"), ("fuzzy", "fuzzy_cf")]:
        pages = [f"/{page}" for page in PAGES if page.startswith(f"notebooks/{chapter}/")]
        assert found(query)[: len(pages)] == pages
    assert found("NDCG")[0] == "/notebooks/foundations/2_measuring.html"
    assert found("neighbors") == found("neighbours")


def test_every_button_shows_the_keyboards_focus(visit):
    page = visit("notebooks/dmf/2_math.html")
    page.keyboard.press("Tab")
    unmarked = page.locator("button:visible, summary:visible").evaluate_all("""all => all.filter(
        (button) => {
            button.focus();
            const { outlineStyle, outlineWidth } = getComputedStyle(button);
            return outlineStyle === "none" || parseFloat(outlineWidth) < 2;
        }).map((button) => button.outerHTML)""")
    assert not unmarked


def test_the_playground_is_small_and_linked_from_the_front_page():
    assert (HTML / PLAYGROUND).stat().st_size < 3_000_000
    assert parsed(HTML / "book/index.html").select(f"article a[href$='{PLAYGROUND}']")


@pytest.mark.parametrize("path", WITH_EXPLORERS)
def test_explorers_survive_reload_and_back(visit, path):
    page = visit(path)
    explorers = page.locator(".recbook-explorer")
    assert explorers.count() >= 1

    def views():
        return explorers.evaluate_all("""all => all.map((explorer) => [
            explorer.innerText,
            ...[...explorer.querySelectorAll("input, select, textarea")].map((c) => c.value),
        ])""")

    first = views()
    for explorer in explorers.all():
        before = page.url
        for control in explorer.locator("input[type=range], select").all()[:2]:
            at_start = control.evaluate("control => !(control.selectedIndex ?? +control.value)")
            control.press("End" if at_start else "Home")
        for button in explorer.locator("li button.link, button:text-is('Step')").all()[:1]:
            button.click()
        page.wait_for_url(lambda url, before=before: url != before)
    page.wait_for_timeout(500)  # the address takes the last of several quick changes after a pause
    changed = views()
    assert all(old != new for old, new in zip(first, changed))
    page.reload()
    assert views() == changed
    page.goto("about:blank")
    page.go_back()
    assert views() == changed


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_an_explorer_takes_the_colours_of_the_theme(visit, scheme):
    page = visit("notebooks/foundations/2_measuring.html")
    page.evaluate("scheme => { document.documentElement.dataset.theme = scheme; }", scheme)
    for part, of_page, colour in [("td", "article p", "color"), ("", "body", "background-color")]:
        style = f"element => getComputedStyle(element).getPropertyValue('{colour}')"
        expected = page.locator(of_page).first.evaluate(style)
        expect(page.locator(f".recbook-explorer {part}").first).to_have_css(colour, expected)


def test_the_film_map_has_the_real_films(visit):
    box = visit("notebooks/item2vec/4_reproduction.html").locator("[data-explorer=film_map]")
    box = box.filter(has_text="Find a film").first
    box.get_by_role("combobox", name="Find a film").fill("the godfather")
    box.get_by_role("option", name="Godfather").first.click()
    expect(box.get_by_role("status")).to_contain_text("Godfather, The (1972)")
    assert [ol.locator("li").count() for ol in box.locator("ol").all()] == [8, 8]


def test_the_memberships_are_the_librarys_and_name_their_clusters(visit):
    query = "?memberships.clusters=5&memberships.fuzzifier=1.1"
    page = visit(f"notebooks/fuzzy_cf/4_reproduction.html{query}")
    flags = genre_flags(load("ml-100k").items)
    points = flags.to_numpy()
    found = clustering.fuzzy_c_means(points, clustering.starting_centres(points, 5, seed=0), 1.1)
    shares = page.locator(".shares").first.locator("span")
    widths = shares.evaluate_all("all => all.map((part) => +part.style.flexGrow)")
    assert widths == pytest.approx(found.assign(flags.loc[[1]].to_numpy())[0], abs=0.001)
    drama = found.centres[:, flags.columns.get_loc("Drama")] - found.centres.sum(axis=1) / 2
    assert page.locator(".centres li").all_inner_texts()[drama.argmax()] == "Drama"
