"""E3xx: probability tables."""

from collections.abc import Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import counted, listing
from bnspec.diagnostics.spans import Span


def row_sum(span: Span, variable: str, total: float, imported: bool) -> Diagnostic:
    hint = f"{'add' if total < 1 else 'remove'} {abs(1 - total):.10g} across its entries"
    hint += (", or scale every row with `--normalize`" if total else "") if imported else ", or make one of them `rest`"
    return Diagnostic("E301", f"this row of `{variable}` sums to {total:.10g}, not 1", hint, span)


def row_renormalised(span: Span, variable: str, total: float, rows: int) -> Diagnostic:
    message = f"this row of `{variable}` sums to {total:.10g}, and was scaled to 1"
    message += f", like {counted(rows - 1, 'other')} in its table" * (rows > 1)
    return Diagnostic("W301", message, "check the row; `bn convert` writes the scaled numbers to a new file", span)


def out_of_range(span: Span, value: float) -> Diagnostic:
    hint = f"for a percentage, write `{value:.10g}%`" if 2 <= value <= 100 else "give a number from 0 to 1"
    return Diagnostic("E302", f"{value:.10g} is not a probability", hint, span)


def entry_count(span: Span, variable: str, found: int, states: Sequence[str]) -> Diagnostic:
    given = counted(found, "probability", "probabilities")
    message = f"this row has {given}, but `{variable}` has {counted(len(states), 'state')}"
    return Diagnostic("E303", message, f"give one for each of {listing(states)}, in that order", span)


def label_count(span: Span, variable: str, found: int, parents: Sequence[str]) -> Diagnostic:
    message = f"this row has {counted(found, 'label')}, but `{variable}` has {counted(len(parents), 'parent')}"
    hint = f"give a state or `*` for each of {listing(parents)}"
    if not parents:
        hint = f"name the parents after a `|`, or give one row: `cpt {variable} = ...`"
    return Diagnostic("E304", message, hint, span)


def missing_rows(span: Span, variable: str, first: Sequence[str], count: int) -> Diagnostic:
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    message = f"the table of `{variable}` has no row for {'; '.join(f'`{row}`' for row in first)}{more}"
    return Diagnostic("E305", message, f"add {'it' if count == 1 else 'them'}, or an `else` row", span)


def overlap(span: Span, variable: str, combination: str, first: Span) -> Diagnostic:
    hint = f"the row on {first.seen_from(span)} covers it too; remove one, or use `else` for what is left over"
    return Diagnostic("E306", f"the table of `{variable}` covers `{combination}` twice", hint, span)


def missing_table(span: Span, variable: str) -> Diagnostic:
    hint = "add a `cpt` for it: once one variable has a table, all need one"
    return Diagnostic("E307", f"`{variable}` has no table", hint, span)


def second_rest(span: Span) -> Diagnostic:
    return Diagnostic("E308", "this row has more than one `rest`", "give a number for all but one of them", span)


def nothing_left(span: Span, variable: str, total: float) -> Diagnostic:
    message = f"the other entries of this row of `{variable}` sum to {total:.10g}, so `rest` would be negative"
    return Diagnostic("E309", message, f"remove at least {total - 1:.10g} from them", span)


def rows_needed(span: Span, variable: str, parents: Sequence[str]) -> Diagnostic:
    message = f"`{variable}` needs a row for each combination of {listing(parents)}"
    return Diagnostic("E310", message, "put labelled rows in a `{ }` block; `else:` stands for all that are left", span)


def not_true_false(span: Span, form: str, variable: str) -> Diagnostic:
    message = f"`{form}` needs a true/false variable, and `{variable}` has other states"
    return Diagnostic("E311", message, "write the table's rows in a `{ }` block", span)


def strength_count(span: Span, found: int, parents: Sequence[str]) -> Diagnostic:
    message = f"`noisy_or` has {counted(found, 'strength')} for {counted(len(parents), 'parent')}"
    return Diagnostic("E312", message, "give one for each parent, in order, and name the leak: `leak: 0.01`", span)


def not_a_parent(span: Span, name: str, variable: str) -> Diagnostic:
    return Diagnostic("E313", f"`{name}` is not a parent of `{variable}`", f"add `{name}` after the `|`", span)
