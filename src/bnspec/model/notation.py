"""Values and events as the language writes them, so that an answer can be pasted into an assert."""

import re
from collections.abc import Callable, Collection, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice

from bnspec.model.events import BASKET_SIZE, And, Event, Is, Not, Or
from bnspec.model.values import (
    FALSE,
    TRUE,
    Edge,
    Factorization,
    Family,
    Independence,
    Item,
    Number,
    Rule,
    State,
    Trail,
    item_of,
)

KEYWORDS = frozenset(
    {"model", "let", "var", "edge", "cpt", "graph", "use", "data", "mine", "filter", "learn", "fit", "ask", "assert"}
    | {"exercise", "require", "text", "show", "claim"}
    | {"and", "or", "not", "in", "as", "from", "where", "when", "else", "rest", "uniform"}
)
_WHOLE = re.compile(r"0|-?[1-9][0-9]*")
_PUNCTUATION = re.compile(r'[,{}"]| = |^not ')
_TYPESET_SIGNS = {"not ": "¬", "=>": "⇒", "->": "→", "<-": "←", "--": "—"}
_SIGNS = {sign: sign for sign in _TYPESET_SIGNS}
_LONG_TRAIL = 20
_READABLE_DENOMINATOR = 10**12


def name(text: str) -> str:
    return text if text.isidentifier() and text not in KEYWORDS else quoted(text)


def label(item: Item) -> str:
    """Write an item for a table cell, with quotes only where a list of items would be misread without them."""
    if isinstance(item, State):
        variable, state = map(label, item)
        return f"not {variable}" if state == FALSE else f"{variable} = {state}"
    return quoted(item) if _PUNCTUATION.search(item) else item


def fraction(value: object) -> str | None:
    """Write a value as a fraction, if it is one and is short enough to read."""
    readable = isinstance(value, Fraction) and 1 < value.denominator < _READABLE_DENOMINATOR
    return str(value) if readable else None


def number(value: Number) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    if value.denominator == 1:
        return str(value)
    decimal = Decimal(value.numerator) / value.denominator
    if decimal == value:
        return f"{decimal:g}"
    return f"{decimal:.10g}" + (f" ({value})" if fraction(value) else "")


def show(
    value: object, write_number: Callable[[Number], str] = number, most: int | None = None, typeset: bool = False
) -> str:
    """Write any value. A set of more than `most` members is cut, as is a long path, and says so.

    To be `typeset` is to have real arrows, and quotes only where a name would be misread without them.

    >>> show(Rule(frozenset({"whole milk"}), frozenset({State("Sky", "dark")})))
    '"whole milk" => Sky = dark'
    """

    word: Callable[[str], str] = label if typeset else name
    signs = _TYPESET_SIGNS if typeset else _SIGNS

    def write(value: object) -> str:
        match value:
            case None:
                return "none"
            case bool():
                return TRUE if value else FALSE
            case int() | float() | Fraction():
                return write_number(value)
            case str():
                return word(value)
            case State(variable, its_state) if its_state == FALSE:
                return signs["not "] + word(variable)
            case State(variable, its_state):
                return f"{word(variable)} = {label(its_state) if typeset else state(its_state)}"
            case Rule(antecedent, consequent):
                return f"{side(antecedent)} {signs['=>']} {side(consequent)}"
            case Edge(tail, head, directed):
                return f"{word(tail)} {signs['->' if directed else '--']} {word(head)}"
            case Trail(nodes, forward):
                steps = zip(forward, nodes[1:], strict=True)
                hops = [f" {signs['->' if ahead else '<-']} {word(node)}" for ahead, node in steps]
                if most and len(hops) > max(most, _LONG_TRAIL):
                    hops[5:-5] = [f" … {len(hops) - 10:,} more …"]
                return word(nodes[0]) + "".join(hops)
            case Independence(variable, others, given) if typeset:
                return f"{word(variable)} ⊥ {side(others)}{conditions(given)}"
            case Independence(variable, others, given):
                return f"dsep({word(variable)}, {side(others)}{conditions(given)})"
            case Family(variable, parents):
                return f"P({word(variable)}{conditions(parents)})"
            case Factorization():
                return " ".join(map(write, value))
            case Mapping():
                return "{" + ", ".join(f"{state(key)}: {write(entry)}" for key, entry in value.items()) + "}"
            case Set():
                members = list(map(write, islice(value, most)))
                more = [f"… {len(value) - len(members):,} more"] * (len(members) < len(value))
                return "{" + ", ".join(members + more) + "}"
        raise TypeError(f"not a value: {value!r}")

    def conditions(names: Collection[str]) -> str:
        return f" | {', '.join(map(word, names))}" if names else ""

    def side(members: Set[object]) -> str:
        return write(next(iter(members)) if len(members) == 1 else members)

    return write(value)


def show_event(event: Event) -> str:
    def operand(part: Event) -> str:
        return f"({show_event(part)})" if isinstance(part, And | Or) else show_event(part)

    match event:
        case Is(variable, (only,)) if variable != BASKET_SIZE:
            return show(item_of(variable, only))
        case Is(variable, states):
            return f"{variable if variable == BASKET_SIZE else name(variable)} in {{{', '.join(map(state, states))}}}"
        case Not(inner):
            return f"not {operand(inner)}"
        case And(parts):
            return " and ".join(map(operand, parts)) or TRUE
        case Or(parts):
            return " or ".join(map(operand, parts))


def state(text: str) -> str:
    return text if _WHOLE.fullmatch(text) else name(text)


def quoted(text: str) -> str:
    return '"' + re.sub(r'("|\\(?=["\\]|$))', r"\\\1", text) + '"'
