"""E2xx: names, states and edges."""

from collections.abc import Collection, Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import closest, listing, suggestion
from bnspec.diagnostics.spans import Span


def unknown(span: Span | None, kind: str, name: str, known: Collection[str], otherwise: str = "") -> Diagnostic:
    fallback = otherwise or ("" if known else f"declare the {kind} first")
    return Diagnostic("E201", f"unknown {kind} `{name}`", suggestion(name, known, fallback), span)


def unknown_state(span: Span | None, variable: str, state: str, states: Collection[str]) -> Diagnostic:
    hint = f"its states are {listing(states)}"
    if match := closest(state, states):
        hint = f"did you mean `{match}`?"
    return Diagnostic("E202", f"`{variable}` has no state `{state}`", hint, span)


def duplicate(span: Span, what: str, first: Span) -> Diagnostic:
    hint = f"the first is on {first.seen_from(span)}; remove or rename one of them"
    return Diagnostic("E203", f"{what} is given twice", hint, span)


def ambiguous(span: Span, name: str, meanings: Collection[str]) -> Diagnostic:
    return Diagnostic("E204", f"`{name}` could be {listing(meanings, 'or', quote='')}", "rename one of them", span)


def circular(span: Span, chain: Sequence[str]) -> Diagnostic:
    message = f"`{chain[0]}` depends on itself: {' -> '.join(chain)}"
    return Diagnostic("E205", message, "define one of these without the others", span)


def empty_range(span: Span, low: int, high: int) -> Diagnostic:
    return Diagnostic("E206", f"the range {low}..{high} has no states", f"write `{high}..{low}`", span)


def cycle(span: Span, nodes: Sequence[str]) -> Diagnostic:
    message = f"this edge closes a cycle: {' -> '.join([*nodes, nodes[0]])}"
    return Diagnostic("E210", message, "remove or reverse one of these edges", span)


def parent_without_edge(span: Span, parent: str, child: str) -> Diagnostic:
    message = f"`{parent}` is a parent in the table of `{child}`, but there is no edge between them"
    return Diagnostic("E211", message, f"add `edge {parent} -> {child}`, or take `{parent}` out of the header", span)


def edge_without_parent(span: Span, parent: str, child: str, edge: Span) -> Diagnostic:
    hint = f"add `{parent}` after the `|`, or remove the edge on {edge.seen_from(span)}"
    return Diagnostic("E212", f"the table of `{child}` leaves out its parent `{parent}`", hint, span)


def edge_against_table(span: Span, parent: str, child: str, edge: Span) -> Diagnostic:
    message = f"this table makes `{parent}` a parent of `{child}`, but the edge runs `{child} -> {parent}`"
    return Diagnostic("E213", message, f"reverse the edge on {edge.seen_from(span)}, or rewrite the tables", span)
