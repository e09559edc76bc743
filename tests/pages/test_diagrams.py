from bs4 import BeautifulSoup

from recbook.diagrams import Diagram


def test_a_grid_is_centred_and_words_stay_text():
    drawing = Diagram(100, '<b> & "this"')
    drawing.grid(50, 30, ["<.", "35"], ["b.", ".."], size=20)
    page = BeautifulSoup(drawing._repr_html_(), "html.parser")
    assert [(r["x"], r["y"]) for r in page("rect")] == [
        ("30", "10"),
        ("50", "10"),
        ("30", "30"),
        ("50", "30"),
    ]
    assert [text.string for text in page("text")] == ["<", "3", "5"]
    assert page.figcaption.contents[-1].strip() == page.svg["aria-label"] == '<b> & "this"'


def test_figures_are_numbered_in_turn_and_keep_their_numbers():
    def number(caption):
        page = BeautifulSoup(Diagram(10, caption)._repr_html_(), "html.parser")
        assert page.b.string == f"Figure {page.figure['id'].removeprefix('figure-')}."
        return int(page.b.string.split()[1].rstrip("."))

    first = number("The first.")
    assert [number("The second."), number("The first.")] == [first + 1, first]
