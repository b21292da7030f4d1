"""A probability by natural frequencies (Gigerenzer and Hoffrage 1995): a population, split twice."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from bnspec.model.answers import Block, Figure, Sentence, Worked
from bnspec.model.events import CERTAIN, Event, Is, Not, all_of
from bnspec.model.formulas import PLUS, About, Outcome, Ratio, equation, series
from bnspec.model.values import Edge, Number, denoised, ratio, round_half_up
from bnspec.working.enumeration import conclusion
from bnspec.working.problem import Problem, chance, probability, settled_state

_MOST_CASES = 6
_LARGEST = 10**9


def by_frequencies(problem: Problem) -> Iterator[Block]:
    network, evidence, cases = problem.network, problem.evidence, problem.cases
    if len(cases) > _MOST_CASES:
        yield Sentence("too_many_branches", count=len(cases))
        yield from conclusion(problem, [problem.weight(case) for case in cases])
        return
    causes = [name for name in problem.free if name not in problem.asked and len(network.states[name]) <= _MOST_CASES]
    is_total = evidence == CERTAIN and bool(causes) and len(problem.wanted) == 1
    if is_total:
        # With nothing observed, the first split is on the target's nearest cause.
        first: list[Event] = [Is(causes[-1], (state,)) for state in network.states[causes[-1]]]
        second = cases[0]
    else:
        first, second = cases, evidence
    shares = [probability(network, event, problem.fixed) for event in first]
    hits = [probability(network, all_of([event, second]), problem.fixed) for event in first]
    size, is_whole = _population([*shares, *hits])

    def count(share: Number) -> int:
        return int(round_half_up(share * size, Fraction(1)))

    yield Sentence("population" + "_given" * (problem.fixed != CERTAIN), size=size, given=Worked(problem.fixed))
    yield from [Sentence("rounded_counts")] * (not is_whole)
    labels: dict[str, list[object]] = {"all": [size]}
    edges = []
    for index, (event, share, hit) in enumerate(zip(first, shares, hits, strict=True)):
        labels[str(index)] = [count(share), Worked(event)]
        edges.append(Edge("all", str(index)))
        values = {
            "size": size,
            "count": count(share),
            "event": Worked(event),
            "hits": count(hit),
            "second": Worked(second),
        }
        yield Sentence("branch" + "_split" * (second != CERTAIN), **values)
        if second != CERTAIN:
            opposite = settled_state(network, Not(second)) or Not(second)
            labels[f"{index}+"] = [count(hit), Worked(second)]
            labels[f"{index}-"] = [count(share) - count(hit), Worked(opposite)]
            edges += [Edge(str(index), f"{index}{sign}") for sign in "+-"]
    shaded = [name for name in labels if name.endswith("+")]
    caption = Sentence("figure_tree", second=Worked(second)) if shaded else None
    yield Figure(list(labels), edges, caption, observed=shaded, labels=labels, tree=True)

    together = series(PLUS, list(map(count, hits)))
    if is_total:
        divisions, values_found = [Ratio(together, size)], [sum(hits)]
    else:
        divisions = [Ratio(count(hit), together if shaded else size) for hit in hits]
        values_found = [ratio(hit, sum(hits)) or 0 for hit in hits]
    for case, division, value in zip(problem.wanted, divisions, values_found, strict=False):
        yield equation(chance(case, problem.given), division if is_whole else About(division), Outcome(value))


def _population(shares: list[Number]) -> tuple[int, bool]:
    """Return a round number of cases in which every share is whole or, failing that, in which none is tiny."""
    needed = lcm(*(denoised(share).denominator for share in shares))
    for base in (1, needed // gcd(needed, _LARGEST)):
        for size in (base * 10**power for power in range(10)):
            if 100 <= size <= _LARGEST and size % needed == 0 and base < 1000:
                return size, True
    smallest = min((share for share in shares if share), default=1)
    return next((10**power for power in range(4, 9) if smallest * 10**power >= 100), _LARGEST), False
