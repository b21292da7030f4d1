"""The working of the likeliest assignment, and of independence by the numbers."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bnspec.model.answers import Block, Items, Sentence, StateName, Table, View, Worked
from bnspec.model.events import CERTAIN, having, variables_of
from bnspec.model.formulas import BESIDE, TIMES, Outcome, Ratio, equation, series
from bnspec.model.values import equal, ratio, state_of
from bnspec.questions.signature import Asked, Subject
from bnspec.working.probability import intervened
from bnspec.working.problem import Problem, chance, probability
from bnspec.working.registry import works

_MOST_CELLS, _MOST_ROWS, _MOST_NODES = 4_096, 8, 12


@works("mpe", "map")
def likeliest(asked: Asked, _: View) -> Iterator[Block]:
    network, given = yield from intervened(asked.request.subject, asked.conditions)
    if not asked.value:
        return
    best = having(asked.value)
    names, problem = variables_of(best), Problem(network, best, given)
    if problem.count(names) > _MOST_CELLS:
        yield Sentence("likeliest_by_elimination", count=len(names))
        return
    table = network.joint(names, given)
    weights = table.ravel().tolist()
    total, ranked = sum(weights), sorted(range(len(weights)), key=lambda index: -weights[index])[:_MOST_ROWS]
    rows = [
        [
            *(
                StateName(network.states[name][i])
                for name, i in zip(names, np.unravel_index(index, table.shape), strict=True)
            ),
            ratio(weights[index], total),
        ]
        for index in ranked
    ]
    yield Sentence("likeliest" if len(weights) <= _MOST_ROWS else "likeliest_cut", count=len(rows), total=len(weights))
    yield Table([*(Items([name]) for name in names), "probability"], rows, marked=[0])
    if (ties := sum(equal(ratio(weight, weights[ranked[0]]) or 0, 1) for weight in weights)) > 1:
        yield Sentence("likeliest_tied", count=ties)
    steps: list[object] = []
    world = {**problem.observed, **dict(map(state_of, asked.value))}
    if len(problem.nodes) <= _MOST_NODES and world.keys() >= set(problem.nodes):
        numbers = series(TIMES, [problem.entry(node, world) for node in problem.nodes])
        steps = [problem.product(world), numbers]
        if problem.evidence != CERTAIN:
            steps = [Ratio(numbers, probability(network, problem.evidence, problem.fixed))]
    yield equation(chance(best, given), *steps, Outcome(probability(network, best, given)))


@works("independent", on=[Subject.NETWORK])
def independence_by_numbers(asked: Asked, view: View) -> Iterator[Block]:
    network, (xs, ys), (event, _, zs) = asked.request.subject, asked.arguments, asked.request.given
    names, problem = [*zs, *xs, *ys], Problem(network, xs[0], CERTAIN)
    if problem.count(names) > _MOST_CELLS:
        yield Sentence("too_long", count=len(names))
        return
    table = network.joint(names, event).reshape([problem.count(group) for group in (zs, xs, ys)])
    rows = []
    for world, (z, x, y) in zip(problem.worlds(names), np.ndindex(table.shape), strict=True):
        stratum = table[z].tolist()
        if total := sum(map(sum, stratum)):
            both, one, other = (
                ratio(n, total) or 0 for n in (stratum[x][y], sum(stratum[x]), sum(row[y] for row in stratum))
            )
            rows.append(
                [
                    *(StateName(world[name]) for name in names),
                    Worked(both),
                    Worked(series(TIMES, [one, other])),
                    Worked(one * other),
                ]
            )
    given = [*zs, *([event] if event != CERTAIN else [])]
    together, apart = chance([*xs, *ys], given), series(BESIDE, [chance(xs, given), chance(ys, given)])
    yield Sentence("independence_compared", together=Worked(together), apart=Worked(apart))
    columns = [*(Items([name]) for name in names), Worked(together), Worked(apart), "product"]
    yield Table(columns, list(islice(rows, view.rows)), len(rows))
    yield Sentence("independence_holds" if asked.value else "independence_fails")
