"""Every variable's posterior, by as few reverse passes as are worth making."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from bnspec.inference.elimination import Plan
from bnspec.inference.factors import Array, Variable
from bnspec.inference.gates import Evidence
from bnspec.inference.query import Query

if TYPE_CHECKING:
    from bnspec.inference.network import Network

# Planning a step and running it take as long as this many cells.
_STEP_CELLS = 10_000
# Splitting is tried only where the products outweigh that many times over.
_WORTH_SPLITTING = 4

_Pass = tuple[Query, Plan]


def all_marginals(network: "Network", variables: Collection[str], evidence: Evidence, exact: bool) -> dict[str, Array]:
    """Return numbers proportional to the distribution of each variable, in their order."""
    unobserved = [variable for variable in variables if variable not in evidence.observed]
    query = Query(network, unobserved, evidence)
    found: dict[Variable, Array] = {}
    for part, plan in _passes(network, evidence, unobserved, (query, query.plan_marginals())):
        found |= part.marginals(plan, exact)
    for variable in variables:
        if variable in evidence.observed:
            found[variable] = np.zeros(network.sizes[variable], object if exact else float)
            found[variable][evidence.observed[variable]] = 1
    return {variable: found[variable] for variable in variables}


def _passes(network: "Network", evidence: Evidence, variables: list[str], whole: _Pass) -> list[_Pass]:
    """Leaves tie their parents together, and a pass that is not asked about a leaf can drop it.

    So where one pass would be wide, the leaves are shared between two, each with its ancestors.
    """
    if whole[1].work <= _WORTH_SPLITTING * _STEP_CELLS * len(variables):
        return [whole]
    above = network.dag.ancestors(variables)
    leaves = [variable for variable in variables if variable not in above]
    if len(leaves) < 2:
        return [whole]
    first = network.dag.ancestral_set(leaves[: len(leaves) // 2])
    halves = [v for v in variables if v in first], [v for v in variables if v not in first]
    queries = [Query(network, half, evidence) for half in halves]
    parts = [(query, query.plan_marginals()) for query in queries]
    if _cost(parts) > 1.5 * _cost([whole]):
        return [whole]
    split = [
        found for half, part in zip(halves, parts, strict=True) for found in _passes(network, evidence, half, part)
    ]
    return min([whole], split, key=_cost)


def _cost(passes: list[_Pass]) -> float:
    return sum(plan.work + _STEP_CELLS * len(plan.steps) for _, plan in passes)
