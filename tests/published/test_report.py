"""The report of `recbook compare` in a browser: on a phone, in the dark and on paper."""

import hashlib
import re

import numpy as np
import pandas as pd
import pytest

import recbook

TITLE = "<i>وداعا</i> (1999) 七人の侍, " + "a very long title " * 6 + "and its end"
A4_WIDTH = 657  # pixels between the margins


@pytest.fixture(scope="module")
def report(planted):
    rows = planted.interactions.to_frame()
    for role in ("user", "item"):
        rows[role] = [hashlib.sha256(name.encode()).hexdigest() for name in rows[role]]
    again = rows.groupby("user").head(1).assign(time=10**6, rating=5)
    items = pd.DataFrame({"item": rows["item"].unique()[::2], "title": TITLE})
    found = recbook.compare(pd.concat([rows, again]), items=items, models=["ease", "ials"])
    return found.to_html()


@pytest.fixture
def opened(browser, report):
    page = browser.new_page()
    page.on("request", lambda request: pytest.fail(f"The report asked for {request.url}"))

    def show(width, **media):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(**media)
        page.set_content(report)
        return page

    yield show
    page.close()


@pytest.mark.parametrize(
    ("width", "media"), [(320, "screen"), (1400, "screen"), (A4_WIDTH, "print")]
)
def test_nothing_is_cut_off_or_tiny(opened, width, media):
    page = opened(width, media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sizes = page.locator("td, li, p, pre").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert min(sizes) >= 12
    assert page.locator("h2").first.inner_text() == "Conclusion"
    assert page.get_by_role("heading", name="Repeated items").is_visible()


def test_a_title_is_whole_and_its_direction_does_not_spread(opened):
    entries = opened(320).locator(".lists li bdi")
    assert TITLE in entries.all_inner_texts()
    assert any(re.fullmatch("[0-9a-f]{64}", text) for text in entries.all_inner_texts())
    assert entries.first.evaluate("e => getComputedStyle(e).unicodeBidi") == "isolate"


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], dtype=float) / 255
    return channels**2.2 @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize(
    ("scheme", "media", "dark"),
    [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)],
)
def test_the_text_stands_out_in_the_dark_and_prints_on_white(opened, scheme, media, dark):
    page = opened(800, color_scheme=scheme, media=media)
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.1) == dark
    colours = page.locator("td, li, p, pre, line").evaluate_all(
        "all => all.map(e => getComputedStyle(e).color)"
    )
    for ink in map(luminance, set(colours)):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) > 7
