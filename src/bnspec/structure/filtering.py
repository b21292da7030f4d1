"""A filter: a graph over the items, and through it a verdict on each rule."""

from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from bnspec.data.store import BASKET_LAYOUTS, Data, items_of
from bnspec.graphs.dag import Dag
from bnspec.graphs.pdag import Pdag
from bnspec.graphs.search import reachable
from bnspec.mining.mining import Mining
from bnspec.model.errors import TooLargeError, UnknownNameError, require_disjoint, require_known
from bnspec.model.progress import working
from bnspec.model.values import Item, OrderedSet, Rule, Verdict, alphabetical, state_of
from bnspec.structure.checked import CheckedRules, weakness
from bnspec.structure.knowledge import Knowledge
from bnspec.structure.odds import Estimate, mantel_haenszel
from bnspec.structure.oracles import DataOracle
from bnspec.structure.orientation import Pattern, causal_order, orient
from bnspec.structure.pc import pc
from bnspec.structure.strata import Adjustment, PairTable, adjustments
from bnspec.structure.verdicts import NEGLIGIBLE, SURVIVING, Finding, Judge, Measured

if TYPE_CHECKING:
    from bnspec.structure.options import FilterOptions

PC_ALPHA = 0.01
PC_MAX_GIVEN = 3
# An infrequent variable can still be the common cause of a frequent pair, so the graph is filled up to this many.
ROOM_FOR_INFREQUENT = 300
MAX_VARIABLES = 10_000


class Filtering:
    """`drawn` is the user's own graph, if there is one. Raises `UnknownNameError` and `ContradictionError`."""

    def __init__(self, mining: Mining, options: "FilterOptions", drawn: Dag | None = None) -> None:
        self.mining, self.options, self.drawn = mining, options, drawn
        self.data = data = mining.data
        rules = mining.rules
        self.sized = data.layout in BASKET_LAYOUTS if options.adjust_size is None else options.adjust_size
        context = [*data.context, *options.context]
        groups = [context, *options.order, *options.required, *options.forbidden, drawn.parents if drawn else ()]
        named = [name for names in groups for name in names]
        require_known(data.states, *named)
        self.variables = _variables(data, named, mining.min_count)
        arrows = [edge[:2] for edge in drawn.edges()] if drawn else []
        self.knowledge = Knowledge(self.variables, context, options.order, options.required, options.forbidden, arrows)

        self.narrowed = 0
        self.pattern = self._pattern()
        self.graph: Pdag = self.pattern.graph
        self._position = {name: place for place, name in enumerate(causal_order(self.graph, self.knowledge))}
        self._reach = cache(self._reachable)
        self._measured: dict[tuple[Item, Item], Measured] = {}

        pairs = [(data.items[a], data.items[b]) for a, b in mining.frequent_pairs.tolist()]
        with working("judging pairs", 2 * len(pairs)) as task:
            family = [self._measure(*pair) for pair in task.counting(pairs)]
            self._judge = Judge(family, float(options.alpha), float(options.min_effect))
            self.findings = {pair: self._find(*pair) for pair in task.counting(pairs)}
        self.rules = CheckedRules(rules, [self.finding(*ends) for pair in pairs for ends in (pair, pair[::-1])])

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.rules.tally().items() if count)
        return f"<Filtering of {len(self.rules):,} rules: {counts or 'none'}>"

    def finding(self, antecedent: Item, consequent: Item) -> Finding:
        """Judge any pair of the graph's items, frequent or not, read in this direction."""
        cause, effect = state_of(antecedent).variable, state_of(consequent).variable
        require_disjoint([cause], [effect])
        for variable in (cause, effect):
            if variable not in self._position:
                raise UnknownNameError(variable, self.variables)
        a, b = sorted((antecedent, consequent), key=alphabetical)
        found = self.findings.get((a, b)) or self._find(a, b)
        backwards = found.verdict is Verdict.DIRECT and not self.knowledge.allows(cause, effect)
        return found._replace(a=antecedent, b=consequent, verdict=Verdict.REVERSED if backwards else found.verdict)

    def weakest(self, rule: Rule) -> Finding:
        ordered = (sorted(side, key=alphabetical) for side in rule)
        return min((self.finding(a, b) for a, b in product(*ordered)), key=weakness)

    def recommend(self, basket: Collection[Item]) -> OrderedSet[Item]:
        """Return the consequents of the direct rules that the basket satisfies, the most confident first."""
        direct = self.rules.having(Verdict.DIRECT)
        antecedents = direct.tree.item_numbers(direct.nodes[:, 1])
        lacking = ~np.isin(antecedents.values, [self.data.item_numbers.get(item, -1) for item in basket])
        fired = direct.take(np.bincount(antecedents.owners(), lacking, len(direct)) == 0)
        settled = {state_of(item).variable for item in basket} | self.knowledge.context
        ranked = fired.top(len(fired), [fired.column("confidence")])
        return OrderedSet(item for rule in ranked for item in rule.consequent if state_of(item).variable not in settled)

    def unexplained(self) -> list[Finding]:
        """Return the pairs that stay associated although the graph has no edge between them."""
        return [
            found
            for found in self.findings.values()
            if found.verdict in SURVIVING
            and state_of(found.b).variable not in self.graph.neighbours[state_of(found.a).variable]
        ]

    def _pattern(self) -> Pattern:
        if self.drawn:
            pairs = [*(edge[:2] for edge in self.drawn.edges()), *self.knowledge.required]
            kept = [pair for pair in pairs if pair not in self.knowledge.forbidden]
            return orient(self.variables, kept, lambda *_: False, self.knowledge)
        oracle = DataOracle(self.data, self.variables, PC_ALPHA)
        pattern = pc(self.variables, oracle, self.knowledge, PC_MAX_GIVEN)
        self.narrowed = sum(
            self.variables[y] in pattern.graph.neighbours[self.variables[x]] for x, y in oracle.narrowed
        )
        return pattern

    def _measure(self, a: Item, b: Item) -> Measured:
        if (a, b) not in self._measured:
            earlier, later = sorted((state_of(a).variable, state_of(b).variable), key=self._position.__getitem__)
            parents = (z for z in self.graph.neighbours[later] if self._position[z] < self._position[later])
            views = adjustments(sorted((z for z in parents if z != earlier), key=alphabetical), self.sized)
            table = PairTable(self.data, a, b, views[-1])
            adjusted = {view: mantel_haenszel(table.tables(view)) for view in views}
            self._measured[a, b] = Measured(a, b, table, mantel_haenszel(table.tables(Adjustment())), adjusted)
        return self._measured[a, b]

    def _find(self, a: Item, b: Item) -> Finding:
        found = self._judge.finding(self._measure(a, b), list(self._in_sources(a, b)))
        if found.verdict is not Verdict.INDIRECT:
            return found
        one, other = state_of(a).variable, state_of(b).variable
        ways = [(x, y) for x, y in ((one, other), (other, one)) if not self.knowledge.precedes(y, x)]
        if not found.adjustment.given or not any(self._leads(x, y, certain=False) for x, y in ways):
            return found._replace(verdict=Verdict.SPURIOUS)
        mediated = any(self._leads(x, y, certain=True) for x, y in ways)
        return found._replace(verdict=Verdict.REDUNDANT) if mediated else found

    def _in_sources(self, a: Item, b: Item) -> Iterator[Estimate]:
        source = self.data.source
        while source is not None:
            yield mantel_haenszel(PairTable(source, a, b, Adjustment()).tables(Adjustment()))
            source = source.source

    @cached_property
    def _strong(self) -> dict[str, set[str]]:
        """The edges that carry an association worth the name, between some pair of their items."""
        strong: dict[str, set[str]] = {name: set() for name in self.variables}
        for one, other in [*self.graph.directed, *self.graph.undirected]:
            pairs = product(
                *(items_of(name, self.data.states[name]) for name in sorted((one, other), key=alphabetical))
            )
            if any(all(e.clears(NEGLIGIBLE) for e in self._measure(*pair).adjusted.values()) for pair in pairs):
                strong[one].add(other)
                strong[other].add(one)
        return strong

    def _leads(self, start: str, end: str, certain: bool) -> bool:
        """Is there a directed path of strong edges through some other node or, if not `certain`, could there be?"""
        return end in self._reach(start, certain, end if end in self._strong[start] else None)

    def _reachable(self, start: str, certain: bool, not_first: str | None) -> set[str]:
        def onward(node: str) -> set[str]:
            ahead = self.graph.children[node] if certain else self.graph.neighbours[node] - self.graph.parents[node]
            return (ahead & self._strong[node]) - {start}

        return reachable(onward(start) - {not_first}, onward)


def _variables(data: Data, named: Collection[str], min_count: int) -> list[str]:
    commonest: dict[str, int] = {}
    for item, count in zip(data.items, data.item_counts().tolist(), strict=True):
        variable = state_of(item).variable
        commonest[variable] = max(count, commonest.get(variable, 0))
    ranked = sorted(commonest, key=lambda variable: -commonest[variable])
    chosen = {*named, *ranked[:ROOM_FOR_INFREQUENT], *(v for v in ranked if commonest[v] >= min_count)}
    if len(chosen) > MAX_VARIABLES:
        raise TooLargeError("variables in one graph", len(chosen), MAX_VARIABLES, "raise `min_support`")
    return sorted(chosen, key=alphabetical)
