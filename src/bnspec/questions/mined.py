"""Questions about a mining or a filter."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from bnspec.model.answers import Block, Items, Sentence, Table, View
from bnspec.model.values import Item, OrderedSet, Rule, Verdict
from bnspec.questions import verdicts
from bnspec.questions.learnt import edge_result
from bnspec.questions.signature import Kind, Request, Result, Subject, Takes, function

if TYPE_CHECKING:
    from bnspec.mining.apriori import Candidate
    from bnspec.mining.mining import Mining
    from bnspec.mining.results import Itemsets, Rules

_MINING, _FILTER = (Subject.MINING,), (Subject.FILTER,)


@function("itemsets(k)", _MINING, Takes.LEVEL, returns=Kind.SET, optional=True)
def itemsets(request: Request, size: int | None = None) -> "Itemsets":
    """The reported itemsets: all of them, or those of k items."""
    found: Itemsets = request.subject.itemsets
    return found if size is None else found.take(found.column("size") == size)


@function("candidates(k)", _MINING, Takes.LEVEL, returns=Kind.SET)
def candidates(request: Request, size: int) -> Result:
    """What Apriori's join gives at level k, before the prune. At level 1, every item."""
    return _level(request.subject, request.subject.candidates(size))


@function("pruned(k)", _MINING, Takes.LEVEL, returns=Kind.SET)
def pruned(request: Request, size: int) -> Result:
    """The candidates of level k that have an infrequent subset, and so are never counted."""
    return _level(request.subject, [found for found in request.subject.candidates(size) if found.lacking])


def _level(mining: "Mining", found: Sequence["Candidate"]) -> Result:
    def items(numbers: Sequence[int]) -> list[Item]:
        return [mining.data.items[number] for number in numbers]

    def fate(candidate: "Candidate") -> Sentence:
        return Sentence("pruned", subset=Items(items(candidate.lacking))) if candidate.lacking else Sentence("counted")

    def explain(view: View) -> list[Block]:
        rows = [(Items(items(candidate.items)), fate(candidate)) for candidate in found[: view.rows]]
        return [Table(("candidate", "fate"), rows, len(found))] if rows else []

    return Result(OrderedSet(OrderedSet(items(candidate.items)) for candidate in found), explain, tabular=bool(found))


@function("rules()", _MINING, returns=Kind.SET)
def rules(request: Request) -> "Rules":
    """The rules, with their measures."""
    found: Rules = request.subject.rules
    return found


@function("rules(verdict)", _FILTER, Takes.VERDICT, returns=Kind.SET, optional=True)
def checked_rules(request: Request, verdict: Verdict | None = None) -> "Rules":
    """The rules with their verdicts: all of them, or those with one verdict."""
    found: Rules = request.subject.rules if verdict is None else request.subject.rules.having(verdict)
    return found


@function("verdict(A => B)", _FILTER, Takes.ITEM_RULE, returns=Kind.VERDICT)
def verdict(request: Request, rule: Rule) -> Result:
    """The verdict on a rule, mined or not, with its evidence."""
    found = request.subject.weakest(rule)
    several = len(rule.antecedent) + len(rule.consequent) > 2
    return Result(found.verdict, lambda view: verdicts.evidence(found, several, view))


@function("separator(A, B)", _FILTER, Takes.ITEM, Takes.ITEM, returns=Kind.SET)
def explanation(request: Request, a: Item, b: Item) -> Result:
    """The variables that explain the pair, or `none`. `{}` means basket size alone, or no association."""
    found = request.subject.finding(a, b)
    needed = found.adjustment.given if found.is_explained else () if found.verdict is Verdict.NEGLIGIBLE else None
    return Result(None if needed is None else OrderedSet(needed), lambda view: verdicts.evidence(found, False, view))


@function("edges()", _FILTER, returns=Kind.SET)
def learnt_edges(request: Request) -> Result:
    """The graph behind the verdicts, with where each arrow came from."""
    return edge_result(request.subject.graph)


@function("recommend(items)", _FILTER, Takes.ITEMS, returns=Kind.SET)
def recommend(request: Request, basket: Collection[Item]) -> OrderedSet[Item]:
    """The consequents of the direct rules that a basket satisfies, less its own items and the context."""
    found: OrderedSet[Item] = request.subject.recommend(basket)
    return found
