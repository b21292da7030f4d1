"""Probabilities and rule measures, on a network or on data."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from bnspec.data.counting import joint_counts
from bnspec.graphs.agreement import agreed
from bnspec.graphs.dag import Dag
from bnspec.graphs.graph_class import edges_at
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.inference.factors import Array
from bnspec.inference.network import Network
from bnspec.model.answers import Sentence
from bnspec.model.errors import ImpossibleEvidenceError, MismatchError
from bnspec.model.events import Event, all_of, variables_of
from bnspec.model.measures import Cells, measure
from bnspec.model.values import Item, Number, OrderedSet, item_of, ratio
from bnspec.questions.signature import PROBABILITIES, Conditions, Kind, Request, Result, Subject, Takes, function

T = TypeVar("T")
_NETWORK = (Subject.NETWORK,)
_NOTHING = Conditions()
_LEAST_FLOAT = 1e-290


def _from_joint(request: Request, targets: Sequence[str | Event], value_of: Callable[[Array], object]) -> Result:
    """Work a value out from probabilities on a network, or from counts on data."""
    given = request.given.event
    if not isinstance(request.subject, Network):
        table, left_out = joint_counts(request.subject, targets, given)
        return Result(value_of(table), lambda _: [Sentence("left_out_missing", count=left_out)] if left_out else [])

    def answer(network: Network) -> object:
        table = network.joint(targets, given, request.order)
        _refuse_underflow(network, table, targets, given)
        return value_of(table)

    return Result(_intervening(request.subject, request.given, targets, answer))


def _intervening(
    network: Network, given: Conditions, about: Iterable[str | Event], answer: Callable[[Network], T]
) -> T:
    """Answer a question `about` variables or events, after any `do`, as every graph of the network's class does."""
    if not given.do:
        return answer(network)
    if not network.undirected:
        return answer(network.do(given.do))
    graphs, causes = network.graph_class, {variable for variable, _ in given.do}
    mentioned = variables_of(*about, given.event)

    def undecided(pattern: Pdag) -> list[Pair]:
        # Of the graph, an intervention needs only the parents of what it sets.
        return edges_at(pattern, causes) + graphs.conflicts_above(pattern, mentioned, cut=causes)

    def in_member(dag: Dag) -> T | None:
        if dag is network.dag:
            return answer(network.one_graph.do(given.do))
        try:
            return answer(network.redirected(dag).do(given.do))
        except ImpossibleEvidenceError:
            return None

    return cast("T", agreed(graphs, undecided, in_member))


def _refuse_underflow(network: Network, table: Array, targets: Sequence[str | Event], given: Event) -> None:
    """Hundreds of observations taken as one event have a chance that a float would give as 0, or divide wrongly."""
    for axis, target in enumerate(targets if table.dtype != object else ()):
        if isinstance(target, str) or table.take(0, axis).sum() > _LEAST_FLOAT or len(variables_of(target)) < 2:
            continue
        with suppress(ImpossibleEvidenceError):
            network.joint([target], all_of([given, target]))
            raise MismatchError(
                f"this event is possible, but its probability is below {_LEAST_FLOAT}, too small to compute with",
                "put the observations after the bar, as in `P(H | E1, E2)`, where there is no such limit",
            )


def _shares(table: Array) -> list[Number | None]:
    weights = table.tolist()
    total = sum(weights)
    return [ratio(weight, total) for weight in weights]


def _distribution(states: Sequence[str], table: Array) -> dict[str, Number | None]:
    return dict(zip(states, _shares(table), strict=True))


@function("P(events | events)", PROBABILITIES, Takes.TARGET, returns=None, given=Takes.CONDITIONS)
def probability(request: Request, target: str | Event) -> Result:
    """The probability of the events, or the distribution of a variable that is not true/false.
    On a network, `do(events)` may stand among the conditions."""
    if isinstance(target, str):
        return _from_joint(request, [target], partial(_distribution, request.subject.states[target]))
    return _from_joint(request, [target], lambda table: _shares(table)[0])


@function("marginals(evidence)", _NETWORK, Takes.CONDITIONS, returns=Kind.DISTRIBUTION, optional=True)
def marginals(request: Request, evidence: Conditions = _NOTHING) -> dict[str, Any]:
    """The distribution of every variable."""

    def answer(network: Network) -> dict[str, Any]:
        found = network.distributions(evidence.event)
        return {name: _distribution(network.states[name], table) for name, table in found.items()}

    return _intervening(request.subject, evidence, request.subject.states, answer)


@function("mpe(evidence)", _NETWORK, Takes.CONDITIONS, returns=Kind.SET, optional=True)
def most_probable_explanation(request: Request, evidence: Conditions = _NOTHING) -> OrderedSet[Item]:
    """The likeliest joint state of all the variables that the evidence leaves open."""
    network = request.subject
    settled = network.settled_by(evidence.event).keys() | {variable for variable, _ in evidence.do}
    return maximum_a_posteriori(request._replace(given=evidence), network.states.keys() - settled)


@function("map(variables | evidence)", _NETWORK, Takes.NODE_LIST, returns=Kind.SET, given=Takes.CONDITIONS)
def maximum_a_posteriori(request: Request, variables: Collection[str]) -> OrderedSet[Item]:
    """The likeliest joint state of these variables, with the others summed out."""

    def answer(network: Network) -> OrderedSet[Item]:
        return OrderedSet(item_of(*state) for state in network.most_probable(variables, request.given.event))

    return _intervening(request.subject, request.given, variables, answer)


@function("support(items | events)", PROBABILITIES, Takes.EVENT, returns=Kind.NUMBER, given=Takes.CONDITIONS)
def support(request: Request, event: Event) -> Result:
    """The share of cases that hold all the items."""
    return probability(request, event)


@function("count(items | events)", (Subject.DATA,), Takes.EVENT, returns=Kind.NUMBER, given=Takes.CONDITIONS)
def count(request: Request, event: Event) -> Result:
    """The number of rows that hold all the items."""
    return _from_joint(request, [event], lambda table: int(table[0]))


def _declare_measure(name: str, meaning: str) -> None:
    def evaluate(request: Request, rule: tuple[Event, Event]) -> Result:
        return _from_joint(request, rule, lambda table: measure(name, Cells(*table.ravel().tolist())))

    evaluate.__doc__ = meaning
    usage = f"{name}(A => B | events)"
    function(usage, PROBABILITIES, Takes.EVENT_RULE, returns=Kind.NUMBER, given=Takes.CONDITIONS)(evaluate)


_declare_measure("confidence", "P(B | A).")
_declare_measure("lift", "P(A, B) / (P(A) P(B)), which is 1 for independent sides.")
_declare_measure("leverage", "P(A, B) − P(A) P(B).")
_declare_measure("conviction", "P(not B) / P(not B | A), which is `inf` at full confidence.")
_declare_measure("sufficiency", "P(B | A) / P(B | not A).")
_declare_measure("necessity", "P(not B | A) / P(not B | not A).")
