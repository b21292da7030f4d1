"""dagitty's graphs. A two-headed edge is a hidden common cause."""

import re
from collections.abc import Iterator
from itertools import count, product
from typing import Any

from lark import Token

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange, text
from bnspec.diagnostics.quotas import Quotas
from bnspec.formats import writing
from bnspec.formats.dagitty_lines import Lines, is_in_lines, read_lines
from bnspec.formats.reading import Declarations, name_at, parsed, span_of
from bnspec.inference.network import Network
from bnspec.syntax import tree

# dagitty refuses the first two, quoted or not, and fails on the rest, which every JavaScript object has.
_RESERVED = (
    "graph|node|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|toLocaleString|toString|valueOf"
    "|__proto__|__(?:define|lookup)[GS]etter__"
)
# dagitty has no escape for a backslash, so one is safe only where it could not be taken to start an escape.
SPELLING = writing.Spelling(
    rf'(?!(?:{_RESERVED})\Z)(?:[^\\\x00-\x1f\x7f]|\\(?=[^\\"]))+',
    "(?s:.*)",
    "names other than `graph`, `node` and JavaScript's own such as `constructor`, with no control character, "
    "and no backslash at the end or before a quote or another backslash",
)
_MAX_GROUP_DEPTH = 100
_ESCAPE = re.compile(r'\\(?:([\\"])|\n+)')
# An exposure and an outcome are only dagitty's defaults for a question, and a question here always names its own.
_MARKS = {"latent": "latent", "l": "latent", "unobserved": "latent", "u": "latent"}
_MARKS |= {"adjusted": "adjusted", "a": "adjusted", "selected": "selected", "s": "selected"}
_COEFFICIENTS = ("beta", "eps")


class _Graph:
    def __init__(self, source: Source, problems: Problems) -> None:
        self.found = Declarations(source, problems)
        self.nodes: dict[str, tree.Name] = {}
        self._pairs = Quotas().edges
        self._labels: dict[str, str] = {}
        self._has_coefficients = False
        self._undirected: list[tree.Link] = []
        self.hidden: set[str] = set()
        self.confounded: dict[frozenset[str], tuple[tree.Name, tree.Name]] = {}

    def node(self, name: tree.Name) -> tree.Name:
        self.nodes.setdefault(name.text, name)
        return name

    def chain(self, chain: Any, depth: int = 0) -> list[tree.Name]:
        """Read a run of edges, and return every node in it."""
        *run, attributes = chain.children
        ends = [self._end(end, depth) for end in run[::2]]
        for left, arrow, right in zip(ends, run[1::2], ends[1:], strict=False):
            if arrow not in ("->", "<-", "<->", "--"):
                problem = f"`{arrow}` leaves open what kind of edge this is"
                hint = "write `->`, or `--` if the direction is unknown, or `<->` for a hidden common cause"
                self.found.problems.add(exchange.malformed(span_of(self.found.source, arrow), problem, hint))
            self._pairs.spend(len(left) * len(right), span_of(self.found.source, arrow))
            for one, other in product(left, right):
                if arrow == "<->":
                    self.confound(one, other)
                elif arrow == "--":
                    self._undirected.append(tree.Link(((one,), (other,)), undirected=frozenset([0])))
                elif arrow in ("->", "<-"):
                    self.found.family(*((other, [one]) if arrow == "->" else (one, [other])))
        for attribute in attributes.children if attributes else ():
            self._attribute(ends[0] if len(ends) == 1 else [], *attribute.children)
        return [name for end in ends for name in end]

    def confound(self, one: tree.Name, other: tree.Name) -> None:
        if one.text == other.text:
            problem = f"this joins `{one.text}` to itself"
            self.found.problems.add(exchange.malformed(other.span, problem, "remove the edge"))
        else:
            self.confounded.setdefault(frozenset((one.text, other.text)), (one, other))

    def mark(self, name: tree.Name, mark: str) -> None:
        if mark == "latent":
            self.hidden.add(name.text)
        else:
            self.found.problems.add(exchange.mark_not_kept(name.span, name.text, mark))

    def _attribute(self, names: list[tree.Name], key: Token, value: Token | None = None) -> None:
        """Read an attribute of some nodes, or with no `names` of an edge."""
        word, setting, span = _unquoted(key), _unquoted(value or ""), span_of(self.found.source, key)
        mark = _MARKS.get(word.lower())
        if word == "label":
            self._labels |= {name.text: setting for name in names}
        elif word in _COEFFICIENTS and not self._has_coefficients:
            self._has_coefficients = True
            problem = f"`{word}` and the other coefficients of this linear model are not kept"
            self.found.problems.add(exchange.attribute_read_otherwise(span, problem, "only the graph is read"))
        elif mark == "latent" and names and setting.lower() in ("false", "0"):
            if word.islower():
                problem = f"`{word}={setting}` leaves a node observed here, but makes it latent in dagitty"
                self.found.problems.add(exchange.attribute_read_otherwise(span, problem, "remove the attribute"))
        elif mark and names:
            if mark == "latent" and not word.islower():
                problem = f"`{word}` makes a node latent here, but leaves it observed in dagitty"
                self.found.problems.add(exchange.attribute_read_otherwise(span, problem, f"write `{word.lower()}`"))
            for name in names:
                self.mark(name, mark)

    def _end(self, end: Any, depth: int) -> list[tree.Name]:
        if isinstance(end, Token):
            return [self.node(name_at(span_of(self.found.source, end), _unquoted(str(end))))]
        if depth == _MAX_GROUP_DEPTH:
            raise SpecError(
                text.past_limit(Span(self.found.source, 0, 0), "levels of nesting", depth, "flatten the groups")
            )
        return [name for chain in end.children for name in self.chain(chain, depth + 1)]

    def finish(self) -> list[tree.Statement]:
        for one, other in self.confounded.values():
            stem = _cause_name(one.text, other.text)
            free = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}") not in self.nodes)
            cause = self.node(tree.Name(free, one.span, True))
            self.hidden.add(free)
            self.found.family(one, [cause])
            self.found.family(other, [cause])
        for node in self.nodes.values():
            self.found.variable(node, None, self._labels.get(node.text), hidden=node.text in self.hidden)
        return [*self.found.finish(), *self._undirected]


def _cause_name(one: str, other: str) -> str:
    return "_".join(["U", *sorted((one, other))])


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    graph = _Graph(source, problems)
    if is_in_lines(source.text):
        _add_lines(read_lines(source), graph)
        return graph.finish()
    hint = "write `dag { A -> B }`, with double quotes round a name that holds spaces or signs, and no comments"
    kind, *statements = parsed(source, "dagitty", "dagitty", hint).children
    if kind.lower() not in ("dag", "pdag", "digraph"):
        problem = f"this is a `{kind}`, whose edges do not mean what they do in a DAG"
        raise SpecError(exchange.malformed(span_of(source, kind), problem, "draw the model as a `dag`"))
    for statement in statements:
        if getattr(statement, "data", "") == "chain" and not _is_graph_setting(statement):
            graph.chain(statement)
    return graph.finish()


def _add_lines(lines: Lines, graph: _Graph) -> None:
    for name, marks in lines.nodes:
        graph.node(name)
        for mark in marks:
            graph.mark(name, mark)
    for parent, child in lines.directed:
        graph.node(parent)
        graph.found.family(graph.node(child), [parent])
    for one, other in lines.two_headed:
        graph.confound(graph.node(one), graph.node(other))


def _is_graph_setting(chain: Any) -> bool:
    """Is this like `graph [bb="0,0,1,1"]`? Without a value in its brackets, it declares a node of that name."""
    *run, attributes = chain.children
    if run != ["graph"] or not attributes:
        return False
    return any(len(attribute.children) == 2 for attribute in attributes.children)


def _unquoted(word: str) -> str:
    """Take the quotes off a string, where a backslash is itself except before a quote, a line end or another."""
    if not word.startswith('"'):
        return word
    return _ESCAPE.sub(lambda found: found[1] or "", word[1:-1])


def write(network: Network, _title: str | None) -> Iterator[str]:
    dag, hidden = network.dag, network.annotations.hidden
    two_headed = {
        node: children
        for node, children in dag.children.items()
        if node in hidden
        and not dag.parents[node]
        and len(children) == 2
        and node == _cause_name(*children)
        and not any(node in pair for pair in network.undirected)
    }
    yield "pdag {" if network.undirected else "dag {"
    yield from (_word(node) + " [latent]" * (node in hidden) for node in dag.parents if node not in two_headed)
    yield from (f"{_word(tail)} -> {_word(head)}" for tail, head in network.directed if tail not in two_headed)
    yield from (" -- ".join(map(_word, pair)) for pair in network.undirected)
    yield from (" <-> ".join(map(_word, children)) for children in two_headed.values())
    yield "}"


def _word(name: str) -> str:
    if re.fullmatch("[0-9A-Za-z_.]+", name):
        return name
    return '"' + name.replace('"', '\\"') + '"'
