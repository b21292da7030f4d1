"""dagitty's graphs. A two-headed edge is a hidden common cause."""

import re
from collections.abc import Iterator
from itertools import count, product
from typing import Any
from urllib.parse import unquote

from lark import Token

from bnspec.diagnostics import Problems, Source, Span, SpecError, text
from bnspec.diagnostics.quotas import Quotas
from bnspec.formats import writing
from bnspec.formats.reading import Declarations, name_at, parsed, span_of, unquoted
from bnspec.inference.network import Network
from bnspec.syntax import tree

SPELLING = writing.Spelling(r"[^\n\r]+", "(?s:.*)", "names on one line")
_MAX_GROUP_DEPTH = 100
_OLD_NODE = re.compile(r"\s*\S+ +(?:[EOUA1]+)\b")


class _Graph:
    def __init__(self, source: Source, problems: Problems) -> None:
        self.found = Declarations(source, problems)
        self.nodes: dict[str, tree.Name] = {}
        self._pairs = Quotas().edges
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
            if arrow not in ("->", "<-", "<->"):
                problem = f"`{arrow}` leaves the direction of this edge open"
                hint = "write `->`, or `<->` for a hidden common cause"
                self.found.problems.add(text.malformed(span_of(self.found.source, arrow), problem, hint))
            self._pairs.spend(len(left) * len(right), span_of(self.found.source, arrow))
            for one, other in product(left, right):
                if arrow == "<->" and one.text == other.text:
                    problem = f"this joins `{one.text}` to itself"
                    self.found.problems.add(text.malformed(other.span, problem, "remove the edge"))
                elif arrow == "<->":
                    self.confounded.setdefault(frozenset((one.text, other.text)), (one, other))
                elif arrow in ("->", "<-"):
                    self.found.family(*((other, [one]) if arrow == "->" else (one, [other])))
        for attribute in attributes.children if attributes and len(ends) == 1 else ():
            mark, *value = (part.strip('"').lower() for part in attribute.children if part)
            if value not in (["false"], ["0"]):
                self._mark(ends[0], mark)
        return [name for end in ends for name in end]

    def _mark(self, names: list[tree.Name], mark: str) -> None:
        if mark in ("latent", "unobserved", "l", "u"):
            self.hidden.update(name.text for name in names)
        elif mark in ("selected", "adjusted"):
            self.found.problems.add(*(text.mark_not_kept(name.span, name.text, mark) for name in names))

    def _end(self, end: Any, depth: int) -> list[tree.Name]:
        if isinstance(end, Token):
            return [self.node(name_at(span_of(self.found.source, end), unquoted(str(end))))]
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
            self.found.variable(node, None, hidden=node.text in self.hidden)
        return self.found.finish()


def _cause_name(one: str, other: str) -> str:
    return "_".join(["U", *sorted((one, other))])


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    graph = _Graph(source, problems)
    if "{" not in source.text and _OLD_NODE.match(source.text):
        _read_lines(source, graph)
        return graph.finish()
    hint = "write `dag { A -> B }`, with double quotes round a name that holds spaces or signs, and no comments"
    kind, *statements = parsed(source, "dagitty", "dagitty", hint).children
    if kind.lower() not in ("dag", "pdag", "digraph"):
        problem = f"this is a `{kind}`, whose edges do not mean what they do in a DAG"
        raise SpecError(text.malformed(span_of(source, kind), problem, "draw the model as a `dag`"))
    for statement in statements:
        if getattr(statement, "data", "") == "chain":
            graph.chain(statement)
    return graph.finish()


def _read_lines(source: Source, graph: _Graph) -> None:
    """The older form: a line for each node with its status, an empty line, then a line of children for each parent."""
    start = len(source.text) - len(source.text.lstrip())
    gap = re.compile(r"\n\s*\n|\Z").search(source.text, start)
    assert gap
    for line in re.finditer(r"[^\n]*\S", source.text):
        words = re.compile(r"(?<!\S)[^\s@]\S*").finditer(source.text, *line.span())
        names = [name_at(Span(source, *word.span()), unquote(word[0])) for word in words]
        for other in names[1:]:
            parent = graph.node(names[0])
            if line.start() > gap.start():
                graph.found.family(graph.node(other), [parent])
            elif "U" in other.text:
                graph.hidden.add(parent.text)


def write(network: Network, _title: str | None) -> Iterator[str]:
    dag, hidden = network.dag, network.annotations.hidden
    two_headed = {
        node: children
        for node, children in dag.children.items()
        if node in hidden and not dag.parents[node] and len(children) == 2 and node == _cause_name(*children)
    }
    yield "dag {"
    yield from (_word(node) + " [latent]" * (node in hidden) for node in dag.parents if node not in two_headed)
    yield from (f"{_word(tail)} -> {_word(head)}" for tail, head, _ in dag.edges() if tail not in two_headed)
    yield from (" <-> ".join(map(_word, children)) for children in two_headed.values())
    yield "}"


def _word(name: str) -> str:
    return name if re.fullmatch("[0-9A-Za-z_.]+", name) else writing.backslashed(name)
