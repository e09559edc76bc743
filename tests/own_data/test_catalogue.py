"""Titles, genres and text, from `items` or from the file itself."""

import pandas as pd
import pytest

from recbook.errors import RecbookError
from recbook.own_data.reading.read import read

ROWS = pd.DataFrame({"user": ["a", "a", "b"], "item": ["1", "2", "1"]})


def test_a_catalogue_in_latin_1_or_as_a_dataframe(saved):
    ratings = saved("1::7::5::1\n1::8::3::2\n")
    films = read(ratings, saved("7::Été Bleu (1999)::Drama|War\n".encode("latin-1"), "movies.dat"))
    assert films.items.loc["7"].tolist() == ["Été Bleu (1999)", ["drama", "war"]]
    assert films.items.loc["8"].tolist() == ["", []]
    frame = pd.DataFrame({"movieId": [8], "name": ["Eight"]})
    assert read(ratings, frame).items.title["8"] == "Eight"
    with pytest.raises(RecbookError, match="none of its ids, such as 9, matches"):
        read(ratings, frame.assign(movieId=9))


@pytest.mark.parametrize(
    "films",
    [
        "item_id:token\tclass:token_seq\n1\tAction Comedy Drama\n2\tDrama\n",
        "movieID\tgenre\n1\tAction\n2\tDrama\n1\tComedy\n1\tDrama\n1\tDrama\n",
    ],
)
def test_a_film_has_all_its_genres(saved, films):
    genres = read(ROWS, saved(films)).items.genres
    assert genres.to_dict() == {"1": ["action", "comedy", "drama"], "2": ["drama"]}


def test_the_rest_of_a_broken_row_is_no_item(saved):
    films = "adult,genres,id,overview,date,title\nno,War,1,ok,1999,One\nno,War,2,A tale\n"
    films += " on two lines,1997,Two\nno,War,3,ok,1999,Three\n"
    assert read(ROWS, saved(films)).items.index.tolist() == ["1", "2", "3"]


def test_quotes_escaped_by_a_backslash(saved):
    books = '"ISBN";"Book-Title"\n"1";"The \\"Blue\\" Ferry; A Memoir"\n"2";"\\"Salt\\""\n'
    assert read(ROWS, saved(books)).items.title.tolist() == ['The "Blue" Ferry; A Memoir', '"Salt"']


@pytest.mark.parametrize("rows_as", ["frame", "file", "saved frame"])
@pytest.mark.parametrize("items_as", ["frame", "file", "saved frame"])
def test_whole_numbers_match_however_they_are_stored(saved, rows_as, items_as):
    def given(text, name, form):
        frame = pd.read_csv(path := saved(text, name))  # the gap turns 51 into 51.0
        return {"file": path, "frame": frame}.get(form, saved(frame.to_csv(), f"saved-{name}"))

    own = read(
        given("user,item\n1,51\n2,\n2,53\n", "rows.csv", rows_as),
        given("item,title\n51,Ash\n53,Cove\n60,Elm\n,Draft\n", "items.csv", items_as),
    )
    assert own.items.title[own.interactions.item_ids].tolist() == ["Ash", "Cove"]
    assert len(own.items) == 3


def test_a_column_names_the_items_only_if_it_follows_them():
    rows = pd.DataFrame({"user": range(12), "item": ["x"] * 10 + ["y", "z"]})
    named = read(rows.assign(description=["damaged", *["Mug"] * 9, "Tea", None]))
    assert named.items.title.to_dict() == {"x": "Mug", "y": "Tea", "z": ""}
    assert read(rows.assign(title=[f"Review {n}" for n in range(12)])).items is None


@pytest.mark.parametrize(
    "cell",
    ["['Home' 'Kid bath']", "['Home', 'Kid bath']", '["Home"\n "Kid bath"]', "('Home', 'Kid bath')",
     "[['Home'], ['Kid bath']]", '{Home,"Kid bath"}', 'c("Home", "Kid bath")', "[Home, Kid bath]"],
)  # fmt: skip
def test_a_list_printed_into_a_cell(cell):
    items = pd.DataFrame({"item": [1, 2], "genres": [cell, """["Children's" 'War']"""]})
    assert read(ROWS, items).items.genres.tolist() == [["home", "kid bath"], ["children's", "war"]]


@pytest.mark.parametrize("wrong", [[2, 70], [70, 80]])
def test_of_two_id_columns_the_one_that_matches_less_is_not_read_unasked(wrong):
    books = pd.DataFrame({"id": [1, 2], "book_id": wrong, "title": ["One", "Two"]})
    with pytest.raises(RecbookError, match=r"'book_id' matches .*--items-columns item=id"):
        read(ROWS, books)
    assert read(ROWS, books, items_columns={"item": "id"}).items.title.tolist() == ["One", "Two"]
    swapped = books.rename(columns={"id": "book_id", "book_id": "id"})
    assert read(ROWS, swapped).items.title.tolist() == ["One", "Two"]


def test_each_file_has_its_own_encoding(saved):
    rows, films = saved("user,item\nJosé,1\n".encode("cp1252")), "item,title\n1,Été\n"
    assert read(rows, saved(films, "films.csv"), encoding="cp1252").items.title["1"] == "Été"
    path = saved(films.encode("cp1252"), "films.csv")
    with pytest.raises(RecbookError, match=r"films.csv: line 2: .*--items-encoding cp1252"):
        read(ROWS, path)
    assert read(ROWS, path, items_encoding="cp1252").items.title["1"] == "Été"


@pytest.mark.parametrize(
    ("line", "encoding"),
    [("1::Été::War", "latin-1"), ("1::Été::War", "utf-8"), ("1|Été|01-Jan-1995|0", "latin-1")],
)
def test_each_edition_of_movielens_needs_no_encoding(saved, line, encoding):
    own = read(ROWS, saved(line.encode(encoding)), items_columns=["item", "title"])
    assert own.items.title["1"] == "Été"
