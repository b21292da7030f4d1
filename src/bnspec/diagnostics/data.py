"""E6xx: data files. These have no span of their own: the compiler puts them at the `data` statement.

`place` names the file, and the line where there is one.
"""

from collections.abc import Collection, Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import counted, listing, suggestion
from bnspec.diagnostics.spans import Span


def wrong_encoding(place: str, encoding: str) -> Diagnostic:
    hint = 'save it as UTF-8, or name its encoding: `encoding: "cp1252"` for Excel\'s CSV, `"utf-16"` for Unicode text'
    return Diagnostic("E601", f"{place}: this is not {encoding} text", hint)


def no_rows(place: str, span: Span | None = None) -> Diagnostic:
    return Diagnostic("E602", f"{place} has no rows of data", "give it at least one", span)


def unclear_separator(place: str, candidates: Sequence[str]) -> Diagnostic:
    hint = f"say which with {listing([f'separator: {candidate}' for candidate in candidates], 'or')}"
    return Diagnostic("E603", f"{place}: the separator could be {listing(candidates, 'or', quote='')}", hint)


def unclosed_quote(place: str) -> Diagnostic:
    hint = 'close it; a quote that belongs to a name is written twice, as in `"12"" pizza"`'
    return Diagnostic("E604", f"{place}: a quote opens here and is not closed", hint)


def unknown_column(place: str, name: str, columns: Collection[str]) -> Diagnostic:
    hint = suggestion(name, columns, f"its columns are {listing(columns)}")
    return Diagnostic("E605", f"{place} has no column `{name}`", hint)


def repeated_column(place: str, name: str) -> Diagnostic:
    return Diagnostic("E606", f"{place} has more than one column `{name}`", "rename one, or `ignore` that name")


def cell_without_column(place: str, cell: str) -> Diagnostic:
    hint = "name its column in the header; a value that holds the separator needs quotes; or set `separator`"
    return Diagnostic("E607", f"{place}: `{cell}` stands under no column of the header", hint)


def line_without_id(place: str, column: str, count: int) -> Diagnostic:
    others = f", nor on {counted(count - 1, 'other line')}" if count > 1 else ""
    hint = f'fill it in, or leave such lines out with `missing: ""`; check too that `id: {column}` is the right column'
    return Diagnostic("E608", f"{place}: there is no id in `{column}`{others}", hint)


def not_yes_or_no(place: str, column: str, cell: str, numeric: bool) -> Diagnostic:
    hint = f'name the column in `id:`, `ignore:` or `context:`, or add `missing: "{cell}"`'
    hint = ("if cells are amounts, add `quantities: true`; otherwise " if numeric else "") + hint
    return Diagnostic("E609", f"{place}: `{cell}` in the column `{column}` is neither a yes nor a no", hint)


def id_column(place: str, column: str) -> Diagnostic:
    message = f"{place}: the column `{column}` differs in every row, so it looks like an id and not an item"
    return Diagnostic("E610", message, f'add `id: "{column}"`, or list it under `columns` if it is an item')


def other_layout(place: str, looks_like: str, hint: str) -> Diagnostic:
    return Diagnostic("E611", f"{place} looks like {looks_like}", hint)


def context_varies(place: str, column: str, order: str, values: Sequence[str]) -> Diagnostic:
    message = f"{place}: order `{order}` has both {listing(values)} for `{column}`"
    return Diagnostic("E612", message, "a `context` column describes the whole basket; mend the line, or take it out")


def not_a_number(place: str, column: str, cell: str) -> Diagnostic:
    hint = f'mend it, or if it means no value, add `missing: "{cell}"`'
    return Diagnostic("E613", f"{place}: `{cell}` in the column `{column}` is not a number", hint)


def unclear_number(place: str, column: str, cell: str) -> Diagnostic:
    message = f"{place}: `{cell}` in the column `{column}` could have a decimal mark or a thousands mark"
    return Diagnostic("E614", message, 'say which mark is the decimal one: `decimal: ","` or `decimal: "."`')


def unclear_sheet(place: str, name: str | None, sheets: Collection[str]) -> Diagnostic:
    problem = "has several sheets" if name is None else f"has no sheet `{name}`"
    return Diagnostic("E615", f"{place} {problem}", f"choose {listing(sheets, 'or')} with `sheet:`")


def name_clash(place: str, name: str) -> Diagnostic:
    return Diagnostic(
        "E616", f"{place}: `{name}` is both an item and a column", "rename the column, or `drop` the item"
    )


def wrong_source(layout: str, found: str, wanted: str) -> Diagnostic:
    return Diagnostic("E617", f"`{layout}` cannot read {found}", f"give it {wanted}")


def two_states(span: Span, variable: str, states: Sequence[str]) -> Diagnostic:
    return Diagnostic("E618", f"this row gives `{variable}` both {listing(states)}", "keep one of them", span)


def differ_in_case(groups: Sequence[Sequence[str]]) -> Diagnostic:
    more = f", as do {counted(len(groups) - 1, 'more group')}" if len(groups) > 1 else ""
    message = f"{listing(groups[0])} differ only in letter case{more}"
    return Diagnostic("W601", message, "they are counted apart; spell them alike in the file if they are the same")


def first_cell_looks_like_id(place: str) -> Diagnostic:
    message = f"{place}: each line starts with a code that occurs nowhere else, and these are counted as items"
    return Diagnostic("W602", message, "if they are the baskets' ids, add `id: 1`")


def no_rows_match(span: Span) -> Diagnostic:
    return Diagnostic("E619", f"no row has `{span.text}`", "loosen the condition", span)


def nested_column(name: str) -> Diagnostic:
    return Diagnostic("E620", f"the column `{name}` holds lists", "read it with `baskets`, or explode it first")
