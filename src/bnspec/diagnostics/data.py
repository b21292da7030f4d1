"""E6xx: data files. These have no span of their own: the compiler puts them at the `data` statement.

`place` names the file, and the line where there is one.
"""

from collections.abc import Collection, Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import counted, listing, suggestion
from bnspec.diagnostics.spans import Span


def wrong_encoding(place: str, encoding: str) -> Diagnostic:
    """E601: a data file is not in the expected encoding.

    Excel saves CSV in the encoding of the system, which is often cp1252.

        data d = baskets("shop.csv", encoding: "ascii")
        # shop.csv
        Café,Pão
    """
    hint = 'save it as UTF-8, or name its encoding: `encoding: "cp1252"` for Excel\'s CSV, `"utf-16"` for Unicode text'
    return Diagnostic("E601", f"{place}: this is not {encoding} text", hint)


def no_rows(place: str, span: Span | None = None) -> Diagnostic:
    """E602: a data set has no rows.

    Blank lines and a header do not count.

        data d {}
    """
    return Diagnostic("E602", f"{place} has no rows of data", "give it at least one", span)


def unclear_separator(place: str, candidates: Sequence[str]) -> Diagnostic:
    """E603: the separator of a file is unclear.

    It is told from the first lines, unless several would do.

        data d = baskets("shop.csv")
        # shop.csv
        a,b;c
        d;e,f
    """
    hint = f"say which with {listing([f'separator: {candidate}' for candidate in candidates], 'or')}"
    return Diagnostic("E603", f"{place}: the separator could be {listing(candidates, 'or', quote='')}", hint)


def unclosed_quote(place: str) -> Diagnostic:
    """E604: a quote in a data file is never closed.

    A quote inside a quoted cell is written twice.

        data d = baskets("shop.csv")
        # shop.csv
        tea,"milk
        bread,jam
    """
    hint = 'close it; a quote that belongs to a name is written twice, as in `"12"" pizza"`'
    return Diagnostic("E604", f"{place}: a quote opens here and is not closed", hint)


def unknown_column(place: str, name: str, columns: Collection[str]) -> Diagnostic:
    """E605: a data file has no such column.

    The hint lists the columns that it has.

        data d = orders("till.csv", id: Ordr, item: Item)
        # till.csv
        Order,Item
        1,Tea
    """
    hint = suggestion(name, columns, f"its columns are {listing(columns)}")
    return Diagnostic("E605", f"{place} has no column `{name}`", hint)


def repeated_column(place: str, name: str) -> Diagnostic:
    """E606: two columns have one name.

    A column's name is a variable, so it must be the only one.

        data d = table("survey.csv")
        # survey.csv
        Age,Age
        young,old
        old,old
    """
    return Diagnostic("E606", f"{place} has more than one column `{name}`", "rename one, or `ignore` that name")


def cell_without_column(place: str, cell: str) -> Diagnostic:
    """E607: a cell stands under no column.

    Usually a value holds the separator, and needs quotes.

        data d = table("survey.csv")
        # survey.csv
        Age,Town
        young,Recife
        old,Natal,RN
        old,Recife
    """
    hint = "name its column in the header; a value that holds the separator needs quotes; or set `separator`"
    return Diagnostic("E607", f"{place}: `{cell}` stands under no column of the header", hint)


def line_without_id(place: str, column: str, count: int) -> Diagnostic:
    """E608: a line of an order has no id.

    Lines are gathered into baskets by their ids.

        data d = orders("till.csv", id: Order, item: Item)
        # till.csv
        Order,Item
        1,Tea
        ,Milk
        2,Tea
    """
    others = f", nor on {counted(count - 1, 'other line')}" if count > 1 else ""
    hint = f'fill it in, or leave such lines out with `missing: ""`; check too that `id: {column}` is the right column'
    return Diagnostic("E608", f"{place}: there is no id in `{column}`{others}", hint)


def not_yes_or_no(place: str, column: str, cell: str, numeric: bool) -> Diagnostic:
    """E609: a cell of a one-hot file is neither a yes nor a no.

    Every column is taken for an item, unless an option says otherwise.

        data d = onehot("matrix.csv")
        # matrix.csv
        Tea,Milk
        1,0
        1,3
        0,1
        0,0
    """
    hint = f'name the column in `id:`, `ignore:` or `context:`, or add `missing: "{cell}"`'
    hint = ("if cells are amounts, add `quantities: true`; otherwise " if numeric else "") + hint
    return Diagnostic("E609", f"{place}: `{cell}` in the column `{column}` is neither a yes nor a no", hint)


def id_column(place: str, column: str) -> Diagnostic:
    """E610: a column looks like an id.

    A value that differs in every row can be in no frequent itemset.
    """
    message = f"{place}: the column `{column}` differs in every row, so it looks like an id and not an item"
    return Diagnostic("E610", message, f'add `id: "{column}"`, or list it under `columns` if it is an item')


def other_layout(place: str, looks_like: str, hint: str) -> Diagnostic:
    """E611: a file looks like another layout.

    Reading it as asked would give items that mean nothing.

        data d = baskets("matrix.csv")
        # matrix.csv
        Tea,Milk,Jam
        1,0,1
        0,1,1
        1,1,0
        0,0,1
    """
    return Diagnostic("E611", f"{place} looks like {looks_like}", hint)


def context_varies(place: str, column: str, order: str, values: Sequence[str]) -> Diagnostic:
    """E612: a context column varies within an order.

    Context describes the whole basket.

        data d = orders("till.csv", id: Order, item: Item, context: Day)
        # till.csv
        Order,Item,Day
        1,Tea,Mon
        1,Milk,Tue
    """
    message = f"{place}: order `{order}` has both {listing(values)} for `{column}`"
    return Diagnostic("E612", message, "a `context` column describes the whole basket; mend the line, or take it out")


def not_a_number(place: str, column: str, cell: str) -> Diagnostic:
    """E613: a cell is not a number.

    `bins` needs a column of numbers.

        data d = table("survey.csv", bins: {Age = 2})
        # survey.csv
        Age,Town
        20,A
        old,B
        40,A
    """
    hint = f'mend it, or if it means no value, add `missing: "{cell}"`'
    return Diagnostic("E613", f"{place}: `{cell}` in the column `{column}` is not a number", hint)


def unclear_number(place: str, column: str, cell: str) -> Diagnostic:
    """E614: a number's mark is unclear.

    `1,234` is a little over one in Brazil, and over a thousand in Britain.

        data d = table("survey.csv", bins: {Pay = 2})
        # survey.csv
        Pay;Town
        1,234;A
        2,345;B
    """
    message = f"{place}: `{cell}` in the column `{column}` could have a decimal mark or a thousands mark"
    return Diagnostic("E614", message, 'say which mark is the decimal one: `decimal: ","` or `decimal: "."`')


def unclear_sheet(place: str, name: str | None, sheets: Collection[str]) -> Diagnostic:
    """E615: it is unclear which sheet to read.

    A workbook with several sheets needs the option `sheet`.
    """
    problem = "has several sheets" if name is None else f"has no sheet `{name}`"
    return Diagnostic("E615", f"{place} {problem}", f"choose {listing(sheets, 'or')} with `sheet:`")


def name_clash(place: str, name: str) -> Diagnostic:
    """E616: a name is both an item and a column.

    A variable's name must say which it is.

        data d = orders("till.csv", id: Order, item: Item, context: Day)
        # till.csv
        Order,Item,Day
        1,Day,Mon
        2,Tea,Tue
    """
    return Diagnostic(
        "E616", f"{place}: `{name}` is both an item and a column", "rename the column, or `drop` the item"
    )


def wrong_source(layout: str, found: str, wanted: str) -> Diagnostic:
    """E617: a reader is given something that it cannot read.

    This arises only in Python, where a source is a path, a frame or, for baskets, lists.
    """
    return Diagnostic("E617", f"`{layout}` cannot read {found}", f"give it {wanted}")


def two_states(span: Span, variable: str, states: Sequence[str]) -> Diagnostic:
    """E618: a row gives a variable two states.

    A row is one case, and in it each variable has one state.

        data d { {Sky = clear, Sky = dark} }
    """
    return Diagnostic("E618", f"this row gives `{variable}` both {listing(states)}", "keep one of them", span)


def differ_in_case(groups: Sequence[Sequence[str]]) -> Diagnostic:
    """W601: items differ only in letter case.

    They are counted apart, since codes may differ in just that way.

        data d = baskets("shop.csv")
        ask size(d)
        # shop.csv
        tea,milk
        Tea,jam
        milk
    """
    more = f", as do {counted(len(groups) - 1, 'more group')}" if len(groups) > 1 else ""
    message = f"{listing(groups[0])} differ only in letter case{more}"
    return Diagnostic("W601", message, "they are counted apart; spell them alike in the file if they are the same")


def first_cell_looks_like_id(place: str) -> Diagnostic:
    """W602: each basket seems to start with its id.

    Those codes are counted as items, unless `id: 1` is given.
    """
    message = f"{place}: each line starts with a code that occurs nowhere else, and these are counted as items"
    return Diagnostic("W602", message, "if they are the baskets' ids, add `id: 1`")


def no_rows_match(span: Span) -> Diagnostic:
    """E619: no row meets a `where`.

    An empty data set would make every share undefined.

        data d { {Tea} }
        data e = d where not Tea
    """
    return Diagnostic("E619", f"no row has `{span.text}`", "loosen the condition", span)


def nested_column(name: str) -> Diagnostic:
    """E620: a column holds lists.

    Only `baskets` reads a list in each row, from a frame or a Parquet file.
    """
    return Diagnostic(
        "E620", f"the column `{name}` holds lists or records", "read it with `baskets`, or explode it first"
    )
