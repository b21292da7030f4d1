"""Estimating probability tables from data."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import prod

import numpy as np

from bnspec.data import spellings
from bnspec.data.counting import Tally, tallies
from bnspec.data.store import Data
from bnspec.inference.chains import MAX_TABLE_CELLS
from bnspec.inference.network import Network, Table, is_small
from bnspec.kernels import Array
from bnspec.model.errors import MismatchError, TooLargeError
from bnspec.model.values import States, is_boolean


class FittedNetwork(Network):
    """`left_out` gives, for each fitted variable, the rows that lacked it or one of its parents."""

    def __init__(self, data: Data, graph: Network, written: Mapping[str, Table], prior: Fraction) -> None:
        """Keep the `written` tables, and estimate the others with `prior` added to each cell."""
        states, dag = graph.states, graph.dag
        exact = is_small(states, dag.parents) and all(table.dtype == object for table in written.values())
        tables = dict(written)
        self.data, self.prior = data, prior
        self.left_out: dict[str, int] = {}
        families = [[*dag.parents[name], name] for name in states if name not in written]
        for family in families:
            if (cells := prod(len(states[name]) for name in family)) > MAX_TABLE_CELLS:
                raise TooLargeError(
                    f"cells in the table of {family[-1]}", cells, MAX_TABLE_CELLS, "give it fewer parents"
                )
        for family, found in zip(families, tallies(data, families), strict=True):
            variable, counts = family[-1], _counts(found, data.states, states)
            self.left_out[variable] = found.left_out
            weights = counts.astype(object) + prior if exact else counts + float(prior)
            totals = weights.sum(axis=-1, keepdims=True)
            if not totals.all():
                place = np.argwhere(totals == 0)[0][:-1]
                where = ", ".join(f"{name} = {states[name][i]}" for name, i in zip(family, place, strict=False))
                raise MismatchError(
                    f"no row has `{where or variable}`, so `{variable}` cannot be fitted", "give `prior: 1`"
                )
            tables[variable] = weights / totals
        super().__init__(states, dag, tables, graph.annotations, graph.max_cells)


def _counts(found: Tally, in_data: States, declared: States) -> Array:
    index = [_declared(name, in_data[name], declared[name], codes) for name, codes in found.states.items()]
    counts = np.zeros([len(declared[name]) for name in found.states], np.int64)
    np.add.at(counts, tuple(index), found.counts)
    return counts


def _declared(variable: str, in_data: Sequence[str], declared: Sequence[str], codes: Array) -> Array:
    """Translate the data's state indexes to the model's. States are matched by name, and never by position."""
    places = {state: index for index, state in enumerate(declared)}
    if is_boolean(in_data) or is_boolean(declared):
        # Either side may spell yes and no its own way.
        truths = {spellings.truth(state): index for index, state in enumerate(declared)}
        places = {s: truths[t] for s in in_data if (t := spellings.truth(s)) is not None and t in truths} | places
    translated = np.array([places.get(state, -1) for state in in_data])[codes]
    if (translated < 0).any():
        state = in_data[codes[translated.argmin()]]
        problem = f"the data has `{variable} = {state}`, which is not among its declared states"
        raise MismatchError(problem, f'add the state to `var {variable}`, or read it as `missing: "{state}"`')
    return np.asarray(translated)
