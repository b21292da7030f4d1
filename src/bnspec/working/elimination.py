"""A probability by variable elimination, with each factor."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bnspec.inference.elimination import Step, eliminate
from bnspec.inference.factors import LITERAL, Term, observe
from bnspec.inference.ordering import best_plan
from bnspec.model.answers import Block, Heading, Items, Sentence, StateName, Table, Worked
from bnspec.model.events import all_of, variables_of
from bnspec.model.formulas import BESIDE, PLUS, TIMES, Apply, Formula, SumOver, series
from bnspec.model.values import Number
from bnspec.working.enumeration import conclusion
from bnspec.working.problem import Problem, World, chance, is_true

_MOST_STEPS, _MOST_ROWS, _MOST_PRODUCTS = 10, 16, 8
# In cells. A larger elimination is only outlined.
_MOST_WORK = 20_000


def by_elimination(problem: Problem, order: Sequence[str]) -> Iterator[Block]:
    network = problem.network
    kept = [name for name in problem.free if name in (*problem.asked, *variables_of(problem.evidence))]
    hidden = [name for name in problem.free if name not in kept]
    chosen = [name for name in dict.fromkeys(order) if name in hidden]
    if needless := [name for name in order if name not in hidden]:
        yield Sentence("not_eliminated", names=Items(needless), count=len(needless))
    states: dict[Any, int] = {name: network.states[name].index(state) for name, state in problem.observed.items()}
    factors = [observe(((*network.dag.parents[n], n), problem.table(n)), states) for n in problem.nodes]
    stages = [*([name] for name in chosen), [name for name in hidden if name not in chosen]]
    plan = best_plan(factors, network.sizes, stages, kept)
    summed: list[Any] = [scope[0] for _, scope, remaining, _ in plan.steps if len(remaining) < len(scope)]
    if len(plan.steps) > _MOST_STEPS or plan.work > _MOST_WORK:
        yield Sentence("elimination_outline", count=len(factors), variables=len(hidden), largest=plan.largest)
        yield from [Sentence("elimination_order", names=Items(summed, 30))] * bool(summed)
        if len(problem.cases) <= _MOST_ROWS:
            yield from conclusion(problem, [problem.weight(case) for case in problem.cases])
        return

    yield Sentence("by_elimination")
    head = chance([*map(problem.symbol, kept), *_observations(problem)], problem.fixed)
    tables = problem.product(problem.observed)
    yield Formula([head, SumOver(list(map(problem.symbol, summed)), tables) if summed else tables])
    yield from problem.legend(problem.free)
    yield from [Sentence("elimination_order", names=Items(summed))] * bool(summed)
    terms = eliminate(factors, plan.steps, LITERAL.contract, keep=True)
    names: list[object] = [problem.family(node, problem.observed) for node in problem.nodes]
    for number, step in enumerate(plan.steps, start=1):
        inputs, scope, remaining, _ = step
        names.append(Apply("f", [problem.symbol(str(name)) for name in remaining], index=number))
        body = series(BESIDE, [names[index] for index in sorted(inputs)])
        if len(remaining) < len(scope):
            yield Heading(Sentence("step_eliminate", number=number, name=Items([str(scope[0])])))
            body = SumOver([problem.symbol(str(scope[0]))], body)
        else:
            yield Heading(Sentence("step_multiply", number=number))
        yield Formula([names[-1], body])
        yield from _factor_table(problem, step, terms, len(names) - 1, names[-1])
    last = terms[len(terms) - 1]
    events = [all_of([case, problem.evidence]) for case in problem.cases]
    worlds = list(problem.worlds(kept))
    yield Heading(Sentence("step_finish"))
    yield Sentence("read_off", factor=Worked(names[-1]), joint=Worked(head))
    yield from conclusion(problem, [sum(_at(problem, last, w) for w in worlds if is_true(e, w)) for e in events])


def _observations(problem: Problem) -> list[object]:
    observed = problem.family
    return [observed(node, problem.observed).arguments[0] for node in problem.nodes if node in problem.observed]


def _at(problem: Problem, term: Term, world: World) -> Number:
    scope, values = term
    found: Number = values.item(tuple(problem.network.states[str(name)].index(world[str(name)]) for name in scope))
    return found


def _factor_table(problem: Problem, step: Step, terms: dict[int, Term], result: int, name: object) -> Iterator[Block]:
    inputs, scope, remaining, _ = step
    variables, summed = list(map(str, remaining)), list(map(str, scope[: len(scope) - len(remaining)]))

    def calculation(world: World) -> object:
        inner = ({**world, **{name: its[name] for name in summed}} for its in problem.worlds(summed))
        return series(PLUS, [series(TIMES, [_at(problem, terms[i], its) for i in sorted(inputs)]) for its in inner])

    is_short = problem.count(summed) <= _MOST_PRODUCTS
    rows = [
        [
            *(StateName(world[v]) for v in variables),
            *([Worked(calculation(world))] if is_short else []),
            Worked(_at(problem, terms[result], world)),
        ]
        for world in islice(problem.worlds(variables), _MOST_ROWS)
    ]
    yield Table([*(Items([v]) for v in variables), *["calculation"] * is_short, Worked(name)], rows)
    if problem.count(variables) > _MOST_ROWS:
        yield Sentence("factor_cut", count=_MOST_ROWS, total=problem.count(variables))
