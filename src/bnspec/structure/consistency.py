"""Testing a graph against data: the Markov condition, pair by pair and then jointly."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb, prod
from typing import NamedTuple

import numpy as np

from bnspec.data.counting import Tally, tallies
from bnspec.data.store import Data
from bnspec.graphs.dag import Dag
from bnspec.kernels import Array
from bnspec.model.errors import TooLargeError, TooLittleDataError, require_known
from bnspec.model.progress import working
from bnspec.model.values import Independence, OrderedSet, States, alphabetical
from bnspec.structure.independence import LEAST_EXPECTED, Outcome, crossed, outcome_in, sparse_outcome_of

MAX_TESTS = 200_000
# Joint tests in all, by how many variables at once they are sure to bring together.
_MOST_JOINT_TESTS = {4: 1_000, 3: 2_000, 2: 20_000, 1: MAX_TESTS}
# The combinations of the other variables in one test. More would only bury a dependence among few of them.
_MOST_COMBINATIONS = 1_024


class Tested(NamedTuple):
    claim: Independence
    outcome: Outcome
    adjusted_p: float


class Consistency(NamedTuple):
    """`tested` is in order of rising p-value. `rejected` has those that failed and do not just repeat another.

    `untested` pairs had too little data.
    """

    tested: list[Tested]
    rejected: list[Tested]
    untested: list[Independence]


def markov_tests(dag: Dag, data: Data, test: str, alpha: float) -> Consistency:
    """Test each variable against its other non-descendants, given its parents, with Holm's correction.

    Raises `TooLittleDataError` if nothing fails while the data is too thin to test most of the pairs.
    """
    require_known(data.states, *dag.parents)
    if (bound := len(dag.parents) ** 2 // 2) > MAX_TESTS:
        raise TooLargeError("tests", bound, MAX_TESTS, "test the pairs that matter with `independent`")
    claims = list(dag.markov_condition())
    distinct = {
        (frozenset((node, other)), given): Independence(node, OrderedSet([other]), given)
        for node, others, given in claims
        for other in others
    }
    pairs = _outcomes(list(distinct.values()), data, test)
    groups = _outcomes(list(_joint_claims(claims, data)), data, test)
    untested = [claim for claim, outcome in pairs.items() if not outcome.is_reliable]
    outcomes = {claim: outcome for claim, outcome in pairs.items() if outcome.is_reliable}
    is_thin = len(untested) > len(outcomes)
    tested = _with_holm(outcomes | {claim: outcome for claim, outcome in groups.items() if outcome.freedom})
    rejected = [found for found in tested if found.adjusted_p < alpha]
    if is_thin and not rejected:
        raise TooLittleDataError(pairs[untested[0]].rows, pairs[untested[0]].least_expected)
    return Consistency(tested, _telling(rejected, data, test), untested)


def _outcomes(claims: Sequence[Independence], data: Data, test: str) -> dict[Independence, Outcome]:
    def outcome(claim: Independence, found: Tally) -> Outcome:
        if len(claim.others) == 1:
            return outcome_in(found, [claim.variable], claim.others, claim.given, test)
        return sparse_outcome_of(crossed(found, [claim.variable], claim.others, claim.given), test)

    with working("testing independencies", len(claims)) as task:
        counted = zip(claims, tallies(data, [[*c.given, c.variable, *c.others] for c in claims]), strict=True)
        return {claim: outcome(claim, found) for claim, found in task.counting(counted)}


def _with_holm(outcomes: dict[Independence, Outcome]) -> list[Tested]:
    ranked = sorted(outcomes, key=lambda claim: outcomes[claim].p)
    scaled = np.array([outcomes[claim].p for claim in ranked]) * np.arange(len(ranked), 0, -1)
    adjusted = np.maximum.accumulate(scaled).clip(max=1).tolist()
    return [Tested(claim, outcomes[claim], p) for claim, p in zip(ranked, adjusted, strict=True)]


def _joint_claims(claims: Sequence[Independence], data: Data) -> Iterator[Independence]:
    """Set each variable against all its others at once or, where the data cannot fill that table, against groups."""
    several = [claim for claim in claims if len(claim.others) > 1]
    families = tallies(data, [[*claim.given, claim.variable] for claim in several])
    for (variable, others, given), family in zip(several, families, strict=True):
        room = _room(crossed(family, [variable], (), given).sum(axis=2))
        for members in _groups(sorted(others, key=alphabetical), data.states, room, len(several)):
            yield Independence(variable, OrderedSet(members), given)


def _room(counts: Array) -> float:
    """Return into how many parts a typical stratum can be split, before its rarer states run out."""
    rarer = counts.sum(axis=1) - counts.max(axis=1, initial=0)
    typical = (rarer.astype(float) ** 2).sum() / max(rarer.sum(), 1)
    return float(min(typical / (2 * LEAST_EXPECTED * max(counts.shape[1] - 1, 1)), _MOST_COMBINATIONS))


def _groups(others: Sequence[str], states: States, room: float, sharers: int) -> list[list[str]]:
    """Return groups that each have at most `room` combinations, and between them hold every few of `others`.

    The variables are cut into blocks, and a group is any two, three or four of those: the most that is affordable.
    """
    if room < 2:
        return []
    if prod(len(states[name]) for name in others) <= room:
        return [list(others)]
    for together, most in _MOST_JOINT_TESTS.items():
        blocks = _blocks(others, states, room ** (1 / together))
        if 2**together <= max(room, 4) and 0 < comb(len(blocks), together) * sharers <= most:
            groups = ([name for block in some for name in block] for some in combinations(blocks, together))
            return [group for group in groups if len(group) > 1]
    return []


def _blocks(names: Sequence[str], states: States, room: float) -> list[list[str]]:
    blocks: list[list[str]] = []
    for name in names:
        if not blocks or prod(len(states[member]) for member in (*blocks[-1], name)) > room:
            blocks.append([])
        blocks[-1].append(name)
    return blocks


def _telling(rejected: Sequence[Tested], data: Data, test: str) -> list[Tested]:
    """Keep the pairs, and one group for each variable that is in none. Any other group would only repeat those."""
    told = {name for claim, _, _ in rejected if len(claim.others) == 1 for name in (claim.variable, *claim.others)}
    kept = []
    for found in rejected:
        if len(found.claim.others) == 1:
            kept.append(found)
        elif found.claim.variable not in told:
            told.add(found.claim.variable)
            kept.append(_narrowed(found, data, test))
    return kept


def _narrowed(found: Tested, data: Data, test: str) -> Tested:
    """Drop from a rejected group each variable without which the evidence is no weaker."""

    def excess(outcome: Outcome) -> float:
        # Standard deviations above chance, since the p-values of clear cases are all 0 in a float.
        return float((outcome.statistic - outcome.freedom) / (2 * max(outcome.freedom, 1)) ** 0.5)

    claim, outcome, adjusted_p = found
    for name in found.claim.others:
        if len(claim.others) > 2:
            smaller = claim._replace(others=OrderedSet(other for other in claim.others if other != name))
            without = _outcomes([smaller], data, test)[smaller]
            if without.p <= outcome.p and excess(without) >= excess(outcome):
                claim, outcome = smaller, without
    return Tested(claim, outcome, adjusted_p)
