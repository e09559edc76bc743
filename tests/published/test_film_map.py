"""The film map, and through it the search and the state that all explorers share."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from recbook.pages.display import explorer

TEMPLATE = Path(__file__).parents[2] / "notebooks/item2vec/film_map.html"
# The most liked come first, so popularity alone would give the wrong answers.
TITLES = [
    "Godfather: Part II, The (1974)", "Godfather, The (1972)", "Hercules (1997)",
    "Star Wars: Episode V - The Empire Strikes Back (1980)", "Life of Pi (2012)", "Her (2013)",
    "Pi (1998)", "Misérables, Les (1998)", "Misérables, Les (2012)", "WALL·E (2008)",
    "Schindler's List (1993)", "Postman, The (Postino, Il) (1994)", "Røyksopp", "!!!",
    "</script><img src=x> $5 a $",
]  # fmt: skip


def film_map(**more):
    n = len(TITLES)
    method = {
        "name": "item2vec",
        "points": np.linspace([0, 0], [1, 1], n),
        "neighbours": (np.arange(n)[:, None] + [1, 2]) % n,
    }
    films = [[title, "Drama, War" if i % 2 else "Drama", 99 - i] for i, title in enumerate(TITLES)]
    return explorer(TEMPLATE, {"films": films, "first": 3, "methods": [method], **more})


def test_titles_are_found_as_people_type_them(show):
    page = show(film_map())
    box, status = page.get_by_role("combobox", name="Find a film"), page.get_by_role("status")
    for typed, title in {
        "Les Miserables": 7, "Wall-E": 9, "les miserables 2012": 8, "walle": 9, "Her": 5, "Pi": 6,
        "Schindler’s List": 10, "the godfather": 1, "godfather ii": 0, "il postino": 11,
        "empire strikes": 3, "herc": 2, "royksopp": 12, "!!!": 13, "godfather 2": 0, "<img src": 14,
    }.items():  # fmt: skip
        box.fill(typed)
        box.press("Enter")
        expect(status, typed).to_contain_text(f"{TITLES[title]}: Drama")
    box.fill("<b>ther")
    expect(page.locator(".finder p")).to_have_text("Nothing here is called “<b>ther”.")
    box.fill("her")
    assert page.get_by_role("listbox").get_by_role("option").all_inner_texts() == [
        "Her (2013)",
        "Hercules (1997)",
    ]
    box.press("ArrowDown")
    box.press("Enter")
    expect(status).to_contain_text("Hercules")
    box.fill("pi")
    page.get_by_role("option", name="Life of Pi").tap()
    expect(status).to_contain_text("Life of Pi")


def test_neighbours_keep_the_focus_and_the_map_takes_taps(show):
    page = show(film_map())
    status, canvas = page.get_by_role("status"), page.locator("canvas")
    page.locator("li button").last.focus()
    for film in (5, 7):
        page.keyboard.press("Enter")
        expect(status).to_contain_text(TITLES[film])
    canvas.tap(position={"x": 5, "y": 5})
    expect(status).to_contain_text(TITLES[0])

    def is_green(film):
        pixel = """(canvas, share) => [...canvas.getContext("2d").getImageData(
            share * canvas.width, share * canvas.height, 1, 1).data]"""
        red, green, blue, _ = canvas.evaluate(pixel, 0.04 + 0.92 * film / (len(TITLES) - 1))
        return green > red and green > blue

    page.get_by_label("Mark a genre").select_option("War")
    assert [is_green(film) for film in (5, 6, 7)] == [True, False, True]


@pytest.mark.parametrize("leave", ["reload", "link", "anchor"])
def test_two_maps_on_a_page_each_keep_their_own_choice(show, leave):
    page = show(film_map(), film_map(noun="artist"))
    for label, typed in [("Find a film", "Her"), ("Find an artist", "Røyksopp")]:
        page.get_by_role("combobox", name=label).fill(typed)
        page.keyboard.press("Enter")
    page.wait_for_url("**film_map2.title=*")
    if leave == "reload":
        page.reload()
    else:
        page.goto("about:blank" if leave == "link" else page.url + "#further")
        if leave == "anchor":
            page.locator("li button").first.tap()
            page.wait_for_url("**film_map.title=Pi*")
        page.go_back()
    expect(page.get_by_role("status")).to_contain_text(["Her (2013)", "Røyksopp"])
