import gzip
import random
import unicodedata
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from models import column

import bnspec
from bnspec import Data, State
from bnspec.data.readers import delimited

BASKETS = [["Pão", "whole milk", "007"], ["Pão", "NA"], ["7"], ["NA", "whole milk", "Pão", "7"]]
ITEMS = ["007", "7", "NA", "Pão", "whole milk"]
LAYOUTS = {
    "baskets": (BASKETS, {}),
    "orders": (
        [
            ["Order", "Day", "Product"],
            *([id, "Mon", item] for id, b in zip(["1", "01", "2", "3"], BASKETS, strict=True) for item in b),
        ],
        {"id": "Order", "item": "Product"},
    ),
    "onehot": ([ITEMS, *([str(int(item in basket)) for item in ITEMS] for basket in BASKETS)], {}),
    "table": ([ITEMS, *([str(item in basket).lower() for item in ITEMS] for basket in BASKETS)], {}),
}


def contents(data):
    return sorted(sorted(str(data.items[n]) for n in rows.row(r)) for rows, *_ in data.parts for r in range(rows.rows))


CLEAN = sorted(map(sorted, BASKETS))


def text(rows, separator=",", ending="\n", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + ending for row in rows)


def padded(rows):
    return [row + [""] * (6 - len(row)) for row in rows]


FORMS = {
    "clean": text,
    "semicolons": lambda rows: text(rows, ";"),
    "tabs": lambda rows: text(rows, "\t"),
    "sep line": lambda rows: "sep=^\n" + text(rows, "^"),
    "byte-order mark": lambda rows: "\ufeff" + text(rows),
    "mark and sep line": lambda rows: "\ufeffsep=;\r\n" + text(rows, ";", "\r\n"),
    "crlf": lambda rows: text(rows, ending="\r\n"),
    "cr": lambda rows: text(rows, ending="\r"),
    "no last newline": lambda rows: text(rows)[:-1],
    "quotes": lambda rows: text(rows, cell='"{}"'),
    "spaces": lambda rows: text(rows, cell=" {}\xa0"),
    "spaces and quotes": lambda rows: text(rows, cell=' "{}" '),
    "blank rows": lambda rows: "\n" + text(rows, ending="\n \n"),
    "separator rows": lambda rows: ",,\n" + text(rows, ending="\n,,\n"),
    "padding": lambda rows: text(padded(rows)),
    "empty first column": lambda rows: text([["", *row] for row in rows]),
    "no-break spaces": lambda rows: text(rows).replace(" ", "\xa0"),
    "mixed accents": lambda rows: text(rows).replace("Pão", unicodedata.normalize("NFD", "Pão"), 1),
}


@pytest.fixture(params=["whole", "in pieces"])
def any_size(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(delimited, "BLOCK", 40)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.usefixtures("any_size")
def test_each_form_reads_as_the_clean_file(layout, form, write):
    rows, options = LAYOUTS[layout]
    assert contents(getattr(Data, layout)(write(FORMS[form](rows).encode(), "data.csv"), **options)) == CLEAN


@pytest.mark.parametrize("title", ["Sales report\n", "Sales, by till\n\n", "Sales,,,,\nExported 1 May,,,,\n,,,,\n"])
@pytest.mark.parametrize("layout", ["orders", "onehot", "table"])
def test_title_and_footer_rows_are_left_out_and_reported(layout, title, write):
    rows, options = LAYOUTS[layout]
    data = getattr(Data, layout)(write(title + text(rows) + "\nEnd of report\n", "data.csv"), **options)
    assert contents(data) == CLEAN
    assert [note.key for note in data.notes[:2]] == ["title_rows", "footer_rows"]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, [int(cell) if cell in ("0", "1", "7") else cell for cell in row])
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_container_reads_as_the_clean_file(layout, write, tmp_path):
    rows, options = LAYOUTS[layout]
    header = [] if layout == "baskets" else rows[:1]
    frame = pl.DataFrame({"basket": rows}) if not header else pl.DataFrame(rows[1:], rows[0], orient="row")
    frame.write_parquet("data.parquet")
    write(text(rows[:3]), "parts/1.csv")
    write(text(header + rows[3:], ";"), "parts/2.csv")
    sources = [
        write(gzip.compress(text(rows).encode()), "data.csv.gz"),
        write(text(rows, "\t"), "data.tsv"),
        workbook(tmp_path / "data.xlsx", Empty=[], Sales=[["Title"], []] * len(header) + rows),
        "data.parquet",
        "parts/*.csv",
        frame,
        pd.DataFrame(frame.to_dict(as_series=False)),
    ]
    for source in sources:
        assert contents(getattr(Data, layout)(source, **options)) == CLEAN, source
    for encoding in ("cp1252", "utf-16"):
        path = write(text(rows).encode(encoding), "old.csv")
        assert contents(getattr(Data, layout)(path, encoding=encoding, **options)) == CLEAN
        with pytest.raises(bnspec.SpecError, match=r"old.csv, line \d+: this is not UTF-8.*encoding:"):
            getattr(Data, layout)(path, **options)


def test_typed_frames():
    wanted = [["a"], ["a", "b"], ["b"]]
    for library in (pl, pd):
        assert contents(Data.onehot(library.DataFrame({"a": [True, True, False], "b": [None, 1.0, 1.0]}))) == wanted
        orders = library.DataFrame({"o": [5, 9, 7, 9], "i": ["a", "a", "b", "b"]})
        assert contents(Data.orders(orders, id="o", item="i")) == wanted
        assert contents(Data.baskets(library.DataFrame({"x": ["a", "a", "b"], "y": [None, "b", None]}))) == wanted
    for frame in (
        pl.DataFrame({"c": ["y", "x", "z"]}).cast(pl.Categorical),
        pd.DataFrame({"c": ["y", "x", "z"]}, dtype="category"),
    ):
        assert column(Data.table(frame), "c").tolist() == [1, 0, 2]
    assert contents(Data.baskets(iter([{"a"}, ("b", "a", None), ["b", "b"]]))) == wanted


@pytest.mark.parametrize("name", ["data.dat", "data.txt", "data.csv"])
@pytest.mark.usefixtures("any_size")
def test_numbers_between_spaces(name, write):
    assert contents(Data.baskets(write(b"1 2  3 \n\n 2 007\n" * 9, name))) == [["007", "2"]] * 9 + [["1", "2", "3"]] * 9


@pytest.mark.usefixtures("any_size")
def test_names_that_hold_a_separator(write):
    plain = "tea,milk\n" * 9
    assert contents(Data.baskets(write(plain + '"nuts, salted",12" pizza,"say ""hi"""\n', "a.csv")))[0] == [
        *('12" pizza', "nuts, salted", 'say "hi"')
    ]
    assert contents(Data.baskets(write("milk 1,5L;tea\nmilk 1,5L\ntea\n", "b.csv"))) == [
        *(["milk 1,5L"], ["milk 1,5L", "tea"], ["tea"])
    ]


def test_unsorted_and_repeated_order_lines_under_a_header_in_another_case(write):
    header, *lines = LAYOUTS["orders"][0]
    random.Random(1).shuffle(lines := lines * 2)
    path = write(text([[name.upper() for name in header], *lines]), "sales.csv")
    data = Data.orders(path, id="order", item="Product", context=["Day"])
    assert sorted([item for item in basket if "Day" not in item] for basket in contents(data)) == CLEAN
    assert data.states["Day"] == ("Mon",)
    assert [(note.key, note.values["count"]) for note in data.notes] == [("repeated_lines", 10)]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("Yes", "No"),
        ("TRUE", "FALSE"),
        ("y", "n"),
        ("Sim", "Não"),
        ("sim", "nao"),
        ("S", "N"),
        ("VERDADEIRO", "FALSO"),
        ("1.0", "0.0"),
        ("x", ""),
    ],
)
def test_spellings_of_yes_and_no(yes, no, write):
    rows = [ITEMS, *([yes if item in basket else no for item in ITEMS] for basket in BASKETS)]
    assert contents(Data.onehot(write(text(rows), "matrix.csv"))) == CLEAN


def test_reader_options(write, passes):
    write(
        "Id;Age;Smoker;City;Note\n1;18,5;sim;Rio;a\n2;30;não;?;b\n3;1.041,5;;Rio;c\n4;30;sim;Faro;d\n5;52;não;Faro;e\n",
        "t.csv",
    )
    write("Basket,Country,Tea,Milk,Bag\nT1,PT,2,0,1\nT2,BR,0,1.5,1\nT3,PT,1,-1,0\nT4,PT,?,1,0\n", "q.csv")
    write("Item1,Item2,Item3\nTea,NA,Bag\nBag\n", "b.csv")
    write("T1,Tea,Milk\nT2,Tea\n", "i.csv")
    passes("""
        data t = table("t.csv", id: Id, ignore: Note, missing: {"?"}, bins: {age = 2})
        assert (P(age = "18.5..30") = 3/5 and P(age > "18.5..30") = 2/5) in t
        assert (P(Smoker) = 1/2 and P(Smoker = sim) = 1/2 and P(City = Rio) = 1/2 and P(Smoker | City = Rio) = 1) in t
        mine all from t { min_support: 40% }
        assert size(itemsets(1) in all) = 5, "a row with a missing value is still a row"
        data c = table("t.csv", columns: {City, Id})
        assert P(Id >= 4 | City != Rio) in c = 2/3
        data q = onehot("q.csv", id: Basket, context: Country, quantities: true, drop: Bag, missing: "?")
        assert (P(Tea) = 2/3 and count(Milk) = 2 and count(items() = 1) = 4 and count(Country = PT) = 3) in q
        data b = baskets("b.csv", missing: NA, drop: {Bag})
        assert size(b) = 2 and count(items() = 0) in b = 1
        data i = baskets("i.csv", id: 1)
        assert count(items() = 2) in i = 1
    """)


ORDERS = "Order,Product\n1,Tea\n1,Milk\n2,Tea\n"
NAMED = {"id": "Order", "item": "Product"}


@pytest.mark.parametrize(
    ("layout", "content", "options", "message"),
    [
        ("baskets", "Tea,Milk\n1,0\n0,1\n1,1\n", {}, "0/1 matrix.*`onehot`"),
        ("baskets", "1,0,0\n0,1,1\n1,1,0\n", {}, "0/1 matrix"),
        ("baskets", "bread,milk,tea\n2,0,1\n0,3,0\n", {}, "matrix of numbers.*quantities"),
        ("baskets", "['a', 'b']\n['a']\n", {}, "Python lists"),
        ("baskets", ORDERS, {}, "order table.*`orders"),
        ("baskets", "a;b,c\nd,e;f\n", {}, "separator could be.*separator:"),
        ("baskets", "tea milk\nmilk bread\n", {}, "separator could be space"),
        ("baskets", 'a,b\n"c,d\ne,f\n', {}, "line 2: a quote opens"),
        ("baskets", 'a,b\n"c,d\ne,"f\n', {}, "line 2: a quote opens"),
        ("baskets", "\n,,\n", {}, "no rows"),
        ("baskets", "a,b\n", {"drop": ["B "]}, "did you mean `b`"),
        ("orders", ORDERS + ",Milk\n", NAMED, "line 5: there is no id in `Order`"),
        ("orders", ORDERS, {"id": "Ordr", "item": "Product"}, "no column `Ordr`.*did you mean `Order`"),
        ("orders", ORDERS + "3,Nuts, salted\n", NAMED, "line 5: `salted` stands under no column"),
        (
            "orders",
            "Order,Product,Day\n1,Tea,Mon\n1,Milk,Tue\n",
            {**NAMED, "context": "Day"},
            "line 3: order `1` has both",
        ),
        ("onehot", "Basket,Tea\n1,1\n2,0\n3,1\n", {}, 'looks like an id.*id: "Basket"'),
        ("onehot", "Tea,Milk\n1,0\n2,0\n1,1\n", {}, "line 3: `2` in the column `Tea`.*quantities: true"),
        ("onehot", "Tea,City\n1,Rio\n0,Rio\n", {}, "`Rio` in the column `City`.*context:"),
        ("onehot", "1,0\n0,1\n", {}, "without a header"),
        ("table", "A,A\n1,2\n", {}, "more than one column `A`"),
        ("table", "A,B\n", {}, "no rows"),
        ("table", "Age;B\n1,250;x\n900;y\n", {"bins": {"Age": 2}}, "line 2: `1,250`.*decimal:"),
        ("table", "Age,B\n3,x\nNA,y\n", {"bins": {"Age": 2}}, 'line 3: `NA`.*missing: "NA"'),
    ],
)
def test_what_is_ambiguous_names_its_cause_and_the_option(layout, content, options, message, write):
    with pytest.raises(bnspec.SpecError, match=message):
        getattr(Data, layout)(write(content, "data.csv"), **options)


def test_the_options_that_settle_those(write):
    assert len(Data.baskets(write(ORDERS, "a.csv"), header=False)) == 4
    assert len(Data.orders(write(ORDERS + ",Milk\n", "b.csv"), missing="", **NAMED)) == 2
    binned = Data.table(write("Age;B\n1,250;x\n900;y\n", "c.csv"), bins={"Age": 2}, decimal=",")
    assert State("Age", "1.25") in binned.items


def test_damaged_containers_and_several_sheets(write, tmp_path):
    for name in ("a.xlsx", "a.parquet", "a.csv.gz"):
        with pytest.raises(bnspec.SpecError, match="cannot read"):
            Data.table(write("a,b\n1,2\n", name))
    path = workbook(tmp_path / "two.xlsx", First=[["a"]], Second=BASKETS)
    with pytest.raises(bnspec.SpecError, match=r"several sheets.*`First` or `Second`"):
        Data.baskets(path)
    assert contents(Data.baskets(path, sheet="second")) == contents(Data.baskets(path, sheet=2)) == CLEAN


def test_items_that_differ_only_in_case_get_a_warning(write, bn):
    write("Tea,milk\ntea\n", "b.csv")
    status, out, err = bn("run", write('data d = baskets("b.csv")'))
    assert status == 0
    assert "2 baskets with 3 distinct items" in out
    assert "warning[W601]: `Tea` and `tea` differ only in letter case" in err
    with pytest.warns(UserWarning, match="letter case"):
        Data.baskets("b.csv")


def test_baskets_as_other_programs_save_them(write):
    pd.DataFrame(padded(BASKETS)).to_csv("indexed.csv")
    assert contents(Data.baskets("indexed.csv")) == CLEAN
    cells = "".join(f'{number},"{",".join(basket)}"\n' for number, basket in enumerate(BASKETS))
    assert contents(Data.baskets(write("TID,Items\n" + cells, "cells.csv"), id="TID")) == CLEAN
    assert contents(Data.baskets([[*basket, pd.NA] for basket in BASKETS])) == CLEAN


def test_tables_that_only_look_ambiguous(write):
    assert Data.table(pl.DataFrame({"P": [1.125, 900.0]}), bins={"P": 2}).states["P"] == ("1.125", "900")
    assert list(Data.onehot(write("x,y\n1,0\n0,1\n", "a.csv")).states) == ["x", "y"]
    assert list(Data.table(write("Shop,Loja 1\n\nSmoker,Cough\n" + "yes,no\nno,yes\n" * 3, "b.csv")).states) == [
        "Smoker",
        "Cough",
    ]
    assert [note.key for note in Data.onehot(write("a,b\nx,\n,\nx,x\n", "c.csv")).notes] == ["blank_rows"]


def test_the_suggested_id_is_not_a_date(write):
    rows = "".join(f"2020-01-0{n // 4},{n // 2},Tea\n" for n in range(8))
    with pytest.raises(bnspec.SpecError, match='id: "Transaction"'):
        Data.baskets(write("Date,Transaction,Item\n" + rows, "a.csv"))
    with pytest.raises(bnspec.SpecError, match="id: COLUMN"):
        Data.baskets(write("Date,No,Item\n" + rows, "b.csv"))


def test_a_placeholder_among_the_items_is_pointed_out(write, bn):
    write("Tea,NONE\nMilk\n", "b.csv")
    assert "look like blanks: NONE" in bn("run", write('data d = baskets("b.csv")'))[1]
    assert "look like blanks" not in bn("run", write('data d = baskets("b.csv", missing: NONE)'))[1]


@pytest.mark.parametrize(
    ("layout", "source", "message"),
    [
        ("baskets", pl.DataFrame({"s": [{"a": "x"}] * 3, "i": ["p", "q", "r"]}), "`s` holds lists or records"),
        ("baskets", pd.DataFrame({"b": [["a", "b"], "c"]}), "a str as a basket"),
        ("baskets", [[["a"]]], "inside a basket"),
        ("baskets", pl.DataFrame({"b": [[["a"]]]}), "inside a basket"),
        ("table", pd.DataFrame({"a": [{"x": 1}, {"x": 2}]}), "`a` holds lists or records"),
        ("table", pl.DataFrame({"a": [[1], [2]]}), "`a` holds lists or records"),
    ],
)
def test_nested_values_are_refused(layout, source, message):
    with pytest.raises(bnspec.SpecError, match=message):
        getattr(Data, layout)(source)


def test_odd_but_sound_columns(write):
    pl.DataFrame({"*": ["a"], "^a.*$": [date(2020, 1, 2)], "f": [0.5]}).write_parquet("odd.parquet")
    assert Data.table("odd.parquet").states == {"*": ("a",), "^a.*$": ("2020-01-02",), "f": ("0.5",)}
    assert len(Data.table(write("A,B\n" + "x" * 200_000 + ",y\n", "long.csv"))) == 1
