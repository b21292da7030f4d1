"""What a file states besides its networks and answers: data, options, draws, limits and the words of a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from bnspec.compiler.draws import has_draw
from bnspec.compiler.networks import Unit
from bnspec.compiler.options import written_option
from bnspec.compiler.spec import Spec
from bnspec.data.fingerprint import fingerprint
from bnspec.diagnostics import Span
from bnspec.graphs.search import reachable
from bnspec.model import notation
from bnspec.model.answers import Items, Sentence
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line

_WORD = re.compile(r'"[^"]*"|\w+|\S')
_WORDED = (tree.Ask, tree.Assert, tree.Claim, tree.Require, tree.Text)
_ON_THE_SHEET = (tree.Ask, tree.Claim, tree.Text, tree.Show)


class Stated(NamedTuple):
    """Two are the same if their `meaning` is. `shown` is text or a sentence, if there is a short way to say it.

    The meaning of one that `is_order` is a sequence whose members are all stated by themselves too.
    """

    label: str
    meaning: Any
    shown: object = None
    is_order: bool = False


def spelling(text: str) -> tuple[str, ...]:
    """Return the words and signs of some text, without its spaces."""
    return tuple(_WORD.findall(text))


def statements_of(spec: Spec, exercises: Sequence[str]) -> Iterator[dict[str, Stated]]:
    """Yield what the file states, and then what each of its `exercises` does, each under a key to match it by."""
    varying = _varying(spec.unit, ())
    own = [_varying(unit, varying) for unit in spec.units[1:]]
    used = [_used(unit, its) for unit, its in zip(spec.units, [varying, *own], strict=True)]
    heading = [Stated("locale", spec.locale, spec.locale), Stated("exercise", exercises, is_order=True)]
    if spec.own_title:
        heading.append(Stated("model", spec.own_title, spec.own_title))
    yield _keyed(
        [*heading, *(Stated(name, None) for name in exercises), *_stated(spec.unit, varying, set().union(*used))]
    )
    for unit, its_varying, its_used in zip(spec.units[1:], own, used[1:], strict=True):
        parts = [spelling(_label(part)) for part in unit.module.statements if isinstance(part, _ON_THE_SHEET)]
        yield _keyed([*_stated(unit, its_varying, its_used), Stated("ask, claim, text, show", parts, is_order=True)])


def _keyed(statements: Iterable[Stated]) -> dict[str, Stated]:
    seen = Counter[str]()
    found = {}
    for stated in statements:
        seen[key := " ".join(spelling(stated.label))] += 1
        found[f"{key} {seen[key]}"] = stated
    return found


def _names_in(node: object) -> set[str]:
    return {name.text for name in tree.mentions(node)}


def _varying(unit: Unit, inherited: Collection[str]) -> set[str]:
    """Return the constants that can differ from one variant to the next."""
    lets = unit.all(tree.Let)
    users: dict[str, list[str]] = {}
    for let in lets:
        for name in _names_in(let.value):
            users.setdefault(name, []).append(let.name.text)
    drawn = [*inherited, *(let.name.text for let in lets if has_draw(let))]
    return reachable(drawn, lambda name: users.get(name, ()))


def _depends_on_draws(statement: tree.Statement, varying: Collection[str]) -> bool:
    return bool(varying) and not isinstance(statement, tree.Exercise) and not _names_in(statement).isdisjoint(varying)


def _used(unit: Unit, varying: Collection[str]) -> set[str]:
    """Return the names in the statements that are compared as written. Elsewhere a constant shows in its effect."""
    written = (its for its in unit.module.statements if isinstance(its, _WORDED) or _depends_on_draws(its, varying))
    return set().union(*map(_names_in, written))


def _stated(unit: Unit, varying: Collection[str], used: Collection[str]) -> Iterator[Stated]:
    for statement in unit.module.statements:
        label = _label(statement)
        match statement:
            case tree.Let(name, value) if name.text in varying:
                yield Stated(label, _plain(value), on_one_line(value.span))
            case tree.Let(name, tree.Number() as value) if name.text in used:
                yield Stated(label, (value.value, value.step), value.span.text)
            case tree.Let(name) if name.text in used:
                number = unit.environment.constants[name.text][1]()
                yield Stated(label, number, notation.number(number))
            case tree.Data(name) | tree.InlineData(name):
                data = unit.environment.scopes[name.text].subject()
                yield Stated(label, fingerprint(data), Sentence("diff_data", rows=len(data), items=len(data.items)))
            case tree.Directive():
                yield from _directive(statement, label, unit)
            case tree.Ask(prompt, _, options) | tree.Claim(prompt, _, options):
                if prompt is not None:
                    yield Stated(label, prompt, prompt)
                for option in (option for option in options if isinstance(option, tree.Option)):
                    yield Stated(f"{label}: {option.key.text}", _plain(option.values), on_one_line(option.span))
            case tree.Assert(_, str(why)):
                yield Stated(label, why, why)
            case tree.Text(quoted, pieces):
                yield Stated(label, _plain(pieces), quoted.text[1:-1])
            case tree.Require() | tree.Show() | tree.Use(_, tree.Name()):
                yield Stated(label, None)
        # Only the first variant is evaluated, so what differs in the others is compared as it is written.
        if not isinstance(statement, (*_WORDED, tree.Let)) and _depends_on_draws(statement, varying):
            # A row lists its numbers in the order of the states.
            states = unit.environment.network.subject().states
            order = [states[name] for name in sorted(_names_in(statement)) if name in states]
            yield Stated(
                label, (_plain(statement), order), Sentence("diff_drawn", names=_drawn_names(statement, varying))
            )


def _drawn_names(statement: tree.Statement, varying: Collection[str]) -> Items:
    return Items(sorted(_names_in(statement).intersection(varying)))


def _directive(directive: tree.Directive, label: str, unit: Unit) -> Iterator[Stated]:
    yield Stated(label, directive.source.text, f"from {notation.name(directive.source.text)}")
    checked: Any = unit.environment.scopes[directive.name.text].check()
    options = checked[1]
    for key, field in type(options).model_fields.items():
        if (value := getattr(options, key)) != field.default and (written := written_option(directive.options, key)):
            if isinstance(value, tuple):
                value = list(map(frozenset, value)) if key == "order" else frozenset(value)
            yield Stated(f"{label}: {key}", value, on_one_line(written.span))


def _label(statement: tree.Statement) -> str:
    match statement:
        case tree.Let(name) | tree.Data(name) | tree.Cpt(name):
            return f"{type(statement).__name__.lower()} {notation.name(name.text)}"
        case tree.InlineData(name):
            return f"data {notation.name(name.text)}"
        case tree.Directive(keyword, name):
            return f"{keyword} {notation.name(name.text)}"
        case tree.Use(_, tree.Name(text)):
            return f"use … as {notation.name(text)}"
        case tree.Var(variables):
            return f"var {', '.join(notation.name(name.text) for name, _ in variables)}"
        case tree.Show(names):
            return f"show {', '.join(name.span.text for name in names)}"
        case tree.Ask(_, question) | tree.Claim(_, question) | tree.Assert(question) | tree.Require(question):
            return f"{type(statement).__name__.lower()} {on_one_line(question.span)}"
    return type(statement).__name__.lower()


def _plain(node: object) -> object:
    """Return a tree without its places, and with each number as its value."""
    if isinstance(node, tree.Name):
        return node.text
    if isinstance(node, tree.Number):
        return node.value
    if isinstance(node, tree.Call) and node.function.text == "random":
        # Without a `step`, the digits of the bounds give it.
        return spelling(on_one_line(node.span))
    if isinstance(node, tree.PlainRows):
        return [list(map(spelling, column)) for column in (node.labels, node.numbers)]
    if isinstance(node, tuple):
        return [type(node), *(_plain(part) for part in node if not isinstance(part, Span))]
    return node
