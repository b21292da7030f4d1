"""Counting rows by the states of some variables. Probabilities on data and statistical tests are built on this."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, Coding
from bnspec.data.parts import Index
from bnspec.data.ragged import occurrences
from bnspec.data.store import Data, truth_of
from bnspec.kernels import Array, Kernel
from bnspec.model.errors import ImpossibleEvidenceError
from bnspec.model.events import CERTAIN, Event, variables_of
from bnspec.workspace.threads import in_parallel, threads_for

_KEY_LIMIT = 2**62
# Tallies that are made in one pass over the partitions. Each partition's share of them is in memory at once.
_IN_ONE_PASS = 256


class Tally(NamedTuple):
    """The combinations of states that occur, with how often. `left_out` rows lacked one of the variables."""

    states: dict[str, Array]
    counts: Array
    left_out: int


def tally(data: Data, variables: Sequence[str]) -> Tally:
    """Count each combination of states, in time linear in the rows however many combinations there could be."""
    return next(tallies(data, [variables]))


def tallies(data: Data, families: Sequence[Sequence[str]]) -> Iterator[Tally]:
    """Tally each set of variables, reading the partitions once for many of them."""
    for start in range(0, len(families), _IN_ONE_PASS):
        batch = [data.codings(family) for family in families[start : start + _IN_ONE_PASS]]
        indexes = data.indexes(coding for codings in batch for coding in codings.values())
        yield from reduce(lambda ours, theirs: list(map(_added, ours, theirs)), indexes.map(_tally_each, batch))


def _added(one: Tally, other: Tally) -> Tally:
    states = {variable: np.concatenate([column, other.states[variable]]) for variable, column in one.states.items()}
    weights = np.concatenate([one.counts, other.counts])
    numbers, count = group(list(states.values()), len(weights))
    example = np.empty(count, np.intp)
    example[numbers] = np.arange(len(numbers))
    counts = np.bincount(numbers, weights, count).astype(np.int64)
    return Tally(
        {variable: column[example] for variable, column in states.items()}, counts, one.left_out + other.left_out
    )


def _tally_each(index: Index, batch: Sequence[Mapping[str, Coding | None]]) -> list[Tally]:
    def tally_some(some: Sequence[Mapping[str, Coding | None]]) -> list[Tally]:
        # Fresh memory for each would cost more than the counting.
        keys = np.empty(len(index.sizes), np.int64)
        return [_tally(index, codings, keys) for codings in some]

    step = -(-len(batch) // (threads := threads_for(len(index.sizes) // 2)))
    shares = [batch[start : start + step] for start in range(0, len(batch), step)]
    return [found for share in in_parallel(tally_some, shares, min(threads, len(shares))) for found in share]


def _tally(index: Index, codings: Mapping[str, Coding | None], keys: Array) -> Tally:
    # Each row's states are the digits of its key. `digits` says how to read them back.
    keys.fill(0)
    work = len(keys) + len(index.holders.values)
    digits: list[tuple[str, int, Array]] = []
    states: dict[str, Array] = {}
    settled = radix = 1

    def settle(distinct: Array) -> dict[str, Array]:
        earlier = {variable: column[distinct % settled] for variable, column in states.items()}
        return earlier | {variable: meaning[distinct // place % len(meaning)] for variable, place, meaning in digits}

    for variable, coding in codings.items():
        others = index.unusual(coding) if coding else ()
        meaning = [coding.usual, *(state for state, _ in others)] if coding else range(index.sizes.max(initial=0) + 1)
        if radix * len(meaning) > _KEY_LIMIT:
            distinct, keys = np.unique(keys, return_inverse=True)
            states, digits = settle(distinct), []
            settled = radix = max(len(distinct), 1)
        if coding is None:
            _add_scaled.sized(work)(keys, index.sizes, radix)
        for digit, (_, rows) in enumerate(others, start=1):
            _add_at.sized(work)(keys, rows, digit * radix)
        digits.append((variable, radix, np.array(meaning, np.int32)))
        radix *= len(meaning)

    distinct, counts = _count_keys(keys, radix)
    states = settle(distinct)
    complete = np.ones(len(distinct), bool)
    for column in states.values():
        complete &= column != MISSING
    kept = {variable: column[complete] for variable, column in states.items()}
    return Tally(kept, counts[complete], int(counts[~complete].sum()))


@Kernel
def _add_at(keys: Array, rows: Array, amount: int) -> None:
    for index in range(len(rows)):
        keys[rows[index]] += amount


@Kernel
def _add_scaled(keys: Array, values: Array, factor: int) -> None:
    for row in range(len(keys)):
        keys[row] += np.int64(values[row]) * factor


def _count_keys(keys: Array, bound: int) -> tuple[Array, Array]:
    if bound > 2 * len(keys):
        distinct, counts = np.unique(keys, return_counts=True)
        return distinct, counts
    counts = occurrences(keys, bound)
    distinct = np.flatnonzero(counts)
    return distinct, counts[distinct]


def group(columns: Sequence[Array], length: int) -> tuple[Array, int]:
    """Number the distinct combinations of some columns of state indexes, and say how many there are."""
    keys, bound = np.zeros(length, np.int64), 1
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if bound * width > _KEY_LIMIT:
            keys, bound = np.unique(keys, return_inverse=True)[1], length
        keys, bound = keys * width + column, bound * width
    distinct, numbers = np.unique(keys, return_inverse=True)
    return numbers, len(distinct)


def joint_counts(data: Data, targets: Sequence[str | Event], given: Event = CERTAIN) -> tuple[Array, int]:
    """Count the rows that meet `given`, with an axis for each target, and the rows left out for a missing value.

    An event counts as a variable with two states: it holds, or it fails. Raises `ImpossibleEvidenceError`.
    """
    found = tally(data, variables_of(*targets, given))

    def truth(event: Event) -> Array:
        states = {variable: data.states_of(variable) for variable in variables_of(event)}
        return np.broadcast_to(truth_of(event, states, found.states), found.counts.shape)

    weights = found.counts * truth(given)
    if given != CERTAIN and not weights.any():
        raise ImpossibleEvidenceError(given, in_data=True)
    table = np.zeros([len(data.states_of(target)) if isinstance(target, str) else 2 for target in targets], np.int64)
    index = [found.states[target] if isinstance(target, str) else (~truth(target)).astype(int) for target in targets]
    np.add.at(table, tuple(index), weights)
    return table, found.left_out
