"""A filter: a graph over the items, and through it a verdict on each rule."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from bnspec.data.catalogue import items_of
from bnspec.data.store import BASKET_LAYOUTS, Data
from bnspec.graphs.pdag import Pair
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.model.display import Displayed
from bnspec.model.errors import NotInGraphError, require_disjoint
from bnspec.model.progress import working
from bnspec.model.values import Item, OrderedSet, Rule, Verdict, alphabetical, state_of
from bnspec.structure.checked import CheckedRules, weakness
from bnspec.structure.learning import given_graph, learn
from bnspec.structure.naming import Namer
from bnspec.structure.odds import mantel_haenszel
from bnspec.structure.strata import Adjustment, adjustments, pair_tables
from bnspec.structure.verdicts import NEGLIGIBLE, SURVIVING, Finding, Judge, Measured

if TYPE_CHECKING:
    from bnspec.structure.options import FilterOptions

# With more conditioning variables than this, nearly every stratum would be empty.
MAX_GIVEN = 8
# An infrequent variable can still be the common cause of a frequent pair, so the graph is filled up to this many.
ROOM_FOR_INFREQUENT = 300

# A pair, and the variables to hold fixed.
_Question = tuple[Item, Item, tuple[str, ...]]


class Filtering(Displayed):
    """`drawn` is the user's own graph, if there is one. Raises `UnknownNameError` and `ContradictionError`."""

    def __init__(self, mining: Mining, options: "FilterOptions", drawn: Network | None = None) -> None:
        self.mining, self.options, self.drawn = mining, options, drawn
        self.data = data = mining.data
        rules = mining.rules
        self.sized = data.layout in BASKET_LAYOUTS if options.adjust_size is None else options.adjust_size
        variables = _variables(data, mining.min_count)
        self.graph = given_graph(data, variables, options, drawn) if drawn else learn(data, options, variables)
        self.knowledge = self.graph.knowledge
        self._measured: dict[_Question, Measured] = {}
        self._namer = Namer(self.graph, self._strong_among)

        pairs = [(data.items[a], data.items[b]) for a, b in mining.frequent_pairs.tolist()]
        with working("judging pairs", 2 * len(pairs)) as task:
            family = list(task.counting(self._measure(pairs)))
            self._judge = Judge(family, float(options.alpha), float(options.min_effect))
            # These too are counted in few passes, ahead of their use.
            list(self._measure_given([other for pair in pairs for other in self._other_questions(*pair)]))
            self.findings = {(pair.a, pair.b): self._find(pair) for pair in task.counting(family)}
        self.rules = CheckedRules(rules, [self.finding(*ends) for pair in pairs for ends in (pair, pair[::-1])])

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.rules.tally().items() if count)
        return f"<Filtering of {len(self.rules):,} rules: {counts or 'none'}>"

    def finding(self, antecedent: Item, consequent: Item) -> Finding:
        """Judge any pair of the graph's items, frequent or not, read in this direction."""
        cause, effect = state_of(antecedent).variable, state_of(consequent).variable
        require_disjoint([cause], [effect])
        for variable in (cause, effect):
            if variable not in self.graph.states:
                raise NotInGraphError(variable)
        a, b = sorted((antecedent, consequent), key=alphabetical)
        found = self.findings.get((a, b)) or self._find(*self._measure([(a, b)]))
        allows = self.knowledge.allows
        backwards = found.verdict is Verdict.DIRECT and allows(effect, cause) and not allows(cause, effect)
        return found._replace(a=antecedent, b=consequent, verdict=Verdict.REVERSED if backwards else found.verdict)

    def weakest(self, rule: Rule) -> Finding:
        ordered = (sorted(side, key=alphabetical) for side in rule)
        return min((self.finding(a, b) for a, b in product(*ordered)), key=weakness)

    def fired(self, basket: Collection[Item]) -> CheckedRules:
        """Return the direct rules whose antecedents the basket holds."""
        direct = self.rules.having(Verdict.DIRECT)
        antecedents = direct.tree.item_numbers(direct.nodes[:, 1])
        lacking = ~np.isin(antecedents.values, [self.data.item_numbers.get(item, -1) for item in basket])
        return direct.take(np.bincount(antecedents.owners(), lacking, len(direct)) == 0)

    def recommend(self, basket: Collection[Item]) -> OrderedSet[Item]:
        """Return the consequents of the direct rules that the basket satisfies, the most confident first."""
        fired = self.fired(basket)
        settled = {state_of(item).variable for item in basket} | self.knowledge.context
        ranked = fired.top(len(fired), [fired.column("confidence")])
        return OrderedSet(item for rule in ranked for item in rule.consequent if state_of(item).variable not in settled)

    def unexplained(self) -> list[Finding]:
        """Return the pairs that stay associated although the graph has no edge between them."""
        return [
            found
            for found in self.findings.values()
            if found.verdict in SURVIVING
            and not self.graph.dag.adjacent(state_of(found.a).variable, state_of(found.b).variable)
        ]

    def _measure(self, pairs: Sequence[tuple[Item, Item]]) -> Iterator[Measured]:
        return self._measure_given([(a, b, self._given(state_of(a).variable, state_of(b).variable)) for a, b in pairs])

    def _measure_given(self, questions: Sequence[_Question]) -> Iterator[Measured]:
        new = dict.fromkeys(question for question in questions if question not in self._measured)
        tables = pair_tables(self.data, [(a, b, adjustments(given, self.sized)[-1]) for a, b, given in new])
        in_sources = [pair_tables(source, [(a, b, Adjustment()) for a, b, _ in new]) for source in self._sources()]
        for question in questions:
            if question not in self._measured:
                (a, b, given), table = question, next(tables)
                adjusted = {view: mantel_haenszel(table.tables(view)) for view in adjustments(given, self.sized)}
                raw, *unselected = (mantel_haenszel(its.whole()) for its in (table, *map(next, in_sources)))
                self._measured[question] = Measured(a, b, table, raw, adjusted, unselected)
            yield self._measured[question]

    def _given(self, one: str, other: str) -> tuple[str, ...]:
        """Return the other parents of the later variable."""
        later = max(one, other, key=self.graph.order.__getitem__)
        return self._capped(
            [parent for parent in self.graph.dag.parents[later] if parent not in (one, other)], one, other
        )

    def _capped(self, given: list[str], one: str, other: str) -> tuple[str, ...]:
        """Of too many variables, keep those most associated with both of the pair."""
        graph = self.graph
        if len(given) > MAX_GIVEN and graph.association is not None:
            number = graph.dag.position
            shared = graph.association[[number[one], number[other]]].min(axis=0)
            given = sorted(given, key=lambda name: -shared[number[name]])[:MAX_GIVEN]
        return tuple(sorted(given, key=alphabetical))

    def _unplaced(self, one: str, other: str) -> list[str]:
        """Return the neighbours of a linked pair that are held fixed in some graphs of the class, and not in others."""
        pattern = self.graph.pattern.graph
        if other not in pattern.neighbours[one]:
            return []
        loose = (pattern.loose[one] | pattern.loose[other]) & pattern.neighbours[one] & pattern.neighbours[other]
        return sorted(loose - pattern.parents[one] - pattern.parents[other], key=alphabetical)

    def _other_questions(self, a: Item, b: Item) -> list[_Question]:
        """Return the pair with none of those neighbours held fixed, and with all."""
        ends = state_of(a).variable, state_of(b).variable
        if not (unplaced := self._unplaced(*ends)):
            return []
        sure = [name for name in self._given(*ends) if name not in unplaced]
        return [(a, b, tuple(sure)), (a, b, self._capped(sure + unplaced, *ends))]

    def _find(self, pair: Measured) -> Finding:
        found = self._judge.finding(pair)
        if others := list(map(self._judge.finding, self._measure_given(self._other_questions(pair.a, pair.b)))):
            found = others[-1]
            if others[0].verdict is not found.verdict:
                unplaced = self._unplaced(state_of(pair.a).variable, state_of(pair.b).variable)
                return found._replace(verdict=Verdict.INCONCLUSIVE, twins=None, unplaced=tuple(unplaced))
        return self._namer.name(found) if found.verdict is Verdict.INDIRECT else found

    def _sources(self) -> Iterator[Data]:
        source = self.data.source
        while source is not None:
            yield source
            source = source.source

    def _strong_among(self, edges: Sequence[Pair]) -> list[Pair]:
        """Return the edges that carry an association worth the name, between some pair of their items."""
        untried = {
            edge: product(*(items_of(name, self.data.states[name]) for name in sorted(edge, key=alphabetical)))
            for edge in edges
        }
        strong = []
        # One more pair of each undecided edge at a time, since the first mostly settles it.
        while trying := {edge: (pair[0], pair[1]) for edge, pairs in untried.items() if (pair := next(pairs, None))}:
            for edge, measured in zip(trying, self._measure(list(trying.values())), strict=True):
                if all(estimate.clears(NEGLIGIBLE) for estimate in measured.adjusted.values()):
                    strong.append(edge)
                    del untried[edge]
        return strong


def _variables(data: Data, min_count: int) -> list[str]:
    commonest: dict[str, int] = {}
    for item, count in zip(data.items, data.item_counts().tolist(), strict=True):
        variable = state_of(item).variable
        commonest[variable] = max(count, commonest.get(variable, 0))
    ranked = sorted(commonest, key=lambda variable: -commonest[variable])
    return [v for place, v in enumerate(ranked) if place < ROOM_FOR_INFREQUENT or commonest[v] >= min_count]
