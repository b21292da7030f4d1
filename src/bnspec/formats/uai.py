"""The UAI competitions' format, whose variables and states go by their indexes."""

import re

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange
from bnspec.formats.reading import Declarations, numbered, whole
from bnspec.syntax import tree

_COMMENT = re.compile(r"#[^\n]*|^c\b[^\n]*", re.MULTILINE)
_WORD = re.compile(r"\s*+(\S++)")
# pyAgrum ends each scope with the name of its variable, which no other tool is known to do.
_AGRUM_NAME = re.compile(r"   # (\S[^\n]*)")


class _Words:
    def __init__(self, source: Source) -> None:
        self.source, self.position = source, 0
        self.text = _COMMENT.sub(lambda found: " " * len(found[0]), source.text)

    def take(self, what: str, count: int = 1) -> Span:
        found = re.compile(rf"\s*+((?:\s*+\S++){{{min(count, len(self.text) + 1)}}})").match(self.text, self.position)
        if found is None:
            end = len(self.text.rstrip())
            raise SpecError(
                exchange.malformed(
                    Span(self.source, end, end), f"this file ends before {what}", "check that it is whole"
                )
            )
        self.position = found.end()
        return Span(self.source, *found.span(1))

    def index(self, what: str, below: int = 10**18) -> tree.Name:
        span = self.take(what)
        return tree.Name(str(whole(tree.Name(span.text, span), what, below)), span, True)

    def number(self, what: str) -> int:
        return int(self.index(what).text)


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    found, words = Declarations(source, problems), _Words(source)
    kind = words.take("its kind")
    if kind.text.upper() != "BAYES":
        problem = "this is a Markov network, which has no arrows" if kind.text == "MARKOV" else "this is not a UAI file"
        raise SpecError(exchange.malformed(kind, problem, "a Bayesian network in this format starts with `BAYES`"))
    sizes = [words.index("a number of states") for _ in range(words.number("the number of variables"))]
    scopes, labels = [], {}
    for _ in range(words.number("the number of functions")):
        length = words.index("the size of a scope")
        if length.text == "0":
            raise SpecError(
                exchange.malformed(length.span, "this function has no variable", "list its parents, then its child")
            )
        scopes.append([words.index("a variable", len(sizes)) for _ in range(int(length.text))])
        if named := _AGRUM_NAME.match(source.text, words.position):
            labels[scopes[-1][-1].text] = named[1]
    by_agrum = len(labels) == len(scopes)
    for index, size in enumerate(sizes):
        with found.about("var", name := tree.Name(str(index), size.span, True)):
            found.variable(name, numbered(int(size.text), size.span), labels.get(name.text))
    for *parents, child in scopes:
        span = words.take(f"the table of `{child.text}`", words.number("the size of a table"))
        order = tree.Order.FIRST_PARENT_FASTEST if by_agrum else tree.Order.ROWS
        found.family(child, parents, tree.Flat(words.text[span.start : span.end], span, order))
    if extra := _WORD.match(words.text, words.position):
        problem = "this comes after the last table"
        raise SpecError(exchange.malformed(Span(source, *extra.span(1)), problem, "check the sizes of the tables"))
    if by_agrum and (affected := [scope for scope in scopes if len(scope) > 2]):
        problems.add(exchange.agrum_order(affected[0][0].span.to(affected[0][-1].span)))
    return found.finish()
