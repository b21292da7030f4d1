"""Estimating probability tables from data."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np

from bnspec.data import spellings
from bnspec.data.counting import Tally, tallies
from bnspec.data.store import Data
from bnspec.inference.chains import MAX_TABLE_CELLS
from bnspec.inference.network import Network, Table, is_small
from bnspec.kernels import Array
from bnspec.model.errors import MismatchError, TooLargeError
from bnspec.model.values import State, States, is_boolean
from bnspec.structure.members import member_to_fit

_DEFAULT_PRIOR = Fraction(1)


class UnseenRow(NamedTuple):
    variable: str
    given: tuple[State, ...]


class _Estimate(NamedTuple):
    """`unseen` marks the rows of a table that no case reaches. Those take the `overall` counts, if there are any."""

    counts: Array
    unseen: Array
    overall: Array | None

    def table(self, prior: Fraction, exact: bool) -> Array:
        weights = self.counts.astype(object) + prior if exact else self.counts + float(prior)
        if self.overall is not None:
            weights[self.unseen] = list(map(Fraction, self.overall.tolist()))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class FittedNetwork(Network):
    """`left_out` gives, for each fitted variable, the rows that lacked it or one of its parents."""

    def __init__(self, data: Data, graph: Network, written: Network | None, prior: Fraction | None) -> None:
        """Keep the `written` tables, and estimate the others with `prior`, or else 1, added to each cell.

        Without a `prior`, a row that no case reaches takes the variable's overall distribution.
        """
        kept = written.tables if written else {}
        states, dag = graph.states, member_to_fit(graph, data, kept)
        self.data, self._written = data, written
        self.given_in_decimals = written.given_in_decimals if written else ()
        self.prior, self.has_own_prior = _DEFAULT_PRIOR if prior is None else prior, prior is not None
        self.left_out: dict[str, int] = {}
        self._estimates: dict[str, _Estimate] = {}
        families = [[*dag.parents[name], name] for name in states if name not in kept]
        for family in families:
            if (cells := prod(len(states[name]) for name in family)) > MAX_TABLE_CELLS:
                raise TooLargeError(
                    f"cells in the table of {family[-1]}", cells, MAX_TABLE_CELLS, "give it fewer parents"
                )
        for family, found in zip(families, tallies(data, families), strict=True):
            variable, counts = family[-1], _counts(found, data.states, states)
            unseen = np.asarray(counts.sum(axis=-1) == 0)
            if unseen.any() and prior == 0:
                given = _combination(family[:-1], np.argwhere(unseen)[0], states)
                where = ", ".join(f"{name} = {state}" for name, state in given) or variable
                raise MismatchError(f"no row has `{where}`, so `{variable}` cannot be fitted", "leave out `prior: 0`")
            self.left_out[variable], self._estimates[variable] = found.left_out, _Estimate(counts, unseen, None)
        if prior is None:
            self._fill_unseen_rows(states)
        exact = is_small(states, states, dag) and all(table.dtype == object for table in kept.values())
        tables = {**kept, **{name: found.table(self.prior, exact) for name, found in self._estimates.items()}}
        super().__init__(
            states, dag, tables, graph.annotations, graph.max_cells, self._in_fractions_of, graph.undirected
        )

    @property
    def unseen_count(self) -> int:
        return sum(int(found.unseen.sum()) for found in self._estimates.values())

    def unseen_rows(self) -> Iterator[UnseenRow]:
        """Yield each row of a fitted table that no case reaches."""
        for variable, found in self._estimates.items():
            for place in np.argwhere(found.unseen):
                yield UnseenRow(variable, _combination(self.dag.parents[variable], place, self.states))

    def _fill_unseen_rows(self, states: States) -> None:
        lacking = [name for name, found in self._estimates.items() if found.unseen.any()]
        for name, found in zip(lacking, tallies(self.data, [[name] for name in lacking]), strict=True):
            overall = _counts(found, self.data.states, states)
            # As in every other row, a state that the data lacks is rare and not impossible.
            self._estimates[name] = self._estimates[name]._replace(overall=overall if overall.all() else overall + 1)

    def _in_fractions_of(self, variable: str) -> Table:
        if self._written and variable in self._written.tables:
            return self._written.exact_table(variable)
        return self._estimates[variable].table(self.prior, exact=True)


def _combination(parents: Sequence[str], place: Array, states: States) -> tuple[State, ...]:
    return tuple(State(parent, states[parent][index]) for parent, index in zip(parents, place, strict=True))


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
