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
    assert page.figcaption.string == page.svg["aria-label"] == '<b> & "this"'
