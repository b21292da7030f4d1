"""A `cpt` to an array, with every row checked."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import constant, event_reader
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.diagnostics import Diagnostic, Problems, Span, SpecError, all_steps, each, names, questions, tables, text
from bnspec.inference.factors import Array
from bnspec.inference.chains import MAX_TABLE_CELLS
from bnspec.model.events import Is, holds, variables_of
from bnspec.model.values import TRUE, is_boolean
from bnspec.syntax import tree

DEFAULT_TOLERANCE = Fraction(1, 10**6)
# Other tools round what they write, so an imported row this close to 1 is scaled, with a warning.
IMPORT_TOLERANCE = 0.002
_UNCOVERED = -1


class TableBuilder:
    """Builds the table of one variable, in fractions if `exact` and otherwise in floats. Raises `SpecError`."""

    def __init__(
        self, cpt: tree.Cpt, vocabulary: Vocabulary, environment: Environment, tolerance: Fraction, exact: bool
    ) -> None:
        self._cpt, self._environment, self._exact = cpt, environment, exact
        self._tolerance = tolerance if exact else float(tolerance) + 1e-15
        self._reader = event_reader(environment, vocabulary)
        self._child, self._states = cpt.child.text, vocabulary.states[cpt.child.text]
        self._parents = [parent.text for parent in cpt.parents]
        # A parent that is unknown has no states, and its labels go unchecked.
        self._labels = [{state: i for i, state in enumerate(vocabulary.states.get(p, ()))} for p in self._parents]
        self._shape = [len(labels) for labels in self._labels]
        self.warnings: list[Diagnostic] = []

    def build(self) -> Array:
        cpt = self._cpt
        if prod(self._shape) * len(self._states) > MAX_TABLE_CELLS or len(self._shape) > 30:
            hint = "give the variable fewer parents, by adding variables in between"
            raise SpecError(text.past_limit(cpt.header, "cells in a table", MAX_TABLE_CELLS, hint))
        match cpt.body:
            case tree.Rows(rows):
                return self._from_rows(rows)
            case tree.Flat(words, span):
                return self._from_flat(words, span)
            case tree.When(conditions):
                return self._from_condition(conditions)
            case tree.Entries(values, span):
                call = values[0]
                if len(values) == 1 and isinstance(call, tree.Call):
                    name = call.function
                    if name.text == "noisy_or":
                        return self._from_noisy_or(call)
                    if cpt.parents:
                        raise SpecError(names.unknown(name.span, "kind of table", name.text, ["noisy_or"]))
                if cpt.parents:
                    raise SpecError(tables.rows_needed(span, self._child, self._parents))
        return np.asarray(np.tile(self._array(self._row(cpt.body)), [*self._shape, 1]))

    def _from_rows(self, rows: Sequence[tree.Row | tree.Broken]) -> Array:
        owners = np.full(self._shape, _UNCOVERED)
        values, _ = all_steps(
            lambda: each(lambda row: self._row(row.entries), [row for row in rows if isinstance(row, tree.Row)]),
            lambda: self._cover(rows, owners),
        )
        return self._array(values).take(owners, axis=0)

    def _cover(self, rows: Sequence[tree.Row | tree.Broken], owners: Array) -> None:
        """Set each combination of the parents to the number of its row."""
        labels, overlaps = Problems(), Problems()
        otherwise: int | None = None
        for number, row in enumerate(rows):
            with labels:
                if isinstance(row, tree.Broken):
                    raise SpecError
                if row.labels is None and otherwise is not None:
                    overlaps.add(names.duplicate(row.span, "`else`", rows[otherwise].span))
                elif row.labels is None:
                    otherwise = number
                else:
                    region = self._region(row.labels, row.span)
                    taken = owners[region]
                    if taken.max() != _UNCOVERED:
                        offset = np.argwhere(taken != _UNCOVERED)[0]
                        place = tuple(part.start + i for part, i in zip(region, offset, strict=True))
                        overlaps.add(
                            tables.overlap(row.span, self._child, self._combination(place), rows[owners[place]].span)
                        )
                    taken[taken == _UNCOVERED] = number
        gaps = owners == _UNCOVERED
        if otherwise is not None:
            owners[gaps] = otherwise
        elif gaps.any() and not labels.failed:
            first = [np.unravel_index(gap, self._shape) for gap in np.flatnonzero(gaps)[:4]]
            error = tables.missing_rows(
                self._cpt.header, self._child, list(map(self._combination, first)), int(gaps.sum())
            )
            overlaps.add(error if self._parents else tables.missing_table(self._cpt.header, self._child))
        all_steps(labels.raise_any, overlaps.raise_any)

    def _region(self, labels: Sequence[tree.Expression | tree.AnyState], span: Span) -> tuple[slice, ...]:
        if len(labels) != len(self._parents):
            raise SpecError(tables.label_count(span, self._child, len(labels), self._parents))

        def part(axis: int) -> slice:
            label, known = labels[axis], self._labels[axis]
            if not known:
                raise SpecError
            if isinstance(label, tree.AnyState):
                return slice(0, len(known))
            index = known[self._reader.state(self._parents[axis], label)]
            return slice(index, index + 1)

        return tuple(each(part, range(len(labels))))

    def _combination(self, place: Sequence[Any]) -> str:
        states = (list(labels)[index] for labels, index in zip(self._labels, place, strict=True))
        return ", ".join(f"{parent} = {state}" for parent, state in zip(self._parents, states, strict=True))

    def _from_flat(self, words: list[str], span: Span) -> Array:
        count = prod(self._shape)
        if not count:
            raise SpecError
        if len(words) != count * len(self._states):
            problem = (
                f"the table of `{self._child}` has {len(words):,} numbers, and needs {count * len(self._states):,}"
            )
            raise SpecError(text.malformed(span, problem, "give one for each state in each combination of the parents"))
        rows = each(self._row, (tree.Decimals(words[start::count], span) for start in range(count)))
        return self._array(rows).reshape(*self._shape, len(self._states))

    def _from_condition(self, conditions: Sequence[tree.Expression]) -> Array:
        self._require_true_false("when", self._cpt.child)
        event = self._reader.events(conditions)
        if not all(self._shape):
            raise SpecError
        for variable in variables_of(event):
            if variable not in self._parents:
                named = (p for c in conditions for p in tree.walk(c) if isinstance(p, tree.Name) and p.text == variable)
                raise SpecError(tables.not_a_parent(next(named, conditions[0]).span, variable, self._child))

        def test(simple: Is) -> Array:
            axis = self._parents.index(simple.variable)
            return self._along(axis, [state in simple.states for state in self._labels[axis]])

        return self._true_false(np.broadcast_to(holds(event, test), self._shape).astype(int))

    def _from_noisy_or(self, call: tree.Call) -> Array:
        each(lambda name: self._require_true_false("noisy_or", name), (self._cpt.child, *self._cpt.parents))
        if call.given or [option.key.text for option in call.options] not in ([], ["leak"]):
            usage = "`noisy_or(0.9, 0.3, leak: 0.01)`"
            raise SpecError(questions.wrong_arguments(call.span, "`noisy_or` takes strengths and one `leak`", usage))
        if len(call.arguments) != len(self._parents):
            raise SpecError(tables.strength_count(call.span, len(call.arguments), self._parents))
        written = [*call.arguments, *(option.values[0] for option in call.options)]
        failures = self._array([1 - value for value in each(self._probability, written)])
        along = [
            self._along(axis, self._array([failures[axis] if state == TRUE else 1 for state in labels]))
            for axis, labels in enumerate(self._labels)
        ]
        stays_false = reduce(np.multiply, along, failures[-1] if call.options else 1)
        return self._true_false(1 - stays_false, stays_false)

    def _require_true_false(self, form: str, name: tree.Name) -> None:
        if not is_boolean(self._reader.vocabulary.states[self._reader.variable(name)]):
            raise SpecError(tables.not_true_false(name.span, form, name.text))

    def _along(self, axis: int, values: Any) -> Array:
        return np.reshape(values, [len(values) if other == axis else 1 for other in range(len(self._shape))])

    def _true_false(self, true: Any, false: Any = None) -> Array:
        both = [self._array(true), self._array(1 - true if false is None else false)]
        return np.stack([both[state != TRUE] for state in self._states], axis=-1)

    def _array(self, values: Any) -> Array:
        return np.array(values, object if self._exact else float)

    def _row(self, entries: tree.Entries | tree.Decimals | tree.Uniform) -> list[Any]:
        states, span = self._states, entries.span
        if isinstance(entries, tree.Uniform):
            return [Fraction(1, len(states))] * len(states)
        values = self._decimals(entries) if isinstance(entries, tree.Decimals) else self._entries(entries)
        if len(values) != len(states):
            raise SpecError(tables.entry_count(span, self._child, len(values), states))
        total = sum(values)
        if abs(total - 1) > self._tolerance:
            if not isinstance(entries, tree.Decimals) or abs(total - 1) > IMPORT_TOLERANCE + 1e-15:
                raise SpecError(tables.row_sum(span, self._child, float(total)))
            self.warnings = self.warnings or [tables.row_renormalised(span, self._child, float(total))]
        return values if total == 1 else [value / total for value in values]

    def _decimals(self, entries: tree.Decimals) -> list[Any]:
        try:
            values = list(map(float, entries.words))
        except ValueError:
            raise SpecError(
                text.malformed(entries.span, "this row holds something that is not a number", "mend it")
            ) from None
        if values and not 0 <= min(values) <= max(values) <= 1 + IMPORT_TOLERANCE:
            raise SpecError(tables.out_of_range(entries.span, min(values) if min(values) < 0 else max(values)))
        return [Fraction(repr(value)) for value in values] if self._exact else values

    def _entries(self, entries: tree.Entries) -> list[Fraction]:
        rests = [index for index, value in enumerate(entries.values) if isinstance(value, tree.Rest)]
        if len(rests) > 1:
            raise SpecError(tables.second_rest(entries.values[rests[1]].span))
        values = each(self._probability, [value for value in entries.values if not isinstance(value, tree.Rest)])
        if rests:
            if sum(values) - 1 > self._tolerance:
                raise SpecError(tables.nothing_left(entries.span, self._child, float(sum(values))))
            values.insert(rests[0], max(1 - sum(values, Fraction(0)), Fraction(0)))
        elif len(values) == 1 and is_boolean(self._states):
            return [values[0] if state == TRUE else 1 - values[0] for state in self._states]
        return values

    def _probability(self, expression: tree.Expression) -> Fraction:
        value = constant(self._environment, expression)
        if not 0 <= value <= 1:
            raise SpecError(tables.out_of_range(expression.span, float(value)))
        return value
