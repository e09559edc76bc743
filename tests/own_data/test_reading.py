"""One table, saved in every way that we promise to read."""

import gzip
import unicodedata

import pandas as pd
import pytest

from recbook.errors import RecbookError
from recbook.own_data.reading.read import read

ROWS = [
    ("007", "Été", 4.5, "2024-01-31"),
    ("007", "NA", 3, "2024-02-01"),
    ("zoë", "NA", 5, "2023-12-25"),
]
FRAME = pd.DataFrame(ROWS, columns=["userId", "movie_id", "Rating", "date"])
CSV = FRAME.to_csv(index=False)
BODY = CSV.partition("\n")[2]
EXPECTED = [["007", "Été", 4.5, 2], ["007", "NA", 3, 3], ["zoë", "NA", 5, 1]]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def contents(own):
    rows = own.interactions.to_frame().sort_values(["user", "rating"], ascending=[True, False])
    return rows.assign(time=rows.time.rank()).values.tolist()


def dated(form):
    return FRAME.assign(date=pd.to_datetime(FRAME.date).dt.strftime(form)).to_csv(index=False)


FORMS = {
    "plain": CSV,
    "German Excel": FRAME.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "Unicode text": FRAME.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "old Mac": "\ufeff" + CSV.replace("\n", "\r"),
    "title and gaps": 'Our "best export, user item\nsep=,\n,,,\n\n' + CSV + ",,,\n\n",
    "padded": CSV.replace(",", " , "),
    "joined twice": CSV.replace("zoë", CSV.partition("\n")[0] + "\nzoë"),
    "trailing separators": CSV.replace("\n", ",\n").replace("date,", "date"),
    "other headings": "USER ID,asin,Overall (1-5),Review Date\n" + BODY,
    "MovieLens": BODY.replace(",", "::").encode("latin-1"),
    "gzip": gzip.compress(CSV.encode()),
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "Parquet": FRAME.assign(date=pd.to_datetime(FRAME.date)).to_parquet(),
    "two accents": CSV + unicodedata.normalize("NFD", "007,Été,4.5,2024-01-31\n"),
    **{form: dated(form) for form in ("%d.%m.%Y", "%m/%d/%y %H:%M", "%d/%m/%y", "%b %d, %Y", "%s")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(saved, form):
    assert contents(read(saved(FORMS[form]))) == EXPECTED


def test_a_workbook_and_a_dataframe_read_the_same(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        rows = FRAME.assign(date=pd.to_datetime(FRAME.date))
        rows.to_excel(book, sheet_name="Ratings", startrow=3, startcol=1, index=False)
    assert contents(read(tmp_path / "data.xlsx")) == contents(read(FRAME)) == EXPECTED


def test_options_name_other_columns_and_files_without_a_header(saved):
    named = {"user": "who", "item": "What", "time": "when"}
    assert contents(read(saved("who,what,stars,when\n" + BODY), columns=named)) == EXPECTED
    for separator in "\t ;":
        path = saved(BODY.replace(",", separator))
        assert contents(read(path, columns=["user", "item", "rating", "time"])) == EXPECTED
    assert read(saved(CSV), columns={"rating": ""}).interactions.ratings.tolist() == [1, 1, 1]


def test_long_ids_lose_no_digit_and_a_stray_quote_no_row(saved):
    long = read(saved('{"user": 12345678901234567891, "item": 1.10}', "data.jsonl"))
    assert long.interactions.to_frame().values.tolist() == [["12345678901234567891", "1.10", 1]]
    tips = read(saved('user\titem\ttip\na\tx\t"Best" pie\nb\ty\t"unclosed\nc\tz\tfine\n'))
    assert tips.interactions.texts.tolist() == ['"Best" pie', '"unclosed', "fine"]


def test_repeats_gaps_and_the_unrated_marker_follow_the_rules(saved):
    text = "user,item,rating,time\na,x,2,9\na,x,5,1\na,y,-1.0,3\na,z,8,\n,x,1,1\nA,x,,2\n"
    own = read(saved(text), unrated=-1)
    rows = own.interactions.to_frame().set_index(["user", "item"])
    assert rows.rating.to_dict() == {("a", "x"): 2, ("a", "y"): 5, ("a", "z"): 8, ("A", "x"): 5}
    assert rows.time.idxmin() == ("a", "z")
    notices = " ".join(own.notices)
    for part in ("1 row had no user", "1 row repeated", "2 rows had no rating", "'a' and 'A'"):
        assert part in notices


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
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("user,item\n", "no row with its user and its item"),
        ("user,thing\na,b\n", "no item column among 'user', 'thing'"),
        (BODY, "with no header, list them"),
        ("user,item_id,movieId\na,b,c\n", "both 'item_id' and 'movieId'"),
        (
            'user,item,rating,review\n\na,x,1,"two\nlines"\nb,y,good,\n',
            "line 5: 'rating' is 'good'",
        ),
        ("user,item,rating\na,x,inf\n", "line 2: 'rating' is 'inf'"),
        ('user,item,rating\na,x,"1,200"\n', "decimals or thousands"),
        ("user,item,rating\na,x,4,5\n", "line 2 has 4 cells where 3"),
        ('user,item\na,"x\nb,y\n', "line 2: unexpected end of data"),
        ("user,item,date\na,x,01/02/2024\na,y,02/01/2024\n", "line 2.*day or the month"),
        ("user,item,date\na,x,13/02/2024\na,y,02/14/2024\n", "does not fit the column's dates"),
        ("user,item,date\na,x,2024-01-01\na,y,soon\n", "line 3: 'date' is 'soon'"),
        ("user,item,date\na,x,24/01/31\na,y,24/02/01\n", "the year may come first"),
        ("user,item,date\na,x,31012024\na,y,01022024\n", "ends in its year"),
        ("user,item,time\na,x,1700000000000\na,y,1700000001\n", "seconds and milliseconds"),
        ("user,item,time\na,x,18:00\n", "has no day"),
        ('{"user": 1, "item": 2}\n{"user": 1,\n', "line 2 is not JSON"),
        ('{"user": [1], "item": 2}', "line 1: 'user' is .* no id"),
        (gzip.compress(CSV.encode())[:-9], "cannot be read"),
        (b"PK\x03\x04 broken", "cannot be read"),
        (b"PAR1 broken", "cannot be read"),
        (CSV.encode("utf-16-le"), "set --encoding"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_its_cause(saved, content, message):
    with pytest.raises(RecbookError, match=f"^data.csv: .*{message}"):
        read(saved(content))


def test_a_short_list_of_columns_does_not_mistake_the_separator(saved):
    for text in ("1,Toy Story,5\n2,Pulp Fiction,4\n", "user\titem\n1\tToy Story\n2\tPulp Fiction"):
        own = read(saved(text), columns=["user", "item"])
        assert own.interactions.item_ids.tolist() == ["Pulp Fiction", "Toy Story"]


def test_two_stray_quotes_swallow_no_row_between_them(saved):
    own = read(saved('user\titem\ttext\na\tx\t"great\nb\ty\tok\nc\tz\tsize 12"\n'))
    assert len(own.interactions) == 3


def test_what_is_left_unread_is_named(saved):
    path = saved("user,item,rating,mood\na,x,1,calm\nb,2\n")
    assert {"Not used: 'mood'.", "Lines that lack cells at their end: 1, from 3."} < {
        *read(path).notices
    }
    with pytest.raises(RecbookError, match="no rating column for -1"):
        read(saved("user,item,mark\na,x,-1\n"), unrated=-1)
    with pytest.raises(RecbookError, match="can't decode byte 0xe9"):
        read(saved(b"user,item\nJos\xe9,x\n"), encoding="utf-8")


def test_numeric_ids_match_across_formats(saved):
    gappy = pd.DataFrame({"user": [1, None, 2], "item": [b"\xff", b"\x01", b"\x01"]})
    data = read(saved(gappy.to_parquet())).interactions
    assert (data.user_ids.tolist(), data.item_ids.tolist()) == (["1", "2"], ["01", "ff"])
    films = saved("id,title,genres\n7,Seven,\"[{'id': 8, 'name': 'Crime'}]\"\n")
    own = read(pd.DataFrame([[1, 7]]), films, columns={"user": 0, "item": 1})
    assert own.items.loc[7].tolist() == ["Seven", ["crime"]]


def test_a_date_format_settles_the_order(saved):
    path = saved("user,item,date\na,x,01/02/2024\na,y,02/01/2024\n")
    assert read(path, date_format="%d/%m/%Y").interactions.times.argmax() == 0
    assert read(path, date_format="%m/%d/%Y").interactions.times.argmax() == 1
