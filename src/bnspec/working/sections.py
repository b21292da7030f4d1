"""The working of a directive that no question in the report has asked about."""

from collections.abc import Iterator
from typing import Any

from bnspec.model.answers import Block, Heading, Sentence, View
from bnspec.questions.signature import Subject
from bnspec.working import apriori, filtering, rules


def left_to_work(result: Any, kind: Subject, view: View) -> Iterator[Block]:
    if kind is Subject.MINING:
        if view.is_first((result, None)):
            yield Heading(Sentence("heading_apriori"))
            yield from apriori.apriori(result)
        if result.has_rules and view.is_first((result, "rules")):
            yield Heading(Sentence("heading_rules"))
            yield from rules.rules(result)
        return
    graph = result.graph if kind is Subject.FILTER else result
    if view.is_first(graph):
        yield from filtering.learning(graph)
    if kind is Subject.FILTER and view.is_first(result):
        yield from filtering.verdicts(result)
