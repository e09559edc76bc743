"""One table, saved in every way that we promise to read."""

import csv
import gzip
import io
import unicodedata
import uuid
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from pyarrow import parquet

from recbook.errors import RecbookError
from recbook.own_data.reading import delimited, quoting
from recbook.own_data.reading.columns import INTERACTION_NAMES, Layout
from recbook.own_data.reading.read import read

ROWS = [
    ("007", "Été", 4.5, "2024-01-31"),
    ("007", "NA", 3, "2024-02-01"),
    ("zoë", "NA", 5, "2023-12-25"),
]
FRAME = pd.DataFrame(ROWS, columns=["userId", "movie_id", "Rating", "date"])
CSV = FRAME.to_csv(index=False)
BODY = CSV.partition("\n")[2]
PLAIN = "".join(f"{n},Toy Story\n" for n in range(40))
EXPECTED = [["007", "Été", 4.5, 2], ["007", "NA", 3, 3], ["zoë", "NA", 5, 1]]


def contents(own):
    rows = own.interactions.to_frame().sort_values(["user", "rating"], ascending=[True, False])
    return rows.assign(time=rows.time.rank()).values.tolist()


def dated(form):
    return FRAME.assign(date=pd.to_datetime(FRAME.date).dt.strftime(form)).to_csv(index=False)


FORMS = {
    "plain": CSV,
    "German Excel": FRAME.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"),
    "Unicode text": FRAME.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "old Mac": "\ufeff" + CSV.replace("\n", "\r"),
    "title and gaps": 'Our "best export, user item\nsep=,\n,,,\n\n' + CSV + ",,,\n\n",
    "padded": CSV.replace(",", " , "),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "quoted and padded": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "aligned": CSV.replace(",", "   "),
    "joined twice": CSV.replace("zoë", CSV.partition("\n")[0] + "\nzoë"),
    "trailing separators": CSV.replace("\n", ",\n").replace("date,", "date"),
    "other headings": "USER ID,asin,Overall (1-5),Review Date\n" + BODY,
    "MovieLens": BODY.replace(",", "::").encode("latin-1"),
    "totals": CSV + "Total,2,12.5,\n\n",
    "padded with NUL": CSV.replace("NA", "NA\0\0", 1),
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
    assert rows.rating.dropna().to_dict() == {("a", "x"): 2, ("a", "z"): 8}
    assert len(rows) == 4
    assert rows.time.idxmin() == ("a", "z")
    notices = " ".join(own.notices)
    for part in (
        "1 row had no user",
        "1 row repeated",
        "2 rows had no rating",
        "users of lines 2 and 7",
    ):
        assert part in notices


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
        ('user,item\na,"x\nb,y\n', "line 2: the quotation mark in .* is out of place"),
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
        ('// exported\n{"user": 1, "item": 2}', "line 1 is not JSON"),
        ("0 0 1 2\n1 1 2 3 4\n", "One row must be one user and one item"),
        ('user,item\na,"[1, 2]"\nb,[3]\n', "line 2.*One row must be one user and one item"),
        (",".join(f"c{n}" for n in range(45)) + "\n", "'c29' and 15 more"),
        ("user,isbn\na,12\nb,9.78031E+12\n", "line 3.*Excel .* has rounded"),
        ("user,item\na,x,\nb,y,\nc,z,5\n", "line 4 has 3 cells where 2"),
        ("user,item,quantity\na,x,some\n", "line 2: 'quantity' is 'some'"),
        ("user,item\n1,Amélie\n2,Léon\n".encode() + b"3,caf\xe9\n", "set --encoding"),
        (f"user,item\n{PLAIN}1,Amélie\n{PLAIN}".encode() + b"3,caf\xe9\n", "set --encoding"),
        (f"user,item\n{PLAIN}1,Брат\n{PLAIN}".encode("cp1251"), "set --encoding"),
        ("user,item\n1,Брат\n2,Сталкер\n".encode("cp1251"), "set --encoding"),
        ("user,item\n1,七人の侍\n2,もののけ姫\n".encode("cp932"), "set --encoding"),
        (CSV.encode("utf-16-le"), "set --encoding"),
        ("user,item,date\na,x,2023-13-06 10:52 UTC\n", "does not fit the column's dates"),
        (
            '{"user": 1, "item": "\\ud83d\\ude00"}\n{"user": 1, "item": "\\ud83d"}',
            "line 2 holds half",
        ),
        (
            '[{"user": 1, "item": 2}, {"user": 1, "item": 2, "a": ["\\uDE00"]}]',
            "record 2 holds half",
        ),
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
    path = saved("user,item,rating,mood\na,x,1,calm\na,2\n")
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


@given(
    st.lists(st.lists(st.text('ab,;" \n\\', max_size=5), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_cells_and_line_numbers_are_those_of_the_csv_module(rows, separator):
    rows, written = [["u", *(f"x{cell}" for cell in row)] for row in rows], io.StringIO()
    csv.writer(written, delimiter=separator).writerows([["user", "item", "text"], *rows])
    cells = delimited.from_text(written.getvalue(), Layout(INTERACTION_NAMES, "")).columns
    assert cells.values.tolist() == rows
    assert cells.index[-1] == 1 + len(rows) + sum("".join(row).count("\n") for row in rows[:-1])


def test_a_late_stray_quote_changes_no_other_id(saved):
    rows = 'user\titem\n"a"\t"x ""1"""\n' + "b\ty\n" * 60
    for ending in ("", 'b\t"12 inch\n'):
        data = read(saved(rows + ending)).interactions
        assert data.to_frame().values.tolist()[0] == ["a", 'x "1"', 1]
    assert '"12 inch' in data.item_ids


def test_utf_8_is_believed_however_odd_it_looks(saved):
    path = saved("user,item\n1,Macross Δ\n1,Sigur Rós\n")
    assert read(path).interactions.item_ids.tolist() == ["Macross Δ", "Sigur Rós"]


def test_a_quoted_cell_between_tabs_may_hold_a_tab_and_a_line_break(saved):
    data = read(saved('user\titem\ttext\na\tx\t"good:\nprice\tfair"\n')).interactions
    assert data.texts.tolist() == ["good:\nprice\tfair"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("José", "cp1252"), ("Człowiek", "cp1250"), ("Брат", "cp1251"), ("Işık", "cp1254"),
     ("活着", "gbk"), ("七人の侍", "cp932")],
)  # fmt: skip
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_no_encoding_is_guessed_and_a_named_one_is_used(saved, name, encoding, ending):
    path = saved(f"user,item\n{PLAIN}1,{name}\n{PLAIN}".replace("\n", ending).encode(encoding))
    with pytest.raises(RecbookError, match=r"line 42: .*set --encoding cp1252"):
        read(path)
    assert name in read(path, encoding=encoding).interactions.item_ids


def test_a_byte_order_mark_outweighs_the_option(saved):
    for form in ("utf-8-sig", "utf-16"):
        assert contents(read(saved(CSV.encode(form)), encoding="cp1252")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "separator", "regular"),
    [
        ('a, "b" ,c\n', ",", 'a,"b",c\n'),
        ('"a ""b""","c\nd",\n', ",", '"a ""b""","c\nd",\n'),
        ('"a \\"b\\"";c', ";", '"a ""b""";c'),
        ('a\t"Best" pie\nb\t"\n', "\t", 'a\t"""Best"" pie"\nb\t""""\n'),
        ('a,"b"\n' * 700 + ' "c"', ",", 'a,"b"\n' * 700 + '"c"'),
        ('"' + 'x""' * 50_000, "\t", '"""' + 'x""""' * 50_000 + '"'),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_odd_quotation_marks_become_regular(text, separator, regular):
    assert quoting.regular(text, separator, 2, 1) == regular


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d %H:%M:%S GMT", "%Y-%m-%d %I:%M:%S %p", "%Y/%m/%d %I:%M %p",
     "%Y.%m.%d %H:%M UTC", "%Y-%m-%d %H:%M:%S.%f UTC"],
)  # fmt: skip
def test_a_leading_year_is_followed_by_the_month(saved, form):
    times = pd.to_datetime(["2023-01-06 10:52", "2023-02-01 15:00"])
    path = saved("user,item,date\n" + "".join(f"a,{t.day},{t:{form}}\n" for t in times))
    assert read(path).interactions.times.tolist() == [t.timestamp() for t in times]


def test_nan_in_parquet_is_no_id(tmp_path):
    table = pa.table({"user": [1.0, float("nan"), 2.0], "item": [7.0, 7.0, float("nan")]})
    parquet.write_table(table, tmp_path / "data.parquet")
    own = read(tmp_path / "data.parquet")
    assert own.interactions.to_frame().values.tolist() == [["1", "7", 1]]
    assert "2 rows had no user or no item: dropped." in own.notices


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#VALUE!"])
def test_an_error_cell_is_no_rating_and_no_id(saved, tmp_path, error):
    rows = [["user", "item", "rating"], ["a", "x", 5], ["a", "y", error], ["a", error, 4]]
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    for path in (tmp_path / "data.xlsx", saved(pd.DataFrame(rows).to_csv(header=False))):
        with pytest.raises(RecbookError, match=f"3: 'rating' is '{error}'.*--unseen"):
            read(path)
        assert read(path, unseen=error).interactions.item_ids.tolist() == ["x"]


def test_lists_of_items_are_refused_when_the_columns_are_stated_too(saved):
    with pytest.raises(RecbookError, match="One row must be one user and one item"):
        read(saved("0 5 1\n1 1 2 3 4\n2 0 3 4\n"), columns=["user", "item"])


@pytest.mark.parametrize("heading", ["InvoiceDate", "utcTimestamp", "Date Added"])
def test_usual_headings_of_time(saved, heading):
    assert contents(read(saved(CSV.replace("date", heading)))) == EXPECTED


def test_a_day_of_the_month_or_a_release_date_is_no_time(saved):
    path = saved("user,item,day,month,year,release_date\na,x,28,1,2006,1999-01-01\n")
    assert read(path).interactions.times is None


def test_the_span_of_times_is_shown_as_dates(saved):
    for first, last in (("86400000000", "1700000000000"), ("1972-09-27", "2023-11-14 22:13:20")):
        notices = read(saved(f"user,item,time\na,x,{last}\na,y,{first}\n")).notices
        assert any(notice.endswith(" to 2023-11-14 22:13:20.") for notice in notices)


def test_the_rest_of_a_broken_row_is_no_row(saved):
    own = read(saved("user,item,text,shop,lang\na,x,ok,1,en\nb,x,so\n good,2,fr\nb,y,no,1,en\n"))
    assert own.interactions.user_ids.tolist() == ["a", "b"]
    assert own.interactions.item_ids.tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("ids", "known_as"),
    [
        (pa.array([uuid.UUID(int=255).bytes], pa.uuid()), str(uuid.UUID(int=255))),
        (pa.array(["zoë".encode()]), "zoë"),
        (pa.array(["x"], pa.string_view()), "x"),
        (pa.array([Decimal("51.00")]), "51"),
        (pa.array([2**63 - 1]), str(2**63 - 1)),
        (pa.array(["x"]).dictionary_encode(), "x"),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_parquet_gives_ids_as_their_owner_knows_them(tmp_path, ids, known_as):
    table = pa.table({"user": ids, "item": ids, "date": [date(9999, 12, 31)]})
    parquet.write_table(table, tmp_path / "data.parquet")
    own = read(tmp_path / "data.parquet")
    assert own.interactions.to_frame().values.tolist() == [[known_as, known_as, 1, 253402214400]]


def test_a_workbook_gives_its_visible_sheet_and_no_rounded_id(tmp_path):
    book = Workbook()
    hidden, visible = book.active, book.create_sheet()
    for sheet, user in ((hidden, "old"), (visible, "new")):
        sheet.append(["user", "item"])
        sheet.append([user, 123456789012345])
    book.active, hidden.sheet_state = visible, "hidden"
    book.save(path := tmp_path / "data.xlsx")
    assert read(path).interactions.to_frame().values.tolist() == [["new", "123456789012345", 1]]
    visible.append(["new", 1234567890123456789])
    book.save(path)
    with pytest.raises(RecbookError, match=r"row 3: 'item' .* Excel .* has rounded"):
        read(path)
    visible["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(RecbookError, match="1,048,576 rows and 16,384 columns"):
        read(path)


@pytest.mark.parametrize("levels", [150, 2000])
def test_deep_json_is_refused(saved, levels):
    with pytest.raises(RecbookError, match="more than 100 levels"):
        read(saved('{"user": 1, "item": 2, "text": ' + "[" * levels + "]" * levels + "}"))


def test_a_gzip_of_zeros_is_refused_before_its_end(saved):
    with pytest.raises(RecbookError, match="100 times its size"):
        read(saved(gzip.compress(bytes(10**6)) * 1000 + b"a damaged end, never reached"))


def test_columns_that_nothing_looks_at_are_not_held(saved):
    text = "user,item,price,status,sold,shop\na,x,1.5,paid,2024-01-31,2\nb,y,2\n"
    assert list(delimited.from_text(text, Layout(INTERACTION_NAMES, "")).columns) == [0, 1, 3, 4]
    own = read(saved(text), keep={"shop": 2})
    assert own.interactions.item_ids.tolist() == ["x"]
    assert "Not used: 'price', 'status', 'sold', 'shop'." in own.notices
