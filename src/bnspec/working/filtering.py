"""How a graph was learnt, and how a filter came to its verdicts."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from bnspec.model.answers import Block, Heading, Items, Joined, Rounded, Sentence, Significance, Table, View
from bnspec.model.values import Edge, Trail, Verdict, state_of, undirected
from bnspec.questions.display import columnar_table
from bnspec.questions.signature import Asked, Subject
from bnspec.questions.verdicts import before_and_after, evidence, held_fixed
from bnspec.working.figures import figure
from bnspec.working.registry import works
from bnspec.working.structure import orientation

if TYPE_CHECKING:
    from bnspec.structure.filtering import Filtering
    from bnspec.structure.learning import LearntGraph

_MOST_ROWS = 30


@works("rules", "edges", on=[Subject.FILTER])
def filter_steps(asked: Asked, view: View) -> Iterator[Block]:
    filtering = asked.request.subject
    yield from learning(filtering.graph) if view.is_first(filtering.graph) else [Sentence("worked_above")]
    if asked.name == "rules" and view.is_first(filtering):
        yield from verdicts(filtering)


@works("edges", on=[Subject.GRAPH])
def learnt_edges(asked: Asked, view: View) -> Iterator[Block]:
    graph = asked.request.subject
    if graph.is_learnt:
        yield from learning(graph) if view.is_first(graph) else [Sentence("worked_above")]


@works("verdict", on=[Subject.FILTER])
def one_verdict(asked: Asked, view: View) -> Iterator[Block]:
    filtering, (rule,) = asked.request.subject, asked.arguments
    found = filtering.weakest(rule)
    ends, given = [state_of(item).variable for item in (found.a, found.b)], found.adjustment.given
    yield Sentence("pair_tested", a=Items([found.a]), b=Items([found.b]), given=held_fixed(found.adjustment, most=8))
    graph = filtering.graph
    near = graph.dag.ordered({*ends, *given} if len(graph.states) > 15 else graph.states)
    edges = [edge for edge in graph.edges() if edge.tail in near and edge.head in near]
    yield figure(near, edges, Sentence("figure_pair"), observed=given, marked=ends)
    yield from evidence(found, sum(map(len, rule)) > 2, view)


@works("recommend")
def recommendations(asked: Asked, view: View) -> Iterator[Block]:
    fired = asked.request.subject.fired(asked.arguments[0])
    yield Sentence("recommend_rule" if len(fired) else "recommend_nothing")
    if len(fired):
        yield columnar_table(fired, view._replace(sort="confidence"))


def learning(graph: "LearntGraph") -> Iterator[Block]:
    names, final = list(graph.states), graph.pattern.graph
    if graph.association is None:
        yield Sentence("graph_was_given")
        yield figure(names, graph.edges())
        return
    start = [undirected(names[x], names[y]) for x, y in np.argwhere(np.triu(graph.association >= 1, 1)).tolist()]
    start = list(dict.fromkeys([*start, *(undirected(*edge[:2]) for edge in graph.edges())]))
    removed = [edge for edge in start if edge.head not in final.neighbours[edge.tail]]
    yield Heading(Sentence("step_skeleton"))
    yield Sentence("skeleton", count=len(start), variables=len(names))
    yield figure(names, start, Sentence("figure_before"), order=list(graph.order))
    yield Heading(Sentence("step_tests"))
    yield Sentence("no_removals" if not removed else "tests_pc" if graph.method == "pc" else "tests_score")
    if removed:
        rows = [_test(graph, edge) for edge in removed[:_MOST_ROWS]]
        yield Table(["removed_edge", "given", "g", "freedom", "p"], rows)
    if len(removed) > _MOST_ROWS:
        yield Sentence("tests_cut", count=_MOST_ROWS, total=len(removed))
    yield Heading(Sentence("step_directions"))
    reasons = graph.pattern.reasons
    triples = [
        Trail((a, middle, b), (True, False))
        for middle in names
        for a, b in combinations(graph.dag.ordered(final.parents[middle]), 2)
        if b not in final.neighbours[a] and "collider" in (reasons[a, middle], reasons[b, middle])
    ]
    yield Sentence("collider_rule_pc" if graph.method == "pc" else "collider_rule_score")
    yield from orientation(final, triples, reasons)
    if conflicts := [
        edge for edge in graph.edges() if not edge.directed and frozenset(edge[:2]) in graph.pattern.conflicts
    ]:
        yield Sentence("conflicting_edges", edges=Joined(conflicts))
    yield figure(names, graph.edges(), Sentence("figure_after"), order=list(graph.order))


def _test(graph: "LearntGraph", edge: Edge) -> list[object]:
    """PC keeps the set that removed an edge. In a graph found by score, the later end's parents separate the two."""
    from bnspec.structure.independence import run_test

    one, other, _ = edge
    if not (graph.knowledge.allows(one, other) or graph.knowledge.allows(other, one)):
        return [edge, Sentence("forbidden"), *[Rounded(None)] * 3]
    later = max(one, other, key=graph.order.__getitem__)
    given = graph.pattern.separators.get(frozenset((one, other)), graph.dag.parents[later])
    outcome = run_test(graph.data, [one], [other], given, "g")
    held = Items(given, 6) if given else Sentence("given_nothing")
    return [edge, held, Rounded(outcome.statistic), outcome.freedom, Significance(outcome.p)]


def verdicts(filtering: "Filtering") -> Iterator[Block]:
    rules = filtering.rules
    deciding = {frozenset((f.a, f.b)) for f in map(rules.findings.__getitem__, np.unique(rules.nodes[:, 3]).tolist())}
    judged = (found for pair, found in filtering.findings.items() if frozenset(pair) in deciding)
    findings = sorted(judged, key=lambda found: list(Verdict).index(found.verdict))
    if not findings:
        return
    rows = [[*before_and_after(found), Sentence(f"advice_{found.verdict}")] for found in findings[:_MOST_ROWS]]
    yield Heading(Sentence("step_verdicts"))
    yield Sentence("verdict_rule")
    yield Table(["pair", "raw_odds_ratio", "held_fixed", "odds_ratio", "verdict", "advice"], rows)
    if len(findings) > _MOST_ROWS:
        yield Sentence("pairs_cut", count=_MOST_ROWS, total=len(findings))
