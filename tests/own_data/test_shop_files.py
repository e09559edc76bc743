"""Guests, returns, events and other habits of the files that shops and sites export."""

import io
import shlex
from argparse import ArgumentParser

import pandas as pd
import pytest

from recbook.cli.reading_options import add_reading
from recbook.errors import RecbookError
from recbook.own_data.reading.read import read


def csv(header, *rows):
    return "\n".join([header, *rows]) + "\n"


def having(rows):
    """Each user's items, as one text."""
    frame = rows.to_frame().astype({"user": str}).sort_values("item")
    return frame.groupby("user")["item"].agg(" ".join).to_dict()


def typed(line):
    add_reading(parser := ArgumentParser())
    return vars(parser.parse_args(shlex.split(line)))


def shop(*guests, customers=4):
    """Twelve orders for each of `guests`, and one for each customer."""
    users = [*guests * 12, *range(1, customers + 1)]
    baskets = [["tent", "pegs"], ["comb", "soap"]]
    rows = (f"o{n},{u},{item}" for n, u in enumerate(users) for item in baskets[n % 2])
    return csv("order_id,customer_id,sku", *rows)


@pytest.mark.parametrize("guests", [["0"], ["-1"], ["Gast"], ["9999", "till"]])
@pytest.mark.parametrize("customers", [4, 150])
def test_an_id_with_an_outsized_share_stops_and_names_its_option(saved, guests, customers):
    path = saved(shop(*guests, customers=customers))
    with pytest.raises(RecbookError, match=f"--guest='{','.join(guests)}'"):
        read(path)
    for guest in (guests, ",".join(guests)):
        assert set(read(path, guest=guest).interactions.user_counts) == {2}
    assert read(path, guest="").interactions.n_users == customers + len(guests)


@pytest.mark.parametrize("guest", ["", "Guest", "anonymous", "NULL", "NA", "nan", "\\N", "#N/A"])
def test_each_order_without_a_customer_stands_alone(saved, guest):
    own = read(saved(shop(guest)))
    assert own.interactions.user_ids.tolist() == [str(n) for n in range(-12, 5) if n]
    assert set(having(own.interactions).values()) == {"pegs tent", "comb soap"}
    assert own.log.by_order().n_users == 16


def test_guests_leave_whole_ids_whole_and_take_no_customers_id():
    rows = pd.DataFrame({"user": [7, -2, None], "item": list("xyz"), "order": [1, 2, 3]})
    assert read(rows).interactions.user_ids.tolist() == [-3, -2, 7]


def test_a_customer_on_the_first_line_of_an_order_has_all_of_it(saved):
    path = saved(csv("order,customer,item", "1,ann,x", "1,,y", "2,,z"))
    assert having(read(path).interactions) == {"ann": "x y", "-1": "z"}


def test_guests_without_orders_are_dropped_once_that_is_said(saved):
    rows = [*(f"0,i{n}" for n in range(30)), *(f"{n},x" for n in range(1, 6))]
    with pytest.raises(RecbookError, match="'0' has 30 of the 35 rows"):
        read(path := saved(csv("user,item", *rows)))
    with pytest.raises(RecbookError, match=r"86% of the rows have no user.*--columns user=user"):
        read(path, guest=0)
    assert read(path, guest=0, columns={"user": "user"}).interactions.n_users == 5


def test_a_loyal_customer_is_no_guest(saved):
    users = [user for user, orders in enumerate([40, 20, 12, 5, 1, 1]) for _ in range(orders)]
    path = saved(csv("order,user,item", *(f"{n},{u},x" for n, u in enumerate(users))))
    assert read(path).interactions.n_users == 6


@pytest.mark.parametrize("other", ["126.0", "126.00", '"126,0"'])
def test_a_whole_id_is_one_however_it_is_printed(saved, other):
    own = read(saved(csv("user,item", "126,x", f"{other},y", "1.1,x", "1.10,x")))
    assert having(own.interactions) == {"126": "x y", "1.1": "x", "1.10": "x"}


@pytest.mark.parametrize("other", ["00126", "'126"])
def test_ids_that_may_be_one_stop_and_are_both_named(saved, other):
    path = saved(csv("user,item", "126,x", f"{other},y"))
    with pytest.raises(RecbookError, match=f"'126' and .*{other}.*--columns user=user"):
        read(path)
    assert read(path, columns={"user": "user"}).interactions.n_users == 2


def test_no_notice_names_a_user_or_an_order(saved):
    rows = ["QQ1,Zed,x,1", "qq1,zed,x,1", "QQ2,,y,1", "QQ3,Zed,x,-1", ",Zed,y,1", "QQ4,zzz,y,1"]
    path = saved(csv("order,user,item,qty", *rows))
    notices = " ".join(read(path, guest="zzz").notices).lower()
    assert "look alike" in notices and not any(part in notices for part in ("qq", "zed", "zzz"))


@pytest.mark.parametrize("heading", ["label", "is_click", "clicked", "clicks", "purchased"])
@pytest.mark.parametrize(("no", "yes"), [(0, 1), (0.0, 1.0), (False, True), ("no", "Yes")])
def test_what_was_only_shown_is_no_interest(saved, heading, no, yes):
    rows = [("a", "ad", no), ("a", "news", yes), ("a", "news", no), ("b", "ad", no)]
    frame = pd.DataFrame(rows, columns=["user_id", "video_id", heading])
    for source in (frame, saved(frame.to_csv(index=False))):
        data = read(source).interactions
        assert (having(data), data.n_users, data.n_items) == ({"a": "news"}, 2, 1)


def test_a_record_label_or_a_flag_beside_ratings_drops_nothing(saved):
    for text in (csv("user,song,label", "a,x,EMI"), csv("user,film,rating,liked", "a,x,4,0")):
        assert len(read(saved(text)).interactions) == 1


def events(heading, view, buy, views=3):
    steps = [*((f"i{n}", view) for n in range(views)), ("i0", buy)]
    rows = (f"{u},{item},{kind}" for u in "abcdef" for item, kind in steps)
    return csv(f"user,item,{heading}", *rows, f"new,i1,{view}")


@pytest.mark.parametrize(
    ("heading", "view", "buy"),
    [
        ("rating", "1", "4"),
        ("rating", "2", "5"),
        ("score", "0.1", "1.0"),
        ("event_type", "view", "purchase"),
        ("behavior", "pv", "buy"),
        ("Action", "remove_from_cart", "add_to_cart"),
        ("Order Status", "Cancelled", "Shipped"),
        ("is_returned", "yes", "no"),
    ],
)
def test_kinds_of_events_stop_until_some_are_kept(saved, heading, view, buy):
    path = saved(events(heading, view, buy))
    with pytest.raises(RecbookError, match="--keep"):
        read(path)
    data = read(path, keep={heading: buy}).interactions
    assert having(data.liked) == dict.fromkeys("abcdef", "i0")
    assert "new" in data.user_ids
    assert len(read(path, keep={heading: [view, buy]}, columns={"rating": ""}).interactions) == 19


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [("type", "Movie", "TV"), ("customer_type", "new", "returning"), ("type", "tip", "review")],
)
def test_other_kinds_raise_no_alarm(saved, heading, one, other):
    assert len(read(saved(events(heading, one, other))).interactions) == 19


def test_the_options_of_two_hints_add_up():
    options = typed("--columns user=buyer --columns time=sold,count=")
    assert options["columns"] == {"user": "buyer", "time": "sold", "count": ""}


def test_rows_are_kept_by_several_columns(saved):
    path = saved(csv("user,item,shop,kind", "a,x,1,p", "a,y,2.0,P", "a,z,3,p", "a,w,1,q"))
    for line in ("--keep shop=1,2 --keep kind=p", "--keep shop=1,2,kind=p"):
        own = read(path, **typed(line))
        assert having(own.interactions) == {"a": "x y"}
        assert own.options["keep"] == {"shop": "1,2", "kind": "p"}
    with pytest.raises(RecbookError, match="no column 'colour'"):
        read(path, keep={"colour": "red"})


@pytest.mark.parametrize(
    ("counts", "orders_left"),
    [
        (["1", "-1"], []),
        (["-1"], []),
        (["2", "(1)", "1-"], []),
        (["-1", "1"], [1]),
        (["3", "-1"], [0]),
        (["1", "1", "-1"], [0]),
        (["1", "-1", "1"], [2]),
        (["1", "-5", "1", "0"], [2]),
        (["1", "2", "-1", "-2"], []),
        (["0.1", "0.2", "-0.3"], []),
        (['"1,200"', "-1"], [0]),
        (['"1,200"', '"-1,200"'], []),
        (['"1,200,000"', "-1 500"], [0]),
    ],
)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "latest first"])
def test_a_return_undoes_the_purchases_before_it(saved, counts, orders_left, step):
    rows = [f"{n},a,boots,{count},{n}" for n, count in enumerate(counts)]
    own = read(saved(csv("order,user,item,qty,time", *rows[::step], "9,b,hat,1,9")))
    assert own.interactions.disliked.tolist().count(True) == (not orders_left)
    assert having(own.interactions.liked).get("a") == ("boots" if orders_left else None)
    assert sorted(own.log.by_order().liked.times) == [*orders_left, 9]


@pytest.mark.parametrize("ratings", [["5", "", "4"], ["", "", "5"], ["1", "1", "5"]])
def test_a_return_is_a_dislike_beside_ratings_too(saved, ratings):
    rows = [row + rating for row, rating in zip(["a,x,1,", "a,x,-1,", "b,y,1,"], ratings)]
    data = read(saved(csv("user,item,qty,rating", *rows))).interactions
    assert data.disliked.tolist() == [True, False]


@pytest.mark.parametrize(("bought", "returned"), [("", "5"), ("5", ""), ("5", "5"), ("", "")])
def test_a_return_with_no_later_time_still_follows_its_purchase(saved, bought, returned):
    path = saved(csv("user,item,qty,time", f"a,x,-1,{returned}", f"a,x,1,{bought}", "b,y,1,1"))
    assert having(read(path).interactions.liked) == {"b": "y"}


def test_a_count_is_ambiguous_only_where_that_matters(saved):
    assert len(read(saved(csv("user,item,plays", 'a,x,"1,200"', "a,y,3"))).interactions) == 2
    for count in ('"1,200"', "1.200"):
        with pytest.raises(RecbookError, match=r"line 2: .* thousands or decimals"):
            read(saved(csv("user,item,qty", f"a,x,{count}", "a,x,-5")))


def test_sales_written_as_negative_numbers_are_not_all_returns(saved):
    with pytest.raises(RecbookError, match="most counts are negative"):
        read(saved(csv("user,item,qty", *(f"{n},x,-1" for n in range(12)))))


@pytest.mark.parametrize(
    ("header", "role", "full", "sparse"),
    [
        ("user,Item,SKU", "item", "Item", "SKU"),
        ("user,Lineitem name,Lineitem sku", "item", "Lineitem name", "Lineitem sku"),
        ("item,Customer,Customer ID", "user", "Customer", "Customer ID"),
    ],
)
@pytest.mark.parametrize("filled", [0, 2, 7])
def test_the_emptier_of_two_columns_is_not_read_unasked(saved, header, role, full, sparse, filled):
    path = saved(csv(header, *(f"a,n{n},{f's{n}' if n < filled else ''}" for n in range(10))))
    with pytest.raises(RecbookError, match=f"'{sparse}' fills {filled * 10}%.*'{full}' fills 100%"):
        read(path)
    assert len(read(path, columns={role: full}).interactions) == 10


@pytest.mark.parametrize(("maker", "work"), [("artist", "track"), ("Author", "Title")])
def test_an_item_can_be_made_of_two_columns(saved, maker, work):
    rows = ["a,Owls,Intro", "b,Trio,Intro", "b,,Hymn"]
    with pytest.raises(RecbookError, match=rf"'Intro'.*--columns item={maker}\+{work}"):
        read(path := saved(csv(f"user,{maker},{work}", *rows)))
    expected = {"a": "Owls - Intro", "b": "Hymn Trio - Intro"}
    assert having(read(path, **typed(f"--columns item={maker}+{work}")).interactions) == expected
    bare = read(saved("\n".join(rows)), columns=["user", "item", "item"])
    assert having(bare.interactions) == expected


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("Date,Time", "2025-04-13,14:07:00", {}),
        ("Time,Purchase Date", "2:07 PM,13 Apr 2025", {}),
        ("order_date,order_time", "13.04.2025,14:07", {}),
        ("date,hour", "20250413,14:07", {}),
        ("Date,Time", "2025-04-13 00:00:00,14:07", {}),
        ("Date,Time", "13/04/25,14:07", {"date_format": "%d/%m/%y"}),
        ("Tag,Uhr", "2025-04-13,14:07", {"columns": {"time": "Tag+Uhr"}}),
        ("date,play_time", "2025-04-13 14:07,3:45", {}),
    ],
)
def test_a_date_and_a_time_of_day_make_one_time(saved, tmp_path, header, cells, options):
    text = csv(f"user,item,{header}", f"a,x,{cells}")
    pd.read_csv(io.StringIO(text)).to_excel(tmp_path / "data.xlsx", index=False)
    for source in (saved(text), tmp_path / "data.xlsx", pd.read_csv(io.StringIO(text))):
        times = read(source, **options).interactions.times
        assert times.tolist() == [pd.Timestamp("2025-04-13 14:07").timestamp()]


@pytest.mark.parametrize(("returning", "has_orders"), [(0, False), (3, False), (15, True)])
def test_single_sessions_can_be_split_inside(saved, returning, has_orders):
    sessions = enumerate([*range(30), *range(returning)])
    rows = [f"u{user},s{n},i{step},{10 * n + step}" for n, user in sessions for step in range(3)]
    own = read(saved(csv("visitor_id,session_id,item_id,timestamp", *rows)))
    assert ("order" in own.log.rows, "time" in own.log.rows) == (has_orders, True)


@pytest.mark.parametrize("heading", ["session_id", "order_id", "InvoiceNo"])
def test_with_no_user_the_session_is_suggested(saved, heading):
    with pytest.raises(RecbookError, match=f"--columns user={heading}$"):
        read(saved(csv(f"{heading},item", "1,x")))


@pytest.mark.parametrize("when", ["2020-03-01", "1/3/2020 10:00", "Mar 1, 2020", "1700000000"])
def test_dates_under_another_heading_are_suggested(saved, when):
    path = saved(csv("price,sold on,user,item", f'1.5,"{when}",a,x'))
    own = read(path)
    assert own.time_hint.endswith("--columns 'time=sold on'") and own.time_hint in own.notices
    assert not read(path, columns={"time": ""}).time_hint


@pytest.mark.parametrize(
    "text",
    [
        csv(",Film A,Film B,Film C,Film D", "Ann,5,4,,1", "Bob,4,5,2,", "Cy,1,,5,4"),
        csv("id,tea,jam,ham", "1,0,1,0", "2,1,1,0", "3,1,0,1"),
        csv("1,milk,bread,jam", "2,milk,bread,", "3,tea,jam,", "4,bread,milk,"),
        csv("basket,item1,item2,item3", "1,tea,jam,ham", "2,jam,tea,", "3,ham,jam,tea"),
    ],
)
@pytest.mark.parametrize("columns", [None, ["user", "item"], ["user", "item", "rating"]])
def test_a_wide_table_is_called_wide(saved, text, columns):
    with pytest.raises(RecbookError, match="wide"):
        read(saved(text), columns=columns)


def test_columns_that_are_left_unlisted_make_no_table_wide(saved):
    path = saved(csv("1,1,5,900", "1,2,3,901", "2,3,1,902", "2,5,2,903"))
    assert len(read(path, columns=["user", "item"]).interactions) == 4


@pytest.mark.parametrize(("guests", "customers"), [(6, 12), (30, 900), (20, 3)])
def test_customer_zero_needs_no_large_share_to_be_doubted(saved, guests, customers):
    users = [*[0] * guests, *range(1, customers + 1)]
    with pytest.raises(RecbookError, match="--guest='0'"):
        read(saved(csv("order,user,item", *(f"{n},{u},x" for n, u in enumerate(users)))))


def test_one_who_rates_much_is_no_guest(saved):
    rows = [*(f"ann,i{n},{3 + n % 3}" for n in range(40)), *(f"u{n},i1,4" for n in range(7))]
    assert read(saved(csv("user,item,rating", *rows))).interactions.n_users == 8


@pytest.mark.parametrize("basket", ["order", "time"])
def test_a_status_on_the_first_line_holds_for_the_whole_order(saved, basket):
    rows = ["1,a,tent,paid,0.00", "1,a,pegs,,", "2,a,soap,refunded,9.50", "2,a,comb,,"]
    header = f"{basket},user,item,Financial Status,Refunded Amount"
    with pytest.raises(RecbookError, match="--keep 'Financial Status="):
        read(path := saved(csv(header, *rows)))
    assert having(read(path, keep={"Financial Status": "paid"}).interactions) == {"a": "pegs tent"}
    assert having(read(saved(csv(header, *rows[:2]))).interactions) == {"a": "pegs tent"}


def test_a_refund_with_a_negative_count_needs_no_option(saved):
    rows = ["a,tea,1,Payment", "a,bun,1,Payment", "a,bun,-1,Refund"]
    data = read(saved(csv("user,item,qty,Event Type", *rows))).interactions
    assert having(data.liked) == {"a": "tea"}


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [("eventType", "productView", "buy"), ("behavior_type", 1, 4), ("Cancelled at", "1 May", "")],
)
def test_events_stop_however_they_are_written(saved, heading, one, other):
    with pytest.raises(RecbookError, match="--keep"):
        read(saved(events(heading, one, other)))


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [("returnable", "yes", "no"), ("return_date", "1 May", "2 May"), ("type", "REVIEW", "PV1")],
)
def test_a_word_that_only_resembles_an_event_raises_no_alarm(saved, heading, one, other):
    assert len(read(saved(events(heading, one, other))).interactions) == 19


@pytest.mark.parametrize(("no", "yes"), [("N", "Y"), ("f", "t"), ("", "1"), ("NA", "TRUE")])
def test_the_commonest_response_is_read_in_any_spelling(saved, no, yes):
    rows = [f"a,x,{no},{yes}", f"a,y,{yes},{yes}", f"a,z,{no},{no}"]
    assert having(read(saved(csv("user,item,is_like,is_click", *rows))).interactions) == {
        "a": "x y"
    }


@pytest.mark.parametrize("heading", ["Units", "net_quantity", "Product Qty"])
@pytest.mark.parametrize("many", ["1,200.00", "1.200,00"])
def test_counts_under_other_headings_and_with_decimals(saved, heading, many):
    path = saved(csv(f"user;item;{heading}", "a;x;1", "a;x;-1", f"a;y;{many}"))
    assert having(read(path).interactions.liked) == {"a": "y"}


@pytest.mark.parametrize("header", ["video,author", "track,artists", "track_name,artist_name"])
def test_makers_under_other_headings(saved, header):
    with pytest.raises(RecbookError, match="has more than one"):
        read(saved(csv(f"user,{header}", "a,Intro,Owls", "b,Intro,Trio")))
    assert read(saved(csv(f"user,{header}", "a,Intro,Owls", "b,Intro,OWLS"))).interactions.n_items


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (csv("user,item", "1e+05,x", "100000,y"), None, "may be one user"),
        (csv("user,item1,item2", "1,tea,jam", "2,jam,tea"), {"item": "item1"}, "it is wide"),
        (csv("Shop User ID,Line Item Code", "1,x"), None, "among 'Shop User ID'"),
    ],
)
def test_what_could_be_misread_stops(saved, text, columns, message):
    with pytest.raises(RecbookError, match=message):
        read(saved(text), columns=columns)


def test_a_time_of_day_may_name_its_zone(saved):
    times = read(
        saved(csv("user,item,Date,Time", "a,x,1970-01-01,00:01:00 UTC"))
    ).interactions.times
    assert times.tolist() == [60]
