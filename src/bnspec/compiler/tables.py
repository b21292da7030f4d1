"""A `cpt` to a table, with every row checked."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from bnspec.compiler import bulk
from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import event_reader
from bnspec.compiler.rows import Leniency, RowReader
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.diagnostics import Fix, Problems, Span, SpecError, all_steps, each, exchange, names, questions, tables, text
from bnspec.diagnostics.quotas import Quotas
from bnspec.inference.chains import MAX_TABLE_CELLS, Condition, NoisyMax
from bnspec.inference.factors import Array
from bnspec.inference.network import Table
from bnspec.model import notation
from bnspec.model.events import variables_of
from bnspec.model.values import TRUE, is_boolean
from bnspec.syntax import tree

_UNCOVERED = -1
_MAX_PARENTS = 30
_MOST_ADDED = 200


class TableBuilder:
    """Builds the table of one variable, in fractions if `exact` and otherwise in floats. Raises `SpecError`."""

    def __init__(
        self, cpt: tree.Cpt, vocabulary: Vocabulary, environment: Environment, leniency: Leniency, exact: bool
    ) -> None:
        self._cpt, self._environment, self._exact = cpt, environment, exact
        self._reader = event_reader(environment, vocabulary)
        self._child, self._states = cpt.child.text, vocabulary.states[cpt.child.text]
        self._parents = [parent.text for parent in cpt.parents]
        # A parent that is unknown has no states, and its labels go unchecked.
        self._labels = [{state: i for i, state in enumerate(vocabulary.states.get(p, ()))} for p in self._parents]
        self._shape = [len(labels) for labels in self._labels]
        self.rows = RowReader(self._child, self._states, environment, leniency, exact)

    def build(self, quotas: Quotas) -> Table:
        body = self._cpt.body
        if isinstance(body, tree.When):
            return self._from_condition(body.conditions)
        if isinstance(body, tree.NoisyMax):
            return self._from_noisy_max(body)
        if isinstance(body, tree.Entries) and len(body.values) == 1 and isinstance(call := body.values[0], tree.Call):
            if call.function.text == "noisy_or":
                return self._from_noisy_or(call)
            if self._parents:
                raise SpecError(names.unknown(call.function.span, "kind of table", call.function.text, ["noisy_or"]))
        if prod(self._shape) * len(self._states) > MAX_TABLE_CELLS or len(self._shape) > _MAX_PARENTS:
            hint = "use `noisy_or` or `when`, or give the variable fewer parents by adding variables in between"
            raise SpecError(text.past_limit(self._cpt.header, "cells in a table", MAX_TABLE_CELLS, hint))
        quotas.cells.spend(prod(self._shape) * len(self._states), self._cpt.header)
        return self._written_out(body).reshape(*self._shape, len(self._states))

    def _written_out(
        self, body: tree.Rows | tree.PlainRows | tree.Flat | tree.Outcomes | tree.Entries | tree.Uniform
    ) -> Array:
        if isinstance(body, tree.Rows):
            return self._from_rows(body.rows)
        if isinstance(body, tree.PlainRows):
            return self._from_plain_rows(body)
        if isinstance(body, tree.Entries) and self._parents:
            raise SpecError(tables.rows_needed(body.span, self._child, self._parents))
        if isinstance(body, tree.Entries | tree.Uniform):
            return np.tile(self.rows.array(self.rows.one(body)), [*self._shape, 1])
        self._require_known_parents()
        if isinstance(body, tree.Outcomes):
            return self._from_outcomes(body)
        return bulk.flat_rows(body, self._child, [*self._shape, len(self._states)], self.rows)

    def _from_plain_rows(self, plain: tree.PlainRows) -> Array:
        if not self._exact or bulk.fits_in_floats(plain):
            table = bulk.plain_rows(plain, self._labels, self._states, self.rows)
            if table is not None:
                return table
        syntax = Problems()
        rows = plain.parse(syntax).rows
        table, _ = all_steps(lambda: self._from_rows(rows), syntax.raise_any)
        return np.asarray(table)

    def _from_rows(self, rows: Sequence[tree.Row | tree.Broken]) -> Array:
        owners = np.full(self._shape, _UNCOVERED)
        values, _ = all_steps(
            lambda: each(lambda row: self.rows.one(row.entries), [row for row in rows if isinstance(row, tree.Row)]),
            lambda: self._cover(rows, owners),
        )
        return self.rows.array(values).take(owners, axis=0)

    def _cover(self, rows: Sequence[tree.Row | tree.Broken], owners: Array) -> None:
        """Set each combination of the parents to the number of its row."""
        labels, overlaps = Problems(), Problems()
        otherwise: int | None = None
        for number, row in enumerate(rows):
            if labels.is_full:
                break
            with labels:
                if isinstance(row, tree.Broken):
                    raise SpecError
                if row.labels is None and otherwise is not None:
                    overlaps.add(names.duplicate(row.span, "`else`", rows[otherwise].span))
                elif row.labels is None:
                    otherwise = number
                else:
                    region = self._region(row.labels, row.span)
                    taken = owners[region] if region else owners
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
            missing = [np.unravel_index(gap, self._shape) for gap in np.flatnonzero(gaps)[:_MOST_ADDED]]
            fix = self._adding(missing, rows[-1]) if rows and len(missing) == gaps.sum() else None
            error = tables.missing_rows(
                self._cpt.header, self._child, list(map(self._combination, missing[:4])), int(gaps.sum()), fix
            )
            overlaps.add(error if self._parents else tables.missing_table(self._cpt.header, self._child))
        all_steps(labels.raise_any, overlaps.raise_any)

    def _adding(self, missing: Sequence[Sequence[Any]], last: tree.Row | tree.Broken) -> Fix:
        source, start, _ = last.span
        indent = source.text[start - last.span.column + 1 : start]
        states = ([list(labels)[index] for labels, index in zip(self._labels, place, strict=True)] for place in missing)
        rows = [f"{', '.join(map(notation.state, its))}: uniform  # fill in" for its in states]
        if indent.strip():
            return Fix("Add the missing rows", Span(source, start, start), "\n  " + "\n  ".join([*rows, ""]))
        end = (last.entries if isinstance(last, tree.Row) else last).span.end
        # The new rows go after any comment on the last one, and before a brace that closes the block on its line.
        rest = source.lines[source.position(end)[0] - 1][source.position(end)[1] - 1 :]
        is_closed = rest.lstrip().startswith("}")
        end += len(rest) * (not is_closed)
        return Fix(
            "Add the missing rows",
            Span(source, end, end),
            "".join(f"\n{indent}{row}" for row in rows) + "\n" * is_closed,
        )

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

    def _from_outcomes(self, outcomes: tree.Outcomes) -> Array:
        if len(outcomes.states) != prod(self._shape):
            problem = (
                f"the table of `{self._child}` lists {len(outcomes.states):,} states, and needs {prod(self._shape):,}"
            )
            raise SpecError(exchange.malformed(outcomes.span, problem, "give one for each combination of the parents"))
        chosen = each(lambda state: self._states.index(self._reader.state(self._child, state)), outcomes.states)
        return self.rows.array(np.equal.outer(chosen, np.arange(len(self._states))).astype(int).tolist())

    def _from_condition(self, conditions: Sequence[tree.Expression]) -> Condition:
        self._require_true_false("when", self._cpt.child)
        event = self._reader.events(conditions)
        self._require_known_parents()
        for variable in variables_of(event):
            if variable not in self._parents:
                named = (p for c in conditions for p in tree.walk(c) if isinstance(p, tree.Name) and p.text == variable)
                raise SpecError(tables.not_a_parent(next(named, conditions[0]).span, variable, self._child))
        family = [*self._parents, self._child]
        return Condition(family, self._reader.vocabulary.states, event, object if self._exact else float)

    def _from_noisy_or(self, call: tree.Call) -> NoisyMax:
        each(lambda name: self._require_true_false("noisy_or", name), (self._cpt.child, *self._cpt.parents))
        if call.given or [option.key.text for option in call.options] not in ([], ["leak"]):
            usage = "`noisy_or(0.9, 0.3, leak: 0.01)`"
            raise SpecError(questions.wrong_arguments(call.span, "`noisy_or` takes strengths and one `leak`", usage))
        if len(call.arguments) != len(self._parents):
            raise SpecError(tables.strength_count(call.span, len(call.arguments), self._parents))
        chances = each(self.rows.probability, [*call.arguments, *(option.values[0] for option in call.options)])

        def row(chance: Any) -> list[Any]:
            return [chance if state == TRUE else 1 - chance for state in self._states]

        effects = [
            self.rows.array([row(chance if state == TRUE else 0) for state in labels])
            for chance, labels in zip(chances, self._labels, strict=False)
        ]
        leak = self.rows.array(row(chances[-1] if call.options else 0))
        return NoisyMax([*self._parents, self._child], effects, leak, reverse=self._states[0] != TRUE)

    def _from_noisy_max(self, written: tree.NoisyMax) -> NoisyMax:
        self._require_known_parents()
        rows = bulk.flat_rows(written.parameters, self._child, [sum(self._shape) + 1, len(self._states)], self.rows)
        *parts, leak = np.split(rows, np.cumsum(self._shape, dtype=int))
        effects = [part[np.argsort(owners)] for part, owners in zip(parts, written.owners, strict=True)]
        return NoisyMax([*self._parents, self._child], effects, leak[0])

    def _require_true_false(self, form: str, name: tree.Name) -> None:
        if not is_boolean(self._reader.vocabulary.states[self._reader.variable(name)]):
            raise SpecError(tables.not_true_false(name.span, form, name.text))

    def _require_known_parents(self) -> None:
        """An unknown parent has been reported already."""
        if not all(self._shape):
            raise SpecError
