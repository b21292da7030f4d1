"""What a report says about each data set, mining and filter, whether or not anything was asked."""

from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from bnspec.model.answers import (
    Block,
    Heading,
    Interval,
    Items,
    Joined,
    Section,
    Sentence,
    Table,
    Text,
    Threshold,
    View,
)
from bnspec.model.values import Verdict, item_of, state_of
from bnspec.questions import learnt
from bnspec.questions.display import columnar_blocks, columnar_table, plot
from bnspec.questions.verdicts import before_and_after, held_fixed

if TYPE_CHECKING:
    from bnspec.data.store import Data
    from bnspec.mining.mining import Mining
    from bnspec.structure.checked import CheckedRules
    from bnspec.structure.filtering import Filtering
    from bnspec.structure.fitting import FittedNetwork
    from bnspec.structure.learning import LearntGraph

_PREVIEW = View(top=10)
_MOST_UNSEEN = 200
_GROUPS = {
    "act": (Verdict.DIRECT,),
    "substitutes": (Verdict.SUBSTITUTE,),
    "backwards": (Verdict.REVERSED,),
    "dismissed": (Verdict.SPURIOUS, Verdict.REDUNDANT, Verdict.INDIRECT, Verdict.SELECTION),
}


def data_section(name: str, data: "Data", origin: Sentence) -> Section:
    rows = Sentence("cases" if data.layout in ("table", "sample") else "baskets", count=len(data))
    items = int(np.count_nonzero(data.item_counts()))
    blocks = [Sentence("data_read", rows=rows, items=Sentence("items", count=items), origin=origin), *data.notes]
    if data.context:
        blocks.append(Sentence("context_columns", names=Items(data.context)))
    return Section("data", name, {"rows": len(data), "items": items}, blocks)


def mining_section(name: str, source: str | None, mining: "Mining", view: View, preview: bool) -> Section:
    """`preview` adds the top of its table, for a mining that nothing else in the report shows."""
    options, itemsets = mining.options, mining.itemsets
    facts = {"min_count": mining.min_count, "itemsets": len(itemsets)}
    found = Sentence(f"itemsets_{options.keep}", count=len(itemsets))
    blocks: list[Block] = [
        Sentence(
            "mined",
            found=found,
            least=mining.min_count,
            rows=len(mining.data),
            source=Text(source) if source else Sentence("the_data"),
        )
    ]
    by_size = np.bincount(itemsets.tree.size[itemsets.nodes]).tolist()
    if sum(map(bool, by_size)) > 1:
        blocks.append(
            Sentence(
                "by_size",
                counts=Joined([Sentence("of_size", itemsets=n, count=k) for k, n in enumerate(by_size) if n]),
            )
        )
    if mining.has_rules:
        facts["rules"] = len(mining.rules)
        key = "rules_found" if options.min_lift is None else "rules_found_with_lift"
        blocks.append(
            Sentence(
                key, count=len(mining.rules), confidence=Threshold(options.min_confidence or 0), lift=options.min_lift
            )
        )
    if mining.gaps:
        blocks.append(Sentence("mined_with_gaps", names=Items(mining.gaps.variables, most=8)))
    shown = mining.rules if mining.has_rules and len(mining.rules) else itemsets
    if preview and len(shown):
        blocks += columnar_blocks(shown, view if view.interactive else _PREVIEW)
    return Section("mining", name, facts, blocks)


def filter_section(name: str, source: str | None, filtering: "Filtering", view: View) -> Section:
    rules = filtering.rules
    tally = {verdict: count for verdict, count in rules.tally().items() if count}
    blocks: list[Block] = [
        Sentence("rules_in", count=len(rules), source=Text(source) if source else Sentence("the_mining"))
    ]
    if tally:
        rows: list[Any] = [(v, count, Sentence(f"meaning_{v}"), Sentence(f"advice_{v}")) for v, count in tally.items()]
        blocks.append(Table(("verdict", "rules", "meaning", "advice"), rows))
    if tally and view.interactive and view.is_first(("plot", id(rules))):
        blocks.append(plot(rules))
    for key, verdicts in _GROUPS.items():
        if len(group := _one_rule_an_itemset(rules.having(*verdicts), filtering)):
            table = columnar_table(group, view._replace(sort="lift"))
            blocks += [Heading(Sentence(f"group_{key}")), table if len(verdicts) > 1 else _without(table, "verdict")]
    if flipped := [found for found in filtering.findings.values() if found.simpson]:
        rows = list(map(before_and_after, flipped[: View().rows]))
        columns = ("pair", "raw_odds_ratio", "held_fixed", "odds_ratio", "verdict")
        blocks += [Heading(Sentence("group_simpson")), Table(columns, rows, len(flipped))]
    blocks += [Heading(Sentence("group_method")), *_method(filtering)]
    facts = {"rules": len(rules), "verdicts": {str(verdict): count for verdict, count in tally.items()}}
    return Section("filter", name, facts, blocks)


def _one_rule_an_itemset(rules: "CheckedRules", filtering: "Filtering") -> "CheckedRules":
    """`A => B` and `B => A` tell one story, so one is listed: in the declared order, or else the more confident."""
    pairs = ((state_of(found.a).variable, state_of(found.b).variable) for found in rules.findings)
    backwards = np.array([filtering.knowledge.precedes(b, a) for a, b in pairs], bool)[rules.nodes[:, 3]]
    preferred = np.lexsort([-rules.column("confidence"), backwards])
    return rules.take(preferred[np.unique(rules.nodes[preferred, 0], return_index=True)[1]])


def _without(table: Table, column: str) -> Table:
    index = list(table.columns).index(column)
    rows = [[*row[:index], *row[index + 1 :]] for row in table.rows]
    return table._replace(columns=[name for name in table.columns if name != column], rows=rows)


def _method(filtering: "Filtering") -> list[Block]:
    graph, options = filtering.graph, filtering.options
    tested = "tested_sized" if filtering.sized else "tested"
    blocks = [
        Sentence("one_direction"),
        Sentence(tested, effect=options.min_effect, alpha=Threshold(options.alpha)),
        *learnt.description(graph),
    ]
    if rare := len(filtering.data.states) - len(graph.states):
        blocks.append(Sentence("rare_variables", count=rare))
    if graph.method == "drawn" and (unexplained := filtering.unexplained()):
        rows = [
            (Items([found.a, found.b]), held_fixed(found.adjustment, most=3), Interval(*found.adjusted[:3]))
            for found in unexplained[: View().rows]
        ]
        table = Table(("pair", "held_fixed", "odds_ratio"), rows, len(unexplained))
        blocks += [Sentence("graph_misfit", count=len(unexplained)), table]
    return [*blocks, Sentence("no_proof")]


def graph_section(name: str, graph: "LearntGraph", view: View, preview: bool) -> Section:
    facts = {"variables": len(graph.states), "directed": len(graph.directed), "undirected": len(graph.undirected)}
    return Section(
        "graph", name, facts, learnt.description(graph) + (learnt.edge_table(graph, view) if preview else [])
    )


def fit_section(source: str, network: "FittedNetwork") -> Section:
    left_out = network.left_out
    blocks: list[Block] = [
        Sentence("fitted", count=len(left_out), total=len(network.states), source=Text(source), prior=network.prior)
    ]
    if lacking := [name for name, count in left_out.items() if count]:
        blocks.append(Sentence("fit_left_out", names=Items(lacking, most=8), count=max(left_out.values())))
    if network.undirected:
        edges = [edge for edge in network.edges() if not edge.directed]
        blocks.append(Sentence("fit_undirected", edges=Joined(edges, 8), count=len(edges)))
    if unseen := network.unseen_count:
        rows = [
            (Items([variable]), Items([item_of(*state) for state in given]))
            for variable, given in islice(network.unseen_rows(), _MOST_UNSEEN)
        ]
        key = "fit_unseen_uniform" if network.has_own_prior else "fit_unseen"
        blocks += [Sentence(key, count=unseen), Table(("variable", "given"), rows)]
        if unseen > len(rows):
            blocks.append(Sentence("fit_unseen_cut", count=len(rows)))
    return Section("fit", source, {"tables": len(left_out), "unseen_rows": unseen}, blocks)
