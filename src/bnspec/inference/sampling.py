"""Drawing cases from a network."""

import numpy as np

from bnspec.inference.factors import FLOAT, Array
from bnspec.inference.network import Network


def sample(network: Network, rows: int, seed: int) -> dict[str, Array]:
    """Return each variable's state indexes, drawn parents first.

    Each variable has its own random stream, keyed by the seed and its name. So the order of
    statements changes nothing, a new variable disturbs only its descendants, and a longer sample
    starts with the shorter one.
    """
    drawn: dict[str, Array] = {}
    for variable in network.dag.topological_order:
        table = network.factor(variable, FLOAT).values
        row: Array = np.zeros(rows, np.intp)
        for parent in network.dag.parents[variable]:
            row = row * len(network.states[parent]) + drawn[parent]
        cumulative = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
        cumulative /= cumulative[:, -1:]
        stream = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=tuple(variable.encode())))
        # Raw bits, because numpy promises to keep those the same from release to release.
        chance = (stream.random_raw(rows) >> np.uint64(11)) * 2.0**-53
        states = np.zeros(rows, np.min_scalar_type(table.shape[-1]))
        for bound in cumulative.T[:-1]:
            states += chance >= bound[row]
        drawn[variable] = states
    return {variable: drawn[variable] for variable in network.states}
