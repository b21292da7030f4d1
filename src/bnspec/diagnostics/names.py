"""E2xx: names, states and edges."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from bnspec.diagnostics.diagnostic import Diagnostic, Label, replacements
from bnspec.diagnostics.phrasing import closest, listing
from bnspec.diagnostics.spans import Span


def unknown(span: Span | None, kind: str, name: str, known: Collection[str], otherwise: str = "") -> Diagnostic:
    """E201: a name is not declared.

    Names are case-sensitive. The hint suggests the nearest one that is declared.

        var Rain, Wet
        edge Rian -> Wet
    """
    fallback = otherwise or ("" if known else f"declare the {kind} first")
    match = closest(name, known)
    hint = f"did you mean `{match}`?" if match else fallback or f"use {listing(known, 'or')}"
    fixes = replacements(_exactly(span, name), match, is_name=kind not in ("function", "option"))
    return Diagnostic("E201", f"unknown {kind} `{name}`", hint, span, fixes=fixes)


def _exactly(span: Span | None, name: str) -> Span | None:
    """Where the span is a whole call or statement, there is no one word to replace."""
    return span if span and name in (span.text, span.text[1:-1]) else None


def unknown_state(span: Span | None, variable: str, state: str, states: Collection[str]) -> Diagnostic:
    """E202: a variable has no such state.

    A variable without a list of states has `true` and `false`.

        var Sky: clear, dark
        cpt Sky = uniform
        ask P(Sky = cloudy)
    """
    hint = f"its states are {listing(states)}"
    if match := closest(state, states):
        hint = f"did you mean `{match}`?"
    return Diagnostic(
        "E202",
        f"`{variable}` has no state `{state}`",
        hint,
        span,
        fixes=replacements(_exactly(span, state), match, is_name=True),
    )


def duplicate(span: Span, what: str, first: Span) -> Diagnostic:
    """E203: something is given twice.

    The second place shows the first of them.

        var Rain
        var Rain
    """
    hint = f"the first is on {first.seen_from(span)}; remove or rename one of them"
    return Diagnostic("E203", f"{what} is given twice", hint, span, (Label(first, "first given here"),))


def ambiguous(span: Span, name: str, meanings: Collection[str]) -> Diagnostic:
    """E204: a name could mean two things.

    A constant and a state, say, can have the same name only where no question could mean either.

        let dark = 1
        var Sky: clear, dark
        cpt Sky = uniform
        ask P(Sky = dark)
    """
    return Diagnostic("E204", f"`{name}` could be {listing(meanings, 'or', quote='')}", "rename one of them", span)


def circular(span: Span, chain: Sequence[str]) -> Diagnostic:
    """E205: a definition depends on itself.

    That holds for constants, data sets and files that `use` one another.

        let a = b
        let b = a
    """
    message = f"`{chain[0]}` depends on itself: {' -> '.join(chain)}"
    return Diagnostic("E205", message, "define one of these without the others", span)


def empty_range(span: Span, low: int, high: int) -> Diagnostic:
    """E206: a range runs backwards.

    The lower end comes first.

        var Die: 6..1
    """
    return Diagnostic("E206", f"the range {low}..{high} has no states", f"write `{high}..{low}`", span)


def cycle(span: Span, nodes: Sequence[str], others: Sequence[Span] = ()) -> Diagnostic:
    """E210: the edges form a cycle.

    A Bayesian network is acyclic. The error stands at the last edge of the cycle in the file, and shows the others.

        var A, B, C
        edge A -> B -> C
        edge C -> A
    """
    message = f"this edge closes a cycle: {' -> '.join([*nodes, nodes[0]])}"
    return Diagnostic(
        "E210",
        message,
        "remove or reverse one of these edges",
        span,
        tuple(Label(other, f"{a} -> {b}") for other, (a, b) in zip(others, pairwise(nodes), strict=False)),
    )


def parent_without_edge(span: Span, parent: str, child: str) -> Diagnostic:
    """E211: a table has a parent that no edge gives.

    In a file with any `edge`, the edges and the headers of the tables must agree. A file with none takes its edges
    from the headers.

        var A, B, C
        edge A -> C
        cpt A = 0.5
        cpt B = 0.5
        cpt C | A, B = noisy_or(0.5, 0.5)
    """
    message = f"`{parent}` is a parent in the table of `{child}`, but there is no edge between them"
    return Diagnostic("E211", message, f"add `edge {parent} -> {child}`, or take `{parent}` out of the header", span)


def edge_without_parent(span: Span, parent: str, child: str, edge: Span) -> Diagnostic:
    """E212: a table leaves out a parent.

    Every edge into a variable needs its tail in the header of that variable's table.

        var A, B
        edge A -> B
        cpt A = 0.5
        cpt B = 0.5
    """
    hint = f"add `{parent}` after the `|`, or remove the edge on {edge.seen_from(span)}"
    return Diagnostic(
        "E212",
        f"the table of `{child}` leaves out its parent `{parent}`",
        hint,
        span,
        (Label(edge, "this edge makes it a parent"),),
    )


def edge_against_table(span: Span, parent: str, child: str, edge: Span) -> Diagnostic:
    """E213: an edge runs against a table.

    `cpt B | A` goes with `edge A -> B`.

        var A, B
        edge B -> A
        cpt A = 0.5
        cpt B | A = noisy_or(0.5)
    """
    message = f"this table makes `{parent}` a parent of `{child}`, but the edge runs `{child} -> {parent}`"
    return Diagnostic(
        "E213",
        message,
        f"reverse the edge on {edge.seen_from(span)}, or rewrite the tables",
        span,
        (Label(edge, "the edge is here"),),
    )


def edge_in_neither_table(span: Span, one: str, other: str) -> Diagnostic:
    """E214: an undirected edge is in no table.

    The tables are written along one direction of each such edge, whichever is the cause.

        var A, B
        edge A -- B
        cpt A = 0.5
        cpt B = 0.5
    """
    message = f"neither the table of `{one}` nor that of `{other}` has the other as a parent"
    return Diagnostic("E214", message, "write one of the two given the other, or remove the edge", span)


def unused(span: Span, kind: str, name: str) -> Diagnostic:
    """W201: a constant or data set is never used.

    Often a number was typed where the constant was meant to go.

        let hit = 0.95
        var A
        cpt A = 0.95
    """
    return Diagnostic(
        "W201", f"the {kind} `{name}` is never used", "remove it, or use it where it was meant to go", span
    )
