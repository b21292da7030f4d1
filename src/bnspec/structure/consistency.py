"""Testing a graph against data: the Markov condition, pair by pair."""

from typing import NamedTuple

import numpy as np

from bnspec.data.counting import tallies
from bnspec.data.store import Data
from bnspec.graphs.dag import Dag
from bnspec.model.errors import TooLargeError, TooLittleDataError, require_known
from bnspec.model.progress import working
from bnspec.model.values import Independence, OrderedSet
from bnspec.structure.independence import Outcome, outcome_in

MAX_TESTS = 200_000


class Tested(NamedTuple):
    claim: Independence
    outcome: Outcome
    adjusted_p: float


class Consistency(NamedTuple):
    """`tested` is in order of rising p-value. `untested` claims had too little data."""

    tested: list[Tested]
    untested: list[Independence]


def markov_tests(dag: Dag, data: Data, test: str, alpha: float) -> Consistency:
    """Test each variable against each of its other non-descendants, given its parents, with Holm's correction.

    Raises `TooLittleDataError` if nothing fails while the data is too thin to test most of the claims.
    """
    require_known(data.states, *dag.parents)
    if (bound := len(dag.parents) ** 2 // 2) > MAX_TESTS:
        raise TooLargeError("tests", bound, MAX_TESTS, "test the pairs that matter with `independent`")
    distinct = {
        (frozenset((node, other)), given): Independence(node, OrderedSet([other]), given)
        for node, others, given in dag.markov_condition()
        for other in others
    }
    with working("testing independencies", len(distinct)) as task:
        claims = list(distinct.values())
        counted = zip(claims, tallies(data, [[*c.given, c.variable, *c.others] for c in claims]), strict=True)
        outcomes = {c: outcome_in(found, [c.variable], c.others, c.given, test) for c, found in task.counting(counted)}
    reliable = sorted((claim for claim in outcomes if outcomes[claim].is_reliable), key=lambda claim: outcomes[claim].p)
    scaled = np.array([outcomes[claim].p for claim in reliable]) * np.arange(len(reliable), 0, -1)
    adjusted = np.maximum.accumulate(scaled).clip(max=1).tolist()
    untested = [claim for claim in outcomes if not outcomes[claim].is_reliable]
    if len(untested) > len(reliable) and all(p >= alpha for p in adjusted):
        raise TooLittleDataError(outcomes[untested[0]].rows, outcomes[untested[0]].least_expected)
    return Consistency([Tested(c, outcomes[c], p) for c, p in zip(reliable, adjusted, strict=True)], untested)
