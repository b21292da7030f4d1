"""Drawing cases from a network."""

import numpy as np

from bnspec.inference.factors import FLOAT, Array, Variable
from bnspec.inference.network import Network


def sample(network: Network, seed: int, rows: range) -> dict[str, Array]:
    """Return each variable's state indexes in some rows of the sample, drawn parents first.

    Each variable has its own random stream, keyed by the seed and its name. So the order of
    statements changes nothing, a new variable disturbs only its descendants, and a longer sample
    starts with the shorter one.
    """
    drawn: dict[Variable, Array] = {}
    encoded = network.encoded(FLOAT)
    for variable in network.dag.topological_order:
        stream = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=tuple(variable.encode())))
        links = encoded[variable]
        for index, ((*parents, child), table) in enumerate(links):
            row: Array = np.zeros(len(rows), np.intp)
            for parent, size in zip(parents, table.shape, strict=False):
                row = row * size + drawn[parent]
            cumulative = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
            cumulative /= cumulative[:, -1:]
            # Raw bits, because numpy promises to keep those the same from release to release.
            chance = (stream.jumped(index).advance(rows.start).random_raw(len(rows)) >> np.uint64(11)) * 2.0**-53
            drawn[child] = np.zeros(len(rows), np.min_scalar_type(table.shape[-1]))
            for bound in cumulative.T[:-1]:
                drawn[child] += chance >= bound[row]
        for scope, _ in links[:-1]:
            del drawn[scope[-1]]
    return {variable: drawn[variable] for variable in network.states}
