"""A probability by Bayes' rule, by total probability, or by enumeration over the factorisation."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod

from bnspec.model.answers import Block, Items, Sentence, StateName, Table, Worked
from bnspec.model.events import CERTAIN, Event, Is, all_of, conjuncts, variables_of
from bnspec.model.formulas import BESIDE, PLUS, TIMES, Formula, Outcome, Ratio, SumOver, equation, series
from bnspec.model.values import Number, ratio
from bnspec.working.problem import Problem, World, chance, is_true, probability

MOST_TERMS = 32
_INLINE_TERMS, _MOST_NODES = 4, 12
# Past this many combinations, even finding the terms of a sum would be slow.
_MOST_SEARCHED = 2**14


def by_enumeration(problem: Problem) -> Iterator[Block]:
    if len(problem.nodes) > _MOST_NODES or problem.count(problem.free) > _MOST_SEARCHED:
        yield Sentence("too_many_terms", count=len(problem.nodes), variables=len(problem.free))
        yield from conclusion(problem, [problem.weight(case) for case in problem.cases])
    elif problem.evidence == CERTAIN:
        yield from _without_evidence(problem)
    elif (
        len(problem.free) == 1
        and isinstance(problem.cases[-1], Is)
        and problem.nodes[0] == problem.free[0]
        and problem.free[0] not in variables_of(problem.evidence)
    ):
        yield from _bayes(problem)
    else:
        yield Sentence("by_definition")
        head = [problem.target]
        yield Formula(
            [chance(head, problem.given), Ratio(_joint(problem, head), chance(problem.evidence, problem.fixed))]
        )
        yield from _factorisation(problem)
        for case in problem.cases:
            yield from _sum(problem, case, problem.weight(case))
        yield from conclusion(problem, [problem.weight(case) for case in problem.cases])


def conclusion(problem: Problem, weights: Sequence[Number]) -> Iterator[Block]:
    """From each case's joint probability with the evidence to the answer."""
    total = sum(weights)
    if problem.evidence != CERTAIN:
        yield Sentence("normalise")
        symbols = series(PLUS, [_joint(problem, [case]) for case in problem.cases])
        yield equation(chance(problem.evidence, problem.fixed), symbols, series(PLUS, weights), total)
    for case, weight in zip(problem.wanted[:MOST_TERMS], weights, strict=False):
        division = [Ratio(weight, total)] if problem.evidence != CERTAIN else []
        yield equation(chance(case, problem.given), *division, Outcome(ratio(weight, total)))
    if len(problem.wanted) > MOST_TERMS:
        yield Sentence("likewise", count=len(problem.wanted) - MOST_TERMS)


def _joint(problem: Problem, cases: Sequence[object]) -> object:
    return chance([*cases, *conjuncts(problem.evidence)], problem.fixed)


def _without_evidence(problem: Problem) -> Iterator[Block]:
    if len(problem.nodes) == 1:
        yield Sentence("from_the_table", name=Items(problem.nodes))
    else:
        if hidden := [name for name in problem.free if name not in problem.asked]:
            yield Sentence("by_total_probability", names=Items(hidden))
        yield from _factorisation(problem)
    for case in problem.wanted[:MOST_TERMS]:
        yield from _sum(problem, case, Outcome(problem.weight(case)))
    if len(problem.wanted) > MOST_TERMS:
        yield Sentence("likewise", count=len(problem.wanted) - MOST_TERMS)


def _factorisation(problem: Problem) -> Iterator[Block]:
    if len(problem.nodes) > 2 or any(problem.independences()):
        tables = series(BESIDE, [chance([node], problem.network.dag.parents[node]) for node in problem.nodes])
        yield Sentence("factorises")
        yield Formula([chance(problem.nodes, variables_of(problem.fixed)), tables])
        yield from problem.independences()


def _sum(problem: Problem, case: Event, result: object) -> Iterator[Block]:
    """P(case, evidence | fixed), term by term."""
    event = all_of([case, problem.evidence])
    worlds = [world for world in problem.worlds(problem.free) if is_true(event, world)]
    head = chance(event, problem.fixed)
    if len(worlds) <= _INLINE_TERMS:
        numbers = series(PLUS, [_numbers(problem, world) for world in worlds])
        values = [series(PLUS, [_value(problem, world) for world in worlds])] * (len(worlds) > 1)
        symbols = [series(PLUS, [problem.product(world) for world in worlds])] * bool(worlds)
        is_entry = len(worlds) == 1 and len(problem.nodes) == 1
        yield equation(head, *symbols, *([] if is_entry else [numbers, *values]), result)
        return
    varying = [name for name in problem.free if len({world[name] for world in worlds}) > 1]
    if len(worlds) == problem.count(varying):
        settled = {name: state for name, state in worlds[0].items() if name not in varying}
        yield from problem.legend(varying) * (case == problem.cases[0])
        yield Formula([head, SumOver(list(map(problem.symbol, varying)), problem.product(settled))])
    else:
        yield Sentence("terms_of", event=Worked(event))
    rows = [
        [
            *(StateName(world[name]) for name in varying),
            Worked(_numbers(problem, world)),
            Worked(_value(problem, world)),
        ]
        for world in islice(worlds, MOST_TERMS)
    ]
    yield Table([*(Items([name]) for name in varying), "product", "value"], rows)
    if len(worlds) > MOST_TERMS:
        yield Sentence("terms_cut", count=MOST_TERMS, total=len(worlds))
    yield Formula([head, result])


def _numbers(problem: Problem, world: World) -> object:
    return series(TIMES, [problem.entry(node, world) for node in problem.nodes])


def _value(problem: Problem, world: World) -> Number:
    return prod(problem.entry(node, world) for node in problem.nodes)


def _bayes(problem: Problem) -> Iterator[Block]:
    """One unknown cause, and its observed effects."""
    (cause, *effects), evidence, fixed = problem.nodes, problem.evidence, problem.fixed
    cases = {case: {**problem.observed, cause: case.states[0]} for case in problem.cases if isinstance(case, Is)}

    def rule(case: object) -> object:
        return series(BESIDE, [chance(evidence, [case, *conjuncts(fixed)]), chance([case], fixed)])

    yield Sentence("by_bayes")
    yield Formula([chance([problem.target], problem.given), Ratio(rule(problem.target), chance(evidence, fixed))])
    yield from problem.independences()
    shown = list(islice(cases.items(), MOST_TERMS))
    likelihoods = {case: prod(problem.entry(node, world) for node in effects) for case, world in cases.items()}
    if len(effects) > 1:
        yield Sentence("likelihood_factorises")
        for case, world in shown:
            tables = series(BESIDE, [problem.family(node, world) for node in effects])
            numbers = series(TIMES, [problem.entry(node, world) for node in effects])
            yield Formula([chance(evidence, [case, *conjuncts(fixed)]), tables, numbers, likelihoods[case]])
    pairs = {case: [likelihoods[case], problem.entry(cause, world)] for case, world in cases.items()}
    total = probability(problem.network, evidence, fixed)
    yield Sentence("denominator_by_total_probability", names=Items([cause]))
    spelt = [
        series(PLUS, [rule(case) for case in cases]),
        series(PLUS, [series(TIMES, pair) for pair in pairs.values()]),
        series(PLUS, [prod(pair) for pair in pairs.values()]),
    ]
    yield equation(
        chance(evidence, fixed), *(spelt if len(cases) <= MOST_TERMS else [SumOver([cause], rule(cause))]), total
    )
    yield Sentence("therefore")
    for case, _ in shown[: len(problem.wanted)]:
        weight = prod(pairs[case])
        steps = Ratio(series(TIMES, pairs[case]), total), Ratio(weight, total), Outcome(ratio(weight, total))
        yield Formula([chance(case, problem.given), *steps])
    if len(problem.wanted) > MOST_TERMS:
        yield Sentence("likewise", count=len(problem.wanted) - MOST_TERMS)
