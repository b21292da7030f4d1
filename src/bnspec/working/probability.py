"""The working of a probability: which method suits, and what all the methods share."""

from collections.abc import Generator, Iterator
from typing import Any

from bnspec.data.counting import joint_counts
from bnspec.inference.chains import Chain
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Items, Sentence, Share, View, Worked
from bnspec.model.events import CERTAIN, Event, Is, all_of, conjuncts, having
from bnspec.model.formulas import Apply, Outcome, Ratio, equation
from bnspec.questions.signature import Asked, Conditions, Subject
from bnspec.working.elimination import by_elimination
from bnspec.working.enumeration import MOST_TERMS, by_enumeration
from bnspec.working.figures import network_figure
from bnspec.working.frequencies import by_frequencies
from bnspec.working.problem import Problem, chance
from bnspec.working.registry import works

# A table with more cells than this is never spelt out in a working.
_MOST_CELLS = 2**14


@works("P", "support", on=[Subject.NETWORK])
def on_a_network(asked: Asked, view: View) -> Iterator[Block]:
    (target,), request = asked.arguments, asked.request
    network, given = yield from intervened(request.subject, request.given)
    problem = Problem(network, target, given)
    yield from problem.simplifications(given)
    method = view.method or (
        "elimination" if request.order or problem.count(problem.free) > MOST_TERMS else "enumeration"
    )
    families = ([*network.dag.parents[n], n] for n in problem.nodes if isinstance(network.tables[n], Chain))
    if method == "frequencies":
        yield from by_frequencies(problem)
    elif any(problem.count(family) > _MOST_CELLS for family in families):
        yield Sentence("too_long", count=len(problem.nodes))
    elif method == "enumeration":
        yield from by_enumeration(problem)
    else:
        yield from by_elimination(problem, request.order)
    if request.given.do:
        conditions = [Apply("do", list(conjuncts(having(request.given.do)))), *conjuncts(request.given.event)]
        yield Sentence("uncut")
        for case, value in _cases(asked)[: view.rows]:
            yield equation(Apply("P", list(conjuncts(case)), conditions), Outcome(value))


def _cases(asked: Asked) -> list[tuple[Event, Any]]:
    """Return each event whose probability is asked, with its answer."""
    (target,) = asked.arguments
    if isinstance(target, str):
        return [(Is(target, (state,)), value) for state, value in asked.value.items()]
    return [(target, asked.value)]


def intervened(network: Network, conditions: Conditions) -> Generator[Block, None, tuple[Network, Event]]:
    """Show the cut graph. In it, to set a variable is the same as to observe it."""
    if not conditions.do:
        return network, conditions.event
    names = [variable for variable, _ in conditions.do]
    cut = [edge for edge in network.dag.edges() if edge.head in names]
    yield Sentence("cut" if cut else "cut_nothing", names=Items(names), count=len(names))
    if cut:
        near = network.dag.blanket(names).union(names)
        yield network_figure(network, Sentence("figure_cut"), near, observed=names, faded=cut)
    return network.do(conditions.do), all_of([having(conditions.do), conditions.event])


def tally(*events: Event) -> object:
    """n(events), or N for all the rows."""
    parts = list(conjuncts(all_of(events)))
    return Apply("n", parts) if parts else "N"


@works("P", "support", on=[Subject.DATA])
def on_data(asked: Asked, view: View) -> Iterator[Block]:
    (target,), given = asked.arguments, asked.request.given.event
    data = asked.request.subject
    table, left_out = joint_counts(data, [target], given)
    cases = _cases(asked)
    yield Sentence("by_counting" + "_given" * (given != CERTAIN))
    for (case, value), count in zip(cases[: view.rows], table.tolist(), strict=False):
        head = (
            Apply(Sentence("name_support"), list(conjuncts(case)))
            if asked.name == "support" and given == CERTAIN
            else chance(case, given)
        )
        yield equation(head, Ratio(tally(case, given), tally(given)), Ratio(count, int(table.sum())), Outcome(value))
    if len(cases) > view.rows:
        yield Sentence("likewise", count=len(cases) - view.rows)
    if left_out:
        yield Sentence("left_out_missing", count=left_out)
    if asked.name == "support" and asked.value is not None:
        yield Sentence("reading_support", share=Share(asked.value), items=Worked(target))
