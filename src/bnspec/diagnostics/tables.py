"""E3xx: probability tables."""

from collections.abc import Sequence

from bnspec.diagnostics.diagnostic import Diagnostic, Fix, Label, replacements
from bnspec.diagnostics.phrasing import counted, listing
from bnspec.diagnostics.spans import Span


def row_sum(span: Span, variable: str, total: float, imported: bool, fractions: Sequence[str] = ()) -> Diagnostic:
    """E301: a row does not sum to 1.

    A row within the model's `tolerance` of 1 is scaled. Write `1/3` and not `0.33`, or let one entry be `rest`.

        var Coin: heads, tails, edge_up
        cpt Coin = 0.33, 0.33, 0.33
    """
    hint = f"{'add' if total < 1 else 'remove'} {abs(1 - total):.10g} across its entries"
    hint += (", or scale every row with `--normalize`" if total else "") if imported else ", or make one of them `rest`"
    hint = f"if these are rounded, write the fractions: `{', '.join(fractions)}`; or else {hint}" if fractions else hint
    message = f"this row of `{variable}` sums to {total:.10g}, not 1"
    return Diagnostic("E301", message, hint, span, fixes=replacements(span, ", ".join(fractions)))


def row_renormalised(span: Span, variable: str, total: float, rows: int) -> Diagnostic:
    """W301: a row was scaled to 1.

    That is done for an imported row within 0.002 of 1, for a Hugin row of counts, and for any row under
    `--normalize`.

        # net.bif
        variable A { type discrete [ 2 ] { yes, no }; }
        probability ( A ) { table 0.333, 0.666; }
        $ bn check net.bif
    """
    message = f"this row of `{variable}` sums to {total:.10g}, and was scaled to 1"
    message += f", like {counted(rows - 1, 'other')} in its table" * (rows > 1)
    return Diagnostic("W301", message, "check the row; `bn convert` writes the scaled numbers to a new file", span)


def out_of_range(span: Span, value: float) -> Diagnostic:
    """E302: an entry is not a probability.

    Each entry lies from 0 to 1. A percentage needs its sign.

        var Rain
        cpt Rain = 95
    """
    hint = f"for a percentage, write `{value:.10g}%`" if 2 <= value <= 100 else "give a number from 0 to 1"
    return Diagnostic(
        "E302",
        f"{value:.10g} is not a probability",
        hint,
        span,
        fixes=replacements(
            span, f"{span.text}%" if 2 <= value <= 100 and span.text.replace(".", "").isdigit() else None
        ),
    )


def entry_count(span: Span, variable: str, found: int, states: Sequence[str]) -> Diagnostic:
    """E303: a row has the wrong number of entries.

    There is one for each state, in the order of the states. For a true/false variable, P(true) alone will do.

        var Sky: clear, cloudy, dark
        cpt Sky = 0.5, 0.5
    """
    given = counted(found, "probability", "probabilities")
    message = f"this row has {given}, but `{variable}` has {counted(len(states), 'state')}"
    return Diagnostic("E303", message, f"give one for each of {listing(states)}, in that order", span)


def label_count(span: Span, variable: str, found: int, parents: Sequence[str]) -> Diagnostic:
    """E304: a row has the wrong number of labels.

    There is one for each parent, in the order of the header, and `*` is any state.

        var A, B
        cpt A = 0.5
        cpt B | A {
          true, true: 0.9
          false: 0.1
        }
    """
    message = f"this row has {counted(found, 'label')}, but `{variable}` has {counted(len(parents), 'parent')}"
    hint = f"give a state or `*` for each of {listing(parents)}"
    if not parents:
        hint = f"name the parents after a `|`, or give one row: `cpt {variable} = ...`"
    return Diagnostic("E304", message, hint, span)


def missing_rows(span: Span, variable: str, first: Sequence[str], count: int, fix: Fix | None) -> Diagnostic:
    """E305: a table lacks a row.

    Each combination of the parents needs exactly one row. `else` stands for all that are left.

        var A, B
        cpt A = 0.5
        cpt B | A {
          true: 0.9
        }
    """
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    message = f"the table of `{variable}` has no row for {'; '.join(f'`{row}`' for row in first)}{more}"
    return Diagnostic(
        "E305", message, f"add {'it' if count == 1 else 'them'}, or an `else` row", span, fixes=(fix,) if fix else ()
    )


def overlap(span: Span, variable: str, combination: str, first: Span) -> Diagnostic:
    """E306: two rows cover one combination.

    Rows have no order, so neither of them could win.

        var A, B
        cpt A = 0.5
        cpt B | A {
          true: 0.9
          *: 0.1
        }
    """
    hint = f"the row on {first.seen_from(span)} covers it too; remove one, or use `else` for what is left over"
    return Diagnostic(
        "E306",
        f"the table of `{variable}` covers `{combination}` twice",
        hint,
        span,
        (Label(first, "this row covers it too"),),
    )


def missing_table(span: Span, variable: str) -> Diagnostic:
    """E307: a variable has no table.

    A file with no table is a structure. With any, each variable needs one, or a `fit`.

        var A, B
        cpt A = 0.5
    """
    hint = "add a `cpt` for it: once one variable has a table, all need one"
    return Diagnostic("E307", f"`{variable}` has no table", hint, span)


def second_rest(span: Span) -> Diagnostic:
    """E308: a row has more than one `rest`.

    `rest` is what the other entries leave. For equal shares, write `uniform`.

        var Sky: clear, cloudy, dark
        cpt Sky = 0.5, rest, rest
    """
    return Diagnostic("E308", "this row has more than one `rest`", "give a number for all but one of them", span)


def nothing_left(span: Span, variable: str, total: float) -> Diagnostic:
    """E309: nothing is left for `rest`.

    The other entries already sum to more than 1.

        var Sky: clear, cloudy, dark
        cpt Sky = 0.7, 0.5, rest
    """
    message = f"the other entries of this row of `{variable}` sum to {total:.10g}, so `rest` would be negative"
    return Diagnostic("E309", message, f"remove at least {total - 1:.10g} from them", span)


def rows_needed(span: Span, variable: str, parents: Sequence[str]) -> Diagnostic:
    """E310: a variable with parents has only one row.

    Its table needs a row for each combination of them.

        var A, B
        cpt A = 0.5
        cpt B | A = 0.9, 0.1
    """
    message = f"`{variable}` needs a row for each combination of {listing(parents)}"
    return Diagnostic("E310", message, "put labelled rows in a `{ }` block; `else:` stands for all that are left", span)


def not_true_false(span: Span, form: str, variable: str) -> Diagnostic:
    """E311: a rule needs true/false variables.

    `noisy_or` needs its child and parents to be true/false, and `when` its child.

        var A
        var B: low, high
        cpt A = 0.5
        cpt B | A = when A
    """
    message = f"`{form}` needs a true/false variable, and `{variable}` has other states"
    return Diagnostic("E311", message, "write the table's rows in a `{ }` block", span)


def strength_count(span: Span, found: int, parents: Sequence[str]) -> Diagnostic:
    """E312: `noisy_or` has the wrong number of strengths.

    There is one for each parent. The leak goes by name.

        var A, B
        cpt A = 0.5
        cpt B | A = noisy_or(0.9, 0.01)
    """
    message = f"`noisy_or` has {counted(found, 'strength')} for {counted(len(parents), 'parent')}"
    return Diagnostic("E312", message, "give one for each parent, in order, and name the leak: `leak: 0.01`", span)


def not_a_parent(span: Span, name: str, variable: str) -> Diagnostic:
    """E313: `when` names a variable that is not a parent.

    A table can depend only on the variables in its header.

        var A, B, C
        cpt A = 0.5
        cpt B = 0.5
        cpt C | A = when A and B
    """
    return Diagnostic("E313", f"`{name}` is not a parent of `{variable}`", f"add `{name}` after the `|`", span)


def idle_parent(span: Span, parent: str, child: str) -> Diagnostic:
    """W302: a parent changes nothing.

    The child's rows are the same in every state of that parent, so the edge claims a dependence that the numbers do
    not have.

        var A, B
        cpt A = 0.5
        cpt B | A {
          true: 0.9
          false: 0.9
        }
    """
    message = f"`{parent}` changes nothing: the table of `{child}` is the same in each of its states"
    return Diagnostic("W302", message, "check for a row that was copied and not edited, or remove the parent", span)


def impossible_state(span: Span, variable: str, states: Sequence[str], by_its_table: bool) -> Diagnostic:
    """W303: a state can never occur.

    Conditioning on it would be an error. In a model that is computed in fractions every such state is found, and in a
    larger one those to which every row gives 0.

        var Sky: clear, cloudy, dark
        cpt Sky = 0.5, 0.5, rest
    """
    hint = (
        "every row gives it 0" if by_its_table else "the rows that allow it are for parents that never occur together"
    )
    return Diagnostic("W303", f"`{variable}` can never be {listing(states, 'or')}", f"{hint}; check the zeros", span)
