"""Independence, by the graph, by a network's numbers, and by a test on data."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from bnspec.graphs.paths import Junction, list_paths
from bnspec.graphs.separation import d_separated, open_path
from bnspec.model.answers import Block, Joined, Rounded, Sentence, Significance, Table, Text, View
from bnspec.model.events import CERTAIN
from bnspec.model.values import RELATIVE_TOLERANCE, OrderedSet
from bnspec.questions.signature import GRAPHS, Kind, Request, Result, Subject, Takes, function

_PAIR = (Takes.NODES, Takes.NODES)


@function("dsep(X, Y | Z)", GRAPHS, *_PAIR, returns=Kind.TRUTH, given=Takes.NODE_LIST)
def dsep(request: Request, xs: Sequence[str], ys: Sequence[str]) -> Result:
    """Whether Z blocks every path between X and Y. Either may be a set."""
    network, dag, given = request.subject, request.subject.dag, request.given.variables
    witness = None if network.dsep(xs, ys, given) else open_path(dag, xs, ys, given)

    def explain(view: View) -> list[Block]:
        paths, complete = list_paths(dag, xs, ys, given, view.rows)
        if not paths:
            return [Sentence("no_path")]
        rows = [
            (path.trail, Sentence("open" if path.is_open else "blocked"), _remarks(path.junctions)) for path in paths
        ]
        cut = [] if complete else [Sentence("paths_cut", count=len(paths))]
        blocks: list[Block] = [Sentence("connected" if witness else "separated")]
        if network.undirected:
            blocks.append(Sentence("one_of_the_class"))
        return [*blocks, Table(("path", "status", "why"), rows), *cut]

    found = "an open path, in one graph of the class," if network.undirected else "an open path"
    return Result(witness is None, explain, (found, dag.trail(witness)) if witness else None)


def _remarks(junctions: Sequence[Junction]) -> Joined:
    """On a blocked path only the nodes that block it matter."""

    def remark(junction: Junction) -> Sentence:
        node, shape, observed = junction
        seen = "unobserved" if observed is None else "observed" if observed == node else "descendant"
        return Sentence(f"{shape}_{seen}", node=Text(node), descendant=Text(observed or ""))

    deciding = [junction for junction in junctions if not junction.is_open] or junctions
    return Joined([remark(junction) for junction in deciding] or [Sentence("direct_edge")])


@function("independent(X, Y | Z)", (Subject.NETWORK,), *_PAIR, returns=Kind.TRUTH, given=Takes.STRATA)
def independent_by_numbers(request: Request, xs: Sequence[str], ys: Sequence[str]) -> bool:
    """Whether P(X, Y | Z) is P(X | Z) P(Y | Z) in every state. Z may hold events as well as variables."""
    network, (event, _, given) = request.subject, request.given
    if d_separated(network.dag, xs, ys, given) and event == CERTAIN:
        return True
    table = network.joint([*given, *xs, *ys], event)
    table = table.reshape([prod(len(network.states[name]) for name in names) for names in (given, xs, ys)])
    together = table * table.sum(axis=(1, 2), keepdims=True)
    apart = table.sum(axis=2, keepdims=True) * table.sum(axis=1, keepdims=True)
    if table.dtype == object:
        return bool((together == apart).all())
    return bool(np.allclose(together, apart, rtol=RELATIVE_TOLERANCE, atol=0))


def _test_options() -> Any:
    from bnspec.structure.options import IndependenceOptions

    return IndependenceOptions


@function(
    "independent(X, Y | Z, test: g, alpha: 0.01)",
    (Subject.DATA,),
    *_PAIR,
    returns=Kind.TRUTH,
    given=Takes.STRATA,
    options=_test_options,
)
def independent_by_test(request: Request, xs: Sequence[str], ys: Sequence[str]) -> Result:
    """Whether a test, `g` or `chi2`, finds no dependence at the level `alpha`. Too little data is an error."""
    from bnspec.structure.independence import independence

    data, (event, _, given), options = request.subject, request.given, request.options
    outcome = independence(data if event == CERTAIN else data.where(event), xs, ys, given, options.test)
    sentence = Sentence(
        f"test_{options.test}",
        statistic=Rounded(outcome.statistic),
        count=outcome.freedom,
        p=Significance(outcome.p),
        alpha=options.alpha,
        rows=outcome.rows,
    )
    notes = [Sentence("left_out_missing", count=outcome.left_out)] if outcome.left_out else []
    return Result(outcome.p >= options.alpha, lambda _: [sentence, *notes], ("a p-value of", float(f"{outcome.p:.3g}")))


@function("consistent(data, test: g, alpha: 0.01)", GRAPHS, Takes.DATA, returns=Kind.TRUTH, options=_test_options)
def consistent(request: Request, data: Any) -> Result:
    """Whether the data bears out the graph's Markov condition, pair by pair and jointly, with Holm's correction."""
    from bnspec.structure.consistency import markov_tests
    from bnspec.structure.members import member_by_data

    alpha, dag = request.options.alpha, member_by_data(request.subject, data, request.subject.undirected)
    tested, failed, untested = markov_tests(dag, data, request.options.test, float(alpha))

    def explain(view: View) -> list[Block]:
        failures = sum(test.adjusted_p < alpha for test in tested)
        blocks: list[Block] = [Sentence("markov_tests", count=len(tested), failed=failures, alpha=alpha)]
        if groups := sum(len(test.claim.others) > 1 for test in tested):
            blocks.append(Sentence("markov_joint", count=groups))
        if untested:
            blocks.append(Sentence("markov_untested", count=len(untested), example=untested[0]))
        rows = [
            (claim, Rounded(outcome.statistic), outcome.freedom, outcome.rows, Significance(p))
            for claim, outcome, p in failed[: view.rows]
        ]
        return (
            [*blocks, Table(("claim", "statistic", "freedom", "rows", "p_adjusted"), rows, len(failed))]
            if rows
            else blocks
        )

    return Result(
        not failed, explain, ("the data against", OrderedSet(test.claim for test in failed)) if failed else None
    )
