"""Probabilities and rule measures, on a network or on data."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bnspec.data.counting import joint_counts
from bnspec.inference.factors import Array
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Sentence
from bnspec.model.errors import ImpossibleEvidenceError, MismatchError
from bnspec.model.events import Event, all_of, variables_of
from bnspec.model.measures import Cells, measure
from bnspec.model.values import Item, Number, OrderedSet, item_of, ratio
from bnspec.questions.signature import PROBABILITIES, Conditions, Kind, Request, Result, Subject, Takes, function

_NETWORK = (Subject.NETWORK,)
_LEAST_FLOAT = 1e-290


def joint(request: Request, targets: Sequence[str | Event]) -> tuple[Array, list[Block]]:
    """Return probabilities on a network and counts on data, with a note on any rows that were left out."""
    if isinstance(request.subject, Network):
        network = _intervened(request)
        table = network.joint(targets, request.given.event, request.order)
        _refuse_underflow(network, table, targets, request.given.event)
        return table, []
    table, left_out = joint_counts(request.subject, targets, request.given.event)
    return table, [Sentence("left_out_missing", count=left_out)] if left_out else []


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


def _intervened(request: Request) -> Network:
    network: Network = request.subject
    return network.do(request.given.do) if request.given.do else network


def _shares(table: Array) -> list[Number | None]:
    weights = table.tolist()
    total = sum(weights)
    return [ratio(weight, total) for weight in weights]


@function("P(events | events)", PROBABILITIES, Takes.TARGET, returns=None, given=Takes.CONDITIONS)
def probability(request: Request, target: str | Event) -> Result:
    """The probability of the events, or the distribution of a variable that is not true/false.
    On a network, `do(events)` may stand among the conditions."""
    table, notes = joint(request, [target])
    shares = _shares(table)
    value = dict(zip(request.subject.states[target], shares, strict=True)) if isinstance(target, str) else shares[0]
    return Result(value, lambda _: notes)


@function("marginals(evidence)", _NETWORK, Takes.CONDITIONS, returns=Kind.DISTRIBUTION, optional=True)
def marginals(request: Request, evidence: Conditions | None = None) -> dict[str, Any]:
    """The distribution of every variable."""
    request = request._replace(given=evidence or Conditions())
    found = _intervened(request).distributions(request.given.event)
    return {name: dict(zip(request.subject.states[name], _shares(table), strict=True)) for name, table in found.items()}


@function("mpe(evidence)", _NETWORK, Takes.CONDITIONS, returns=Kind.SET, optional=True)
def most_probable_explanation(request: Request, evidence: Conditions | None = None) -> OrderedSet[Item]:
    """The likeliest joint state of all the variables that the evidence leaves open."""
    request = request._replace(given=evidence or Conditions())
    network = _intervened(request)
    settled = network.settled_by(request.given.event) | {variable for variable, _ in request.given.do}
    best = network.most_probable(network.states.keys() - settled, request.given.event)
    return OrderedSet(item_of(*state) for state in best)


@function("map(variables | evidence)", _NETWORK, Takes.NODE_LIST, returns=Kind.SET, given=Takes.CONDITIONS)
def maximum_a_posteriori(request: Request, variables: Sequence[str]) -> OrderedSet[Item]:
    """The likeliest joint state of these variables, with the others summed out."""
    return OrderedSet(item_of(*state) for state in _intervened(request).most_probable(variables, request.given.event))


@function("support(items | events)", PROBABILITIES, Takes.EVENT, returns=Kind.NUMBER, given=Takes.CONDITIONS)
def support(request: Request, event: Event) -> Result:
    """The share of cases that hold all the items."""
    return probability(request, event)


@function("count(items | events)", (Subject.DATA,), Takes.EVENT, returns=Kind.NUMBER, given=Takes.CONDITIONS)
def count(request: Request, event: Event) -> Result:
    """The number of rows that hold all the items."""
    table, notes = joint(request, [event])
    return Result(int(table[0]), lambda _: notes)


def _declare_measure(name: str, meaning: str) -> None:
    def evaluate(request: Request, rule: tuple[Event, Event]) -> Result:
        table, notes = joint(request, rule)
        return Result(measure(name, Cells(*table.ravel().tolist())), lambda _: notes)

    evaluate.__doc__ = meaning
    usage = f"{name}(A => B | events)"
    function(usage, PROBABILITIES, Takes.EVENT_RULE, returns=Kind.NUMBER, given=Takes.CONDITIONS)(evaluate)


_declare_measure("confidence", "P(B | A).")
_declare_measure("lift", "P(A, B) / (P(A) P(B)), which is 1 for independent sides.")
_declare_measure("leverage", "P(A, B) − P(A) P(B).")
_declare_measure("conviction", "P(not B) / P(not B | A), which is `inf` at full confidence.")
_declare_measure("sufficiency", "P(B | A) / P(B | not A).")
_declare_measure("necessity", "P(not B | A) / P(not B | not A).")
